//! The YAML form of a tree, with its sets parsed.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};

use crate::presburger::{self, Params, Set, UnionMap, UnionSet};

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
    Band {
        members: Vec<UnionMap>,
        options: Option<UnionSet>,
    },
    /// A sequence, or a set, for which the order as written will do.
    Sequence(Vec<Node>),
    /// `{ Group[] -> Statement[] }`.
    Expansion(UnionMap),
    /// `{ [outer members] -> Statement[] }`.
    Extension(UnionMap),
    /// A mark, or an explicit leaf.
    Inert,
}

impl Node {
    /// Adds the parameters of this node and those below it.
    pub fn collect_params(&self, params: &mut Params) {
        let own: Vec<&Params> = match &self.kind {
            Kind::Domain(set) | Kind::Filter(set) => vec![set.parameters()],
            Kind::Context(set) | Kind::Guard(set) => vec![set.parameters()],
            Kind::Expansion(map) | Kind::Extension(map) => vec![map.parameters()],
            Kind::Band { members, options } => {
                let options = options.iter().map(UnionSet::parameters);
                members.iter().map(UnionMap::parameters).chain(options).collect()
            }
            Kind::Sequence(_) | Kind::Inert => Vec::new(),
        };
        own.into_iter().for_each(|more| *params = params.merged(more));
        if let Kind::Sequence(children) = &self.kind {
            children.iter().for_each(|child| child.collect_params(params));
        }
        self.child.iter().for_each(|child| child.collect_params(params));
    }
}

#[derive(Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Domain,
    Context,
    Guard,
    Filter,
    Schedule,
    Permutable,
    Coincident,
    Options,
    Sequence,
    Set,
    Expansion,
    Contraction,
    Extension,
    Mark,
    Leaf,
    Child,
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a node of a schedule tree")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        match text {
            "leaf" => Ok(Node { kind: Kind::Inert, child: None }),
            _ => Err(E::invalid_type(de::Unexpected::Other("text"), &self)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let (mut keys, mut kinds, mut child, mut options) = (Vec::new(), Vec::new(), None, None);
        while let Some(key) = map.next_key::<Key>()? {
            if keys.contains(&key) {
                return Err(de::Error::custom(format!("`{key:?}` occurs twice").to_lowercase()));
            }
            keys.push(key);
            match key {
                Key::Child => child = Some(map.next_value()?),
                Key::Sequence | Key::Set => kinds.push(Kind::Sequence(map.next_value()?)),
                Key::Options => options = Some(literal(&mut map)?),
                _ => kinds.extend(simple_kind(key, &mut map)?),
            }
        }
        let problem = match (kinds.pop(), kinds.is_empty()) {
            (None, _) => "a node needs a key that gives its kind, such as `schedule` or `filter`",
            (_, false) => "a node has the keys of two kinds: put one under `child`",
            (Some(Kind::Sequence(_)), _) if child.is_some() => "a sequence or a set has no `child`",
            (Some(Kind::Band { members, .. }), _) => {
                return Ok(Node { kind: Kind::Band { members, options }, child });
            }
            (Some(_), _) if options.is_some() => "only a band has `options`",
            (Some(kind), _) => return Ok(Node { kind, child }),
        };
        Err(de::Error::custom(problem))
    }
}

fn simple_kind<'de, A: MapAccess<'de>>(key: Key, map: &mut A) -> Result<Option<Kind>, A::Error> {
    Ok(Some(match key {
        Key::Domain => Kind::Domain(literal(map)?),
        Key::Context => Kind::Context(literal(map)?),
        Key::Guard => Kind::Guard(literal(map)?),
        Key::Filter => Kind::Filter(literal(map)?),
        Key::Expansion => Kind::Expansion(literal(map)?),
        Key::Extension => Kind::Extension(literal(map)?),
        Key::Schedule => Kind::Band { members: literal::<Members, _>(map)?.0, options: None },
        _ => {
            map.next_value::<IgnoredAny>()?;
            return Ok(matches!(key, Key::Mark | Key::Leaf).then_some(Kind::Inert));
        }
    }))
}

/// The next value, which is text in isl's notation. An error gets the place of that text.
fn literal<'de, T, A>(map: &mut A) -> Result<T, A::Error>
where
    T: FromStr<Err = presburger::Error>,
    A: MapAccess<'de>,
{
    struct Literal<T>(std::marker::PhantomData<T>);

    impl<'de, T: FromStr<Err = presburger::Error>> de::DeserializeSeed<'de> for Literal<T> {
        type Value = T;

        fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
            deserializer.deserialize_str(self)
        }
    }

    impl<T: FromStr<Err = presburger::Error>> Visitor<'_> for Literal<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("isl notation in quotes")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(|error| E::custom(format!("{error}, in the text")))
        }
    }

    map.next_value_seed(Literal(std::marker::PhantomData))
}

/// `[n] -> name[{ .. }, { .. }]`, with one relation for each member.
struct Members(Vec<UnionMap>);

impl FromStr for Members {
    type Err = presburger::Error;

    fn from_str(text: &str) -> presburger::Result<Members> {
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
