//! Expressions.

use super::{Call, Designator, Expr, ExprKind, Infix, Parser, Prefix};
use crate::frontend::c::error::{Result, unsupported};
use crate::frontend::c::lex::{Kind, Token};
use crate::frontend::c::literal;
use crate::ir::{BinaryOp, CompareOp, Overflow, Span, Value};

/// Boxed, to keep the frames of the recursion small.
type Parsed<'a> = Result<Box<Expr<'a>>>;

const ADD: BinaryOp = BinaryOp::Add(Overflow::Wraps);
const SUB: BinaryOp = BinaryOp::Sub(Overflow::Wraps);

/// An operator and how tightly it binds.
fn infix(text: &str) -> Option<(Infix, u8)> {
    use Infix::{Arithmetic, Compare};
    Some(match text {
        "*" => (Arithmetic(BinaryOp::Mul(Overflow::Wraps)), 10),
        "/" => (Arithmetic(BinaryOp::Div), 10),
        "%" => (Arithmetic(BinaryOp::Rem), 10),
        "+" => (Arithmetic(ADD), 9),
        "-" => (Arithmetic(SUB), 9),
        "<<" => (Arithmetic(BinaryOp::Shl), 8),
        ">>" => (Arithmetic(BinaryOp::Shr), 8),
        "<" => (Compare(CompareOp::Lt), 7),
        "<=" => (Compare(CompareOp::Le), 7),
        ">" => (Compare(CompareOp::Gt), 7),
        ">=" => (Compare(CompareOp::Ge), 7),
        "==" => (Compare(CompareOp::Eq), 6),
        "!=" => (Compare(CompareOp::Ne), 6),
        "&" => (Arithmetic(BinaryOp::And), 5),
        "^" => (Arithmetic(BinaryOp::Xor), 4),
        "|" => (Arithmetic(BinaryOp::Or), 3),
        "&&" => (Infix::And, 2),
        "||" => (Infix::Or, 1),
        _ => return None,
    })
}

impl<'a> Parser<'a, '_> {
    pub fn whole_expression(&mut self) -> Parsed<'a> {
        let parsed = self.expression()?;
        match self.peek().kind {
            Kind::End => Ok(parsed),
            _ => self.expected("an operator"),
        }
    }

    fn node(&self, start: Span, kind: ExprKind<'a>) -> Parsed<'a> {
        Ok(Box::new(Expr { kind, span: self.since(start) }))
    }

    fn chain(&self, first: Box<Expr<'a>>, rest: Vec<(Infix, Expr<'a>)>) -> Parsed<'a> {
        if rest.is_empty() {
            Ok(first)
        } else {
            self.node(first.span, ExprKind::Chain(first, rest))
        }
    }

    pub(super) fn expression(&mut self) -> Parsed<'a> {
        let (first, mut rest) = (self.assignment()?, Vec::new());
        while self.eat(",") {
            rest.push((Infix::Comma, *self.assignment()?));
        }
        self.chain(first, rest)
    }

    pub(super) fn assignment(&mut self) -> Parsed<'a> {
        let target = self.conditional()?;
        let op = match self.peek().text.strip_suffix('=').map(|op| (op, infix(op))) {
            Some(("", _)) => None,
            Some((_, Some((Infix::Arithmetic(op), _)))) => Some(op),
            _ => return Ok(target),
        };
        self.advance();
        let value = self.nested(Self::assignment)?;
        self.node(target.span, ExprKind::Assign(op, target, value))
    }

    pub(super) fn conditional(&mut self) -> Parsed<'a> {
        let condition = self.binary(1)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        if self.peek().text == ":" {
            return unsupported(self.peek().span, "`?:` without its middle operand");
        }
        let then = self.nested(Self::expression)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::conditional)?;
        self.node(condition.span, ExprKind::Conditional(condition, then, otherwise))
    }

    fn binary(&mut self, loosest: u8) -> Parsed<'a> {
        let (first, mut rest) = (self.unary()?, Vec::new());
        while let Some((op, binding)) = infix(self.peek().text)
            && binding >= loosest
        {
            self.advance();
            rest.push((op, *self.nested(|parser| parser.binary(binding + 1))?));
        }
        self.chain(first, rest)
    }

    fn unary(&mut self) -> Parsed<'a> {
        while self.eat("__extension__") {}
        let token = self.peek();
        let op = match token.text {
            "+" => Prefix::Plus,
            "-" => Prefix::Minus,
            "!" => Prefix::Not,
            "~" => Prefix::Complement,
            "*" => Prefix::Dereference,
            "&" => Prefix::AddressOf,
            "sizeof" if self.ahead(1).text == "(" && self.starts_type(self.ahead(2)) => {
                return self.nested(Self::with_type);
            }
            "sizeof" => Prefix::SizeOf,
            "__real__" => Prefix::Real,
            "__imag__" => Prefix::Imaginary,
            "++" | "--" => return self.nested(Self::increment),
            "(" if self.starts_type(self.ahead(1)) => return self.nested(Self::with_type),
            _ => return self.nested(Self::postfix),
        };
        self.advance();
        let operand = self.nested(Self::unary)?;
        self.node(token.span, ExprKind::Prefix(op, operand))
    }

    /// `++x` is `x += 1`.
    fn increment(&mut self) -> Parsed<'a> {
        let token = self.advance();
        let one = self.node(token.span, ExprKind::Number(Value::from(1)))?;
        let target = self.unary()?;
        self.node(
            token.span,
            ExprKind::Assign(Some(if token.text == "++" { ADD } else { SUB }), target, one),
        )
    }

    /// A cast, or the size of a type.
    fn with_type(&mut self) -> Parsed<'a> {
        let start = self.peek().span;
        let is_size = self.eat("sizeof");
        self.advance();
        let ty = Box::new(self.type_name()?);
        self.expect(")")?;
        if self.peek().text == "{" {
            let initializer = Box::new(self.initializer()?);
            let literal = self.node(start, ExprKind::Literal(ty, initializer))?;
            let operand = self.suffixes(literal)?;
            return if is_size {
                self.node(start, ExprKind::Prefix(Prefix::SizeOf, operand))
            } else {
                Ok(operand)
            };
        }
        let kind =
            if is_size { ExprKind::SizeOfType(ty) } else { ExprKind::Cast(ty, self.unary()?) };
        self.node(start, kind)
    }

    fn postfix(&mut self) -> Parsed<'a> {
        let start = self.peek().span;
        let operand = if self.peek().text == "(" && self.ahead(1).text != "{" {
            self.advance();
            let mut inner = self.expression()?;
            self.expect(")")?;
            inner.span = self.since(start);
            inner
        } else {
            self.primary()?
        };
        self.suffixes(operand)
    }

    fn suffixes(&mut self, mut operand: Box<Expr<'a>>) -> Parsed<'a> {
        while matches!(self.peek().text, "[" | "(" | "++" | "--" | "." | "->") {
            self.deepen()?;
            operand = self.suffix(operand)?;
        }
        Ok(operand)
    }

    fn suffix(&mut self, operand: Box<Expr<'a>>) -> Parsed<'a> {
        let (start, position, token) = (operand.span, self.at as u32, self.advance());
        let kind = match (token.text, &operand.kind) {
            ("[", _) => {
                let index = self.expression()?;
                self.expect("]")?;
                ExprKind::Index(operand, index)
            }
            ("(", ExprKind::Name("__builtin_offsetof")) => {
                let ty = Box::new(self.type_name()?);
                self.expect(",")?;
                let first = Designator::Member(self.member_name()?, token.span);
                let steps = self.designators(vec![first])?;
                self.expect(")")?;
                ExprKind::OffsetOf(ty, steps)
            }
            ("(", &ExprKind::Name(name)) => {
                let mut arguments = Vec::new();
                while self.peek().text != ")" && (arguments.is_empty() || self.eat(",")) {
                    arguments.push(*self.assignment()?);
                }
                self.expect(")")?;
                ExprKind::Call(Call { name, arguments, position })
            }
            ("(", _) => return unsupported(start, "a call through a function pointer"),
            ("++", _) => ExprKind::Postfix(ADD, operand),
            ("--", _) => ExprKind::Postfix(SUB, operand),
            ("->", _) => ExprKind::Member(
                Box::new(Expr {
                    kind: ExprKind::Prefix(Prefix::Dereference, operand),
                    span: start,
                }),
                self.member_name()?,
            ),
            _ => ExprKind::Member(operand, self.member_name()?),
        };
        self.node(start, kind)
    }

    fn primary(&mut self) -> Parsed<'a> {
        let (token, position) = (self.peek(), self.at as u32);
        let kind = match (token.kind, token.text) {
            (Kind::Number, text) if text.contains(['i', 'I', 'j', 'J']) => {
                let real = text.replacen(['i', 'I', 'j', 'J'], "", 1);
                let value = literal::number(&Token { text: &real, ..*self.advance() })?;
                if !value.ty().is_float() || literal::is_long_double(&real) {
                    return unsupported(
                        token.span,
                        "`_Complex` of anything but `float` or `double`",
                    );
                }
                ExprKind::Imaginary(value)
            }
            (Kind::Number, text) if literal::is_long_double(text) => {
                ExprKind::LongDouble(literal::long_double(self.advance())?)
            }
            (Kind::Number, _) => ExprKind::Number(literal::number(self.advance())?),
            (Kind::Character, _) => {
                ExprKind::Number(literal::character(self.advance(), self.is_char_unsigned)?)
            }
            (Kind::String, _) => {
                let mut bytes = Vec::new();
                while self.peek().kind == Kind::String {
                    bytes.extend(literal::bytes(self.advance())?);
                }
                ExprKind::String(bytes, position)
            }
            (_, "(") => {
                self.advance();
                let body = self.block()?;
                self.expect(")")?;
                ExprKind::Statements(body)
            }
            (_, "_Alignof" | "__alignof__") => {
                self.advance();
                self.expect("(")?;
                let ty = self.type_name()?;
                self.expect(")")?;
                ExprKind::AlignOf(Box::new(ty))
            }
            (_, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                self.advance();
                ExprKind::FunctionName(position)
            }
            (_, "_Generic" | "__DATE__" | "__TIME__") => {
                return unsupported(token.span, token.describe());
            }
            _ => match self.eat_name() {
                Some(name) => ExprKind::Name(name),
                None => return self.expected("an expression"),
            },
        };
        self.node(token.span, kind)
    }
}
