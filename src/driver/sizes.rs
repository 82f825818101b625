//! How much each nest of loops does and touches, as formulas of its sizes.

use std::collections::BTreeMap;

use super::pipeline::Pipeline;
use super::{Error, Options};
use crate::ir::analysis::{any_stmt, visit_nodes};
use crate::ir::{ExprKind, Function, Span, StmtKind};
use crate::presburger::{self, Aff, Budget, Constraint, DimType, Int, PwQPolynomial, Set, Space};
use crate::scop::{AccessKind, Array, MemoryAccess, Scop, Statement};

/// The work allowed for one formula. One that needs more is too long to read.
const MOST_WORK: u64 = 20_000_000;

/// What one outermost loop of a region does, as the source has it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NestSize {
    /// The loop.
    pub span: Span,
    /// The arithmetic, comparisons and calls in its statements. Loop control and affine subscripts
    /// are left out.
    pub operations: Result<Formula, &'static str>,
    /// The bytes of the distinct array elements that it reads or writes.
    pub footprint: Result<Formula, &'static str>,
}

/// A number that depends on the sizes of a nest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Formula {
    /// Of the region's parameters.
    pub count: PwQPolynomial,
    /// False if it is an upper bound, because branches or subscripts depend on data.
    pub is_exact: bool,
    /// Its value at the options' estimates, if they give all that it depends on.
    pub estimate: Option<Int>,
}

/// The operations and the footprint of each nest that fits the polyhedral model, in the order of
/// the source, or for either the reason why it has no formula. Compiling does none of this work.
///
/// ```
/// use polylift::{Options, frontend::c, nest_sizes};
///
/// let source = "void f(int n, float a[n]) { for (int i = 0; i < n; i++) a[i] = 3 * a[i] + 1; }";
/// let nest = &nest_sizes(&c::parse(source, None)?, &Options::new())?[0];
/// assert_eq!(nest.operations.clone()?.count.formulas(), ["2*n : n > 0"]);
/// assert_eq!(nest.footprint.clone()?.count.formulas(), ["4*n : n > 0"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn nest_sizes(function: &Function, options: &Options) -> Result<Vec<NestSize>, Error> {
    let (sizes, _) = Pipeline::run(function, options, |pipeline| {
        let (budget, mut sizes) = (&options.allowance.budget(), Vec::<NestSize>::new());
        for region in pipeline.detect(false) {
            let (scop, estimates) = (&region.scop, pipeline.settings(&region).estimates);
            // A loop that was split has several entries.
            let span = |statement: &Statement| {
                statement.loops.first().map(|outer| scop.loops[outer.index()].span)
            };
            for statements in scop.statements.chunk_by(|a, b| span(a) == span(b)) {
                let Some(span) = span(&statements[0]) else { continue };
                let nest = Nest { scop, statements };
                let formula = |count: fn(&Nest, &Budget) -> Counted| match budget
                    .within(MOST_WORK, |part| count(&nest, part))
                {
                    Ok(Some((count, is_exact))) => Ok(Formula {
                        estimate: estimate(&count, &estimates, budget),
                        count,
                        is_exact,
                    }),
                    Err(presburger::Error::Unbounded(_)) => Err("it depends on data"),
                    _ => Err("counting it takes too much work"),
                };
                sizes.push(NestSize {
                    span,
                    operations: formula(operations),
                    footprint: formula(footprint),
                });
            }
        }
        Ok(sizes)
    })?;
    Ok(sizes)
}

struct Nest<'a> {
    scop: &'a Scop,
    statements: &'a [Statement],
}

/// A count, and whether it is exact.
type Counted = presburger::Result<(PwQPolynomial, bool)>;

fn has_branch(statement: &Statement) -> bool {
    let mut chooses = false;
    visit_nodes(&statement.body, |node| chooses |= matches!(node.kind(), ExprKind::Select(..)));
    chooses
        || any_stmt(&statement.body, &mut |stmt| {
            matches!(stmt.kind, StmtKind::If(..) | StmtKind::Exit(_))
        })
}

fn operations(nest: &Nest, budget: &Budget) -> Counted {
    let mut terms = Vec::new();
    for statement in nest.statements {
        if statement.has_loop() {
            return Err(presburger::Error::Unbounded("a loop is not in the model".into()));
        }
        let mut each = 0;
        visit_nodes(&statement.body, |node| {
            use ExprKind::{Binary, Compare, Math, Unary};
            each +=
                usize::from(matches!(node.kind(), Unary(..) | Binary(..) | Compare(..) | Math(..)));
        });
        any_stmt(&statement.body, &mut |stmt| {
            each += usize::from(matches!(stmt.kind, StmtKind::Call { .. }));
            false
        });
        terms.push((each, statement.domain.clone()));
    }
    Ok((weighted_sum(nest.scop, terms, budget)?, !nest.statements.iter().any(has_branch)))
}

fn footprint(nest: &Nest, budget: &Budget) -> Counted {
    let (mut touched, mut is_exact) = (BTreeMap::<usize, Set>::new(), true);
    for statement in nest.statements {
        for access in &statement.accesses {
            let array = nest.scop.array(access.array);
            if array.is_variable() {
                continue;
            }
            is_exact &= is_certain(access, array) && !has_branch(statement);
            let mut elements =
                access.latest_relation(nest.scop, statement, budget)?.range(budget)?;
            if access.index.is_none() {
                elements = elements.constrain(&within_extents(array))?;
            }
            if let Some(earlier) = touched.get(&access.array.index()) {
                elements = earlier.union(&elements)?;
            }
            touched.insert(access.array.index(), elements);
        }
    }
    let bytes =
        |(array, elements): (usize, Set)| (nest.scop.arrays[array].element.bytes(), elements);
    Ok((weighted_sum(nest.scop, touched.into_iter().map(bytes).collect(), budget)?, is_exact))
}

/// Whether each instance makes the access, and different subscripts name different elements.
fn is_certain(access: &MemoryAccess, array: &Array) -> bool {
    access.index.is_some()
        && access.kind != AccessKind::MayWrite
        && !access.guarded
        && array.view.is_none()
}

fn within_extents(array: &Array) -> Vec<Constraint> {
    let known = array
        .extents
        .iter()
        .enumerate()
        .filter_map(|(k, extent)| Some((Aff::dim(k), extent.clone()?)));
    known
        .flat_map(|(subscript, extent)| {
            [Constraint::NonNegative(subscript.clone()), Constraint::lt(subscript, extent)]
        })
        .collect()
}

/// The sum of the number of points of each set, times its weight.
fn weighted_sum(
    scop: &Scop,
    terms: Vec<(usize, Set)>,
    budget: &Budget,
) -> presburger::Result<PwQPolynomial> {
    let mut sum = PwQPolynomial::zero(Space::params_only(scop.params.clone()));
    for (weight, set) in terms.into_iter().filter(|(weight, _)| *weight > 0) {
        sum = sum.add(&set.card(budget)?.scale(weight, budget)?, budget)?;
    }
    sum.coalesce(budget)
}

fn estimate(count: &PwQPolynomial, estimates: &[Option<i64>], budget: &Budget) -> Option<Int> {
    let value = |(k, estimate): (usize, &Option<i64>)| {
        estimate.or((count.involves_dims(DimType::Param, k, 1) == Ok(false)).then_some(0))
    };
    count
        .evaluate(
            &estimates.iter().enumerate().map(value).collect::<Option<Vec<_>>>()?,
            &[],
            budget,
        )
        .ok()
}
