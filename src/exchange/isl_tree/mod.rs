//! Reads isl's schedule trees.
//!
//! Our trees hold no sets, so everything that isl says with one goes into the statements: each
//! leaf gets its own statements, and each member above it becomes one more of their dimensions.

mod options;
mod syntax;

use crate::presburger::{self, Aff, Budget, Map, Params, Set, Space, Tuple, UnionMap};
use crate::scan::{MAX_PATH, NamedStatement, Schedule};
use crate::tree::{Member, Tree};
use options::Options;
use syntax::{Kind, Node};

/// Why a tree is refused.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Syntax(#[from] serde_yaml_ng::Error),
    #[error("{0}")]
    Meaning(String),
    #[error(transparent)]
    Sets(#[from] presburger::Error),
}

type Result<T> = std::result::Result<T, Error>;

pub(crate) fn read(text: &str, budget: &Budget) -> Result<Schedule> {
    if let Some(cause) = presburger::excess_length(text) {
        return Err(Error::Meaning(cause));
    }
    let root: Option<Node> = serde_yaml_ng::from_str(text.trim_start_matches('\u{feff}'))?;
    let root = root.ok_or_else(|| Error::Meaning("the schedule tree is empty".into()))?;
    let Kind::Domain(domain) = &root.kind else {
        return Err(Error::Meaning("the root of a tree must be a `domain`".into()));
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

    let mut reader = Reader { params, context, budget, leaves: Vec::new() };
    let mut parts = Vec::new();
    for set in domain.sets() {
        let part =
            Part { tuple: set.tuple().clone(), points: reader.plain(set)?, times: Vec::new() };
        parts.extend(reader.unless_empty(part)?);
    }
    let tree = reader.node(top, parts, 0)?;
    let statements = reader.leaves.into_iter().map(|part| NamedStatement {
        name: part.tuple.name().unwrap_or_default().into(),
        arity: part.tuple.len(),
        domain: part.points,
    });
    Ok(Schedule { context: reader.context, statements: statements.collect(), tree })
}

/// The instances of one statement that reach a node.
#[derive(Clone)]
struct Part {
    tuple: Tuple,
    /// The dimensions of `tuple`, then others that place an instance.
    points: Set,
    /// The dimension that holds each outer member's value.
    times: Vec<usize>,
}

impl Part {
    fn name(&self) -> String {
        format!(
            "{}[{}]",
            self.tuple.name().unwrap_or_default(),
            vec!["_"; self.tuple.len()].join(", ")
        )
    }

    /// A set over the first `n_times` members, as one over this part's dimensions.
    fn at_times(&self, set: &Set) -> Result<Set> {
        if set.n_dims() != self.times.len() {
            let (found, wanted) = (set.n_dims(), self.times.len());
            return Err(Error::Meaning(format!(
                "{set} has {found} dimensions, at a place with {wanted} members"
            )));
        }
        let times: Vec<Aff> = self.times.iter().map(|&dim| Aff::dim(dim)).collect();
        Ok(set.preimage(self.points.tuple().clone(), &times)?)
    }
}

struct Reader<'a> {
    params: Params,
    context: Set,
    budget: &'a Budget,
    /// The statements of the tree that is being built.
    leaves: Vec<Part>,
}

impl Reader<'_> {
    /// The set with all the parameters and no names.
    fn plain(&self, set: &Set) -> Result<Set> {
        Ok(set.align_params(&self.params).with_tuple(Tuple::anonymous(set.n_dims()))?)
    }

    fn is_empty(&self, set: &Set) -> Result<bool> {
        Ok(set.intersect_params(&self.context, self.budget)?.is_empty(self.budget)?)
    }

    fn unless_empty(&self, part: Part) -> Result<Option<Part>> {
        Ok((!self.is_empty(&part.points)?).then_some(part))
    }

    fn narrow(&self, part: &Part, set: &Set) -> Result<Option<Part>> {
        let points = part.points.intersect(set, self.budget)?;
        self.unless_empty(Part { points, ..part.clone() })
    }

    /// `{ [part's dimensions, y] : x -> y in map }`, where `x` is the part's instance.
    fn join(&self, part: &Part, map: &Map) -> Result<Set> {
        let (n_own, n_all) = (part.tuple.len(), part.points.n_dims());
        let pairs = self.plain(&map.wrap())?.insert_dims(n_own, n_all - n_own)?;
        Ok(part.points.insert_dims(n_all, map.n_out())?.intersect(&pairs, self.budget)?)
    }

    fn node(&mut self, node: Option<&Node>, parts: Vec<Part>, depth: usize) -> Result<Tree> {
        let Some(Node { kind, child }) = node else {
            return self.leaf(parts);
        };
        let parts = match kind {
            Kind::Domain(_) => {
                return Err(Error::Meaning("only the root may be a `domain`".into()));
            }
            Kind::Sequence(children) => {
                let mut branches = Vec::new();
                for child in children {
                    if !matches!(child.kind, Kind::Filter(_)) {
                        return Err(Error::Meaning(
                            "each child of a sequence or a set must be a `filter`".into(),
                        ));
                    }
                    let first = self.leaves.len();
                    let tree = self.node(Some(child), parts.clone(), depth)?;
                    branches.push(((first..self.leaves.len()).collect(), tree));
                }
                return Ok(Tree::sequence(branches));
            }
            Kind::Band { members, options } => {
                if depth + members.len() > MAX_MEMBERS {
                    return Err(Error::Meaning(format!(
                        "more than {MAX_MEMBERS} members lie on one path"
                    )));
                }
                let options = Options::new(options.as_ref(), depth, members.len(), self)?;
                let band = Band { members, options, depth, child: child.as_deref() };
                return self.member(&band, 0, parts, true);
            }
            _ => self.pass(kind, parts, depth)?,
        };
        self.node(child.as_deref(), parts, depth)
    }

    /// What comes out of a node that adds no order.
    fn pass(&self, kind: &Kind, parts: Vec<Part>, depth: usize) -> Result<Vec<Part>> {
        let mut passed = Vec::new();
        if let Kind::Extension(extension) = kind {
            for map in extension.maps() {
                passed.extend(self.extend(&parts, map, depth)?);
            }
        }
        for part in parts {
            match kind {
                Kind::Filter(filter) => {
                    if let Some(set) = filter.get(&part.tuple) {
                        let n_others = part.points.n_dims() - set.n_dims();
                        passed.extend(self.narrow(
                            &part,
                            &self.plain(set)?.insert_dims(set.n_dims(), n_others)?,
                        )?);
                    }
                }
                Kind::Guard(guard) => {
                    passed.extend(self.narrow(&part, &part.at_times(&self.plain(guard)?)?)?)
                }
                Kind::Expansion(expansion) => {
                    for map in expansion.maps().filter(|map| *map.domain_tuple() == part.tuple) {
                        passed.extend(self.successor(self.join(&part, map)?, &part.times, map)?);
                    }
                }
                _ => passed.push(part),
            }
        }
        Ok(passed)
    }

    /// The part for the range of `map`, whose dimensions are the last of `points`.
    fn successor(&self, points: Set, times: &[usize], map: &Map) -> Result<Option<Part>> {
        let n_old = points.n_dims() - map.n_out();
        let order: Vec<usize> = (n_old..points.n_dims()).chain(0..n_old).collect();
        self.unless_empty(Part {
            tuple: map.range_tuple().clone(),
            points: points.permute_dims(&order)?,
            times: times.iter().map(|dim| dim + map.n_out()).collect(),
        })
    }

    /// The instances that `map` adds at the times which `parts` reach.
    fn extend(&self, parts: &[Part], map: &Map, depth: usize) -> Result<Option<Part>> {
        if map.n_in() != depth {
            return Err(Error::Meaning(format!("the extension {map} lies under {depth} members")));
        }
        let space = Space::set(self.params.clone(), Tuple::anonymous(depth));
        let mut reached = if depth == 0 { Set::universe(space) } else { Set::empty(space) };
        for part in parts.iter().filter(|_| depth > 0) {
            let n_dims = part.points.n_dims();
            let others = (0..n_dims).filter(|dim| !part.times.contains(dim));
            let order: Vec<usize> = part.times.iter().copied().chain(others).collect();
            let times = part.points.permute_dims(&order)?.project_out(
                depth,
                n_dims - depth,
                self.budget,
            )?;
            reached = reached.union(&times)?;
        }
        let reached = reached.coalesce(self.budget)?.insert_dims(depth, map.n_out())?;
        let points = reached.intersect(&self.plain(&map.wrap())?, self.budget)?;
        self.successor(points, &(0..depth).collect::<Vec<_>>(), map)
    }

    fn leaf(&mut self, parts: Vec<Part>) -> Result<Tree> {
        for mut part in parts {
            if !part.points.intersect_params(&self.context, self.budget)?.is_bounded(self.budget)? {
                let name = part.name();
                return Err(Error::Meaning(format!(
                    "{name} has unboundedly many instances or times"
                )));
            }
            part.points = part.points.detect_equalities(self.budget)?.coalesce(self.budget)?;
            self.leaves.push(part);
        }
        Ok(Tree::Leaf)
    }

    /// The part with one more dimension, the value of `member`.
    fn timed(&self, part: &Part, member: &UnionMap) -> Result<Part> {
        let n_dims = part.points.n_dims();
        let mut points = Set::empty(Space::set(self.params.clone(), Tuple::anonymous(n_dims + 1)));
        for map in member.maps().filter(|map| *map.domain_tuple() == part.tuple) {
            if map.n_out() != 1 {
                return Err(Error::Meaning(format!("the member {map} must have one value")));
            }
            points = points.union(&self.join(part, map)?)?;
        }
        let missed =
            part.points.subtract(&points.project_out(n_dims, 1, self.budget)?, self.budget)?;
        if !self.is_empty(&missed)? {
            let name = part.name();
            return Err(Error::Meaning(format!(
                "the member {member} gives no time to some instances of {name}"
            )));
        }
        let times = part.times.iter().copied().chain([n_dims]).collect();
        Ok(Part { tuple: part.tuple.clone(), points, times })
    }

    /// The tree for the members of a band from number `k` on.
    fn member(
        &mut self,
        band: &Band,
        k: usize,
        parts: Vec<Part>,
        may_isolate: bool,
    ) -> Result<Tree> {
        let Some(member) = band.members.get(k) else {
            return self.node(band.child, parts, band.depth + k);
        };
        let parts: Vec<Part> =
            parts.iter().map(|part| self.timed(part, member)).collect::<Result<_>>()?;
        let mut branches = Vec::new();
        for range in band.options.ranges(k, may_isolate) {
            let mut inside = Vec::new();
            for part in &parts {
                inside.extend(match &range.times {
                    Some(times) => self.narrow(part, &part.at_times(times)?)?,
                    None => Some(part.clone()),
                });
            }
            let first = self.leaves.len();
            let child = self.member(band, k + 1, inside, range.is_isolated)?;
            let leaves = first..self.leaves.len();
            let values =
                leaves.clone().map(|s| (s, Aff::dim(self.leaves[s].times[band.depth + k])));
            let member = Member { layout: range.layout, ..Member::new(values) };
            branches.push((leaves.collect(), Tree::band(vec![member], false, child)));
        }
        Ok(Tree::sequence(branches))
    }
}

/// Each member counts twice on a statement's path, which also holds sequences and dimensions.
const MAX_MEMBERS: usize = MAX_PATH / 4;

struct Band<'a> {
    members: &'a [UnionMap],
    options: Options,
    /// The number of outer members.
    depth: usize,
    child: Option<&'a Node>,
}
