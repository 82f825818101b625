//! The memory that a region's new code needs beside the region's own arrays.
//!
//! Plans are made from estimates, and real sizes may be far from those. So the sizes are computed
//! on entry, before the first store: if they are out of proportion, or the memory cannot be had,
//! the loops run as written. They are computed in floats, which cannot wrap.

use super::{Home, Region};
use crate::ir::analysis::{Hull, Stack};
use crate::ir::{
    ArrayId, BinaryOp, CompareOp, Expr, ExprKind, Function, Overflow, Plan, ScratchBlock, Stmt,
    StmtKind, Storage, Type, Value, eval,
};

/// The bytes that are always acceptable, for each thread.
pub(crate) const FREE_SCRATCH: f64 = 8e6;

/// More than any address space has, and exact as a float.
const TOO_MANY_BYTES: f64 = (1u64 << 48) as f64;

#[derive(Default)]
pub(crate) struct Scratch {
    /// Whether the sizes are in proportion, unless they always are.
    pub is_bounded: Option<Expr>,
    /// What is to be reserved.
    pub blocks: Vec<ScratchBlock>,
}

impl Scratch {
    pub fn can_fail(&self) -> bool {
        self.is_bounded.is_some() || !self.blocks.is_empty()
    }
}

/// Arrays that live one after another, because they lie equally deep among the others.
struct Level {
    depth: usize,
    is_per_thread: bool,
    arrays: Vec<ArrayId>,
    /// The `F64` sizes of which one is the greatest.
    sizes: Vec<Expr>,
}

struct Survey<'a> {
    function: &'a Function,
    stack: &'a Stack,
    capacities: &'a [(ArrayId, Vec<Expr>)],
    hull: Hull,
    /// The arrays that the code declares, which do not exist where its memory is reserved.
    locals: Vec<ArrayId>,
    levels: Vec<Level>,
}

impl Region {
    /// What `code` needs on so many `threads`. A buffer with `capacities` is bounded by one of
    /// those products in place of its extents.
    pub fn scratch(
        &self,
        (function, stack): (&Function, &Stack),
        (code, capacities): (&[Stmt], &[(ArrayId, Vec<Expr>)]),
        threads: usize,
    ) -> Scratch {
        let mut survey = Survey {
            function,
            stack,
            capacities,
            hull: Hull::before(code),
            locals: Vec::new(),
            levels: Vec::new(),
        };
        survey.visit(code, 0, false);
        let (mut total, mut blocks) = (Vec::new(), Vec::new());
        for Level { arrays, sizes, is_per_thread, .. } in survey.levels {
            let bytes = folded(BinaryOp::Max, sizes);
            let copies = if is_per_thread { threads } else { 1 };
            total.push(folded(MUL, [bytes.clone(), real(copies as f64)]));
            let bytes = folded(BinaryOp::Min, [bytes, real(TOO_MANY_BYTES)]).cast(Type::I64);
            blocks.push(ScratchBlock { arrays, bytes, is_per_thread });
        }
        let (total, free) = (folded(ADD, total), FREE_SCRATCH * threads as f64);
        let is_small = eval::expr(&total, &|_| None)
            .and_then(Value::as_float)
            .is_some_and(|bytes| bytes <= free);
        let is_bounded = (!is_small).then(|| {
            let own = folded(MUL, [self.own_bytes(function), real(2.0)]);
            Expr::compare(CompareOp::Le, total, folded(ADD, [own, real(free)]))
        });
        Scratch { is_bounded, blocks }
    }

    /// The size of what the source's loops touch, as `F64`.
    fn own_bytes(&self, function: &Function) -> Expr {
        let arguments = self.check.argument_bytes.iter().map(|bytes| product(1, [bytes.clone()]));
        let locals = self.scop.arrays.iter().filter_map(|array| match array.home {
            Home::Array(home) => Some(function.array(home)),
            _ => None,
        });
        let locals = locals.filter(|array| matches!(array.storage, Storage::Local)).map(|array| {
            product(array.element.bytes(), array.rows.iter().chain(&array.inner).cloned())
        });
        folded(ADD, arguments.chain(locals))
    }
}

impl Survey<'_> {
    fn visit(&mut self, stmts: &[Stmt], depth: usize, is_threaded: bool) {
        for stmt in stmts.iter().filter(|stmt| !matches!(stmt.kind, StmtKind::Simd { .. })) {
            let (mut depth, mut is_threaded) = (depth, is_threaded);
            if let StmtKind::Local { array, .. } = stmt.kind {
                self.locals.push(array);
            }
            match &stmt.kind {
                StmtKind::For(counted) => {
                    is_threaded |= matches!(counted.plan, Plan::Threads(_));
                    self.hull.enter(counted);
                }
                StmtKind::Local { array, .. } if let Some(sizes) = self.sizes(*array) => {
                    self.add(*array, sizes, depth, is_threaded);
                    depth += 1;
                }
                _ => {}
            }
            stmt.bodies().for_each(|body| self.visit(body, depth, is_threaded));
        }
    }

    /// None for an array on the stack, and for one of the source's own whose size data decide.
    fn sizes(&self, array: ArrayId) -> Option<Vec<Expr>> {
        if self.stack.length(array).is_some() {
            return None;
        }
        let declared = self.function.array(array);
        let size = |factors: &mut dyn Iterator<Item = &Expr>| {
            let factors: Option<Vec<Expr>> =
                factors.map(|e| self.hull.greatest(&self.without_lengths(e))).collect();
            Some(product(declared.element.bytes(), factors?))
        };
        let stated = self.capacities.iter().filter(|capacity| capacity.0 == array);
        let stated =
            stated.map(|(_, factors)| size(&mut factors.iter()).expect("a buffer has a bound"));
        match Vec::from_iter(stated) {
            none if none.is_empty() => {
                Some(vec![size(&mut declared.rows.iter().chain(&declared.inner))?])
            }
            sizes => Some(sizes),
        }
    }

    /// `e` with the declared size in place of the length of each of the code's own arrays.
    fn without_lengths(&self, e: &Expr) -> Expr {
        e.rewrite(&mut |node| match *node.kind() {
            ExprKind::Length(array) if self.locals.contains(&array) => {
                let declared = self.function.array(array);
                declared.rows.iter().chain(&declared.inner).cloned().reduce(|a, b| a.times(&b))
            }
            _ => None,
        })
    }

    fn add(&mut self, array: ArrayId, sizes: Vec<Expr>, depth: usize, is_per_thread: bool) {
        assert!(
            self.levels.iter().all(|level| !level.arrays.contains(&array)),
            "an array has one life"
        );
        let is_own = |level: &Level| (level.depth, level.is_per_thread) == (depth, is_per_thread);
        let at = self.levels.iter().position(is_own).unwrap_or_else(|| {
            self.levels.push(Level { depth, is_per_thread, arrays: Vec::new(), sizes: Vec::new() });
            self.levels.len() - 1
        });
        let level = &mut self.levels[at];
        level.arrays.push(array);
        for size in sizes {
            level.sizes.extend((!level.sizes.contains(&size)).then_some(size));
        }
    }
}

const ADD: BinaryOp = BinaryOp::Add(Overflow::Wraps);
const MUL: BinaryOp = BinaryOp::Mul(Overflow::Wraps);

fn real(value: f64) -> Expr {
    Expr::constant(Value::from_float(Type::F64, value))
}

/// `size` times `I64` counts, of which a negative one stands for none.
fn product(size: usize, counts: impl IntoIterator<Item = Expr>) -> Expr {
    let counts = counts.into_iter().map(|count| count.greatest(&Expr::int(0)).cast(Type::F64));
    folded(MUL, counts.chain([real(size as f64)]))
}

/// `op` over all the `F64` operands, with constants folded; zero if there are none.
fn folded(op: BinaryOp, operands: impl IntoIterator<Item = Expr>) -> Expr {
    let all = operands.into_iter().reduce(|a, b| Expr::binary(op, a, b));
    all.map_or(real(0.0), eval::folded)
}
