//! Lowered code against the interpreter's run of the same loops in order.
//!
//! Kernels are C with `long` sizes and counters. Loops get their plans by their counters' names.

mod facts;
mod math;
mod product;
mod threads;
mod vector;

use super::{Lowered, lower};
use crate::frontend::c::parse;
use crate::ir::analysis::{map_all, visit_all};
use crate::ir::{
    Argument, BinaryOp, Buffer, CompareOp, Expr, ExprKind, FloatMode, For, Function, Machine, Plan,
    Remark, RemarkKind, Stmt, StmtKind, Type, Value, verify,
};

/// Small caches, so that small sizes span several blocks.
fn machine(vector_bits: u16, threads: usize) -> Machine {
    Machine {
        has_fma: vector_bits > 128,
        threads,
        l1: 1 << 10,
        l2: 1 << 12,
        ..Machine::with_vectors(vector_bits)
    }
}

struct Case {
    original: Function,
    planned: Function,
    float: FloatMode,
    /// Floats are small whole numbers, with which any order of sums gives one result.
    is_whole: bool,
}

impl Case {
    fn new(source: &str, plans: &[(&str, Plan)]) -> Case {
        let prelude = "#include <math.h>\n#include <stdlib.h>\n\
            #define MIN(a, b) ((a) < (b) ? (a) : (b))\n#define MAX(a, b) ((a) > (b) ? (a) : (b))\n";
        let original = parse(&format!("{prelude}{source}"), None).unwrap();
        let mut planned = original.clone();
        let mut body = std::mem::take(&mut planned.body);
        map_all(&mut body, as_optimised);
        planned.body = counted(body, &planned, plans);
        Case { original, planned, float: FloatMode::Strict, is_whole: false }
    }

    fn relaxed(self) -> Case {
        Case { float: FloatMode::Relaxed, is_whole: true, ..self }
    }

    fn lowered(&self, machine: &Machine) -> (Function, Vec<Remark>) {
        let mut function = self.planned.clone();
        let mut code = std::mem::take(&mut function.body);
        facts::state(&mut code, self.float);
        let Lowered { code, remarks, .. } = lower(&mut function, (code, &[]), machine, self.float);
        function.body = code;
        if let Err(error) = verify(&function) {
            panic!("{error}\n{function}");
        }
        (function, remarks)
    }

    /// The messages of one kind for 512 bits and 3 threads.
    fn says(&self, kind: RemarkKind) -> String {
        let remarks = self.lowered(&machine(512, 3)).1;
        let messages = remarks.iter().filter(|remark| remark.kind() == kind).map(Remark::message);
        Vec::from_iter(messages).join("; ")
    }

    /// Compares results at every width, for each list of values of the `long` arguments.
    /// No plan may be refused at 512 bits.
    fn check(&self, sizes: &[&[i64]]) -> &Case {
        let remarks = self.lowered(&machine(512, 3)).1;
        assert!(remarks.iter().all(|remark| !remark.kind().is_missed()), "{remarks:?}");
        self.compare(sizes)
    }

    fn compare(&self, sizes: &[&[i64]]) -> &Case {
        let machines = [(512, 3), (256, 2), (128, 1)].map(|(bits, threads)| machine(bits, threads));
        let lowered = machines.map(|machine| self.lowered(&machine).0);
        for sizes in sizes {
            let expected = self.run(&self.original, sizes);
            for (function, machine) in lowered.iter().zip(&machines) {
                let (bits, found) = (machine.vector_bits, self.run(function, sizes));
                let same = |a: &Buffer, b: &Buffer| {
                    // A sum of zeros may change its sign with its order.
                    let is_zero = |value: Value| self.is_whole && value.as_float() == Some(0.0);
                    a.values().zip(b.values()).all(|(a, b)| a == b || is_zero(a) && is_zero(b))
                };
                let agrees = expected.iter().zip(&found).all(|(a, b)| same(a, b));
                assert!(agrees, "sizes {sizes:?} at {bits} bits:\n{function}");
            }
        }
        self
    }

    /// The arrays after a run.
    fn run(&self, function: &Function, sizes: &[i64]) -> Vec<Buffer> {
        let (scalars, mut arrays) = self.inputs(sizes);
        let mut buffers = arrays.iter_mut();
        let arguments = scalars.iter().map(|scalar| match scalar {
            Some(value) => Argument::from(*value),
            None => Argument::from(buffers.next().unwrap()),
        });
        if let Err(error) = function.interpret(Vec::from_iter(arguments)) {
            panic!("{error} at sizes {sizes:?}:\n{function}");
        }
        arrays
    }

    fn inputs(&self, sizes: &[i64]) -> (Vec<Option<Value>>, Vec<Buffer>) {
        let mut random = fastrand::Rng::with_seed(7);
        let mut value = |ty: Type| match ty.is_float() {
            true if self.is_whole => Value::from_int(ty, random.i64(-3..=3)),
            true => Value::from_float(ty, random.f64() - 0.4),
            false if ty.bytes() < 4 => Value::from_int(ty, random.i64(..)),
            false => Value::from_int(ty, random.i64(-1000..1000)),
        };
        let (signature, mut next_size) = (self.original.signature(), sizes.iter());
        let scalars = Vec::from_iter(signature.parameters().iter().map(|p| match p.ty() {
            _ if p.is_array() => None,
            Type::I64 => Some(Value::from(*next_size.next().unwrap())),
            ty => Some(value(ty)),
        }));
        let arrays = signature.parameters().iter().enumerate().filter(|(_, p)| p.is_array());
        let arrays = arrays.map(|(position, parameter)| {
            let extents = signature.extents(position, &scalars).unwrap();
            let length = extents.iter().map(|extent| extent.unwrap() as usize).product();
            let mut buffer = Buffer::zeroed(parameter.ty(), length).unwrap();
            (0..length).for_each(|at| assert!(buffer.set(at, value(parameter.ty()))));
            buffer
        });
        let arrays = arrays.collect();
        (scalars, arrays)
    }

    /// How many loads and stores the innermost loops make at 512 bits, each in one iteration.
    fn traffic(&self) -> Vec<(usize, usize)> {
        let mut counts = Vec::new();
        visit_all(&self.lowered(&machine(512, 1)).0.body, |stmt| match &stmt.kind {
            StmtKind::For(counted) if !crate::ir::analysis::has_counted_loop(&counted.body) => {
                let mut count = (0, 0);
                crate::ir::analysis::all_touches(&counted.body, |touch| match touch.is_store {
                    true => count.1 += 1,
                    false => count.0 += 1,
                });
                counts.push(count);
            }
            _ => {}
        });
        counts
    }
}

/// `e` as the optimiser would leave it: with proved accesses, minima and maxima spelled out, and
/// sums into small variables in their own types.
fn as_optimised(e: &Expr) -> Expr {
    let e = e.map_operands(as_optimised);
    match e.kind() {
        ExprKind::Load(access) => {
            let mut access = access.clone();
            access.checked = false;
            Expr::new(e.ty(), 1, ExprKind::Load(access))
        }
        ExprKind::Cast(sum)
            if let ExprKind::Binary(BinaryOp::Add(_), a, b) = sum.kind()
                && let ExprKind::Cast(small) = a.kind()
                && matches!(small.kind(), ExprKind::Var(_))
                && small.ty() == e.ty() =>
        {
            Expr::binary(super::make::ADD, small.clone(), b.clone().cast(e.ty()))
        }
        ExprKind::Select(condition, a, b) => match condition.kind() {
            ExprKind::Compare(op @ (CompareOp::Lt | CompareOp::Gt), x, y) if (x, y) == (a, b) => {
                let op = if *op == CompareOp::Lt { BinaryOp::Min } else { BinaryOp::Max };
                Expr::binary(op, a.clone(), b.clone())
            }
            _ => e,
        },
        _ => e,
    }
}

/// Turns each `for (i = a; i < b; i += step)` into a counted loop with its plan.
fn counted(stmts: Vec<Stmt>, function: &Function, plans: &[(&str, Plan)]) -> Vec<Stmt> {
    let mut out: Vec<Stmt> = Vec::new();
    for mut stmt in stmts {
        for body in stmt.bodies_mut() {
            *body = counted(std::mem::take(body), function, plans);
        }
        match &mut stmt.kind {
            StmtKind::Store(to, _) => to.checked = false,
            StmtKind::While(condition, body) => {
                let (start, step) = (out.pop().unwrap().kind, body.pop().unwrap().kind);
                let (StmtKind::Assign(counter, start), StmtKind::Assign(_, next)) = (start, step)
                else {
                    panic!("not a counted loop");
                };
                let (ExprKind::Compare(CompareOp::Lt, _, end), ExprKind::Binary(_, _, step)) =
                    (condition.kind(), next.kind())
                else {
                    panic!("not a counted loop");
                };
                let plan = plans.iter().find(|plan| plan.0 == function.var(counter).name);
                let (bounds, step) = ((start, end.clone()), step.as_int().unwrap());
                stmt.kind = StmtKind::For(For {
                    plan: plan.map_or(Plan::InOrder, |plan| plan.1.clone()),
                    ..For::new(counter, bounds, step, std::mem::take(body))
                });
            }
            _ => {}
        }
        out.push(stmt);
    }
    out
}
