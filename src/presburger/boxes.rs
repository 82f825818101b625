//! Strides and boxes of constant size, from which a compiler lays out the copy of a tile's data.

use super::conjunction::{affine_hull, simple_hull};
use super::relation::Relation;
use super::{Aff, Budget, DimType, Extremum, Int, Result};

/// That a dimension is `offset + stride * k` for an integer `k`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StrideInfo {
    /// Positive, and 1 where none is known.
    pub stride: Int,
    /// Of the parameters and the other dimensions.
    pub offset: Aff,
}

/// That each dimension `x` has `offset <= x < offset + size`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FixedBox {
    /// Of the parameters and of a relation's inputs.
    pub offset: Vec<Aff>,
    /// Positive.
    pub size: Vec<Int>,
}

/// `(g, u, v)` with `g = gcd(a, b) = u * a + v * b`, for numbers that are not negative.
fn bezout(a: &Int, b: &Int) -> (Int, Int, Int) {
    let (mut old, mut new) = ((a.clone(), Int::ONE, Int::ZERO), (b.clone(), Int::ZERO, Int::ONE));
    while !new.0.is_zero() {
        let times = old.0.div_floor(&new.0);
        let next = (old.0 - &times * &new.0, old.1 - &times * &new.1, old.2 - &times * &new.2);
        (old, new) = (new, next);
    }
    old
}

impl Relation {
    pub fn stride_info(&self, position: usize, budget: &Budget) -> Result<StrideInfo> {
        let var = self.space.variables(DimType::Out, position, 1)?.start;
        let mut known = StrideInfo { stride: Int::ONE, offset: Aff::default() };
        for (form, modulus) in
            self.hull(affine_hull, budget)?.iter().flat_map(|hull| hull.strides())
        {
            // If `a * x + rest = 0` modulo `m`, and `g = u * a + v * m` is their common divisor,
            // then `x = -u * rest / g` modulo `m / g`.
            let a = &form[1 + var];
            let rest = Aff::from_row(form, self.space.n_params())
                .plus_multiple(&-a, &self.space.aff_of(var));
            let (common, u, _) = bezout(&a.mod_floor(modulus), modulus);
            let (stride, offset) = (modulus.div_floor(&common), rest.scale(&-u).floor(&common));
            // The Chinese remainder theorem joins that to what is known.
            let (common, u, v) = bezout(&known.stride, &stride);
            let own = known.offset.scale(&(v * stride.div_floor(&common)));
            let offset = own.plus_multiple(&(u * known.stride.div_floor(&common)), &offset);
            known = StrideInfo { stride: known.stride.lcm(&stride), offset };
        }
        let least = |a: &Int| a - a.div_nearest(&known.stride) * &known.stride;
        let constant = Aff::constant(known.offset.constant_term().mod_floor(&known.stride));
        let terms = known.offset.terms().iter();
        let offset = terms
            .fold(constant, |sum, (term, a)| sum.plus_multiple(&least(a), &term.clone().into()));
        Ok(StrideInfo { offset, ..known })
    }

    pub fn fixed_box(&self, budget: &Budget) -> Result<Option<FixedBox>> {
        let (n_params, n_in) = (self.space.n_params(), self.space.n_in());
        let column = 1 + n_params + n_in;
        let mut result = FixedBox { offset: Vec::new(), size: Vec::new() };
        for position in 0..self.space.n_out() {
            let alone = self.one_output(position, budget)?;
            let mut best = None::<(Int, Aff)>;
            for hull in alone.hull(simple_hull, budget)?.iter() {
                let lower = hull.inequalities().filter(|row| row[column].is_positive());
                for row in hull.equalities().filter(|row| !row[column].is_zero()).chain(lower) {
                    if row[column + 1..].iter().any(|a| !a.is_zero()) {
                        continue;
                    }
                    let rest = Aff::from_row(&row[..column], n_params);
                    let bound = if row[column].is_positive() { -rest } else { rest };
                    let offset = bound.ceil_div(row[column].abs())?;
                    if let Extremum::Value(most) =
                        alone.maximum(&(Aff::dim(n_in) - &offset), budget)?
                        && best.as_ref().is_none_or(|(least, _)| most < *least)
                    {
                        best = Some((most, offset));
                    }
                }
            }
            let Some((most, offset)) = best else { return Ok(None) };
            result.offset.push(offset);
            result.size.push(most + Int::ONE);
        }
        Ok(Some(result))
    }
}
