//! Random formulas that can be both written in isl's notation and evaluated directly.
//!
//! Each has the parameter `n` and `D` dimensions, and is confined to a small box.

use super::budget;
use crate::presburger::{Map, Params, Set, Tuple};
use quickcheck::{Arbitrary, Gen};
use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;

/// The values of `n`, and then of the dimensions.
pub type Points = BTreeSet<Vec<i64>>;

const PARAMETER: RangeInclusive<i64> = -1..=2;
const DIMENSION: RangeInclusive<i64> = -3..=3;
const EXISTENTIAL: RangeInclusive<i64> = -4..=4;

pub fn pick(g: &mut Gen, range: RangeInclusive<i64>) -> i64 {
    *g.choose(&range.collect::<Vec<_>>()).unwrap()
}

fn name(var: usize) -> String {
    if var == 0 { "n".into() } else { format!("x{var}") }
}

/// A function of `n` and the dimensions.
#[derive(Clone)]
pub enum Expr {
    Linear(i64, Vec<i64>),
    Floor(Box<Expr>, i64),
    Mod(Box<Expr>, i64),
    Sum(Box<Expr>, i64, Box<Expr>),
    Min(Box<Expr>, Box<Expr>),
}

impl Expr {
    pub fn random(g: &mut Gen, n_vars: usize, depth: u32) -> Self {
        let inner = |g: &mut Gen| Box::new(Self::random(g, n_vars, depth + 1));
        match pick(g, 0..=if depth < 2 { 11 } else { 0 }) {
            8 => Self::Sum(
                inner(g),
                pick(g, -3..=3),
                Box::new(Self::Floor(inner(g), pick(g, 2..=5))),
            ),
            9 => Self::Floor(inner(g), pick(g, 2..=4)),
            10 => Self::Mod(inner(g), pick(g, 2..=4)),
            11 if depth == 0 => Self::Min(inner(g), inner(g)),
            _ => {
                let coefficient =
                    |g: &mut Gen| *g.choose(&[0, 0, 0, 0, 1, 1, -1, -1, 2, -2, 3, -3, 5]).unwrap();
                Self::Linear(pick(g, -3..=4), (0..n_vars).map(|_| coefficient(g)).collect())
            }
        }
    }

    pub fn value(&self, point: &[i64]) -> i64 {
        match self {
            Self::Linear(constant, a) => {
                constant + a.iter().zip(point).map(|(a, x)| a * x).sum::<i64>()
            }
            Self::Floor(inner, d) => inner.value(point).div_euclid(*d),
            Self::Mod(inner, d) => inner.value(point).rem_euclid(*d),
            Self::Sum(a, factor, b) => a.value(point) + factor * b.value(point),
            Self::Min(a, b) => a.value(point).min(b.value(point)),
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Linear(constant, a) => {
                write!(f, "{constant}")?;
                let mut used = a.iter().enumerate().filter(|(_, a)| **a != 0);
                used.try_for_each(|(var, a)| write!(f, " + {a}{}", name(var)))
            }
            Self::Floor(inner, d) => write!(f, "floor(({inner})/{d})"),
            Self::Mod(inner, d) => write!(f, "(({inner}) mod {d})"),
            Self::Sum(a, factor, b) => write!(f, "{a} + {factor}*({b})"),
            Self::Min(a, b) => write!(f, "min({a}, {b})"),
        }
    }
}

#[derive(Clone)]
enum Condition {
    Between(Expr, i64),
    AtLeastZero(Expr),
    Not(Box<Condition>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
    Exists(usize, Box<Condition>),
}

impl Condition {
    fn random(g: &mut Gen, n_vars: usize, depth: u32) -> Self {
        let some = |g: &mut Gen, n_vars| {
            (0..pick(g, 2..=3)).map(|_| Self::random(g, n_vars, depth + 1)).collect()
        };
        match pick(g, [5..=9, 0..=8, 0..=4][depth.min(2) as usize].clone()) {
            0..=2 => Self::AtLeastZero(Expr::random(g, n_vars, 0)),
            3 | 4 => Self::Between(Expr::random(g, n_vars, 0), pick(g, 0..=3)),
            5 | 9 => Self::Or(some(g, n_vars)),
            6 => Self::And(some(g, n_vars)),
            7 => Self::Exists(n_vars, Box::new(Self::And(some(g, n_vars + 1)))),
            _ if depth == 0 => Self::And(some(g, n_vars)),
            _ => Self::Not(Box::new(Self::random(g, n_vars, depth + 1))),
        }
    }

    fn holds(&self, point: &[i64]) -> bool {
        match self {
            Self::Between(expr, most) => (0..=*most).contains(&expr.value(point)),
            Self::AtLeastZero(expr) => expr.value(point) >= 0,
            Self::Not(inner) => !inner.holds(point),
            Self::And(all) => all.iter().all(|inner| inner.holds(point)),
            Self::Or(all) => all.iter().any(|inner| inner.holds(point)),
            Self::Exists(_, inner) => {
                EXISTENTIAL.clone().any(|value| inner.holds(&[point, &[value]].concat()))
            }
        }
    }
}

fn within(var: usize, range: RangeInclusive<i64>) -> String {
    format!("{} <= {} <= {}", range.start(), name(var), range.end())
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |all: &[Condition], word| {
            all.iter().map(|c| format!("({c})")).collect::<Vec<_>>().join(word)
        };
        match self {
            Self::Between(expr, most) => write!(f, "0 <= {expr} <= {most}"),
            Self::AtLeastZero(expr) => write!(f, "{expr} >= 0"),
            Self::Not(inner) => write!(f, "not ({inner})"),
            Self::And(all) => f.write_str(&joined(all, " and ")),
            Self::Or(all) => f.write_str(&joined(all, " or ")),
            Self::Exists(var, inner) => {
                write!(f, "exists {} : {} and {inner}", name(*var), within(*var, EXISTENTIAL))
            }
        }
    }
}

/// A random set of `D` dimensions.
#[derive(Clone)]
pub struct Shape<const D: usize>(Condition);

impl<const D: usize> Arbitrary for Shape<D> {
    fn arbitrary(g: &mut Gen) -> Self {
        Self(Condition::random(g, 1 + D, 0))
    }
}

impl<const D: usize> fmt::Debug for Shape<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = (1..=D).map(name).collect();
        let bounds: String = (1..=D).map(|var| within(var, DIMENSION) + " and ").collect();
        write!(
            f,
            "[n] -> {{ [{}] : {bounds}{} and ({}) }}",
            names.join(", "),
            within(0, PARAMETER),
            self.0
        )
    }
}

impl<const D: usize> Shape<D> {
    pub fn set(&self) -> Set {
        format!("{self:?}").parse().unwrap()
    }

    /// The relation whose input is the first `n_in` dimensions.
    pub fn map(&self, n_in: usize) -> Map {
        let pair = Tuple::wrapping(Tuple::anonymous(n_in), Tuple::anonymous(D - n_in));
        self.set().with_tuple(pair).unwrap().unwrap().unwrap()
    }

    pub fn points(&self) -> Points {
        grid(D, 0).filter(|point| self.0.holds(point)).collect()
    }
}

/// The box of all shapes, widened by `margin` in each dimension.
pub fn grid(n_dims: usize, margin: i64) -> impl Iterator<Item = Vec<i64>> {
    let mut all: Vec<Vec<i64>> = PARAMETER.map(|n| vec![n]).collect();
    for _ in 0..n_dims {
        let values = DIMENSION.start() - margin..=DIMENSION.end() + margin;
        all = all
            .iter()
            .flat_map(|point| values.clone().map(|value| [point, &[value][..]].concat()))
            .collect();
    }
    all.into_iter()
}

/// The points of `set` in the widened box, each tested alone.
pub fn members_within(set: &Set, margin: i64) -> Points {
    let set = set.align_params(&Params::new(["n"]));
    grid(set.n_dims(), margin)
        .filter(|point| set.contains(&point[..1], &point[1..], &budget()).unwrap())
        .collect()
}

/// The same, with a margin wherever that is cheap.
pub fn members(set: &Set) -> Points {
    members_within(set, i64::from(set.n_dims() < 3))
}

pub fn pairs(map: &Map) -> Points {
    members(&map.wrap())
}
