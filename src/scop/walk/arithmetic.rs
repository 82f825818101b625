//! Integer operators on symbolic values.

use super::values::MOST_PIECES;
use super::{Fit, Integer, Walker};
use crate::ir::{BinaryOp, Expr, Overflow, Type, UnaryOp};
use crate::scop::symbolic::{Cond, Definition, Piecewise, Poly, multiply};

impl Walker<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, a: &Expr) -> Option<Integer> {
        let value = match op {
            UnaryOp::CountOnes | UnaryOp::LeadingZeros => return None,
            UnaryOp::Neg => self.value(a).value.scaled(-1),
            UnaryOp::Not => self.value(a).value.scaled(-1).offset(-1),
            UnaryOp::Abs => {
                let value = self.exact_value(a);
                value.scaled(-1).greatest(value)
            }
        };
        let fit = Fit::Wrapped;
        Some(Integer { value, fit })
    }

    /// The value of `e`, which is `a op b`.
    pub(super) fn binary(&mut self, e: &Expr, op: BinaryOp, a: &Expr, b: &Expr) -> Option<Integer> {
        let (ty, mut a, mut b) = (e.ty(), self.value(a), self.value(b));
        if matches!(op, BinaryOp::Mul(_))
            && a.value.as_constant().or(b.value.as_constant()).is_none()
        {
            self.collapse_invariant(&mut a);
            self.collapse_invariant(&mut b);
        }
        let mark = self.needs.len();
        if a.value.size() * b.value.size() <= 2 * MOST_PIECES
            && let Some(result) = self.operate(op, ty, &a, &b)
            && result.value.every(&mut Poly::is_modest)
        {
            return Some(result);
        }
        self.needs.truncate(mark);
        if a.value.is_invariant() && b.value.is_invariant() {
            let pattern = e.map_operands(|operand| Expr::int(0).cast(operand.ty()));
            let operation = Definition::Operation(pattern, vec![a.value, b.value]);
            let atom = self.draft.symbols.atoms.param(operation, ty);
            return Some(Integer::exact(atom));
        }
        self.bounded_unknown(op, ty, a, b).map(Integer::exact)
    }

    /// Makes one parameter of an invariant with several cases, so that it can be a stride.
    pub(super) fn collapse_invariant(&mut self, integer: &mut Integer) {
        if integer.value.single().is_none() && integer.value.is_invariant() {
            let atoms = &mut self.draft.symbols.atoms;
            integer.value = atoms.collapse(integer.value.clone()).into();
        }
    }

    fn operate(&mut self, op: BinaryOp, ty: Type, a: &Integer, b: &Integer) -> Option<Integer> {
        let with = |value, overflow| Integer {
            value,
            fit: a.fit.max(b.fit).max(match overflow {
                Overflow::Absent => Fit::Promised,
                Overflow::Wraps => Fit::Wrapped,
            }),
        };
        // Adding the largest unsigned number subtracts one.
        let signed = |x: &Integer| match x.value.as_constant() {
            Some(n) if ty.bits() >= 32 && n >> (ty.bits() - 1) == 1 => {
                (n - (1 << ty.bits())).into()
            }
            _ => x.value.clone(),
        };
        let shift = b.value.as_constant().map(|count| count.rem_euclid(ty.bits().into()));
        let power = shift.filter(|&count| count < 40).map(|count| 1 << count);
        Some(match op {
            BinaryOp::Add(Overflow::Wraps) => with(signed(a).plus(&signed(b)), Overflow::Wraps),
            BinaryOp::Add(overflow) => with(a.value.plus(&b.value), overflow),
            BinaryOp::Sub(overflow) => with(a.value.minus(&b.value), overflow),
            BinaryOp::Mul(Overflow::Wraps) => with(signed(a).times(&signed(b)), Overflow::Wraps),
            BinaryOp::Mul(overflow) => with(a.value.times(&b.value), overflow),
            BinaryOp::Shl => with(a.value.scaled(power?), Overflow::Wraps),
            BinaryOp::Shr => {
                let (power, dividend) = (power?, self.force(a.clone(), ty));
                Integer::exact(self.floor(&dividend, power)?)
            }
            BinaryOp::Min | BinaryOp::Max => {
                let (a, b) = (self.force(a.clone(), ty), self.force(b.clone(), ty));
                Integer::exact(match op {
                    BinaryOp::Min => a.least(b),
                    _ => a.greatest(b),
                })
            }
            BinaryOp::And => match (signed(a).as_constant(), signed(b).as_constant()) {
                (_, Some(mask)) => self.mask(a, mask)?,
                (Some(mask), _) => self.mask(b, mask)?,
                _ => return None,
            },
            BinaryOp::Rem if b.value.as_constant().is_none() => {
                Integer::exact(self.wrap_around(ty, a, b)?)
            }
            BinaryOp::Div | BinaryOp::Rem | BinaryOp::FloorDiv | BinaryOp::FloorMod => {
                Integer::exact(self.divide(op, ty, a, b)?)
            }
            // `x | m` is `x - (x & m) + m`, and `x ^ m` takes `x & m` away once more.
            BinaryOp::Or | BinaryOp::Xor => {
                let mask = b.value.as_constant().filter(|mask| (1..=3).contains(mask))?;
                let (x, common) = (self.force(a.clone(), ty), self.mask(a, mask)?.value);
                Integer::exact(
                    x.minus(&common.scaled(if op == BinaryOp::Or { 1 } else { 2 })).offset(mask),
                )
            }
        })
    }

    pub(super) fn floor(&mut self, dividend: &Piecewise, divisor: i128) -> Option<Piecewise> {
        let mut is_affine = true;
        let quotient = dividend.map_rising(&mut |poly| {
            let quotient = self.draft.symbols.atoms.floor(poly, divisor);
            is_affine &= quotient.is_some();
            quotient.unwrap_or_default().into()
        });
        is_affine.then_some(quotient)
    }

    /// `a & mask`, for a mask whose ones are adjacent.
    fn mask(&mut self, a: &Integer, mask: i128) -> Option<Integer> {
        let lowest = mask & -mask;
        let past = mask + lowest;
        let value = a.value.single().filter(|_| self.is_static(&a.value))?;
        if mask == 0 || past & (past - 1) != 0 || lowest.max(past) > 1 << 22 {
            return None;
        }
        let mut rounded = |unit| Some(&self.draft.symbols.atoms.floor(value, unit)? * unit);
        Some(match past {
            0 => Integer { value: rounded(lowest)?.into(), fit: a.fit },
            _ => Integer::exact(&rounded(lowest)? - &rounded(past)?),
        })
    }

    fn divide(&mut self, op: BinaryOp, ty: Type, a: &Integer, b: &Integer) -> Option<Piecewise> {
        let divisor = b.value.as_constant().filter(|d| (1..=1 << 22).contains(d))?;
        let dividend = self.force(a.clone(), ty);
        let is_multiple = |p: &Poly| p.content() % divisor == 0 && p.constant % divisor == 0;
        let rounds_down = matches!(op, BinaryOp::FloorDiv | BinaryOp::FloorMod)
            || !ty.is_signed()
            || dividend.every(&mut { is_multiple })
            || self.is_non_negative(&dividend);
        let is_quotient = matches!(op, BinaryOp::Div | BinaryOp::FloorDiv);
        let mut down = |dividend: &Piecewise| {
            let quotient = self.floor(dividend, divisor)?;
            match (is_quotient, dividend.single()) {
                (true, _) => Some(quotient),
                (_, Some(_)) => Some(dividend.minus(&quotient.scaled(divisor))),
                _ => None,
            }
        };
        let of_positive = down(&dividend)?;
        if rounds_down {
            return Some(of_positive);
        }
        let of_negative = down(&dividend.scaled(-1))?.scaled(-1);
        let sign = dividend.non_negative();
        Some(Piecewise::select(sign, of_positive, of_negative))
    }

    /// `(i + 1) % n` or `(i - 1 + n) % n` as cases, where `i` runs up to `n`.
    fn wrap_around(&mut self, ty: Type, a: &Integer, b: &Integer) -> Option<Piecewise> {
        let is_plain = |x: &Piecewise| x.single().is_some() && x.is_affine() && self.is_static(x);
        if !is_plain(&a.value)
            || !is_plain(&b.value)
            || a.value.is_invariant()
            || !b.value.is_invariant()
        {
            return None;
        }
        let (index, size) = (self.force(a.clone(), ty), self.force(b.clone(), ty));
        let ends = self.draft.symbols.bounds(self.state.domain, index.single()?);
        let doubled = size.single()? * 2;
        let is_near = |end: &Poly| {
            end.terms() == doubled.terms() || Some(end.terms()) == size.single().map(Poly::terms)
        };
        if !ends.iter().all(|bounds| bounds.upper.iter().any(is_near)) {
            return None;
        }
        let turned = |turns| index.minus(&size.scaled(turns));
        let is_near = Cond::all([index.non_negative(), turned(3).non_negative().negated()]);
        let need = self.assume(&is_near, "an index wraps around more than twice");
        self.needs.push(need);
        let later = Piecewise::select(turned(2).non_negative(), turned(2), turned(1));
        Some(Piecewise::select(turned(1).non_negative(), later, index))
    }

    /// Whether a value is proved not to be negative, or is a sum of sizes and now assumed not to be.
    pub(super) fn is_non_negative(&mut self, value: &Piecewise) -> bool {
        if !value.is_affine() {
            return false;
        }
        let condition = value.non_negative();
        if self.draft.symbols.proves(self.state.domain, &condition) {
            self.needs.extend(&self.state.guard_needs);
            return true;
        }
        let is_likely = self.is_static(value) && value.every(&mut Poly::has_no_negative_term);
        if is_likely {
            let need = self.assume(&condition, "a size is negative");
            self.needs.push(need);
        }
        is_likely
    }

    /// An unknown with what bounds the operator gives it.
    fn bounded_unknown(&mut self, op: BinaryOp, ty: Type, a: Integer, b: Integer) -> Option<Poly> {
        let is_limit = |x: &Integer| x.value.is_invariant() && x.value.is_affine();
        let limit = match op {
            BinaryOp::Mul(_) if a.fit.max(b.fit) == Fit::Exact => {
                let interval =
                    |x: &Integer| Some(self.draft.symbols.atoms.interval(x.value.single()?));
                let (low, high) = multiply(interval(&a)?, interval(&b)?);
                let fits = low >= ty.range().0 && high <= ty.range().1;
                return fits.then(|| self.data((low, high)));
            }
            BinaryOp::And if is_limit(&b) => self.force(b, ty),
            BinaryOp::And if is_limit(&a) => self.force(a, ty),
            BinaryOp::Rem if is_limit(&b) => {
                let is_natural = !ty.is_signed() || {
                    let dividend = self.force(a, ty);
                    self.is_non_negative(&dividend) || self.assume_scanned_sign(&dividend)
                };
                is_natural.then(|| self.force(b, ty).offset(-1))?
            }
            BinaryOp::Div if is_limit(&b) => {
                let (dividend, divisor) = (self.force(a, ty), self.force(b, ty));
                let are_natural = self.is_non_negative(&dividend) && self.is_non_negative(&divisor);
                are_natural.then_some(dividend)?
            }
            _ => return None,
        };
        let limit = limit.single()?;
        if limit.as_constant().is_some_and(|limit| limit < 0) {
            return None;
        }
        let need = self.assume(&Cond::non_negative(limit.clone()), "a modulus is not positive");
        self.needs.push(need);
        let result = self.data((0, limit.as_constant().unwrap_or(ty.range().1)));
        let atoms = &mut self.draft.symbols.atoms;
        atoms.add_fact(result.as_atom()?, limit - &result);
        Some(result)
    }

    fn assume_scanned_sign(&mut self, value: &Piecewise) -> bool {
        let can_test = self.is_addressing && value.is_affine() && self.can_scan(value);
        if can_test {
            let need = self.assume(&value.non_negative(), "an index is negative");
            self.needs.push(need);
        }
        can_test
    }
}
