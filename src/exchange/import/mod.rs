//! Builds the model that a file describes.

mod pieces;

use super::file::{ArrayEntry, File, StatementEntry, describe_sample, size_texts, type_name};
use crate::ir::Span;
use crate::presburger::{Aff, Budget, Constraint, Map, Params, Set, Space, Tuple, UnionMap};
use crate::scop::{Array, LoopId, MemoryId, Scop, SourceLoop, Statement};
use crate::transform::{Error, MAX_COEFFICIENT, Model, Step, copies, is_moderate};

/// The most statements that copies and pieces may make of one.
const MAX_PIECES: usize = 256;

impl Model {
    pub(super) fn import(&mut self, file: &File, step: Step, budget: &Budget) -> Result<(), Error> {
        if let Some(basis) = file.basis.as_ref().filter(|basis| basis.region != self.region()) {
            let cause =
                format!("it is for region {}, but this is region {}", basis.region, self.region());
            return Err(Error::invalid("the top level", cause));
        }
        let original = self.original();
        let scop = Scop { statements: Vec::new(), ..original.clone() };
        let mut import =
            Import { original, scop, entries: Vec::new(), conditions: Vec::new(), budget };
        import.context(&file.context)?;
        for entry in &file.arrays {
            import.array(entry)?;
        }
        if file.is_in_pieces {
            import.pieces(file)?;
        } else {
            for (statement, entry) in original.statements.iter().zip(matched(original, file)?) {
                import.statement(statement, entry)?;
            }
        }
        let tree = import.tree(file)?;
        let Import { scop, conditions, .. } = import;
        self.replace((scop, tree), conditions, step, budget)
    }
}

/// The file's entry for each statement: by name if it uses the program's names, else by position.
fn matched<'a>(scop: &Scop, file: &'a File) -> Result<Vec<&'a StatementEntry>, Error> {
    let count = scop.statements.len();
    let named = |k: usize| file.statements.iter().find(|s| s.name == format!("S{k}"));
    let missing = (0..count).find(|&k| named(k).is_none());
    if file.statements.len() != count {
        let which = match (missing, file.statements.last()) {
            (Some(k), _) if file.statements.len() < count => format!("S{k} is missing"),
            (_, Some(last)) => format!("{} is one too many", last.name),
            _ => String::new(),
        };
        let found = file.statements.len();
        let cause = format!("it has {found} statements, but the program has {count}: {which}");
        return Err(Error::invalid("the top level", cause));
    }
    let is_ours = |name: &str| (0..count).any(|k| name == format!("S{k}"));
    match (missing, file.statements.iter().any(|s| is_ours(&s.name))) {
        (None, _) => Ok((0..count).filter_map(named).collect()),
        (Some(_), false) => Ok(file.statements.iter().collect()),
        (Some(k), true) => {
            Err(Error::invalid("the top level", format!("statement S{k} is missing")))
        }
    }
}

struct Import<'a> {
    original: &'a Scop,
    scop: Scop,
    /// The entry that each of its statements comes from.
    entries: Vec<&'a StatementEntry>,
    /// What must hold at run time, and what it means if it does not.
    conditions: Vec<(Set, String)>,
    budget: &'a Budget,
}

impl<'a> Import<'a> {
    fn known_params(&self, params: &Params) -> Result<(), String> {
        let ours = &self.scop.params;
        match params.iter().find(|name| ours.position(name).is_none()) {
            None => Ok(()),
            Some(name) => {
                let known = ours.iter().collect::<Vec<_>>().join(", ");
                Err(format!("the parameter {name} is unknown; the program has [{known}]"))
            }
        }
    }

    fn context(&mut self, context: &Set) -> Result<(), Error> {
        let fault = |cause| Error::invalid("the context", cause);
        self.known_params(context.parameters()).map_err(fault)?;
        let context = context.align_params(&self.scop.params);
        if self.scop.context.is_subset(&context, self.budget)? {
            return Ok(());
        }
        let condition = context.gist(&self.scop.context, self.budget)?;
        self.scop.context = self.scop.context.intersect(&context, self.budget)?;
        if self.scop.context.is_empty(self.budget)? {
            return Err(fault("no values of the parameters satisfy it".into()));
        }
        let reason = format!("the parameters are outside the imported context {condition}");
        self.conditions.push((condition, reason));
        Ok(())
    }

    fn array(&mut self, entry: &ArrayEntry) -> Result<(), Error> {
        let fault = |cause: String| Error::invalid(format!("array {}", entry.name), cause);
        let mut extents = Vec::new();
        for size in &entry.sizes {
            let parsed = size.as_ref().map(|text| self.size(text).map_err(fault));
            extents.push(parsed.transpose()?);
        }
        let position = self.scop.arrays.iter().position(|a| a.name == entry.name);
        if let Some(k) = position {
            let array = &self.scop.arrays[k];
            let (was, is) = (type_name(array.element), type_name(entry.element));
            if was != is {
                return Err(fault(format!("its element type is {was}, not {is}")));
            }
            let agrees =
                |(a, b): (&Option<Aff>, &Option<Aff>)| a.is_none() || b.is_none() || a == b;
            if extents.len() == array.extents.len()
                && extents.iter().zip(&array.extents).all(agrees)
            {
                return Ok(());
            }
            if array.visible_after || !self.is_written(k) {
                let sizes = size_texts(array, &self.scop.params);
                return Err(fault(format!(
                    "its sizes must stay {sizes:?}, since code outside the loops uses it"
                )));
            }
        }
        let Some(extents) = extents.into_iter().collect::<Option<Vec<Aff>>>() else {
            return Err(fault(
                "it is unknown or has a new shape, so it needs a size for \"*\"".into(),
            ));
        };
        let mut array = Array::temporary(&entry.name, entry.element, extents);
        match position {
            Some(k) => {
                array.element = self.scop.arrays[k].element;
                self.scop.arrays[k] = array;
            }
            None => {
                let id = self.scop.add_array(array);
                if self.scop.array(id).name != entry.name {
                    return Err(fault("its name is not an identifier".into()));
                }
            }
        }
        Ok(())
    }

    fn is_written(&self, array: usize) -> bool {
        let mut accesses = self.original.statements.iter().flat_map(|s| &s.accesses);
        accesses.any(|access| access.is_write() && access.array.index() == array)
    }

    fn size(&self, text: &str) -> Result<Aff, String> {
        let params = self.scop.params.iter().collect::<Vec<_>>().join(", ");
        let size = format!("[{params}] -> {{ [] -> [({text})] }}").parse::<Map>();
        let size =
            size.and_then(|size| size.align_params(&self.scop.params).as_function(self.budget));
        match size.as_ref().map(|size| size.pieces()) {
            Ok([(all, size)])
                if size.len() == 1 && all.is_obviously_universe() && is_moderate(&size[0]) =>
            {
                match size[0].as_constant() {
                    Some(value) if !value.is_positive() => {
                        Err(format!("its size {text} is below 1"))
                    }
                    _ => Ok(size[0].clone()),
                }
            }
            _ => Err(format!(
                "its size {text:?} is not an affine expression of the parameters [{params}], \
                 with coefficients up to {MAX_COEFFICIENT}"
            )),
        }
    }

    /// Checks what a schedule and an access have in common.
    fn relation(&self, relation: &Map, entry: &StatementEntry, what: &str) -> Result<(), Error> {
        let fault = |cause: String| entry.fault(format!("in {what}, {cause}"));
        self.known_params(relation.parameters()).map_err(fault)?;
        let from = relation.domain_tuple();
        let name = from.unwrapped().map_or(from, |(instance, _)| instance).name();
        let own = entry.domain.as_ref().and_then(|domain| domain.tuple().name());
        if let Some(name) = name.filter(|&name| name != entry.name && Some(name) != own) {
            return Err(fault(format!("the instances are those of {name}")));
        }
        let constraints = relation.constraints(self.budget)?;
        if !constraints.iter().flatten().map(Constraint::aff).all(is_moderate) {
            return Err(fault(format!("a coefficient is above the limit of {MAX_COEFFICIENT}")));
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, entry: &'a StatementEntry) -> Result<(), Error> {
        self.relation(&entry.schedule, entry, "its schedule")?;
        let mut pieces = self.copies(statement, entry)?;
        let (found, wanted) = (entry.accesses.len(), statement.accesses.len());
        if entry.lists_all_accesses && found != wanted {
            return Err(
                entry.fault(format!("it has {wanted} accesses, but the file lists {found}"))
            );
        }
        for access in &entry.accesses {
            let k = access.number;
            let Some(writes) = statement.accesses.get(k).map(|own| own.is_write()) else {
                return Err(entry.fault(format!("it has {wanted} accesses, and so no access {k}")));
            };
            if access.writes.is_some_and(|said| said != writes) {
                let kind = if writes { "write" } else { "read" };
                return Err(entry.fault(format!(
                    "access {k} is a {kind}: the reads come from left to right, then the write"
                )));
            }
            if pieces.len() <= MAX_PIECES
                && !self.is_unchanged(statement, entry, k, &access.relation)?
            {
                let mut split = Vec::new();
                for piece in &pieces {
                    split.extend(self.redirect(piece, entry, k, &access.relation)?);
                }
                pieces = split;
            }
        }
        if pieces.len() > MAX_PIECES {
            return Err(entry.fault(format!("it falls into more than {MAX_PIECES} pieces")));
        }
        for piece in pieces {
            for (k, access) in piece.accesses.iter().enumerate() {
                let array = self.scop.array(access.array);
                let found = match &access.index {
                    Some(index) => index.len(),
                    None => self.original.array(access.array).extents.len(),
                };
                if found != array.extents.len() {
                    return Err(wrong_rank(entry, k, array, found));
                }
            }
            self.scop.add_statement(piece);
            self.entries.push(entry);
        }
        Ok(())
    }

    /// New loops for dimensions that no loop of the source has, with these names or without.
    fn new_loops<'n>(
        &mut self,
        names: impl Iterator<Item = Option<&'n str>>,
        span: Span,
    ) -> Vec<LoopId> {
        let first = self.scop.loops.len() as u32;
        self.scop
            .loops
            .extend(names.map(|name| SourceLoop { name: name.unwrap_or("copy").into(), span }));
        (first..self.scop.loops.len() as u32).map(LoopId).collect()
    }

    /// The statements that run the instances of `statement` at the times of `entry`.
    fn copies(
        &mut self,
        statement: &Statement,
        entry: &StatementEntry,
    ) -> Result<Vec<Statement>, Error> {
        let (domain, budget) = (&statement.domain, self.budget);
        if let Some(schedule) = copies::expressions(&entry.schedule_for(domain)?, domain, budget)? {
            return Ok(vec![Statement { schedule, ..statement.clone() }]);
        }
        let mut statements = Vec::new();
        for piece in copies::split(&entry.schedule_on(domain, &self.scop.context, budget)?, budget)?
        {
            let numbering = self.new_loops(std::iter::repeat_n(None, piece.extra), statement.span);
            let mut copy = copies::with_leading_dims(statement, &numbering, piece.domain);
            copy.schedule = piece.time;
            statements.push(copy);
        }
        Ok(statements)
    }

    /// Checks the form of a relation for access `k`, and says whether it is the program's own.
    fn is_unchanged(
        &self,
        statement: &Statement,
        entry: &StatementEntry,
        k: usize,
        relation: &UnionMap,
    ) -> Result<bool, Error> {
        let what = format!("access {k}");
        self.known_params(relation.parameters())
            .map_err(|cause| entry.fault(format!("in {what}, {cause}")))?;
        for map in relation.maps() {
            self.relation(map, entry, &what)?;
            let (instance, rows) = match map.domain_tuple().unwrapped() {
                Some((instance, time)) => (instance.len(), time.len()),
                None => (map.n_in(), entry.schedule.n_out()),
            };
            if instance != statement.depth() {
                let depth = statement.depth();
                return Err(
                    entry.fault(format!("it has {depth} dimensions, but {what} takes {instance}"))
                );
            }
            if rows != entry.schedule.n_out() {
                return Err(entry.fault(format!(
                    "the time in {what} has {rows} dimensions, unlike its schedule"
                )));
            }
            let array = self.scop.array(self.target(entry, k, map)?);
            if map.n_out() != array.extents.len() {
                return Err(wrong_rank(entry, k, array, map.n_out()));
            }
        }
        if statement.origin.is_none() {
            return Ok(false);
        }
        let before =
            statement.accesses[k].latest_relation(self.original, statement, self.budget)?;
        let mut maps = relation.maps();
        let is_same = match (maps.next(), maps.next()) {
            (Some(map), None)
                if map.n_in() == before.n_in() && map.range_tuple() == before.range_tuple() =>
            {
                let map =
                    map.with_tuples(before.domain_tuple().clone(), before.range_tuple().clone())?;
                let map = map.align_params(&self.scop.params);
                map.intersect_domain(&statement.domain, self.budget)?
                    .is_equal(&before, self.budget)?
            }
            _ => false,
        };
        if !is_same && statement.accesses[k].index.is_none() {
            return Err(
                entry.fault(format!("{what} cannot change, as its subscripts depend on data"))
            );
        }
        Ok(is_same)
    }

    fn target(&self, entry: &StatementEntry, k: usize, relation: &Map) -> Result<MemoryId, Error> {
        let name = relation.range_tuple().name().unwrap_or_default();
        let is_it = |array: &Array| array.name == name;
        match self.scop.arrays.iter().position(is_it) {
            Some(position) => Ok(MemoryId(position as u32)),
            None => Err(entry.fault(format!(
                "access {k} names the unknown array \"{name}\"; a new one must be listed in \"arrays\""
            ))),
        }
    }

    /// `piece` with `relation` for access `k`, cut up so that each part has one list of subscripts.
    fn redirect(
        &mut self,
        piece: &Statement,
        entry: &StatementEntry,
        k: usize,
        relation: &UnionMap,
    ) -> Result<Vec<Statement>, Error> {
        let budget = self.budget;
        let several = || entry.fault(format!("access {k} gives an instance several elements"));
        let instance =
            Vec::from_iter((piece.depth() - entry.schedule.n_in()..piece.depth()).map(Aff::dim));
        let mut parts = Vec::new();
        let mut rest = piece.domain.intersect_params(&self.scop.context, budget)?;
        for map in relation.maps() {
            let array = self.target(entry, k, map)?;
            self.adopt_type(piece, entry, k, array)?;
            let mut inputs = instance.clone();
            if map.domain_tuple().unwrapped().is_some() {
                inputs.extend(piece.schedule.iter().cloned());
            }
            let map = map.align_params(&self.scop.params);
            let map = map.preimage_domain(piece.domain.tuple().clone(), &inputs)?;
            let pieces = match copies::expressions(&map, &piece.domain, budget)? {
                Some(index) => vec![(piece.domain.clone(), index)],
                None => {
                    let map = map.intersect_domain(&piece.domain, budget)?;
                    if !map.is_single_valued(budget)? {
                        return Err(several());
                    }
                    map.as_function(budget)?.pieces().to_vec()
                }
            };
            for (domain, index) in &pieces {
                for other in &parts {
                    let other: &Statement = other;
                    if !other.domain.is_disjoint(domain, budget)? {
                        return Err(several());
                    }
                }
                rest = rest.subtract(domain, budget)?;
                let mut part = piece.clone();
                part.domain = domain.clone();
                part.accesses[k].array = array;
                part.accesses[k].index = Some(index.clone());
                parts.push(part);
            }
        }
        // An assignment that writes nothing need not run. The checker decides if that matters.
        let may_skip = !piece.pinned && piece.assignment().is_some_and(|(write, _)| write == k);
        if !may_skip && !rest.is_empty(budget)? {
            let name = Tuple::named(&entry.name, instance.len());
            let space = Space::map(self.scop.params.clone(), rest.tuple().clone(), name);
            let rest = rest.apply(&Map::from_affs(space, &instance)?, budget)?;
            let example = describe_sample(&rest, budget)?.expect("the set is not empty");
            return Err(entry.fault(format!("access {k} gives no element for {example}")));
        }
        Ok(parts)
    }

    /// Checks that `array` holds what access `k` moves. The first use gives a new array its sign.
    fn adopt_type(
        &mut self,
        piece: &Statement,
        entry: &StatementEntry,
        k: usize,
        array: MemoryId,
    ) -> Result<(), Error> {
        let wanted = self.scop.array(piece.accesses[k].original.0).element;
        let mut accesses = self.scop.statements.iter().flat_map(|s| &s.accesses);
        let is_unused =
            array.index() >= self.original.arrays.len() && !accesses.any(|a| a.array == array);
        let target = &mut self.scop.arrays[array.index()];
        if is_unused && type_name(target.element) == type_name(wanted) {
            target.element = wanted;
        }
        if target.element != wanted {
            return Err(entry.fault(format!(
                "access {k} would change the element type from {wanted} to the {} of {}",
                target.element, target.name
            )));
        }
        Ok(())
    }
}

fn wrong_rank(entry: &StatementEntry, k: usize, array: &Array, found: usize) -> Error {
    let (name, rank) = (&array.name, array.extents.len());
    entry.fault(format!("{name} has {rank} dimensions, but access {k} gives it {found}"))
}
