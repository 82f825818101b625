//! Schedules as files, in and out: Polly's JSCoP and isl's schedule trees.
//!
//! Both are read into one flat form, a [`File`](file::File), which [`import`] turns into a model.
//! Both can say all that the optimiser decides: [`planned`] writes that, in the [`words`] that they
//! share.

mod file;
mod import;
#[cfg(feature = "formats")]
pub(crate) mod jscop;
mod planned;
mod tree;
mod words;

pub(crate) use planned::Planned;
pub(crate) use tree::documents;

use crate::transform::{Basis, Step};

impl Step {
    /// The model that its file names. A malformed file is refused later, when it is imported.
    pub(crate) fn basis(&self) -> Option<Basis> {
        match self {
            #[cfg(feature = "formats")]
            Step::Jscop(text) => jscop::basis(text),
            Step::Tree(text) => {
                crate::schedule::read::outer_marks(text).iter().find_map(|mark| mark.parse().ok())
            }
            Step::Named(_) => None,
        }
    }
}
