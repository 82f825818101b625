//! Piecewise quasi-affine functions.

use super::conjunction::{Direction, Piece};
use super::relation::Relation;
use super::{Aff, Budget, Map, Result, Set, Space, floors};

/// A function given by quasi-affine expressions on each of some disjoint sets.
///
/// ```
/// use polylift::presburger::{Budget, Map};
///
/// let half: Map = "{ [i] -> [j] : i >= 0 and 0 <= i - 2j <= 1 }".parse()?;
/// let function = half.as_function(&Budget::default())?;
/// let (_, outputs) = &function.pieces()[0];
/// assert_eq!(outputs[0].evaluate(&[], &[9])?, 4);
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct PwMultiAff {
    space: Space,
    pieces: Vec<(Set, Vec<Aff>)>,
}

impl PwMultiAff {
    pub(super) fn optimum(
        relation: &Relation,
        direction: Direction,
        budget: &Budget,
    ) -> Result<Self> {
        let space = relation.space.clone();
        let domain_space =
            Space { params: space.params.clone(), domain: None, range: space.domain.clone() };
        let mut pieces = Vec::<(Set, Vec<Aff>)>::new();
        for Piece { domain, values } in relation.optimum(direction, budget)? {
            budget.charge(pieces.len())?;
            match pieces.iter_mut().find(|(_, known)| *known == values) {
                Some((set, _)) => set.0.push(domain),
                None => pieces
                    .push((Set(Relation::from_simple(domain_space.clone(), [domain])), values)),
            }
        }
        for (set, values) in &mut pieces {
            *set = set.coalesce(budget)?;
            *values = floors::shortened(values);
        }
        Ok(Self { space, pieces })
    }

    /// The space of its graph. A function of the parameters alone has the space of a set.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// Each set of inputs, with one expression of the parameters and inputs for each output.
    pub fn pieces(&self) -> &[(Set, Vec<Aff>)] {
        &self.pieces
    }

    /// Its graph. A function of the parameters alone gets the input `[]`.
    pub fn to_map(&self) -> Map {
        let pieces = self.pieces.iter().flat_map(|(set, values)| {
            set.conjunctions()
                .map(|domain| Piece { domain: domain.clone(), values: values.clone() })
        });
        Map::from_conjunctions(
            self.space.clone(),
            pieces.map(|piece| piece.graph(self.space.n_params())),
        )
    }
}
