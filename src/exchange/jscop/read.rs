//! Reads a JSCoP file, and checks what can be checked without the program.

use std::str::FromStr;

use serde_json::Value;

use super::{AccessJson, ArrayJson, Json, StatementJson};
use crate::exchange::file::{AccessEntry, ArrayEntry, File, StatementEntry, required};
use crate::presburger::{self, Budget, Map, Set};
use crate::schedule::read::nearest;
use crate::transform::{Basis, Error, Model, Step};

impl Model {
    /// Replaces the context, the schedules, the accesses and the arrays by those of a JSCoP file.
    ///
    /// The file describes the whole model, so earlier transformations are undone. It applies whole
    /// or not at all. If it gives loops their names and plans, they run exactly so.
    ///
    /// # Errors
    ///
    /// As for [`Model::apply`]. A malformed file is [`Error::Invalid`].
    pub fn import_jscop(&mut self, text: &str) -> Result<(), Error> {
        self.import(&parse(text)?, Step::Jscop(text.into()), &self.budget())
    }
}

/// A file's context, and each statement's schedule on its domain, all over the same parameters.
pub(crate) fn times(text: &str, budget: &Budget) -> Result<(Set, Vec<Map>), Error> {
    let file = parse(text)?;
    let mut params = file.context.parameters().clone();
    for entry in &file.statements {
        let domain = entry.domain.iter().map(Set::parameters);
        for more in domain.chain([entry.schedule.parameters()]) {
            params = params.merged(more);
        }
    }
    let schedules = file.statements.iter().map(|entry| {
        let domain = required(&entry.place(), "domain", entry.domain.as_ref())?;
        entry.schedule_on(&domain.align_params(&params), &file.context, budget)
    });
    let schedules = schedules.collect::<Result<_, _>>()?;
    Ok((file.context, schedules))
}

pub(in crate::exchange) fn basis(text: &str) -> Option<Basis> {
    json(text).ok()?.model?.as_str()?.parse().ok()
}

fn json(text: &str) -> Result<Json, Error> {
    if let Some(cause) = presburger::excess_length(text) {
        return Err(Error::invalid("the text", cause));
    }
    let text = text.trim_start_matches('\u{feff}');
    let malformed = |error| Error::invalid("malformed JSON", error);
    let json = serde_json::from_str(text).map_err(malformed)?;
    refuse_misspelling(&serde_json::from_str(text).map_err(malformed)?, "")?;
    Ok(json)
}

/// Other tools add keys of their own, which are ignored. One that is nearly a key of the format
/// would silently lose what it holds. `value` is the file, or lies in the list called `list`.
fn refuse_misspelling(value: &Value, list: &str) -> Result<(), Error> {
    let keys: &[&str] = match list {
        "" => &["arrays", "context", "model", "name", "statements"],
        "arrays" => &["local_at", "name", "sizes", "type"],
        "statements" => &["accesses", "domain", "loops", "name", "schedule"],
        "accesses" => &["kind", "relation"],
        _ => &[],
    };
    let missing = Vec::from_iter(keys.iter().copied().filter(|key| value.get(key).is_none()));
    for (key, inner) in value.as_object().into_iter().flatten() {
        if keys.contains(&key.as_str()) {
            inner
                .as_array()
                .into_iter()
                .flatten()
                .try_for_each(|item| refuse_misspelling(item, key))?;
        } else if let Some(meant) = nearest(key, &missing) {
            return Err(Error::invalid(
                format!("the key \"{key}\""),
                format!("did you mean \"{meant}\"?"),
            ));
        }
    }
    Ok(())
}

fn parse(text: &str) -> Result<File, Error> {
    let json = json(text)?;
    let context: Set = notation("the top level", "context", json.context)?;
    if context.space().range().is_some() {
        let cause = "it must be a set of parameters, such as [n] -> { : n > 0 }";
        return Err(Error::invalid("the context", cause));
    }
    let basis =
        json.model.as_ref().and_then(Value::as_str).filter(|text| text.starts_with("region"));
    let basis =
        basis.map(str::parse).transpose().map_err(|cause| Error::invalid("the model", cause))?;
    let statements = required("the top level", "statements", json.statements)?;
    let statements = statements.into_iter().enumerate().map(statement);
    let arrays = json.arrays.into_iter().flatten().enumerate().map(array);
    let file = File {
        is_in_pieces: basis.is_some(),
        basis,
        context,
        arrays: arrays.collect::<Result<_, _>>()?,
        statements: statements.collect::<Result<_, _>>()?,
    };
    file.validate()?;
    Ok(file)
}

fn notation<T>(place: &str, key: &str, text: Option<String>) -> Result<T, Error>
where
    T: FromStr<Err = presburger::Error>,
{
    let parsed = required(place, key, text)?.parse();
    parsed.map_err(|error| Error::invalid(place, format!("its \"{key}\" is malformed: {error}")))
}

fn statement((position, json): (usize, StatementJson)) -> Result<StatementEntry, Error> {
    let name = json.name.unwrap_or_else(|| format!("S{position}"));
    let place = format!("statement {name}");
    let access = |(number, access): (usize, AccessJson)| {
        let place = format!("access {number} of {place}");
        let writes = match access.kind.as_deref() {
            None => None,
            Some("read") => Some(false),
            Some("write") => Some(true),
            Some(other) => {
                let cause = format!("its kind is {other:?}, not \"read\" or \"write\"");
                return Err(Error::invalid(place, cause));
            }
        };
        Ok(AccessEntry { number, writes, relation: notation(&place, "relation", access.relation)? })
    };
    let loops =
        json.loops.into_iter().flatten().map(|text| text.map(|text| text.parse()).transpose());
    let domain = json.domain.map(|text| notation(&place, "domain", Some(text)));
    Ok(StatementEntry {
        schedule: notation(&place, "schedule", json.schedule)?,
        domain: domain.transpose()?,
        lists_all_accesses: json.accesses.is_some(),
        accesses: json
            .accesses
            .into_iter()
            .flatten()
            .enumerate()
            .map(access)
            .collect::<Result<_, _>>()?,
        loops: loops.collect::<Result<_, _>>().map_err(|cause| Error::invalid(&place, cause))?,
        name,
    })
}

fn array((position, json): (usize, ArrayJson)) -> Result<ArrayEntry, Error> {
    let name = required(&format!("array {position}"), "name", json.name)?;
    let place = format!("array {name}");
    let (element, sizes) =
        (required(&place, "type", json.element)?, required(&place, "sizes", json.sizes)?);
    ArrayEntry::new(&name, sizes.iter().map(String::as_str), &element, json.local_at)
}
