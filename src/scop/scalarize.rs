//! Replaces a small local array by one variable for each element.
//!
//! The short loops that index it are written out. What is left is straight code on scalars, such as
//! a sorting network or the three components of a force, around which a loop can run in vectors.

use rustc_hash::FxHashMap;

use super::usage::{self, Fate, Roles};
use crate::ir::analysis::{VarSet, all_touches, changed};
use crate::ir::{
    Access, ArrayId, Expr, ExprKind, Function, Span, Stmt, StmtKind, Value, VarId, eval,
};

const MOST_ELEMENTS: i64 = 36;
/// The most statements that may be made for one array.
const MOST_STATEMENTS: usize = 1200;
/// A loop this long, over an array whose size is a multiple of it, fills vectors by itself.
const SHORTEST_VECTOR: i64 = 8;

/// The integer variables whose values are known.
type Constants = FxHashMap<VarId, Value>;

/// Rewrites the normalised `items`, for each local array that allows it. The arrays in `around` are
/// declared outside them, and nothing else uses those.
pub fn scalarize(function: &mut Function, items: &mut Vec<Vec<Stmt>>, around: &[ArrayId]) {
    for &array in around {
        let Some(mut unroller) = Unroller::new(function, array) else {
            continue;
        };
        let mut known = Constants::default();
        let rewritten = items.iter().map(|item| unroller.list(item, &mut known));
        if let Some(mut rewritten) = rewritten.collect::<Option<Vec<_>>>() {
            let span = items[0].first().map_or_else(Span::default, |first| first.span);
            rewritten[0].splice(..0, unroller.zeros(span));
            *items = rewritten;
        }
    }
    items.iter_mut().for_each(|item| scalarize_inside(function, item));
}

fn scalarize_inside(function: &mut Function, stmts: &mut Vec<Stmt>) {
    for mut stmt in std::mem::take(stmts) {
        stmt.bodies_mut().for_each(|body| scalarize_inside(function, body));
        if let StmtKind::Local { array, body, .. } = &stmt.kind
            && let Some(mut unroller) = Unroller::new(function, *array)
            && let Some(body) = unroller.list(body, &mut Constants::default())
        {
            let mut whole = [unroller.zeros(stmt.span), body].concat();
            unroller.drop_overwritten(&mut whole);
            stmts.extend(whole);
        } else {
            stmts.push(stmt);
        }
    }
}

struct Unroller<'f> {
    function: &'f Function,
    array: ArrayId,
    elements: Vec<VarId>,
    statements: usize,
    /// The stores to the array so far that stand in the source one by one, outside any loop that is written out.
    single_stores: usize,
    is_unrolling: bool,
}

impl<'f> Unroller<'f> {
    fn new(function: &'f mut Function, array: ArrayId) -> Option<Unroller<'f>> {
        let declared = function.array(array).clone();
        let mut extents = declared.rows.iter().chain(&declared.inner);
        let size = extents.try_fold(1i64, |size, extent| {
            size.checked_mul(eval::expr(extent, &|_| None)?.bits() as i64)
        })?;
        if !(1..=MOST_ELEMENTS).contains(&size) {
            return None;
        }
        let element = |k| function.add_var(format!("{}_{k}", declared.name), declared.element, 1);
        let elements = (0..size).map(element).collect();
        Some(Unroller {
            function,
            array,
            elements,
            statements: 0,
            single_stores: 0,
            is_unrolling: false,
        })
    }

    fn zeros(&self, span: Span) -> Vec<Stmt> {
        let zero = Expr::constant(Value::from_int(self.function.array(self.array).element, 0));
        let assign = |&var| Stmt::new(StmtKind::Assign(var, zero.clone()), span);
        self.elements.iter().map(assign).collect()
    }

    fn list(&mut self, stmts: &[Stmt], known: &mut Constants) -> Option<Vec<Stmt>> {
        let mut out = Vec::new();
        for stmt in stmts {
            self.statement(stmt, known, &mut out)?;
        }
        self.drop_overwritten(&mut out);
        Some(out)
    }

    /// Drops the assignments of constants that nothing reads, such as the steps of a counter.
    fn drop_overwritten(&self, stmts: &mut Vec<Stmt>) {
        for at in (0..stmts.len()).rev() {
            let mut jumps = Vec::new();
            if let StmtKind::Assign(var, value) = &stmts[at].kind
                && matches!(value.kind(), ExprKind::Const(_))
                && usage::fate(self.function, *var, &stmts[at + 1..], &mut jumps) == Fate::Lost
                && jumps.is_empty()
            {
                stmts.remove(at);
            }
        }
    }

    fn statement(&mut self, stmt: &Stmt, known: &mut Constants, out: &mut Vec<Stmt>) -> Option<()> {
        self.statements += 1;
        if self.statements > MOST_STATEMENTS {
            return None;
        }
        let kind = match &stmt.kind {
            StmtKind::Assign(var, value) => StmtKind::Assign(*var, self.expr(value, known)?),
            StmtKind::Store(to, value) if to.array == self.array => {
                self.single_stores += usize::from(!self.is_unrolling);
                StmtKind::Assign(self.element(to, known)?, self.expr(value, known)?)
            }
            StmtKind::While(test, body) if self.is_indexing(test, body, known) => {
                let (mut trips, mut only_clears) = (0, true);
                all_touches(body, |touch| only_clears &= touch.is_store);
                // A vector would have to wait for the elements that were stored one by one.
                let may_be_vector = !only_clears && self.single_stores < self.elements.len();
                let was_unrolling = std::mem::replace(&mut self.is_unrolling, true);
                while self.expr(test, known)?.as_int()? != 0 {
                    trips += 1;
                    if trips == SHORTEST_VECTOR
                        && may_be_vector
                        && self.elements.len() as i64 % SHORTEST_VECTOR == 0
                    {
                        return None;
                    }
                    body.iter().try_for_each(|inner| self.statement(inner, known, out))?;
                }
                self.is_unrolling = was_unrolling;
                return Some(());
            }
            StmtKind::If(test, then, otherwise)
                if let Some(holds) = self.expr(test, known)?.as_int() =>
            {
                let taken = if holds != 0 { then } else { otherwise };
                return taken.iter().try_for_each(|inner| self.statement(inner, known, out));
            }
            _ => self.unchanged(stmt, known)?,
        };
        if let StmtKind::Assign(var, value) = &kind {
            match value.kind() {
                ExprKind::Const(value) if value.ty().is_integer() => known.insert(*var, *value),
                _ => known.remove(var),
            };
        }
        out.push(Stmt::new(kind, stmt.span));
        Some(())
    }

    /// A statement that keeps its form.
    fn unchanged(&mut self, stmt: &Stmt, known: &mut Constants) -> Option<StmtKind> {
        let mut is_possible = true;
        usage::for_each_target(stmt, |to| is_possible &= to.array != self.array);
        let mut changed = changed(std::slice::from_ref(stmt));
        changed.extend(self.elements.iter().copied());
        if stmt.kind.is_loop() {
            known.retain(|var, _| !changed.contains(var));
        }
        let mut copy = stmt.clone();
        copy.map_exprs(|e| {
            let rewritten = self.expr(e, known);
            is_possible &= rewritten.is_some();
            rewritten.unwrap_or_else(|| e.clone())
        });
        for body in copy.bodies_mut() {
            *body = self.list(body, &mut known.clone())?;
        }
        if let StmtKind::Local { array, .. } = stmt.kind {
            let declared = self.function.array(array);
            let mut extents = declared.rows.iter().chain(&declared.inner);
            is_possible &= extents.all(|extent| eval::expr(extent, &|_| None).is_some());
        }
        if copy.bodies().next().is_some() {
            known.retain(|var, _| !changed.contains(var));
        }
        stmt.changed_variable().map(|var| known.remove(&var));
        is_possible.then_some(copy.kind)
    }

    /// Whether a loop's iterations choose among the array's elements, and it may be written out.
    fn is_indexing(&self, test: &Expr, body: &[Stmt], known: &Constants) -> bool {
        let declares =
            |kind: &StmtKind| matches!(kind, StmtKind::Block(..) | StmtKind::Local { .. });
        if body.iter().any(|stmt| stmt.contains(&declares)) {
            return false;
        }
        let mut inputs: VarSet = Roles::subscripts_of(self.array, body);
        // A table may choose the element.
        all_touches(body, |touch| {
            inputs.extend(
                touch
                    .access
                    .index
                    .iter()
                    .filter(|_| touch.access.array == self.array)
                    .flat_map(Expr::read_vars),
            )
        });
        let is_stepped = |var: &VarId| {
            known.contains_key(var)
                && (test.uses(*var)
                    || usage::fate(self.function, *var, body, &mut Vec::new()) == Fate::Read)
        };
        changed(body).iter().any(|var| inputs.contains(var) && is_stepped(&var))
    }

    fn element(&self, access: &Access, known: &Constants) -> Option<VarId> {
        let offset = eval::expr(&self.expr(&self.function.offset(access), known)?, &|_| None)?;
        self.elements
            .get(usize::try_from(offset.bits()).ok()?)
            .copied()
            .filter(|_| !access.volatile)
    }

    /// `e` with the elements and the known values put in; none if it needs the array in memory.
    fn expr(&self, e: &Expr, known: &Constants) -> Option<Expr> {
        match e.kind() {
            ExprKind::Load(from) if from.array == self.array => {
                let element = self.function.read(self.element(from, known)?);
                return self.expr(&element, known);
            }
            ExprKind::Load(from)
                if let crate::ir::Storage::Constant(table) =
                    &self.function.array(from.array).storage
                    && let Some(at) = eval::expr(&self.function.offset(from), &|var| {
                        known.get(&var).copied()
                    })
                    && let Some(value) = table.get(at.bits() as usize) =>
            {
                return Some(Expr::constant(*value));
            }
            ExprKind::Length(array) | ExprKind::Address(array) if *array == self.array => {
                return None;
            }
            ExprKind::Var(var) => {
                return Some(known.get(var).map_or(e.clone(), |value| Expr::constant(*value)));
            }
            // The other arm may name an element that does not exist.
            ExprKind::Select(test, a, b)
                if let Some(holds) = eval::expr(test, &|var| known.get(&var).copied()) =>
            {
                return self.expr(if holds.bits() != 0 { a } else { b }, known);
            }
            _ => {}
        }
        let (mut is_possible, mut is_constant) = (true, !e.ty().is_float());
        let rewritten = e.map_operands(|operand| {
            let rewritten = self.expr(operand, known);
            is_possible &= rewritten.is_some();
            is_constant &= rewritten.as_ref().is_some_and(|e| e.as_int().is_some());
            rewritten.unwrap_or_else(|| operand.clone())
        });
        let value = is_constant.then(|| eval::expr(&rewritten, &|_| None)).flatten();
        is_possible.then(|| value.map_or(rewritten, Expr::constant))
    }
}
