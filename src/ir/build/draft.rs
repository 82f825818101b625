//! The state behind a builder.
//!
//! A value read from a variable or an array keeps what it read, as in Rust. So each read is put in
//! a temporary. A use that comes before anything could change it takes the read itself instead, and
//! temporaries that nothing uses are dropped: ordinary code ends up with none.

use rustc_hash::FxHashMap;

use crate::ir::{
    Access, ArrayDecl, ArrayId, Expr, ExprKind, Formal, Function, Label, Span, Stmt, StmtKind,
    Storage, VarId, VerifyError, verify,
};

const MAX_NESTING: usize = 128;
/// A deeper or larger value is put in a variable.
const MAX_DEPTH: usize = 128;
const MAX_SIZE: usize = 1024;

/// A temporary, or a loop's counter.
struct Read {
    /// What may stand in its place.
    source: Option<Expr>,
    time: usize,
    /// Where in `blocks` it was made.
    depth: usize,
    used: bool,
}

#[derive(Default)]
struct Block {
    stmts: Vec<Stmt>,
    /// Each local array, with the first statement of its life.
    locals: Vec<(usize, ArrayId)>,
    opened: usize,
    /// When the innermost loop around it was opened.
    loop_opened: usize,
    nesting: usize,
}

pub(super) struct Draft {
    pub function: Function,
    /// What the handles stand for.
    pub values: Vec<Expr>,
    pub places: Vec<Access>,
    reads: FxHashMap<VarId, Read>,
    current: Block,
    /// The blocks around `current`.
    blocks: Vec<Block>,
    time: usize,
    stored_at: usize,
    assigned_at: FxHashMap<VarId, usize>,
    labels: u32,
    misuse: Option<VerifyError>,
}

impl Draft {
    pub fn new(name: &str) -> Draft {
        Draft {
            function: Function::empty(name),
            values: Vec::new(),
            places: Vec::new(),
            reads: FxHashMap::default(),
            current: Block::default(),
            blocks: Vec::new(),
            time: 0,
            stored_at: 0,
            assigned_at: FxHashMap::default(),
            labels: 0,
            misuse: None,
        }
    }

    pub fn finish(mut self) -> Result<Function, VerifyError> {
        let body = self.close();
        self.function.body = self.without_unused_reads(body);
        if self.function.has_pointed() {
            self.function.take_pointees();
        }
        self.misuse.map_or_else(|| verify(&self.function), Err)?;
        Ok(self.function)
    }

    pub fn refuse(&mut self, problem: &str) {
        self.misuse.get_or_insert_with(|| VerifyError::new(problem.into(), Span::default()));
    }

    fn tick(&mut self) -> usize {
        self.time += 1;
        self.time
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    fn deepen(&mut self) {
        self.current.nesting += 1;
        if self.current.nesting > MAX_NESTING {
            self.refuse(&format!("closures and local arrays nest more than {MAX_NESTING} deep"));
        }
    }

    pub fn open(&mut self, is_loop: bool) {
        let opened = self.tick();
        let loop_opened = if is_loop { opened } else { self.current.loop_opened };
        let inner =
            Block { opened, loop_opened, nesting: self.current.nesting, ..Block::default() };
        self.blocks.push(std::mem::replace(&mut self.current, inner));
        self.deepen();
    }

    pub fn close(&mut self) -> Vec<Stmt> {
        let Block { mut stmts, locals, .. } =
            std::mem::replace(&mut self.current, self.blocks.pop().unwrap_or_default());
        if self.misuse.is_some() {
            return Vec::new();
        }
        for (start, array) in locals.into_iter().rev() {
            let body = stmts.split_off(start);
            stmts.push(Stmt::new(StmtKind::Local { array, zeroed: true, body }, Span::default()));
        }
        stmts
    }

    pub fn without_unused_reads(&self, mut body: Vec<Stmt>) -> Vec<Stmt> {
        body.retain(|stmt| !matches!(stmt.kind, StmtKind::Assign(var, _) if self.reads.get(&var).is_some_and(|read| !read.used)));
        for inner in body.iter_mut().flat_map(Stmt::bodies_mut) {
            *inner = self.without_unused_reads(std::mem::take(inner));
        }
        body
    }

    pub fn declare(&mut self, declared: ArrayDecl) -> ArrayId {
        let array = self.function.add_array(declared);
        match self.function.array(array).storage {
            Storage::Argument => self.function.arguments.push(Formal::Array(array)),
            Storage::Local => {
                self.current.locals.push((self.current.stmts.len(), array));
                self.deepen();
            }
            Storage::Constant(_) | Storage::Pointed => {}
        }
        array
    }

    pub fn enter_counter(&mut self, counter: VarId) {
        self.note_read(counter, None);
    }

    fn note_read(&mut self, var: VarId, source: Option<Expr>) {
        let read = Read { source, time: self.tick(), depth: self.blocks.len(), used: false };
        self.reads.insert(var, read);
    }

    /// A temporary that holds what the resolved expression `e` gives now.
    fn temporary(&mut self, e: Expr, may_substitute: bool) -> Expr {
        let var = self.function.add_var("t", e.ty(), 1);
        self.note_read(var, may_substitute.then(|| e.clone()));
        self.current.stmts.push(Stmt::new(StmtKind::Assign(var, e), Span::default()));
        self.function.read(var)
    }

    /// The present value of a variable or a load.
    pub fn read(&mut self, e: &Expr) -> Expr {
        let e = self.resolve(e);
        let small = e.depth() <= MAX_DEPTH && e.size() <= MAX_SIZE;
        let volatile =
            e.any(&mut |node| matches!(node.kind(), ExprKind::Load(access) if access.volatile));
        let value = self.temporary(e, small && !volatile);
        // A volatile read happens even if its value is not used.
        if volatile { self.resolve(&value) } else { value }
    }

    /// `e`, or a temporary for it if it has grown too large.
    pub fn bounded(&mut self, e: Expr) -> Expr {
        if e.depth() <= MAX_DEPTH && e.size() <= MAX_SIZE {
            return e;
        }
        let e = self.resolve(&e);
        self.temporary(e, false)
    }

    /// An extent that keeps the value that `e` has now.
    pub fn fixed(&mut self, e: &Expr) -> Expr {
        let e = self.resolve(e);
        if e.is_plain() && e.read_vars().iter().all(|var| !self.assigned_at.contains_key(var)) {
            return e;
        }
        let value = self.temporary(e, false);
        self.resolve(&value)
    }

    /// `e` for use here and now, with each read that is still fresh in place of its temporary.
    pub fn resolve(&mut self, e: &Expr) -> Expr {
        e.rewrite(&mut |node| {
            let &ExprKind::Var(var) = node.kind() else {
                return None;
            };
            let read = self.reads.get(&var)?;
            let home = if read.depth == self.blocks.len() {
                Some(&self.current)
            } else {
                self.blocks.get(read.depth)
            };
            if home.is_none_or(|block| block.opened > read.time) {
                self.refuse("a value is used outside the closure that made it");
                return None;
            }
            let fresh = read.source.clone().filter(|source| {
                let unassigned =
                    |var| self.assigned_at.get(var).is_none_or(|&time| time < read.time);
                let unstored = source.is_plain() || self.stored_at < read.time;
                self.current.loop_opened < read.time
                    && unstored
                    && source.read_vars().iter().all(unassigned)
            });
            self.reads.get_mut(&var)?.used |= fresh.is_none();
            fresh
        })
    }

    /// Adds a statement whose expressions are resolved.
    pub fn emit(&mut self, kind: StmtKind) {
        let time = self.tick();
        match kind {
            StmtKind::Assign(var, _) => _ = self.assigned_at.insert(var, time),
            StmtKind::Store(..) | StmtKind::Fill { .. } | StmtKind::Copy { .. } => {
                self.stored_at = time
            }
            StmtKind::Call { result, .. } => {
                self.stored_at = time;
                self.assigned_at.extend(result.map(|var| (var, time)));
            }
            _ => {}
        }
        self.current.stmts.push(Stmt::new(kind, Span::default()));
    }

    pub fn resolve_and_emit(&mut self, kind: StmtKind) {
        let mut stmt = Stmt::new(kind, Span::default());
        stmt.map_exprs(|e| self.resolve(e));
        self.emit(stmt.kind);
    }
}
