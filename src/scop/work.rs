//! About how much one run of a region does, which decides whether it pays for its check or its call.

use rustc_hash::FxHashMap;

use super::Region;
use super::walk::DraftStatement;
use crate::ir::analysis::{visit_all, visit_nodes};
use crate::ir::{BinaryOp, Expr, ExprKind, MathFn, Overflow, Stmt, StmtKind, VarId, eval};

/// With fewer iterations than this, and one for each test, a run is over before its check would be.
const FEWEST_ITERATIONS: i64 = 8;
/// Loops that only lose their checks need this many for each test.
const FEWEST_IF_UNCHANGED: i64 = 6;
/// What a scan of indices adds to that.
const FEWEST_WITH_A_SCAN: i64 = 64;
/// What a call or a division counts as, and how often a loop in a black box is taken to run.
const COSTLY: i64 = 16;

/// Over the parameters. It steers no access, so it may wrap.
#[derive(Clone, Debug)]
pub struct Work {
    iterations: Expr,
    operations: Expr,
}

impl Default for Work {
    fn default() -> Work {
        Work { iterations: Expr::int(0), operations: Expr::int(0) }
    }
}

fn wrapping(op: fn(Overflow) -> BinaryOp, a: &Expr, b: &Expr) -> Expr {
    let whole = Expr::binary(op(Overflow::Wraps), a.clone(), b.clone());
    match (op(Overflow::Wraps), a.as_int(), b.as_int()) {
        (BinaryOp::Add(_), Some(0), _) | (BinaryOp::Mul(_), Some(1), _) => b.clone(),
        _ => eval::folded(whole),
    }
}

/// The operations of one instance, with its store.
pub fn operations(statement: &DraftStatement) -> i64 {
    let (body, mut count) = (&statement.body, 0);
    visit_all(body, |stmt| count += if let StmtKind::Call { .. } = stmt.kind { COSTLY } else { 1 });
    visit_nodes(body, |node| {
        count += match node.kind() {
            ExprKind::Const(_) | ExprKind::Var(_) => 0,
            ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..)
            | ExprKind::Math(MathFn::Sqrt, _) => COSTLY,
            _ if node.is_call() => 4 * COSTLY,
            _ => 1,
        }
    });
    if body.iter().any(Stmt::has_loop) { COSTLY * count } else { count }
}

impl Work {
    /// Adds a box with these `lengths`, at each point of which so many `operations` run.
    pub fn add(&mut self, lengths: &[Expr], operations: i64) {
        let points =
            lengths.iter().fold(Expr::int(1), |all, length| wrapping(BinaryOp::Mul, &all, length));
        // The counter is stepped and tested too.
        let all = wrapping(BinaryOp::Mul, &points, &Expr::int(operations + 2));
        self.iterations = wrapping(BinaryOp::Add, &self.iterations, &points);
        self.operations = wrapping(BinaryOp::Add, &self.operations, &all);
    }
}

impl Region {
    /// For a region that a loop runs again and again, the condition that a run pays for its check.
    pub fn pays(&self, is_unchanged: bool) -> Option<Expr> {
        let work = self.work.as_ref().filter(|_| self.is_nested)?;
        let each = if is_unchanged { FEWEST_IF_UNCHANGED } else { 1 };
        let scan = i64::from(self.check.prelude.iter().any(Stmt::has_loop)) * FEWEST_WITH_A_SCAN;
        let least = FEWEST_ITERATIONS + each * self.check.tests.len() as i64 + scan;
        Some(Expr::int(least).at_most(&work.iterations)).filter(|pays| pays.as_int() != Some(1))
    }

    /// The operations of a run, over the variables that the check itself reads.
    pub fn operations(&self) -> Option<Expr> {
        let mut values = FxHashMap::<VarId, Expr>::default();
        for stmt in &self.check.prelude {
            if let StmtKind::Assign(var, value) = &stmt.kind {
                values.insert(*var, value.with_values(&|read| values.get(&read).cloned()));
            }
        }
        Some(self.work.as_ref()?.operations.with_values(&|var| values.get(&var).cloned()))
    }
}
