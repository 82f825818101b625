//! Breaking an anti-dependence with a copy.
//!
//! A read must come before the write that replaces its value. If a new statement saves that value
//! and the read takes it from there, only the copy must. The premise is that nothing writes the
//! element between the copy and the read. The three uses differ in when the copy is taken:
//!
//! | when | what it frees |
//! | --- | --- |
//! | at the start of the read's iteration | an innermost loop for vectors: Padua and Wolfe's node splitting |
//! | before the read's loop | that loop for a grid |
//! | at the first use of an operand | a product, to wait for later steps of an elimination |

use super::lifetime::{accesses_to, common_depth, first_dims, footprint, has_exact_dataflow};
use crate::deps::graph::components;
use crate::deps::liveness::{earlier, levels};
use crate::deps::memory::{Dependence, DependenceKind, dependences};
use crate::ir::{Remark, RemarkKind};
use crate::optimize::planner::Planner;
use crate::optimize::product::involves;
use crate::presburger::{Aff, Budget, Constraint, Map, Result, Set, Space, Tuple};
use crate::scheduler::Linear;
use crate::scop::{Array, MemoryAccess, MemoryId, Scop, Statement, StmtId};

/// A statement, and the number of one of its accesses.
type Read = (StmtId, usize);

/// The time just before position `level` of `statement`, which must be a constant. All statements'
/// positions at that level are doubled, to make room there.
fn just_before(scop: &mut Scop, statement: StmtId, level: usize) -> Vec<Aff> {
    for position in scop.statements.iter_mut().map(|other| &mut other.schedule[level]) {
        *position = &*position * 2;
    }
    let mut time = scop.statement(statement).schedule.clone();
    time[level] = &time[level] - 1;
    time[level + 1..].fill(Aff::default());
    time
}

/// Whether a read may take its value from a copy that was made at `time`, a function of its own
/// instance, in spite of the writes of `writers`.
fn can_save(
    scop: &Scop,
    (id, k): Read,
    time: &[Aff],
    writers: &[StmtId],
    budget: &Budget,
) -> Result<bool> {
    let (reader, read) = (scop.statement(id), &scop.statement(id).accesses[k]);
    // Anything but an assignment may read what the same instance has just written.
    let reads_first = reader.assignment().is_some()
        || !accesses_to(reader, read.array).any(MemoryAccess::is_write);
    if read.is_write()
        || read.guarded
        || !reads_first
        || reader.reduction.is_some_and(|reduction| reduction.read == k)
        || !has_exact_dataflow(scop, read.array)
    {
        return Ok(false);
    }
    let timed = |statement: &Statement, time: &[Aff]| {
        let (from, to) = (statement.domain.tuple().clone(), Tuple::anonymous(time.len()));
        Map::from_affs(Space::map(scop.params.clone(), from, to), time)
    };
    for writer in writers.iter().map(|&id| scop.statement(id)) {
        for write in accesses_to(writer, read.array).filter(|access| access.is_write()) {
            // At a level that the copy shares with the read, a write before one is before both.
            for level in levels(writer, reader).filter(|&l| time[..=l] != reader.schedule[..=l]) {
                let before_read = earlier((writer, write), (reader, read), level)?;
                if before_read.is_empty(budget)? {
                    continue;
                }
                let after_copy =
                    timed(reader, time)?.lex_le(&timed(writer, &writer.schedule)?, budget)?;
                if !before_read.is_disjoint(&after_copy, budget)? {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}

/// A statement that saves `element` of the array of `reads` at `time`, over `domain`, and its new
/// array. `slot` gives the new subscripts from the old, and the reads are made to use them.
fn save(
    scop: &mut Scop,
    reads: &[Read],
    (domain, time, element): (Set, Vec<Aff>, Vec<Aff>),
    slot: impl Fn(&[Aff]) -> Vec<Aff>,
) -> (Statement, MemoryId) {
    let reader = scop.statement(reads[0].0);
    let (source, span) = (reader.accesses[reads[0].1].array, reader.span);
    let padded = (0..domain.n_dims()).map(|k| k.min(reader.depth() - 1));
    let names = padded.map(|k| (reader.iterators[k], reader.loops[k])).unzip();
    let (to, ty) = (slot(&element), scop.array(source).element);
    let saved = Array::temporary(format!("{}_saved", scop.array(source).name), ty, Vec::new());
    let saved = scop.add_array(Array { extents: vec![None; to.len()], ..saved });
    for &(id, k) in reads {
        let read = &mut scop.statements[id.index()].accesses[k];
        (read.array, read.index) = (saved, read.index.as_deref().map(&slot));
    }
    (Statement::copy(domain, names, time, (saved, to), (source, element), ty, span), saved)
}

/// The reads by `statement` whose elements a later iteration of a loop overwrites: `carried`, an
/// anti-dependence, says which loop, array and writer.
fn overwritten_reads(scop: &Scop, carried: &Dependence, budget: &Budget) -> Result<Vec<Read>> {
    let (reader, writer) = (scop.statement(carried.source), scop.statement(carried.sink));
    let mut reads = Vec::new();
    for (k, read) in reader.accesses.iter().enumerate() {
        for write in accesses_to(writer, carried.array).filter(|access| access.is_write()) {
            if read.array == carried.array
                && !read.is_write()
                && !earlier((reader, read), (writer, write), carried.level)?.is_empty(budget)?
            {
                reads.push((carried.source, k));
            }
        }
    }
    Ok(reads)
}

fn report(scop: &Scop, (id, k): Read, depth: usize, gain: &str) -> Remark {
    let source = &scop.loops[scop.statement(id).loops[depth].index()];
    let array = &scop.array(scop.statement(id).accesses[k].array).name;
    let message = format!("loop `{}` reads a copy of `{array}`, {gain}", source.name);
    Remark::new(RemarkKind::Privatized, source.span, message)
}

/// Node splitting. Where only anti-dependences run backwards in the body of an innermost loop, and
/// close a cycle, their reads move to its start. Returns the new arrays.
pub(in crate::optimize) fn split_nodes(
    scop: &mut Scop,
    budget: &Budget,
    remarks: &mut Vec<Remark>,
) -> Result<Vec<MemoryId>> {
    let all: Vec<StmtId> = (0..scop.statements.len() as u32).map(StmtId).collect();
    let is_same_loop =
        |a: &StmtId, b: &StmtId| scop.statement(*a).loops == scop.statement(*b).loops;
    let bodies: Vec<&[StmtId]> = all.chunk_by(is_same_loop).collect();
    let (mut copies, mut arrays) = (Vec::new(), Vec::new());
    for body in bodies {
        let reads = reads_in_cycles(scop, body, budget)?;
        let (first, depth) = (body[0], scop.statement(body[0]).depth());
        if reads.is_empty() {
            continue;
        }
        let time = just_before(scop, first, 2 * depth);
        let can_save = |&read: &Read| can_save(scop, read, &time, body, budget);
        if reads.iter().map(can_save).collect::<Result<Vec<_>>>()?.contains(&false) {
            continue;
        }
        for (id, k) in reads {
            remarks.push(report(scop, (id, k), depth - 1, "which breaks a cycle"));
            let reader = scop.statement(id);
            let element = reader.accesses[k].index.clone().expect("a saved read is affine");
            let instances = (reader.domain.clone(), time.clone(), element);
            let (copy, saved) = save(scop, &[(id, k)], instances, |_| first_dims(depth));
            copies.push((first.index(), copy));
            arrays.push(saved);
        }
    }
    // The planner takes the statements' numbers for their order in the body.
    if !copies.is_empty() {
        copies.into_iter().rev().for_each(|(at, copy)| scop.statements.insert(at, copy));
        scop.retain_statements(|_, _| true);
    }
    Ok(arrays)
}

/// The reads that must move for all dependences along an innermost loop to run forwards in its
/// `body`. None if that cannot be had, or if reordering the statements does as much.
fn reads_in_cycles(scop: &Scop, body: &[StmtId], budget: &Budget) -> Result<Vec<Read>> {
    let first = scop.statement(body[0]);
    let Some(last) = first.depth().checked_sub(1) else { return Ok(Vec::new()) };
    // Most loops have no read ahead of an earlier statement's write, and need no dependences.
    let is_ahead = |read: &MemoryAccess, write: &MemoryAccess| {
        let subscripts = read.index.iter().flatten().zip(write.index.iter().flatten());
        subscripts.filter(|(r, w)| r != w).any(|(r, w)| {
            let step = w.dim_coefficient(last);
            (r - w)
                .as_constant()
                .is_some_and(|lead| !step.is_zero() && lead.is_positive() == step.is_positive())
        })
    };
    let (mut writes, mut reads_ahead) = (Vec::<&MemoryAccess>::new(), false);
    for statement in body.iter().map(|&id| scop.statement(id)) {
        for read in statement.accesses.iter().filter(|access| !access.is_write()) {
            reads_ahead |= writes.iter().any(|w| w.array == read.array && is_ahead(read, w));
        }
        writes.extend(statement.accesses.iter().filter(|a| a.is_write() && involves(a, last)));
    }
    let inside = scop.statements.iter().filter(|other| common_depth(first, other) > last);
    if !reads_ahead || inside.count() > body.len() {
        return Ok(Vec::new());
    }
    let outer = first_dims(last);
    let mut all = dependences(scop, body, |_| &outer, budget)?;
    all.retain(Dependence::is_ordering);
    let cycles = components(body, all.iter().map(|d| (d.source, d.sink)));
    let mut reads = Vec::new();
    for dependence in all.iter().filter(|d| d.sink <= d.source) {
        let ends = [dependence.source, dependence.sink];
        let Some(cycle) = cycles.iter().find(|cycle| ends.iter().all(|id| cycle.contains(id)))
        else {
            continue;
        };
        match dependence.kind {
            DependenceKind::AfterRead if ends[0] == ends[1] => {}
            DependenceKind::AfterRead => reads.extend(overwritten_reads(scop, dependence, budget)?),
            _ if cycle.len() > 1 => return Ok(Vec::new()),
            _ => {}
        }
    }
    reads.sort();
    reads.dedup();
    Ok(reads)
}

/// Makes each loop that carries nothing but anti-dependences read copies that are taken before it.
/// Returns the new arrays.
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub(in crate::optimize) fn before_loops(
    scop: &mut Scop,
    budget: &Budget,
    remarks: &mut Vec<Remark>,
) -> Result<Vec<MemoryId>> {
    let all: Vec<StmtId> = (0..scop.statements.len() as u32).map(StmtId).collect();
    let mut carried = Vec::new();
    for dependence in dependences(scop, &all, |_| &[], budget)? {
        let depth = dependence.level / 2;
        let carrier = scop.statement(dependence.source).loops.get(depth);
        if let Some(&carrier) = carrier.filter(|_| dependence.level % 2 == 1) {
            carried.push(((depth, carrier), dependence));
        }
    }
    carried.sort_by_key(|(carrier, dependence)| (*carrier, dependence.array));
    let mut arrays = Vec::new();
    for of_loop in carried.chunk_by(|a, b| a.0 == b.0) {
        let can_go = |d: &Dependence| {
            d.kind == DependenceKind::AfterRead && !scop.array(d.array).extents.is_empty()
        };
        if !of_loop.iter().all(|(_, dependence)| can_go(dependence)) {
            continue;
        }
        let ((depth, _), Dependence { source, .. }) = of_loop[0];
        let time = just_before(scop, source, 2 * depth);
        for of_array in of_loop.chunk_by(|a, b| a.1.array == b.1.array) {
            let mut reads = Vec::new();
            for (_, dependence) in of_array {
                for read in overwritten_reads(scop, dependence, budget)? {
                    if !reads.contains(&read) && can_save(scop, read, &time, &all, budget)? {
                        reads.push(read);
                    }
                }
            }
            let elements = |&(id, k): &Read| {
                footprint(scop.statement(id), &scop.statement(id).accesses[k], depth, budget)
            };
            let Some(domain) = reads.iter().map(elements).reduce(|a, b| a?.union(&b?)) else {
                continue;
            };
            let domain = domain?.coalesce(budget)?;
            remarks.push(report(scop, reads[0], depth, "which makes it parallel"));
            let element = (depth..domain.n_dims()).map(Aff::dim).collect();
            let (copy, saved) = save(scop, &reads, (domain, time.clone(), element), <[_]>::to_vec);
            scop.add_statement(copy);
            arrays.push(saved);
        }
    }
    Ok(arrays)
}

impl Planner<'_> {
    /// Makes `sum` read copies of the operands that `writers` change, each taken at its first use.
    /// Returns the new statements; `None` if an operand changes while it is in use.
    ///
    /// In an elimination over the whole matrix, step `k` reads row and column `k`, which the next
    /// steps change. With copies of them, the bulk of several steps can run as one product.
    pub fn save_operands(
        &mut self,
        sum: StmtId,
        writers: &[StmtId],
    ) -> Result<Option<Vec<StmtId>>> {
        let time = just_before(self.scop, sum, self.scop.statement(sum).schedule.len() - 1);
        let statement = self.scop.statement(sum).clone();
        let reduction = statement.reduction.expect("a sum is a reduction");
        let mut copies = Vec::new();
        for (k, operand) in statement.accesses.iter().enumerate() {
            let writes = |&id: &StmtId| {
                accesses_to(self.scop.statement(id), operand.array).any(MemoryAccess::is_write)
            };
            if k == reduction.read || k == reduction.write || !writers.iter().any(writes) {
                continue;
            }
            let Some((reused, first)) = first_use(&statement, operand, self.budget)? else {
                return Ok(None);
            };
            let saved_at: Vec<Aff> = time.iter().map(|time| time.compose(&first)).collect();
            if !can_save(self.scop, (sum, k), &saved_at, writers, self.budget)? {
                return Ok(None);
            }
            let is_first = Constraint::eq(Aff::dim(reused), first[reused].clone());
            let element = operand.index.clone().expect("a saved read is affine");
            let instances = (statement.domain.constrain(&[is_first])?, time.clone(), element);
            let (copy, saved) = save(self.scop, &[(sum, k)], instances, <[_]>::to_vec);
            let copy = self.add_piece(self.progress(sum).parent, sum, copy);
            self.progress_mut(copy).freedom.fix(&Linear::dim(statement.depth(), reused));
            self.expanded.push(saved);
            copies.push(copy);
        }
        Ok(Some(copies))
    }
}

/// The one dimension along which `operand` is reused, and for each instance the first one that reads
/// the same element.
fn first_use(
    statement: &Statement,
    operand: &MemoryAccess,
    budget: &Budget,
) -> Result<Option<(usize, Vec<Aff>)>> {
    let (moving, still): (Vec<usize>, Vec<usize>) =
        (0..statement.depth()).partition(|&dim| involves(operand, dim));
    let has_own_subscript = |&dim: &usize| {
        let is_alone =
            |subscript: &Aff| moving.iter().all(|&d| subscript.involves_dim(d) == (d == dim));
        operand.index.iter().flatten().any(is_alone)
    };
    let (&[reused], true) = (still.as_slice(), moving.iter().all(has_own_subscript)) else {
        return Ok(None);
    };
    let domain = statement.domain.remove_redundancies(budget)?.constraints(budget)?;
    let [constraints] = domain.as_slice() else { return Ok(None) };
    let is_lower = |c: &&Constraint| c.aff().dim_coefficient(reused).is_positive();
    let lower: Vec<_> = constraints.iter().filter(is_lower).collect();
    let [Constraint::NonNegative(bound)] = lower.as_slice() else { return Ok(None) };
    let mut first = first_dims(statement.depth());
    first[reused] = Aff::dim(reused) - bound;
    let runs = statement.domain.preimage(statement.domain.tuple().clone(), &first)?;
    let is_first =
        !first[reused].involves_dim(reused) && statement.domain.is_subset(&runs, budget)?;
    Ok(is_first.then_some((reused, first)))
}
