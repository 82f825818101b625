//! Blocking a triangular recurrence so that most of its work becomes a plain sum.
//!
//! In a factorisation, a triangular solve or an interval recurrence, the sum reads what the same
//! nest writes, but only near the diagonal. So tile a row of the band, and cut each statement where
//! another loop leaves that tile. The piece that lies wholly outside then depends on nothing else in
//! the tile. The cuts only partition domains: the dependences of the pieces are computed afresh, and
//! they alone decide the order.

use super::cost::rounded;
use super::fusion::Cluster;
use super::planner::{Context, Planner, among};
use super::product::involves;
use crate::deps::cone::Vector;
use crate::deps::graph::components;
use crate::deps::memory::{Dependence, cone_of};
use crate::ir::RemarkKind;
use crate::presburger::{Aff, Constraint, Result, Set};
use crate::scheduler::{Linear, Row};
use crate::scop::StmtId;
use crate::tree::Tree;

/// A plane at which statements are cut: where `row`, times `sign`, leaves the tile of `tiled`.
struct Cut<'a> {
    tiled: &'a Row,
    row: Row,
    sign: i64,
    /// Whether the outside is above the tile rather than below.
    is_above: bool,
}

impl Planner<'_> {
    pub fn block(
        &mut self,
        cluster: &Cluster,
        dependences: &[Dependence],
        context: Context,
    ) -> Result<Option<Tree>> {
        let sums = cluster.statements.iter().copied();
        let sums = sums.filter(|&id| self.scop.statement(id).reduction.is_some());
        let Some(sum) = sums.max_by(|&a, &b| self.work(a).total_cmp(&self.work(b))) else {
            return Ok(None);
        };
        let is_coupled = dependences.iter().any(|dependence| !dependence.links_updates());
        if cluster.axes.len() < 2 || !is_coupled || context.blockings >= 2 || context.is_tiled {
            return Ok(None);
        }
        let statement = self.scop.statement(sum);
        let Some(reduction) = statement.reduction else { return Ok(None) };
        let (depth, dims) = (statement.depth(), self.open_dims(sum));
        let is_summed = |dim: usize| !involves(&statement.accesses[reduction.write], dim);
        let is_product = self.has_product_shape(sum, &dims);
        let rows = cluster.axes.iter().map(|axis| &axis.row);
        let (summed, written): (Vec<&Row>, Vec<&Row>) =
            rows.partition(|row| row.get(sum).and_then(Linear::only_dim).is_some_and(is_summed));
        let own = |dim| Row::from_iter([(sum, Linear::dim(depth, dim))]);
        let summed_dims: Vec<Row> = dims.iter().copied().filter(|&dim| is_summed(dim)).map(own).collect();

        // Tiling only the summed row leaves products as large as the whole array.
        if let (true, Some(&tiled)) = (is_product, summed.first()) {
            let pairs = written.iter().map(|&row| (tiled, row.clone())).collect();
            let outer = rounded((self.settings.machine.l1 / 3 / 128) as f64, 32).clamp(64, 128);
            let size = if context.blockings == 0 { outer } else { 16 };
            if let Some(tree) = self.try_blocking(cluster, sum, pairs, size, context)? {
                return Ok(Some(tree));
            }
        }
        if context.blockings > 0 {
            return Ok(None);
        }
        let pairs = written.iter().flat_map(|&tiled| summed_dims.iter().map(move |dim| (tiled, dim.clone())));
        let line = 64 / self.element_bytes(&[sum]) as i64;
        self.try_blocking(cluster, sum, pairs.collect(), if is_product { 4 * line } else { 32 }, context)
    }

    /// Tiles the first row of each pair by `size`, and cuts along the second.
    fn try_blocking(
        &mut self,
        cluster: &Cluster,
        sum: StmtId,
        pairs: Vec<(&Row, Row)>,
        size: i64,
        context: Context,
    ) -> Result<Option<Tree>> {
        let mut cuts = Vec::new();
        for (tiled, row) in pairs {
            cuts.extend(self.triangular_cut(sum, tiled, row)?);
        }
        let mut tiled: Vec<&Row> = cuts.iter().map(|cut| cut.tiled).collect();
        tiled.dedup();
        let trips = |row: &Row| cluster.axes.iter().find(|axis| axis.row == *row).map_or(0.0, |axis| axis.trips);
        if cuts.is_empty() || tiled.iter().any(|row| trips(row) < 1.5 * size as f64) {
            return Ok(None);
        }
        let (count, statements) = (self.scop.statements.len(), cluster.statements.as_slice());
        let saved: Vec<_> = statements.iter().map(|&id| self.progress(id).clone()).collect();
        let wants_threads = self.wants_threads(statements, context);
        let mut loops = Vec::new();
        for row in &tiled {
            loops.push(self.tile_loop(row, size)?);
        }
        let mut context = Context { blockings: context.blockings + 1, ..context };
        if loops.len() > 1 {
            context.is_threaded |= wants_threads;
            context.is_tiled = true;
            if wants_threads {
                super::tiling::make_wavefront(&mut loops);
            }
        }
        let mut succeeded = false;
        let tree = self.inside(statements, loops, tiled.len() == 1 || !wants_threads, |planner| {
            let (pieces, outside) = planner.cut(statements, &saved, &cuts, size, sum)?;
            let dependences = planner.open_dependences(&pieces)?;
            succeeded = outside.is_some_and(|outside| stands_alone(outside, &pieces, &dependences));
            if succeeded { planner.plan(&pieces, &dependences, context) } else { Ok(Tree::Leaf) }
        })?;
        if !succeeded {
            self.undo_splits(count);
            statements.iter().zip(saved).for_each(|(&id, before)| *self.progress_mut(id) = before);
            return Ok(None);
        }
        for row in tiled {
            let (name, span) = self.describe(row);
            let message = format!(
                "loop `{name}` is tiled by {size}, and the sum is split at the tiles on the diagonal: \
                 the rest of it depends on nothing in its own tile"
            );
            self.remark(RemarkKind::Tiled, span, message);
            if context.is_tiled && wants_threads {
                self.remark(RemarkKind::Threaded, span, format!("the tiles of loop `{name}` run in wavefronts"));
            }
        }
        Ok(Some(tree))
    }

    /// A cut, if in `sum` the value of `row` stays on one side of that of `tiled`.
    fn triangular_cut<'a>(&self, sum: StmtId, tiled: &'a Row, row: Row) -> Result<Option<Cut<'a>>> {
        let (Some(inner), Some(outer)) = (row.get(sum), tiled.get(sum)) else { return Ok(None) };
        let (domain, n_params) = (&self.scop.statement(sum).domain, self.scop.params.len());
        let Some(points) = domain.conjunctions().next() else { return Ok(None) };
        let cone = cone_of(points.clone(), n_params, self.budget)?;
        let interval = |of_inner: i64, of_outer: i64| {
            let mut function = Vector::from_elem(0, 1 + n_params);
            let pairs = inner.coefficients.iter().zip(&outer.coefficients);
            function.extend(pairs.map(|(a, b)| of_inner * a + of_outer * b));
            cone.interval(&function)
        };
        for sign in [1, -1] {
            // A bound on the difference that follows from bounds on each side is no triangle.
            let (both, first, second) = (interval(sign, -1), interval(sign, 0), interval(0, -1));
            let is_above = both.least.is_some() && first.least.and(second.least).is_none();
            let is_below = both.greatest.is_some() && first.greatest.and(second.greatest).is_none();
            if is_above != is_below {
                return Ok(Some(Cut { tiled, row, sign, is_above }));
            }
        }
        Ok(None)
    }

    /// The pieces of all `statements`, and the piece of `sum` that is outside at every cut.
    fn cut(
        &mut self,
        statements: &[StmtId],
        before: &[super::planner::Progress],
        cuts: &[Cut],
        size: i64,
        sum: StmtId,
    ) -> Result<(Vec<StmtId>, Option<StmtId>)> {
        let (mut all, mut outside_sum) = (Vec::new(), None);
        for (&id, before) in statements.iter().zip(before) {
            // Each piece, with the dimensions that it confines to one tile.
            let mut pieces: Vec<(Set, Vec<usize>)> = vec![(self.scop.statement(id).domain.clone(), Vec::new())];
            for cut in cuts {
                let (Some(inner), Some(outer)) = (cut.row.get(id), cut.tiled.get(id)) else { continue };
                let start = outer.to_aff().floor_div(size)? * size;
                let place: Aff = inner.to_aff() * cut.sign - start;
                let beyond = if cut.is_above { place - size } else { -place - 1 };
                let mut halves = Vec::new();
                for (domain, confined) in pieces {
                    let inside = [confined.clone(), inner.dims().collect()].concat();
                    for (side, confined) in [(-&beyond - 1, inside), (beyond.clone(), confined)] {
                        let half = domain.constrain(&[Constraint::NonNegative(side)])?;
                        if !half.is_empty(self.budget)? {
                            halves.push((half, confined));
                        }
                    }
                }
                pieces = halves;
            }
            let (domains, confined): (Vec<_>, Vec<_>) = pieces.into_iter().unzip();
            let is_cut = domains.len() > 1;
            for (piece, confined) in self.split(id, domains).into_iter().zip(confined) {
                if id == sum && is_cut {
                    outside_sum = Some(piece);
                }
                for dim in confined {
                    self.progress_mut(piece).trips.counts[dim] = before.trips.counts[dim].min(size as f64);
                }
                all.push(piece);
            }
        }
        all.sort();
        Ok((all, outside_sum))
    }
}

/// Whether a sum is a component by itself, with no dependence but its accumulators'.
fn stands_alone(sum: StmtId, pieces: &[StmtId], dependences: &[Dependence]) -> bool {
    let ordering = dependences.iter().filter(|dependence| dependence.is_ordering());
    components(pieces, ordering.map(|d| (d.source, d.sink))).contains(&vec![sum])
        && among(dependences, &[sum]).iter().all(Dependence::links_updates)
}
