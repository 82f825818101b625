//! Blocking a factorisation, so that most of its work runs as products that can be staged.

use super::search::{Piece, Search, time};
use crate::ir::{Remark, RemarkKind};
use crate::optimize::product::involves;
use crate::presburger::Result;
use crate::scheduler::{Linear, Row};
use crate::scop::StmtId;

/// The terms that each product adds to an element.
const BLOCK: i64 = 32;
/// With fewer blocks than this, the work on the diagonal outweighs the products.
const LEAST_BLOCKS: f64 = 16.0;

impl Search<'_> {
    /// A host loop over blocks of the summed row of `band`, if cutting the statements at the block
    /// on the diagonal sets a product free.
    pub(super) fn blocked(
        &mut self,
        statements: &[StmtId],
        band: &[Row],
    ) -> Result<Option<Vec<Piece>>> {
        let planner = &self.planner;
        let is_product = |&id: &StmtId| planner.has_product_shape(id, &planner.open_dims(id));
        let is_whole = statements.iter().all(|&id| planner.progress(id).parent == id);
        let Some(sum) = statements.iter().copied().find(is_product).filter(|_| is_whole) else {
            return Ok(None);
        };
        let statement = planner.scop.statement(sum);
        let result = statement.reduction.map(|reduction| &statement.accesses[reduction.write]);
        let is_summed = |row: &&Row| {
            let dim = row.get(sum).and_then(Linear::only_dim);
            dim.zip(result).is_some_and(|(dim, result)| !involves(result, dim))
        };
        let Some(tiled) = band.iter().find(is_summed) else { return Ok(None) };
        let blocks = self.trips(tiled) / BLOCK as f64;
        if blocks < LEAST_BLOCKS {
            return Ok(None);
        }
        let mut cuts = Vec::new();
        for row in band.iter().filter(|row| !is_summed(row)) {
            cuts.extend(planner.triangular_cut(sum, tiled, row.clone())?);
        }
        let (name, span) = planner.describe(tiled);
        let message =
            format!("loop `{name}` is tiled by {BLOCK}, which makes most of the sum a product");
        let remark = Some(Remark::new(RemarkKind::Tiled, span, message));
        let before: Vec<_> = statements.iter().map(|&id| planner.progress(id).clone()).collect();
        self.tentatively(statements, |search| {
            let step = search.planner.tile_loop(tiled, BLOCK)?;
            search.enter(&step);
            let freed = search.planner.free_sum(statements, &before, &cuts, BLOCK, sum)?;
            let Some((parts, dependences)) = freed else { return Ok(None) };
            let body = search.divide(&parts, &dependences)?;
            Ok(Some(vec![Piece::Sequential { time: blocks * time(&body), step, body, remark }]))
        })
    }
}
