//! Reads isl's schedule trees.
//!
//! Our trees hold no sets, so each leaf gets parts of its own: the instances that the filters,
//! guards, expansions and extensions above it let through.

mod options;
mod syntax;
mod yaml;

use std::str::FromStr;

use options::Options;
use syntax::{Kind, Node};
pub(crate) use syntax::{nearest, suggestion};
pub(crate) use yaml::tidied;

use super::part::dims;
use super::{Schedule, invalid};
use crate::presburger::{self, Aff, Budget, Error, Map, Params, Result, Set, Space, Tuple};
use crate::scan::{MAX_PATH, Part};
use crate::transform::copies::expressions;
use crate::tree::{Member, Tree};

/// Each member may count twice on a statement's path, which also holds sequences and dimensions.
const MAX_MEMBERS: usize = MAX_PATH / 4;

impl Schedule {
    /// Reads a tree in isl's YAML form, in block or flow style. `parse` does so with the default
    /// budget.
    ///
    /// A `set` becomes a sequence. Guards, expansions, extensions and `isolate` options leave no
    /// node: they show in the instances that reach each leaf.
    pub fn read(text: &str, budget: &Budget) -> Result<Schedule> {
        let root = parse(text)?;
        if matches!(root.content, yaml::Content::Null) {
            return Err(invalid("the schedule tree is empty"));
        }
        let root = Node::of(&root)?;
        let Kind::Domain(domain) = &root.kind else {
            return Err(invalid("the root of a tree must be a `domain`"));
        };
        let mut params = Params::default();
        root.collect_params(&mut params);
        let mut context = Set::universe(Space::params_only(params.clone()));
        // A context further down could only shorten the code, and is passed over.
        let mut top = root.child.as_deref();
        while let Some(Node { kind: Kind::Context(assumed), child }) = top {
            context = context.intersect(&assumed.params(budget)?, budget)?;
            top = child.as_deref();
        }
        let mut reader = Reader { params, context, budget, leaves: Vec::new(), marks: Vec::new() };
        let mut arrivals = Vec::new();
        for set in domain.sets() {
            let part = Part { tuple: set.tuple().clone(), points: reader.plain(set)? };
            arrivals.extend(reader.unless_empty(Arrival { part, times: Vec::new() })?);
        }
        let tree = reader.node(top, arrivals, 0)?;
        let parts = reader.leaves.into_iter().map(|leaf| leaf.part).collect();
        Ok(Schedule { context: reader.context, parts, tree, marks: reader.marks })
    }
}

impl FromStr for Schedule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Schedule> {
        Schedule::read(text, &Budget::default())
    }
}

fn parse(text: &str) -> Result<yaml::Value> {
    presburger::excess_length(text).map_or_else(|| yaml::parse(text), |cause| Err(invalid(cause)))
}

/// The marks above a tree's first band or sequence, found without reading any set.
pub(crate) fn outer_marks(text: &str) -> Vec<String> {
    let (root, mut marks) = (parse(text), Vec::new());
    let mut next = root.as_ref().ok();
    while let Some(node) = next.filter(|node| node.get("schedule").is_none()) {
        marks.extend(node.get("mark").and_then(yaml::Value::text).map(String::from));
        next = node.get("child");
    }
    marks
}

/// The instances of one statement that reach a node.
#[derive(Clone)]
struct Arrival {
    part: Part,
    /// The value of each outer member.
    times: Vec<Aff>,
}

impl Arrival {
    /// A set over the outer members, as one over the part's dimensions.
    fn at_times(&self, set: &Set) -> Result<Set> {
        if set.n_dims() != self.times.len() {
            let (found, wanted) = (set.n_dims(), self.times.len());
            return Err(invalid(format!(
                "{set} has {found} dimensions, at a place with {wanted} members"
            )));
        }
        set.preimage(self.part.points.tuple().clone(), &self.times)
    }
}

struct Reader<'a> {
    params: Params,
    context: Set,
    budget: &'a Budget,
    /// The statements of the tree that is being built.
    leaves: Vec<Arrival>,
    marks: Vec<String>,
}

/// A band that is being read.
struct Band<'a> {
    text: &'a syntax::Band,
    options: Options,
    /// The number of outer members.
    depth: usize,
    child: Option<&'a Node>,
}

impl Reader<'_> {
    /// The set with all the parameters and no names.
    fn plain(&self, set: &Set) -> Result<Set> {
        set.align_params(&self.params).with_tuple(Tuple::anonymous(set.n_dims()))
    }

    fn unless_empty(&self, arrival: Arrival) -> Result<Option<Arrival>> {
        let points = arrival.part.points.intersect_params(&self.context, self.budget)?;
        Ok((!points.is_empty(self.budget)?).then_some(arrival))
    }

    fn with_points(&self, arrival: &Arrival, points: Set) -> Result<Option<Arrival>> {
        self.unless_empty(Arrival {
            part: arrival.part.with_points(points),
            times: arrival.times.clone(),
        })
    }

    /// The instances whose outer members lie in `times`.
    fn during(&self, arrival: &Arrival, times: &Set) -> Result<Option<Arrival>> {
        self.with_points(
            arrival,
            arrival.part.points.intersect(&arrival.at_times(times)?, self.budget)?,
        )
    }

    fn node(&mut self, node: Option<&Node>, arrivals: Vec<Arrival>, depth: usize) -> Result<Tree> {
        let Some(Node { kind, child }) = node else {
            self.leaves.extend(arrivals);
            return Ok(Tree::Leaf);
        };
        let child = child.as_deref();
        match kind {
            Kind::Domain(_) => Err(invalid("only the root may be a `domain`")),
            Kind::Sequence(children) => {
                let mut branches = Vec::new();
                for child in children {
                    if !matches!(child.kind, Kind::Filter(_)) {
                        return Err(invalid(
                            "each child of a sequence or a set must be a `filter`",
                        ));
                    }
                    let first = self.leaves.len();
                    let tree = self.node(Some(child), arrivals.clone(), depth)?;
                    branches.push(((first..self.leaves.len()).collect(), tree));
                }
                Ok(Tree::sequence(branches))
            }
            Kind::Band(text) => {
                if depth + text.members.len() > MAX_MEMBERS {
                    return Err(invalid(format!(
                        "more than {MAX_MEMBERS} members lie on one path"
                    )));
                }
                let options = Options::new(text.options.as_ref(), depth, text.members.len(), self)?;
                self.member(&Band { text, options, depth, child }, 0, arrivals, true)
            }
            Kind::Mark(text) => {
                self.marks.push(text.clone());
                Ok(Tree::Mark(self.marks.len() - 1, Box::new(self.node(child, arrivals, depth)?)))
            }
            _ => self.node(child, self.pass(kind, arrivals, depth)?, depth),
        }
    }

    /// What comes out of a node that adds no order.
    fn pass(&self, kind: &Kind, arrivals: Vec<Arrival>, depth: usize) -> Result<Vec<Arrival>> {
        let mut passed = Vec::new();
        if let Kind::Extension(extension) = kind {
            for map in extension.maps() {
                passed.extend(self.extend(&arrivals, map, depth)?);
            }
        }
        for arrival in arrivals {
            let part = &arrival.part;
            match kind {
                Kind::Filter(filter) => {
                    if let Some(set) = filter.get(&part.tuple) {
                        passed.extend(self.with_points(&arrival, part.within(set, self.budget)?)?);
                    }
                }
                Kind::Guard(guard) => passed.extend(self.during(&arrival, &self.plain(guard)?)?),
                Kind::Expansion(expansion) => {
                    for map in expansion.maps().filter(|map| *map.domain_tuple() == part.tuple) {
                        passed.extend(self.expand(&arrival, map)?);
                    }
                }
                _ => passed.push(arrival),
            }
        }
        Ok(passed)
    }

    fn expand(&self, Arrival { part, times }: &Arrival, map: &Map) -> Result<Option<Arrival>> {
        // Copies that were printed as a statement of their own need only their name back.
        if expressions(map, &part.instances(self.budget)?, self.budget)?
            == Some(dims(0..map.n_out()))
        {
            let part = Part { tuple: map.range_tuple().clone(), points: part.points.clone() };
            return Ok(Some(Arrival { part, times: times.clone() }));
        }
        self.successor(part.join(map, self.budget)?, times, map)
    }

    /// The instances in the range of `map`, whose dimensions are the last of `points`.
    fn successor(&self, points: Set, times: &[Aff], map: &Map) -> Result<Option<Arrival>> {
        let n_old = points.n_dims() - map.n_out();
        let order: Vec<usize> = (n_old..points.n_dims()).chain(0..n_old).collect();
        let moved = dims(map.n_out()..points.n_dims());
        self.unless_empty(Arrival {
            part: Part { tuple: map.range_tuple().clone(), points: points.permute_dims(&order)? },
            times: times.iter().map(|time| time.compose(&moved)).collect(),
        })
    }

    /// The instances that `map` adds at the times which `arrivals` reach.
    fn extend(&self, arrivals: &[Arrival], map: &Map, depth: usize) -> Result<Option<Arrival>> {
        if map.n_in() != depth {
            return Err(invalid(format!("the extension {map} lies under {depth} members")));
        }
        let space = Space::set(self.params.clone(), Tuple::anonymous(depth));
        let mut reached = if depth == 0 { Set::universe(space) } else { Set::empty(space) };
        for Arrival { part, times } in arrivals.iter().filter(|_| depth > 0) {
            let function = part.function(Tuple::anonymous(depth), times)?;
            reached = reached.union(&part.points.apply(&function, self.budget)?)?;
        }
        let reached = reached.coalesce(self.budget)?.insert_dims(depth, map.n_out())?;
        let points = reached.intersect(&self.plain(&map.wrap())?, self.budget)?;
        self.successor(points, &dims(0..depth), map)
    }

    /// The tree for the members of a band from number `k` on.
    fn member(
        &mut self,
        band: &Band,
        k: usize,
        mut arrivals: Vec<Arrival>,
        may_isolate: bool,
    ) -> Result<Tree> {
        let Some(member) = band.text.members.get(k) else {
            return self.node(band.child, arrivals, band.depth + k);
        };
        for arrival in &mut arrivals {
            let (part, value) = arrival.part.timed((member, 1), &self.context, self.budget)?;
            arrival.part = part;
            arrival.times.extend(value);
        }
        let mut branches = Vec::new();
        for range in band.options.ranges(k, may_isolate) {
            let mut inside = Vec::new();
            for arrival in &arrivals {
                inside.extend(match &range.times {
                    Some(times) => self.during(arrival, times)?,
                    None => Some(arrival.clone()),
                });
            }
            let first = self.leaves.len();
            let child = self.member(band, k + 1, inside, range.is_isolated)?;
            let leaves = first..self.leaves.len();
            let values = leaves.clone().map(|s| (s, self.leaves[s].times[band.depth + k].clone()));
            let coincident = band.text.coincident.get(k) == Some(&true);
            let mut members =
                vec![Member { layout: range.layout, coincident, ..Member::new(values) }];
            // Only an isolated range takes the members of a band apart.
            let child = match child {
                Tree::Band(inner, below)
                    if k + 1 < band.text.members.len() && !band.options.isolates() =>
                {
                    members.extend(inner.members);
                    *below
                }
                child => child,
            };
            branches.push((leaves.collect(), Tree::band(members, band.text.permutable, child)));
        }
        Ok(Tree::sequence(branches))
    }
}
