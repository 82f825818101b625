//! Translating a function and its statements, and choosing the generator for each.

use super::builder::{Array, Binding, Builder, Origin, ScopeKind};
use super::polynomial::Polynomial;
use super::survey::is_regular;
use super::{Address, Generator, Import, Node, Program, Ty, Unit, frame, outline, prune, unsigned};
use crate::backend::cpu::Error;
use crate::ir::analysis::any_stmt;
use crate::ir::{
    BinaryOp, Expr, For, Formal, Function, InstructionSet, Machine, Plan, Stmt, StmtKind, Storage,
    Type, Value,
};

/// Translates a verified function.
pub(in crate::backend::cpu) fn build(
    function: &Function,
    machine: &Machine,
) -> Result<Program, Error> {
    let mut builder = Builder::new(function, machine);
    let generator = builder.generator_for(&function.body);
    builder.context.generator = generator;
    builder.program.units.push(Unit::default());
    builder.open(ScopeKind::Plain);
    let parameters = [(); 4].map(|()| builder.opaque(Ty::WORD, Origin::Data));
    (builder.main_frame, builder.context.seat) = (parameters[0], parameters[1]);
    builder.receive_arguments();
    builder.presume_lengths();
    builder.import_tables();
    builder.start_reach();
    builder.open(ScopeKind::Plain);
    builder.statements(&function.body);
    let statements = builder.close();
    builder.reserve_scratch();
    let mut body = builder.close();
    body.extend(statements);
    if let Some(what) = builder.unsupported {
        return Err(Error::Unsupported(what));
    }
    let mut program = builder.program;
    prune::prune(&mut program, &mut body);
    let main = Unit { generator, parameters, body };
    outline::finish(&mut program, main);
    Ok(program)
}

fn table_of(element: Type, values: &[Value]) -> Box<[u64]> {
    let size = element.bytes();
    let mut words = vec![0u64; (values.len() * size).div_ceil(8)];
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
    for (place, value) in bytes.chunks_mut(size).zip(values) {
        place.copy_from_slice(&value.bits().to_le_bytes()[..size]);
    }
    words.into()
}

fn runs_once(counted: &For) -> bool {
    let bounds = counted.start.as_int().zip(counted.end.as_int());
    bounds
        .and_then(|(start, end)| end.checked_sub(start))
        .is_some_and(|length| (1..=counted.step).contains(&length))
}

fn is_loop(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::For(counted) => !runs_once(counted),
        kind => matches!(kind, StmtKind::While(..)),
    }
}

impl Builder<'_> {
    fn receive_arguments(&mut self) {
        let arguments = self.frame_word(frame::ARGUMENTS);
        for (position, formal) in self.function.arguments.iter().enumerate() {
            let [first, second] = [0, 1].map(|half| Address::word(arguments, 2 * position + half));
            match *formal {
                Formal::Scalar(var) => {
                    let value = self.fetch(self.carried_type(var), first, Origin::Arguments);
                    self.vars[var.index()] = Binding::Reg(value);
                }
                Formal::Array(array) => {
                    self.arrays[array.index()] = Array {
                        base: self.fetch(Ty::WORD, first, Origin::Arguments),
                        length: self.fetch(Ty::WORD, second, Origin::Arguments),
                    };
                }
            }
        }
    }

    /// C passes no lengths.
    fn presume_lengths(&mut self) {
        let is_linked = self.function.interface.is_linked;
        for formal in self.function.arguments.iter().filter(|_| is_linked) {
            if let Formal::Array(array) = *formal {
                self.arrays[array.index()].length =
                    self.presumed_length(array, self.arrays[array.index()].base);
            }
        }
    }

    fn import_tables(&mut self) {
        for (index, array) in self.function.arrays.iter().enumerate() {
            if let Storage::Constant(values) = &array.storage {
                self.arrays[index] = Array {
                    base: self.import(Import::Table(table_of(array.element, values))),
                    length: self.int(values.len() as i64),
                };
            }
        }
    }

    fn may_launch(&self) -> bool {
        self.machine.threads > 1 && !self.context.threaded
    }

    /// What compiles the machine's vectors.
    pub fn best_generator(&self) -> Generator {
        match self.machine.can.instruction_set {
            InstructionSet::Portable | InstructionSet::Neon => Generator::Cranelift,
            InstructionSet::Avx2 | InstructionSet::Avx512 => Generator::X86,
        }
    }

    /// What should compile a unit with this body.
    fn generator_for(&self, body: &[Stmt]) -> Generator {
        let is_wide = body.iter().all(|stmt| is_regular(self.function, stmt, true));
        if is_wide { self.best_generator() } else { Generator::Cranelift }
    }

    /// Translates a list. In Cranelift's units, each run of nests that the wide emitter can take
    /// becomes a unit of its own.
    pub fn statements(&mut self, mut stmts: &[Stmt]) {
        if self.generator() == self.best_generator() {
            return stmts.iter().for_each(|stmt| self.statement(stmt));
        }
        let is_nest = |stmt: &Stmt| {
            let is_hot =
                &mut |inner: &Stmt| is_loop(inner) || matches!(inner.kind, StmtKind::Simd { .. });
            any_stmt(std::slice::from_ref(stmt), is_hot)
        };
        while let Some(first) = stmts.first() {
            let suits = |stmt: &&Stmt| is_regular(self.function, stmt, false);
            if suits(&first) && is_nest(first) {
                let run = 1 + stmts[1..].iter().take_while(suits).count();
                let run = 1 + stmts[..run].iter().rposition(is_nest).expect("the first is a nest");
                self.wide_unit(&stmts[..run]);
                stmts = &stmts[run..];
            } else {
                self.statement(first);
                stmts = &stmts[1..];
            }
        }
    }

    fn wide_unit(&mut self, stmts: &[Stmt]) {
        let mut vars = self.survey.assigned(stmts);
        // Unlike a body, these statements share their list with others that may read anything.
        vars.extend(stmts.iter().filter_map(Stmt::assignee));
        vars.sort_unstable();
        vars.dedup();
        self.call_unit(self.best_generator(), &vars, |this| this.statements(stmts));
    }

    fn statement(&mut self, stmt: &Stmt) {
        self.span = stmt.span;
        match &stmt.kind {
            StmtKind::Assign(var, e) => {
                self.vars[var.index()] = if e.ty() == Type::I64 && e.lanes() == 1 {
                    let polynomial = self.index(e);
                    Binding::Index(self.collapse_data(polynomial))
                } else {
                    Binding::Reg(self.value(e))
                };
            }
            StmtKind::Store(to, value) => self.store_access(to, value),
            StmtKind::If(condition, then, otherwise) => {
                self.if_statement(condition, then, otherwise);
            }
            StmtKind::For(counted) => self.for_loop(counted),
            StmtKind::While(condition, body) => self.while_loop(condition, body),
            StmtKind::Block(label, body) => self.block(*label, body),
            StmtKind::Exit(label) => self.exit(*label),
            StmtKind::Return(value) => self.return_statement(value.as_ref()),
            StmtKind::Local { array, zeroed, body } => self.local(*array, *zeroed, body),
            StmtKind::View { array, address, body } => self.bind_view(*array, address, body),
            StmtKind::Reserve(blocks, body) => self.reserve(blocks, body),
            StmtKind::Fill { to, value, count } => self.fill(to, value, count),
            StmtKind::Copy { to, from, count } => self.copy(to, from, count),
            StmtKind::Call { arguments, result, .. } if self.function.has_bare_pointers => {
                self.call_address(arguments, *result)
            }
            StmtKind::Call { callee, arguments, result } => {
                self.call_host(*callee, arguments, *result)
            }
            StmtKind::Event(event) => self.event(*event),
            StmtKind::Barrier => {}
            StmtKind::Prefetch(access) => {
                let location = self.locate(&crate::ir::Access { checked: false, ..access.clone() });
                let address = self.address(&location);
                self.push(Node::Prefetch(address));
            }
            StmtKind::Simd { bits, body } => self.simd(*bits, body),
        }
    }

    /// The bits of a scalar, extended with zeros to a `U64`.
    pub fn word_of(&mut self, e: &Expr) -> super::Reg {
        let number = self.number(e);
        let bits = self.view(number, unsigned(e.ty().bytes()));
        self.convert(bits, Type::U64)
    }

    fn return_statement(&mut self, value: Option<&Expr>) {
        if let Some(value) = value {
            let word = self.word_of(value);
            self.put(Address::word(self.main_frame, frame::RESULT), word);
        }
        self.leave(0);
        self.push(Node::Return);
    }

    fn simd(&mut self, bits: u16, body: &[Stmt]) {
        if bits > self.machine.vector_bits {
            self.unsupported = Some("vectors wider than the processor's");
            return;
        }
        let outside = std::mem::replace(&mut self.context.simd, true);
        self.statements(body);
        self.context.simd = outside;
        for stmt in body {
            stmt.visit(&mut |stmt| {
                if let Some(var) = stmt.assignee().filter(|&var| self.function.var(var).lanes > 1) {
                    self.vars[var.index()] = Binding::Zero;
                }
            });
        }
    }

    fn for_loop(&mut self, counted: &For) {
        let (start, end) = (self.index(&counted.start), self.index(&counted.end));
        match &counted.plan {
            Plan::Threads(work) if self.may_launch() && !self.context.simd => {
                self.threaded_loop(counted, work, start, end);
            }
            _ => self.serial_loop(counted, start, end),
        }
    }

    fn serial_loop(&mut self, counted: &For, start: Polynomial, end: Polynomial) {
        if runs_once(counted) {
            let outside =
                std::mem::replace(&mut self.vars[counted.counter.index()], Binding::Index(start));
            self.statements(&counted.body);
            return self.vars[counted.counter.index()] = outside;
        }
        let vars = self.survey.assigned(&counted.body);
        let innermost = !any_stmt(&counted.body, &mut is_loop);
        self.counted(start, end, counted.step, innermost, &vars, |this, counter| {
            let outside = Binding::Reg(counter);
            let outside = std::mem::replace(&mut this.vars[counted.counter.index()], outside);
            this.statements(&counted.body);
            this.vars[counted.counter.index()] = outside;
        });
    }

    fn threaded_loop(&mut self, counted: &For, work: &Expr, start: Polynomial, end: Polynomial) {
        let step = counted.step;
        let work = self.value(work);
        let rounded_up = end.plus(-1, &start).plus(step - 1, &1.into());
        let rounded_up = self.compute(&rounded_up);
        let trips = self.by(BinaryOp::FloorDiv, rounded_up, step as u64);
        let generator = self.generator_for(&counted.body);
        let private = self.survey.assigned(&counted.body);
        let before: Vec<Binding> = private.iter().map(|v| self.vars[v.index()].clone()).collect();
        self.launch_unit(generator, trips, work, |this, first, end| {
            let [first, end] = [first, end].map(|at| start.clone().plus(step, &this.symbol(at)));
            this.serial_loop(counted, first, end);
        });
        for (var, binding) in private.iter().zip(before) {
            self.vars[var.index()] = binding;
        }
    }
}
