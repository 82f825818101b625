//! Elements that a loop does not move stay in variables while it runs.

use rustc_hash::FxHashMap;

use super::Frame;
use crate::ir::analysis::{Touch, Usage, VarSet, all_touches, has_counted_loop, has_load, touches};
use crate::ir::{Access, ArrayId, BinaryOp, Expr, ExprKind, For, Stmt, StmtKind, Type, VarId};
use crate::lower::Lowering;
use crate::lower::location::Location;
use crate::lower::make::{Code, Range, load, number};

/// More elements than this would not stay in registers anyway.
const MOST_CANDIDATES: usize = 32;

struct Candidate {
    place: Location,
    access: Access,
    ty: Type,
    /// When the loop touches the place in each iteration.
    guards: Guards,
    /// When it may be stored after the loop: if the loop is sure to store it, or nobody can tell.
    store_guards: Guards,
    is_stored: bool,
    /// Whether another load may read one of its elements, or another store write one.
    may_be_loaded: bool,
    may_be_stored: bool,
}

/// Alternatives, each of which holds if all its conditions do.
#[derive(Default)]
struct Guards(Vec<Vec<Expr>>);

impl Guards {
    /// Whether one holds whenever all of `conditions` do.
    fn follow_from(&self, conditions: &[Expr]) -> bool {
        self.0.iter().any(|own| own.iter().all(|guard| conditions.contains(guard)))
    }

    fn add(&mut self, conditions: &[Expr]) {
        if !self.follow_from(conditions) {
            self.0.retain(|own| !conditions.iter().all(|guard| own.contains(guard)));
            self.0.push(conditions.to_vec());
        }
    }

    fn condition(&self) -> Expr {
        let alternatives = self.0.iter().map(|own| Expr::all(own.iter().cloned()));
        let any = alternatives.reduce(|a, b| Expr::binary(BinaryOp::Or, a, b));
        any.unwrap_or_else(|| Expr::bool(false))
    }
}

struct Search {
    changing: VarSet,
    stored: Vec<ArrayId>,
    candidates: Vec<Candidate>,
    /// The candidate that an access with so many lanes names.
    spellings: FxHashMap<(Access, u8), usize>,
}

impl Search {
    fn is_fixed(&self, e: &Expr) -> bool {
        !self.changing.occurs_in(e) && !has_load(e)
    }
}

impl Lowering<'_> {
    pub(super) fn promote(&mut self, counted: &mut For, usage: &Usage, frame: &mut Frame) {
        let mut search = Search {
            changing: usage.changing(counted.counter),
            stored: Vec::new(),
            candidates: Vec::new(),
            spellings: FxHashMap::default(),
        };
        let is_innermost = !has_counted_loop(&counted.body);
        self.find_candidates(&counted.body, is_innermost, &mut Vec::new(), &mut search);
        if search.candidates.is_empty() {
            return;
        }
        all_touches(&counted.body, |touch| {
            search.stored.extend(touch.is_store.then_some(touch.access.array));
        });
        self.find_conflicts(&counted.body, &mut Vec::new(), &mut search);

        let mut homes = Vec::new();
        for candidate in &search.candidates {
            homes.push((!candidate.may_be_stored).then(|| self.give_home(candidate, frame)));
        }
        let home = |access: &Access, lanes: u8| {
            let is_candidate = search.candidates.iter().any(|c| c.place.array == access.array);
            let at = *is_candidate.then(|| search.spellings.get(&(access.clone(), lanes)))??;
            Some((homes[at]?, search.candidates[at].may_be_loaded))
        };
        counted.body = redirect(std::mem::take(&mut counted.body), &home);
    }

    /// Finds fixed places that are stored to at any depth, or loaded in an innermost loop.
    fn find_candidates(
        &self,
        stmts: &[Stmt],
        takes_loads: bool,
        guards: &mut Vec<Expr>,
        search: &mut Search,
    ) {
        for stmt in stmts {
            touches(stmt, &mut |touch| {
                if touch.is_certain
                    && (touch.is_store || takes_loads)
                    && touch.access.operands().all(|e| search.is_fixed(e))
                    && let Some(place) = Location::of(self.function, touch)
                {
                    let known = search.candidates.iter().position(|known| known.place == place);
                    let at = known.unwrap_or(search.candidates.len());
                    if at == MOST_CANDIDATES {
                        return;
                    }
                    search.candidates.extend(known.is_none().then(|| Candidate {
                        place,
                        access: touch.access.clone(),
                        ty: touch.ty,
                        guards: Guards::default(),
                        store_guards: Guards::default(),
                        is_stored: false,
                        may_be_loaded: false,
                        may_be_stored: false,
                    }));
                    let candidate = &mut search.candidates[at];
                    candidate.guards.add(guards);
                    if touch.is_store || self.function.is_private(touch.access.array) {
                        candidate.store_guards.add(guards);
                    }
                }
            });
            if let StmtKind::For(inner) = &stmt.kind
                && search.is_fixed(&inner.start)
                && search.is_fixed(&inner.end)
            {
                guards.push(Range::of(inner).is_inhabited());
                self.find_candidates(&inner.body, false, guards, search);
                guards.pop();
            }
        }
    }

    fn find_conflicts(&mut self, stmts: &[Stmt], guards: &mut Vec<Expr>, search: &mut Search) {
        for stmt in stmts {
            touches(stmt, &mut |touch| self.compare_with_candidates(touch, guards, search));
            let mark = self.context.mark();
            self.context.enter(stmt);
            let depth = guards.len();
            if let StmtKind::For(inner) = &stmt.kind {
                guards.push(Range::of(inner).is_inhabited());
            }
            for body in stmt.bodies() {
                self.find_conflicts(body, guards, search);
                self.context.restore(mark);
            }
            guards.truncate(depth);
        }
    }

    fn compare_with_candidates(&self, touch: Touch, guards: &[Expr], search: &mut Search) {
        let array = touch.access.array;
        let is_written = search.stored.contains(&array);
        if search.candidates.iter().all(|c| c.place.array != array)
            || !is_written && !touch.access.operands().all(|e| search.is_fixed(e))
        {
            return;
        }
        let place = Location::of(self.function, touch);
        for (at, candidate) in search.candidates.iter_mut().enumerate() {
            if candidate.place.array != array || candidate.may_be_stored {
                continue;
            }
            if place.as_ref() == Some(&candidate.place) {
                // A touch that can run while the variable is not loaded rules the variable out.
                candidate.may_be_stored = !candidate.guards.follow_from(guards);
                // A store that cannot be made up for after the loop reaches memory at once.
                candidate.may_be_loaded |=
                    touch.is_store && !candidate.store_guards.follow_from(guards);
                candidate.is_stored |= touch.is_store;
                search.spellings.insert((touch.access.clone(), touch.lanes), at);
                continue;
            }
            let conflict = match touch.is_store {
                true => &mut candidate.may_be_stored,
                false => &mut candidate.may_be_loaded,
            };
            if is_written && !*conflict {
                *conflict = !place.as_ref().is_some_and(|p| self.are_apart(p, &candidate.place));
            }
        }
    }

    fn give_home(&mut self, candidate: &Candidate, frame: &mut Frame) -> VarId {
        let (access, ty, lanes) = (&candidate.access, candidate.ty, candidate.place.lanes);
        let name = self.function.array(access.array).name.clone();
        let home = self.function.add_var(name, ty, lanes);
        let (mut fetch, mut skip) = (frame.before.nested(), frame.before.nested());
        fetch.assign(home, load(access.clone(), ty, lanes));
        skip.assign(home, number(ty, lanes, 0));
        frame.before.branch(candidate.guards.condition(), fetch.stmts, skip.stmts);
        if candidate.is_stored && !candidate.may_be_loaded {
            let mut put = frame.after.nested();
            put.store(access.clone(), self.function.read(home));
            frame.after.when(candidate.store_guards.condition(), put.stmts);
        }
        home
    }
}

/// Turns accesses into uses of their `home`, which also says whether stores must reach memory at once.
fn redirect(stmts: Vec<Stmt>, home: &impl Fn(&Access, u8) -> Option<(VarId, bool)>) -> Vec<Stmt> {
    let mut out = Vec::with_capacity(stmts.len());
    let read = |var, like: &Expr| Expr::new(like.ty(), like.lanes(), ExprKind::Var(var));
    for mut stmt in stmts {
        stmt.map_exprs(|e| {
            e.rewrite(&mut |node| match node.kind() {
                ExprKind::Load(access) => home(access, node.lanes()).map(|own| read(own.0, node)),
                _ => None,
            })
        });
        for body in stmt.bodies_mut() {
            *body = redirect(std::mem::take(body), home);
        }
        match &stmt.kind {
            StmtKind::Store(to, value) if let Some((var, at_once)) = home(to, value.lanes()) => {
                let mut code = Code::new(stmt.span);
                code.assign(var, value.clone());
                if at_once {
                    code.store(to.clone(), read(var, value));
                }
                out.extend(code.stmts);
            }
            _ => out.push(stmt),
        }
    }
    out
}
