//! Reads sums, products and functions.

use super::{Parser, Value, error_at, to_number, unknown_name};
use crate::presburger::notation::formula::{Expression, Formula};
use crate::presburger::notation::lexer::{Function, Kind, Token};
use crate::presburger::{Aff, Int, Result};

/// The size, in words, of the greatest constant that `^` may give.
const MAX_POWER_WORDS: usize = 1024;
/// Enough for such a constant. Reading a number takes quadratic time.
const MAX_DIGITS: usize = 20_000;

impl Parser<'_> {
    pub(super) fn sum(&mut self) -> Result<Value> {
        let first = self.token();
        let mut value = self.product()?;
        while let operator @ (Kind::Plus | Kind::Minus) = self.peek(0) {
            self.next += 1;
            let sign = if operator == Kind::Plus { Int::ONE } else { Int::MINUS_ONE };
            value = Value::Number(to_number(value, first)?.plus(
                &sign,
                self.number(Self::product)?,
                self.budget,
            )?);
        }
        Ok(value)
    }

    /// As in isl, a sign or a leading coefficient applies last: `-2i mod 3` is `-2 * (i mod 3)`.
    fn product(&mut self) -> Result<Value> {
        let first = self.token();
        let coefficient = match (first.kind, self.peek(1)) {
            (Kind::Minus, Kind::Number)
                if matches!(self.peek(2), Kind::Mod | Kind::FloorDivide) =>
            {
                None
            }
            (Kind::Minus | Kind::Plus, _) => {
                self.next += 1;
                Some(if first.kind == Kind::Minus { Int::MINUS_ONE } else { Int::ONE })
            }
            (Kind::Number, Kind::Times | Kind::Name | Kind::Function(_) | Kind::Open('(')) => {
                let value = self.integer()?;
                self.eat(Kind::Times);
                Some(value)
            }
            _ => None,
        };
        if let Some(coefficient) = coefficient {
            let operand = self.nested(|parser| parser.number(Self::product))?;
            return operand
                .map(self.budget, |value| value.times(&coefficient, &Int::ONE))
                .map(Value::Number);
        }
        let mut value = self.primary()?;
        let outer = self.depth;
        while let Kind::Times | Kind::Divide | Kind::FloorDivide | Kind::Mod = self.peek(0) {
            // A floor or a remainder nests what came before it.
            self.descend()?;
            value = Value::Number(self.operate(to_number(value, first)?)?);
        }
        self.depth = outer;
        Ok(value)
    }

    /// Applies the multiplicative operator that comes next.
    fn operate(&mut self, left: Expression) -> Result<Expression> {
        let operator = self.token();
        self.next += 1;
        let operand = self.token();
        let right = self.number(Self::primary)?;
        if operator.kind == Kind::Times {
            return match (left.as_constant(), right.as_constant()) {
                (_, Some((above, below))) => {
                    left.map(self.budget, |value| value.times(&above, &below))
                }
                (Some((above, below)), _) => {
                    right.map(self.budget, |value| value.times(&above, &below))
                }
                _ => Err(error_at(operator, "a product of two variables is not affine")),
            };
        }
        let divisor = divisor(&right, operand)?;
        match operator.kind {
            Kind::Mod => left.map(self.budget, |value| value.modulo(&divisor)),
            Kind::Divide => left.map(self.budget, |value| value.times(&Int::ONE, &divisor)),
            _ => left.map(self.budget, |value| value.times(&Int::ONE, &divisor).round(false)),
        }
    }

    /// A number, or a power of one.
    fn integer(&mut self) -> Result<Int> {
        let digits = self.expect(Kind::Number, "a number")?;
        if digits.text.len() > MAX_DIGITS {
            return Err(error_at(digits, format!("a number has more than {MAX_DIGITS} digits")));
        }
        let base = Int::from_digits(digits.text).expect("a number is digits");
        if !self.eat(Kind::Power) {
            return Ok(base);
        }
        let exponent = self.expect(Kind::Number, "an exponent")?;
        let too_large = || error_at(exponent, "the power is too large");
        let mut power = Int::ONE;
        for _ in 0..exponent.text.parse::<u16>().map_err(|_| too_large())? {
            power *= &base;
            self.budget.charge(power.words() / 8)?;
            if power.words() > MAX_POWER_WORDS {
                return Err(too_large());
            }
        }
        Ok(power)
    }

    fn primary(&mut self) -> Result<Value> {
        let first = self.token();
        if first.kind == Kind::Number {
            return Ok(Value::Number(Expression::whole(Aff::constant(self.integer()?))));
        }
        if !matches!(
            first.kind,
            Kind::Name | Kind::Truth(_) | Kind::Minus | Kind::Open('(' | '[') | Kind::Function(_)
        ) {
            return Err(self.expected("an expression"));
        }
        self.next += 1;
        match first.kind {
            Kind::Name => {
                let value = self.lookup(first.text).ok_or_else(|| unknown_name(first))?;
                Ok(Value::Number(Expression::whole(value)))
            }
            Kind::Truth(truth) => Ok(Value::Condition(Formula::constant(truth))),
            Kind::Open('(') => {
                let value = self.nested(Self::bracketed)?;
                self.expect(Kind::Close(')'), "`)`").map(|_| value)
            }
            _ => self.nested(|parser| parser.application(first.kind)).map(Value::Number),
        }
    }

    /// What follows `(`: a term, or pieces `value : condition; ...`.
    fn bracketed(&mut self) -> Result<Value> {
        let first = self.token();
        let value = self.term(true)?;
        if !self.eat(Kind::Colon) {
            return Ok(value);
        }
        let value = to_number(value, first)?;
        let condition = self.condition(|parser| parser.term(true))?;
        self.more_pieces((condition, value), true).map(Value::Number)
    }

    /// What follows a function's name, a minus sign, or the `[` of the old form of `floor`.
    fn application(&mut self, head: Kind) -> Result<Expression> {
        let Kind::Function(function) = head else {
            if head == Kind::Minus {
                return self
                    .number(Self::primary)?
                    .map(self.budget, |value| value.times(&Int::MINUS_ONE, &Int::ONE));
            }
            let operand = self.sum_only()?;
            self.expect(Kind::Close(']'), "`]`")?;
            return operand.map(self.budget, |value| value.round(false));
        };
        self.expect(Kind::Open('('), "`(`")?;
        let operand = self.number(|parser| parser.term(false))?;
        let result = match function {
            Function::Min | Function::Max => Expression::Extreme {
                least: function == Function::Min,
                operands: self.list(operand, true)?,
            },
            Function::Round { up, of_two: false } => {
                operand.map(self.budget, |value| value.round(up))?
            }
            Function::Round { up, of_two: true } => {
                self.expect(Kind::Comma, "`,`")?;
                let first = self.token();
                let divisor = divisor(&self.sum_only()?, first)?;
                operand.map(self.budget, |value| value.times(&Int::ONE, &divisor).round(up))?
            }
        };
        self.expect(Kind::Close(')'), "`)`").map(|_| result)
    }
}

fn divisor(expression: &Expression, first: Token) -> Result<Int> {
    match expression.as_constant() {
        Some((value, below)) if value.is_positive() && value.is_multiple_of(&below) => {
            Ok(value.div_floor(&below))
        }
        Some((value, _)) if value.is_zero() => Err(error_at(first, "division by zero")),
        _ => Err(error_at(first, "a divisor must be a positive integer constant")),
    }
}
