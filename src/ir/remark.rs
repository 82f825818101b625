//! What the compiler tells its user about a loop.

use super::Span;

/// One thing that was done to some loops, or one reason why it was not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub struct Remark {
    kind: RemarkKind,
    span: Span,
    message: String,
    help: Option<String>,
}

/// What a remark is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    any(feature = "formats", feature = "jit"),
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum RemarkKind {
    /// Loops were interchanged, skewed, shifted or reversed.
    Reordered,
    /// Loops were merged.
    Fused,
    /// A loop was split between its statements.
    Distributed,
    /// A statement's iterations were split into parts.
    Split,
    /// Loops were blocked for the caches.
    Tiled,
    /// A scalar or a temporary array got other storage.
    Privatized,
    /// Values are computed again instead of being stored.
    Recomputed,
    /// Iterations were interleaved, or blocked for the registers.
    Unrolled,
    /// A loop runs in vectors.
    Vectorized,
    /// A loop runs on several threads.
    Threaded,
    /// The optimised loops run only when a run-time check passes.
    Assumed,
    /// What the chosen plan and the next best are expected to cost.
    Priced,
    /// Loops were kept apart.
    NotFused,
    /// Loops were not blocked.
    NotTiled,
    /// A loop stays scalar.
    NotVectorized,
    /// A loop stays on one thread.
    NotThreaded,
    /// A loop has a form that the polyhedral model cannot hold.
    NotModelled,
    /// A region's budget ran out, so its loops keep their order, or compile as written.
    OverBudget,
    /// The checker refused a plan, or polylift met a fault of its own. The loops got a simpler
    /// plan, or compile as written.
    Internal,
}

impl RemarkKind {
    /// Whether this kind gives a reason why something was not done.
    pub fn is_missed(self) -> bool {
        use RemarkKind::*;
        matches!(
            self,
            NotFused | NotTiled | NotVectorized | NotThreaded | NotModelled | OverBudget | Internal
        )
    }
}

impl Remark {
    pub(crate) fn new(kind: RemarkKind, span: Span, message: impl Into<String>) -> Remark {
        Remark { kind, span, message: message.into(), help: None }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Remark {
        Remark { help: Some(help.into()), ..self }
    }

    /// What the remark is about.
    pub fn kind(&self) -> RemarkKind {
        self.kind
    }

    /// The loop or statement that it concerns.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The remark in plain words.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// A change to the source or the options that would help, if there is one.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }
}
