//! The polyhedral model of one region: statements, their domains and times, and what they touch.

use crate::ir::{
    Access, ArrayId, BinaryOp, Expr, ExprKind, Span, Stmt, StmtKind, Type, VarId, typed_index,
};
use crate::presburger::{Aff, Budget, Constraint, Map, Params, Result, Set, Space, Tuple};

typed_index! {
    /// An entry of `Scop::statements`.
    StmtId;
    /// An entry of `Scop::arrays`.
    MemoryId;
    /// An entry of `Scop::loops`.
    LoopId;
}

/// Array ids from here on are placeholders for a statement's accesses.
const SLOT: u32 = 1 << 30;

/// A static control part: a region whose loops and branches are affine.
#[derive(Clone, Debug)]
pub(crate) struct Scop {
    pub params: Params,
    /// The `I64` value of each parameter, valid throughout the region's new code.
    pub param_values: Vec<Expr>,
    /// `{ : }`, one conjunction that holds whenever the run-time check passes.
    pub context: Set,
    pub statements: Vec<Statement>,
    pub arrays: Vec<Array>,
    pub loops: Vec<SourceLoop>,
    pub span: Span,
}

/// A loop as the user wrote it.
#[derive(Clone, Debug)]
pub(crate) struct SourceLoop {
    /// Its counter's name.
    pub name: String,
    pub span: Span,
}

/// One assignment, or a black box, with every instance of it that runs.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    /// `{ S<k>[..] }`. Dimensions count upwards in steps of 1: a downward loop is negated.
    pub domain: Set,
    /// The `I64` variable that stands for each dimension in `body`.
    pub iterators: Vec<VarId>,
    /// The source loop of each dimension.
    pub loops: Vec<LoopId>,
    /// Its time, compared lexicographically. At first `[b0, i0, b1, i1, ..]`, padded with zeros.
    pub schedule: Vec<Aff>,
    /// Access `k`, if it has an `index`, appears here as `Statement::slot(k)`. Any variable that
    /// the body assigns is private to one instance.
    pub body: Vec<Stmt>,
    /// Reads from left to right, then the write.
    pub accesses: Vec<MemoryAccess>,
    pub reduction: Option<Reduction>,
    /// It calls the host to write arrays, so it is never repeated, dropped or run on other threads.
    pub pinned: bool,
    /// The instance of the source that each instance stands for; a copy of data has none.
    pub origin: Option<Origin>,
    pub span: Span,
}

/// `{ Statement[x] -> SourceStatement[dims(x)] }`.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub statement: StmtId,
    pub dims: Vec<Aff>,
}

/// Marks a body that is the one store `x = x op e`, in exactly that form, where `e` does not read
/// the array of `x` through the same subscripts. Other reads of that array are ordinary accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reduction {
    /// `Add` for `x - e` too.
    pub op: BinaryOp,
    /// Whether the terms may enter in any order. A float minimum or maximum that allows it has `x`
    /// on the right, or is a call of `fmin` or `fmax`.
    pub reorderable: bool,
    /// The two accesses to `x`.
    pub read: usize,
    pub write: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessKind {
    Read,
    MustWrite,
    MayWrite,
}

/// The least and the greatest value of a subscript, where known.
pub(crate) type SubscriptRange = (Option<Aff>, Option<Aff>);

/// One read or write. All its `Aff`s are over the parameters and the statement's dimensions.
#[derive(Clone, Debug)]
pub(crate) struct MemoryAccess {
    pub kind: AccessKind,
    pub array: MemoryId,
    /// The latest subscripts. Without them the body names the array itself, whose layout must
    /// then stay.
    pub index: Option<Vec<Aff>>,
    /// Without an `index`: bounds for each subscript, or nothing for the whole array.
    pub ranges: Vec<SubscriptRange>,
    /// Without an `index`, a guess at how it moves: a row that data choose, which changes with any
    /// dimension in it, and a column.
    pub likely: Option<[Aff; 2]>,
    /// Some instances skip it and would be out of bounds if they did not: never hoist or pack it.
    pub guarded: bool,
    /// `array` and `index` as the source has them.
    pub original: (MemoryId, Option<Vec<Aff>>),
}

/// An array or a scalar that statements touch.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub name: String,
    pub element: Type,
    /// Over the parameters. A scalar has none. Only the first may be unknown, except in a view
    /// that is only read.
    pub extents: Vec<Option<Aff>>,
    pub home: Home,
    /// Present when the subscripts were recovered from offsets into its home. If the region
    /// only reads the array, they may then exceed the extents and name one element in two ways.
    pub view: Option<View>,
    /// Whether its contents matter after the region.
    pub visible_after: bool,
}

/// Element `[s0, s1, ..]` lies at offset `origin + s0 * strides[0] + ..`, all in `I64`.
#[derive(Clone, Debug)]
pub(crate) struct View {
    pub origin: Expr,
    pub strides: Vec<Expr>,
}

/// Where an array of the model lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Array(ArrayId),
    /// A scalar that the region assigns.
    Var(VarId),
    /// Made by the optimiser or an import, and declared when loops are generated.
    New,
}

impl Array {
    /// A new array that nothing outside the region sees.
    pub fn temporary(name: impl Into<String>, element: Type, extents: Vec<Aff>) -> Array {
        Array {
            name: name.into(),
            element,
            extents: extents.into_iter().map(Some).collect(),
            home: Home::New,
            view: None,
            visible_after: false,
        }
    }

    /// Whether it lives in a variable of the function.
    pub fn is_variable(&self) -> bool {
        self.extents.is_empty() && !matches!(self.home, Home::Array(_))
    }

    /// Whether it has so few elements, known now, that it may be one iteration's working space.
    pub fn is_small(&self) -> bool {
        let count = self.extents.iter().try_fold(1i64, |count, extent| {
            count.checked_mul(extent.as_ref()?.as_constant()?.to_i64().ok()?)
        });
        count.is_some_and(|count| count <= 1024)
    }

    pub fn tuple(&self) -> Tuple {
        Tuple::named(&self.name, self.extents.len())
    }
}

impl MemoryAccess {
    /// An access to exactly one element.
    pub fn exact(kind: AccessKind, array: MemoryId, index: Vec<Aff>) -> MemoryAccess {
        MemoryAccess {
            kind,
            array,
            original: (array, Some(index.clone())),
            index: Some(index),
            ranges: Vec::new(),
            likely: None,
            guarded: false,
        }
    }

    pub fn is_write(&self) -> bool {
        self.kind != AccessKind::Read
    }

    /// Whether it differs from the source's.
    pub fn is_changed(&self) -> bool {
        (self.array, &self.index) != (self.original.0, &self.original.1)
    }

    /// `{ Statement[] -> Element[] }`, on the statement's domain.
    pub fn latest_relation(&self, scop: &Scop, of: &Statement, budget: &Budget) -> Result<Map> {
        self.relation(scop.array(self.array), &self.index, of, budget)
    }

    /// The same as the source has it.
    pub fn original_relation(&self, scop: &Scop, of: &Statement, budget: &Budget) -> Result<Map> {
        self.relation(scop.array(self.original.0), &self.original.1, of, budget)
    }

    fn relation(
        &self,
        array: &Array,
        index: &Option<Vec<Aff>>,
        of: &Statement,
        budget: &Budget,
    ) -> Result<Map> {
        let params = of.domain.parameters().clone();
        let space = Space::map(params, of.domain.tuple().clone(), array.tuple());
        let map = match index {
            Some(index) => Map::from_affs(space, index)?,
            None => {
                let mut bounds = Vec::new();
                for (k, (least, greatest)) in self.ranges.iter().enumerate() {
                    let subscript = Aff::dim(of.depth() + k);
                    bounds.extend(least.clone().map(|b| Constraint::ge(subscript.clone(), b)));
                    bounds.extend(greatest.clone().map(|b| Constraint::le(subscript, b)));
                }
                Map::from_constraints(space, &bounds)?
            }
        };
        map.intersect_domain(&of.domain, budget)
    }

    /// Replaces each dimension `k` of the statement by `dims[k]`, in the original subscripts too.
    pub fn compose(&mut self, dims: &[Aff]) {
        let subscripts = self.index.iter_mut().chain(&mut self.original.1).flatten();
        let bounds = self.ranges.iter_mut();
        let bounds = bounds.flat_map(|(least, greatest)| least.iter_mut().chain(greatest));
        for aff in subscripts.chain(bounds).chain(self.likely.iter_mut().flatten()) {
            *aff = aff.compose(dims);
        }
    }
}

impl Statement {
    /// The placeholder for access `k` in a `Load` or a `Store`.
    pub fn slot(k: usize) -> Access {
        Access::proved(ArrayId(SLOT + k as u32), Vec::new())
    }

    /// The number of the access that a placeholder stands for.
    pub fn slot_of(access: &Access) -> Option<usize> {
        access.array.0.checked_sub(SLOT).map(|k| k as usize)
    }

    /// The expression that reads through access `k`.
    pub fn load(k: usize, element: Type) -> Expr {
        Expr::new(element, 1, ExprKind::Load(Statement::slot(k)))
    }

    /// The number of its dimensions.
    pub fn depth(&self) -> usize {
        self.iterators.len()
    }

    /// The write and the value, if the body is one store to a placeholder.
    pub fn assignment(&self) -> Option<(usize, &Expr)> {
        match self.body.as_slice() {
            [only] => match &only.kind {
                StmtKind::Store(to, value) => Some((Statement::slot_of(to)?, value)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether it is a black box with a loop inside.
    pub fn has_loop(&self) -> bool {
        self.body.iter().any(Stmt::has_loop)
    }

    /// Whether it may fail in spite of the run-time check, so that no instance may be dropped.
    pub fn may_trap(&self) -> bool {
        let mut traps = |node: &Expr| {
            node.traps_here()
                && match node.kind() {
                    ExprKind::Binary(_, _, divisor) => {
                        node.ty().bytes() == 8
                            || self.assignment().is_none()
                            || crate::ir::analysis::has_load(divisor)
                    }
                    _ => true,
                }
        };
        crate::ir::analysis::any_stmt(&self.body, &mut |stmt| {
            let mut found = matches!(&stmt.kind, StmtKind::Store(to, _) if to.checked);
            stmt.for_each_expr(|e| found |= e.any(&mut traps));
            found
        })
    }

    /// The statement `to = from`.
    pub fn copy(
        domain: Set,
        (iterators, loops): (Vec<VarId>, Vec<LoopId>),
        schedule: Vec<Aff>,
        to: (MemoryId, Vec<Aff>),
        from: (MemoryId, Vec<Aff>),
        element: Type,
        span: Span,
    ) -> Statement {
        let store = StmtKind::Store(Statement::slot(1), Statement::load(0, element));
        Statement {
            domain,
            iterators,
            loops,
            schedule,
            body: vec![Stmt::new(store, span)],
            accesses: vec![
                MemoryAccess::exact(AccessKind::Read, from.0, from.1),
                MemoryAccess::exact(AccessKind::MustWrite, to.0, to.1),
            ],
            reduction: None,
            pinned: false,
            origin: None,
            span,
        }
    }

    fn rename(&mut self, number: usize) {
        let tuple = self.domain.tuple().with_name(&format!("S{number}"));
        // The length of the tuple is unchanged, which is all that can fail.
        if let Ok(domain) = self.domain.with_tuple(tuple) {
            self.domain = domain;
        }
    }
}

impl Scop {
    pub fn statement(&self, id: StmtId) -> &Statement {
        &self.statements[id.index()]
    }

    pub fn array(&self, id: MemoryId) -> &Array {
        &self.arrays[id.index()]
    }

    /// Appends a statement and names its tuple after its position.
    pub fn add_statement(&mut self, mut statement: Statement) -> StmtId {
        statement.rename(self.statements.len());
        self.statements.push(statement);
        StmtId(self.statements.len() as u32 - 1)
    }

    /// Keeps the statements that `keep` accepts, and numbers them afresh.
    pub fn retain_statements(&mut self, mut keep: impl FnMut(StmtId, &Statement) -> bool) {
        for (k, statement) in std::mem::take(&mut self.statements).into_iter().enumerate() {
            if keep(StmtId(k as u32), &statement) {
                self.add_statement(statement);
            }
        }
    }

    /// Appends an array, with a suffix on its name if another has that name.
    pub fn add_array(&mut self, mut array: Array) -> MemoryId {
        array.name =
            unique_name(&array.name, |name| self.arrays.iter().any(|other| other.name == name));
        self.arrays.push(array);
        MemoryId(self.arrays.len() as u32 - 1)
    }
}

/// `name` as an identifier of isl's notation, with a number appended while it is taken.
pub(super) fn unique_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut stem = name.replace(|c| !is_plain(c), "_");
    if !stem.starts_with(|c: char| is_plain(c) && !c.is_ascii_digit()) {
        stem.insert(0, '_');
    }
    if crate::presburger::is_keyword(&stem) {
        stem.push('_');
    }
    let mut candidate = stem.clone();
    let mut number = 0;
    while is_taken(&candidate) {
        number += 1;
        candidate = format!("{stem}_{number}");
    }
    candidate
}
