//! The names and shapes that tell sets apart.

use super::{Error, Result};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

/// An ordered list of parameter names.
///
/// Operations match parameters by name. They skip that work for clones of one list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Params(Arc<Vec<Box<str>>>);

impl Params {
    /// The parameters with these names, which should differ from each other.
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(Arc::new(names.into_iter().map(|name| name.as_ref().into()).collect()))
    }

    /// How many there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The name at a position.
    ///
    /// # Panics
    /// If the position is out of range, as indexing does.
    pub fn name(&self, position: usize) -> &str {
        &self.0[position]
    }

    /// The position of a name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.iter().position(|own| own == name)
    }

    /// The names in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.iter().map(|name| &**name)
    }

    /// These parameters, followed by those that only `other` has.
    #[must_use]
    pub fn merged(&self, other: &Params) -> Params {
        if self.starts_with(other) {
            self.clone()
        } else if other.starts_with(self) {
            other.clone()
        } else {
            Params::new(
                self.iter().chain(other.iter().filter(|name| self.position(name).is_none())),
            )
        }
    }

    #[inline]
    pub(super) fn starts_with(&self, prefix: &Params) -> bool {
        Arc::ptr_eq(&self.0, &prefix.0) || self.0.starts_with(&prefix.0)
    }
}

/// The shape of one side of a relation: `S[i, j]`, `[t]` or `[S[i] -> A[k]]`.
///
/// Tuples are equal if their names, lengths and nesting are. The names of dimensions serve only
/// for printing.
#[derive(Clone)]
pub struct Tuple(Arc<Shape>);

#[derive(Clone)]
struct Shape {
    name: Option<Box<str>>,
    len: usize,
    nested: Option<(Tuple, Tuple)>,
    /// May be shorter than `len`; an empty name is no name.
    dim_names: Vec<Box<str>>,
}

impl Tuple {
    /// `name[..]` with `len` dimensions.
    pub fn named(name: &str, len: usize) -> Self {
        Self::flat(Some(name), len, Vec::new())
    }

    /// `[..]` with `len` dimensions.
    pub fn anonymous(len: usize) -> Self {
        Self::flat(None, len, Vec::new())
    }

    pub(super) fn flat(name: Option<&str>, len: usize, dim_names: Vec<Box<str>>) -> Self {
        Self(Arc::new(Shape { name: name.map(Box::from), len, nested: None, dim_names }))
    }

    /// `[domain -> range]`.
    pub fn wrapping(domain: Tuple, range: Tuple) -> Self {
        let len = domain.len() + range.len();
        Self(Arc::new(Shape {
            name: None,
            len,
            nested: Some((domain, range)),
            dim_names: Vec::new(),
        }))
    }

    /// The same shape under another name.
    #[must_use]
    pub fn with_name(&self, name: &str) -> Self {
        Self(Arc::new(Shape { name: Some(name.into()), ..Shape::clone(&self.0) }))
    }

    /// The same tuple, printed with these names for its dimensions.
    #[must_use]
    pub fn with_dim_names(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let dim_names =
            names.into_iter().take(self.len()).map(|name| name.as_ref().into()).collect();
        Self(Arc::new(Shape { dim_names, ..Shape::clone(&self.0) }))
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The number of dimensions, those of nested tuples included.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether it has no dimensions.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The name of a dimension, if it has one.
    pub fn dim_name(&self, position: usize) -> Option<&str> {
        if let Some(name) = self.0.dim_names.get(position) {
            return Some(&**name).filter(|name| !name.is_empty());
        }
        let (domain, range) = self.unwrapped()?;
        match position.checked_sub(domain.len()) {
            None => domain.dim_name(position),
            Some(position) => range.dim_name(position),
        }
    }

    /// The two tuples inside `[domain -> range]`.
    pub fn unwrapped(&self) -> Option<(&Tuple, &Tuple)> {
        self.0.nested.as_ref().map(|(domain, range)| (domain, range))
    }

    /// An anonymous tuple of some of the dimensions, where `None` is a new one.
    pub(super) fn select(&self, dims: impl Iterator<Item = Option<usize>>) -> Tuple {
        let name = |dim: Option<usize>| dim.and_then(|dim| self.dim_name(dim)).unwrap_or("").into();
        let names: Vec<Box<str>> = dims.map(name).collect();
        Tuple::flat(None, names.len(), names)
    }

    #[inline]
    fn key(&self) -> (Option<&str>, usize, &Option<(Tuple, Tuple)>) {
        (self.name(), self.len(), &self.0.nested)
    }
}

impl PartialEq for Tuple {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.key() == other.key()
    }
}

impl Eq for Tuple {}

impl Ord for Tuple {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if Arc::ptr_eq(&self.0, &other.0) { Ordering::Equal } else { self.key().cmp(&other.key()) }
    }
}

impl PartialOrd for Tuple {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Tuple {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// Where a set or a relation lives: its parameters and its tuples.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Space {
    pub(super) params: Params,
    pub(super) domain: Option<Tuple>,
    pub(super) range: Option<Tuple>,
}

impl Space {
    /// The space of a set.
    pub fn set(params: Params, tuple: Tuple) -> Self {
        Self { params, domain: None, range: Some(tuple) }
    }

    /// The space of a relation.
    pub fn map(params: Params, domain: Tuple, range: Tuple) -> Self {
        Self { params, domain: Some(domain), range: Some(range) }
    }

    /// The space of a set of parameter values, `{ : }`.
    pub fn params_only(params: Params) -> Self {
        Self { params, domain: None, range: None }
    }

    /// Its parameters.
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// A relation's input tuple.
    pub fn domain(&self) -> Option<&Tuple> {
        self.domain.as_ref()
    }

    /// A relation's output tuple, or a set's only one.
    pub fn range(&self) -> Option<&Tuple> {
        self.range.as_ref()
    }

    /// The number of parameters.
    #[inline]
    pub fn n_params(&self) -> usize {
        self.params.len()
    }

    /// The number of input and output dimensions.
    #[inline]
    pub fn n_dims(&self) -> usize {
        self.n_in() + self.n_out()
    }

    #[inline]
    pub(super) fn n_in(&self) -> usize {
        self.domain.as_ref().map_or(0, Tuple::len)
    }

    #[inline]
    pub(super) fn n_out(&self) -> usize {
        self.range.as_ref().map_or(0, Tuple::len)
    }

    #[inline]
    pub(super) fn n_vars(&self) -> usize {
        self.n_params() + self.n_dims()
    }

    pub(super) fn domain_tuple(&self) -> &Tuple {
        self.domain.as_ref().unwrap_or_else(|| &NO_DIMENSIONS)
    }

    pub(super) fn range_tuple(&self) -> &Tuple {
        self.range.as_ref().unwrap_or_else(|| &NO_DIMENSIONS)
    }

    #[inline]
    pub(super) fn tuples(&self) -> (Option<&Tuple>, Option<&Tuple>) {
        (self.domain(), self.range())
    }

    pub(super) fn with_params(&self, params: Params) -> Self {
        Self { params, domain: self.domain.clone(), range: self.range.clone() }
    }

    /// Fails, naming `operation`, unless `matches`.
    #[inline]
    pub(super) fn require(&self, matches: bool, operation: &str, other: &Space) -> Result<()> {
        if matches {
            return Ok(());
        }
        Err(Error::SpaceMismatch(format!(
            "{operation}: the spaces {self} and {other} do not match"
        )))
    }

    /// Fails unless its input and output tuples are the same.
    pub(super) fn require_one_tuple(&self, operation: &str) -> Result<()> {
        if self.domain == self.range {
            return Ok(());
        }
        Err(Error::SpaceMismatch(format!("{operation}: the tuples of {self} differ")))
    }

    /// The space of the inputs, or of the parameters if this is a set's.
    pub(super) fn of_inputs(&self) -> Space {
        Space { params: self.params.clone(), domain: None, range: self.domain.clone() }
    }

    /// Fails unless the tuples are the same.
    #[inline]
    pub(super) fn require_same(&self, operation: &str, other: &Space) -> Result<()> {
        self.require(self.tuples() == other.tuples(), operation, other)
    }
}

static NO_DIMENSIONS: LazyLock<Tuple> = LazyLock::new(|| Tuple::anonymous(0));
