//! Tokens to a syntax tree, by recursive descent.

mod declarations;
mod exprs;
mod specifiers;
mod stmts;
mod tree;

use rustc_hash::FxHashMap;

use super::error::{Result, malformed, past_limit};
use super::lex::{Kind, Token, join};
use crate::ir::Span;
pub(super) use specifiers::refuse_options;
pub(super) use tree::*;

/// How deeply statements, expressions and declarators may nest, taken together.
const MAX_NESTING: usize = 128;

/// What a keyword does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Typedef,
    Static,
    Extern,
    ThreadLocal,
    Const,
    Volatile,
    /// Allowed among specifiers, and without meaning here.
    Ignored,
    /// Followed by a parenthesised group that says nothing of the result.
    Annotation,
    /// Part of an arithmetic type's name, or `void`.
    Type,
    UnsupportedType,
    TypeOf,
    Enum,
    Record,
    Other,
}

pub(super) fn word(text: &str) -> Option<Word> {
    Some(match text {
        "typedef" => Word::Typedef,
        "static" => Word::Static,
        "extern" => Word::Extern,
        "_Thread_local" | "__thread" => Word::ThreadLocal,
        "const" | "__const" | "__const__" => Word::Const,
        "volatile" | "__volatile" | "__volatile__" => Word::Volatile,
        "restrict" | "__restrict" | "__restrict__" | "inline" | "__inline" | "__inline__" => {
            Word::Ignored
        }
        "register" | "auto" | "_Noreturn" | "__extension__" => Word::Ignored,
        "__attribute__" | "__attribute" | "__asm__" | "__asm" | "asm" | "_Alignas" => {
            Word::Annotation
        }
        "void" | "_Bool" | "char" | "short" | "int" | "long" | "float" | "double" => Word::Type,
        "signed" | "__signed__" | "unsigned" => Word::Type,
        "_Complex" | "__complex__" | "_Float16" | "__bf16" | "__int128" => Word::Type,
        "_Atomic" | "_Float128" | "__float128" | "__auto_type" | "__builtin_va_list" => {
            Word::UnsupportedType
        }
        "typeof" | "__typeof" | "__typeof__" => Word::TypeOf,
        "enum" => Word::Enum,
        "struct" | "union" => Word::Record,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break" => {
            Word::Other
        }
        "continue" | "return" | "goto" | "sizeof" | "_Static_assert" | "_Generic" | "_Alignof" => {
            Word::Other
        }
        _ => return None,
    })
}

pub(super) struct Parser<'a, 'p> {
    tokens: &'p [Token<'a>],
    at: usize,
    nesting: usize,
    is_global_typedef: &'p dyn Fn(&'a str) -> bool,
    /// For each name of a block, whether it is a type.
    scopes: Vec<FxHashMap<&'a str, bool>>,
    /// What has been read since a declaration's part last took them.
    attributes: Attributes<'a>,
    pub is_char_unsigned: bool,
}

impl<'a, 'p> Parser<'a, 'p> {
    /// The last token has kind `End`.
    pub fn new(
        tokens: &'p [Token<'a>],
        at: usize,
        is_global_typedef: &'p dyn Fn(&'a str) -> bool,
    ) -> Self {
        Parser {
            tokens,
            at,
            nesting: 0,
            is_global_typedef,
            scopes: vec![FxHashMap::default()],
            attributes: Attributes::default(),
            is_char_unsigned: false,
        }
    }

    fn ahead(&self, count: usize) -> &'p Token<'a> {
        &self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &'p Token<'a> {
        &self.tokens[self.at]
    }

    fn advance(&mut self) -> &'p Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            return Ok(());
        }
        let (last, next) = (&self.tokens[self.at.saturating_sub(1)], self.peek());
        // What is missing at the end of a line is reported on that line.
        let span = if last.span.line < next.span.line { last.span } else { next.span };
        malformed(span, format!("expected `{text}` before {}", next.describe()))
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        malformed(self.peek().span, format!("expected {what}, found {}", self.peek().describe()))
    }

    /// From `start` to the last token read.
    fn since(&self, start: Span) -> Span {
        join(start, self.tokens[self.at.saturating_sub(1)].span)
    }

    /// Counts one more level; the caller restores `nesting`.
    fn deepen(&mut self) -> Result<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return past_limit(
                self.peek().span,
                format!("the code nests more than {MAX_NESTING} deep"),
            );
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let nesting = self.nesting;
        self.deepen()?;
        let parsed = parse(self);
        self.nesting = nesting;
        parsed
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(FxHashMap::default());
        let parsed = parse(self);
        self.scopes.pop();
        parsed
    }

    fn declare(&mut self, name: &'a str, is_type: bool) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name, is_type);
        }
    }

    fn is_typedef(&self, name: &'a str) -> bool {
        let local = self.scopes.iter().rev().find_map(|scope| scope.get(name));
        local.copied().unwrap_or_else(|| (self.is_global_typedef)(name))
    }

    fn starts_type(&self, token: &Token<'a>) -> bool {
        token.kind == Kind::Name
            && match word(token.text) {
                Some(word) => word != Word::Other && token.text != "__extension__",
                None => self.is_typedef(token.text),
            }
    }

    fn eat_name(&mut self) -> Option<&'a str> {
        let token = self.peek();
        (token.kind == Kind::Name && word(token.text).is_none()).then(|| self.advance().text)
    }
}
