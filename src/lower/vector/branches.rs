//! Joins the branches that the model has taken apart, and turns short ones on data into selects.

use super::opaque::is_unchanged;
use crate::ir::analysis::{Usage, VarSet, changed, has_load, loads};
use crate::ir::{Expr, ExprKind, Stmt, StmtKind};
use crate::lower::jam::is_straight;

/// Makes one branch of neighbours that test the same data.
pub(in crate::lower) fn join_branches(stmts: &mut Vec<Stmt>) {
    stmts.dedup_by(|later, earlier| {
        let joins = may_join(earlier, later);
        if joins {
            earlier.bodies_mut().zip(later.bodies_mut()).for_each(|(arm, more)| arm.append(more));
        }
        joins
    });
    stmts.iter_mut().flat_map(Stmt::bodies_mut).for_each(join_branches);
}

fn may_join(earlier: &Stmt, later: &Stmt) -> bool {
    let (StmtKind::If(test, _, otherwise), StmtKind::If(same, then, _)) =
        (&earlier.kind, &later.kind)
    else {
        return false;
    };
    // Lanes run the arms one after the other, so their statements must keep their order.
    if test != same || !otherwise.is_empty() && !then.is_empty() {
        return false;
    }
    let (first, mut is_steady) = (std::slice::from_ref(earlier), true);
    loads(test, true, &mut |touch| is_steady &= is_unchanged(touch.access, first));
    is_steady
        && !changed(first).occurs_in(test)
        && [earlier, later]
            .iter()
            .all(|own| own.update.is_none() && is_straight(std::slice::from_ref(own)))
}

pub(super) fn to_selects(stmts: Vec<Stmt>) -> Vec<Stmt> {
    let data = Usage::of(&stmts).assigned;
    convert(stmts, &data, VarSet::default())
}

fn convert(mut stmts: Vec<Stmt>, data: &VarSet, mut defined: VarSet) -> Vec<Stmt> {
    for stmt in &mut stmts {
        for body in stmt.bodies_mut() {
            *body = convert(std::mem::take(body), data, defined.clone());
        }
        if let StmtKind::If(condition, then, otherwise) = &stmt.kind
            && (has_load(condition) || data.occurs_in(condition))
            && let [then] = then.as_slice()
            && [then].into_iter().chain(otherwise).all(|arm| arm.update.is_none())
            && let Some(kind) = merged(condition, &then.kind, otherwise, &defined)
        {
            stmt.kind = kind;
        }
        if let StmtKind::Assign(var, _) = stmt.kind {
            defined.insert(var);
        }
    }
    stmts
}

fn merged(
    condition: &Expr,
    then: &StmtKind,
    otherwise: &[Stmt],
    defined: &VarSet,
) -> Option<StmtKind> {
    use StmtKind::{Assign, Store};
    let select = |a: &Expr, b: &Expr| Expr::choose(condition.clone(), a.clone(), b.clone());
    let other = match otherwise {
        [] => None,
        [only] => Some(&only.kind),
        _ => return None,
    };
    match (then, other) {
        (Assign(var, a), Some(Assign(same, b))) if var == same => Some(Assign(*var, select(a, b))),
        (Store(to, a), Some(Store(same, b))) if to == same => Some(Store(to.clone(), select(a, b))),
        (Assign(var, a), None) if defined.contains(*var) => {
            let old = Expr::new(a.ty(), 1, ExprKind::Var(*var));
            Some(Assign(*var, select(a, &old)))
        }
        _ => None,
    }
}
