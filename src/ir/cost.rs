//! What single operations cost, in cycles of a core that issues about three in each.
//!
//! The optimiser's price is built from these, and lowering weighs with them what only it can see.

use super::{BinaryOp, Expr, ExprKind, FloatMode, Machine, MathFn, Type, UnaryOp};

/// One simple instruction.
pub(crate) const SIMPLE: f64 = 0.35;
/// Stepping and testing a loop's counter.
pub(crate) const ITERATION: f64 = 0.5;
/// A branch on data, which is sometimes mispredicted.
pub(crate) const BRANCH: f64 = 3.0;
/// A call of the maths library.
const CALL: f64 = 22.0;

/// How the lanes of an access lie in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Spacing {
    /// They are one element.
    Shared,
    Dense,
    /// This many elements apart, and few enough for shuffles.
    Near(u8),
    Far,
    /// Where data say.
    Gathered,
}

impl Spacing {
    /// For lanes that are `stride` elements apart, if that is a constant.
    pub fn of(stride: Option<i64>) -> Spacing {
        match stride.map(i64::unsigned_abs) {
            Some(0) => Spacing::Shared,
            Some(1) => Spacing::Dense,
            Some(near @ ..=4) => Spacing::Near(near as u8),
            _ => Spacing::Far,
        }
    }
}

/// A load or a store of one element for each lane.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub spacing: Spacing,
    pub element: Type,
    pub is_store: bool,
    pub is_masked: bool,
}

impl MathFn {
    /// Whether processors have an instruction for it, or nearly so.
    pub fn is_instruction(self) -> bool {
        use MathFn::*;
        matches!(self, Sqrt | Floor | Ceil | Trunc | Round | Rint | Fmin | Fmax | Copysign | Fma)
    }

    /// Whether lowering writes it out for vectors. If not, the library is called for each lane.
    pub fn has_vector_form(self, machine: &Machine, float: FloatMode) -> bool {
        use MathFn::*;
        match self {
            _ if float == FloatMode::Strict || self.is_instruction() => false,
            Fmod | Remainder | Tgamma | Lgamma => false,
            // These need exact products.
            Pow | Sin | Cos | Tan | Erfc => machine.has_fma,
            _ => true,
        }
    }
}

impl Expr {
    /// Whether this node calls the maths library, unless it is written out.
    pub(crate) fn is_call(&self) -> bool {
        matches!(self.kind(), ExprKind::Math(function, _) if !function.is_instruction())
    }

    /// The cycles from this node's operands to its result.
    pub(crate) fn latency(&self) -> f64 {
        use BinaryOp::*;
        match (self.kind(), self.ty().is_float()) {
            (ExprKind::Const(_) | ExprKind::Var(_), _) => 0.0,
            _ if self.is_call() => 2.0 * CALL,
            (ExprKind::Math(MathFn::Sqrt, _), _) => 18.0,
            (ExprKind::Binary(Div | Rem, ..), _) => 12.0,
            (ExprKind::Binary(Min | Max, ..), _) => 1.5,
            (ExprKind::Cast(a), false) if !a.ty().is_float() => 0.3,
            (ExprKind::Binary(Mul(_), ..) | ExprKind::Cast(_), _) | (_, true) => 3.3,
            _ => 1.0,
        }
    }
}

impl Machine {
    /// The cycles for which `node` alone keeps the core busy, in so many lanes. Loads are apart.
    /// `varies` tells the operands that differ between lanes.
    pub fn issue(
        &self,
        node: &Expr,
        (lanes, varies): (f64, &dyn Fn(&Expr) -> bool),
        float: FloatMode,
    ) -> f64 {
        use BinaryOp::*;
        let (is_vector, is_long) = (lanes > 1.0, node.ty().bytes() == 8);
        match node.kind() {
            ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Load(_) => 0.0,
            ExprKind::Math(MathFn::Sqrt, _) => {
                if is_long {
                    8.5
                } else {
                    5.5
                }
            }
            ExprKind::Math(MathFn::Fmin | MathFn::Fmax | MathFn::Round, _) => 5.0 * SIMPLE,
            ExprKind::Math(function, _) if is_vector && function.has_vector_form(self, float) => {
                0.7 * CALL
            }
            _ if node.is_call() => lanes * (CALL + if is_vector { 2.0 } else { 0.0 }),
            ExprKind::Binary(Div, ..) if node.ty().is_float() => 4.0,
            ExprKind::Binary(Div | Rem | FloorDiv | FloorMod, ..) => {
                match (node.traps_here(), is_vector) {
                    (true, false) => 7.0,
                    (true, true) => {
                        if is_long {
                            10.0 * lanes
                        } else {
                            6.0
                        }
                    }
                    (false, true) => {
                        if is_long {
                            2.0 * lanes
                        } else {
                            3.0
                        }
                    }
                    (false, false) => 1.5,
                }
            }
            ExprKind::Binary(Shl | Shr, _, count)
                if is_vector && !self.can.shift_each(8) && varies(count) =>
            {
                lanes
            }
            ExprKind::Binary(Mul(_), ..) if is_vector && is_long && node.ty().is_integer() => 2.0,
            ExprKind::Unary(UnaryOp::LeadingZeros, _) if is_vector && is_long => 20.0 * SIMPLE,
            ExprKind::Unary(UnaryOp::CountOnes | UnaryOp::LeadingZeros, _) if is_vector => {
                8.0 * SIMPLE
            }
            ExprKind::Cast(a) if a.ty().is_float() != node.ty().is_float() => {
                let integer = if a.ty().is_float() { node.ty() } else { a.ty() };
                let is_emulated = is_vector && integer.bytes() == 8 && !self.can.long_conversions;
                if is_emulated {
                    2.0 * lanes
                } else if a.ty().is_float() && !self.can.saturate {
                    2.0
                } else {
                    1.2
                }
            }
            ExprKind::Cast(a) if !is_vector && !a.ty().is_float() => 0.3 * SIMPLE,
            _ => SIMPLE,
        }
    }

    /// The same for a load or a store, from the nearest cache.
    pub fn transfer(&self, transfer: Transfer, lanes: f64) -> f64 {
        let Transfer { spacing, element, is_store, is_masked } = transfer;
        let (single, has_mask) = (if is_store { 1.0 } else { 0.5 }, self.can.mask(element.bytes()));
        match spacing {
            _ if lanes <= 1.0 => 0.7 * single,
            Spacing::Shared => 0.5 * single,
            Spacing::Gathered => 1.1 * lanes + if is_masked { 4.0 } else { 1.0 },
            Spacing::Dense if !is_masked => single,
            Spacing::Dense if has_mask => {
                if is_store && !self.can.mask_registers {
                    7.0
                } else {
                    1.0
                }
            }
            Spacing::Near(stride) if is_masked && has_mask => {
                f64::from(stride)
                    * (2.5 + self.transfer(Transfer { spacing: Spacing::Dense, ..transfer }, lanes))
            }
            // The whole vector is loaded behind a test, and with one thread it is stored again too.
            Spacing::Dense if !is_store || self.threads == 1 => 4.0 * single,
            Spacing::Near(stride) if is_masked && !is_store => f64::from(stride) + 2.0,
            _ if is_masked => 2.0 + lanes * (single + 3.0 * SIMPLE),
            Spacing::Near(stride) => f64::from(stride) * (single + SIMPLE),
            _ => lanes * (single + SIMPLE),
        }
    }
}
