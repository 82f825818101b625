//! The run-time check as code.

use super::ranges::{Corner, Range};
use super::{
    Check, Checker, LARGEST_PARAMETER, LARGEST_PRODUCT, LARGEST_VALUE, Test, limited,
    limited_interval,
};
use crate::ir::analysis::VarSet;
use crate::ir::{
    Access, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, Facts, Fold, For, Overflow, Plan, Span,
    Stmt, StmtKind, Type, UnaryOp, Update, Value,
};
use crate::scop::refusal::{Cause, Refusal};
use crate::scop::symbolic::{
    Atom, Class, Definition, ExprBuilder, Monomial, Poly, interval_with, product,
};

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Untouched,
    Begun,
    Defined,
}

/// A parameter's definition, which waits for those of the parameters that it reads.
struct Begun {
    param: usize,
    stmts: Vec<Stmt>,
    reads: Vec<usize>,
}

/// The indices that a thread scans at a time.
const SCANNED_AT_ONCE: i64 = 1 << 14;
/// What a test counts. Most of that is the work of later phases, which count none of their own.
const COST_OF_TEST: usize = 4000;

struct Emitter<'a, 'b> {
    checker: &'b mut Checker<'a>,
    ranges: &'b [Range],
    span: Span,
    /// Assignments to the parameters' variables, each after those that it reads.
    definitions: Vec<Stmt>,
    progress: Vec<Progress>,
    /// Assignments to other variables, which come after those.
    temporaries: Vec<Stmt>,
    guards: Vec<(Vec<Poly>, Expr)>,
    limited: Vec<Monomial>,
    size_tests: Vec<Test>,
    ends: Vec<(ArrayId, Option<Expr>)>,
}

fn length(array: ArrayId) -> Expr {
    Expr::new(Type::I64, 1, ExprKind::Length(array))
}

fn add(a: Expr, b: Expr) -> Expr {
    match b.as_int() {
        Some(0) => a,
        _ => Expr::binary(BinaryOp::Add(Overflow::Wraps), a, b),
    }
}

fn any(parts: impl Iterator<Item = Expr>) -> Expr {
    let joined = parts.reduce(|a, b| Expr::binary(BinaryOp::Or, a, b));
    joined.unwrap_or_else(|| Expr::bool(false))
}

impl Checker<'_> {
    /// `products` are the products of parameters that the model takes as parameters.
    pub(super) fn emit(&mut self, ranges: &[Range], products: &[Poly]) -> Result<Check, Refusal> {
        let (mut tests, span) = (Vec::new(), self.span);
        for clause in std::mem::take(&mut self.clauses) {
            self.spend(COST_OF_TEST)?;
            let mut builder = self.draft.builder(self.function);
            let holds = clause.any.iter().map(|row| (row, true));
            let rows = holds.chain(clause.guard.iter().map(|row| (row, false)));
            tests.push(Test::new(
                any(rows.map(|(row, holds)| builder.constraint(row, holds))),
                clause.failure,
            ));
        }
        let mut emitter = Emitter {
            progress: vec![Progress::Untouched; self.draft.symbols.atoms.params.len()],
            checker: self,
            ranges,
            span,
            definitions: Vec::new(),
            temporaries: Vec::new(),
            guards: Vec::new(),
            limited: Vec::new(),
            size_tests: Vec::new(),
            ends: Vec::new(),
        };
        let (memory_tests, argument_bytes) = emitter.memory_tests()?;
        tests.extend(memory_tests);
        for (monomial, _) in products.iter().flat_map(Poly::terms) {
            emitter.limit(*monomial);
        }
        emitter.define_and_limit_parameters()?;
        Ok(Check {
            prelude: [emitter.definitions, emitter.temporaries].concat(),
            tests: [emitter.size_tests, tests].concat(),
            argument_bytes,
            ends: emitter.ends,
        })
    }
}

impl Emitter<'_, '_> {
    fn builder(&mut self) -> ExprBuilder<'_> {
        self.checker.draft.builder(self.checker.function)
    }

    fn temporary(&mut self, name: String, value: Expr) -> Expr {
        if matches!(value.kind(), ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Address(_)) {
            return value;
        }
        let var = self.checker.function.add_var(name, value.ty(), 1);
        let assignment = Stmt::new(StmtKind::Assign(var, value), self.span);
        self.temporaries.push(assignment);
        self.checker.function.read(var)
    }

    fn guard(&mut self, rows: &[Poly]) -> Expr {
        if let Some((_, known)) = self.guards.iter().find(|(other, _)| other == rows) {
            return known.clone();
        }
        let essential = self.checker.essential(rows);
        let mut builder = self.builder();
        let holds = Expr::all(essential.iter().map(|row| builder.constraint(row, true)));
        let holds = self.temporary("runs".into(), holds);
        self.guards.push((rows.to_vec(), holds.clone()));
        holds
    }

    /// The offset of a corner plus `shift`, or `otherwise` if its accesses do not happen.
    fn corner(&mut self, range: &Range, corner: &Corner, shift: i128, otherwise: i64) -> Expr {
        let offset = corner.offset.clone() + shift;
        let offset = match range.is_confined {
            true => self.builder().poly(&offset),
            false => self.builder().exact(&offset),
        };
        match self.guard(&corner.guard) {
            guard if guard.as_int() == Some(1) => offset,
            guard => Expr::choose(guard, offset, Expr::int(otherwise)),
        }
    }

    /// The offset just past all accesses.
    fn end(&mut self, range: &Range) -> Expr {
        let ends = range.highs.iter().map(|corner| self.corner(range, corner, 1, 0));
        let end = ends.reduce(|a, b| a.greatest(&b));
        let name = format!("{}_end", self.checker.function.array(range.array).name);
        self.temporary(name, end.unwrap_or_else(|| Expr::int(0)))
    }

    /// The addresses of the first byte that is accessed, and of the byte after the last.
    fn addresses(&mut self, range: &Range, end: Expr) -> [Expr; 2] {
        let constants = range.lows.iter().map(|corner| corner.offset.as_constant());
        let start = match constants.min() {
            // C's pointer may lead into the middle of an array.
            _ if range.is_whole && self.checker.function.lacks_length(range.array) => {
                Expr::int(0).minus(&length(range.array))
            }
            _ if range.is_whole => Expr::int(0),
            Some(None) => {
                let starts = range.lows.iter().map(|corner| self.corner(range, corner, 0, 1 << 48));
                starts.reduce(|a, b| a.least(&b)).expect("one corner is not constant")
            }
            least => Expr::int(least.flatten().unwrap_or(0) as i64),
        };
        let end = if range.is_open_ended || range.is_whole { length(range.array) } else { end };
        let declared = self.checker.function.array(range.array);
        let (name, size) = (declared.name.clone(), declared.element.bytes() as i64);
        [("first", start), ("last", end)].map(|(suffix, offset)| {
            let bytes = match offset.as_int() {
                Some(offset) => Expr::int(offset.wrapping_mul(size)),
                None => Expr::binary(BinaryOp::Mul(Overflow::Wraps), offset, Expr::int(size)),
            };
            let base = Expr::new(Type::I64, 1, ExprKind::Address(range.array));
            self.temporary(format!("{name}_{suffix}"), add(base, bytes))
        })
    }

    /// Tests that accesses stay inside each argument, and that a written one overlaps no other.
    /// Also gives the bytes that the accesses to each span, as far as that costs nothing more.
    fn memory_tests(&mut self) -> Result<(Vec<Test>, Vec<Expr>), Refusal> {
        let (draft, function) = (&self.checker.draft, &self.checker.function);
        let is_argument = |r: &&Range| function.may_overlap(r.array);
        let describe =
            |r: &&Range| (function.array(r.array).name.clone(), draft.is_written(r.array));
        let arguments: Vec<&Range> = self.ranges.iter().filter(is_argument).collect();
        let described: Vec<(String, bool)> = arguments.iter().map(describe).collect();
        let sources = draft.sources.clone();
        let may_overlap =
            arguments.len() + sources.len() > 1 && described.iter().any(|(_, written)| *written);
        let (mut tests, mut addresses) = (Vec::new(), Vec::new());
        for (range, (name, _)) in arguments.iter().zip(&described) {
            let has_room = range.is_confined || self.checker.function.lacks_length(range.array);
            if !may_overlap && has_room {
                continue;
            }
            let end = self.end(range);
            if !has_room {
                self.ends.push((range.array, (!range.is_whole).then(|| end.clone())));
                tests.push(Test::new(
                    end.at_most(&length(range.array)),
                    format!("`{name}` is shorter than its accesses need"),
                ));
            }
            addresses.extend(may_overlap.then(|| self.addresses(range, end)));
        }
        for (k, [first, last]) in addresses.iter().enumerate() {
            for (source, [other_first, other_last]) in sources.iter().filter(|_| described[k].1) {
                self.checker.spend(COST_OF_TEST)?;
                let apart = [last.at_most(other_first), other_last.at_most(first)];
                tests.push(Test::new(
                    any(apart.into_iter()),
                    format!("`{}` overlaps a pointer in `{source}`", described[k].0),
                ));
            }
            for (other, [other_first, other_last]) in addresses.iter().enumerate().skip(k + 1) {
                let ((a, writes_a), (b, writes_b)) = (&described[k], &described[other]);
                let (function, pair) =
                    (&self.checker.function, [arguments[k].array, arguments[other].array]);
                // A promise counts only where no test is possible.
                let has_no_end = |at: usize| {
                    arguments[at].is_whole && function.lacks_length(arguments[at].array)
                };
                let is_promised = (has_no_end(k) || has_no_end(other))
                    && function.are_restricted(pair[0], pair[1]);
                if (*writes_a || *writes_b) && !is_promised {
                    self.checker.spend(COST_OF_TEST)?;
                    let apart = [last.at_most(other_first), other_last.at_most(first)];
                    tests.push(Test {
                        passes: any(apart.into_iter().chain(self.checker.interleave(pair))),
                        failure: match a == b {
                            true => format!("two parts of `{a}` overlap"),
                            false => format!("`{a}` and `{b}` overlap"),
                        },
                        in_place: self.checker.in_place(if *writes_a {
                            pair
                        } else {
                            [pair[1], pair[0]]
                        }),
                    });
                }
            }
        }
        let function = &self.checker.function;
        let whole = |range: &&Range| {
            length(range.array)
                .times(&Expr::int(function.array(range.array).element.bytes() as i64))
        };
        let between = |[first, last]: &[Expr; 2]| {
            Expr::binary(BinaryOp::Sub(Overflow::Wraps), last.clone(), first.clone())
        };
        Ok(match may_overlap || function.has_bare_pointers {
            true => (tests, addresses.iter().map(between).collect()),
            false => (tests, arguments.iter().map(whole).collect()),
        })
    }

    /// Defines each parameter that is read, and bounds those that are computed with. Either may
    /// call for more of the other.
    fn define_and_limit_parameters(&mut self) -> Result<(), Refusal> {
        let mut fitted = 0;
        loop {
            while let Some(poly) = self.checker.draft.variables.must_fit.get(fitted).cloned() {
                self.fit(&poly)?;
                fitted += 1;
            }
            let variables = &self.checker.draft.variables;
            let is_due = |&k: &usize| {
                self.progress[k] == Progress::Untouched && variables.of_param(k).is_some()
            };
            self.checker.spend(self.progress.len())?;
            match (0..self.progress.len()).find(is_due) {
                Some(k) => self.define(k)?,
                None => return Ok(()),
            }
        }
    }

    /// Adds the tests under which computing `poly` cannot wrap.
    fn fit(&mut self, poly: &Poly) -> Result<(), Refusal> {
        self.checker.spend(poly.terms().len() * (40 + self.limited.len()))?;
        poly.atoms().for_each(|atom| self.limit(atom.into()));
        // Every partial sum counts.
        let magnitude = |(low, high): (i128, i128)| high.max(-low);
        let terms = || poly.terms().iter().map(|&(m, c)| Poly::term(m, c));
        let atoms = &self.checker.draft.symbols.atoms;
        let total: i128 = terms().map(|term| magnitude(limited_interval(atoms, &term))).sum();
        if total + poly.constant.abs() <= LARGEST_VALUE + LARGEST_VALUE / 2 {
            return Ok(());
        }
        let range = |m: Monomial| match m.degree() {
            1 => product(m, |atom| limited(atoms, atom)),
            _ => (-LARGEST_PRODUCT, LARGEST_PRODUCT),
        };
        let total: i128 = terms().map(|term| magnitude(interval_with(&term, range))).sum();
        if total + poly.constant.abs() > LARGEST_VALUE {
            return Err(self.checker.refusal(Cause::LargeNumbers));
        }
        poly.terms().iter().for_each(|(m, _)| self.limit(*m));
        Ok(())
    }

    fn limit(&mut self, monomial: Monomial) {
        if self.limited.contains(&monomial) {
            return;
        }
        self.limited.push(monomial);
        let mut builder = self.checker.draft.builder(self.checker.function);
        let name = |atom: Atom| match atom.class() {
            Class::Param(k) => builder.describe_param(k),
            _ => String::new(),
        };
        let name = monomial
            .atoms()
            .map(name)
            .collect::<Vec<_>>()
            .join(" times ")
            .replace("` times `", " * ");
        let passes = if let Some(atom) = monomial.as_atom() {
            let (low, high) = builder.atoms.atom_interval(atom);
            match builder.atoms.as_param(atom).map(|param| &param.definition) {
                Some(Definition::Floor(dividend, _)) => {
                    return builder.variables.require_fit(dividend.clone());
                }
                _ if high.max(-low) <= LARGEST_PARAMETER => return,
                _ => {}
            }
            let shift = if low < 0 { LARGEST_PARAMETER as i64 } else { 0 };
            let shifted = add(builder.atom(atom), Expr::int(shift)).cast(Type::U64);
            let largest = Value::from_int(Type::U64, LARGEST_PARAMETER as i64 + shift);
            Expr::compare(CompareOp::Le, shifted, Expr::constant(largest))
        } else {
            // Floats cannot overflow here, and their rounding is far inside the margin.
            let factors = monomial.atoms().map(|atom| builder.atom(atom).cast(Type::F64));
            let times = |a, b| Expr::binary(BinaryOp::Mul(Overflow::Wraps), a, b);
            let product = factors.reduce(times).expect("a term has a factor");
            let largest = Value::from_float(Type::F64, LARGEST_PRODUCT as f64);
            Expr::compare(
                CompareOp::Le,
                Expr::unary(UnaryOp::Abs, product),
                Expr::constant(largest),
            )
        };
        let failure = format!("{name} is too large");
        self.size_tests.push(Test::new(passes, failure));
    }

    /// Defines a parameter after those that it reads. A chain of them may be too long to recurse.
    fn define(&mut self, k: usize) -> Result<(), Refusal> {
        let mut begun = vec![self.begin(k)?];
        while let Some(Begun { param, stmts, reads }) = begun.last_mut() {
            let Some(other) = reads.pop() else {
                self.definitions.append(stmts);
                self.progress[*param] = Progress::Defined;
                begun.pop();
                continue;
            };
            match self.progress[other] {
                Progress::Untouched => begun.push(self.begin(other)?),
                Progress::Begun => {
                    let name = self.builder().param_name(other);
                    let reason = format!("the range of `{name}` depends on itself");
                    return Err(self.checker.refusal(Cause::Certain(reason)));
                }
                Progress::Defined => {}
            }
        }
        Ok(())
    }

    fn begin(&mut self, k: usize) -> Result<Begun, Refusal> {
        self.checker.spend(2 * self.progress.len())?;
        self.progress[k] = Progress::Begun;
        let (var, mut reads) = (self.builder().param(k), Vec::new());
        let stmts = match self.checker.draft.symbols.atoms.params[k].definition {
            Definition::Least(array) => self.scan(k, array),
            // One pass finds both, and the least is always the parameter before.
            Definition::Greatest(_) => {
                reads.push(k - 1);
                Vec::new()
            }
            _ => vec![Stmt::new(StmtKind::Assign(var, self.builder().definition(k)), self.span)],
        };
        let mut vars = VarSet::default();
        let mut note = |node: &Expr| {
            if let ExprKind::Var(var) = node.kind() {
                vars.insert(*var);
            }
        };
        stmts.iter().for_each(|stmt| stmt.for_each_expr(|e| e.visit(&mut note)));
        let variables = &self.checker.draft.variables;
        let is_read = |other: &usize| variables.of_param(*other).is_some_and(|v| vars.contains(v));
        reads.extend((0..self.progress.len()).rev().filter(is_read));
        Ok(Begun { param: k, stmts, reads })
    }

    /// Sets parameter `k` and the next to the least and greatest element that the region may read.
    fn scan(&mut self, k: usize, array: ArrayId) -> Vec<Stmt> {
        let (ranges, span) = (self.ranges, self.span);
        let range = ranges.iter().filter(|range| range.array == array);
        let mut builder = self.builder();
        let lows = range.clone().flat_map(|range| &range.lows);
        let start = lows.map(|low| builder.exact(&low.offset)).reduce(|a, b| a.least(&b));
        let highs = range.flat_map(|range| &range.highs);
        let ends = highs.map(|high| builder.exact(&(high.offset.clone() + 1)));
        let end = ends.reduce(|a, b| a.greatest(&b));
        let results = [builder.param(k), builder.param(k + 1)];
        let (function, zero) = (builder.function, Expr::int(0));
        let counter = function.add_var("k", Type::I64, 1);
        let element = function.load(Access::proved(array, vec![Expr::counter(counter)]));
        let ty = if element.ty() == Type::Bool { Type::U8 } else { element.ty() };
        let extremes = [
            ("least", BinaryOp::Min, ty.range().1.min(1 << 31)),
            ("greatest", BinaryOp::Max, ty.range().0.max(-(1 << 31))),
        ];
        let assign = |var, value| Stmt::new(StmtKind::Assign(var, value), span);
        let (mut before, mut body, mut after) = (Vec::new(), Vec::new(), Vec::new());
        for (((name, op, neutral), result), statement) in extremes.into_iter().zip(results).zip(0..)
        {
            let var = function.add_var(name, ty, 1);
            before.push(assign(var, Expr::constant(Value::from_int(ty, neutral as i64))));
            let value = Expr::binary(op, function.read(var), element.clone().cast(ty));
            let update = Fold::of(&value, true).map(|fold| Update { statement, fold });
            body.push(Stmt { update, ..assign(var, value) });
            after.push(assign(result, function.read(var).cast(Type::I64)));
        }
        let start = start.map_or(zero.clone(), |start| start.greatest(&zero));
        let end = end.map_or(zero, |end| end.least(&length(array)));
        let first = function.add_var("k_tile", Type::I64, 1);
        let stretch = For {
            counter,
            start: Expr::counter(first),
            end: Expr::counter(first).plus(&Expr::int(SCANNED_AT_ONCE)).least(&end),
            step: 1,
            plan: Plan::Vector,
            facts: Facts::delaying(0..2),
            body,
        };
        let body = vec![Stmt::new(StmtKind::For(stretch), span)];
        let plan = Plan::threads();
        let pass = For {
            counter: first,
            start,
            end,
            step: SCANNED_AT_ONCE,
            plan,
            facts: Facts::delaying(0..2),
            body,
        };
        [before, vec![Stmt::new(StmtKind::For(pass), span)], after].concat()
    }
}
