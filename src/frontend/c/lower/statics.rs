//! What outlives a call: global and `static` variables, tables and strings.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::declare::Binding;
use super::pointer::Pointer;
use super::types::CType;
use super::{Facts, Lowering, Object, Operand, Site};
use crate::frontend::c::error::{ErrorKind, Result, malformed, unsupported};
use crate::frontend::c::syntax::{Declaration, Declarator, Derived, Initializer, Specifiers};
use crate::frontend::c::unit::{Name, Unit};
use crate::ir::analysis::{visit_all, visit_nodes};
use crate::ir::{
    ArrayId, CallArgument, Expr, ExprKind, Global, Linkage, Prototype, Role, Span, StmtKind,
    Storage, Type, Value,
};

/// The variables that the file defines for others, less those that are outside the subset.
pub(in crate::frontend::c) fn variables<'a>(
    unit: &Unit<'a>,
) -> Result<Vec<(Arc<Global>, Prototype)>> {
    let (mut found, mut work) = (Vec::new(), 0);
    for item in unit.items.iter().filter(|item| {
        item.function.is_none() && !(item.is_static || item.is_typedef || item.in_system_header)
    }) {
        let is_first =
            |name: &Name<'a>| unit.find(*name).is_some_and(|own| std::ptr::eq(own, item));
        if !item
            .names
            .iter()
            .any(|(name, has_value)| is_first(name) && (*has_value || !item.is_extern))
        {
            continue;
        }
        let Ok(Declaration { specifiers, declarators, .. }) = unit.parse(item) else { continue };
        for (declarator, initializer) in declarators {
            let is_function = matches!(declarator.derived.last(), Some(Derived::Function(_)));
            if is_function
                || !is_first(&Name::Plain(declarator.name))
                || specifiers.is_extern && initializer.is_none()
            {
                continue;
            }
            let mut facts = Facts::default();
            let mut pass = Lowering::new(unit, &mut facts, work);
            let mut global = None;
            let result = pass.at_file_scope(|this| {
                let base = this.base_type(specifiers)?;
                let mut ty = this.derived_type(base, &declarator.derived, declarator.span)?;
                global = Some(this.variable_at_file_scope(
                    (specifiers, declarator),
                    &mut ty,
                    initializer.as_ref(),
                )?);
                Ok(())
            });
            work = pass.work;
            match result {
                Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
                _ => found
                    .extend(global.map(|global| (Arc::new(global), unit.variable_prototype(item)))),
            }
        }
    }
    Ok(found)
}

fn numbers(element: Type, mut bytes: Vec<u8>, size: usize) -> Arc<[Value]> {
    bytes.resize(size, 0);
    let value = |bytes: &[u8]| {
        Value::from_bits(element, bytes.iter().rfold(0, |bits, byte| bits << 8 | u64::from(*byte)))
    };
    bytes.chunks(element.bytes()).map(value).collect()
}

impl<'a> Lowering<'a, '_> {
    /// Declares a variable of the file, a `static` one of a function, or an `extern` one.
    pub(super) fn static_object(
        &mut self,
        (specifiers, declarator): (&Specifiers<'a>, &Declarator<'a>),
        mut ty: CType,
        initializer: Option<&Initializer<'a>>,
    ) -> Result<Binding> {
        let (name, span) = (declarator.name, declarator.span);
        if specifiers.is_extern
            && !self.frame.is_global
            && self.unit.find(Name::Plain(name)).is_some()
        {
            return self.lookup_global(Name::Plain(name), span);
        }
        // One variable serves every inlined copy of a helper.
        let site = self.facts.site(Site::default(), declarator.position);
        let is_table = ty.is_const && !ty.is_volatile && !ty.is_pointer() && initializer.is_some();
        let global = self.variable_at_file_scope((specifiers, declarator), &mut ty, initializer)?;
        if let (true, Some(number), false) = (is_table, ty.number(), self.facts.of(site).reassigned)
        {
            return Ok(Binding::Substituted {
                value: Expr::constant(numbers(number, global.initial, global.bytes)[0]),
                site,
            });
        }
        if !self.objects.contains_key(&site) {
            match is_table {
                true => self.add_table(site, name, &ty, global.initial, span)?,
                false => self.add_global(site, name, &ty, global, span)?,
            }
        }
        Ok(Binding::Object(Box::new(Pointer::to_object(site, ty))))
    }

    /// Also completes the type.
    fn variable_at_file_scope(
        &mut self,
        (specifiers, declarator): (&Specifiers<'a>, &Declarator<'a>),
        ty: &mut CType,
        initializer: Option<&Initializer<'a>>,
    ) -> Result<Global> {
        let (name, span) = (declarator.name, declarator.span);
        if specifiers.is_thread_local {
            return unsupported(span, "a thread-local variable");
        }
        ty.require_supported(span)?;
        self.complete(ty, span)?;
        if self.frame.is_global && ty.extents.first() == Some(&None) {
            ty.extents[0] = self.extent_declared_elsewhere(name)?;
        }
        let mut initial = Vec::new();
        if let Some(initializer) = initializer {
            // Its own initialiser sees the name, with the extents as they are declared.
            let own = Binding::Object(Box::new(Pointer::to_object(
                self.site(declarator.position),
                ty.clone(),
            )));
            self.frame.scopes.push([(Name::Plain(name), own)].into_iter().collect());
            let image = self.plan(ty, initializer, span).and_then(|plan| self.image(&plan, ty));
            self.frame.scopes.pop();
            initial = match image? {
                Ok(bytes) => bytes,
                Err((span, Operand::Pointer(_))) => {
                    return unsupported(
                        span,
                        "an address as the first value of a global or `static` variable",
                    );
                }
                Err((span, _)) => {
                    return malformed(span, "a static variable's value must be a constant");
                }
            };
        }
        let is_private = specifiers.is_static
            || self.frame.is_global
                && self.unit.redeclarations(Name::Plain(name)).any(|item| item.is_static);
        let (symbol, linkage) = match &declarator.attributes.symbol {
            _ if is_private => (
                format!("{name}.{:x}", self.unit.file.fingerprint ^ u64::from(declarator.position)),
                Linkage::Private,
            ),
            Some(_) => return unsupported(span, "an `asm` label on a variable"),
            None if specifiers.is_extern && initializer.is_none() => {
                (name.into(), Linkage::Imported)
            }
            None => (name.into(), Linkage::Exported),
        };
        let bytes = match ty.bytes() {
            Some(bytes @ ..0x100_0000_0000) if !ty.is_void() => bytes as usize,
            None if linkage == Linkage::Imported && ty.extents.first() == Some(&None) => 0,
            _ => {
                return malformed(
                    span,
                    format!("the size of `{name}` is not a constant, or is too large"),
                );
            }
        };
        let alignment = self
            .asked_alignment(&[&specifiers.attributes, &declarator.attributes])?
            .max(ty.alignment()) as u64;
        Ok(Global {
            symbol,
            linkage,
            bytes,
            alignment,
            is_const: ty.is_const && !ty.is_volatile,
            initial,
        })
    }

    /// The rows that another declaration gives a global array, which then hold for all.
    fn extent_declared_elsewhere(&mut self, name: &'a str) -> Result<Option<Expr>> {
        let unit = self.unit;
        for item in unit.redeclarations(Name::Plain(name)) {
            let Declaration { specifiers, declarators, .. } = unit.parse(item)?;
            self.spend(declarators.len(), specifiers.span)?;
            for (other, _) in declarators.iter().filter(|(other, _)| other.name == name) {
                let ty = self.scoped(|this| {
                    let base = this.base_type(specifiers)?;
                    this.derived_type(base, &other.derived, other.span)
                })?;
                if let Some(rows @ Some(_)) = ty.extents.first() {
                    return Ok(rows.clone());
                }
            }
        }
        Ok(None)
    }

    pub(super) fn add_table(
        &mut self,
        site: Site,
        name: &str,
        ty: &CType,
        bytes: Vec<u8>,
        span: Span,
    ) -> Result<()> {
        let size = self.table_bytes(ty, span)?;
        self.add_array(site, name, ty, Storage::Constant(numbers(ty.storage(), bytes, size)), span)
            .map(drop)
    }

    fn add_global(
        &mut self,
        site: Site,
        name: &str,
        ty: &CType,
        global: Global,
        span: Span,
    ) -> Result<()> {
        if let Some(&array) = self.shared.get(&global.symbol) {
            self.objects.insert(site, Object::Array(array));
        } else {
            let symbol = global.symbol.clone();
            let array = self.add_argument(site, name, ty, Role::Global(Arc::new(global)), span)?;
            self.shared.insert(symbol, array);
        }
        Ok(())
    }

    pub(super) fn function_symbol(&mut self, symbol: String, span: Span) -> Result<Pointer> {
        let (site, name) = (
            self.facts.site(Site::default(), u32::MAX - 3 - self.shared.len() as u32),
            symbol.clone(),
        );
        let ty = CType { is_const: true, ..CType::of(Type::U8) };
        let global = Global {
            symbol,
            linkage: Linkage::Function,
            bytes: 0,
            alignment: 1,
            is_const: true,
            initial: Vec::new(),
        };
        self.add_global(site, &name, &ty, global, span)?;
        Ok(self.exposed(Pointer::to_object(site, ty)))
    }

    pub(super) fn string(&mut self, bytes: &[u8], position: u32, span: Span) -> Result<Pointer> {
        let site = self.facts.site(Site::default(), position);
        let character = if self.unit.file.is_arm { Type::U8 } else { Type::I8 };
        let ty = CType {
            extents: vec![Some(Expr::int(bytes.len() as i64 + 1))],
            ..CType::of(character)
        };
        if !self.objects.contains_key(&site) {
            self.add_table(site, "string", &ty, bytes.into(), span)?;
        }
        Ok(Pointer::to_object(site, ty))
    }

    /// The globals that the finished body names. The others are forgotten.
    pub(super) fn used_globals(&mut self) -> BTreeSet<ArrayId> {
        let mut used = FxHashSet::default();
        let body = if self.shared.is_empty() { &[][..] } else { &self.function.body };
        visit_nodes(body, |node| match node.kind() {
            ExprKind::Load(from) => _ = used.insert(from.array),
            ExprKind::Address(array) => _ = used.insert(*array),
            _ => {}
        });
        visit_all(body, |stmt| match &stmt.kind {
            StmtKind::Store(to, _) | StmtKind::Fill { to, .. } => _ = used.insert(to.array),
            StmtKind::Copy { to, from, .. } => used.extend([to.array, from.array]),
            StmtKind::Call { arguments, .. } => {
                used.extend(arguments.iter().filter_map(|argument| match argument {
                    CallArgument::Array(first) => Some(first.array),
                    CallArgument::Scalar(_) => None,
                }))
            }
            _ => {}
        });
        let (kept, unused): (BTreeSet<_>, BTreeSet<_>) =
            self.shared.values().partition(|array| used.contains(array));
        self.function.interface.declared.retain(|own| !unused.contains(&own.0));
        self.function.interface.reachable.retain(|array, _| !unused.contains(array));
        kept
    }
}
