//! What a function shares with the C program around it: globals, functions and addresses.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{
    Access, ArrayDecl, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, Formal, Function, Host,
    HostCall, Layout, Overflow, Span, Storage, Type, Value,
};

/// What a function's C declaration says beyond the types of its numbers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interface {
    /// In the order of the arrays.
    pub declared: Vec<(ArrayId, Declared)>,
    /// The arrays whose addresses the function hands out, and whether a store may reach each.
    pub reachable: BTreeMap<ArrayId, bool>,
    /// The argument that lists the caller's other memory: see [`Pointees`](super::Pointees).
    pub pointees: Option<ArrayId>,
    pub prototype: Option<Arc<Prototype>>,
    /// Whether C calls it. Pointers then have no lengths, and accesses to them are not tested.
    pub is_linked: bool,
    pub returns_pointer: bool,
}

/// An array argument as C sees it.
#[derive(Clone, Debug)]
pub(crate) struct Declared {
    pub role: Role,
    /// Of one element. If that takes several numbers, they are the array's last extent.
    pub layout: Layout,
    pub is_const: bool,
    /// How many of the array's extents the source has. A single value has none.
    pub rank: usize,
    /// Whether it is declared as bytes or `void`, whatever it really holds.
    pub is_untyped: bool,
    pub is_restrict: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    Pointer,
    /// The copy of a value that is not one number.
    ByValue,
    /// Receives a returned value that is not one number.
    Result,
    Global(Arc<Global>),
}

/// A variable that outlives calls, or a function whose address is taken.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Global {
    pub symbol: String,
    pub linkage: Linkage,
    pub bytes: usize,
    pub alignment: u64,
    pub is_const: bool,
    /// Its first bytes at the start of the program. The rest are zero.
    pub initial: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Linkage {
    /// The file only declares it.
    Imported,
    Exported,
    Private,
    Function,
}

/// A C declaration as text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prototype {
    /// The declarations that must come first, in order, each with the `#include` that brings it.
    pub needs: Vec<(String, Option<String>)>,
    /// Without a semicolon.
    pub text: String,
    /// Whether other files may define the function too.
    #[cfg_attr(not(feature = "jit"), allow(dead_code, reason = "only an object has symbols"))]
    pub is_inline: bool,
}

/// One call of a C function that has no body in the file.
#[derive(Clone, Debug)]
pub(crate) struct External {
    pub symbol: String,
    /// For each argument that is the address of a value to pass, that value's type.
    pub by_value: Vec<Option<Layout>>,
    /// The same for the result, whose address is one more argument.
    pub result: Option<Layout>,
    /// How many arguments come before the `...`, if there is one.
    pub fixed: Option<usize>,
    pub in_process: InProcess,
}

/// What a call of an [`External`] does where there is no linker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum InProcess {
    Missing,
    /// It runs the callee's closure.
    Supplied,
    FailsAssertion,
}

impl Function {
    /// The C functions without a body that it may call, and that have not been supplied.
    pub fn externals(&self) -> Vec<&str> {
        let missing = self.callees.iter().filter(|callee| {
            callee.external.as_ref().is_some_and(|own| own.in_process == InProcess::Missing)
        });
        let mut names = Vec::from_iter(missing.map(|callee| callee.name.as_str()));
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Has a closure stand in for the C function `name`, in the interpreter and in a kernel.
    ///
    /// A pointer into one known array, such as a string, arrives as that array, which the closure
    /// may read. Any other arrives as an address. `None` or a panic ends the call with an error.
    ///
    /// ```
    /// let source = "double noise(int); double at(int k) { return 2 * noise(k); }";
    /// let mut function = polylift::frontend::c::parse(source, None)?;
    /// assert_eq!(function.externals(), ["noise"]);
    /// function.supply("noise", |call| call.scalar(0));
    /// assert_eq!(function.interpret(polylift::args![4])?.value(), Some(8.0.into()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn supply(
        &mut self,
        name: &str,
        call: impl Fn(&HostCall<'_>) -> Option<Value> + Send + Sync + 'static,
    ) {
        let host = Host(Arc::new(call));
        for callee in self.callees.iter_mut().filter(|callee| callee.name == name) {
            // A closure has no way to give a structure back.
            if let Some(external) = callee.external.as_mut().filter(|own| own.result.is_none()) {
                (Arc::make_mut(external).in_process, callee.host) =
                    (InProcess::Supplied, host.clone());
            }
        }
    }

    /// Adds the last argument, which lists the memory that the caller's pointers lead to.
    pub(crate) fn take_pointees(&mut self) {
        let array = self.add_array(ArrayDecl {
            name: "pointees".into(),
            element: Type::U64,
            rows: None,
            inner: Vec::new(),
            storage: Storage::Argument,
            span: Span::default(),
        });
        self.arguments.push(Formal::Array(array));
        self.interface.pointees = Some(array);
    }

    /// The same function for C to call.
    pub(crate) fn linked(&self) -> Function {
        let mut linked = self.clone();
        (linked.interface.is_linked, linked.shares_arguments) = (true, true);
        linked
    }

    pub(crate) fn declared(&self, array: ArrayId) -> Option<&Declared> {
        let all = &self.interface.declared;
        all.binary_search_by_key(&array, |own| own.0).ok().map(|at| &all[at].1)
    }

    pub(crate) fn is_pointed(&self, array: ArrayId) -> bool {
        matches!(self.array(array).storage, Storage::Pointed)
    }

    /// Whether some access goes through an address.
    pub(crate) fn has_pointed(&self) -> bool {
        self.arrays.iter().any(|array| matches!(array.storage, Storage::Pointed))
    }

    /// Whether a store to another array may change this one.
    pub(crate) fn may_overlap(&self, array: ArrayId) -> bool {
        match self.array(array).storage {
            Storage::Argument | Storage::Pointed => true,
            Storage::Local => self.interface.reachable.contains_key(&array),
            Storage::Constant(_) => false,
        }
    }

    /// The outermost extent that an array declares, even if it may be null.
    pub(crate) fn declared_rows(&self, array: ArrayId) -> Option<&Expr> {
        let optional = self.optional.iter().find(|own| own.0 == array);
        optional.map_or(&self.array(array).rows, |own| &own.1).as_ref()
    }

    /// Whether a call gives the length of each array.
    pub(crate) fn knows_lengths(&self) -> bool {
        !self.has_bare_pointers && !self.interface.is_linked
    }

    /// Whether only the elements that the function as written touches are known to exist.
    pub(crate) fn lacks_length(&self, array: ArrayId) -> bool {
        matches!(self.array(array).storage, Storage::Argument)
            && (self.has_bare_pointers
                || self.interface.is_linked && self.declared_rows(array).is_none())
    }

    /// The element at `offset`, or zero where that is known to lie outside the array. A pointer from C
    /// may lead into the middle of one, so there only null and absurd offsets are known to.
    pub(crate) fn element_or_zero(&self, array: ArrayId, offset: Expr) -> Expr {
        let element = self.load(Access::checked(array, vec![offset.clone()]));
        let length = Expr::new(Type::I64, 1, ExprKind::Length(array));
        let [at, end] = [offset, length.clone()].map(|e| match self.lacks_length(array) {
            true => Expr::binary(BinaryOp::Add(Overflow::Wraps), e, length.clone()).cast(Type::U64),
            false => e.cast(Type::U64),
        });
        let zero = Expr::int(0).cast(element.ty());
        Expr::choose(Expr::compare(CompareOp::Lt, at, end), element, zero)
    }

    /// How many bytes exist behind an argument once any of them is touched: one structure's.
    pub(crate) fn record_bytes(&self, array: ArrayId) -> i64 {
        match self.declared(array).map(|declared| &declared.layout) {
            Some(record @ Layout::Record(..)) => record.bytes() as i64,
            _ => 0,
        }
    }

    /// Whether an access has a constant offset within the first `bytes` of its array.
    pub(crate) fn lies_within(&self, access: &Access, bytes: i64) -> bool {
        let count = bytes / self.array(access.array).element.bytes() as i64;
        self.offset(access).as_int().is_some_and(|offset| (0..count).contains(&offset))
    }

    /// Whether C promises that no element is written through one array and touched through the other.
    /// A pointer in memory may be based on either, so it must be neither of them.
    pub(crate) fn are_restricted(&self, a: ArrayId, b: ArrayId) -> bool {
        let both = self.declared(a).zip(self.declared(b));
        self.interface.is_linked && both.is_some_and(|(a, b)| a.is_restrict || b.is_restrict)
    }

    /// Whether a loop that may end early must not read ahead in it either. C programs often give
    /// a parameter a constant extent that is only a limit, as in `char name[256]`.
    pub(crate) fn may_end_early(&self, array: ArrayId) -> bool {
        let is_limit = || {
            self.declared(array).is_some_and(|declared| declared.role == Role::Pointer)
                && self.declared_rows(array).is_some_and(|rows| rows.as_int().is_some())
        };
        self.lacks_length(array) || self.interface.is_linked && is_limit()
    }
}
