//! Blocking a recurrence around a sum, so that most of its work becomes a plain sum.
//!
//! In a factorisation, a triangular solve or an interval recurrence, the sum reads what the same
//! nest writes, but only near the diagonal. So tile one loop of the band, and cut each statement
//! where another loop leaves that tile. A piece that lies wholly outside then depends on nothing
//! else in the tile. This is how Carr and Kennedy derive LAPACK's blocked algorithms by index-set
//! splitting.

use super::fusion::Cluster;
use super::planner::{Context, Planner, among};
use super::product::involves;
use super::splitting::Slab;
use super::tiling::{make_wavefront, suit_wavefronts};
use crate::deps::cone::Vector;
use crate::deps::graph::components;
use crate::deps::memory::{Dependence, cone_of};
use crate::ir::RemarkKind;
use crate::presburger::Result;
use crate::scheduler::{Linear, Row};
use crate::scop::StmtId;
use crate::tree::Tree;

/// The length of the products inside a block, whose own diagonal is then left to plain loops.
const INNER_BLOCK: i64 = 16;
/// Rows that a sum with no reuse takes together.
const PLAIN_BLOCK: i64 = 64;

/// Where statements are cut: where `row`, times `sign`, leaves the tile of `tiled`.
pub(super) struct Cut<'a> {
    tiled: &'a Row,
    row: Row,
    sign: i64,
    below: bool,
    above: bool,
}

impl Cut<'_> {
    /// Where it meets a statement that moves along both rows, if tiles have this `size`.
    fn slab(&self, statement: StmtId, size: i64) -> Result<Option<Slab>> {
        let (Some(inner), Some(outer)) = (self.row.get(statement), self.tiled.get(statement))
        else {
            return Ok(None);
        };
        let offset = inner.to_aff() * self.sign - outer.to_aff().floor_div(size)? * size;
        let (below, above, dims) = (self.below, self.above, inner.dims().collect());
        Ok(Some(Slab { offset, width: size, below, above, dims }))
    }
}

impl Planner<'_> {
    pub fn block(
        &mut self,
        cluster: &Cluster,
        dependences: &[Dependence],
        context: Context,
    ) -> Result<Option<Tree>> {
        let sums = cluster
            .statements
            .iter()
            .filter_map(|&id| Some((id, self.scop.statement(id).reduction?)));
        let Some((sum, reduction)) = sums.max_by(|a, b| self.work(a.0).total_cmp(&self.work(b.0)))
        else {
            return Ok(None);
        };
        if dependences.iter().all(Dependence::links_updates)
            || context.blockings >= 2
            || context.is_tiled
        {
            return Ok(None);
        }
        let statement = self.scop.statement(sum);
        let (depth, dims) = (statement.depth(), self.open_dims(sum));
        let is_product = self.has_product_shape(sum, &dims);
        let (written_dims, summed_dims): (Vec<usize>, Vec<usize>) =
            dims.iter().partition(|&&dim| involves(&statement.accesses[reduction.write], dim));
        if written_dims.is_empty()
            && statement.accesses[reduction.write].index.as_ref().is_some_and(Vec::is_empty)
        {
            return Ok(None);
        }
        let (summed, written) = self.summed_rows(sum, cluster.axes.iter().map(|axis| &axis.row));
        let own = |dim| Row::from_iter([(sum, Linear::dim(depth, dim))]);
        let line = 64 / self.element_bytes(&[sum]) as i64;

        // Tiling only the summed row leaves products as large as the whole array.
        if let (true, Some(&tiled)) = (is_product, summed.first()) {
            let size = if context.blockings == 0 { 8 * INNER_BLOCK } else { INNER_BLOCK };
            let cuts = self.diagonals(sum, tiled, written.iter().copied().cloned())?;
            if cuts.is_empty() && self.may_add_arrays && self.progress(sum).outer.is_empty() {
                let both_ways =
                    |&dim: &usize| Cut { tiled, row: own(dim), sign: 1, below: true, above: true };
                let cuts = written_dims.iter().map(both_ways).collect();
                let last = Context { blockings: 1, ..context };
                return self.try_blocking(cluster, sum, cuts, size / 2, dependences, last);
            }
            if let Some(tree) = self.try_blocking(cluster, sum, cuts, size, dependences, context)? {
                return Ok(Some(tree));
            }
        }
        if context.blockings > 0 || cluster.axes.len() < 2 {
            return Ok(None);
        }
        let mut cuts = Vec::new();
        for tiled in written {
            cuts.extend(self.diagonals(sum, tiled, summed_dims.iter().copied().map(own))?);
        }
        self.try_blocking(
            cluster,
            sum,
            cuts,
            if is_product { 4 * line } else { PLAIN_BLOCK },
            dependences,
            context,
        )
    }

    /// The plan with tiles of `size` and these cuts, if they set a piece of `sum` free.
    fn try_blocking(
        &mut self,
        cluster: &Cluster,
        sum: StmtId,
        cuts: Vec<Cut>,
        size: i64,
        dependences: &[Dependence],
        context: Context,
    ) -> Result<Option<Tree>> {
        let mut tiled: Vec<&Row> = cuts.iter().map(|cut| cut.tiled).collect();
        tiled.dedup();
        let trips = |row: &Row| {
            cluster.axes.iter().find(|axis| axis.row == *row).map_or(0.0, |axis| axis.trips)
        };
        if cuts.is_empty() || tiled.iter().any(|row| trips(row) < 1.5 * size as f64) {
            return Ok(None);
        }
        let statements = cluster.statements.as_slice();
        let before = self.checkpoint(statements);
        let in_wavefronts = tiled.len() > 1
            && self.wants_threads(statements, context)
            && suit_wavefronts([tiled[0], tiled[1]], dependences);
        let mut loops = Vec::new();
        for row in &tiled {
            loops.push(self.tile_loop(row, size)?);
        }
        if in_wavefronts {
            make_wavefront(&mut loops);
        }
        let context = Context {
            blockings: context.blockings + 1,
            is_threaded: context.is_threaded || in_wavefronts,
            is_tiled: tiled.len() > 1,
            ..context
        };
        let mut succeeded = false;
        let tree = self.inside(statements, loops, !in_wavefronts, |planner| {
            let Some((pieces, dependences)) = planner.free_sum(statements, &cuts, size, sum)?
            else {
                return Ok(Tree::Leaf);
            };
            succeeded = true;
            planner.plan(&pieces, &dependences, context)
        })?;
        if !succeeded {
            self.undo(before);
            return Ok(None);
        }
        for row in tiled {
            let (name, span) = self.describe(row);
            let message = format!(
                "loop `{name}` is tiled by {size}, and the sum is split at the tiles on the diagonal: \
                 the rest of it depends on nothing in its own tile"
            );
            self.remark(RemarkKind::Tiled, span, message);
            if in_wavefronts {
                self.remark(
                    RemarkKind::Threaded,
                    span,
                    format!("the tiles of loop `{name}` run in wavefronts"),
                );
            }
        }
        Ok(Some(tree))
    }

    /// Those of `rows` along which `sum` adds up terms, and the others.
    pub fn summed_rows<'r>(
        &self,
        sum: StmtId,
        rows: impl Iterator<Item = &'r Row>,
    ) -> (Vec<&'r Row>, Vec<&'r Row>) {
        let statement = self.scop.statement(sum);
        let result = &statement.accesses[statement.reduction.expect("a sum is a reduction").write];
        let dim = |row: &Row| row.get(sum).and_then(Linear::only_dim);
        rows.partition(|row| dim(row).is_some_and(|dim| !involves(result, dim)))
    }

    /// A cut for each of `rows` whose value in `sum` stays on one side of that of `tiled`.
    pub fn diagonals<'a>(
        &self,
        sum: StmtId,
        tiled: &'a Row,
        rows: impl Iterator<Item = Row>,
    ) -> Result<Vec<Cut<'a>>> {
        let (domain, n_params) = (&self.scop.statement(sum).domain, self.scop.params.len());
        let (Some(points), Some(outer)) = (domain.conjunctions().next(), tiled.get(sum)) else {
            return Ok(Vec::new());
        };
        let cone = cone_of(points.clone(), n_params, self.budget)?;
        let cut = |row: Row| {
            let inner = row.get(sum)?;
            let interval = |of_inner: i64, of_outer: i64| {
                let mut function = Vector::from_elem(0, 1 + n_params);
                let pairs = inner.coefficients.iter().zip(&outer.coefficients);
                function.extend(pairs.map(|(a, b)| of_inner * a + of_outer * b));
                cone.interval(&function)
            };
            [1, -1].into_iter().find_map(|sign| {
                // A bound on the difference that follows from bounds on each side is no triangle.
                let (both, first, second) =
                    (interval(sign, -1), interval(sign, 0), interval(0, -1));
                let above = both.least.is_some() && first.least.and(second.least).is_none();
                let below =
                    both.greatest.is_some() && first.greatest.and(second.greatest).is_none();
                (above != below).then(|| Cut { tiled, row: row.clone(), sign, below, above })
            })
        };
        Ok(rows.filter_map(cut).collect())
    }

    /// Cuts all `statements`. Returns the pieces and their dependences, if those of `sum` that lie
    /// outside the tile at every cut are components by themselves.
    pub fn free_sum(
        &mut self,
        statements: &[StmtId],
        cuts: &[Cut],
        size: i64,
        sum: StmtId,
    ) -> Result<Option<(Vec<StmtId>, Vec<Dependence>)>> {
        let (mut all, mut outside) = (Vec::new(), Vec::new());
        for &id in statements {
            let slabs = cuts.iter().filter_map(|cut| cut.slab(id, size).transpose());
            let pieces = self.cut(id, &slabs.collect::<Result<Vec<_>>>()?)?;
            if id == sum && pieces.len() > 1 {
                outside.extend(pieces.iter().map(|piece| (piece.confined.len(), piece.id)));
            }
            all.extend(pieces.iter().map(|piece| piece.id));
        }
        let fewest = outside.iter().map(|(confined, _)| *confined).min();
        outside.retain(|(confined, _)| Some(*confined) == fewest);
        if cuts.iter().any(|cut| cut.below && cut.above) {
            for &(_, piece) in &outside {
                let Some(copies) = self.save_operands(piece, statements)? else {
                    return Ok(None);
                };
                all.extend(copies);
            }
        }
        all.sort();
        let dependences = self.open_dependences(&all)?;
        let ordering = dependences.iter().filter(|dependence| dependence.is_ordering());
        let components = components(&all, ordering.map(|d| (d.source, d.sink)));
        let stands_alone = |&(_, piece): &(usize, StmtId)| {
            components.contains(&vec![piece])
                && among(&dependences, &[piece]).iter().all(Dependence::links_updates)
        };
        Ok((!outside.is_empty() && outside.iter().all(stands_alone)).then_some((all, dependences)))
    }
}
