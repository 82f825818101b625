//! What a function takes, and the one check of arguments behind the interpreter and compiled code.

use std::marker::PhantomData;

use smallvec::SmallVec;

use super::call::{Memory, Passed};
use super::{
    Argument, CallArgument, CallError, Element, Expr, ExprKind, Formal, Function, Layout, Linkage,
    Role, Span, StmtKind, Type, Value, VarId, eval,
};

/// A call with more arguments allocates.
const MOST_INLINE: usize = 24;

/// What a function takes and returns.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub struct Signature {
    parameters: Vec<Parameter>,
    returns: Option<Type>,
}

/// One of the things that a function takes.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub struct Parameter {
    name: String,
    ty: Type,
    span: Span,
    shape: Shape,
    /// For an array from C, the type of its elements and its rank there.
    declared: Option<(Layout, usize)>,
    /// For a global, its first bytes at the start of a program if the file defines it.
    global: Option<Option<Vec<u8>>>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
enum Shape {
    Scalar(VarId),
    Pointees,
    Array { extents: Vec<Option<Expr>>, size: Size, written: bool, optional: bool },
}

/// The product of an array's extents, in a form that a call works out quickly.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
struct Size {
    constant: u64,
    /// The positions of the arguments that are extents themselves.
    arguments: Vec<usize>,
    others: Vec<Expr>,
}

impl Parameter {
    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type of a scalar, or of an array's elements.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Whether it is an array or a pointer.
    pub fn is_array(&self) -> bool {
        matches!(self.shape, Shape::Array { .. })
    }

    /// Whether the function may store to it, so that it must be passed as mutable.
    pub fn is_written(&self) -> bool {
        matches!(self.shape, Shape::Array { written: true, .. })
    }

    /// Whether it is an array that the function tests for being null.
    pub fn is_optional(&self) -> bool {
        matches!(self.shape, Shape::Array { optional: true, .. })
    }

    /// Whether it takes the [`Pointees`](super::Pointees) of the call. It is then no array.
    pub fn is_pointees(&self) -> bool {
        matches!(self.shape, Shape::Pointees)
    }

    /// Whether it stands for a global or `static` variable. The caller keeps that, as an array.
    pub fn is_global(&self) -> bool {
        self.global.is_some()
    }

    /// The first bytes that a global starts with, if the file defines it. The rest are zero.
    pub fn initial(&self) -> Option<&[u8]> {
        self.global.as_ref()?.as_deref()
    }

    /// The type of an element in C. Unless that is a number, the array holds its bytes.
    pub fn layout(&self) -> Layout {
        self.declared.as_ref().map_or(Layout::Number(self.ty), |declared| declared.0.clone())
    }

    /// How many extents it has in C, where a single value has none. Any further ones count the
    /// numbers that hold an element.
    pub fn rank(&self) -> usize {
        match (&self.declared, &self.shape) {
            (Some((_, rank)), _) => *rank,
            (None, Shape::Array { extents, .. }) => extents.len(),
            _ => 0,
        }
    }

    /// Where an array is declared.
    pub fn span(&self) -> Span {
        self.span
    }
}

/// An argument as machine code sees it, for `Kernel::call_raw`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct RawArgument {
    /// A scalar's `Value::bits`, or the address of an array.
    pub(crate) bits: u64,
    /// An array's elements: no fewer than its extents ask for, or none if it is null.
    pub(crate) length: u64,
}

impl RawArgument {
    fn of(memory: &Memory) -> RawArgument {
        RawArgument { bits: memory.address as u64, length: memory.length as u64 }
    }

    /// A number, which must have the parameter's own type.
    #[inline]
    pub fn scalar(value: impl Into<Value>) -> RawArgument {
        RawArgument { bits: value.into().bits(), length: 0 }
    }

    /// The `length` elements from `first` on.
    pub fn array<T: Element>(first: *const T, length: usize) -> RawArgument {
        RawArgument { bits: first.expose_provenance() as u64, length: length as u64 }
    }
}

/// Checked arguments, which keep the caller's arrays borrowed.
#[derive(Default)]
pub(crate) struct RawArguments<'a>(SmallVec<[RawArgument; MOST_INLINE]>, PhantomData<&'a mut ()>);

impl std::ops::Deref for RawArguments<'_> {
    type Target = [RawArgument];

    #[inline]
    fn deref(&self) -> &[RawArgument] {
        &self.0
    }
}

impl Function {
    /// What this function takes and returns.
    pub fn signature(&self) -> Signature {
        let written = self.written_arrays();
        let parameter = |formal: &Formal| match *formal {
            Formal::Scalar(id) => Parameter {
                name: self.var(id).name.clone(),
                ty: self.var(id).ty,
                span: Span::default(),
                shape: Shape::Scalar(id),
                declared: None,
                global: None,
            },
            Formal::Array(id) if self.interface.pointees == Some(id) => Parameter {
                name: self.array(id).name.clone(),
                ty: Type::U64,
                span: Span::default(),
                shape: Shape::Pointees,
                declared: None,
                global: None,
            },
            Formal::Array(id) => {
                let declared = self.declared(id);
                let global = declared.and_then(|declared| match &declared.role {
                    Role::Global(global) => Some(
                        matches!(global.linkage, Linkage::Exported | Linkage::Private)
                            .then(|| global.initial.clone()),
                    ),
                    _ => None,
                });
                let array = self.array(id);
                let inner = array.inner.iter().cloned().map(Some);
                let optional = self.optional.iter().find(|(optional, _)| *optional == id);
                let rows = optional.map_or(&array.rows, |(_, rows)| rows);
                let extents = Vec::from_iter(std::iter::once(rows.clone()).chain(inner));
                Parameter {
                    name: array.name.clone(),
                    ty: array.element,
                    span: array.span,
                    declared: declared.map(|declared| (declared.layout.clone(), declared.rank)),
                    global,
                    shape: Shape::Array {
                        size: self.size(&extents),
                        extents,
                        written: written[id.index()],
                        optional: optional.is_some(),
                    },
                }
            }
        };
        Signature {
            parameters: self.arguments.iter().map(parameter).collect(),
            returns: self.returns,
        }
    }

    fn size(&self, extents: &[Option<Expr>]) -> Size {
        let mut size = Size { constant: 1, ..Size::default() };
        for extent in extents {
            let Some(extent) = extent else { return Size::default() };
            let core = match extent.kind() {
                ExprKind::Cast(narrow) if narrow.ty().is_integer() => narrow,
                _ => extent,
            };
            let is_core = |formal: &Formal| matches!(*formal, Formal::Scalar(var) if *core.kind() == ExprKind::Var(var));
            match (extent.as_int(), self.arguments.iter().position(is_core)) {
                (Some(count), _) => {
                    size.constant = size.constant.saturating_mul(count.max(0) as u64)
                }
                (_, Some(position)) => size.arguments.push(position),
                _ => size.others.push(extent.clone()),
            }
        }
        size
    }

    /// For each array, whether some statement may store to it.
    pub(crate) fn written_arrays(&self) -> Vec<bool> {
        let (mut written, mut views) = (vec![false; self.arrays.len()], Vec::new());
        for stmt in &self.body {
            stmt.visit(&mut |stmt| match &stmt.kind {
                StmtKind::Store(to, _) | StmtKind::Fill { to, .. } | StmtKind::Copy { to, .. } => {
                    written[to.array.index()] = true;
                }
                StmtKind::View { array, .. } => views.push(*array),
                StmtKind::Call { callee, arguments, .. }
                    if self.callees[callee.index()].writes_arguments() =>
                {
                    for argument in arguments {
                        if let CallArgument::Array(access) = argument {
                            written[access.array.index()] = true;
                        }
                    }
                }
                _ => {}
            });
        }
        let mut stored = (0..).map(super::ArrayId).zip(&written).filter(|own| *own.1);
        if stored.any(|(array, _)| self.is_pointed(array) || views.contains(&array)) {
            for (&array, &is_writable) in &self.interface.reachable {
                written[array.index()] |= is_writable;
            }
        }
        written
    }
}

impl Signature {
    /// The parameters in order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The type of the returned value, if there is one.
    pub fn returns(&self) -> Option<Type> {
        self.returns
    }

    /// The position of the parameter with this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name == name)
    }

    /// The extents of the array at `position`, given the values of scalars by their positions.
    ///
    /// A pointer's first extent is `None`, and a negative extent counts as 0. There is no answer
    /// if the parameter is not an array, or if a scalar that its extents use is missing.
    pub fn extents(&self, position: usize, scalars: &[Option<Value>]) -> Option<Vec<Option<u64>>> {
        let Shape::Array { extents, .. } = &self.parameters.get(position)?.shape else {
            return None;
        };
        let scalar = |var| {
            let mut given = self.parameters.iter().zip(scalars);
            let (parameter, value) =
                given.find(|(p, _)| matches!(p.shape, Shape::Scalar(id) if id == var))?;
            Some((*value)?.cast(parameter.ty))
        };
        let evaluate = |extent: &Option<Expr>| match extent {
            Some(e) => Some(Some((eval::expr(e, &scalar)?.bits() as i64).max(0) as u64)),
            None => Some(None),
        };
        extents.iter().map(evaluate).collect()
    }

    /// Tests the arguments' count, types, lengths and mutability.
    pub(crate) fn check<'a>(
        &self,
        arguments: impl IntoIterator<Item = Argument<'a>>,
    ) -> Result<RawArguments<'a>, CallError> {
        let mut raw = RawArguments::default();
        self.check_into(arguments, &mut raw).map(|()| raw)
    }

    /// The same, without the cost of moving the result.
    #[inline]
    pub(crate) fn check_into<'a>(
        &self,
        arguments: impl IntoIterator<Item = Argument<'a>>,
        raw: &mut RawArguments<'a>,
    ) -> Result<(), CallError> {
        let mut passed = SmallVec::<[Passed; MOST_INLINE]>::new();
        arguments.into_iter().for_each(|argument| passed.push(argument.0));
        self.check_each(&passed, raw)
    }

    fn check_each(&self, passed: &[Passed], raw: &mut RawArguments) -> Result<(), CallError> {
        if passed.len() != self.parameters.len() {
            return Err(CallError::ArgumentCount {
                expected: self.parameters.len(),
                given: passed.len(),
            });
        }
        for (position, (parameter, given)) in self.parameters.iter().zip(passed).enumerate() {
            raw.0.push(match (given, &parameter.shape) {
                (Passed::Scalar(value), Shape::Scalar(_)) if value.ty() == parameter.ty => {
                    RawArgument::scalar(*value)
                }
                (Passed::Array(memory), Shape::Array { written, .. })
                    if memory.ty == parameter.ty && (memory.mutable || !written) =>
                {
                    RawArgument::of(memory)
                }
                _ => parameter
                    .convert(position, passed)
                    .map_err(|problem| parameter.refuse(problem))?,
            });
        }
        let raw: &[RawArgument] = raw;
        for (position, (parameter, given)) in self.parameters.iter().zip(raw).enumerate() {
            if let Shape::Array { size, .. } = &parameter.shape {
                let needed = self.elements(size, raw);
                if needed.is_none_or(|needed| needed > given.length) {
                    parameter
                        .check_short(position, passed, needed)
                        .map_err(|problem| parameter.refuse(problem))?;
                }
            }
        }
        Ok(())
    }

    /// A negative extent counts as 0.
    #[inline]
    fn elements(&self, size: &Size, raw: &[RawArgument]) -> Option<u64> {
        let times = |product: u64, bits: u64| product.saturating_mul((bits as i64).max(0) as u64);
        let product =
            size.arguments.iter().fold(size.constant, |product, &at| times(product, raw[at].bits));
        size.others
            .iter()
            .try_fold(product, |product, extent| Some(times(product, self.evaluate(extent, raw)?)))
    }

    #[inline(never)]
    fn evaluate(&self, extent: &Expr, raw: &[RawArgument]) -> Option<u64> {
        let scalar = |var| {
            let at = self
                .parameters
                .iter()
                .position(|own| matches!(own.shape, Shape::Scalar(id) if id == var))?;
            Some(Value::from_bits(self.parameters[at].ty, raw[at].bits))
        };
        Some(eval::expr(extent, &scalar)?.bits())
    }
}

impl Parameter {
    #[cold]
    fn refuse(&self, problem: String) -> CallError {
        CallError::BadArgument { name: self.name.clone(), problem }
    }

    /// Takes a number of another type, an alias or null, or says what is wrong with the argument.
    #[inline(never)]
    fn convert(&self, position: usize, passed: &[Passed]) -> Result<RawArgument, String> {
        if self.is_pointees() {
            return match passed[position] {
                Passed::Pointees(address, count) => {
                    Ok(RawArgument { bits: address as u64, length: count as u64 })
                }
                Passed::Null => Ok(RawArgument::default()),
                _ => Err("must be the `Pointees` of the call".into()),
            };
        }
        if !self.is_array() {
            return check_scalar(self.ty, passed[position]).map(RawArgument::scalar);
        }
        match resolve(position, passed)? {
            None => Ok(RawArgument::default()),
            Some(memory) if memory.ty != self.ty => {
                Err(format!("must hold {}, not {}", self.ty, memory.ty))
            }
            Some(memory) if self.is_written() && !memory.mutable => {
                Err("is written, so it must be borrowed mutably".into())
            }
            Some(memory) => Ok(RawArgument::of(&memory)),
        }
    }

    /// Only an optional array may lack elements, and only by being null.
    #[inline(never)]
    fn check_short(
        &self,
        position: usize,
        passed: &[Passed],
        needed: Option<u64>,
    ) -> Result<(), String> {
        let needed = needed.ok_or("has extents that cannot be evaluated")?;
        match resolve(position, passed)? {
            None if self.is_optional() => Ok(()),
            _ if needed == u64::MAX => Err("has extents whose product is too large".into()),
            None => Err(format!(
                "is null, but its extents need {needed} elements and the function does not test it"
            )),
            Some(memory) => {
                Err(format!("has {} elements, but its extents need {needed}", memory.length))
            }
        }
    }
}

fn check_scalar(ty: Type, passed: Passed) -> Result<Value, String> {
    let Passed::Scalar(value) = passed else {
        let given = if matches!(passed, Passed::Null) { "null" } else { "an array" };
        return Err(format!("must be a number of type {ty}, not {given}"));
    };
    if value.ty() == ty {
        return Ok(value);
    }
    let converted = value.cast(ty);
    match (value.as_float(), converted.as_float()) {
        (Some(a), Some(b)) if a == b || a.is_nan() => Ok(converted),
        (None, None) if value.as_integer() == converted.as_integer() => Ok(converted),
        (Some(_), Some(_)) | (None, None) => {
            Err(format!("has type {ty}, which cannot hold {value} exactly"))
        }
        _ => Err(format!("must have type {ty}, not {}", value.ty())),
    }
}

/// Follows aliases to the memory behind the argument at `position`, unless that is null.
fn resolve(mut position: usize, passed: &[Passed]) -> Result<Option<Memory>, String> {
    let mut skipped = 0usize;
    for _ in 0..=passed.len() {
        match passed.get(position) {
            Some(&Passed::Alias { position: other, offset }) => {
                (position, skipped) = (other, skipped.saturating_add(offset));
            }
            Some(&Passed::Array(memory)) if skipped <= memory.length => {
                return Ok(Some(Memory {
                    address: memory.address + skipped * memory.ty.bytes(),
                    length: memory.length - skipped,
                    ..memory
                }));
            }
            Some(Passed::Null) if skipped == 0 => return Ok(None),
            Some(Passed::Null) => return Err(format!("starts {skipped} elements into null")),
            Some(Passed::Array(memory)) => {
                return Err(format!(
                    "starts {skipped} elements into an array of {}",
                    memory.length
                ));
            }
            Some(Passed::Elsewhere(..)) => {
                return Err("is on a GPU, where only a `gpu::Kernel` can reach it".into());
            }
            Some(Passed::Pointees(..)) => return Err("must be one array, not `Pointees`".into()),
            Some(Passed::Scalar(_)) => return Err("must be an array, not a number".into()),
            None => {
                return Err(format!(
                    "is an alias of position {position}, where there is no argument"
                ));
            }
        }
    }
    Err("is an alias of itself".into())
}
