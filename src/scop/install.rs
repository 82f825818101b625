//! Putting a region's new code into its function, behind the run-time check.

use rustc_hash::{FxHashMap, FxHashSet};

use super::check::{Check, InPlace, PAST_A_ROW, Test};
use super::pointers::Views;
use super::work::Work;
use super::{Scop, Scratch, usage};
use crate::ir::analysis::{VarSet, visit_all};
use crate::ir::{
    ArrayId, BinaryOp, CompareOp, Event, Expr, ExprKind, Function, Label, Span, Stmt, StmtKind,
    Value, VarId, eval,
};
use crate::presburger::{self, Aff, Budget, Constraint, Set, Term};

/// Some statements of a function, with their model and what it assumes.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub scop: Scop,
    /// Names the block around the statements. The next label is reserved too.
    pub(super) label: Label,
    pub(super) check: Check,
    /// The values after the region of the counters and other variables that are no statements.
    pub(super) results: Vec<(VarId, Expr)>,
    /// The arrays that stand for those declared inside the region.
    pub(super) locals: Vec<ArrayId>,
    /// The local arrays around the region that nothing else uses.
    pub private: Vec<ArrayId>,
    /// Whether a loop runs it again and again, so that the cost of its check counts.
    pub(super) is_nested: bool,
    /// Known only if it is nested, or has bare pointers.
    pub(super) work: Option<Work>,
    pub views: Views,
    /// Whether it runs only if the check of a region around it has failed.
    pub is_second_choice: bool,
}

impl Scop {
    /// An expression over the parameters. The check has bounded them, so it cannot overflow.
    pub(super) fn evaluate(&self, aff: &Aff) -> presburger::Result<Expr> {
        let within = |number: &presburger::Int, bits: u32| match number.to_i64()? {
            small if small.unsigned_abs() >> bits == 0 => Ok(Expr::int(small)),
            _ => Err(presburger::Error::Overflow),
        };
        let mut sum = within(aff.constant_term(), 62)?;
        for (term, coefficient) in aff.terms() {
            let value = match term {
                Term::Param(k) if *k < self.params.len() => self.param_values[*k].clone(),
                Term::Floor(dividend, divisor) => {
                    self.evaluate(dividend)?.floor_div(divisor.to_i64()?)
                }
                _ => {
                    return Err(presburger::Error::InvalidArgument("an unknown parameter".into()));
                }
            };
            sum = value.times(&within(coefficient, 18)?).plus(&sum);
        }
        Ok(sum)
    }
}

impl Region {
    /// The value of each parameter, as far as it follows from `known` integer arguments.
    pub fn estimates(&self, known: &dyn Fn(VarId) -> Option<i64>) -> Vec<Option<i64>> {
        let values = self.likely_values(known);
        let estimate = |e| eval::expr(e, &|var| values.get(&var).copied()).map(|v| v.bits() as i64);
        self.scop.param_values.iter().map(estimate).collect()
    }

    /// How many elements of each argument it reaches, as far as that follows from the `known` leaves.
    pub fn reach(&self, known: &dyn Fn(&Expr) -> Option<Value>) -> Vec<(ArrayId, Option<u64>)> {
        let values = self.values(known);
        let evaluate = |end: &Expr| {
            eval::expr(&with_leaves(end, known), &|var| values.get(&var).copied())
                .map(|end| (end.bits() as i64).max(0) as u64)
        };
        self.check
            .ends
            .iter()
            .map(|(array, end)| (*array, end.as_ref().and_then(evaluate)))
            .collect()
    }

    /// The assumption about the length of rows that fails at these arguments, if one does.
    pub(super) fn overrun(&self, known: &dyn Fn(VarId) -> Option<i64>) -> Option<&str> {
        let values = self.likely_values(known);
        let fails = |test: &&Test| {
            test.failure.contains(PAST_A_ROW)
                && eval::expr(&test.passes, &|var| values.get(&var).copied())
                    .is_some_and(|passes| passes.bits() == 0)
        };
        self.check.tests.iter().find(fails).map(|test| test.failure.as_str())
    }

    fn likely_values(&self, known: &dyn Fn(VarId) -> Option<i64>) -> FxHashMap<VarId, Value> {
        self.values(&|node| match *node.kind() {
            ExprKind::Var(argument) if !node.ty().is_float() => {
                Some(Value::from_int(node.ty(), known(argument)?))
            }
            _ => None,
        })
    }

    /// The variables of the check that follow from the `known` leaves.
    fn values(&self, known: &dyn Fn(&Expr) -> Option<Value>) -> FxHashMap<VarId, Value> {
        let mut values: FxHashMap<VarId, Value> = FxHashMap::default();
        for stmt in &self.check.prelude {
            let StmtKind::Assign(var, value) = &stmt.kind else {
                // A scan's results depend on data.
                let scanned = crate::ir::analysis::assigned(std::slice::from_ref(stmt));
                values.retain(|var, _| !scanned.contains(*var));
                continue;
            };
            let value = eval::expr(&with_leaves(value, known), &|var| values.get(&var).copied());
            values.extend(value.map(|value| (*var, value)));
        }
        values
    }

    /// Makes the run-time check also test a condition on the parameters.
    pub fn assume(
        &mut self,
        condition: &Set,
        failure: &str,
        budget: &Budget,
    ) -> presburger::Result<()> {
        let condition = condition.align_params(&self.scop.params);
        let mut passes = Expr::bool(false);
        for conjunction in condition.constraints(budget)? {
            let mut tests = Vec::new();
            for constraint in &conjunction {
                let op = match constraint {
                    Constraint::Zero(_) => CompareOp::Eq,
                    Constraint::NonNegative(_) => CompareOp::Ge,
                };
                tests.push(Expr::compare(op, self.scop.evaluate(constraint.aff())?, Expr::int(0)));
            }
            passes = Expr::binary(BinaryOp::Or, passes, Expr::all(tests));
        }
        let failure = failure.into();
        self.check.tests.push(Test::new(passes, failure));
        Ok(())
    }

    /// Tells whether a statement is the block around one of `regions`.
    pub fn blocks(regions: &[Region]) -> impl Fn(&Stmt) -> bool {
        let labels = FxHashSet::from_iter(regions.iter().map(|region| region.label));
        move |stmt| matches!(&stmt.kind, StmtKind::Block(label, _) if labels.contains(label))
    }

    /// What holds wherever the new code runs.
    pub fn assumptions(&self) -> Vec<Expr> {
        self.check.tests.iter().map(|test| test.passes.clone()).collect()
    }

    /// The statements that compute the parameters, with the plans of their scans.
    pub fn prelude(&self) -> &[Stmt] {
        &self.check.prelude
    }

    /// `loops` inside the lives of the arrays that the region's statements declared.
    pub fn with_locals(&self, mut loops: Vec<Stmt>) -> Vec<Stmt> {
        for &array in self.locals.iter().rev() {
            if uses(&loops, array) {
                let (zeroed, body) = (false, loops);
                loops = vec![Stmt::new(StmtKind::Local { array, zeroed, body }, self.scop.span)];
            }
        }
        loops
    }

    /// `prelude; if (checks) { code; exit }`, to go before the statements as written.
    fn guarded(mut self, new: NewCode, reasons: &mut Reasons) -> Vec<Stmt> {
        let stmt = |kind| Stmt::new(kind, self.scop.span);
        let mut report = |failure: String| stmt(StmtKind::Event(reasons.event(failure)));
        let failed = Label(self.label.0 + 1);
        let mut attempt = Vec::new();
        if let Some(passes) = new.scratch.is_bounded {
            let failure = "the temporary arrays would outgrow the loops' own data".into();
            self.check.tests.push(Test::new(passes, failure));
        }
        for Test { mut passes, failure, in_place } in self.check.tests {
            if let Some(pair) = in_place.filter(|pair| new.in_place.contains(pair)) {
                passes = Expr::binary(BinaryOp::Or, passes, pair.are_one());
            }
            let leave = vec![report(failure), stmt(StmtKind::Exit(failed))];
            attempt.push(stmt(StmtKind::If(passes, Vec::new(), leave)));
        }
        let begin = new.unchanged.map(&mut report);
        let mut run = vec![begin.unwrap_or_else(|| stmt(StmtKind::Event(Event::Optimized)))];
        run.extend(new.code);
        let results = self.results.into_iter();
        run.extend(results.map(|(var, value)| stmt(StmtKind::Assign(var, value))));
        run.push(stmt(StmtKind::Exit(self.label)));
        if new.scratch.blocks.is_empty() {
            attempt.extend(run);
        } else {
            attempt.push(stmt(StmtKind::Reserve(new.scratch.blocks, run)));
            attempt.push(report("there is not enough memory for the temporary arrays".into()));
        }
        let mut out = new.prelude.unwrap_or_else(|| self.check.prelude.clone());
        let Some(is_worthwhile) = new.is_worthwhile else {
            out.push(stmt(StmtKind::Block(failed, attempt)));
            return out;
        };
        // Only what this test reads comes before it. It steers no access, so it may wrap.
        let (mut needed, mut first) = (VarSet::from_iter(is_worthwhile.read_vars()), Vec::new());
        for definition in self.check.prelude.iter().rev() {
            if let StmtKind::Assign(var, value) = &definition.kind
                && needed.contains(var)
            {
                needed.extend(value.read_vars());
                first.insert(0, definition.clone());
            }
        }
        out.push(stmt(StmtKind::Block(failed, attempt)));
        first.push(stmt(StmtKind::If(is_worthwhile, out, Vec::new())));
        first
    }
}

/// What runs in place of a region's statements.
#[derive(Default)]
pub(crate) struct NewCode {
    pub code: Vec<Stmt>,
    /// The region's prelude, if it has been rewritten.
    pub prelude: Option<Vec<Stmt>>,
    pub scratch: Scratch,
    /// Why it is just the source's loops without their checks, if it is.
    pub unchanged: Option<String>,
    /// Whether a run has enough work to pay for the check, unless it always is taken to.
    pub is_worthwhile: Option<Expr>,
    /// The arrays for which it is right even if they are one.
    pub in_place: Vec<InPlace>,
}

fn uses(stmts: &[Stmt], array: ArrayId) -> bool {
    let mut is_used = false;
    let mut names = |node: &Expr| match node.kind() {
        ExprKind::Load(access) => access.array == array,
        ExprKind::Length(own) | ExprKind::Address(own) => *own == array,
        _ => false,
    };
    visit_all(stmts, |stmt| {
        usage::for_each_target(stmt, |access| is_used |= access.array == array);
        stmt.for_each_expr(|e| is_used |= e.any(&mut names));
    });
    is_used
}

/// What goes before a region's statements as written.
struct Replacement {
    code: Vec<Stmt>,
    /// Whether those statements may still run.
    can_fail: bool,
    /// The local arrays that only they use, whose lives shrink to them.
    unneeded: Vec<ArrayId>,
    span: Span,
}

impl Replacement {
    fn new(mut region: Region, new: NewCode, reasons: &mut Reasons) -> Replacement {
        let can_fail =
            !region.check.tests.is_empty() || new.scratch.can_fail() || new.is_worthwhile.is_some();
        let (views, span) = (std::mem::take(&mut region.views), region.scop.span);
        let mut unneeded = std::mem::take(&mut region.private);
        let code = views.around(region.guarded(new, reasons), span);
        unneeded.retain(|&array| !uses(&code, array));
        Replacement { code, can_fail, unneeded, span }
    }
}

struct Installer {
    regions: FxHashMap<Label, Replacement>,
    /// Whether each unneeded array starts as zeros.
    unneeded: FxHashMap<ArrayId, bool>,
}

/// The reasons for falling back, each once.
struct Reasons<'a> {
    list: &'a mut Vec<String>,
    numbers: FxHashMap<String, u32>,
}

impl Reasons<'_> {
    fn event(&mut self, reason: String) -> Event {
        Event::Fallback(*self.numbers.entry(reason).or_insert_with_key(|reason| {
            self.list.push(reason.clone());
            self.list.len() as u32 - 1
        }))
    }
}

/// Makes each region run its new code if its check passes, and otherwise its statements as
/// written, after an `Event::Fallback` that indexes `fallback_reasons`.
pub(crate) fn install(
    function: &mut Function,
    regions: Vec<(Region, NewCode)>,
    fallback_reasons: &mut Vec<String>,
) {
    let numbers = fallback_reasons.iter().cloned().zip(0..).collect();
    let mut reasons = Reasons { numbers, list: fallback_reasons };
    let replace = |(region, new): (Region, NewCode)| {
        (region.label, Replacement::new(region, new, &mut reasons))
    };
    let regions = FxHashMap::from_iter(regions.into_iter().map(replace));
    let unneeded =
        regions.values().flat_map(|own| &own.unneeded).map(|&array| (array, false)).collect();
    Installer { regions, unneeded }.visit(&mut function.body);
}

impl Installer {
    fn visit(&mut self, list: &mut Vec<Stmt>) {
        let mut backwards = std::mem::take(list);
        backwards.reverse();
        while let Some(mut stmt) = backwards.pop() {
            match &mut stmt.kind {
                StmtKind::Local { array, zeroed, body } if self.unneeded.contains_key(array) => {
                    self.unneeded.insert(*array, *zeroed);
                    backwards.extend(body.drain(..).rev());
                    continue;
                }
                StmtKind::Block(label, body) if self.regions.contains_key(label) => {
                    if let Some(replacement) = self.regions.remove(label) {
                        self.replace(body, replacement);
                    }
                }
                _ => stmt.bodies_mut().for_each(|body| self.visit(body)),
            }
            list.push(stmt);
        }
    }

    fn replace(&mut self, block: &mut Vec<Stmt>, replacement: Replacement) {
        let mut written = std::mem::replace(block, replacement.code);
        self.visit(&mut written);
        for array in replacement.unneeded {
            let (zeroed, body) = (self.unneeded[&array], written);
            written = vec![Stmt::new(StmtKind::Local { array, zeroed, body }, replacement.span)];
        }
        if replacement.can_fail {
            block.extend(written);
        }
    }
}

fn with_leaves(e: &Expr, known: &dyn Fn(&Expr) -> Option<Value>) -> Expr {
    e.rewrite(&mut |node| known(node).map(Expr::constant))
}
