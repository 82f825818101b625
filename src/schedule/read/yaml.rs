//! As much of YAML as isl's trees are written in: block and flow style, quoted and plain scalars,
//! block scalars and comments. There are no anchors or tags.

use crate::presburger::{Error, Result};

/// The most lists and mappings around a value.
const MAX_DEPTH: usize = 128;

pub(super) struct Value {
    /// Where it starts, counting from 1.
    pub line: usize,
    pub column: usize,
    pub content: Content,
}

pub(super) enum Content {
    Null,
    Text(String),
    List(Vec<Value>),
    Mapping(Vec<(Value, Value)>),
}

impl Value {
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::InvalidArgument(format!("line {}, column {}: {cause}", self.line, self.column))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        let Content::Mapping(entries) = &self.content else { return None };
        entries.iter().find(|entry| entry.0.text() == Some(key)).map(|entry| &entry.1)
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// `text` without a byte order mark, and with `\n` at the end of each line.
pub(crate) fn tidied(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// The one document in `text`.
pub(super) fn parse(text: &str) -> Result<Value> {
    let rest = &tidied(text);
    let mut parser = Parser { rest, line: 1, column: 0, depth: 0 };
    parser.skip_separators();
    let value = parser.block(0)?;
    parser.skip_separators();
    match parser.peek() {
        None => Ok(value),
        Some(_) => Err(parser.error("expected the end: the text must hold one tree")),
    }
}

struct Parser<'a> {
    rest: &'a str,
    line: usize,
    /// Counting from 0, so that it is the indentation of what starts here.
    column: usize,
    depth: usize,
}

impl Parser<'_> {
    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn next(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.rest = &self.rest[next.len_utf8()..];
        (self.line, self.column) =
            if next == '\n' { (self.line + 1, 0) } else { (self.line, self.column + 1) };
        Some(next)
    }

    fn skip_while(&mut self, test: impl Fn(char) -> bool) {
        while self.peek().is_some_and(&test) {
            self.next();
        }
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.next().is_some()
    }

    fn here(&self) -> Value {
        Value { line: self.line, column: self.column + 1, content: Content::Null }
    }

    fn error(&self, cause: &str) -> Error {
        self.here().error(cause)
    }

    /// Whether `token` comes next, with a blank or the end after it.
    fn is_at(&self, token: &str) -> bool {
        self.rest
            .strip_prefix(token)
            .is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
    }

    /// Passes blanks and comments.
    fn skip(&mut self) {
        self.skip_while(char::is_whitespace);
        while self.peek() == Some('#') {
            self.skip_while(|c| c != '\n');
            self.skip_while(char::is_whitespace);
        }
    }

    fn is_at_separator(&self) -> bool {
        self.column == 0 && (self.is_at("---") || self.is_at("..."))
    }

    fn skip_separators(&mut self) {
        self.skip();
        while self.is_at_separator() || self.rest.starts_with("%YAML") {
            let is_directive = self.peek() == Some('%');
            self.skip_while(|c| c != '\n' && (is_directive || !c.is_whitespace()));
            self.skip();
        }
    }

    /// Whether more follows that is indented at least so far.
    fn goes_on(&mut self, indent: usize) -> bool {
        self.skip();
        self.peek().is_some() && self.column >= indent && !self.is_at_separator()
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Content>) -> Result<Content> {
        if self.depth == MAX_DEPTH {
            return Err(
                self.error(&format!("this is past the recursion limit of {MAX_DEPTH} levels"))
            );
        }
        self.depth += 1;
        let content = parse(self)?;
        self.depth -= 1;
        Ok(content)
    }

    /// A value in block style that is indented at least so far.
    fn block(&mut self, indent: usize) -> Result<Value> {
        let absent = self.here();
        if !self.goes_on(indent) {
            return Ok(absent);
        }
        let (start, own) = (self.here(), self.column);
        let content = match self.peek() {
            _ if self.is_at("-") => self.nested(|this| this.block_list(own))?,
            Some('{' | '[') => return self.flow(),
            Some('|' | '>') => Content::Text(self.block_scalar(indent)),
            _ => {
                let first = self.scalar(false)?;
                if !self.eat(':') {
                    return Ok(first);
                }
                self.nested(|this| this.block_mapping(first, own))?
            }
        };
        Ok(Value { content, ..start })
    }

    fn block_list(&mut self, indent: usize) -> Result<Content> {
        let mut items = Vec::new();
        while self.goes_on(indent) && self.column == indent && self.is_at("-") {
            self.next();
            items.push(self.block(indent + 1)?);
        }
        Ok(Content::List(items))
    }

    /// The entries of a mapping whose first `key` and its colon have been read.
    fn block_mapping(&mut self, mut key: Value, indent: usize) -> Result<Content> {
        let mut entries = Vec::new();
        loop {
            // A list need not be indented further than its key.
            let is_list = self.goes_on(indent) && self.is_at("-");
            entries.push((key, self.block(indent + usize::from(!is_list))?));
            if !self.goes_on(indent) {
                return Ok(Content::Mapping(entries));
            }
            if self.column > indent {
                return Err(self.error("expected a key that is indented like the one before it"));
            }
            key = self.scalar(false)?;
            if !self.eat(':') {
                return Err(self.error("expected `:`"));
            }
        }
    }

    /// The lines after `|` or `>`, joined by blanks.
    fn block_scalar(&mut self, indent: usize) -> String {
        let mut lines = Vec::new();
        self.skip_while(|c| c != '\n');
        while self.goes_on(indent) {
            lines.extend(self.rest.lines().next().map(str::trim_end));
            self.skip_while(|c| c != '\n');
        }
        lines.join(" ")
    }

    fn flow(&mut self) -> Result<Value> {
        self.skip();
        let start = self.here();
        let content = match self.peek() {
            Some('[') => self.nested(|this| this.flow_items(']', Self::flow).map(Content::List))?,
            Some('{') => {
                self.nested(|this| this.flow_items('}', Self::flow_entry).map(Content::Mapping))?
            }
            _ => return self.scalar(true),
        };
        Ok(Value { content, ..start })
    }

    fn flow_entry(&mut self) -> Result<(Value, Value)> {
        let key = self.scalar(true)?;
        self.skip();
        Ok((key, if self.eat(':') { self.flow()? } else { self.here() }))
    }

    fn flow_items<T>(&mut self, close: char, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.next();
        loop {
            self.skip();
            if self.eat(close) {
                return Ok(items);
            }
            items.push(item(self)?);
            self.skip();
            if !self.eat(',') && self.peek() != Some(close) {
                return Err(self.error(&format!("expected `,` or `{close}`")));
            }
        }
    }

    /// A scalar, and the blanks after it on its line.
    fn scalar(&mut self, is_in_flow: bool) -> Result<Value> {
        let (start, mut text) = (self.here(), String::new());
        if let Some(quote @ ('"' | '\'')) = self.peek() {
            let text =
                self.quoted(quote).ok_or_else(|| start.error("this text has no closing quote"))?;
            self.skip_while(|c| c == ' ' || c == '\t');
            return Ok(Value { content: Content::Text(text), ..start });
        }
        while let Some(next) = self.peek() {
            let is_colon =
                self.is_at(":") || [":\"", ":{", ":["].iter().any(|own| self.rest.starts_with(own));
            let is_comment = next == '#' && text.ends_with(char::is_whitespace);
            if next == '\n' || is_colon || is_comment || is_in_flow && ",[]{}".contains(next) {
                break;
            }
            text.extend(self.next());
        }
        Ok(match text.trim() {
            "" | "~" | "null" => start,
            text => Value { content: Content::Text(text.into()), ..start },
        })
    }

    fn quoted(&mut self, quote: char) -> Option<String> {
        let mut text = String::new();
        self.next();
        loop {
            match self.next()? {
                '\'' if quote == '\'' && self.eat('\'') => text.push('\''),
                next if next == quote => return Some(text),
                '\\' if quote == '"' => match self.next()? {
                    'n' => text.push('\n'),
                    'r' => text.push('\r'),
                    't' => text.push('\t'),
                    '\n' => self.skip_while(char::is_whitespace),
                    letter @ ('x' | 'u' | 'U') => {
                        let length = match letter {
                            'x' => 2,
                            'u' => 4,
                            _ => 8,
                        };
                        let digits = String::from_iter((0..length).filter_map(|_| self.next()));
                        let code = u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32);
                        text.push(code.unwrap_or(char::REPLACEMENT_CHARACTER));
                    }
                    other => text.push(other),
                },
                '\n' => {
                    self.skip_while(char::is_whitespace);
                    text.truncate(text.trim_end().len());
                    text.push(' ');
                }
                other => text.push(other),
            }
        }
    }
}
