//! The conditions of `#if` and `#elif`, in which every integer has 64 bits.

use super::expand::Macros;
use crate::frontend::c::error::{Result, malformed};
use crate::frontend::c::lex::{Kind, Token};
use crate::frontend::c::syntax::{Expr, ExprKind, Infix, Parser, Prefix};
use crate::ir::{Type, UnaryOp, Value, eval};

pub(super) fn holds<'a>(
    directive: &Token<'a>,
    mut line: &[Token<'a>],
    macros: &mut Macros<'a>,
) -> Result<bool> {
    let digit = |token: &Token<'a>, truth| Token {
        text: if truth { "1" } else { "0" },
        kind: Kind::Number,
        ..*token
    };
    let mut tested = Vec::new();
    while let [first, rest @ ..] = line {
        line = rest;
        tested.push(match (first.text, rest) {
            (
                "defined",
                [Token { text: "(", .. }, name, Token { text: ")", .. }, rest @ ..]
                | [name, rest @ ..],
            ) => {
                line = rest;
                digit(first, macros.is_defined(name.text))
            }
            _ => *first,
        });
    }
    let mut tokens = Vec::new();
    macros.expand(&mut tested.iter(), &mut tokens)?;
    for token in tokens.iter_mut().filter(|token| token.kind == Kind::Name) {
        *token = digit(token, false);
    }
    tokens.push(Token { text: "", kind: Kind::End, ..*directive });
    let condition = Parser::new(&tokens, 0, &|_| false).whole_expression()?;
    Ok(evaluate(&condition, true)?.bits() != 0)
}

fn truth(holds: bool) -> Value {
    Value::from(i64::from(holds))
}

fn common(a: Value, b: Value) -> Type {
    if a.ty().is_signed() { b.ty() } else { Type::U64 }
}

/// A side that is not `reached` only lends its type.
fn evaluate(e: &Expr, reached: bool) -> Result<Value> {
    Ok(match &e.kind {
        ExprKind::Number(value) if value.ty().is_integer() => {
            value.cast(if value.ty().is_signed() { Type::I64 } else { Type::U64 })
        }
        ExprKind::Prefix(Prefix::Plus, a) => evaluate(a, reached)?,
        ExprKind::Prefix(Prefix::Minus, a) => eval::unary(UnaryOp::Neg, evaluate(a, reached)?),
        ExprKind::Prefix(Prefix::Complement, a) => eval::unary(UnaryOp::Not, evaluate(a, reached)?),
        ExprKind::Prefix(Prefix::Not, a) => truth(evaluate(a, reached)?.bits() == 0),
        ExprKind::Conditional(condition, a, b) => {
            let first = evaluate(condition, reached)?.bits() != 0;
            let (a, b) = (evaluate(a, reached && first)?, evaluate(b, reached && !first)?);
            (if first { a } else { b }).cast(common(a, b))
        }
        ExprKind::Chain(first, rest) => {
            let mut a = evaluate(first, reached)?;
            for (op, operand) in rest {
                let skipped =
                    matches!((op, a.bits() != 0), (Infix::And, false) | (Infix::Or, true));
                let b = evaluate(operand, reached && !skipped)?;
                let ty = if op.is_shift() { a.ty() } else { common(a, b) };
                a = match *op {
                    Infix::And => truth(a.bits() != 0 && b.bits() != 0),
                    Infix::Or => truth(a.bits() != 0 || b.bits() != 0),
                    Infix::Comma => b,
                    Infix::Compare(op) => truth(eval::compare(op, a.cast(ty), b.cast(ty))),
                    Infix::Arithmetic(op) => match eval::binary(op, a.cast(ty), b.cast(ty)) {
                        None if reached => {
                            return malformed(operand.span, "the condition divides by zero");
                        }
                        result => result.unwrap_or(a.cast(ty)),
                    },
                };
            }
            a
        }
        _ => {
            return malformed(
                e.span,
                "a condition of the preprocessor must be an integer constant",
            );
        }
    })
}
