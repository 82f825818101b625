//! Pointers as values: an object known at compile time or else an address, and an offset from there.

use std::rc::Rc;

use super::arithmetic::{compare, convert, not, number, select};
use super::types::CType;
use super::{Lowering, Site};
use crate::ir::{BinaryOp, CompareOp, Expr, ExprKind, Overflow, Type, UnaryOp};

/// The offset of a null or misaligned pointer: far outside every array, even after arithmetic.
pub(super) const NOWHERE: i64 = -1 << 56;

/// Its offset, in scalars of the pointee, is `start` plus `subscripts` taken as those of an array
/// of pointees. Keeping them apart lets `a[i][j]` reach the IR with both its subscripts.
#[derive(Clone)]
pub(super) struct Pointer {
    /// The objects that it may point into, in order.
    pub targets: Vec<Site>,
    /// An `I32` that holds the number of the one that it does.
    pub selector: Expr,
    pub start: Expr,
    pub subscripts: Vec<Expr>,
    /// The extent that goes with each subscript but the first.
    pub extents: Vec<Expr>,
    pub pointee: CType,
    /// A `Bool`: whether the function has set it to null. Its offset is then `NOWHERE` too, which
    /// makes an access fail. An argument that the caller gave as null is not seen here.
    pub null: Expr,
    /// For a *raw* pointer, which has no targets: the address that the offset counts from, as `I64`.
    pub base: Option<Expr>,
    /// What messages call the memory behind a raw pointer.
    pub name: Rc<str>,
}

impl Site {
    pub(super) fn number(self) -> Expr {
        number(Type::I32, self.0.into())
    }
}

impl Pointer {
    pub fn to_object(site: Site, pointee: CType) -> Pointer {
        Pointer {
            targets: vec![site],
            selector: site.number(),
            start: Expr::int(0),
            null: Expr::bool(false),
            ..Pointer::null(pointee)
        }
    }

    pub fn null(pointee: CType) -> Pointer {
        Pointer {
            targets: Vec::new(),
            selector: Site::default().number(),
            start: Expr::int(NOWHERE),
            subscripts: Vec::new(),
            extents: Vec::new(),
            pointee,
            null: Expr::bool(true),
            base: None,
            name: Rc::default(),
        }
    }

    pub fn raw(address: Expr, name: Rc<str>, pointee: CType) -> Pointer {
        Pointer {
            base: Some(address),
            name,
            start: Expr::int(0),
            null: Expr::bool(false),
            ..Pointer::null(pointee)
        }
    }

    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        [&mut self.selector, &mut self.start, &mut self.null]
            .into_iter()
            .chain(&mut self.subscripts)
            .chain(&mut self.base)
            .collect()
    }

    pub fn offset(&self) -> Expr {
        let scaled = |index: Expr, by: &Expr| {
            if index.as_int() == Some(0) { index } else { index.times(by) }
        };
        let mut subscripts = self.subscripts.iter();
        let first = subscripts.next().cloned().unwrap_or(Expr::int(0));
        let index = subscripts
            .zip(&self.extents)
            .fold(first, |index, (at, extent)| scaled(index, extent).plus(at));
        self.start.plus(&scaled(index, &self.pointee.count().unwrap_or(Expr::int(0))))
    }

    pub fn flattened(self) -> Pointer {
        Pointer { start: self.offset(), subscripts: Vec::new(), extents: Vec::new(), ..self }
    }

    /// Moves by `count` pointees, which is an `I64`.
    pub fn advance(&mut self, op: BinaryOp, count: &Expr) {
        let last = self.subscripts.pop().unwrap_or(Expr::int(0));
        self.subscripts.push(match op {
            BinaryOp::Sub(_)
                if last.as_int() == Some(0)
                    && self.subscripts.is_empty()
                    && self.pointee.extents.is_empty()
                    && self.pointee.units() == 1 =>
            {
                self.start = self.start.minus(count);
                last
            }
            BinaryOp::Sub(_) => last.minus(count),
            _ => last.plus(count),
        });
    }

    /// From a pointer to an array to a pointer to its first element.
    pub fn decay(&mut self) {
        let extent = self.pointee.extents.remove(0);
        if !self.subscripts.is_empty() {
            self.extents.extend(extent);
        }
        self.subscripts.push(Expr::int(0));
    }

    pub fn is_nullable(&self) -> bool {
        self.null.as_int() != Some(0)
    }

    /// `condition ? a : b`, for pointers of one type, which are both raw or both not.
    pub fn select(condition: &Expr, a: Pointer, b: Pointer) -> Pointer {
        let selector = match (&a.targets[..], &b.targets[..]) {
            ([], _) => b.selector.clone(),
            (_, []) => a.selector.clone(),
            _ => select(condition.clone(), a.selector.clone(), b.selector.clone()),
        };
        let mut targets = [&a.targets[..], &b.targets].concat();
        targets.sort_unstable();
        targets.dedup();
        let start = select(condition.clone(), a.offset(), b.offset());
        let null = match (a.null.as_int(), b.null.as_int()) {
            (Some(a), Some(b)) if a == b => Expr::bool(a != 0),
            (Some(1), Some(0)) => condition.clone(),
            (Some(0), Some(1)) => not(condition.clone()),
            _ => select(condition.clone(), a.null, b.null),
        };
        let base = a.base.zip(b.base).map(|(a, b)| select(condition.clone(), a, b));
        Pointer { targets, selector, start, null, base, name: a.name, ..Pointer::null(a.pointee) }
    }
}

impl Lowering<'_, '_> {
    /// The same address as a pointer to `pointee`.
    pub(super) fn retarget(&mut self, pointer: Pointer, pointee: CType) -> Pointer {
        let (from, to) = (pointer.pointee.unit(), pointee.unit());
        // From the very start of an array, a pointer is more likely to sweep all of it than one row.
        let at_start = pointer.subscripts.iter().all(|at| at.as_int() == Some(0));
        if from == to
            && pointer.pointee.extents == pointee.extents
            && pointer.pointee.units() == pointee.units()
            && !at_start
        {
            return Pointer { pointee, ..pointer };
        }
        let is_null = pointer.null.clone();
        let flat = pointer.flattened();
        let start = match from.cmp(&to) {
            std::cmp::Ordering::Equal => return Pointer { pointee, ..flat },
            std::cmp::Ordering::Greater => flat.start.times(&Expr::int(from / to)),
            std::cmp::Ordering::Less if flat.base.is_some() => {
                match self.quotient(&flat.start, to / from, &mut None) {
                    Some(quotient) => quotient,
                    None => return Pointer::raw(self.address(&flat), flat.name, pointee),
                }
            }
            std::cmp::Ordering::Less => self.exact_quotient(&flat.start, to / from),
        };
        Pointer { start: select(is_null, Expr::int(NOWHERE), start), pointee, ..flat }
    }

    /// `bytes / size` as an `I64`, or `NOWHERE` if that leaves a remainder.
    pub(super) fn exact_quotient(&mut self, bytes: &Expr, size: i64) -> Expr {
        if let Some(quotient) = self.quotient(bytes, size, &mut None) {
            return quotient;
        }
        let index = convert(bytes.clone(), Type::I64);
        let general = select(is_multiple(&index, size), index.floor_div(size), Expr::int(NOWHERE));
        // A stride in bytes is usually a multiple, and the loops can test that once.
        let mut assumed = Some(Vec::new());
        match self.quotient(bytes, size, &mut assumed) {
            Some(quotient) if quotient != index.floor_div(size) => {
                let condition = Expr::all(assumed.into_iter().flatten());
                self.unswitch.add_condition(&condition);
                select(condition, quotient, general)
            }
            _ => general,
        }
    }

    /// `e / size` as an `I64`, if the form of `e` shows that it divides. Where `assumed` is a
    /// list, variables may be taken to divide, and the conditions for that are added to it.
    pub(super) fn quotient(
        &self,
        e: &Expr,
        size: i64,
        assumed: &mut Option<Vec<Expr>>,
    ) -> Option<Expr> {
        let index = |e: &Expr| convert(e.clone(), Type::I64);
        // Whether the node means the same in `I64`.
        let exact = |overflow| e.ty().bytes() == 8 || overflow == Overflow::Absent;
        match e.kind() {
            _ if size == 1 => Some(index(e)),
            ExprKind::Const(_) => index(e)
                .as_int()
                .filter(|value| value % size == 0)
                .map(|value| Expr::int(value / size)),
            ExprKind::Cast(a) if e.ty().bytes() == 8 && a.ty().is_integer() => {
                self.quotient(a, size, assumed)
            }
            ExprKind::Unary(UnaryOp::Neg, a) if e.ty().is_signed() || e.ty().bytes() == 8 => {
                Some(Expr::int(0).minus(&self.quotient(a, size, assumed)?))
            }
            &ExprKind::Binary(
                op @ (BinaryOp::Add(overflow) | BinaryOp::Sub(overflow)),
                ref a,
                ref b,
            ) if exact(overflow) => {
                let (a, b) = (self.quotient(a, size, assumed)?, self.quotient(b, size, assumed)?);
                Some(if matches!(op, BinaryOp::Add(_)) { a.plus(&b) } else { a.minus(&b) })
            }
            ExprKind::Binary(BinaryOp::Mul(overflow), a, b) if exact(*overflow) => {
                self.product_quotient([a, b], size, assumed)
            }
            ExprKind::Binary(BinaryOp::Shl, a, b) if e.ty().is_signed() || e.ty().bytes() == 8 => {
                let factor = Expr::int(1 << b.as_int().filter(|count| (0..31).contains(count))?);
                self.product_quotient([a, &factor], size, assumed)
            }
            ExprKind::Var(_) => {
                let (conditions, condition) = (assumed.as_mut()?, is_multiple(&index(e), size));
                if !conditions.contains(&condition) {
                    conditions.push(condition);
                }
                Some(index(e).floor_div(size))
            }
            _ => None,
        }
    }

    fn product_quotient(
        &self,
        mut factors: [&Expr; 2],
        size: i64,
        assumed: &mut Option<Vec<Expr>>,
    ) -> Option<Expr> {
        let index = |e: &Expr| convert(e.clone(), Type::I64);
        // A constant comes first, and then the factor least likely to change in the loop.
        factors.sort_by_key(|factor| {
            factor.read_vars().iter().map(|var| self.assigned_at.get(var).copied()).max()
        });
        let [steady, other] = factors;
        if let Some(factor) = index(steady).as_int() {
            let shared = size.min(1 << factor.trailing_zeros().min(8));
            return Some(
                self.quotient(other, size / shared, assumed)?.times(&Expr::int(factor / shared)),
            );
        }
        if let Some(quotient) = self.quotient(other, size, &mut None) {
            return Some(quotient.times(&index(steady)));
        }
        Some(index(other).times(&self.quotient(steady, size, assumed)?))
    }
}

fn is_multiple(index: &Expr, size: i64) -> Expr {
    let remainder =
        super::arithmetic::folded(Expr::binary(BinaryOp::FloorMod, index.clone(), Expr::int(size)));
    compare(CompareOp::Eq, remainder, Expr::int(0))
}
