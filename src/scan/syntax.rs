//! Generated code as callers get it, and the expressions that it shares with the loop IR.

use std::fmt;

use super::bounds::Bound;
use super::condition::{Condition, dims_used};
use crate::presburger::{Aff, Result, Term};

/// A statement of generated code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AstNode {
    /// `for (iterator = init; iterator < end; iterator += inc) body`
    #[non_exhaustive]
    For {
        /// The counter's name, which no parameter and no loop around it has.
        iterator: String,
        /// The first value.
        init: AstExpr,
        /// The bound, which the counter stays below.
        end: AstExpr,
        /// The step, which is positive.
        inc: i64,
        /// Whether the loop scans a coincident member, so that its iterations may run at once.
        coincident: bool,
        /// What each iteration does.
        body: Vec<AstNode>,
    },
    /// `if (cond) then else otherwise`
    If {
        /// A comparison, or several that `And` and `Or` join.
        cond: AstExpr,
        /// What runs if it holds.
        then: Vec<AstNode>,
        /// What runs if it does not. This may be empty.
        otherwise: Vec<AstNode>,
    },
    /// The code for the subtree of a mark. One mark may give several of these.
    Mark {
        /// The mark's text.
        id: String,
        /// The code.
        body: Vec<AstNode>,
    },
    /// One instance of a statement.
    User {
        /// The name of its tuple.
        name: String,
        /// Its coordinates.
        arguments: Vec<AstExpr>,
    },
}

/// An integer or a condition. It displays as C that may call `min`, `max` and `floord`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AstExpr {
    /// A constant.
    Int(i64),
    /// A parameter, or the counter of a loop around the expression.
    Id(String),
    /// `-a`
    Minus(Box<AstExpr>),
    /// An operation on two operands.
    Op(AstOp, Box<AstExpr>, Box<AstExpr>),
}

/// What an [`AstExpr::Op`] does with its operands `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AstOp {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a * b`, where `a` is a constant.
    Mul,
    /// `a / b` rounded down, where `b` is a positive constant.
    FloorDiv,
    /// `a % b`, where `b` is a positive constant. It is only compared with zero, so it may round
    /// either way.
    Rem,
    /// The lesser of the two.
    Min,
    /// The greater of the two.
    Max,
    /// `a == b`
    Eq,
    /// `a < b`
    Lt,
    /// `a <= b`
    Le,
    /// `a > b`
    Gt,
    /// `a >= b`
    Ge,
    /// Both conditions hold.
    And,
    /// At least one of them does.
    Or,
}

impl AstOp {
    /// Its operator in C, or for `FloorDiv`, `Min` and `Max` the function that is called.
    pub fn symbol(self) -> &'static str {
        self.notation().0
    }

    /// The symbol and how tightly it binds. A call has no precedence.
    fn notation(self) -> (&'static str, Option<u8>) {
        match self {
            AstOp::FloorDiv => ("floord", None),
            AstOp::Min => ("min", None),
            AstOp::Max => ("max", None),
            AstOp::Mul => ("*", Some(5)),
            AstOp::Rem => ("%", Some(5)),
            AstOp::Add => ("+", Some(4)),
            AstOp::Sub => ("-", Some(4)),
            AstOp::Eq => ("==", Some(3)),
            AstOp::Lt => ("<", Some(3)),
            AstOp::Le => ("<=", Some(3)),
            AstOp::Gt => (">", Some(3)),
            AstOp::Ge => (">=", Some(3)),
            AstOp::And => ("&&", Some(2)),
            AstOp::Or => ("||", Some(1)),
        }
    }
}

impl AstExpr {
    /// Writes it as an operand that must bind at least so tightly.
    fn write(&self, f: &mut fmt::Formatter<'_>, least: u8) -> fmt::Result {
        match self {
            AstExpr::Int(value) => write!(f, "{value}"),
            AstExpr::Id(name) => f.write_str(name),
            AstExpr::Minus(a) => f.write_str("-").and_then(|()| a.write(f, u8::MAX)),
            AstExpr::Op(op, a, b) => match op.notation() {
                (name, None) => write!(f, "{name}({a}, {b})"),
                (_, Some(own)) if own < least => write!(f, "({self})"),
                (symbol, Some(own)) => {
                    a.write(f, own)?;
                    write!(f, " {symbol} ")?;
                    b.write(f, own + 1)
                }
            },
        }
    }
}

impl fmt::Display for AstExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

/// A kind of expression that generated code can be written in.
pub(super) trait Expression: Clone {
    fn int(value: i64) -> Self;
    fn truth(holds: bool) -> Self;
    fn negated(&self) -> Self;
    fn op(op: AstOp, a: &Self, b: &Self) -> Self;
}

impl Expression for AstExpr {
    fn int(value: i64) -> AstExpr {
        AstExpr::Int(value)
    }

    fn truth(holds: bool) -> AstExpr {
        AstExpr::op(AstOp::Eq, &AstExpr::Int(holds.into()), &AstExpr::Int(1))
    }

    fn negated(&self) -> AstExpr {
        AstExpr::Minus(Box::new(self.clone()))
    }

    fn op(op: AstOp, a: &AstExpr, b: &AstExpr) -> AstExpr {
        AstExpr::Op(op, Box::new(a.clone()), Box::new(b.clone()))
    }
}

/// The values of the parameters, and of the counters of the loops around a place.
pub(super) struct Values<'a, E> {
    pub params: &'a [E],
    pub counters: Vec<E>,
}

impl<E: Expression> Values<'_, E> {
    /// The sum as a person writes it: counters before parameters, and what is added before what is
    /// subtracted.
    pub fn aff(&self, aff: &Aff) -> Result<E> {
        let rank = |term: &Term| match term {
            Term::Dim(_) => 0,
            Term::Param(_) => 1,
            Term::Floor(..) => 2,
        };
        let mut terms: Vec<_> = aff.terms().iter().collect();
        terms.sort_by_key(|(term, coefficient)| (coefficient.is_negative(), rank(term)));
        let mut constant = aff.constant_term().clone();
        let mut sum = None;
        if terms.first().is_none_or(|(_, a)| a.is_negative() && constant.is_positive()) {
            sum = Some(E::int(std::mem::take(&mut constant).to_i64()?));
        }
        for (term, coefficient) in terms {
            let value = match term {
                Term::Param(k) => self.params[*k].clone(),
                Term::Dim(k) => self.counters[*k].clone(),
                Term::Floor(numerator, divisor) => {
                    E::op(AstOp::FloorDiv, &self.aff(numerator)?, &E::int(divisor.to_i64()?))
                }
            };
            let times = |factor: i64| match factor {
                1 => value.clone(),
                -1 => value.negated(),
                _ => E::op(AstOp::Mul, &E::int(factor), &value),
            };
            let op = if coefficient.is_negative() { AstOp::Sub } else { AstOp::Add };
            sum = Some(match sum {
                None => times(coefficient.to_i64()?),
                Some(sum) => E::op(op, &sum, &times(coefficient.abs().to_i64()?)),
            });
        }
        let sum = sum.expect("a sum without terms starts with its constant");
        let op = if constant.is_negative() { AstOp::Sub } else { AstOp::Add };
        Ok(if constant.is_zero() {
            sum
        } else {
            E::op(op, &sum, &E::int(constant.abs().to_i64()?))
        })
    }

    /// The first value of a loop with these bounds, and the one that ends it.
    pub fn range(&self, first: &Bound, last: &Bound) -> Result<(E, E)> {
        let start = self.bound(first, 0, AstOp::Max, AstOp::Min)?;
        Ok((start, self.bound(last, 1, AstOp::Min, AstOp::Max)?))
    }

    fn bound(&self, bound: &Bound, offset: i64, tighter: AstOp, looser: AstOp) -> Result<E> {
        let values = |list: &[Aff]| -> Result<Vec<E>> {
            list.iter().map(|aff| self.aff(&(aff + offset))).collect()
        };
        let mut alternatives = Vec::new();
        for list in &bound.alternatives {
            alternatives.extend(joined(tighter, values(list)?));
        }
        let mut all = values(&bound.common)?;
        all.extend(joined(looser, alternatives));
        Ok(joined(tighter, all).expect("a loop has a bound"))
    }

    pub fn any_of(&self, test: &[Vec<Condition>]) -> Result<E> {
        let cases: Vec<E> = test.iter().map(|case| self.all_of(case)).collect::<Result<_>>()?;
        Ok(either(&cases))
    }

    fn all_of(&self, conditions: &[Condition]) -> Result<E> {
        let mut tests = Vec::new();
        for (k, condition) in conditions.iter().enumerate() {
            let is_opposite =
                |other: &Condition| condition.slack(other).is_some_and(|s| s.is_zero());
            if conditions[..k].iter().any(is_opposite) {
                continue;
            }
            tests.push(match condition {
                Condition::NonNegative(aff) => {
                    self.compare(aff, conditions.iter().any(is_opposite))?
                }
                Condition::Multiple(aff, modulus) => {
                    let remainder = E::op(AstOp::Rem, &self.aff(aff)?, &E::int(modulus.to_i64()?));
                    E::op(AstOp::Eq, &remainder, &E::int(0))
                }
            });
        }
        Ok(joined(AstOp::And, tests).unwrap_or_else(|| E::truth(true)))
    }

    /// `aff >= 0` or `aff == 0`, with the innermost counter on the left.
    fn compare(&self, aff: &Aff, is_equality: bool) -> Result<E> {
        let innermost = dims_used(aff).checked_sub(1).map(Term::Dim);
        let terms = aff.terms();
        let subject = terms.iter().find(|(term, _)| Some(term) == innermost.as_ref());
        let Some((term, coefficient)) = subject.or(terms.first()) else {
            return Ok(E::truth(!aff.constant_term().is_negative()));
        };
        let left = Aff::from(term.clone()).scale(&coefficient.abs());
        let rest = aff.without(term);
        let is_strict = !rest.terms().is_empty() && *rest.constant_term() == -1;
        let (op, right) = match (is_equality, coefficient.is_positive(), is_strict) {
            (true, true, _) => (AstOp::Eq, -rest),
            (true, false, _) => (AstOp::Eq, rest),
            (false, true, false) => (AstOp::Ge, -rest),
            (false, true, true) => (AstOp::Gt, -rest - 1),
            (false, false, false) => (AstOp::Le, rest),
            (false, false, true) => (AstOp::Lt, rest + 1),
        };
        Ok(E::op(op, &self.aff(&left)?, &self.aff(&right)?))
    }
}

fn joined<E: Expression>(op: AstOp, operands: Vec<E>) -> Option<E> {
    operands.into_iter().reduce(|a, b| E::op(op, &a, &b))
}

/// The disjunction as a balanced tree, since there may be thousands of cases.
fn either<E: Expression>(cases: &[E]) -> E {
    match cases {
        [] => E::truth(false),
        [only] => only.clone(),
        _ => {
            let (left, right) = cases.split_at(cases.len().div_ceil(2));
            E::op(AstOp::Or, &either(left), &either(right))
        }
    }
}
