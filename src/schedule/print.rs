//! Trees in the YAML form that isl reads and writes.
//!
//! isl's members are functions. So the parts of a statement that runs an instance several times
//! are printed as statements of their own, which an expansion at their leaf turns back into it.

use std::fmt::{self, Write};

use super::Schedule;
use super::part::dims;
use crate::presburger::{Aff, Budget, Params, Result, Set, Term, Tuple};
use crate::scan::Part;
use crate::tree::{Band, Layout, Tree};

impl fmt::Display for Schedule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Sets only make the text shorter, so it is right even if the budget runs out.
        let budget = &Budget::default();
        let plain = self.without_determined_dims(budget);
        let schedule = plain.as_ref().unwrap_or(self);
        let mut shown = Vec::<Part>::new();
        for s in 0..schedule.parts.len() {
            shown.push(schedule.shown(s, &shown, budget));
        }
        Printer { out, schedule, shown, budget }.root()
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl Schedule {
    /// Part `s` as a plain part, under a name of its own if its statement has copies.
    fn shown(&self, s: usize, earlier: &[Part], budget: &Budget) -> Part {
        let part = &self.parts[s];
        let family = Vec::from_iter(self.parts.iter().filter(|other| other.tuple == part.tuple));
        let is_apart =
            |a: &Part, b: &Part| a.instances(budget)?.is_disjoint(&b.instances(budget)?, budget);
        let is_alone = |(k, own): (usize, &&Part)| {
            own.is_plain() && family[..k].iter().all(|other| is_apart(own, other) == Ok(true))
        };
        let mut tuple = part.tuple.clone();
        if !family.iter().enumerate().all(is_alone) {
            let mut name = format!("{}_{s}", tuple.name().unwrap_or_default());
            while self.parts.iter().chain(earlier).any(|other| other.tuple.name() == Some(&name)) {
                name.push('_');
            }
            tuple = Tuple::named(&name, part.points.n_dims());
        }
        let mut names = Vec::<String>::new();
        for k in 0..tuple.len() {
            let mut name = part.tuple.dim_name(k).map_or_else(|| format!("i{k}"), String::from);
            while names.contains(&name) || self.parameters().position(&name).is_some() {
                name.push('_');
            }
            names.push(name);
        }
        Part::whole(
            &part.points.with_tuple(tuple.with_dim_names(names)).expect("the length is the same"),
        )
    }
}

struct Printer<'a, 'f> {
    out: &'a mut fmt::Formatter<'f>,
    schedule: &'a Schedule,
    shown: Vec<Part>,
    budget: &'a Budget,
}

/// What stands between the braces of a set or a relation.
fn inside(literal: impl ToString) -> String {
    let text = literal.to_string();
    let inner = text.split_once('{').and_then(|(_, rest)| rest.rsplit_once('}'));
    inner.map_or("", |(inner, _)| inner.trim()).into()
}

fn braced(entries: impl IntoIterator<Item = String>) -> String {
    let mut entries = Vec::from_iter(entries.into_iter().filter(|entry| !entry.is_empty()));
    entries.dedup();
    if entries.is_empty() { "{ }".into() } else { format!("{{ {} }}", entries.join("; ")) }
}

impl Printer<'_, '_> {
    fn root(&mut self) -> fmt::Result {
        let (prefix, all) = (self.prefix(), Vec::from_iter(0..self.shown.len()));
        let sets = self.shown.iter().map(|part| inside(&part.points));
        writeln!(self.out, "domain: \"{prefix}{}\"", braced(sets))?;
        let context = &self.schedule.context;
        if context.is_obviously_universe() {
            return self.child(&self.schedule.tree, &all, 0);
        }
        let context = context.with_tuple(Tuple::anonymous(0)).expect("a context has no dimensions");
        writeln!(self.out, "child:\n  context: \"{context}\"")?;
        self.child(&self.schedule.tree, &all, 2)
    }

    /// Whether it is a leaf that needs no expansion.
    fn is_silent(&self, tree: &Tree, parts: &[usize]) -> bool {
        let is_copy = |&s: &usize| self.shown[s].tuple != self.schedule.parts[s].tuple;
        *tree == Tree::Leaf && !parts.iter().any(is_copy)
    }

    fn child(&mut self, tree: &Tree, parts: &[usize], indent: usize) -> fmt::Result {
        if self.is_silent(tree, parts) {
            return Ok(());
        }
        if *tree == Tree::Leaf && parts.len() > 1 {
            let each = Tree::sequence(parts.iter().map(|&s| (vec![s], Tree::Leaf)));
            return self.child(&each, parts, indent);
        }
        writeln!(self.out, "{:indent$}child:", "")?;
        let (indent, margin) = (indent + 2, " ".repeat(indent + 2));
        match tree {
            Tree::Leaf => {
                let (copy, tuple) = (&self.shown[parts[0]], &self.schedule.parts[parts[0]].tuple);
                let instances = copy.function(tuple.clone(), &dims(0..tuple.len()));
                let instances =
                    instances.expect("a part starts with the dimensions of its instance");
                writeln!(
                    self.out,
                    "{margin}contraction: \"{{ }}\"\n{margin}expansion: \"{instances}\""
                )
            }
            Tree::Band(band, child) => {
                self.band(band, parts, &margin)?;
                self.child(child, parts, indent)
            }
            Tree::Mark(mark, child) => {
                let text = self.schedule.marks[*mark].replace('\\', "\\\\").replace('"', "\\\"");
                writeln!(
                    self.out,
                    "{margin}mark: \"{}\"",
                    text.replace('\n', "\\n").replace('\r', "\\r")
                )?;
                match self.is_silent(child, parts) {
                    // isl reads no mark without a child.
                    true => writeln!(self.out, "{margin}child: leaf"),
                    false => self.child(child, parts, indent),
                }
            }
            Tree::Sequence(children) if children.is_empty() => {
                writeln!(self.out, "{margin}sequence: []")
            }
            Tree::Sequence(children) => {
                writeln!(self.out, "{margin}sequence:")?;
                children.iter().try_for_each(|(filter, child)| {
                    writeln!(self.out, "{margin}- filter: \"{}\"", self.filter(filter, parts))?;
                    self.child(child, filter, indent + 2)
                })
            }
        }
    }

    /// Those of `parts` that are printed under the same tuple as `s`.
    fn family(&self, s: usize, parts: &[usize]) -> Vec<usize> {
        parts.iter().copied().filter(|&t| self.shown[t].tuple == self.shown[s].tuple).collect()
    }

    /// What tells the instances of `s` from those of the others in its `family`.
    fn condition(&self, s: usize, family: &[usize]) -> Set {
        let own = &self.shown[s].points;
        let gist = || -> Result<Set> {
            let all =
                family.iter().try_fold(own.clone(), |all, &t| all.union(&self.shown[t].points))?;
            own.gist(&all.coalesce(self.budget)?, self.budget)
        };
        gist().unwrap_or_else(|_| own.clone())
    }

    fn filter(&self, filter: &[usize], arriving: &[usize]) -> String {
        let is_whole = |&s: &usize| self.family(s, arriving).iter().all(|t| filter.contains(t));
        let entries = filter.iter().map(|s| match is_whole(s) {
            true => tuple_text(&self.shown[*s].tuple, &self.names(*s)),
            false => inside(self.condition(*s, &self.family(*s, arriving))),
        });
        let prefix = if filter.iter().all(is_whole) { String::new() } else { self.prefix() };
        prefix + &braced(entries)
    }

    fn band(&mut self, band: &Band, parts: &[usize], margin: &str) -> fmt::Result {
        let (mut members, mut options) = (Vec::new(), Vec::new());
        for (k, member) in band.members.iter().enumerate() {
            let entry = |&s: &usize| {
                let (part, value, family) =
                    (&self.shown[s], member.value(s), self.family(s, parts));
                if family.iter().all(|&t| member.value(t) == value) {
                    let (names, params) = (self.names(s), self.schedule.parameters());
                    let tuple = tuple_text(&part.tuple, &names);
                    return format!("{tuple} -> [({})]", aff_text(&value, params, &names));
                }
                let function = part.function(Tuple::anonymous(1), &[value]);
                let piece = function.and_then(|own| {
                    own.intersect_domain(&self.condition(s, &family), &Budget::unlimited())
                });
                inside(piece.expect("a member fits its part"))
            };
            members.push(braced(parts.iter().map(entry)));
            if member.layout != Layout::Default {
                options.push(format!("{:?}[{k}]", member.layout).to_lowercase());
            }
        }
        writeln!(self.out, "{margin}schedule: \"{}[{}]\"", self.prefix(), members.join(", "))?;
        if band.permutable {
            writeln!(self.out, "{margin}permutable: 1")?;
        }
        if band.members.iter().any(|member| member.coincident) {
            let flags = band.members.iter().map(|m| if m.coincident { "1" } else { "0" });
            writeln!(self.out, "{margin}coincident: [ {} ]", Vec::from_iter(flags).join(", "))?;
        }
        if !options.is_empty() {
            writeln!(self.out, "{margin}options: \"{}\"", braced(options))?;
        }
        Ok(())
    }

    fn prefix(&self) -> String {
        match Vec::from_iter(self.schedule.parameters().iter()).join(", ") {
            names if names.is_empty() => names,
            names => format!("[{names}] -> "),
        }
    }

    fn names(&self, s: usize) -> Vec<&str> {
        let tuple = &self.shown[s].tuple;
        (0..tuple.len()).filter_map(|k| tuple.dim_name(k)).collect()
    }
}

fn tuple_text(tuple: &Tuple, names: &[&str]) -> String {
    let entries = match tuple.unwrapped() {
        None => names.join(", "),
        Some((from, to)) => {
            let (first, rest) = names.split_at(from.len());
            format!("{} -> {}", tuple_text(from, first), tuple_text(to, rest))
        }
    };
    format!("{}[{entries}]", tuple.name().unwrap_or_default())
}

/// An expression in isl's notation, with these names.
pub(crate) fn aff_text(aff: &Aff, params: &Params, dims: &[&str]) -> String {
    let mut text = String::new();
    let terms = aff.terms().iter().map(|(term, factor)| (Some(term), factor));
    let shows_constant = aff.terms().is_empty() || !aff.constant_term().is_zero();
    for (term, factor) in terms.chain(shows_constant.then_some((None, aff.constant_term()))) {
        text += match (text.is_empty(), factor.is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        let name = term.map(|term| match term {
            Term::Param(k) => params.name(*k).into(),
            Term::Dim(k) => dims[*k].into(),
            Term::Floor(inner, by) => format!("floor(({})/{by})", aff_text(inner, params, dims)),
        });
        _ = match name {
            None => write!(text, "{}", factor.abs()),
            Some(name) if factor.abs().is_one() => text.write_str(&name),
            Some(name) => write!(text, "{}*{name}", factor.abs()),
        };
    }
    text
}
