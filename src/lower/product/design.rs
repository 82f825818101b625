//! Chooses the loops and the shape of a register tile, and where its operands come from.

use super::{Nest, position, stride};
use crate::ir::analysis::{Touch, VarSet, all_touches, loads};
use crate::ir::{Access, Expr, ExprKind, Function, MathFn, Stmt, StmtKind, Type, VarId};
use crate::lower::instructions::cost;
use crate::lower::make::{Code, Shape, twin};
use crate::lower::math::has_call;
use crate::lower::vector::{Mask, Widener, widest_in};
use crate::lower::{Lowering, Refusal};

/// Each use of a variable gets a copy of its value, so a chain of them could otherwise explode.
const LARGEST_SUBSTITUTED: usize = 64;

/// An operand of more instructions is not worth computing again for each tile.
const CHEAP_OPERAND: usize = 3;

/// The rows of a tile in place: enough to hide latency, and few to waste at the edge.
const DIRECT_ROWS: usize = 4;

/// A part of an update that depends on only one of the tile's loops.
#[derive(Clone)]
pub(super) struct Operand {
    pub value: Expr,
    /// Stands for it in `Design::steps`.
    pub name: VarId,
}

#[derive(Clone)]
pub(super) struct Design {
    pub row: VarId,
    pub column: VarId,
    /// The other parallel loops: those that run inside the packing of columns, and the rest.
    pub sharing: Vec<VarId>,
    pub batch: Vec<VarId>,
    pub shape: Shape,
    /// The tile has this many rows of this many vectors.
    pub rows: usize,
    pub vectors: usize,
    /// One iteration, as assignments to `elements` and to temporaries. They read these, the
    /// operands and the counters.
    steps: Vec<(VarId, Expr)>,
    /// Stands for each target.
    elements: Vec<VarId>,
    pub row_operands: Vec<Operand>,
    pub column_operands: Vec<Operand>,
    /// The column's counter, the column operands and all that the steps assign.
    varying: VarSet,
    /// How many vectors the steps load from the nest's own arrays.
    pub loads_in_place: usize,
    packs: bool,
}

/// One vector of one row of a tile, at one term.
pub(super) struct Cell<'a> {
    /// The column of its first lane.
    pub first: &'a Expr,
    /// The values of the row's counter and of the row operands.
    pub scalars: &'a [(VarId, Expr)],
    /// The vectors that hold the elements and the column operands.
    pub vectors: Vec<(VarId, VarId)>,
    /// The lanes that may load, and those that have this term.
    pub mask: Mask,
    pub has_term: Option<Expr>,
}

impl Design {
    /// The bytes in a lane of the widest value from which the columns' operands are computed.
    pub fn widest_operand(&self) -> usize {
        self.column_operands
            .iter()
            .map(|operand| widest_in(&operand.value, self.column, &self.varying))
            .max()
            .unwrap_or(0)
    }

    pub fn width(&self) -> i64 {
        self.vectors as i64 * i64::from(self.shape.lanes)
    }

    pub fn height(&self) -> i64 {
        self.rows as i64
    }

    /// About how many operations one iteration of the nest costs in a tile.
    pub fn work(&self) -> f64 {
        let size: usize = self.steps.iter().map(|(_, value)| cost(value)).sum();
        size.max(1) as f64 / f64::from(self.shape.lanes) / 2.0
    }

    /// The bytes that one column takes for each term.
    pub fn column_bytes(&self) -> usize {
        let packed: usize = self.column_operands.iter().map(|o| o.value.ty().bytes()).sum();
        packed.max(self.shape.bytes)
    }

    pub fn calls_for_rows(&self) -> bool {
        self.row_operands.iter().any(|operand| has_call(&operand.value))
    }

    /// A new vector for each target, after the variable that stands for it.
    pub fn new_elements(&self, function: &mut Function) -> Vec<(VarId, VarId)> {
        self.elements.iter().map(|&name| (name, twin(function, name, self.shape.lanes))).collect()
    }

    pub fn widener<'w>(
        &'w self,
        function: &'w Function,
        first: &Expr,
        vectors: &'w [(VarId, VarId)],
        safe: &'w [Access],
    ) -> Widener<'w> {
        let (shape, counter, varying) = (self.shape, self.column, &self.varying);
        Widener { function, shape, counter, first: first.clone(), step: 1, varying, vectors, safe }
    }

    /// `e` for the columns from `first` on.
    pub fn widened(
        &self,
        lowering: &Lowering,
        e: &Expr,
        (first, vectors): (&Expr, &[(VarId, VarId)]),
        mask: &Mask,
    ) -> Expr {
        // Each iteration makes all its loads, whatever its conditions say.
        let mut safe = Vec::new();
        loads(e, true, &mut |touch| safe.push(touch.access.clone()));
        let widener = self.widener(lowering.function, first, vectors, &safe);
        lowering.arithmetic().expr(&widener.expr(e, mask))
    }

    /// Runs the steps in one cell.
    pub fn update(&self, lowering: &mut Lowering, mut cell: Cell, code: &mut Code) {
        let scalar = |var| cell.scalars.iter().find(|own| own.0 == var).map(|own| own.1.clone());
        for (name, value) in &self.steps {
            let value = value.with_values(&scalar);
            let mut value = self.widened(lowering, &value, (cell.first, &cell.vectors), &cell.mask);
            let known = cell.vectors.iter().find(|own| own.0 == *name).map(|own| own.1);
            let vector = known.unwrap_or_else(|| twin(lowering.function, *name, self.shape.lanes));
            if known.is_none() {
                cell.vectors.push((*name, vector));
            }
            if let Some(lanes) = cell.has_term.as_ref().filter(|_| self.elements.contains(name)) {
                value = Expr::choose(lanes.clone(), value, lowering.function.read(vector));
            }
            code.assign(vector, value);
        }
    }

    pub fn describe(&self, function: &Function) -> String {
        let [row, column] = [self.row, self.column].map(|counter| &function.var(counter).name);
        let packed = match self.row_operands.len() + self.column_operands.len() {
            count if count == 0 || !self.packs => "operands read in place".to_owned(),
            1 => "one operand packed".to_owned(),
            count => format!("{count} operands packed"),
        };
        let (height, width) = (self.height(), self.width());
        format!(
            "a tile of {height} × {width} along `{row}` and `{column}` stays in registers, with {packed}"
        )
    }
}

impl Nest {
    /// A constant that the iterations of one run of the loop over `counter` never exceed.
    pub(super) fn most_trips(&self, counter: VarId) -> Option<i64> {
        let all = &self.domain.constraints.0;
        let with = |factor| all.iter().filter(move |c| c.coefficient(counter) == factor);
        let sums = with(1).flat_map(|lower| with(-1).map(|upper| lower.clone().plus(upper, 1)));
        sums.filter_map(|sum| sum.as_int()).min().map(|gap| gap + 1)
    }

    /// The loads of anything but the targets.
    fn reads(&self, function: &Function) -> Vec<Touch<'_>> {
        let mut reads = Vec::new();
        all_touches(&self.body, |touch| {
            reads
                .extend(position(function, &self.targets, touch.access).is_none().then_some(touch));
        });
        reads
    }

    fn has_target(&self, function: &Function, e: &Expr) -> bool {
        e.any(&mut |node| self.target_of(function, node).is_some())
    }

    fn target_of(&self, function: &Function, e: &Expr) -> Option<usize> {
        match e.kind() {
            ExprKind::Load(access) => position(function, &self.targets, access),
            _ => None,
        }
    }

    /// The body, without the variables that could be part of an operand.
    fn substituted(&self, function: &Function, [row, column]: [VarId; 2]) -> Vec<Stmt> {
        let (mut code, mut kept) = (Code::new(self.statement), VarSet::default());
        let mut known: Vec<(VarId, Expr)> = Vec::new();
        for stmt in &self.body {
            let value_of = |var| known.iter().find(|own| own.0 == var).map(|own| own.1.clone());
            match &stmt.kind {
                StmtKind::Store(to, value) => code.store(to.clone(), value.with_values(&value_of)),
                StmtKind::Assign(var, value) => {
                    let value = value.with_values(&value_of);
                    known.retain(|own| own.0 != *var);
                    if value.uses(row) && value.uses(column)
                        || kept.occurs_in(&value)
                        || self.has_target(function, &value)
                        || cost(&value) > LARGEST_SUBSTITUTED
                    {
                        kept.insert(*var);
                        code.assign(*var, value);
                    } else {
                        known.push((*var, value));
                    }
                }
                _ => unreachable!("a product's body holds only assignments"),
            }
        }
        code.stmts
    }
}

/// Whether `e` only adds products of variables to a variable, and so needs no register of its own.
fn is_fused(e: &Expr) -> bool {
    match e.kind() {
        ExprKind::Math(MathFn::Fma, sides) => {
            cost(&sides[0]) + cost(&sides[1]) == 0 && is_fused(&sides[2])
        }
        _ => cost(e) == 0,
    }
}

fn moves(access: &Access, counter: VarId) -> bool {
    access.operands().any(|at| at.uses(counter))
}

impl Lowering<'_> {
    pub(super) fn design(&mut self, nest: &Nest) -> Result<Design, Refusal> {
        if self.machine.vector_bits == 0 {
            return Err("the options or the target allow no vectors".into());
        }
        let reads = nest.reads(self.function);
        let is_certain = |t: &Touch| reads.iter().any(|r| r.is_certain && r.access == t.access);
        if !reads.iter().all(is_certain) {
            return Err("it loads under a condition".into());
        }
        let (row, column) = self.tile_loops(nest, &reads).ok_or("no loop reuses an operand")?;
        let mut design = Design {
            row,
            column,
            sharing: Vec::new(),
            batch: Vec::new(),
            shape: Shape { lanes: 1, bytes: 1 },
            rows: 1,
            vectors: 1,
            steps: Vec::new(),
            elements: Vec::new(),
            row_operands: Vec::new(),
            column_operands: Vec::new(),
            varying: VarSet::default(),
            loads_in_place: 0,
            packs: true,
        };
        self.find_steps(nest, &mut design);
        for (_, value) in &design.steps {
            if value.may_trap() {
                return Err("it divides by an integer that may be zero".into());
            }
            loads(value, true, &mut |touch| {
                design.loads_in_place += usize::from(moves(touch.access, column));
            });
        }
        for &counter in nest.parallel.iter().filter(|c| ![row, column].contains(c)) {
            let mut others = nest.domain.counters.clone();
            others.retain(|other| *other != counter);
            let operands = &design.column_operands;
            let shares = !operands.is_empty() && operands.iter().all(|o| !o.value.uses(counter));
            match shares && !nest.domain.links(counter, &others) {
                true => design.sharing.push(counter),
                false => design.batch.push(counter),
            }
        }
        self.choose_shape(nest, &mut design);
        Ok(design)
    }

    /// The loops of the rows and the columns. Along the columns most accesses touch neighbours,
    /// the targets above all.
    fn tile_loops(&self, nest: &Nest, reads: &[Touch]) -> Option<(VarId, VarId)> {
        let columns = nest.parallel.iter().copied();
        let pairs = columns.filter_map(|column| Some((best_row(nest, reads, column)?, column)));
        pairs.max_by_key(|&(_, column)| {
            let step = |access| stride(self.function, access, column).map_or(i64::MAX, i64::abs);
            let scattered = reads.iter().filter(|read| step(read.access) > 4).count() as i64;
            let is_tiny = nest.most_trips(column).is_some_and(|trips| trips < 4);
            let own = step(&nest.targets[0]);
            (!is_tiny, own == 1, -scattered, -own)
        })
    }

    fn find_steps(&mut self, nest: &Nest, design: &mut Design) {
        for target in &nest.targets {
            let ty = self.function.array(target.array).element;
            design.elements.push(self.function.add_var("tile", ty, 1));
        }
        let body = nest.substituted(self.function, [design.row, design.column]);
        for stmt in self.narrow(body, design.column, &Default::default()) {
            let (name, value) = match stmt.kind {
                StmtKind::Assign(var, value) => (var, value),
                StmtKind::Store(to, value) => {
                    let target = position(self.function, &nest.targets, &to);
                    (design.elements[target.expect("each store is to a target")], value)
                }
                _ => unreachable!("a product's body holds only assignments"),
            };
            let value = self.extract_operands(&value, nest, design);
            design.steps.push((name, value));
            design.varying.insert(name);
        }
        let names = design.column_operands.iter().map(|operand| operand.name);
        for var in names.chain([design.column]) {
            design.varying.insert(var);
        }
    }

    /// Whether a tile loses little by computing its own operands from the nest's arrays.
    pub(super) fn is_quick_in_place(&self, design: &Design) -> bool {
        let mut is_dense = design.widest_operand() <= design.shape.bytes;
        for operand in &design.column_operands {
            loads(&operand.value, true, &mut |touch| {
                is_dense &=
                    matches!(stride(self.function, touch.access, design.column), Some(-1..=1));
            });
        }
        let mut operands = design.column_operands.iter().chain(&design.row_operands);
        is_dense && operands.all(|operand| cost(&operand.value) <= CHEAP_OPERAND)
    }

    /// `design` as a tile of so many `lanes` that packs nothing.
    pub(super) fn in_place(&self, nest: &Nest, design: &Design, lanes: u8) -> Design {
        let mut design =
            Design { shape: Shape { lanes, ..design.shape }, packs: false, ..design.clone() };
        let is_known = nest.most_trips(design.row).is_some();
        self.fit_registers(nest, &mut design, if is_known { 8 } else { DIRECT_ROWS });
        design
    }

    fn is_fast_in_place(&self, access: &Access, ty: Type, column: VarId) -> bool {
        self.machine.can.mask(ty.bytes())
            && matches!(stride(self.function, access, column), Some(1 | -1))
    }

    /// Replaces the largest parts of `e` that depend on only one of the tile's loops by names.
    fn extract_operands(&mut self, e: &Expr, nest: &Nest, design: &mut Design) -> Expr {
        if let Some(target) = nest.target_of(self.function, e) {
            return self.function.read(design.elements[target]);
        }
        let is_updated = design.varying.occurs_in(e) || nest.has_target(self.function, e);
        let operands = match (e.uses(design.row), e.uses(design.column)) {
            _ if e.ty() == Type::Bool || cost(e) == 0 || is_updated => None,
            (false, true) if self.is_window(e, nest, design.column) => return e.clone(),
            (false, true) => Some(&mut design.column_operands),
            (moves, false) if nest.reduction.len() == 1 && (moves || has_call(e)) => {
                Some(&mut design.row_operands)
            }
            (_, false) => return e.clone(),
            (true, true) => None,
        };
        let Some(operands) = operands else {
            return match e.kind() {
                ExprKind::Load(_) => e.clone(),
                _ => e.map_operands(|operand| self.extract_operands(operand, nest, design)),
            };
        };
        let known = operands.iter().find(|operand| operand.value == *e);
        let name = known.map(|operand| operand.name).unwrap_or_else(|| {
            let name = self.function.add_var("operand", e.ty(), 1);
            let value = e.clone();
            operands.push(Operand { value, name });
            name
        });
        self.function.read(name)
    }

    /// Whether `e` loads a window that slides along the columns, which packing would multiply.
    fn is_window(&self, e: &Expr, nest: &Nest, column: VarId) -> bool {
        match e.kind() {
            ExprKind::Cast(loaded) => self.is_window(loaded, nest, column),
            ExprKind::Load(access) => {
                let slides =
                    |k: &VarId| stride(self.function, access, *k).is_some_and(|s| s.abs() == 1);
                self.is_fast_in_place(access, e.ty(), column) && nest.reduction.iter().any(slides)
            }
            _ => false,
        }
    }

    fn choose_shape(&self, nest: &Nest, design: &mut Design) {
        let widest = |(_, value): &(VarId, Expr)| {
            widest_in(value, design.column, &design.varying).max(value.ty().bytes())
        };
        let bytes = design.steps.iter().map(widest).max().expect("a product has a step");
        let full = i64::from(self.machine.vector_bits) / 8 / bytes as i64;
        let columns = nest.most_trips(design.column).unwrap_or(i64::MAX).clamp(2, 2 * full);
        let lanes = full.min((columns as u64).next_power_of_two() as i64);
        design.shape = Shape { lanes: lanes as u8, bytes };
        self.fit_registers(nest, design, 8);
    }

    fn fit_registers(&self, nest: &Nest, design: &mut Design, most_rows: usize) {
        // The mask of a load may take a vector register too.
        let each = if self.machine.can.mask_registers || !design.packs { 1 } else { 2 };
        let vector_operands = design.column_operands.len() + each * design.loads_in_place;
        let is_fused = |(_, value): &(VarId, Expr)| is_fused(&self.arithmetic().expr(value));
        let scratch = usize::from(!design.steps.iter().all(is_fused));
        let temporaries = design.steps.len() - design.elements.len() + scratch;
        let rows_with = |vectors: usize| {
            let taken = vector_operands * vectors + design.row_operands.len().max(1) + temporaries;
            usize::from(self.machine.can.vector_registers).saturating_sub(taken)
                / vectors
                / design.elements.len()
        };
        // Two vectors divide the usual sizes of blocks, and need few loads for each operation. More
        // need still fewer, where they are narrow and the registers many.
        let (columns, line) =
            (nest.most_trips(design.column).unwrap_or(i64::MAX), self.machine.vectors_in_line());
        let vectors =
            match columns.max(0).cast_unsigned().div_ceil(design.shape.lanes.into()) as usize {
                0 | 1 => 1,
                all if design.packs && all >= line && rows_with(line) >= DIRECT_ROWS => line.max(2),
                _ => 2,
            };
        let fit = rows_with(vectors).clamp(2, most_rows);
        design.vectors = vectors;
        design.rows = match nest.most_trips(design.row) {
            Some(rows) => (rows.max(1) as usize).div_ceil((rows.max(1) as usize).div_ceil(fit)),
            None => fit,
        };
    }
}

/// The parallel loop that shares most of what is loaded in vectors.
fn best_row(nest: &Nest, reads: &[Touch], column: VarId) -> Option<VarId> {
    let candidates = nest.parallel.iter().copied().filter(|row| *row != column);
    let scored = candidates.map(|row| {
        let in_sum = |access: &Access| nest.reduction.iter().any(|k| moves(access, *k));
        let is_shared = |a: &&Access| moves(a, column) && !moves(a, row) && in_sum(a);
        let trips = nest.most_trips(row).map_or(8, |trips| trips.min(8));
        (reads.iter().map(|read| read.access).filter(is_shared).count(), trips, row)
    });
    let best = scored.filter(|score| score.0 > 0 && score.1 > 1).max_by_key(|s| (s.0, s.1));
    best.map(|score| score.2)
}
