//! What the parts of a literal mean: formulas in disjunctive form, and piecewise expressions.
//!
//! Each variable of a tuple or of an `exists` is one `Term::Dim`, numbered as it is met.

use super::lexer::Comparison;
use crate::presburger::relation::Relation;
use crate::presburger::{Aff, Budget, Conjunction, Constraint, Int, Params, Result, Space, Tuple};

/// A disjunction of conjunctions.
#[derive(Clone)]
pub(super) struct Formula(Vec<Vec<Constraint>>);

impl Formula {
    pub fn constant(truth: bool) -> Self {
        Self(if truth { vec![Vec::new()] } else { Vec::new() })
    }

    fn atom(constraint: Constraint) -> Self {
        match (&constraint, constraint.aff().as_constant()) {
            (Constraint::Zero(_), Some(value)) => Self::constant(value.is_zero()),
            (Constraint::NonNegative(_), Some(value)) => Self::constant(!value.is_negative()),
            _ => Self(vec![vec![constraint]]),
        }
    }

    pub fn or(mut self, other: Formula) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn and(mut self, mut other: Formula, budget: &Budget) -> Result<Self> {
        if let ([own], [theirs]) = (&mut self.0[..], &mut other.0[..]) {
            own.append(theirs);
            return Ok(self);
        }
        let mut all = Vec::new();
        for own in &self.0 {
            for theirs in &other.0 {
                budget.charge(16 * (1 + own.len() + theirs.len()))?;
                all.push([&own[..], theirs].concat());
            }
        }
        Ok(Self(all))
    }

    /// Its negation. Of its `n_vars` variables, those from `first_bound` on are bound inside it.
    pub fn not(
        &self,
        params: &Params,
        first_bound: usize,
        n_vars: usize,
        budget: &Budget,
    ) -> Result<Self> {
        let space = Space::set(params.clone(), Tuple::anonymous(first_bound));
        let position: Vec<usize> = (0..n_vars).collect();
        self.to_relation(space, &position, budget)?
            .complement(budget)?
            .constraints(budget)
            .map(Self)
    }

    /// The relation in which variable `i` is dimension `position[i]`, or is existential if that
    /// lies past the last dimension.
    pub fn to_relation(
        &self,
        space: Space,
        position: &[usize],
        budget: &Budget,
    ) -> Result<Relation> {
        let (n_params, n_vars) = (space.n_params(), space.n_vars());
        let position: Vec<usize> =
            (0..n_params).chain(position.iter().map(|dim| n_params + dim)).collect();
        let is_in_place = position.iter().copied().eq(0..n_vars);
        let mut result = Relation::empty(space);
        for constraints in &self.0 {
            budget.charge(constraints.len() * (position.len() + constraints.len() / 64))?;
            let mut piece = Conjunction::universe(position.len());
            constraints.iter().for_each(|constraint| piece.add_constraint(constraint, n_params));
            if !is_in_place {
                piece =
                    Conjunction::assemble(n_vars, position.len() - n_vars, &[(&piece, &position)]);
            }
            piece.charge(budget)?;
            piece.simplified().into_iter().for_each(|piece| result.push(piece));
        }
        Ok(result)
    }
}

/// A quasi-affine expression over a positive denominator.
#[derive(Clone)]
pub(super) struct Quotient {
    pub numerator: Aff,
    pub denominator: Int,
}

impl Quotient {
    pub fn whole(numerator: Aff) -> Self {
        Self { numerator, denominator: Int::ONE }
    }

    /// `self + sign * other`.
    pub fn plus(self, sign: &Int, other: &Quotient) -> Self {
        if self.denominator == other.denominator {
            return Self {
                numerator: self.numerator.plus_multiple(sign, &other.numerator),
                ..self
            };
        }
        let denominator = self.denominator.lcm(&other.denominator);
        let own = self.numerator.scale(&denominator.div_floor(&self.denominator));
        Self {
            numerator: own.plus_multiple(
                &(denominator.div_floor(&other.denominator) * sign),
                &other.numerator,
            ),
            denominator,
        }
    }

    /// `self * numerator / denominator`, for a denominator that is not zero.
    pub fn times(self, numerator: &Int, denominator: &Int) -> Self {
        let factor = if denominator.is_negative() { -numerator } else { numerator.clone() };
        Self {
            numerator: self.numerator.scale(&factor),
            denominator: self.denominator * denominator.abs(),
        }
    }

    pub fn round(self, up: bool) -> Self {
        let nudge = if up { &self.denominator - Int::ONE } else { Int::ZERO };
        Self::whole((self.numerator + Aff::constant(nudge)).floor(&self.denominator))
    }

    pub fn modulo(self, modulus: &Int) -> Self {
        let multiples = self.clone().times(&Int::ONE, modulus).round(false);
        self.plus(&-modulus, &multiples)
    }
}

#[derive(Clone)]
pub(super) enum Expression {
    Plain(Quotient),
    /// A value for each of some disjoint conditions.
    Cases(Vec<(Formula, Quotient)>),
    /// Kept as it is, so that `i <= min(m, n)` is one conjunction.
    Extreme {
        least: bool,
        operands: Vec<Expression>,
    },
}

impl Expression {
    pub fn whole(value: Aff) -> Self {
        Self::Plain(Quotient::whole(value))
    }

    /// Its numerator and denominator, if it is a constant.
    pub fn as_constant(&self) -> Option<(Int, Int)> {
        let Self::Plain(value) = self else {
            return None;
        };
        value
            .numerator
            .as_constant()
            .map(|numerator| (numerator.clone(), value.denominator.clone()))
    }

    fn into_cases(self, budget: &Budget) -> Result<Vec<(Formula, Quotient)>> {
        let (least, operands) = match self {
            Self::Plain(value) => return Ok(vec![(Formula::constant(true), value)]),
            Self::Cases(cases) => return Ok(cases),
            Self::Extreme { least, operands } => (least, operands),
        };
        let mut operands = operands.into_iter();
        let mut best =
            operands.next().expect("the parser reads at least one").into_cases(budget)?;
        for operand in operands {
            let mut next = Vec::new();
            for_each_pair(&best, &operand.into_cases(budget)?, budget, |both, old, new| {
                for (winner, loser, strict) in [(old, new, false), (new, old, true)] {
                    let wins = order(winner.clone(), loser, least, strict);
                    next.push((both.clone().and(wins, budget)?, winner.clone()));
                }
                Ok(())
            })?;
            next.retain(|(condition, _)| !condition.0.is_empty());
            best = next;
        }
        Ok(best)
    }

    pub fn map(self, budget: &Budget, function: impl Fn(Quotient) -> Quotient) -> Result<Self> {
        // A remainder mentions its operand twice, so a chain of them doubles at each step.
        let apply = |value: Quotient| {
            let result = function(value);
            budget.charge(4 * result.numerator.size()).map(|()| result)
        };
        if let Self::Plain(value) = self {
            return apply(value).map(Self::Plain);
        }
        let cases = self.into_cases(budget)?.into_iter();
        cases
            .map(|(condition, value)| Ok((condition, apply(value)?)))
            .collect::<Result<_>>()
            .map(Self::Cases)
    }

    /// `self + sign * other`.
    pub fn plus(self, sign: &Int, other: Expression, budget: &Budget) -> Result<Self> {
        let own = match (self, &other) {
            (Self::Plain(own), Self::Plain(theirs)) => {
                budget.charge(own.numerator.terms().len() / 4)?;
                return Ok(Self::Plain(own.plus(sign, theirs)));
            }
            (own, _) => own,
        };
        let mut sums = Vec::new();
        for_each_pair(
            &own.into_cases(budget)?,
            &other.into_cases(budget)?,
            budget,
            |both, own, theirs| {
                sums.push((both, own.clone().plus(sign, theirs)));
                Ok(())
            },
        )?;
        Ok(Self::Cases(sums))
    }

    /// Each expression where its condition holds.
    pub fn choice(
        branches: impl IntoIterator<Item = (Formula, Expression)>,
        budget: &Budget,
    ) -> Result<Self> {
        let mut cases = Vec::new();
        for (condition, branch) in branches {
            for (own, value) in branch.into_cases(budget)? {
                cases.push((condition.clone().and(own, budget)?, value));
            }
        }
        Ok(Self::Cases(cases))
    }

    /// The formula `self comparison other`, for single values.
    pub fn compare(
        &self,
        comparison: Comparison,
        other: &Expression,
        budget: &Budget,
    ) -> Result<Formula> {
        let plain = |own: &Quotient, theirs: &Quotient| match comparison {
            Comparison::Equal => {
                Formula::atom(Constraint::Zero(own.clone().plus(&Int::MINUS_ONE, theirs).numerator))
            }
            Comparison::NotEqual => {
                order(own.clone(), theirs, true, true).or(order(own.clone(), theirs, false, true))
            }
            Comparison::Order { less, strict, .. } => order(own.clone(), theirs, less, strict),
        };
        match (self, comparison, other) {
            (Self::Plain(own), _, Self::Plain(theirs)) => Ok(plain(own, theirs)),
            (Self::Extreme { least, operands }, Comparison::Order { less, .. }, _) => connect(
                *least != less,
                operands.iter().map(|own| own.compare(comparison, other, budget)),
                budget,
            ),
            (_, Comparison::Order { less, .. }, Self::Extreme { least, operands }) => connect(
                *least == less,
                operands.iter().map(|theirs| self.compare(comparison, theirs, budget)),
                budget,
            ),
            _ => {
                let mut result = Formula::constant(false);
                for_each_pair(
                    &self.clone().into_cases(budget)?,
                    &other.clone().into_cases(budget)?,
                    budget,
                    |both, own, theirs| {
                        result.0.extend(both.and(plain(own, theirs), budget)?.0);
                        Ok(())
                    },
                )?;
                Ok(result)
            }
        }
    }
}

/// The formula for a comparison of lists: of every pair, or of the two as tuples of one length.
pub(super) fn compare_lists(
    left: &[Expression],
    comparison: Comparison,
    right: &[Expression],
    budget: &Budget,
) -> Result<Formula> {
    let Comparison::Order { less, strict, lexicographic: true } = comparison else {
        let pairs =
            left.iter().flat_map(|a| right.iter().map(move |b| a.compare(comparison, b, budget)));
        return connect(true, pairs, budget);
    };
    let (mut result, mut tied) = (Formula::constant(false), Formula::constant(true));
    for (i, (a, b)) in left.iter().zip(right).enumerate() {
        let decides =
            Comparison::Order { less, strict: strict || i + 1 < left.len(), lexicographic: false };
        budget.charge(16 * i)?;
        result = result.or(tied.clone().and(a.compare(decides, b, budget)?, budget)?);
        tied = tied.and(a.compare(Comparison::Equal, b, budget)?, budget)?;
    }
    Ok(result)
}

/// The conjunction of all `parts`, or else their disjunction.
fn connect(
    all: bool,
    mut parts: impl Iterator<Item = Result<Formula>>,
    budget: &Budget,
) -> Result<Formula> {
    let first = parts.next().unwrap_or_else(|| Ok(Formula::constant(all)))?;
    parts.try_fold(first, |so_far, part| {
        budget.charge(16)?;
        if all { so_far.and(part?, budget) } else { Ok(so_far.or(part?)) }
    })
}

fn order(a: Quotient, b: &Quotient, less: bool, strict: bool) -> Formula {
    let excess = a.plus(&Int::MINUS_ONE, b).numerator;
    Formula::atom(Constraint::NonNegative(if less { -excess } else { excess } - i64::from(strict)))
}

/// Calls `visit` with each pair of values and the condition for both.
fn for_each_pair(
    left: &[(Formula, Quotient)],
    right: &[(Formula, Quotient)],
    budget: &Budget,
    mut visit: impl FnMut(Formula, &Quotient, &Quotient) -> Result<()>,
) -> Result<()> {
    for (own_condition, own) in left {
        for (their_condition, theirs) in right {
            budget.charge(
                32 * (1 + own_condition
                    .0
                    .iter()
                    .chain(&their_condition.0)
                    .map(Vec::len)
                    .sum::<usize>()),
            )?;
            visit(own_condition.clone().and(their_condition.clone(), budget)?, own, theirs)?;
        }
    }
    Ok(())
}
