//! Polly's JSCoP format: a region's context, schedules, accesses and arrays as JSON.

mod read;
mod write;

pub(super) use read::basis;
pub(crate) use read::times;

use serde::{Deserialize, Serialize};

/// A file as JSON. Keys are optional here so that a missing one is reported with its place.
#[derive(Deserialize, Serialize)]
#[serde(expecting = "an object with \"context\" and \"statements\"")]
struct Json {
    arrays: Option<Vec<ArrayJson>>,
    context: Option<String>,
    /// Other tools may use this key for something else, so it counts only as a text that starts
    /// with `region`.
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<serde_json::Value>,
    /// Polly's note of the source lines.
    name: Option<String>,
    statements: Option<Vec<StatementJson>>,
}

#[derive(Deserialize, Serialize)]
#[serde(expecting = "an array's object")]
struct ArrayJson {
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    local_at: Option<usize>,
    sizes: Option<Vec<String>>,
    #[serde(rename = "type")]
    element: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(expecting = "a statement's object")]
struct StatementJson {
    accesses: Option<Vec<AccessJson>>,
    domain: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    loops: Option<Vec<Option<String>>>,
    name: Option<String>,
    schedule: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(expecting = "an access's object")]
struct AccessJson {
    kind: Option<String>,
    relation: Option<String>,
}
