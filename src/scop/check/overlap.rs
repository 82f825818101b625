//! Two ways in which arrays may span the same addresses, and still be taken to lie apart: as the
//! output and an input of an operation in place, and as fields of one array of structures.

use num_integer::Integer;

use super::Checker;
use crate::ir::analysis::{VarSet, any_stmt, touches, visit_all};
use crate::ir::{
    ArrayId, BinaryOp, CompareOp, Expr, ExprKind, Function, Overflow, Stmt, StmtKind, Type,
};
use crate::scop::symbolic::{Atom, Class, Poly};
use crate::scop::walk::{Memory, Site, Variant};
use crate::scop::{AccessKind, Home, Region, Scop};

/// No structure is larger.
const LARGEST_PERIOD: i128 = 1 << 16;

/// An output of which each element is stored once, and an input that is read only at the same
/// offset, and before that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InPlace {
    output: ArrayId,
    input: ArrayId,
}

fn address(array: ArrayId) -> Expr {
    Expr::new(Type::I64, 1, ExprKind::Address(array))
}

impl InPlace {
    pub fn are_one(self) -> Expr {
        Expr::compare(CompareOp::Eq, address(self.output), address(self.input))
    }

    /// Whether it is so in new `code` too. Only a load that its store waits for is sure to come first.
    fn holds_in(self, function: &Function, scop: &Scop, code: &[Stmt]) -> bool {
        let is_stored_once = scop.statements.iter().all(|statement| {
            let mut writes = statement.accesses.iter().filter(|access| access.is_write());
            !writes.any(|write| scop.array(write.array).home == Home::Array(self.output))
                || statement
                    .origin
                    .as_ref()
                    .is_some_and(|origin| origin.dims.len() == statement.depth())
        });
        let mut read = VarSet::default();
        visit_all(code, |stmt| stmt.for_each_expr(|e| read.extend(e.read_vars())));
        let is_idle =
            |var| !read.contains(var) && scop.arrays.iter().all(|own| own.home != Home::Var(var));
        let mut strays = |stmt: &Stmt| {
            // A load that is made ahead only serves those that follow it.
            if stmt.assignee().is_some_and(is_idle) {
                return false;
            }
            let own = match &stmt.kind {
                StmtKind::Store(to, _) if to.array == self.output => Some(function.offset(to)),
                _ => None,
            };
            let mut strays = matches!(stmt.kind, StmtKind::Call { .. } | StmtKind::Copy { .. });
            touches(stmt, &mut |touch| {
                strays |=
                    touch.access.array == self.input && own != Some(function.offset(touch.access));
            });
            strays
        };
        is_stored_once && !any_stmt(code, &mut strays)
    }
}

impl Region {
    /// The arrays that may be one in `code`, which runs the statements of `scop`.
    pub fn in_place(&self, function: &Function, scop: &Scop, code: &[Stmt]) -> Vec<InPlace> {
        let pairs = self.check.tests.iter().filter_map(|test| test.in_place);
        pairs.filter(|pair| pair.holds_in(function, scop, code)).collect()
    }
}

impl Checker<'_> {
    /// In elements from the array's start.
    fn offset(&self, array: ArrayId, variant: &Variant) -> Poly {
        let (_, layout) =
            self.layouts.iter().find(|own| own.0 == array).expect("each array has a layout");
        let terms = variant.subscripts.iter().zip(&layout.strides);
        terms.fold(layout.origin.clone(), |sum, (subscript, stride)| &sum + &(subscript * stride))
    }

    pub(super) fn in_place(&self, [output, input]: [ArrayId; 2]) -> Option<InPlace> {
        let (draft, size) = (&*self.draft, |array| self.function.array(array).element.bytes());
        let sites_of = |array| {
            (0..draft.sites.len()).filter(move |&k| draft.sites[k].memory == Memory::Array(array))
        };
        let only = |site: usize| match &draft.sites[site] {
            Site { variants, is_exact: true, is_open_ended: false, .. } if variants.len() == 1 => {
                let statement = draft.statements.iter().find(|own| own.sites.contains(&site))?;
                (!statement.body.iter().any(Stmt::has_loop))
                    .then_some((&variants[0], &statement.loops))
            }
            _ => None,
        };
        let writes = sites_of(output).filter(|&k| draft.sites[k].kind != AccessKind::Read);
        let [write] = *Vec::from_iter(writes) else { return None };
        let (target, loops) = only(write)?;
        let has_own_subscript = |depth| {
            let dim = Atom::new(Class::Dim(depth));
            target.subscripts.iter().any(|at| matches!(at.split_invariant().0.terms(), [(term, _)] if term.as_atom() == Some(dim)))
        };
        let precedes = |read: usize| {
            only(read).is_some_and(|(source, around)| {
                read < write
                    && around == loops
                    && self.offset(input, source) == self.offset(output, target)
            })
        };
        let is_safe = size(output) == size(input)
            && !draft.is_written(input)
            && (0..loops.len()).all(has_own_subscript)
            && sites_of(input).all(precedes);
        is_safe.then_some(InPlace { output, input })
    }

    /// The bytes from one structure to the next, and the first byte of each element that is touched.
    fn field(&self, array: ArrayId) -> Option<(i128, Vec<i128>)> {
        let size = self.function.array(array).element.bytes() as i128;
        let (mut period, mut starts) = (0, Vec::new());
        for site in self.draft.sites_of(array) {
            (!site.is_open_ended && site.checked.is_none()).then_some(())?;
            for offset in site.variants.iter().map(|variant| self.offset(array, variant)) {
                period = offset.content().gcd(&period);
                starts.push(offset.constant * size);
            }
        }
        starts.sort_unstable();
        starts.dedup();
        (!starts.is_empty() && period < LARGEST_PERIOD).then_some((period * size, starts))
    }

    /// The condition that two arrays are fields that share no byte, if they may be.
    pub(super) fn interleave(&self, [a, b]: [ArrayId; 2]) -> Option<Expr> {
        // Elsewhere vectors may store the elements between a field's own again.
        self.function.shares_arguments.then_some(())?;
        let ((period_a, starts_a), (period_b, starts_b)) = (self.field(a)?, self.field(b)?);
        let [size_a, size_b] =
            [a, b].map(|array| self.function.array(array).element.bytes() as i128);
        let period = period_a.gcd(&period_b);
        let ([first_a, end_a], [first_b, end_b]) =
            ([starts_a[0], starts_a.last()? + size_a], [starts_b[0], starts_b.last()? + size_b]);
        let distance = Expr::binary(BinaryOp::Sub(Overflow::Wraps), address(b), address(a));
        if let Ok(slack @ 0..) = i64::try_from(period - (end_a - first_a) - (end_b - first_b)) {
            let gap = Expr::binary(
                BinaryOp::Add(Overflow::Wraps),
                distance,
                Expr::int((first_b - end_a) as i64),
            );
            return Some(
                Expr::binary(BinaryOp::FloorMod, gap, Expr::int(period as i64))
                    .at_most(&Expr::int(slack)),
            );
        }
        // The members of two types alternate, in structures that start at the same address.
        let are_apart = |from: i128, to: i128| match period {
            0 => to - from >= size_a || from - to >= size_b,
            _ => (size_a..=period - size_b).contains(&(to - from).rem_euclid(period)),
        };
        let alternate = self.function.array(a).element != self.function.array(b).element
            && starts_a.iter().all(|&from| starts_b.iter().all(|&to| are_apart(from, to)));
        alternate.then(|| Expr::compare(CompareOp::Eq, distance, Expr::int(0)))
    }
}
