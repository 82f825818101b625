//! Polynomials back to `I64` expressions.

use rustc_hash::FxHashSet;

use super::{Atom, Atoms, Class, Cond, Definition, Monomial, Piecewise, Poly};
use crate::ir::{BinaryOp, CompareOp, Expr, ExprKind, Function, Overflow, Type, Value, VarId};

const COST_OF_TERM: usize = 100;

/// The variables that hold a region's parameters and dimensions, made when first needed.
#[derive(Default)]
pub struct Variables {
    params: Vec<Option<VarId>>,
    dims: Vec<VarId>,
    /// Invariants that are divided or compared, so that their true values must fit `I64`.
    pub must_fit: Vec<Poly>,
    listed: FxHashSet<Poly>,
}

/// Builds expressions that wrap: they are right modulo 2^64 whatever the parameters are.
pub struct ExprBuilder<'a> {
    pub atoms: &'a Atoms,
    pub function: &'a mut Function,
    pub variables: &'a mut Variables,
}

impl Variables {
    pub fn builder<'a>(&'a mut self, atoms: &'a Atoms, to: &'a mut Function) -> ExprBuilder<'a> {
        ExprBuilder { atoms, function: to, variables: self }
    }

    pub fn require_fit(&mut self, invariant: Poly) {
        if invariant.as_constant().is_none() && self.listed.insert(invariant.clone()) {
            self.must_fit.push(invariant);
        }
    }

    /// The variable of parameter `k`, if anything reads it.
    pub fn of_param(&self, k: usize) -> Option<VarId> {
        self.params.get(k).copied().flatten()
    }
}

fn wrapping(op: fn(Overflow) -> BinaryOp, a: Expr, b: Expr) -> Expr {
    Expr::binary(op(Overflow::Wraps), a, b)
}

impl ExprBuilder<'_> {
    pub fn dim(&mut self, depth: usize) -> VarId {
        while self.variables.dims.len() <= depth {
            let name = format!("i{}", self.variables.dims.len());
            let var = self.function.add_var(name, Type::I64, 1);
            self.variables.dims.push(var);
        }
        self.variables.dims[depth]
    }

    pub fn param_name(&self, k: usize) -> String {
        let param = &self.atoms.params[k];
        let of = |array, suffix| format!("{}_{suffix}", self.function.array(array).name);
        match (&param.name, &param.definition) {
            (Some(name), _) => name.clone(),
            (_, Definition::Element(array, _)) => of(*array, "element"),
            (_, Definition::Least(array)) => of(*array, "least"),
            (_, Definition::Greatest(array)) => of(*array, "greatest"),
            _ => "p".into(),
        }
    }

    /// How a message names parameter `k`, in the source's terms.
    pub fn describe_param(&self, k: usize) -> String {
        let param = &self.atoms.params[k];
        let computed = |name: &str| format!("a value computed from `{name}`");
        let described = match (&param.name, &param.definition) {
            (Some(name), _) => Some(format!("`{name}`")),
            (
                _,
                Definition::Element(array, _)
                | Definition::Least(array)
                | Definition::Greatest(array),
            ) => Some(format!("an element of `{}`", self.function.array(*array).name)),
            (_, Definition::Value(e)) => {
                e.read_vars().first().map(|&var| computed(&self.function.var(var).name))
            }
            (_, Definition::Operation(_, operands)) => {
                let polys = operands.iter().filter_map(|operand| operand.single());
                let mut params = polys.flat_map(Poly::atoms).filter_map(|a| self.atoms.as_param(a));
                params.find_map(|param| param.name.as_deref()).map(computed)
            }
            _ => None,
        };
        described.unwrap_or_else(|| "a value in a bound or a subscript".into())
    }

    pub fn param(&mut self, k: usize) -> VarId {
        if let Some(var) = self.variables.of_param(k) {
            return var;
        }
        let var = self.function.add_var(self.param_name(k), Type::I64, 1);
        self.variables.params.resize(self.atoms.params.len(), None);
        self.variables.params[k] = Some(var);
        var
    }

    /// The value of an atom that does not depend on data.
    pub fn atom(&mut self, atom: Atom) -> Expr {
        match atom.class() {
            Class::Param(k) => Expr::counter(self.param(k)),
            Class::Dim(depth) => Expr::counter(self.dim(depth)),
            Class::Hidden(k) => {
                let (dividend, by) =
                    self.atoms.hidden[k].floor.as_ref().expect("data has no closed form");
                self.exact(dividend).floor_div(*by as i64)
            }
        }
    }

    pub fn monomial(&mut self, monomial: Monomial) -> Expr {
        let factors = monomial.atoms().map(|atom| self.atom(atom));
        let product = factors.reduce(|a, b| wrapping(BinaryOp::Mul, a, b));
        product.unwrap_or_else(|| Expr::int(1))
    }

    pub fn poly(&mut self, poly: &Poly) -> Expr {
        // Later phases take far longer over a term than it takes to write.
        self.atoms.spend(COST_OF_TERM * (1 + poly.terms().len()));
        let mut terms = poly.terms().to_vec();
        terms.sort_by_key(|&(monomial, c)| (c < 0, std::cmp::Reverse(monomial.degree())));
        let mut constant = poly.constant;
        let mut sum = None;
        if terms.first().is_none_or(|(_, c)| *c < 0) {
            sum = Some(Expr::int(std::mem::take(&mut constant) as i64));
        }
        terms.extend((constant != 0).then_some((Monomial::ONE, constant)));
        for (monomial, coefficient) in terms {
            let factor = Expr::int(coefficient.abs() as i64);
            let term = match coefficient.abs() {
                _ if monomial == Monomial::ONE => factor,
                1 => self.monomial(monomial),
                _ => wrapping(BinaryOp::Mul, self.monomial(monomial), factor),
            };
            sum = Some(match sum {
                None => term,
                Some(sum) if coefficient < 0 => wrapping(BinaryOp::Sub, sum, term),
                Some(sum) => wrapping(BinaryOp::Add, sum, term),
            });
        }
        sum.expect("a sum starts with a term or the constant")
    }

    /// As `poly`, and has the run-time check make sure that it does not wrap.
    pub fn exact(&mut self, poly: &Poly) -> Expr {
        self.variables.require_fit(poly.split_invariant().1);
        self.poly(poly)
    }

    /// The test `row >= 0`, or with `holds` false its opposite.
    pub fn constraint(&mut self, row: &Poly, holds: bool) -> Expr {
        let left = row.filter(|_, coefficient| coefficient > 0);
        let op = if holds { CompareOp::Ge } else { CompareOp::Lt };
        Expr::compare(op, self.exact(&left), self.exact(&(&left - row)))
    }

    pub fn condition(&mut self, condition: &Cond) -> Expr {
        let (parts, op, neutral) = match condition {
            Cond::NonNegative(row) => return self.constraint(row, true),
            Cond::All(parts) => (parts, BinaryOp::And, true),
            Cond::Any(parts) => (parts, BinaryOp::Or, false),
        };
        let parts = parts.iter().map(|part| self.condition(part));
        let joined = parts.reduce(|a, b| Expr::binary(op, a, b));
        joined.unwrap_or_else(|| Expr::bool(neutral))
    }

    pub fn piecewise(&mut self, value: &Piecewise) -> Expr {
        match value {
            Piecewise::Single(poly) => self.poly(poly),
            _ => self.cases(value),
        }
    }

    fn cases(&mut self, value: &Piecewise) -> Expr {
        match value {
            Piecewise::Single(poly) => self.exact(poly),
            Piecewise::Min(arms) => self.cases(&arms[0]).least(&self.cases(&arms[1])),
            Piecewise::Max(arms) => self.cases(&arms[0]).greatest(&self.cases(&arms[1])),
            Piecewise::Select(condition, arms) => {
                let condition = self.condition(condition);
                Expr::choose(condition, self.cases(&arms[0]), self.cases(&arms[1]))
            }
        }
    }

    /// A value in the type that the program gives it.
    pub fn typed(&mut self, value: &Piecewise, ty: Type) -> Expr {
        match value.as_constant() {
            Some(constant) => Expr::constant(Value::from_int(ty, constant as i64)),
            None => self.piecewise(value).cast(ty),
        }
    }

    /// What computes parameter `k` without trapping. It must not be the result of a scan.
    pub fn definition(&mut self, k: usize) -> Expr {
        let value = match &self.atoms.params[k].definition {
            Definition::Value(value) => value.clone(),
            Definition::Floor(dividend, by) => self.exact(dividend).floor_div(*by as i64),
            Definition::Cases(value) => self.cases(value),
            Definition::Operation(pattern, operands) => {
                let mut operands = operands.iter();
                let value = pattern.map_operands(|old| {
                    self.typed(operands.next().expect("each operand has a value"), old.ty())
                });
                match value.kind() {
                    ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) => {
                        let is_defined = divisor.clone().cast(Type::Bool);
                        Expr::choose(is_defined, value.clone(), divisor.clone())
                    }
                    _ => value,
                }
            }
            Definition::Element(array, offset) => {
                let offset = self.poly(offset);
                self.function.element_or_zero(*array, offset)
            }
            // Only the statements of a guess read it, and they were dropped.
            Definition::Placeholder(..) => Expr::int(0),
            Definition::Least(_) | Definition::Greatest(_) => {
                panic!("the parameter `{}` has no expression", self.param_name(k))
            }
        };
        value.cast(Type::I64)
    }
}
