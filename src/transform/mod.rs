//! Schedules and layouts of your own, checked before they run.
//!
//! A [`Model`] is the polyhedral view of a function's loops. Change it with [`Transformation`]s
//! or by importing a JSCoP file or a schedule tree. Each change is proved to give the source's result, or is refused
//! with a [`Witness`] and leaves the model as it was. A schedule may run an instance several times.
//!
//! ```
//! use polylift::transform::{Error, Model};
//! use polylift::{FloatMode, Options, args, frontend::c};
//!
//! let source = "
//!     void smooth(int n, const float a[n + 2], float b[n]) {
//!       float t[n + 1];
//!       for (int i = 0; i < n + 1; i++) t[i] = a[i] + a[i + 1];
//!       for (int i = 0; i < n; i++) b[i] = t[i] + t[i + 1];
//!     }";
//! let function = c::parse(source, None)?;
//! let mut model = Model::new(&function, FloatMode::Strict)?;
//!
//! // In one loop, S1[i] would read t[i + 1] before S0[i + 1] has written it.
//! let refusal = model.apply(&"fuse(S0, S1, i)".parse()?);
//! assert!(matches!(refusal, Err(Error::Illegal(_))));
//!
//! for step in ["tile(S1, i=256)", "compute_at(S0, S1, i_tile)"] {
//!     model.apply(&step.parse()?)?;
//! }
//! let optimized = polylift::optimize(&function, &Options::new().transformed_as(&model))?;
//! let mut b = [0.0f32; 2];
//! optimized.function().interpret(args![2, &[1.0f32, 2.0, 3.0, 4.0], &mut b])?;
//! assert_eq!(b, [8.0, 12.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bounds;
mod compute_at;
pub(crate) mod copies;
mod error;
mod model;
mod named;
mod nest;
mod planned;
mod view;

pub use crate::deps::legality::{ConflictKind, Fault, Instance, Location, Source, Witness};
pub use error::Error;
pub use model::Model;
pub(crate) use model::{Basis, Step};
pub use named::{Loop, Transformation};
pub(crate) use nest::{MAX_UNROLL, always_on_threads};
pub use view::{Access, AccessKind, ReductionOperator, Statement, Stride};

use crate::presburger::{Aff, Int, Term};
use crate::scop::{MemoryId, Scop};

/// The largest coefficient in a schedule, a subscript or a size. A constant may be its square.
pub(crate) const MAX_COEFFICIENT: i64 = 1 << 20;

/// Whether nothing but the statements `inside` uses `array`, and only through known subscripts.
fn is_temporary_of(scop: &Scop, array: MemoryId, inside: &[usize]) -> bool {
    let is_confined = scop.statements.iter().enumerate().all(|(s, statement)| {
        let mut accesses = statement.accesses.iter().filter(|a| a.array == array);
        accesses.all(|access| access.index.is_some() && inside.contains(&s))
    });
    let array = scop.array(array);
    is_confined && !array.visible_after
}

/// Whether arithmetic on the expression stays far from the ends of 64 bits.
pub(crate) fn is_moderate(aff: &Aff) -> bool {
    let limit = Int::from(MAX_COEFFICIENT);
    let is_moderate_term = |(term, factor): &(Term, Int)| {
        let is_small_floor = match term {
            Term::Floor(inner, divisor) => *divisor <= limit && is_moderate(inner),
            _ => true,
        };
        factor.abs() <= limit && is_small_floor
    };
    aff.constant_term().abs() <= &limit * &limit && aff.terms().iter().all(is_moderate_term)
}
