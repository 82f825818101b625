//! Turns a schedule that may run an instance several times into statements that run each once.
//!
//! A few copies at fixed distances are peeled off with `lexmin` and `subtract`. Many, or a number
//! that depends on parameters or on a tile's edge, are numbered by new dimensions.

use crate::ir::VarId;
use crate::presburger::{Aff, Budget, Constraint, Error, Map, Result, Set, Tuple};
use crate::scop::{LoopId, Statement};

/// The most copies that are peeled.
const PEEL_LIMIT: usize = 4;

/// Some copies of a statement's instances, with a time that is a function of their dimensions.
pub(crate) struct Piece {
    /// `extra` dimensions that number the copies, then those of the instance.
    pub domain: Set,
    pub extra: usize,
    pub time: Vec<Aff>,
}

/// Splits `{ Instance[] -> Time[] }`, in which each instance has finitely many times, into pieces
/// that together hold each pair once.
pub(crate) fn split(schedule: &Map, budget: &Budget) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    for part in schedule.make_disjoint(budget)?.disjuncts() {
        if part.is_empty(budget)? {
            continue;
        }
        if part.is_single_valued(budget)? {
            pieces.extend(functional(&part, budget)?);
        } else if let Some(copies) = peel(&part, budget)? {
            pieces.extend(copies);
        } else {
            pieces.push(numbered(&part, budget)?);
        }
    }
    Ok(pieces)
}

/// The outputs of `map` as it is written, if one expression gives each on all of `domain`.
pub(crate) fn expressions(map: &Map, domain: &Set, budget: &Budget) -> Result<Option<Vec<Aff>>> {
    let mut cases = map.disjuncts();
    if cases.len() > 1 {
        for case in std::mem::take(&mut cases) {
            cases.extend(
                (!case.intersect_domain(domain, budget)?.is_empty(budget)?).then_some(case),
            );
        }
    }
    let [only] = &cases[..] else { return Ok(None) };
    let function = match only.align_params(domain.parameters()).as_function(budget) {
        Err(Error::NotSingleValued) => return Ok(None),
        function => function?,
    };
    Ok(match function.pieces() {
        [(covered, outputs)] if domain.is_subset(covered, budget)? => Some(outputs.clone()),
        _ => None,
    })
}

/// Whether each instance has finitely many times.
pub(crate) fn is_finite(schedule: &Map, budget: &Budget) -> Result<bool> {
    // No parameter can have such a name.
    let names: Vec<String> = (0..schedule.n_in()).map(|d| format!("#{d}")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    schedule.wrap().dims_to_params(0, &names)?.is_bounded(budget)
}

fn functional(schedule: &Map, budget: &Budget) -> Result<Vec<Piece>> {
    let function = schedule.as_function(budget)?;
    let pieces = function.pieces().iter().map(|(domain, time)| {
        Ok(Piece {
            domain: domain.with_tuple(Tuple::anonymous(domain.n_dims()))?,
            extra: 0,
            time: time.clone(),
        })
    });
    pieces.collect()
}

/// The copies of one conjunction, if they are few and each has one affine time.
fn peel(schedule: &Map, budget: &Budget) -> Result<Option<Vec<Piece>>> {
    // Bounds on the instance alone or on time alone would only cut corners off each copy.
    let (n_in, n_dims) = (schedule.n_in(), schedule.n_in() + schedule.n_out());
    let links = |constraint: &Constraint| {
        let involves = |d| constraint.aff().involves_dim(d);
        let is_equality = matches!(constraint, Constraint::Zero(_));
        (n_in..n_dims).any(involves) && (is_equality || (0..n_in).any(involves))
    };
    let mut constraints = schedule.constraints(budget)?;
    let (Some(mut constraints), true) = (constraints.pop(), constraints.is_empty()) else {
        return Ok(None);
    };
    constraints.retain(links);
    let mut rest = Map::from_constraints(schedule.space().clone(), &constraints)?;
    if !constraints.iter().all(|c| c.aff().is_affine()) || !is_finite(&rest, budget)? {
        return Ok(None);
    }
    let mut pieces = Vec::new();
    for _ in 0..PEEL_LIMIT {
        let first = rest.lexmin(budget)?;
        match functional(&first, budget)?.as_slice() {
            [only] if only.time.iter().all(Aff::is_affine) => {
                let domain = first.intersect(schedule, budget)?.domain(budget)?;
                if !domain.is_empty(budget)? {
                    pieces.push(Piece {
                        domain: domain.with_tuple(Tuple::anonymous(n_in))?,
                        extra: 0,
                        time: only.time.clone(),
                    });
                }
            }
            _ => return Ok(None),
        }
        rest = rest.subtract(&first, budget)?;
        if rest.is_empty(budget)? {
            return Ok(Some(pieces));
        }
    }
    Ok(None)
}

/// One piece, in which each row of time that the instance and the earlier rows leave open is a
/// dimension.
fn numbered(schedule: &Map, budget: &Budget) -> Result<Piece> {
    let (n_in, n_out) = (schedule.n_in(), schedule.n_out());
    // Until the end, dimensions are those of the instance and then those added so far.
    let mut rest = schedule.clone();
    let mut time = Vec::new();
    for row in 0..n_out {
        let (known, later) = (rest.n_in(), n_out - row - 1);
        let next = rest.project_out_outputs(1, later, budget)?;
        let mut value = None;
        if next.is_single_valued(budget)?
            && let [(_, only)] = next.as_function(budget)?.pieces()
        {
            value = only.first().cloned();
        }
        rest = match &value {
            Some(value) => {
                let dims = |range: std::ops::Range<usize>| range.map(Aff::dim);
                let all = dims(0..known).chain([value.clone()]).chain(dims(known..known + later));
                let all: Vec<Aff> = all.collect();
                let pairs = Tuple::wrapping(Tuple::anonymous(known), Tuple::anonymous(later));
                rest.wrap().preimage(pairs, &all)?.unwrap()?
            }
            None => rest.with_tuples(Tuple::anonymous(known + 1), Tuple::anonymous(later))?,
        };
        time.push(value.unwrap_or_else(|| Aff::dim(known)));
    }
    let extra = rest.n_in() - n_in;
    let order: Vec<usize> = (n_in..n_in + extra).chain(0..n_in).collect();
    let moved: Vec<Aff> = (extra..extra + n_in).chain(0..extra).map(Aff::dim).collect();
    Ok(Piece {
        domain: rest.domain(budget)?.permute_dims(&order)?,
        extra,
        time: time.iter().map(|row| row.compose(&moved)).collect(),
    })
}

/// `statement` on a `domain` that has a new leading dimension for each of `loops`.
pub(crate) fn with_leading_dims(statement: &Statement, loops: &[LoopId], domain: Set) -> Statement {
    let (extra, depth) = (loops.len(), statement.depth());
    let own: Vec<Aff> = (extra..extra + depth).map(Aff::dim).collect();
    let mut copy = statement.clone();
    copy.domain = domain;
    // The body does not use the new dimensions, so they get variables that no function has.
    let unused = (0..extra).map(|d| VarId(u32::MAX - (depth + d) as u32));
    copy.iterators.splice(0..0, unused);
    copy.loops.splice(0..0, loops.iter().copied());
    for access in &mut copy.accesses {
        access.compose(&own);
    }
    let origin = copy.origin.iter_mut().flat_map(|origin| &mut origin.dims);
    for aff in copy.schedule.iter_mut().chain(origin) {
        *aff = aff.compose(&own);
    }
    copy
}
