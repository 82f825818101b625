//! The symbolic values of variables, loads and conditions.

use super::{Claim, Fit, Integer, Known, Need, Walker};
use crate::ir::analysis::touches;
use crate::ir::{
    Access, BinaryOp, CompareOp, Expr, ExprKind, Storage, Type, UnaryOp, Value, VarId, eval,
};
use crate::scop::symbolic::{Class, Cond, Definition, DomainId, Interval, Piecewise, Poly};

/// A value or condition with more polynomials than this is taken as unknown.
pub const MOST_PIECES: usize = 24;

impl Integer {
    pub fn exact(value: impl Into<Piecewise>) -> Integer {
        let (value, fit) = (value.into(), Fit::Exact);
        Integer { value, fit }
    }

    /// A number near the top of an unsigned type is kept as the small negative one that it equals
    /// modulo the type's size.
    fn constant(value: Value) -> Integer {
        let number = value.as_integer().expect("only integers have symbolic values");
        match number - (1 << value.ty().bits()) {
            below @ -0xffff_ffff.. if value.ty() == Type::U64 => {
                Integer { value: below.into(), fit: Fit::Wrapped }
            }
            _ => Integer::exact(number),
        }
    }
}

/// The `Bool` whose number `e` is, if it joins truth values with `&` and `|`.
fn as_truth(e: &Expr) -> Option<Expr> {
    match e.kind() {
        ExprKind::Cast(a) if a.ty() == Type::Bool => Some(a.clone()),
        ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
            Some(Expr::binary(*op, as_truth(a)?, as_truth(b)?))
        }
        _ => None,
    }
}

impl Walker<'_> {
    /// The result of `compute`, and the obligations that it needs.
    pub(super) fn collect<T>(
        &mut self,
        is_addressing: bool,
        compute: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<Need>) {
        let mark = self.needs.len();
        let outer = std::mem::replace(&mut self.is_addressing, is_addressing);
        let result = compute(self);
        self.is_addressing = outer;
        let mut needs = self.needs.split_off(mark);
        needs.sort_unstable();
        needs.dedup();
        (result, needs)
    }

    /// Runs `compute` where `condition` holds.
    pub(super) fn under<T>(&mut self, condition: Cond, compute: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.state.domain;
        self.state.domain = self.draft.symbols.narrow(outer, condition);
        let result = compute(self);
        self.state.domain = outer;
        result
    }

    pub(super) fn is_static(&self, value: &Piecewise) -> bool {
        value.every(&mut |poly| self.draft.symbols.atoms.is_static(poly))
    }

    pub(super) fn is_static_condition(&self, condition: &Cond) -> bool {
        condition.every(&mut |poly| self.draft.symbols.atoms.is_static(poly))
    }

    /// Whether an expression over the parameters and dimensions can stand for the variable.
    pub(super) fn is_closed(&self, known: &Known) -> bool {
        self.is_static(&known.integer.value)
    }

    pub(super) fn assigned_value(&mut self, var: VarId, e: &Expr) -> Option<Known> {
        if !self.facts.roles.tracked.contains(var) {
            return None;
        }
        let is_addressing = self.facts.roles.addressing.contains(var);
        let (integer, needs) = self.collect(is_addressing, |w| match w.value(e) {
            // Each use of the variable must see the same unknown.
            integer if !w.is_static(&integer.value) => Integer::exact(w.force(integer, e.ty())),
            integer => integer,
        });
        let atom = integer.value.single().and_then(Poly::as_atom);
        if let Some(Class::Param(k)) = atom.map(|atom| atom.class()) {
            let name = &mut self.draft.symbols.atoms.params[k].name;
            name.get_or_insert_with(|| self.function.var(var).name.clone());
        }
        Some(Known { integer, needs })
    }

    /// A new unknown.
    pub(super) fn data(&mut self, range: Interval) -> Poly {
        let atoms = &mut self.draft.symbols.atoms;
        atoms.data(range, self.state.depth, None).into()
    }

    /// The value of an expression of an integer type or `Bool`.
    pub(super) fn value(&mut self, e: &Expr) -> Integer {
        self.spend(40);
        let mark = self.needs.len();
        let found = self.structured_value(e).filter(|integer| {
            let size = integer.value.size();
            self.spend(40 * (size - 1));
            size <= MOST_PIECES && integer.value.every(&mut Poly::is_modest)
        });
        match found {
            Some(integer) => match integer.value.as_constant() {
                Some(number) => Integer::constant(Value::from_bits(e.ty(), number as u64)),
                None => integer,
            },
            None => {
                self.needs.truncate(mark);
                Integer::exact(self.opaque(e))
            }
        }
    }

    pub(super) fn exact_value(&mut self, e: &Expr) -> Piecewise {
        let integer = self.value(e);
        self.force(integer, e.ty())
    }

    /// A parameter if `e` is invariant and cannot trap, and otherwise an unknown.
    fn opaque(&mut self, e: &Expr) -> Poly {
        self.spend(e.size());
        let varies = e.any(&mut |node| match node.kind() {
            ExprKind::Var(var) => self.facts.assigned.contains(var),
            ExprKind::Length(array) | ExprKind::Address(array) => {
                matches!(self.function.array(*array).storage, Storage::Local)
            }
            ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => node.ty().is_integer(),
            kind => matches!(kind, ExprKind::Load(_)),
        });
        if varies {
            return self.data(e.ty().range());
        }
        let atoms = &mut self.draft.symbols.atoms;
        atoms.param(Definition::Value(e.clone()), e.ty()).into()
    }

    fn structured_value(&mut self, e: &Expr) -> Option<Integer> {
        match e.kind() {
            ExprKind::Const(value) => Some(Integer::constant(*value)),
            ExprKind::Var(var) => Some(self.variable(*var)),
            ExprKind::Load(access) => self.load(access, e.ty()),
            _ if e.ty() == Type::Bool => {
                let condition = self.structured_condition(e)?;
                let value = Piecewise::select(condition, 1.into(), 0.into());
                Some(Integer::exact(value))
            }
            // A narrow number that is promoted only to be narrowed again may wrap around.
            ExprKind::Cast(_)
                if e.ty().bits() < 32
                    && let own = e.in_own_type()
                    && let ExprKind::Binary(BinaryOp::Add(_) | BinaryOp::Sub(_), ..) =
                        own.kind() =>
            {
                Some(self.value(&own))
            }
            ExprKind::Cast(from) | ExprKind::Bitcast(from) if !from.ty().is_float() => {
                Some(self.convert(from, e.ty()))
            }
            ExprKind::Unary(op, a) => self.unary(*op, a),
            ExprKind::Binary(op, a, b) => self.binary(e, *op, a, b),
            ExprKind::Select(test, a, b) => {
                let condition = self.condition(test);
                let a = self.under(condition.clone(), |w| w.value(a));
                let b = self.under(condition.negated(), |w| w.value(b));
                Some(Integer {
                    value: Piecewise::select(condition, a.value, b.value),
                    fit: a.fit.max(b.fit),
                })
            }
            _ => None,
        }
    }

    pub(super) fn variable(&mut self, var: VarId) -> Integer {
        self.used_stale_index |= self.is_addressing && self.stale.contains(var);
        match self.state.bindings.get(&var) {
            Some(Some(known)) => {
                self.draft.symbols.atoms.spend(4 * known.needs.len());
                self.needs.extend(&known.needs);
                known.integer.clone()
            }
            Some(None) => {
                let integer = Integer::exact(self.data(self.function.var(var).ty.range()));
                let (value, needs) = (integer.clone(), Vec::new());
                let known = Known { integer, needs };
                self.state.bindings.insert(var, Some(known));
                value
            }
            None => self.value_at_entry(var),
        }
    }

    pub(super) fn value_at_entry(&mut self, var: VarId) -> Integer {
        if let Some(definition) = self.facts.around.definitions.get(&var) {
            return self.value(definition);
        }
        let (declared, atoms) = (self.function.var(var), &mut self.draft.symbols.atoms);
        let atom = atoms.param(Definition::Value(self.function.read(var)), declared.ty);
        if let Class::Param(k) = atom.class() {
            let name = &mut atoms.params[k].name;
            name.get_or_insert_with(|| declared.name.clone());
        }
        Integer::exact(atom)
    }

    fn load(&mut self, access: &Access, ty: Type) -> Option<Integer> {
        let shape = self.shape(access.array)?;
        let is_addressing = self.is_addressing;
        let (subscripts, needs) = self.collect(is_addressing, |w| {
            let subscript = |e| w.value(e).value.single().cloned();
            access.index.iter().map(subscript).collect::<Option<Vec<_>>>()
        });
        let offset = subscripts.map(|subscripts| shape.offset(&subscripts));
        let offset = offset.filter(Poly::is_modest);
        let is_written = self.facts.written.contains(&access.array);
        // The check may read ahead of the loops only where it knows a length.
        let may_scan = !is_written && !self.function.lacks_length(access.array);
        let may_read_ahead = may_scan || !is_written && self.is_sure_to_exist(access);
        let (mut range, mut source) = (ty.range(), may_scan.then_some(access.array));
        if let Storage::Constant(table) = &self.function.array(access.array).storage {
            let at = offset.as_ref().and_then(Poly::as_constant);
            if let Some(value) = at.and_then(|at| table.get(usize::try_from(at).ok()?)) {
                self.needs.extend(needs);
                return Some(Integer::constant(*value));
            }
            let numbers = table.iter().filter_map(|value| value.as_integer());
            (range, source) = ((numbers.clone().min()?, numbers.max()?), None);
            self.spend(table.len());
        }
        let (atoms, depth) = (&mut self.draft.symbols.atoms, self.state.depth);
        let atom = match offset {
            None => atoms.data(range, depth, source),
            Some(offset) if may_read_ahead && offset.is_invariant() => {
                atoms.param(Definition::Element(access.array, offset), ty)
            }
            Some(offset) => {
                let (version, level) = match is_written {
                    true => (self.memory_version, depth),
                    false => (0, atoms.level(&offset)),
                };
                let entry = self.loads.entry((access.array, offset, version));
                *entry.or_insert_with(|| atoms.data(range, level, source))
            }
        };
        self.needs.extend(needs);
        Some(Integer::exact(atom))
    }

    /// For an element behind a C pointer: one that its view vouches for, or what the region starts by reading.
    fn is_sure_to_exist(&self, access: &Access) -> bool {
        let function = &*self.function;
        let of_view = self.facts.around.sure_bytes.iter().find(|own| own.0 == access.array);
        let mut is_sure = of_view.is_some_and(|own| function.lies_within(access, own.1));
        if let Some(first) = self.facts.stmts.iter().position(|stmt| stmt.bodies().next().is_some())
        {
            for stmt in &self.facts.stmts[..=first] {
                touches(stmt, &mut |touch| {
                    is_sure |= touch.is_certain && touch.access == access && self.state.depth <= 1
                });
            }
        }
        is_sure
            && !function.has_bare_pointers
            && (function.array(access.array).rank() == 1
                || !self.facts.around.guessed.contains(&access.array))
    }

    fn convert(&mut self, from: &Expr, to: Type) -> Integer {
        let integer = self.value(from);
        let keeps_value = to.range().0 <= from.ty().range().0 && to.bits() > from.ty().bits();
        if to.bits() > from.ty().bits() || from.ty() == Type::Bool {
            let fit = match keeps_value || from.ty() == Type::Bool {
                true => Fit::Exact,
                false => Fit::Wrapped,
            };
            let value = self.force(integer, from.ty());
            return Integer { value, fit };
        }
        let (value, fit) = (integer.value, Fit::Wrapped);
        Integer { value, fit }
    }

    /// The machine's value itself: the polynomial, with the obligation that it lies in the type.
    pub(super) fn force(&mut self, integer: Integer, ty: Type) -> Piecewise {
        let Integer { value, fit } = integer;
        let range = ty.range();
        if fit == Fit::Exact {
            return value;
        }
        if let Some(number) = value.as_constant() {
            let constant = Expr::constant(Value::from_bits(ty, number as u64));
            return self.opaque(&constant).into();
        }
        let (mark, is_static) = (self.needs.len(), self.is_static(&value));
        for (case, poly) in value.cases() {
            let domain = self.draft.symbols.narrow(self.state.domain, case);
            if self.stays_within(&poly, range, (!is_static).then_some(domain)) {
                continue;
            }
            // A multiplier that is large for its type is a hash's or a phase's, which is meant to wrap.
            let bits = if self.is_addressing { 32 } else { ty.bits().clamp(12, 32) };
            let is_tame = poly.terms().iter().all(|(_, c)| c.abs() <= 1 << (bits - 10));
            let can_test = match self.draft.symbols.atoms.is_static(&poly) {
                true => fit == Fit::Promised || is_tame,
                false => {
                    self.is_addressing
                        && self.can_scan(&poly.clone().into())
                        && !self.has_only_fixed_ranges(&poly)
                }
            };
            if !can_test {
                self.needs.truncate(mark);
                return self.data(range).into();
            }
            let claim = Claim::Within(poly, range, "integer arithmetic wraps around");
            let need = self.oblige(domain, claim, fit == Fit::Promised);
            self.needs.push(need);
        }
        value
    }

    /// Whether no test can learn more of a value than the types of its data say.
    fn has_only_fixed_ranges(&self, poly: &Poly) -> bool {
        poly.atoms().all(|atom| {
            self.draft.symbols.atoms.as_hidden(atom).is_some_and(|data| {
                let is_constant = |fact: &Poly| fact.terms().len() == 1;
                data.source.is_none() && data.floor.is_none() && data.facts.iter().all(is_constant)
            })
        })
    }

    /// Whether all the data in a value comes from arrays that the check can scan for their range.
    pub(super) fn can_scan(&self, value: &Piecewise) -> bool {
        let atoms = &self.draft.symbols.atoms;
        value.every(&mut |poly| {
            let mut hidden = poly.atoms().filter_map(|atom| atoms.as_hidden(atom));
            hidden.all(|h| match &h.floor {
                Some((dividend, _)) => self.can_scan(&dividend.clone().into()),
                None => h.source.is_some() || h.facts.len() >= 2,
            })
        })
    }

    /// Whether types, and the conditions of a domain if one is given, keep a value in a range.
    fn stays_within(&mut self, poly: &Poly, range: Interval, domain: Option<DomainId>) -> bool {
        let symbols = &mut self.draft.symbols;
        let (low, high) = symbols.atoms.interval(poly);
        let (is_above, is_below) = (low >= range.0, high <= range.1);
        let Some(domain) = domain.filter(|_| poly.is_affine() && !(is_above && is_below)) else {
            return is_above && is_below;
        };
        let all = symbols.bounds(domain, poly);
        let interval = |bound: &Poly| symbols.atoms.interval(bound);
        // What is proved here rests on the guards, which the value must then need too.
        self.needs.extend(&self.state.guard_needs);
        all.iter().filter(|b| !b.is_empty()).all(|b| {
            (is_above || b.lower.iter().any(|low| interval(low).0 >= range.0))
                && (is_below || b.upper.iter().any(|high| interval(high).1 <= range.1))
        })
    }

    /// When a `Bool` expression is true. What is not affine becomes a test of an unknown.
    pub(super) fn condition(&mut self, e: &Expr) -> Cond {
        let mark = self.needs.len();
        let found = match e.kind() {
            ExprKind::Var(_) | ExprKind::Load(_) => {
                Some(self.exact_value(e).offset(-1).non_negative())
            }
            _ => self.structured_condition(e),
        };
        let is_usable = |c: &Cond| c.size() <= MOST_PIECES && c.every(&mut Poly::is_affine);
        let is_flat = found
            .as_ref()
            .is_some_and(|found| !is_usable(found) && self.is_static_condition(found));
        found.filter(is_usable).unwrap_or_else(|| {
            self.needs.truncate(mark);
            let unknown = self.opaque(e);
            self.flat_guards.extend(unknown.as_atom().filter(|atom| is_flat && !atom.is_param()));
            Cond::non_negative(unknown - 1)
        })
    }

    fn structured_condition(&mut self, e: &Expr) -> Option<Cond> {
        let mut is_address = |node: &Expr| matches!(node.kind(), ExprKind::Address(_));
        Some(match e.kind() {
            // An address is too large to be a parameter, so the whole test becomes one.
            ExprKind::Cast(_) | ExprKind::Compare(..) if e.any(&mut is_address) => return None,
            ExprKind::Const(_) => match e.as_int() {
                Some(0) => Cond::FALSE,
                _ => Cond::TRUE,
            },
            ExprKind::Unary(UnaryOp::Not, a) => self.condition(a).negated(),
            ExprKind::Binary(BinaryOp::And, a, b) => {
                let a = self.condition(a);
                let b = self.under(a.clone(), |w| w.condition(b));
                Cond::all([a, b])
            }
            ExprKind::Binary(BinaryOp::Or, a, b) => {
                let a = self.condition(a);
                let b = self.under(a.negated(), |w| w.condition(b));
                Cond::any([a, b])
            }
            ExprKind::Cast(a) if let Some(truth) = as_truth(a) => self.condition(&truth),
            ExprKind::Compare(CompareOp::Ne, a, b)
                if b.as_int() == Some(0)
                    && let Some(truth) = as_truth(a) =>
            {
                self.condition(&truth)
            }
            ExprKind::Cast(a) if a.ty().is_integer() => self.exact_value(a).zero().negated(),
            ExprKind::Compare(op, a, b) if !a.ty().is_float() => self.compare(*op, a, b)?,
            ExprKind::Compare(op, a, b) => {
                let constant = |e| eval::expr(e, &|_| None);
                match eval::compare(*op, constant(a)?, constant(b)?) {
                    true => Cond::TRUE,
                    false => Cond::FALSE,
                }
            }
            _ => return None,
        })
    }

    fn compare(&mut self, op: CompareOp, a: &Expr, b: &Expr) -> Option<Cond> {
        let (ty, a, b) = (a.ty(), self.value(a), self.value(b));
        if a.value.size() * b.value.size() > MOST_PIECES {
            return None;
        }
        let is_equality = matches!(op, CompareOp::Eq | CompareOp::Ne);
        let lead = if is_equality && ty.bits() == 64 && a.fit.max(b.fit) == Fit::Wrapped {
            // Equality needs only the difference not to wrap, which allows `i != -1` unsigned.
            let (value, fit) = (a.value.minus(&b.value), Fit::Wrapped);
            self.force(Integer { value, fit }, Type::I64)
        } else {
            self.force(a, ty).minus(&self.force(b, ty))
        };
        Some(match op {
            CompareOp::Eq => lead.zero(),
            CompareOp::Ne => lead.zero().negated(),
            CompareOp::Ge => lead.non_negative(),
            CompareOp::Gt => lead.offset(-1).non_negative(),
            CompareOp::Le => lead.scaled(-1).non_negative(),
            CompareOp::Lt => lead.scaled(-1).offset(-1).non_negative(),
        })
    }
}
