//! From scanned loops to a host function and GPU kernels.
//!
//! `host` decides which statements the device runs, and leaves launches in their place. Each
//! kernel begins as a `nest` of parallel loops, which `tree`, `tile`, `rows` or `grid` lays out over
//! invocations, in that order of preference. `outline` makes the result a function of its own, with
//! its index arithmetic `narrow`ed to 32 bits, and `launch` writes the host's side of it.

mod fold;
mod grid;
mod host;
mod launch;
mod narrow;
mod nest;
mod outline;
mod parts;
mod placement;
mod registers;
mod rows;
mod scatter;
mod stage;
mod tile;
mod tree;

use rustc_hash::FxHashMap;

use crate::ir::device::{Buffer, Command, Kernel, Program, Target};
use crate::ir::{
    ArrayId, Expr, FloatMode, Function, Machine, Remark, Span, Type, Value, VarId, eval,
};

/// What a parameter is taken to be if the caller gave no estimate.
const UNKNOWN_SIZE: i64 = 2048;

pub(crate) struct Settings {
    pub target: Target,
    pub machine: Machine,
    pub float: FloatMode,
    /// The variables that hold the regions' parameters, with a likely value where one is known.
    pub parameters: FxHashMap<VarId, Option<i64>>,
    /// Scanning made the variables from here on. Those that it assigns stay inside one invocation.
    pub first_private: usize,
    /// The local arrays of which nothing is read before it is written.
    pub written_first: Vec<ArrayId>,
    /// The loops that the model does not hold, each with the cause.
    pub unmodelled: Vec<(Span, String)>,
    /// Whether the float mode fixes the order of some reduction.
    pub keeps_sums_in_order: bool,
}

/// Why a function stays on the CPU.
type Refusal = String;

fn refusal(span: Span, reason: &str) -> Refusal {
    match span.line() {
        0 => reason.into(),
        line => format!("line {line}: {reason}"),
    }
}

struct Mapper<'a> {
    /// The host function. Until they are outlined, kernels use its variables and arrays too.
    function: Function,
    settings: &'a Settings,
    /// The host's parameters, counters and bounds, with their likely values.
    indices: FxHashMap<VarId, i64>,
    commands: Vec<Command>,
    kernels: Vec<Kernel>,
    buffers: Vec<(ArrayId, Buffer)>,
    /// The array that takes the function's result, if the device computes that.
    result: Option<ArrayId>,
    fallback_reasons: Vec<String>,
    remarks: Vec<Remark>,
    /// How many loops of the host are around the statement in hand.
    host_loops: usize,
    is_parallel: bool,
}

/// Divides a function in which each region has new loops, threaded where they go to a grid.
pub(crate) fn divide(
    mut function: Function,
    fallback_reasons: Vec<String>,
    settings: &Settings,
    remarks: &mut Vec<Remark>,
) -> Result<Program, Refusal> {
    let body = std::mem::take(&mut function.body);
    let likely = |(var, estimate): (&VarId, &Option<i64>)| (*var, estimate.unwrap_or(UNKNOWN_SIZE));
    let mut mapper = Mapper {
        function,
        settings,
        indices: settings.parameters.iter().map(likely).collect(),
        commands: Vec::new(),
        kernels: Vec::new(),
        buffers: Vec::new(),
        result: None,
        fallback_reasons,
        remarks: Vec::new(),
        host_loops: 0,
        is_parallel: false,
    };
    mapper.function.body = mapper.host_function(body)?;
    if !mapper.is_parallel {
        let mut reason =
            String::from("no parallel band was found: each loop may carry a dependence");
        if let Some((span, cause)) = settings.unmodelled.first() {
            reason += &format!(" or is not modelled ({})", refusal(*span, cause));
        }
        if settings.keeps_sums_in_order {
            reason += ", and only `--float relaxed` may reorder a floating-point reduction";
        }
        return Err(reason);
    }
    remarks.append(&mut mapper.remarks);
    let Mapper { function: host, commands, kernels, buffers, fallback_reasons, .. } = mapper;
    let buffers = buffers.into_iter().map(|(_, buffer)| buffer).collect();
    Ok(Program { host, commands, kernels, buffers, fallback_reasons, float: settings.float })
}

impl Mapper<'_> {
    /// The likely value of an index that the host can compute.
    fn estimate(&self, e: &Expr) -> i64 {
        let likely = |var| Some(Value::from_int(Type::I64, *self.indices.get(&var)?));
        eval::expr(e, &likely).map_or(UNKNOWN_SIZE, |value| value.bits() as i64)
    }
}
