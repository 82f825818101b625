//! The loops of a region, from its model and a tree.

use super::ast::{Loop, Node};
use super::condition::floors;
use super::context::Purpose;
use super::emit::{Meaning, Scope};
use super::generate::{Step, generate, paths};
use crate::ir::analysis::assigned;
use crate::ir::{
    ArrayDecl, Expr, Facts, Function, Offsets, Partial, Plan, Reduction, Span, Stmt, StmtKind,
    Storage,
};
use crate::presburger::{Aff, Budget, Error, Result, Set, Term};
use crate::scop::{Home, MemoryId, Scop, StmtId};
use crate::tree::{Member, Subscripts, Tree};

/// Code that runs the statements of `scop` in the order of `tree`. In vector loops it may
/// load ahead (see `Scop::instantiate`).
pub(crate) fn region(
    function: &mut Function,
    scop: &Scop,
    tree: &Tree,
    loads_ahead: bool,
    budget: &Budget,
) -> Result<Vec<Stmt>> {
    let domains: Vec<&Set> = scop.statements.iter().map(|s| &s.domain).collect();
    let paths = paths(tree, &domains)?;
    let assumed = scop.context.align_params(&scop.params);
    let mut code = generate((&paths, &domains), &assumed, Purpose::Running, budget)?;

    let mut global = vec![false; scop.arrays.len()];
    for (statement, path) in scop.statements.iter().zip(&paths) {
        for array in statement.accesses.iter().map(|access| access.array.index()) {
            let is_local = path.iter().any(|step| matches!(step, Step::Mark(a) if *a == array));
            global[array] |= scop.arrays[array].home == Home::New && !is_local;
        }
    }
    for array in (0..global.len()).rev().filter(|&array| global[array]) {
        code = vec![Node::Mark(array, code)];
    }
    let homes = scop.arrays.iter().map(|array| array.home).collect();
    let mut model = Model { scop, paths: &paths, homes, loads_ahead };
    Scope::new(function, &scop.param_values, scop.span).emit(&code, &mut model)
}

struct Model<'a> {
    scop: &'a Scop,
    paths: &'a [Vec<Step<'a>>],
    /// Where each array lives at this place.
    homes: Vec<Home>,
    loads_ahead: bool,
}

impl Model<'_> {
    /// The ends, as offsets, of the elements that a statement's accumulator may be.
    fn offsets(&self, at: &Scope, statement: u32, bounds: &Subscripts) -> Result<Offsets> {
        let tightest = |ends: &[Aff], pick: fn(&Expr, &Expr) -> Expr| {
            let ends = ends.iter().map(|end| at.values.aff(end)).collect::<Result<Vec<Expr>>>()?;
            Ok(ends.into_iter().reduce(|a, b| pick(&a, &b)).expect("a range has two ends"))
        };
        let least = tightest(&bounds.lowers, Expr::greatest)?;
        let greatest = tightest(&bounds.uppers, Expr::least)?;
        let accumulator = self.scop.statement(StmtId(statement)).accumulator();
        let array = self.scop.array(accumulator.expect("a listed statement is a reduction").array);
        let Some(view) = &array.view else {
            return Ok((least, greatest));
        };
        // A stride may be negative.
        let [a, b] = [least, greatest].map(|subscript| view.offset(&[subscript]));
        Ok((a.least(&b), a.greatest(&b)))
    }

    /// The floors in the members of a statement, each with its value in terms of the counters.
    fn known_floors(&self, statement: usize, values: &[Aff]) -> Vec<(Term, Aff)> {
        let members = self.paths[statement].iter().filter_map(|step| match step {
            Step::Member(member) => Some(member.values.get(statement)),
            _ => None,
        });
        let iterators = &values[values.len() - self.scop.statements[statement].depth()..];
        let mut known: Vec<(Term, Aff)> = Vec::new();
        let timed = members.zip(values).filter_map(|(member, value)| Some((member?, value)));
        let mut tiles: Vec<_> = timed.filter(|(member, _)| !member.is_affine()).collect();
        // A wavefront is a sum of floors, of which the other members give all but one.
        tiles.sort_by_key(|(member, _)| floors(member).count());
        for (member, value) in tiles {
            let is_known = |term: &Term| known.iter().any(|(own, _)| own == term);
            if let Some(floor) = floors(member).filter(|floor| !is_known(floor.term)).last() {
                let scaled = value - place(&floor.rest_of(member), iterators, &known);
                let scaled = if floor.coefficient.is_negative() { -scaled } else { scaled };
                known.push((floor.term.clone(), scaled.floor(&floor.coefficient.abs())));
            }
        }
        known
    }
}

/// An expression over a statement's dimensions in terms of the counters.
fn place(aff: &Aff, iterators: &[Aff], known: &[(Term, Aff)]) -> Aff {
    if aff.is_affine() {
        return aff.compose(iterators);
    }
    let constant = Aff::constant(aff.constant_term());
    aff.terms().iter().fold(constant, |sum, (term, coefficient)| {
        let value = match (known.iter().find(|(own, _)| own == term), term) {
            (Some((_, value)), _) => value.clone(),
            (None, Term::Floor(numerator, divisor)) => {
                place(numerator, iterators, known).floor(divisor)
            }
            (None, _) => Aff::from(term.clone()).compose(iterators),
        };
        sum.plus_multiple(coefficient, &value)
    })
}

/// Whether `body` is statements, or loops around them with guards only between them.
fn is_perfect(body: &[Node]) -> bool {
    match body {
        [Node::Mark(_, body)] => is_perfect(body),
        [Node::For(inner)] => is_perfect(&inner.body),
        [Node::If { then, otherwise, .. }] => {
            otherwise.is_empty() && matches!(then[..], [Node::For(_)]) && is_perfect(then)
        }
        _ => body.iter().all(|node| matches!(node, Node::Instance { .. })),
    }
}

impl Meaning for Model<'_> {
    fn describe(&self, counted: &Loop) -> (String, Plan, Span) {
        let own_span = self.scop.statements[counted.level.0].span;
        let Some(member) = counted.member(self.paths) else {
            return (String::new(), Plan::InOrder, own_span);
        };
        let is_product = matches!(member.plan, Plan::Product { .. });
        let plan = match counted.keeps_plan && (!is_product || is_perfect(&counted.body)) {
            true => member.plan.clone(),
            false => Plan::InOrder,
        };
        let span = if member.span == Span::default() { own_span } else { member.span };
        (member.name.clone(), plan, span)
    }

    fn facts(&self, at: &Scope, counted: &Loop, body: &[Stmt]) -> Result<Facts> {
        let plain = Member::default();
        let member = counted.member(self.paths).unwrap_or(&plain);
        let mut facts = Facts {
            is_parallel: member.coincident,
            reach: member.reach,
            likely_trips: member.likely_trips,
            passes: !member.passed.is_empty(),
            ..Facts::default()
        };
        for Reduction { statement, partial } in &member.reductions {
            let partial = match partial {
                Partial::Joined => Partial::Joined,
                Partial::Delayed => Partial::Delayed,
                Partial::Copied(bounds) => Partial::Copied(self.offsets(at, *statement, bounds)?),
            };
            facts.reductions.push(Reduction { statement: *statement, partial });
        }
        // The scalars whose lives have begun are those that have homes here.
        let alive = self.homes.iter().filter_map(|home| match home {
            Home::Var(var) => Some(*var),
            _ => None,
        });
        facts.shared = alive.collect();
        if !facts.shared.is_empty() {
            facts.shared.keep_only(&assigned(body));
        }
        Ok(facts)
    }

    fn instance(&mut self, at: &mut Scope, statement: usize, values: &[Aff]) -> Result<Vec<Stmt>> {
        let iterators = &values[values.len() - self.scop.statements[statement].depth()..];
        let known = self.known_floors(statement, values);
        let arguments: Vec<Expr> =
            iterators.iter().map(|i| at.values.aff(i)).collect::<Result<_>>()?;
        let mut failure: Option<Error> = None;
        let mut subscript = |aff: &Aff| {
            at.values.aff(&place(aff, iterators, &known)).unwrap_or_else(|error| {
                failure = Some(error);
                Expr::int(0)
            })
        };
        let home = |array: MemoryId| self.homes[array.index()];
        let is_vector =
            |step: &Step| matches!(step, Step::Member(member) if member.plan == Plan::Vector);
        let id = (
            StmtId(statement as u32),
            self.loads_ahead && self.paths[statement].iter().any(is_vector),
        );
        let body = self.scop.instantiate(at.function, id, &arguments, &mut subscript, &home);
        failure.map_or(Ok(body), Err)
    }

    fn marked(&mut self, at: &mut Scope, index: usize, body: &[Node]) -> Result<Vec<Stmt>> {
        let (array, span) = (&self.scop.arrays[index], self.scop.span);
        if array.home != Home::New {
            return at.emit(body, self);
        }
        let extents = array.extents.iter().map(|extent| match extent {
            Some(extent) => at.values.aff(extent),
            None => Err(Error::Unbounded(format!("the new array {} has no size", array.name))),
        });
        let mut extents = extents.collect::<Result<Vec<Expr>>>()?.into_iter();
        let home = match extents.next() {
            None => Home::Var(at.function.add_var(&array.name, array.element, 1)),
            rows => Home::Array(at.function.add_array(ArrayDecl {
                name: array.name.clone(),
                element: array.element,
                rows,
                inner: extents.collect(),
                storage: Storage::Local,
                span,
            })),
        };
        let outer = std::mem::replace(&mut self.homes[index], home);
        let body = at.emit(body, self)?;
        self.homes[index] = outer;
        Ok(match home {
            Home::Array(array) => {
                vec![Stmt::new(StmtKind::Local { array, zeroed: false, body }, span)]
            }
            _ => body,
        })
    }
}
