//! Keeps changed accesses inside their arrays.

use super::Error;
use crate::deps::legality::small_point;
use crate::presburger::{Aff, Budget, Constraint, Map, Result, Set, Space};
use crate::scop::{Home, MemoryAccess, MemoryId, Scop, Statement};

/// What must hold at run time for the changed accesses of `scop` to stay in bounds, each with what
/// it means if it does not. An access that is out of bounds whenever it runs is an error.
///
/// If the loops are `planned`, the new arrays are left to the checker, as the optimiser's are.
pub(super) fn conditions(
    original: &Scop,
    scop: &Scop,
    planned: bool,
    budget: &Budget,
) -> std::result::Result<Vec<(Set, String)>, Error> {
    let mut conditions = Vec::new();
    let mut context = scop.context.clone();
    for statement in &scop.statements {
        for (k, access) in statement.accesses.iter().enumerate() {
            let array = scop.array(access.array);
            let is_changed = match array.home {
                Home::New => !planned,
                _ => statement.origin.is_none() || access.is_changed(),
            };
            if !is_changed {
                continue;
            }
            let touched = access.latest_relation(scop, statement, budget)?;
            let touched = touched.intersect_params(&context, budget)?;
            let safe = safe_elements(original, scop, access, budget)?;
            let outside = touched.subtract_range(&safe, budget)?;
            if outside.is_empty(budget)? {
                continue;
            }
            let name =
                statement.origin.as_ref().map_or("Copy".into(), |o| format!("S{}", o.statement.0));
            let condition = context.subtract(&outside.params(budget)?, budget)?;
            if condition.is_disjoint(&touched.params(budget)?, budget)? {
                let element = example(&outside, budget)?;
                let cause =
                    format!("access {k} is out of bounds whenever it runs: it reaches {element}");
                return Err(Error::invalid(format!("statement {name}"), cause));
            }
            let condition = condition.coalesce(budget)?;
            let reason = format!("access {k} of {name} would leave the bounds of {}", array.name);
            conditions.push((condition.gist(&context, budget)?, reason));
            context = condition;
        }
    }
    Ok(conditions)
}

fn example(outside: &Map, budget: &Budget) -> Result<String> {
    let elements = outside.range(budget)?;
    let mut text = elements.tuple().name().unwrap_or_default().to_owned();
    for point in small_point(&elements, budget)?.iter() {
        text.extend(point.coordinates().iter().map(|c| format!("[{c}]")));
    }
    Ok(text)
}

/// The elements that are known to exist, and that may be written if `access` writes.
fn safe_elements(
    original: &Scop,
    scop: &Scop,
    access: &MemoryAccess,
    budget: &Budget,
) -> Result<Set> {
    let array = scop.array(access.array);
    let space = Space::set(scop.params.clone(), array.tuple());
    let uses = || uses(original, access.array);
    let is_ours =
        array.home == Home::New || uses().any(|(_, a)| a.is_write()) || !access.is_write();
    let extents: Option<Vec<Aff>> = array.extents.iter().cloned().collect();
    if let Some(extents) =
        extents.filter(|_| is_ours && array.view.is_none() && !array.visible_after)
    {
        let bounds = extents.into_iter().enumerate().flat_map(|(d, extent)| {
            [Constraint::NonNegative(Aff::dim(d)), Constraint::lt(Aff::dim(d), extent)]
        });
        return Set::from_constraints(space, &bounds.collect::<Vec<_>>());
    }
    // Of the caller's memory, the region's run-time check covers only what the source touches.
    let mut touched = Set::empty(space);
    for (statement, old) in uses().filter(|(_, a)| is_ours && a.index.is_some() && !a.guarded) {
        touched =
            touched.union(&old.latest_relation(original, statement, budget)?.range(budget)?)?;
    }
    touched.coalesce(budget)
}

fn uses(scop: &Scop, array: MemoryId) -> impl Iterator<Item = (&Statement, &MemoryAccess)> {
    let all = scop.statements.iter();
    let all = all.flat_map(|s| s.accesses.iter().map(move |access| (s, access)));
    all.filter(move |(_, access)| access.array == array)
}
