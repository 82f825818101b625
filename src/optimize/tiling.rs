//! Tiling a band: for reuse across time steps or outer iterations, for transposed accesses, and
//! to find threads where no loop is parallel.

use super::cost::rounded;
use super::estimate::Stride;
use super::fusion::Cluster;
use super::part::{Axis, Role};
use super::planner::{Context, Loop, Planner};
use super::product::involves;
use super::search::Choice;
use crate::deps::memory::Dependence;
use crate::ir::{Plan, RemarkKind};
use crate::presburger::Result;
use crate::scheduler::{Carries, Row, mirror};
use crate::scop::MemoryAccess;
use crate::tree::Tree;

/// The share of the second-level cache that a tile may fill.
const CACHE_SHARE: f64 = 0.45;
/// Instances below which a barrier after each wavefront costs more than the threads gain.
const WAVEFRONT_WORK: f64 = 8e6;

/// Why a band is tiled.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    /// Every row carries a dependence, and the first sweeps the same data again and again.
    Sweeps,
    /// Every row carries a dependence, and only tiles can run at once.
    Wavefronts,
    /// The accesses disagree on which row is contiguous.
    Transposition,
    /// An outer row rereads more than the cache holds.
    Reuse,
}

/// Whether tiles on one diagonal are independent. A reduction may point backwards along a row of its band.
pub(super) fn suit_wavefronts(rows: [&Row; 2], dependences: &[Dependence]) -> bool {
    dependences.iter().all(|dependence| {
        let [a, b] = rows.map(|row| row.distance(dependence));
        a.is_zero() || b.is_zero() || a.is_non_negative() && b.is_non_negative()
    })
}

/// Skews the first two tile loops: the tiles on one diagonal are independent.
pub(super) fn make_wavefront(loops: &mut [Loop]) {
    let [wave, across, ..] = loops else { return };
    for ((_, first), (_, second)) in wave.values.iter_mut().zip(&mut across.values) {
        (*first, *second) = (&*first + &*second, first.clone());
    }
    across.name = std::mem::replace(&mut wave.name, "wave".to_owned());
    (across.plan, across.coincident) = (Plan::threads(), true);
}

impl Planner<'_> {
    pub fn wants_tiles(&self, cluster: &Cluster, context: Context) -> bool {
        cluster.parts == 1 && self.reason_to_tile(cluster, context).is_some()
    }

    fn cache(&self) -> f64 {
        CACHE_SHARE * self.settings.machine.l2 as f64
    }

    /// The bytes touched in one iteration of `row`.
    fn slice(&self, cluster: &Cluster, row: &Row) -> f64 {
        let is_fixed =
            |id, dim| row.get(id).is_some_and(|function| function.coefficients[dim] != 0);
        self.footprint(&cluster.statements, is_fixed)
    }

    /// The bytes that each iteration of `row` touches again, by the accesses that count.
    fn swept(&self, row: &Row, counts: fn(&MemoryAccess) -> bool) -> f64 {
        let mut most: f64 = 0.0;
        for (id, function) in row.iter() {
            for access in self.stored_accesses(id).filter(|access| access.index.is_some()) {
                if counts(access) && function.dims().all(|dim| !involves(access, dim)) {
                    let size = self.scop.array(access.array).element.bytes() as f64;
                    most = most.max(size * self.elements(id, access, &self.open_dims(id)));
                }
            }
        }
        most
    }

    fn reason_to_tile(&self, cluster: &Cluster, context: Context) -> Option<Reason> {
        let long: Vec<&Axis> = cluster.axes.iter().filter(|axis| !axis.is_short).collect();
        if long.len() < 2 || context.is_tiled || context.in_lockstep || context.blockings > 0 {
            return None;
        }
        let is_transposed = || {
            long.iter().all(|axis| matches!(axis.worst_stride, Stride::Far(_)))
                && self.departs(Choice::Tiles, &cluster.statements)
        };
        if long.iter().all(|axis| axis.carries == Carries::Order) {
            let slice = self.slice(cluster, &long[0].row);
            let rewritten = self.swept(&long[0].row, MemoryAccess::is_write);
            let is_sweep = 16.0 * rewritten >= slice && long[0].trips >= 3.0;
            let has_work =
                self.wants_threads(&cluster.statements, context) && cluster.work >= WAVEFRONT_WORK;
            return match is_sweep {
                true if slice > self.cache() || has_work => Some(Reason::Sweeps),
                _ if has_work => Some(Reason::Wavefronts),
                _ => is_transposed().then_some(Reason::Transposition),
            };
        }
        let Some(lanes) = long.iter().find(|axis| axis.role == Role::LanesLater) else {
            return is_transposed().then_some(Reason::Transposition);
        };
        // Inside a loop over time there may be parallel rows, which tiles of it would tie up.
        if long.iter().all(|axis| axis.carries != Carries::Nothing)
            && long[0].carries == Carries::Order
        {
            return None;
        }
        let total = self.footprint(&cluster.statements, |_, _| false);
        if matches!(lanes.worst_stride, Stride::Far(_)) && total > self.settings.machine.l1 as f64 {
            return Some(Reason::Transposition);
        }
        let rereads = |axis: &&Axis| {
            axis.role == Role::Outer && self.swept(&axis.row, |_| true) > 2.0 * self.cache()
        };
        long.iter().any(rereads).then_some(Reason::Reuse)
    }

    pub fn tile(
        &mut self,
        cluster: &Cluster,
        dependences: &[Dependence],
        context: Context,
    ) -> Result<Option<Tree>> {
        let reason = self.reason_to_tile(cluster, context);
        let tree = match reason.filter(|_| !self.departs(Choice::NoTiles, &cluster.statements)) {
            Some(reason @ (Reason::Sweeps | Reason::Wavefronts)) => {
                self.tile_carried(cluster, reason, dependences, context)?
            }
            Some(reason) => self.tile_rectangles(cluster, reason, dependences, context)?,
            None => return Ok(None),
        };
        Ok(Some(tree))
    }

    /// Sizes for `space`, outermost first, at which one tile of them has about `points` points.
    /// The contiguous row stays whole if it can, since long vector loops are the efficient ones.
    fn tile_sizes(&self, cluster: &Cluster, space: &[&Axis], mut points: f64) -> Vec<Option<i64>> {
        let line = 64 / self.element_bytes(&cluster.statements) as i64;
        let mut sizes = vec![None; space.len()];
        for (k, axis) in space.iter().enumerate().rev() {
            let is_contiguous = k + 1 == space.len();
            let size = match k {
                0 => points,
                1 if is_contiguous => points / 12.0,
                _ if is_contiguous => points / 8f64.powi(k as i32),
                _ => points.powf(1.0 / (k + 1) as f64),
            };
            if size < axis.trips {
                sizes[k] = Some(if is_contiguous {
                    rounded(size.min(axis.trips / 2.0), 4 * line)
                } else {
                    rounded(size, 4)
                });
            }
            points /= sizes[k].map_or(axis.trips, |size| size as f64);
        }
        sizes
    }

    fn tile_rectangles(
        &mut self,
        cluster: &Cluster,
        reason: Reason,
        dependences: &[Dependence],
        mut context: Context,
    ) -> Result<Tree> {
        let mut axes: Vec<&Axis> = cluster.axes.iter().filter(|axis| !axis.is_short).collect();
        axes.sort_by(|a, b| {
            let key = |axis: &Axis| (axis.carries != Carries::Nothing, axis.role != Role::Outer);
            key(a).cmp(&key(b)).then(b.cost.total_cmp(&a.cost))
        });
        let line = 64 / self.element_bytes(&cluster.statements) as i64;
        let mut may_thread = self.wants_threads(&cluster.statements, context);
        let mut loops = Vec::new();
        for axis in axes {
            let size = match (reason, axis.role) {
                (Reason::Transposition, _) => (4 * line).min(64),
                (_, Role::LanesLater) => 64 * line,
                _ => 32,
            };
            if axis.trips < 1.5 * size as f64 {
                continue;
            }
            let mut tiles = self.tile_loop(&axis.row, size)?;
            let why =
                if reason == Reason::Reuse { "data is reused" } else { "an access is transposed" };
            let name = self.describe(&axis.row).0;
            self.remark(
                RemarkKind::Tiled,
                tiles.span,
                format!("loop `{name}` is tiled by {size}, as {why}"),
            );
            if may_thread && axis.carries == Carries::Nothing {
                (tiles.plan, tiles.coincident) = (Plan::threads(), true);
                (may_thread, context.is_threaded) = (false, true);
                self.remark(
                    RemarkKind::Threaded,
                    tiles.span,
                    format!("the tiles of loop `{name}` run on threads"),
                );
            }
            loops.push(tiles);
        }
        context.is_tiled = true;
        // The rows were chosen with reductions free to swap, so only the ordering holds in any order.
        self.inside(&cluster.statements, loops, true, |planner| {
            planner.plan(&cluster.statements, dependences, context)
        })
    }

    /// Tiles a band with no parallel row. Its first row plays the part of time.
    fn tile_carried(
        &mut self,
        cluster: &Cluster,
        reason: Reason,
        dependences: &[Dependence],
        context: Context,
    ) -> Result<Tree> {
        let statements = cluster.statements.as_slice();
        let mut space: Vec<&Axis> = cluster.axes.iter().filter(|axis| !axis.is_short).collect();
        let time = space.remove(0);
        space.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        let points: f64 = space.iter().map(|axis| axis.trips).product();
        let cached = points * self.cache() / self.slice(cluster, &time.row);
        let mut sizes = self.tile_sizes(cluster, &space, cached);

        let is_threaded = self.wants_threads(statements, context)
            && cluster.work >= WAVEFRONT_WORK
            && suit_wavefronts([&time.row, &space[0].row], dependences);
        let thread_count = self.settings.machine.threads as f64;
        let unit = if space.len() == 1 { 64 } else { 8 };
        let width =
            rounded(space[0].trips / (if is_threaded { 3.0 * thread_count } else { 1.0 }), unit);
        let diamond = mirror(&time.row, &space[0].row, dependences).filter(|(row, _)| {
            is_threaded
                && reason == Reason::Sweeps
                && suit_wavefronts([&space[0].row, row], dependences)
        });

        let mut loops = Vec::new();
        let (name, span) = self.describe(&time.row);
        let mut shape = Vec::new();
        if let Some((mirrored, _)) = &diamond {
            let width = width.min(if space.len() == 1 { sizes[0].unwrap_or(width) } else { 256 });
            loops.push(self.tile_loop(&space[0].row, width)?);
            loops.push(self.tile_loop(mirrored, width)?);
            sizes[0] = sizes[0].filter(|&size| 2 * size <= width);
            shape.push(format!("diamonds {width} wide"));
        } else {
            let height = match is_threaded {
                true => rounded(
                    time.trips / (8.0 * thread_count),
                    if reason == Reason::Sweeps { 8 } else { 16 },
                )
                .min(64),
                false => 64,
            };
            loops.push(self.tile_loop(&time.row, height)?);
            if is_threaded {
                sizes[0] = Some(sizes[0].unwrap_or(width).min(width));
            }
            shape.push(format!("`{name}` by {height}"));
        }
        for (axis, size) in space.iter().zip(sizes) {
            if let Some(size) = size {
                shape.push(format!("`{}` by {size}", self.describe(&axis.row).0));
                loops.push(self.tile_loop(&axis.row, size)?);
            }
        }
        self.report_skewing(cluster);
        self.remark(
            RemarkKind::Tiled,
            span,
            format!("loop `{name}` and those inside it are tiled: {}", shape.join(", ")),
        );
        if is_threaded {
            make_wavefront(&mut loops);
            self.remark(
                RemarkKind::Threaded,
                span,
                format!("the tiles of loop `{name}` run in wavefronts"),
            );
        }
        let context =
            Context { is_tiled: true, is_threaded: context.is_threaded || is_threaded, ..context };
        self.inside(statements, loops, !is_threaded, |planner| {
            if reason == Reason::Wavefronts {
                return planner.plan(statements, dependences, context);
            }
            let steps = planner.point_loop(&time.row, Plan::InOrder, false);
            let open = time.row.open(dependences);
            planner.inside(statements, vec![steps], false, |planner| {
                planner.plan(statements, &open, context)
            })
        })
    }
}
