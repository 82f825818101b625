//! Which variables some statements assign, read first, or use to address memory.

use crate::ir::analysis::VarSet;
use crate::ir::{
    Access, ArrayId, BinaryOp, CallArgument, Expr, ExprKind, Function, Label, Stmt, StmtKind, Type,
    VarId,
};

/// Calls `f` on each access that is an operand of the statement itself, not of an expression.
pub fn for_each_target<'a>(stmt: &'a Stmt, mut f: impl FnMut(&'a Access)) {
    match &stmt.kind {
        StmtKind::Store(to, _) | StmtKind::Fill { to, .. } | StmtKind::Prefetch(to) => f(to),
        StmtKind::Copy { to, from, .. } => [to, from].into_iter().for_each(f),
        StmtKind::Call { arguments, .. } => arguments.iter().for_each(|argument| {
            if let CallArgument::Array(access) = argument {
                f(access);
            }
        }),
        _ => {}
    }
}

/// Calls `f` on each expression that the statement itself evaluates, a local array's extents too.
pub fn for_each_evaluated<'a>(function: &'a Function, stmt: &'a Stmt, f: impl FnMut(&'a Expr)) {
    match &stmt.kind {
        StmtKind::Local { array, .. } => {
            let array = function.array(*array);
            array.rows.iter().chain(&array.inner).for_each(f);
        }
        _ => stmt.for_each_expr(f),
    }
}

/// What first happens to a variable's value on the paths that run through some statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// Each path assigns the variable or jumps away.
    Lost,
    /// Some path reaches the end with the value intact, and none reads it.
    Kept,
    Read,
}

/// Follows the value of `var`, and adds to `jumps` the blocks that are left with it intact.
pub fn fate(function: &Function, var: VarId, stmts: &[Stmt], jumps: &mut Vec<Label>) -> Fate {
    let through = |body: &[Stmt], jumps: &mut Vec<Label>| fate(function, var, body, jumps);
    let mut fates = stmts.iter().map(|stmt| fate_in(function, var, stmt, jumps, through));
    fates.find(|&fate| fate != Fate::Kept).unwrap_or(Fate::Kept)
}

/// The same for one statement, given how to go `through` each of its bodies.
pub fn fate_in<'a>(
    function: &Function,
    var: VarId,
    stmt: &'a Stmt,
    jumps: &mut Vec<Label>,
    mut through: impl FnMut(&'a [Stmt], &mut Vec<Label>) -> Fate,
) -> Fate {
    let mut is_read = false;
    for_each_evaluated(function, stmt, |e| is_read = is_read || e.uses(var));
    let mut through = |body: &'a [Stmt]| through(body, jumps);
    match &stmt.kind {
        _ if is_read => Fate::Read,
        _ if stmt.changed_variable() == Some(var) => Fate::Lost,
        StmtKind::If(_, then, otherwise) => through(then).max(through(otherwise)),
        StmtKind::While(_, body) => through(body).max(Fate::Kept),
        StmtKind::For(counted) => through(&counted.body).max(Fate::Kept),
        StmtKind::Reserve(_, body) => through(body).max(Fate::Kept),
        StmtKind::Local { body, .. } | StmtKind::Simd { body, .. } => through(body),
        StmtKind::Block(label, body) => {
            let inside = through(body);
            match jumps.extract_if(.., |jump| jump == label).count() {
                0 => inside,
                _ => inside.max(Fate::Kept),
            }
        }
        StmtKind::Exit(label) => {
            jumps.push(*label);
            Fate::Lost
        }
        StmtKind::Return(_) => Fate::Lost,
        _ => Fate::Kept,
    }
}

/// The integer variables whose values are worth following symbolically.
#[derive(Default)]
pub struct Roles {
    /// Those that reach a subscript or the test of a loop.
    pub addressing: VarSet,
    /// Those, and all that reach a condition or a divisor, or only advance by steps.
    pub tracked: VarSet,
}

impl Roles {
    pub fn new(stmts: &[Stmt]) -> Roles {
        let mut roles = Roles::default();
        let mut assignments = Vec::new();
        for stmt in stmts {
            stmt.visit(&mut |inner| {
                roles.note(inner);
                match &inner.kind {
                    StmtKind::Assign(var, e) if !e.ty().is_float() => assignments.push((*var, e)),
                    _ => {}
                }
            });
        }
        for &(var, e) in &assignments {
            if e.uses(var) && !e.any(&mut |node| matches!(node.kind(), ExprKind::Load(_))) {
                roles.tracked.insert(var);
            }
        }
        assignments.sort_by_key(|(var, _)| *var);
        close(&mut roles.addressing, &assignments);
        roles.tracked.add_all(&roles.addressing);
        close(&mut roles.tracked, &assignments);
        roles
    }

    /// The variables that reach a subscript of `array`.
    pub fn subscripts_of(array: ArrayId, stmts: &[Stmt]) -> VarSet {
        let (mut inputs, mut assignments, mut tests) = (VarSet::default(), Vec::new(), Vec::new());
        let mut note = |access: &Access| {
            let subscripts = access.index.iter().filter(|_| access.array == array);
            subscripts.for_each(|e| add_inputs(e, &mut inputs));
        };
        for stmt in stmts {
            stmt.visit(&mut |inner| {
                match &inner.kind {
                    StmtKind::Assign(var, e) => assignments.push((*var, e)),
                    StmtKind::While(test, _) => tests.push(test),
                    _ => {}
                }
                for_each_target(inner, &mut note);
                inner.for_each_expr(|e| {
                    e.visit(&mut |node| {
                        if let ExprKind::Load(access) = node.kind() {
                            note(access);
                        }
                    });
                });
            });
        }
        assignments.sort_by_key(|(var, _)| *var);
        close(&mut inputs, &assignments);
        // What bounds a counter decides which values it takes.
        for test in tests.into_iter().rev() {
            if inputs.iter().any(|var| test.uses(var)) {
                add_inputs(test, &mut inputs);
                close(&mut inputs, &assignments);
            }
        }
        inputs
    }

    fn note(&mut self, stmt: &Stmt) {
        let Roles { addressing, tracked } = self;
        let leaves = |inner: &Stmt| matches!(inner.kind, StmtKind::Exit(_));
        match &stmt.kind {
            StmtKind::While(e, _) | StmtKind::Copy { count: e, .. } => add_inputs(e, addressing),
            StmtKind::If(e, then, _) if then.iter().any(leaves) => add_inputs(e, addressing),
            StmtKind::If(e, ..) => add_inputs(e, tracked),
            _ => {}
        }
        for_each_target(stmt, |access| {
            access.index.iter().for_each(|e| add_inputs(e, addressing));
        });
        let mut note_node = |node: &Expr| match node.kind() {
            ExprKind::Load(access) => access.index.iter().for_each(|e| add_inputs(e, addressing)),
            ExprKind::Select(e, ..) | ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, e) => {
                add_inputs(e, tracked);
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, e, _) if e.ty() == Type::Bool => {
                add_inputs(e, tracked);
            }
            _ => {}
        };
        stmt.for_each_expr(|e| e.visit(&mut note_node));
    }
}

/// Adds the integer variables from which `e` is computed without a load or a float between.
fn add_inputs(e: &Expr, vars: &mut impl Extend<VarId>) {
    match e.kind() {
        _ if e.ty().is_float() => {}
        ExprKind::Var(var) => vars.extend([*var]),
        ExprKind::Load(_) => {}
        _ => e.for_each_operand(|operand| add_inputs(operand, vars)),
    }
}

/// Adds the inputs of each assignment to one of `vars`, until nothing changes.
fn close(vars: &mut VarSet, sorted_assignments: &[(VarId, &Expr)]) {
    let mut pending: Vec<VarId> = std::mem::take(vars).iter().collect();
    while let Some(var) = pending.pop() {
        if vars.insert(var) {
            let first = sorted_assignments.partition_point(|(other, _)| *other < var);
            let own = sorted_assignments[first..].iter();
            own.take_while(|(other, _)| *other == var)
                .for_each(|(_, e)| add_inputs(e, &mut pending));
        }
    }
}

/// Whether it may give a loop's counter or a pointer its first value.
pub fn is_lead_in(stmt: &Stmt) -> bool {
    matches!(&stmt.kind, StmtKind::Assign(_, value) if !value.ty().is_float())
}

/// About how many statements of the model it gives.
pub fn weight(stmt: &Stmt) -> usize {
    let mut weight = 0;
    stmt.visit(&mut |inner| {
        let leaves = matches!(inner.kind, StmtKind::Return(_));
        weight += usize::from(inner.bodies().next().is_none() && !is_lead_in(inner) && !leaves)
    });
    weight
}

/// How many reads of arrays it holds.
pub fn loads(stmt: &Stmt) -> usize {
    let mut loads = 0;
    let mut count = |node: &Expr| loads += usize::from(matches!(node.kind(), ExprKind::Load(_)));
    stmt.visit(&mut |inner| inner.for_each_expr(|e| e.visit(&mut count)));
    loads
}

/// The number of statements and of nodes in their expressions.
pub fn size(stmts: &[Stmt]) -> usize {
    let mut size = 0;
    let mut count = |stmt: &Stmt| {
        size += 1;
        stmt.for_each_expr(|e| size += e.size());
    };
    stmts.iter().for_each(|stmt| stmt.visit(&mut count));
    size
}
