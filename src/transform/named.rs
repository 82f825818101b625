//! The transformations that have names, and their text form.

use std::fmt;
use std::str::FromStr;

use super::Error;
use crate::ir::RemarkKind;

/// A loop, known by a statement inside it and a name.
///
/// The name is that of the loop's counter in the source, `NAME_tile` for the loop over the tiles of
/// `NAME`, or a depth: `0` is the statement's outermost loop.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    pub(super) statement: usize,
    pub(super) name: String,
}

impl Loop {
    /// The loop called `name` around statement `S<statement>`.
    pub fn new(statement: usize, name: impl Into<String>) -> Loop {
        let name = name.into();
        Loop { statement, name }
    }

    /// The number of the statement.
    pub fn statement(&self) -> usize {
        self.statement
    }

    /// The loop's name or depth.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// A change to the order of a model's instances, or to how a loop runs.
///
/// Statements are given by number. Each variant shows the text that parses to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Transformation {
    /// `tile(S0, i=32, j=64)`: puts a loop over tiles of each loop in front of the outermost one.
    Tile(Vec<(Loop, u32)>),
    /// `interchange(S0, i, j)`: swaps two loops.
    Interchange(Loop, Loop),
    /// `skew(S0, j, i, 2)`: adds a multiple of the second loop's counter to the first's.
    Skew(Loop, Loop, i64),
    /// `shift(S0, S1, i, 2)`: delays just the statements named by some iterations of their loop.
    Shift(Vec<Loop>, i64),
    /// `reverse(S0, i)`: runs the loop backwards.
    Reverse(Loop),
    /// `fuse(S0, S1, i)`: merges the first statement's loops, down to this one, with the second's.
    Fuse(Loop, usize),
    /// `distribute(S0, i)`: gives the statement its own copy of the loop and of those inside it.
    Distribute(Loop),
    /// `unroll(S0, i, 4)`: repeats the loop's body.
    Unroll(Loop, u8),
    /// `jam(S0, i, 4)`: unrolls the loop and merges the copies of the loops inside it.
    Jam(Loop, u8),
    /// `vectorize(S0, j)`: runs the loop in the lanes of vectors.
    Vectorize(Loop),
    /// `parallelize(S0, i)`: runs the loop on several threads.
    Parallelize(Loop),
    /// `compute_at(S0, S1, i_tile)`: computes in each iteration of the second statement's loop
    /// what that iteration needs of the first's nest, in a buffer of just that size.
    ComputeAt(usize, Loop),
}

impl Transformation {
    pub(super) fn remark_kind(&self) -> RemarkKind {
        use Transformation::*;
        match self {
            Tile(_) => RemarkKind::Tiled,
            Interchange(..) | Skew(..) | Shift(..) | Reverse(_) => RemarkKind::Reordered,
            Fuse(..) | ComputeAt(..) => RemarkKind::Fused,
            Distribute(_) => RemarkKind::Distributed,
            Unroll(..) | Jam(..) => RemarkKind::Unrolled,
            Vectorize(_) => RemarkKind::Vectorized,
            Parallelize(_) => RemarkKind::Threaded,
        }
    }
}

const FORMS: [&str; 12] = [
    "tile(S0, i=32, j=32)",
    "interchange(S0, i, j)",
    "skew(S0, j, i, 1)",
    "shift(S0, i, 1)",
    "reverse(S0, i)",
    "fuse(S0, S1, i)",
    "distribute(S0, i)",
    "unroll(S0, i, 4)",
    "jam(S0, i, 4)",
    "vectorize(S0, i)",
    "parallelize(S0, i)",
    "compute_at(S0, S1, i)",
];

impl FromStr for Transformation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Transformation, Error> {
        let text = text.trim();
        let (name, rest) = text.split_once('(').unwrap_or((text, ""));
        let name = name.trim().replace("ise", "ize");
        let Some(form) = FORMS.iter().find(|form| form.split('(').next() == Some(&name)) else {
            let cause = format!("there is no such transformation; there are {}", FORMS.join(", "));
            return Err(Error::invalid(text, cause));
        };
        let arguments = rest.strip_suffix(')').map(|list| list.split(',').map(str::trim));
        let parsed = arguments.and_then(|list| parse(&name, &list.collect::<Vec<_>>()));
        parsed.ok_or_else(|| Error::invalid(text, format!("the arguments should look like {form}")))
    }
}

fn parse(name: &str, arguments: &[&str]) -> Option<Transformation> {
    use Transformation::*;
    let statement = |text: &str| text.strip_prefix('S')?.parse().ok();
    let at = |s: &str, name: &str| {
        let is_word = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        Some(Loop::new(statement(s)?, name)).filter(|_| is_word)
    };
    Some(match (name, arguments) {
        ("tile", [s, sizes @ ..]) if !sizes.is_empty() => {
            let sizes = sizes.iter().map(|size| {
                let (name, size) = size.split_once('=')?;
                Some((at(s, name.trim())?, size.trim().parse().ok()?))
            });
            Tile(sizes.collect::<Option<_>>()?)
        }
        ("interchange", [s, a, b]) => Interchange(at(s, a)?, at(s, b)?),
        ("skew", [s, a, b, factor]) => Skew(at(s, a)?, at(s, b)?, factor.parse().ok()?),
        ("shift", [statements @ .., name, by]) if !statements.is_empty() => {
            let loops = statements.iter().map(|s| at(s, name));
            Shift(loops.collect::<Option<_>>()?, by.parse().ok()?)
        }
        ("reverse", [s, name]) => Reverse(at(s, name)?),
        ("fuse", [s, other, name]) => Fuse(at(s, name)?, statement(other)?),
        ("distribute", [s, name]) => Distribute(at(s, name)?),
        ("unroll", [s, name, factor]) => Unroll(at(s, name)?, factor.parse().ok()?),
        ("jam", [s, name, factor]) => Jam(at(s, name)?, factor.parse().ok()?),
        ("vectorize", [s, name]) => Vectorize(at(s, name)?),
        ("parallelize", [s, name]) => Parallelize(at(s, name)?),
        ("compute_at", [producer, s, name]) => ComputeAt(statement(producer)?, at(s, name)?),
        _ => return None,
    })
}

impl fmt::Display for Transformation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Transformation::*;
        let at = |l: &Loop| format!("S{}, {}", l.statement, l.name);
        match self {
            Tile(sizes) => {
                write!(f, "tile(S{}", sizes.first().map_or(0, |size| size.0.statement))?;
                for (l, size) in sizes {
                    write!(f, ", {}={size}", l.name)?;
                }
                write!(f, ")")
            }
            Interchange(a, b) => write!(f, "interchange({}, {})", at(a), b.name),
            Skew(a, b, factor) => write!(f, "skew({}, {}, {factor})", at(a), b.name),
            Shift(loops, by) => {
                write!(f, "shift(")?;
                loops.iter().try_for_each(|l| write!(f, "S{}, ", l.statement))?;
                write!(f, "{}, {by})", loops.first().map_or("", |l| &l.name))
            }
            Reverse(l) => write!(f, "reverse({})", at(l)),
            Fuse(l, other) => write!(f, "fuse(S{}, S{other}, {})", l.statement, l.name),
            Distribute(l) => write!(f, "distribute({})", at(l)),
            Unroll(l, factor) => write!(f, "unroll({}, {factor})", at(l)),
            Jam(l, factor) => write!(f, "jam({}, {factor})", at(l)),
            Vectorize(l) => write!(f, "vectorize({})", at(l)),
            Parallelize(l) => write!(f, "parallelize({})", at(l)),
            ComputeAt(producer, l) => write!(f, "compute_at(S{producer}, {})", at(l)),
        }
    }
}
