//! Names: what they stand for, and their declarations.

use std::rc::Rc;

use super::arithmetic::constant;
use super::external;
use super::memory::PointerVar;
use super::places::MAX_LEAVES;
use super::pointer::Pointer;
use super::types::{CType, function_pointer};
use super::{Lowering, Object, Operand, Site};
use crate::frontend::c::error::{Error, ErrorKind, Result, malformed, past_limit, unsupported};
use crate::frontend::c::syntax::{
    Assertion, Declaration, Declarator, Derived, Initializer, Specifiers,
};
use crate::frontend::c::unit::Name;
use crate::ir::{ArrayDecl, ArrayId, Declared, Expr, Role, Span, Storage};

/// Each local array that is alive nests the IR once more.
const MAX_LIVE_LOCALS: usize = 100;
const MAX_LOCAL_ALIGNMENT: i64 = 64;

#[derive(Clone)]
pub(super) enum Binding {
    Type(CType),
    /// An enumerator.
    Constant(Expr),
    /// A number that has been substituted for a variable, since nothing is known to assign it.
    Substituted {
        value: Expr,
        site: Site,
    },
    /// A variable or an array, by its address.
    Object(Box<Pointer>),
    Pointer(Box<PointerVar>),
    /// One without a body.
    Function(Rc<external::Declared>),
}

/// `value` is that of its condition.
pub(super) fn check_assertion(assertion: &Assertion, value: i128) -> Result<()> {
    if value != 0 {
        return Ok(());
    }
    let message = format!("this static assertion fails {}", assertion.message);
    malformed(assertion.condition.span, message.trim_end())
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn define(&mut self, name: Name<'a>, binding: Binding, span: Span) -> Result<()> {
        let (Name::Plain(text) | Name::Tag(text)) = name;
        match self.frame.scopes.last_mut().and_then(|scope| scope.insert(name, binding)) {
            Some(Binding::Type(_) | Binding::Function(_)) | None => Ok(()),
            Some(_) if text.is_empty() => Ok(()),
            Some(_) => malformed(span, format!("`{text}` is declared twice")),
        }
    }

    pub(super) fn is_local(&self, name: &'a str) -> bool {
        self.frame.scopes.iter().any(|scope| scope.contains_key(&Name::Plain(name)))
    }

    pub(super) fn is_declared(&self, name: &'a str) -> bool {
        self.is_local(name) || self.unit.find(Name::Plain(name)).is_some()
    }

    pub(super) fn lookup(&mut self, name: Name<'a>, span: Span) -> Result<Binding> {
        match self.frame.scopes.iter().rev().find_map(|scope| scope.get(&name)) {
            Some(binding) => Ok(binding.clone()),
            None => self.lookup_global(name, span),
        }
    }

    /// Evaluates the top-level declaration of `name` at its first use.
    pub(super) fn lookup_global(&mut self, name: Name<'a>, span: Span) -> Result<Binding> {
        if let Some(binding) = self.globals.get(&name) {
            return Ok(binding.clone());
        }
        let (Name::Plain(text) | Name::Tag(text)) = name;
        let undeclared =
            || Error::new(ErrorKind::Malformed, span, format!("`{text}` is not declared"));
        let item = self.unit.find(name).ok_or_else(undeclared)?;
        if item.function.is_some() {
            return Err(function_pointer(span));
        } else if self.open.contains(&name) {
            return Err(undeclared());
        }
        let at_use = |error: Error| match error.kind() {
            ErrorKind::Unsupported => {
                Error::new(error.kind(), span, format!("{} (in `{text}`)", error.message()))
            }
            _ => error,
        };
        let Declaration { specifiers, declarators, .. } = self.unit.parse(item).map_err(at_use)?;
        let own = declarators
            .iter()
            .filter(|own| Name::Plain(own.0.name) == name)
            .max_by_key(|own| own.1.is_some());
        self.open.push(name);
        let result = self.nested(span, |this| {
            this.at_file_scope(|this| {
                let base = this.base_type(specifiers)?;
                own.map_or(Ok(()), |(declarator, initializer)| {
                    this.declare((specifiers, declarator), base, initializer.as_ref())
                })
            })
        });
        self.open.pop();
        result.map_err(at_use)?;
        self.complete_named_records()?;
        self.globals.get(&name).cloned().ok_or_else(undeclared)
    }

    pub(super) fn declaration(&mut self, declaration: &Declaration<'a>) -> Result<()> {
        let Declaration { specifiers, declarators, .. } = declaration;
        let base = self.base_type(specifiers)?;
        declarators.iter().try_for_each(|(declarator, initializer)| {
            self.declare((specifiers, declarator), base.clone(), initializer.as_ref())
        })
    }

    fn declare(
        &mut self,
        (specifiers, declarator): (&Specifiers<'a>, &Declarator<'a>),
        base: CType,
        initializer: Option<&Initializer<'a>>,
    ) -> Result<()> {
        self.spend(1, declarator.span)?;
        let binding = if matches!(declarator.derived.last(), Some(Derived::Function(_)))
            && !specifiers.is_typedef
        {
            self.function_declaration(base, declarator)?
        } else {
            let ty = self.derived_type(base, &declarator.derived, declarator.span)?;
            let mut ty = self.bind_extents(ty, declarator);
            // The end of a declarator is a sequence point.
            self.settle(0, &mut Operand::Void);
            if specifiers.is_typedef {
                let asked =
                    self.asked_alignment(&[&specifiers.attributes, &declarator.attributes])?;
                ty.least_alignment = if asked > 0 { asked } else { ty.least_alignment };
                Binding::Type(ty)
            } else if self.frame.is_global || specifiers.is_static || specifiers.is_extern {
                self.static_object((specifiers, declarator), ty, initializer)?
            } else {
                let asked =
                    self.asked_alignment(&[&specifiers.attributes, &declarator.attributes])?;
                if asked > MAX_LOCAL_ALIGNMENT {
                    let what = format!(
                        "a local variable aligned to more than {MAX_LOCAL_ALIGNMENT} bytes"
                    );
                    return unsupported(declarator.span, what);
                }
                return self.object(declarator, ty, initializer);
            }
        };
        self.define(Name::Plain(declarator.name), binding, declarator.span)
    }

    fn object(
        &mut self,
        declarator: &Declarator<'a>,
        ty: CType,
        initializer: Option<&Initializer<'a>>,
    ) -> Result<()> {
        if !ty.is_pointer() && ty.number().is_none() && !ty.is_void() {
            return self.aggregate(declarator, ty, initializer).map(drop);
        }
        let initial = match initializer {
            None => None,
            Some(Initializer::Single(e)) => Some(e),
            Some(Initializer::List(entries)) => match &entries[..] {
                [(designators, Initializer::Single(e))] if designators.is_empty() => Some(e),
                _ => return malformed(declarator.span, "this variable takes one value"),
            },
        };
        let mut value = None;
        if let Some(e) = initial {
            // Its own initialiser sees the name, as in `malloc(n * sizeof *p)`.
            let own = self.placeholder(declarator, &ty);
            self.frame.scopes.push([(Name::Plain(declarator.name), own)].into_iter().collect());
            value = Some(self.stored_value(e, &ty, declarator.name)?);
            self.frame.scopes.pop();
        }
        let substitute =
            ty.is_const && matches!(&value, Some(Operand::Number(e)) if constant(e).is_some());
        self.variable_with(declarator, &ty, value, substitute)?;
        self.settle(0, &mut Operand::Void);
        Ok(())
    }

    fn placeholder(&mut self, declarator: &Declarator, ty: &CType) -> Binding {
        match ty.number() {
            Some(number) => Binding::Constant(super::arithmetic::number(number, 0)),
            None => {
                let site = self.site(declarator.position);
                Binding::Pointer(Box::new(PointerVar::fixed(
                    Pointer::null(ty.pointee()),
                    site,
                    self.blocks,
                )))
            }
        }
    }

    /// Declares anything but an array. `value` has its type.
    pub(super) fn variable_with(
        &mut self,
        declarator: &Declarator<'a>,
        ty: &CType,
        value: Option<Operand>,
        substitute: bool,
    ) -> Result<()> {
        let (name, span, site) = (declarator.name, declarator.span, self.site(declarator.position));
        let fact = self.facts.of(site);
        ty.require_supported(span)?;
        let binding = match value {
            _ if ty.is_void() => return malformed(span, "a variable cannot have type `void`"),
            Some(Operand::Pointer(value)) if !fact.addressed => {
                self.pointer_variable(declarator, ty, Some(*value))
            }
            None if ty.is_pointer() && !fact.addressed => {
                self.pointer_variable(declarator, ty, None)
            }
            Some(Operand::Number(value)) if substitute && !fact.reassigned => {
                Binding::Substituted { value: self.bind(site, name, value), site }
            }
            value => {
                let place = self.allocate(
                    site,
                    name,
                    &CType { is_const: false, is_volatile: false, ..ty.clone() },
                    span,
                )?;
                value.map_or(Ok(()), |value| self.write_through(place, value, span))?;
                Binding::Object(Box::new(Pointer::to_object(site, ty.clone())))
            }
        };
        self.define(Name::Plain(name), binding, span)
    }

    /// Makes a local object: variables as long as that will do, and else an array.
    pub(super) fn allocate(
        &mut self,
        site: Site,
        name: &str,
        ty: &CType,
        span: Span,
    ) -> Result<Pointer> {
        self.complete(ty, span)?;
        let leaves = ty
            .number()
            .map(|number| vec![(0, number)])
            .or_else(|| ty.single().and_then(|_| ty.leaves(MAX_LEAVES)));
        match leaves.filter(|leaves| !leaves.is_empty() && !self.facts.of(site).in_memory) {
            Some(leaves) => {
                let vars = leaves
                    .into_iter()
                    .map(|(offset, ty)| (offset, self.variable(name, ty)))
                    .collect();
                self.objects.insert(site, Object::Vars(vars));
            }
            None => {
                // Addresses must reach it, which they do not reach an array of `bool`.
                let ty = if ty.number() == Some(crate::ir::Type::Bool) {
                    &CType::of(crate::ir::Type::U8)
                } else {
                    ty
                };
                self.add_array(site, name, ty, Storage::Local, span)?;
            }
        }
        Ok(Pointer::to_object(site, ty.clone()))
    }

    /// Adds memory of the caller's.
    pub(super) fn add_argument(
        &mut self,
        site: Site,
        name: &str,
        ty: &CType,
        role: Role,
        span: Span,
    ) -> Result<ArrayId> {
        let (array, layout) =
            (self.add_array(site, name, ty, Storage::Argument, span)?, ty.element_layout());
        self.may_hold_pointers |= layout.has_pointer();
        let is_const = ty.is_const || role == Role::ByValue;
        self.function.interface.declared.push((
            array,
            Declared {
                role,
                layout,
                is_const,
                rank: ty.extents.len(),
                is_untyped: false,
                is_restrict: false,
            },
        ));
        Ok(array)
    }

    /// Adds an array that holds a `ty`. A local one lives to the end of the block.
    pub(super) fn add_array(
        &mut self,
        site: Site,
        name: &str,
        ty: &CType,
        storage: Storage,
        span: Span,
    ) -> Result<ArrayId> {
        let (is_local, rows) = (
            matches!(storage, Storage::Local),
            ty.extents.first().cloned().unwrap_or(Some(Expr::int(1))),
        );
        let units = (ty.units() > 1).then(|| Expr::int(ty.units()));
        let inner = ty.extents.iter().skip(1).flatten().cloned().chain(units).collect();
        let array = self.function.add_array(ArrayDecl {
            name: name.into(),
            element: ty.storage(),
            rows,
            inner,
            storage,
            span,
        });
        self.objects.insert(site, Object::Array(array));
        if is_local {
            self.out.locals.push((self.out.stmts.len(), array, site));
            self.live_locals += 1;
        }
        if self.live_locals > MAX_LIVE_LOCALS {
            return past_limit(
                span,
                format!("more than {MAX_LIVE_LOCALS} local arrays are alive at once"),
            );
        }
        Ok(array)
    }
}
