//! Rows whose coefficients are given, so that only the shifts remain to be found.

use super::{Linear, Row};
use crate::deps::memory::Dependence;

/// Beyond this, loops no longer share their data in a cache.
const LARGEST_SHIFT: i64 = 32;

/// The least shift of `later` at which it can share a loop with `earlier`, given the dependences
/// between the two.
pub(crate) fn shift_after(earlier: &Row, later: &Row, between: &[Dependence]) -> Option<i64> {
    let both = earlier.joined(later, 0);
    let mut shift = None;
    for dependence in between.iter().filter(|dependence| dependence.is_ordering()) {
        later.get(dependence.sink)?;
        shift = shift.max(Some(-both.distance(dependence).least?));
    }
    match shift.unwrap_or(0) {
        shift if shift < -LARGEST_SHIFT => Some(0),
        shift => (shift <= LARGEST_SHIFT).then_some(shift),
    }
}

/// A valid row `m * time - space` with the least `m`, which is returned too. With `space` it bounds
/// diamond tiles, all of whose first row can start at once.
pub(crate) fn mirror(time: &Row, space: &Row, dependences: &[Dependence]) -> Option<(Row, i64)> {
    (1..=16).find_map(|m| {
        let function = |((id, t), (_, s)): ((_, &Linear), (_, &Linear))| {
            let pairs = t.coefficients.iter().zip(&s.coefficients);
            (id, Linear { coefficients: pairs.map(|(t, s)| m * t - s).collect(), shift: 0 })
        };
        let row = time.iter().zip(space.iter()).map(function).collect();
        Some((with_valid_shifts(row, dependences)?, m))
    })
}

/// Bellman and Ford's relaxation: each sink is pushed back until it is not ahead of its source.
fn with_valid_shifts(mut row: Row, dependences: &[Dependence]) -> Option<Row> {
    for _ in 0..=row.iter().count() {
        let mut is_valid = true;
        for dependence in dependences.iter().filter(|dependence| dependence.is_ordering()) {
            let least = row.distance(dependence).least?;
            if least < 0 {
                let lag = |id| if id == dependence.sink { -least } else { 0 };
                let push =
                    |(id, f): (_, &Linear)| (id, Linear { shift: f.shift + lag(id), ..f.clone() });
                row = row.iter().map(push).collect();
                is_valid = false;
            }
        }
        if is_valid {
            return Some(row);
        }
    }
    None
}
