//! Statements.

use super::{Assertion, Expr, Loop, Parser, Section, Stmt, StmtKind, word};
use crate::frontend::c::error::{Result, malformed, unsupported};
use crate::frontend::c::lex::Kind;
use crate::ir::Span;

impl<'a> Parser<'a, '_> {
    pub(super) fn block(&mut self) -> Result<Vec<Stmt<'a>>> {
        self.expect("{")?;
        self.scoped(|parser| {
            let mut body = Vec::new();
            while !parser.eat("}") {
                body.push(parser.statement()?);
            }
            Ok(body)
        })
    }

    fn statement(&mut self) -> Result<Stmt<'a>> {
        let token = self.peek();
        self.nested(match token.text {
            "{" => |parser: &mut Self| {
                let span = parser.peek().span;
                Ok(Stmt { kind: StmtKind::Block(parser.block()?), span })
            },
            "if" => |parser: &mut Self| parser.scoped(Self::branch),
            "for" | "while" => |parser: &mut Self| parser.scoped(Self::repetition),
            "do" => |parser: &mut Self| parser.scoped(Self::do_while),
            "switch" => |parser: &mut Self| parser.scoped(Self::switch),
            _ => Self::simple,
        })
    }

    /// The keyword and the parenthesised expression after it.
    fn head(&mut self) -> Result<(Box<Expr<'a>>, Span)> {
        let start = self.advance().span;
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")")?;
        Ok((condition, self.since(start)))
    }

    fn expression_before(&mut self, end: &str) -> Result<Option<Box<Expr<'a>>>> {
        let found = if self.peek().text == end { None } else { Some(self.expression()?) };
        self.expect(end)?;
        Ok(found)
    }

    fn branch(&mut self) -> Result<Stmt<'a>> {
        let (mut arms, mut otherwise) = (Vec::new(), None);
        loop {
            let (condition, span) = self.head()?;
            arms.push((*condition, span, self.statement()?));
            if !self.eat("else") {
                break;
            } else if self.peek().text != "if" {
                otherwise = Some(Box::new(self.statement()?));
                break;
            }
        }
        Ok(Stmt { span: arms[0].1, kind: StmtKind::If(arms, otherwise) })
    }

    fn repetition(&mut self) -> Result<Stmt<'a>> {
        let start = self.peek().span;
        let (init, condition, step) = if self.eat("for") {
            self.expect("(")?;
            (Some(self.simple()?), self.expression_before(";")?, self.expression_before(")")?)
        } else {
            (None, Some(self.head()?.0), None)
        };
        let span = self.since(start);
        let body = self.statement()?;
        Ok(Stmt { kind: StmtKind::Loop(Box::new(Loop { init, condition, step, body })), span })
    }

    fn do_while(&mut self) -> Result<Stmt<'a>> {
        self.advance();
        let body = Box::new(self.statement()?);
        if self.peek().text != "while" {
            return self.expected("`while`");
        }
        let (condition, span) = self.head()?;
        self.expect(";")?;
        Ok(Stmt { kind: StmtKind::Do(body, condition), span })
    }

    fn switch(&mut self) -> Result<Stmt<'a>> {
        let (value, span) = self.head()?;
        let braced = self.eat("{");
        let (mut sections, mut current) = (Vec::new(), Section::default());
        while if braced { !self.eat("}") } else { current.body.is_empty() } {
            if !matches!(self.peek().text, "case" | "default") {
                current.body.push(self.statement()?);
                continue;
            }
            if !current.body.is_empty() {
                sections.push(std::mem::take(&mut current));
            }
            let label = self.advance();
            if label.text == "case" {
                current.cases.push(*self.conditional()?);
            } else if std::mem::replace(&mut current.is_default, true)
                || sections.iter().any(|s| s.is_default)
            {
                return malformed(label.span, "the `switch` has a second `default`");
            }
            if self.peek().text == "..." {
                return unsupported(self.peek().span, "a range of cases");
            }
            self.expect(":")?;
        }
        sections.push(current);
        Ok(Stmt { kind: StmtKind::Switch(value, sections), span })
    }

    pub fn assertion(&mut self) -> Result<Assertion<'a>> {
        self.advance();
        self.expect("(")?;
        let condition = self.conditional()?;
        let message = if self.eat(",") { self.peek().text } else { "" };
        while self.peek().kind == Kind::String {
            self.advance();
        }
        self.expect(")")?;
        self.expect(";")?;
        Ok(Assertion { condition, message })
    }

    /// A statement that holds no other.
    fn simple(&mut self) -> Result<Stmt<'a>> {
        if self.peek().text.starts_with("__attribute") {
            self.annotations()?;
        }
        let (token, next) = (self.peek(), self.ahead(1));
        let is_name = token.kind == Kind::Name && word(token.text).is_none();
        let kind = match token.text {
            "goto" => {
                self.advance();
                let Some(name) = self.eat_name() else {
                    return unsupported(token.span, "a `goto` to anything but a label");
                };
                self.expect(";")?;
                StmtKind::Goto(name)
            }
            "asm" | "__asm" | "__asm__" => return unsupported(token.span, "inline assembly"),
            "case" | "default" => {
                return unsupported(token.span, "a label that is not directly inside a `switch`");
            }
            _ if is_name && next.text == ":" => {
                self.at += 2;
                let span = self.since(token.span);
                let inner = if matches!(self.peek().text, "}" | "case" | "default") {
                    Stmt { kind: StmtKind::Block(Vec::new()), span }
                } else {
                    self.statement()?
                };
                return Ok(Stmt { kind: StmtKind::Labelled(token.text, Box::new(inner)), span });
            }
            "break" | "continue" => {
                self.advance();
                self.expect(";")?;
                if token.text == "break" { StmtKind::Break } else { StmtKind::Continue }
            }
            "return" => {
                self.advance();
                StmtKind::Return(self.expression_before(";")?)
            }
            "_Static_assert" => StmtKind::Assert(self.assertion()?),
            _ if self.starts_type(token)
                || token.text == "__extension__" && self.starts_type(next) =>
            {
                StmtKind::Declaration(Box::new(self.declaration(false)?))
            }
            _ if is_name
                && !matches!(token.text, "__real__" | "__imag__")
                && next.kind == Kind::Name
                && next.span.line == token.span.line =>
            {
                return self.unknown_type();
            }
            _ => self.expression_before(";")?.map_or(StmtKind::Block(Vec::new()), StmtKind::Expr),
        };
        self.attributes = Default::default();
        Ok(Stmt { kind, span: self.since(token.span) })
    }
}
