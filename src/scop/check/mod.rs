//! The run-time check: all that a region's model assumes, as tests on its parameters.
//!
//! Each assumption is a claim about every point of a domain. Eliminating the dimensions turns it
//! into a clause, "if the domain has points, one of these is non-negative". The tests are computed
//! with wrapping arithmetic, and the first of them bound the parameters so that nothing wraps.

mod emit;
mod overlap;
mod ranges;
mod scans;

use std::rc::Rc;

pub use overlap::InPlace;
pub use scans::choose_scans;

use super::layout::Layout;
use super::refusal::{Cause, Refusal};
use super::symbolic::{
    Atom, Atoms, Bounds, Definition, DomainId, Interval, Poly, divide_interval, interval_with,
    plainly_implies, product,
};
use super::walk::{Claim, Draft, Memory};
use crate::ir::{ArrayId, Expr, Function, Span, Stmt};

pub(super) const PAST_A_ROW: &str = "runs past the end of a row";

/// The magnitude that no parameter may pass, and no product of parameters.
const LARGEST_PARAMETER: i128 = 1 << 36;
const LARGEST_PRODUCT: i128 = 1 << 38;
/// The magnitude that nothing computed by the check may pass.
const LARGEST_VALUE: i128 = 1 << 62;

/// The code that decides whether the optimised loops may run.
#[derive(Clone, Debug, Default)]
pub struct Check {
    /// Computes the parameters and what the tests compare. It cannot trap.
    pub prelude: Vec<Stmt>,
    pub tests: Vec<Test>,
    /// The `I64` sizes of the arguments' parts that the region touches, once the tests have passed.
    pub argument_bytes: Vec<Expr>,
    /// For each pointer, the offset past all accesses, unless data choose it.
    pub ends: Vec<(ArrayId, Option<Expr>)>,
}

#[derive(Clone, Debug)]
pub struct Test {
    pub passes: Expr,
    /// What is the matter if it fails.
    pub failure: String,
    /// For a test of overlap, its arrays if the source does not mind their being one.
    pub in_place: Option<InPlace>,
}

impl Test {
    pub fn new(passes: Expr, failure: String) -> Test {
        Test { passes, failure, in_place: None }
    }
}

/// If all of `guard` are non-negative, then one of `any` is.
struct Clause {
    guard: Vec<Poly>,
    any: Vec<Poly>,
    failure: String,
}

/// Why a clause is asked for.
#[derive(Clone, Copy)]
struct Demand<'a> {
    failure: &'a dyn Fn() -> String,
    /// The refusal if no parameters can satisfy it.
    refusal: &'a dyn Fn() -> Refusal,
    /// Whether to refuse even if an empty domain would satisfy it.
    is_urgent: bool,
}

struct Checker<'a> {
    draft: &'a mut Draft,
    function: &'a mut Function,
    clauses: Vec<Clause>,
    layouts: &'a [(ArrayId, Layout)],
    span: Span,
}

/// Builds the check, and gives with it the constraints that hold whenever it passes.
pub fn build(
    draft: &mut Draft,
    function: &mut Function,
    layouts: &[(ArrayId, Layout)],
    products: &[Poly],
    span: Span,
) -> Result<(Check, Vec<Poly>), Refusal> {
    let mut checker = Checker { draft, function, clauses: Vec::new(), layouts, span };
    for obligation in checker.draft.required() {
        checker.discharge(obligation)?;
    }
    let mut ranges = Vec::new();
    for (array, layout) in layouts {
        checker.bound_subscripts(*array, layout)?;
        ranges.push(checker.range(*array, layout)?);
    }
    let unconditional = checker.clauses.iter().filter_map(|clause| {
        match (clause.guard.as_slice(), clause.any.as_slice()) {
            ([], [only]) => Some(only.clone()),
            _ => None,
        }
    });
    let context = unconditional.collect();
    Ok((checker.emit(&ranges, products)?, context))
}

fn with_line(text: &str, span: Span) -> String {
    match span.line() {
        0 => text.into(),
        line => format!("{text} (line {line})"),
    }
}

/// The values of a parameter once the check has bounded it.
fn limited(atoms: &Atoms, atom: Atom) -> Interval {
    if let Some(Definition::Floor(dividend, by)) = atoms.as_param(atom).map(|p| &p.definition) {
        return divide_interval(limited_interval(atoms, dividend), *by);
    }
    let (low, high) = atoms.atom_interval(atom);
    (low.max(-LARGEST_PARAMETER), high.min(LARGEST_PARAMETER))
}

fn limited_interval(atoms: &Atoms, poly: &Poly) -> Interval {
    interval_with(poly, |m| product(m, |atom| limited(atoms, atom)))
}

impl Checker<'_> {
    /// Counts work, and ends the attempt if the budget is spent.
    fn spend(&self, operations: usize) -> Result<(), Refusal> {
        match self.draft.symbols.atoms.spend(operations) {
            true => Ok(()),
            false => Err(self.refusal(Cause::OverBudget)),
        }
    }

    /// A refusal for which no one statement is to blame.
    fn refusal(&self, cause: Cause) -> Refusal {
        let item = self.draft.sites.last().map_or(0, |site| site.item);
        Refusal { cause, span: self.span, item }
    }

    fn discharge(&mut self, index: usize) -> Result<(), Refusal> {
        let obligation = &self.draft.obligations[index];
        let (domain, span, item) = (obligation.domain, obligation.span, obligation.item);
        let claim = obligation.claim.clone();
        let (Claim::Within(.., text) | Claim::Never(text)) = claim else {
            return Ok(());
        };
        let demand = Demand {
            failure: &|| with_line(text, span),
            refusal: &|| Refusal { cause: Cause::Certain(text.into()), span, item },
            is_urgent: false,
        };
        let Claim::Within(value, (low, high), _) = claim else {
            for bounds in self.bounds(domain, &Poly::default()) {
                self.demand(&bounds.guard, Vec::new(), demand)?;
            }
            return Ok(());
        };
        let (low, high) = (low.max(-LARGEST_VALUE / 2), high.min(LARGEST_VALUE / 2));
        for bounds in self.product_bounds(domain, &value, demand)? {
            self.demand_range(&bounds, &low.into(), &high.into(), demand)?;
        }
        Ok(())
    }

    fn bounds(&mut self, domain: DomainId, value: &Poly) -> Vec<Bounds> {
        let mut bounds = self.draft.symbols.bounds(domain, value);
        bounds.retain(|bounds| !bounds.is_empty());
        bounds
    }

    /// The bounds of a polynomial that may multiply variables by parameters.
    fn product_bounds(
        &mut self,
        domain: DomainId,
        poly: &Poly,
        demand: Demand,
    ) -> Result<Vec<Bounds>, Refusal> {
        if poly.is_affine() {
            return Ok(self.bounds(domain, poly));
        }
        let (mut subscripts, mut strides) = (vec![poly.split_invariant().1], vec![Poly::from(1)]);
        for (variable, stride) in poly.strides() {
            let sign = stride.leading().1.signum();
            subscripts.push(&Poly::from(variable) * sign);
            strides.push(&stride * sign);
        }
        let corners = self.corners(domain, &subscripts, &strides, false, demand)?;
        let bounds = |corner: ranges::Corners| Bounds {
            lower: vec![corner.low.offset],
            upper: vec![corner.high.offset],
            guard: corner.low.guard,
        };
        Ok(corners.into_iter().map(bounds).collect())
    }

    fn demand_range(
        &mut self,
        bounds: &Bounds,
        low: &Poly,
        high: &Poly,
        demand: Demand,
    ) -> Result<(), Refusal> {
        if bounds.lower.is_empty() || bounds.upper.is_empty() {
            return Err((demand.refusal)());
        }
        let above = bounds.lower.iter().map(|bound| bound - low).collect();
        self.demand(&bounds.guard, above, demand)?;
        let below = bounds.upper.iter().map(|bound| high - bound).collect();
        self.demand(&bounds.guard, below, demand)
    }

    /// Adds a clause unless it is sure to hold.
    fn demand(
        &mut self,
        guard: &Rc<[Poly]>,
        any: Vec<Poly>,
        demand: Demand,
    ) -> Result<(), Refusal> {
        self.spend(40 * any.len() + self.clauses.len() * (2 + guard.len()))?;
        if any.iter().any(Poly::has_overflowed) {
            return Err(Refusal { cause: Cause::LargeNumbers, ..(demand.refusal)() });
        }
        let symbols = &mut self.draft.symbols;
        let mut open = Vec::new();
        for row in any {
            let row = row.tightened();
            if row.as_constant().is_some_and(|constant| constant >= 0)
                || plainly_implies(guard, std::slice::from_ref(&row))
            {
                return Ok(());
            }
            if limited_interval(&symbols.atoms, &row).0 >= 0 {
                self.draft.variables.require_fit(row.filter(|_, _| true));
                return Ok(());
            }
            if row.as_constant().is_none() {
                open.push(row);
            }
        }
        let covers = |clause: &Clause| {
            let is_allowed = |row: &Poly| {
                let row = std::slice::from_ref(row);
                open.iter().any(|other| plainly_implies(row, std::slice::from_ref(other)))
            };
            plainly_implies(guard, &clause.guard) && clause.any.iter().all(is_allowed)
        };
        if self.clauses.iter().any(covers)
            || open.iter().any(|row| symbols.implies(guard, row))
            || (open.is_empty() && symbols.contradicts(guard))
        {
            return Ok(());
        }
        let guard = self.essential(guard);
        let is_scanned = |row: &Poly| self.draft.symbols.atoms.is_scanned(row);
        if open.is_empty()
            && (guard.is_empty() || demand.is_urgent && !guard.iter().any(is_scanned))
        {
            return Err((demand.refusal)());
        }
        self.clauses.push(Clause { guard, any: open, failure: (demand.failure)() });
        Ok(())
    }

    /// A guard without the rows that the others imply.
    fn essential(&mut self, guard: &[Poly]) -> Vec<Poly> {
        let mut rows = guard.to_vec();
        for k in (0..rows.len()).rev() {
            let row = rows.remove(k);
            let is_lone = |m| rows.iter().all(|other| other.coefficient(m) == 0);
            let is_plain = matches!(row.terms(), [(m, _)] if row.constant < 0 && is_lone(*m));
            if is_plain || !self.draft.symbols.implies(&rows, &row) {
                rows.insert(k, row);
            }
        }
        rows
    }

    fn bound_subscripts(&mut self, array: ArrayId, layout: &Layout) -> Result<(), Refusal> {
        if !layout.is_strict {
            return Ok(());
        }
        let name = self.function.array(array).name.clone();
        let mut seen = Vec::new();
        for site in 0..self.draft.sites.len() {
            let access = &self.draft.sites[site];
            if access.memory != Memory::Array(array) {
                continue;
            }
            let (span, item, is_exact) = (access.span, access.item, access.is_exact);
            let failure = match layout.is_view {
                true => PAST_A_ROW,
                false => "is out of bounds",
            };
            let demand = Demand {
                failure: &|| with_line(&format!("a subscript of `{name}` {failure}"), span),
                refusal: &|| Refusal { cause: Cause::stray_subscript(&name, is_exact), span, item },
                is_urgent: !is_exact,
            };
            for variant in access.variants.clone() {
                let subscripts = variant.subscripts.into_iter().zip(&layout.extents);
                for (subscript, extent) in subscripts {
                    self.spend(seen.len())?;
                    let key = (variant.domain, subscript, extent);
                    if let (Some(extent), false) = (extent, seen.contains(&key)) {
                        for bounds in self.bounds(key.0, &key.1) {
                            self.demand_range(&bounds, &0.into(), &(extent.clone() - 1), demand)?;
                        }
                        seen.push(key);
                    }
                }
            }
        }
        Ok(())
    }
}
