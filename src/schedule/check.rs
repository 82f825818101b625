//! The legality checker, for statements that are only accesses.
//!
//! The checker takes statements whose every access is one function of the instance. So an access
//! that is partial, piecewise or multi-valued becomes *stand-ins*: statements of their own on just
//! the instances concerned, with the element's subscripts as further dimensions if need be. They
//! share their instance's time, and the checker runs ties in the order of the statements, so those
//! that read are put first and those that write last. That is the same as running the instance
//! whole, provided that no other instance at that time depends on it, which is tested first.

use super::part::dims;
use super::{Accesses, ConflictKind, Fault, Instance, Location, Schedule, Witness, invalid};
use crate::deps::legality::{self, small_point};
use crate::ir::{ArrayId, Plan, Span, Type, VarId};
use crate::presburger::{Aff, Budget, Error, Int, Map, Result, Set, Tuple, UnionMap};
use crate::scan::Part;
use crate::scop::{
    AccessKind, Array, Home, LoopId, MemoryAccess, MemoryId, Origin, Scop, Statement, StmtId,
};
use crate::transform::copies::expressions;
use crate::tree::Tree;

impl Accesses {
    /// Proves that `transformed` computes what `original` does, for all parameters in the contexts
    /// of both, or gives a witness that it does not.
    ///
    /// Each read must see the value that it sees in the original, and each array must end the
    /// same, unless all that is written to it is killed. So `transformed` may run an instance
    /// several times, or not at all if its value is dead. A statement that writes nothing is taken
    /// to have other effects, and must run once. Two instances that touch one element, one of them
    /// writing it, may neither share a time nor lie in different iterations of a coincident member.
    ///
    /// # Errors
    ///
    /// If `original` runs an instance twice, or gives two such instances one time.
    pub fn check(
        &self,
        original: &Schedule,
        transformed: &Schedule,
        budget: &Budget,
    ) -> Result<Option<Witness>> {
        let mut old = original.insert_context(&transformed.context, budget)?;
        for relation in [&self.reads, &self.must_writes, &self.may_writes, &self.kills] {
            old.add_params(relation.parameters());
        }
        let old = old.without_determined_dims(budget)?;
        old.function(budget)?;
        // A sequence has the parameters of its first half, in their order.
        let nothing = Schedule { parts: Vec::new(), tree: Tree::Leaf, ..old.clone() };
        let new = nothing.sequence(transformed, budget)?;
        let mut live = self.clone();
        live.may_writes = self.may_writes.subtract(&self.must_writes, budget)?;
        let mut visible = None;
        if !self.kills.is_obviously_empty() {
            live.reads = self.reads.subtract(&self.compute_flow(&old, budget)?.killed, budget)?;
            visible = Some(self.dependences(&old, budget)?.live_out);
        }
        if let Some(tie) = live.dependent_tie(&old, budget)? {
            return Err(invalid(format!("the original schedule leaves an order open: {tie}")));
        }
        for own in new.domain(budget)?.subtract(&old.domain(budget)?, budget)?.sets() {
            let invented = |at: &[i64]| Fault::Invented(instance(own.tuple(), at, &[]));
            if let Some(witness) =
                witness(&own.intersect_params(&old.context, budget)?, invented, budget)?
            {
                return Ok(Some(witness));
            }
        }
        if let Some(tie) = live.dependent_tie(&new, budget)? {
            return Ok(Some(tie));
        }
        let mut model =
            StandIns { scop: empty_scop(&old), tuples: Vec::new(), arrays: Vec::new(), budget };
        for (part, time) in old.parts.iter().zip(old.times()) {
            model.add(&live, part, &time)?;
        }
        if let Some(live_out) = visible {
            let live_out = live_out.intersect_params(&old.context, budget)?;
            for (array, tuple) in model.scop.arrays.iter_mut().zip(&model.arrays) {
                array.visible_after = false;
                for own in live_out.maps().filter(|own| own.range_tuple() == tuple) {
                    array.visible_after |= !own.is_empty(budget)?;
                }
            }
        }
        model.check(&new)
    }

    /// Two runs of instances that have one time and touch one element, one of them writing it.
    fn dependent_tie(&self, schedule: &Schedule, budget: &Budget) -> Result<Option<Witness>> {
        let (writes, mut runs) =
            (self.must_writes.union(&self.may_writes), [Vec::new(), Vec::new()]);
        for (s, (part, time)) in schedule.parts.iter().zip(schedule.times()).enumerate() {
            let points = part.points.intersect_params(&schedule.context, budget)?;
            let part =
                part.with_points(points.with_tuple(Tuple::named(&s.to_string(), points.n_dims()))?);
            runs[0].push(part.function(part.tuple.clone(), &dims(0..part.tuple.len()))?);
            runs[1].push(
                part.function(Tuple::anonymous(time.len()), &time)?
                    .intersect_domain(&part.points, budget)?,
            );
        }
        let [instances, times] = runs.map(UnionMap::from_iter);
        if times.is_injective(budget)? {
            return Ok(None);
        }
        // `{ Run[] -> [Element[] -> Time[]] }`
        let timed = |touches: &UnionMap| {
            instances.apply_range(touches, budget)?.range_product(&times, budget)
        };
        let (writing, touching) = (timed(&writes)?, timed(&writes.union(&self.reads))?);
        let ties = writing.range_map().apply_range(&touching.reverse(), budget)?;
        for tie in ties.subtract(&writing.domain_map(), budget)?.maps() {
            let (writer, rest) = tie.domain_tuple().unwrapped().expect("it wraps `writing`");
            let (element, time) = rest.unwrapped().expect("it is a product");
            let tuple = |run: &Tuple| {
                let s = run.name().and_then(|name| name.parse::<usize>().ok());
                &schedule.parts[s.expect("a run is named by its part")].tuple
            };
            let conflict = |at: &[i64]| {
                let (subscripts, later) = at[writer.len()..].split_at(element.len());
                let (time, other) = later.split_at(time.len());
                Fault::Conflict {
                    kind: ConflictKind::SameTime,
                    first: instance(tuple(writer), at, time),
                    second: instance(tuple(tie.range_tuple()), other, time),
                    element: Location { array: name(element), subscripts: subscripts.to_vec() },
                }
            };
            if let Some(witness) = witness(&tie.wrap(), conflict, budget)? {
                return Ok(Some(witness));
            }
        }
        Ok(None)
    }
}

fn name(tuple: &Tuple) -> String {
    tuple.name().unwrap_or_default().into()
}

/// The instance at the first of `dims`.
fn instance(tuple: &Tuple, dims: &[i64], time: &[i64]) -> Instance {
    Instance {
        statement: name(tuple),
        coordinates: dims[..tuple.len()].to_vec(),
        time: time.to_vec(),
    }
}

/// The `fault` at a point of `set`, if it has one.
fn witness(set: &Set, fault: impl Fn(&[i64]) -> Fault, budget: &Budget) -> Result<Option<Witness>> {
    let Some(point) = small_point(set, budget)? else { return Ok(None) };
    let machine = |values: &[Int]| values.iter().map(Int::to_i64).collect::<Result<Vec<_>>>();
    let parameters =
        set.parameters().iter().map(String::from).zip(machine(point.params())?).collect();
    Ok(Some(Witness { parameters, fault: fault(&machine(point.coordinates())?) }))
}

fn empty_scop(schedule: &Schedule) -> Scop {
    Scop {
        params: schedule.parameters().clone(),
        param_values: Vec::new(),
        context: schedule.context.clone(),
        statements: Vec::new(),
        arrays: Vec::new(),
        loops: Vec::new(),
        span: Span::default(),
    }
}

/// A statement without a body, which stands for the instance `origin` of an original one.
fn statement(
    domain: Set,
    schedule: &[Aff],
    accesses: Vec<MemoryAccess>,
    origin: Origin,
) -> Statement {
    Statement {
        iterators: (0..domain.n_dims() as u32).map(VarId).collect(),
        loops: vec![LoopId(0); domain.n_dims()],
        domain,
        schedule: schedule.to_vec(),
        body: Vec::new(),
        accesses,
        reduction: None,
        pinned: false,
        origin: Some(origin),
        span: Span::default(),
    }
}

/// The original program as the checker takes it.
struct StandIns<'a> {
    scop: Scop,
    /// The caller's statement for each of the model's, and the caller's tuple for each array.
    tuples: Vec<Tuple>,
    arrays: Vec<Tuple>,
    budget: &'a Budget,
}

impl StandIns<'_> {
    fn array(&mut self, tuple: &Tuple) -> MemoryId {
        let position = self.arrays.iter().position(|own| own == tuple).unwrap_or_else(|| {
            self.scop.arrays.push(Array {
                extents: vec![None; tuple.len()],
                home: Home::Array(ArrayId(self.arrays.len() as u32)),
                visible_after: true,
                ..Array::temporary(name(tuple), Type::I64, Vec::new())
            });
            self.arrays.push(tuple.clone());
            self.arrays.len() - 1
        });
        MemoryId(position as u32)
    }

    fn push(
        &mut self,
        part: &Part,
        time: &[Aff],
        domain: Set,
        accesses: Vec<MemoryAccess>,
    ) -> StmtId {
        let origin =
            Origin { statement: StmtId(self.tuples.len() as u32), dims: dims(0..domain.n_dims()) };
        self.tuples.push(part.tuple.clone());
        self.scop.add_statement(statement(domain, time, accesses, origin))
    }

    /// Adds the stand-ins for a plain part.
    fn add(&mut self, accesses: &Accesses, part: &Part, time: &[Aff]) -> Result<()> {
        let (budget, domain) = (self.budget, part.instances(self.budget)?);
        let of_part = |map: &&Map| *map.domain_tuple() == part.tuple;
        let (mut total, mut writers) = (Vec::new(), Vec::new());
        for (kind, relation) in [
            (AccessKind::Read, &accesses.reads),
            (AccessKind::MustWrite, &accesses.must_writes),
            (AccessKind::MayWrite, &accesses.may_writes),
        ] {
            for map in relation.maps().filter(of_part).flat_map(Map::disjuncts) {
                let (map, array) =
                    (map.align_params(&self.scop.params), self.array(map.range_tuple()));
                if let Some(index) = expressions(&map, &domain, budget)? {
                    total.push(MemoryAccess::exact(kind, array, index));
                    continue;
                }
                let map = map.intersect_domain(&domain, budget)?;
                let pieces = match map.as_function(budget) {
                    Err(Error::NotSingleValued) => {
                        vec![(map.wrap(), dims(map.n_in()..map.space().n_dims()))]
                    }
                    function => function?.pieces().to_vec(),
                };
                for (points, index) in pieces {
                    let points = points.with_tuple(Tuple::anonymous(points.n_dims()))?;
                    let access = vec![MemoryAccess::exact(kind, array, index)];
                    match kind {
                        AccessKind::Read => _ = self.push(part, time, points, access),
                        _ => writers.push((points, access)),
                    }
                }
            }
        }
        let mut has_data_effect = false;
        for map in accesses.sources().iter().flat_map(|own| own.maps().filter(of_part)) {
            let own = map.align_params(&self.scop.params).intersect_domain(&domain, budget)?;
            has_data_effect |= !own.is_empty(budget)?;
        }
        let whole =
            self.push(part, time, domain.with_tuple(Tuple::anonymous(domain.n_dims()))?, total);
        self.scop.statements[whole.index()].pinned = !has_data_effect;
        writers.into_iter().for_each(|(points, access)| _ = self.push(part, time, points, access));
        Ok(())
    }

    /// Has the checker judge the same stand-ins in the order of `new`.
    fn check(&self, new: &Schedule) -> Result<Option<Witness>> {
        let (mut scop, mut parents) =
            (Scop { statements: Vec::new(), ..self.scop.clone() }, Vec::new());
        for (parent, (part, time)) in new.parts.iter().zip(new.times()).enumerate() {
            for (o, old) in self
                .scop
                .statements
                .iter()
                .enumerate()
                .filter(|(o, _)| self.tuples[*o] == part.tuple)
            {
                let (n_own, n_all) = (part.tuple.len(), part.points.n_dims());
                let points = part.points.insert_dims(n_all, old.depth() - n_own)?;
                let own = [dims(0..n_own), dims(n_all..points.n_dims())].concat();
                let points = points
                    .intersect(&old.domain.preimage(points.tuple().clone(), &own)?, self.budget)?;
                let mut accesses = old.accesses.clone();
                accesses.iter_mut().for_each(|access| access.compose(&own));
                let origin = Origin { statement: StmtId(o as u32), dims: own };
                scop.add_statement(Statement {
                    pinned: old.pinned,
                    ..statement(points, &time, accesses, origin)
                });
                parents.push(parent);
            }
        }
        let mut verdict = legality::check_values(&self.scop, &scop, self.budget)?;
        if verdict.is_none() {
            let mut tree = on_threads(&new.tree, 0);
            tree.renumber(&parents);
            verdict = legality::check_plans(&scop, &tree, self.budget)?;
            // These times have rows that `Schedule::map` does not.
            let instances = verdict.iter_mut().flat_map(|witness| witness.fault.instances_mut());
            instances.for_each(|(_, instance)| instance.time.clear());
        }
        for (_, own) in verdict.iter_mut().flat_map(|witness| witness.fault.instances_mut()) {
            let o = own.statement[1..]
                .parse::<usize>()
                .expect("the checker names a statement by its number");
            *own = instance(&self.tuples[o], &own.coordinates, &own.time);
        }
        Ok(verdict)
    }
}

/// `tree` without its marks, and with each coincident member on threads and named by its `depth`.
fn on_threads(tree: &Tree, depth: usize) -> Tree {
    match tree {
        Tree::Leaf => Tree::Leaf,
        Tree::Mark(_, child) => on_threads(child, depth),
        Tree::Sequence(children) => Tree::Sequence(
            children
                .iter()
                .map(|(filter, child)| (filter.clone(), on_threads(child, depth)))
                .collect(),
        ),
        Tree::Band(band, child) => {
            let mut members = band.members.clone();
            for (k, member) in
                members.iter_mut().enumerate().filter(|(_, member)| member.coincident)
            {
                (member.plan, member.name) = (Plan::threads(), (depth + k).to_string());
            }
            Tree::band(members, band.permutable, on_threads(child, depth + band.members.len()))
        }
    }
}
