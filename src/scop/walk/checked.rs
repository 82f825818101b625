//! Accesses that keep their checks in the new code.
//!
//! What a region reads from an array that it never writes takes part in no dependence, however it
//! is indexed. Bounding such a read in advance costs a scan, and may refuse a valid call; so it is
//! tested where it runs. The same goes for a write that nothing bounds, which then stands for the
//! whole array.

use super::{Memory, Walk, Walker};
use crate::ir::{Access, ArrayId, BinaryOp, Expr, ExprKind, Overflow, Type};
use crate::scop::symbolic::{Atom, Class, Piecewise, Poly};
use crate::scop::{AccessKind, Aim};

impl Walker<'_> {
    /// Whether the new code may fail midway. A host's memory at a trap must be exact, a GPU cannot
    /// stop, and a user's schedule needs every access described.
    pub(super) fn allows_traps(&self) -> bool {
        let around = self.facts.around;
        around.may_peel && around.aim == Aim::Vectors && !self.function.has_bare_pointers
    }

    /// If an access with these subscripts keeps its check, the outer loops on which its data depend.
    pub(super) fn keeps_check(&mut self, access: &Access, values: &[Piecewise]) -> Option<usize> {
        if !self.current.may_trap || !access.checked || !self.may_stand_for_all(access.array) {
            return None;
        }
        let (symbols, depth) = (&self.draft.symbols, self.state.loops.len());
        let mut used: Vec<Atom> = Vec::new();
        for value in values {
            value.every(&mut |poly| {
                used.extend(poly.atoms());
                true
            });
        }
        let data = used
            .iter()
            .filter_map(|&atom| symbols.atoms.as_hidden(atom))
            .filter(|hidden| hidden.depends_on_data);
        let level = data.map(|hidden| hidden.level).max();
        let is_guarded_by = |test: &dyn Fn(&Poly) -> bool| {
            symbols
                .ancestry(self.state.domain)
                .any(|(_, guard)| !guard.every(&mut |row| !test(row)))
        };
        let is_inner = |atom: &Atom| matches!(atom.class(), Class::Dim(own) if own >= depth);
        let is_unbounded =
            self.facts.around.unbounded.contains(&self.function.array(access.array).name);
        if self.facts.written.contains(&access.array) {
            // Otherwise the innermost loop is regular, and better a region of its own.
            let moves = used
                .iter()
                .any(|atom| matches!(atom.class(), Class::Dim(own) if own + 1 == self.state.depth));
            let is_irregular = level.map_or(
                values.iter().any(|value| value.single().is_none()) || used.iter().any(is_inner),
                |level| level == self.state.depth && !moves,
            );
            let mut hidden = used.iter().filter_map(|&atom| symbols.atoms.as_hidden(atom));
            let is_row = moves
                && depth == self.state.depth
                && values.iter().all(|value| value.single().is_some())
                && hidden.all(|own| own.level < depth);
            return (is_unbounded && is_irregular && !is_row).then_some(self.state.depth);
        }
        let keeps = match level {
            Some(_) => !self.fits_by_type(access, values),
            None => {
                is_guarded_by(&|row| row.atoms().any(|atom| self.flat_guards.contains(&atom)))
                    || used.iter().any(is_inner)
                        && is_guarded_by(&|row| !symbols.atoms.is_static(row))
                    || is_unbounded && values.iter().any(|value| value.single().is_none())
            }
        };
        keeps.then_some(level.unwrap_or(0))
    }

    /// Whether the whole of an array can be told from those that the region writes: by its length, or
    /// else by `restrict`.
    fn may_stand_for_all(&self, array: ArrayId) -> bool {
        let function = &*self.function;
        let is_apart = |&other: &ArrayId| {
            other == array || !function.may_overlap(other) || function.are_restricted(array, other)
        };
        let is_promised = match self.facts.written.contains(&array) {
            true => function.are_restricted(array, array),
            false => self.facts.written.iter().all(is_apart),
        };
        is_promised || !function.lacks_length(array)
    }

    /// Whether types and masks alone keep an access inside an array of constant size.
    fn fits_by_type(&self, access: &Access, values: &[Piecewise]) -> bool {
        let size = self.draft.shapes[&access.array].size().and_then(|size| size.as_constant());
        let [Piecewise::Single(subscript)] = values else { return false };
        let (low, high) = self.draft.symbols.atoms.interval(subscript);
        low >= 0 && size.is_some_and(|size| high < size)
    }

    pub(super) fn checked_access(
        &mut self,
        access: &Access,
        kind: AccessKind,
        level: usize,
    ) -> Walk<Access> {
        let index =
            access.index.iter().map(|e| self.with_plain_counters(e)).collect::<Walk<_>>()?;
        let kind = if kind == AccessKind::Read { kind } else { AccessKind::MayWrite };
        self.add_site(Memory::Array(access.array), kind, Vec::new(), false);
        self.draft.sites.last_mut().expect("the access was added").checked = Some(level);
        Ok(Access::checked(self.draft.shapes[&access.array].home, index))
    }

    /// A subscript as `I64`, in which what the counters add stands apart from the data, so that
    /// neighbouring lanes are seen to be neighbours. It relies on the program's promises.
    fn with_plain_counters(&mut self, e: &Expr) -> Walk<Expr> {
        if let Some(exact) = self.closed_form(e) {
            return Ok(exact);
        }
        match e.kind() {
            ExprKind::Cast(a) if e.ty() == Type::I64 && a.ty().is_integer() => {
                self.with_plain_counters(a)
            }
            ExprKind::Binary(
                op @ (BinaryOp::Add(overflow) | BinaryOp::Sub(overflow) | BinaryOp::Mul(overflow)),
                a,
                b,
            ) if (*overflow == Overflow::Absent || e.ty().bytes() == 8)
                && (!matches!(op, BinaryOp::Mul(_)) || is_scaled_sum(a, b)) =>
            {
                Ok(Expr::binary(*op, self.with_plain_counters(a)?, self.with_plain_counters(b)?))
            }
            _ => Ok(self.translate(e)?.cast(Type::I64)),
        }
    }

    fn closed_form(&mut self, e: &Expr) -> Option<Expr> {
        let (value, needs) = self.collect(false, |w| w.exact_value(e));
        let (atoms, depth) = (&self.draft.symbols.atoms, self.state.loops.len());
        let poly = value
            .single()
            .filter(|poly| atoms.is_static(poly) && atoms.level(poly) <= depth && e.is_plain())?;
        self.commit(&needs, false);
        Some(self.draft.builder(self.function).exact(poly))
    }
}

/// Whether a product is a constant times a sum, which may hold a counter. Others are better left narrow.
fn is_scaled_sum(a: &Expr, b: &Expr) -> bool {
    [(a, b), (b, a)].iter().any(|(factor, sum)| {
        factor.as_int().is_some()
            && matches!(sum.kind(), ExprKind::Binary(BinaryOp::Add(_) | BinaryOp::Sub(_), ..))
    })
}
