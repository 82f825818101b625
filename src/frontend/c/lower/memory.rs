//! Reading and writing through pointers, and variables that hold pointers.

use super::arithmetic::{compare, logical, not, reinterpret, select};
use super::declare::Binding;
use super::pointer::{NOWHERE, Pointer};
use super::types::CType;
use super::{Lowering, Object, Site};
use crate::frontend::c::error::{Error, ErrorKind, Result, malformed, past_limit};
use crate::frontend::c::syntax::Declarator;
use crate::ir::{Access, BinaryOp, CompareOp, Expr, ExprKind, Role, Span, StmtKind, Type, VarId};

const MAX_TARGETS: usize = 16;

#[derive(Clone)]
pub(super) struct PointerVar {
    /// What reading it gives.
    pub value: Pointer,
    site: Site,
    /// Present if the facts say that these parts change.
    offset: Option<VarId>,
    selector: Option<VarId>,
    null: Option<VarId>,
    base: Option<VarId>,
    pub block: usize,
}

impl PointerVar {
    pub fn fixed(value: Pointer, site: Site, block: usize) -> PointerVar {
        PointerVar { value, site, offset: None, selector: None, null: None, base: None, block }
    }
}

/// What a pointer points to, if it points into a given object.
#[derive(Clone)]
pub(super) enum Cell {
    Element(Access),
    Var(VarId),
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn pointer_variable(
        &mut self,
        declarator: &Declarator,
        ty: &CType,
        initial: Option<Pointer>,
    ) -> Binding {
        let (name, site) = (declarator.name, self.site(declarator.position));
        let var = match initial {
            Some(mut value) if !self.facts.of(site).reassigned && value.null.is_plain() => {
                for e in value.exprs_mut() {
                    *e = self.bind(site, name, e.clone());
                }
                for e in &mut value.extents {
                    *e = self.bind(site, name, e.clone());
                }
                if let ExprKind::Var(selector) = value.selector.kind() {
                    self.unswitch.add_selector(*selector);
                }
                PointerVar::fixed(value, site, self.blocks)
            }
            _ => {
                let var = self.changing_pointer(site, name, ty);
                if let Some(initial) = initial {
                    self.assign_pointer(&var, initial);
                }
                var
            }
        };
        Binding::Pointer(Box::new(var))
    }

    pub(super) fn changing_pointer(&mut self, site: Site, name: &str, ty: &CType) -> PointerVar {
        let fact = self.facts.of(site);
        let offset = fact.moves.then(|| self.variable(&format!("{name}_at"), Type::I64));
        if fact.is_raw {
            let base = self.variable(name, Type::I64);
            let value = Pointer {
                start: offset.map_or(Expr::int(0), Expr::counter),
                ..Pointer::raw(Expr::counter(base), name.into(), ty.pointee())
            };
            return PointerVar {
                offset,
                base: Some(base),
                ..PointerVar::fixed(value, site, self.blocks)
            };
        }
        let selector =
            (fact.targets.len() > 1).then(|| self.variable(&format!("{name}_in"), Type::I32));
        selector.into_iter().for_each(|var| self.unswitch.add_selector(var));
        let only = fact.targets.first().copied().unwrap_or_default();
        let mut value = Pointer {
            selector: selector.map_or(only.number(), |var| self.function.read(var)),
            start: offset.map_or(Expr::int(0), Expr::counter),
            targets: fact.targets,
            null: Expr::bool(false),
            ..Pointer::null(ty.pointee())
        };
        // `NOWHERE` is too large for the model. So a pointer that is tested keeps a small offset
        // beside a flag, and the loops are copied for each value of the flag.
        let null = (fact.nullable && fact.tested)
            .then(|| self.variable(&format!("{name}_is_null"), Type::Bool));
        if let Some(null) = null {
            value.null = self.function.read(null);
            value.start = select(value.null.clone(), Expr::int(NOWHERE), value.start);
        } else if fact.nullable {
            value.null = compare(CompareOp::Eq, value.start.clone(), Expr::int(NOWHERE));
            self.offsets.extend(offset.map(|offset| (offset, site)));
        }
        PointerVar { value, site, offset, selector, null, base: None, block: self.blocks }
    }

    /// `value` has the variable's type.
    pub(super) fn assign_pointer(&mut self, var: &PointerVar, value: Pointer) {
        let value = if var.base.is_some() { self.exposed(value) } else { value };
        let offset = value.offset();
        self.facts.learn(var.site, |fact| {
            fact.is_raw |= value.base.is_some();
            fact.moves |= offset.as_int() != Some(0);
            fact.nullable |= value.is_nullable();
            fact.targets.extend(&value.targets);
            fact.targets.sort_unstable();
            fact.targets.dedup();
        });
        for target in &value.targets {
            if matches!(self.objects.get(target), Some(Object::Heap(_, block)) if *block > var.block)
            {
                self.facts.learn(*target, |fact| fact.is_raw = true);
            }
        }
        let offset = match var.null {
            Some(_) => select(value.null.clone(), Expr::int(0), offset),
            None => offset,
        };
        let parts = [
            (var.offset, offset),
            (var.selector, value.selector),
            (var.null, value.null),
            (var.base, value.base.unwrap_or(Expr::int(0))),
        ];
        let mut changes: Vec<(VarId, Expr)> = Vec::new();
        for (part, mut new) in parts {
            let Some(part) = part.filter(|&part| new != self.function.read(part)) else { continue };
            if changes.iter().any(|(earlier, _)| new.uses(*earlier)) {
                new = self.spill("t", new);
            }
            changes.push((part, new));
        }
        changes.into_iter().for_each(|(part, new)| self.assign(part, new));
    }

    pub(super) fn reassign_pointer(&mut self, var: &PointerVar, value: Pointer) {
        self.facts.learn(var.site, |fact| fact.reassigned = true);
        self.assign_pointer(var, value)
    }

    /// The next pass makes the variable an object, which holds an address.
    pub(super) fn address_of_pointer(&mut self, var: &PointerVar) -> Pointer {
        self.facts.learn(var.site, |fact| fact.addressed = true);
        Pointer::to_object(var.site, CType::pointer_to(var.value.pointee.clone()))
    }

    /// Whether `malloc` here would give memory that lives as long as the variable.
    pub(super) fn is_in_this_block(&self, var: &PointerVar) -> bool {
        var.block == self.blocks
    }

    /// The type of the elements of the first array that the pointer may point into.
    pub(super) fn stored_type(&self, pointer: &Pointer) -> Option<Type> {
        pointer.targets.iter().find_map(|site| match self.objects.get(site)? {
            Object::Array(array) | Object::Heap(array, _) => {
                Some(self.function.array(*array).element)
            }
            Object::Vars(vars) => Some(self.function.var(vars[0].1).ty).filter(|_| vars.len() == 1),
        })
    }

    pub(super) fn cell_type(&self, cell: &Cell) -> Type {
        match cell {
            Cell::Element(access) => self.function.array(access.array).element,
            Cell::Var(var) => self.function.var(*var).ty,
        }
    }

    /// Each live object that the pointer may point into, after the condition on which it does.
    fn candidates(&mut self, pointer: &Pointer, span: Span) -> Result<Vec<(Expr, Site, Object)>> {
        let mut found = Vec::new();
        for site in &pointer.targets {
            if let Some(object) = self.objects.get(site) {
                found.push((
                    compare(CompareOp::Eq, pointer.selector.clone(), site.number()),
                    *site,
                    object.clone(),
                ));
            }
        }
        if found.len() > MAX_TARGETS {
            return past_limit(
                span,
                format!("a pointer may point into more than {MAX_TARGETS} arrays"),
            );
        }
        for (condition, ..) in found.iter().rev().skip(1) {
            self.unswitch.add_condition(condition);
        }
        Ok(found)
    }

    /// What a pointer to a scalar may point to, each after its condition. The last needs none.
    pub(super) fn cells(&mut self, pointer: &Pointer, span: Span) -> Result<Vec<(Expr, Cell)>> {
        let ty = pointer.pointee.storage();
        if let Some(base) = &pointer.base {
            return Ok(vec![(
                Expr::bool(true),
                Cell::Element(self.pointed_access(base.clone(), pointer, ty, span)),
            )]);
        }
        for site in &pointer.targets {
            if let Some(&Object::Array(array)) = self.objects.get(site)
                && let array = self.function.array(array)
                && array.rows.is_none()
                && array.element.bytes() == 1
                && ty.bytes() > 1
            {
                self.facts.learn(*site, |fact| _ = fact.element.get_or_insert(ty));
            }
        }
        let mut cells = Vec::new();
        for (condition, site, object) in self.candidates(pointer, span)? {
            cells.push((
                condition,
                match object {
                    Object::Vars(vars) => {
                        let offset = pointer
                            .offset()
                            .as_int()
                            .map(|offset| offset.wrapping_mul(ty.bytes() as i64));
                        let own = vars.iter().find(|own| {
                            Some(own.0) == offset
                                && self.function.var(own.1).ty.bytes() == ty.bytes()
                        });
                        if own.is_none() {
                            self.facts.learn(site, |fact| fact.in_memory = true);
                        }
                        Cell::Var(
                            own.map(|own| own.1).unwrap_or_else(|| self.variable("unknown", ty)),
                        )
                    }
                    Object::Array(array) | Object::Heap(array, _)
                        if self.function.array(array).element.bytes() != ty.bytes() =>
                    {
                        Cell::Element(self.overlay_access(array, pointer, ty, span))
                    }
                    Object::Array(array) | Object::Heap(array, _) => {
                        let index = subscripts(pointer, &self.function.array(array).inner);
                        self.spend(index.iter().map(Expr::size).sum::<usize>() / 16, span)?;
                        Cell::Element(Access {
                            volatile: pointer.pointee.is_volatile,
                            ..Access::checked(array, index)
                        })
                    }
                },
            ));
        }
        if cells.is_empty() && !self.dead {
            let message =
                "this pointer is null, never set, or points to an array whose life has ended";
            self.deferred.get_or_insert(Error::new(ErrorKind::Malformed, span, message));
        }
        Ok(cells)
    }

    pub(super) fn load(&mut self, pointer: &Pointer, span: Span) -> Result<Expr> {
        let ty = pointer.pointee.storage();
        let mut value = None;
        for (condition, cell) in self.cells(pointer, span)?.into_iter().rev() {
            let loaded = reinterpret(
                match cell {
                    Cell::Element(access) => self.function.load(access),
                    Cell::Var(var) => self.function.read(var),
                },
                ty,
            );
            value = Some(match value {
                Some(otherwise) => select(condition, loaded, otherwise),
                None => loaded,
            });
        }
        Ok(value.unwrap_or_else(|| {
            let unknown = self.variable("unknown", ty);
            self.function.read(unknown)
        }))
    }

    /// Emits what `emit` does for the first cell whose condition holds.
    pub(super) fn for_each_cell(
        &mut self,
        cells: &[(Expr, Cell)],
        emit: &mut dyn FnMut(&mut Self, &Cell) -> Result<()>,
    ) -> Result<()> {
        match cells {
            [] => Ok(()),
            [(_, cell)] => emit(self, cell),
            [(condition, cell), rest @ ..] => {
                let (then, ()) = self.isolated(false, |this| emit(this, cell))?;
                let (otherwise, ()) =
                    self.isolated(false, |this| this.for_each_cell(rest, emit))?;
                self.emit_if(condition.clone(), then, otherwise);
                Ok(())
            }
        }
    }

    /// `value` has the type of the pointee.
    pub(super) fn store(&mut self, pointer: &Pointer, value: &Expr, span: Span) -> Result<()> {
        if pointer.pointee.is_const {
            return malformed(span, "this is `const`, and cannot be assigned");
        }
        let cells = self.cells(pointer, span)?;
        self.for_each_cell(&cells, &mut |this, cell| {
            let value = reinterpret(value.clone(), this.cell_type(cell));
            match cell {
                Cell::Element(access) => this.emit(StmtKind::Store(access.clone(), value)),
                Cell::Var(var) => this.assign(*var, value),
            }
            Ok(())
        })
    }

    /// Whether it has been set to null, or is an argument that the caller gave as null.
    pub(super) fn is_null(&mut self, pointer: &Pointer) -> Expr {
        if pointer.base.is_some() {
            return compare(CompareOp::Eq, self.address(pointer), Expr::int(0));
        }
        let mut is_null = pointer.null.clone();
        self.unswitch.add_condition(&is_null);
        for site in is_null.read_vars().iter().filter_map(|var| self.offsets.get(var)) {
            self.facts.learn(*site, |fact| fact.tested = true);
        }
        for site in &pointer.targets {
            if let Some(&Object::Array(array)) = self.objects.get(site)
                && self
                    .function
                    .declared(array)
                    .is_some_and(|declared| declared.role == Role::Pointer)
            {
                if !self.optional.contains(&array) {
                    self.optional.push(array);
                }
                let is_given = Expr::is_given(array);
                self.unswitch.add_condition(&is_given);
                let is_it = compare(CompareOp::Eq, pointer.selector.clone(), site.number());
                let is_absent = logical(BinaryOp::And, is_it, not(is_given));
                is_null = logical(BinaryOp::Or, is_null, is_absent);
            }
        }
        is_null
    }

    pub(super) fn compare_pointers(&mut self, op: CompareOp, a: &Pointer, b: &Pointer) -> Expr {
        if !matches!(op, CompareOp::Eq | CompareOp::Ne) || a.base.is_some() || b.base.is_some() {
            let (a, b, _) = self.positions(a, b);
            return compare(op, a, b);
        }
        let is_constant = |pointer: &Pointer| pointer.null.as_int() == Some(1);
        let mut are_equal = Expr::bool(false);
        if !is_constant(a) && !is_constant(b) {
            let (a, b, _) = self.positions(a, b);
            are_equal = compare(CompareOp::Eq, a, b);
        }
        // Two null pointers differ in their offsets if only one is an argument. One that has been
        // advanced is not null, since C has no arithmetic on null.
        let is_advanced = |p: &Pointer| p.subscripts.iter().any(|at| at.as_int() != Some(0));
        let may_be_null = |p: &Pointer, other: &Pointer| p.is_nullable() && !is_advanced(other);
        if is_constant(a) || is_constant(b) || may_be_null(a, b) || may_be_null(b, a) {
            let are_null = logical(BinaryOp::And, self.is_null(a), self.is_null(b));
            are_equal = logical(BinaryOp::Or, are_equal, are_null);
        }
        if op == CompareOp::Eq { are_equal } else { not(are_equal) }
    }

    /// Two numbers that are ordered as the pointers are, and how many bytes one of them is.
    pub(super) fn positions(&self, a: &Pointer, b: &Pointer) -> (Expr, Expr, i64) {
        let one_object = a.base == b.base
            && a.targets == b.targets
            && (a.targets.len() == 1 || a.selector == b.selector);
        if one_object && a.pointee.unit() == b.pointee.unit() {
            return (a.offset(), b.offset(), a.pointee.unit());
        }
        (self.address(a), self.address(b), 1)
    }
}

/// One for each extent of an array with these `inner` ones if possible, and else a single offset.
fn subscripts(pointer: &Pointer, inner: &[Expr]) -> Vec<Expr> {
    if !inner.is_empty() && pointer.extents == *inner && pointer.start.as_int() == Some(0) {
        return pointer.subscripts.clone();
    }
    let offset = pointer.offset();
    let extents = inner.iter().rev().map(|extent| extent.as_int().filter(|extent| *extent > 0));
    let (Some(mut rest @ 0..), Some(extents)) =
        (offset.as_int(), extents.collect::<Option<Vec<_>>>())
    else {
        return vec![offset];
    };
    let mut index = Vec::new();
    for extent in extents {
        index.insert(0, Expr::int(rest % extent));
        rest /= extent;
    }
    [vec![Expr::int(rest)], index].concat()
}
