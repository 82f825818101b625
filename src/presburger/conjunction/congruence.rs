//! The stride that equalities impose on a variable.

use super::Conjunction;
use crate::presburger::arith::{Int, Matrix, row};
use crate::presburger::{Aff, Budget, Result};

impl Conjunction {
    /// `(stride, offset)` such that the equalities imply `var = offset` modulo a stride of at
    /// least 2. The offset uses only earlier variables.
    pub(crate) fn stride(
        &self,
        var: usize,
        n_params: usize,
        budget: &Budget,
    ) -> Result<Option<(Int, Aff)>> {
        if !self.equalities.uses(1 + var) {
            return Ok(None);
        }
        let rows = || Matrix::new(self.width());
        let lattice = Self {
            n_vars: var + 1,
            equalities: self.equalities.clone(),
            inequalities: rows(),
            definitions: rows(),
        };
        lattice.charge(budget)?;
        let Some(lattice) = lattice.simplified() else {
            return Ok(None);
        };
        let (mut stride, mut offset) = (Int::ONE, Aff::default());
        for equality in lattice.equalities().filter(|equality| !equality[1 + var].is_zero()) {
            let Some(local) = row::last_variable(equality).filter(|&j| j > 1 + var) else {
                continue;
            };
            // From `a * var + rest = 0` modulo `modulus`, where `common` divides `rest`.
            let modulus = equality[local].abs();
            let (common, inverse, _) = equality[1 + var].bezout(&modulus);
            let own_stride = modulus.div_floor(&common);
            let own_offset =
                Aff::from_row(&equality[..=var], n_params).floor(&common).scale(&-inverse);
            // The Chinese remainder theorem.
            let (shared, x, y) = stride.bezout(&own_stride);
            offset = offset.scale(&(y * own_stride.div_floor(&shared)))
                + own_offset.scale(&(x * stride.div_floor(&shared)));
            stride = stride.lcm(&own_stride);
        }
        let mut reduced = Aff::constant(offset.constant_term().mod_floor(&stride));
        for (term, a) in offset.terms() {
            reduced = reduced
                .plus_multiple(&(a - a.div_nearest(&stride) * &stride), &term.clone().into());
        }
        Ok((!stride.is_one()).then_some((stride, reduced)))
    }
}
