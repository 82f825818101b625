//! Which variables and array elements a piece of code reads and writes.

use smallvec::SmallVec;

use super::make::constant_of;
use crate::ir::{Access, BinaryOp, Expr, ExprKind, MathFn, Plan, Stmt, StmtKind, Type, VarId};

#[derive(Clone, Debug, Default)]
pub(super) struct VarSet(SmallVec<[u64; 4]>);

impl VarSet {
    pub fn contains(&self, var: VarId) -> bool {
        let word = self.0.get(var.index() / 64);
        word.is_some_and(|word| word >> (var.index() % 64) & 1 == 1)
    }

    /// Whether `var` is new.
    pub fn insert(&mut self, var: VarId) -> bool {
        let is_new = !self.contains(var);
        self.0.resize(self.0.len().max(var.index() / 64 + 1), 0);
        self.0[var.index() / 64] |= 1 << (var.index() % 64);
        is_new
    }

    pub fn add_all(&mut self, other: &VarSet) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(a, b)| *a |= b);
    }

    pub fn remove_all(&mut self, other: &VarSet) {
        self.0.iter_mut().zip(&other.0).for_each(|(a, b)| *a &= !b);
    }

    fn keep_only(&mut self, other: &VarSet) {
        self.0.truncate(other.0.len());
        self.0.iter_mut().zip(&other.0).for_each(|(a, b)| *a &= b);
    }

    pub fn iter(&self) -> impl Iterator<Item = VarId> {
        let words = self.0.iter().enumerate().filter(|(_, word)| **word != 0);
        words.flat_map(|(at, word)| {
            let bits = (0..64).filter(move |bit| word >> bit & 1 == 1);
            bits.map(move |bit| VarId(at as u32 * 64 + bit))
        })
    }

    /// Whether `e` reads one of these variables.
    pub fn occurs_in(&self, e: &Expr) -> bool {
        e.any(&mut |node| matches!(node.kind(), ExprKind::Var(var) if self.contains(*var)))
    }
}

/// What some statements do with variables.
#[derive(Default)]
pub(super) struct Usage {
    /// May be read before the statements assign them.
    pub exposed: VarSet,
    /// Assigned on some path.
    pub assigned: VarSet,
    /// Assigned on every path.
    pub definite: VarSet,
    /// The counters of the loops among the statements.
    pub counters: VarSet,
}

impl Usage {
    pub fn of(stmts: &[Stmt]) -> Usage {
        let mut usage = Usage::default();
        usage.scan(stmts);
        usage
    }

    fn scan(&mut self, stmts: &[Stmt]) {
        for stmt in stmts {
            stmt.for_each_expr(|e| {
                e.visit(&mut |node| match node.kind() {
                    ExprKind::Var(var) if !self.definite.contains(*var) => {
                        self.exposed.insert(*var);
                    }
                    _ => {}
                });
            });
            match &stmt.kind {
                StmtKind::Assign(var, _) | StmtKind::Call { result: Some(var), .. } => {
                    self.assigned.insert(*var);
                    self.definite.insert(*var);
                }
                StmtKind::If(_, then, otherwise) => {
                    let before = self.definite.clone();
                    self.scan(then);
                    let after_then = std::mem::replace(&mut self.definite, before);
                    self.scan(otherwise);
                    self.definite.keep_only(&after_then);
                }
                StmtKind::For(counted) => {
                    let before = self.definite.clone();
                    self.counters.insert(counted.counter);
                    self.definite.insert(counted.counter);
                    self.scan(&counted.body);
                    self.definite = before;
                }
                StmtKind::While(_, body) | StmtKind::Block(_, body) => {
                    let before = self.definite.clone();
                    self.scan(body);
                    self.definite = before;
                }
                _ => stmt.bodies().for_each(|body| self.scan(body)),
            }
        }
    }

    /// The variables whose values may pass from one run of the statements to the next.
    pub fn carried(&self) -> VarSet {
        let mut carried = self.exposed.clone();
        carried.keep_only(&self.assigned);
        carried
    }

    /// The variables that change during a loop over `counter` with these statements as its body.
    pub fn changing(&self, counter: VarId) -> VarSet {
        let mut changing = self.assigned.clone();
        changing.add_all(&self.counters);
        changing.insert(counter);
        changing
    }
}

pub(super) fn visit_all<'a>(stmts: &'a [Stmt], mut f: impl FnMut(&'a Stmt)) {
    stmts.iter().for_each(|stmt| stmt.visit(&mut f));
}

pub(super) fn any_stmt(stmts: &[Stmt], test: &mut impl FnMut(&Stmt) -> bool) -> bool {
    (stmts.iter()).any(|stmt| test(stmt) || stmt.bodies().any(|body| any_stmt(body, test)))
}

/// Calls `f` on every node of every expression.
pub(super) fn visit_nodes<'a>(stmts: &'a [Stmt], mut f: impl FnMut(&'a Expr)) {
    visit_all(stmts, |stmt| stmt.for_each_expr(|e| e.visit(&mut f)));
}

/// Replaces every expression that the statements evaluate.
pub(super) fn map_all(stmts: &mut [Stmt], mut f: impl FnMut(&Expr) -> Expr) {
    for stmt in stmts {
        stmt.visit_mut(&mut |inner| inner.map_exprs(&mut f));
    }
}

pub(super) fn has_loop(stmts: &[Stmt]) -> bool {
    any_stmt(stmts, &mut |stmt| matches!(stmt.kind, StmtKind::For(_)))
}

pub(super) fn has_load(e: &Expr) -> bool {
    e.any(&mut |node| matches!(node.kind(), ExprKind::Load(_)))
}

/// One load or store.
#[derive(Clone, Copy)]
pub(super) struct Touch<'a> {
    pub access: &'a Access,
    pub ty: Type,
    pub lanes: u8,
    pub is_store: bool,
    /// It happens whenever its statement runs.
    pub is_certain: bool,
}

/// Calls `f` on the loads and the store of `stmt` itself, in order.
pub(super) fn touches<'a>(stmt: &'a Stmt, f: &mut impl FnMut(Touch<'a>)) {
    stmt.for_each_expr(|e| loads(e, true, f));
    if let StmtKind::Store(access, value) = &stmt.kind {
        f(Touch { access, ty: value.ty(), lanes: value.lanes(), is_store: true, is_certain: true });
    }
}

/// Calls `f` on the loads and stores of the statements and of all those inside them.
pub(super) fn all_touches<'a>(stmts: &'a [Stmt], mut f: impl FnMut(Touch<'a>)) {
    visit_all(stmts, |stmt| touches(stmt, &mut f));
}

pub(super) fn loads<'a>(e: &'a Expr, is_certain: bool, f: &mut impl FnMut(Touch<'a>)) {
    let mut is_first = true;
    e.for_each_operand(|operand| {
        loads(operand, is_certain && (is_first || !is_lazy(e)), f);
        is_first = false;
    });
    if let ExprKind::Load(access) = e.kind() {
        f(Touch { access, ty: e.ty(), lanes: e.lanes(), is_store: false, is_certain });
    }
}

/// Whether the first operand decides which others are evaluated.
pub(super) fn is_lazy(e: &Expr) -> bool {
    match e.kind() {
        ExprKind::Select(condition, ..) => condition.lanes() == 1,
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
            e.ty() == Type::Bool && e.lanes() == 1
        }
        _ => false,
    }
}

/// Whether the processor has an instruction for `function`, or nearly so.
pub(super) fn is_instruction(function: MathFn) -> bool {
    use MathFn::*;
    matches!(function, Sqrt | Floor | Ceil | Trunc | Round | Rint | Fmin | Fmax | Copysign | Fma)
}

/// Whether this node, apart from its operands, neither traps nor needs a call.
pub(super) fn is_plain_node(node: &Expr) -> bool {
    match node.kind() {
        ExprKind::Load(access) => !access.checked && !access.volatile,
        // Calls on vectors are written out later.
        ExprKind::Math(function, _) => is_instruction(*function) || node.lanes() > 1,
        ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) if !node.ty().is_float() => {
            constant_of(divisor).is_some_and(|value| value.bits() != 0)
        }
        _ => true,
    }
}

/// Whether `stmt` may stand in a `Simd` region.
pub(super) fn is_plain(stmt: &Stmt) -> bool {
    let mut plain = match &stmt.kind {
        StmtKind::Assign(..) | StmtKind::If(..) | StmtKind::Prefetch(_) => true,
        StmtKind::While(..) => true,
        StmtKind::Store(to, _) => !to.checked && !to.volatile,
        StmtKind::For(counted) => !matches!(counted.plan, Plan::Threads(_) | Plan::Product { .. }),
        _ => false,
    };
    stmt.for_each_expr(|e| plain = plain && !e.any(&mut |node| !is_plain_node(node)));
    plain && stmt.bodies().flatten().all(is_plain)
}

/// About how many instructions evaluating `e` takes. Subscripts are free.
pub(super) fn cost(e: &Expr) -> usize {
    let mut total = match e.kind() {
        ExprKind::Const(_) | ExprKind::Var(_) => return 0,
        ExprKind::Load(_) => return 1,
        ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..) | ExprKind::Math(MathFn::Sqrt, _) => 8,
        ExprKind::Math(function, _) if !is_instruction(*function) => 30,
        _ => 1,
    };
    e.for_each_operand(|operand| total += cost(operand));
    total
}

/// About how many instructions the statements compile to.
pub(super) fn size(stmts: &[Stmt]) -> usize {
    let mut total = 0;
    visit_all(stmts, |stmt| {
        total += match &stmt.kind {
            StmtKind::Assign(_, value) => cost(value),
            StmtKind::Store(_, e) | StmtKind::If(e, ..) => 1 + cost(e),
            _ => 3,
        };
    });
    total
}
