//! Writing a function in Rust.
//!
//! Handles are typed and `Copy`. Operators make values, closures make the bodies of loops and
//! branches, and a misuse is reported once, by [`Builder::finish`].
//!
//! ```
//! use polylift::{args, ir::build::Builder};
//!
//! let b = Builder::new("matvec");
//! let n = b.scalar::<i64>("n");
//! let a = b.array::<f64, 2>("a", (n, n));
//! let (x, y) = (b.array::<f64, 1>("x", n), b.array::<f64, 1>("y", n));
//! b.for_range(0, n, |i| {
//!     let sum = b.var("sum", 0.0);
//!     b.for_range(0, n, |j| sum.set(sum.get() + a.get((i, j)) * x.get(j)));
//!     y.set(i, 2.0 * sum.get());
//! });
//! let function = b.finish()?;
//!
//! let mut y = [0.0; 2];
//! function.interpret(args![2, &[1.0, 2.0, 3.0, 4.0], &[1.0, 1.0], &mut y])?;
//! assert_eq!(y, [6.0, 14.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod draft;
mod memory;
mod value;

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{
    ArrayDecl, CallArgument, Callee, CalleeId, Effect, Element, Expr, For, Formal, Function, Host,
    HostCall, Label, Span, StmtKind, Storage, Type, UnaryOp, Value, VerifyError,
};
use draft::Draft;
pub use memory::{Array, Indices, Place, Pointed, Var};
pub use value::{Float, Integer, IntoVal, Number, Val};

/// A function under construction. Its arguments are in the order in which they are declared.
pub struct Builder(RefCell<Draft>);

/// The end of a [`Builder::block`], which its body may jump to.
#[derive(Clone, Copy)]
pub struct Exit<'b> {
    builder: &'b Builder,
    label: Label,
}

/// A Rust closure that the function may call.
#[derive(Clone, Copy)]
pub struct HostFunction<'b, R> {
    builder: &'b Builder,
    callee: CalleeId,
    result: PhantomData<R>,
}

/// An argument for the host: a [`Val`], or an array from a [`Place`] on.
pub struct HostArgument<'b>(&'b Builder, CallArgument);

/// A handle's numbers mean nothing outside its builder, so it prints as its type alone.
macro_rules! debug_by_type {
    ($([$($generics:tt)*] $handle:ty;)*) => {$(
        impl<$($generics)*> std::fmt::Debug for $handle {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(std::any::type_name::<Self>()).finish_non_exhaustive()
            }
        }
    )*};
}

debug_by_type! {
    [] Builder;
    [] Exit<'_>;
    [] HostArgument<'_>;
    [R] HostFunction<'_, R>;
    [T] Val<'_, T>;
    [T] Var<'_, T>;
    [T] Place<'_, T>;
    [T] Pointed<'_, T>;
    [T, const N: usize] Array<'_, T, N>;
}

impl Builder {
    /// Starts a function.
    pub fn new(name: &str) -> Builder {
        Builder(RefCell::new(Draft::new(name)))
    }

    /// Gives the function, or the first misuse.
    pub fn finish(self) -> Result<Function, VerifyError> {
        self.0.into_inner().finish()
    }

    /// No closure of the user's runs inside this.
    fn with<R>(&self, edit: impl FnOnce(&mut Draft) -> R) -> R {
        edit(&mut self.0.borrow_mut())
    }

    /// Whether `owner` is this builder; if not, that is a misuse.
    fn owns(&self, owner: &Builder) -> bool {
        let same = std::ptr::eq(self, owner);
        if !same {
            self.with(|draft| draft.refuse("a handle of another builder is used"));
        }
        same
    }

    /// Declares the next argument, a number.
    pub fn scalar<T: Element>(&self, name: &str) -> Val<'_, T> {
        Val::new(
            self,
            self.with(|draft| {
                let var = draft.function.add_var(name, T::TYPE, 1);
                draft.function.arguments.push(Formal::Scalar(var));
                draft.function.read(var)
            }),
        )
    }

    /// Declares the next argument, a row-major array whose extents use only scalar arguments.
    pub fn array<'b, T: Element, const N: usize>(
        &'b self,
        name: &str,
        extents: impl Indices<'b, N>,
    ) -> Array<'b, T, N> {
        self.declare(name, memory::exprs(self, extents).map(Some), Storage::Argument)
    }

    /// Declares the next argument, an array of any length.
    pub fn pointer<T: Element>(&self, name: &str) -> Array<'_, T, 1> {
        self.declare(name, [None], Storage::Argument)
    }

    /// What an address leads to, such as a member of a descriptor or an entry of a table of rows.
    ///
    /// The function then takes the [`Pointees`](super::Pointees) of a call as its last argument.
    pub fn pointed<'b, T: Number>(&'b self, name: &str, address: Val<'b, u64>) -> Pointed<'b, T> {
        let flat = self.declare::<T, 1>(name, [None], Storage::Pointed);
        Pointed { array: flat.with_rank(), address: address.cast() }
    }

    /// An array of zeros that lives to the end of the closure that declares it.
    pub fn local<'b, T: Element, const N: usize>(
        &'b self,
        name: &str,
        extents: impl Indices<'b, N>,
    ) -> Array<'b, T, N> {
        let extents = memory::exprs(self, extents);
        self.declare(
            name,
            self.with(|draft| extents.map(|extent| Some(draft.fixed(&extent)))),
            Storage::Local,
        )
    }

    /// A read-only array with the given elements, in row-major order.
    pub fn table<T: Element, const N: usize>(
        &self,
        name: &str,
        extents: [usize; N],
        elements: &[T],
    ) -> Array<'_, T, N> {
        let values = elements.iter().map(|&element| element.into()).collect();
        self.declare(
            name,
            extents.map(|extent| Some(Expr::int(extent as i64))),
            Storage::Constant(values),
        )
    }

    fn declare<T: Element, const N: usize>(
        &self,
        name: &str,
        extents: [Option<Expr>; N],
        storage: Storage,
    ) -> Array<'_, T, N> {
        let mut extents = extents.into_iter();
        let (rows, inner) = (extents.next().flatten(), extents.flatten().collect());
        let declared = ArrayDecl {
            name: name.into(),
            element: T::TYPE,
            rows,
            inner,
            storage,
            span: Span::default(),
        };
        Array::new(self, self.with(|draft| draft.declare(declared)))
    }

    /// A variable, set to `initial` here.
    pub fn var<'b, T: Element>(&'b self, name: &str, initial: impl IntoVal<'b, T>) -> Var<'b, T> {
        let var = Var::new(self, self.with(|draft| draft.function.add_var(name, T::TYPE, 1)));
        var.set(initial);
        var
    }

    /// A constant as a value, for when a method is to be called on it.
    pub fn constant<T: Element>(&self, value: T) -> Val<'_, T> {
        value.into_val(self)
    }

    /// The statements that `body` makes.
    fn body(&self, is_loop: bool, body: impl FnOnce()) -> Vec<super::Stmt> {
        self.with(|draft| draft.open(is_loop));
        body();
        self.with(Draft::close)
    }

    fn operand<'b, T: Element>(&'b self, value: impl IntoVal<'b, T>) -> Expr {
        let e = self.expr(value);
        self.with(|draft| draft.resolve(&e))
    }

    fn expr<'b, T: Element>(&'b self, value: impl IntoVal<'b, T>) -> Expr {
        value.into_val(self).expr_in(self)
    }

    /// Runs `body` for `start`, `start + 1`, ... below `end`.
    pub fn for_range<'b>(
        &'b self,
        start: impl IntoVal<'b, i64>,
        end: impl IntoVal<'b, i64>,
        body: impl FnOnce(Val<'b, i64>),
    ) {
        self.for_step(start, end, 1, body);
    }

    /// Runs `body` for `start`, `start + step`, ... below `end`, or above it if `step` is negative.
    pub fn for_step<'b>(
        &'b self,
        start: impl IntoVal<'b, i64>,
        end: impl IntoVal<'b, i64>,
        step: i64,
        body: impl FnOnce(Val<'b, i64>),
    ) {
        let upward = |e: Expr| if step < 0 { Expr::int(0).minus(&e) } else { e };
        let (start, end) = (upward(self.operand(start)), upward(self.operand(end)));
        let counter = self.with(|draft| draft.function.add_var("i", Type::I64, 1));
        let body = self.body(true, || {
            self.with(|draft| draft.enter_counter(counter));
            body(Val::new(self, upward(Expr::counter(counter))));
        });
        let counted = For::new(counter, (start, end), step.wrapping_abs(), body);
        self.with(|draft| draft.emit(StmtKind::For(counted)));
    }

    /// Runs `body` as long as `condition` holds.
    pub fn while_loop<'b>(
        &'b self,
        condition: impl FnOnce() -> Val<'b, bool>,
        body: impl FnOnce(),
    ) {
        let mut holds = Expr::bool(false);
        let test = self.body(true, || holds = self.operand(condition()));
        let mut test = self.with(|draft| draft.without_unused_reads(test));
        let body = self.body(true, body);
        self.with(|draft| {
            if test.is_empty() {
                return draft.emit(StmtKind::While(holds, body));
            }
            let (label, stmt) = (draft.label(), |kind| super::Stmt::new(kind, Span::default()));
            test.push(stmt(StmtKind::If(
                Expr::unary(UnaryOp::Not, holds),
                vec![stmt(StmtKind::Exit(label))],
                Vec::new(),
            )));
            test.extend(body);
            draft.emit(StmtKind::Block(label, vec![stmt(StmtKind::While(Expr::bool(true), test))]));
        });
    }

    /// Runs `then` if `condition` holds.
    pub fn if_then<'b>(&'b self, condition: impl IntoVal<'b, bool>, then: impl FnOnce()) {
        self.if_else(condition, then, || {});
    }

    /// Runs `then` if `condition` holds, and `otherwise` if not.
    pub fn if_else<'b>(
        &'b self,
        condition: impl IntoVal<'b, bool>,
        then: impl FnOnce(),
        otherwise: impl FnOnce(),
    ) {
        let branch = StmtKind::If(
            self.operand(condition),
            self.body(false, then),
            self.body(false, otherwise),
        );
        self.with(|draft| draft.emit(branch));
    }

    /// Runs `body`, which may leave early. Around a loop that is `break`; inside one, `continue`.
    pub fn block<'b>(&'b self, body: impl FnOnce(Exit<'b>)) {
        let label = self.with(Draft::label);
        let body = self.body(false, || body(Exit { builder: self, label }));
        self.with(|draft| draft.emit(StmtKind::Block(label, body)));
    }

    /// Returns `value`. All returns must have one type; running off the end gives zero.
    pub fn return_value<'b, T: Element>(&'b self, value: impl IntoVal<'b, T>) {
        let value = self.operand(value);
        self.with(|draft| {
            draft.function.returns.get_or_insert(T::TYPE);
            draft.emit(StmtKind::Return(Some(value)));
        });
    }

    /// Returns from a function that has no value.
    pub fn return_nothing(&self) {
        self.with(|draft| draft.emit(StmtKind::Return(None)));
    }

    /// Declares a closure that gives a value. `None` or a panic ends the whole call with an error.
    ///
    /// Calls are reordered, dropped or made on other threads as far as `effect` allows.
    pub fn host<T: Element>(
        &self,
        name: &str,
        effect: Effect,
        call: impl Fn(&HostCall<'_>) -> Option<T> + Send + Sync + 'static,
    ) -> HostFunction<'_, T> {
        self.callee(
            name,
            effect,
            Some(T::TYPE),
            Host(Arc::new(move |arguments| call(arguments).map(Into::into))),
        )
    }

    /// Like [`Builder::host`], for a closure that gives no value.
    pub fn host_procedure(
        &self,
        name: &str,
        effect: Effect,
        call: impl Fn(&HostCall<'_>) -> Option<()> + Send + Sync + 'static,
    ) -> HostFunction<'_, ()> {
        self.callee(
            name,
            effect,
            None,
            Host(Arc::new(move |arguments| call(arguments).map(|()| Value::from(false)))),
        )
    }

    fn callee<R>(
        &self,
        name: &str,
        effect: Effect,
        returns: Option<Type>,
        host: Host,
    ) -> HostFunction<'_, R> {
        let callee = self.with(|draft| {
            draft.function.callees.push(Callee {
                external: None,
                name: name.into(),
                effect,
                returns,
                host,
            });
            CalleeId(draft.function.callees.len() as u32 - 1)
        });
        HostFunction { builder: self, callee, result: PhantomData }
    }
}

impl Exit<'_> {
    /// Jumps to the end of the block.
    pub fn leave(self) {
        self.builder.with(|draft| draft.emit(StmtKind::Exit(self.label)));
    }
}

impl<'b, R> HostFunction<'b, R> {
    fn emit(
        &self,
        arguments: impl IntoIterator<Item = HostArgument<'b>>,
        result: Option<super::VarId>,
    ) {
        let ours = arguments.into_iter().filter(|argument| self.builder.owns(argument.0));
        let arguments = ours.map(|argument| argument.1).collect();
        self.builder.with(|draft| {
            draft.resolve_and_emit(StmtKind::Call { callee: self.callee, arguments, result })
        });
    }
}

impl<'b, T: Element> HostFunction<'b, T> {
    /// Calls it here, as in `f.call([x.into(), a.at(0).into()])`.
    pub fn call(&self, arguments: impl IntoIterator<Item = HostArgument<'b>>) -> Val<'b, T> {
        let result = self.builder.with(|draft| draft.function.add_var("result", T::TYPE, 1));
        self.emit(arguments, Some(result));
        Var::new(self.builder, result).get()
    }
}

impl<'b> HostFunction<'b, ()> {
    /// Calls it here, as in `f.run([x.into(), a.at(0).into()])`.
    pub fn run(&self, arguments: impl IntoIterator<Item = HostArgument<'b>>) {
        self.emit(arguments, None);
    }
}

impl<'b, T: Element> From<Val<'b, T>> for HostArgument<'b> {
    fn from(value: Val<'b, T>) -> Self {
        HostArgument(value.builder, CallArgument::Scalar(value.expr()))
    }
}

impl<'b, T: Element> From<Place<'b, T>> for HostArgument<'b> {
    fn from(place: Place<'b, T>) -> Self {
        HostArgument(place.builder, CallArgument::Array(place.access()))
    }
}
