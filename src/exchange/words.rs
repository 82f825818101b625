//! The short texts in which files give a loop's name and plan, and the model that they are for.

use std::fmt;
use std::str::FromStr;

use crate::ir::{Operands, Plan};
use crate::schedule::read::suggestion;
use crate::scop::Scop;
use crate::transform::{Basis, MAX_UNROLL, always_on_threads};
use crate::tree::Member;

const WORDS: [&str; 12] = [
    "threads",
    "always",
    "vector",
    "jam",
    "unroll",
    "product",
    "packed",
    "in-place",
    "coincident",
    "reach",
    "trips",
    "passes",
];

/// A loop as a file describes it, as in `j: vector, trips 100`.
#[derive(Clone, Default, PartialEq)]
pub(super) struct LoopEntry {
    /// Without values.
    pub member: Member,
    /// The names of the scalars that pass between its lanes.
    pub passed: Vec<String>,
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The text for a member. Whether it is coincident is left to the format.
pub(super) fn describe(member: &Member, scop: &Scop) -> String {
    let mut words = match member.plan {
        Plan::InOrder => Vec::new(),
        Plan::Threads(_) if member.plan == Plan::threads() => vec!["threads".into()],
        Plan::Threads(_) => vec!["threads".into(), "always".into()],
        Plan::Vector => vec!["vector".into()],
        Plan::Jam(copies) | Plan::Diagonal(copies) => vec![format!("jam {copies}")],
        Plan::Unroll(copies) => vec![format!("unroll {copies}")],
        Plan::Product { threads, operands } => {
            let packing = match operands {
                Operands::InPlace => Some("in-place"),
                Operands::Packed => Some("packed"),
                Operands::BySize => None,
            };
            let all = [Some("product"), threads.then_some("threads"), packing];
            all.into_iter().flatten().map(String::from).collect()
        }
    };
    words.extend(member.reach.map(|reach| format!("reach {reach}")));
    words.extend(member.likely_trips.map(|trips| format!("trips {trips}")));
    words.extend(member.passed.iter().map(|&array| format!("passes {}", scop.arrays[array].name)));
    let name =
        if member.name.is_empty() { "_".into() } else { member.name.replace(|c| !is_name(c), "_") };
    if words.is_empty() { name } else { format!("{name}: {}", words.join(", ")) }
}

impl FromStr for LoopEntry {
    type Err = String;

    /// What follows a `(` is a comment.
    fn from_str(text: &str) -> Result<LoopEntry, String> {
        let text = text.split('(').next().unwrap_or_default().trim();
        let (name, items) = text.split_once(':').unwrap_or((text, ""));
        if name.is_empty() || !name.trim().chars().all(is_name) {
            return Err(format!("`{text}` should be a loop's name and plan, as in `j: vector`"));
        }
        let mut entry = LoopEntry::default();
        entry.member.name =
            Some(name.trim()).filter(|name| *name != "_").unwrap_or_default().into();
        let (mut plans, mut flags) = (Vec::new(), Vec::new());
        for item in items.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let (word, rest) =
                item.split_once(' ').map_or((item, ""), |(word, rest)| (word, rest.trim()));
            let number = |least: u32, most: u32| {
                let value = rest.parse().ok().filter(|value| (least..=most).contains(value));
                value.ok_or_else(|| {
                    format!("in `{text}`, `{word}` takes a number from {least} to {most}")
                })
            };
            match word {
                "jam" => plans.push(Plan::Jam(number(1, MAX_UNROLL.into())? as u8)),
                "unroll" => plans.push(Plan::Unroll(number(1, MAX_UNROLL.into())? as u8)),
                "reach" => entry.member.reach = Some(number(2, u8::MAX.into())? as u8),
                "trips" => entry.member.likely_trips = Some(number(0, u32::MAX)?),
                "passes" => entry.passed.push(rest.into()),
                _ if !WORDS.contains(&word) => {
                    return Err(format!(
                        "in `{text}`, `{word}` is unknown: {}",
                        suggestion(word, &WORDS)
                    ));
                }
                _ if !rest.is_empty() => {
                    return Err(format!("in `{text}`, a comma must follow `{word}`"));
                }
                _ => flags.push(word),
            }
        }
        let mut has = |word: &str| flags.extract_if(.., |own| *own == word).count() > 0;
        entry.member.coincident = has("coincident");
        if has("product") {
            let operands = match () {
                () if has("packed") => Operands::Packed,
                () if has("in-place") => Operands::InPlace,
                () => Operands::BySize,
            };
            plans.push(Plan::Product { threads: has("threads"), operands });
        }
        if has("threads") {
            plans.push(if has("always") { always_on_threads() } else { Plan::threads() });
        }
        plans.extend(has("vector").then_some(Plan::Vector));
        entry.member.plan = plans.pop().unwrap_or_default();
        if !plans.is_empty() {
            return Err(format!("`{text}` has two plans; tile the loop to get two loops"));
        }
        if entry.member.plan != Plan::Vector {
            (entry.member.reach, entry.passed) = (None, Vec::new());
        }
        match flags.first() {
            Some(word) => Err(format!("in `{text}`, `{word}` does not go with the plan")),
            None => Ok(entry),
        }
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "region {} as {}",
            self.region,
            if self.is_optimized { "optimized" } else { "written" }
        )?;
        let mut joints = std::iter::once("where").chain(std::iter::repeat("and"));
        self.version
            .iter()
            .zip(&mut joints)
            .try_for_each(|((name, value), joint)| write!(f, " {joint} {name} = {value}"))
    }
}

impl FromStr for Basis {
    type Err = String;

    fn from_str(text: &str) -> Result<Basis, String> {
        let spaced = text.replace('=', " = ");
        let words = Vec::from_iter(spaced.split_whitespace());
        let constant = |words: &[&str]| match *words {
            ["where" | "and", name, "=", value] => Some((name.into(), value.parse().ok()?)),
            _ => None,
        };
        let basis = match words[..] {
            ["region", region, "as", "written"] => {
                region.parse().ok().map(|region| Basis { region, ..Basis::default() })
            }
            ["region", region, "as", "optimized" | "optimised", ref rest @ ..] => {
                let parts = region.parse().ok().zip(rest.chunks(4).map(constant).collect());
                parts.map(|(region, version)| Basis { region, is_optimized: true, version })
            }
            _ => None,
        };
        basis.ok_or_else(|| format!("`{text}` should look like `region 0 as written` or `region 0 as optimized where k = 3`"))
    }
}
