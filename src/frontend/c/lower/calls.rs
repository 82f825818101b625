//! The chosen function's signature, and helpers, which are inlined.

use std::sync::Arc;

use super::arithmetic::{convert, number};
use super::exprs::{as_number, as_pointer};
use super::external::by_value;
use super::fold::{as_expression, labelled};
use super::memory::PointerVar;
use super::pointer::Pointer;
use super::types::CType;
use super::{Frame, Lowering, Object, Operand};
use crate::frontend::c::error::{Result, malformed, unsupported};
use crate::frontend::c::syntax::{self, Call, Declaration, Declarator, Derived, TypeName};
use crate::frontend::c::unit::{Item, Name};
use crate::ir::{Expr, Formal, Label, Role, Span, StmtKind, Type, VarId};

/// What `return` does.
#[derive(Clone, Default)]
pub(super) enum Returning {
    /// It leaves the chosen function.
    #[default]
    ToCaller,
    /// It stores its value, and then leaves a helper or the chosen function.
    Into(Box<Pointer>, Option<Label>),
    Nothing(Label),
    Number(Label, VarId),
    Pointer(Label, Box<PointerVar>),
}

struct Definition<'a, 't> {
    is_old_style: bool,
    declaration: &'t Declaration<'a>,
    declarator: &'t Declarator<'a>,
    parameters: &'t [TypeName<'a>],
    body: &'t [syntax::Stmt<'a>],
}

impl<'a> Lowering<'a, '_> {
    fn definition<'t>(&self, item: &'t Item<'a>) -> Result<Definition<'a, 't>> {
        let declaration = self.unit.parse(item)?;
        if let ([(declarator, _)], Some(body)) = (&declaration.declarators[..], &declaration.body)
            && let Some(Derived::Function(parameters)) = declarator.derived.last()
        {
            if let Some(ellipsis) = parameters.ellipsis {
                return unsupported(ellipsis, "a function with a variable number of arguments");
            }
            return Ok(Definition {
                is_old_style: parameters.is_old_style,
                declaration,
                declarator,
                parameters: &parameters.list,
                body,
            });
        }
        malformed(declaration.specifiers.span, "this is not a function's definition")
    }

    fn result_type(&mut self, definition: &Definition<'a, '_>) -> Result<CType> {
        let (base, declarator) =
            (self.base_type(&definition.declaration.specifiers)?, definition.declarator);
        let ty = self.derived_type(
            base,
            &declarator.derived[..declarator.derived.len() - 1],
            declarator.span,
        )?;
        if !ty.extents.is_empty() {
            return malformed(declarator.span, "a function cannot return an array");
        }
        ty.require_supported(definition.declaration.specifiers.span)?;
        Ok(CType { is_const: false, ..ty })
    }

    pub(super) fn function(&mut self, item: &Item<'a>) -> Result<()> {
        let definition = self.definition(item)?;
        self.function.name = definition.declarator.name.into();
        (self.span, self.frame.name) = (definition.declarator.span, definition.declarator.name);
        let mut brackets = (item.tokens.start..item.tokens.end).rev().scan(0, |depth, at| {
            *depth += match self.unit.file.tokens[at].text {
                "}" => 1,
                "{" => -1,
                _ => 0,
            };
            Some((at, *depth))
        });
        let body = brackets.find(|own| own.1 == 0).map_or(item.tokens.start, |own| own.0);
        self.function.interface.prototype = Some(Arc::new(self.unit.function_prototype(
            item,
            body,
            definition.is_old_style && !definition.parameters.is_empty(),
        )));
        self.open.push(Name::Plain(definition.declarator.name));
        self.scoped(|this| {
            let returns = this.result_type(&definition)?;
            this.function.returns =
                if returns.is_pointer() { Some(Type::U64) } else { returns.number() };
            this.function.interface.returns_pointer = returns.is_pointer();
            // Extents see the arguments themselves; the body sees copies of those that it assigns.
            let arguments = this.scoped(|this| {
                definition.parameters.iter().map(|p| this.argument(p)).collect::<Result<Vec<_>>>()
            })?;
            if by_value(&returns, this.span)?.is_some() {
                let site = this.site(definition.declarator.position);
                let array = this.add_argument(site, "return", &returns, Role::Result, this.span)?;
                this.function.arguments.push(Formal::Array(array));
                this.frame.returning =
                    Returning::Into(Box::new(Pointer::to_object(site, returns)), None);
            }
            for (parameter, (ty, value)) in definition.parameters.iter().zip(arguments) {
                this.span = parameter.declarator.span;
                if definition.is_old_style && ty.number() == Some(Type::F32) {
                    return unsupported(
                        this.span,
                        "a `float` parameter in an old-style definition",
                    );
                }
                this.variable_with(&parameter.declarator, &ty, Some(value), true)?;
            }
            this.statements(definition.body)?;
            this.out.stmts.pop_if(|last| last.kind == StmtKind::Return(None));
            Ok(())
        })
    }

    fn argument(&mut self, parameter: &TypeName<'a>) -> Result<(CType, Operand)> {
        let Declarator { name, span, position, ref derived, .. } = parameter.declarator;
        let base = self.base_type(&parameter.specifiers)?;
        let (stmts, mut declared) = self.isolated(false, |this| {
            let declared = this.derived_type(base, derived, span)?;
            this.settle(0, &mut Operand::Void);
            Ok(declared)
        })?;
        // C ignores the outermost extent.
        if let Some(rows) = declared.extents.first_mut() {
            rows.take_if(|rows| !rows.is_plain());
        }
        let ((ty, rows), site) = (declared.adjusted(), self.site(position));
        let mut whole = ty.pointee();
        if !stmts.is_empty() || !whole.extents.iter().flatten().all(Expr::is_plain) {
            return unsupported(
                span,
                "an argument's extent that reads memory, divides by a variable or has side effects",
            );
        }
        ty.require_supported(parameter.specifiers.span)?;
        // The memory has a site of its own, since the variable may have its address taken.
        let memory = self.facts.site(site, u32::MAX - 1);
        let (binding, value) = if ty.is_pointer() {
            let is_untyped = whole.bytes() == Some(1);
            if rows.is_none() && is_untyped {
                self.may_hold_pointers = true;
                whole.element = self
                    .facts
                    .of(memory)
                    .element
                    .map_or(whole.element, super::types::Element::Number);
            }
            whole.extents.insert(0, rows);
            let array = self.add_argument(memory, name, &whole, Role::Pointer, span)?;
            self.function.arguments.push(Formal::Array(array));
            let (_, own) =
                self.function.interface.declared.last_mut().expect("it has just been added");
            (own.is_untyped, own.is_restrict) = (is_untyped, parameter.declarator.is_restrict);
            let pointer = Pointer::to_object(memory, ty.pointee());
            let var = PointerVar::fixed(pointer.clone(), site, 0);
            (super::Binding::Pointer(Box::new(var)), Operand::Pointer(Box::new(pointer)))
        } else if by_value(&ty, span)?.is_some() {
            let array = self.add_argument(memory, name, &ty, Role::ByValue, span)?;
            self.function.arguments.push(Formal::Array(array));
            let pointer = Pointer::to_object(memory, ty.clone());
            (super::Binding::Object(Box::new(pointer.clone())), self.read_through(pointer, span)?)
        } else {
            let Some(number) = ty.number() else {
                return malformed(span, "an argument cannot have type `void`");
            };
            let var = self.variable(name, number);
            self.function.arguments.push(Formal::Scalar(var));
            (
                super::Binding::Constant(self.function.read(var)),
                Operand::Number(self.function.read(var)),
            )
        };
        self.define(Name::Plain(name), binding, span)?;
        Ok((ty, value))
    }

    /// Whether the file has no function of its own by this name.
    pub(super) fn means_library(&self, call: &Call<'a>) -> bool {
        let item = self.unit.find(Name::Plain(call.name));
        item.is_none_or(|item| item.function.is_none() || item.in_system_header)
    }

    pub(super) fn call(&mut self, call: &Call<'a>, span: Span) -> Result<Operand> {
        let name = Name::Plain(call.name);
        let defined = self.unit.find(name).filter(|item| item.function.is_some());
        if self.is_local(call.name)
            && !matches!(self.lookup(name, span)?, super::Binding::Function(_))
        {
            return unsupported(span, "a call through a function pointer");
        }
        if self.means_library(call)
            && let Some(result) = self.library_call(call, span)?
        {
            return Ok(result);
        }
        let Some(item) = defined else { return self.external_call(call, span) };
        if self.open.contains(&name) {
            return unsupported(span, format!("recursion, here through `{}`,", call.name));
        }
        let definition = self.definition(item)?;
        let arguments = self.arguments(call, definition.parameters.len(), span)?;
        self.nested(span, |this| this.inline(&definition, call, arguments))
    }

    /// Evaluates from left to right, up to the sequence point before the call.
    pub(super) fn arguments(
        &mut self,
        call: &Call<'a>,
        expected: usize,
        span: Span,
    ) -> Result<Vec<Operand>> {
        if call.arguments.len() != expected {
            return malformed(
                span,
                format!("`{}` takes {expected} arguments, not {}", call.name, call.arguments.len()),
            );
        }
        let (mut values, pending) = (Vec::new(), self.out.pending.len());
        for argument in &call.arguments {
            let value = self.value_after(&mut values, argument)?;
            self.spend(values.len() / 8, span)?;
            values.push(value);
        }
        self.before_call(pending, &mut values);
        Ok(values)
    }

    /// The sequence point after a call's arguments.
    pub(super) fn before_call(&mut self, pending: usize, values: &mut [Operand]) {
        let mut position = self.out.stmts.len();
        self.settle(pending, &mut Operand::Void);
        for value in values {
            position += self.protect(value, position);
        }
    }

    fn inline(
        &mut self,
        definition: &Definition<'a, '_>,
        call: &Call<'a>,
        arguments: Vec<Operand>,
    ) -> Result<Operand> {
        let frame = Frame { site: self.site(call.position), name: call.name, ..Frame::default() };
        let site = self.facts.site(frame.site, u32::MAX - 2);
        let outer = std::mem::replace(&mut self.frame, frame);
        // A value of several numbers goes to an object of the caller's.
        let ty = self.scoped(|this| this.result_type(definition))?;
        let is_compound = ty.number().is_none() && !ty.is_pointer() && !ty.is_void();
        let place =
            is_compound.then(|| self.allocate(site, call.name, &ty, self.span)).transpose()?;
        let (first, label) = (VarId(self.function.vars.len() as u32), self.label());
        self.open.push(Name::Plain(call.name));
        let (body, result) = self.isolated(false, |this| {
            this.scoped(|this| {
                this.pass(definition, call, arguments)?;
                this.helper_body(definition, (&ty, place.clone()), label)
            })
        })?;
        self.open.pop();
        let returning = std::mem::replace(&mut self.frame, outer).returning;
        let body = labelled(label, body, self.span);
        if let Returning::Number(_, var) = returning
            && let Some(value) = as_expression(&body, first, var)
        {
            return Ok(Operand::Number(value));
        }
        if let Operand::Pointer(pointer) = &result
            && pointer.targets.iter().any(|site| !self.objects.contains_key(site))
        {
            // Memory from `malloc` has learnt that it outlives the helper, so there is another pass.
            self.deferred.get_or_insert(crate::frontend::c::Error::new(
                crate::frontend::c::ErrorKind::Unsupported,
                self.span,
                "returning a helper's own array is not supported",
            ));
        }
        self.out.stmts.extend(body);
        place.map_or(Ok(result), |place| self.read_through(place, self.span))
    }

    fn pass(
        &mut self,
        definition: &Definition<'a, '_>,
        call: &Call<'a>,
        arguments: Vec<Operand>,
    ) -> Result<()> {
        for ((parameter, value), written) in
            definition.parameters.iter().zip(arguments).zip(&call.arguments)
        {
            let (ty, _) = self.type_name(parameter)?.adjusted();
            let value = self.converted(value, &ty, written.span)?;
            self.variable_with(&parameter.declarator, &ty, Some(value), true)?;
            self.settle(0, &mut Operand::Void);
        }
        Ok(())
    }

    fn helper_body(
        &mut self,
        definition: &Definition<'a, '_>,
        (ty, place): (&CType, Option<Pointer>),
        label: Label,
    ) -> Result<Operand> {
        let name = definition.declarator.name;
        if let (true, [syntax::Stmt { kind: syntax::StmtKind::Return(Some(e)), .. }]) =
            (ty.is_pointer(), definition.body)
        {
            let value = self.sequenced(e)?;
            return self.converted(value, ty, e.span);
        }
        let result;
        (self.frame.returning, result) = match ty.number() {
            Some(number) => {
                let var = self.variable(name, number);
                (Returning::Number(label, var), Operand::Number(self.function.read(var)))
            }
            None if let Some(place) = place => {
                (Returning::Into(Box::new(place), Some(label)), Operand::Void)
            }
            None if ty.is_pointer() => {
                let site = self.site(definition.declarator.position);
                let var = Box::new(self.changing_pointer(site, name, ty));
                (Returning::Pointer(label, var.clone()), Operand::Pointer(Box::new(var.value)))
            }
            None => (Returning::Nothing(label), Operand::Void),
        };
        self.statements(definition.body)?;
        Ok(result)
    }

    pub(super) fn return_statement(&mut self, e: Option<&syntax::Expr<'a>>) -> Result<()> {
        let span = self.span;
        let value = e.map_or(Ok(Operand::Void), |e| self.sequenced(e))?;
        let as_type = |this: &mut Self, value, ty: Type| match value {
            Operand::Void if e.is_none() => Ok(number(ty, 0)),
            value => as_number(this.converted(value, &CType::of(ty), span)?, span),
        };
        let kind = match (self.frame.returning.clone(), self.function.returns) {
            (Returning::ToCaller, _) if self.function.interface.returns_pointer && e.is_some() => {
                StmtKind::Return(Some(convert(
                    self.exposed_address(*as_pointer(value, span)?),
                    Type::U64,
                )))
            }
            (Returning::Into(place, label), _) => {
                let value = self.converted(value, &place.pointee, span)?;
                self.write_through(*place, value, span)?;
                label.map_or(StmtKind::Return(None), StmtKind::Exit)
            }
            (Returning::ToCaller, Some(ty)) => StmtKind::Return(Some(as_type(self, value, ty)?)),
            (Returning::Number(label, var), _) => {
                let value = as_type(self, value, self.function.var(var).ty)?;
                self.assign(var, value);
                StmtKind::Exit(label)
            }
            (Returning::Pointer(label, var), _) => {
                let value = self.retarget(*as_pointer(value, span)?, var.value.pointee.clone());
                for site in &value.targets {
                    if matches!(self.objects.get(site), Some(Object::Heap(_, block)) if *block >= var.block)
                    {
                        self.facts.learn(*site, |fact| fact.is_raw = true);
                    }
                }
                self.assign_pointer(&var, value);
                StmtKind::Exit(label)
            }
            _ if !matches!(value, Operand::Void) => {
                return malformed(span, "a `void` function cannot return a value");
            }
            (Returning::Nothing(label), _) => StmtKind::Exit(label),
            (Returning::ToCaller, None) => StmtKind::Return(None),
        };
        self.emit(kind);
        Ok(())
    }
}
