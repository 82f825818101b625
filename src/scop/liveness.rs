//! What later statements do with a variable, without walking through them for each question.
//!
//! A function may hold thousands of regions, and each asks about the rest of its list. The answers
//! are those of [`usage::fate`].

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::usage::{self, Fate};
use crate::ir::{ExprKind, Function, Label, Stmt, VarId};

/// A variable that no statement names.
const UNNAMED: VarId = VarId(u32::MAX);

/// The fate of a value, and the blocks that are left with it intact.
type Future = (Fate, Vec<Label>);

/// The positions in one list at which something happens, each in ascending order.
#[derive(Default)]
struct Landmarks {
    mentions: FxHashMap<VarId, Vec<usize>>,
    exits: FxHashMap<Label, Vec<usize>>,
    /// The statements that no path runs through.
    dead_ends: Vec<usize>,
}

/// Lists are known by their addresses, which hold while they are borrowed.
#[derive(Default)]
pub struct Liveness<'f> {
    landmarks: FxHashMap<*const Stmt, Rc<Landmarks>>,
    /// From each statement that mentions the variable, to the end of its list.
    futures: FxHashMap<(*const Stmt, VarId), Future>,
    lists: std::marker::PhantomData<&'f [Stmt]>,
}

fn at_or_after(positions: &[usize], from: usize) -> &[usize] {
    &positions[positions.partition_point(|&at| at < from)..]
}

impl Landmarks {
    fn of(function: &Function, list: &[Stmt]) -> Landmarks {
        let mut marks = Landmarks::default();
        for (at, stmt) in list.iter().enumerate() {
            let note = |positions: &mut Vec<usize>| {
                positions.extend((positions.last() != Some(&at)).then_some(at));
            };
            let mut mention = |var| note(marks.mentions.entry(var).or_default());
            stmt.visit(&mut |inner| {
                inner.changed_variable().into_iter().for_each(&mut mention);
                usage::for_each_evaluated(function, inner, |e| {
                    e.visit(&mut |node| {
                        if let ExprKind::Var(var) = *node.kind() {
                            mention(var);
                        }
                    });
                });
            });
            let mut jumps = Vec::new();
            if usage::fate(function, UNNAMED, &list[at..=at], &mut jumps) == Fate::Lost {
                note(&mut marks.dead_ends);
            }
            jumps.into_iter().for_each(|label| note(marks.exits.entry(label).or_default()));
        }
        marks
    }

    fn mentions(&self, var: VarId, from: usize) -> &[usize] {
        self.mentions.get(&var).map_or(&[], |all| at_or_after(all, from))
    }
}

impl<'f> Liveness<'f> {
    /// Follows the value of `var` through `list[from..]`. `list` is a whole body.
    pub fn fate(
        &mut self,
        function: &Function,
        var: VarId,
        (list, from): (&'f [Stmt], usize),
        jumps: &mut Vec<Label>,
    ) -> Fate {
        if from >= list.len() {
            return Fate::Kept;
        }
        let marks = self.landmarks.entry(list.as_ptr());
        let marks = marks.or_insert_with(|| Rc::new(Landmarks::of(function, list))).clone();
        let is_unknown = |&&at: &&usize| !self.futures.contains_key(&(&raw const list[at], var));
        let mentions = marks.mentions(var, from);
        let unknown = mentions.iter().take_while(is_unknown).count();
        // The last comes first, as each future rests on the next.
        for &at in mentions[..unknown].iter().rev() {
            let mut own = Vec::new();
            let mut fate = usage::fate_in(function, var, &list[at], &mut own, |body, jumps| {
                self.fate(function, var, (body, 0), jumps)
            });
            if fate == Fate::Kept {
                fate = self.known_fate(var, (list, at + 1), &marks, &mut own);
            }
            own.sort_unstable();
            own.dedup();
            self.futures.insert((&raw const list[at], var), (fate, own));
        }
        self.known_fate(var, (list, from), &marks, jumps)
    }

    /// The same, once the future of the next mention is known.
    fn known_fate(
        &self,
        var: VarId,
        (list, from): (&[Stmt], usize),
        marks: &Landmarks,
        jumps: &mut Vec<Label>,
    ) -> Fate {
        let mention = marks.mentions(var, from).first().copied();
        let unmentioned = from..mention.unwrap_or(list.len());
        let dead_end = at_or_after(&marks.dead_ends, from).first();
        let dead_end = dead_end.filter(|at| unmentioned.contains(at));
        let reached = from..dead_end.map_or(unmentioned.end, |at| at + 1);
        for (&label, exits) in &marks.exits {
            let first = at_or_after(exits, from).first();
            jumps.extend(first.filter(|at| reached.contains(at)).map(|_| label));
        }
        match (dead_end, mention) {
            (Some(_), _) => Fate::Lost,
            (None, None) => Fate::Kept,
            (None, Some(at)) => {
                let (fate, later) = &self.futures[&(&raw const list[at], var)];
                jumps.extend(later);
                *fate
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::ir::analysis::visit_all;

    fn statements(random: &mut fastrand::Rng, depth: u32, is_in_loop: bool) -> String {
        let statement = |_| {
            let [x, y] = [(); 2].map(|()| random.char('a'..='e'));
            let kind = random.u32(..if depth == 0 { 6 } else { 9 });
            let mut body = |is_in_loop| statements(random, depth - 1, is_in_loop);
            match kind {
                0 if is_in_loop => format!("if ({x}) break;"),
                1 if is_in_loop => format!("if ({x}) {{ {y} = 0; continue; }}"),
                2 => format!("if (p[0]) {{ {x} = 1; goto end; }}"),
                3 => format!("if (p[1]) return; else if (p[2]) p[{x}] = 0; else goto end;"),
                6 => {
                    format!("if (p[3]) {{ {} }} else {{ {} }}", body(is_in_loop), body(is_in_loop))
                }
                7 => format!("while (p[4]) {{ {} }}", body(true)),
                8 => {
                    format!("if (p[5]) {{ {} if (p[6]) return; else goto end; }}", body(is_in_loop))
                }
                _ => format!("{x} = {y} + 1;"),
            }
        };
        (0..4).map(statement).collect()
    }

    #[test]
    fn the_answers_are_those_of_a_walk() {
        let (mut random, mut seen) = (fastrand::Rng::with_seed(1), BTreeSet::new());
        for _ in 0..100 {
            let body = statements(&mut random, 3, false);
            let source = format!(
                "void f(int *p) {{ int a = 0, b = 0, c = 0, d = 0, e = 0; {body} end: p[0] = a; }}"
            );
            let function = crate::frontend::c::parse(&source, None).unwrap();
            let (mut lists, mut liveness) = (vec![&function.body], Liveness::default());
            visit_all(&function.body, |stmt| lists.extend(stmt.bodies()));
            let places = lists.iter().flat_map(|list| (0..=list.len()).map(move |at| (list, at)));
            let mut places = Vec::from_iter(places);
            random.shuffle(&mut places);
            for (list, from) in places {
                for var in (0..function.vars.len() as u32).map(VarId) {
                    let (mut walked, mut known) = (Vec::new(), Vec::new());
                    let fate = usage::fate(&function, var, &list[from..], &mut walked);
                    assert_eq!(liveness.fate(&function, var, (list, from), &mut known), fate);
                    seen.insert((fate, walked.is_empty()));
                    assert_eq!(BTreeSet::from_iter(known), BTreeSet::from_iter(walked), "{source}");
                }
            }
        }
        assert_eq!(seen.len(), 6);
    }
}
