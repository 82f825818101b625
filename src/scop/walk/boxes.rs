//! Black boxes: code that stays as written inside one statement of the model.
//!
//! The walk goes on inside, but only to bound the accesses. A variable that the box assigns is
//! private to it, and is copied in and out if it also lives outside.

use super::loops::bounds_above;
use super::{Claim, Memory, Stop, Walk, Walker};
use crate::ir::analysis::changed;
use crate::ir::{Access, CallArgument, CalleeId, Effect, Expr, Label, Stmt, StmtKind, VarId};
use crate::scop::AccessKind;
use crate::scop::normalize::ends_in_jump;
use crate::scop::refusal::{Cause, Refusal};
use crate::scop::symbolic::{Atom, Class, Cond, Piecewise, Poly};
use crate::scop::usage::{self, Fate};

/// A loop with fewer iterations gains nothing from being a region of its own.
const LONG_LOOP: i128 = 16;

impl Walker<'_> {
    /// Makes one statement of `whole`, and remarks on its loops if there is a reason `why`.
    pub(super) fn black_box(&mut self, whole: &[Stmt], why: Option<Refusal>) -> Walk<()> {
        let span = whole.first().map_or(self.span, |first| first.span);
        let has_loop = whole.iter().any(Stmt::has_loop);
        self.span = span;
        if let Some(why) = &why
            && has_loop
            && self.state.depth == 0
        {
            return Err(Stop::Refused(why.clone()));
        }
        let assigned = changed(whole);
        self.spend_on_search(&assigned, whole);
        let (domain, labels) = (self.state.domain, self.state.labels.len());
        self.emit(|w| {
            let (mut body, mut outliving) = (Vec::new(), Vec::new());
            for var in assigned.iter() {
                w.charge()?;
                let fate = usage::fate(w.function, var, whole, &mut Vec::new());
                let outlives = w.lessons.stored.contains(var) && w.is_read_outside(var, whole);
                outliving.extend((outlives || fate == Fate::Read).then_some(var));
                if fate == Fate::Read || (fate == Fate::Kept && outlives) {
                    body.push(Stmt::new(StmtKind::Assign(var, w.read(var)), span));
                }
            }
            w.current.private = assigned.clone();
            w.current.first_label = Some(labels);
            body.extend(w.boxed_list(whole)?);
            if let Some(why) = &why
                && w.current.hides_regular_loop
                && !w.facts.around.aim.hides_loops()
            {
                return Err(Stop::Refused(why.clone()));
            }
            (w.state.domain, w.span) = (domain, span);
            for var in assigned.iter() {
                if w.lessons.stored.contains(var) && outliving.contains(&var) {
                    body.push(w.store_scalar(var, w.function.read(var)));
                } else {
                    w.lessons.elided.insert(var);
                    w.bind(var, None);
                }
            }
            Ok(body)
        })?;
        let mut remark = |inner: &Stmt| {
            if let Some(why) = &why
                && inner.kind.is_loop()
            {
                let outcome = "this loop keeps its order, inside the optimised loops around it";
                self.draft.remarks.push(why.remark(inner.span, outcome));
            }
        };
        whole.iter().for_each(|stmt| stmt.visit(&mut remark));
        Ok(())
    }

    /// Statements that the walk has made up are no part of the region, so every reader lies outside them.
    pub(super) fn is_read_outside(&self, var: VarId, inside: &[Stmt]) -> bool {
        self.spend(2 * self.facts.size);
        self.facts.around.live_after.contains(var) || self.reads(self.facts.stmts, var, inside)
    }

    fn reads(&self, stmts: &[Stmt], var: VarId, except: &[Stmt]) -> bool {
        let is_excepted = |stmt: &Stmt| except.as_ptr_range().contains(&std::ptr::from_ref(stmt));
        stmts.iter().filter(|stmt| !is_excepted(stmt)).any(|stmt| {
            let mut found = false;
            usage::for_each_evaluated(self.function, stmt, |e| found |= e.uses(var));
            found || stmt.bodies().any(|body| self.reads(body, var, except))
        })
    }

    fn boxed_list(&mut self, stmts: &[Stmt]) -> Walk<Vec<Stmt>> {
        let mut list = stmts.iter().map(|stmt| self.boxed(stmt)).collect::<Walk<Vec<Stmt>>>()?;
        // Those are the bounds checks that have been ruled out.
        list.retain(|stmt| match &stmt.kind {
            StmtKind::If(test, a, b) if a.is_empty() && b.is_empty() => test.may_trap(),
            _ => true,
        });
        Ok(list)
    }

    /// Translates a statement inside a black box.
    pub(super) fn boxed(&mut self, stmt: &Stmt) -> Walk<Stmt> {
        self.enter(stmt)?;
        let kind = match &stmt.kind {
            StmtKind::Assign(var, value) => {
                let known = self.assigned_value(*var, value);
                let value = self.translate(value)?;
                self.bind(*var, known);
                StmtKind::Assign(*var, value)
            }
            StmtKind::Store(to, value) => self.store(to, value)?.kind,
            StmtKind::If(test, then, otherwise) => self.boxed_branch(test, then, otherwise)?,
            StmtKind::While(test, body) => self.boxed_loop(test, body)?,
            StmtKind::Block(label, body) => self.boxed_block(*label, body)?,
            StmtKind::Exit(label) => {
                let inside = self.state.labels.get(self.current.first_label.unwrap_or(0)..);
                if !inside.is_some_and(|labels| labels.contains(label)) {
                    return Err(Stop::Jump(*label, self.refusal(Cause::LeavesEarly)));
                }
                stmt.kind.clone()
            }
            StmtKind::Return(_) => return self.refuse(Cause::LeavesEarly),
            StmtKind::Copy { to, from, count } => self.boxed_copy(to, from, count)?,
            StmtKind::Call { callee, arguments, result } => {
                self.call(*callee, arguments, *result)?
            }
            StmtKind::Fill { .. } => return self.refuse(Cause::Volatile),
            StmtKind::Local { array, .. } => {
                let name = self.function.array(*array).name.clone();
                return self.refuse(Cause::VaryingExtents(name));
            }
            _ => return self.refuse(Cause::Unsupported),
        };
        Ok(Stmt::new(kind, stmt.span))
    }

    fn boxed_branch(&mut self, test: &Expr, then: &[Stmt], otherwise: &[Stmt]) -> Walk<StmtKind> {
        let is_exit = ends_in_jump(then);
        let ruled_out = || StmtKind::If(Expr::bool(false), Vec::new(), Vec::new());
        if otherwise.is_empty()
            && self.leaves_region(then)
            && let Some(needs) = self.rule_out_flat_test(test)
        {
            self.rely_on(&needs);
            self.translate(test)?;
            return Ok(ruled_out());
        }
        let (condition, needs) = self.collect(false, |w| w.condition(test));
        let test = self.translate(test)?;
        if otherwise.is_empty() && self.leaves_region(then) && self.is_static_condition(&condition)
        {
            let need = self.assume(&condition.negated(), "the loops are left early");
            self.rely_on(&[&needs[..], &[need]].concat());
            return Ok(ruled_out());
        }
        let (outer, mark) = (self.state.domain, self.state.guard_needs.len());
        let before = self.state.bindings.clone();
        self.state.guard_needs.extend(&needs);
        self.state.domain = self.draft.symbols.add_domain(outer, condition.clone());
        let then = self.boxed_list(then)?;
        let after_then = std::mem::replace(&mut self.state.bindings, before);
        self.state.domain = self.draft.symbols.add_domain(outer, condition.negated());
        let otherwise = self.boxed_list(otherwise)?;
        // After an exit, what follows runs only where the test failed.
        if !is_exit {
            self.state.domain = outer;
            self.state.guard_needs.truncate(mark);
            let after_otherwise = self.state.bindings.clone();
            self.merge(&condition, &needs, &after_then, &after_otherwise);
        }
        Ok(StmtKind::If(test, then, otherwise))
    }

    fn boxed_block(&mut self, label: Label, body: &[Stmt]) -> Walk<StmtKind> {
        let (outer, mark) = (self.state.domain, self.state.guard_needs.len());
        self.state.labels.push(label);
        let translated = self.boxed_list(body)?;
        self.state.labels.pop();
        self.state.domain = outer;
        self.state.guard_needs.truncate(mark);
        self.forget(&changed(body));
        self.memory_version += 1;
        Ok(StmtKind::Block(label, translated))
    }

    fn boxed_loop(&mut self, test: &Expr, body: &[Stmt]) -> Walk<StmtKind> {
        let (mark, first_site) = (self.state.guard_needs.len(), self.draft.sites.len());
        let open = self.open_loop(test, body);
        // The bounds of an iteration rest on all the exits of the one before.
        let exits = self.oblige(open.head, Claim::All(Vec::new()), false);
        self.state.guard_needs.extend(open.start_needs.iter().chain([&exits]));
        let (stays, needs) = self.collect(true, |w| w.condition(test));
        let translated_test = self.translate(test)?;
        self.state.guard_needs.extend(needs);
        let inside = self.draft.symbols.add_domain(open.head, stays.clone());
        self.state.domain = inside;
        let translated = self.boxed_list(body)?;
        let is_static = self.is_static_condition(&stays) && self.is_static(&open.start);
        let is_counted = self.state.domain == inside
            && bounds_above(&stays, open.dim)
            && (is_static
                || self.allows_traps()
                    && self.is_steady(&stays, open.dim)
                    && self.stores_in_place(first_site));
        if is_counted && !body.iter().any(Stmt::has_loop) {
            let is_short = |row: &Poly| {
                let room = open.start.single().map(|start| row.substitute(open.dim, start));
                room.and_then(|room| room.as_constant()).is_some_and(|room| room < LONG_LOOP)
            };
            let is_long = stays.every(&mut |row| !is_short(row));
            self.current.hides_regular_loop |= is_long && self.are_regular_sites(first_site);
        }
        let needs = self.state.guard_needs.split_off(mark);
        self.draft.obligations[exits].claim = Claim::All(needs);
        self.close_loop(&open, false);
        Ok(StmtKind::While(translated_test, translated))
    }

    /// Whether the innermost loop has accesses, and none whose data-dependent part it changes.
    fn are_regular_sites(&self, first: usize) -> bool {
        let atoms = &self.draft.symbols.atoms;
        let sites = &self.draft.sites[first..];
        let subscripts =
            sites.iter().flat_map(|site| &site.variants).flat_map(|variant| &variant.subscripts);
        let hidden = subscripts.flat_map(Poly::atoms).filter_map(|atom| atoms.as_hidden(atom));
        let levels = hidden.filter(|hidden| hidden.depends_on_data).map(|hidden| hidden.level);
        sites.iter().any(|site| matches!(site.memory, Memory::Array(_)))
            && levels
                .chain(sites.iter().filter_map(|site| site.checked))
                .all(|level| level < self.state.depth)
    }

    /// Whether the innermost loop changes nothing in its test but its dimension.
    fn is_steady(&self, stays: &Cond, dim: Atom) -> bool {
        stays.every(&mut |row| {
            self.draft.symbols.atoms.level(&row.substitute(dim, &Poly::default()))
                < self.state.depth
        })
    }

    /// Whether the innermost loop stores where the loops around it do not move, which keeps them in order.
    fn stores_in_place(&self, first: usize) -> bool {
        let is_outer =
            |atom: Atom| matches!(atom.class(), Class::Dim(depth) if depth + 1 < self.state.depth);
        let stores = self.draft.sites[first..].iter().filter(|site| site.kind != AccessKind::Read);
        stores
            .flat_map(|site| &site.variants)
            .any(|variant| !variant.subscripts.iter().flat_map(Poly::atoms).any(is_outer))
    }

    /// A `memmove` within one array: its ranges are accesses along one more dimension.
    fn boxed_copy(&mut self, to: &Access, from: &Access, count: &Expr) -> Walk<StmtKind> {
        let (length, mut needs) = self.collect(true, |w| w.exact_value(count));
        if !length.is_affine() {
            let name = self.function.array(to.array).name.clone();
            return self.refuse(Cause::UnboundedSubscript(name));
        }
        needs.push(self.assume(&length.non_negative(), "a count of elements is negative"));
        self.rely_on(&needs);
        let count = self.translate(count)?;
        let from = self.range(from, AccessKind::Read, &length)?;
        let to = self.range(to, AccessKind::MayWrite, &length)?;
        self.memory_version += 1;
        Ok(StmtKind::Copy { to, from, count })
    }

    fn range(&mut self, first: &Access, kind: AccessKind, length: &Piecewise) -> Walk<Access> {
        let flat = Access { index: vec![self.function.offset(first)], ..first.clone() };
        let (offsets, needs) = self.subscripts(&flat)?;
        let access = self.inexact_access(&flat, kind, &offsets, &needs)?;
        let k = Poly::dim(self.state.depth);
        let remaining = length.minus(&k.clone().into()).offset(-1);
        let within = Cond::all([Cond::non_negative(k.clone()), remaining.non_negative()]);
        for variant in &mut self.draft.sites.last_mut().expect("the access was added").variants {
            variant.domain = self.draft.symbols.add_domain(variant.domain, within.clone());
            variant.subscripts[0] = &variant.subscripts[0] + &k;
        }
        Ok(access)
    }

    fn call(
        &mut self,
        callee: CalleeId,
        arguments: &[CallArgument],
        result: Option<VarId>,
    ) -> Walk<StmtKind> {
        let declared = &self.function.callees[callee.index()];
        let writes = match declared.effect {
            Effect::Anything => return self.refuse(Cause::Call(declared.name.clone())),
            effect => effect == Effect::WritesArguments,
        };
        let mut translated = Vec::new();
        for argument in arguments {
            translated.push(match argument {
                CallArgument::Scalar(e) => CallArgument::Scalar(self.translate(e)?),
                CallArgument::Array(from) => CallArgument::Array(self.pass_array(from, writes)?),
            });
        }
        self.memory_version += 1;
        if let Some(var) = result {
            self.bind(var, None);
        }
        Ok(StmtKind::Call { callee, arguments: translated, result })
    }

    fn pass_array(&mut self, from: &Access, is_written: bool) -> Walk<Access> {
        let (subscripts, needs) = self.subscripts(from)?;
        let access = self.inexact_access(from, AccessKind::Read, &subscripts, &needs)?;
        let read = self.draft.sites.len() - 1;
        if is_written {
            let variants = self.draft.sites[read].variants.clone();
            self.add_site(Memory::Array(from.array), AccessKind::MayWrite, variants, false);
        }
        for site in &mut self.draft.sites[read..] {
            site.is_open_ended = true;
        }
        Ok(access)
    }
}
