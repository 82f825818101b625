//! Schedule trees: the order in which the instances of numbered statements run.
//!
//! A tree names statements by index and holds no sets, so it is cheap to build and to take apart.
//! To give parts of a statement different places, split the statement first.

mod flat;

pub(crate) use flat::Position;

use crate::ir::{Plan, Reduction, Span};
use crate::presburger::Aff;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Tree {
    /// Statements that arrive here together run in the order of their indices, and instances of
    /// one statement in the lexicographic order of its dimensions.
    #[default]
    Leaf,
    /// Instances run in the lexicographic order of the members' values.
    Band(Band, Box<Tree>),
    /// The children run one after another. Each statement that arrives is in exactly one filter.
    Sequence(Vec<(Filter, Tree)>),
    /// Something holds for one run of the subtree, and the tree's owner knows it by this index. In
    /// a region it is an array, which lives just so long.
    Mark(usize, Box<Tree>),
}

/// The indices of the statements that enter a child of a sequence.
pub(crate) type Filter = Vec<usize>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Band {
    pub members: Vec<Member>,
    /// Whether any order of the members keeps the dependences.
    pub permutable: bool,
}

/// One dimension of a band, which becomes a loop unless the outer ones determine its value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Member {
    /// By statement, over the parameters and that statement's dimensions. Zero past the end.
    pub values: Vec<Aff>,
    /// Whether no dependence that outer members leave open has a distance along this one. In and
    /// inside a loop in lockstep, lowering relies on it.
    pub coincident: bool,
    pub layout: Layout,
    /// Goes on each loop that scans this member.
    pub plan: Plan,
    /// For a `Vector` plan, the least distance of the dependences that lockstep would break.
    pub reach: Option<u8>,
    /// For a `Vector` plan, about how many iterations it has.
    pub likely_trips: Option<u32>,
    /// For a `Vector` plan on an innermost loop, the scalars whose values pass from lane to lane.
    pub passed: Vec<usize>,
    /// The updates whose terms the plan may take out of order.
    pub reductions: Vec<Reduction<Subscripts>>,
    /// A name for the counter, or empty.
    pub name: String,
    pub span: Span,
}

/// Bounds in the parameters, all of which hold, on the one subscript of an array.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Subscripts {
    pub lowers: Vec<Aff>,
    pub uppers: Vec<Aff>,
}

/// How the range of a member is cut into loops: isl's AST options. The order never depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// Statements whose ranges follow one another get their own loops and the others share one,
    /// which is cut up as by `Separate` only if it is innermost or runs in lockstep, and the
    /// pieces are few.
    #[default]
    Default,
    /// A loop for each range in which the same statements run.
    Separate,
    /// One loop for statements that overlap, with guards inside it.
    Atomic,
    /// A copy of the body for each iteration, if a constant bounds their number.
    Unroll,
}

impl Member {
    /// A member with the given value for each statement that it lists, and zero for the others.
    pub fn new(values: impl IntoIterator<Item = (usize, Aff)>) -> Member {
        let mut member = Member::default();
        for (statement, value) in values {
            if member.values.len() <= statement {
                member.values.resize(statement + 1, Aff::default());
            }
            member.values[statement] = value;
        }
        member
    }

    pub fn value(&self, statement: usize) -> Aff {
        self.values.get(statement).cloned().unwrap_or_default()
    }
}

impl Tree {
    /// A band above `child`, or just `child` if there are no members.
    pub fn band(members: Vec<Member>, permutable: bool, child: Tree) -> Tree {
        if members.is_empty() {
            return child;
        }
        let band = Band { members, permutable };
        Tree::Band(band, Box::new(child))
    }

    /// A sequence of the children that have statements, or that child if there is just one.
    pub fn sequence(children: impl IntoIterator<Item = (Filter, Tree)>) -> Tree {
        let mut children: Vec<_> =
            children.into_iter().filter(|(filter, _)| !filter.is_empty()).collect();
        match children.len() {
            0 | 1 => children.pop().map_or(Tree::Leaf, |(_, child)| child),
            _ => Tree::Sequence(children),
        }
    }

    pub fn children(&self) -> Vec<&Tree> {
        match self {
            Tree::Leaf => Vec::new(),
            Tree::Band(_, child) | Tree::Mark(_, child) => vec![child],
            Tree::Sequence(children) => children.iter().map(|(_, child)| child).collect(),
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Tree> {
        match self {
            Tree::Leaf => Vec::new(),
            Tree::Band(_, child) | Tree::Mark(_, child) => vec![child],
            Tree::Sequence(children) => children.iter_mut().map(|(_, child)| child).collect(),
        }
    }

    /// Gives each statement `s` the place that `parents[s]` has now. Every node stays.
    pub fn renumber(&mut self, parents: &[usize]) {
        match self {
            Tree::Band(band, _) => {
                for member in &mut band.members {
                    member.values = parents.iter().map(|&old| member.value(old)).collect();
                }
            }
            Tree::Sequence(children) => {
                let heirs = |&old: &usize| (0..parents.len()).filter(move |&s| parents[s] == old);
                for (filter, _) in children {
                    *filter = filter.iter().flat_map(heirs).collect();
                }
            }
            Tree::Leaf | Tree::Mark(..) => {}
        }
        self.children_mut().into_iter().for_each(|child| child.renumber(parents));
    }

    /// Calls `visit` on each member, from the outside in.
    pub fn for_each_member(&mut self, visit: &mut dyn FnMut(&mut Member)) {
        if let Tree::Band(band, _) = self {
            band.members.iter_mut().for_each(&mut *visit);
        }
        self.children_mut().into_iter().for_each(|child| child.for_each_member(visit));
    }

    /// Whether this node or one below it is a band.
    pub fn has_band(&self) -> bool {
        match self {
            Tree::Leaf => false,
            Tree::Band(..) => true,
            Tree::Sequence(children) => children.iter().any(|(_, child)| child.has_band()),
            Tree::Mark(_, child) => child.has_band(),
        }
    }
}
