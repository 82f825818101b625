//! A whole tree of bands from schedule constraints alone, with no machine in mind.
//!
//! At each level the statements fall into the strongly connected components of the validity edges
//! that are still open. Each component gets its own deepest band: first the rows that keep all
//! coincidence edges level, then any others. Two components that a proximity edge joins then share
//! a band if that costs no statement a loop, or a parallel one, as in isl. A component without a
//! band gets one row of Feautrier's.

use num_integer::Integer;

use super::edges::{Columns, Pairs};
use super::program::{Demands, Edge, Limits, Program, rank};
use super::{Freedom, Linear};
use crate::deps::graph::{Graph, components};
use crate::presburger::{Aff, Budget, Constraint, Error, Params, Result, Set, Term, UnionMap};
use crate::scop::StmtId;
use crate::tree::{Member, Tree};

/// The time of the integer program grows quickly with the statements in a band.
const MOST_FUSED: usize = 16;
const MOST_NESTED_BANDS: usize = 40;
/// Gomory's cuts may converge slowly, so a search for one row ends after so many operations.
const ROW_OPERATIONS: u64 = 10_000_000;

/// The tree for statements with these `domains`, which are in the order of their tuples and have
/// all the parameters. The relations are those of validity, proximity and coincidence.
pub(crate) fn schedule(
    params: &Params,
    domains: &[Set],
    [validity, proximity, coincidence]: [&UnionMap; 3],
    budget: &Budget,
) -> Result<Tree> {
    let relations = [
        (validity, Demands { forward: true, ..Demands::default() }),
        (proximity, Demands { near: true, ..Demands::default() }),
        (coincidence, Demands { level: true, ..Demands::default() }),
    ];
    let (columns, edges) = Columns::with_edges(params, domains, relations, budget)?;
    let n_params = columns.n_params();
    let freedoms = domains.iter().map(|domain| freedom(domain, n_params, budget));
    let mut scheduler = Scheduler {
        domains,
        freedoms: freedoms.collect::<Result<_>>()?,
        columns,
        limits: Limits { n_params, coefficients: 256, shift: 1 << 15, attempts: 256 },
        budget,
    };
    scheduler.level(&Vec::from_iter((0..domains.len() as u32).map(StmtId)), edges, 0)
}

/// The directions in which a domain extends. A parameter is like a dimension that is already fixed.
fn freedom(domain: &Set, n_params: usize, budget: &Budget) -> Result<Freedom> {
    let length = n_params + domain.n_dims();
    let mut freedom = Freedom::new(length);
    (0..n_params).for_each(|param| freedom.fix(&Linear::dim(length, param)));
    let hull = match domain.n_disjuncts() {
        1 => domain.remove_divs(budget)?,
        _ => domain.affine_hull(budget)?,
    };
    for constraint in hull.constraints(budget)?.concat() {
        let Constraint::Zero(aff) = constraint else { continue };
        let normal = aff.substitute(&|term| match term {
            Term::Dim(dim) => Some(Aff::dim(n_params + dim)),
            _ => Some(Aff::default()),
        });
        let normal = &normal - Aff::constant(normal.constant_term());
        Linear::from_aff(&normal, length).iter().for_each(|normal| freedom.fix(normal));
    }
    Ok(freedom)
}

struct Scheduler<'a> {
    domains: &'a [Set],
    /// By statement, what the bands around the level in hand leave free.
    freedoms: Vec<Freedom>,
    columns: Columns<'a>,
    limits: Limits,
    budget: &'a Budget,
}

/// Statements in ascending order, and the band that they would share.
struct Cluster {
    statements: Vec<StmtId>,
    /// Each has a function for each statement.
    rows: Vec<Vec<Linear>>,
    coincident: Vec<bool>,
}

impl Cluster {
    fn position(&self, statement: usize) -> Option<usize> {
        self.statements.binary_search(&StmtId(statement as u32)).ok()
    }

    /// The edges between its statements, each with the positions of its ends.
    fn inside<'e>(&self, edges: &'e [Pairs]) -> Vec<(&'e Pairs, [usize; 2])> {
        let placed = |edge: &'e Pairs| {
            Some((edge, [self.position(edge.source)?, self.position(edge.sink)?]))
        };
        edges.iter().filter_map(placed).collect()
    }
}

fn as_edge<'e>(&(pairs, [source, sink]): &(&'e Pairs, [usize; 2]), demands: Demands) -> Edge<'e> {
    Edge { source, sink, cone: &pairs.cone, demands }
}

fn arcs(edges: &[Pairs]) -> impl Iterator<Item = (StmtId, StmtId)> {
    let ordering = edges.iter().filter(|edge| edge.demands.forward);
    ordering.map(|edge| (StmtId(edge.source as u32), StmtId(edge.sink as u32)))
}

impl Scheduler<'_> {
    /// The tree for `statements`, which lie inside `depth` bands that leave these `edges` open.
    fn level(
        &mut self,
        statements: &[StmtId],
        mut edges: Vec<Pairs>,
        depth: usize,
    ) -> Result<Tree> {
        // Where an iteration holds one instance of a statement, an edge joins that to itself.
        edges.retain(|edge| edge.source != edge.sink || self.freedoms[edge.sink].rank() > 0);
        self.budget.spend((statements.len() * (statements.len() + edges.len())) as u64)?;
        let own = components(statements, arcs(&edges)).into_iter();
        let clusters = own.map(|component| self.band(component, &edges)).collect::<Result<_>>()?;
        let mut children = Vec::new();
        for mut cluster in self.fused(clusters, &edges)? {
            let filter = Vec::from_iter(cluster.statements.iter().map(|id| id.index()));
            let permutable = !cluster.rows.is_empty();
            if !permutable && filter.len() == 1 && self.freedoms[filter[0]].rank() == 0 {
                children.push((filter, Tree::Leaf));
                continue;
            }
            if !permutable {
                cluster.rows.extend(self.carrying_row(&cluster, &edges)?);
                cluster.coincident.push(false);
            }
            if cluster.rows.is_empty() || depth == MOST_NESTED_BANDS {
                return Err(self.refusal(&filter));
            }
            let mut open = Vec::new();
            for (edge, ends) in cluster.inside(&edges) {
                let rows = Vec::from_iter(cluster.rows.iter().map(|row| ends.map(|k| &row[k])));
                open.extend(self.columns.left_open(edge, &rows)?);
            }
            let mut members = Vec::new();
            for (row, &coincident) in cluster.rows.iter().zip(&cluster.coincident) {
                filter.iter().zip(row).for_each(|(&s, function)| self.freedoms[s].fix(function));
                let values = filter.iter().zip(row).map(|(&s, own)| (s, self.columns.aff(own)));
                members.push(Member { coincident, ..Member::new(values) });
            }
            let child = self.level(&cluster.statements, open, depth + 1)?;
            children.push((filter, Tree::band(members, permutable, child)));
        }
        Ok(Tree::sequence(children))
    }

    fn refusal(&self, statements: &[usize]) -> Error {
        let names = statements.iter().map(|&s| self.domains[s].tuple().to_string());
        let names = Vec::from_iter(names).join(", ");
        Error::InvalidArgument(format!(
            "no affine schedule was found that keeps the validity constraints on {names}: they \
             form a cycle, need coefficients above 256, or need a statement to be split"
        ))
    }

    fn depths(&self, cluster: &Cluster) -> Vec<usize> {
        cluster.statements.iter().map(|id| self.domains[id.index()].n_dims()).collect()
    }

    fn search<T>(&self, find: impl FnOnce(&Budget) -> Result<Option<T>>) -> Result<Option<T>> {
        Ok(self.budget.within(ROW_OPERATIONS, find)?.flatten())
    }

    /// The deepest band of `statements`, which may have no row.
    fn band(&self, statements: Vec<StmtId>, edges: &[Pairs]) -> Result<Cluster> {
        let mut freedoms =
            Vec::from_iter(statements.iter().map(|id| self.freedoms[id.index()].clone()));
        let mut cluster = Cluster { statements, rows: Vec::new(), coincident: Vec::new() };
        if rank(&freedoms) == 0 {
            return Ok(cluster);
        }
        let inside = cluster.inside(edges);
        let level = Vec::from_iter(inside.iter().filter(|(edge, _)| edge.demands.level));
        let valid =
            inside.iter().map(|own| as_edge(own, Demands { level: false, ..own.0.demands }));
        let valid =
            Program::new(&self.depths(&cluster), &Vec::from_iter(valid), self.limits, self.budget)?;
        let mut parallel = valid.clone();
        parallel.require(
            &Vec::from_iter(level.iter().map(|own| as_edge(own, own.0.demands))),
            self.budget,
        )?;
        for program in [parallel, valid] {
            while rank(&freedoms) > 0
                && let Some(row) = self.search(|budget| program.next_row(&freedoms, budget))?
            {
                freedoms.iter_mut().zip(&row).for_each(|(freedom, function)| freedom.fix(function));
                let is_level = |(edge, ends): &&(&Pairs, [usize; 2])| {
                    self.columns.distance(edge, ends.map(|k| &row[k])).is_zero()
                };
                cluster.coincident.push(level.iter().all(is_level));
                cluster.rows.push(row);
            }
        }
        Ok(cluster)
    }

    /// Feautrier's row for a component. Its far sides count only if nothing else will do.
    fn carrying_row(&self, cluster: &Cluster, edges: &[Pairs]) -> Result<Option<Vec<Linear>>> {
        let ordering = cluster.inside(edges).into_iter().filter(|(edge, _)| edge.demands.forward);
        let mut ordering = Vec::from_iter(ordering.map(|(edge, _)| edge.clone()));
        for has_far_sides in [false, true] {
            if has_far_sides {
                ordering = ordering
                    .iter()
                    .map(|edge| self.columns.with_far_sides(edge))
                    .collect::<Result<_>>()?;
            }
            let forward = Demands { forward: true, ..Demands::default() };
            let edges =
                Vec::from_iter(cluster.inside(&ordering).iter().map(|own| as_edge(own, forward)));
            let depths = self.depths(cluster);
            if let Some(mut row) =
                self.search(|budget| Program::carrying_row(&depths, &edges, self.limits, budget))?
            {
                // Times such as `2i` and `2i + 1` are one loop around a sequence.
                let all = row.iter().flat_map(|function| &function.coefficients);
                let common = all.fold(0, |common, own| own.gcd(&common)).max(1);
                for function in &mut row {
                    function.coefficients.iter_mut().for_each(|own| *own /= common);
                    function.shift /= common;
                }
                return Ok(Some(row));
            }
        }
        self.plain_row(cluster, &ordering)
    }

    /// One dimension of all the statements, if it carries a pair of `edges` and reverses none.
    ///
    /// A cone has rational points that are no pairs, and those can rule out every row. This asks
    /// the sets themselves, so statements whose dimensions are their loops always get a schedule.
    fn plain_row(&self, cluster: &Cluster, edges: &[Pairs]) -> Result<Option<Vec<Linear>>> {
        let (depths, n_params) = (self.depths(cluster), self.limits.n_params);
        for dim in 0..depths.iter().copied().min().unwrap_or(0) {
            let mut row = Vec::from_iter(
                depths.iter().map(|own| Linear::dim(n_params + own, n_params + dim)),
            );
            let (mut forwards, mut backwards) = (false, false);
            for (edge, ends) in cluster.inside(edges) {
                forwards = forwards || self.columns.has_lead(edge, ends.map(|k| &row[k]), 1)?;
                backwards = backwards || self.columns.has_lead(edge, ends.map(|k| &row[k]), -1)?;
            }
            if forwards != backwards {
                let sign = if forwards { 1 } else { -1 };
                row.iter_mut().for_each(|function| function.coefficients[n_params + dim] = sign);
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    /// Merges the clusters that gain by it, and gives all in an order that is valid.
    fn fused(&self, mut clusters: Vec<Cluster>, edges: &[Pairs]) -> Result<Vec<Cluster>> {
        let graph = |clusters: &[Cluster]| {
            Graph::new(clusters.iter().map(|own| own.statements.as_slice()), arcs(edges))
        };
        let mut tried = Vec::new();
        for edge in edges.iter().filter(|edge| edge.demands.near) {
            let owner = |s| clusters.iter().position(|own| own.position(s).is_some());
            let [a, b] = [edge.source, edge.sink].map(|s| owner(s).expect("each is in a cluster"));
            let (a, b) = (a.min(b), a.max(b));
            let mut statements = [&clusters[a].statements[..], &clusters[b].statements].concat();
            statements.sort();
            let is_hopeless = [a, b].iter().any(|&k| clusters[k].rows.is_empty());
            if a == b || is_hopeless || statements.len() > MOST_FUSED || tried.contains(&statements)
            {
                continue;
            }
            tried.push(statements.clone());
            self.budget.spend((clusters.len() * (clusters.len() + edges.len())) as u64)?;
            let order = graph(&clusters);
            let leads = |from, k, to| order.reaches(from, k) && order.reaches(k, to);
            if (0..clusters.len()).any(|k| k != a && k != b && (leads(a, k, b) || leads(b, k, a))) {
                continue;
            }
            let both = self.band(statements, edges)?;
            if self.gains(&both, [&clusters[a], &clusters[b]], edges) {
                clusters.remove(b);
                clusters[a] = both;
            }
        }
        let order = graph(&clusters).components().concat();
        let mut clusters = Vec::from_iter(clusters.into_iter().map(Some));
        Ok(order.into_iter().filter_map(|k| clusters[k].take()).collect())
    }

    /// For each row of its cluster, whether it is a loop to the statement at `position`.
    fn loops(&self, cluster: &Cluster, position: usize) -> Vec<bool> {
        let mut freedom = self.freedoms[cluster.statements[position].index()].clone();
        let advances = |row: &Vec<Linear>| {
            let before = freedom.rank();
            freedom.fix(&row[position]);
            freedom.rank() < before
        };
        cluster.rows.iter().map(advances).collect()
    }

    /// Whether one band serves each statement as well as the two `apart` do, and brings the ends of
    /// some proximity edge between those within a constant distance.
    fn gains(&self, both: &Cluster, apart: [&Cluster; 2], edges: &[Pairs]) -> bool {
        // Whether each of a statement's loops is parallel.
        let parallel = |cluster: &Cluster, s: usize| {
            let loops = self.loops(cluster, cluster.position(s).expect("it is in the cluster"));
            let own = loops.into_iter().zip(&cluster.coincident).filter(|(is_loop, _)| *is_loop);
            Vec::from_iter(own.map(|(_, &coincident)| coincident))
        };
        let loses_nothing = apart.iter().all(|own| {
            own.statements.iter().all(|id| {
                let (before, now) = (parallel(own, id.index()), parallel(both, id.index()));
                before.len() <= now.len() && before.iter().zip(now).all(|(&was, is)| is || !was)
            })
        });
        let is_close = |&(edge, ends): &(&Pairs, [usize; 2])| {
            let [from, to] = ends.map(|k| self.loops(both, k));
            let mut shared = (0..both.rows.len()).filter(|&r| from[r] && to[r]).peekable();
            let is_bounded = |r: usize| {
                let distance = self.columns.distance(edge, ends.map(|k| &both.rows[r][k]));
                distance.least.and(distance.greatest).is_some()
            };
            let is_between =
                apart[0].position(edge.source).is_some() != apart[0].position(edge.sink).is_some();
            edge.demands.near && is_between && shared.peek().is_some() && shared.all(is_bounded)
        };
        loses_nothing && both.inside(edges).iter().any(is_close)
    }
}
