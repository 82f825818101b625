//! The terms on which each of many pieces of work gets a budget of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Budget;

/// The operations that each piece may take, and the flag that cancels them all.
#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    pub operations: u64,
    pub cancelled: Option<Arc<AtomicBool>>,
}

impl Allowance {
    pub fn budget(&self) -> Budget {
        self.cancelled.iter().cloned().fold(Budget::new(self.operations), Budget::with_cancellation)
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.as_ref().is_some_and(|flag| flag.load(Relaxed))
    }
}

impl Default for Allowance {
    fn default() -> Allowance {
        Allowance { operations: 200_000_000, cancelled: None }
    }
}
