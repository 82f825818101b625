//! The code that reads a region's addresses before its run-time check.

use super::{Finder, Found, Frame, Origin, View, Views};
use crate::ir::analysis::{map_all, visit_nodes};
use crate::ir::{
    Access, ArrayDecl, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, Function, Overflow, Stmt,
    StmtKind, Storage, Type, VarId, eval,
};
use crate::scop::check::Test;
use crate::scop::normalize::counted_loop;
use crate::scop::refusal::Refusal;

/// The length of rows of which only one is used.
const LONE_ROW: i64 = 1 << 32;
const FAR: i64 = 1 << 48;

fn wrapping(op: fn(Overflow) -> BinaryOp, a: &Expr, b: &Expr) -> Expr {
    Expr::binary(op(Overflow::Wraps), a.clone(), b.clone())
}

impl Finder<'_> {
    fn stmt(&self, kind: StmtKind) -> Stmt {
        Stmt::new(kind, self.span)
    }

    fn variable(&mut self, name: &str, value: Expr, code: &mut Vec<Stmt>) -> VarId {
        let var = self.function.add_var(name, value.ty(), 1);
        code.push(self.stmt(StmtKind::Assign(var, value)));
        var
    }

    /// `e` with zero for any element that is out of bounds. The source fails there, later.
    fn harmless(&self, e: &Expr) -> Expr {
        let e = e.map_operands(|operand| self.harmless(operand));
        let ExprKind::Load(from) = e.kind() else { return e };
        self.function.element_or_zero(from.array, self.function.offset(from))
    }

    /// Whether reading it can do no harm even if the source would not: it reads only arrays with
    /// lengths, and elements of views that are sure to exist.
    fn may_run_early(&self, e: &Expr, views: &Views) -> bool {
        let is_sure = |from: &Access| {
            let mut sure = views.sure_bytes.iter();
            sure.any(|&(view, bytes)| view == from.array && self.function.lies_within(from, bytes))
        };
        !e.any(&mut |node| {
            matches!(node.kind(), ExprKind::Load(from) if self.function.lacks_length(from.array) && !is_sure(from))
        })
    }

    /// If the address is that of a member of an argument, the bytes from there to its structure's end.
    fn rest_of_record(&self, address: &Expr) -> Option<i64> {
        let mut bases = Vec::new();
        let distance = address.rewrite(&mut |node| {
            let ExprKind::Address(array) = node.kind() else { return None };
            bases.push(*array);
            Some(Expr::int(0))
        });
        let (&[base], distance) = (&bases[..], eval::expr(&distance, &|_| None)?.bits() as i64)
        else {
            return None;
        };
        let bytes = self.function.record_bytes(base);
        (0..bytes).contains(&distance).then(|| bytes - distance)
    }

    /// Runs `leaf` of `value` at least where `value` is least and greatest, and only where the
    /// source gets to the end of `path`.
    fn slice(
        &mut self,
        path: &[Frame],
        value: &Expr,
        leaf: &dyn Fn(Expr) -> Vec<StmtKind>,
    ) -> Vec<Stmt> {
        let make = |this: &Self, value: &Expr| {
            Vec::from_iter(leaf(value.clone()).into_iter().map(|kind| this.stmt(kind)))
        };
        let (mut code, mut is_only_leaf) = (make(self, value), true);
        let replace = |code: &mut [Stmt], var: VarId, by: &Expr| {
            map_all(code, |e| e.with_values(&|own| (own == var).then(|| by.clone())));
        };
        for frame in path.iter().rev() {
            let (counter, first, test, step) = match frame {
                Frame::Loop { counter, first, test, step } => (*counter, first, test, *step),
                Frame::Guard(test) if !is_life(self.function, test) => {
                    is_only_leaf &= self.is_fixed(test);
                    code = vec![self.stmt(StmtKind::If(test.clone(), code, Vec::new()))];
                    continue;
                }
                _ => continue,
            };
            let mut is_needed = false;
            visit_nodes(&code, |node| is_needed |= *node.kind() == ExprKind::Var(counter));
            let last = last_value(counter, test, step)
                .filter(|_| is_only_leaf && is_monotonic(value, counter));
            if is_needed && last.is_none() {
                let own = self.function.add_var("k", first.ty(), 1);
                let next =
                    self.function.read(own).cast(Type::I64).plus(&Expr::int(step)).cast(first.ty());
                code.push(self.stmt(StmtKind::Assign(own, next)));
                code = vec![self.stmt(StmtKind::While(test.clone(), code))];
                replace(&mut code, counter, &self.function.read(own));
                code.insert(0, self.stmt(StmtKind::Assign(own, first.clone())));
            } else {
                if let Some(last) = last.filter(|_| is_needed) {
                    let mut copy = code.clone();
                    replace(&mut copy, counter, &last);
                    code.extend(copy);
                }
                code = vec![self.stmt(StmtKind::If(test.clone(), code, Vec::new()))];
                replace(&mut code, counter, first);
            }
            is_only_leaf &= !is_needed
                && self.is_fixed(first)
                && test
                    .read_vars()
                    .iter()
                    .all(|var| *var == counter || !self.assigned.contains(*var));
        }
        map_all(&mut code, |e| self.harmless(e));
        code
    }

    pub(super) fn inspect(&mut self, found: Found, views: &mut Views) -> Result<(), Refusal> {
        self.span = found.first_use.span;
        let is_exact = |path: &[Frame]| !path.contains(&Frame::Unknown);
        // Any other access must lie inside an exact one, to the same row.
        let is_covered = |(path, row): &(Vec<Frame>, Expr)| {
            found
                .places
                .iter()
                .any(|own| is_exact(&own.0) && path.starts_with(&own.0) && own.1 == *row)
        };
        let exact = Vec::from_iter(found.places.iter().filter(|place| is_exact(&place.0)));
        let are_covered = found.places.iter().all(is_covered);
        let (name, mut before) = (self.function.array(found.array).name.clone(), Vec::new());
        // Where C calls, only an access by the source shows that a pointer is valid.
        let member_bytes = match &found.origin {
            Origin::Fixed(address) if address.is_plain() && !exact.is_empty() => {
                self.rest_of_record(address)
            }
            _ => None,
        };
        let mut holds_rows = None;
        let address = match &found.origin {
            Origin::Fixed(address) if address.is_plain() && !self.function.interface.is_linked => {
                address.clone()
            }
            Origin::Fixed(address)
                if !are_covered && member_bytes.is_none() && self.may_run_early(address, views) =>
            {
                views.guessed.push(found.array);
                self.note_sources(address, &mut before, views);
                self.harmless(address)
            }
            Origin::Fixed(address) if !exact.is_empty() => {
                // The address stays null unless some access is made, and then here all of them are.
                let is_one_place = found.places.iter().all(|place| place == exact[0]);
                let sure = is_one_place.then_some(FAR).or(member_bytes);
                views.sure_bytes.extend(sure.map(|bytes| (found.array, bytes)));
                let var = self.variable(&name, Expr::int(0), &mut before);
                for (path, _) in exact {
                    before.extend(
                        self.slice(path, address, &|address| vec![StmtKind::Assign(var, address)]),
                    );
                }
                let is_set = Expr::counter(var).cast(Type::Bool);
                let mut noted = Vec::new();
                let first = views.sources.len();
                self.note_sources(address, &mut noted, views);
                for (_, ends) in &views.sources[first..] {
                    before.extend(
                        ends.iter()
                            .flat_map(Expr::read_vars)
                            .map(|end| self.stmt(StmtKind::Assign(end, Expr::int(0)))),
                    );
                }
                before.push(self.stmt(StmtKind::If(is_set.clone(), noted, Vec::new())));
                views.tests.extend((!are_covered).then(|| {
                    Test::new(is_set, format!("`{name}` is null, or not sure to be read"))
                }));
                Expr::counter(var)
            }
            &Origin::Rows { table, pitch, column } if are_covered => {
                let [least, greatest] = [("first", FAR), ("last", -FAR)].map(|(end, start)| {
                    self.variable(&format!("{name}_{end}_row"), Expr::int(start), &mut before)
                });
                views.guessed.push(found.array);
                let widen = |row: Expr| {
                    vec![
                        StmtKind::Assign(least, Expr::counter(least).least(&row)),
                        StmtKind::Assign(greatest, Expr::counter(greatest).greatest(&row)),
                    ]
                };
                for (path, row) in exact {
                    before.extend(self.slice(path, row, &widen));
                }
                holds_rows =
                    Some(self.holds_rows(found.array, [least, greatest].map(Expr::counter)));
                self.space_rows(
                    found.array,
                    (table, pitch, column),
                    [least, greatest].map(Expr::counter),
                    &mut before,
                    views,
                )
            }
            _ => return Err(found.first_use),
        };
        views.all.push(View { array: found.array, before, address, holds_rows });
        Ok(())
    }

    /// Whether the rows at both `ends`, if there are any, start inside the view.
    fn holds_rows(&self, view: ArrayId, ends: [Expr; 2]) -> Expr {
        let length = Expr::new(Type::I64, 1, ExprKind::Length(view)).cast(Type::U64);
        let start =
            |row| wrapping(BinaryOp::Mul, row, &self.function.array(view).inner[0]).cast(Type::U64);
        let are_inside = Expr::all(
            ends.iter().map(|row| Expr::compare(CompareOp::Lt, start(row), length.clone())),
        );
        let [least, greatest] = ends;
        Expr::binary(BinaryOp::Or, Expr::compare(CompareOp::Lt, greatest, least), are_inside)
    }

    /// The address of an element.
    fn place(&self, array: ArrayId, offset: &Expr) -> Expr {
        let size = Expr::int(self.function.array(array).element.bytes() as i64);
        wrapping(
            BinaryOp::Add,
            &Expr::new(Type::I64, 1, ExprKind::Address(array)),
            &wrapping(BinaryOp::Mul, offset, &size),
        )
    }

    fn note_sources(&mut self, address: &Expr, code: &mut Vec<Stmt>, views: &mut Views) {
        let mut loads = Vec::new();
        address.visit(&mut |node| {
            if let ExprKind::Load(from) = node.kind() {
                loads.push(from);
            }
        });
        for from in loads {
            let offset = self.harmless(&self.function.offset(from));
            let ends = [0, 1].map(|past| self.place(from.array, &offset.plus(&Expr::int(past))));
            let ends = ends.map(|end| Expr::counter(self.variable("source", end, code)));
            views.sources.push((self.function.array(from.array).name.clone(), ends));
        }
    }

    /// Finds the distance between the rows from `least` to `greatest`, and gives the address of row 0.
    fn space_rows(
        &mut self,
        view: ArrayId,
        (table, pitch, column): (ArrayId, i64, i64),
        [least, greatest]: [Expr; 2],
        code: &mut Vec<Stmt>,
        views: &mut Views,
    ) -> Expr {
        let ArrayDecl { name, element, inner, .. } = self.function.array(view).clone();
        let (length, size, one) =
            (inner[0].read_vars()[0], Expr::int(element.bytes() as i64), Expr::int(1));
        let offset = |row: &Expr| row.times(&Expr::int(pitch)).plus(&Expr::int(column));
        let entry = |this: &Self, row: &Expr| {
            let entry = this.function.load(Access::checked(table, vec![offset(row)]));
            this.harmless(&Expr::new(
                Type::I64,
                1,
                if entry.ty().is_float() {
                    ExprKind::Bitcast(entry)
                } else {
                    ExprKind::Cast(entry)
                },
            ))
        };
        let row_bytes =
            |row: &Expr| wrapping(BinaryOp::Mul, row, &wrapping(BinaryOp::Mul, &inner[0], &size));
        let is_used = least.at_most(&greatest);
        let first = Expr::choose(is_used.clone(), entry(self, &least), Expr::int(0));
        let first = Expr::counter(self.variable(&name, first, code));
        let gap = wrapping(BinaryOp::Sub, &entry(self, &least.plus(&one)), &first)
            .floor_div(element.bytes() as i64);
        let has_two = Expr::compare(CompareOp::Lt, least.clone(), greatest.clone());
        code.push(self.stmt(StmtKind::Assign(
            length,
            Expr::choose(
                has_two.clone(),
                gap,
                Expr::choose(least.clone().cast(Type::Bool), Expr::int(0), Expr::int(LONE_ROW)),
            ),
        )));
        let origin = Expr::counter(self.variable(
            &name,
            wrapping(BinaryOp::Sub, &first, &row_bytes(&least)),
            code,
        ));
        let (strays, row) = (
            self.variable("strays", Expr::int(0), code),
            self.function.add_var("row", Type::I64, 1),
        );
        let expected = wrapping(BinaryOp::Add, &origin, &row_bytes(&Expr::counter(row)));
        let differs = Expr::binary(BinaryOp::Xor, entry(self, &Expr::counter(row)), expected);
        let compare = self.stmt(StmtKind::Assign(
            strays,
            Expr::binary(BinaryOp::Or, Expr::counter(strays), differs),
        ));
        code.extend(counted_loop(
            row,
            (least.clone(), greatest.plus(&one), 1),
            vec![compare],
            self.span,
        ));
        let are_even = Expr::compare(CompareOp::Eq, Expr::counter(strays), Expr::int(0));
        views
            .tests
            .push(Test::new(are_even, format!("the rows of `{name}` are not evenly spaced")));
        let ends = [offset(&least), offset(&greatest).plus(&one)];
        let ends =
            ends.map(|end| Expr::choose(is_used.clone(), self.place(table, &end), Expr::int(0)));
        views.sources.push((self.function.array(table).name.clone(), ends));
        origin
    }
}

/// Whether a guard only marks the life of a local array.
fn is_life(function: &Function, test: &Expr) -> bool {
    matches!(test.kind(), ExprKind::Cast(address)
        if matches!(address.kind(), ExprKind::Address(array) if matches!(function.array(*array).storage, Storage::Local)))
}

/// The last value of a counter that moves by one toward a bound, if the loop runs at all.
fn last_value(counter: VarId, test: &Expr, step: i64) -> Option<Expr> {
    let ExprKind::Compare(op, own, bound) = test.kind() else { return None };
    let short = match (op, step) {
        (CompareOp::Lt, 1) | (CompareOp::Gt, -1) => step,
        (CompareOp::Le, 1) | (CompareOp::Ge, -1) => 0,
        _ => return None,
    };
    (*own.kind() == ExprKind::Var(counter) && !bound.uses(counter))
        .then(|| bound.clone().cast(Type::I64).minus(&Expr::int(short)).cast(own.ty()))
}

/// Whether `e` only rises, or only falls, as `counter` does.
fn is_monotonic(e: &Expr, counter: VarId) -> bool {
    match e.kind() {
        _ if !e.uses(counter) => true,
        ExprKind::Var(_) => true,
        ExprKind::Cast(a) => e.ty() == Type::I64 && a.ty().is_integer() && is_monotonic(a, counter),
        ExprKind::Binary(
            BinaryOp::Add(Overflow::Absent)
            | BinaryOp::Sub(Overflow::Absent)
            | BinaryOp::Mul(Overflow::Absent),
            a,
            b,
        ) => {
            a.uses(counter) != b.uses(counter)
                && is_monotonic(a, counter)
                && is_monotonic(b, counter)
        }
        _ => false,
    }
}
