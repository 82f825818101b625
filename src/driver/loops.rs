//! Loops for a schedule that comes without a program.

use std::fmt;
use std::ops::ControlFlow;

use super::{Error, ErrorKind};
use crate::backend;
use crate::presburger::{self, Budget};
use crate::scan::Listing;
use crate::schedule::Schedule;

/// The loops that visit each statement instance of a schedule, in order.
///
/// They display as C statements, which call each statement by its name and may use `min`, `max`
/// and `floord`, a division that rounds down.
///
/// ```
/// use std::ops::ControlFlow;
/// use polylift::{Loops, presburger::Budget};
///
/// let tree = r#"
///     domain: "[n] -> { S[i] : 0 <= i < n and i mod 2 = 0 }"
///     child:
///       schedule: "[{ S[i] -> [i] }]"
/// "#;
/// let loops = Loops::from_isl_tree(tree, &Budget::default())?;
/// assert_eq!(loops.to_string(), "for (long c0 = 0; c0 < n; c0 += 2)\n  S(c0);\n");
///
/// let mut seen = Vec::new();
/// loops.trace(&[("n", 5)], &Budget::default(), |_, instance| {
///     seen.push(instance[0]);
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(seen, [0, 2, 4]);
/// # Ok::<(), polylift::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Loops {
    listing: Listing,
    text: String,
}

impl Loops {
    /// The loops for a schedule tree.
    pub fn new(schedule: &Schedule, budget: &Budget) -> Result<Loops, Error> {
        let listing = schedule.listing(budget).map_err(refusal)?;
        let text = backend::c::print_body(&listing.to_function().map_err(refusal)?);
        Ok(Loops { listing, text })
    }

    /// The loops for a schedule tree in isl's YAML form.
    pub fn from_isl_tree(text: &str, budget: &Budget) -> Result<Loops, Error> {
        Loops::new(&Schedule::read(text, budget).map_err(refusal)?, budget)
    }

    /// The loops for the domains and schedules of a JSCoP file.
    #[cfg(feature = "formats")]
    pub fn from_jscop(text: &str, budget: &Budget) -> Result<Loops, Error> {
        let malformed = |error| Error::new(ErrorKind::Malformed, error);
        let (context, maps) = crate::exchange::jscop::times(text, budget).map_err(malformed)?;
        Loops::new(&Schedule::from_maps(&context, &maps, budget).map_err(refusal)?, budget)
    }

    /// The names of the parameters.
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        self.listing.context.parameters().iter()
    }

    /// Runs the loops, and gives `visit` the name and the coordinates of each instance until it
    /// breaks. Each iteration spends one operation of `budget`.
    ///
    /// `values` must satisfy the schedule's context, and name each parameter that the loops use.
    pub fn trace(
        &self,
        values: &[(&str, i64)],
        budget: &Budget,
        mut visit: impl FnMut(&str, &[i64]) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let params = self.parameter_values(values, budget)?;
        self.listing.trace(&params, &mut visit, budget).map(drop).map_err(refusal)
    }

    fn parameter_values(&self, values: &[(&str, i64)], budget: &Budget) -> Result<Vec<i64>, Error> {
        let malformed = |message: String| Err(Error::new(ErrorKind::Malformed, message));
        let names = self.listing.context.parameters();
        let mut params = vec![None; names.len()];
        let mut allowed = self.listing.context.clone();
        for &(name, value) in values {
            let Some(position) = names.position(name) else {
                let known: Vec<&str> = names.iter().collect();
                return malformed(format!(
                    "there is no parameter `{name}` among [{}]",
                    known.join(", ")
                ));
            };
            if params[position].replace(value).is_some() {
                return malformed(format!("the parameter `{name}` is given twice"));
            }
            allowed = allowed.fix_param(name, value);
        }
        let missing =
            (0..names.len()).filter(|&k| params[k].is_none() && self.listing.uses_param(k));
        let missing: Vec<&str> = missing.map(|k| names.name(k)).collect();
        if !missing.is_empty() {
            return malformed(format!("these parameters need a value: {}", missing.join(", ")));
        }
        if allowed.is_empty(budget).map_err(refusal)? {
            return malformed(format!(
                "the parameters lie outside the context {}",
                self.listing.context
            ));
        }
        Ok(params.into_iter().map(Option::unwrap_or_default).collect())
    }
}

impl fmt::Display for Loops {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn refusal(error: presburger::Error) -> Error {
    use presburger::Error::{BudgetExhausted, Cancelled, Overflow};
    let is_limit = matches!(error, BudgetExhausted | Cancelled | Overflow);
    Error::new(if is_limit { ErrorKind::Limit } else { ErrorKind::Malformed }, error)
}
