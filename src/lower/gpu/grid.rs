//! Laying parallel loops out over a grid, and the mapping that gives each point an invocation.

use super::Mapper;
use super::nest::{Axis, Nest};
use crate::ir::analysis::{has_counted_loop, touches};
use crate::ir::device::{Mapping, Spread};
use crate::ir::{ArrayId, BinaryOp, Expr, Function, Span, Stmt, StmtKind, VarId};
use crate::lower::location::offset_of;
use crate::lower::make::{Code, Range, clamp, counter, scale};

/// Invocations that a device runs in lockstep, and whose accesses it can merge.
pub(super) const WARP: i64 = 32;
pub(super) const WORKGROUP: i64 = 256;
/// What every device allows along a workgroup's third dimension.
const DEEPEST_WORKGROUP: i64 = 64;
/// With fewer points than this, small workgroups keep more of a device busy.
pub(super) const MANY_POINTS: i64 = 1 << 15;

/// A kernel in the making, over the host function's variables and arrays.
pub(super) struct Draft {
    /// What the host computes before the launch.
    pub before: Code,
    pub code: Code,
    pub size: [i64; 3],
    pub groups: [Expr; 3],
    /// How far a step of each group id moves the counter that it stands for.
    pub strides: [i64; 3],
    pub group_id: [VarId; 3],
    pub local_id: [VarId; 3],
    /// Arrays in workgroup memory.
    pub shared: Vec<ArrayId>,
    pub spreads: Vec<(VarId, Spread)>,
    /// What was done besides, for the remark.
    pub method: String,
}

impl Draft {
    pub fn new(function: &mut Function, span: Span) -> Draft {
        let mut ids =
            |kind: &str| ["x", "y", "z"].map(|axis| counter(function, &format!("{kind}_{axis}")));
        Draft {
            before: Code::new(span),
            code: Code::new(span),
            size: [1; 3],
            groups: [1; 3].map(Expr::int),
            strides: [1; 3],
            group_id: ids("group"),
            local_id: ids("local"),
            shared: Vec::new(),
            spreads: Vec::new(),
            method: String::new(),
        }
    }

    pub fn lane(&self, dimension: usize) -> Expr {
        Expr::counter(self.local_id[dimension])
    }
}

impl Mapper<'_> {
    /// An index that the host computes, and passes to the kernel.
    pub(super) fn pass(&mut self, draft: &mut Draft, name: &str, value: Expr) -> Expr {
        if value.as_int().is_some() || self.indices.keys().any(|var| value == Expr::counter(*var)) {
            return value;
        }
        let assigns = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Assign(var, own) if *own == value => Some(Expr::counter(*var)),
            _ => None,
        };
        if let Some(known) = draft.before.stmts.iter().find_map(assigns) {
            return known;
        }
        let (var, estimate) = (counter(&mut self.function, name), self.estimate(&value));
        self.indices.insert(var, estimate);
        draft.before.assign(var, value);
        Expr::counter(var)
    }

    /// `suffix` after the name of a counter.
    pub(super) fn named(&self, counter: VarId, suffix: &str) -> String {
        format!("{}_{suffix}", self.function.var(counter).name)
    }

    /// Gives each workgroup along `dimension` a tile of `axis`, and returns the tile's start.
    pub(super) fn tile_axis(
        &mut self,
        draft: &mut Draft,
        axis: &Axis,
        dimension: usize,
        tile: i64,
    ) -> Expr {
        let start = self.pass(draft, &self.named(axis.counter, "start"), axis.hull.start.clone());
        (draft.groups[dimension], draft.strides[dimension]) = (axis.hull.trips(tile), tile);
        start.plus(&scale(&Expr::counter(draft.group_id[dimension]), tile))
    }

    /// Gives each workgroup along `dimension` one point of `axes`, and assigns their counters.
    pub(super) fn point_axes(&mut self, draft: &mut Draft, axes: &[&Axis], dimension: usize) {
        let mut rest = Expr::counter(draft.group_id[dimension]);
        for (k, axis) in axes.iter().enumerate().rev() {
            let start =
                self.pass(draft, &self.named(axis.counter, "start"), axis.hull.start.clone());
            let mut place = rest.clone();
            if k > 0 {
                let count =
                    self.pass(draft, &self.named(axis.counter, "count"), axis.hull.trips(1));
                place = Expr::binary(BinaryOp::Rem, rest.clone(), count.clone());
                rest = Expr::binary(BinaryOp::Div, rest, count);
            }
            draft.code.assign(axis.counter, start.plus(&place));
            draft.groups[dimension] = product(&draft.groups[dimension], &axis.hull.trips(1));
        }
    }

    /// The positions of the axes, beginning with the one along which accesses lie closest together.
    pub(super) fn by_coalescing(&self, nest: &Nest) -> Vec<usize> {
        let mut order: Vec<usize> = (0..nest.axes.len()).rev().collect();
        if self.settings.target.mapping == Mapping::Tuned {
            let cost = |&k: &usize| self.scatter(&nest.body, nest.axes[k].counter);
            order.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        }
        order
    }

    /// Grows with the memory that neighbours along `counter` touch at once.
    fn scatter(&self, stmts: &[Stmt], counter: VarId) -> f64 {
        let mut total = 0.0;
        for stmt in stmts {
            touches(stmt, &mut |touch| {
                let slope = offset_of(&self.function, touch.access).slope(counter);
                // A cache can serve scattered loads, but scattered stores go through to memory.
                let weight = if touch.is_store { 1.5 } else { 1.0 };
                total += weight
                    * match slope.and_then(|slope| slope.as_int()).map(i64::abs) {
                        Some(0) => 1.0,
                        Some(step) => step.min(16) as f64,
                        None => 16.0,
                    };
            });
            let repeats = if matches!(stmt.kind, StmtKind::For(_)) { 16.0 } else { 1.0 };
            total += repeats * stmt.bodies().map(|body| self.scatter(body, counter)).sum::<f64>();
        }
        total
    }

    /// About how many points a nest has.
    pub(super) fn points(&self, nest: &Nest) -> i64 {
        let trips = |axis: &Axis| self.estimate(&axis.hull.length()).max(1);
        nest.axes.iter().map(trips).fold(1, i64::saturating_mul)
    }

    pub(super) fn largest_workgroup(&self) -> i64 {
        1 << WORKGROUP.min(self.settings.target.invocations.into()).max(1).ilog2()
    }

    /// One invocation for each point of the nest.
    pub(super) fn point_mapping(&mut self, nest: &Nest) -> Draft {
        let mut draft = Draft::new(&mut self.function, nest.span);
        let order = self.by_coalescing(nest);
        let is_tuned = self.settings.target.mapping == Mapping::Tuned;
        let is_sparse = is_tuned
            && (self.points(nest) < MANY_POINTS
                || (order.len() == 1 && has_counted_loop(&nest.body)));
        let mut room = self.largest_workgroup().min(if is_sparse { 2 * WARP } else { WORKGROUP });
        // Where the first two axes are short, a third fills the workgroup.
        let mut tiled = 0;
        while tiled < order.len().min(2) || (tiled == 2 && order.len() > 2 && room > 1) {
            let axis = &nest.axes[order[tiled]];
            let most = match tiled {
                0 if order.len() > 1 => WARP,
                2 => DEEPEST_WORKGROUP,
                _ => WORKGROUP,
            };
            let length = axis.hull.length().as_int().unwrap_or(most);
            let size = room.min(most).min(length.max(1));
            (draft.size[tiled], room) = (size, 1 << (room / size).ilog2());
            tiled += 1;
        }
        let mut outer: Vec<Axis> =
            order.iter().skip(2).rev().map(|&k| nest.axes[k].clone()).collect();
        for (dimension, &k) in order.iter().enumerate().take(2) {
            let (axis, size) = (&nest.axes[k], draft.size[dimension]);
            let place =
                self.tile_axis(&mut draft, axis, dimension, size).plus(&draft.lane(dimension));
            draft.code.assign(axis.counter, place);
        }
        let third = outer.pop_if(|_| tiled > 2);
        if let Some(axis) = &third {
            let (name, hull) =
                (self.named(axis.counter, "tile"), Range::below(axis.hull.trips(draft.size[2])));
            outer.push(Axis {
                counter: counter(&mut self.function, &name),
                range: hull.clone(),
                hull,
            });
        }
        self.point_axes(&mut draft, &Vec::from_iter(&outer), 2);
        if let Some((axis, tiles)) = third.zip(outer.last()) {
            let start = self.pass(&mut draft, &self.named(axis.counter, "start"), axis.hull.start);
            let place = scale(&Expr::counter(tiles.counter), draft.size[2]).plus(&draft.lane(2));
            draft.code.assign(axis.counter, start.plus(&place));
        }
        let mut nest = nest.clone();
        for &k in &order[..tiled] {
            // The host's value fits 32 bits even where the arithmetic behind it does not.
            let Axis { counter, range, hull } = &mut nest.axes[k];
            if range.end == hull.end {
                range.end = self.pass(&mut draft, &self.named(*counter, "end"), hull.end.clone());
                hull.end = range.end.clone();
            }
        }
        let domain = nest.domain(|k| order[tiled..].contains(&k));
        draft.code.when(Expr::all(domain), nest.body);
        draft
    }
}

/// The product of two counts, which stops growing once it is past 32 bits.
pub(super) fn product(a: &Expr, b: &Expr) -> Expr {
    match a.as_int() {
        Some(1) => b.clone(),
        _ => clamp(a, 0, 1 << 31).times(&clamp(b, 0, 1 << 31)),
    }
}
