//! Tidies the loops that the model runs as written, so that the other steps can see into them.

use crate::ir::analysis::{Touch, any_stmt, changed, has_counted_loop, loads, map_all, touches};
use crate::ir::{Access, Expr, ExprKind, Plan, Stmt, StmtKind};
use crate::lower::Lowering;
use crate::lower::jam::unroll_scalar_loops;
use crate::lower::make::{Code, load};

/// More hoisted values than this would not stay in registers.
const MOST_HOISTED: usize = 6;
/// A longer loop may be better in vectors.
const MOST_WRITTEN_OUT: i64 = 7;

/// The test and the body of a `While`, which may stand alone in the block that its `break`s leave.
fn as_loop(stmt: &mut Stmt) -> Option<(&mut Expr, &mut Vec<Stmt>)> {
    match &mut stmt.kind {
        StmtKind::While(test, body) => Some((test, body)),
        StmtKind::Block(_, inner) => match &mut inner[..] {
            [Stmt { kind: StmtKind::While(test, body), .. }] => Some((test, body)),
            _ => None,
        },
        _ => None,
    }
}

/// Whether the array of `access` stays as it is while `body`, which makes no calls, runs in a region.
pub(super) fn is_unchanged(access: &Access, body: &[Stmt]) -> bool {
    !access.volatile
        && !any_stmt(
            body,
            &mut |stmt| matches!(&stmt.kind, StmtKind::Store(to, _) if to.array == access.array),
        )
}

/// The loads that an innermost loop makes if it starts at all, and that give one value throughout.
fn steady_loads(test: &Expr, body: &[Stmt]) -> Vec<Expr> {
    use StmtKind::*;
    let is_other =
        &mut |stmt: &Stmt| !matches!(stmt.kind, Assign(..) | Store(..) | If(..) | Exit(_));
    let is_volatile =
        &mut |node: &Expr| matches!(node.kind(), ExprKind::Load(from) if from.volatile);
    // The test will be made once more.
    if any_stmt(body, is_other) || test.any(is_volatile) {
        return Vec::new();
    }
    let (changing, mut found) = (changed(body), Vec::new());
    let mut note = |touch: Touch| {
        let access = touch.access;
        let is_fixed = access.operands().all(|at| at.is_plain() && !changing.occurs_in(at));
        if touch.is_certain && is_fixed && !access.checked && is_unchanged(access, body) {
            let load = load(access.clone(), touch.ty, 1);
            found.extend((found.len() < MOST_HOISTED && !found.contains(&load)).then_some(load));
        }
    };
    test.conjuncts().iter().for_each(|part| loads(part, true, &mut note));
    for stmt in body {
        touches(stmt, &mut note);
        if stmt.contains(&|kind| matches!(kind, Exit(_))) {
            break;
        }
    }
    found
}

impl Lowering<'_> {
    /// Writes out the short `While`s of `stmts`, and takes steady loads out of the others. `in_lanes` of a
    /// vector loop, all with a known number of iterations become `For`s, which the lanes share.
    pub(super) fn tidy_opaque_loops(&mut self, stmts: &mut Vec<Stmt>, in_lanes: bool) {
        let mut code: Vec<Stmt> = Vec::with_capacity(stmts.len());
        for mut stmt in std::mem::take(stmts) {
            let is_vector = matches!(&stmt.kind, StmtKind::For(own) if own.plan == Plan::Vector);
            match as_loop(&mut stmt) {
                Some((_, body)) => self.tidy_opaque_loops(body, in_lanes),
                None => stmt
                    .bodies_mut()
                    .for_each(|body| self.tidy_opaque_loops(body, in_lanes || is_vector)),
            }
            match self.with_known_trips(code.last(), &stmt, in_lanes) {
                Some(counted) => code.extend(counted),
                None => code.push(self.without_steady_loads(&mut stmt).unwrap_or(stmt)),
            }
        }
        *stmts = code;
    }

    fn with_known_trips(
        &mut self,
        before: Option<&Stmt>,
        stmt: &Stmt,
        in_lanes: bool,
    ) -> Option<Vec<Stmt>> {
        let counted = self.as_counted(Some(before?), stmt)?;
        counted.known_trips().filter(|&trips| in_lanes || trips <= MOST_WRITTEN_OUT)?;
        let code = unroll_scalar_loops(vec![Stmt::new(
            StmtKind::For(counted.in_order.clone()),
            stmt.span,
        )]);
        (in_lanes || !has_counted_loop(&code)).then(|| counted.around(code))
    }

    fn without_steady_loads(&mut self, stmt: &mut Stmt) -> Option<Stmt> {
        let mut code = Code::new(stmt.span);
        let (test, body) = as_loop(stmt)?;
        let steady = Some(steady_loads(test, body)).filter(|steady| !steady.is_empty())?;
        let bind = |load: Expr| (code.bind(self.function, "steady", load.clone()), load);
        let values = Vec::from_iter(steady.into_iter().map(bind));
        let replace = |e: &Expr| {
            e.rewrite(&mut |node| match node.kind() {
                ExprKind::Load(_) => {
                    values.iter().find(|own| own.1 == *node).map(|own| own.0.clone())
                }
                _ => None,
            })
        };
        map_all(body, replace);
        let starts = std::mem::replace(test, replace(test));
        code.stmts.push(stmt.clone());
        Some(Stmt::new(StmtKind::If(starts, code.stmts, Vec::new()), code.span))
    }
}
