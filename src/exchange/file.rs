//! A schedule file in flat form, and what can be checked of it without the program.

use super::words::LoopEntry;
use crate::ir::Type;
use crate::presburger::{self, Aff, Budget, Map, Params, Set, Tuple, UnionMap};
use crate::schedule::aff_text;
use crate::scop::Array;
use crate::transform::{Basis, Error, copies};

/// The most rows that a time may have.
const MAX_TIME_ROWS: usize = 64;

pub(super) struct File {
    pub basis: Option<Basis>,
    /// Whether each entry's name gives its `Role`. If not, each statement has one entry.
    pub is_in_pieces: bool,
    /// `{ : }`
    pub context: Set,
    pub arrays: Vec<ArrayEntry>,
    pub statements: Vec<StatementEntry>,
}

pub(super) struct ArrayEntry {
    pub name: String,
    /// `None` for `*`.
    pub sizes: Vec<Option<String>>,
    /// Integers are signed here, as the formats have no signs.
    pub element: Type,
    /// It lives only while so many rows of time stay the same.
    pub local_at: Option<usize>,
}

pub(super) struct StatementEntry {
    pub name: String,
    pub domain: Option<Set>,
    /// `{ Statement[] -> Time[] }`, as written.
    pub schedule: Map,
    /// By row of its time, as far as the file describes those.
    pub loops: Vec<Option<LoopEntry>>,
    pub accesses: Vec<AccessEntry>,
    pub lists_all_accesses: bool,
}

pub(super) struct AccessEntry {
    /// Its position among the statement's accesses.
    pub number: usize,
    /// Whether the file calls it a write, if it says.
    pub writes: Option<bool>,
    /// `{ Statement[] -> Element[] }` or `{ [Statement[] -> Time[]] -> Element[] }`.
    pub relation: UnionMap,
}

impl File {
    pub fn validate(&self) -> Result<(), Error> {
        let rows = self.statements.first().map_or(0, |first| first.schedule.n_out());
        for (k, array) in self.arrays.iter().enumerate() {
            let place = format!("array {}", array.name);
            if self.arrays[..k].iter().any(|other| other.name == array.name) {
                return Err(Error::invalid(place, "it is listed twice"));
            }
            if array.local_at.is_some_and(|row| row > rows) {
                return Err(Error::invalid(
                    place,
                    format!("it is local past the {rows} dimensions of time"),
                ));
            }
        }
        for entry in &self.statements {
            let (own, other) = (entry.schedule.n_out(), &self.statements[0].name);
            return Err(entry.fault(match () {
                () if own > MAX_TIME_ROWS => {
                    format!("a time may have at most {MAX_TIME_ROWS} dimensions")
                }
                () if own != rows => {
                    format!("its time has {own} dimensions, but that of {other} has {rows}")
                }
                () if entry.loops.len() > own => {
                    format!("it has more loops than its time has dimensions, {own}")
                }
                () => continue,
            }));
        }
        Ok(())
    }
}

impl ArrayEntry {
    pub fn new<'a>(
        name: &str,
        sizes: impl IntoIterator<Item = &'a str>,
        element: &str,
        local_at: Option<usize>,
    ) -> Result<ArrayEntry, Error> {
        let fault = |cause| Error::invalid(format!("array {name}"), cause);
        let Some(&(_, element)) = TYPES.iter().find(|known| known.0 == element) else {
            let known = TYPES.map(|known| known.0).join(", ");
            return Err(fault(format!("the type {element:?} is none of {known}")));
        };
        let size = |size: &str| match size.parse::<i128>().is_ok_and(|size| size < 1) {
            true => Err(fault(format!("its size {size} is below 1"))),
            false => Ok((size != "*").then(|| size.to_owned())),
        };
        let sizes = sizes.into_iter().map(str::trim).map(size).collect::<Result<_, _>>()?;
        Ok(ArrayEntry { name: name.into(), sizes, element, local_at })
    }
}

impl StatementEntry {
    pub fn place(&self) -> String {
        format!("statement {}", self.name)
    }

    /// The names that its domain gives its dimensions.
    pub fn dim_names(&self) -> impl Iterator<Item = Option<&str>> {
        self.domain.iter().flat_map(|own| (0..own.n_dims()).map(|dim| own.tuple().dim_name(dim)))
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid(self.place(), cause)
    }

    /// The schedule as written, in the space of `domain`.
    pub fn schedule_for(&self, domain: &Set) -> Result<Map, Error> {
        let (found, wanted) = (self.schedule.n_in(), domain.n_dims());
        if found != wanted {
            return Err(
                self.fault(format!("it has {wanted} dimensions, but its schedule takes {found}"))
            );
        }
        let time = Tuple::anonymous(self.schedule.n_out());
        Ok(self
            .schedule
            .with_tuples(domain.tuple().clone(), time)?
            .align_params(domain.parameters()))
    }

    /// The schedule on `domain`, if within `context` it gives each instance finitely many times.
    /// Only an instance that the entry's own domain leaves out may have none.
    pub fn schedule_on(&self, domain: &Set, context: &Set, budget: &Budget) -> Result<Map, Error> {
        let schedule = self.schedule_for(domain)?;
        let schedule = schedule.intersect_domain(domain, budget)?;
        let in_context = schedule.intersect_params(context, budget)?;
        if !copies::is_finite(&in_context, budget)? {
            return Err(self.fault("its schedule runs an instance an unbounded number of times"));
        }
        let wanted = domain.intersect_params(context, budget)?;
        let mut missing = wanted.subtract(&schedule.domain(budget)?, budget)?;
        if let Some(listed) = self.domain.as_ref().filter(|own| own.n_dims() == domain.n_dims()) {
            missing = missing.intersect(&listed.with_tuple(domain.tuple().clone())?, budget)?;
        }
        if let Some(instance) = describe_sample(&missing, budget)? {
            let cause = format!("its schedule leaves an instance unscheduled: {instance}");
            return Err(self.fault(cause));
        }
        let is_finite = copies::is_finite(&schedule, budget)?;
        Ok(if is_finite { schedule } else { in_context })
    }
}

/// A point of a set in words, such as `S0[3] with n = 4`.
pub(super) fn describe_sample(set: &Set, budget: &Budget) -> presburger::Result<Option<String>> {
    let Some(point) = crate::deps::legality::small_point(set, budget)? else {
        return Ok(None);
    };
    let coordinates: Vec<_> = point.coordinates().iter().map(|c| c.to_string()).collect();
    let name = set.tuple().name().unwrap_or_default();
    let mut text = format!("{name}[{}]", coordinates.join(", "));
    for (k, (name, value)) in set.parameters().iter().zip(point.params()).enumerate() {
        text += &format!("{} {name} = {value}", if k == 0 { " with" } else { "," });
    }
    Ok(Some(text))
}

pub(super) fn required<T>(place: &str, key: &str, value: Option<T>) -> Result<T, Error> {
    value.ok_or_else(|| Error::invalid(place, format!("the key \"{key}\" is missing")))
}

const TYPES: [(&str, Type); 7] = [
    ("double", Type::F64),
    ("float", Type::F32),
    ("i64", Type::I64),
    ("i32", Type::I32),
    ("i16", Type::I16),
    ("i8", Type::I8),
    ("i1", Type::Bool),
];

/// The format's name for a type.
pub(super) fn type_name(ty: Type) -> &'static str {
    let is_like = |other: Type| {
        other == ty || (other.is_integer() && ty.is_integer() && other.bytes() == ty.bytes())
    };
    let known = TYPES.iter().find(|known| is_like(known.1));
    known.expect("each type has a name in the format").0
}

/// An array's sizes in isl notation, with `*` for an unknown one.
pub(super) fn size_texts(array: &Array, params: &Params) -> Vec<String> {
    let text =
        |size: &Option<Aff>| size.as_ref().map_or("*".into(), |size| aff_text(size, params, &[]));
    array.extents.iter().map(text).collect()
}
