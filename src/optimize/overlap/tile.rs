//! Cuts a region into parts that are planned as regions of their own, and joins their plans.
//!
//! One tile is such a part. Its tile numbers are parameters while it is planned, and become the
//! leading dimensions of its statements afterwards.

use super::axis::Share;
use super::shape::{Cut, buffer_extents};
use super::stages::{Pipeline, only_write};
use crate::ir::Plan;
use crate::ir::{Expr, Remark, RemarkKind, VarId};
use crate::optimize::storage::{contract, declare, references};
use crate::optimize::{Settings, optimize};
use crate::presburger::{Aff, Budget, Params, Result, Set, Space, Term, Tuple};
use crate::scop::{Array, Home, LoopId, MemoryId, Scop, SourceLoop, Statement};
use crate::tree::{Member, Tree};

const CACHE_LINE: i64 = 64;

/// A region that is being rebuilt from its parts, first to last.
pub(super) struct Assembly<'a> {
    source: &'a Scop,
    pub scop: Scop,
    parts: Vec<(Vec<usize>, Tree)>,
    settings: &'a Settings,
    budget: &'a Budget,
    pub remarks: Vec<Remark>,
}

/// What came of planning a pipeline's tiles.
pub(super) struct Tiles {
    /// The source's loop along each cut.
    pub sources: Vec<SourceLoop>,
    /// The arrays that each tile has for itself.
    pub storage: Vec<Array>,
}

impl<'a> Assembly<'a> {
    pub fn new(source: &'a Scop, settings: &'a Settings, budget: &'a Budget) -> Assembly<'a> {
        Assembly {
            source,
            scop: Scop { statements: Vec::new(), ..source.clone() },
            parts: Vec::new(),
            settings,
            budget,
            remarks: Vec::new(),
        }
    }

    pub fn tree(&mut self) -> Tree {
        Tree::sequence(std::mem::take(&mut self.parts))
    }

    /// A region of just `statements`, after which whatever the others touch is visible.
    fn part(&self, statements: &[usize]) -> Scop {
        let mut part = self.scop.clone();
        part.statements.clear();
        for (s, statement) in self.source.statements.iter().enumerate() {
            if statements.contains(&s) {
                part.add_statement(statement.clone());
            } else {
                for access in &statement.accesses {
                    part.arrays[access.array.index()].visible_after = true;
                }
            }
        }
        let added = part.arrays.iter_mut().skip(self.source.arrays.len());
        added.for_each(|array| array.visible_after = true);
        part
    }

    /// Adds a planned part's arrays and statements, and returns the numbers that these get.
    fn adopt(&mut self, mut part: Scop) -> Vec<usize> {
        for (array, known) in part.arrays.iter_mut().zip(&self.scop.arrays) {
            array.visible_after = known.visible_after;
        }
        (self.scop.arrays, self.scop.loops) = (part.arrays, part.loops);
        let statements = part.statements.into_iter();
        statements.map(|statement| self.scop.add_statement(statement).index()).collect()
    }

    /// Plans statements that are outside the tiles.
    pub fn add_plain(&mut self, statements: &[usize]) -> Result<()> {
        if !statements.is_empty() {
            let mut part = self.part(statements);
            let tree = optimize(&mut part, self.settings, self.budget, &mut self.remarks)?;
            let tree = renumbered(&tree, self.scop.statements.len(), &Aff::clone);
            let numbers = self.adopt(part);
            self.parts.push((numbers, tree));
        }
        Ok(())
    }

    /// Plans one tile of `pipeline`, and adds the loops over the tiles. `None` if the plan needs
    /// storage whose size differs from tile to tile.
    pub fn add_tiles(&mut self, pipeline: &Pipeline, cuts: &[Cut]) -> Result<Option<Tiles>> {
        let known_arrays = self.scop.arrays.len();
        let (mut tile, numbers) = self.one_tile(pipeline, cuts)?;
        let buffers = known_arrays..tile.arrays.len();
        let mut settings = self.settings.clone();
        (settings.machine.threads, settings.recompute) = (1, false);
        settings.estimates.resize(self.source.params.len(), None);
        settings.estimates.extend(cuts.iter().map(|cut| Some((cut.count as i64 - 1) / 2)));
        let mut tree = optimize(&mut tile, &settings, self.budget, &mut self.remarks)?;
        for buffer in buffers.map(|k| MemoryId(k as u32)) {
            let depth = contract(&mut tile, &tree, buffer, self.budget)?;
            if depth > 0 && tile.array(buffer).extents.is_empty() {
                declare(&tile, &mut tree, buffer, depth);
            }
        }
        for private in &pipeline.privates {
            give_own_storage(&mut tile, private.array);
        }

        let numbering = Numbering { params: &self.source.params, count: cuts.len() };
        let mut storage = Vec::new();
        for (k, array) in tile.arrays.iter().enumerate().skip(known_arrays) {
            if array.home != Home::New || references(&tile, MemoryId(k as u32)).next().is_none() {
                continue;
            }
            if array.extents.iter().flatten().any(|extent| numbering.aff(extent) != *extent) {
                return Ok(None);
            }
            if !declares(&tree, k) {
                tree = Tree::Mark(k, Box::new(tree));
            }
            storage.push(array.clone());
        }
        let sources: Vec<SourceLoop> =
            cuts.iter().map(|cut| self.tile_loop(pipeline, cut)).collect();
        let loops: Vec<_> =
            (0..cuts.len()).map(|k| LoopId((tile.loops.len() + k) as u32)).collect();
        tile.loops.extend(sources.iter().cloned());
        for statement in &mut tile.statements {
            statement.domain = statement.domain.intersect_params(&numbers, self.budget)?;
            numbering.statement(statement, &loops)?;
        }
        let tree = renumbered(&tree, self.scop.statements.len(), &|aff| numbering.aff(aff));
        let statements = self.adopt(tile);
        let members = self.tile_loops(&statements, cuts, &sources);
        self.parts.push((statements, Tree::band(members, true, tree)));
        Ok(Some(Tiles { sources, storage }))
    }

    /// The loops over the leading dimensions of `statements`.
    fn tile_loops(
        &mut self,
        statements: &[usize],
        cuts: &[Cut],
        sources: &[SourceLoop],
    ) -> Vec<Member> {
        let member = |(k, source): (usize, &SourceLoop)| Member {
            coincident: true,
            name: format!("{}_tile", source.name),
            span: source.span,
            ..Member::new(statements.iter().map(|&s| (s, Aff::dim(k))))
        };
        let mut members: Vec<Member> = sources.iter().enumerate().map(member).collect();
        if self.settings.machine.threads > 1 {
            // The outermost loop with enough tiles, or else the one with most, goes on threads.
            let enough = 4.0 * self.settings.machine.threads as f64;
            let rating = |k: &usize| cuts[*k].count.min(enough) as u64;
            let widest = (0..cuts.len()).rev().max_by_key(rating).unwrap_or(0);
            members[..=widest].rotate_right(1);
            members[0].plan = Plan::threads();
            let SourceLoop { name, span } = &sources[widest];
            let message = format!("the tiles of loop `{name}` run on threads");
            self.remarks.push(Remark::new(RemarkKind::Threaded, *span, message));
        }
        members
    }

    /// The source loop that the last statement runs along a cut.
    fn tile_loop(&self, pipeline: &Pipeline, cut: &Cut) -> SourceLoop {
        let along = pipeline.statements.iter().rev().find_map(|&s| {
            let (statement, Share::Window(value, _)) =
                (&self.source.statements[s], &cut.axis.shares[s])
            else {
                return None;
            };
            let dim = (0..statement.depth()).find(|&dim| value.involves_dim(dim))?;
            self.source.loops.get(statement.loops[dim].index())
        });
        along.cloned().unwrap_or(SourceLoop { name: "t".into(), span: self.source.span })
    }

    /// The region of one tile, and the tile numbers for which it writes an output.
    fn one_tile(&self, pipeline: &Pipeline, cuts: &[Cut]) -> Result<(Scop, Set)> {
        let mut tile = self.part(&pipeline.statements);
        let numbers: Vec<Aff> =
            (0..cuts.len()).map(|k| Aff::param(tile.params.len() + k)).collect();
        // No parameter of the source can have such a name.
        tile.params = tile.params.merged(&Params::new((0..cuts.len()).map(|k| format!("#{k}"))));
        tile.param_values.resize(tile.params.len(), Expr::int(0));
        let mut tiles = Set::empty(Space::params_only(tile.params.clone()));
        for (statement, &s) in tile.statements.iter_mut().zip(&pipeline.statements) {
            let mut bounds = Vec::new();
            for (cut, number) in cuts.iter().zip(&numbers) {
                if let Share::Window(value, reach) = &cut.axis.shares[s] {
                    bounds.extend(reach.holds(value, cut.size, number));
                }
            }
            statement.domain = statement.domain.align_params(&tile.params).constrain(&bounds)?;
            if only_write(statement).is_some_and(|write| pipeline.outputs.contains(&write.array)) {
                tiles = tiles.union(&statement.domain.params(self.budget)?)?;
            }
        }
        let tiles = tiles.coalesce(self.budget)?;
        let context = tile.context.align_params(&tile.params);
        tile.context = match tiles.n_disjuncts() {
            1 => context.intersect(&tiles, self.budget)?,
            _ => context,
        };
        for &array in &pipeline.temporaries {
            self.give_buffer(&mut tile, array, cuts, &numbers);
        }
        for private in &pipeline.privates {
            tile.arrays[private.array.index()].visible_after = false;
        }
        let is_used = |s: usize| cuts.iter().all(|cut| cut.axis.shares[s] != Share::Unused);
        tile.retain_statements(|id, _| is_used(pipeline.statements[id.index()]));
        Ok((tile, tiles))
    }

    /// Replaces `array` by a buffer for the part of it that the tile touches.
    fn give_buffer(&self, tile: &mut Scop, array: MemoryId, cuts: &[Cut], numbers: &[Aff]) {
        let Array { name, element, .. } = tile.array(array).clone();
        let mut extents: Vec<Aff> =
            buffer_extents(tile, array, cuts).into_iter().map(Option::unwrap_or_default).collect();
        let line = CACHE_LINE / element.bytes() as i64;
        if let [_, .., last] = extents.as_mut_slice()
            && let Some(length) = last.as_constant().and_then(|length| length.to_i64().ok())
            && length > 2 * line
        {
            // An odd number of cache lines keeps rows aligned, and spreads them over the cache's sets.
            *last = Aff::constant((((length + line - 1) / line) | 1) * line);
        }
        let buffer = tile.add_array(Array::temporary(format!("{name}_tile"), element, extents));
        let accesses = tile.statements.iter_mut().flat_map(|s| &mut s.accesses);
        for access in accesses.filter(|access| access.array == array) {
            access.array = buffer;
            for (cut, number) in cuts.iter().zip(numbers) {
                if let (Some((d, reach)), Some(index)) =
                    (cut.axis.arrays[array.index()], &mut access.index)
                {
                    index[d] = &index[d] - reach.start(cut.size, number);
                }
            }
        }
    }
}

/// Replaces what is still used of a working variable, which all threads would share, by a new one.
fn give_own_storage(tile: &mut Scop, array: MemoryId) {
    if references(tile, array).next().is_some() {
        let mut own = tile.array(array).clone();
        (own.home, own.view) = (Home::New, None);
        let own = tile.add_array(own);
        let accesses = tile.statements.iter_mut().flat_map(|s| &mut s.accesses);
        accesses.filter(|a| a.array == array).for_each(|a| a.array = own);
    }
}

/// Turns the last `count` parameters of a tile into leading dimensions.
struct Numbering<'a> {
    /// The parameters that stay.
    params: &'a Params,
    count: usize,
}

impl Numbering<'_> {
    fn aff(&self, aff: &Aff) -> Aff {
        aff.substitute(&|term| match term {
            Term::Dim(d) => Some(Aff::dim(self.count + d)),
            Term::Param(p) => p.checked_sub(self.params.len()).map(Aff::dim),
            Term::Floor(..) => None,
        })
    }

    fn statement(&self, statement: &mut Statement, loops: &[LoopId]) -> Result<()> {
        let depth = statement.depth();
        // Columns are the parameters and then the dimensions, so none has to move.
        let space = Space::set(self.params.clone(), Tuple::anonymous(self.count + depth));
        statement.domain = Set::from_conjunctions(space, statement.domain.conjunctions().cloned());
        let unused = (0..self.count).map(|d| VarId(u32::MAX - (depth + d) as u32));
        statement.iterators.splice(0..0, unused);
        statement.loops.splice(0..0, loops.iter().copied());
        let origin = statement.origin.iter_mut().flat_map(|origin| &mut origin.dims);
        let subscripts = statement.accesses.iter_mut().flat_map(|access| {
            let ranges =
                access.ranges.iter_mut().flat_map(|(low, high)| low.iter_mut().chain(high));
            access.index.iter_mut().chain(&mut access.original.1).flatten().chain(ranges)
        });
        for aff in statement.schedule.iter_mut().chain(origin).chain(subscripts) {
            *aff = self.aff(aff);
        }
        Ok(())
    }
}

/// `tree` for statements whose numbers are `offset` higher, with `convert` applied to its values.
fn renumbered(tree: &Tree, offset: usize, convert: &dyn Fn(&Aff) -> Aff) -> Tree {
    let below = |child: &Tree| renumbered(child, offset, convert);
    match tree {
        Tree::Leaf => Tree::Leaf,
        Tree::Mark(array, child) => Tree::Mark(*array, Box::new(below(child))),
        Tree::Sequence(children) => {
            let moved = |filter: &Vec<usize>| filter.iter().map(|s| s + offset).collect();
            Tree::Sequence(
                children.iter().map(|(filter, child)| (moved(filter), below(child))).collect(),
            )
        }
        Tree::Band(band, child) => {
            let mut band = band.clone();
            for member in &mut band.members {
                let earlier = std::iter::repeat_n(Aff::default(), offset);
                member.values = earlier.chain(member.values.iter().map(convert)).collect();
            }
            Tree::Band(band, Box::new(below(child)))
        }
    }
}

fn declares(tree: &Tree, array: usize) -> bool {
    match tree {
        Tree::Leaf => false,
        Tree::Mark(declared, child) => *declared == array || declares(child, array),
        Tree::Band(_, child) => declares(child, array),
        Tree::Sequence(children) => children.iter().any(|(_, child)| declares(child, array)),
    }
}
