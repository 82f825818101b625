//! Turns generated code into the loop IR.

use super::ast::{Loop, Node};
use super::syntax::{AstOp, Expression, Values};
use crate::ir::{
    BinaryOp, CompareOp, Expr, Facts, For, Function, Overflow, Plan, Span, Stmt, StmtKind, Type,
};
use crate::presburger::{Aff, Result};

/// What the parts of generated code stand for.
pub(super) trait Meaning {
    /// The counter's name (or nothing), the plan and the source of a loop.
    fn describe(&self, counted: &Loop) -> (String, Plan, Span);

    /// What is known of a loop whose `body` has been made.
    fn facts(&self, _: &Scope, _: &Loop, _body: &[Stmt]) -> Result<Facts> {
        Ok(Facts::default())
    }

    /// The code of one instance.
    fn instance(
        &mut self,
        place: &mut Scope,
        statement: usize,
        values: &[Aff],
    ) -> Result<Vec<Stmt>>;

    /// The code for `body` under a mark.
    fn marked(&mut self, place: &mut Scope, mark: usize, body: &[Node]) -> Result<Vec<Stmt>>;
}

/// A place in a function, with the values that generated code can use there.
pub(super) struct Scope<'a> {
    pub function: &'a mut Function,
    pub values: Values<'a, Expr>,
    span: Span,
}

impl<'a> Scope<'a> {
    pub fn new(function: &'a mut Function, params: &'a [Expr], span: Span) -> Self {
        let counters = Vec::new();
        Scope { function, values: Values { params, counters }, span }
    }

    pub fn emit(&mut self, code: &[Node], meaning: &mut impl Meaning) -> Result<Vec<Stmt>> {
        let mut body = Vec::new();
        for node in code {
            match node {
                Node::For(counted) => body.push(self.emit_loop(counted, meaning)?),
                Node::If { test, then, otherwise } => {
                    let test = self.values.any_of(test)?;
                    let (then, otherwise) =
                        (self.emit(then, meaning)?, self.emit(otherwise, meaning)?);
                    body.push(Stmt::new(StmtKind::If(test, then, otherwise), self.span));
                }
                Node::Mark(mark, inner) => body.extend(meaning.marked(self, *mark, inner)?),
                Node::Instance { statement, values } => {
                    body.extend(meaning.instance(self, *statement, values)?);
                }
            }
        }
        Ok(body)
    }

    fn emit_loop(&mut self, counted: &Loop, meaning: &mut impl Meaning) -> Result<Stmt> {
        let (mut name, plan, span) = meaning.describe(counted);
        if name.is_empty() {
            name = format!("c{}", self.values.counters.len());
        }
        let (start, end) = self.values.range(&counted.first, &counted.last)?;
        let counter = self.function.add_var(name, Type::I64, 1);
        let outer_span = std::mem::replace(&mut self.span, span);
        self.values.counters.push(Expr::counter(counter));
        let body = self.emit(&counted.body, meaning)?;
        self.values.counters.pop();
        self.span = outer_span;
        let step = counted.step.to_i64()?;
        let facts = meaning.facts(self, counted, &body)?;
        Ok(Stmt::new(StmtKind::For(For { counter, start, end, step, plan, facts, body }), span))
    }
}

impl Expression for Expr {
    fn int(value: i64) -> Expr {
        Expr::int(value)
    }

    fn truth(holds: bool) -> Expr {
        Expr::bool(holds)
    }

    fn negated(&self) -> Expr {
        Expr::binary(BinaryOp::Sub(Overflow::Absent), Expr::int(0), self.clone())
    }

    fn op(op: AstOp, a: &Expr, b: &Expr) -> Expr {
        let compare = |op| Expr::compare(op, a.clone(), b.clone());
        match op {
            AstOp::Add => a.plus(b),
            AstOp::Sub => a.minus(b),
            AstOp::Mul => a.times(b),
            AstOp::FloorDiv => a.floor_div(b.as_int().expect("a divisor is a constant") as _),
            AstOp::Rem => Expr::binary(BinaryOp::FloorMod, a.clone(), b.clone()),
            AstOp::Min => a.least(b),
            AstOp::Max => a.greatest(b),
            AstOp::Eq => compare(CompareOp::Eq),
            AstOp::Lt => compare(CompareOp::Lt),
            AstOp::Le => compare(CompareOp::Le),
            AstOp::Gt => compare(CompareOp::Gt),
            AstOp::Ge => compare(CompareOp::Ge),
            AstOp::And => Expr::all([a.clone(), b.clone()]),
            AstOp::Or => Expr::binary(BinaryOp::Or, a.clone(), b.clone()),
        }
    }
}
