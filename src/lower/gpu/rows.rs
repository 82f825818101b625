//! Register tiles for stencils: an invocation takes neighbouring rows, and loads what they share once.

use super::Mapper;
use super::grid::{Draft, WARP, WORKGROUP};
use super::nest::Nest;
use super::tile::unrolled;
use crate::ir::analysis::{Poly, Usage, all_touches, has_counted_loop, map_all, touches};
use crate::ir::device::Spread;
use crate::ir::{Access, ArrayId, Expr, ExprKind, Stmt, VarId};
use crate::lower::instructions::size;
use crate::lower::location::offset_of;
use crate::lower::make::{Code, Range, add, counter, scale, substitute};

const ROWS: i64 = 4;
/// With fewer points, the device would run short of invocations.
const LEAST_POINTS: i64 = 1 << 19;
/// Beyond these, the rows' loads do not stay in registers and their code not in the cache.
const MOST_LOADS: usize = 64;
const MOST_INSTRUCTIONS: usize = 256;

fn at_row(body: &[Stmt], counter: VarId, row: &Expr) -> Vec<Stmt> {
    let mut copy = body.to_vec();
    map_all(&mut copy, |e| substitute(e, counter, row));
    copy
}

impl Mapper<'_> {
    pub(super) fn row_mapping(&mut self, nest: &Nest) -> Option<Draft> {
        let (body, order) = (unrolled(&nest.body).0, self.by_coalescing(nest));
        let &[x, y, ref outer @ ..] = order.as_slice() else { return None };
        let (across, down) = (&nest.axes[x], &nest.axes[y]);
        let is_narrow = [across, down].iter().any(|axis| self.estimate(&axis.hull.length()) < WARP);
        if has_counted_loop(&body)
            || is_narrow
            || self.points(nest) < LEAST_POINTS
            || size(&body) > MOST_INSTRUCTIONS
            || self.largest_workgroup() < WORKGROUP
        {
            return None;
        }
        let name = self.named(down.counter, "first");
        let first = counter(&mut self.function, &name);
        let rows = || (0..ROWS).map(|k| add(&Expr::counter(first), k));
        let mut copies: Vec<Stmt> =
            rows().flat_map(|row| at_row(&body, down.counter, &row)).collect();
        let loads = self.steady_loads(&copies);
        // At least a quarter of the loads must go.
        if loads.is_empty() || loads.len() > MOST_LOADS.min(3 * self.steady_loads(&body).len()) {
            return None;
        }

        let (mut draft, lanes) = (Draft::new(&mut self.function, nest.span), WORKGROUP / WARP);
        draft.size = [WARP, lanes, 1];
        let place = self.tile_axis(&mut draft, across, 0, WARP).plus(&draft.lane(0));
        draft.code.assign(across.counter, place);
        let place =
            self.tile_axis(&mut draft, down, 1, lanes * ROWS).plus(&scale(&draft.lane(1), ROWS));
        draft.code.assign(first, place);
        let outer_axes: Vec<_> = outer.iter().rev().map(|&k| &nest.axes[k]).collect();
        self.point_axes(&mut draft, &outer_axes, 2);
        let [invocations, run, period] = [lanes, ROWS, lanes * ROWS].map(|number| number as u64);
        draft.spreads.push((down.counter, Spread { invocations, run, period }));

        let [mut whole, mut edge, mut guarded] = [nest.span; 3].map(Code::new);
        let mut values = Vec::new();
        for (array, offset) in &loads {
            let name = self.function.array(*array).name.clone();
            let value = self.function.load(Access::proved(*array, vec![offset.expr()]));
            values.push(whole.bind(&mut self.function, &name, value));
        }
        map_all(&mut copies, |e| {
            e.rewrite(&mut |node| {
                let ExprKind::Load(from) = node.kind() else { return None };
                let place = (from.array, offset_of(&self.function, from));
                Some(values[loads.iter().position(|known| *known == place)?].clone())
            })
        });
        whole.stmts.append(&mut copies);
        let domain = nest.domain(|k| outer.contains(&k));
        let (own, shared): (Vec<Expr>, Vec<Expr>) =
            domain.into_iter().partition(|e| e.uses(down.counter));
        let is_inside = Expr::all(own);
        guarded.when(is_inside.clone(), body);
        let range = Range::new(Expr::counter(first), add(&Expr::counter(first), ROWS));
        edge.repeat(down.counter, &range, 1, guarded.stmts);
        let mut either = draft.code.nested();
        let all_inside = Expr::all(rows().map(|row| substitute(&is_inside, down.counter, &row)));
        either.branch(all_inside, whole.stmts, edge.stmts);
        draft.code.when(Expr::all(shared), either.stmts);
        draft.method = format!(", with {ROWS} rows in each invocation, which share their loads");
        Some(draft)
    }

    /// The distinct elements that `stmts` are sure to load, and that could be loaded before them.
    fn steady_loads(&self, stmts: &[Stmt]) -> Vec<(ArrayId, Poly)> {
        let (assigned, mut stored, mut loads) = (Usage::of(stmts).assigned, Vec::new(), Vec::new());
        all_touches(stmts, |touch| stored.extend(touch.is_store.then_some(touch.access.array)));
        for stmt in stmts {
            touches(stmt, &mut |touch| {
                let place = (touch.access.array, offset_of(&self.function, touch.access));
                let is_fixed =
                    touch.access.index.iter().all(|at| at.is_plain() && !assigned.occurs_in(at));
                if touch.is_certain
                    && is_fixed
                    && !stored.contains(&place.0)
                    && !loads.contains(&place)
                {
                    loads.push(place);
                }
            });
        }
        loads
    }
}
