//! Answers questions about `polylift::schedule`, one JSON object a line, so that
//! `.ci/check-schedules` can put the same ones to isl.

use std::error::Error;
use std::io::{self, BufRead};
use std::time::Instant;

use polylift::presburger::{Budget, UnionMap, UnionSet};
use polylift::schedule::{Accesses, Node, Schedule, ScheduleConstraints};
use polylift::transform::Model;
use polylift::{FloatMode, frontend::c};
use serde_json::{Value, from_value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    for line in io::stdin().lock().lines() {
        let answer = answer(&serde_json::from_str(&line?)?);
        println!("{}", answer.unwrap_or_else(|error| json!({ "error": error.to_string() })));
    }
    Ok(())
}

fn answer(question: &Value) -> Result<Value> {
    let budget = &Budget::default();
    let text = |key: &str| question[key].as_str().unwrap_or("{ }");
    let relation = |key: &str| text(key).parse::<UnionMap>();
    Ok(match text("ask") {
        "model" => {
            let model = Model::new(&c::parse(text("source"), None)?, FloatMode::Strict)?;
            let dependences = model.dependences()?.all();
            json!({ "domain": model.domain().to_string(), "dependences": dependences.to_string() })
        }
        "schedule" => {
            let constraints = ScheduleConstraints::on_domain(text("domain").parse()?)
                .validity(relation("dependences")?)
                .proximity(relation("dependences")?)
                .coincidence(relation("dependences")?);
            let start = Instant::now();
            let schedule = constraints.compute_schedule(budget)?;
            json!({ "seconds": start.elapsed().as_secs_f64(), "tree": schedule.to_string() })
        }
        "flow" => {
            let flow = Accesses::new(relation("reads")?, relation("must")?)
                .with_may_writes(relation("may")?)
                .with_kills(relation("kills")?)
                .compute_flow(&text("tree").parse()?, budget)?;
            let all = [flow.must, flow.may, flow.must_no_source, flow.may_no_source];
            json!({ "flow": all.map(|relation| relation.to_string()) })
        }
        _ => {
            let mut node = text("tree").parse::<Schedule>()?.root();
            for position in from_value::<Vec<usize>>(question["path"].clone())? {
                node = node.child(position)?;
            }
            let node = change(&node, text("ask"), question["with"].clone(), budget)?;
            json!({
                "tree": node.schedule().to_string(),
                "map": node.schedule().map(budget)?.to_string(),
                "domain": node.domain(budget)?.to_string(),
                "prefix": node.prefix_schedule(budget)?.to_string(),
            })
        }
    })
}

/// The change that isl knows by this name.
fn change(node: &Node, name: &str, with: Value, budget: &Budget) -> Result<Node> {
    let relation = || with.as_str().unwrap_or_default().parse::<UnionMap>();
    Ok(match name {
        "band_tile" => node.band_tile(&from_value::<Vec<i64>>(with)?)?,
        "band_split" => node.band_split(from_value(with)?)?,
        "band_shift" => node.band_shift(&relation()?, budget)?,
        "insert_partial_schedule" => node.insert_partial_schedule(&relation()?, budget)?,
        "insert_mark" => node.insert_mark(from_value::<String>(with)?)?,
        "insert_sequence" => {
            let filters = from_value::<Vec<String>>(with)?.into_iter();
            let filters = filters.map(|text| Ok(text.parse::<UnionSet>()?));
            node.insert_sequence(&filters.collect::<Result<Vec<_>>>()?, budget)?
        }
        "delete" => node.delete()?,
        _ => return Err(format!("there is no question `{name}`").into()),
    })
}
