//! What a file can say beyond Polly's: pieces of statements, copies of data, and planned loops.

use super::Import;
use crate::exchange::file::{File, StatementEntry, required};
use crate::exchange::planned::Role;
use crate::ir::{Span, VarId};
use crate::presburger::{Constraint, Set, Tuple};
use crate::scop::{Home, MemoryId, Statement};
use crate::transform::{Error, MAX_COEFFICIENT, copies, is_moderate};
use crate::tree::{Member, Position, Tree};

impl<'a> Import<'a> {
    /// Adds the statements of a file whose entries each name their role.
    pub(super) fn pieces(&mut self, file: &'a File) -> Result<(), Error> {
        let count = self.original.statements.len();
        let mut copies = Vec::new();
        for entry in &file.statements {
            match Role::of(&entry.name) {
                Some((Role::Piece(o), _)) if o < count => {
                    let piece = self.piece(&self.original.statements[o], entry)?;
                    self.statement(&piece, entry)?;
                }
                // The other statements tell the signs of the new arrays, so they come first.
                Some((Role::Copy, _)) => copies.push(entry),
                _ => {
                    let last = count.saturating_sub(1);
                    return Err(entry.fault(format!(
                        "a name must be one of S0 to S{last} or Copy, with or without a suffix after a `_`"
                    )));
                }
            }
        }
        for entry in copies {
            let copy = self.copy(entry)?;
            self.statement(&copy, entry)?;
        }
        match self.scop.statements.is_empty() {
            true => Err(Error::invalid("the top level", "it runs no statement")),
            false => Ok(()),
        }
    }

    fn domain(&self, entry: &StatementEntry) -> Result<Set, Error> {
        let domain = required(&entry.place(), "domain", entry.domain.as_ref())?;
        self.known_params(domain.parameters())
            .map_err(|cause| entry.fault(format!("in its domain, {cause}")))?;
        Ok(domain.align_params(&self.scop.params).with_tuple(Tuple::anonymous(domain.n_dims()))?)
    }

    /// Checks that loops can scan a domain that the source does not have.
    fn check_domain(&self, domain: &Set, entry: &StatementEntry) -> Result<(), Error> {
        if !domain.intersect_params(&self.scop.context, self.budget)?.is_bounded(self.budget)? {
            return Err(entry.fault("its domain is unbounded"));
        }
        match domain
            .constraints(self.budget)?
            .iter()
            .flatten()
            .map(Constraint::aff)
            .all(is_moderate)
        {
            true => Ok(()),
            false => Err(entry.fault(format!(
                "in its domain, a coefficient is above the limit of {MAX_COEFFICIENT}"
            ))),
        }
    }

    /// The instances of `source` in the entry's domain. Any further dimensions come first, and
    /// number their copies.
    fn piece(&mut self, source: &Statement, entry: &StatementEntry) -> Result<Statement, Error> {
        let (mut domain, depth) = (self.domain(entry)?, source.depth());
        let Some(extra) = domain.n_dims().checked_sub(depth) else {
            return Err(entry.fault(format!(
                "it has {depth} dimensions, but its domain has {}",
                domain.n_dims()
            )));
        };
        let real = source.domain.insert_dims(0, extra)?;
        if extra == 0 && real.is_subset(&domain, self.budget)? {
            return Ok(source.clone());
        }
        if !domain.is_subset(&real, self.budget)? {
            domain = domain.intersect(&real, self.budget)?;
        }
        self.check_domain(&domain, entry)?;
        Ok(copies::with_leading_dims(
            source,
            &self.new_loops(entry.dim_names().take(extra), source.span),
            domain,
        ))
    }

    /// A statement that copies between the arrays of its entry, and still lacks its subscripts.
    fn copy(&mut self, entry: &StatementEntry) -> Result<Statement, Error> {
        let domain = self.domain(entry)?;
        self.check_domain(&domain, entry)?;
        let array = |k: usize| {
            let relation = entry
                .accesses
                .iter()
                .find(|own| own.number == k)
                .and_then(|own| own.relation.maps().next());
            self.target(
                entry,
                k,
                relation.ok_or_else(|| entry.fault("a copy needs both its read and its write"))?,
            )
        };
        let (from, to) = (array(0)?, array(1)?);
        let typed = if self.scop.array(from).home == Home::New { to } else { from };
        let (element, span) = (self.scop.array(typed).element, self.scop.span);
        // Its body uses no dimension, so they get variables that no function has.
        let iterators = (0..domain.n_dims()).map(|dim| VarId(u32::MAX - dim as u32)).collect();
        let names = (iterators, self.new_loops(entry.dim_names(), span));
        let unset = (typed, Vec::new());
        Ok(Statement::copy(domain, names, Vec::new(), unset.clone(), unset, element, span))
    }

    /// The loops as the file plans them, if it describes any.
    pub(super) fn tree(&self, file: &File) -> Result<Option<Tree>, Error> {
        if file.statements.iter().all(|entry| entry.loops.iter().all(Option::is_none)) {
            return Ok(None);
        }
        let times = Vec::from_iter(self.scop.statements.iter().map(|own| own.schedule.clone()));
        let mut outcome = Ok(());
        let tree = Tree::from_described(&times, &mut |statements, row| {
            let is_used = |array: &MemoryId| {
                statements
                    .iter()
                    .flat_map(|&s| &self.scop.statements[s].accesses)
                    .any(|own| own.array == *array)
            };
            let local = file.arrays.iter().filter(|entry| entry.local_at == Some(row));
            let marks = local.filter_map(|entry| self.array_named(&entry.name)).filter(is_used);
            let member = self.member(statements, row).unwrap_or_else(|error| {
                outcome = Err(error);
                None
            });
            Position { marks: marks.map(MemoryId::index).collect(), member }
        });
        outcome.map(|()| Some(tree))
    }

    fn array_named(&self, name: &str) -> Option<MemoryId> {
        self.scop.arrays.iter().position(|array| array.name == name).map(|k| MemoryId(k as u32))
    }

    /// The loop that `statements` share at this row of their times, if one of them describes it.
    fn member(&self, statements: &[usize], row: usize) -> Result<Option<Member>, Error> {
        let entries = statements.iter().map(|&s| self.entries[s]);
        let mut described =
            entries.filter_map(|entry| Some((entry, entry.loops.get(row)?.as_ref()?)));
        let Some((first, own)) = described.next() else { return Ok(None) };
        if let Some((other, _)) = described.find(|(_, other)| *other != own) {
            let name = &first.name;
            return Err(other.fault(format!("it shares the loop at dimension {row} of its time with {name}, which describes it differently")));
        }
        let scalar = |name: &String| {
            let array =
                self.array_named(name).filter(|&array| self.scop.array(array).is_variable());
            array
                .map(MemoryId::index)
                .ok_or_else(|| first.fault(format!("`passes {name}` names no scalar")))
        };
        let passed = own.passed.iter().map(scalar).collect::<Result<_, _>>()?;
        Ok(Some(Member { passed, span: self.source_span(statements, row), ..own.member.clone() }))
    }

    /// The place of the source loop that this row follows in the deepest of `statements`.
    fn source_span(&self, statements: &[usize], row: usize) -> Span {
        let spans = statements.iter().rev().map(|&s| &self.scop.statements[s]).filter_map(|own| {
            let dim = (0..own.depth()).rev().find(|&dim| own.schedule[row].involves_dim(dim))?;
            Some((own.depth(), self.scop.loops[own.loops[dim].index()].span))
        });
        spans.max_by_key(|(depth, _)| *depth).map_or(Span::default(), |(_, span)| span)
    }
}
