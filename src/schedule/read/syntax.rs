//! The YAML form of a tree, with its sets parsed.

use std::str::FromStr;

use super::yaml::{Content, Value};
use crate::presburger::{self, Params, Result, Set, UnionMap, UnionSet};

pub(super) struct Node {
    pub kind: Kind,
    /// None for a leaf.
    pub child: Option<Box<Node>>,
}

pub(super) enum Kind {
    Domain(UnionSet),
    /// Over the outer members.
    Context(Set),
    /// Over the outer members.
    Guard(Set),
    Filter(UnionSet),
    Band(Band),
    /// A sequence, or a set, for which the order as written will do.
    Sequence(Vec<Node>),
    /// `{ Group[] -> Statement[] }`.
    Expansion(UnionMap),
    /// `{ [outer members] -> Statement[] }`.
    Extension(UnionMap),
    Mark(String),
    /// An explicit leaf.
    Inert,
}

pub(super) struct Band {
    pub members: Vec<UnionMap>,
    pub permutable: bool,
    /// May be shorter than `members`.
    pub coincident: Vec<bool>,
    pub options: Option<UnionSet>,
}

impl Node {
    /// Adds the parameters of this node and those below it.
    pub fn collect_params(&self, params: &mut Params) {
        let own: Vec<&Params> = match &self.kind {
            Kind::Domain(set) | Kind::Filter(set) => vec![set.parameters()],
            Kind::Context(set) | Kind::Guard(set) => vec![set.parameters()],
            Kind::Expansion(map) | Kind::Extension(map) => vec![map.parameters()],
            Kind::Band(Band { members, options, .. }) => {
                let options = options.iter().map(UnionSet::parameters);
                members.iter().map(UnionMap::parameters).chain(options).collect()
            }
            Kind::Sequence(_) | Kind::Mark(_) | Kind::Inert => Vec::new(),
        };
        own.into_iter().for_each(|more| *params = params.merged(more));
        if let Kind::Sequence(children) = &self.kind {
            children.iter().for_each(|child| child.collect_params(params));
        }
        self.child.iter().for_each(|child| child.collect_params(params));
    }
}

const KEYS: [&str; 16] = [
    "domain",
    "context",
    "guard",
    "filter",
    "schedule",
    "permutable",
    "coincident",
    "options",
    "sequence",
    "set",
    "expansion",
    "contraction",
    "extension",
    "mark",
    "leaf",
    "child",
];

/// What to say about a `word` that is none of the `known` ones.
pub(crate) fn suggestion(word: &str, known: &[&str]) -> String {
    match nearest(word, known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("expected one of `{}`", known.join("`, `")),
    }
}

/// The one of the `known` words that `word` is likely a misspelling of.
pub(crate) fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = String::from_iter(word.chars().take(32)).to_lowercase();
    let distances = known.iter().map(|&own| (strsim::osa_distance(&word, own), own));
    distances.filter(|&(distance, own)| distance <= 1 + own.len() / 7).min().map(|(_, own)| own)
}

impl Node {
    pub fn of(value: &Value) -> Result<Node> {
        let entries = match &value.content {
            Content::Mapping(entries) => entries,
            Content::Text(text) if text == "leaf" => {
                return Ok(Node { kind: Kind::Inert, child: None });
            }
            _ => return Err(value.error("expected a node of a schedule tree")),
        };
        let (mut kinds, mut child, mut options) = (Vec::new(), None, None);
        let (mut permutable, mut coincident) = (false, Vec::new());
        let is_set = |flag: &Value| matches!(flag.text(), Some("1" | "true"));
        for (k, (key, value)) in entries.iter().enumerate() {
            let name = key.text().unwrap_or_default();
            if entries[..k].iter().any(|(other, _)| other.text() == Some(name)) {
                return Err(key.error(format!("`{name}` occurs twice")));
            }
            match (name, &value.content) {
                ("child", _) => child = Some(Box::new(Node::of(value)?)),
                ("options", _) => options = Some(literal(value)?),
                ("permutable", _) => permutable = is_set(value),
                ("coincident", Content::List(flags)) => {
                    coincident = flags.iter().map(is_set).collect()
                }
                ("coincident" | "contraction", _) => {}
                _ => kinds.push(Kind::of(key, value)?),
            }
        }
        let problem = match (kinds.pop(), kinds.is_empty()) {
            (None, _) => "a node needs a key that gives its kind, such as `schedule` or `filter`",
            (_, false) => "a node has the keys of two kinds: put one under `child`",
            (Some(Kind::Sequence(_)), _) if child.is_some() => "a sequence or a set has no `child`",
            (Some(Kind::Band(band)), _) => {
                return Ok(Node {
                    kind: Kind::Band(Band { permutable, coincident, options, ..band }),
                    child,
                });
            }
            (Some(_), _) if options.is_some() => "only a band has `options`",
            (Some(kind), _) => return Ok(Node { kind, child }),
        };
        Err(value.error(problem))
    }
}

impl Kind {
    fn of(key: &Value, value: &Value) -> Result<Kind> {
        Ok(match key.text().unwrap_or_default() {
            "domain" => Kind::Domain(literal(value)?),
            "context" => Kind::Context(literal(value)?),
            "guard" => Kind::Guard(literal(value)?),
            "filter" => Kind::Filter(literal(value)?),
            "expansion" => Kind::Expansion(literal(value)?),
            "extension" => Kind::Extension(literal(value)?),
            "schedule" => {
                let Members(members) = literal(value)?;
                Kind::Band(Band {
                    members,
                    permutable: false,
                    coincident: Vec::new(),
                    options: None,
                })
            }
            "sequence" | "set" => match &value.content {
                Content::List(items) => {
                    Kind::Sequence(items.iter().map(Node::of).collect::<Result<_>>()?)
                }
                _ => return Err(value.error("expected a list of filters")),
            },
            "mark" => Kind::Mark(value.text().unwrap_or_default().into()),
            "leaf" => Kind::Inert,
            name => {
                return Err(
                    key.error(format!("unknown field `{name}`: {}", suggestion(name, &KEYS)))
                );
            }
        })
    }
}

/// A value that is text in isl's notation.
fn literal<T: FromStr<Err = presburger::Error>>(value: &Value) -> Result<T> {
    let text = value.text().ok_or_else(|| value.error("expected isl notation in quotes"))?;
    text.parse().map_err(|error| value.error(format!("in the text there, {error}")))
}

/// `[n] -> name[{ .. }, { .. }]`, with one relation for each member.
struct Members(Vec<UnionMap>);

impl FromStr for Members {
    type Err = presburger::Error;

    fn from_str(text: &str) -> Result<Members> {
        let column = |rest: &str| 1 + text[..text.len() - rest.len()].chars().count();
        let expected = |what: &str, rest: &str| presburger::Error::Syntax {
            column: column(rest),
            message: format!("expected {what}"),
        };
        let head = text.split('{').next().unwrap_or_default();
        let prefix = head.find("->").map_or("", |arrow| &text[..arrow + 2]);
        let is_name = |c: char| c.is_alphanumeric() || c.is_whitespace() || "_(".contains(c);
        let list = text[prefix.len()..].trim_start_matches(is_name);
        let mut rest = list.strip_prefix('[').ok_or_else(|| expected("`[`", list))?.trim_start();
        let mut members = Vec::new();
        while !rest.starts_with(']') {
            if !members.is_empty() {
                rest = rest
                    .strip_prefix(',')
                    .ok_or_else(|| expected("`,` or `]`", rest))?
                    .trim_start();
            }
            let end = rest.find('}').filter(|_| rest.starts_with('{'));
            let (member, after) = rest.split_at(1 + end.ok_or_else(|| expected("`{ .. }`", rest))?);
            // The blanks keep an error's column true.
            let blanks = " ".repeat(column(rest) - 1 - prefix.chars().count());
            members.push(format!("{prefix}{blanks}{member}").parse()?);
            rest = after.trim_start();
        }
        // A band without members may name its domain, which says nothing about the order.
        let tail = rest[1..].trim_start();
        match tail.is_empty() || (members.is_empty() && tail.starts_with(':')) {
            true => Ok(Members(members)),
            false => Err(expected("the end", tail)),
        }
    }
}
