//! A small slice of each nest's iteration space, with its dependences and tiles.

use std::collections::{BTreeMap, BTreeSet};

use super::tiles::{self, Tile};
use crate::deps::flow::Dependences;
use crate::driver::region::Scheduled;
use crate::presburger::{Aff, Budget, Constraint, Extremum, Map, Point, Result, Set, UnionMap};
use crate::scop::{Scop, Statement};

/// The most iterations along an axis, and the value that parameters get if they can.
const SIDE: i64 = 12;
/// The most innermost loops of one nest that are drawn.
const MOST_LAYERS: usize = 3;

/// An iteration of one of the nest's innermost loops, each of which is a layer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Dot {
    pub row: i64,
    pub layer: usize,
    pub column: i64,
}

pub(super) struct Picture {
    pub line: u32,
    pub caption: String,
    /// The counters along the rows and the columns. A single loop has only the latter.
    pub axes: (Option<String>, String),
    /// The names of each layer's statements.
    pub layers: Vec<String>,
    /// The tiles that compute each dot.
    pub dots: BTreeMap<Dot, BTreeSet<Tile>>,
    /// From a write to a read of its value.
    pub flows: BTreeSet<(Dot, Dot)>,
    /// From a read or a write to the write that replaces its value.
    pub overwrites: BTreeSet<(Dot, Dot)>,
}

/// The deepest statements under one outermost loop.
struct Nest<'a> {
    scop: &'a Scop,
    /// The statements of each innermost loop.
    layers: Vec<Vec<usize>>,
    budget: &'a Budget,
}

/// Which instances are drawn, and where.
pub(super) struct Slice {
    pub params: Vec<i64>,
    /// The least and the greatest value of each dimension.
    ranges: Vec<(i64, i64)>,
    row: Option<usize>,
    column: usize,
}

/// A picture for each of the first `most` nests of a region that run at all.
pub(super) fn draw(
    scop: &Scop,
    scheduled: Option<&Scheduled>,
    most: usize,
    budget: &Budget,
) -> Result<Vec<Picture>> {
    let dataflow = Dependences::of(scop, budget)?;
    let pictures = nests(scop, budget).map(|nest| nest.picture(&dataflow, scheduled));
    pictures.filter_map(Result::transpose).take(most).collect()
}

fn nests<'a>(scop: &'a Scop, budget: &'a Budget) -> impl Iterator<Item = Nest<'a>> {
    let loops = |s: &usize| &scop.statements[*s].loops;
    let mut by_outermost = BTreeMap::<_, Vec<usize>>::new();
    for s in (0..scop.statements.len()).filter(|s| !loops(s).is_empty()) {
        by_outermost.entry(loops(&s)[0]).or_default().push(s);
    }
    by_outermost.into_values().map(move |mut statements| {
        let depth = statements.iter().map(|s| loops(s).len()).max();
        statements.retain(|s| Some(loops(s).len()) == depth);
        let layers = statements.chunk_by(|a, b| loops(a) == loops(b)).take(MOST_LAYERS);
        Nest { scop, layers: layers.map(<[usize]>::to_vec).collect(), budget }
    })
}

impl Nest<'_> {
    fn first(&self) -> &Statement {
        &self.scop.statements[self.layers[0][0]]
    }

    /// Each statement's layer and number.
    fn statements(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let layers = self.layers.iter().enumerate();
        layers.flat_map(|(layer, statements)| statements.iter().map(move |&s| (layer, s)))
    }

    fn counter(&self, dim: usize) -> String {
        self.scop.loops[self.first().loops[dim].index()].name.clone()
    }

    fn picture(
        &self,
        flow: &Dependences,
        scheduled: Option<&Scheduled>,
    ) -> Result<Option<Picture>> {
        let (row, column) = self.axes(flow, scheduled)?;
        let Some(mut slice) = self.slice(row, column)? else { return Ok(None) };
        let mut flows = self.arrows(&flow.raw, &slice)?;
        // Where all values leave that plane, the innermost loop may still carry some.
        let innermost = self.first().depth() - 1;
        if flows.is_empty()
            && column != innermost
            && let Some(other) = self.slice(row, innermost)?
        {
            let found = self.arrows(&flow.raw, &other)?;
            if !found.is_empty() {
                (slice, flows) = (other, found);
            }
        }
        let mut dots = BTreeMap::<Dot, BTreeSet<Tile>>::new();
        for (layer, s) in self.statements() {
            let dims: Vec<Aff> = (0..self.first().depth()).map(Aff::dim).collect();
            for instance in slice.points(&self.scop.statements[s].domain, &dims, self.budget)? {
                dots.entry(slice.dot(layer, &instance)).or_default();
            }
            // The statements of a layer share their dots, so its last one stands for all.
            let Some(scheduled) = scheduled.filter(|_| self.layers[layer].last() == Some(&s))
            else {
                continue;
            };
            for (instance, tile) in tiles::of_instances(scheduled, s, &slice, self.budget)? {
                dots.entry(slice.dot(layer, &instance)).and_modify(|all| _ = all.insert(tile));
            }
        }
        let overwrites = &self.arrows(&flow.war.union(&flow.waw), &slice)? - &flows;
        let names = |layer: &Vec<usize>| layer.iter().map(|s| format!("S{s}")).collect::<Vec<_>>();
        let layers: Vec<String> = self.layers.iter().map(|layer| names(layer).join(", ")).collect();
        Ok(Some(Picture {
            line: self.scop.loops[self.first().loops[0].index()].span.line(),
            caption: self.caption(&layers, &slice),
            axes: (row.map(|dim| self.counter(dim)), self.counter(slice.column)),
            layers,
            dots,
            flows,
            overwrites,
        }))
    }

    /// The parts of `relation` between drawn statements, each with the layers of its ends.
    fn within<'r>(&self, relation: &'r UnionMap) -> Vec<(usize, usize, &'r Map)> {
        let tuple = |s: usize| self.scop.statements[s].domain.tuple();
        let pairs = self.statements().flat_map(|a| self.statements().map(move |b| (a, b)));
        let part = |((from, s), (to, t))| Some((from, to, relation.get(tuple(s), tuple(t))?));
        pairs.filter_map(part).collect()
    }

    /// The rows follow the outermost loop that carries a value, and the columns a tiled one.
    fn axes(
        &self,
        flow: &Dependences,
        scheduled: Option<&Scheduled>,
    ) -> Result<(Option<usize>, usize)> {
        let depth = self.first().depth();
        let mut carrier = 0;
        'search: for dim in 0..depth {
            let forwards = [Constraint::lt(Aff::dim(dim), Aff::dim(depth + dim))];
            for (_, _, pairs) in self.within(&flow.raw) {
                if !pairs.constrain(&forwards)?.is_empty(self.budget)? {
                    carrier = dim;
                    break 'search;
                }
            }
        }
        let is_tiled = |dim| scheduled.is_some_and(|new| tiles::cut(new, self.layers[0][0], dim));
        let others = (0..depth).filter(|&dim| dim != carrier);
        Ok(match others.clone().find(|&dim| is_tiled(dim)).or(others.max()) {
            Some(other) => (Some(other.min(carrier)), other.max(carrier)),
            None => (None, 0),
        })
    }

    /// Small parameters, the start of the two axes, and the middle of the other dimensions.
    fn slice(&self, row: Option<usize>, column: usize) -> Result<Option<Slice>> {
        let mut left = self.first().domain.intersect_params(&self.scop.context, self.budget)?;
        let mut params = Vec::new();
        for k in 0..self.scop.params.len() {
            let Some(value) = self.fix_near(&mut left, Aff::param(k), SIDE)? else {
                return Ok(None);
            };
            params.push(value);
        }
        let mut ranges = vec![(0, 0); left.n_dims()];
        let mut dims: Vec<usize> = (0..left.n_dims()).collect();
        dims.sort_by_key(|&dim| dim == column || Some(dim) == row);
        for dim in dims {
            let Some(least) = finite(left.minimum(&Aff::dim(dim), self.budget)?) else {
                return Ok(None);
            };
            ranges[dim] = (least, least + SIDE - 1);
            if dim != column && Some(dim) != row {
                let middle = self.fix_near(&mut left, Aff::dim(dim), least + SIDE / 2)?;
                ranges[dim] = middle.map_or(ranges[dim], |middle| (middle, middle));
            }
        }
        Ok(Some(Slice { params, ranges, row, column }))
    }

    /// Fixes `variable` in `set` at its greatest value up to `wanted`, or else at its least.
    fn fix_near(&self, set: &mut Set, variable: Aff, wanted: i64) -> Result<Option<i64>> {
        let below = set.constrain(&[Constraint::le(variable.clone(), Aff::constant(wanted))])?;
        let value = match finite(below.maximum(&variable, self.budget)?) {
            None => finite(set.minimum(&variable, self.budget)?),
            greatest => greatest,
        };
        if let Some(value) = value {
            *set = set.constrain(&[Constraint::eq(variable, Aff::constant(value))])?;
        }
        Ok(value)
    }

    fn arrows(&self, relation: &UnionMap, slice: &Slice) -> Result<BTreeSet<(Dot, Dot)>> {
        let depth = self.first().depth();
        let dims: Vec<Aff> = (0..2 * depth).map(Aff::dim).collect();
        let mut arrows = BTreeSet::new();
        for (from, to, pairs) in self.within(relation) {
            for pair in slice.points(&pairs.wrap(), &dims, self.budget)? {
                arrows.insert((slice.dot(from, &pair[..depth]), slice.dot(to, &pair[depth..])));
            }
        }
        arrows.retain(|(from, to)| from != to);
        Ok(arrows)
    }

    fn caption(&self, layers: &[String], slice: &Slice) -> String {
        let constraints = self.first().domain.constraints(self.budget).unwrap_or_default();
        let matters = |k: usize| constraints.iter().flatten().any(|c| c.aff().involves_param(k));
        let params = self.scop.params.iter().zip(&slice.params).enumerate();
        let params = params.filter(|(k, _)| matters(*k)).map(|(_, (p, v))| format!("{p} = {v}"));
        let fixed = slice.ranges.iter().enumerate().filter(|(_, range)| range.0 == range.1);
        let fixed = fixed.map(|(dim, range)| format!("{} = {}", self.counter(dim), range.0));
        let values: Vec<String> = params.chain(fixed).collect();
        let at = if values.is_empty() { "" } else { " at " };
        let hollow = if layers.len() > 1 {
            format!(" and, hollow, {}", layers[1..].join("; "))
        } else {
            String::new()
        };
        format!("{}{hollow}{at}{}", layers[0], values.join(", "))
    }
}

impl Slice {
    /// The points of `set` whose `instances` are drawn. Those are the dimensions of one instance
    /// of the nest after another, as functions of the point.
    pub fn points(&self, set: &Set, instances: &[Aff], budget: &Budget) -> Result<Vec<Vec<i64>>> {
        let params = self.params.iter().enumerate();
        let mut bounds: Vec<_> =
            params.map(|(k, &value)| Constraint::eq(Aff::param(k), Aff::constant(value))).collect();
        for (dim, &(least, greatest)) in instances.iter().zip(self.ranges.iter().cycle()) {
            bounds.push(Constraint::ge(dim.clone(), Aff::constant(least)));
            bounds.push(Constraint::le(dim.clone(), Aff::constant(greatest)));
        }
        let small = |point: &Point| point.coordinates().iter().map(|x| x.to_i64().ok()).collect();
        Ok(set.constrain(&bounds)?.points(budget)?.iter().filter_map(small).collect())
    }

    fn dot(&self, layer: usize, instance: &[i64]) -> Dot {
        Dot { row: self.row.map_or(0, |dim| instance[dim]), layer, column: instance[self.column] }
    }
}

/// The value, if there is room to count on from it.
fn finite(extremum: Extremum) -> Option<i64> {
    match extremum {
        Extremum::Value(value) => {
            value.to_i64().ok().filter(|value| value.unsigned_abs() < 1 << 62)
        }
        _ => None,
    }
}
