//! A file's top-level declarations, found by counting brackets and parsed only when used.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{Error, ErrorKind, Result, malformed};
use super::lex::{Kind, Token};
use super::preprocess::Preprocessed;
use super::sources::Sources;
use super::syntax::{Assertion, Declaration, Parser, Word, word};
use crate::ir::Span;

/// An ordinary name, or the tag of an enumeration, a structure or a union.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Plain(&'a str),
    Tag(&'a str),
}

#[derive(Default)]
pub(super) struct Item<'a> {
    pub tokens: Range<usize>,
    /// The name of the function, if this is one with a body.
    pub function: Option<&'a str>,
    pub in_system_header: bool,
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    is_assertion: bool,
    is_old_style: bool,
    /// Whether `asm("..")` names its symbol.
    has_label: bool,
    /// Each name that it declares, and whether with a value.
    pub names: Vec<(Name<'a>, bool)>,
    parsed: OnceCell<Box<Declaration<'a>>>,
}

pub(super) struct Unit<'a> {
    pub file: Preprocessed<'a>,
    pub items: Vec<Item<'a>>,
    /// The item that defines each name, or else the first that declares it.
    names: FxHashMap<Name<'a>, usize>,
    /// Every item that declares a name, if several do.
    redeclared: FxHashMap<Name<'a>, Vec<usize>>,
}

impl<'a> Unit<'a> {
    pub fn new(file: Preprocessed<'a>, sources: &Sources) -> Result<Unit<'a>> {
        let (mut items, mut names) = (Vec::<Item>::new(), FxHashMap::default());
        let (mut at, mut redeclared, mut ranks) = (0, FxHashMap::default(), FxHashMap::default());
        while file.tokens[at].kind != Kind::End {
            let mut item = skim(&file.tokens, at)?;
            item.in_system_header = sources.is_system(file.tokens[item.tokens.end - 1].span);
            for &(name, has_value) in &item.names {
                let known = names.entry(name).or_insert(items.len());
                if *known < items.len() {
                    redeclared.entry(name).or_insert_with(|| vec![*known]).push(items.len());
                }
                let earlier = items.get(*known).filter(|earlier| !earlier.in_system_header);
                if let Some(name) = item.function
                    && earlier.is_some_and(|earlier| earlier.function.is_some())
                {
                    return malformed(file.tokens[at].span, format!("`{name}` is defined twice"));
                }
                item.is_static |=
                    item.function.is_some() && earlier.is_some_and(|earlier| earlier.is_static);
                // A definition says more than a tentative one, and that more than a declaration.
                let rank = if item.function.is_some() || has_value || item.is_typedef {
                    2
                } else {
                    u8::from(!item.is_extern || item.has_label)
                };
                let best = ranks.entry(name).or_insert(rank);
                if rank == 2 || rank > *best {
                    (*known, *best) = (items.len(), rank);
                }
            }
            at = item.tokens.end;
            items.push(item);
        }
        Ok(Unit { file, items, names, redeclared })
    }

    pub fn exported_functions(&self) -> impl Iterator<Item = &Item<'a>> {
        self.items
            .iter()
            .filter(|item| item.function.is_some() && !item.is_static && !item.in_system_header)
    }

    fn parser<'p>(
        &'p self,
        start: usize,
        is_typedef: &'p dyn Fn(&'a str) -> bool,
    ) -> Parser<'a, 'p> {
        let mut parser = Parser::new(&self.file.tokens, start, is_typedef);
        parser.is_char_unsigned = self.file.is_arm;
        parser
    }

    pub fn find(&self, name: Name<'a>) -> Option<&Item<'a>> {
        self.names.get(&name).map(|&index| &self.items[index])
    }

    /// All the declarations of a name that has several.
    pub fn redeclarations(&self, name: Name<'a>) -> impl Iterator<Item = &Item<'a>> {
        self.redeclared.get(&name).into_iter().flatten().map(|&index| &self.items[index])
    }

    /// The file's own assertions, less those that speak of what the subset cannot.
    pub fn assertions(&self) -> impl Iterator<Item = Assertion<'a>> {
        let is_typedef = |name| self.is_typedef(name);
        let own = self.items.iter().filter(|item| item.is_assertion && !item.in_system_header);
        own.filter_map(move |item| {
            let start = item.tokens.start;
            let extensions = self.file.tokens[start..].iter();
            let start =
                start + extensions.take_while(|token| token.text == "__extension__").count();
            self.parser(start, &is_typedef).assertion().ok()
        })
    }

    fn is_typedef(&self, name: &'a str) -> bool {
        self.find(Name::Plain(name)).is_some_and(|item| item.is_typedef)
    }

    pub fn parse<'u>(&self, item: &'u Item<'a>) -> Result<&'u Declaration<'a>> {
        if let Some(parsed) = item.parsed.get() {
            return Ok(parsed);
        }
        let is_typedef = |name| self.is_typedef(name);
        let parsed = self.parser(item.tokens.start, &is_typedef).top_level()?;
        Ok(item.parsed.get_or_init(|| Box::new(parsed)))
    }

    /// The function that was asked for, or else the one that the file is about.
    pub fn choose(&self, wanted: Option<&str>) -> Result<&Item<'a>> {
        let all =
            self.items.iter().filter(|item| item.function.is_some() && !item.in_system_header);
        let mut candidates: Vec<&Item> = all.collect();
        let refuse = |problem: String, candidates: &[&Item]| {
            let names: Vec<&str> =
                candidates.iter().filter_map(|item| item.function).take(20).collect();
            let message = match names[..] {
                [] => "the source defines no function".to_owned(),
                _ => format!("{problem}; the source defines `{}`", names.join("`, `")),
            };
            Error::new(ErrorKind::NoFunction, Span::default(), message)
        };
        if let Some(wanted) = wanted {
            let found = candidates.iter().find(|item| item.function == Some(wanted));
            return found
                .copied()
                .ok_or_else(|| refuse(format!("there is no function `{wanted}`"), &candidates));
        }
        let mut called = FxHashSet::default();
        for item in candidates.iter().filter(|item| item.function != Some("main")) {
            let pairs = self.file.tokens[item.tokens.clone()].windows(2);
            let calls = pairs.filter(|pair| pair[1].text == "(").map(|pair| Some(pair[0].text));
            called.extend(calls.filter(|name| *name != item.function));
        }
        let holds_scop = |item: &Item| {
            let offset = |at: usize| self.file.tokens[at].span.start;
            let inside = offset(item.tokens.start)..offset(item.tokens.end - 1);
            self.file.scops.iter().any(|scop| inside.contains(scop))
        };
        let preferences: [&dyn Fn(&Item) -> bool; 5] = [
            &holds_scop,
            &|item| item.function != Some("main"),
            &|item| !called.contains(&item.function),
            &|item| !item.is_static,
            &|item| !item.is_old_style,
        ];
        for preferred in preferences {
            if candidates.iter().any(|item| preferred(item)) {
                candidates.retain(|item| preferred(item));
            }
        }
        match candidates[..] {
            [only] => Ok(only),
            // A whole program, of which no one part stands out.
            _ if let [main] = Vec::from_iter(self.exported_functions())[..]
                && main.function == Some("main")
                && !candidates.iter().any(|item| holds_scop(item)) =>
            {
                Ok(main)
            }
            _ => Err(refuse("name the function to compile".into(), &candidates)),
        }
    }
}

/// The position after the bracket that closes the one at `open`.
///
/// Only brackets of its kind count, which leaves a mistake inside for the parser to place.
pub(super) fn past_group(tokens: &[Token], open: usize) -> Result<usize> {
    let opener = tokens[open].text.as_bytes()[0];
    let closer = opener + if opener == b'(' { 1 } else { 2 };
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(open) {
        match *token.text.as_bytes() {
            [byte] if byte == opener => depth += 1,
            [byte] if byte == closer && depth == 1 => return Ok(at + 1),
            [byte] if byte == closer => depth -= 1,
            _ => {}
        }
    }
    malformed(tokens[open].span, format!("this {} is never closed", tokens[open].describe()))
}

/// Finds the end of the declaration at `start`, and the names that it declares.
fn skim<'a>(tokens: &[Token<'a>], start: usize) -> Result<Item<'a>> {
    let mut item = Item::default();
    // The declarator's name is the last one before its parameters or extents.
    let (mut name, mut named, mut in_initializer) = (None, false, false);
    let mut at = start;
    loop {
        let token = &tokens[at];
        at += 1;
        match (token.kind, token.text) {
            (Kind::End, _) => {
                return malformed(tokens[start].span, "this declaration has no `;` or body");
            }
            (Kind::Name, _) if in_initializer => {}
            (_, "_Static_assert") => (item.is_assertion, in_initializer) = (true, true),
            (Kind::Name, text) => match word(text) {
                Some(Word::Typedef) => item.is_typedef = true,
                Some(Word::Static) => item.is_static = true,
                Some(Word::Extern) => item.is_extern = true,
                Some(Word::Annotation)
                    if named && text.contains("asm") && tokens[at].text == "(" =>
                {
                    (at, item.has_label) = (past_group(tokens, at)?, true)
                }
                Some(Word::Annotation | Word::TypeOf) if tokens[at].text == "(" => {
                    at = past_group(tokens, at)?
                }
                Some(Word::Enum | Word::Record) => {
                    at = skim_tagged(tokens, at - 1, &mut item.names)?
                }
                None if !named => name = Some(text),
                _ => {}
            },
            (_, "(") if !named && !in_initializer && (name.is_none() || tokens[at].text == "*") => {
            }
            (_, "{") if named && !in_initializer => {
                at = past_group(tokens, at - 1)?;
                item.function = name;
                break;
            }
            (_, "(")
                if !named
                    && !in_initializer
                    && let Some(body) = old_style_body(tokens, at) =>
            {
                (at, named, item.is_old_style) = (body, true, true)
            }
            (_, "(" | "[" | "{") => (at, named) = (past_group(tokens, at - 1)?, true),
            (_, "=") => in_initializer = true,
            (_, ",") => {
                item.names.extend(name.take().map(|name| (Name::Plain(name), in_initializer)));
                (named, in_initializer) = (false, false);
            }
            (_, ";") => break,
            (_, "}") => return malformed(token.span, "this `}` closes nothing"),
            _ => {}
        }
    }
    item.names.extend(name.map(|name| (Name::Plain(name), in_initializer)));
    item.tokens = start..at;
    Ok(item)
}

/// Where the body starts, if only names and then their declarations follow the bracket before `at`.
fn old_style_body(tokens: &[Token], at: usize) -> Option<usize> {
    let is_plain = |token: &Token| token.kind == Kind::Name && word(token.text).is_none();
    let last = (at..tokens.len())
        .step_by(2)
        .take_while(|&own| is_plain(&tokens[own]))
        .find(|&own| tokens[own + 1].text != ",")?;
    let next = tokens.get(last + 2).filter(|_| tokens[last + 1].text == ")")?;
    (next.kind == Kind::Name && word(next.text) != Some(Word::Annotation)).then_some(())?;
    (last..tokens.len()).find(|&own| tokens[own].text == "{")
}

/// The tag after the `struct`, `union` or `enum` at `at`, and the position after that.
fn tag<'a>(tokens: &[Token<'a>], mut at: usize) -> Result<(Option<&'a str>, usize)> {
    at += 1;
    while word(tokens[at].text) == Some(Word::Annotation) && tokens[at + 1].text == "(" {
        at = past_group(tokens, at + 1)?;
    }
    let tag = (tokens[at].kind == Kind::Name).then_some(tokens[at].text);
    Ok((tag, at + usize::from(tag.is_some())))
}

/// Moves past the `struct`, `union` or `enum` at `start`. What it defines inside is global too.
fn skim_tagged<'a>(
    tokens: &[Token<'a>],
    start: usize,
    names: &mut Vec<(Name<'a>, bool)>,
) -> Result<usize> {
    let (_, open) = tag(tokens, start)?;
    if tokens[open].text != "{" {
        return Ok(open);
    }
    let (end, mut in_enumeration) = (past_group(tokens, open)?, false);
    for (at, token) in (start..end).zip(&tokens[start..]) {
        match token.text {
            "struct" | "union" | "enum"
                if let (tag, open) = tag(tokens, at)?
                    && tokens[open].text == "{" =>
            {
                names.extend(tag.map(|tag| (Name::Tag(tag), true)));
                in_enumeration = token.text == "enum";
            }
            "{" | "," if in_enumeration && tokens[at + 1].kind == Kind::Name => {
                names.push((Name::Plain(tokens[at + 1].text), true))
            }
            "}" => in_enumeration = false,
            _ => {}
        }
    }
    Ok(end)
}
