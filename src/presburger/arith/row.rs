//! Operations on rows of integers. In a constraint, column 0 is the constant.

use super::Int;
use smallvec::SmallVec;

/// A row that usually fits on the stack.
pub type Row = SmallVec<[Int; 24]>;

#[inline]
pub fn zeros(len: usize) -> Row {
    if len <= 24 {
        return Row::from_buf_and_len([Int::ZERO; 24], len);
    }
    Row::from_vec(vec![Int::ZERO; len])
}

#[inline]
pub fn copy(row: &[Int]) -> Row {
    let mut result = zeros(row.len());
    result.clone_from_slice(row);
    result
}

/// The row of the variable in `column`.
pub fn unit(len: usize, column: usize) -> Row {
    let mut result = zeros(len);
    result[column] = Int::ONE;
    result
}

#[inline]
pub fn negated(row: &[Int]) -> Row {
    let mut result = zeros(row.len());
    for (to, from) in result.iter_mut().zip(row) {
        *to = -from;
    }
    result
}

/// The inequality that holds of exactly the integer points that violate `row >= 0`.
#[inline]
pub fn violated(row: &[Int]) -> Row {
    let mut result = negated(row);
    result[0] -= Int::ONE;
    result
}

/// `row + constant`.
pub fn shifted(row: &[Int], constant: &Int) -> Row {
    let mut result = copy(row);
    result[0] += constant;
    result
}

#[inline]
pub fn is_zero(row: &[Int]) -> bool {
    row.iter().all(Int::is_zero)
}

/// The last column, other than the constant's, that is not zero.
#[inline]
pub fn last_variable(row: &[Int]) -> Option<usize> {
    row.iter().rposition(|a| !a.is_zero()).filter(|&column| column > 0)
}

#[inline]
pub fn negate(row: &mut [Int]) {
    for a in row {
        *a = -&*a;
    }
}

/// `row += factor * other`.
#[inline]
pub fn add_multiple(row: &mut [Int], factor: &Int, other: &[Int]) {
    for (a, b) in row.iter_mut().zip(other) {
        a.add_product(factor, b);
    }
}

/// `row = own * row + factor * other`, for rows of one length.
#[inline]
pub fn combine(row: &mut [Int], own: &Int, factor: &Int, other: &[Int]) {
    for (a, b) in row.iter_mut().zip(other) {
        a.scale_and_add(own, factor, b);
    }
}

/// Clears `row[column]` with a multiple of `pivot`, scaling `row` only by a positive number.
#[inline]
pub fn eliminate(row: &mut [Int], pivot: &[Int], column: usize) {
    let lead = &pivot[column];
    let factor = if lead.is_negative() { row[column].clone() } else { -&row[column] };
    if lead.is_unit() {
        add_multiple(row, &factor, pivot);
    } else {
        let common = lead.gcd(&factor);
        combine(row, &lead.abs().div_floor(&common), &factor.div_floor(&common), pivot);
    }
}

#[inline]
pub fn dot(a: &[Int], b: &[Int]) -> Int {
    let mut sum = Int::ZERO;
    for (a, b) in a.iter().zip(b) {
        sum.add_product(a, b);
    }
    sum
}

/// The greatest common divisor; zero for a row of zeros.
#[inline]
pub fn gcd(row: &[Int]) -> Int {
    Int::gcd_of_small(row).unwrap_or_else(|| gcd_of_large(row))
}

#[cold]
fn gcd_of_large(row: &[Int]) -> Int {
    // Starting from the smallest keeps the rest cheap.
    let entries = || row.iter().filter(|a| !a.is_zero());
    let mut result = entries().min_by(|a, b| a.cmp_abs(b)).map_or(Int::ZERO, Int::abs);
    for a in entries() {
        if *a != result {
            result = result.gcd(a);
        }
        if result.is_one() {
            break;
        }
    }
    result
}

/// Divides each entry by a positive number, rounding down.
#[inline]
pub fn divide(row: &mut [Int], divisor: &Int) {
    for a in row.iter_mut().filter(|a| !a.is_zero()) {
        *a = a.div_floor(divisor);
    }
}

/// Divides by the greatest common divisor.
#[inline]
pub fn reduce(row: &mut [Int]) {
    let common = gcd(row);
    if !common.is_one() && !common.is_zero() {
        divide(row, &common);
    }
}

/// Divides an inequality by the divisor of its coefficients, which keeps its integer points.
/// Returns whether it has a variable.
#[inline]
pub fn tighten(row: &mut [Int]) -> bool {
    let common = gcd(&row[1..]);
    if !common.is_one() && !common.is_zero() {
        divide(row, &common);
    }
    !common.is_zero()
}

/// A hash of the coefficients without the constant. Negating the row negates it.
#[inline]
pub fn direction_hash(row: &[Int]) -> i64 {
    row[1..].iter().fold(0, |hash: i64, a| {
        hash.wrapping_mul(0x2545_F491_4F6C_DD1D).wrapping_add(a.fingerprint())
    })
}

#[inline]
pub fn are_opposite(a: &[Int], b: &[Int]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.is_opposite(b))
}
