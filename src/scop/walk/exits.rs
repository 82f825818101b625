//! Bounds checks on flat offsets, as in `if (i * n + j >= size) return`.
//!
//! Such a test is no constraint of a domain, but the run-time check can bound its two sides.

use super::{Claim, Need, Walker};
use crate::ir::{BinaryOp, CompareOp, Expr, ExprKind, UnaryOp};
use crate::scop::symbolic::{Poly, UNBOUNDED};

impl Walker<'_> {
    /// The obligations under which `test` is never true, if it compares offsets.
    pub(super) fn rule_out_flat_test(&mut self, test: &Expr) -> Option<Vec<Need>> {
        let mut margins = Vec::new();
        let (found, mut needs) = self.collect(false, |w| w.margins(test, false, &mut margins));
        // A domain says as much, but costs more where every access has a check.
        found
            .filter(|()| self.function.has_bare_pointers || !margins.iter().all(Poly::is_affine))?;
        for margin in margins {
            let claim = Claim::Within(margin, (0, UNBOUNDED), "a bounds check may fail");
            needs.push(self.oblige(self.place.domain, claim, false));
        }
        Some(needs)
    }

    /// Adds polynomials that, where none is negative, make `test` come out as `wanted`.
    fn margins(&mut self, test: &Expr, wanted: bool, margins: &mut Vec<Poly>) -> Option<()> {
        match test.kind() {
            ExprKind::Unary(UnaryOp::Not, inner) => self.margins(inner, !wanted, margins),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b)
                if wanted == (*op == BinaryOp::And) =>
            {
                self.margins(a, wanted, margins)?;
                self.margins(b, wanted, margins)
            }
            ExprKind::Compare(op, a, b) if a.ty().is_integer() => {
                let (low, high, gap) = match (op, wanted) {
                    (CompareOp::Lt, true) | (CompareOp::Ge, false) => (a, b, 1),
                    (CompareOp::Le, true) | (CompareOp::Gt, false) => (a, b, 0),
                    (CompareOp::Gt, true) | (CompareOp::Le, false) => (b, a, 1),
                    (CompareOp::Ge, true) | (CompareOp::Lt, false) => (b, a, 0),
                    _ => return None,
                };
                let (low, high) = (self.exact_value(low), self.exact_value(high));
                let margin = (high.single()? - low.single()?) - gap;
                let is_flat = self.draft.symbols.atoms.is_static(&margin) && margin.is_modest();
                is_flat.then(|| margins.push(margin))
            }
            _ => None,
        }
    }
}
