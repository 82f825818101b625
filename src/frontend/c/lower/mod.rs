//! The syntax tree to loop IR.
//!
//! The translation is optimistic. It takes a parameter to keep its value, a pointer to stay where
//! it began, and so on, and substitutes them where they are used. When it meets a statement that
//! shows otherwise it records a [`Fact`], and starts again once the pass is over. Most functions
//! need one pass.

mod arithmetic;
mod bits;
mod bytes;
mod calls;
mod complex;
mod declare;
mod exprs;
mod external;
mod fold;
mod half;
mod initialize;
mod library;
mod memory;
mod operators;
mod places;
mod pointer;
mod raw;
mod records;
mod statics;
mod stmts;
mod types;
mod unswitch;

use rustc_hash::FxHashMap;

use super::error::{Error, ErrorKind, Result, past_limit};
use super::syntax::Half;
use super::unit::{Item, Name, Unit};
use crate::ir::{
    self, ArrayId, Expr, ExprKind, Formal, Function, Label, Span, Stmt, StmtKind, Type, VarId,
};
use declare::Binding;
use pointer::Pointer;
pub(super) use statics::variables;

/// Nodes of the syntax tree that all passes together may visit, with helpers inlined.
const MAX_WORK: usize = 1 << 21;
/// How deeply the translation may recurse, through helpers too.
const MAX_DEPTH: usize = 192;
/// A larger expression is put in a variable rather than substituted.
const MAX_SUBSTITUTED: usize = 32;

pub(super) fn function<'a>(unit: &Unit<'a>, item: &Item<'a>) -> Result<Function> {
    let mut work = 0;
    for assertion in unit.assertions() {
        let mut facts = Facts::default();
        let mut pass = Lowering::new(unit, &mut facts, work);
        match pass.integer_constant(&assertion.condition) {
            Ok(value) => declare::check_assertion(&assertion, value)?,
            Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
            // Like any declaration that the function does not use, it may hold anything.
            Err(_) => {}
        }
        work = pass.work;
    }
    let mut facts = Facts::default();
    loop {
        let mut pass = Lowering::new(unit, &mut facts, work);
        let result = pass.function(item);
        work = pass.work;
        if pass.facts.changed && work <= MAX_WORK {
            facts.changed = false;
            continue;
        }
        result?;
        return pass.finish();
    }
}

/// A declaration or call, in one inlined copy of its function. It is the same in every pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Site(u32);

/// What earlier passes found about a site. It only ever grows.
#[derive(Clone, Default, PartialEq)]
struct Fact {
    /// The name is assigned after its declaration.
    reassigned: bool,
    /// The variable's address is taken, so a helper may assign it.
    addressed: bool,
    /// The variable cannot be numbers in registers, as some access needs it to have an address.
    in_memory: bool,
    /// The pointer may hold any address; or the memory from `malloc` is used through one.
    is_raw: bool,
    /// A variable in its value is assigned while the name is in scope.
    captured: bool,
    /// The pointer does not always point to the start of an object.
    moves: bool,
    nullable: bool,
    /// The pointer is tested for being null.
    tested: bool,
    /// The objects that the pointer may point into, in order.
    targets: Vec<Site>,
    /// What an argument declared as `void *` or `char *` really holds.
    element: Option<Type>,
}

#[derive(Default)]
struct Facts {
    /// Keyed by the call being inlined and the number of a token. Sites count from 1.
    sites: FxHashMap<(Site, u32), Site>,
    known: FxHashMap<Site, Fact>,
    changed: bool,
}

impl Facts {
    fn site(&mut self, within: Site, position: u32) -> Site {
        let fresh = Site(self.sites.len() as u32 + 1);
        *self.sites.entry((within, position)).or_insert(fresh)
    }

    fn of(&self, site: Site) -> Fact {
        self.known.get(&site).cloned().unwrap_or_default()
    }

    fn learn(&mut self, site: Site, update: impl FnOnce(&mut Fact)) {
        let fact = self.known.entry(site).or_default();
        let before = fact.clone();
        update(fact);
        self.changed |= *fact != before;
    }
}

/// The value of a C expression. A comparison stays a `Bool` until arithmetic needs an `int`.
#[derive(Clone)]
enum Operand {
    Void,
    Number(Expr),
    Pointer(Box<Pointer>),
    /// Its bits, as `U16`.
    Half(Half, Expr),
    Complex([Expr; 2]),
    /// A structure or a union, by where it is.
    Record(Box<Pointer>),
}

impl Operand {
    fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Operand::Void => Vec::new(),
            Operand::Number(e) | Operand::Half(_, e) => vec![e],
            Operand::Complex(parts) => parts.iter_mut().collect(),
            Operand::Pointer(pointer) | Operand::Record(pointer) => pointer.exprs_mut(),
        }
    }
}

/// What a pointer can point into.
#[derive(Clone)]
enum Object {
    Array(ArrayId),
    /// From `malloc`, in a block of this depth.
    Heap(ArrayId, usize),
    /// A variable, as a variable of the IR for each of its numbers, by their offsets in bytes.
    Vars(std::rc::Rc<[(i64, VarId)]>),
}

/// The function whose body is being read: the chosen one, or a helper.
#[derive(Default)]
struct Frame<'a> {
    site: Site,
    scopes: Vec<FxHashMap<Name<'a>, Binding>>,
    break_label: Option<Label>,
    continue_label: Option<Label>,
    returning: calls::Returning,
    name: &'a str,
    /// The labels ahead, in the blocks around.
    labels: Vec<(&'a str, Label)>,
    /// Whether it is no function, but the file.
    is_global: bool,
}

/// The list of statements being written.
#[derive(Default)]
struct Output {
    stmts: Vec<Stmt>,
    /// The local arrays still alive, each with the first statement of its life.
    locals: Vec<(usize, ArrayId, Site)>,
    /// The stores of `x++` and `x--`, which wait for the next sequence point.
    pending: Vec<Stmt>,
}

struct Lowering<'a, 'u> {
    unit: &'u Unit<'a>,
    facts: &'u mut Facts,
    function: Function,
    frame: Frame<'a>,
    out: Output,
    globals: FxHashMap<Name<'a>, Binding>,
    /// The objects that are alive.
    objects: FxHashMap<Site, Object>,
    /// For each variable, the names in scope into whose values it was substituted.
    watchers: FxHashMap<VarId, Vec<Site>>,
    /// The entries of `watchers` in the order made.
    watched: Vec<VarId>,
    /// The work done when each variable was last assigned.
    assigned_at: FxHashMap<VarId, usize>,
    /// The helpers being inlined and the globals being evaluated.
    open: Vec<Name<'a>>,
    unswitch: unswitch::Candidates,
    /// The arguments that are tested for being null.
    optional: Vec<ArrayId>,
    /// The pointer whose offset each of these variables holds.
    offsets: FxHashMap<VarId, Site>,
    records: records::Records<'a>,
    /// The arrays that stand for memory behind addresses, by their names and types.
    pointed: FxHashMap<(String, Type), ArrayId>,
    /// The arguments whose elements may be addresses.
    may_hold_pointers: bool,
    loads_pointer: bool,
    /// The arrays that stand for global variables, by symbol. They become the last arguments.
    shared: FxHashMap<String, ArrayId>,
    /// An error that a later pass may not repeat.
    deferred: Option<Error>,
    /// In code that is read only for its type and its errors.
    dead: bool,
    span: Span,
    labels: u32,
    blocks: usize,
    live_locals: usize,
    depth: usize,
    work: usize,
}

impl<'a, 'u> Lowering<'a, 'u> {
    fn new(unit: &'u Unit<'a>, facts: &'u mut Facts, work: usize) -> Self {
        Lowering {
            unit,
            facts,
            function: Function::empty(""),
            frame: Frame::default(),
            out: Output::default(),
            globals: FxHashMap::default(),
            objects: FxHashMap::default(),
            watchers: FxHashMap::default(),
            watched: Vec::new(),
            assigned_at: FxHashMap::default(),
            open: Vec::new(),
            unswitch: unswitch::Candidates::default(),
            optional: Vec::new(),
            offsets: FxHashMap::default(),
            records: records::Records::default(),
            pointed: FxHashMap::default(),
            may_hold_pointers: false,
            loads_pointer: false,
            shared: FxHashMap::default(),
            deferred: None,
            dead: false,
            span: Span::default(),
            labels: 0,
            blocks: 0,
            live_locals: 0,
            depth: 0,
            work,
        }
    }

    fn finish(mut self) -> Result<Function> {
        if let Some(error) = self.deferred {
            return Err(error);
        }
        self.function.body = std::mem::take(&mut self.out.stmts);
        let shared = self.used_globals();
        self.function.arguments.extend(shared.into_iter().map(Formal::Array));
        if self.function.has_pointed() {
            // Two names for one array must leave each other's elements alone.
            self.function.shares_arguments = true;
            if self.may_hold_pointers && self.loads_pointer {
                self.function.take_pointees();
            }
        }
        self.optional.iter().for_each(|&array| self.function.make_optional(array));
        let refuse = |error: ir::VerifyError| {
            Error::new(ErrorKind::Unsupported, error.span(), error.message())
        };
        ir::verify(&self.function).map_err(refuse)?;
        if self.unswitch.apply(&mut self.function.body) {
            ir::verify(&self.function).map_err(refuse)?;
        }
        Ok(self.function)
    }

    fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.work += work;
        if self.work > MAX_WORK {
            return past_limit(span, "the function is too large, with its helpers inlined");
        }
        Ok(())
    }

    fn nested<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1, span)?;
        if self.depth == MAX_DEPTH {
            return past_limit(
                span,
                format!("the code nests more than {MAX_DEPTH} deep, with its helpers inlined"),
            );
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        result
    }

    fn site(&mut self, position: u32) -> Site {
        self.facts.site(self.frame.site, position)
    }

    fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    fn emit(&mut self, kind: StmtKind) {
        self.out.stmts.push(Stmt::new(kind, self.span));
    }

    fn assign(&mut self, var: VarId, value: Expr) {
        for &site in self.watchers.get(&var).into_iter().flatten() {
            self.facts.learn(site, |fact| fact.captured = true);
            self.work += 1;
        }
        self.assigned_at.insert(var, self.work);
        self.emit(StmtKind::Assign(var, value));
    }

    fn variable(&mut self, name: &str, ty: Type) -> VarId {
        self.function.add_var(name, ty, 1)
    }

    /// Evaluates `value` now.
    fn spill(&mut self, name: &str, value: Expr) -> Expr {
        if matches!(value.kind(), ExprKind::Const(_)) {
            return value;
        }
        let var = self.variable(name, value.ty());
        self.assign(var, value);
        self.function.read(var)
    }

    /// An expression that has the present value of `value` until the current block ends.
    fn bind(&mut self, site: Site, name: &str, mut value: Expr) -> Expr {
        if value.size() > MAX_SUBSTITUTED || !value.is_plain() || self.facts.of(site).captured {
            return self.spill(name, value);
        }
        let waits = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Assign(var, _) if value.uses(var));
        if self.out.pending.iter().any(waits) {
            value = self.spill(name, value);
        }
        for var in value.read_vars() {
            self.watchers.entry(var).or_default().push(site);
            self.watched.push(var);
        }
        value
    }

    /// A sequence point for the `++` and `--` after the first `from`. `value` keeps its value.
    fn settle(&mut self, from: usize, value: &mut Operand) {
        if self.out.pending.len() > from {
            let position = self.out.stmts.len();
            self.out.stmts.extend(self.out.pending.drain(from..));
            self.protect(value, position);
        }
    }

    /// Makes `value` mean what it did before the statements from `position` on, and gives the
    /// number of statements that this puts before them.
    fn protect(&mut self, value: &mut Operand, position: usize) -> usize {
        if position == self.out.stmts.len() {
            return 0;
        }
        let later = self.out.stmts.split_off(position);
        let (mut assigned, mut stores) = (rustc_hash::FxHashSet::default(), false);
        for stmt in &later {
            stmt.visit(&mut |stmt| {
                self.work += 1;
                match stmt.kind {
                    StmtKind::Assign(var, _) => _ = assigned.insert(var),
                    StmtKind::Store(..)
                    | StmtKind::Fill { .. }
                    | StmtKind::Copy { .. }
                    | StmtKind::Call { .. } => stores = true,
                    _ => {}
                }
            });
        }
        for e in value.exprs_mut() {
            if (stores && !e.is_plain()) || e.read_vars().iter().any(|var| assigned.contains(var)) {
                *e = self.spill("t", e.clone());
            }
        }
        let added = self.out.stmts.len() - position;
        self.out.stmts.extend(later);
        added
    }

    /// Gives what `lower` emits as a list of its own.
    fn isolated<T>(
        &mut self,
        dead: bool,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Vec<Stmt>, T)> {
        let outer = (std::mem::take(&mut self.out), self.dead);
        self.dead |= dead;
        let result = lower(self);
        self.end_lives(0);
        self.dead = outer.1;
        let stmts = std::mem::replace(&mut self.out, outer.0).stmts;
        Ok((stmts, result?))
    }

    /// Runs `lower` outside any function. What it declares is global.
    fn at_file_scope(&mut self, lower: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let frame =
            Frame { scopes: vec![FxHashMap::default()], is_global: true, ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = self.isolated(false, lower);
        let declared = std::mem::replace(&mut self.frame, outer).scopes.pop();
        self.globals.extend(declared.into_iter().flatten());
        result.map(drop)
    }

    /// Runs `lower` in a block of its own.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (locals, watched) = (self.out.locals.len(), self.watched.len());
        self.frame.scopes.push(FxHashMap::default());
        self.blocks += 1;
        let result = lower(self)?;
        self.blocks -= 1;
        self.frame.scopes.pop();
        self.end_lives(locals);
        for var in self.watched.drain(watched..) {
            self.watchers.entry(var).or_default().pop();
        }
        Ok(result)
    }

    /// Wraps the statements so far in the lives of the local arrays after the first `kept`.
    fn end_lives(&mut self, kept: usize) {
        for (start, array, site) in self.out.locals.split_off(kept).into_iter().rev() {
            let body = self.out.stmts.split_off(start);
            let span = self.function.array(array).span;
            self.out.stmts.push(Stmt::new(StmtKind::Local { array, zeroed: true, body }, span));
            self.objects.remove(&site);
            self.live_locals -= 1;
        }
    }
}
