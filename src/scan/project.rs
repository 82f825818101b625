//! Projects one disjunct of a statement onto each prefix of its times, from the inside out.
//!
//! The dimensions here are called levels: the statement's members, then its own dimensions.

use super::condition::{
    Condition, Side, conditions, content, dims_used, floors, inverse, linear_coefficient, reduce,
    replace, solve,
};
use super::context::Context;
use crate::presburger::{Aff, Constraint, Error, Int, Result, Term};

/// A level with more pairs of bounds than this loses its redundant ones before they are combined.
const FREE_PAIRS: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Row {
    pub condition: Condition,
    /// Whether the code has to ensure it. The others follow from rows of deeper levels, so they
    /// only serve to tighten loops.
    pub needed: bool,
}

impl AsRef<Condition> for Row {
    fn as_ref(&self) -> &Condition {
        &self.condition
    }
}

/// Adds a row, or merges it with a parallel one into the tighter of the two.
pub(super) fn insert(rows: &mut Vec<Row>, new: Row) {
    match rows.iter_mut().find(|row| row.condition.is_parallel(&new.condition)) {
        None => rows.push(new),
        Some(row) => {
            row.needed |= new.needed;
            if new.condition.plainly_implies(&row.condition) {
                row.condition = new.condition;
            }
        }
    }
}

#[derive(Debug)]
pub(super) struct Level {
    /// Its value, if an equality with the outer levels gives it.
    pub value: Option<Aff>,
    /// The conditions whose last dimension this is. At most one `Multiple` is linear in it.
    pub rows: Vec<Row>,
    /// Whether a deeper level is a fraction of outer ones, so that steps here are best scaled away.
    pub scales: bool,
}

/// One disjunct of a statement: the points at which all the needed rows hold.
#[derive(Debug)]
pub(super) struct Shape {
    pub statement: usize,
    /// The rows about parameters alone.
    pub guards: Vec<Row>,
    pub levels: Vec<Level>,
}

/// The shape of the points of `domain` at their `times`, both over the `n_dims` dimensions of a
/// statement, or nothing if there plainly are none.
pub(super) fn project(
    statement: usize,
    (domain, n_dims): (&[Constraint], usize),
    times: &[Aff],
    context: &Context,
) -> Result<Option<Shape>> {
    let own: Vec<Aff> = (0..n_dims).map(|k| Aff::dim(times.len() + k)).collect();
    let timed = times.iter().enumerate();
    let mut equalities: Vec<Aff> = timed.map(|(k, t)| t.compose(&own) - Aff::dim(k)).collect();
    let mut inequalities = Vec::new();
    for constraint in domain {
        match constraint {
            Constraint::Zero(aff) => equalities.push(aff.compose(&own)),
            Constraint::NonNegative(aff) => inequalities.push(aff.compose(&own)),
        }
    }
    let mut system = System {
        scales: times.iter().flat_map(floors).any(|f| !f.coefficient.abs().is_one()),
        ..System::default()
    };
    eliminate_floors(&mut equalities, &mut inequalities);
    for aff in equalities {
        system.add_equality(aff);
    }
    for aff in inequalities {
        system.add(Condition::non_negative(aff), true);
    }

    let mut levels = Vec::new();
    for dim in (0..times.len() + n_dims).rev() {
        context.budget.spend(1 + system.rows.len() as u64)?;
        levels.push(system.eliminate(dim, context)?);
    }
    levels.reverse();
    for aff in std::mem::take(&mut system.equalities) {
        system.add_pair(aff);
    }
    // Without points, any bound may have seemed redundant.
    let is_open = |(dim, level): (usize, &Level)| {
        let has = |side| level.rows.iter().any(|row| row.condition.side(dim) == Some(side));
        level.value.is_none() && !(has(Side::Lower) && has(Side::Upper))
    };
    if !system.is_empty && levels.iter().enumerate().any(is_open) {
        if context.allows(&conditions(domain).collect::<Vec<_>>())? {
            let cause = format!("statement {statement} has unboundedly many instances");
            return Err(Error::Unbounded(cause));
        }
        return Ok(None);
    }
    Ok((!system.is_empty).then_some(Shape { statement, guards: system.rows, levels }))
}

/// Where an equality gives a floor's value, as a tile's does, uses that value in the others.
fn eliminate_floors(equalities: &mut [Aff], inequalities: &mut [Aff]) {
    // A wavefront is a sum of tiles, one of which a later level gives alone.
    equalities.sort_by_key(|aff| floors(aff).count());
    for k in 0..equalities.len() {
        let pivot = equalities[k].clone();
        let Some(floor) = floors(&pivot).last() else {
            continue;
        };
        let (earlier, rest) = equalities.split_at_mut(k);
        for aff in earlier.iter_mut().chain(&mut rest[1..]).chain(inequalities.iter_mut()) {
            let own = aff.coefficient(floor.term);
            if !own.is_zero() {
                let factor = if floor.coefficient.is_negative() { own } else { -own };
                *aff = aff.scale(&floor.coefficient.abs()).plus_multiple(&factor, &pivot);
            }
        }
    }
}

/// The constraints on the levels that are not yet eliminated.
#[derive(Default)]
struct System {
    /// Each is linear in its last dimension.
    equalities: Vec<Aff>,
    rows: Vec<Row>,
    is_empty: bool,
    scales: bool,
}

impl System {
    fn add(&mut self, condition: Option<Condition>, needed: bool) {
        let Some(condition) = condition else { return };
        self.is_empty |= condition.is_never();
        let parallel = self.rows.iter_mut().find(|r| r.condition.is_parallel(&condition));
        match parallel {
            None => self.rows.push(Row { condition, needed }),
            Some(row) if row.condition == condition => row.needed &= needed,
            Some(row) if row.condition.plainly_implies(&condition) => {}
            Some(row) => *row = Row { condition, needed },
        }
    }

    fn add_pair(&mut self, zero: Aff) {
        self.add(Condition::non_negative(-&zero), true);
        self.add(Condition::non_negative(zero), true);
    }

    fn add_equality(&mut self, aff: Aff) {
        let last = dims_used(&aff).checked_sub(1);
        let hiding = floors(&aff).find(|f| last.is_none_or(|dim| f.numerator.involves_dim(dim)));
        if let Some(floor) = hiding {
            // a floor(f/d) + g = 0 exactly if a divides g and a f + d g lies between 0 and a (d - 1).
            let multiple = Condition::multiple(&floor.rest_of(&aff), &floor.coefficient.abs());
            self.add(multiple, true);
            let negated = -&aff;
            for side in [&aff, &negated] {
                let relaxed = floors(side).find(|f| f.term == floor.term).map(|f| f.relax(side));
                self.add(relaxed.and_then(Condition::non_negative), true);
            }
        } else if last.is_some() {
            let common = content(&aff);
            self.is_empty |= !aff.constant_term().mod_floor(&common).is_zero();
            self.equalities.push(if common.is_one() { aff } else { aff.floor(&common) });
        } else {
            self.add_pair(aff);
        }
    }

    fn eliminate(&mut self, dim: usize, context: &Context) -> Result<Level> {
        let involved = |row: &mut Row| row.condition.aff().involves_dim(dim);
        let mut rows: Vec<Row> = self.rows.extract_if(.., involved).collect();
        let involved = |aff: &mut Aff| aff.involves_dim(dim);
        let mut equalities: Vec<Aff> = self.equalities.extract_if(.., involved).collect();
        if equalities.is_empty() {
            equalities.extend(hidden_equality(&rows, dim));
        }
        let simplest =
            (0..equalities.len()).min_by_key(|&k| equalities[k].dim_coefficient(dim).abs());
        if let Some(k) = simplest {
            let pivot = equalities.swap_remove(k);
            return Ok(self.substitute(dim, pivot, equalities, rows));
        }

        let stride = self.combine_strides(dim, &mut rows);
        self.relax_floors(dim, &mut rows);
        let count =
            |rows: &[Row], side| rows.iter().filter(|r| r.condition.side(dim) == side).count();
        if count(&rows, Some(Side::Lower)) * count(&rows, Some(Side::Upper)) > FREE_PAIRS {
            // Only bounds are combined, so no other row of this level may make one redundant.
            let mut all = self.rows.clone();
            all.extend(rows.extract_if(.., |row| row.condition.side(dim).is_some()));
            context.prune(&mut all, |row, all| {
                let side = row.condition.side(dim);
                side.is_some() && count(all, side) > 1
            })?;
            rows.extend(all.drain(self.rows.len()..));
        }
        self.combine_bounds(dim, &rows, stride, context)?;
        Ok(Level { value: None, rows, scales: self.scales })
    }

    /// Eliminates `dim` exactly, by the equality `pivot`.
    fn substitute(
        &mut self,
        dim: usize,
        pivot: Aff,
        equalities: Vec<Aff>,
        rows: Vec<Row>,
    ) -> Level {
        let pivot = if pivot.dim_coefficient(dim).is_negative() { pivot } else { -pivot };
        let (divisor, value) = (-pivot.dim_coefficient(dim), solve(&pivot, dim));
        // `divisor` times the expression, without `dim`.
        let scaled = |aff: &Aff| {
            let linear = aff.scale(&divisor).plus_multiple(&aff.dim_coefficient(dim), &pivot);
            if linear.is_affine() { linear } else { replace(&linear, dim, &value) }
        };
        if !divisor.is_one() {
            self.scales = true;
            self.add(Condition::multiple(&pivot.without(&Term::Dim(dim)), &divisor), true);
        }
        for aff in &equalities {
            self.add_equality(scaled(aff));
        }
        for Row { condition, needed } in rows {
            let condition = match &condition {
                Condition::NonNegative(aff) => Condition::non_negative(scaled(aff)),
                Condition::Multiple(aff, m) => Condition::multiple(&scaled(aff), &(m * &divisor)),
            };
            self.add(condition, needed);
        }
        Level { value: Some(value), rows: Vec::new(), scales: false }
    }

    /// Replaces the congruences that are linear in `dim` by one, `dim = offset (mod step)`, and
    /// others on outer levels. Gives the offset and the step.
    fn combine_strides(&mut self, dim: usize, rows: &mut Vec<Row>) -> Option<(Aff, Int)> {
        let (mut offset, mut step) = (Aff::default(), Int::ONE);
        rows.retain(|row| {
            let Condition::Multiple(aff, modulus) = &row.condition else {
                return true;
            };
            let Some(coefficient) = linear_coefficient(aff, dim) else {
                return true;
            };
            // With dim = offset + step u, this asks that slope u + rest be a multiple.
            let (slope, rest) = (coefficient * &step, replace(aff, dim, &offset));
            let common = slope.gcd(modulus);
            self.add(Condition::multiple(&rest, &common), true);
            let modulus = modulus.div_floor(&common);
            let unit = inverse(&slope.div_floor(&common), &modulus).unwrap_or(Int::ZERO);
            let first = reduce(&rest.floor(&common).scale(&-unit), &modulus);
            offset = offset.clone().plus_multiple(&step, &first);
            step = &step * modulus;
            false
        });
        let condition = Condition::multiple(&(Aff::dim(dim) - &offset), &step)?;
        rows.push(Row { condition, needed: true });
        Some((offset, step))
    }

    /// Adds what each inequality that has `dim` inside a floor says without that floor.
    fn relax_floors(&mut self, dim: usize, rows: &mut Vec<Row>) {
        for k in 0..rows.len() {
            let (Condition::NonNegative(aff), None) =
                (&rows[k].condition, rows[k].condition.side(dim))
            else {
                continue;
            };
            let mut aff = aff.clone();
            loop {
                let hiding = floors(&aff).find(|floor| floor.numerator.involves_dim(dim));
                let Some(floor) = hiding else { break };
                aff = floor.relax(&aff);
            }
            match Condition::non_negative(aff) {
                Some(condition) if condition.side(dim).is_some() => {
                    insert(rows, Row { condition, needed: true })
                }
                outer => self.add(outer, false),
            }
        }
    }

    /// Adds what each pair of a lower and an upper bound says about the outer levels.
    fn combine_bounds(
        &mut self,
        dim: usize,
        rows: &[Row],
        stride: Option<(Aff, Int)>,
        context: &Context,
    ) -> Result<()> {
        // Counting in steps rounds the bounds to points that exist.
        let stride = stride.filter(|(offset, _)| offset.is_affine());
        let counted = stride.map(|(offset, step)| offset.plus_multiple(&step, &Aff::dim(dim)));
        let bounds = |side| -> Vec<Aff> {
            let own = rows.iter().filter(|row| row.condition.side(dim) == Some(side));
            own.map(|row| match &counted {
                None => row.condition.aff().clone(),
                Some(value) => {
                    let aff = replace(row.condition.aff(), dim, value);
                    aff.floor(&content(&aff))
                }
            })
            .collect()
        };
        let (lowers, uppers) = (bounds(Side::Lower), bounds(Side::Upper));
        for lower in &lowers {
            context.budget.spend((uppers.len() * (4 + self.rows.len() / 8)) as u64)?;
            for upper in &uppers {
                let sum = lower.scale(&-upper.dim_coefficient(dim));
                let sum = sum.plus_multiple(&lower.dim_coefficient(dim), upper);
                self.add(Condition::non_negative(sum), false);
            }
        }
        Ok(())
    }
}

/// An equality that two of the bounds of `dim` make.
fn hidden_equality(rows: &[Row], dim: usize) -> Option<Aff> {
    let is_tight = |a: &Row, b: &Row| a.condition.slack(&b.condition).is_some_and(|s| s.is_zero());
    let mut lowers = rows.iter().filter(|row| row.condition.side(dim) == Some(Side::Lower));
    let lower = lowers.find(|lower| rows.iter().any(|upper| is_tight(lower, upper)))?;
    Some(lower.condition.aff().clone())
}
