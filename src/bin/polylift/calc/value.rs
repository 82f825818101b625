//! What an expression can be, and what each can stand for as an argument.

use polylift::presburger::{
    Budget, DimType, Error, Extremum, Int, Literal, Map, PwAff, PwMultiAff, PwQPolynomial, Result,
    Set, Space, UnionMap, UnionPwMultiAff, UnionPwQPolynomial, UnionSet,
};
use std::fmt;

#[derive(Clone)]
pub enum Value {
    /// A union drops a space in which it is empty, so a literal's one space is kept beside it.
    Sets(UnionSet, Option<Space>),
    Maps(UnionMap, Option<Space>),
    Truth(bool),
    Number(Int),
    Function(PwMultiAff),
    Functions(UnionPwMultiAff),
    Polynomial(PwQPolynomial),
    /// A name that is not bound, which some operations take as it is.
    Word(String),
    /// A result that no operation takes.
    Text(String),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sets(sets, Some(space)) if sets.is_obviously_empty() => {
                Set::empty(space.clone()).fmt(f)
            }
            Self::Maps(maps, Some(space)) if maps.is_obviously_empty() => {
                Map::empty(space.clone()).fmt(f)
            }
            Self::Sets(sets, _) => sets.fmt(f),
            Self::Maps(maps, _) => maps.fmt(f),
            Self::Truth(truth) => truth.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Function(function) => function.fmt(f),
            Self::Functions(functions) => functions.fmt(f),
            Self::Polynomial(polynomial) => polynomial.fmt(f),
            Self::Word(text) | Self::Text(text) => text.fmt(f),
        }
    }
}

macro_rules! values {
    ($($type:ty => |$it:ident| $value:expr,)*) => {$(
        impl From<$type> for Value {
            fn from($it: $type) -> Self {
                $value
            }
        }
    )*};
}

values! {
    UnionSet => |sets| Self::Sets(sets, None),
    UnionMap => |maps| Self::Maps(maps, None),
    Set => |set| { let space = set.space().clone(); Self::Sets(set.into(), Some(space)) },
    Map => |map| { let space = map.space().clone(); Self::Maps(map.into(), Some(space)) },
    Literal => |literal| match literal {
        Literal::Set(set) => set.into(),
        Literal::Map(map) => map.into(),
        Literal::UnionSet(sets) => sets.into(),
        Literal::UnionMap(maps) => maps.into(),
    },
    bool => |truth| Self::Truth(truth),
    Int => |number| Self::Number(number),
    usize => |number| Self::Number(number.into()),
    PwAff => |function| match (function.domain_space(), function.pieces()) {
        (space, [(_, value)]) if space.range().is_none() && space.params().is_empty() =>
            value.constant_term().clone().into(),
        _ => Self::Function(function.into()),
    },
    PwMultiAff => |function| Self::Function(function),
    UnionPwMultiAff => |functions| Self::Functions(functions),
    PwQPolynomial => |polynomial| Self::Polynomial(polynomial),
    UnionPwQPolynomial => |union| match union.parts() {
        [only] => only.clone().into(),
        _ => Self::Text(union.to_string()),
    },
}

pub fn wrong(message: impl Into<String>) -> Error {
    Error::InvalidArgument(message.into())
}

impl Value {
    /// A least or greatest value, as isl prints it.
    pub fn extremum(extremum: Extremum, unbounded: &str) -> Value {
        match extremum {
            Extremum::Value(value) => value.into(),
            Extremum::Unbounded => Value::Text(unbounded.into()),
            Extremum::Empty => Value::Text("NaN".into()),
        }
    }

    /// The one space of a set or relation.
    pub fn space(&self) -> Option<&Space> {
        match self {
            Self::Sets(sets, _) if sets.sets().len() == 1 => sets.sets().next().map(Set::space),
            Self::Maps(maps, _) if maps.maps().len() == 1 => maps.maps().next().map(Map::space),
            Self::Sets(_, space) | Self::Maps(_, space) => space.as_ref(),
            _ => None,
        }
    }

    /// Whether `+` and `<` mean arithmetic on it, and not union and inclusion.
    pub fn is_arithmetic(&self) -> bool {
        matches!(
            self,
            Self::Number(_) | Self::Function(_) | Self::Functions(_) | Self::Polynomial(_)
        )
    }

    /// What it is, for an error.
    pub fn kind(&self) -> &str {
        match self {
            Self::Sets(..) if self.space().is_some() => Set::KIND,
            Self::Maps(..) if self.space().is_some() => Map::KIND,
            Self::Sets(..) => UnionSet::KIND,
            Self::Maps(..) => UnionMap::KIND,
            Self::Truth(_) => "truth",
            Self::Number(_) => Int::KIND,
            Self::Function(_) => PwMultiAff::KIND,
            Self::Functions(_) => UnionPwMultiAff::KIND,
            Self::Polynomial(_) => PwQPolynomial::KIND,
            Self::Word(word) => word,
            Self::Text(_) => "text",
        }
    }
}

/// A type that operations take.
pub trait Argument: Sized {
    /// Its name in `help` and in errors.
    const KIND: &str;

    /// `None` if the value is of another kind.
    fn of(value: &Value, budget: &Budget) -> Result<Option<Self>>;
}

macro_rules! arguments {
    (
        $budget:ident;
        $($type:ty: $kind:literal { $($pattern:pat $(if $guard:expr)? => $result:expr,)+ })*
    ) => {$(
        impl Argument for $type {
            const KIND: &str = $kind;

            #[allow(unused_variables, reason = "only some conversions take work")]
            fn of(value: &Value, $budget: &Budget) -> Result<Option<Self>> {
                Ok(match value {
                    $($pattern $(if $guard)? => $result,)+
                    _ => None,
                })
            }
        }
    )*};
}

/// Values that are of this kind already, for operations that treat their graphs otherwise.
pub struct Function(pub PwMultiAff);
pub struct Functions(pub UnionPwMultiAff);
pub struct Polynomial(pub PwQPolynomial);

fn only<T>(mut items: impl ExactSizeIterator<Item = T>) -> Option<T> {
    (items.len() == 1).then(|| items.next()).flatten()
}

// A function stands for its graph, a single-valued graph for its function, and a number for a
// constant function. `{ }` is as much a relation as a set.
arguments! { budget;
    Set: "set" {
        Value::Sets(sets, Some(space)) if sets.is_obviously_empty() =>
            Some(Set::empty(space.clone())),
        Value::Sets(sets, _) => only(sets.sets()).cloned(),
        Value::Function(function) if function.space().domain().is_none() =>
            Some(function.range(budget)?),
    }
    Map: "relation" {
        Value::Maps(maps, Some(space)) if maps.is_obviously_empty() =>
            Some(Map::empty(space.clone())),
        Value::Maps(maps, _) => only(maps.maps()).cloned(),
        Value::Function(function) if function.space().domain().is_some() => Some(function.to_map()),
        Value::Functions(functions) => only(functions.functions().iter()).map(PwMultiAff::to_map),
    }
    UnionSet: "sets" {
        Value::Sets(sets, _) => Some(sets.clone()),
        function @ Value::Function(_) => Set::of(function, budget)?.map(Self::from),
    }
    UnionMap: "relations" {
        Value::Maps(maps, _) => Some(maps.clone()),
        Value::Sets(sets, None) if sets.is_obviously_empty() =>
            Some(UnionMap::empty(sets.parameters().clone())),
        function @ Value::Function(_) => Map::of(function, budget)?.map(Self::from),
        Value::Functions(functions) => Some(functions.to_union_map()),
    }
    PwMultiAff: "function" {
        Value::Function(function) => Some(function.clone()),
        Value::Number(number) => Some(PwAff::constant(number).into()),
        sets @ Value::Sets(..) =>
            Set::of(sets, budget)?.map(|set| set.as_function(budget)).transpose()?,
        maps @ (Value::Maps(..) | Value::Functions(_)) =>
            Map::of(maps, budget)?.map(|map| map.as_function(budget)).transpose()?,
    }
    UnionPwMultiAff: "functions" {
        Value::Functions(functions) => Some(functions.clone()),
        maps @ (Value::Maps(..) | Value::Function(_)) =>
            UnionMap::of(maps, budget)?.map(|maps| maps.as_function(budget)).transpose()?,
    }
    PwAff: "value" {
        other if !matches!(other, Value::Polynomial(_)) => {
            let is_single = |function: &PwMultiAff| function.space().dim(DimType::Out) == 1;
            let function = PwMultiAff::of(other, budget)?.filter(is_single);
            function.map(|function| function.at(0, budget)).transpose()?
        },
    }
    PwQPolynomial: "polynomial" {
        Value::Polynomial(polynomial) => Some(polynomial.clone()),
        other if other.is_arithmetic() || other.space().is_some() =>
            PwAff::of(other, budget)?.map(Self::from),
    }
    Function: "function" {
        Value::Function(function) => Some(Self(function.clone())),
    }
    Functions: "functions" {
        Value::Functions(functions) => Some(Self(functions.clone())),
    }
    Polynomial: "polynomial" {
        Value::Polynomial(polynomial) => Some(Self(polynomial.clone())),
    }
    Int: "number" {
        Value::Number(number) => Some(number.clone()),
    }
    i64: "number" {
        Value::Number(number) => Some(number.to_i64()?),
    }
    usize: "number" {
        Value::Number(number) if number.is_negative() =>
            return Err(wrong(format!("{number} is negative"))),
        Value::Number(number) => Some(number.to_i64()?.try_into().map_err(|_| Error::Overflow)?),
    }
    DimType: "param|in|out" {
        Value::Word(word) if word == "param" => Some(DimType::Param),
        Value::Word(word) if word == "in" => Some(DimType::In),
        Value::Word(word) if word == "out" || word == "set" => Some(DimType::Out),
    }
    String: "name" {
        Value::Word(word) => Some(word.clone()),
    }
}
