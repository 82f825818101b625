//! Statements.

use super::arithmetic::{compare, convert, logical, not, promoted};
use super::declare::check_assertion;
use super::exprs::as_number;
use super::fold::{exits, labelled, leaves};
use super::{Lowering, Object, Site};
use crate::frontend::c::error::{Result, malformed, unsupported};
use crate::frontend::c::syntax::{self, Loop, Section, StmtKind as Kind};
use crate::ir::{ArrayId, BinaryOp, CompareOp, Expr, Label, Span, Stmt, StmtKind, Type, Value};

/// A `switch` with more sections is not turned into a chain of `else`s, which would nest deeply.
const MAX_CHAINED: usize = 16;

/// The same for a chain of `else if`s.
const MAX_NESTED_ARMS: usize = 64;

type Arm<'a> = (syntax::Expr<'a>, Span, syntax::Stmt<'a>);

/// A loop's condition, between its side effects.
struct Test {
    before: Vec<Stmt>,
    holds: Expr,
    after: Vec<Stmt>,
}

/// A section of a `switch`.
struct Translated {
    cases: Vec<(Value, Span)>,
    is_default: bool,
    body: Vec<Stmt>,
}

/// The `or` of conditions, as a balanced tree.
fn any(conditions: &[Expr]) -> Expr {
    match conditions {
        [] => Expr::bool(false),
        [only] => only.clone(),
        _ => {
            let (left, right) = conditions.split_at(conditions.len().div_ceil(2));
            logical(BinaryOp::Or, any(left), any(right))
        }
    }
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn statements(&mut self, body: &[syntax::Stmt<'a>]) -> Result<()> {
        let (start, was_dead) = (self.out.stmts.len(), self.dead);
        for mut stmt in body {
            while let Kind::Labelled(name, inner) = &stmt.kind {
                let label = self.label();
                self.frame.labels.push((name, label));
                stmt = inner;
            }
        }
        for mut stmt in body {
            while let Kind::Labelled(name, inner) = &stmt.kind {
                self.land(name, start, stmt.span)?;
                (self.dead, stmt) = (was_dead, inner);
            }
            self.statement(stmt)?;
            self.dead |= leaves(&self.out.stmts);
        }
        Ok(())
    }

    /// Reaches a label of the list that began at `start`, where any jumps to it end.
    fn land(&mut self, name: &str, start: usize, span: Span) -> Result<()> {
        let at = self
            .frame
            .labels
            .iter()
            .rposition(|own| own.0 == name)
            .expect("its list has declared it");
        let (_, label) = self.frame.labels.remove(at);
        self.spend(self.frame.labels.len() + self.out.stmts.len() - start, span)?;
        let jumps =
            |at: &usize| self.out.stmts[*at].contains(&|kind| *kind == StmtKind::Exit(label));
        let Some(first) = (start..self.out.stmts.len()).find(jumps) else { return Ok(()) };
        // What is declared on the way is still in scope after the label.
        for (begins, array, site) in self.out.locals.iter_mut().filter(|local| local.0 > first) {
            let declared = self.function.array(*array);
            if matches!(self.objects.get(site), Some(Object::Heap(..))) {
                self.facts.learn(*site, |fact| fact.is_raw = true);
            } else if !declared
                .rows
                .iter()
                .chain(&declared.inner)
                .all(|extent| extent.as_int().is_some())
            {
                return malformed(
                    declared.span,
                    "a `goto` jumps past this array of variable length",
                );
            }
            *begins = first;
        }
        let skipped = self.out.stmts.split_off(first);
        self.out.stmts.extend(labelled(label, skipped, span));
        Ok(())
    }

    fn statement(&mut self, stmt: &syntax::Stmt<'a>) -> Result<()> {
        let outer = std::mem::replace(&mut self.span, stmt.span);
        self.nested(stmt.span, |this| match &stmt.kind {
            Kind::Expr(e) => this.effect(e),
            Kind::Declaration(declaration) => this.declaration(declaration),
            Kind::Labelled(_, inner) => this.statement(inner),
            Kind::Goto(name) => match this.frame.labels.iter().rfind(|own| own.0 == *name) {
                Some(&(_, label)) => this.jump(Some(label), ""),
                None => unsupported(
                    stmt.span,
                    format!("a `goto` to `{name}`, which does not lie ahead in a block around it,"),
                ),
            },
            Kind::Block(body) => this.scoped(|this| this.statements(body)),
            Kind::If(arms, otherwise) if arms.len() > MAX_NESTED_ARMS => {
                this.scoped(|this| this.long_chain(arms, otherwise.as_deref()))
            }
            Kind::If(arms, otherwise) => {
                this.scoped(|this| this.branch(arms, otherwise.as_deref()))
            }
            Kind::Loop(repeated) => this.scoped(|this| this.repetition(repeated)),
            Kind::Do(body, condition) => this.scoped(|this| this.do_while(body, condition)),
            Kind::Switch(value, sections) => this.scoped(|this| this.switch(value, sections)),
            Kind::Assert(assertion) => {
                check_assertion(assertion, this.integer_constant(&assertion.condition)?)
            }
            Kind::Break => {
                this.jump(this.frame.break_label, "`break` is outside any loop or `switch`")
            }
            Kind::Continue => {
                this.jump(this.frame.continue_label, "`continue` is outside any loop")
            }
            Kind::Return(value) => this.return_statement(value.as_deref()),
        })?;
        self.settle(0, &mut super::Operand::Void);
        self.span = outer;
        Ok(())
    }

    fn jump(&mut self, label: Option<Label>, problem: &str) -> Result<()> {
        let Some(label) = label else {
            return malformed(self.span, problem);
        };
        self.emit(StmtKind::Exit(label));
        Ok(())
    }

    fn sub_statement(&mut self, stmt: &syntax::Stmt<'a>, dead: bool) -> Result<Vec<Stmt>> {
        Ok(self.isolated(dead, |this| this.scoped(|this| this.statement(stmt)))?.0)
    }

    pub(super) fn emit_if(&mut self, condition: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>) {
        match condition.as_int() {
            Some(0) => self.out.stmts.extend(otherwise),
            Some(_) => self.out.stmts.extend(then),
            None => self.emit(StmtKind::If(condition, then, otherwise)),
        }
    }

    fn branch(&mut self, arms: &[Arm<'a>], otherwise: Option<&syntax::Stmt<'a>>) -> Result<()> {
        let [(condition, span, then), rest @ ..] = arms else {
            return otherwise.map_or(Ok(()), |last| self.statement(last));
        };
        self.span = *span;
        let holds = self.sequenced_condition(condition)?;
        let then = self.sub_statement(then, holds.as_int() == Some(0))?;
        let rest = |this: &mut Self| {
            this.nested(*span, |this| this.scoped(|this| this.branch(rest, otherwise)))
        };
        let (otherwise, ()) = self.isolated(holds.as_int() == Some(1), rest)?;
        self.span = *span;
        self.emit_if(holds, then, otherwise);
        Ok(())
    }

    /// One arm after another, each with a jump to the end.
    fn long_chain(&mut self, arms: &[Arm<'a>], otherwise: Option<&syntax::Stmt<'a>>) -> Result<()> {
        let end = self.label();
        let (body, ()) = self.isolated(false, |this| {
            for (condition, span, then) in arms {
                this.span = *span;
                let holds = this.sequenced_condition(condition)?;
                let mut then = this.sub_statement(then, holds.as_int() == Some(0))?;
                then.push(Stmt::new(StmtKind::Exit(end), *span));
                this.emit_if(holds, then, Vec::new());
            }
            this.branch(&[], otherwise)
        })?;
        self.emit(StmtKind::Block(end, body));
        Ok(())
    }

    fn test(&mut self, condition: Option<&syntax::Expr<'a>>) -> Result<Test> {
        let (before, (holds, after)) = self.isolated(false, |this| {
            let holds = match condition {
                Some(condition) => {
                    let value = this.value(condition)?;
                    this.condition(value, condition.span)?
                }
                None => Expr::bool(true),
            };
            Ok((holds, std::mem::take(&mut this.out.pending)))
        })?;
        Ok(Test { before, holds, after })
    }

    /// A loop's body, and the label that its `break`s leave.
    fn loop_body(&mut self, body: &syntax::Stmt<'a>) -> Result<(Vec<Stmt>, Label)> {
        let (leave, next) = (self.label(), self.label());
        let outer =
            (self.frame.break_label.replace(leave), self.frame.continue_label.replace(next));
        let body = self.sub_statement(body, false)?;
        (self.frame.break_label, self.frame.continue_label) = outer;
        Ok((labelled(next, body, self.span), leave))
    }

    fn repetition(&mut self, repeated: &Loop<'a>) -> Result<()> {
        if let Some(init) = &repeated.init {
            self.statement(init)?;
        }
        let test = self.test(repeated.condition.as_deref())?;
        let (mut body, leave) = self.loop_body(&repeated.body)?;
        if let Some(step) = &repeated.step {
            let head = std::mem::replace(&mut self.span, step.span);
            body.extend(self.isolated(false, |this| this.scoped(|this| this.effect(step)))?.0);
            self.span = head;
        }
        self.emit_loop(test, body, leave);
        Ok(())
    }

    fn emit_loop(&mut self, Test { before, holds, after }: Test, body: Vec<Stmt>, leave: Label) {
        let span = self.span;
        let stmts = if before.iter().all(|stmt| matches!(stmt.kind, StmtKind::Assign(..))) {
            // Repeating the assignments keeps the condition where a counted loop has it.
            let pass = after.iter().cloned().chain(body).chain(before.clone()).collect();
            before
                .into_iter()
                .chain([Stmt::new(StmtKind::While(holds, pass), span)])
                .chain(after)
                .collect()
        } else {
            let pass = check(Test { before, holds, after }, leave, span).into_iter().chain(body);
            vec![Stmt::new(StmtKind::While(Expr::bool(true), pass.collect()), span)]
        };
        self.out.stmts.extend(labelled(leave, stmts, span));
    }

    fn do_while(&mut self, body: &syntax::Stmt<'a>, condition: &syntax::Expr<'a>) -> Result<()> {
        let (mut body, leave) = self.loop_body(body)?;
        let test = self.test(Some(condition))?;
        if test.holds.as_int() == Some(0) {
            body.extend(test.before.into_iter().chain(test.after));
        } else {
            body.extend(check(test, leave, self.span));
            body = vec![Stmt::new(StmtKind::While(Expr::bool(true), body), self.span)];
        }
        self.out.stmts.extend(labelled(leave, body, self.span));
        Ok(())
    }

    fn switch(&mut self, value: &syntax::Expr<'a>, sections: &[Section<'a>]) -> Result<()> {
        let tested = as_number(self.sequenced(value)?, value.span)?;
        if tested.ty().is_float() {
            return malformed(value.span, "a `switch` needs an integer");
        }
        let leave = self.label();
        let outer = self.frame.break_label.replace(leave);
        let (mut translated, mut shared) = (Vec::new(), Vec::new());
        self.scoped(|this| {
            for (position, section) in sections.iter().enumerate() {
                let shared = (position + 1 < sections.len()).then_some(&mut shared);
                translated.push(this.section(section, promoted(tested.ty()), shared)?);
            }
            Ok(())
        })?;
        self.frame.break_label = outer;
        // Every section tests the value, so it must survive those before.
        let mut tested = convert(tested.clone(), promoted(tested.ty()));
        let mut changes = !tested.is_plain() || tested.size() > super::MAX_SUBSTITUTED;
        for stmt in translated.iter().flat_map(|section| &section.body) {
            stmt.visit(&mut |stmt| {
                changes |= matches!(stmt.kind, StmtKind::Assign(var, _) if tested.uses(var))
            });
        }
        if changes {
            tested = self.spill("switched", tested);
        }
        let position = self.out.stmts.len();
        self.dispatch(&tested, translated, leave)?;
        let stmts = self.out.stmts.split_off(position);
        self.out.stmts.extend(labelled(leave, stmts, self.span));
        self.out.locals.extend(shared.into_iter().map(|(array, site)| (position, array, site)));
        Ok(())
    }

    /// If other sections follow, its arrays are in scope there. They go to `shared`, to live as
    /// long as the whole `switch`.
    fn section(
        &mut self,
        section: &Section<'a>,
        ty: Type,
        shared: Option<&mut Vec<(ArrayId, Site)>>,
    ) -> Result<Translated> {
        let mut cases = Vec::new();
        for case in &section.cases {
            cases.push((Value::from_bits(ty, self.integer_constant(case)? as u64), case.span));
        }
        self.blocks += 1;
        let (body, ()) = self.isolated(false, |this| {
            this.statements(&section.body)?;
            let Some(shared) = shared else { return Ok(()) };
            for local @ (_, array, site) in std::mem::take(&mut this.out.locals) {
                let declared = this.function.array(array);
                let mut extents = declared.rows.iter().chain(&declared.inner);
                match this.objects.get(&site) {
                    Some(Object::Heap(..)) if leaves(&this.out.stmts) => {
                        this.out.locals.push(local)
                    }
                    Some(Object::Heap(..)) => {
                        this.facts.learn(site, |fact| fact.is_raw = true);
                        shared.push((array, site));
                    }
                    _ if extents.all(|extent| extent.as_int().is_some()) => {
                        shared.push((array, site));
                    }
                    _ => {
                        let problem = "the `switch` jumps past this array of variable length";
                        return malformed(declared.span, problem);
                    }
                }
            }
            Ok(())
        })?;
        self.blocks -= 1;
        Ok(Translated { cases, is_default: section.is_default, body })
    }

    /// A section runs if the value is one of its cases, or of a section that falls into it.
    fn dispatch(&mut self, tested: &Expr, sections: Vec<Translated>, leave: Label) -> Result<()> {
        let (mut cases, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        let (mut first_case, mut has_default, mut falls) = (0, false, false);
        let (mut runs, count) = (Vec::new(), sections.len());
        for Translated { cases: values, is_default, mut body } in sections {
            for (value, span) in values {
                if !seen.insert(value) {
                    return malformed(span, format!("the case {value} occurs twice"));
                }
                cases.push(compare(CompareOp::Eq, tested.clone(), Expr::constant(value)));
            }
            has_default |= is_default;
            let (run, ends) = ((first_case..cases.len(), has_default), leaves(&body));
            if ends {
                body.pop_if(|last| exits(last, leave));
                (first_case, has_default) = (cases.len(), false);
            }
            falls |= !ends && runs.len() + 1 < count;
            runs.push((run, body));
        }
        let chained = !falls && runs.len() <= MAX_CHAINED;
        if chained {
            runs.sort_by_key(|((_, has_default), _)| *has_default);
        }
        let mut stmts = Vec::new();
        for ((run, has_default), body) in runs.into_iter().rev() {
            let condition = match has_default {
                true if chained => Expr::bool(true),
                true => not(any(&[&cases[..run.start], &cases[run.end..]].concat())),
                false => any(&cases[run]),
            };
            self.spend(condition.size(), self.span)?;
            let otherwise = if chained { stmts.pop().unwrap_or_default() } else { Vec::new() };
            let position = self.out.stmts.len();
            self.emit_if(condition, body, otherwise);
            stmts.push(self.out.stmts.split_off(position));
        }
        self.out.stmts.extend(stmts.into_iter().rev().flatten());
        Ok(())
    }
}

/// Statements that leave `label` unless the test holds.
fn check(Test { mut before, holds, after }: Test, label: Label, span: Span) -> Vec<Stmt> {
    let leave = after.iter().cloned().chain([Stmt::new(StmtKind::Exit(label), span)]);
    before.push(Stmt::new(StmtKind::If(not(holds), leave.collect(), Vec::new()), span));
    before.extend(after);
    before
}
