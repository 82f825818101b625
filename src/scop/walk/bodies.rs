//! A statement's expressions, with placeholders for accesses and closed forms for counters.

use super::{Known, Memory, Need, Site, Variant, Walk, Walker};
use crate::ir::{Access, BinaryOp, Expr, ExprKind, Stmt, StmtKind, Storage, Type, Value, VarId};
use crate::scop::refusal::Cause;
use crate::scop::symbolic::{Cond, DomainId, Piecewise, Poly};
use crate::scop::{AccessKind, Statement};

/// The most cases that the subscripts of one access may have.
const MOST_VARIANTS: usize = 81;

fn is_ring(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Add(_) | BinaryOp::Sub(_) | BinaryOp::Mul(_))
}

/// `e` with its sums and products computed in `I64`. It differs if one of them wraps.
fn widened(e: &Expr) -> Expr {
    match e.kind() {
        ExprKind::Cast(a) if a.ty().is_integer() && a.ty().bytes() <= e.ty().bytes() => widened(a),
        ExprKind::Binary(op, a, b) if is_ring(*op) => Expr::binary(*op, widened(a), widened(b)),
        _ => e.clone().cast(Type::I64),
    }
}

impl Walker<'_> {
    /// Makes the run-time check cover the traps of an expression that no statement keeps.
    pub(super) fn check_evaluation(&mut self, e: &Expr) -> Walk<()> {
        if !e.is_plain() {
            self.as_statement(|w| w.translate(e))?;
        }
        Ok(())
    }

    pub(super) fn store(&mut self, to: &Access, value: &Expr) -> Walk<Stmt> {
        let value = self.translate(value)?;
        let kind = match self.current.first_label.is_none() {
            true => AccessKind::MustWrite,
            false => AccessKind::MayWrite,
        };
        let to = self.access(to, kind)?;
        self.memory_version += 1;
        Ok(Stmt::new(StmtKind::Store(to, value), self.span))
    }

    pub(super) fn store_scalar(&mut self, var: VarId, value: Expr) -> Stmt {
        let to = self.scalar(var, AccessKind::MustWrite);
        Stmt::new(StmtKind::Store(to, value), self.span)
    }

    pub(super) fn scalar(&mut self, var: VarId, kind: AccessKind) -> Access {
        self.add_site(Memory::Scalar(var), kind, Vec::new(), true)
    }

    /// Notes an access, and gives its placeholder.
    pub(super) fn add_site(
        &mut self,
        memory: Memory,
        kind: AccessKind,
        variants: Vec<Variant>,
        is_exact: bool,
    ) -> Access {
        let is_guarded = variants.iter().any(|v| Some(v.domain) != self.current.domain);
        self.draft.sites.push(Site {
            memory,
            kind,
            variants,
            is_exact,
            is_guarded,
            is_open_ended: false,
            checked: None,
            span: self.span,
            item: self.item,
        });
        Statement::slot(self.draft.sites.len() - 1 - self.current.first_site)
    }

    pub(super) fn translate(&mut self, e: &Expr) -> Walk<Expr> {
        self.charge()?;
        let kind = match e.kind() {
            ExprKind::Const(_) => return Ok(e.clone()),
            ExprKind::Var(var) => return Ok(self.read(*var)),
            ExprKind::Load(access) => ExprKind::Load(self.access(access, AccessKind::Read)?),
            ExprKind::Length(array) | ExprKind::Address(array)
                if self.shape(*array).is_none_or(|shape| shape.home != *array) =>
            {
                return self.refuse(Cause::Unsupported);
            }
            ExprKind::Select(test, a, b) if !a.is_plain() || !b.is_plain() => {
                let guard = self.collect(false, |w| w.condition(test));
                let test = self.translate(test)?;
                let a = self.guarded(&guard.0, &guard.1, a)?;
                ExprKind::Select(test, a, self.guarded(&guard.0.negated(), &guard.1, b)?)
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b)
                if e.ty() == Type::Bool && !b.is_plain() =>
            {
                let (holds, needs) = self.collect(false, |w| w.condition(a));
                let guard = if *op == BinaryOp::And { holds } else { holds.negated() };
                ExprKind::Binary(*op, self.translate(a)?, self.guarded(&guard, &needs, b)?)
            }
            ExprKind::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), a, b)
                if let Some(divisor @ 2..) = b.as_int()
                    && divisor.count_ones() == 1
                    && self.is_never_negative(a) =>
            {
                let (op, bits) = match op {
                    BinaryOp::Div => (BinaryOp::Shr, divisor.ilog2().into()),
                    _ => (BinaryOp::And, divisor - 1),
                };
                ExprKind::Binary(
                    op,
                    self.translate(a)?,
                    Expr::constant(Value::from_int(e.ty(), bits)),
                )
            }
            kind => {
                let mut failure = None;
                let translated = e.map_operands(|operand| {
                    self.translate(operand).unwrap_or_else(|stop| {
                        failure.get_or_insert(stop);
                        operand.clone()
                    })
                });
                failure.map_or(Ok(()), Err)?;
                if let ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) = kind
                    && e.ty().is_integer()
                {
                    self.rule_out_zero(divisor)?;
                }
                return Ok(translated);
            }
        };
        Ok(Expr::new(e.ty(), 1, kind))
    }

    /// Whether `e` is a signed variable that the loops' bounds keep from being negative.
    fn is_never_negative(&mut self, e: &Expr) -> bool {
        if !matches!(e.kind(), ExprKind::Var(_)) || !e.ty().is_integer() || !e.ty().is_signed() {
            return false;
        }
        let (value, needs) = self.collect(false, |w| w.exact_value(e));
        let holds = self.is_static(&value)
            && value.is_affine()
            && self.draft.symbols.proves(self.state.domain, &value.non_negative());
        if holds {
            self.rely_on(&needs);
        }
        holds
    }

    fn guarded(&mut self, guard: &Cond, needs: &[Need], e: &Expr) -> Walk<Expr> {
        let mark = self.state.guard_needs.len();
        self.state.guard_needs.extend(needs);
        let translated = self.under(guard.clone(), |w| w.translate(e));
        self.state.guard_needs.truncate(mark);
        translated
    }

    /// Commits what the value and the guards of something that could trap need.
    pub(super) fn rely_on(&mut self, needs: &[Need]) {
        self.commit(needs, true);
        self.commit(&self.state.guard_needs.clone(), true);
    }

    fn rule_out_zero(&mut self, divisor: &Expr) -> Walk<()> {
        let is_long = divisor.ty().bytes() == 8;
        if matches!(divisor.kind(), ExprKind::Const(value) if value.bits() != 0)
            || is_long && self.current.may_trap
        {
            return Ok(());
        }
        let (value, needs) = self.collect(true, |w| w.exact_value(divisor));
        if value.as_constant().is_some_and(|d| d != 0) {
            self.commit(&needs, true);
            return Ok(());
        }
        if self.current.may_trap && !self.is_static(&value) {
            return Ok(());
        }
        let failure = "an integer divisor may be zero";
        if !value.is_affine() {
            return self.refuse(Cause::Divisor);
        }
        self.rely_on(&needs);
        let is_not_zero = value.zero().negated();
        if self.draft.symbols.proves(self.state.domain, &is_not_zero) {
            return Ok(());
        }
        let atoms = &self.draft.symbols.atoms;
        let is_testable = value.every(&mut |poly| {
            let mut hidden = poly.atoms().filter_map(|atom| atoms.as_hidden(atom));
            hidden.all(|hidden| !hidden.depends_on_data || hidden.source.is_some())
        });
        if !is_testable {
            return self.refuse(Cause::Divisor);
        }
        let need = self.assume(&is_not_zero, failure);
        self.commit(&[need], true);
        Ok(())
    }

    /// What stands for a variable in a statement.
    pub(super) fn read(&mut self, var: VarId) -> Expr {
        let original = self.function.read(var);
        if self.current.private.contains(var) || !self.facts.assigned.contains(var) {
            return original;
        }
        if !self.lessons.stored.contains(var) && self.facts.roles.tracked.contains(var) {
            let (integer, needs) = self.collect(false, |w| w.variable(var));
            let known = Known { integer, needs };
            if self.is_closed(&known) {
                self.lessons.elided.insert(var);
                return self.materialize(var, &known);
            }
        }
        self.store_variable(var);
        let from = self.scalar(var, AccessKind::Read);
        Expr::new(original.ty(), 1, ExprKind::Load(from))
    }

    pub(super) fn materialize(&mut self, var: VarId, known: &Known) -> Expr {
        self.commit(&known.needs, false);
        let ty = self.function.var(var).ty;
        let mut builder = self.draft.builder(self.function);
        builder.typed(&known.integer.value, ty)
    }

    /// A placeholder if the subscripts are affine, and otherwise the access itself.
    fn access(&mut self, access: &Access, kind: AccessKind) -> Walk<Access> {
        let (mut values, needs) = self.subscripts(access)?;
        if let Some(level) = self.keeps_check(access, &values) {
            return self.checked_access(access, kind, level);
        }
        // Rows of a temporary are better left whole, for overlapped tiles to compute.
        let is_local = matches!(self.function.array(access.array).storage, Storage::Local);
        let around = &self.facts.around;
        let may_peel = around.may_peel && (around.aim.peels_reads() || kind != AccessKind::Read);
        let first_peeled = if is_local { values.len().saturating_sub(1) } else { 0 };
        for (k, value) in values.iter_mut().enumerate() {
            if value.single().is_some()
                || self.current.first_label.is_some()
                || !self.is_static(value)
            {
                continue;
            }
            match self.only_case(value) {
                Some(only) => *value = only.into(),
                None if may_peel && k >= first_peeled => self.note_borders(value),
                None => {}
            }
        }
        let (atoms, depth) = (&self.draft.symbols.atoms, self.state.loops.len());
        let exact = |value: &Piecewise| {
            let is_fixed = |poly: &&Poly| atoms.is_static(poly) && atoms.level(poly) <= depth;
            value.single().filter(is_fixed).cloned()
        };
        let Some(subscripts) = values.iter().map(exact).collect::<Option<Vec<_>>>() else {
            return self.inexact_access(access, kind, &values, &needs);
        };
        for subscript in access.index.iter().filter(|e| !e.is_plain()) {
            // Its loads compute parameters; they are accesses of no statement.
            let first = self.draft.sites.len();
            self.translate(subscript)?;
            let loads = self.draft.sites.split_off(first);
            self.draft.parameter_sites.extend(loads);
        }
        self.commit(&needs, false);
        let domain = self.affine_guards();
        if Some(domain) != self.current.domain {
            self.rely_on(&[]);
        }
        let variants = vec![Variant { domain, subscripts }];
        Ok(self.add_site(Memory::Array(access.array), kind, variants, true))
    }

    /// The values of the subscripts, modulo 2^64 as the address is.
    pub(super) fn subscripts(&mut self, access: &Access) -> Walk<(Vec<Piecewise>, Vec<Need>)> {
        if access.volatile {
            return self.refuse(Cause::Volatile);
        }
        if self.shape(access.array).is_none() {
            let name = self.function.array(access.array).name.clone();
            return self.refuse(Cause::VaryingExtents(name));
        }
        Ok(self.collect(true, |w| {
            let subscript = |e| {
                let mut integer = w.value(e);
                w.collapse_invariant(&mut integer);
                integer.value
            };
            access.index.iter().map(subscript).collect()
        }))
    }

    /// The present domain without the innermost guards that say nothing of the instance.
    fn affine_guards(&self) -> DomainId {
        let (symbols, depth) = (&self.draft.symbols, self.state.loops.len());
        let statement = self.current.domain.unwrap_or(self.state.domain);
        let is_foreign =
            |row: &Poly| !symbols.atoms.is_static(row) || symbols.atoms.level(row) > depth;
        let guards = symbols.ancestry(self.state.domain);
        let mut guards = guards.take_while(|&(domain, _)| domain != statement);
        let affine =
            guards.find(|(_, guard)| **guard == Cond::FALSE || !guard.every(&mut { is_foreign }));
        affine.map_or(statement, |(domain, _)| domain)
    }

    pub(super) fn inexact_access(
        &mut self,
        access: &Access,
        kind: AccessKind,
        values: &[Piecewise],
        needs: &[Need],
    ) -> Walk<Access> {
        let index = access.index.iter().map(|e| self.subscript(e));
        let index = index.collect::<Walk<Vec<Expr>>>()?;
        self.rely_on(needs);
        let mut variants = vec![Variant { domain: self.state.domain, subscripts: Vec::new() }];
        for value in values {
            variants = self.extend_variants(&variants, value);
            if variants.len() > MOST_VARIANTS {
                let name = self.function.array(access.array).name.clone();
                return self.refuse(Cause::IntricateSubscript(name));
            }
        }
        let kind = match kind {
            AccessKind::Read => kind,
            _ => AccessKind::MayWrite,
        };
        self.add_site(Memory::Array(access.array), kind, variants, false);
        Ok(Access::proved(self.draft.shapes[&access.array].home, index))
    }

    /// Translates a subscript so that the counters stand in it as plain terms, where that is exact.
    fn subscript(&mut self, e: &Expr) -> Walk<Expr> {
        let wide = widened(e);
        let ([narrow_value, value], needs) = self.collect(true, |w| [e, &wide].map(|e| w.value(e)));
        if value.value.single().is_none() || narrow_value.value != value.value {
            return self.translate(e);
        }
        self.rely_on(&needs);
        self.terms(&wide)
    }

    fn terms(&mut self, e: &Expr) -> Walk<Expr> {
        let (integer, needs) = self.collect(true, |w| w.value(e));
        let (atoms, depth) = (&self.draft.symbols.atoms, self.state.loops.len());
        let is_fixed = |poly: &&Poly| atoms.is_static(poly) && atoms.level(poly) <= depth;
        match (integer.value.single().filter(is_fixed), e.kind()) {
            (Some(poly), _) if e.is_plain() => {
                self.rely_on(&needs);
                Ok(self.draft.builder(self.function).exact(poly))
            }
            (_, ExprKind::Binary(op, a, b)) if is_ring(*op) => {
                Ok(Expr::binary(*op, self.terms(a)?, self.terms(b)?))
            }
            _ => self.translate(e),
        }
    }

    fn extend_variants(&mut self, variants: &[Variant], subscript: &Piecewise) -> Vec<Variant> {
        let (symbols, cases) = (&mut self.draft.symbols, subscript.cases());
        let mut extended = Vec::new();
        for variant in variants {
            for (case, poly) in &cases {
                let domain = symbols.narrow(variant.domain, case.clone());
                if cases.len() == 1 || !symbols.is_empty(domain) {
                    let mut subscripts = variant.subscripts.clone();
                    subscripts.push(poly.clone());
                    extended.push(Variant { domain, subscripts });
                }
            }
        }
        extended
    }
}
