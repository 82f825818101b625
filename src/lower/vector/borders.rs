//! Splits the borders off a vector loop that tests its counter, so that the interior needs no masks or gathers.
//!
//! Where the interior lies is a guess. A test of its two ends makes sure, whatever wraps around.

use std::cmp::Ordering;

use crate::ir::analysis::{VarSet, has_counted_loop, map_all, visit_nodes};
use crate::ir::cost::Spacing;
use crate::ir::{
    BinaryOp, CompareOp, Expr, ExprKind, For, Plan, Span, Stmt, StmtKind, Type, UnaryOp, Value,
    eval,
};
use crate::lower::Lowering;
use crate::lower::make::{
    ADD, Code, Range, SUB, choose, counter, integer_type, less, substitute, wrapping,
};

/// In fewer iterations, a number of 32 bits that wraps around ends below where it began.
const LONGEST: i64 = 1 << 31;
const MOST_BORDERS: usize = 16;

/// Throughout the interior, `rising op limit` holds.
#[derive(PartialEq)]
struct Border {
    rising: Expr,
    op: CompareOp,
    limit: Expr,
}

struct Interior<'a> {
    counted: &'a For,
    changing: &'a VarSet,
    /// Its first iteration.
    first: Expr,
    borders: Vec<Border>,
    /// What must not wrap around in it.
    rising: Vec<Expr>,
}

/// `e` without the parts that a constant operand decides.
fn decided(e: Expr) -> Expr {
    match e.kind() {
        ExprKind::Unary(UnaryOp::Not, a) if a.ty() == Type::Bool => {
            a.as_int().map_or(e.clone(), |truth| Expr::bool(truth == 0))
        }
        ExprKind::Select(test, a, b) if test.as_int().is_some() => {
            choose(test.clone(), a.clone(), b.clone())
        }
        ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) if e.ty() == Type::Bool => {
            let neutral = i64::from(*op == BinaryOp::And);
            match (a.as_int(), b.as_int()) {
                (Some(truth), _) if truth == neutral => b.clone(),
                (Some(_), _) => a.clone(),
                (_, Some(truth)) if truth == neutral => a.clone(),
                (_, Some(_)) if !a.may_trap() => b.clone(),
                _ => e,
            }
        }
        _ => e,
    }
}

impl Interior<'_> {
    fn is_fixed(&self, e: &Expr) -> bool {
        e.is_plain() && !self.changing.occurs_in(e)
    }

    /// Whether `e` is the counter plus something fixed, modulo the range of its type.
    fn rises(&self, e: &Expr) -> bool {
        e.ty().is_integer()
            && e.ty().bytes() >= 4
            && match e.kind() {
                ExprKind::Var(var) => *var == self.counted.counter,
                ExprKind::Cast(a) => a.ty().bytes() >= e.ty().bytes() && self.rises(a),
                ExprKind::Binary(BinaryOp::Add(_) | BinaryOp::Sub(_), a, b) if self.is_fixed(b) => {
                    self.rises(a)
                }
                ExprKind::Binary(BinaryOp::Add(_), a, b) => self.is_fixed(a) && self.rises(b),
                _ => false,
            }
    }

    /// What rises, in one iteration. It may wrap, since the source need not have evaluated it there.
    fn at(&self, rising: &Expr, iteration: &Expr) -> Expr {
        wrapping(&substitute(rising, self.counted.counter, iteration))
    }

    /// A constant is taken for a border at the start, unless it is nearer to a constant end.
    fn is_at_start(&self, limit: &Expr) -> bool {
        let value = |e: &Expr| eval::expr(e, &|_| None).and_then(Value::as_integer);
        let middle =
            value(&self.counted.start).zip(value(&self.counted.end)).map(|(a, b)| (a + b) / 2);
        *limit == self.counted.start
            || value(limit).is_some_and(|limit| middle.is_none_or(|middle| limit < middle))
    }

    /// The outcome of `rising op limit` in the interior.
    fn outcome(&mut self, rising: &Expr, op: CompareOp, limit: &Expr) -> Expr {
        use CompareOp::*;
        let (side, own) = match (self.is_at_start(limit), op) {
            (true, Lt | Ge) => (Ordering::Greater, Ge),
            (true, _) => (Ordering::Greater, Gt),
            (false, Le | Gt) => (Ordering::Less, Le),
            (false, _) => (Ordering::Less, Lt),
        };
        self.add_border(rising, own, limit);
        Expr::bool(eval::compare(op, Value::from(side as i64), Value::from(0i64)))
    }

    fn add_border(&mut self, rising: &Expr, op: CompareOp, limit: &Expr) {
        let border = Border { rising: rising.clone(), op, limit: limit.clone() };
        self.borders.extend((!self.borders.contains(&border)).then_some(border));
        self.keep_from_wrapping(rising);
    }

    /// What rises in `e`, if that is all but for clamps to fixed limits. Those become borders.
    fn unclamped<'e>(&mut self, e: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), a, b) = e.kind() else {
            return self.rises(e).then_some(e);
        };
        let (inner, limit) = [(a, b), (b, a)].into_iter().find(|own| self.is_fixed(own.1))?;
        let rising = self.unclamped(inner)?;
        self.add_border(
            rising,
            if *op == BinaryOp::Min { CompareOp::Le } else { CompareOp::Ge },
            limit,
        );
        Some(rising)
    }

    fn keep_from_wrapping(&mut self, rising: &Expr) {
        self.rising.extend((!self.rising.contains(rising)).then(|| rising.clone()));
    }

    /// `e` in the interior.
    fn expr(&mut self, e: &Expr) -> Expr {
        match e.kind() {
            ExprKind::Compare(op, a, b) if self.is_fixed(b) && self.rises(a) => {
                return self.outcome(a, *op, b);
            }
            ExprKind::Compare(op, a, b) if self.is_fixed(a) && self.rises(b) => {
                return self.outcome(b, op.mirrored(), a);
            }
            ExprKind::Binary(BinaryOp::Min | BinaryOp::Max, ..)
                if let Some(rising) = self.unclamped(e) =>
            {
                return self.expr(rising);
            }
            _ => {}
        }
        let e = e.map_operands(|operand| self.expr(operand));
        match e.kind() {
            ExprKind::Cast(a) if e.ty() == Type::I64 && a.ty().bytes() == 4 && self.rises(a) => {
                self.keep_from_wrapping(a);
                let passed = Expr::counter(self.counted.counter).minus(&self.first);
                self.at(a, &self.first).cast(Type::I64).plus(&passed)
            }
            _ => decided(e),
        }
    }

    /// Its iterations, by where each rising number meets its limit.
    fn guess(&self) -> Range {
        let mut range = Range::of(self.counted);
        for Border { rising, op, limit } in &self.borders {
            let start = &self.counted.start;
            let ahead = Expr::binary(SUB, wrapping(limit), self.at(rising, start));
            let ahead = ahead.clone().cast(integer_type(ahead.ty().bytes(), true)).cast(Type::I64);
            let past = Expr::int(matches!(op, CompareOp::Gt | CompareOp::Le).into());
            let meeting = Expr::binary(ADD, Expr::binary(ADD, start.clone(), ahead), past);
            match op {
                CompareOp::Ge | CompareOp::Gt => range.start = range.start.greatest(&meeting),
                _ => range.end = range.end.least(&meeting),
            }
        }
        range
    }

    /// Whether the iterations from the first to the one before `stop` are as they were taken to be.
    fn holds_until(&self, stop: &Expr) -> Expr {
        let ends = |rising| {
            [&self.first, &Expr::binary(SUB, stop.clone(), Expr::int(1))]
                .map(|end| self.at(rising, end))
        };
        let length = Expr::binary(SUB, stop.clone(), self.first.clone()).cast(Type::U64);
        let mut tests =
            vec![less(&self.first, stop), less(&length, &Expr::int(LONGEST).cast(Type::U64))];
        tests.extend(
            self.rising.iter().map(ends).map(|[low, high]| Expr::compare(CompareOp::Le, low, high)),
        );
        for Border { rising, op, limit } in &self.borders {
            let [low, high] = ends(rising);
            let nearest = if matches!(op, CompareOp::Ge | CompareOp::Gt) { low } else { high };
            tests.push(Expr::compare(*op, nearest, wrapping(limit)));
        }
        Expr::all(tests)
    }
}

/// `stmts` with each branch on a constant replaced by the side that runs.
fn without_decided_branches(stmts: Vec<Stmt>) -> Vec<Stmt> {
    let mut out = Code::new(Span::default());
    for mut stmt in stmts {
        stmt.bodies_mut().for_each(|body| *body = without_decided_branches(std::mem::take(body)));
        match stmt.kind {
            StmtKind::If(test, then, otherwise) if test.as_int().is_some() => {
                out.branch(test, then, otherwise)
            }
            _ => out.stmts.push(stmt),
        }
    }
    out.stmts
}

impl Lowering<'_> {
    /// How many accesses of a vector loop need a mask or a gather.
    fn awkward_accesses(&mut self, counted: &For) -> Option<usize> {
        let transfers = self.survey(counted).ok()?.transfers;
        Some(
            transfers
                .iter()
                .filter(|own| own.is_masked || own.spacing == Spacing::Gathered)
                .count(),
        )
    }

    /// The same iterations in the same order, for a loop with fixed bounds and a step of 1.
    pub(super) fn by_borders(
        &mut self,
        counted: &For,
        changing: &VarSet,
        span: Span,
    ) -> Option<Vec<Stmt>> {
        let (own, mut compares) = (counted.counter, false);
        visit_nodes(&counted.body, |node| {
            let is_test = matches!(
                node.kind(),
                ExprKind::Compare(..) | ExprKind::Binary(BinaryOp::Min | BinaryOp::Max, ..)
            );
            compares |= is_test && node.is_plain() && node.uses(own)
        });
        (compares && !has_counted_loop(&counted.body)).then_some(())?;
        let [first, stop, side] =
            ["first", "stop", "side"].map(|name| counter(self.function, name));
        let mut interior = Interior {
            counted,
            changing,
            first: Expr::counter(first),
            borders: Vec::new(),
            rising: Vec::new(),
        };
        let mut body = counted.body.clone();
        map_all(&mut body, |e| interior.expr(e));
        let inner = For {
            start: Expr::counter(first),
            end: Expr::counter(stop),
            body: without_decided_branches(body),
            ..counted.clone()
        };
        if !(1..=MOST_BORDERS).contains(&interior.borders.len())
            || self.awkward_accesses(&inner)? >= self.awkward_accesses(counted)?
        {
            return None;
        }

        let (guess, mut code) = (interior.guess(), Code::new(span));
        code.assign(first, guess.start);
        code.assign(stop, guess.end);
        let holds = code.bind(self.function, "holds", interior.holds_until(&inner.end));
        for bound in [first, stop] {
            code.assign(bound, choose(holds.clone(), Expr::counter(bound), counted.end.clone()));
        }
        // One copy of the loop serves both borders.
        let (is_before, mut turn) = (less(&Expr::counter(side), &Expr::int(1)), code.nested());
        let [start, end] =
            [(&counted.start, &inner.end), (&inner.start, &counted.end)].map(|(before, after)| {
                turn.bind(
                    self.function,
                    "border",
                    choose(is_before.clone(), before.clone(), after.clone()),
                )
            });
        let mut border = For { start, end, ..counted.clone() };
        match self.vectorize(&border, span).and_then(|made| self.unless_unbounded(made)) {
            Ok((stmts, _)) => turn.stmts.extend(stmts),
            Err(_) => {
                border.plan = Plan::InOrder;
                turn.counted(border);
            }
        }
        turn.when(is_before, vec![Stmt::new(StmtKind::For(inner), span)]);
        code.repeat(side, &Range::below(Expr::int(2)), 1, turn.stmts);
        Some(code.stmts)
    }
}
