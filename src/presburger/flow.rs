//! Dataflow analysis: which access last touched an element before each sink.
//!
//! A source that first differs from the sink at a deeper level of the schedule is closer to it. So
//! the levels are searched from the deepest outwards, each only for the accesses still without a
//! source.

use super::arith::{Int, row};
use super::conjunction::{Conjunction, Direction, Optimum, Piece, optimize_union, subtract_all};
use super::relation::Relation;
use super::union::Union;
use super::{Budget, Error, Params, Result, Space, Tuple, UnionMap};
use std::cmp::Reverse;

/// Where the values that sinks see come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Flow {
    /// `{ Source[] -> Sink[] }`, where the sink certainly sees that source's value.
    pub must: UnionMap,
    /// `{ Source[] -> Sink[] }`, where it may. Includes [`must`](Self::must).
    pub may: UnionMap,
    /// `{ Sink[] -> Element[] }`, where no source of either kind, and no kill, comes earlier.
    pub must_no_source: UnionMap,
    /// `{ Sink[] -> Element[] }`, where no must-source and no kill comes earlier. Includes
    /// [`must_no_source`](Self::must_no_source).
    pub may_no_source: UnionMap,
    /// `{ Sink[] -> Element[] }`, where a kill comes after every earlier source.
    pub killed: UnionMap,
}

/// For each sink access, finds the last must-source that touches the same element strictly
/// earlier, and the may-sources between the two. This is isl's `compute_flow`.
///
/// Accesses are `{ Instance[] -> Element[] }`. The schedule is a function
/// `{ Instance[] -> Time[] }`, with one tuple for all times. An instance without a time never runs.
/// Sources that share a time may run in either order, so none of them is certainly the last.
///
/// ```
/// use polylift::presburger::{Budget, UnionMap, dataflow};
///
/// let budget = &Budget::default();
/// let access: UnionMap = "{ S[i] -> A[i mod 2] : 0 <= i < 9 }".parse()?;
/// let flow = dataflow(&access, &access, &"{ }".parse()?, &"{ S[i] -> [i] }".parse()?, budget)?;
/// assert!(flow.must.is_equal(&"{ S[i] -> S[i + 2] : 0 <= i < 7 }".parse()?, budget)?);
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
pub fn dataflow(
    sinks: &UnionMap,
    must_sources: &UnionMap,
    may_sources: &UnionMap,
    schedule: &UnionMap,
    budget: &Budget,
) -> Result<Flow> {
    let kills = UnionMap::empty(sinks.parameters().clone());
    dataflow_with_kills(sinks, [must_sources, may_sources, &kills], schedule, budget)
}

/// The same. A kill hides earlier sources as a must-source does, but is no source itself.
pub(crate) fn dataflow_with_kills(
    sinks: &UnionMap,
    [must_sources, may_sources, kills]: [&UnionMap; 3],
    schedule: &UnionMap,
    budget: &Budget,
) -> Result<Flow> {
    let params = [must_sources, may_sources, kills, schedule]
        .iter()
        .fold(sinks.parameters().clone(), |all, other| all.merged(other.parameters()));
    let schedule = schedule.0.over(&params);
    let mut times = schedule.members().map(|member| &member.space);
    if let Some(first) = times.next() {
        times.try_for_each(|other| first.require(first.range == other.range, "dataflow", other))?;
    }
    let timed = |accesses: &UnionMap| Access::all(&accesses.0.over(&params), &schedule, budget);
    let may_sources = timed(&may_sources.subtract(must_sources, budget)?)?;
    let mut certain = timed(must_sources)?;
    let kills = timed(&kills.subtract(must_sources, budget)?)?;
    certain.extend(kills.into_iter().map(|kill| Access { is_kill: true, ..kill }));
    let tied = Access::tied(&certain, budget)?;
    let mut parts: [Vec<Relation>; 5] = Default::default();
    for sink in timed(sinks)? {
        let touches = |source: &&Access| source.element == sink.element;
        let rivals: Vec<&Access> = certain.iter().filter(touches).collect();
        let (last, unserved) = sink.last_sources(&rivals, budget)?;
        let last = rivals.into_iter().zip(last).filter(|(_, found)| !found.pieces.is_empty());
        let last: Vec<(&Access, Relation)> = last.collect();
        let may_no_source = sink.accesses(unserved).coalesce(budget)?;
        let mut must_no_source = may_no_source.clone();
        // The accesses for which another source may come after the last must-source.
        let mut doubtful = Relation::empty(may_no_source.space.clone());
        for source in may_sources.iter().chain(tied.iter().copied()).filter(touches) {
            let mut possible = sink.earlier(source, budget)?;
            for (own, found) in &last {
                let time = found.apply_range(schedule_of(&schedule, &own.instance), budget)?;
                let overwritten =
                    schedule_of(&schedule, &source.instance).lex_before(&time, false, budget)?;
                possible = possible.subtract(&overwritten.reverse(), budget)?;
                // Of tied sources, `last` holds an arbitrary one. It casts no doubt on itself.
                if std::ptr::eq(*own, source) {
                    possible = possible.subtract(found, budget)?;
                }
            }
            let affected = possible.domain(budget)?.in_space(doubtful.space.clone());
            must_no_source = must_no_source.subtract(&affected, budget)?.coalesce(budget)?;
            doubtful.absorb(&affected);
            if !source.is_kill {
                parts[1].push(sink.dependences(&possible, budget)?);
            }
        }
        for (source, found) in &last {
            let sure = match doubtful.pieces.is_empty() {
                true => None,
                false => Some(found.subtract_domain(&doubtful.wrap(), budget)?),
            };
            if source.is_kill {
                let killed = sure.as_ref().unwrap_or(found).domain(budget)?;
                parts[4].push(killed.in_space(doubtful.space.clone()));
                continue;
            }
            let all = sink.dependences(found, budget)?;
            parts[0].push(sure.map_or(Ok(all.clone()), |sure| sink.dependences(&sure, budget))?);
            parts[1].push(all);
        }
        parts[2].push(must_no_source);
        parts[3].push(may_no_source);
    }
    let [must, may, must_no_source, may_no_source, killed] =
        parts.map(|members| UnionMap(Union::new(params.clone(), members.into())));
    let must = must.coalesce(budget)?;
    let is_certain = may_sources.is_empty() && tied.is_empty();
    let may = if is_certain { must.clone() } else { may.coalesce(budget)? };
    Ok(Flow { must, may, must_no_source, may_no_source, killed: killed.coalesce(budget)? })
}

fn schedule_of<'a>(schedule: &'a Union, instance: &Tuple) -> &'a Relation {
    schedule.with_domain(Some(instance)).next().expect("only instances with a time are kept")
}

/// The accesses of one statement to one array.
struct Access {
    instance: Tuple,
    element: Tuple,
    /// `{ Instance[] -> [element, time] }`
    timed: Relation,
    is_kill: bool,
}

/// Where the dimensions of a sink's candidates lie, after the parameters:
/// `[instance, element | the source's time, its number, its instance]`.
struct Layout {
    time: usize,
    number: usize,
    instance: usize,
    end: usize,
}

impl Access {
    fn all(accesses: &Union, schedule: &Union, budget: &Budget) -> Result<Vec<Access>> {
        let mut result = Vec::new();
        for access in accesses.members() {
            if let Some(time) = schedule.with_domain(access.space.domain()).next() {
                let (instance, element) =
                    (access.space.domain_tuple().clone(), access.space.range_tuple().clone());
                result.push(Access {
                    timed: access.range_product(time, false, budget)?,
                    instance,
                    element,
                    is_kill: false,
                });
            }
        }
        Ok(result)
    }

    /// Those of `sources` with an instance that shares its element and its time with another.
    fn tied<'a>(sources: &'a [Access], budget: &Budget) -> Result<Vec<&'a Access>> {
        let mut is_tied = vec![false; sources.len()];
        for (k, source) in sources.iter().enumerate() {
            let instances = source.timed.reverse();
            is_tied[k] = !instances.is_single_valued(budget)?;
            for (j, other) in sources[..k].iter().enumerate() {
                if other.element == source.element
                    && !other.timed.apply_range(&instances, budget)?.is_empty(budget)?
                {
                    (is_tied[j], is_tied[k]) = (true, true);
                }
            }
        }
        Ok(sources
            .iter()
            .zip(is_tied)
            .filter_map(|(source, tied)| tied.then_some(source))
            .collect())
    }

    fn params(&self) -> &Params {
        &self.timed.space.params
    }

    fn layout(&self, longest_source: usize) -> Layout {
        let number = self.timed.space.n_dims();
        Layout {
            time: self.instance.len() + self.element.len(),
            number,
            instance: number + 1,
            end: number + 1 + longest_source,
        }
    }

    /// `{ Instance[] -> Element[] }`
    fn accesses(&self, pieces: Vec<Conjunction>) -> Relation {
        Relation::from_simple(
            Space::map(self.params().clone(), self.instance.clone(), self.element.clone()),
            pieces,
        )
    }

    /// The space `{ [Instance[] -> Element[]] -> Source[] }`.
    fn source_space(&self, source: &Access) -> Space {
        Space::map(
            self.params().clone(),
            Tuple::wrapping(self.instance.clone(), self.element.clone()),
            source.instance.clone(),
        )
    }

    /// `{ Source[] -> Instance[] }`, from a relation in a [`source_space`](Self::source_space).
    fn dependences(&self, sources: &Relation, budget: &Budget) -> Result<Relation> {
        let space = Space::map(
            self.params().clone(),
            sources.space.range_tuple().clone(),
            self.instance.clone(),
        );
        let (n_source, end, n_hidden) = (space.n_in(), space.n_dims(), self.element.len());
        sources.project(space, &[n_source..end + n_hidden, 0..n_source], n_hidden, budget)
    }

    /// Adds the instances of `source` that touch the same element earlier, each with the depth at
    /// which the times first differ.
    fn add_candidates(
        &self,
        number: usize,
        source: &Access,
        layout: &Layout,
        all: &mut Vec<(usize, Conjunction)>,
        budget: &Budget,
    ) -> Result<()> {
        let (n_params, n_time) = (self.params().len(), layout.number - layout.time);
        let padding = layout.instance + source.instance.len()..layout.end;
        let own_position =
            self.timed.positions(self.params(), &[0..layout.time, layout.end..layout.end + n_time]);
        let their_position = source.timed.positions(
            self.params(),
            &[layout.instance..padding.start, self.instance.len()..layout.number],
        );
        for own in self.timed.iter() {
            for theirs in source.timed.iter() {
                let mut both = Conjunction::assemble(
                    n_params + layout.end,
                    n_time,
                    &[(own, &own_position), (theirs, &their_position)],
                );
                for (dim, value) in
                    padding.clone().map(|dim| (dim, 0)).chain([(layout.number, number)])
                {
                    let column = 1 + n_params + dim;
                    both.push_equality(&row::shifted(
                        &row::unit(column + 1, column),
                        &-Int::from(value),
                    ));
                }
                let columns = [1 + n_params + layout.time, both.first_existential()];
                both.for_each_order(columns, n_time, false, budget, |depth, piece| {
                    all.extend(piece.projected(budget)?.map(|piece| (depth, piece)));
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// All instances of `source` that touch the same element earlier.
    fn earlier(&self, source: &Access, budget: &Budget) -> Result<Relation> {
        let (layout, mut candidates) = (self.layout(source.instance.len()), Vec::new());
        self.add_candidates(0, source, &layout, &mut candidates, budget)?;
        let mut result = Relation::empty(self.source_space(source));
        for (_, mut piece) in candidates {
            piece.project_out(
                self.params().len() + layout.time,
                layout.instance - layout.time,
                budget,
            )?;
            if !piece.is_empty(budget)? {
                result.push(piece);
            }
        }
        Ok(result)
    }

    /// For each of `sources`, its instance wherever it is the last, and then the accesses that none
    /// comes before.
    fn last_sources(
        &self,
        sources: &[&Access],
        budget: &Budget,
    ) -> Result<(Vec<Relation>, Vec<Conjunction>)> {
        let layout =
            self.layout(sources.iter().map(|source| source.instance.len()).max().unwrap_or(0));
        let (n_params, n_time) = (self.params().len(), layout.number - layout.time);
        let (n_inputs, n_outputs) = (n_params + layout.time, layout.end - layout.time);
        let mut candidates = Vec::new();
        for (number, source) in sources.iter().enumerate() {
            self.add_candidates(number, source, &layout, &mut candidates, budget)?;
        }
        let mut unserved: Vec<Conjunction> = self.timed.iter().cloned().collect();
        unserved.iter_mut().try_for_each(|piece| piece.project_out(n_inputs, n_time, budget))?;
        let mut found: Vec<Relation> =
            sources.iter().map(|source| Relation::empty(self.source_space(source))).collect();
        for rivals in latest_first(candidates, n_inputs) {
            let mut open = Vec::new();
            for accesses in &unserved {
                let mut lifted = accesses.clone();
                lifted.insert_vars(n_inputs, n_outputs);
                budget.charge(rivals.len() * lifted.width())?;
                open.extend(
                    rivals
                        .iter()
                        .map(|rival| rival.intersect(&lifted))
                        .filter(|piece| !piece.is_obviously_empty()),
                );
            }
            let Optimum::Found(pieces) = optimize_union(
                &open.iter().collect::<Vec<_>>(),
                n_params,
                n_inputs,
                Direction::Greatest,
                budget,
            )?
            else {
                return Err(Error::Unbounded(format!(
                    "dataflow: {} has no last source",
                    self.instance
                )));
            };
            if !pieces.is_empty() {
                let served: Vec<&Conjunction> = pieces.iter().map(|piece| &piece.domain).collect();
                unserved = unserved
                    .iter()
                    .map(|piece| subtract_all(piece, &served, budget))
                    .collect::<Result<Vec<_>>>()?
                    .concat();
            }
            for Piece { domain, mut values } in pieces {
                let number = values[n_time].constant_term().to_i64()? as usize;
                values.drain(..=n_time);
                values.truncate(sources[number].instance.len());
                Piece { domain, values }
                    .graph(n_params)
                    .simplified()
                    .into_iter()
                    .for_each(|graph| found[number].push(graph));
            }
        }

        Ok((found, unserved))
    }
}

/// Groups candidates so that those of one group are later than those of the groups after it. Their
/// times start at variable `time`.
fn latest_first(mut candidates: Vec<(usize, Conjunction)>, time: usize) -> Vec<Vec<Conjunction>> {
    // Where all times at a depth are constants, as for statements in sequence, they decide too.
    let varying: Vec<usize> = candidates
        .iter()
        .filter(|(depth, piece)| piece.fixed_value(time + depth).is_none())
        .map(|(depth, _)| *depth)
        .collect();
    let key = |depth: usize, piece: &Conjunction| {
        Reverse((depth, piece.fixed_value(time + depth).filter(|_| !varying.contains(&depth))))
    };
    candidates.sort_by_cached_key(|(depth, piece)| key(*depth, piece));
    let (mut groups, mut current) = (Vec::<Vec<Conjunction>>::new(), None);
    for (depth, piece) in candidates {
        let own = Some(key(depth, &piece));
        match groups.last_mut() {
            Some(group) if own == current => group.push(piece),
            _ => groups.push(vec![piece]),
        }
        current = own;
    }
    groups
}
