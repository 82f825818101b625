//! Flags that a loop can change only once, as in "any" and "all", become reductions.

use super::{Known, Rewriter, has_jump};
use crate::ir::analysis::{Usage, any_stmt, visit_all};
use crate::ir::{
    BinaryOp, CompareOp, Expr, ExprKind, Stmt, StmtKind, Type, UnaryOp, Value, VarId, eval,
};

/// No larger expression is tried with each value of a flag.
const LARGEST_UPDATE: usize = 64;

impl Rewriter<'_> {
    /// Rewrites the loop `whole`, and gives what must run before and after it. It assigns each of `known`.
    pub(super) fn accumulate_flags(&mut self, whole: &mut Stmt, known: &Known) -> [Vec<Stmt>; 2] {
        let (mut before, mut after, span) = (Vec::new(), Vec::new(), whole.span);
        for &(var, first) in known {
            let Some(last) = last_value(whole, var, first) else { continue };
            let waits = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Assign(_, e) if guards_a_fault(e, var));
            if any_stmt(std::slice::from_ref(whole), &mut { waits }) {
                self.set_in_branches(whole, var, [first, last]);
                continue;
            }
            let seen = self.function.add_var(self.function.var(var).name.clone(), Type::I32, 1);
            let [first, last, zero] = [first, last, 0i32.into()].map(Expr::constant);
            let read = self.function.read(seen);
            whole.visit_mut(&mut |stmt| {
                if let StmtKind::Assign(own, value) = &stmt.kind
                    && *own == var
                {
                    let term = eval::folded(
                        changes(&starting_from(value, var, &first), &first).cast(Type::I32),
                    );
                    stmt.kind =
                        StmtKind::Assign(seen, Expr::binary(BinaryOp::Or, read.clone(), term));
                }
            });
            let value = Expr::choose(Expr::compare(CompareOp::Eq, read, zero.clone()), first, last);
            before.push(Stmt::new(StmtKind::Assign(seen, zero), span));
            after.push(Stmt::new(StmtKind::Assign(var, value), span));
        }
        [before, after]
    }

    /// A flag that saves loads, as in `all = all && a[i]`, must be tested first. As a branch that
    /// is seldom taken, its update can still be skipped in vectors.
    fn set_in_branches(&self, whole: &mut Stmt, var: VarId, values: [Value; 2]) {
        let [first, last] = values.map(Expr::constant);
        let is_first = Expr::unary(UnaryOp::Not, changes(&self.function.read(var), &first));
        whole.visit_mut(&mut |stmt| {
            if let StmtKind::Assign(own, value) = &stmt.kind
                && *own == var
                && value.uses(var)
                && eval::expr(value, &|own| (own == var).then_some(values[1])).is_some()
            {
                let test = Expr::all([
                    is_first.clone(),
                    changes(&starting_from(value, var, &first), &first),
                ]);
                let update = Stmt::new(StmtKind::Assign(var, last.clone()), stmt.span);
                stmt.kind = StmtKind::If(test, vec![update], Vec::new());
            }
        });
    }
}

fn starting_from(update: &Expr, var: VarId, first: &Expr) -> Expr {
    update.with_values(&|own| (own == var).then(|| first.clone()))
}

/// Whether `value` differs from the constant `first`.
fn changes(value: &Expr, first: &Expr) -> Expr {
    match (value.ty(), first.as_int()) {
        (Type::Bool, Some(0)) => value.clone(),
        (Type::Bool, _) => Expr::unary(UnaryOp::Not, value.clone()),
        _ => Expr::compare(CompareOp::Ne, value.clone(), first.clone()),
    }
}

/// The one value that the loop may give `var` in place of `first`, and that `var` then keeps.
/// None if anything but its own updates reads it, or they are a reduction already.
fn last_value(whole: &Stmt, var: VarId, first: Value) -> Option<Value> {
    let StmtKind::While(test, body) = &whole.kind else { return None };
    let (mut updates, mut is_used) = (Vec::new(), first.ty().is_float() || test.uses(var));
    if !is_used {
        visit_all(body, |stmt| match &stmt.kind {
            StmtKind::Assign(own, value) if *own == var => updates.push(value.clone()),
            _ => {
                is_used |= stmt.changed_variable() == Some(var);
                stmt.for_each_expr(|e| is_used |= e.uses(var));
            }
        });
    }
    let is_fit = |e: &Expr| {
        let is_reduction = e.ty() != Type::Bool && matches!(e.kind(), ExprKind::Binary(..));
        e.size() <= LARGEST_UPDATE && !is_reduction
    };
    if is_used || updates.is_empty() || !updates.iter().all(is_fit) || has_jump(body) {
        return None;
    }
    let after = |value| {
        let each = updates.iter().map(|update| outcomes(update, (var, value)));
        each.collect::<Option<Vec<_>>>().map(|each| each.concat())
    };
    let reached = after(first)?;
    let last = *reached.iter().find(|&&own| own != first)?;
    let has_one_change = reached.iter().all(|own| [first, last].contains(own));
    let is_carried = updates.iter().any(|e| e.uses(var)) || !Usage::of(body).definite.contains(var);
    (is_carried && has_one_change && after(last)?.iter().all(|&own| own == last)).then_some(last)
}

/// Whether `var` decides if a part of `e` that loads or can fail is evaluated.
fn guards_a_fault(e: &Expr, var: VarId) -> bool {
    e.any(&mut |node| match node.kind() {
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, a, b) if node.ty() == Type::Bool => {
            a.uses(var) && !b.is_plain()
        }
        ExprKind::Select(test, a, b) => test.uses(var) && !(a.is_plain() && b.is_plain()),
        ExprKind::Load(_) | ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => node.uses(var),
        _ => false,
    })
}

/// The one or two values that `e` may have, given that of one variable.
fn outcomes(e: &Expr, given: (VarId, Value)) -> Option<Vec<Value>> {
    let value_of = |e: &Expr| eval::expr(e, &|var| (var == given.0).then_some(given.1));
    if let Some(value) = value_of(e) {
        return Some(vec![value]);
    }
    // Each choice of values for the operands; none if one of them may have any.
    let mut choices = vec![Vec::new()];
    e.for_each_operand(|operand| {
        let values = outcomes(operand, given).unwrap_or_default();
        let longer = |earlier: &Vec<Value>| {
            Vec::from_iter(values.iter().map(|&value| [&earlier[..], &[value]].concat()))
        };
        choices = choices.iter().flat_map(longer).collect();
    });
    let of_choices = || {
        let mut found = Vec::new();
        for values in choices {
            let mut values = values.into_iter().map(Expr::constant);
            let value = value_of(&e.map_operands(|_| values.next().expect("one for each")))?;
            found.extend((!found.contains(&value)).then_some(value));
        }
        matches!(found.len(), 1 | 2).then_some(found)
    };
    of_choices().or_else(|| (e.ty() == Type::Bool).then(|| vec![false.into(), true.into()]))
}
