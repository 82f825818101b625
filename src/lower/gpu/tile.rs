//! Register tiles: each invocation runs several points of a nest side by side.
//!
//! A workgroup takes a tile of one or two axes. Straight code is copied for each of an invocation's
//! points, under that point's guard. Each loop runs once for all of them, on operands that `stage`
//! brings into workgroup memory.

use rustc_hash::FxHashMap;

use super::Mapper;
use super::grid::{Draft, WARP};
use super::nest::Nest;
use crate::ir::analysis::{Usage, VarSet, all_touches, has_counted_loop, map_all, visit_all};
use crate::ir::device::Spread;
use crate::ir::{ArrayId, Expr, Stmt, StmtKind, VarId};
use crate::lower::context::inequalities;
use crate::lower::instructions::size;
use crate::lower::make::{Range, add, hull_of, substitute, twin};

/// Invocations along each side of a square workgroup.
const SQUARE: i64 = 16;
/// An invocation's points along one side.
const MOST_POINTS: i64 = 8;
/// The bytes of registers that an invocation's points may fill, and the instructions of their copies.
const REGISTER_BYTES: i64 = 256;
const MOST_INSTRUCTIONS: i64 = 1024;
/// Fewer workgroups than this leave parts of a large device idle.
const ENOUGH_WORKGROUPS: i64 = 128;
/// Constant loops are written out if that makes at most so many copies of a statement.
const MOST_UNROLLED: i64 = 27;

/// How a workgroup covers one axis.
pub(super) struct Side {
    pub counter: VarId,
    /// The part of the axis's hull that the workgroup has.
    pub range: Range,
    /// An invocation's first point, from the start of the tile.
    pub place: Expr,
    /// The counter at that point.
    first: Expr,
    pub lanes: i64,
    /// An invocation has so many points, `lanes` apart, so that neighbours store to neighbours.
    pub count: i64,
}

/// One of an invocation's points.
pub(super) struct Point {
    /// Its number along each side.
    pub numbers: [i64; 2],
    /// What stands for the counters, and for its own copies of variables.
    pub values: FxHashMap<VarId, Expr>,
}

impl Point {
    pub fn expr(&self, e: &Expr) -> Expr {
        e.with_values(&|var| self.values.get(&var).cloned())
    }

    pub fn copy(&self, stmts: &[Stmt]) -> Vec<Stmt> {
        let mut stmts = stmts.to_vec();
        map_all(&mut stmts, |e| self.expr(e));
        for stmt in &mut stmts {
            stmt.visit_mut(&mut |inner| {
                if let StmtKind::Assign(var, _) = &mut inner.kind
                    && let Some(own) = self.values.get(var)
                {
                    *var = own.read_vars()[0];
                }
            });
        }
        stmts
    }
}

pub(super) struct Tile {
    pub draft: Draft,
    pub sides: Vec<Side>,
    pub points: Vec<Point>,
    pub assigned: VarSet,
    domain: Vec<Expr>,
    /// The arrays that the code so far may have written.
    pub stored: Vec<ArrayId>,
    /// The workgroup memory that each loop may use.
    pub bytes: i64,
    pub pays: bool,
}

impl Tile {
    pub fn bounds(&self) -> Vec<(VarId, Range)> {
        self.sides.iter().map(|side| (side.counter, side.range.clone())).collect()
    }

    /// Whether `e` differs between the points of a workgroup.
    pub fn varies(&self, e: &Expr) -> bool {
        self.sides.iter().any(|side| e.uses(side.counter))
    }

    fn is_uniform(&self, e: &Expr) -> bool {
        e.is_plain() && !self.assigned.occurs_in(e) && !self.varies(e)
    }

    fn note_stores(&mut self, stmts: &[Stmt]) {
        all_touches(stmts, |touch| {
            self.stored.extend(touch.is_store.then_some(touch.access.array))
        });
    }

    /// For each point at which `conditions` hold, what `body` makes for it.
    pub fn at_points(
        &self,
        conditions: &[Expr],
        mut body: impl FnMut(&Point) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let (own, shared): (Vec<&Expr>, Vec<&Expr>) =
            conditions.iter().partition(|e| e.uses(self.sides[0].counter));
        let mut code = self.draft.code.nested();
        for row in self.points.chunks(self.sides[0].count as usize) {
            let mut copies = code.nested();
            for point in row {
                copies.when(Expr::all(own.iter().map(|e| point.expr(e))), body(point));
            }
            code.when(Expr::all(shared.iter().map(|e| row[0].expr(e))), copies.stmts);
        }
        code.stmts
    }
}

/// Writes out the loops with small constant bounds, innermost first.
pub(super) fn unrolled(stmts: &[Stmt]) -> (Vec<Stmt>, i64) {
    let (mut out, mut most) = (Vec::new(), 1);
    for stmt in stmts {
        let (mut stmt, mut copies) = (stmt.clone(), 1);
        for body in stmt.bodies_mut() {
            let inner;
            (*body, inner) = unrolled(body);
            copies = copies.max(inner);
        }
        if let StmtKind::For(counted) = &stmt.kind
            && let Some((start, end)) = counted.start.as_int().zip(counted.end.as_int())
            && let Some(trips) = Range::of(counted).trips(counted.step).as_int()
            && trips.saturating_mul(copies) <= MOST_UNROLLED
            && !has_counted_loop(&counted.body)
        {
            for value in (start..end).step_by(counted.step as usize) {
                let mut copy = counted.body.clone();
                map_all(&mut copy, |e| substitute(e, counted.counter, &Expr::int(value)));
                out.extend(copy);
            }
            copies *= trips;
        } else {
            out.push(stmt);
        }
        most = most.max(copies);
    }
    (out, most)
}

impl Mapper<'_> {
    pub(super) fn tile_mapping(&mut self, nest: &Nest) -> Option<Draft> {
        let nest = Nest { body: unrolled(&nest.body).0, ..nest.clone() };
        if !has_counted_loop(&nest.body) || self.largest_workgroup() < SQUARE * SQUARE {
            return None;
        }
        let mut order = self.by_coalescing(&nest);
        order
            .retain(|&k| nest.axes[k].hull.length().as_int().is_none_or(|length| length >= SQUARE));
        let (&x, others) = order.split_first()?;
        let square = others.iter().find_map(|&y| self.tile_over(&nest, &[x, y]));
        square.or_else(|| self.tile_over(&nest, &[x]))
    }

    /// How many points an invocation takes along each side of a square tile.
    fn register_tile(&self, nest: &Nest, tiled: &[usize]) -> [i64; 2] {
        let mut bytes = 1;
        visit_all(&nest.body, |stmt| {
            if let StmtKind::For(counted) = &stmt.kind {
                let carried = Usage::of(&counted.body).carried();
                let size = |var| self.function.var(var).ty.bytes().max(4) as i64;
                bytes = bytes.max(carried.iter().map(size).sum());
            }
        });
        let tiles = |k: usize, size| self.estimate(&nest.axes[k].hull.trips(size)).max(1);
        let untiled = (0..nest.axes.len()).filter(|k| !tiled.contains(k));
        let planes = untiled.map(|k| tiles(k, 1)).fold(1, i64::saturating_mul);
        let suits = |[x, y]: [i64; 2]| {
            let workgroups = planes
                .saturating_mul(tiles(tiled[0], SQUARE * x))
                .saturating_mul(tiles(tiled[1], SQUARE * y));
            x * y * bytes <= REGISTER_BYTES
                && x * y * size(&nest.body) as i64 <= MOST_INSTRUCTIONS
                && (workgroups >= ENOUGH_WORKGROUPS || x.max(y) <= 2)
        };
        // No tile is much longer than its axis.
        let longest = |k: usize| {
            (tiles(tiled[k], SQUARE).clamp(1, MOST_POINTS) as u64).next_power_of_two() as i64
        };
        let mut counts = [longest(0), longest(1)];
        while !suits(counts) && counts != [1, 1] {
            counts[usize::from(counts[1] > counts[0])] /= 2;
        }
        counts
    }

    /// The mapping in which workgroups take tiles of the axes at the positions `tiled`.
    fn tile_over(&mut self, nest: &Nest, tiled: &[usize]) -> Option<Draft> {
        let mut draft = Draft::new(&mut self.function, nest.span);
        let (lanes, counts) = match tiled.len() {
            1 => (2 * WARP, [1, 1]),
            _ => (SQUARE, self.register_tile(nest, tiled)),
        };
        let mut sides = Vec::new();
        for (dimension, &k) in tiled.iter().enumerate() {
            let (axis, count) = (&nest.axes[k], counts[dimension]);
            draft.size[dimension] = lanes;
            let start = self.tile_axis(&mut draft, axis, dimension, lanes * count);
            let end =
                self.pass(&mut draft, &self.named(axis.counter, "end"), axis.hull.end.clone());
            let name = self.named(axis.counter, "tile");
            let start = draft.code.bind(&mut self.function, &name, start);
            let place = draft.lane(dimension);
            let name = self.function.var(axis.counter).name.clone();
            let first = draft.code.bind(&mut self.function, &name, start.plus(&place));
            let range = Range::new(start.clone(), add(&start, lanes * count).least(&end));
            sides.push(Side { counter: axis.counter, range, place, first, lanes, count });
            let [invocations, period] = [lanes, lanes * count].map(|number| number as u64);
            draft.spreads.push((axis.counter, Spread { invocations, run: 1, period }));
        }
        let outer = nest.axes.iter().enumerate().filter(|(k, _)| !tiled.contains(k));
        self.point_axes(&mut draft, &outer.map(|(_, axis)| axis).collect::<Vec<_>>(), 2);

        let assigned = Usage::of(&nest.body).assigned;
        let mut loops = 0;
        visit_all(&nest.body, |stmt| {
            loops += i64::from(
                matches!(&stmt.kind, StmtKind::For(inner) if !has_counted_loop(&inner.body)),
            )
        });
        let mut tile = Tile {
            points: self.points_of(&sides, &assigned),
            domain: nest.domain(|k| !tiled.contains(&k)),
            bytes: i64::from(self.settings.target.workgroup_bytes) / loops,
            stored: Vec::new(),
            pays: false,
            draft,
            sides,
            assigned,
        };
        let body = self.jam(&nest.body, &[], &mut tile)?;
        // A tile that lies wholly outside a triangle has nothing to do.
        let slanted =
            nest.domain(|_| true).into_iter().flat_map(|condition| inequalities(&condition).0);
        let most = slanted.filter_map(|slack| hull_of(&tile.bounds()).greatest(&slack.expr()));
        let is_inhabited = Expr::all(most.map(|most| Expr::int(0).at_most(&most)));
        tile.draft.code.when(is_inhabited, body);
        tile.draft.method = match counts {
            [1, 1] => ", with operands staged in workgroup memory".into(),
            [x, y] => format!(
                ", with operands staged in workgroup memory and {x} by {y} points in each invocation's registers"
            ),
        };
        tile.pays.then_some(tile.draft)
    }

    fn points_of(&mut self, sides: &[Side], assigned: &VarSet) -> Vec<Point> {
        let (columns, rows) = (sides[0].count, sides.get(1).map_or(1, |side| side.count));
        let point = |k: i64| {
            let numbers = [k % columns, k / columns];
            let counters = sides
                .iter()
                .zip(numbers)
                .map(|(side, k)| (side.counter, add(&side.first, k * side.lanes)));
            let mut values: FxHashMap<VarId, Expr> = counters.collect();
            for var in assigned.iter() {
                let own = twin(&mut self.function, var, 1);
                if rows * columns > 1 {
                    self.function.vars[own.index()].name +=
                        &format!("_{}_{}", numbers[1], numbers[0]);
                }
                values.insert(var, self.function.read(own));
            }
            Point { numbers, values }
        };
        (0..rows * columns).map(point).collect()
    }

    /// The code for all of an invocation's points, each of which runs `stmts` if `guards` hold.
    fn jam(&mut self, stmts: &[Stmt], guards: &[Expr], tile: &mut Tile) -> Option<Vec<Stmt>> {
        let mut code = tile.draft.code.nested();
        let loops = |stmt: &Stmt| has_counted_loop(std::slice::from_ref(stmt));
        for run in stmts.chunk_by(|a, b| !loops(a) && !loops(b)) {
            match &run[0].kind {
                _ if !loops(&run[0]) => {
                    tile.note_stores(run);
                    // Points outside the nest may compute what they like, as long as it touches nothing.
                    let is_harmless = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Assign(_, value) if value.is_plain());
                    let domain =
                        if run.iter().all(is_harmless) { &[] } else { tile.domain.as_slice() };
                    code.stmts.extend(
                        tile.at_points(&[domain, guards].concat(), |point| point.copy(run)),
                    );
                }
                StmtKind::If(test, ..) if !test.is_plain() || tile.assigned.occurs_in(test) => {
                    return None;
                }
                StmtKind::If(test, then, otherwise) if !tile.varies(test) => {
                    code.branch(
                        test.clone(),
                        self.jam(then, guards, tile)?,
                        self.jam(otherwise, guards, tile)?,
                    );
                }
                StmtKind::If(test, then, otherwise) if otherwise.is_empty() => {
                    code.stmts.extend(self.jam(
                        then,
                        &[guards, std::slice::from_ref(test)].concat(),
                        tile,
                    )?);
                }
                StmtKind::For(counted) if !has_counted_loop(&counted.body) => {
                    code.stmts.extend(self.staged_loop(counted, guards, tile)?)
                }
                StmtKind::For(counted)
                    if tile.is_uniform(&counted.start) && tile.is_uniform(&counted.end) =>
                {
                    tile.note_stores(run);
                    let body = self.jam(&counted.body, guards, tile)?;
                    code.repeat(counted.counter, &Range::of(counted), counted.step, body);
                }
                _ => return None,
            }
        }
        Some(code.stmts)
    }
}
