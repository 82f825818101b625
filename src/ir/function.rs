//! A function: its signature, the things it names, and its body.

use std::sync::Arc;

use super::{Access, Expr, ExprKind, External, Host, Interface, Span, Stmt, Type, Value};

macro_rules! typed_index {
    ($(#[$doc:meta] $name:ident;)*) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
        pub(crate) struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
pub(crate) use typed_index;

typed_index! {
    /// An entry of `Function::vars`.
    VarId;
    /// An entry of `Function::arrays`.
    ArrayId;
    /// An entry of `Function::callees`.
    CalleeId;
}

/// Names a block, uniquely among the blocks around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Label(pub u32);

/// A function in the loop IR.
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) name: String,
    pub(crate) arguments: Vec<Formal>,
    pub(crate) returns: Option<Type>,
    pub(crate) vars: Vec<VarDecl>,
    pub(crate) arrays: Vec<ArrayDecl>,
    pub(crate) callees: Vec<Callee>,
    pub(crate) body: Vec<Stmt>,
    /// Whether array arguments are bare pointers. They have no lengths and take negative offsets,
    /// and only what the function as written touches is known to exist.
    pub(crate) has_bare_pointers: bool,
    /// Whether array arguments come from a caller that gives no `&mut`. An element that the function
    /// as written does not store to may then be read-only, or another thread's.
    pub(crate) shares_arguments: bool,
    /// The views, in the region in hand, whose last stride is known only at run time.
    pub(crate) strided: Vec<ArrayId>,
    /// Whether `fmin` and `fmax` may treat a signalling NaN as a quiet one.
    #[cfg_attr(not(feature = "jit"), allow(dead_code, reason = "only machine code differs"))]
    pub(crate) ignores_signalling: bool,
    /// The array arguments that are tested for being null, each with the rows that it declares.
    /// A null array has no elements, so only the check of a call may rely on those rows.
    pub(crate) optional: Vec<(ArrayId, Option<Expr>)>,
    pub(crate) interface: Interface,
}

/// One argument in a function's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Formal {
    /// The body never assigns it.
    Scalar(VarId),
    Array(ArrayId),
}

/// A mutable scalar or vector. Unless it is an argument, it starts as zero.
#[derive(Clone, Debug)]
pub(crate) struct VarDecl {
    /// For people; it need not be unique.
    pub name: String,
    pub ty: Type,
    pub lanes: u8,
}

/// A row-major array.
#[derive(Clone, Debug)]
pub(crate) struct ArrayDecl {
    pub name: String,
    pub element: Type,
    /// The outermost extent; a pointer argument has none.
    pub rows: Option<Expr>,
    /// The other extents. All extents are `I64`, cannot trap, read no memory, and use only
    /// variables that keep their values while the array lives.
    pub inner: Vec<Expr>,
    pub storage: Storage,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Storage {
    /// The caller's memory, which may overlap other arguments whatever the source says.
    Argument,
    /// Lives inside a `Local` statement.
    Local,
    /// A read-only table.
    Constant(Arc<[Value]>),
    /// Whatever an address leads to. An access has two subscripts, the address and an offset from it,
    /// and is in bounds if it lies in a reachable array or among the pointees. It has no lanes.
    Pointed,
}

/// A function of the host that the loops call.
#[derive(Clone, Debug)]
pub(crate) struct Callee {
    pub name: String,
    pub effect: Effect,
    pub returns: Option<Type>,
    pub host: Host,
    /// Present if it is a C function.
    pub external: Option<Arc<External>>,
}

/// What a called function may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effect {
    /// Its result depends on its scalar arguments alone, and it does nothing else.
    Pure,
    /// It may also read the arrays passed to it.
    ReadsArguments,
    /// It may also read and write the arrays passed to it.
    WritesArguments,
    /// Anything: the call is never moved, repeated or dropped.
    Anything,
}

impl ArrayDecl {
    pub fn rank(&self) -> usize {
        1 + self.inner.len()
    }
}

impl Function {
    pub(crate) fn empty(name: &str) -> Function {
        Function {
            name: name.into(),
            arguments: Vec::new(),
            returns: None,
            vars: Vec::new(),
            arrays: Vec::new(),
            callees: Vec::new(),
            body: Vec::new(),
            has_bare_pointers: false,
            shares_arguments: false,
            strided: Vec::new(),
            ignores_signalling: false,
            optional: Vec::new(),
            interface: Interface::default(),
        }
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where its first statement stands in the source, if it has both.
    pub fn span(&self) -> Span {
        self.body.first().map_or(Span::default(), |first| first.span)
    }

    pub(crate) fn var(&self, var: VarId) -> &VarDecl {
        &self.vars[var.index()]
    }

    /// Whether nobody can tell if an element of `array` is stored again with the value that it has.
    pub(crate) fn is_private(&self, array: ArrayId) -> bool {
        !(self.shares_arguments && self.may_overlap(array))
    }

    pub(crate) fn array(&self, array: ArrayId) -> &ArrayDecl {
        &self.arrays[array.index()]
    }

    pub(crate) fn add_var(&mut self, name: impl Into<String>, ty: Type, lanes: u8) -> VarId {
        self.vars.push(VarDecl { name: name.into(), ty, lanes });
        VarId(self.vars.len() as u32 - 1)
    }

    pub(crate) fn add_array(&mut self, array: ArrayDecl) -> ArrayId {
        self.arrays.push(array);
        ArrayId(self.arrays.len() as u32 - 1)
    }

    /// Lets the argument `array` be null, whatever its extents.
    pub(crate) fn make_optional(&mut self, array: ArrayId) {
        if !self.is_optional(array) {
            self.optional.push((array, self.arrays[array.index()].rows.take()));
        }
    }

    pub(crate) fn is_optional(&self, array: ArrayId) -> bool {
        self.optional.iter().any(|(optional, _)| *optional == array)
    }

    /// The expression that reads `var`.
    pub(crate) fn read(&self, var: VarId) -> Expr {
        Expr::new(self.var(var).ty, self.var(var).lanes, ExprKind::Var(var))
    }

    /// The expression that loads a scalar.
    pub(crate) fn load(&self, access: Access) -> Expr {
        Expr::new(self.array(access.array).element, 1, ExprKind::Load(access))
    }

    /// The offset in elements of an access from the start of its array.
    pub(crate) fn offset(&self, access: &Access) -> Expr {
        let mut subscripts = access.index.iter();
        let first = subscripts.next().cloned().unwrap_or_else(|| Expr::int(0));
        let extents = &self.array(access.array).inner;
        subscripts.zip(extents).fold(first, |offset, (at, extent)| offset.times(extent).plus(at))
    }
}
