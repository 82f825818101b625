//! Calls of functions that have no body in the file.

use std::rc::Rc;
use std::sync::Arc;

use super::arithmetic::{convert, number, promoted};
use super::declare::Binding;
use super::memory::Cell;
use super::pointer::Pointer;
use super::types::{CType, Element, function_pointer};
use super::{Lowering, Object, Operand};
use crate::frontend::c::error::{Result, malformed, unsupported};
use crate::frontend::c::syntax::{self, Call, Declarator, Derived, ExprKind, Prefix};
use crate::frontend::c::unit::Name;
use crate::ir::{
    CallArgument, Callee, CalleeId, Effect, External, Host, InProcess, Layout, Span, StmtKind, Type,
};

/// A value of more bytes is not passed or returned.
const MAX_BY_VALUE: i64 = 1 << 16;

/// A function as a call sees it.
pub(super) struct Declared {
    symbol: String,
    result: CType,
    /// Any pointer is a `void *` here.
    parameters: Vec<CType>,
    takes_more: bool,
}

impl Declared {
    fn new(symbol: &str, result: CType, parameters: Vec<CType>, takes_more: bool) -> Rc<Declared> {
        Rc::new(Declared { symbol: symbol.into(), result, parameters, takes_more })
    }
}

/// The type of a value that does not travel as one number.
pub(super) fn by_value(ty: &CType, span: Span) -> Result<Option<Layout>> {
    ty.require_supported(span).and(ty.require_complete(span))?;
    if ty.bytes() > Some(MAX_BY_VALUE) {
        return unsupported(
            span,
            format!("passing or returning a value of more than {MAX_BY_VALUE} bytes"),
        );
    }
    Ok(matches!(ty.element, Element::Half(_) | Element::Complex(_) | Element::Record(_))
        .then(|| ty.element_layout()))
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn function_declaration(
        &mut self,
        base: CType,
        declarator: &Declarator<'a>,
    ) -> Result<Binding> {
        let Some((Derived::Function(parameters), derived)) = declarator.derived.split_last() else {
            return Err(function_pointer(declarator.span));
        };
        let (result, mut types) = (self.derived_type(base, derived, declarator.span)?, Vec::new());
        for parameter in parameters.list.iter().filter(|_| !parameters.is_old_style) {
            let own = parameter
                .declarator
                .derived
                .is_empty()
                .then(|| self.base_type(&parameter.specifiers))
                .transpose()?;
            types.push(
                own.filter(|ty| ty.extents.is_empty() && !ty.is_pointer())
                    .unwrap_or_else(CType::void_pointer),
            );
        }
        let symbol = declarator
            .attributes
            .symbol
            .as_deref()
            .map_or(declarator.name.into(), String::from_utf8_lossy);
        if symbol.is_empty() || symbol.contains('\0') {
            return malformed(declarator.span, "this is not the name of a symbol");
        }
        Ok(Binding::Function(Declared::new(
            &symbol,
            result,
            types,
            parameters.is_old_style || parameters.ellipsis.is_some(),
        )))
    }

    fn declared_function(&mut self, call: &Call<'a>, span: Span) -> Result<Rc<Declared>> {
        let name = call.name.strip_prefix("__builtin_").unwrap_or(call.name);
        let (size, pointer) = (|| CType::of(Type::U64), CType::void_pointer);
        match name {
            "malloc" => Ok(Declared::new(name, pointer(), vec![size()], false)),
            "calloc" => Ok(Declared::new(name, pointer(), vec![size(), size()], false)),
            "free" => Ok(Declared::new(name, CType::default(), vec![pointer()], false)),
            "abort" | "trap" if name != call.name => {
                Ok(Declared::new("abort", CType::default(), Vec::new(), false))
            }
            "alloca" => unsupported(span, "`alloca`"),
            _ if self.is_declared(name) => match self.lookup(Name::Plain(name), span)? {
                Binding::Function(declared) => Ok(declared),
                _ => unsupported(span, "a call through a function pointer"),
            },
            _ if name != call.name || name.starts_with("va_") => {
                unsupported(span, format!("`{}`", call.name))
            }
            _ if self.unit.file.has_gaps => malformed(span, format!("`{name}` is not declared")),
            _ => Ok(Declared::new(name, CType::of(Type::I32), Vec::new(), true)),
        }
    }

    pub(super) fn external_call(&mut self, call: &Call<'a>, span: Span) -> Result<Operand> {
        let declared = self.declared_function(call, span)?;
        let (count, mut values) = (declared.parameters.len(), Vec::new());
        if call.arguments.len() < count || call.arguments.len() > count && !declared.takes_more {
            return malformed(
                span,
                format!("`{}` takes {count} arguments, not {}", call.name, call.arguments.len()),
            );
        }
        let pending = self.out.pending.len();
        for argument in &call.arguments {
            let value = match self.function_address(argument)? {
                Some(address) => address,
                None => self.value_after(&mut values, argument)?,
            };
            self.spend(values.len() / 8, span)?;
            values.push(value);
        }
        self.before_call(pending, &mut values);
        self.emit_external(&declared, call, values, span)
    }

    /// `free`, whose argument has been evaluated.
    pub(super) fn release(
        &mut self,
        call: &Call<'a>,
        pointer: Operand,
        span: Span,
    ) -> Result<Operand> {
        let is_own = |site| matches!(self.objects.get(site), Some(Object::Heap(..)) | None);
        if matches!(&pointer, Operand::Pointer(own) if own.base.is_none() && own.targets.iter().all(is_own))
        {
            return Ok(Operand::Void);
        }
        let declared = self.declared_function(call, span)?;
        self.emit_external(&declared, call, vec![pointer], span)
    }

    /// Another function may be handed a function, as `qsort` is, if the linker can find that.
    fn function_address(&mut self, mut e: &syntax::Expr<'a>) -> Result<Option<Operand>> {
        if let ExprKind::Prefix(Prefix::AddressOf, operand) = &e.kind {
            e = operand;
        }
        let ExprKind::Name(name) = e.kind else { return Ok(None) };
        let defined = self
            .unit
            .find(Name::Plain(name))
            .filter(|item| item.function.is_some() && !self.is_local(name));
        let symbol = match defined {
            Some(item) if item.is_static => {
                return unsupported(e.span, "a function pointer to a `static` function");
            }
            Some(_) => name.into(),
            None => match self.lookup(Name::Plain(name), e.span)? {
                Binding::Function(declared) => declared.symbol.clone(),
                _ => return Ok(None),
            },
        };
        Ok(Some(Operand::Pointer(Box::new(self.function_symbol(symbol, e.span)?))))
    }

    fn emit_external(
        &mut self,
        declared: &Declared,
        call: &Call<'a>,
        values: Vec<Operand>,
        span: Span,
    ) -> Result<Operand> {
        let (site, mut arguments, mut layouts) = (self.site(call.position), Vec::new(), Vec::new());
        for (position, (value, written)) in values.into_iter().zip(&call.arguments).enumerate() {
            let ty = declared.parameters.get(position).cloned().unwrap_or_else(|| match &value {
                Operand::Number(e) => {
                    CType::of(if e.ty().is_float() { Type::F64 } else { promoted(e.ty()) })
                }
                Operand::Half(kind, _) => Element::Half(*kind).into(),
                Operand::Complex([part, _]) => Element::Complex(part.ty()).into(),
                Operand::Record(whole) => whole.pointee.clone(),
                _ => CType::void_pointer(),
            });
            layouts.push(by_value(&ty, written.span)?);
            let value = if ty.is_pointer() && matches!(value, Operand::Pointer(_)) {
                value
            } else {
                self.converted(value, &ty, written.span)?
            };
            arguments.push(match value {
                Operand::Number(e) => CallArgument::Scalar(e),
                Operand::Pointer(pointer) => self.pointer_argument(*pointer, written.span)?,
                Operand::Void => return malformed(written.span, "this has no value"),
                value => {
                    let own = self.facts.site(site, position as u32);
                    let copy =
                        self.allocate(own, call.name, &CType { is_const: false, ..ty }, span)?;
                    self.write_through(copy.clone(), value, span)?;
                    CallArgument::Scalar(self.exposed_address(copy))
                }
            });
        }
        let (ty, result) = (&declared.result, by_value(&declared.result, span)?);
        let place = result.is_some().then(|| self.facts.site(site, u32::MAX - 2));
        let place = place.map(|own| self.allocate(own, call.name, ty, span)).transpose()?;
        arguments
            .extend(place.clone().map(|place| CallArgument::Scalar(self.exposed_address(place))));
        let returns = if ty.is_pointer() { Some(Type::I64) } else { ty.number() };
        let var = returns.map(|ty| self.variable(call.name, ty));
        if !self.dead {
            let in_process = match declared.symbol.as_str() {
                "__assert_fail" => InProcess::FailsAssertion,
                // The caller owns what it lends.
                "free" => InProcess::Supplied,
                _ => InProcess::Missing,
            };
            let fixed = declared.takes_more.then_some(declared.parameters.len());
            let external = Some(Arc::new(External {
                symbol: declared.symbol.clone(),
                by_value: layouts,
                result,
                fixed,
                in_process,
            }));
            let (name, callee) = (
                call.name.trim_start_matches("__builtin_").into(),
                CalleeId(self.function.callees.len() as u32),
            );
            self.function.callees.push(Callee {
                name,
                effect: Effect::Anything,
                returns,
                host: Host(Arc::new(|_| Some(false.into()))),
                external,
            });
            self.emit(StmtKind::Call { callee, arguments, result: var });
            // To the model, a test that leads here is then a way out of the loops.
            if matches!(declared.symbol.as_str(), "__assert_fail" | "abort" | "exit" | "_Exit") {
                self.emit(StmtKind::Return(self.function.returns.map(|ty| number(ty, 0))));
            }
        }
        Ok(match (place, var.map(|var| self.function.read(var))) {
            (Some(place), _) => self.read_through(place, span)?,
            (_, Some(address)) if ty.is_pointer() => {
                Operand::Pointer(Box::new(Pointer::raw(address, call.name.into(), ty.pointee())))
            }
            (_, value) => value.map_or(Operand::Void, Operand::Number),
        })
    }

    /// As an array if it is known which, so that a closure that stands in can read it.
    fn pointer_argument(&mut self, pointer: Pointer, span: Span) -> Result<CallArgument> {
        if let ([site], false) = (&pointer.targets[..], pointer.is_nullable())
            && let Some(&Object::Array(array)) = self.objects.get(site)
            && let element = self.function.array(array).element
            && pointer.pointee.unit() >= element.bytes() as i64
        {
            if self.function.declared(array).is_none()
                && !matches!(self.function.array(array).storage, crate::ir::Storage::Constant(_))
            {
                self.make_reachable(array);
            }
            let first = self.retarget(pointer.clone(), CType::of(element));
            if let [(_, Cell::Element(access))] = &self.cells(&first, span)?[..] {
                return Ok(CallArgument::Array(access.clone()));
            }
        }
        Ok(CallArgument::Scalar(convert(self.exposed_address(pointer), Type::U64)))
    }
}
