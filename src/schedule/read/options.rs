//! The AST options of a band: `separate`, `atomic`, `unroll` and `isolate`.

use super::Reader;
use crate::presburger::{Aff, Constraint, Result, Set, Tuple, UnionSet};
use crate::schedule::invalid;
use crate::tree::Layout;

/// A stretch of one member that gets loops of its own.
#[derive(Clone)]
pub(super) struct Range {
    /// Over the members up to this one, or nothing for all.
    pub times: Option<Set>,
    pub layout: Layout,
    pub is_isolated: bool,
}

pub(super) struct Options {
    /// For each member, the one range that it has outside the isolated part.
    whole: Vec<Range>,
    /// For each member, the ranges before, in and after the isolated part, if there is one.
    isolated: Vec<[Range; 3]>,
}

impl Options {
    pub fn new(
        options: Option<&UnionSet>,
        depth: usize,
        n_members: usize,
        reader: &Reader,
    ) -> Result<Options> {
        let budget = reader.budget;
        let (mut outside, mut inside) =
            (vec![Layout::Default; n_members], vec![Layout::Default; n_members]);
        let mut isolate = None;
        for set in options.iter().flat_map(|options| options.sets()) {
            let (tuple, layouts) = match set.tuple().unwrapped() {
                _ if set.tuple().name() == Some("isolate") && set.n_dims() == depth + n_members => {
                    isolate = Some(reader.plain(set)?.remove_divs(budget)?.simple_hull(budget)?);
                    continue;
                }
                Some((scope, tuple)) if scope.name() == Some("isolate") => (tuple, &mut inside),
                _ => (set.tuple(), &mut outside),
            };
            let Some(layout) = layout_of(tuple).filter(|_| set.n_dims() == 1) else {
                return Err(invalid(format!(
                    "{set} is no option for a band of {n_members} members under {depth} others"
                )));
            };
            for (k, own) in layouts.iter_mut().enumerate() {
                if !set.fix_dim(0, k as i64)?.is_empty(budget)? {
                    *own = layout;
                }
            }
        }

        let range = |times, layout, is_isolated| Range { times, layout, is_isolated };
        let mut isolated = Vec::new();
        for k in 0..n_members {
            let Some(isolate) = &isolate else { break };
            let last = depth + k;
            // It must be convex, so that nothing else lies between two of its points.
            let core = isolate.project_out(last + 1, n_members - k - 1, budget)?;
            let core = core.remove_divs(budget)?.simple_hull(budget)?;
            let earlier = [Constraint::lt(Aff::dim(last), Aff::dim(last + 1))];
            let before =
                core.insert_dims(last, 1)?.constrain(&earlier)?.project_out(last + 1, 1, budget)?;
            let after = before.union(&core)?.coalesce(budget)?.complement(budget)?;
            isolated.push([
                range(Some(before.subtract(&core, budget)?), outside[k], false),
                range(Some(core), inside[k], true),
                range(Some(after), outside[k], false),
            ]);
        }
        let whole = outside.into_iter().map(|layout| range(None, layout, false)).collect();
        Ok(Options { whole, isolated })
    }

    pub fn isolates(&self) -> bool {
        !self.isolated.is_empty()
    }

    /// The ranges of member `k`, in order.
    pub fn ranges(&self, k: usize, may_isolate: bool) -> &[Range] {
        match self.isolated.get(k) {
            Some(ranges) if may_isolate => ranges,
            _ => &self.whole[k..=k],
        }
    }
}

fn layout_of(tuple: &Tuple) -> Option<Layout> {
    match tuple.name()? {
        "separate" => Some(Layout::Separate),
        "atomic" => Some(Layout::Atomic),
        "unroll" => Some(Layout::Unroll),
        _ => None,
    }
}
