//! Writing floors as a person would.
//!
//! A conjunction keeps one form for all floors that differ in sign and by an affine term, so that
//! they share a column: there `floor((t - i)/16)` is `-floor((i - t + 15)/16)`. A function that is
//! shown, or turned into loops, gets the shortest of those forms instead.

use crate::presburger::{Aff, Budget, Int, Result, Term};

/// The same values, with each floor in the form that makes them shortest. It gets one form in all
/// of them, so that whoever reads them can still see that it is the same.
pub(super) fn shortened(values: &[Aff], budget: &Budget) -> Result<Vec<Aff>> {
    let mut floors = Vec::from_iter(values.iter().flat_map(Aff::terms).map(|(term, _)| term));
    floors.retain(|term| matches!(term, Term::Floor(..)));
    floors.sort();
    floors.dedup();
    floors.into_iter().try_fold(values.to_vec(), |values, floor| {
        let rewrite = |form: Aff| -> Vec<Aff> {
            let replace =
                |value: &Aff| value.without(floor).plus_multiple(&value.coefficient(floor), &form);
            values.iter().map(replace).collect()
        };
        let forms = forms(floor, &values, budget)?;
        budget.charge(forms.len() * values.iter().map(|value| 1 + value.size()).sum::<usize>())?;
        let rewritten = forms.into_iter().map(rewrite);
        Ok(rewritten
            .min_by_key(|values| values.iter().map(length).sum::<usize>())
            .unwrap_or(values))
    })
}

/// Expressions that equal `floor`: it or its mirror image, alone or with some of the terms that
/// stand beside it in one of `values` moved inside.
fn forms(floor: &Term, values: &[Aff], budget: &Budget) -> Result<Vec<Aff>> {
    let Term::Floor(numerator, denominator) = floor else { return Ok(Vec::new()) };
    let numerator = shortened(std::slice::from_ref(numerator), budget)?.remove(0);
    let mirrored = Aff::constant(denominator - Int::ONE) - &numerator;
    let mut forms = Vec::new();
    for (sign, numerator) in [(Int::ONE, numerator), (Int::MINUS_ONE, mirrored)] {
        let mut wholes = vec![Aff::default()];
        for value in values {
            let factor = value.coefficient(floor) * &sign;
            if factor.is_zero() {
                continue;
            }
            let share =
                |a: &Int| if a.is_multiple_of(&factor) { a.div_floor(&factor) } else { Int::ZERO };
            let constant = Aff::constant(share(value.constant_term()));
            let with_terms = numerator.terms().iter().fold(constant.clone(), |sum, (term, _)| {
                sum.plus_multiple(&share(&value.coefficient(term)), &term.clone().into())
            });
            wholes.extend([constant, with_terms]);
        }
        wholes.dedup();
        for whole in wholes {
            let inside = numerator.clone().plus_multiple(denominator, &whole);
            forms.push((inside.floor(denominator) - whole).scale(&sign));
        }
    }
    Ok(forms)
}

/// About how hard it is to read. The weights keep `floor(-i/4)`, `floor((i + 3)/4)` and
/// `floor((i - 1)/4)` each as it is.
fn length(aff: &Aff) -> usize {
    let inside = |term: &Term| match term {
        Term::Floor(numerator, _) => {
            length(numerator)
                + 2 * usize::from(numerator.terms().iter().all(|(_, a)| a.is_negative()))
        }
        _ => 0,
    };
    let terms = aff.terms().iter().map(|(term, a)| 4 + usize::from(a.is_negative()) + inside(term));
    terms.sum::<usize>() + 3 * usize::from(!aff.constant_term().is_zero())
}
