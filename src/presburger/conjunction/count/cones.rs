//! The share of a vertex in the number of points.
//!
//! A cone `normals * x >= corner` whose normals have determinant ±1 holds the points
//! `apex + Σ n_i * edge_i` for all `n_i >= 0`. Along a direction `λ`, its generating function
//! `Σ exp(t * λ·x)` is therefore
//!
//! ```text
//! exp(t * λ·apex) / Π (1 - exp(t * λ·edge_i))
//! ```
//!
//! The count is the value at `t = 0` of the sum over all cones. Each has a pole there, but the
//! poles cancel, so the share of a cone is the constant term of its series.

use super::vertices::Vertex;
use crate::presburger::arith::row::{self, Row};
use crate::presburger::arith::{Fraction, Int, Matrix};
use crate::presburger::conjunction::Conjunction;
use crate::presburger::relation::all;
use crate::presburger::solve::reduce_basis;
use crate::presburger::{Aff, Budget, QPolynomial, Result};

/// A cone with determinant ±1, which is added or taken away.
pub(super) struct Cone {
    is_negative: bool,
    normals: Matrix,
    /// Its columns are the edges.
    inverse: Matrix,
}

/// Barvinok's decomposition, on the side of the normals.
///
/// An integer vector `Σ α_i * normal_i` may take the place of each normal in turn, which gives
/// cones whose determinants are `α_i` times the old one. With the signs of the `α_i` they add up to
/// the old cone, but for cones that hold a line, whose generating function is zero. Lattice
/// reduction finds small `α_i`, so few levels are needed.
pub(super) fn decompose(normals: &Matrix, budget: &Budget) -> Result<Vec<Cone>> {
    let n = normals.len();
    let (mut pending, mut cones) = (vec![(false, normals.clone())], Vec::new());
    while let Some((is_negative, mut normals)) = pending.pop() {
        normals.iter_mut().for_each(row::reduce);
        let words = normals.iter().flatten().map(Int::words).sum::<usize>() / (n * n);
        budget.charge((32 + 2 * n.pow(3)) * words.pow(2))?;
        let (inverse, index) = normals.scaled_inverse();
        if index.is_one() {
            cones.push(Cone { is_negative, normals, inverse });
            continue;
        }
        let weights = short_combination(&inverse, &index, budget)?;
        let between = normals.combination(&weights);
        for (i, weight) in weights.iter().enumerate().filter(|(_, weight)| !weight.is_zero()) {
            let mut part = normals.clone();
            part[i].clone_from_slice(&between);
            pending.push((is_negative != weight.is_negative(), part));
        }
    }
    Ok(cones)
}

/// Such `α`, times `index`. None exceeds a half in size, and one is positive.
fn short_combination(inverse: &Matrix, index: &Int, budget: &Budget) -> Result<Row> {
    let n = inverse.len();
    let mut basis = Matrix::with_capacity(1 + n, n);
    for i in 0..n {
        basis.push_zeros()[1..]
            .iter_mut()
            .zip(inverse.iter())
            .for_each(|(to, row)| *to = row[i].clone());
    }
    reduce_basis(&mut basis, &vec![index.clone(); n], budget)?;
    // Whole multiples of the normals change nothing, so some column is left that is not zero.
    let column = |j: usize| {
        Row::from_iter(basis.iter().map(|row| &row[j] - row[j].div_nearest(index) * index))
    };
    let size = |weights: &Row| weights.iter().fold(Int::ZERO, |sum, weight| sum + weight.abs());
    let shortest = (1..=n).map(column).filter(|weights| !row::is_zero(weights)).min_by_key(size);
    let mut weights = shortest.expect("the index is more than 1");
    if !weights.iter().any(Int::is_positive) {
        row::negate(&mut weights);
    }
    Ok(weights)
}

/// What the cones of one polytope must have in common.
pub(super) struct Evaluator {
    /// `λ`, which is perpendicular to no edge.
    direction: Row,
    /// The context's columns, and the floors that shares have used.
    floors: Conjunction,
    n_params: usize,
    /// The series of `s / (exp(s) - 1)`, with the coefficient of `s^k` times `scale^k`.
    todd: Vec<Int>,
    /// The least common multiple of the numbers up to one past the dimension, which makes those
    /// coefficients integers.
    scale: Int,
}

impl Evaluator {
    pub fn new(
        context: &Conjunction,
        n_params: usize,
        n_dims: usize,
        cones: &[Vec<Cone>],
        budget: &Budget,
    ) -> Result<Self> {
        let scale = (2..=n_dims + 1).fold(Int::ONE, |lcm, k| lcm.lcm(&k.into()));
        // The series times that of `(exp(s) - 1) / s` is 1.
        let mut todd = vec![Int::ONE];
        for k in 1..=n_dims {
            let (mut sum, mut power, mut factorial) = (Int::ZERO, Int::ONE, Int::ONE);
            for gap in 1..=k {
                (power, factorial) = (power * &scale, factorial * Int::from(gap + 1));
                sum -= &todd[k - gap] * power.div_floor(&factorial);
            }
            todd.push(sum);
        }
        let direction = generic_direction(n_dims, cones, budget)?;
        Ok(Self { direction, floors: context.unconstrained(), n_params, todd, scale })
    }

    /// The sum of the constant terms of the cones into which a vertex was decomposed.
    pub fn share(
        &mut self,
        vertex: &Vertex,
        cones: &[Cone],
        budget: &Budget,
    ) -> Result<QPolynomial> {
        let mut sum = QPolynomial::default();
        for cone in cones {
            let slopes = cone.inverse.combination(&self.direction);
            let height = self.height(vertex, cone, &slopes, budget)?;
            let (coefficients, denominator) = self.constant_term(&slopes, budget)?;
            let mut value = QPolynomial::default();
            for coefficient in coefficients.into_iter().rev() {
                value = value.times(&height, budget)?;
                value.add_multiple(&Fraction::whole(coefficient), &QPolynomial::one(), budget)?;
            }
            let sign = if cone.is_negative { Int::MINUS_ONE } else { Int::ONE };
            sum.add_multiple(&Fraction::new(sign, denominator), &value, budget)?;
        }
        Ok(sum)
    }

    /// `λ·apex`, where each normal has at the apex its value at the vertex, rounded up.
    fn height(
        &mut self,
        vertex: &Vertex,
        cone: &Cone,
        slopes: &[Int],
        budget: &Budget,
    ) -> Result<QPolynomial> {
        let mut height = Aff::default();
        for (normal, slope) in cone.normals.iter().zip(slopes) {
            budget.charge(16 + (4 + self.floors.n_locals()) * self.floors.width() / 4)?;
            let offset = vertex.offsets.combination(&vertex.inverse.combination(normal));
            let floor = self.floors.floor_row(&offset, &vertex.index);
            let floor =
                self.floors.aff(&floor, self.n_params).expect("a context has no existentials");
            height = height.plus_multiple(&-slope, &floor);
        }
        Ok(QPolynomial::from(&height))
    }

    /// The constant term as a polynomial in the height: its coefficients, and their denominator.
    fn constant_term(&self, slopes: &[Int], budget: &Budget) -> Result<(Vec<Int>, Int)> {
        let n = slopes.len();
        let (mut series, mut denominator) = (row::unit(n + 1, 0), Int::ONE);
        // Each `1 / (1 - exp(s))` is Todd's series over `-s`.
        for slope in slopes {
            budget.charge(n * n * series[n].words().max(slope.words()).pow(2))?;
            let (before, mut power) = (series.clone(), Int::ONE);
            for k in 1..=n {
                power *= slope;
                row::add_multiple(&mut series[k..], &(&self.todd[k] * &power), &before);
            }
            denominator *= -slope;
        }
        // The term `height^k / k!` of the numerator meets the term of degree `n - k`.
        let (mut coefficients, mut falling) = (vec![Int::ZERO; n + 1], Int::ONE);
        let powers = Vec::from_iter(
            std::iter::successors(Some(Int::ONE), |power| Some(power * &self.scale)).take(n + 1),
        );
        for k in (0..=n).rev() {
            coefficients[k] = &series[n - k] * &powers[k] * &falling;
            falling *= Int::from(k.max(1));
        }
        Ok((coefficients, denominator * falling * &powers[n]))
    }
}

/// A direction that is perpendicular to no edge. Small ones come first, since where floors depend
/// on each other, the direction shows in the coefficients of the count.
fn generic_direction(n_dims: usize, cones: &[Vec<Cone>], budget: &Budget) -> Result<Row> {
    let (mut state, mut reach) = (1u64, 2u64);
    loop {
        let mut next = || {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            Int::from(((state >> 24) % (2 * reach + 1)) as i64 - reach as i64)
        };
        let direction = Row::from_iter((0..n_dims).map(|_| next()));
        let is_slanted = |cone: &Cone| {
            budget
                .charge(n_dims * n_dims)
                .map(|()| !cone.inverse.combination(&direction).iter().any(Int::is_zero))
        };
        if all(cones.iter().flatten(), is_slanted)? {
            return Ok(direction);
        }
        reach = (reach + 1 + reach / 8).min(1 << 38);
    }
}
