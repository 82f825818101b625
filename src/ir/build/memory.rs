//! Variables, arrays and their elements.

use std::marker::PhantomData;

use super::{Builder, IntoVal, Val};
use crate::ir::{
    Access, ArrayId, Element, Expr, ExprKind, StmtKind, Storage, Type, UnaryOp, VarId,
};

/// A number that can be assigned.
#[derive(Clone, Copy)]
pub struct Var<'b, T> {
    builder: &'b Builder,
    var: VarId,
    ty: PhantomData<T>,
}

/// An array with `N` extents.
#[derive(Clone, Copy)]
pub struct Array<'b, T, const N: usize> {
    builder: &'b Builder,
    array: ArrayId,
    volatile: bool,
    element: PhantomData<T>,
}

/// The elements from an address on.
#[derive(Clone, Copy)]
pub struct Pointed<'b, T> {
    pub(super) array: Array<'b, T, 2>,
    pub(super) address: Val<'b, i64>,
}

impl<'b, T: Element> Pointed<'b, T> {
    /// The element at `offset`. One outside the pointees is an error when the function runs.
    pub fn at(self, offset: impl IntoVal<'b, i64>) -> Place<'b, T> {
        self.array.at((self.address, offset))
    }

    /// What an element holds now.
    pub fn get(self, offset: impl IntoVal<'b, i64>) -> Val<'b, T> {
        self.at(offset).get()
    }

    /// Stores to an element.
    pub fn set(self, offset: impl IntoVal<'b, i64>, value: impl IntoVal<'b, T>) {
        self.at(offset).set(value);
    }
}

/// An element of an array, which is also the start of a range.
#[derive(Clone, Copy)]
pub struct Place<'b, T> {
    pub(super) builder: &'b Builder,
    place: usize,
    element: PhantomData<T>,
}

/// `N` subscripts or extents: one `i64` value or constant, a tuple of them, or an array of values.
pub trait Indices<'b, const N: usize> {
    /// Them as values.
    fn into_vals(self, builder: &'b Builder) -> [Val<'b, i64>; N];
}

impl<'b, I: IntoVal<'b, i64>> Indices<'b, 1> for I {
    fn into_vals(self, builder: &'b Builder) -> [Val<'b, i64>; 1] {
        [self.into_val(builder)]
    }
}

impl<'b, const N: usize> Indices<'b, N> for [Val<'b, i64>; N] {
    fn into_vals(self, builder: &'b Builder) -> [Val<'b, i64>; N] {
        self.map(|index| index.into_val(builder))
    }
}

macro_rules! tuples {
    ($($count:literal: $($index:ident $position:tt)*;)*) => {$(
        impl<'b, $($index: IntoVal<'b, i64>),*> Indices<'b, $count> for ($($index,)*) {
            fn into_vals(self, builder: &'b Builder) -> [Val<'b, i64>; $count] {
                [$(self.$position.into_val(builder)),*]
            }
        }
    )*};
}

tuples! {
    2: I 0 J 1;
    3: I 0 J 1 K 2;
    4: I 0 J 1 K 2 L 3;
    5: I 0 J 1 K 2 L 3 M 4;
}

/// A subscript or extent as an expression of `builder`, whoever implemented `Indices`.
pub(super) fn exprs<'b, const N: usize>(
    builder: &'b Builder,
    indices: impl Indices<'b, N>,
) -> [Expr; N] {
    indices.into_vals(builder).map(|index| index.expr_in(builder))
}

impl<'b, T: Element> Var<'b, T> {
    pub(super) fn new(builder: &'b Builder, var: VarId) -> Self {
        Var { builder, var, ty: PhantomData }
    }

    /// What it holds now.
    pub fn get(self) -> Val<'b, T> {
        Val::new(
            self.builder,
            self.builder.with(|draft| draft.read(&draft.function.read(self.var))),
        )
    }

    /// Assigns it.
    pub fn set(self, value: impl IntoVal<'b, T>) {
        let value = self.builder.operand(value);
        self.builder.with(|draft| draft.emit(StmtKind::Assign(self.var, value)));
    }
}

impl<'b, T: Element, const N: usize> Array<'b, T, N> {
    pub(super) fn new(builder: &'b Builder, array: ArrayId) -> Self {
        Array { builder, array, volatile: false, element: PhantomData }
    }

    /// The element with these subscripts. One outside the array is an error when the function runs.
    pub fn at(self, subscripts: impl Indices<'b, N>) -> Place<'b, T> {
        let access = Access {
            volatile: self.volatile,
            ..Access::checked(self.array, exprs(self.builder, subscripts).into())
        };
        let place = self.builder.with(|draft| {
            draft.places.push(access);
            draft.places.len() - 1
        });
        Place { builder: self.builder, place, element: PhantomData }
    }

    /// What an element holds now.
    pub fn get(self, subscripts: impl Indices<'b, N>) -> Val<'b, T> {
        self.at(subscripts).get()
    }

    /// Stores to an element.
    pub fn set(self, subscripts: impl Indices<'b, N>, value: impl IntoVal<'b, T>) {
        self.at(subscripts).set(value);
    }

    /// The same memory with one subscript, which counts elements from the start.
    pub fn flat(self) -> Array<'b, T, 1> {
        Array { volatile: self.volatile, ..Array::new(self.builder, self.array) }
    }

    pub(super) fn with_rank<const M: usize>(self) -> Array<'b, T, M> {
        Array::new(self.builder, self.array)
    }

    /// The same array, with accesses that are never moved, repeated or dropped.
    pub fn volatile(self) -> Self {
        Array { volatile: true, ..self }
    }

    /// Whether the caller passed null. Asking makes an argument optional, whatever its extents.
    pub fn is_null(self) -> Val<'b, bool> {
        let is_null = self.builder.with(|draft| {
            if !matches!(draft.function.array(self.array).storage, Storage::Argument) {
                return Expr::bool(false);
            }
            draft.function.make_optional(self.array);
            Expr::unary(UnaryOp::Not, Expr::is_given(self.array))
        });
        Val::new(self.builder, is_null)
    }

    /// How many elements it really has.
    pub fn length(self) -> Val<'b, i64> {
        Val::new(self.builder, Expr::new(Type::I64, 1, ExprKind::Length(self.array)))
    }
}

impl<'b, T: Element> Place<'b, T> {
    pub(super) fn access(self) -> Access {
        self.builder.with(|draft| draft.places[self.place].clone())
    }

    fn emit(self, kind: StmtKind) {
        self.builder.with(|draft| draft.resolve_and_emit(kind));
    }

    /// What it holds now.
    pub fn get(self) -> Val<'b, T> {
        let access = self.access();
        Val::new(self.builder, self.builder.with(|draft| draft.read(&draft.function.load(access))))
    }

    /// Stores to it.
    pub fn set(self, value: impl IntoVal<'b, T>) {
        self.emit(StmtKind::Store(self.access(), self.builder.expr(value)));
    }

    /// Stores `value` to `count` elements from this one on.
    pub fn fill(self, value: impl IntoVal<'b, T>, count: impl IntoVal<'b, i64>) {
        self.emit(StmtKind::Fill {
            to: self.access(),
            value: self.builder.expr(value),
            count: self.builder.expr(count),
        });
    }

    /// Copies `count` elements from `source` on to this one on. The ranges may overlap.
    pub fn copy_from(self, source: Place<'b, T>, count: impl IntoVal<'b, i64>) {
        if self.builder.owns(source.builder) {
            self.emit(StmtKind::Copy {
                to: self.access(),
                from: source.access(),
                count: self.builder.expr(count),
            });
        }
    }
}
