//! Taking nested tuples apart, and nesting them in other ways.

use super::relation::Relation;
use super::{Budget, Error, Result, Space, Tuple};

/// What to keep of a tuple `[first -> second]`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    Whole,
    First,
    Second,
}

fn halves(tuple: &Tuple, operation: &str) -> Result<(Tuple, Tuple)> {
    let unwrapped = tuple.unwrapped().map(|(first, second)| (first.clone(), second.clone()));
    unwrapped.ok_or_else(|| {
        Error::SpaceMismatch(format!("{operation}: {tuple} does not wrap a relation"))
    })
}

impl Relation {
    fn map_space(&self, domain: Tuple, range: Tuple) -> Space {
        Space::map(self.space.params.clone(), domain, range)
    }

    pub fn curry(&self) -> Result<Self> {
        let (a, b) = halves(self.space.domain_tuple(), "curry")?;
        Ok(self.in_space(self.map_space(a, Tuple::wrapping(b, self.space.range_tuple().clone()))))
    }

    pub fn uncurry(&self) -> Result<Self> {
        let (b, c) = halves(self.space.range_tuple(), "uncurry")?;
        Ok(self.in_space(self.map_space(Tuple::wrapping(self.space.domain_tuple().clone(), b), c)))
    }

    pub fn zip(&self) -> Result<Self> {
        let (a, b) = halves(self.space.domain_tuple(), "zip")?;
        let (c, d) = halves(self.space.range_tuple(), "zip")?;
        // Where each of them starts afterwards.
        let (at_c, at_b, at_d) = (a.len(), a.len() + c.len(), a.len() + c.len() + b.len());
        let space = self.map_space(Tuple::wrapping(a, c), Tuple::wrapping(b, d));
        Ok(self.arrange(space, &[0..at_c, at_b..at_d, at_c..at_b, at_d..self.space.n_dims()]))
    }

    /// Projects out a half of either tuple, or of both.
    pub fn factor(
        &self,
        domain: Keep,
        range: Keep,
        operation: &str,
        budget: &Budget,
    ) -> Result<Self> {
        let mut result = self.clone();
        for (keep, is_range) in
            [(range, true), (domain, false)].into_iter().filter(|(keep, _)| *keep != Keep::Whole)
        {
            let mut space = result.space.clone();
            let (start, tuple) =
                if is_range { (space.n_in(), &mut space.range) } else { (0, &mut space.domain) };
            let (first, second) =
                halves(tuple.get_or_insert_with(|| Tuple::anonymous(0)), operation)?;
            let (kept, start, n) = match keep {
                Keep::First => (first.clone(), start + first.len(), second.len()),
                _ => (second, start, first.len()),
            };
            *tuple = Some(kept);
            result = result.project_out(space, start, n, budget)?;
        }
        Ok(result)
    }

    /// Makes either tuple, or both, flat and anonymous if it is nested.
    pub fn flatten(&self, domain: bool, range: bool) -> Self {
        let flat = |tuple: &Option<Tuple>, is_wanted: bool| match tuple {
            Some(tuple) if is_wanted && tuple.unwrapped().is_some() => {
                Some(tuple.select((0..tuple.len()).map(Some)))
            }
            _ => tuple.clone(),
        };
        let (domain, range) = (flat(&self.space.domain, domain), flat(&self.space.range, range));
        self.in_space(Space { params: self.space.params.clone(), domain, range })
    }
}

/// Methods that keep a half of nested tuples.
macro_rules! factor_methods {
    ($($(#[$doc:meta])* $name:ident: $domain:ident -> $range:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, budget: &Budget) -> Result<Self> {
            use $crate::presburger::nesting::Keep;
            let (domain, range, name) = (Keep::$domain, Keep::$range, stringify!($name));
            self.0.each_fitting(|own| own.factor(domain, range, name, budget)).map(Self)
        }
    )*};
}

/// For `Map` and `UnionMap`. A `Map` whose tuples are not nested as a method needs is an error,
/// and a union leaves such parts out.
macro_rules! nesting_methods {
    () => {
        /// `{ A -> [B -> C] }` from `{ [A -> B] -> C }`.
        ///
        /// Here, in `uncurry` and `zip` and in the factors, a union leaves out its parts of other
        /// shapes.
        pub fn curry(&self) -> Result<Self> {
            self.0.each_fitting(Relation::curry).map(Self)
        }

        /// `{ [A -> B] -> C }` from `{ A -> [B -> C] }`.
        pub fn uncurry(&self) -> Result<Self> {
            self.0.each_fitting(Relation::uncurry).map(Self)
        }

        /// `{ [A -> C] -> [B -> D] }` from `{ [A -> B] -> [C -> D] }`.
        pub fn zip(&self) -> Result<Self> {
            self.0.each_fitting(Relation::zip).map(Self)
        }

        $crate::presburger::nesting::factor_methods! {
            /// `{ A -> C }` from `{ [A -> B] -> [C -> D] }`.
            factor_domain: First -> First;
            /// `{ B -> D }` from `{ [A -> B] -> [C -> D] }`.
            factor_range: Second -> Second;
            /// `{ A -> C }` from `{ [A -> B] -> C }`.
            domain_factor_domain: First -> Whole;
            /// `{ B -> C }` from `{ [A -> B] -> C }`.
            domain_factor_range: Second -> Whole;
            /// `{ A -> B }` from `{ A -> [B -> C] }`.
            range_factor_domain: Whole -> First;
            /// `{ A -> C }` from `{ A -> [B -> C] }`.
            range_factor_range: Whole -> Second;
        }

        /// `{ [A -> B] -> C }` from `{ A -> C }` and `{ B -> C }`.
        pub fn domain_product(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.domain_product(&other.0, false, budget).map(Self)
        }

        /// Like [`domain_product`](Self::domain_product), with all inputs in one anonymous tuple.
        pub fn flat_domain_product(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.domain_product(&other.0, true, budget).map(Self)
        }

        /// The same pairs, with a nested input tuple made flat and anonymous.
        #[must_use]
        pub fn flatten_domain(&self) -> Self {
            Self(self.0.each_infallibly(|own| own.flatten(true, false)))
        }

        /// The same pairs, with a nested output tuple made flat and anonymous.
        #[must_use]
        pub fn flatten_range(&self) -> Self {
            Self(self.0.each_infallibly(|own| own.flatten(false, true)))
        }
    };
}

pub(super) use {factor_methods, nesting_methods};
