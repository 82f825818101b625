//! Rewrites a copy of some statements into fewer forms before they are modelled.
//!
//! Every loop becomes a `While`, a forward jump becomes an `If` where no code has to be repeated,
//! and `Fill`, `Copy` between two arrays and the zeroing of a local array become loops.

use crate::ir::{
    Access, ArrayId, CompareOp, Expr, Function, Label, Span, Stmt, StmtKind, Type, Value, VarId,
};

/// How many jumps in a row may turn into nested branches.
const MOST_JUMPS: usize = 24;

pub fn normalize(function: &mut Function, stmts: &[Stmt]) -> Vec<Stmt> {
    let mut out = Vec::with_capacity(stmts.len());
    for stmt in stmts {
        let mut writer = Writer { function, out: &mut out, span: stmt.span };
        writer.rewrite(&stmt.kind);
    }
    out
}

struct Writer<'a> {
    function: &'a mut Function,
    out: &'a mut Vec<Stmt>,
    span: Span,
}

impl Writer<'_> {
    fn push(&mut self, kind: StmtKind) {
        self.out.push(Stmt::new(kind, self.span));
    }

    fn rewrite(&mut self, kind: &StmtKind) {
        match kind {
            StmtKind::If(test, then, otherwise) => {
                let then = normalize(self.function, then);
                let otherwise = normalize(self.function, otherwise);
                self.branch(test, then, otherwise);
            }
            StmtKind::While(test, body) => {
                let body = normalize(self.function, body);
                self.push(StmtKind::While(test.clone(), body));
            }
            StmtKind::For(counted) => {
                let body = normalize(self.function, &counted.body);
                let end = self.evaluate_once(&counted.end);
                let range = (counted.start.clone(), end, counted.step);
                let stmts = counted_loop(counted.counter, range, body, self.span);
                self.out.extend(stmts);
            }
            StmtKind::Block(label, body) => self.block(*label, body),
            &StmtKind::Local { array, zeroed, ref body } => {
                let mut whole = if zeroed { self.zero(array) } else { Vec::new() };
                whole.extend(normalize(self.function, body));
                self.push(StmtKind::Local { array, zeroed: false, body: whole });
            }
            StmtKind::Fill { to, value, count } if !to.volatile => {
                let value = self.evaluate_once(value);
                self.range(to, count, self.function.is_pointed(to.array), |_, _| value);
            }
            StmtKind::Copy { to, from, count }
                if to.array != from.array && !to.volatile && !from.volatile =>
            {
                let element = self.elements_from(from);
                let is_pointed = [to, from].iter().any(|end| self.function.is_pointed(end.array));
                self.range(to, count, is_pointed, |function, k| function.load(element(k)));
            }
            StmtKind::Prefetch(_) => {}
            _ => self.push(kind.clone()),
        }
    }

    /// Puts a branch that ends in a jump into the form `if (test) { ..; jump }`.
    fn branch(&mut self, test: &Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>) {
        let (test, leaving, staying) = match (ends_in_jump(&then), ends_in_jump(&otherwise)) {
            (true, _) => (test.clone(), then, otherwise),
            (_, true) => (negation(test), otherwise, then),
            _ => return self.push(StmtKind::If(test.clone(), then, otherwise)),
        };
        self.push(StmtKind::If(test, leaving, Vec::new()));
        self.out.extend(staying);
    }

    fn block(&mut self, label: Label, body: &[Stmt]) {
        let mut body = normalize(self.function, body);
        let first = body.iter().position(|stmt| leaves(stmt, label));
        self.out.extend(body.drain(..first.unwrap_or(body.len())));
        match without_exits(label, &body, MOST_JUMPS) {
            Some(structured) => self.out.extend(structured),
            None => self.push(StmtKind::Block(label, body)),
        }
    }

    /// An expression that keeps the present value of `e`.
    fn evaluate_once(&mut self, e: &Expr) -> Expr {
        if let Some(value) = crate::ir::eval::expr(e, &|_| None) {
            return Expr::constant(value);
        }
        let var = self.function.add_var("t", e.ty(), 1);
        self.push(StmtKind::Assign(var, e.clone()));
        self.function.read(var)
    }

    /// Gives the element that lies so many after the one that `first` now names.
    fn elements_from(&mut self, first: &Access) -> impl Fn(&Expr) -> Access + use<> {
        let (address, start) = match &first.index[..] {
            [address, start] if self.function.is_pointed(first.array) => {
                (Some(self.evaluate_once(address)), start.clone())
            }
            _ => (None, self.function.offset(first)),
        };
        let (array, start) = (first.array, self.evaluate_once(&start));
        move |k| Access::checked(array, address.iter().cloned().chain([start.plus(k)]).collect())
    }

    /// Stores `value(k)` to element `k` from `to` on, for each `k` below `count`.
    fn range(
        &mut self,
        to: &Access,
        count: &Expr,
        is_pointed: bool,
        value: impl FnOnce(&Function, &Expr) -> Expr,
    ) {
        let element = self.elements_from(to);
        let count = self.evaluate_once(count);
        let k = self.function.add_var("k", Type::I64, 1);
        let store =
            StmtKind::Store(element(&Expr::counter(k)), value(self.function, &Expr::counter(k)));
        let body = vec![Stmt::new(store, self.span)];
        let [start, mut repeated] =
            counted_loop(k, (Expr::int(0), count.clone(), 1), body, self.span);
        // A negative count traps, which to the model is one more way of leaving the region. No pointer
        // can be read ahead of such an exit, so through one the count is taken for a huge one instead.
        match &mut repeated.kind {
            StmtKind::While(test, _) if is_pointed => {
                *test = test.map_operands(|side| side.clone().cast(Type::U64))
            }
            _ => {
                let trap = vec![Stmt::new(StmtKind::Return(None), self.span)];
                self.push(StmtKind::If(
                    Expr::compare(CompareOp::Lt, count, Expr::int(0)),
                    trap,
                    Vec::new(),
                ));
            }
        }
        self.out.extend([start, repeated]);
    }

    fn zero(&mut self, array: ArrayId) -> Vec<Stmt> {
        let declared = self.function.array(array).clone();
        let extents = declared.rows.iter().chain(&declared.inner);
        let with_counter = |extent| (self.function.add_var("k", Type::I64, 1), extent);
        let loops: Vec<(VarId, &Expr)> = extents.map(with_counter).collect();
        let index = loops.iter().map(|(k, _)| Expr::counter(*k)).collect();
        let zero = Expr::constant(Value::from_int(declared.element, 0));
        let store = StmtKind::Store(Access::checked(array, index), zero);
        let innermost = vec![Stmt::new(store, self.span)];
        loops.into_iter().rfold(innermost, |body, (k, extent)| {
            counted_loop(k, (Expr::int(0), extent.clone(), 1), body, self.span).into()
        })
    }
}

pub fn counted_loop(
    counter: VarId,
    (start, end, step): (Expr, Expr, i64),
    mut body: Vec<Stmt>,
    span: Span,
) -> [Stmt; 2] {
    let current = Expr::counter(counter);
    let advance = StmtKind::Assign(counter, current.plus(&Expr::int(step)));
    body.push(Stmt::new(advance, span));
    let test = Expr::compare(CompareOp::Lt, current, end);
    [StmtKind::Assign(counter, start), StmtKind::While(test, body)].map(|k| Stmt::new(k, span))
}

fn negation(test: &Expr) -> Expr {
    Expr::unary(crate::ir::UnaryOp::Not, test.clone())
}

pub fn ends_in_jump(stmts: &[Stmt]) -> bool {
    let last = stmts.last().map(|stmt| &stmt.kind);
    matches!(last, Some(StmtKind::Exit(_) | StmtKind::Return(_)))
}

fn leaves(stmt: &Stmt, label: Label) -> bool {
    stmt.contains(&|kind| *kind == StmtKind::Exit(label))
}

/// The body of a block with branches in place of the exits from it.
fn without_exits(label: Label, body: &[Stmt], jumps: usize) -> Option<Vec<Stmt>> {
    let Some(first) = body.iter().position(|stmt| leaves(stmt, label)) else {
        return Some(body.to_vec());
    };
    let (jumps, rest) = (jumps.checked_sub(1)?, &body[first + 1..]);
    let last = match &body[first].kind {
        StmtKind::Exit(_) => None,
        StmtKind::If(test, then, otherwise) if rest.is_empty() || ends_in_jump(then) => {
            let then = without_exits(label, then, jumps)?;
            let otherwise = without_exits(label, &[otherwise, rest].concat(), jumps)?;
            Some(StmtKind::If(test.clone(), then, otherwise))
        }
        _ => return None,
    };
    let mut out = body[..first].to_vec();
    out.extend(last.map(|kind| Stmt::new(kind, body[first].span)));
    Some(out)
}
