//! The table of operations: how a row is written, chosen and described.

use super::value::{Argument, Value, wrong};
use super::{functions, relations, sets};
use polylift::presburger::{Budget, DimType, Result};
use std::time::Duration;

pub struct Operation {
    pub name: &'static str,
    pub help: &'static str,
    /// Whether a result that is a union is in the space of the first argument.
    pub in_place: bool,
    /// The first that fits the arguments is taken.
    pub forms: &'static [&'static [Form]],
}

pub struct Form {
    pub takes: &'static [&'static str],
    /// `None` if the arguments are of other kinds.
    pub apply: fn(&[Value], &mut Context) -> Result<Option<Value>>,
}

/// What the operations of one line share.
pub struct Context {
    pub budget: Budget,
    /// The time of the last operation to end, which is the outermost.
    pub elapsed: Duration,
    /// Whether the line has used a closure that is not known to be exact.
    pub is_inexact: bool,
}

/// A table of rows `name "help" { (argument: Type, ...) => result; ... }`. The first argument may
/// list several types, and `Same` is then the one in use.
macro_rules! operations {
    (
        $context:ident, $budget:ident;
        $($name:ident $help:literal $($in_place:ident)? { $($args:tt => $body:expr;)+ })*
    ) => {
        pub const OPERATIONS: &[Operation] = &[$(Operation {
            name: stringify!($name),
            help: $help,
            in_place: !stringify!($($in_place)?).is_empty(),
            forms: &[$(operations!(@types $context $budget $args $body)),+],
        }),*];
    };
    (
        @types $context:ident $budget:ident
        ($first:ident: $($type:ident)|+ $(, $($rest:tt)*)?) $body:expr
    ) => {
        operations!(@each $context $budget $first [$($type)+] ($($($rest)*)?) $body)
    };
    (@each $context:ident $budget:ident $first:ident [$($type:ident)+] $rest:tt $body:expr) => {
        &[$({
            type Same = $type;
            operations!(@form $context $budget $first $rest $body)
        }),+]
    };
    (@form $context:ident $budget:ident $first:ident ($($arg:ident: $type:ident),*) $body:expr) => {
        Form {
            takes: &[Same::KIND, $($type::KIND),*],
            apply: |args, $context| {
                let [$first, $($arg),*] = args else { return Ok(None) };
                let $budget = &$context.budget;
                let Some($first) = Same::of($first, $budget)? else { return Ok(None) };
                $(let Some($arg) = $type::of($arg, $budget)? else { return Ok(None) };)*
                let start = std::time::Instant::now();
                let result = Value::from($body);
                $context.elapsed = start.elapsed();
                Ok(Some(result))
            },
        }
    };
}

pub(super) use operations;

fn all() -> impl Iterator<Item = &'static Operation> {
    [sets::OPERATIONS, relations::OPERATIONS, functions::OPERATIONS].into_iter().flatten()
}

pub fn find(name: &str) -> Result<&'static Operation, String> {
    all().find(|operation| operation.name == name).ok_or_else(|| {
        let distance = |operation: &&Operation| strsim::damerau_levenshtein(name, operation.name);
        let nearest = (name.len() < 64).then(|| all().min_by_key(distance)).flatten();
        match nearest.filter(|nearest| distance(nearest) <= 2) {
            Some(nearest) => {
                format!("unknown operation `{name}`; did you mean `{}`?", nearest.name)
            }
            None => format!("unknown operation `{name}`; `help` lists them"),
        }
    })
}

pub fn names() -> String {
    let mut names = Vec::from_iter(all().map(|operation| operation.name));
    names.sort_unstable();
    names.join(" ")
}

impl Operation {
    fn forms(&self) -> impl Iterator<Item = &'static Form> {
        self.forms.iter().copied().flatten()
    }

    fn signatures(&self) -> String {
        let mut all =
            Vec::from_iter(self.forms().map(|form| format!("({})", form.takes.join(", "))));
        all.dedup();
        all.join(" or ")
    }

    pub fn describe(&self) -> String {
        format!("{}{}: {}", self.name, self.signatures(), self.help)
    }

    /// Whether it has a use for a name that is not bound, as argument `k`.
    pub fn takes_word(&self, k: usize) -> bool {
        self.forms().any(|form| {
            form.takes.get(k).is_some_and(|kind| [String::KIND, DimType::KIND].contains(kind))
        })
    }

    /// `None` if no form fits the arguments.
    pub fn try_on(&self, args: &[Value], context: &mut Context) -> Result<Option<Value>> {
        let mut result =
            self.forms().find_map(|form| (form.apply)(args, context).transpose()).transpose()?;
        if let Some(Value::Sets(_, space @ None) | Value::Maps(_, space @ None)) = &mut result
            && self.in_place
        {
            *space = args[0].space().cloned();
        }
        Ok(result)
    }

    pub fn apply(&self, args: &[Value], context: &mut Context) -> Result<Value> {
        self.try_on(args, context)?.ok_or_else(|| {
            let found = Vec::from_iter(args.iter().map(Value::kind)).join(", ");
            wrong(format!("expected {}, found ({found})", self.signatures()))
        })
    }
}
