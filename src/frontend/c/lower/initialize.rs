//! Initialisers, and the local arrays and records that have them.

use std::collections::BTreeMap;

use super::arithmetic::{constant, number};
use super::declare::Binding;
use super::pointer::Pointer;
use super::types::CType;
use super::{Lowering, Object, Operand};
use crate::frontend::c::error::{Result, malformed, past_limit};
use crate::frontend::c::syntax::{self, Declarator, Designator, ExprKind, Initializer};
use crate::frontend::c::unit::Name;
use crate::ir::{Expr, Span, Type};

const MAX_TABLE: i64 = 1 << 20;
/// With more constants than this, a local array is copied from a table.
const MAX_STORES: usize = 16;
/// Stands for an extent that the initialiser decides.
const OPEN_EXTENT: i64 = 1 << 24;

#[derive(Clone, Copy)]
enum Entry<'a, 't> {
    Value(&'t syntax::Expr<'a>),
    Character(u8),
}

/// An initialiser by the offsets in bytes of its values.
pub(super) struct Plan<'a, 't> {
    entries: BTreeMap<i64, (CType, Entry<'a, 't>)>,
    span: Span,
}

/// An array or a record that is being filled, and the part that comes next.
struct Cursor {
    ty: CType,
    start: i64,
    index: i64,
}

impl Cursor {
    /// The type and the offset of that part, unless all have been filled.
    fn part(&self) -> Option<(CType, i64)> {
        if let Some(record) = self.ty.record() {
            let member = record.body()?.members.get(self.index as usize)?.clone();
            return Some((member.ty, self.start + member.offset));
        }
        let mut ty = self.ty.clone();
        // A number in braces is like an array of one.
        let count = if ty.extents.is_empty() { 1 } else { ty.extents.remove(0)?.as_int()? };
        let offset = self.index.checked_mul(ty.bytes()?)?.checked_add(self.start)?;
        (0..count).contains(&self.index).then_some((ty, offset))
    }

    fn advance(&mut self) {
        let is_union =
            self.ty.record().and_then(|record| record.body()).is_some_and(|body| body.is_union);
        self.index = if is_union { i64::MAX } else { self.index.saturating_add(1) };
    }
}

fn is_aggregate(ty: &CType) -> bool {
    !ty.extents.is_empty() || ty.record().is_some()
}

/// The string that fills an array of characters, in braces or not.
fn string<'t>(ty: &CType, initializer: &'t Initializer) -> Option<&'t [u8]> {
    match initializer {
        _ if ty.extents.len() != 1
            || !matches!(ty.element, super::types::Element::Number(Type::I8 | Type::U8)) =>
        {
            None
        }
        Initializer::Single(syntax::Expr { kind: ExprKind::String(bytes, _), .. }) => Some(bytes),
        Initializer::List(entries)
            if let [(steps, only @ Initializer::Single(_))] = &entries[..]
                && steps.is_empty() =>
        {
            string(ty, only)
        }
        _ => None,
    }
}

impl<'a> Lowering<'a, '_> {
    /// Declares a local array, record or compound literal.
    pub(super) fn aggregate(
        &mut self,
        declarator: &Declarator<'a>,
        mut ty: CType,
        initializer: Option<&Initializer<'a>>,
    ) -> Result<Pointer> {
        let (name, span, site) = (declarator.name, declarator.span, self.site(declarator.position));
        let binding = |ty: &CType| Binding::Object(Box::new(Pointer::to_object(site, ty.clone())));
        ty.require_supported(span)?;
        // Its own initialiser sees the name, with the extents as they are declared.
        self.define(Name::Plain(name), binding(&ty), span)?;
        let plan =
            initializer.map(|initializer| self.plan(&mut ty, initializer, span)).transpose()?;
        if ty.extents.contains(&None) {
            return malformed(span, format!("the size of `{name}` is not known"));
        }
        let (name, writable) = (
            if name.is_empty() { "literal" } else { name },
            CType { is_const: false, ..ty.clone() },
        );
        let wanted = |plan: &&Plan| {
            !ty.extents.is_empty() && (ty.is_const || plan.entries.len() > MAX_STORES)
        };
        match plan.as_ref().filter(wanted).map(|plan| self.image(plan, &ty)).transpose()? {
            Some(Ok(bytes)) if ty.is_const => self.add_table(site, name, &ty, bytes, span)?,
            Some(Ok(bytes)) => {
                let source = self.facts.site(site, u32::MAX - 1);
                self.add_table(source, &format!("{name}_initial"), &ty, bytes, span)?;
                let to = self.allocate(site, name, &ty, span)?;
                self.copy_record(to, Pointer::to_object(source, ty.clone()), span)?;
            }
            _ => {
                let whole = self.allocate(site, name, &writable, span)?;
                plan.map_or(Ok(()), |plan| self.store_entries(&whole, &plan))?;
            }
        }
        let scope = self.frame.scopes.last_mut().expect("the name has just been defined");
        scope.insert(Name::Plain(declarator.name), binding(&ty));
        Ok(Pointer::to_object(site, ty))
    }

    /// Also fills in an extent that the declaration leaves out.
    pub(super) fn plan<'t>(
        &mut self,
        ty: &mut CType,
        initializer: &'t Initializer<'a>,
        span: Span,
    ) -> Result<Plan<'a, 't>> {
        let (mut plan, mut open) = (Plan { entries: BTreeMap::new(), span }, ty.clone());
        self.complete(ty, span)?;
        if let Some(rows @ None) = open.extents.first_mut() {
            *rows = Some(Expr::int(OPEN_EXTENT));
        }
        if open.bytes().is_none_or(|bytes| bytes <= 0) {
            return malformed(
                span,
                "an array with an initialiser must have constant, positive extents",
            );
        } else if !ty.extents.is_empty()
            && string(ty, initializer).is_none()
            && matches!(initializer, Initializer::Single(_))
        {
            return malformed(span, "an array's initialiser must be in braces");
        }
        let count = self.lay_out(&mut plan, open, 0, initializer)?;
        if let Some(rows @ None) = ty.extents.first_mut() {
            *rows = Some(Expr::int(count));
        }
        Ok(plan)
    }

    /// Places the initialiser of the `ty` at `start`, and gives how many of its parts that reaches.
    fn lay_out<'t>(
        &mut self,
        plan: &mut Plan<'a, 't>,
        ty: CType,
        start: i64,
        initializer: &'t Initializer<'a>,
    ) -> Result<i64> {
        let (span, end) = (plan.span, start.saturating_add(ty.bytes().unwrap_or(0)));
        let too_many =
            || malformed(span, "the initialiser has more elements than the array or the structure");
        let replaced = Vec::from_iter(plan.entries.range(start..end).map(|entry| *entry.0));
        replaced.iter().for_each(|offset| _ = plan.entries.remove(offset));
        let entries = match (initializer, string(&ty, initializer)) {
            (_, Some(bytes)) if bytes.len() as i64 > end - start => return too_many(),
            (_, Some(bytes)) => {
                self.spend(bytes.len(), span)?;
                plan.entries.extend((start..).zip(
                    bytes.iter().map(|byte| (CType::of(ty.storage()), Entry::Character(*byte))),
                ));
                return Ok(bytes.len() as i64 + 1);
            }
            (Initializer::Single(e), _) => {
                plan.entries.insert(start, (ty, Entry::Value(e)));
                return Ok(1);
            }
            (Initializer::List(entries), _) => entries,
        };
        let (mut cursors, mut count) = (vec![Cursor { ty, start, index: 0 }], 0);
        for (designators, entry) in entries {
            self.spend(1, span)?;
            if !designators.is_empty() {
                self.designate(&mut cursors, designators, span)?;
            }
            // Without braces of its own, a value goes to the first number of an array or a record.
            let (ty, offset) = loop {
                match cursors[cursors.len() - 1].part() {
                    None if cursors.len() == 1 => return too_many(),
                    None => {
                        cursors.pop();
                        cursors.last_mut().expect("there were two").advance();
                    }
                    Some((ty, start)) if is_aggregate(&ty) && !self.fills(&ty, entry)? => {
                        cursors.push(Cursor { ty, start, index: 0 })
                    }
                    Some(part) => break part,
                }
                self.spend(1, span)?;
            };
            self.nested(span, |this| this.lay_out(plan, ty, offset, entry))?;
            count = count.max(cursors[0].index + 1);
            cursors.last_mut().expect("the whole is never left").advance();
        }
        Ok(count)
    }

    fn fills(&mut self, ty: &CType, entry: &Initializer<'a>) -> Result<bool> {
        Ok(match (entry, ty.record()) {
            (Initializer::Single(e), Some(record)) => {
                self.unevaluated_type(e)?.1.record().is_some_and(|own| {
                    std::rc::Rc::ptr_eq(own, record)
                        || own.body().map(|body| body.bytes) == ty.bytes()
                })
            }
            (Initializer::Single(_), None) => string(ty, entry).is_some(),
            _ => true,
        })
    }

    fn designate(
        &mut self,
        cursors: &mut Vec<Cursor>,
        designators: &[Designator<'a>],
        span: Span,
    ) -> Result<()> {
        cursors.truncate(1);
        let mut enters = false;
        for designator in designators {
            let (mut path, mut place) = (None::<std::vec::IntoIter<usize>>, span);
            while path.as_ref().is_none_or(|rest| rest.len() > 0) {
                if std::mem::replace(&mut enters, true) {
                    let (ty, start) =
                        cursors[cursors.len() - 1].part().expect("each step is checked");
                    cursors.push(Cursor { ty, start, index: 0 });
                }
                let cursor = cursors.last_mut().expect("the whole is never left");
                cursor.index = match (designator, cursor.ty.record()) {
                    _ if let Some(next) = path.as_mut().and_then(Iterator::next) => next as i64,
                    (Designator::Member(name, span), Some(record)) => {
                        path.insert(record.path_to(name, *span)?.into_iter()).next().unwrap_or(0)
                            as i64
                    }
                    (Designator::Index(e), _) => {
                        (path, place) = (Some(Vec::new().into_iter()), e.span);
                        i64::try_from(self.integer_constant(e)?)
                            .ok()
                            .filter(|_| !cursor.ty.extents.is_empty())
                            .unwrap_or(-1)
                    }
                    _ => -1,
                };
                if cursor.index < 0 || cursor.part().is_none() {
                    return malformed(
                        place,
                        "this designator is outside the array or the structure",
                    );
                }
            }
        }
        Ok(())
    }

    fn entry(&mut self, ty: &CType, entry: Entry<'a, '_>) -> Result<Operand> {
        match entry {
            Entry::Value(e) => self.value(e).and_then(|value| self.converted(value, ty, e.span)),
            Entry::Character(byte) => Ok(Operand::Number(number(ty.storage(), byte.into()))),
        }
    }

    pub(super) fn table_bytes(&mut self, ty: &CType, span: Span) -> Result<usize> {
        let Some(bytes) = ty.bytes().filter(|bytes| bytes / ty.unit() <= MAX_TABLE) else {
            return past_limit(span, format!("a table has more than {MAX_TABLE} elements"));
        };
        self.spend((bytes / ty.unit() / 8) as usize, span).map(|()| bytes as usize)
    }

    /// The bytes up to the last that is not zero, or else the first value that is no constant.
    pub(super) fn image(
        &mut self,
        plan: &Plan<'a, '_>,
        whole: &CType,
    ) -> Result<std::result::Result<Vec<u8>, (Span, Operand)>> {
        let mut bytes = Vec::new();
        for (&offset, (ty, entry)) in &plan.entries {
            let (stmts, mut value) = self.isolated(true, |this| this.entry(ty, *entry))?;
            let parts = match &mut value {
                Operand::Pointer(pointer) if pointer.null.as_int() == Some(1) => Some(Vec::new()),
                Operand::Pointer(_) | Operand::Record(_) => None,
                numbers => numbers.exprs_mut().into_iter().map(|e| constant(e)).collect(),
            };
            let Some(parts) = parts.filter(|_| stmts.is_empty()) else {
                return Ok(Err((
                    if let Entry::Value(e) = entry { e.span } else { plan.span },
                    value,
                )));
            };
            if parts.iter().any(|part| part.bits() != 0) {
                if bytes.is_empty() {
                    self.table_bytes(whole, plan.span)?;
                }
                bytes.resize(offset as usize, 0);
                bytes.extend(parts.iter().flat_map(|part| {
                    part.bits().to_le_bytes().into_iter().take(part.ty().bytes())
                }));
            }
        }
        Ok(Ok(bytes))
    }

    fn store_entries(&mut self, whole: &Pointer, plan: &Plan<'a, '_>) -> Result<()> {
        // A local array starts as zeros by itself.
        if let Some(Object::Vars(vars)) = self.objects.get(&whole.targets[0]).cloned() {
            for (offset, var) in vars.iter() {
                let last = plan.entries.range(..=offset).next_back();
                if last.is_none_or(|(start, (ty, _))| start + ty.bytes().unwrap_or(0) <= *offset) {
                    self.assign(*var, number(self.function.var(*var).ty, 0));
                }
            }
        }
        for (&offset, (ty, entry)) in &plan.entries {
            let value = self.entry(ty, *entry)?;
            let is_zero = matches!(&value, Operand::Number(e) if constant(e).is_some_and(|value| value.bits() == 0));
            if !is_zero || matches!(self.objects.get(&whole.targets[0]), Some(Object::Vars(_))) {
                let part =
                    self.part(whole.clone(), offset, CType { is_const: false, ..ty.clone() });
                self.write_through(part, value, plan.span)?;
            }
            self.settle(0, &mut Operand::Void);
        }
        Ok(())
    }
}
