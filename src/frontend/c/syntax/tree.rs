//! The syntax tree.

use crate::ir::{BinaryOp, CompareOp, Span, Type, Value};

pub(crate) struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

pub(crate) enum ExprKind<'a> {
    Number(Value),
    /// A `long double` constant, which only a cast may use.
    LongDouble(Value),
    /// Such a constant as `1.0i`.
    Imaginary(Value),
    /// With the number of its token.
    String(Vec<u8>, u32),
    /// `__func__`, likewise.
    FunctionName(u32),
    Name(&'a str),
    Prefix(Prefix, Box<Expr<'a>>),
    /// `x++` or `x--`.
    Postfix(BinaryOp, Box<Expr<'a>>),
    /// Operators applied from left to right. A list keeps a long sum from making a deep tree.
    Chain(Box<Expr<'a>>, Vec<(Infix, Expr<'a>)>),
    Assign(Option<BinaryOp>, Box<Expr<'a>>, Box<Expr<'a>>),
    Conditional(Box<Expr<'a>>, Box<Expr<'a>>, Box<Expr<'a>>),
    Cast(Box<TypeName<'a>>, Box<Expr<'a>>),
    SizeOfType(Box<TypeName<'a>>),
    Index(Box<Expr<'a>>, Box<Expr<'a>>),
    Call(Call<'a>),
    /// `a->b` arrives as `(*a).b`.
    Member(Box<Expr<'a>>, &'a str),
    AlignOf(Box<TypeName<'a>>),
    OffsetOf(Box<TypeName<'a>>, Vec<Designator<'a>>),
    /// A compound literal.
    Literal(Box<TypeName<'a>>, Box<Initializer<'a>>),
    /// GNU's `({ .. })`.
    Statements(Vec<Stmt<'a>>),
}

pub(crate) struct Call<'a> {
    pub name: &'a str,
    pub arguments: Vec<Expr<'a>>,
    /// The number of its token, which tells it from every other call and declarator.
    pub position: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Prefix {
    Plus,
    Minus,
    Not,
    Complement,
    Dereference,
    AddressOf,
    SizeOf,
    Real,
    Imaginary,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Infix {
    Arithmetic(BinaryOp),
    Compare(CompareOp),
    And,
    Or,
    Comma,
}

impl Infix {
    pub fn is_shift(self) -> bool {
        matches!(self, Infix::Arithmetic(BinaryOp::Shl | BinaryOp::Shr))
    }
}

pub(crate) struct Specifiers<'a> {
    pub base: Base<'a>,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_thread_local: bool,
    pub attributes: Attributes<'a>,
    pub span: Span,
}

/// Those that change a layout or a symbol.
#[derive(Default)]
pub(crate) struct Attributes<'a> {
    pub alignments: Vec<Expr<'a>>,
    pub is_packed: bool,
    /// What `asm("..")` says.
    pub symbol: Option<Vec<u8>>,
}

/// The two floats of 16 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Half {
    Ieee,
    Brain,
}

pub(crate) struct Record<'a> {
    pub is_union: bool,
    pub tag: Option<&'a str>,
    pub members: Option<Vec<Declaration<'a>>>,
    pub bit_field: Option<Span>,
    pub attributes: Attributes<'a>,
}

pub(crate) enum Designator<'a> {
    Index(Expr<'a>),
    Member(&'a str, Span),
}

#[derive(Default)]
pub(crate) struct Parameters<'a> {
    pub list: Vec<TypeName<'a>>,
    /// Where `...` stands.
    pub ellipsis: Option<Span>,
    /// Whether the list is empty or has only names, so that it says nothing of a call's arguments.
    pub is_old_style: bool,
}

pub(crate) enum Base<'a> {
    Void,
    Scalar(Type),
    Typedef(&'a str),
    Enum(Option<&'a str>, Vec<Enumerator<'a>>),
    Half(Half),
    Complex(Type),
    Record(Box<Record<'a>>),
    TypeOf(Box<Expr<'a>>),
    Type(Box<TypeName<'a>>),
    /// A type outside the subset, with its size.
    Refused(&'a str, i64),
}

pub(crate) struct Enumerator<'a> {
    pub name: &'a str,
    pub value: Option<Expr<'a>>,
    pub span: Span,
}

pub(crate) struct Declarator<'a> {
    /// Empty in a type's name.
    pub name: &'a str,
    /// In the order in which they apply to the specifiers' type.
    pub derived: Vec<Derived<'a>>,
    /// Whether the last of those is qualified as `restrict`.
    pub is_restrict: bool,
    pub attributes: Attributes<'a>,
    pub span: Span,
    /// The number of its token, which tells it from every other call and declarator.
    pub position: u32,
}

pub(crate) enum Derived<'a> {
    Pointer,
    Array(Option<Expr<'a>>),
    Function(Parameters<'a>),
}

/// A parameter, or the type in a cast.
pub(crate) struct TypeName<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarator: Declarator<'a>,
}

pub(crate) struct Declaration<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarators: Vec<(Declarator<'a>, Option<Initializer<'a>>)>,
    /// A function's definition has one declarator and a body.
    pub body: Option<Vec<Stmt<'a>>>,
}

pub(crate) enum Initializer<'a> {
    Single(Expr<'a>),
    /// Each entry with its designators, such as `[2].x =`.
    List(Vec<(Vec<Designator<'a>>, Initializer<'a>)>),
}

pub(crate) struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    /// For a statement that holds others, only its head.
    pub span: Span,
}

pub(crate) enum StmtKind<'a> {
    Expr(Box<Expr<'a>>),
    Declaration(Box<Declaration<'a>>),
    Block(Vec<Stmt<'a>>),
    /// Each `if` or `else if` with its head and its statement, and then the last `else`.
    If(Vec<(Expr<'a>, Span, Stmt<'a>)>, Option<Box<Stmt<'a>>>),
    /// `for` and `while`.
    Loop(Box<Loop<'a>>),
    Do(Box<Stmt<'a>>, Box<Expr<'a>>),
    Switch(Box<Expr<'a>>, Vec<Section<'a>>),
    Assert(Assertion<'a>),
    Labelled(&'a str, Box<Stmt<'a>>),
    Goto(&'a str),
    Break,
    Continue,
    Return(Option<Box<Expr<'a>>>),
}

/// `_Static_assert`.
pub(crate) struct Assertion<'a> {
    pub condition: Box<Expr<'a>>,
    /// With its quotes, or empty.
    pub message: &'a str,
}

pub(crate) struct Loop<'a> {
    pub init: Option<Stmt<'a>>,
    pub condition: Option<Box<Expr<'a>>>,
    pub step: Option<Box<Expr<'a>>>,
    pub body: Stmt<'a>,
}

/// A run of labels in a `switch`, and the statements up to the next.
#[derive(Default)]
pub(crate) struct Section<'a> {
    pub cases: Vec<Expr<'a>>,
    pub is_default: bool,
    pub body: Vec<Stmt<'a>>,
}
