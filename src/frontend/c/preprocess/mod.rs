//! The preprocessor: directives here, macros in `expand`.

mod builtin;
mod condition;
mod expand;
mod headers;
mod include;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Result, malformed, unsupported};
use super::lex::{Kind, Lexer, Token};
use super::sources::Sources;
use crate::ir::Span;
use expand::{Macros, Source};
use include::Reader;
pub(super) use include::{MAX_SOURCE_BYTES, has_system_headers, read_text};

/// The name of the text that holds the caller's macros.
pub(super) const DEFINITIONS: &str = "<command line>";

pub(super) struct Settings<'s> {
    pub path: Option<&'s Path>,
    pub directories: &'s [PathBuf],
    pub definitions: &'s str,
    pub library: Library,
    pub is_arm: bool,
    /// Whether the system's headers are those for aarch64.
    pub has_arm_library: bool,
}

/// Whose headers stand for the C library.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Library {
    BuiltIn,
    System,
}

/// Owns the text that is not in the source, such as that of the tokens that `#` and `##` make.
#[derive(Default)]
pub(super) struct Texts(OnceCell<(String, Box<Texts>)>);

impl Drop for Texts {
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some((_, mut rest)) = next {
            next = rest.0.take();
        }
    }
}

pub(super) struct Preprocessed<'a> {
    /// The last one has kind `End`.
    pub tokens: Vec<Token<'a>>,
    /// The offsets at which `#pragma scop` stands.
    pub scops: Vec<u32>,
    /// The first file's own `#include` lines.
    pub inclusions: Vec<Inclusion>,
    /// Whether a function without a declaration may be one that a built-in header leaves out.
    pub has_gaps: bool,
    /// The first `#pragma pack` outside the system's headers.
    pub packing: Option<Span>,
    pub is_arm: bool,
    /// Tells this file's `static` variables from another's.
    pub fingerprint: u64,
}

pub(super) struct Inclusion {
    pub line: String,
    /// The tokens of a built-in header have this place.
    pub span: Span,
    /// The offsets of the files that it brought.
    pub offsets: std::ops::Range<u32>,
}

/// Also notes what was read, and whether the system has headers that would have been read instead.
pub(super) fn preprocess<'a>(
    source: &'a Arc<str>,
    settings: &Settings,
    texts: &'a Texts,
    (sources, wants_system): (&mut Sources, &mut bool),
) -> Result<Preprocessed<'a>> {
    let mut macros = Macros::new(texts);
    let mut reader = Reader::new(source, settings, (sources, wants_system), &mut macros)?;
    let mut tokens = Vec::with_capacity(source.len() / 4);
    macros.expand(&mut reader, &mut tokens)?;
    tokens.push(reader.file.next);
    Ok(Preprocessed {
        tokens,
        scops: macros.state.scops,
        inclusions: reader.inclusions,
        has_gaps: *reader.wants_system && settings.library == Library::BuiltIn,
        packing: macros.state.packing,
        is_arm: settings.is_arm,
        fingerprint: std::hash::BuildHasher::hash_one(
            &rustc_hash::FxBuildHasher,
            (source, settings.path, settings.definitions),
        ),
    })
}

/// An `#if` that has not yet met its `#endif`.
struct Conditional {
    span: Span,
    active: bool,
    /// No later branch can be active.
    decided: bool,
    after_else: bool,
}

/// A text that is being read.
struct File<'a> {
    lexer: Lexer<'a>,
    next: Token<'a>,
    conditionals: Vec<Conditional>,
    origin: Origin,
    is_system: bool,
}

enum Origin {
    /// With the number of the directory in which it was found, if it was searched for.
    Disk(PathBuf, Option<usize>),
    /// Its tokens get this place, and are not expanded.
    BuiltIn(Span),
    Text,
}

impl<'a> Source<'a> for Reader<'a, '_> {
    fn next(&mut self, macros: &mut Macros<'a>) -> Result<Option<Token<'a>>> {
        loop {
            macros.state.in_system_header = self.file.is_system;
            let token = self.file.advance()?;
            if token.kind == Kind::End {
                if let Some(open) = self.file.conditionals.last() {
                    return malformed(open.span, "this conditional has no `#endif`");
                }
                if !self.close() {
                    return Ok(None);
                }
                self.name_file(macros);
            } else if token.starts_line && token.text == "#" {
                let mut line = Vec::new();
                while !self.file.next.starts_line {
                    line.push(self.file.advance()?);
                }
                if let Some((name, rest)) = line.split_first() {
                    self.directive(name, rest, macros)?;
                }
            } else if self.file.active() {
                return Ok(Some(match self.file.origin {
                    Origin::BuiltIn(span) => Token { span, painted: true, ..token },
                    _ => token,
                }));
            }
        }
    }
}

impl<'a> Reader<'a, '_> {
    fn directive(
        &mut self,
        name: &Token<'a>,
        rest: &[Token<'a>],
        macros: &mut Macros<'a>,
    ) -> Result<()> {
        let file = &mut self.file;
        match (name.text, rest) {
            ("if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" | "endif", _) => {
                if name.text.starts_with("if") {
                    let decided = !file.active();
                    file.conditionals.push(Conditional {
                        span: name.span,
                        active: false,
                        decided,
                        after_else: false,
                    });
                }
                let rest = self.with_headers_found(rest);
                self.file.branch(name, &rest, macros)?;
            }
            _ if !file.active() => {}
            ("define", _) => macros.define(name.span, rest)?,
            ("undef", _) => macros.undefine(macro_name(name.span, rest)?.text),
            ("include" | "include_next", _) => self.include(name, rest, macros)?,
            ("pragma", [Token { text: "once", .. }]) => self.read_once(),
            ("pragma", _) => macros.pragma(name.span, rest)?,
            ("line", _) => self.mark(
                name.span,
                &macros.expand_argument(rest, name.span)?,
                rest.last().unwrap_or(name).span,
            )?,
            ("warning" | "ident", _) => {}
            ("error", _) => return malformed(name.span, format!("#error {}", spell(rest))),
            _ if name.kind == Kind::Number => {
                self.mark(name.span, &[&[*name], rest].concat(), rest.last().unwrap_or(name).span)?
            }
            _ => {
                return malformed(
                    name.span,
                    format!("{} is not a directive here", name.describe()),
                );
            }
        }
        self.name_file(macros);
        Ok(())
    }

    fn name_file(&self, macros: &mut Macros) {
        if let Some(place) = self.sources.locate(self.file.next.span) {
            place.name.clone_into(&mut macros.state.file_name);
        }
    }

    /// `#line NUMBER "FILE"`, or `# NUMBER "FILE" FLAGS`, in which flag 3 marks a system header.
    fn mark(&mut self, directive: Span, line: &[Token<'a>], last: Span) -> Result<()> {
        let Some(Ok(number @ ..=0x7fff_ffff)) = line.first().map(|token| token.text.parse::<u32>())
        else {
            return malformed(directive, "expected the number of a line");
        };
        let name = line
            .get(1)
            .filter(|token| token.kind == Kind::String)
            .map(super::literal::bytes)
            .transpose()?;
        let is_system = name
            .is_some()
            .then(|| self.file.is_system || line[2..].iter().any(|flag| flag.text == "3"));
        // Line 0 would mean that there is no source.
        let number = number.max(1);
        self.sources.mark(
            last,
            name.map(|name| String::from_utf8_lossy(&name).into()),
            number,
            is_system,
        );
        let shift = number.wrapping_sub(last.line).wrapping_sub(1);
        for line in [&mut self.file.lexer.line, &mut self.file.next.span.line] {
            *line = line.wrapping_add(shift);
        }
        Ok(())
    }
}

impl<'a> File<'a> {
    fn new(mut lexer: Lexer<'a>, origin: Origin, is_system: bool) -> Result<File<'a>> {
        Ok(File { next: lexer.next()?, lexer, conditionals: Vec::new(), origin, is_system })
    }

    fn advance(&mut self) -> Result<Token<'a>> {
        Ok(std::mem::replace(&mut self.next, self.lexer.next()?))
    }

    fn active(&self) -> bool {
        self.conditionals.last().is_none_or(|open| open.active)
    }

    fn branch(
        &mut self,
        name: &Token<'a>,
        rest: &[Token<'a>],
        macros: &mut Macros<'a>,
    ) -> Result<()> {
        let Some(open) = self.conditionals.pop() else {
            return malformed(name.span, format!("`#{}` has no `#if`", name.text));
        };
        let active = match (name.text, rest) {
            ("endif", _) => return Ok(()),
            _ if open.after_else => {
                return malformed(name.span, format!("`#{}` follows `#else`", name.text));
            }
            _ if open.decided => false,
            ("else", _) => true,
            ("if" | "elif", _) => condition::holds(name, rest, macros)?,
            (test, _) => {
                let target = macro_name(name.span, rest)?;
                macros.require_known(target.text, target.span)?;
                macros.is_defined(target.text) == test.ends_with("ifdef")
            }
        };
        let (decided, after_else) = (open.decided || active, name.text == "else");
        self.conditionals.push(Conditional { active, decided, after_else, ..open });
        Ok(())
    }
}

/// The name at the start of a directive's `line`.
fn macro_name<'a, 't>(span: Span, line: &'t [Token<'a>]) -> Result<&'t Token<'a>> {
    match line {
        [_, next, ..] if !next.after_space && (next.text == "\\" || !next.text.is_ascii()) => {
            unsupported(next.span, "a name with a character outside ASCII")
        }
        [name, ..] if name.kind == Kind::Name => Ok(name),
        _ => malformed(span, "expected a macro's name"),
    }
}

pub(super) fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        let would_join = matches!(token.kind, Kind::Name | Kind::Number)
            && text.ends_with(|last: char| last.is_alphanumeric() || last == '_');
        text.extend(((token.after_space || would_join) && !text.is_empty()).then_some(' '));
        text.push_str(token.spelling());
    }
    text
}
