//! A schedule as loops and positions, the form on which named transformations work.

use super::{Loop, MAX_COEFFICIENT, Transformation};
use crate::ir::{Expr, Plan, Span, Type, Value};
use crate::presburger::Aff;
use crate::scop::{MemoryId, Scop, Statement};
use crate::tree::{Member, Tree};

/// The most loops around a statement.
const MAX_DEPTH: usize = 30;
/// The largest factor of unrolling.
pub(crate) const MAX_UNROLL: u8 = 64;

/// Where each statement of a model stands.
#[derive(Clone, Debug)]
pub(super) struct Nest {
    pub places: Vec<Position>,
}

/// The loops around one statement. Two statements share a loop if their positions agree so far.
#[derive(Clone, Debug, Default)]
pub(super) struct Position {
    /// That of each loop among its siblings, and last that of the statement.
    pub positions: Vec<usize>,
    pub levels: Vec<Level>,
}

/// One loop, as one statement sees it.
#[derive(Clone, Debug, Default)]
pub(super) struct Level {
    pub value: Aff,
    pub name: String,
    pub span: Span,
    pub plan: Plan,
    /// As for a `Member`.
    pub reach: Option<u8>,
    pub passed: Vec<usize>,
}

/// A loop: a statement in it, and the number of loops around it.
pub(super) type Site = (usize, usize);

impl Level {
    /// A member as one statement sees it. One without a name is called after the source loop that
    /// it follows, if any.
    fn of(scop: &Scop, s: usize, member: &Member, depth: usize) -> Level {
        let (statement, value) = (&scop.statements[s], member.value(s));
        let mut dims = (0..statement.depth()).filter(|&d| value.involves_dim(d));
        let source = dims.next().filter(|_| dims.next().is_none());
        let source = source.map(|d| &scop.loops[statement.loops[d].index()]);
        let name = match source {
            _ if !member.name.is_empty() => member.name.clone(),
            Some(source) if value.is_affine() => source.name.clone(),
            Some(source) => format!("{}_tile", source.name),
            None => format!("t{depth}"),
        };
        Level {
            value,
            name,
            span: source.map_or(statement.span, |source| source.span),
            // The facts that turn a jam into diagonals are stated afresh.
            plan: match member.plan {
                Plan::Diagonal(copies) => Plan::Jam(copies),
                ref plan => plan.clone(),
            },
            reach: member.reach,
            passed: member.passed.clone(),
        }
    }
}

impl Nest {
    /// The loops of `tree`, or else those that run the statements' schedules.
    pub fn of(scop: &Scop, tree: Option<&Tree>) -> Nest {
        let schedules: Vec<_> = scop.statements.iter().map(|s| s.schedule.clone()).collect();
        let mut nest = Nest { places: vec![Position::default(); schedules.len()] };
        let all: Vec<usize> = (0..schedules.len()).collect();
        nest.read(scop, tree.unwrap_or(&Tree::from_flat(&schedules)), &all, &mut 0);
        nest.renumber();
        nest
    }

    /// `next` counts the loops and statements met, which gives each a position.
    fn read(&mut self, scop: &Scop, tree: &Tree, statements: &[usize], next: &mut usize) {
        match tree {
            Tree::Leaf => {
                for &s in statements {
                    *next += 1;
                    self.places[s].positions.push(*next);
                }
            }
            Tree::Band(band, child) => {
                for member in &band.members {
                    *next += 1;
                    for &s in statements {
                        let place = &mut self.places[s];
                        let depth = place.levels.len();
                        place.positions.push(*next);
                        place.levels.push(Level::of(scop, s, member, depth));
                    }
                }
                self.read(scop, child, statements, next);
            }
            Tree::Sequence(children) => {
                for (filter, child) in children {
                    self.read(scop, child, filter, next);
                }
            }
            Tree::Mark(_, child) => self.read(scop, child, statements, next),
        }
    }

    /// Makes the positions among siblings 0, 1, 2, ...
    pub fn renumber(&mut self) {
        let paths: Vec<Vec<usize>> = self.places.iter().map(|p| p.positions.clone()).collect();
        for (place, path) in self.places.iter_mut().zip(&paths) {
            for depth in 0..path.len() {
                let siblings =
                    paths.iter().filter(|p| p.len() > depth && p[..depth] == path[..depth]);
                let mut earlier: Vec<_> =
                    siblings.map(|p| p[depth]).filter(|&p| p < path[depth]).collect();
                earlier.sort_unstable();
                earlier.dedup();
                place.positions[depth] = earlier.len();
            }
        }
    }

    /// Each statement's time: positions and counters by turns.
    pub fn schedules(&self) -> Vec<Vec<Aff>> {
        let deepest = self.places.iter().map(|p| p.levels.len()).max().unwrap_or(0);
        let schedule = |place: &Position| {
            let mut time = vec![Aff::default(); 2 * deepest + 1];
            for (depth, &position) in place.positions.iter().enumerate() {
                time[2 * depth] = Aff::constant(position);
            }
            for (depth, level) in place.levels.iter().enumerate() {
                time[2 * depth + 1] = level.value.clone();
            }
            time
        };
        self.places.iter().map(schedule).collect()
    }

    /// The tree of these loops, in which each of `private` lives for one iteration of its loop.
    pub fn tree(&self, private: &[(MemoryId, Site)]) -> Tree {
        self.subtree((0..self.places.len()).collect(), 0, private)
    }

    fn subtree(
        &self,
        mut statements: Vec<usize>,
        depth: usize,
        private: &[(MemoryId, Site)],
    ) -> Tree {
        let position = |s: &usize| self.places[*s].positions[depth];
        statements.sort_by_key(position);
        let children = statements.chunk_by(|a, b| position(a) == position(b)).map(|inside| {
            let Some(level) = self.places[inside[0]].levels.get(depth) else {
                return (inside.to_vec(), Tree::Leaf);
            };
            let values = inside.iter().map(|&s| (s, self.places[s].levels[depth].value.clone()));
            let member = Member {
                plan: level.plan.clone(),
                name: level.name.clone(),
                span: level.span,
                reach: level.reach,
                passed: level.passed.clone(),
                ..Member::new(values)
            };
            let mut body = self.subtree(inside.to_vec(), depth + 1, private);
            for (array, _) in
                private.iter().filter(|(_, at)| at.1 == depth && inside.contains(&at.0))
            {
                body = Tree::Mark(array.index(), Box::new(body));
            }
            (inside.to_vec(), Tree::band(vec![member], false, body))
        });
        Tree::sequence(children.collect::<Vec<_>>())
    }

    /// The loops that have a plan, innermost first.
    pub fn planned(&self) -> Vec<Site> {
        let mut sites = Vec::new();
        for (s, place) in self.places.iter().enumerate() {
            for (depth, level) in place.levels.iter().enumerate() {
                if level.plan != Plan::InOrder && self.inside((s, depth))[0] == s {
                    sites.push((s, depth));
                }
            }
        }
        sites.sort_by_key(|site| std::cmp::Reverse(site.1));
        sites
    }

    /// The statements in a loop.
    pub fn inside(&self, (s, depth): Site) -> Vec<usize> {
        let path = &self.places[s].positions[..=depth];
        let all = 0..self.places.len();
        all.filter(|&t| self.places[t].positions.starts_with(path)).collect()
    }

    /// The number of loops around both statements.
    pub fn shared_depth(&self, s: usize, t: usize) -> usize {
        let (a, b) = (&self.places[s], &self.places[t]);
        let agreeing = a.positions.iter().zip(&b.positions).take_while(|(a, b)| a == b);
        agreeing.count().min(a.levels.len())
    }

    /// Finds a loop around the first copy of its statement.
    pub fn find(&self, scop: &Scop, wanted: &Loop) -> Result<Site, String> {
        let s = first_copy(scop, wanted.statement)?;
        let levels = &self.places[s].levels;
        let by_name = levels.iter().rposition(|level| level.name == wanted.name);
        let by_depth = wanted.name.parse().ok().filter(|&depth| depth < levels.len());
        let depth = by_name.or(by_depth).ok_or_else(|| {
            let names: Vec<&str> = levels.iter().map(|level| level.name.as_str()).collect();
            let (statement, name) = (wanted.statement, &wanted.name);
            format!("S{statement} has no loop {name}; its loops are [{}]", names.join(", "))
        })?;
        Ok((s, depth))
    }

    /// Applies any transformation but `ComputeAt`, legal or not. A skew alone can leave an
    /// imperfect nest whole, and does if it `keeps_nests`.
    pub fn apply(
        &mut self,
        scop: &Scop,
        transformation: &Transformation,
        keeps_nests: bool,
    ) -> Result<(), String> {
        use Transformation::*;
        match transformation {
            Tile(sizes) => self.tile(scop, sizes)?,
            Interchange(a, b) => {
                let (statements, depths) = self.perfect(scop, [a, b])?;
                for s in statements {
                    self.places[s].levels.swap(depths[0], depths[1]);
                }
            }
            Skew(a, b, factor) => {
                let (statements, depths) = match keeps_nests {
                    true => self.within(scop, [a, b])?,
                    false => self.perfect(scop, [a, b])?,
                };
                for s in statements {
                    let levels = &mut self.places[s].levels;
                    levels[depths[0]].value =
                        &levels[depths[0]].value + &levels[depths[1]].value * *factor;
                }
            }
            Shift(loops, by) => {
                for wanted in loops {
                    let depth = self.find(scop, wanted)?.1;
                    for s in copies_of(scop, wanted.statement) {
                        if let Some(level) = self.places[s].levels.get_mut(depth) {
                            level.value = &level.value + *by;
                        }
                    }
                }
            }
            Reverse(at) => self.change(self.find(scop, at)?, |level| level.value = -&level.value),
            Fuse(at, other) => self.fuse(self.find(scop, at)?, first_copy(scop, *other)?)?,
            Distribute(at) => {
                let site = self.find(scop, at)?;
                self.isolate(site, &copies_of(scop, at.statement).collect::<Vec<_>>());
            }
            Unroll(_, factor) | Jam(_, factor) if !(1..=MAX_UNROLL).contains(factor) => {
                return Err(format!("the factor must be from 1 to {MAX_UNROLL}"));
            }
            Unroll(at, factor) => self.plan(scop, at, Plan::Unroll(*factor))?,
            Jam(at, factor) => self.plan(scop, at, Plan::Jam(*factor))?,
            Vectorize(at) => self.plan(scop, at, Plan::Vector)?,
            Parallelize(at) => self.plan(scop, at, always_on_threads())?,
            ComputeAt(..) => {}
        }
        self.renumber();
        Ok(())
    }

    /// Refuses loops for which no code can be made.
    pub fn validate(&self) -> Result<(), String> {
        for place in &self.places {
            let plans = place.levels.iter().map(|level| &level.plan);
            let mut within_vectors = plans.skip_while(|plan| **plan != Plan::Vector).skip(1);
            if within_vectors.any(|plan| matches!(plan, Plan::Vector | Plan::Threads(_))) {
                return Err("a vector loop can hold neither vector loops nor threaded ones".into());
            }
        }
        if self.places.iter().any(|place| place.levels.len() > MAX_DEPTH) {
            return Err(format!("a statement may have at most {MAX_DEPTH} loops"));
        }
        let mut levels = self.places.iter().flat_map(|place| &place.levels);
        if !levels.all(|level| super::is_moderate(&level.value)) {
            return Err(format!("a coefficient would be above the limit of {MAX_COEFFICIENT}"));
        }
        Ok(())
    }

    fn change(&mut self, site: Site, mut f: impl FnMut(&mut Level)) {
        for s in self.inside(site) {
            f(&mut self.places[s].levels[site.1]);
        }
    }

    fn plan(&mut self, scop: &Scop, at: &Loop, plan: Plan) -> Result<(), String> {
        let site = self.find(scop, at)?;
        let earlier = &self.places[site.0].levels[site.1].plan;
        if *earlier != Plan::InOrder
            && std::mem::discriminant(earlier) != std::mem::discriminant(&plan)
        {
            let name = &at.name;
            return Err(format!(
                "loop {name} already runs in another way; tile it to get two loops"
            ));
        }
        self.change(site, |level| level.plan = plan.clone());
        Ok(())
    }

    /// Splits a loop into what comes before `chosen`, those statements, and what comes after.
    fn isolate(&mut self, site: Site, chosen: &[usize]) {
        let (depth, inside) = (site.1, self.inside(site));
        let pivot = self.places[site.0].positions.clone();
        for (s, place) in self.places.iter_mut().enumerate() {
            let part = match (inside.contains(&s), chosen.contains(&s)) {
                (true, false) => 2 * usize::from(place.positions > pivot),
                _ => 1,
            };
            if let Some(position) = place.positions.get_mut(depth) {
                *position = 3 * *position + part;
            }
        }
    }

    /// The same as `within`. Any other statements in the outermost of `loops` are moved to loops of
    /// their own.
    fn perfect<'a>(
        &mut self,
        scop: &Scop,
        loops: impl IntoIterator<Item = &'a Loop>,
    ) -> Result<(Vec<usize>, Vec<usize>), String> {
        let (statements, depths) = self.within(scop, loops)?;
        self.isolate((statements[0], depths.iter().copied().min().unwrap_or(0)), &statements);
        Ok((statements, depths))
    }

    /// The statements inside all of `loops`, and the depths of those.
    fn within<'a>(
        &self,
        scop: &Scop,
        loops: impl IntoIterator<Item = &'a Loop>,
    ) -> Result<(Vec<usize>, Vec<usize>), String> {
        let sites = loops.into_iter().map(|wanted| self.find(scop, wanted));
        let sites: Vec<Site> = sites.collect::<Result<_, _>>()?;
        let depths: Vec<usize> = sites.iter().map(|site| site.1).collect();
        let &innermost = sites.iter().max_by_key(|site| site.1).ok_or("no loop is named")?;
        for (k, &site) in sites.iter().enumerate() {
            if depths[..k].contains(&site.1) || !self.inside(site).contains(&innermost.0) {
                return Err("the loops must be different ones, each inside another".into());
            }
        }
        Ok((self.inside(innermost), depths))
    }

    fn tile(&mut self, scop: &Scop, sizes: &[(Loop, u32)]) -> Result<(), String> {
        let (statements, depths) = self.perfect(scop, sizes.iter().map(|size| &size.0))?;
        let outermost = depths.iter().copied().min().unwrap_or(0);
        for s in statements {
            let place = &mut self.places[s];
            let mut tiles = Vec::new();
            for (&depth, &(_, size)) in depths.iter().zip(sizes) {
                let point = &mut place.levels[depth];
                let value = point.value.floor_div(i64::from(size));
                let mut tile = Level {
                    value: value.map_err(|_| "a tile's size must be at least 1")?,
                    name: format!("{}_tile", point.name),
                    span: point.span,
                    ..Level::default()
                };
                if matches!(point.plan, Plan::Threads(_)) {
                    std::mem::swap(&mut tile.plan, &mut point.plan);
                }
                while place.levels.iter().any(|level| level.name == tile.name) {
                    tile.name.push('2');
                }
                tiles.push(tile);
            }
            place.positions.splice(outermost + 1..outermost + 1, vec![0; tiles.len()]);
            place.levels.splice(outermost..outermost, tiles);
        }
        Ok(())
    }

    fn fuse(&mut self, (a, innermost): Site, b: usize) -> Result<(), String> {
        if self.places[b].levels.len() <= innermost {
            return Err("the second statement has too few loops".into());
        }
        let shared = self.shared_depth(a, b);
        if shared > innermost {
            return Err("the statements are in that loop together already".into());
        }
        let in_order = self.places[a].positions < self.places[b].positions;
        let (first, second) = if in_order { (a, b) } else { (b, a) };
        for depth in shared..=innermost {
            let position = self.places[first].positions[depth];
            let plan = self.places[first].levels[depth].plan.clone();
            let body = self.inside((first, depth)).into_iter();
            let end = body.map(|s| self.places[s].positions[depth + 1] + 1).max().unwrap_or(0);
            for s in self.inside((second, depth)) {
                self.places[s].positions[depth] = position;
                self.places[s].positions[depth + 1] += end;
                self.places[s].levels[depth].plan = plan.clone();
            }
        }
        Ok(())
    }
}

/// So much work that the loop is shared out at any size.
pub(crate) fn always_on_threads() -> Plan {
    Plan::Threads(Expr::constant(Value::from_float(Type::F64, 1e12)))
}

/// The statements that are copies or pieces of the source's statement `S<number>`.
pub(super) fn copies_of(scop: &Scop, number: usize) -> impl Iterator<Item = usize> {
    let is_copy =
        move |s: &Statement| s.origin.as_ref().is_some_and(|o| o.statement.index() == number);
    (0..scop.statements.len()).filter(move |&s| is_copy(&scop.statements[s]))
}

pub(super) fn first_copy(scop: &Scop, number: usize) -> Result<usize, String> {
    let first = copies_of(scop, number).next();
    first.ok_or_else(|| format!("there is no statement S{number} that runs"))
}
