//! Scalars that pass between iterations, and need not.

use super::{Loop, Rewriter, has_jump};
use crate::ir::analysis::{
    Usage, all_touches, any_stmt, changed, has_load, map_all, visit_all, visit_nodes,
};
use crate::ir::{
    ArrayId, BinaryOp, CompareOp, Expr, ExprKind, FloatMode, Overflow, Stmt, StmtKind, Value, VarId,
};

/// How many iterations a value may trail behind, and how large it may be to compute again.
const DEEPEST: usize = 4;
const LARGEST: usize = 48;
const ADD: BinaryOp = BinaryOp::Add(Overflow::Wraps);

type Values = Vec<(VarId, Expr)>;

fn with(values: &Values, e: &Expr) -> Expr {
    e.with_values(&|var| values.iter().find(|own| own.0 == var).map(|own| own.1.clone()))
}

/// Makes the statements assign and read `new` in place of `old`.
fn rename(stmts: &mut [Stmt], old: VarId, new: VarId) {
    map_all(stmts, |e| {
        e.rewrite(&mut |node| {
            (*node.kind() == ExprKind::Var(old))
                .then(|| Expr::new(node.ty(), 1, ExprKind::Var(new)))
        })
    });
    for stmt in stmts {
        stmt.visit_mut(&mut |inner| {
            if let StmtKind::Assign(var, _) = &mut inner.kind
                && *var == old
            {
                *var = new
            }
        });
    }
}

impl Rewriter<'_> {
    /// The loop with its first iterations peeled, if the scalars that it carries hold something
    /// that the next iteration can compute again, such as the previous element.
    pub(super) fn recompute_trailing(&self, own: &Loop) -> Option<Stmt> {
        let mut open = own.recurrent();
        let is_simple = |stmt: &Stmt| {
            matches!(stmt.kind, StmtKind::Assign(..) | StmtKind::Store(..) | StmtKind::If(..))
        };
        if open.is_empty()
            || any_stmt(&own.body, &mut |stmt| !is_simple(stmt))
            || open.occurs_in(&own.test)
        {
            return None;
        }
        let ends = values_at_end(&own.body);
        // What each variable held one iteration earlier, in terms of the counters now.
        let mut earlier = Values::new();
        for induction in own.inductions() {
            let StmtKind::Assign(_, next) = &own.body[induction.position].kind else { continue };
            if let ExprKind::Binary(BinaryOp::Add(overflow) | BinaryOp::Sub(overflow), now, step) =
                next.kind()
                && next.ty().is_integer()
            {
                let back = if induction.is_down {
                    BinaryOp::Add(*overflow)
                } else {
                    BinaryOp::Sub(*overflow)
                };
                earlier.push((induction.var, Expr::binary(back, now.clone(), step.clone())));
            }
        }
        let (counters, assigned) = (earlier.clone(), changed(&own.body));
        let (mut starts, mut depth) = (Values::new(), 0);
        while !open.is_empty() {
            let is_ready = |end: &&(VarId, Expr)| {
                open.contains(end.0)
                    && end.1.read_vars().iter().all(|var| {
                        !assigned.contains(var) || earlier.iter().any(|own| own.0 == *var)
                    })
            };
            let ready = Vec::from_iter(
                ends.iter().filter(is_ready).map(|(var, end)| (*var, with(&earlier, end))),
            );
            if ready.is_empty()
                || depth == DEEPEST
                || ready.iter().any(|own| own.1.size() > LARGEST)
            {
                break;
            }
            depth += 1;
            for (var, start) in ready {
                open.remove(var);
                earlier.push((var, with(&counters, &start)));
                starts.push((var, start));
            }
        }
        // Beside a true recurrence it pays only if that frees a call for vectors.
        let mut has_call = false;
        visit_nodes(&own.body, |node| has_call |= node.is_call());
        if starts.is_empty() || !open.is_empty() && !has_call {
            return None;
        }
        let starts = starts
            .into_iter()
            .map(|(var, start)| Stmt::new(StmtKind::Assign(var, start), own.body[0].span));
        let rest =
            own.stmt(StmtKind::While(own.test.clone(), starts.chain(own.body.clone()).collect()));
        Some((0..depth).fold(rest, |rest, _| {
            own.stmt(StmtKind::If(
                own.test.clone(),
                [own.body.clone(), vec![rest]].concat(),
                Vec::new(),
            ))
        }))
    }

    /// The last value of a rising counter at which some condition held is the greatest one.
    pub(super) fn last_as_greatest(&mut self, own: &mut Loop) {
        let ExprKind::Compare(CompareOp::Lt, counter, _) = own.test.kind() else { return };
        let (counter, ty) = (counter.clone(), counter.ty());
        let rises = own.inductions().iter().any(|induction| {
            *counter.kind() == ExprKind::Var(induction.var)
                && !induction.is_down
                && induction.step.as_int() == Some(1)
                && induction.position + 1 == own.body.len()
        });
        if !rises || !own.is_innermost() || has_jump(&own.body) || !own.recurrent().is_empty() {
            return;
        }
        let (mut lasts, usage) = (Vec::new(), Usage::of(&own.body));
        visit_all(&own.body, |stmt| {
            lasts.extend(
                stmt.assignee().filter(
                    |_| matches!(&stmt.kind, StmtKind::Assign(_, value) if *value == counter),
                ),
            )
        });
        let is_read = |var: VarId| {
            own.test.uses(var)
                || any_stmt(&own.body, &mut |stmt| {
                    let mut found = false;
                    stmt.for_each_expr(|e| found |= e.uses(var));
                    found
                })
        };
        lasts.retain(|&var| {
            !usage.definite.contains(var) && own.assignments(var) == 1 && !is_read(var)
        });
        let [least, one] =
            [ty.range().0 as i64, 1].map(|value| Expr::constant(Value::from_int(ty, value)));
        for var in lasts {
            // It holds one more than the counter, so that its least value can stand for none.
            let past = self.function.add_var(self.function.var(var).name.clone(), ty, 1);
            let read = self.function.read(past);
            let update = StmtKind::Assign(
                past,
                Expr::binary(
                    BinaryOp::Max,
                    read.clone(),
                    Expr::binary(ADD, counter.clone(), one.clone()),
                ),
            );
            for stmt in &mut own.body {
                stmt.visit_mut(&mut |inner| {
                    if inner.assignee() == Some(var) {
                        inner.kind = update.clone()
                    }
                });
            }
            let found = Expr::binary(BinaryOp::Sub(Overflow::Wraps), read.clone(), one.clone());
            let value = Expr::choose(
                Expr::compare(CompareOp::Eq, read, least.clone()),
                self.function.read(var),
                found,
            );
            own.before.push(own.stmt(StmtKind::Assign(past, least.clone())));
            own.after.push(own.stmt(StmtKind::Assign(var, value)));
        }
    }

    /// An inner loop whose length data decide will be one statement. Given a sum of its own, it
    /// leaves the loop around it a plain reduction.
    pub(super) fn sum_inside(&mut self, own: &mut Loop) {
        let is_irregular = |kind: &StmtKind| match kind {
            StmtKind::While(test, _) => has_load(test) || self.loaded.occurs_in(test),
            StmtKind::Block(_, body) => body.iter().any(|inner| inner.kind.is_loop()),
            _ => false,
        };
        if !own.body.iter().any(|stmt| is_irregular(&stmt.kind))
            || own
                .body
                .iter()
                .any(|stmt| stmt.contains(&|kind| matches!(kind, StmtKind::Return(_))))
        {
            return;
        }
        let is_sum = |&var: &VarId| {
            let ty = self.function.var(var).ty;
            (ty.is_integer() || self.float == FloatMode::Relaxed)
                && own.only_updates(var, |op| matches!(op, BinaryOp::Add(_) | BinaryOp::Sub(_)))
        };
        let sums = Vec::from_iter(changed(&own.body).iter().filter(is_sum));
        let inner = Vec::from_iter(
            own.body.iter().map(|stmt| is_irregular(&stmt.kind) && !leaves_around(stmt)),
        );
        for (stmt, is_inner) in std::mem::take(&mut own.body).into_iter().zip(inner) {
            let (mut whole, span) = (vec![stmt], own.span);
            for &var in sums.iter().filter(|_| is_inner) {
                if changed(&whole).contains(var) {
                    let declared = self.function.var(var).clone();
                    let partial = self.function.add_var(declared.name, declared.ty, 1);
                    rename(&mut whole, var, partial);
                    whole.insert(
                        0,
                        Stmt::new(StmtKind::Assign(partial, ADD.neutral(declared.ty)), span),
                    );
                    whole.push(Stmt::new(
                        StmtKind::Assign(
                            var,
                            Expr::binary(ADD, self.function.read(var), self.function.read(partial)),
                        ),
                        span,
                    ));
                }
            }
            own.body.extend(whole);
        }
    }
}

/// Whether `stmt` may jump out of itself.
fn leaves_around(stmt: &Stmt) -> bool {
    stmt.contains(&|kind| matches!(kind, StmtKind::Exit(to) if !stmt.contains(&|kind| matches!(kind, StmtKind::Block(own, _) if own == to))))
}

/// What each variable holds after `body`, in terms of the variables before it and of arrays that
/// it does not write. Those for which that cannot be said are left out.
fn values_at_end(body: &[Stmt]) -> Values {
    let mut written: Vec<ArrayId> = Vec::new();
    all_touches(body, |touch| written.extend(touch.is_store.then_some(touch.access.array)));
    let (mut values, mut lost) = (Values::new(), crate::ir::analysis::VarSet::default());
    for stmt in body {
        let mut is_unsteady = |node: &Expr| matches!(node.kind(), ExprKind::Load(from) if from.volatile || written.contains(&from.array));
        let known = match &stmt.kind {
            StmtKind::Assign(var, value)
                if !lost.occurs_in(value) && !value.any(&mut is_unsteady) =>
            {
                Some((*var, with(&values, value)))
            }
            _ => None,
        };
        let assigned = changed(std::slice::from_ref(stmt));
        values.retain(|own| !assigned.contains(own.0));
        lost.add_all(&assigned);
        if let Some((var, value)) = known.filter(|known| known.1.size() <= LARGEST) {
            lost.remove(var);
            values.push((var, value));
        }
    }
    values
}
