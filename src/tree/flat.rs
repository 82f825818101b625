//! Between trees and flat schedules, which give each statement one vector of times.

use std::collections::BTreeMap;

use super::{Member, Tree};
use crate::presburger::{Aff, Int};

impl Tree {
    /// The nodes from this one down to the leaf that `statement` reaches, each with the position
    /// of the child that is taken.
    fn path(&self, statement: usize) -> impl Iterator<Item = (&Tree, usize)> {
        let mut next = Some(self);
        std::iter::from_fn(move || {
            let node = next.take()?;
            let mut position = 0;
            next = match node {
                Tree::Leaf => None,
                Tree::Band(_, child) | Tree::Mark(_, child) => Some(child),
                Tree::Sequence(children) => {
                    position = children.iter().position(|c| c.0.contains(&statement))?;
                    Some(&children[position].1)
                }
            };
            Some((node, position))
        })
    }

    /// The members around `statement`, outermost first.
    pub fn members(&self, statement: usize) -> impl Iterator<Item = &Member> {
        self.path(statement).flat_map(|(node, _)| match node {
            Tree::Band(band, _) => band.members.as_slice(),
            _ => &[],
        })
    }

    /// For each row of the time of `statement` but the leaf's, its member unless it is a sequence.
    #[cfg(feature = "formats")]
    pub fn rows(&self, statement: usize) -> impl Iterator<Item = Option<&Member>> {
        self.path(statement).flat_map(|(node, _)| match node {
            Tree::Band(band, _) => band.members.iter().map(Some).collect(),
            Tree::Sequence(_) => vec![None],
            Tree::Leaf | Tree::Mark(..) => Vec::new(),
        })
    }

    /// The arrays that are declared around `statement`, innermost first, each with the number of
    /// rows of its time that lie above the declaration.
    pub fn locals(&self, statement: usize) -> Vec<(usize, usize)> {
        let (mut locals, mut rows) = (Vec::new(), 0);
        for (node, _) in self.path(statement) {
            match node {
                Tree::Band(band, _) => rows += band.members.len(),
                Tree::Mark(array, _) => locals.insert(0, (*array, rows)),
                Tree::Sequence(_) | Tree::Leaf => rows += 1,
            }
        }
        locals
    }

    /// The time of `statement`: a value for each member and a position for each sequence on its
    /// path, then its index.
    pub fn flat_schedule(&self, statement: usize) -> Vec<Aff> {
        let mut time = Vec::new();
        for (node, position) in self.path(statement) {
            match node {
                Tree::Leaf => time.push(Aff::constant(statement)),
                Tree::Band(band, _) => time.extend(band.members.iter().map(|m| m.value(statement))),
                Tree::Sequence(_) => time.push(Aff::constant(position)),
                Tree::Mark(..) => {}
            }
        }
        time
    }

    /// The times of the statements `0..count`, padded with zeros to one length.
    pub fn flat_schedules(&self, count: usize) -> Vec<Vec<Aff>> {
        let mut times: Vec<_> = (0..count).map(|s| self.flat_schedule(s)).collect();
        let length = times.iter().map(Vec::len).max().unwrap_or(0);
        for time in &mut times {
            time.resize(length, Aff::default());
        }
        times
    }

    /// The tree with the order of `times`, which has one vector for each statement. A position at
    /// which all statements of a subtree are constant becomes a sequence, and any other a member.
    pub fn from_flat(times: &[Vec<Aff>]) -> Tree {
        Tree::from_described(times, &mut |_, _| Position::default())
    }

    /// The same, with what `describe` adds at each position of a subtree with these statements.
    pub fn from_described(times: &[Vec<Aff>], describe: &mut Describe) -> Tree {
        from_position(times, &Vec::from_iter(0..times.len()), 0, describe)
    }
}

/// What a flat schedule does not say about one of its positions.
#[derive(Default)]
pub(crate) struct Position {
    /// The marks above it, outermost first.
    pub marks: Vec<usize>,
    /// It is this member, with the position's values, even if those are constants.
    pub member: Option<Member>,
}

type Describe<'a> = dyn FnMut(&[usize], usize) -> Position + 'a;

fn from_position(
    times: &[Vec<Aff>],
    statements: &[usize],
    position: usize,
    describe: &mut Describe,
) -> Tree {
    let Position { marks, member } = describe(statements, position);
    let values =
        statements.iter().map(|&s| (s, times[s].get(position).cloned().unwrap_or_default()));
    let mut below = |statements: &[usize]| from_position(times, statements, position + 1, describe);
    let tree = match by_constant(values.clone()).filter(|_| member.is_none()) {
        _ if statements.iter().all(|&s| times[s].len() <= position) => Tree::Leaf,
        Some(groups) => {
            Tree::sequence(groups.into_values().map(|group| (group.clone(), below(&group))))
        }
        None => {
            let member =
                Member { values: Member::new(values).values, ..member.unwrap_or_default() };
            match below(statements) {
                Tree::Band(inner, child) => {
                    Tree::band([vec![member], inner.members].concat(), false, *child)
                }
                child => Tree::band(vec![member], false, child),
            }
        }
    };
    marks.into_iter().rev().fold(tree, |tree, mark| Tree::Mark(mark, Box::new(tree)))
}

/// The statements that have each value, if all values are constants.
fn by_constant(values: impl Iterator<Item = (usize, Aff)>) -> Option<BTreeMap<Int, Vec<usize>>> {
    let mut groups = BTreeMap::<Int, Vec<usize>>::new();
    for (statement, value) in values {
        let constant = value.as_constant()?.clone();
        groups.entry(constant).or_default().push(statement);
    }
    Some(groups)
}
