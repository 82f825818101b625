//! The cycles that statements keep the core busy, or waiting for a recurrence.

use super::Pricer;
use super::nest::{Loop, Nest, Reference};
use crate::ir::analysis::{has_load, visit_nodes};
use crate::ir::cost::{BRANCH, ITERATION, Spacing, Transfer};
use crate::ir::{BinaryOp, Expr, ExprKind, Plan, Stmt, StmtKind};
use crate::optimize::estimate::{Stride, stride};
use crate::scop::Statement;

/// Assumed for a loop inside a black box.
const HIDDEN_TRIPS: f64 = 12.0;
/// How much longer it runs in vectors, where all lanes wait for the last.
const STRAGGLERS: f64 = 2.5;
/// How much dearer its gathers are for their masks and checks.
const GUARDED: f64 = 2.0;
/// The independent vectors that lowering keeps in flight around a recurrence.
const IN_FLIGHT: f64 = 4.0;
/// The cycles of a recurrence that the core hides by running ahead into the next one.
const WINDOW: f64 = 60.0;
/// To end a vector loop under a mask, and to join the lanes of a sum.
const MASKED_END: f64 = 18.0;
const JOIN: f64 = 8.0;
/// For each vector that is moved through a transposed block.
const TRANSPOSED: f64 = 3.0;
/// A vector load that overlaps a store just before it waits for the cache.
const STALL: f64 = 14.0;
/// The elements that a loop can keep in registers.
const REGISTERS: f64 = 24.0;
/// For the few iterations that do something, in a loop that skips the others.
const WAKINGS: f64 = 350.0;

impl Nest<'_> {
    fn vector_loop(&self) -> Option<usize> {
        self.loops.iter().position(|own| own.member.plan == Plan::Vector && own.trips > 1.0)
    }

    /// The innermost loop that stays one.
    fn innermost(&self) -> Option<usize> {
        self.loops.iter().rposition(|own| !own.is_unrolled())
    }

    /// Whether `e` may change from one iteration of a loop to the next.
    fn moves(&self, e: &Expr, along: &Loop) -> bool {
        let mut dims = (0..along.direction.len()).filter(|&dim| along.direction[dim] != 0);
        dims.any(|dim| e.any(&mut |node| self.scop.moves_with(self.statement, node, dim)))
    }

    /// The size of the widest element in its vectors. Arithmetic on bytes mostly takes two.
    fn widest(&self) -> f64 {
        if let Some(bytes) = self.summed_bytes() {
            return bytes;
        }
        let mut widest = self.references.iter().map(|own| own.size).fold(2.0, f64::max);
        visit_nodes(&self.statement.body, |node| {
            if node.ty().is_float() || matches!(node.kind(), ExprKind::Load(_)) {
                widest = widest.max(node.ty().bytes() as f64);
            }
        });
        widest
    }

    /// The size of the terms, if its vectors add narrow integers to one sum several lanes at a time.
    fn summed_bytes(&self) -> Option<f64> {
        let (along, sum) = (&self.loops[self.vector_loop()?], self.statement.accumulator()?);
        let (sums, terms): (Vec<&Reference>, Vec<_>) =
            self.references.iter().partition(|own| own.access.array == sum.array);
        let bytes = terms.iter().map(|own| own.size).reduce(f64::max)?;
        (bytes <= 2.0
            && along.trips >= 16.0
            && self.scop.array(sum.array).element.is_integer()
            && sums.iter().all(|own| own.step(along) == 0.0))
        .then_some(2.0)
    }

    /// The copies of an access that one load or store serves, as registers keep it.
    fn reuse(&self, reference: &Reference) -> f64 {
        let is_still = |own: &&Loop| {
            !own.is_tile && reference.step(own) == 0.0 && reference.access.index.is_some()
        };
        let first = self.innermost().unwrap_or(0);
        let copies = |reference: &Reference| {
            self.loops[first..]
                .iter()
                .filter(|own| own.is_unrolled() && reference.step(own) != 0.0)
                .map(|own| own.trips)
                .product::<f64>()
        };
        let fits = self.references.iter().map(copies).sum::<f64>() <= REGISTERS;
        let kept = self.loops.iter().enumerate().skip(first).filter(|(_, own)| {
            is_still(own) && own.member.plan != Plan::Vector && (fits || own.is_unrolled())
        });
        let jams =
            self.loops[..first].iter().filter(is_still).filter_map(|own| match own.member.plan {
                Plan::Jam(copies) => Some(f64::from(copies)),
                _ => None,
            });
        kept.map(|(_, own)| own.trips).chain(jams).product()
    }

    /// The longest wait from a read of what `along` has just written to the next write.
    fn recurrence(&self, along: &Loop) -> f64 {
        fn wait(e: &Expr, is_carried: &dyn Fn(usize) -> bool) -> Option<f64> {
            if let ExprKind::Load(access) = e.kind() {
                return Statement::slot_of(access).is_some_and(is_carried).then_some(0.0);
            }
            let mut longest = None;
            e.for_each_operand(|operand| {
                longest =
                    [longest, wait(operand, is_carried)].into_iter().flatten().reduce(f64::max)
            });
            longest.map(|longest| longest + e.latency())
        }
        let Some((write, value)) = self.statement.assignment() else { return 0.0 };
        let written = &self.statement.accesses[write];
        let reference = |k: usize| {
            self.references.iter().find(|own| std::ptr::eq(own.access, &self.statement.accesses[k]))
        };
        let is_carried = |k: usize| {
            let (Some(read), Some(write)) = (reference(k), reference(write)) else {
                return self.statement.accesses[k].array == written.array;
            };
            let behind = write
                .offsets
                .iter()
                .zip(&read.offsets)
                .map(|(a, b)| (a.0 - b.0) * a.1)
                .sum::<f64>();
            let step = write
                .strides
                .iter()
                .zip(&along.direction)
                .map(|(stride, &steps)| stride * steps as f64)
                .sum::<f64>();
            read.access.array == written.array && read.strides == write.strides && behind == step
        };
        wait(value, &is_carried).unwrap_or(0.0)
    }

    /// The runs of the vector loop at `at` through which its partial results last.
    fn runs_between_joins(&self, at: usize) -> f64 {
        let stays = |own: &&Loop| {
            own.is_perfect
                && !matches!(own.member.plan, Plan::Threads(_))
                && self.references.iter().all(|r| !r.access.is_write() || r.step(own) == 0.0)
        };
        self.loops[..at].iter().rev().take_while(stays).map(|own| own.trips).product()
    }

    /// To move the scalar that it assigns up a lane, after a scan if it also reads that.
    fn passing(&self, at: usize, lanes: f64) -> f64 {
        let passed = self
            .statement
            .accesses
            .iter()
            .filter(|access| self.loops[at].member.passed.contains(&access.array.index()));
        match (passed.clone().find(|access| access.is_write()), passed) {
            (Some(write), passed)
                if passed.clone().filter(|own| own.array == write.array).count() > 1 =>
            {
                2.0 + 2.0 * lanes.log2()
            }
            (write, _) => f64::from(u8::from(write.is_some())),
        }
    }

    /// Whether it changes nothing but scalars, and those only under a condition.
    fn is_mostly_idle(&self) -> bool {
        let is_choice = |value: &Expr| {
            matches!(
                value.kind(),
                ExprKind::Select(..) | ExprKind::Binary(BinaryOp::Min | BinaryOp::Max, ..)
            )
        };
        self.references.iter().all(|own| !own.access.is_write())
            && match self.statement.assignment() {
                Some((_, value)) => is_choice(value),
                None => {
                    self.statement.body.iter().any(|stmt| matches!(stmt.kind, StmtKind::If(..)))
                }
            }
    }
}

impl Pricer<'_> {
    fn full_lanes(&self, nest: &Nest) -> f64 {
        (f64::from(self.settings.machine.vector_bits) / 8.0 / nest.widest()).max(1.0)
    }

    /// The lanes of the vectors in the outermost `depth` loops around a statement.
    pub(super) fn lanes(&self, s: usize, depth: usize) -> f64 {
        let nest = &self.nests[s];
        nest.vector_loop().filter(|&at| at < depth).map_or(1.0, |at| {
            let (own, full) = (&nest.loops[at], self.full_lanes(nest));
            let most = if own.is_constant { own.trips.log2().ceil().exp2() } else { full };
            full.min(most).min(own.member.reach.map_or(full, f64::from))
        })
    }

    pub(super) fn least_core(&self, s: usize) -> f64 {
        let nest = &self.nests[s];
        let is_narrow = nest.statement.reduction.is_some()
            && nest.references.iter().any(|own| own.size <= 2.0)
            && !nest.is_in_product(usize::MAX);
        let lanes = self.full_lanes(nest) * if is_narrow { 2.0 } else { 1.0 };
        let transfers = nest
            .references
            .iter()
            .map(|own| if own.access.is_write() { 1.0 } else { 0.5 } / nest.reuse(own));
        let transfers = if nest.is_in_product(usize::MAX) { 0.0 } else { transfers.sum() };
        nest.runs(usize::MAX) / lanes
            * (self.arithmetic(&nest.statement.body, (lanes, &|_| false)) + transfers)
    }

    /// For statements that share all their loops.
    pub(super) fn core(&self, statements: &[usize]) -> f64 {
        let each = |&s: &usize| self.statement(s);
        let (busy, waiting) = statements
            .iter()
            .map(each)
            .fold((0.0, 0.0), |sum, own| (sum.0 + own.0, f64::max(sum.1, own.1)));
        let (nest, plain) = (&self.nests[statements[0]], f64::max(busy, waiting));
        let is_open = |own: &Loop| {
            !own.member.plan.is_lockstep() && !matches!(own.member.plan, Plan::Product { .. })
        };
        let skips = nest.loops.iter().all(is_open)
            && statements.iter().all(|&s| self.nests[s].is_mostly_idle());
        match nest.loops.last().filter(|_| skips) {
            Some(last) => plain.min(
                busy / self.full_lanes(nest)
                    + (WAKINGS / last.trips - 0.9 * ITERATION) * nest.runs(usize::MAX),
            ),
            None => plain,
        }
    }

    /// The cycles in which all instances are issued, and those that their recurrences take.
    fn statement(&self, s: usize) -> (f64, f64) {
        let nest = &self.nests[s];
        let instances = nest.runs(usize::MAX);
        if nest.is_in_product(usize::MAX) {
            return (1.1 * self.least_core(s), 0.0);
        }
        let (scalar, lanes) = (self.pass(nest, None, 1.0), self.lanes(s, usize::MAX));
        let (mut each, mut together) = (scalar, 1.0);
        if let Some(at) = nest.vector_loop().filter(|_| lanes > 1.0) {
            let (own, vector) =
                (&nest.loops[at], self.pass(nest, Some(at), lanes) + nest.passing(at, lanes));
            let (whole, rest) = ((own.trips / lanes).floor(), own.trips % lanes);
            let is_innermost = nest.innermost() == Some(at) && !nest.statement.has_loop();
            let end = if rest == 0.0 {
                0.0
            } else if !own.member.passed.is_empty() {
                rest * scalar
            } else if is_innermost {
                (rest * scalar).min(vector + MASKED_END)
            } else {
                2.0 * vector
            };
            let is_joined = nest.recurrence(own) > 0.0
                && !own.member.coincident
                && own.member.passed.is_empty();
            let join = if is_joined { JOIN / nest.runs_between_joins(at) } else { 0.0 };
            each = (whole * vector + end + join) / own.trips;
            together =
                own.trips.min(lanes * if own.member.reach.is_some() { 1.0 } else { IN_FLIGHT });
            // Lowering leaves an innermost loop scalar if that is quicker.
            if is_innermost && vector > 0.9 * lanes * scalar.max(nest.recurrence(own)) {
                (each, together) = (scalar, 1.0);
            }
        }
        let Some(innermost) = nest.innermost().map(|at| &nest.loops[at]) else {
            return (instances * each, 0.0);
        };
        for own in &nest.loops {
            together *= match own.member.plan {
                Plan::Jam(copies) => f64::from(copies),
                _ if own.is_short && own.is_unrolled() && nest.recurrence(own) == 0.0 => own.trips,
                _ => 1.0,
            };
        }
        let chain = innermost.trips * nest.recurrence(innermost)
            / if innermost.member.plan == Plan::Vector { lanes } else { 1.0 };
        (
            instances * each,
            instances * nest.recurrence(innermost) / together * chain / (chain + WINDOW),
        )
    }

    /// One pass over the statement in so many lanes, along the loop at `vector` if there is one.
    fn pass(&self, nest: &Nest, vector: Option<usize>, lanes: f64) -> f64 {
        let is_box = nest.statement.assignment().is_none();
        let transfer = |reference: &Reference| {
            let (access, element) =
                (reference.access, nest.scop.array(reference.access.array).element);
            let is_hidden = access.index.is_none() && nest.statement.has_loop();
            let spacing = vector.map_or(Spacing::Dense, |at| {
                if is_hidden { Spacing::Gathered } else { spacing(nest, reference, at) }
            });
            let is_masked = access.guarded
                || is_box
                    && access.kind == crate::scop::AccessKind::MayWrite
                    && access.index.is_some();
            let cycles = self.settings.machine.transfer(
                Transfer { spacing, element, is_store: access.is_write(), is_masked },
                lanes,
            );
            let inside = nest
                .innermost()
                .filter(|&inner| Some(inner) > vector && nest.loops[inner].trips >= lanes);
            let is_transposed = spacing == Spacing::Far
                && !is_masked
                && inside.is_some_and(|inner| reference.step(&nest.loops[inner]) == reference.size);
            let overlaps = |own: &Loop| {
                matches!(own.member.plan, Plan::Jam(_))
                    && spacing != Spacing::Shared
                    && reference.step(own) > 0.0
                    && reference.step(own) < lanes * reference.size
            };
            match () {
                () if is_hidden => {
                    let depth =
                        nest.statement.body.iter().map(Stmt::loop_depth).max().unwrap_or(0) as i32;
                    match lanes > 1.0 {
                        true => (HIDDEN_TRIPS * STRAGGLERS).powi(depth) * GUARDED * cycles,
                        false => HIDDEN_TRIPS.powi(depth) * cycles,
                    }
                }
                () if is_transposed => cycles.min(TRANSPOSED),
                () if access.is_write() && vector.is_some() && nest.loops.iter().any(overlaps) => {
                    cycles + STALL
                }
                () => cycles / nest.reuse(reference),
            }
        };
        // One instruction widens, subtracts or multiplies, and adds.
        let share = if vector.is_some() && nest.summed_bytes().is_some() { 0.4 } else { 1.0 };
        let varies = |e: &Expr| vector.is_some_and(|at| nest.moves(e, &nest.loops[at]));
        nest.references.iter().map(transfer).sum::<f64>()
            + share * self.arithmetic(&nest.statement.body, (lanes, &varies))
    }

    fn arithmetic(&self, body: &[Stmt], (lanes, varies): (f64, &dyn Fn(&Expr) -> bool)) -> f64 {
        let mut cycles = 0.0;
        for stmt in body {
            stmt.for_each_expr(|e| {
                e.visit(&mut |node| {
                    // What only counters and parameters decide leaves the innermost loop, or is free.
                    if node.ty().is_float() || has_load(node) || body.len() > 1 {
                        cycles +=
                            self.settings.machine.issue(node, (lanes, varies), self.settings.float);
                    }
                })
            });
            let inner: f64 = stmt.bodies().map(|body| self.arithmetic(body, (lanes, varies))).sum();

            cycles += match stmt.kind {
                StmtKind::While(..) => {
                    HIDDEN_TRIPS * (inner + 1.0) * if lanes > 1.0 { STRAGGLERS } else { 1.0 }
                }
                StmtKind::If(..) if lanes == 1.0 => BRANCH + 0.5 * inner,
                _ => inner,
            };
        }
        cycles
    }
}

/// How the lanes of the loop at `at` lie, once lowering has joined the channels of a pixel.
fn spacing(nest: &Nest, reference: &Reference, at: usize) -> Spacing {
    let along = &nest.loops[at];
    let elements = reference.step(along) / reference.size;
    let channels = nest.loops[at + 1..]
        .iter()
        .find(|own| own.is_short && own.trips == elements && reference.step(own) == reference.size);
    let is_dense = |inner: &Loop| {
        nest.references
            .iter()
            .all(|own| own.step(inner) == own.size && own.step(along) == own.size * inner.trips)
    };
    match stride(nest.scop, reference.access, &along.direction) {
        Stride::Zero => Spacing::Shared,
        Stride::Unit => Spacing::Dense,
        _ if channels.is_some_and(is_dense) => Spacing::Dense,
        // A subscript modulo the size of a tile, or one that is halved.
        Stride::Irregular if reference.access.index.is_some() && elements <= 1.0 => {
            if elements == 1.0 { Spacing::Dense } else { Spacing::Near(2) }
        }
        Stride::Irregular => Spacing::Gathered,
        Stride::Near => Spacing::Near(2),
        Stride::Far(_) => Spacing::Far,
    }
}
