//! Adding, moving and removing parameters and dimensions.

use super::conjunction::{Conjunction, Positions};
use super::relation::Relation;
use super::{Aff, Budget, Constraint, Error, Params, Result, Space, Tuple};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// The most dimensions that one call adds.
const MAX_NEW_DIMS: usize = 1000;

/// A group of variables in a [`Space`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DimType {
    /// The parameters.
    Param,
    /// The inputs of a relation or a function.
    In,
    /// The outputs of a relation, or the dimensions of a set.
    Out,
}

/// Another space, and the place there of each old variable. Those past its end are projected out.
pub(super) struct Rearrangement {
    pub space: Space,
    pub position: Positions,
    pub n_hidden: usize,
}

impl Rearrangement {
    fn moved(&self, piece: &Conjunction) -> Conjunction {
        Conjunction::assemble(self.space.n_vars(), self.n_hidden, &[(piece, &self.position)])
    }
}

/// For each [`DimType`], the old variables that it is to have, where `None` is a new one.
type Groups = [SmallVec<[Option<usize>; 16]>; 3];

/// Fails unless `n` dimensions from `first` lie among `len`.
pub(super) fn check_range(first: usize, n: usize, len: usize) -> Result<()> {
    if first.checked_add(n).is_some_and(|end| end <= len) {
        return Ok(());
    }
    Err(Error::InvalidArgument(format!(
        "{n} dimensions from position {first} do not lie in a tuple of {len}"
    )))
}

impl Space {
    /// The number of variables of a kind.
    pub fn dim(&self, kind: DimType) -> usize {
        self.group(kind).len()
    }

    /// The name of a parameter or a dimension, if it is there and has one.
    pub fn dim_name(&self, kind: DimType, position: usize) -> Option<&str> {
        self.group(kind).nth(position).and_then(|var| self.name_of(var))
    }

    fn group(&self, kind: DimType) -> Range<usize> {
        let (inputs, outputs) = (self.n_params(), self.n_params() + self.n_in());
        match kind {
            DimType::Param => 0..inputs,
            DimType::In => inputs..outputs,
            DimType::Out => outputs..self.n_vars(),
        }
    }

    pub(super) fn variables(&self, kind: DimType, first: usize, n: usize) -> Result<Range<usize>> {
        let group = self.group(kind);
        check_range(first, n, group.len())?;
        Ok(group.start + first..group.start + first + n)
    }

    fn name_of(&self, var: usize) -> Option<&str> {
        let Some(dim) = var.checked_sub(self.n_params()) else {
            return Some(self.params.name(var));
        };
        match dim.checked_sub(self.n_in()) {
            None => self.domain_tuple().dim_name(dim),
            Some(output) => self.range_tuple().dim_name(output),
        }
    }

    /// Variable `var` as an expression.
    pub(super) fn aff_of(&self, var: usize) -> Aff {
        var.checked_sub(self.n_params()).map_or_else(|| Aff::param(var), Aff::dim)
    }

    pub(super) fn inserting(&self, kind: DimType, at: usize, n: usize) -> Result<Rearrangement> {
        self.variables(kind, at, 0)?;
        if n > MAX_NEW_DIMS {
            return Err(Error::InvalidArgument(format!("more than {MAX_NEW_DIMS} new dimensions")));
        }
        self.regrouped(&[kind], |groups| {
            groups[kind as usize].insert_many(at, std::iter::repeat_n(None, n))
        })
    }

    pub(super) fn removing(&self, kind: DimType, first: usize, n: usize) -> Result<Rearrangement> {
        self.variables(kind, first, n)?;
        self.regrouped(&[kind], |groups| drop(groups[kind as usize].drain(first..first + n)))
    }

    /// `at` is a position among the variables that stay.
    pub(super) fn moving(
        &self,
        to: DimType,
        at: usize,
        from: DimType,
        first: usize,
        n: usize,
    ) -> Result<Rearrangement> {
        let moved = self.variables(from, first, n)?;
        check_range(at, 0, self.dim(to) - if to == from { n } else { 0 })?;
        self.regrouped(&[to, from], |groups| {
            groups[from as usize].drain(first..first + n);
            groups[to as usize].insert_many(at, moved.map(Some));
        })
    }

    /// The space after `edit`, in which the tuples that are `changed` are anonymous.
    fn regrouped(
        &self,
        changed: &[DimType],
        edit: impl FnOnce(&mut Groups),
    ) -> Result<Rearrangement> {
        let mut groups = [DimType::Param, DimType::In, DimType::Out]
            .map(|kind| self.group(kind).map(Some).collect());
        edit(&mut groups);
        let mut space = self.clone();
        for &kind in changed {
            let names = groups[kind as usize]
                .iter()
                .map(|var| var.and_then(|var| self.name_of(var)).unwrap_or(""));
            let tuple =
                || Some(Tuple::flat(None, names.len(), names.clone().map(Box::from).collect()));
            match kind {
                DimType::Param => space.params = distinct(Params::new(names))?,
                DimType::In if self.domain.is_none() => {
                    return Err(Error::InvalidArgument("a set has no inputs".into()));
                }
                DimType::In => space.domain = tuple(),
                DimType::Out => space.range = tuple(),
            }
        }
        let mut kept = SmallVec::<[Option<usize>; 32]>::from_elem(None, self.n_vars());
        for (new, old) in groups.iter().flatten().enumerate() {
            old.inspect(|&old| kept[old] = Some(new));
        }
        let mut hidden = space.n_vars()..;
        let position = kept.iter().filter_map(|new| new.or_else(|| hidden.next())).collect();
        Ok(Rearrangement { n_hidden: hidden.start - space.n_vars(), space, position })
    }
}

fn distinct(params: Params) -> Result<Params> {
    let is_bad = |&(i, name): &(usize, &str)| name.is_empty() || params.position(name) != Some(i);
    let problem = params.iter().enumerate().find(is_bad).map(|(_, name)| match name {
        "" => "a dimension without a name cannot be a parameter".into(),
        name => format!("there is already a parameter {name}"),
    });
    problem.map_or(Ok(params), |problem| Err(Error::InvalidArgument(problem)))
}

impl Relation {
    pub fn rearranged(&self, how: &Rearrangement, budget: &Budget) -> Result<Self> {
        let mut result = Self::empty(how.space.clone());
        self.iter().try_for_each(|piece| result.push_projected(how.moved(piece), budget))?;
        Ok(result)
    }

    /// The same, where no variable that is lost has a constraint.
    pub fn relabelled(&self, how: &Rearrangement) -> Self {
        let (space, moved) = (how.space.clone(), self.iter().map(|piece| how.moved(piece)));
        if how.n_hidden == 0 && how.position.is_sorted() {
            return Self::from_simple(space, moved);
        }
        Self::new(space, moved)
    }

    /// Projects out all outputs but one.
    pub fn one_output(&self, position: usize, budget: &Budget) -> Result<Self> {
        self.space.variables(DimType::Out, position, 1)?;
        let keep = |groups: &mut Groups| {
            groups[DimType::Out as usize] = smallvec![groups[DimType::Out as usize][position]]
        };
        self.rearranged(&self.space.regrouped(&[DimType::Out], keep)?, budget)
    }

    pub fn eliminate(&self, vars: Range<usize>, budget: &Budget) -> Result<Self> {
        self.edit(self.space.clone(), |piece| {
            piece
                .project_out(vars.start, vars.len(), budget)
                .map(|()| piece.insert_vars(vars.start, vars.len()))
        })
    }

    pub fn involves(&self, mut vars: Range<usize>) -> bool {
        vars.any(|var| self.iter().any(|piece| piece.involves(var)))
    }

    /// Adds `constraint(variable, value)`.
    pub fn bound(
        &self,
        kind: DimType,
        position: usize,
        constraint: fn(Aff, Aff) -> Constraint,
        value: Aff,
    ) -> Result<Self> {
        let var = self.space.variables(kind, position, 1)?.start;
        self.constrain(&[constraint(self.space.aff_of(var), value)])
    }
}

pub(super) fn still_in_use() -> Error {
    Error::InvalidArgument("a dimension that is in use cannot be dropped".into())
}

macro_rules! kind_of {
    () => {
        DimType::Out
    };
    ($kind:ident) => {
        $kind
    };
}

/// For `Map`, whose methods take the `$kind` of variable, and for `Set`, whose methods mean its
/// own dimensions.
macro_rules! dimension_methods {
    ($($kind:ident, $other_kind:ident)?) => {
        /// Removes `n` dimensions from `first`, keeping the points that have some value for them.
        /// The tuple becomes anonymous.
        pub fn project_out(
            &self, $($kind: DimType,)? first: usize, n: usize, budget: &Budget,
        ) -> Result<Self> {
            let how = self.space().removing(kind_of!($($kind)?), first, n)?;
            self.0.rearranged(&how, budget).map(Self)
        }

        /// Lets `n` dimensions from `first` take any value.
        pub fn eliminate(
            &self, $($kind: DimType,)? first: usize, n: usize, budget: &Budget,
        ) -> Result<Self> {
            let vars = self.space().variables(kind_of!($($kind)?), first, n)?;
            self.0.eliminate(vars, budget).map(Self)
        }

        /// Adds `n` unconstrained dimensions before position `at`. The tuple becomes anonymous.
        /// Parameters need names, and [`align_params`](Self::align_params) adds those.
        pub fn insert_dims(&self, $($kind: DimType,)? at: usize, n: usize) -> Result<Self> {
            let how = self.space().inserting(kind_of!($($kind)?), at, n)?;
            Ok(Self(self.0.relabelled(&how)))
        }

        /// Adds `n` unconstrained last dimensions. The tuple becomes anonymous.
        pub fn add_dims(&self, $($kind: DimType,)? n: usize) -> Result<Self> {
            self.insert_dims($($kind,)? self.space().dim(kind_of!($($kind)?)), n)
        }

        /// Removes `n` dimensions from `first`, and fails if it [involves](Self::involves_dims)
        /// them. The tuple becomes anonymous.
        pub fn drop_dims(&self, $($kind: DimType,)? first: usize, n: usize) -> Result<Self> {
            if self.involves_dims($($kind,)? first, n)? {
                return Err($crate::presburger::dimensions::still_in_use());
            }
            let how = self.space().removing(kind_of!($($kind)?), first, n)?;
            Ok(Self(self.0.relabelled(&how)))
        }

        /// Moves `n` variables from position `first` of `from` to position `at` of `to`. Tuples
        /// that change become anonymous. A dimension that becomes a parameter must have a name.
        pub fn move_dims(
            &self, to: DimType, at: usize, from: DimType, first: usize, n: usize,
        ) -> Result<Self> {
            Ok(Self(self.0.relabelled(&self.space().moving(to, at, from, first, n)?)))
        }

        /// Whether a constraint mentions one of `n` dimensions from `first`.
        pub fn involves_dims(&self, $($kind: DimType,)? first: usize, n: usize) -> Result<bool> {
            Ok(self.0.involves(self.space().variables(kind_of!($($kind)?), first, n)?))
        }

        /// The points at which a dimension has this value.
        pub fn fix_dim(&self, $($kind: DimType,)? position: usize, value: i64) -> Result<Self> {
            let var = self.space().variables(kind_of!($($kind)?), position, 1)?.start;
            Ok(Self(self.0.fix_var(var, value)))
        }

        /// The points at which a dimension is at least `value`.
        pub fn lower_bound(&self, $($kind: DimType,)? position: usize, value: i64) -> Result<Self> {
            let kind = kind_of!($($kind)?);
            self.0.bound(kind, position, Constraint::ge, Aff::constant(value)).map(Self)
        }

        /// The points at which a dimension is at most `value`.
        pub fn upper_bound(&self, $($kind: DimType,)? position: usize, value: i64) -> Result<Self> {
            let kind = kind_of!($($kind)?);
            self.0.bound(kind, position, Constraint::le, Aff::constant(value)).map(Self)
        }

        /// The points at which two dimensions are equal.
        pub fn equate(
            &self, $($kind: DimType,)? position: usize, $($other_kind: DimType,)? other: usize,
        ) -> Result<Self> {
            let other = self.space().variables(kind_of!($($other_kind)?), other, 1)?.start;
            let kind = kind_of!($($kind)?);
            self.0.bound(kind, position, Constraint::eq, self.space().aff_of(other)).map(Self)
        }
    };
}

pub(super) use {dimension_methods, kind_of};
