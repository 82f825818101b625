//! A refused schedule, which `--json` and `--html` show with its witness.

use std::fmt;
use std::io::{self, Write};

use polylift::transform::Witness;
use serde_json::{Map, Value, json};

use crate::Failure;

#[derive(Debug)]
pub struct Refusal {
    /// As it goes to standard error.
    pub text: String,
    pub error: polylift::Error,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Refusal {}

/// Prints one JSON object if `failure` is a refusal and that `is_wanted`.
pub fn print_json(failure: &Failure, is_wanted: bool) {
    if let Some(Refusal { error, .. }) = failure.downcast_ref().filter(|_| is_wanted) {
        let object = json!({ "error": error.message(), "witness": error.witness().map(as_json) });
        // The failure is reported on standard error either way.
        let _ = writeln!(io::stdout(), "{object}");
    }
}

fn as_json(witness: &Witness) -> Value {
    let parameters = witness.parameters.iter().map(|(name, value)| (name.clone(), json!(value)));
    let instances = witness.fault.instances().into_iter().map(|(role, own)| {
        json!({ "role": role, "statement": own.statement, "coordinates": own.coordinates, "time": own.time })
    });
    let element = witness.fault.element();
    json!({
        "parameters": Map::from_iter(parameters),
        "fault": witness.fault.name(),
        "instances": Vec::from_iter(instances),
        "element": element.map(|own| json!({ "array": own.array, "subscripts": own.subscripts })),
    })
}
