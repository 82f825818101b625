//! Text to preprocessing tokens.

use super::error::{Result, malformed, unsupported};
use crate::ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    Character,
    String,
    /// Punctuation, or any character that is no part of C.
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
    pub kind: Kind,
    pub starts_line: bool,
    pub after_space: bool,
    /// A macro's name met during its own expansion, which is never expanded.
    pub painted: bool,
}

impl Token<'_> {
    /// How a message names it.
    pub fn describe(&self) -> String {
        match self.kind {
            Kind::End => "the end of the text".into(),
            _ => format!("`{}`", self.text.chars().take(40).collect::<String>()),
        }
    }
}

/// From the start of `first` to the end of `last`. Macros may put them in either order.
pub(super) fn join(first: Span, last: Span) -> Span {
    let end = first.end.max(last.end);
    Span { end, ..if last.start < first.start { last } else { first } }
}

pub(super) struct Lexer<'a> {
    source: &'a str,
    at: usize,
    line: u32,
    /// Where the line starts, moved on by each byte that continues a character.
    line_start: usize,
    starts_line: bool,
}

fn continues_name(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$')
}

/// The length of a backslash and a line break at the start of `rest`, or 0. As in gcc and clang,
/// blanks may lie between them.
fn splice(rest: &[u8]) -> usize {
    let [b'\\', after @ ..] = rest else { return 0 };
    let blanks = after.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match after[blanks..] {
        [b'\r', b'\n', ..] => blanks + 3,
        [b'\n' | b'\r', ..] => blanks + 2,
        _ => 0,
    }
}

/// Whether `rest` starts with the last byte of a line break: LF, CRLF or a lone CR.
fn ends_line(rest: &[u8]) -> bool {
    matches!(rest, [b'\n' | b'\r', ..]) && !rest.starts_with(b"\r\n")
}

/// The kind and length of the token at the start of `text`.
fn measure(text: &str) -> (Kind, usize) {
    let rest = text.as_bytes();
    let mut length = 1;
    match rest {
        [] => (Kind::End, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            while let Some(&byte) = rest.get(length) {
                let sign =
                    matches!(byte, b'+' | b'-') && matches!(rest[length - 1] | 0x20, b'e' | b'p');
                if !(sign || byte == b'.' || continues_name(byte)) {
                    break;
                }
                length += 1;
            }
            (Kind::Number, length)
        }
        [first, ..] if continues_name(*first) => {
            while length < rest.len() && continues_name(rest[length]) {
                length += 1;
            }
            (Kind::Name, length)
        }
        [quote @ (b'"' | b'\''), ..] => loop {
            match rest.get(length) {
                None | Some(b'\n' | b'\r') => return (Kind::Symbol, 1),
                Some(b'\\') => length += splice(&rest[length..]).max(2),
                Some(b'"') if *quote == b'"' => return (Kind::String, length + 1),
                Some(b'\'') if *quote == b'\'' => return (Kind::Character, length + 1),
                Some(_) => length += 1,
            }
        },
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => {
            (Kind::Symbol, 3)
        }
        [
            b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!',
            b'=',
            ..,
        ]
        | [b'-', b'>', ..] => (Kind::Symbol, 2),
        [a @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b'#'), b, ..] if a == b => {
            (Kind::Symbol, 2)
        }
        [0..0x80, ..] => (Kind::Symbol, 1),
        _ => (Kind::Symbol, text.chars().next().map_or(1, char::len_utf8)),
    }
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Lexer<'a> {
        let at = source.len() - source.strip_prefix('\u{feff}').unwrap_or(source).len();
        Lexer { source, at, line: 1, line_start: at, starts_line: true }
    }

    fn span(&self, length: usize) -> Span {
        Span {
            start: self.at as u32,
            end: (self.at + length) as u32,
            line: self.line,
            column: (self.at - self.line_start + 1) as u32,
        }
    }

    /// Moves over text that may hold line breaks and any character.
    fn pass(&mut self, length: usize) {
        for &byte in &self.source.as_bytes()[self.at..self.at + length] {
            let is_break = ends_line(&self.source.as_bytes()[self.at..]);
            self.at += 1;
            match byte {
                _ if is_break => (self.line, self.line_start) = (self.line + 1, self.at),
                0x80..0xc0 => self.line_start += 1,
                _ => {}
            }
        }
    }

    /// Gives whether there was any.
    fn skip_space(&mut self) -> Result<bool> {
        let (bytes, start) = (self.source.as_bytes(), self.at);
        while self.at < bytes.len() {
            match bytes[self.at] {
                b' ' | b'\t' | 0x0b | 0x0c => self.at += 1,
                b'\r' if !ends_line(&bytes[self.at..]) => self.at += 1,
                b'\n' | b'\r' => {
                    self.at += 1;
                    (self.line, self.line_start) = (self.line + 1, self.at);
                    self.starts_line = true;
                }
                b'\\' if splice(&bytes[self.at..]) > 0 => self.pass(splice(&bytes[self.at..])),
                b'/' if bytes.get(self.at + 1) == Some(&b'/') => {
                    while self.at < bytes.len() && !ends_line(&bytes[self.at..]) {
                        self.pass(splice(&bytes[self.at..]).max(1));
                    }
                }
                b'/' if bytes.get(self.at + 1) == Some(&b'*') => {
                    match self.source[self.at + 2..].find("*/") {
                        Some(length) => self.pass(length + 4),
                        None => return malformed(self.span(2), "this comment is never closed"),
                    }
                }
                _ => break,
            }
        }
        Ok(self.at > start)
    }

    pub fn next(&mut self) -> Result<Token<'a>> {
        let after_space = self.skip_space()?;
        let rest = &self.source[self.at..];
        let (kind, length) = measure(rest);
        let (text, after) = rest.split_at(length);
        let span = self.span(length);
        let spliced = splice(after.as_bytes());
        if spliced > 0
            && let Some(next) = after[spliced..].chars().next()
        {
            let joined = format!("{text}{next}");
            if measure(&joined).1 > length || matches!(&*joined, "//" | "/*") {
                return unsupported(span, "a backslash that breaks the line inside a token");
            }
        }
        match kind {
            Kind::Name | Kind::Number => self.at += length,
            _ => self.pass(length),
        }
        let starts_line = std::mem::take(&mut self.starts_line) || kind == Kind::End;
        Ok(Token { text, span, kind, starts_line, after_space, painted: false })
    }
}
