//! How a loop is to run, and the facts that this rests on.
//!
//! The optimiser states both, the legality checker proves both, and lowering reorders instances
//! only as they say. Running any loop in order is always right too.

use super::analysis::VarSet;
use super::{Expr, Stmt, Type, Value};

/// *Lockstep* means that consecutive iterations run each statement of the body together, all
/// reads before all writes, with inner loops lined up by the values of their counters.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Plan {
    #[default]
    InOrder,
    /// Iterations may run at once. The `F64` is about how many operations one of them costs: too
    /// few in all run on one thread.
    Threads(Expr),
    /// Iterations run in lockstep, in the lanes of vectors. The loop need not be innermost.
    Vector,
    /// Up to this many iterations run in lockstep, as copies of each statement: unroll and jam.
    /// The copies of a statement run in order, and so do those of a whole innermost body: it may
    /// depend on its own earlier iterations.
    Jam(u8),
    /// Around one innermost loop. Iterations run in the lanes of vectors, each a step of the inner
    /// loop behind the one before it; or else as for `Jam`.
    Diagonal(u8),
    /// The body is repeated this many times in each pass.
    Unroll(u8),
    /// The outermost loop of a perfect nest around assignments to array elements, its *targets*,
    /// and to variables of one iteration.
    ///
    /// Bounds and subscripts are affine. Only accesses with a target's own subscripts touch what it
    /// writes, and loops that occur in those reach distinct elements. So these loops may be blocked,
    /// reordered and, if `threads`, run at once. Each element takes its updates in order.
    Product { threads: bool, operands: Operands },
}

/// Where the register tiles of a product should find their operands. Any choice is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operands {
    /// They are likely too small, or read too seldom, to repay a copy.
    InPlace,
    Packed,
    /// Nothing is known of their sizes before the code runs.
    BySize,
}

/// What the model knows about one loop.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Facts {
    /// It carries no dependence. Proved only for loops in lockstep, and those inside them.
    pub is_parallel: bool,
    /// It lies inside one statement of the model, which knows nothing of its iterations.
    pub is_opaque: bool,
    /// Iterations in lockstep must lie less than this far apart, as a dependence has that distance.
    pub reach: Option<u8>,
    /// About how many iterations it has. Any number is right.
    pub likely_trips: Option<u32>,
    /// Data decide how many iterations it has, so a branch on that would often be mispredicted.
    pub is_erratic: bool,
    /// For an innermost `Vector` loop: lockstep is proved only for arrays. Lowering must pass the
    /// values of variables from lane to lane, or else run the loop in order.
    pub passes: bool,
    /// The only updates whose terms the plan may take out of order.
    pub reductions: Vec<Reduction<Offsets>>,
    /// The variables that the body assigns, and that outlive an iteration. Each iteration has its
    /// own copy of any other that it assigns.
    pub shared: VarSet,
}

/// An update of one element by many iterations of a loop.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reduction<Elements> {
    /// Its number in the model, which its `Update` carries.
    pub statement: u32,
    pub partial: Partial<Elements>,
}

/// How long terms may stay in partial results.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Partial<Elements> {
    /// They enter the element before the next statement runs.
    Joined,
    /// Until the loop ends, since only updates of the same kind follow them in it. That holds too
    /// when a loop around it is jammed.
    Delayed,
    /// The same, in copies of these elements, one for each thread.
    Copied(Elements),
}

/// The least and the greatest offset into an array. They use only the region's parameters.
pub(crate) type Offsets = (Expr, Expr);

impl Plan {
    /// Threads whose work lowering has yet to count, from the loops that are really generated.
    pub fn threads() -> Plan {
        Plan::Threads(Expr::constant(Value::from_float(Type::F64, 0.0)))
    }

    pub fn is_lockstep(&self) -> bool {
        matches!(self, Plan::Vector | Plan::Jam(_) | Plan::Diagonal(_))
    }
}

impl Facts {
    /// For a loop that may delay these updates, whatever it does with them.
    pub fn delaying(statements: impl IntoIterator<Item = u32>) -> Facts {
        let delayed = |statement| Reduction { statement, partial: Partial::Delayed };
        Facts { reductions: statements.into_iter().map(delayed).collect(), ..Facts::default() }
    }

    /// What may be done with the terms of `stmt`, if it is a reduction of this loop.
    pub fn partial(&self, stmt: &Stmt) -> Option<&Partial<Offsets>> {
        let statement = stmt.update?.statement;
        let listed = self.reductions.iter().find(|listed| listed.statement == statement);
        listed.map(|listed| &listed.partial)
    }
}
