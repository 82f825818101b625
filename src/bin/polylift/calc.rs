//! `polylift calc`: a calculator for integer sets and relations.

use crate::source::MAX_BYTES;
use polylift::presburger::{
    Aff, Budget, Error, Extremum, Int, Literal, Map, PwMultiAff, Set, Space, UnionMap, UnionSet,
};
use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

/// How deeply calls may nest.
const MAX_DEPTH: usize = 100;

/// Evaluates one expression over sets and relations a line.
#[derive(clap::Args)]
pub struct Args {
    /// The expressions [default: standard input]
    file: Option<PathBuf>,
    /// End each line with a tab and the nanoseconds that its outermost operation took
    #[arg(long)]
    time: bool,
    /// The work allowed for each line
    #[arg(long, value_name = "OPERATIONS", default_value_t = 200_000_000)]
    budget: u64,
}

pub fn run(args: Args) -> Result<ExitCode, Box<dyn std::error::Error>> {
    let name =
        args.file.as_ref().map_or("standard input".into(), |path| path.display().to_string());
    let unreadable = |error: io::Error| format!("cannot read {name}: {error}");
    let source: Box<dyn Read> = match &args.file {
        Some(path) => Box::new(File::open(path).map_err(unreadable)?),
        None => Box::new(io::stdin()),
    };
    let (mut input, mut output) = (BufReader::new(source), BufWriter::new(io::stdout().lock()));
    let (mut names, mut bytes, mut status) = (HashMap::new(), Vec::new(), ExitCode::SUCCESS);
    let most = MAX_BYTES as u64 + 1;
    while input.by_ref().take(most).read_until(b'\n', &mut bytes).map_err(unreadable)? > 0 {
        if bytes.len() > MAX_BYTES {
            return Err(format!("a line of {name} is larger than {} MiB", MAX_BYTES >> 20).into());
        }
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim_end();
        let mut line = Line {
            text,
            next: 0,
            names: &mut names,
            budget: Budget::new(args.budget),
            elapsed: Duration::ZERO,
        };
        match line.evaluate() {
            Ok(None) => {}
            Ok(Some(value)) => write!(output, "{value}")?,
            Err(error) => {
                status = ExitCode::FAILURE;
                write!(output, "error: {error}")?;
            }
        }
        if args.time {
            write!(output, "\t{}", line.elapsed.as_nanos())?;
        }
        writeln!(output)?;
        bytes.clear();
        // Whoever is typing, or waiting at a pipe, gets the answer before the next question.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
    }
    output.flush()?;
    Ok(status)
}

/// A union drops a space in which it is empty, so a literal's one space is kept beside it.
#[derive(Clone)]
enum Value {
    Sets(UnionSet, Option<Space>),
    Maps(UnionMap, Option<Space>),
    Truth(bool),
    Number(Int),
    /// A result that no operation takes.
    Text(String),
    Function(PwMultiAff),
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
            Self::Text(text) => text.fmt(f),
            Self::Function(function) => function.fmt(f),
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
    bool => |truth| Self::Truth(truth),
    Int => |number| Self::Number(number),
    PwMultiAff => |function| Self::Function(function),
}

fn wrong(message: impl Into<String>) -> Error {
    Error::InvalidArgument(message.into())
}

impl Value {
    fn sets(&self) -> Result<&UnionSet, Error> {
        match self {
            Self::Sets(sets, _) => Ok(sets),
            _ => Err(wrong("expected a set")),
        }
    }

    fn maps(&self) -> Result<&UnionMap, Error> {
        match self {
            Self::Maps(maps, _) => Ok(maps),
            _ => Err(wrong("expected a relation")),
        }
    }

    fn set(&self) -> Result<Set, Error> {
        match (self, self.sets()?.sets().collect::<Vec<_>>().as_slice()) {
            (_, [only]) => Ok(Set::clone(only)),
            (Self::Sets(_, Some(space)), []) => Ok(Set::empty(space.clone())),
            _ => Err(wrong("expected a set in exactly one space")),
        }
    }

    fn map(&self) -> Result<Map, Error> {
        match (self, self.maps()?.maps().collect::<Vec<_>>().as_slice()) {
            (_, [only]) => Ok(Map::clone(only)),
            (Self::Maps(_, Some(space)), []) => Ok(Map::empty(space.clone())),
            _ => Err(wrong("expected a relation in exactly one space")),
        }
    }

    fn position(&self) -> Result<usize, Error> {
        let Self::Number(number) = self else {
            return Err(wrong("expected a number"));
        };
        number.to_i64()?.try_into().map_err(|_| Error::Overflow)
    }

    fn is_maps(&self) -> bool {
        matches!(self, Self::Maps(..))
    }

    /// The one space of a set or relation.
    fn space(&self) -> Option<&Space> {
        match self {
            Self::Sets(sets, _) if sets.sets().len() == 1 => sets.sets().next().map(Set::space),
            Self::Maps(maps, _) if maps.maps().len() == 1 => maps.maps().next().map(Map::space),
            Self::Sets(_, space) | Self::Maps(_, space) => space.as_ref(),
            _ => None,
        }
    }
}

struct Operation {
    name: &'static str,
    /// A letter for each argument: `s` a set, `m` a relation, `x` either, but all the same, `n` a number.
    takes: &'static str,
    /// Whether the result is in the space of the first argument.
    keeps_space: bool,
    apply: Apply,
}

type Apply = fn(&[Value], &Budget) -> Result<Value, Error>;

const fn operation(name: &'static str, takes: &'static str, apply: Apply) -> Operation {
    Operation { name, takes, keeps_space: false, apply }
}

const fn in_place(operation: Operation) -> Operation {
    Operation { keeps_space: true, ..operation }
}

/// The method of that name, on the kinds of argument given.
macro_rules! method {
    ($name:ident: x) => {
        operation(stringify!($name), "x", |args, budget| match &args[0] {
            Value::Maps(maps, _) => maps.$name(budget).map(Value::from),
            other => other.sets()?.$name(budget).map(Value::from),
        })
    };
    ($name:ident: xx) => {
        operation(stringify!($name), "xx", |args, budget| match &args[0] {
            Value::Maps(maps, _) => maps.$name(args[1].maps()?, budget).map(Value::from),
            other => other.sets()?.$name(args[1].sets()?, budget).map(Value::from),
        })
    };
    ($name:ident: xs) => {
        operation(stringify!($name), "xs", |args, budget| match &args[0] {
            Value::Maps(maps, _) => maps.$name(&args[1].set()?, budget).map(Value::from),
            other => other.sets()?.$name(&args[1].set()?, budget).map(Value::from),
        })
    };
    ($name:ident: m) => {
        operation(stringify!($name), "m", |args, budget| {
            args[0].maps()?.$name(budget).map(Value::from)
        })
    };
    ($name:ident: mm) => {
        operation(stringify!($name), "mm", |args, budget| {
            args[0].maps()?.$name(args[1].maps()?, budget).map(Value::from)
        })
    };
    ($name:ident: ms) => {
        operation(stringify!($name), "ms", |args, budget| {
            args[0].maps()?.$name(args[1].sets()?, budget).map(Value::from)
        })
    };
}

const OPERATIONS: &[Operation] = &[
    in_place(operation("union", "xx", |args, _| match &args[0] {
        Value::Maps(maps, _) => Ok(maps.union(args[1].maps()?).into()),
        other => Ok(other.sets()?.union(args[1].sets()?).into()),
    })),
    in_place(method!(intersect: xx)),
    in_place(method!(subtract: xx)),
    in_place(method!(gist: xx)),
    operation("complement", "x", |args, budget| match &args[0] {
        Value::Maps(..) => args[0].map()?.complement(budget).map(Value::from),
        other => other.set()?.complement(budget).map(Value::from),
    }),
    method!(is_empty: x),
    method!(is_bounded: x),
    method!(is_equal: xx),
    method!(is_subset: xx),
    method!(is_disjoint: xx),
    in_place(method!(coalesce: x)),
    in_place(method!(lexmin: x)),
    in_place(method!(lexmax: x)),
    in_place(method!(affine_hull: x)),
    in_place(method!(simple_hull: x)),
    in_place(method!(remove_redundancies: x)),
    in_place(method!(detect_equalities: x)),
    in_place(method!(compute_divs: x)),
    in_place(method!(remove_divs: x)),
    in_place(method!(intersect_params: xs)),
    in_place(method!(gist_params: xs)),
    method!(params: x),
    method!(product: xx),
    operation("apply", "sm", |args, budget| {
        args[0].sets()?.apply(args[1].maps()?, budget).map(Value::from)
    }),
    method!(apply_domain: mm),
    method!(apply_range: mm),
    method!(lex_lt: mm),
    method!(lex_le: mm),
    method!(range_product: mm),
    method!(flat_range_product: mm),
    in_place(method!(intersect_domain: ms)),
    in_place(method!(intersect_range: ms)),
    in_place(method!(subtract_domain: ms)),
    in_place(method!(subtract_range: ms)),
    in_place(method!(gist_domain: ms)),
    method!(domain: m),
    method!(range: m),
    method!(deltas: m),
    method!(is_single_valued: m),
    method!(is_injective: m),
    method!(is_bijective: m),
    operation("reverse", "m", |args, _| Ok(args[0].maps()?.reverse().into())),
    operation("wrap", "m", |args, _| Ok(args[0].maps()?.wrap().into())),
    operation("domain_map", "m", |args, _| Ok(args[0].maps()?.domain_map().into())),
    operation("range_map", "m", |args, _| Ok(args[0].maps()?.range_map().into())),
    operation("unwrap", "s", |args, _| Ok(args[0].sets()?.unwrap().into())),
    operation("identity", "s", |args, _| Ok(args[0].sets()?.identity().into())),
    operation("project_out", "snn", |args, budget| {
        args[0]
            .set()?
            .project_out(args[1].position()?, args[2].position()?, budget)
            .map(Value::from)
    }),
    operation("dim_min", "sn", |args, budget| {
        args[0].set()?.dim_min(args[1].position()?, budget).map(Value::from)
    }),
    operation("dim_max", "sn", |args, budget| {
        args[0].set()?.dim_max(args[1].position()?, budget).map(Value::from)
    }),
    operation("as_pw_multi_aff", "m", |args, budget| {
        args[0].map()?.as_function(budget).map(Value::from)
    }),
    operation("count_val", "s", |args, budget| args[0].sets()?.count(budget).map(Value::from)),
    operation("min_val", "sm", |args, budget| extremum(args, false, budget)),
    operation("max_val", "sm", |args, budget| extremum(args, true, budget)),
    operation("sample", "s", |args, budget| match args[0].sets()?.sample(budget)? {
        Some(point) => point.to_string().parse::<Set>().map(Value::from),
        None => Ok(UnionSet::empty(args[0].sets()?.parameters().clone()).into()),
    }),
];

/// The least or greatest value, over a set, of a relation with one output.
fn extremum(args: &[Value], greatest: bool, budget: &Budget) -> Result<Value, Error> {
    let function = args[1].map()?;
    if function.n_out() != 1 {
        return Err(wrong("expected a function with one output, such as { [i, j] -> [i + j] }"));
    }
    let values = args[0].set()?.apply(&function, budget)?;
    let best = if greatest {
        values.maximum(&Aff::dim(0), budget)?
    } else {
        values.minimum(&Aff::dim(0), budget)?
    };
    Ok(match best {
        Extremum::Value(value) => value.into(),
        Extremum::Unbounded => Value::Text(if greatest { "infty" } else { "-infty" }.into()),
        Extremum::Empty => Value::Text("NaN".into()),
    })
}

/// One line, evaluated as it is read.
struct Line<'a> {
    text: &'a str,
    next: usize,
    names: &'a mut HashMap<String, Value>,
    budget: Budget,
    /// The time of the last operation to end, which is the outermost.
    elapsed: Duration,
}

impl<'a> Line<'a> {
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.next..].trim_start();
        self.next = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.rest().starts_with(symbol);
        self.next += if found { symbol.len() } else { 0 };
        found
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let len = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        self.next += len;
        &rest[..len]
    }

    fn error_at(&self, offset: usize, message: impl Into<String>) -> Error {
        Error::Syntax { column: self.text[..offset].chars().count() + 1, message: message.into() }
    }

    fn is_at_end(&mut self) -> bool {
        self.rest().is_empty() || self.rest().starts_with('#')
    }

    /// Its value, or `None` for a blank line or a comment.
    fn evaluate(&mut self) -> Result<Option<Value>, Error> {
        if self.is_at_end() {
            return Ok(None);
        }
        let name = Some(self.word())
            .filter(|name| name.starts_with(|c: char| !c.is_ascii_digit()) && self.eat(":="));
        if name.is_none() {
            self.next = 0;
        }
        let value = self.expression(0)?;
        self.eat(";");
        if !self.is_at_end() {
            return Err(self.error_at(self.next, "expected the end of the line"));
        }
        if let Some(name) = name {
            self.names.insert(name.into(), value.clone());
        }
        Ok(Some(value))
    }

    fn expression(&mut self, depth: usize) -> Result<Value, Error> {
        if self.rest().starts_with(['[', '{']) {
            return self.literal();
        }
        let (start, word) = (self.next, self.word());
        if word.is_empty() {
            return Err(self.error_at(start, "expected a literal, a name or a call"));
        }
        if let Ok(number) = word.parse::<i64>() {
            return Ok(Int::from(number).into());
        }
        if !self.eat("(") {
            return self
                .names
                .get(word)
                .cloned()
                .ok_or_else(|| self.error_at(start, format!("unknown name `{word}`")));
        }
        let operation = OPERATIONS.iter().find(|operation| operation.name == word);
        let operation =
            operation.ok_or_else(|| self.error_at(start, format!("unknown operation `{word}`")))?;
        if depth == MAX_DEPTH {
            return Err(self.error_at(start, format!("more than {MAX_DEPTH} nested calls")));
        }
        let mut args = Vec::new();
        while !self.eat(")") {
            if !args.is_empty() && !self.eat(",") {
                return Err(self.error_at(self.next, "expected `,` or `)`"));
            }
            args.push(self.expression(depth + 1)?);
        }
        self.call(operation, &mut args).map_err(|error| match error {
            Error::SpaceMismatch(message) if message.starts_with(word) => {
                self.error_at(start, message)
            }
            other => self.error_at(start, format!("{word}: {other}")),
        })
    }

    fn call(&mut self, operation: &Operation, args: &mut [Value]) -> Result<Value, Error> {
        let wanted = operation.takes.len();
        if args.len() != wanted {
            return Err(wrong(format!(
                "expected {wanted} argument{}, found {}",
                if wanted == 1 { "" } else { "s" },
                args.len()
            )));
        }
        // `{ }` is as much a relation as a set.
        let has_maps = args.iter().any(Value::is_maps);
        for (arg, kind) in args.iter_mut().zip(operation.takes.chars()) {
            if let Value::Sets(sets, None) = arg
                && sets.is_obviously_empty()
                && (kind == 'm' || (kind == 'x' && has_maps))
            {
                *arg = UnionMap::empty(sets.parameters().clone()).into();
            }
        }
        let start = Instant::now();
        let mut result = (operation.apply)(args, &self.budget);
        self.elapsed = start.elapsed();
        if let Ok(Value::Sets(_, space) | Value::Maps(_, space)) = &mut result
            && operation.keeps_space
        {
            *space = args[0].space().cloned();
        }
        result
    }

    fn literal(&mut self) -> Result<Value, Error> {
        let (rest, start) = (self.rest(), self.next);
        let text = rest.find('}').map_or(rest, |end| &rest[..=end]);
        self.next += text.len();
        match text.parse() {
            Ok(Literal::Set(set)) => Ok(set.into()),
            Ok(Literal::Map(map)) => Ok(map.into()),
            Ok(Literal::UnionSet(sets)) => Ok(sets.into()),
            Ok(Literal::UnionMap(maps)) => Ok(maps.into()),
            Err(Error::Syntax { column, message }) => {
                Err(Error::Syntax { column: self.text[..start].chars().count() + column, message })
            }
            Err(other) => Err(other),
        }
    }
}
