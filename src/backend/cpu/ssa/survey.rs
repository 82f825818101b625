//! What is worth knowing about statements before translating them.

use crate::ir::{Expr, ExprKind, Function, Plan, Stmt, StmtKind, Storage, VarId, eval};

/// The largest local array on the stack, and the most for all of them.
const STACK_FOR_AN_ARRAY: usize = 16 << 10;
const STACK_FOR_ALL: usize = 256 << 10;

pub(super) struct Survey {
    /// For each variable, whether a value of it can cross an edge of control flow on the way to
    /// a read. Most temporaries' cannot.
    crosses: Vec<bool>,
    is_vector: Vec<bool>,
    /// For each local array on the stack, its number of elements.
    pub stack_lengths: Vec<Option<usize>>,
    /// Whether some local array is not on the stack.
    pub has_scratch: bool,
}

impl Survey {
    pub fn new(function: &Function) -> Survey {
        let mut stack_used = 0;
        let stack_length = |array: &crate::ir::ArrayDecl| {
            let mut extents = array.rows.iter().chain(&array.inner);
            let length = extents.try_fold(1usize, |product, extent| {
                let extent = eval::expr(extent, &|_| None)?.bits() as i64;
                product.checked_mul(extent.max(0) as usize)
            })?;
            let bytes = length.checked_mul(array.element.bytes())?;
            let fits = bytes <= STACK_FOR_AN_ARRAY && stack_used + bytes <= STACK_FOR_ALL;
            (fits && matches!(array.storage, Storage::Local)).then(|| {
                stack_used += bytes + 128;
                length
            })
        };
        let stack_lengths: Vec<_> = function.arrays.iter().map(stack_length).collect();
        let mut arrays = function.arrays.iter().zip(&stack_lengths);
        let mut survey = Survey {
            has_scratch: arrays
                .any(|(array, length)| matches!(array.storage, Storage::Local) && length.is_none()),
            crosses: vec![false; function.vars.len()],
            is_vector: function.vars.iter().map(|var| var.lanes > 1).collect(),
            stack_lengths,
        };
        let mut assigned = vec![false; function.vars.len()];
        survey.find_crossings(function, &function.body, &mut assigned);
        survey
    }

    /// A variable does not cross if each read follows an assignment in its own or an outer list,
    /// and no list inside that one assigns it again.
    fn find_crossings(&mut self, function: &Function, list: &[Stmt], assigned: &mut [bool]) {
        let mut assigned_here = Vec::new();
        for stmt in list {
            let mut read = |e: &Expr| {
                e.visit(&mut |node| {
                    if let ExprKind::Var(var) = node.kind() {
                        self.crosses[var.index()] |= !assigned[var.index()];
                    }
                });
            };
            stmt.for_each_expr(&mut read);
            if let StmtKind::Local { array, .. } = stmt.kind {
                let array = function.array(array);
                array.rows.iter().chain(&array.inner).for_each(read);
            }
            if let Some(var) = assignee(stmt) {
                if !std::mem::replace(&mut assigned[var.index()], true) {
                    assigned_here.push(var);
                } else if !self.crosses[var.index()] && !assigned_here.contains(&var) {
                    self.crosses[var.index()] = true;
                }
            }
            for body in stmt.bodies() {
                self.find_crossings(function, body, assigned);
            }
        }
        for var in assigned_here {
            assigned[var.index()] = false;
        }
    }

    /// The variables whose new values may be read after leaving or repeating `stmts`.
    pub fn assigned<'a>(&self, stmts: impl IntoIterator<Item = &'a Stmt>) -> Vec<VarId> {
        let mut vars = Vec::new();
        for stmt in stmts {
            self.collect_assigned(stmt, true, &mut vars);
        }
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    fn collect_assigned(&self, stmt: &Stmt, vectors: bool, vars: &mut Vec<VarId>) {
        let counts =
            |var: &VarId| self.crosses[var.index()] && (vectors || !self.is_vector[var.index()]);
        vars.extend(assignee(stmt).filter(counts));
        let vectors = vectors && !matches!(stmt.kind, StmtKind::Simd { .. });
        for inner in stmt.bodies().flatten() {
            self.collect_assigned(inner, vectors, vars);
        }
    }
}

/// Whether the wide emitter can take `stmt`. It `may_jump` if its unit holds the jumps' targets.
pub(super) fn is_regular(stmt: &Stmt, may_jump: bool) -> bool {
    // The emitter knows only the System V way to call.
    let calls = !cfg!(windows);
    let mut regular = match &stmt.kind {
        StmtKind::Simd { .. } => return true,
        StmtKind::For(counted) => calls || !matches!(counted.plan, Plan::Threads(_)),
        StmtKind::Local { .. }
        | StmtKind::Fill { .. }
        | StmtKind::Copy { .. }
        | StmtKind::Call { .. } => calls,
        StmtKind::Exit(_) | StmtKind::Return(_) => may_jump,
        _ => true,
    };
    let mut is_irregular = |e: &Expr| match e.kind() {
        ExprKind::Load(access) => access.volatile,
        ExprKind::Math(..) => !calls,
        _ => false,
    };
    stmt.for_each_expr(|e| regular = regular && !e.any(&mut is_irregular));
    regular && stmt.bodies().flatten().all(|stmt| is_regular(stmt, may_jump))
}

pub(super) fn assignee(stmt: &Stmt) -> Option<VarId> {
    match stmt.kind {
        StmtKind::Assign(var, _) => Some(var),
        StmtKind::Call { result, .. } => result,
        _ => None,
    }
}

/// Whether `test` holds for one of `stmts` or a statement inside them.
pub(super) fn any(stmts: &[Stmt], test: &impl Fn(&StmtKind) -> bool) -> bool {
    let holds = |stmt: &Stmt| test(&stmt.kind) || stmt.bodies().any(|body| any(body, test));
    stmts.iter().any(holds)
}
