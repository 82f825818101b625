//! What both formats write about loops that have been planned.

use super::words;
use crate::ir::{Partial, Plan};
use crate::presburger::{Aff, Result, Set, Tuple, is_keyword};
use crate::schedule::aff_text;
use crate::scop::{Scop, Statement};
use crate::transform::Basis;
use crate::tree::{Member, Tree};

/// A region's new statements and their loops.
pub(crate) struct Planned<'a> {
    pub basis: Basis,
    /// `{ : }`: the parameters for which they run.
    pub context: Set,
    pub scop: &'a Scop,
    pub tree: &'a Tree,
}

/// What the name of a file's statement says that it is.
pub(super) enum Role {
    /// `S3` or `S3_x`: instances of that statement of the model.
    Piece(usize),
    /// `Copy` or `Copy_x`: it writes the value that it reads.
    Copy,
}

impl Role {
    /// With the text after the `_`.
    pub fn of(name: &str) -> Option<(Role, &str)> {
        match name.split_once('_').unwrap_or((name, "")) {
            ("Copy", suffix) => Some((Role::Copy, suffix)),
            (stem, suffix) => Some((Role::Piece(stem.strip_prefix('S')?.parse().ok()?), suffix)),
        }
    }
}

impl Planned<'_> {
    /// The statements' domains, under names that give their roles.
    pub(super) fn domains(&self) -> Result<Vec<Set>> {
        let source = |own: &Statement| own.origin.as_ref().map(|origin| origin.statement.index());
        let named = |(s, statement): (usize, &Statement)| {
            let extra =
                statement.origin.as_ref().map_or(0, |origin| statement.depth() - origin.dims.len());
            let pieces =
                self.scop.statements.iter().filter(|other| source(other) == source(statement));
            let name = match source(statement) {
                Some(o) if extra == 0 && pieces.count() == 1 => format!("S{o}"),
                Some(o) => format!("S{o}_{s}"),
                None => format!(
                    "Copy_{}",
                    self.scop.statements[..s].iter().filter(|own| own.origin.is_none()).count()
                ),
            };
            let tuple = Tuple::named(&name, statement.depth())
                .with_dim_names(self.dim_names(statement, extra));
            statement.domain.align_params(&self.scop.params).with_tuple(tuple)
        };
        self.scop.statements.iter().enumerate().map(named).collect()
    }

    /// The names of a statement's loops, of which the first `extra` number its copies.
    fn dim_names(&self, statement: &Statement, extra: usize) -> Vec<String> {
        let mut names = Vec::<String>::new();
        for (dim, id) in statement.loops.iter().enumerate() {
            let own = &self.scop.loops[id.index()].name;
            let is_plain = own.starts_with(|c: char| c.is_ascii_alphabetic())
                && own.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let mut name = if is_plain { own.clone() } else { format!("i{dim}") };
            let is_cut = statement.loops[dim + 1..]
                .iter()
                .any(|id| self.scop.loops[id.index()].name == name);
            name += if dim < extra && is_cut { "_tile" } else { "" };
            while names.contains(&name)
                || self.scop.params.position(&name).is_some()
                || is_keyword(&name)
            {
                name.push('_');
            }
            names.push(name);
        }
        names
    }

    /// `{ Statement[] -> to[outputs] }`, with each expression as it stands.
    pub(super) fn function(&self, domain: &Set, to: &str, outputs: &[Aff]) -> String {
        let (tuple, params) = (domain.tuple(), &self.scop.params);
        let dims = Vec::from_iter((0..tuple.len()).filter_map(|dim| tuple.dim_name(dim)));
        let is_used = |k: &usize| outputs.iter().any(|own| own.involves_param(*k));
        let used = Vec::from_iter((0..params.len()).filter(is_used).map(|k| params.name(k)));
        let prefix =
            if used.is_empty() { String::new() } else { format!("[{}] -> ", used.join(", ")) };
        let outputs = Vec::from_iter(outputs.iter().map(|own| aff_text(own, params, &dims)));
        let name = tuple.name().unwrap_or_default();
        format!("{prefix}{{ {name}[{}] -> {to}[{}] }}", dims.join(", "), outputs.join(", "))
    }

    /// A member's name and plan. What an import works out for itself follows as a comment.
    pub(super) fn describe(
        &self,
        member: &Member,
        says_coincident: bool,
        domains: &[Set],
    ) -> String {
        let mut text = words::describe(member, self.scop);
        if says_coincident {
            text += if text.contains(':') { ", coincident" } else { ": coincident" };
        }
        let mut notes = Vec::from_iter(
            matches!(member.plan, Plan::Diagonal(_)).then(|| "along diagonals".to_owned()),
        );
        notes.extend(member.reductions.iter().map(|listed| {
            let how = match listed.partial {
                Partial::Joined => "at once",
                Partial::Delayed => "at the end",
                Partial::Copied(_) => "from copies",
            };
            format!(
                "joins {} {how}",
                domains[listed.statement as usize].tuple().name().unwrap_or_default()
            )
        }));
        if notes.is_empty() { text } else { format!("{text} ({})", notes.join(", ")) }
    }

    pub(super) fn used_arrays(&self) -> impl Iterator<Item = usize> {
        let accesses = || self.scop.statements.iter().flat_map(|statement| &statement.accesses);
        (0..self.scop.arrays.len())
            .filter(move |&array| accesses().any(|own| own.array.index() == array))
    }
}
