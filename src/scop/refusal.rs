//! Why some loops are not modelled, in the user's terms.

use super::candidate::{MOST_LOADS, MOST_STATEMENTS};
use super::symbolic::{LARGEST_DEGREE, Poly};
use super::walk::DEEPEST_NEST;
use crate::ir::{Remark, RemarkKind, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    DataDependentExit,
    NonAffineExit,
    Unbounded,
    LeavesEarly,
    DataDependentBranch,
    IntricateCondition,
    Volatile,
    Call(String),
    Divisor,
    /// The rest name an array.
    UnboundedSubscript(String),
    IntricateSubscript(String),
    OutOfBounds(String),
    TooManyDimensions(String),
    NoShape(String),
    VaryingExtents(String),
    ChangingPointer(String),
    /// The run-time check for this could never pass.
    Certain(String),
    /// An index comes from data before a loop, so a region that starts later takes it as given.
    LateParameter,
    TooManyStatements,
    TooManyReads,
    TooDeep,
    TooManyValues,
    LargeNumbers,
    Unsupported,
    OverBudget,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub cause: Cause,
    pub span: Span,
    /// Which of the region's outermost statements holds the cause.
    pub item: usize,
}

impl Cause {
    /// A subscript of `array` that no check can keep in bounds.
    pub fn stray_subscript(array: &str, is_exact: bool) -> Cause {
        match is_exact {
            true => Cause::OutOfBounds(array.into()),
            false => Cause::UnboundedSubscript(array.into()),
        }
    }

    /// An offset in `array`, or its size, that is not modest.
    pub fn beyond_bounds(array: &str, offset: &Poly) -> Cause {
        match offset.leading().0.degree() > LARGEST_DEGREE {
            true => Cause::TooManyDimensions(array.into()),
            false => Cause::LargeNumbers,
        }
    }

    fn explain(&self) -> (String, Option<&'static str>) {
        let (reason, help) = match self {
            Cause::DataDependentExit => (
                "the number of iterations depends on data",
                "compute the count first, and keep the loop's work in a loop over that count",
            ),
            Cause::NonAffineExit => (
                "a loop's test is not an affine bound on a counter with a constant step",
                "count in constant steps, and compute other sequences from that counter",
            ),
            Cause::Unbounded => (
                "a loop's test does not bound its counter in the direction in which it moves",
                "compare the counter with the end of its range, without relying on wrap-around",
            ),
            Cause::LeavesEarly => (
                "the loop may be left early, depending on data",
                "record the condition in a variable and act on it after the loop",
            ),
            Cause::DataDependentBranch => (
                "a branch on data encloses inner loops",
                "move the branch inside the innermost loop, or drop it if it only saves work",
            ),
            Cause::IntricateCondition => (
                "the conditions around inner loops have too many cases",
                "split the loop into one for each range of its counter",
            ),
            Cause::Volatile => (
                "a volatile access must stay where it is",
                "copy the volatile data to or from a plain array outside the loop",
            ),
            Cause::Divisor => (
                "an integer divisor may be zero, and the error must leave memory as written",
                "divide only under a test that the divisor is not zero",
            ),
            Cause::TooManyValues => {
                ("it computes too many integers to follow", "split it into smaller nests")
            }
            Cause::LargeNumbers => (
                "a bound or a subscript holds numbers too large to compute with safely",
                "use smaller coefficients, or move large offsets into the pointers",
            ),
            Cause::OverBudget => ("modelling it used up the budget", "raise the budget"),
            _ => return self.explain_named(),
        };
        (reason.into(), Some(help))
    }

    fn explain_named(&self) -> (String, Option<&'static str>) {
        match self {
            Cause::Call(name) => (
                format!("the call of `{name}` may have any effect"),
                Some("declare a narrower effect for it, or move the call out of the loop"),
            ),
            Cause::UnboundedSubscript(name) => (
                format!("a subscript of `{name}` is not affine and cannot be bounded in advance"),
                Some(
                    "test or clamp the index, or read it from an array that the loop leaves alone; in an object, give the pointer an extent or `restrict`",
                ),
            ),
            Cause::IntricateSubscript(name) => (
                format!("the subscripts of `{name}` have too many cases"),
                Some("pad the array, so that fewer of them need a clamp"),
            ),
            Cause::TooManyDimensions(name) => (
                format!(
                    "an offset in `{name}` multiplies more than {LARGEST_DEGREE} sizes, or is too large to compute with"
                ),
                Some("merge some of its dimensions, or make their extents constants"),
            ),
            Cause::TooManyStatements => (
                format!("it has more than {MOST_STATEMENTS} statements"),
                Some("split it into smaller nests"),
            ),
            Cause::TooManyReads => (
                format!("it has more than {MOST_LOADS} reads of arrays"),
                Some("split it into smaller nests, or sum the terms in a loop"),
            ),
            Cause::TooDeep => (
                format!("it is more than {DEEPEST_NEST} loops deep"),
                Some("merge some of the loops"),
            ),
            Cause::OutOfBounds(name) => (
                format!("a subscript of `{name}` leaves the array's extents"),
                Some("keep each subscript between zero and its extent"),
            ),
            Cause::NoShape(name) => (
                format!("the subscripts of `{name}` fit no single shape of rows and columns"),
                Some("address it with the same row length everywhere"),
            ),
            Cause::VaryingExtents(name) => (
                format!("the size of `{name}` changes between iterations"),
                Some("declare it before the loop, with its largest size"),
            ),
            Cause::ChangingPointer(name) => (
                format!("the pointer `{name}` may change in it, or is not sure to be read"),
                Some("copy it to a variable before the loop"),
            ),
            Cause::Certain(reason) => (reason.clone(), None),
            Cause::LateParameter => ("an index depends on data".into(), None),
            _ => ("it holds code that was already compiled".into(), None),
        }
    }
}

impl Refusal {
    /// The remark for the loop at `span`, which begins with what became of that loop.
    pub fn remark(&self, span: Span, outcome: &str) -> Remark {
        let (reason, help) = self.cause.explain();
        let place = match self.span.line() {
            line if line == 0 || line == span.line() => String::new(),
            line => format!(" (line {line})"),
        };
        let kind = match self.cause {
            Cause::OverBudget => RemarkKind::OverBudget,
            _ => RemarkKind::NotModelled,
        };
        let remark = Remark::new(kind, span, format!("{outcome}: {reason}{place}"));
        help.into_iter().fold(remark, Remark::with_help)
    }
}
