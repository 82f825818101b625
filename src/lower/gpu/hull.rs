//! The least and the greatest value of an index, over a box of counters.

use crate::ir::{BinaryOp, Expr, ExprKind, VarId};
use crate::lower::make::{Range, add};
use crate::lower::poly::Poly;

/// Counters with ranges that use none of them.
pub(super) type Bounds = [(VarId, Range)];

/// Bounds on `e`, both inclusive, unless a counter enters it in a way that is not monotone.
pub(super) fn hull(e: &Expr, counters: &Bounds) -> Option<(Expr, Expr)> {
    let moves = |e: &Expr| counters.iter().any(|(counter, _)| e.uses(*counter));
    if !moves(e) {
        return Some((e.clone(), e.clone()));
    }
    let poly = Poly::of(e);
    let (mut least, mut greatest) = (Poly::int(poly.constant), Poly::int(poly.constant));
    for (monomial, coefficient) in &poly.terms {
        let product = monomial.iter().fold(Expr::int(1), |product, atom| product.times(&atom.expr));
        let (low, high) = match monomial.as_slice() {
            _ if !moves(&product) => (product.clone(), product),
            [atom] => atom_hull(&atom.expr, counters)?,
            _ => return None,
        };
        let (low, high) = if *coefficient > 0 { (low, high) } else { (high, low) };
        least = least.plus(&Poly::of(&low), *coefficient);
        greatest = greatest.plus(&Poly::of(&high), *coefficient);
    }
    Some((least.expr(), greatest.expr()))
}

fn atom_hull(atom: &Expr, counters: &Bounds) -> Option<(Expr, Expr)> {
    match atom.kind() {
        ExprKind::Var(var) => {
            let (_, range) = counters.iter().find(|(counter, _)| counter == var)?;
            Some((range.start.clone(), range.last()))
        }
        ExprKind::Binary(BinaryOp::FloorMod, _, modulus) => Some((Expr::int(0), add(modulus, -1))),
        ExprKind::Binary(BinaryOp::FloorDiv, a, divisor) => {
            let ((low, high), divisor) = (hull(a, counters)?, divisor.as_int()?);
            Some((low.floor_div(divisor), high.floor_div(divisor)))
        }
        ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), a, b) => {
            let pick = if *op == BinaryOp::Min { Expr::least } else { Expr::greatest };
            let (a, b) = (hull(a, counters)?, hull(b, counters)?);
            Some((pick(&a.0, &b.0), pick(&a.1, &b.1)))
        }
        _ => None,
    }
}

/// A range that holds `range` for all values of the counters.
pub(super) fn widened(range: &Range, counters: &Bounds) -> Option<Range> {
    Some(Range::new(hull(&range.start, counters)?.0, hull(&range.end, counters)?.1))
}
