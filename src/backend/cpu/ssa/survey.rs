//! What is worth knowing about statements before translating them.

use rustc_hash::FxHashSet;

use crate::ir::analysis::Stack;
use crate::ir::{ArrayId, Expr, ExprKind, Function, Stmt, StmtKind, Storage, VarId};

pub(super) struct Survey {
    /// For each variable, whether a value of it can cross an edge of control flow on the way to
    /// a read. Most temporaries' cannot.
    crosses: Vec<bool>,
    is_vector: Vec<bool>,
    pub stack: Stack,
    /// Whether some local array is not on the stack.
    pub has_scratch: bool,
    /// For each array, whether it is stored to. Empty if nothing goes through an address.
    pub written: Vec<bool>,
}

impl Survey {
    pub fn new(function: &Function) -> Survey {
        let mut stack = Stack::default();
        stack.extend(function);
        let mut arrays = (0..).map(ArrayId).zip(&function.arrays);
        let mut survey = Survey {
            has_scratch: arrays.any(|(id, array)| {
                matches!(array.storage, Storage::Local) && stack.length(id).is_none()
            }),
            written: if function.has_pointed() { function.written_arrays() } else { Vec::new() },
            crosses: vec![false; function.vars.len()],
            is_vector: function.vars.iter().map(|var| var.lanes > 1).collect(),
            stack,
        };
        let mut assigned = vec![false; function.vars.len()];
        survey.find_crossings(function, &function.body, &mut assigned);
        survey
    }

    /// A variable does not cross if each read follows an assignment in its own or an outer list,
    /// and no list inside that one assigns it again.
    fn find_crossings(&mut self, function: &Function, list: &[Stmt], assigned: &mut [bool]) {
        let mut assigned_here = FxHashSet::default();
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
            if let Some(var) = stmt.assignee() {
                if !std::mem::replace(&mut assigned[var.index()], true) {
                    assigned_here.insert(var);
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
        vars.extend(stmt.assignee().filter(counts));
        let vectors = vectors && !matches!(stmt.kind, StmtKind::Simd { .. });
        for inner in stmt.bodies().flatten() {
            self.collect_assigned(inner, vectors, vars);
        }
    }
}

/// Whether the wide emitter can take `stmt`. It `may_jump` if its unit holds the jumps' targets.
pub(super) fn is_regular(function: &Function, stmt: &Stmt, may_jump: bool) -> bool {
    let mut regular = match &stmt.kind {
        StmtKind::Simd { .. } => return true,
        // The emitter knows only the System V way to call, and these are a host's own functions.
        StmtKind::Call { .. } => !(cfg!(windows) && function.has_bare_pointers),
        StmtKind::Exit(_) | StmtKind::Return(_) => may_jump,
        _ => true,
    };
    let mut is_irregular = |e: &Expr| matches!(e.kind(), ExprKind::Load(access) if access.volatile);
    stmt.for_each_expr(|e| regular = regular && !e.any(&mut is_irregular));
    regular && stmt.bodies().flatten().all(|stmt| is_regular(function, stmt, may_jump))
}
