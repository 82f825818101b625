//! Turns accesses through addresses into accesses to arrays, in the copy that is modelled.
//!
//! In `t->q[i]` the address never changes, so `t->q` is a *view*: an array that starts there. In
//! `a[i][j]` it comes from a table; if the rows are evenly spaced, `a` is a view with two extents.
//! Code before the run-time check reads the addresses, and the check sees to it that no store of
//! the region reaches the memory that they were read from.
//!
//! That code must read only what the loops as written would. So it is a *slice* of them: the loops
//! and tests around one access, without the loops whose counters it does not need.

mod inspect;

use rustc_hash::FxHashMap;

use super::check::Test;
use super::normalize::ends_in_jump;
use super::refusal::{Cause, Refusal};
use super::usage;
use crate::ir::analysis::{VarSet, changed, is_lazy, visit_all};
use crate::ir::{
    Access, ArrayDecl, ArrayId, BinaryOp, Expr, ExprKind, Function, Overflow, Span, Stmt, StmtKind,
    Storage, Type, UnaryOp, VarId,
};

/// No region has more views, or more different places where it reads their addresses.
const MOST_VIEWS: usize = 48;
const MOST_PLACES: usize = 256;

/// The views of a region, each after those that its address is read from.
#[derive(Clone, Debug, Default)]
pub struct Views {
    all: Vec<View>,
    /// What must hold for the addresses to be those of the source.
    pub tests: Vec<Test>,
    /// The memory that was read early: a name, its first byte and the one after its last.
    pub sources: Vec<(String, [Expr; 2])>,
    /// The views whose addresses may mean nothing until the tests have passed.
    pub guessed: Vec<ArrayId>,
    /// How far into a view that is not null a constant subscript is sure to be valid.
    pub sure_bytes: Vec<(ArrayId, i64)>,
}

#[derive(Clone, Debug)]
struct View {
    array: ArrayId,
    /// Finds the address.
    before: Vec<Stmt>,
    address: Expr,
    /// With rows: that the first and the last one start inside the view.
    holds_rows: Option<Expr>,
}

impl Views {
    /// Makes sure that all the memory of each view that `is_tested` lies inside it. A subscript is tested
    /// against the view, and the source's pointer may also reach what lies before it, or rows elsewhere.
    pub fn confine(&mut self, function: &mut Function, is_tested: impl Fn(ArrayId) -> bool) {
        let length = |array| Expr::new(Type::I64, 1, ExprKind::Length(array));
        for View { array, address, holds_rows, .. } in
            self.all.clone().into_iter().filter(|view| is_tested(view.array))
        {
            let declared = ArrayDecl { inner: Vec::new(), ..function.array(array).clone() };
            let failure = format!(
                "data choose subscripts of `{}`, which does not start its own block of memory",
                declared.name
            );
            let size = Expr::int(declared.element.bytes() as i64);
            let address = Expr::binary(BinaryOp::Sub(Overflow::Wraps), address, size);
            let earlier = function.add_array(declared);
            self.all.push(View { array: earlier, before: Vec::new(), address, holds_rows: None });
            let starts_block = length(earlier).at_most(&length(array));
            self.tests
                .push(Test::new(Expr::all([starts_block].into_iter().chain(holds_rows)), failure));
        }
    }

    /// `code` where the views exist.
    pub fn around(&self, mut code: Vec<Stmt>, span: Span) -> Vec<Stmt> {
        for View { array, before, address, .. } in self.all.iter().rev().cloned() {
            let view = Stmt::new(StmtKind::View { array, address, body: code }, span);
            code = before.into_iter().chain([view]).collect();
        }
        code
    }

    pub fn address(&self, array: ArrayId) -> Option<&Expr> {
        self.all.iter().find(|view| view.array == array).map(|view| &view.address)
    }

    /// Whether `e` is the distance between the rows of some view.
    pub fn is_pitch(&self, function: &Function, e: &Expr) -> bool {
        self.all.iter().any(|view| function.array(view.array).inner.contains(e))
    }

    /// Whether some view assumes evenly spaced rows.
    pub fn have_rows(&self, function: &Function) -> bool {
        self.all.iter().any(|view| function.array(view.array).rank() > 1)
    }
}

/// What lies around an access.
#[derive(Clone, PartialEq)]
enum Frame {
    /// The counter starts at `first`, and moves by `step` while `test` holds.
    Loop {
        counter: VarId,
        first: Expr,
        test: Expr,
        step: i64,
    },
    Guard(Expr),
    /// Whether the access runs cannot be told in advance.
    Unknown,
}

/// Where an address comes from.
#[derive(Clone, PartialEq)]
enum Origin {
    Fixed(Expr),
    /// Element `row * pitch + column` of a table.
    Rows {
        table: ArrayId,
        pitch: i64,
        column: i64,
    },
}

struct Found {
    origin: Origin,
    array: ArrayId,
    /// What lies around each access, and its row if it has one.
    places: Vec<(Vec<Frame>, Expr)>,
    first_use: Refusal,
    /// Whether a value in it has been taken to stay as it is.
    is_relied_on: std::cell::Cell<bool>,
}

struct Finder<'a> {
    function: &'a mut Function,
    allows_rows: bool,
    assigned: VarSet,
    stored: Vec<ArrayId>,
    path: Vec<Frame>,
    /// The values of variables here, over the counters around and what the region leaves alone.
    values: FxHashMap<VarId, Expr>,
    found: Vec<Found>,
    span: Span,
    item: usize,
}

/// Rewrites normalised statements, of which `parts[k]` came from the region's `k`th.
/// The `private` arrays may not exist yet where addresses are read.
pub fn find_views(
    function: &mut Function,
    parts: &mut [Vec<Stmt>],
    (live_after, private): (&VarSet, &[ArrayId]),
    allows_rows: bool,
) -> Result<Views, Refusal> {
    if !function.has_pointed() && !function.interface.is_linked {
        return Ok(Views::default());
    }
    let (mut assigned, mut stored) = (VarSet::default(), private.to_vec());
    for part in parts.iter() {
        assigned.add_all(&changed(part));
        visit_all(part, |stmt| match &stmt.kind {
            StmtKind::Local { array, .. } => stored.push(*array),
            _ => usage::for_each_target(stmt, |to| stored.push(to.array)),
        });
    }
    let mut finder = Finder {
        function,
        allows_rows,
        assigned,
        stored,
        path: Vec::new(),
        values: FxHashMap::default(),
        found: Vec::new(),
        span: Span::default(),
        item: 0,
    };
    for (item, part) in parts.iter_mut().enumerate() {
        finder.item = item;
        finder.list(part)?;
    }
    let mut views = Views::default();
    for found in std::mem::take(&mut finder.found) {
        finder.inspect(found, &mut views)?;
    }
    if !views.all.is_empty() {
        drop_unread_addresses(function, parts, live_after);
    }
    Ok(views)
}

/// A row's address in a variable would be a statement of the model, between the loops.
fn drop_unread_addresses(function: &Function, parts: &mut [Vec<Stmt>], live_after: &VarSet) {
    let mut read = live_after.clone();
    for part in parts.iter() {
        visit_all(part, |stmt| {
            usage::for_each_evaluated(function, stmt, |e| read.extend(e.read_vars()))
        });
    }
    let is_unread = |stmt: &Stmt| {
        matches!(&stmt.kind, StmtKind::Assign(var, value)
            if !read.contains(*var) && value.ty() == Type::I64 && loaded(value).is_some_and(|from| !from.volatile))
    };
    for part in parts {
        part.retain(|stmt| !is_unread(stmt));
        for stmt in part {
            stmt.visit_mut(&mut |stmt| {
                stmt.bodies_mut().for_each(|body| body.retain(|own| !is_unread(own)))
            });
        }
    }
}

/// The access whose 64 bits `e` is.
fn loaded(e: &Expr) -> Option<&Access> {
    match e.kind() {
        _ if e.ty().bytes() != 8 => None,
        ExprKind::Cast(inner) if inner.ty().is_integer() => loaded(inner),
        ExprKind::Bitcast(inner) => loaded(inner),
        ExprKind::Load(access) => Some(access),
        _ => None,
    }
}

fn reads(e: &Expr, test: &dyn Fn(ArrayId) -> bool) -> bool {
    e.any(&mut |node| matches!(node.kind(), ExprKind::Load(from) if test(from.array)))
}

/// An offset as `row * pitch + column`, where the table may hold more than addresses.
fn as_row(offset: &Expr) -> (Expr, i64, i64) {
    let scaled = |e: &Expr| match e.kind() {
        ExprKind::Binary(BinaryOp::Mul(_), row, pitch) => {
            Some((row.clone(), pitch.as_int().filter(|pitch| (2..1 << 16).contains(pitch))?))
        }
        _ => None,
    };
    match offset.kind() {
        ExprKind::Binary(BinaryOp::Add(_), start, column)
            if let (Some((row, pitch)), Some(column)) = (scaled(start), column.as_int()) =>
        {
            (row, pitch, column)
        }
        _ => scaled(offset).map_or((offset.clone(), 1, 0), |(row, pitch)| (row, pitch, 0)),
    }
}

/// Whether a statement may jump out of itself.
fn may_leave(stmt: &Stmt) -> bool {
    stmt.contains(&|kind| match kind {
        StmtKind::Exit(to) => {
            !stmt.contains(&|kind| matches!(kind, StmtKind::Block(own, _) if own == to))
        }
        _ => matches!(kind, StmtKind::Return(_)),
    })
}

impl Finder<'_> {
    fn is_counter(&self, var: VarId) -> bool {
        self.path
            .iter()
            .any(|frame| matches!(frame, Frame::Loop { counter, .. } if *counter == var))
    }

    /// `e` over the counters around and what the region leaves alone, if it can be written so.
    fn steady(&self, e: &Expr) -> Option<Expr> {
        let e = e.with_values(&|var| self.values.get(&var).cloned());
        let changes = e.size() > 256
            || e.any(&mut |node| match node.kind() {
                ExprKind::Var(var) => self.assigned.contains(*var) && !self.is_counter(*var),
                ExprKind::Load(from) => from.volatile || self.stored.contains(&from.array),
                ExprKind::Address(array) => self.stored.contains(array) && self.is_inside(*array),
                _ => node.traps_here(),
            });
        for found in
            self.found.iter().filter(|found| !changes && reads(&e, &|array| array == found.array))
        {
            found.is_relied_on.set(true);
        }
        (!changes).then_some(e)
    }

    /// Whether a local array that the region stores to may also begin its life there.
    fn is_inside(&self, array: ArrayId) -> bool {
        self.path.iter().any(|frame| *frame == Frame::Guard(Expr::is_given(array)))
    }

    fn within<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.path.len();
        self.path.push(frame);
        let result = work(self);
        self.path.truncate(depth);
        result
    }

    /// The frames in which `test` holds, and in which it does not.
    fn sides(&self, test: &Expr) -> [Frame; 2] {
        let guards = |test: Expr| [test.clone(), Expr::unary(UnaryOp::Not, test)].map(Frame::Guard);
        self.steady(test).map_or([Frame::Unknown, Frame::Unknown], guards)
    }

    fn forget(&mut self, stmt: &Stmt) {
        for var in changed(std::slice::from_ref(stmt)).iter() {
            self.values.remove(&var);
        }
    }

    fn list(&mut self, stmts: &mut [Stmt]) -> Result<(), Refusal> {
        for stmt in stmts {
            self.span = stmt.span;
            self.statement(stmt)?;
            match &stmt.kind {
                _ if !may_leave(stmt) => {}
                StmtKind::If(test, then, otherwise)
                    if otherwise.is_empty()
                        && ends_in_jump(then)
                        && !then.iter().any(Stmt::has_loop) =>
                {
                    let [_, stays] = self.sides(test);
                    // A test that depends on a counter also ends the iterations after its own.
                    let is_fixed = matches!(&stays, Frame::Guard(test) if self.is_fixed(test));
                    self.path.push(if is_fixed { stays } else { Frame::Unknown });
                }
                _ => self.path.push(Frame::Unknown),
            }
        }
        Ok(())
    }

    fn is_fixed(&self, steady: &Expr) -> bool {
        steady.read_vars().iter().all(|var| !self.assigned.contains(*var))
    }

    fn statement(&mut self, stmt: &mut Stmt) -> Result<(), Refusal> {
        if matches!(stmt.kind, StmtKind::While(..)) {
            return self.repetition(stmt);
        }
        let mut failure = None;
        stmt.map_exprs(|e| {
            self.expr(e).unwrap_or_else(|refusal| {
                failure = Some(refusal);
                e.clone()
            })
        });
        failure.map_or(Ok(()), Err)?;
        match &mut stmt.kind {
            StmtKind::Assign(var, value) => {
                match self.steady(value).filter(|_| !value.ty().is_float()) {
                    Some(value) => self.values.insert(*var, value),
                    None => self.values.remove(var),
                };
                return Ok(());
            }
            StmtKind::Store(to, _) | StmtKind::Fill { to, .. } => *to = self.target(to)?,
            StmtKind::Copy { to, from, .. } => {
                (*to, *from) = (self.target(to)?, self.access(from)?)
            }
            StmtKind::If(test, then, otherwise) => {
                for (frame, body) in self.sides(test).into_iter().zip([then, otherwise]) {
                    let values = self.values.clone();
                    self.within(frame, |this| this.list(body))?;
                    self.values = values;
                }
            }
            StmtKind::Local { array, body, .. } => {
                self.within(Frame::Guard(Expr::is_given(*array)), |this| this.list(body))?;
            }
            StmtKind::Block(_, body) => {
                self.within(Frame::Guard(Expr::bool(true)), |this| this.list(body))?
            }
            _ => {}
        }
        self.forget(stmt);
        Ok(())
    }

    fn repetition(&mut self, stmt: &mut Stmt) -> Result<(), Refusal> {
        let counted = self.counter(stmt);
        self.forget(stmt);
        let StmtKind::While(test, body) = &mut stmt.kind else { return Ok(()) };
        // The test runs at least once, so an address that is fixed is sure to be read.
        *test = self.expr(test)?;
        let frame = counted.and_then(|(counter, first, step)| {
            let open = Frame::Loop { counter, first: first.clone(), test: Expr::bool(true), step };
            Some(Frame::Loop {
                counter,
                first,
                test: self.within(open, |this| this.steady(test))?,
                step,
            })
        });
        self.within(frame.unwrap_or(Frame::Unknown), |this| this.list(body))?;
        self.forget(stmt);
        Ok(())
    }

    /// The variable that only the last statement of a loop moves, with its first value and step.
    fn counter(&self, repeated: &Stmt) -> Option<(VarId, Expr, i64)> {
        let (last, rest) = repeated.bodies().next()?.split_last()?;
        let StmtKind::Assign(counter, next) = &last.kind else { return None };
        let ExprKind::Binary(op, old, step) = next.kind() else { return None };
        let step = match op {
            BinaryOp::Add(_) => step.as_int()?,
            BinaryOp::Sub(_) => step.as_int()?.checked_neg()?,
            _ => return None,
        };
        let is_counted = *old == self.function.read(*counter)
            && !changed(rest).contains(*counter)
            && !may_leave(repeated);
        Some((
            *counter,
            self.values.get(counter).filter(|_| is_counted && step != 0)?.clone(),
            step,
        ))
    }

    fn expr(&mut self, e: &Expr) -> Result<Expr, Refusal> {
        if !reads(e, &|array| self.function.is_pointed(array) || self.is_descriptor(array)) {
            return Ok(e.clone());
        }
        let (mut failure, mut frames) = (None, Vec::new());
        let new = e.map_operands(|operand| {
            let new = match frames.pop() {
                Some(frame) => self.within(frame, |this| this.expr(operand)),
                None => self.expr(operand).inspect(|first| {
                    if is_lazy(e) {
                        let [holds, fails] = self.sides(first);
                        frames = match e.kind() {
                            ExprKind::Binary(BinaryOp::Or, ..) => vec![fails],
                            _ => vec![fails, holds],
                        };
                    }
                }),
            };
            new.unwrap_or_else(|refusal| {
                failure = Some(refusal);
                operand.clone()
            })
        });
        match (failure, new.kind()) {
            (Some(refusal), _) => Err(refusal),
            (None, ExprKind::Load(from)) => self.access(from).map(|from| self.function.load(from)),
            (None, _) => Ok(new),
        }
    }

    /// Under another name, a view may already have been taken for one that nothing changes.
    fn target(&mut self, to: &Access) -> Result<Access, Refusal> {
        let to = self.access(to)?;
        match self
            .found
            .iter()
            .find(|own| own.array == to.array && !self.stored.contains(&to.array))
        {
            Some(found) if found.is_relied_on.get() => Err(found.first_use.clone()),
            _ => {
                self.stored.push(to.array);
                Ok(to)
            }
        }
    }

    /// Whether it is a structure from C, whose integers the check may want before it knows that they exist.
    fn is_descriptor(&self, array: ArrayId) -> bool {
        self.function.lacks_length(array)
            && self.function.record_bytes(array) > 0
            && self.function.array(array).element.is_integer()
            && !self.stored.contains(&array)
    }

    /// The same element in a view. The subscripts have been rewritten.
    fn access(&mut self, access: &Access) -> Result<Access, Refusal> {
        let (function, array) = (&*self.function, access.array);
        let is_member =
            self.is_descriptor(array) && function.lies_within(access, function.record_bytes(array));
        if !is_member && !function.is_pointed(array) {
            return Ok(access.clone());
        }
        let pointed = function.array(array).clone();
        let refusal = Refusal {
            cause: Cause::ChangingPointer(pointed.name.clone()),
            span: self.span,
            item: self.item,
        };
        let (address, column) = match is_member {
            true => (Expr::new(Type::I64, 1, ExprKind::Address(array)), function.offset(access)),
            false => (access.index[0].clone(), access.index[1].clone()),
        };
        let Some((origin, row)) = self.steady(&address).and_then(|address| self.origin(address))
        else {
            return Err(refusal);
        };
        let has_rows = matches!(origin, Origin::Rows { .. });
        let is_same = |own: &Found| {
            own.origin == origin && self.function.array(own.array).element == pointed.element
        };
        let at = self.found.iter().position(is_same).unwrap_or_else(|| {
            let pitch = has_rows.then(|| {
                Expr::counter(self.function.add_var(
                    format!("{}_pitch", pointed.name),
                    Type::I64,
                    1,
                ))
            });
            let view = ArrayDecl {
                inner: pitch.into_iter().collect(),
                storage: Storage::Argument,
                ..pointed
            };
            let array = self.function.add_array(view);
            self.found.push(Found {
                origin,
                array,
                places: Vec::new(),
                first_use: refusal.clone(),
                is_relied_on: false.into(),
            });
            self.stored.extend(self.stored.contains(&access.array).then_some(array));
            self.found.len() - 1
        });
        let found = &mut self.found[at];
        // The views after this one do not exist yet where its address is read.
        let is_late = |e: &Expr| reads(e, &|array| array >= found.array);
        let known = |frame: &Frame| match frame {
            Frame::Loop { first, test, .. } if is_late(first) || is_late(test) => Frame::Unknown,
            Frame::Guard(test) if is_late(test) => Frame::Unknown,
            _ => frame.clone(),
        };
        let place = (self.path.iter().map(known).collect(), row.clone());
        found.places.extend((!found.places.contains(&place)).then_some(place));
        if at >= MOST_VIEWS || found.places.len() > MOST_PLACES {
            return Err(Refusal { cause: Cause::TooManyValues, ..refusal });
        }
        let index = has_rows.then_some(row).into_iter().chain([column]).collect();
        Ok(Access { array: found.array, index, ..access.clone() })
    }

    fn origin(&self, address: Expr) -> Option<(Origin, Expr)> {
        if self.is_fixed(&address) {
            return Some((Origin::Fixed(address), Expr::int(0)));
        }
        let entry = loaded(&address).filter(|_| self.allows_rows)?;
        let mut inner = self.function.array(entry.array).inner.iter();
        if !inner.all(|extent| extent.as_int().is_some()) || !entry.index.iter().all(Expr::is_plain)
        {
            return None;
        }
        let (row, pitch, column) = as_row(&self.function.offset(entry));
        Some((Origin::Rows { table: entry.array, pitch, column }, row))
    }
}
