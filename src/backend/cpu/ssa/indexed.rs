//! Gathers whose subscripts come straight from memory.
//!
//! Each lane loads its own subscript as a scalar, which is quicker than moving it out of a vector.

use super::address::Location;
use super::builder::{Builder, Origin};
use super::polynomial::Polynomial;
use super::{Def, Op, Reg, Ty};
use crate::ir::{Access, BinaryOp, Expr, ExprKind, Overflow, Type};

/// With more lanes than this, one test of the vector beats a test for each.
const MOST_TESTED: u8 = 8;
/// No more subscripts than this stay in registers for the next gather.
const MOST_KEPT: u8 = 4;

/// `fixed + lane * slope + factor * subscripts[lane]`.
#[derive(Default)]
struct Distances {
    fixed: Polynomial,
    slope: Polynomial,
    /// The factor, and the place and the type of lane 0's subscript.
    loaded: Option<(Polynomial, Location, Type)>,
}

/// Whether the integer `e` never wraps around. For 64 bits that makes no difference to an address.
fn never_wraps(e: &Expr, overflow: Overflow) -> bool {
    e.ty().bytes() == 8 || overflow == Overflow::Absent
}

fn holds_all_of(wide: Type, narrow: Type) -> bool {
    wide.bytes() == 8 || wide.holds(narrow.range())
}

impl Builder<'_> {
    /// The elements at `distances` from `access`, if at most one vector of memory decides those.
    pub fn gather_by_lane(&mut self, ty: Ty, access: &Access, distances: &Expr) -> Option<Reg> {
        let mut sum = Distances::default();
        (!access.checked || ty.lanes <= MOST_TESTED).then_some(())?;
        self.add_distances(distances, &1.into(), 0, &mut sum)?;
        let (first, mut lane) = (self.offset(access).plus(1, &sum.fixed), 0);
        Some(self.pack(ty, &mut |this| {
            let mut offset = first.clone().plus(lane, &sum.slope);
            if let Some((factor, from, element)) = &sum.loaded {
                let (from, kind) =
                    (from.moved(lane * element.bytes() as i64), Ty::scalar(*element));
                let subscript = if ty.lanes <= MOST_KEPT {
                    this.load(kind, &from, None, false)
                } else {
                    let address = this.address(&from);
                    this.fetch(kind, address, Origin::Data)
                };
                let subscript = this.convert(subscript, Type::I64);
                offset = offset.plus(1, &this.product(factor, &this.symbol(subscript)));
            }
            lane += 1;
            let location = this.locate_offset(access, offset);
            let address = this.address(&location);
            this.fetch(Ty::scalar(ty.element), address, Origin::Data)
        }))
    }

    /// Adds `factor` times the lanes of `e`, from lane `first` on.
    fn add_distances(
        &mut self,
        e: &Expr,
        factor: &Polynomial,
        first: i64,
        sum: &mut Distances,
    ) -> Option<()> {
        match e.kind() {
            ExprKind::Splat(scalar) => {
                let scalar = self.index(&scalar.clone().cast(Type::I64));
                sum.fixed = self.product(factor, &scalar).plus(1, &sum.fixed);
            }
            ExprKind::LaneIndex => {
                sum.fixed = factor.scaled(first).plus(1, &sum.fixed);
                sum.slope = factor.clone().plus(1, &sum.slope);
            }
            ExprKind::Cast(a) if a.ty().is_integer() && holds_all_of(e.ty(), a.ty()) => {
                self.add_distances(a, factor, first, sum)?;
            }
            ExprKind::Shuffle(a, b, picks) if a == b && picks.is_sorted_by(|x, y| x + 1 == *y) => {
                picks.last().filter(|last| **last < a.lanes())?;
                self.add_distances(a, factor, first + i64::from(picks[0]), sum)?;
            }
            ExprKind::Binary(op @ (BinaryOp::Add(overflow) | BinaryOp::Sub(overflow)), a, b)
                if never_wraps(e, *overflow) =>
            {
                self.add_distances(a, factor, first, sum)?;
                self.add_distances(
                    b,
                    &factor.scaled(if matches!(op, BinaryOp::Add(_)) { 1 } else { -1 }),
                    first,
                    sum,
                )?;
            }
            ExprKind::Binary(BinaryOp::Mul(overflow), a, b) if never_wraps(e, *overflow) => {
                let (scalar, lanes) = match (a.kind(), b.kind()) {
                    (_, ExprKind::Splat(scalar)) => (scalar, a),
                    (ExprKind::Splat(scalar), _) => (scalar, b),
                    _ => return None,
                };
                let scalar = self.index(&scalar.clone().cast(Type::I64));
                let factor = self.product(factor, &scalar);
                self.add_distances(lanes, &factor, first, sum)?;
            }
            ExprKind::Var(_) | ExprKind::Load(_) if sum.loaded.is_none() => {
                let vector = self.value(e);
                let (from, element) = self.source_of(vector)?;
                sum.loaded =
                    Some((factor.clone(), from.moved(first * element.bytes() as i64), element));
            }
            _ => return None,
        }
        Some(())
    }

    /// The memory that still holds the numbers of `vector`, and their type there.
    fn source_of(&self, vector: Reg) -> Option<(Location, Type)> {
        let ty = self.ty(vector);
        if let Def::Op(Op::Convert | Op::Reinterpret, operands) = self.program.def(vector) {
            let from = self.ty(operands[0]);
            let keeps_values = from.lanes == ty.lanes
                && from.element.is_integer()
                && holds_all_of(ty.element, from.element);
            return self.source_of(keeps_values.then_some(operands[0])?);
        }
        let (from, time) = self.loaded_from.get(&vector)?;
        (*time == self.changed_at(from.array) && self.is_available(self.place(vector)))
            .then(|| (from.clone(), ty.element))
    }
}
