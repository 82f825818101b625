//! Vectors along the diagonals of a recurrence in two loops, as in the alignment of sequences.
//!
//! Lane `l` runs row `i + l`, and is `l` columns behind lane 0. A `Diagonal` plan promises that no
//! dependence points to an earlier column of a later row, so each one leads to a later diagonal.
//! What the last few diagonals stored stays in vectors, which move up a lane for the row above.

use super::strip::Strips;
use crate::ir::analysis::{Poly, Usage, all_touches, greatest_length, map_all};
use crate::ir::{Access, ArrayId, Expr, ExprKind, For, Plan, Span, Stmt, StmtKind, Type, VarId};
use crate::lower::Lowering;
use crate::lower::jam::check_copyable;
use crate::lower::location::{Location, offset_of};
use crate::lower::make::{
    Code, Range, Shape, add, buffer, choose, consecutive, counter, less, load, shuffle, splat,
};
use crate::lower::registers::MOST_TRANSPOSED;

/// How many columns back a recurrence may reach.
const MOST_BEHIND: i64 = 3;

/// So many rows up, and so many columns back.
type Behind = (i64, i64);

/// An array that the nest fills row by row, from elements that it has just stored.
struct Table {
    array: ArrayId,
    element: Type,
    /// The offset of the store, and how it grows with the row and with the column.
    offset: Poly,
    pitch: Poly,
    direction: i64,
    reads: Vec<(Access, Behind)>,
    /// Whether every iteration makes all those reads.
    is_certain: bool,
    /// A vector for each place behind the store. It ends up in registers.
    history: ArrayId,
}

impl Table {
    /// The most columns that a read from `up` rows above reaches back.
    fn reach(&self, up: i64) -> Option<i64> {
        self.reads.iter().filter(|read| read.1.0 == up).map(|read| read.1.1).max()
    }

    /// The places whose values pass from one diagonal to the next, the oldest first.
    fn kept(&self) -> impl Iterator<Item = Behind> {
        let reaches = [self.reach(0).unwrap_or(0).max(1), self.reach(1).unwrap_or(0)];
        (0..).zip(reaches).flat_map(|(up, reach)| (1..=reach).rev().map(move |back| (up, back)))
    }

    fn offset_behind(&self, (up, back): Behind) -> Expr {
        self.offset.clone().plus(&self.pitch, -up).offset(-back * self.direction).expr()
    }

    fn slot(&self, (up, back): Behind, lane: &Expr, lanes: u8) -> Access {
        let first = (up * (MOST_BEHIND + 1) + back) * i64::from(MOST_TRANSPOSED);
        consecutive(self.history, add(lane, first), lanes)
    }

    fn recall(&self, behind: Behind, lane: &Expr, lanes: u8) -> Expr {
        load(self.slot(behind, lane, lanes), self.element, lanes)
    }

    /// Whether the rows lie apart, and all that the history holds lies inside the array.
    fn fits(&self, rows: &For, columns: &For) -> Expr {
        let back = self.kept().map(|behind| behind.1).max().unwrap_or(0);
        let up = i64::from(self.reach(1).is_some());
        let (across, down) = (Range::of(columns), Range::of(rows));
        let corners = [
            (&down.start, &across.start, (up, back)),
            (&down.start, &across.last(), (up, 0)),
            (&down.last(), &across.start, (0, back)),
        ];
        let length = Expr::new(Type::I64, 1, ExprKind::Length(self.array));
        let is_read = |behind| self.reads.iter().any(|read| read.1 == behind);
        let is_all_read =
            self.is_certain && self.kept().all(is_read) && (up == 0 || is_read((1, 0)));
        let corners = corners.into_iter().filter(|_| !is_all_read);
        let inside = corners.flat_map(|(row, column, behind)| {
            let at = moved(
                &self.offset_behind(behind),
                [(rows.counter, row), (columns.counter, column)],
            );
            [Expr::int(0).at_most(&at), less(&at, &length)]
        });
        let pitch = self.pitch.expr().greatest(&self.pitch.clone().scaled(-1).expr());
        Expr::all(inside.chain([add(&across.length(), back).at_most(&pitch)]))
    }
}

fn moved(e: &Expr, values: [(VarId, &Expr); 2]) -> Expr {
    e.with_values(&|var| values.iter().find(|pair| pair.0 == var).map(|pair| pair.1.clone()))
}

impl Lowering<'_> {
    /// The code for a loop with a `Diagonal` plan, and its count of lanes, if diagonals suit the nest.
    pub(in crate::lower) fn vectorize_diagonals(
        &mut self,
        rows: &For,
        span: Span,
    ) -> Option<(Vec<Stmt>, u8)> {
        let [Stmt { kind: StmtKind::For(columns), .. }] = rows.body.as_slice() else {
            return None;
        };
        let usage = Usage::of(&rows.body);
        let is_rectangle = !columns.start.uses(rows.counter) && !columns.end.uses(rows.counter);
        if self.machine.vector_bits == 0
            || (rows.step, columns.step, &columns.plan) != (1, 1, &Plan::InOrder)
            || !is_rectangle
            || [rows, columns].iter().any(|counted| check_copyable(counted, &usage).is_err())
        {
            return None;
        }
        let permits =
            super::Permits { shared: rows.facts.shared.clone(), packs: true, ..Default::default() };
        let body = self.narrow(self.simplified(columns), columns.counter, &permits);
        let tables = self.find_tables(&body, [rows.counter, columns.counter], span)?;

        let lane = counter(self.function, "lane");
        let [row, column, lag] = [rows.counter, columns.counter, lane].map(Expr::counter);
        let skew = [(rows.counter, &row.plus(&lag)), (columns.counter, &column.minus(&lag))];
        let mut body = through_history(&body, &tables, &lag);
        map_all(&mut body, |e| moved(e, skew));
        let mut diagonal = For {
            facts: rows.facts.clone(),
            ..For::new(lane, (Expr::int(0), columns.end.clone()), 1, body)
        };
        let survey = self.survey(&diagonal).ok()?;
        let lanes = (usize::from(self.machine.vector_bits) / 8 / survey.widest) as u8;
        let shape = Shape { lanes: lanes.min(MOST_TRANSPOSED), bytes: survey.widest };
        let height = i64::from(shape.lanes);
        let is_shorter =
            |l: &For, least| greatest_length(&l.start, &l.end).is_some_and(|most| most < least);
        if height < 4 || is_shorter(rows, height) || is_shorter(columns, 2 * height) {
            return None;
        }
        diagonal.end = Expr::int(height);

        // The triangles before the first whole diagonal and after the last run row by row.
        let whole = Range::new(add(&columns.start, height - 1), columns.end.clone());
        let mut own_row = columns.body.clone();
        map_all(&mut own_row, |e| moved(e, [skew[0], (columns.counter, &column)]));
        let (mut opening, mut closing) = (Code::new(span), Code::new(span));
        let first = whole.start.minus(&lag);
        let head = Range::new(columns.start.clone(), first.clone());
        opening.repeat(columns.counter, &head, 1, own_row.clone());
        for table in &tables {
            for behind in table.kept() {
                let at = moved(&table.offset_behind(behind), [skew[0], (columns.counter, &first)]);
                let value = load(consecutive(table.array, at, 1), table.element, 1);
                opening.store(table.slot(behind, &lag, 1), value);
            }
        }
        let tail = Range::new(columns.end.minus(&lag), columns.end.clone());
        closing.repeat(columns.counter, &tail, 1, own_row);

        let mut strip = Code::new(span);
        strip.repeat(lane, &Range::of(&diagonal), 1, opening.stmts);
        let mut strips = Strips::new(self, &diagonal, &survey, shape, 1, &mut strip);
        let step = with_history(strips.first(&strip), &tables, shape.lanes, span);
        strip.repeat(columns.counter, &whole, 1, step);
        strips.finish(&mut strip);
        strip.repeat(lane, &Range::of(&diagonal), 1, closing.stmts);

        let mut code = Code::new(span);
        let is_wide = Expr::int(2 * height).at_most(&Range::of(columns).length());
        let suits =
            Expr::all(tables.iter().map(|table| table.fits(rows, columns)).chain([is_wide]));
        let end =
            code.bind(self.function, "end", choose(suits, rows.end.clone(), rows.start.clone()));
        let (firsts, rest) = Range::new(rows.start.clone(), end).groups(1, height);
        code.repeat(rows.counter, &firsts, height, strip.stmts);
        code.repeat(rows.counter, &Range::new(rest.start, rows.end.clone()), 1, rows.body.clone());
        tables.iter().for_each(|table| code.enclose(table.history));
        Some((code.stmts, shape.lanes))
    }

    /// The arrays that `body` stores to in both loops. None unless they are all tables, and one has
    /// a recurrence along its rows.
    fn find_tables(
        &mut self,
        body: &[Stmt],
        counters: [VarId; 2],
        span: Span,
    ) -> Option<Vec<Table>> {
        let assigned = Usage::of(body).assigned;
        let mut touches = Vec::new();
        all_touches(body, |touch| touches.push(touch));
        let mut tables: Vec<Table> = Vec::new();
        for stmt in body {
            let (to, value) = match &stmt.kind {
                StmtKind::Assign(..) => continue,
                StmtKind::Store(to, value) => (to, value),
                _ => return None,
            };
            let offset = offset_of(self.function, to);
            let (pitch, direction) =
                (offset.slope(counters[0])?, offset.slope(counters[1])?.as_int()?);
            if (pitch.as_int(), direction) == (Some(0), 0)
                || tables.iter().any(|t| t.array == to.array)
            {
                continue;
            }
            let is_narrow = pitch.as_int().is_some_and(|pitch| pitch.abs() < 32);
            if direction.abs() != 1 || is_narrow || offset.any(&mut |e| assigned.occurs_in(e)) {
                return None;
            }
            let (mut reads, mut is_certain) = (Vec::new(), true);
            for touch in touches.iter().filter(|touch| touch.access.array == to.array) {
                let distance = offset.clone().minus(&Location::of(self.function, *touch)?.offset);
                let behind = (0..=1).find_map(|up| {
                    let back = distance.clone().plus(&pitch, -up).as_int()? * direction;
                    (0..=MOST_BEHIND).contains(&back).then_some((up, back))
                })?;
                is_certain &= touch.is_certain;
                match (behind, touch.is_store) {
                    ((0, 0), _) => {}
                    (_, true) => return None,
                    (_, false) => reads.push((touch.access.clone(), behind)),
                }
            }
            let length = Expr::int(2 * (MOST_BEHIND + 1) * i64::from(MOST_TRANSPOSED));
            let (array, element) = (to.array, value.ty());
            let history = buffer(self.function, "history", element, length, span);
            tables.push(Table {
                array,
                element,
                offset,
                pitch,
                direction,
                reads,
                is_certain,
                history,
            });
        }
        tables.iter().any(|table| table.reach(0).is_some()).then_some(tables)
    }
}

/// `body` with each table's stores noted in its history, and its reads taken from there.
fn through_history(body: &[Stmt], tables: &[Table], lane: &Expr) -> Vec<Stmt> {
    let mut code = Code::new(Span::default());
    for mut stmt in body.iter().cloned() {
        stmt.map_exprs(|e| {
            e.rewrite(&mut |node| {
                let ExprKind::Load(access) = node.kind() else {
                    return None;
                };
                let table = tables.iter().find(|table| table.array == access.array)?;
                let (_, behind) = table.reads.iter().find(|read| read.0 == *access)?;
                Some(table.recall(*behind, lane, 1))
            })
        });
        code.span = stmt.span;
        if let StmtKind::Store(to, value) = &mut stmt.kind
            && let Some(table) = tables.iter().find(|table| table.array == to.array)
        {
            stmt.update = None;
            let value = std::mem::replace(value, table.recall((0, 0), lane, 1));
            code.store(table.slot((0, 0), lane, 1), value);
        }
        code.stmts.push(stmt);
    }
    code.stmts
}

/// One `diagonal`, with what fetches the row above before it and ages the history after it.
fn with_history(diagonal: Vec<Stmt>, tables: &[Table], lanes: u8, span: Span) -> Vec<Stmt> {
    let (mut code, zero) = (Code::new(span), Expr::int(0));
    for table in tables.iter().filter(|table| table.reach(1).is_some()) {
        let above =
            load(consecutive(table.array, table.offset_behind((1, 0)), 1), table.element, 1);
        let last = table.recall((0, 1), &zero, lanes);
        let raised =
            shuffle(&last, &splat(above, lanes), |lane| lane.checked_sub(1).unwrap_or(lanes));
        code.store(table.slot((1, 0), &zero, lanes), raised);
    }
    code.stmts.extend(diagonal);
    for table in tables {
        for (up, back) in table.kept() {
            code.store(
                table.slot((up, back), &zero, lanes),
                table.recall((up, back - 1), &zero, lanes),
            );
        }
    }
    code.stmts
}
