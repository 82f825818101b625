//! Why a transformation is wrong, shown on one run of the program.

use std::fmt;

use crate::presburger::{Aff, Budget, Constraint, Point, Result, Set};

/// Values of the parameters for which a transformed program goes wrong, and how it does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Witness {
    /// Each parameter's name and value.
    pub parameters: Vec<(String, i64)>,
    /// What goes wrong.
    pub fault: Fault,
}

/// One execution of a statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Instance {
    /// The statement's name. Those of a function are `S0`, `S1`, ... in source order.
    pub statement: String,
    /// The values of its dimensions in the source.
    pub coordinates: Vec<i64>,
    /// When the new schedule runs the copy in question. Empty if no one copy is meant.
    pub time: Vec<i64>,
}

/// One element of an array, or a scalar.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The array's name.
    pub array: String,
    /// One for each of its dimensions.
    pub subscripts: Vec<i64>,
}

/// Where a value comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Source {
    /// It was in this element before the loops began.
    Initial(Location),
    /// This instance computes it.
    Written(Instance),
}

/// The ways in which a transformed program can differ from the original.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// A read, or the code after the loops, sees another value than it should.
    #[non_exhaustive]
    WrongValue {
        /// The instance that reads, or `None` for the code after the loops.
        reader: Option<Instance>,
        /// What it reads.
        element: Location,
        /// The value that it sees in the original.
        expected: Source,
        /// The value that it would see.
        found: Source,
    },
    /// A reduction's result holds a term another number of times than it should.
    #[non_exhaustive]
    WrongTerms {
        /// The instance that reads the result, or `None` for the code after the loops.
        reader: Option<Instance>,
        /// What it reads.
        element: Location,
        /// The instance that adds the term.
        term: Instance,
        /// How often the original's result holds the term: 0 or 1.
        expected: u8,
        /// How often it would: 0, 1, or 2 for more than once.
        found: u8,
    },
    /// Two instances that touch one element, one of them writing it, may not run as planned.
    #[non_exhaustive]
    Conflict {
        /// What is wrong with their order.
        kind: ConflictKind,
        /// The one that should run first.
        first: Instance,
        /// The other.
        second: Instance,
        /// What both touch.
        element: Location,
    },
    /// An element that the original leaves alone is written.
    StrayWrite(Instance, Location),
    /// An access was moved, though which elements it touches, or in what order, depends on data.
    MovedAccess(Instance, Location),
    /// An instance that has the host write, or writes unknown elements, runs more than once.
    Repeated(Instance),
    /// An instance that has the host write, or writes unknown elements, never runs.
    Dropped(Instance),
    /// An instance runs that the original does not have.
    Invented(Instance),
    /// An access lies outside the extents of a temporary array.
    OutOfBounds(Instance, Location),
}

/// What is wrong with the order of two dependent instances.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConflictKind {
    /// They have the same time.
    SameTime,
    /// They change places, and the elements written depend on data.
    Reversed,
    /// The loop with this name would run them on different threads.
    Threads(String),
    /// The loop with this name runs in vectors or interleaved, which would reorder them.
    Lockstep(String),
    /// The nest of the loop with this name would be blocked as a product, which may reorder them.
    Product(String),
    /// The loop with this name would keep the first one's term in a partial result until it ends.
    Delayed(String),
}

impl Fault {
    /// The instances that it names, each with its part in what goes wrong, such as `reader`.
    pub fn instances(&self) -> Vec<(&'static str, Instance)> {
        let mut copy = self.clone();
        copy.instances_mut().into_iter().map(|(role, own)| (role, own.clone())).collect()
    }

    pub(crate) fn instances_mut(&mut self) -> Vec<(&'static str, &mut Instance)> {
        fn writer(source: &mut Source) -> Option<&mut Instance> {
            match source {
                Source::Written(instance) => Some(instance),
                Source::Initial(_) => None,
            }
        }
        let all = match self {
            Fault::WrongValue { reader, expected, found, .. } => vec![
                ("reader", reader.as_mut()),
                ("expected writer", writer(expected)),
                ("found writer", writer(found)),
            ],
            Fault::WrongTerms { reader, term, .. } => {
                vec![("reader", reader.as_mut()), ("term", Some(term))]
            }
            Fault::Conflict { first, second, .. } => {
                vec![("first", Some(first)), ("second", Some(second))]
            }
            Fault::StrayWrite(instance, _)
            | Fault::MovedAccess(instance, _)
            | Fault::OutOfBounds(instance, _)
            | Fault::Repeated(instance)
            | Fault::Dropped(instance)
            | Fault::Invented(instance) => vec![("instance", Some(instance))],
        };
        all.into_iter().filter_map(|(role, instance)| Some((role, instance?))).collect()
    }

    /// The element that it concerns, if there is one.
    pub fn element(&self) -> Option<&Location> {
        match self {
            Fault::WrongValue { element, .. }
            | Fault::WrongTerms { element, .. }
            | Fault::Conflict { element, .. }
            | Fault::StrayWrite(_, element)
            | Fault::MovedAccess(_, element)
            | Fault::OutOfBounds(_, element) => Some(element),
            Fault::Repeated(_) | Fault::Dropped(_) | Fault::Invented(_) => None,
        }
    }

    /// The name of its variant in lower case, such as `wrong_value`.
    pub fn name(&self) -> &'static str {
        match self {
            Fault::WrongValue { .. } => "wrong_value",
            Fault::WrongTerms { .. } => "wrong_terms",
            Fault::Conflict { .. } => "conflict",
            Fault::StrayWrite(..) => "stray_write",
            Fault::MovedAccess(..) => "moved_access",
            Fault::Repeated(_) => "repeated",
            Fault::Dropped(_) => "dropped",
            Fault::Invented(_) => "invented",
            Fault::OutOfBounds(..) => "out_of_bounds",
        }
    }
}

/// A point of `set`, with parameters small enough to follow by hand if it has such points.
pub(crate) fn small_point(set: &Set, budget: &Budget) -> Result<Option<Point>> {
    if set.is_empty(budget)? {
        return Ok(None);
    }
    for limit in [1, 2, 3, 4, 6, 8, 16, 40, 80, 300, 5000] {
        let params = (0..set.parameters().len()).map(Aff::param);
        let bounds = params.flat_map(|p| [Aff::constant(limit) - &p, p]);
        let bounds: Vec<_> = bounds.map(Constraint::NonNegative).collect();
        if let Some(point) = set.constrain(&bounds)?.sample(budget)? {
            return Ok(Some(point));
        }
    }
    set.sample(budget)
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", self.statement, self.coordinates)?;
        if !self.time.is_empty() {
            write!(f, " (at time {:?})", self.time)?;
        }
        Ok(())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.array)?;
        self.subscripts.iter().try_for_each(|s| write!(f, "[{s}]"))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::Initial(element) => write!(f, "the initial contents of {element}"),
            Source::Written(writer) => write!(f, "the value written by {writer}"),
        }
    }
}

impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut opening = "with ";
        for (name, value) in &self.parameters {
            write!(f, "{opening}{name} = {value}, ")?;
            opening = "";
        }
        self.fault.fmt(f)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seen = |reader: &Option<Instance>, element| match reader {
            Some(reader) => format!("{reader} would read from {element}"),
            None => format!("{element} would end with"),
        };
        let unique = "has effects, may trap or writes elements that depend on data";
        match self {
            Fault::WrongValue { reader, element, expected, found } => {
                write!(f, "{} {found} instead of {expected}", seen(reader, element))
            }
            Fault::WrongTerms { reader, element, term, found, .. } => {
                let seen = seen(reader, element);
                match found {
                    0 => write!(f, "{seen} a reduction that lacks the term of {term}"),
                    1 => write!(f, "{seen} a reduction with a foreign term, that of {term}"),
                    _ => write!(f, "{seen} a reduction with the term of {term} twice"),
                }
            }
            Fault::Conflict { kind, first, second, element } => {
                write!(f, "{first} and {second} both touch {element}, ")?;
                write!(f, "at least one of them writing it, but {kind}")
            }
            Fault::StrayWrite(writer, element) => {
                write!(f, "{writer} would write {element}, which must not change")
            }
            Fault::MovedAccess(instance, element) => write!(
                f,
                "the access of {instance} to {element} cannot move, \
                 because what that statement or array holds depends on data"
            ),
            Fault::Repeated(instance) => write!(f, "{instance} {unique}, but would run twice"),
            Fault::Dropped(instance) => write!(f, "{instance} {unique}, but would not run"),
            Fault::Invented(instance) => write!(f, "{instance} would run, but should not"),
            Fault::OutOfBounds(instance, element) => {
                write!(f, "{instance} would touch {element}, which does not exist")
            }
        }
    }
}

impl fmt::Display for ConflictKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ConflictKind::SameTime => write!(f, "they would run at the same time"),
            ConflictKind::Reversed => write!(f, "they would change places"),
            ConflictKind::Threads(name) => {
                write!(f, "loop {name} would run them on different threads")
            }
            ConflictKind::Lockstep(name) => {
                write!(f, "iterations of loop {name} in lockstep would reorder them")
            }
            ConflictKind::Delayed(name) => {
                write!(f, "loop {name} would hold back the first one's term until it ends")
            }
            ConflictKind::Product(name) => {
                write!(f, "blocking loop {name} as a product might reorder them")
            }
        }
    }
}
