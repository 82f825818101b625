//! A reproducible limit on work.

use super::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// A limit on the work, and so on the time and memory, of any number of operations.
///
/// The unit is about one operation on one row of constraints. Work is counted, not timed, so the
/// same input runs out at the same place on every machine.
///
/// ```
/// use polylift::presburger::{Budget, Error, Set};
///
/// let set: Set = "{ [i, j] : 0 <= 3i - 2j <= 7 and j > i }".parse()?;
/// assert_eq!(set.is_empty(&Budget::new(1)), Err(Error::BudgetExhausted));
/// assert_eq!(set.is_empty(&Budget::default()), Ok(false));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Budget {
    limit: u64,
    spent: AtomicU64,
    cancelled: Option<Arc<AtomicBool>>,
}

impl Budget {
    /// A budget of so many operations.
    pub fn new(operations: u64) -> Self {
        Self { limit: operations, spent: AtomicU64::new(0), cancelled: None }
    }

    /// A budget that never runs out.
    pub fn unlimited() -> Self {
        Self::new(u64::MAX)
    }

    /// Makes operations end with [`Error::Cancelled`] once `flag` is set.
    #[must_use]
    pub fn with_cancellation(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancelled: Some(flag), ..self }
    }

    /// Counts work, and fails if it goes past the limit or has been cancelled.
    #[inline]
    pub fn spend(&self, operations: u64) -> Result<()> {
        let before = self.spent.fetch_add(operations, Relaxed);
        if before.saturating_add(operations) > self.limit {
            // Keeps the counter from wrapping round to a value below the limit.
            self.spent.store(before.saturating_add(operations), Relaxed);
            return Err(Error::BudgetExhausted);
        }
        match &self.cancelled {
            Some(flag) if flag.load(Relaxed) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// The result of `work`, unless that needs more than so many of the operations left.
    pub(crate) fn within<T>(
        &self,
        operations: u64,
        work: impl FnOnce(&Budget) -> Result<T>,
    ) -> Result<Option<T>> {
        let limit = operations.min(self.limit.saturating_sub(self.spent()));
        let part = Budget { limit, spent: AtomicU64::new(0), cancelled: self.cancelled.clone() };
        let result = work(&part);
        // A charge that fails stands for work that was never done.
        self.spend(part.spent().min(limit.saturating_add(1)))?;
        match result {
            Err(Error::BudgetExhausted) => Ok(None),
            result => result.map(Some),
        }
    }

    /// The operations counted so far.
    pub fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }

    #[inline]
    pub(super) fn charge(&self, operations: usize) -> Result<()> {
        self.spend(operations as u64)
    }
}

impl Default for Budget {
    /// 200 million operations: a few seconds.
    fn default() -> Self {
        Self::new(200_000_000)
    }
}
