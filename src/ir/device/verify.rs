//! The verifier of device programs. Besides all that holds for any function:
//!
//! - The host function stores nothing.
//! - A kernel holds only `Assign`, `Store`, `If`, `For`, `While`, `Block`, `Exit` and `Barrier`. It
//!   has no checked access, and asks for no array's length or address.
//! - Subscripts and bounds are constants, or `I32` cast to `I64`, and a counter is read only through
//!   a cast to `I32`.
//! - Each access has one subscript, unless its array is one of vectors in workgroup memory. A vector
//!   is moved whole, from or to variables, by one statement for each of its elements in order.
//! - Each store to an atomic array is an update that a device can make in one step.
//! - All invocations of a workgroup reach a barrier together: only `If` and `For` are around it,
//!   and what they test is the same for all.

use super::{Kernel, Program, Space, atomic_update};
use crate::ir::{Access, Expr, ExprKind, Plan, Stmt, StmtKind, Type, VarId, VerifyError, verify};

impl Program {
    pub fn verify(&self) -> Result<(), VerifyError> {
        verify(&self.host)?;
        let mut stores = None;
        for stmt in &self.host.body {
            stmt.visit(&mut |inner| {
                if let StmtKind::Store(..) | StmtKind::Fill { .. } | StmtKind::Copy { .. } =
                    inner.kind
                {
                    stores = Some(inner.span);
                }
            });
        }
        if let Some(span) = stores {
            return Err(VerifyError::new("the host function writes memory".into(), span));
        }
        self.kernels.iter().try_for_each(|kernel| {
            verify(&kernel.function)?;
            let uniform = kernel.scalars.iter().chain(&kernel.group_id).copied().collect();
            let mut verifier =
                Verifier { kernel, uniform, counters: Vec::new(), assigned: Vec::new() };
            verifier.body(&kernel.function.body, true)
        })
    }
}

struct Verifier<'k> {
    kernel: &'k Kernel,
    /// The variables that have one value in a whole workgroup.
    uniform: Vec<VarId>,
    counters: Vec<VarId>,
    assigned: Vec<VarId>,
}

fn is_narrow(index: &Expr) -> bool {
    match index.kind() {
        ExprKind::Const(_) => index.as_int().is_some_and(|value| i32::try_from(value).is_ok()),
        ExprKind::Cast(inner) => inner.ty() == Type::I32,
        _ => false,
    }
}

impl Verifier<'_> {
    fn is_flat(&self, access: &Access) -> bool {
        let is_scalar = self.kernel.width(access.array) == 1;
        is_scalar && !access.checked && matches!(access.index.as_slice(), [only] if is_narrow(only))
    }

    /// Whether `stmts` move all the elements of the vector that `first` is in.
    fn moves_vector(&self, stmts: &[Stmt], first: &Access) -> bool {
        let moves = |(k, stmt): (usize, &Stmt)| {
            let element =
                Access::proved(first.array, vec![first.index[0].clone(), Expr::int(k as i64)]);
            let is_plain = match (&stmt.kind, &stmts[0].kind) {
                (StmtKind::Store(_, value), StmtKind::Store(..)) => {
                    matches!(value.kind(), ExprKind::Var(_))
                }
                (StmtKind::Assign(var, _), StmtKind::Assign(..)) => {
                    !first.index[0].uses(*var) && !self.uniform.contains(var)
                }
                _ => false,
            };
            is_plain && self.kernel.vector_access(stmt).is_some_and(|(own, _)| *own == element)
        };
        matches!(self.kernel.arrays[first.array.index()], Space::Workgroup { .. })
            && is_narrow(&first.index[0])
            && stmts.iter().enumerate().all(moves)
    }

    fn body(&mut self, mut body: &[Stmt], is_convergent: bool) -> Result<(), VerifyError> {
        while let [stmt, rest @ ..] = body {
            if let Some((first, width)) = self.kernel.vector_access(stmt)
                && body.get(..width).is_some_and(|stmts| self.moves_vector(stmts, first))
            {
                body = &body[width..];
                continue;
            }
            body = rest;
            let mut is_uniform = is_convergent;
            stmt.for_each_expr(|e| is_uniform &= self.is_uniform(e));
            let fail = |problem: &str| Err(VerifyError::new(problem.into(), stmt.span));
            if !self.suits_device(stmt) {
                return fail("a kernel holds something that a device cannot run");
            }
            let defined = match &stmt.kind {
                StmtKind::Barrier if !is_convergent => return fail("a barrier may diverge"),
                StmtKind::Assign(var, _) => Some(*var),
                StmtKind::For(counted) => {
                    self.counters.push(counted.counter);
                    Some(counted.counter)
                }
                StmtKind::While(..) | StmtKind::Block(..) => {
                    is_uniform = false;
                    None
                }
                _ => None,
            };
            if let Some(var) = defined {
                self.uniform.retain(|other| *other != var);
                let is_reassigned = self.assigned.contains(&var);
                self.uniform.extend((is_uniform && !is_reassigned).then_some(var));
                self.assigned.extend(matches!(stmt.kind, StmtKind::Assign(..)).then_some(var));
            }
            stmt.bodies().try_for_each(|inner| self.body(inner, is_uniform))?;
        }
        Ok(())
    }

    fn is_uniform(&self, e: &Expr) -> bool {
        !e.any(&mut |node| match node.kind() {
            ExprKind::Var(var) => !self.uniform.contains(var),
            kind => matches!(kind, ExprKind::Load(_)),
        })
    }

    fn suits_device(&self, stmt: &Stmt) -> bool {
        use StmtKind::*;
        let mut suits = match &stmt.kind {
            Assign(..) | If(..) | While(..) | Block(..) | Exit(_) | Barrier => true,
            Store(to, value) => {
                let space = self.kernel.arrays[to.array.index()];
                self.is_flat(to)
                    && !matches!(space, Space::Buffer { is_written: false, .. })
                    && (!self.kernel.atomic.contains(&to.array)
                        || atomic_update(to, value).is_some())
            }
            For(counted) => {
                counted.plan == Plan::InOrder
                    && is_narrow(&counted.start)
                    && is_narrow(&counted.end)
            }
            _ => false,
        };
        stmt.for_each_expr(|e| suits &= self.is_device_expr(e));
        suits
    }

    fn is_device_expr(&self, e: &Expr) -> bool {
        let mut suits = match e.kind() {
            ExprKind::Cast(a) if e.ty() == Type::I32 && matches!(a.kind(), ExprKind::Var(_)) => {
                return true;
            }
            ExprKind::Var(var) => !self.counters.contains(var),
            ExprKind::Load(from) => self.is_flat(from),
            ExprKind::Length(_) | ExprKind::Address(_) => false,
            _ => true,
        };
        e.for_each_operand(|operand| suits &= self.is_device_expr(operand));
        suits
    }
}
