//! A statement's body as code, for one place in the generated loops.

use super::{Home, MemoryId, Scop, Statement, StmtId, View};
use crate::ir::analysis::{changed, touches};
use crate::ir::{Access, Expr, ExprKind, Function, Stmt, StmtKind, Storage, Update, VarId};
use crate::presburger::Aff;

/// What a placeholder becomes.
enum Target {
    Element(Access),
    Var(VarId),
}

struct Instance<'a> {
    /// What replaces each iterator and each private variable.
    values: Vec<(VarId, Expr)>,
    place: &'a mut dyn FnMut(usize) -> Option<Target>,
}

impl Scop {
    /// The code of a statement, given the value of each of its dimensions.
    ///
    /// `subscript` computes a function of the parameters and those dimensions, and `home_of_new`
    /// says where an array that the optimiser added was declared. If it `loads_ahead`, the code
    /// first loads the elements that data may skip, where that does no harm. Lanes then need no masks for them.
    pub fn instantiate(
        &self,
        function: &mut Function,
        (id, loads_ahead): (StmtId, bool),
        iterators: &[Expr],
        subscript: &mut dyn FnMut(&Aff) -> Expr,
        home_of_new: &dyn Fn(MemoryId) -> Home,
    ) -> Vec<Stmt> {
        let statement = self.statement(id);
        let dims = statement.iterators.iter().copied();
        let mut values: Vec<(VarId, Expr)> = dims.zip(iterators.iter().cloned()).collect();
        for private in changed(&statement.body).iter() {
            let declared = function.var(private).clone();
            let fresh = function.add_var(declared.name, declared.ty, 1);
            values.push((private, function.read(fresh)));
        }
        let mut place = |slot: usize| {
            let access = statement.accesses.get(slot)?;
            let array = self.array(access.array);
            let home = match array.home {
                Home::New => home_of_new(access.array),
                home => home,
            };
            let home = match home {
                Home::Array(home) => home,
                Home::Var(var) => return Some(Target::Var(var)),
                Home::New => return None,
            };
            let mut index: Vec<Expr> = access.index.as_ref()?.iter().map(&mut *subscript).collect();
            if let Some(view) = array.view.as_ref().filter(|_| array.home != Home::New) {
                index = vec![view.offset(&index)];
            } else if index.is_empty() {
                index.push(Expr::int(0));
            }
            Some(Target::Element(Access::proved(home, index)))
        };
        let mut ahead = Vec::new();
        for slot in if loads_ahead { self.harmless_slots(function, statement) } else { Vec::new() }
        {
            if let Some(Target::Element(element)) = place(slot) {
                let value = function.load(element);
                let var = function.add_var("ahead", value.ty(), 1);
                ahead.push(Stmt::new(StmtKind::Assign(var, value), statement.span));
            }
        }
        let mut instance = Instance { values, place: &mut place };
        let mut body = statement.body.clone();
        for stmt in &mut body {
            stmt.visit_mut(&mut |inner| instance.statement(inner));
        }
        if let Some(fold) = statement.fold() {
            body[0].update = Some(Update { statement: id.0, fold });
        }
        ahead.extend(body);
        ahead
    }

    /// A slot for each element that only some instances touch, though the run-time check covers it for all.
    fn harmless_slots(&self, function: &Function, statement: &Statement) -> Vec<usize> {
        let element =
            |slot: usize| (statement.accesses[slot].array, &statement.accesses[slot].index);
        let mut seen = Vec::new();
        for stmt in &statement.body {
            touches(stmt, &mut |touch| {
                seen.extend(
                    Statement::slot_of(touch.access).filter(|_| touch.is_certain).map(element),
                )
            });
        }
        let is_harmless = |&slot: &usize| {
            let access = &statement.accesses[slot];
            let is_whole = matches!(self.array(access.array).home, Home::Array(home)
                if matches!(function.array(home).storage, Storage::Argument | Storage::Constant(_)));
            let is_new = is_whole
                && !access.guarded
                && access.index.is_some()
                && !seen.contains(&element(slot));
            seen.extend(is_new.then(|| element(slot)));
            is_new
        };
        (0..statement.accesses.len()).filter(is_harmless).collect()
    }
}

impl View {
    pub fn offset(&self, subscripts: &[Expr]) -> Expr {
        let terms = subscripts.iter().zip(&self.strides).filter(|(s, _)| s.as_int() != Some(0));
        terms.fold(self.origin.clone(), |sum, (s, stride)| sum.plus(&s.times(stride)))
    }
}

impl Instance<'_> {
    fn value(&self, var: VarId) -> Option<&Expr> {
        let found = self.values.iter().find(|(other, _)| *other == var);
        found.map(|(_, value)| value)
    }

    fn place(&mut self, access: &Access) -> Option<Target> {
        (self.place)(Statement::slot_of(access)?)
    }

    fn expr(&mut self, e: &Expr) -> Expr {
        e.rewrite(&mut |node| match node.kind() {
            ExprKind::Var(var) => self.value(*var).cloned(),
            ExprKind::Load(access) => {
                let kind = match self.place(access)? {
                    Target::Element(element) => ExprKind::Load(element),
                    Target::Var(var) => ExprKind::Var(var),
                };
                Some(Expr::new(node.ty(), 1, kind))
            }
            _ => None,
        })
    }

    fn statement(&mut self, stmt: &mut Stmt) {
        stmt.map_exprs(|e| self.expr(e));
        match &mut stmt.kind {
            StmtKind::Assign(var, _) | StmtKind::Call { result: Some(var), .. } => {
                if let Some(ExprKind::Var(fresh)) = self.value(*var).map(Expr::kind) {
                    *var = *fresh;
                }
            }
            StmtKind::Store(to, value) => match self.place(to) {
                Some(Target::Element(element)) => *to = element,
                Some(Target::Var(var)) => stmt.kind = StmtKind::Assign(var, value.clone()),
                None => {}
            },
            _ => {}
        }
    }
}
