//! Walking a schedule tree, and changing it at one place.

use std::sync::Arc;

use super::{AstLoopType, Schedule, invalid};
use crate::presburger::{Aff, Budget, Error, Result, Set, UnionMap, UnionSet};
use crate::scan::MAX_PATH;
use crate::tree::{Band, Member, Tree};

/// A place in a [`Schedule`].
///
/// A change gives the same place in a new tree, which [`into_schedule`](Self::into_schedule) takes
/// out. No change is checked for legality: [`Accesses::check`](super::Accesses::check) does that.
/// A change that does not suit the node, such as tiling a leaf, is an error.
///
/// ```
/// use polylift::presburger::Budget;
/// use polylift::schedule::{NodeKind, Schedule};
///
/// let budget = &Budget::default();
/// let nest = Schedule::from_map(&"{ S[i, j] -> [i, j] : 0 <= i, j < 99 }".parse()?, budget)?;
/// let points = nest.root().band_tile(&[8, 8])?.child(0)?;
/// let marked = points.band_permute(&[1, 0])?.insert_mark("kernel")?;
/// assert_eq!((marked.kind(), marked.schedule_depth()), (NodeKind::Mark, 2));
///
/// let times = "{ S[i, j] -> [floor(i/8), floor(j/8), j, i] : 0 <= i, j < 99 }".parse()?;
/// assert!(marked.schedule().map(budget)?.is_equal(&times, budget)?);
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Node {
    schedule: Arc<Schedule>,
    /// The child that is taken at each node above it.
    path: Vec<usize>,
}

/// What a [`Node`] does. isl's filters are the [`domain`](Node::domain)s of a sequence's children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NodeKind {
    /// It runs instances in the lexicographic order of its members' values.
    Band,
    /// It runs its children one after another.
    Sequence,
    /// It only carries a text, which reappears in the generated code.
    Mark,
    /// It orders nothing.
    Leaf,
}

/// Walking.
impl Node {
    pub(super) fn root(schedule: Schedule) -> Node {
        Node { schedule: Arc::new(schedule), path: Vec::new() }
    }

    /// The nodes from the root down to this one.
    fn descent(&self) -> Vec<&Tree> {
        let mut trees = vec![&self.schedule.tree];
        self.path.iter().for_each(|&k| trees.push(trees[trees.len() - 1].children()[k]));
        trees
    }

    fn tree(&self) -> &Tree {
        self.descent()[self.path.len()]
    }

    /// The parts that reach it.
    fn parts(&self) -> Vec<usize> {
        let filter =
            self.descent().into_iter().zip(&self.path).rev().find_map(|(tree, &k)| match tree {
                Tree::Sequence(children) => Some(children[k].0.clone()),
                _ => None,
            });
        filter.unwrap_or_else(|| (0..self.schedule.parts.len()).collect())
    }

    fn outer_members(&self) -> Vec<&Member> {
        self.descent().into_iter().take(self.path.len()).flat_map(members).collect()
    }

    /// The whole tree.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// The whole tree, as a value of its own.
    pub fn into_schedule(self) -> Schedule {
        Arc::unwrap_or_clone(self.schedule)
    }

    /// What it does.
    pub fn kind(&self) -> NodeKind {
        match self.tree() {
            Tree::Band(..) => NodeKind::Band,
            Tree::Sequence(_) => NodeKind::Sequence,
            Tree::Mark(..) => NodeKind::Mark,
            Tree::Leaf => NodeKind::Leaf,
        }
    }

    /// The number of its children. A band and a mark have one.
    pub fn n_children(&self) -> usize {
        self.tree().children().len()
    }

    /// The child at a position.
    pub fn child(&self, position: usize) -> Result<Node> {
        let count = self.n_children();
        let child = self.children().nth(position);
        child
            .ok_or_else(|| invalid(format!("a node with {count} children has no child {position}")))
    }

    /// Its children, in order.
    pub fn children(&self) -> impl ExactSizeIterator<Item = Node> {
        (0..self.n_children())
            .map(|k| Node { path: [&self.path[..], &[k]].concat(), ..self.clone() })
    }

    /// The node above it, unless it is the root.
    pub fn parent(&self) -> Option<Node> {
        self.path.split_last().map(|(_, path)| Node { path: path.to_vec(), ..self.clone() })
    }

    /// `{ Statement[] }`: the instances that reach it.
    pub fn domain(&self, budget: &Budget) -> Result<UnionSet> {
        let sets = self.parts().into_iter().map(|s| self.schedule.parts[s].instances(budget));
        Ok(sets.collect::<Result<UnionSet>>()?.align_params(self.schedule.parameters()))
    }

    /// The number of members above it.
    pub fn schedule_depth(&self) -> usize {
        self.outer_members().len()
    }

    /// `{ Statement[] -> [outer members] }`, for the instances that reach it.
    pub fn prefix_schedule(&self, budget: &Budget) -> Result<UnionMap> {
        self.values_of(&self.outer_members(), budget)
    }

    fn values_of(&self, members: &[&Member], budget: &Budget) -> Result<UnionMap> {
        let values = |s| members.iter().map(|member| member.value(s)).collect();
        self.schedule.relation(self.parts(), values, budget)
    }

    /// The text of a mark.
    pub fn mark_id(&self) -> Option<&str> {
        match self.tree() {
            Tree::Mark(mark, _) => Some(&self.schedule.marks[*mark]),
            _ => None,
        }
    }

    /// The number of a band's members, and 0 for any other node.
    pub fn band_n_member(&self) -> usize {
        members(self.tree()).len()
    }

    /// Whether it is a band whose members may be permuted, and so tiled.
    pub fn band_permutable(&self) -> bool {
        matches!(self.tree(), Tree::Band(band, _) if band.permutable)
    }

    /// Whether it is a band that has this member, and the member's iterations may run at once.
    pub fn band_member_coincident(&self, member: usize) -> bool {
        members(self.tree()).get(member).is_some_and(|own| own.coincident)
    }

    /// `{ Statement[] -> [members] }` of a band.
    pub fn band_partial_schedule(&self, budget: &Budget) -> Result<UnionMap> {
        self.values_of(&Vec::from_iter(&self.band()?.0.members), budget)
    }

    /// Replaces each node of its subtree, children first, by what `change` makes of it. That must
    /// be a node at the same place.
    pub fn map_descendant_bottom_up(
        &self,
        mut change: impl FnMut(Node) -> Result<Node>,
    ) -> Result<Node> {
        self.bottom_up(&mut change)
    }

    fn bottom_up(&self, change: &mut dyn FnMut(Node) -> Result<Node>) -> Result<Node> {
        let mut node = self.clone();
        for position in 0..self.n_children() {
            node.schedule = node.child(position)?.bottom_up(change)?.schedule;
        }
        let changed = change(node)?;
        match changed.path == self.path {
            true => Ok(changed),
            false => Err(invalid("a change must give the node at the place that it was given")),
        }
    }
}

/// Changing a band.
impl Node {
    fn band(&self) -> Result<(Band, Tree)> {
        match self.tree() {
            Tree::Band(band, child) => Ok((band.clone(), (**child).clone())),
            _ => Err(self.is_no("band")),
        }
    }

    fn is_no(&self, wanted: &str) -> Error {
        invalid(format!("the node is a {:?}, and no {wanted}", self.kind()).to_lowercase())
    }

    /// The band after `change`, if it has the members at `positions`.
    fn with_band(&self, positions: &[usize], change: impl FnOnce(&mut Band)) -> Result<Node> {
        let (mut band, child) = self.band()?;
        if let Some(position) = positions.iter().find(|&&k| k >= band.members.len()) {
            return Err(invalid(format!(
                "a band of {} members has no member {position}",
                band.members.len()
            )));
        }
        change(&mut band);
        self.replaced(Tree::Band(band, Box::new(child)))
    }

    /// Puts a band over tiles of these sizes, one for each member, in its place. The members of
    /// that are `floor(member / size)`, and this band lies below it unchanged.
    pub fn band_tile(&self, sizes: &[i64]) -> Result<Node> {
        let (mut tiles, _) = self.band()?;
        if sizes.len() != tiles.members.len() || sizes.iter().any(|&size| size < 1) {
            let count = tiles.members.len();
            return Err(invalid(format!(
                "a band of {count} members needs {count} sizes of at least 1, not {sizes:?}"
            )));
        }
        for (member, &size) in tiles.members.iter_mut().zip(sizes) {
            member.values.iter_mut().for_each(|value| *value = value.floor(&size.into()));
            member.layout = AstLoopType::Default;
        }
        self.replaced(Tree::Band(tiles, Box::new(self.tree().clone())))
    }

    /// Moves the members from `position` on into a band below. Each of the two keeps at least one.
    pub fn band_split(&self, position: usize) -> Result<Node> {
        let (mut band, child) = self.band()?;
        if !(1..band.members.len()).contains(&position) {
            return Err(invalid(format!(
                "a band of {} members cannot be split at {position}",
                band.members.len()
            )));
        }
        let inner = Tree::band(band.members.split_off(position), band.permutable, child);
        self.replaced(Tree::Band(band, Box::new(inner)))
    }

    /// Makes member `order[k]` the member `k`.
    pub fn band_permute(&self, order: &[usize]) -> Result<Node> {
        let count = self.band()?.0.members.len();
        if order.len() != count || !(0..count).all(|member| order.contains(&member)) {
            return Err(invalid(format!("{order:?} is not an order of {count} members")));
        }
        self.with_band(order, |band| {
            band.members = order.iter().map(|&k| band.members[k].clone()).collect()
        })
    }

    /// Adds `factor` times the member `by` to another `member`. On tiles, that gives wavefronts.
    pub fn band_skew(&self, member: usize, by: usize, factor: i64) -> Result<Node> {
        if member == by {
            return Err(invalid("a member cannot be skewed by itself"));
        }
        self.with_band(&[member, by], |band| {
            let (own, other) = (band.members[member].clone(), &band.members[by]);
            let values =
                self.parts().into_iter().map(|s| (s, own.value(s) + other.value(s) * factor));
            let coincident = own.coincident && other.coincident;
            band.permutable &= factor >= 0 || other.coincident;
            band.members[member] = Member { coincident, layout: own.layout, ..Member::new(values) };
        })
    }

    /// Adds `{ Statement[] -> [offsets] }` to the members, for the statements that it names. The
    /// band then no longer claims to be permutable or coincident.
    pub fn band_shift(&self, offsets: &UnionMap, budget: &Budget) -> Result<Node> {
        let (mut band, child) = self.band()?;
        let is_named = |&s: &usize| {
            offsets.maps().any(|map| *map.domain_tuple() == self.schedule.parts[s].tuple)
        };
        let parts = Vec::from_iter(self.parts().into_iter().filter(is_named));
        let (node, shifts) = self.with_members(&parts, (offsets, band.members.len()), budget)?;
        for (member, shift) in band.members.iter_mut().zip(shifts) {
            member.values =
                (0..self.schedule.parts.len()).map(|s| member.value(s) + shift.value(s)).collect();
            member.coincident = false;
        }
        node.replaced(Tree::band(band.members, false, child))
    }

    /// Says whether the members may be permuted.
    pub fn band_set_permutable(&self, permutable: bool) -> Result<Node> {
        self.with_band(&[], |band| band.permutable = permutable)
    }

    /// Says whether a member's iterations may run at once. The checker holds a tree to that.
    pub fn band_member_set_coincident(&self, member: usize, coincident: bool) -> Result<Node> {
        self.with_band(&[member], |band| band.members[member].coincident = coincident)
    }

    /// Chooses how a member's range is cut into loops, which does not change the order.
    pub fn band_member_set_ast_loop_type(
        &self,
        member: usize,
        loop_type: AstLoopType,
    ) -> Result<Node> {
        self.with_band(&[member], |band| band.members[member].layout = loop_type)
    }
}

/// Adding and removing nodes.
impl Node {
    /// The same place with `tree` in it.
    fn replaced(&self, tree: Tree) -> Result<Node> {
        if self.path.len() + height(&tree) > MAX_PATH {
            return Err(invalid(format!("a tree may be at most {MAX_PATH} nodes deep")));
        }
        let mut node = self.clone();
        let root = &mut Arc::make_mut(&mut node.schedule).tree;
        *self.path.iter().fold(root, |own, &k| own.children_mut().swap_remove(k)) = tree;
        Ok(node)
    }

    /// Members that have the outputs of `times` for `parts`, and the tree in which they can stand.
    fn with_members(
        &self,
        parts: &[usize],
        (times, count): (&UnionMap, usize),
        budget: &Budget,
    ) -> Result<(Node, Vec<Member>)> {
        let (mut node, mut values) = (self.clone(), Vec::<(usize, Vec<Aff>)>::new());
        let schedule = Arc::make_mut(&mut node.schedule);
        schedule.add_params(times.parameters());
        for &s in parts {
            let (part, own) = schedule.parts[s].timed((times, count), &schedule.context, budget)?;
            schedule.parts[s] = part;
            values.push((s, own));
        }
        let member = |k: usize| Member::new(values.iter().map(|(s, own)| (*s, own[k].clone())));
        Ok((node, (0..count).map(member).collect()))
    }

    /// Puts a band above it. `{ Statement[] -> [members] }` must give each instance that reaches
    /// the node a time, and an instance runs at each of its times.
    pub fn insert_partial_schedule(&self, times: &UnionMap, budget: &Budget) -> Result<Node> {
        let count = times.maps().next().map_or(0, |map| map.n_out());
        let (node, members) = self.with_members(&self.parts(), (times, count), budget)?;
        node.replaced(Tree::band(members, false, self.tree().clone()))
    }

    /// Puts a mark above it.
    pub fn insert_mark(&self, id: impl Into<String>) -> Result<Node> {
        let mut node =
            self.replaced(Tree::Mark(self.schedule.marks.len(), Box::new(self.tree().clone())))?;
        Arc::make_mut(&mut node.schedule).marks.push(id.into());
        Ok(node)
    }

    /// Puts a sequence in its place, which runs its subtree once for each filter in turn: that is
    /// distribution, or splitting a statement. Each instance that reaches it must be in one filter.
    pub fn insert_sequence(&self, filters: &[UnionSet], budget: &Budget) -> Result<Node> {
        let (mut node, reaching) = (self.clone(), self.parts());
        let schedule = Arc::make_mut(&mut node.schedule);
        filters.iter().for_each(|filter| schedule.add_params(filter.parameters()));
        let is_empty =
            |set: &Set| set.intersect_params(&schedule.context, budget)?.is_empty(budget);
        let (mut parts, mut parents) = (Vec::new(), Vec::new());
        let mut children = vec![Vec::new(); filters.len()];
        for (s, part) in schedule.parts.iter().enumerate() {
            if !reaching.contains(&s) {
                parts.push(part.clone());
                parents.push(s);
                continue;
            }
            let mut rest = part.points.clone();
            for (filter, child) in filters.iter().zip(&mut children) {
                let Some(set) = filter.get(&part.tuple) else { continue };
                let points = part.within(set, budget)?;
                if !is_empty(&points.subtract(&rest, budget)?)? {
                    return Err(invalid(format!(
                        "some instances of {} are in two filters",
                        part.name()
                    )));
                }
                rest = rest.subtract(&points, budget)?;
                if !is_empty(&points)? {
                    child.push(parts.len());
                    parts.push(part.with_points(points));
                    parents.push(s);
                }
            }
            if !is_empty(&rest)? {
                return Err(invalid(format!("some instances of {} are in no filter", part.name())));
            }
        }
        schedule.parts = parts;
        schedule.tree.renumber(&parents);
        let child = |filter: Vec<usize>| (filter.clone(), restricted(node.tree(), &filter));
        node.replaced(Tree::Sequence(children.into_iter().map(child).collect()))
    }

    /// Fuses the child of a sequence at `position` with the next. Both must be bands. The members
    /// that both have become one band, above a sequence of what is left of the two.
    ///
    /// The node is then that band if the sequence has no other child. The band does not claim to be
    /// permutable or coincident.
    pub fn sequence_fuse(&self, position: usize) -> Result<Node> {
        let Tree::Sequence(children) = self.tree() else { return Err(self.is_no("sequence")) };
        let halves = [self.child(position)?.band()?, self.child(position + 1)?.band()?];
        let count = halves.iter().map(|(band, _)| band.members.len()).min().unwrap_or(0);
        let halves = || children[position..].iter().map(|(filter, _)| filter).zip(&halves);
        let member = |k: usize| {
            Member::new(halves().flat_map(|(filter, (band, _))| {
                filter.iter().map(move |&s| (s, band.members[k].value(s)))
            }))
        };
        let inner = Tree::sequence(halves().map(|(filter, (band, child))| {
            (
                filter.clone(),
                Tree::band(band.members[count..].to_vec(), band.permutable, child.clone()),
            )
        }));
        let filter = halves().flat_map(|(filter, _)| filter.clone()).collect();
        let mut children = children.clone();
        children.splice(
            position..position + 2,
            [(filter, Tree::band((0..count).map(member).collect(), false, inner))],
        );
        self.replaced(if children.len() == 1 {
            children.remove(0).1
        } else {
            Tree::Sequence(children)
        })
    }

    /// Removes a band or a mark. Its child takes its place.
    pub fn delete(&self) -> Result<Node> {
        match self.tree() {
            Tree::Band(_, child) | Tree::Mark(_, child) => self.replaced((**child).clone()),
            _ => Err(self.is_no("band or mark")),
        }
    }
}

fn members(tree: &Tree) -> &[Member] {
    match tree {
        Tree::Band(band, _) => &band.members,
        _ => &[],
    }
}

fn height(tree: &Tree) -> usize {
    tree.children().into_iter().map(|child| 1 + height(child)).max().unwrap_or(0)
}

/// `tree` for just these parts.
fn restricted(tree: &Tree, parts: &[usize]) -> Tree {
    match tree {
        Tree::Leaf => Tree::Leaf,
        Tree::Band(band, child) => Tree::Band(band.clone(), Box::new(restricted(child, parts))),
        Tree::Mark(mark, child) => Tree::Mark(*mark, Box::new(restricted(child, parts))),
        Tree::Sequence(children) => Tree::sequence(children.iter().map(|(filter, child)| {
            let own = Vec::from_iter(filter.iter().copied().filter(|s| parts.contains(s)));
            let child = restricted(child, &own);
            (own, child)
        })),
    }
}
