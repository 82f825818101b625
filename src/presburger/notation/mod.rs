//! isl's notation, in and out.

mod formula;
mod functions;
mod lexer;
mod parser;
mod printer;

use super::relation::Relation;
use super::union::Union;
use super::{Error, Map, Result, Set, UnionMap, UnionSet};
pub(crate) use lexer::is_keyword;
use parser::Parsed;
pub(crate) use parser::excess_length;
use std::str::FromStr;

/// A literal whose kind is not known beforehand, read as the narrowest type that holds it.
///
/// ```
/// use polylift::presburger::Literal;
///
/// assert!(matches!("{ A[i] -> B[i] }".parse(), Ok(Literal::Map(_))));
/// assert!(matches!("{ A[i]; B[] }".parse(), Ok(Literal::UnionSet(_))));
/// ```
#[derive(Clone, Debug)]
pub enum Literal {
    /// A set in one space.
    Set(Set),
    /// A relation in one space.
    Map(Map),
    /// Sets in several spaces, or `{ }`.
    UnionSet(UnionSet),
    /// Relations in several spaces.
    UnionMap(UnionMap),
}

impl Parsed {
    fn is_map(&self) -> bool {
        self.entries.first().is_some_and(|(_, first)| first.space.domain.is_some())
    }

    fn require_kind(&self, map: bool) -> Result<()> {
        match self.entries.iter().find(|(_, entry)| entry.space.domain.is_some() != map) {
            Some(&(column, _)) => {
                let message = if map {
                    "expected a relation, found a set"
                } else {
                    "expected a set, found a relation"
                };
                Err(Error::Syntax { column, message: message.into() })
            }
            None => Ok(()),
        }
    }

    /// The column of the first entry that is not in the space of the very first.
    fn second_space(&self) -> Option<usize> {
        let differs = |entry: &Relation| entry.space.tuples() != self.entries[0].1.space.tuples();
        self.entries.iter().find(|(_, entry)| differs(entry)).map(|(column, _)| *column)
    }

    fn into_relation(self, map: bool) -> Result<Relation> {
        self.require_kind(map)?;
        if let Some(column) = self.second_space() {
            return Err(Error::Syntax {
                column,
                message: "expected one space, found a second".into(),
            });
        }
        let merge = |mut all: Relation, entry: Relation| {
            all.absorb(&entry);
            all
        };
        let all = self.entries.into_iter().map(|(_, entry)| entry).reduce(merge);
        all.ok_or_else(|| Error::Syntax {
            column: self.end,
            message: "expected a tuple, to give the space".into(),
        })
    }

    fn into_union(self, map: bool) -> Result<Union> {
        self.require_kind(map)?;
        Ok(Union::new(self.params, self.entries.into_iter().map(|(_, entry)| entry).collect()))
    }
}

impl FromStr for Literal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = parser::parse(text)?;
        Ok(match (parsed.is_map(), parsed.entries.is_empty() || parsed.second_space().is_some()) {
            (false, false) => Self::Set(Set(parsed.into_relation(false)?)),
            (true, false) => Self::Map(Map(parsed.into_relation(true)?)),
            (false, true) => Self::UnionSet(UnionSet(parsed.into_union(false)?)),
            (true, true) => Self::UnionMap(UnionMap(parsed.into_union(true)?)),
        })
    }
}

macro_rules! from_str {
    ($type:ident, $convert:ident, $is_map:literal) => {
        impl FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                parser::parse(text)?.$convert($is_map).map(Self)
            }
        }
    };
}

from_str!(Set, into_relation, false);
from_str!(Map, into_relation, true);
from_str!(UnionSet, into_union, false);
from_str!(UnionMap, into_union, true);
