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
    /// It is written as one of `DIGRAPHS`, and `text` is what that stands for.
    pub is_digraph: bool,
}

const DIGRAPHS: [(&str, &str); 6] =
    [("<:", "["), (":>", "]"), ("<%", "{"), ("%>", "}"), ("%:", "#"), ("%:%:", "##")];

impl<'a> Token<'a> {
    /// How it is written.
    pub fn spelling(&self) -> &'a str {
        let digraph = DIGRAPHS.iter().find(|(_, meaning)| self.is_digraph && *meaning == self.text);
        digraph.map_or(self.text, |(written, _)| written)
    }

    /// A number in its place.
    pub fn as_number(&self, text: &'a str) -> Token<'a> {
        Token { text, kind: Kind::Number, is_digraph: false, ..*self }
    }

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

/// Reads `text`, and follows in `written` to give each token the place that the user sees.
pub(super) struct Lexer<'a> {
    /// What is left of the source, with its continued lines joined.
    text: &'a str,
    written: &'a [u8],
    /// In `written`.
    at: usize,
    /// The offset of the text in spans.
    pub origin: usize,
    pub line: u32,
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

/// The source without the backslashes and line breaks that continue its lines, if it has any.
pub(super) fn join_lines(source: &str) -> Option<String> {
    let (mut joined, mut copied) = (String::new(), 0);
    for (at, _) in source.match_indices('\\') {
        let length = splice(&source.as_bytes()[at..]);
        if length > 0 {
            joined.push_str(&source[copied..at]);
            copied = at + length;
        }
    }
    (copied > 0).then(|| joined + &source[copied..])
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
            if matches!(&rest[..length], b"L" | b"u" | b"U" | b"u8")
                && matches!(rest.get(length), Some(b'"' | b'\''))
                && let (kind @ (Kind::String | Kind::Character), quoted) = measure(&text[length..])
            {
                return (kind, length + quoted);
            }
            (Kind::Name, length)
        }
        [quote @ (b'"' | b'\''), ..] => loop {
            match rest.get(length) {
                None | Some(b'\n' | b'\r') => return (Kind::Symbol, 1),
                Some(b'\\') => length += 2,
                Some(b'"') if *quote == b'"' => return (Kind::String, length + 1),
                Some(b'\'') if *quote == b'\'' => return (Kind::Character, length + 1),
                Some(_) => length += 1,
            }
        },
        [b'%', b':', b'%', b':', ..] => (Kind::Symbol, 4),
        [b'<' | b'%', b':', ..] | [b':' | b'%', b'>', ..] | [b'<', b'%', ..] => (Kind::Symbol, 2),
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
    /// `text` is `written` after `join_lines`.
    pub fn new(written: &'a str, text: &'a str) -> Lexer<'a> {
        let at = if written.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let (text, written) = (&text[at..], written.as_bytes());
        Lexer { text, written, at, origin: 0, line: 1, line_start: at, starts_line: true }
    }

    fn pass_splices(&mut self) {
        while let length @ 1.. = splice(&self.written[self.at..]) {
            self.at += length;
            (self.line, self.line_start) = (self.line.wrapping_add(1), self.at);
        }
    }

    /// Moves over `length` bytes of the text, and gives their place.
    fn pass(&mut self, length: usize) -> Span {
        self.pass_splices();
        let (start, line, column) = (self.at, self.line, self.at - self.line_start + 1);
        for _ in 0..length {
            if self.written[self.at] == b'\\' {
                self.pass_splices();
            }
            match self.written[self.at] {
                b'\n' | b'\r' if ends_line(&self.written[self.at..]) => {
                    (self.line, self.line_start) = (self.line.wrapping_add(1), self.at + 1);
                }
                0x80..0xc0 => self.line_start += 1,
                _ => {}
            }
            self.at += 1;
        }
        self.text = &self.text[length..];
        Span {
            start: (self.origin + start) as u32,
            end: (self.origin + self.at) as u32,
            line,
            column: column as u32,
        }
    }

    /// Gives whether there was any.
    fn skip_space(&mut self) -> Result<bool> {
        let before = self.text.len();
        loop {
            let length = match self.text.as_bytes() {
                [b' ' | b'\t' | 0x0b | 0x0c, ..] => 1,
                [b'\n' | b'\r', ..] => {
                    self.starts_line = true;
                    1
                }
                [b'/', b'/', ..] => {
                    let length = self.text.find(['\n', '\r']).unwrap_or(self.text.len());
                    // It continues the line with `-std=c11`, and does not with `-std=gnu11`.
                    if self.text[..length].trim_end().ends_with("??/") {
                        return unsupported(self.pass(length), "a trigraph that ends a line");
                    }
                    length
                }
                [b'/', b'*', ..] => match self.text[2..].find("*/") {
                    Some(length) => length + 4,
                    None => return malformed(self.pass(2), "this comment is never closed"),
                },
                _ => return Ok(self.text.len() < before),
            };
            self.pass(length);
        }
    }

    pub fn next(&mut self) -> Result<Token<'a>> {
        let after_space = self.skip_space()?;
        let (kind, length) = measure(self.text);
        let is_trigraph = is_trigraph(self.text.as_bytes());
        let (written, span) = (&self.text[..length], self.pass(length));
        let starts_line = std::mem::take(&mut self.starts_line) || kind == Kind::End;
        // Elsewhere it is a syntax error, or skipped; here it may be a directive.
        if is_trigraph && starts_line {
            return unsupported(span, "a trigraph");
        }
        let digraph = DIGRAPHS.iter().find(|(text, _)| kind == Kind::Symbol && *text == written);
        let (text, is_digraph) = (digraph.map_or(written, |pair| pair.1), digraph.is_some());
        Ok(Token { text, span, kind, starts_line, after_space, painted: false, is_digraph })
    }
}

pub(super) fn is_trigraph(text: &[u8]) -> bool {
    matches!(text, [b'?', b'?', last, ..] if b"=/'()!<>-".contains(last))
}
