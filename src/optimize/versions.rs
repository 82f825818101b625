//! A version of a function for the likely values of its small arguments.
//!
//! Many loops defeat the model, or vectors, only because a step, a stride or the count of an inner
//! loop is an argument. With a constant in its place they are planned like any other. The general
//! version stays, behind a test of those arguments.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::ir::analysis::{VarSet, visit_all};
use crate::ir::{
    Access, ArrayId, BinaryOp, CallArgument, CompareOp, Expr, ExprKind, Formal, Function, Stmt,
    StmtKind, Value, VarId, eval,
};
use crate::presburger::{Aff, Constraint, Term};
use crate::scop::Scop;

/// The greatest likely values for which a constant pays.
const SHORT_TRIPS: i64 = 16;
const SHORT_STEP: i64 = 4;
const SMALL_DIVISOR: i64 = 128;
/// Unless some estimate reaches this, no loop is long enough to gain.
const LONG: i64 = 32;
/// A function with more statements would take too long to compile twice.
const MOST_STATEMENTS: usize = 400;
/// So many views may each have a version in which it is transposed.
const MOST_VIEWS: usize = 2;
/// A dependence across this many iterations leaves room for any vector.
const FAR: i64 = 64;

/// The arguments that a version takes to be constants.
pub(crate) struct Version {
    pub values: BTreeMap<VarId, i64>,
    /// A stride that is more than 1.
    long: Option<VarId>,
    /// Whether most calls are expected to be for it.
    pub is_likely: bool,
}

struct Survey<'a> {
    estimates: &'a BTreeMap<VarId, i64>,
    /// The arguments from which each integer variable is computed.
    sources: FxHashMap<VarId, VarSet>,
    /// The variables that some loop assigns.
    varying: VarSet,
    values: BTreeMap<VarId, i64>,
    /// Whether a load from a view tests its own stride, and the last two strides of each such view.
    tests_strides: bool,
    views: Vec<[VarId; 2]>,
    /// What the subscripts of stores read, and the steps of those.
    of_stores: VarSet,
}

fn bare(e: &Expr) -> &Expr {
    match e.kind() {
        ExprKind::Cast(a) if a.ty().is_integer() => bare(a),
        _ => e,
    }
}

impl Version {
    /// The versions that are worth their code, in the order in which a call is tested for them.
    pub fn of(function: &Function, estimates: &BTreeMap<VarId, i64>) -> Vec<Version> {
        let mut survey = Survey {
            estimates,
            sources: FxHashMap::default(),
            varying: VarSet::default(),
            values: BTreeMap::new(),
            tests_strides: function.has_bare_pointers,
            views: Vec::new(),
            of_stores: VarSet::default(),
        };
        let mut statements = 0;
        visit_all(&function.body, |_| statements += 1);
        let is_long = estimates.is_empty() || estimates.values().any(|&value| value >= LONG);
        if !is_long || statements > MOST_STATEMENTS {
            return Vec::new();
        }
        for formal in &function.arguments {
            if let Formal::Scalar(var) = *formal
                && !function.var(var).ty.is_float()
            {
                survey.sources.insert(var, VarSet::from_iter([var]));
            }
        }
        visit_all(&function.body, |stmt| {
            if let StmtKind::Store(to, _) = &stmt.kind {
                survey.of_stores.extend(to.operands().flat_map(Expr::read_vars));
            }
            if stmt.kind.is_loop() {
                survey.varying.add_all(&crate::ir::analysis::changed(std::slice::from_ref(stmt)));
            }
        });
        survey.list(&function.body, 0, false);
        let fits = |var: &VarId, value: &mut i64| {
            Value::from_int(function.var(*var).ty, *value).as_integer() == Some((*value).into())
        };
        survey.values.retain(fits);
        let is_free = |view: &&[VarId; 2]| {
            view.iter().all(|var| {
                survey.sources.get(var).is_some_and(|own| own.contains(var))
                    && !survey.values.contains_key(var)
            })
        };
        let transposed =
            survey.views.iter().filter(is_free).take(MOST_VIEWS).map(|&[row, column]| Version {
                values: survey.values.clone().into_iter().chain([(row, 1)]).collect(),
                long: Some(column),
                is_likely: false,
            });
        let mut stores = survey.values.clone();
        stores.retain(|var, _| survey.of_stores.contains(var) || estimates.contains_key(var));
        let has_views = survey.tests_strides && stores.len() < survey.values.len();
        let others = [Some((survey.values.clone(), true)), has_views.then_some((stores, false))]
            .into_iter()
            .flatten();
        let others = others.filter(|own| !own.0.is_empty()).map(|(values, is_likely)| Version {
            values,
            long: None,
            is_likely,
        });
        transposed.chain(others).collect()
    }

    /// The version in which the arguments with these names have these values.
    pub fn named(function: &Function, constants: &[(String, i64)]) -> Result<Version, String> {
        let changed = crate::ir::analysis::changed(&function.body);
        let resolve = |(name, value): &(String, i64)| {
            let var = function.arguments.iter().find_map(|formal| match *formal {
                Formal::Scalar(var) if function.var(var).name == *name => Some(var),
                _ => None,
            });
            let fits = |var: &VarId| {
                let ty = function.var(*var).ty;
                !ty.is_float() && Value::from_int(ty, *value).as_integer() == Some((*value).into())
            };
            let var = var.filter(|var| fits(var) && !changed.contains(var));
            var.map(|var| (var, *value))
                .ok_or_else(|| format!("`{name}` is no argument that can stay {value}"))
        };
        let values = constants.iter().map(resolve).collect::<Result<_, _>>()?;
        Ok(Version { values, long: None, is_likely: true })
    }

    /// The names and the values of its constants.
    pub fn constants(&self, function: &Function) -> Vec<(String, i64)> {
        self.values.iter().map(|(var, value)| (function.var(*var).name.clone(), *value)).collect()
    }

    fn constant(&self, function: &Function, var: VarId) -> Option<Expr> {
        Some(Expr::constant(Value::from_int(function.var(var).ty, *self.values.get(&var)?)))
    }

    /// Whether a call is one for this version.
    pub fn test(&self, function: &Function) -> Expr {
        let equal = |&var: &VarId| {
            Some(Expr::compare(CompareOp::Eq, function.read(var), self.constant(function, var)?))
        };
        let is_long = self
            .long
            .map(|var| Expr::int(2).at_most(&function.read(var).cast(crate::ir::Type::I64)));
        Expr::all(self.values.keys().filter_map(equal).chain(is_long))
    }

    pub fn describe(&self, function: &Function) -> String {
        let each = self
            .values
            .iter()
            .map(|(var, value)| format!("`{}` is {value}", function.var(*var).name));
        Vec::from_iter(each).join(" and ")
    }

    /// The function's body with the constants in place. Its local arrays are new ones.
    pub fn body(&self, function: &mut Function) -> Vec<Stmt> {
        let (mut body, mut homes) =
            (function.body.clone(), FxHashMap::<ArrayId, ArrayId>::default());
        for stmt in &mut body {
            stmt.visit_mut(&mut |inner| {
                if let StmtKind::Local { array, .. } = &mut inner.kind {
                    let mut declared = function.array(*array).clone();
                    declared
                        .rows
                        .iter_mut()
                        .chain(&mut declared.inner)
                        .for_each(|extent| *extent = self.expr(function, &homes, extent));
                    let own = function.add_array(declared);
                    let reachable = &mut function.interface.reachable;
                    reachable.extend((reachable.get(array) == Some(&true)).then_some((own, true)));
                    homes.insert(std::mem::replace(array, own), own);
                    return;
                }
                let place = |access: &mut Access| *access = self.access(function, &homes, access);
                match &mut inner.kind {
                    StmtKind::Store(to, _) | StmtKind::Fill { to, .. } | StmtKind::Prefetch(to) => {
                        place(to)
                    }
                    StmtKind::Copy { to, from, .. } => [to, from].into_iter().for_each(place),
                    StmtKind::Call { arguments, .. } => arguments.iter_mut().for_each(|argument| {
                        if let CallArgument::Array(access) = argument {
                            place(access)
                        }
                    }),
                    _ => {}
                }
                inner.map_exprs(|e| self.expr(function, &homes, e));
            });
        }
        body
    }

    /// An argument's extents stay as they are declared, so an access that they shape becomes flat.
    fn access(
        &self,
        function: &Function,
        homes: &FxHashMap<ArrayId, ArrayId>,
        access: &Access,
    ) -> Access {
        let array = homes.get(&access.array).copied().unwrap_or(access.array);
        let is_shaped = function
            .array(array)
            .inner
            .iter()
            .any(|extent| self.values.keys().any(|&var| extent.uses(var)));
        Access {
            array,
            index: if is_shaped { vec![function.offset(access)] } else { access.index.clone() },
            ..access.clone()
        }
    }

    fn expr(&self, function: &Function, homes: &FxHashMap<ArrayId, ArrayId>, e: &Expr) -> Expr {
        let home = |array: &ArrayId| homes.get(array).copied().unwrap_or(*array);
        let kind = match e.kind() {
            ExprKind::Var(var) => {
                return self.constant(function, *var).unwrap_or_else(|| e.clone());
            }
            ExprKind::Load(access) => ExprKind::Load(self.access(function, homes, access)),
            ExprKind::Length(array) => ExprKind::Length(home(array)),
            ExprKind::Address(array) => ExprKind::Address(home(array)),
            kind => kind.clone(),
        };
        let e =
            Expr::new(e.ty(), 1, kind).map_operands(|operand| self.expr(function, homes, operand));
        let mut is_constant = !e.ty().is_float();
        e.for_each_operand(|operand| is_constant &= operand.as_int().is_some());
        is_constant.then(|| eval::expr(&e, &|_| None)).flatten().map_or(e, Expr::constant)
    }
}

impl Survey<'_> {
    fn sources(&self, e: &Expr) -> VarSet {
        let mut found = VarSet::default();
        match e.kind() {
            ExprKind::Load(_) => {}
            ExprKind::Var(var) => {
                found.extend(self.sources.get(var).into_iter().flat_map(VarSet::iter))
            }
            _ => e.for_each_operand(|operand| found.add_all(&self.sources(operand))),
        }
        found
    }

    /// Takes the arguments of `e` as constants, if all of them are likely to lie in `range`.
    fn fix(&mut self, e: &Expr, range: std::ops::RangeInclusive<i64>) {
        let sources = self.sources(e);
        let likely = sources.iter().map(|var| {
            Some((var, self.estimates.get(&var).copied().filter(|value| range.contains(value))?))
        });
        self.values.extend(likely.collect::<Option<Vec<_>>>().into_iter().flatten());
    }

    /// A step or a stride. One of an innermost loop that has no estimate is taken to be 1.
    fn fix_step(&mut self, step: &Expr, is_innermost: bool) {
        if self.varying.occurs_in(step) {
            return;
        }
        self.fix(step, -SHORT_STEP..=SHORT_STEP);
        if let ExprKind::Var(var) = bare(step).kind()
            && is_innermost
            && !self.estimates.contains_key(var)
            && self.sources(step).contains(var)
        {
            self.values.insert(*var, 1);
        }
    }

    fn list(&mut self, stmts: &[Stmt], depth: usize, is_innermost: bool) {
        for stmt in stmts {
            match &stmt.kind {
                StmtKind::Assign(var, value)
                    if value.ty().is_integer() && !self.varying.contains(var) =>
                {
                    self.sources.insert(*var, self.sources(value));
                }
                StmtKind::Assign(var, value)
                    if depth > 0 && value.ty().is_integer() && value.is_plain() =>
                {
                    match value.kind() {
                        ExprKind::Binary(BinaryOp::Add(_) | BinaryOp::Sub(_), own, step)
                            if *own.kind() == ExprKind::Var(*var) =>
                        {
                            if self.of_stores.contains(var) {
                                self.of_stores.extend(step.read_vars());
                            }
                            self.fix_step(step, is_innermost)
                        }
                        _ => self.subscript(value, false),
                    }
                }
                StmtKind::Store(to, _) if depth > 0 => {
                    to.index.iter().for_each(|at| self.subscript(at, is_innermost))
                }
                StmtKind::While(test, _) if depth > 0 => self.fix(test, 1..=SHORT_TRIPS),
                StmtKind::For(counted) if depth > 0 => self.fix(&counted.end, 1..=SHORT_TRIPS),
                StmtKind::If(test, ..) if depth > 0 => self.flags(test),
                _ => {}
            }
            stmt.for_each_expr(|e| {
                e.visit(&mut |node| match node.kind() {
                    ExprKind::Load(from)
                        if self.tests_strides
                            && is_innermost
                            && let Some(view) = self.view(&from.index[0]) =>
                    {
                        self.views.extend((!self.views.contains(&view)).then_some(view))
                    }
                    ExprKind::Load(from) if depth > 0 => {
                        from.index.iter().for_each(|at| self.subscript(at, is_innermost))
                    }
                    ExprKind::Select(test, ..) if depth > 0 => self.flags(test),
                    _ => {}
                })
            });
            for body in stmt.bodies() {
                let is_innermost = if stmt.kind.is_loop() {
                    !body.iter().any(Stmt::has_loop)
                } else {
                    is_innermost
                };
                self.list(body, depth + usize::from(stmt.kind.is_loop()), is_innermost);
            }
        }
    }

    fn subscript(&mut self, e: &Expr, is_whole: bool) {
        match bare(e).kind() {
            ExprKind::Load(_) => return,
            ExprKind::Binary(BinaryOp::Add(_), ..)
                if is_whole && let Some([_, last]) = self.view(e) =>
            {
                self.fix_step(&Expr::counter(last), true)
            }
            ExprKind::Binary(BinaryOp::Mul(_), a, b) if self.varying.occurs_in(e) => {
                [a, b].into_iter().for_each(|factor| self.fix_step(factor, is_whole))
            }
            ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, a, divisor)
                if self.varying.occurs_in(a) && !self.varying.occurs_in(divisor) =>
            {
                self.fix(divisor, 1..=SMALL_DIVISOR)
            }
            _ => {}
        }
        bare(e).for_each_operand(|operand| self.subscript(operand, false));
    }

    /// The `s` and `t` of `i * s + j * t`, the offset in a strided view, which has rows only if one is known.
    fn view(&self, offset: &Expr) -> Option<[VarId; 2]> {
        let (mut terms, mut strides) = (vec![offset], Vec::new());
        while let Some(term) = terms.pop().map(bare) {
            match term.kind() {
                _ if !self.varying.occurs_in(term) => {}
                ExprKind::Binary(BinaryOp::Add(_), a, b) => terms.extend([a, b]),
                ExprKind::Binary(BinaryOp::Mul(_), a, b) => {
                    let (counter, stride) = if self.varying.occurs_in(b) { (b, a) } else { (a, b) };
                    let (ExprKind::Var(_), &ExprKind::Var(stride)) =
                        (bare(counter).kind(), bare(stride).kind())
                    else {
                        return None;
                    };
                    (!strides.contains(&stride) && !self.varying.contains(stride))
                        .then(|| strides.push(stride))?;
                }
                _ => return None,
            }
        }
        Some([*strides.get(1)?, strides[0]])
    }

    /// The arguments that switch tests of counters on and off.
    fn flags(&mut self, test: &Expr) {
        if let ExprKind::Binary(BinaryOp::And | BinaryOp::Or, a, b) = test.kind()
            && test.is_plain()
            && self.varying.occurs_in(test)
        {
            for side in [a, b] {
                if self.varying.occurs_in(side) { self.flags(side) } else { self.fix(side, 0..=1) }
            }
        }
    }
}

/// What is likely to hold of the parameters by which two accesses to a written array lag behind
/// each other. Their signs and sizes decide whether lanes may run together.
pub(crate) fn likely_lags(scop: &Scop, estimates: &[Option<i64>]) -> Vec<Constraint> {
    let mut lags = Vec::new();
    for statement in &scop.statements {
        for write in statement.accesses.iter().filter(|access| access.is_write()) {
            let neighbours = scop.statements.iter().filter(|other| other.loops == statement.loops);
            for read in neighbours
                .flat_map(|other| &other.accesses)
                .filter(|read| read.array == write.array)
            {
                let (Some([rows @ .., column]), Some([other_rows @ .., other])) =
                    (write.index.as_deref(), read.index.as_deref())
                else {
                    continue;
                };
                let lag = column - other;
                let ([(Term::Param(k), _)], true) = (
                    lag.terms(),
                    rows == other_rows
                        && (0..statement.depth()).any(|dim| column.involves_dim(dim)),
                ) else {
                    continue;
                };
                lags.push(match estimates[*k] {
                    Some(FAR..) => Constraint::ge(Aff::param(*k), Aff::constant(FAR)),
                    Some(..0) => Constraint::le(Aff::param(*k), Aff::default()),
                    _ => Constraint::ge(Aff::param(*k), Aff::default()),
                });
            }
        }
    }
    lags.dedup();
    lags
}
