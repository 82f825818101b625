//! The host function: the source's control flow, with launches where it touched the device's data.

use rustc_hash::FxHashMap;

use super::nest::Nest;
use super::placement::{Placement, is_control, is_parallel, region_start, starts_region};
use super::{Mapper, Refusal, refusal};
use crate::ir::analysis::{Usage, all_touches, map_all, visit_all, visit_nodes};
use crate::ir::device::Command;
use crate::ir::{
    Access, ArrayDecl, ArrayId, BinaryOp, Event, Expr, ExprKind, For, Function, Plan, Span, Stmt,
    StmtKind,
};

use crate::lower::make::{Code, Range, buffer, counter, less, load, not, number};

impl Mapper<'_> {
    pub(super) fn host_function(&mut self, mut body: Vec<Stmt>) -> Result<Vec<Stmt>, Refusal> {
        self.prepare(&mut body)?;
        self.function.callees.clear();
        let placement = Placement::of(&body, self.settings.first_private);
        let extents = |array: &ArrayDecl| {
            array.rows.iter().chain(&array.inner).any(|e| placement.needs_device(e))
        };
        if let Some(array) = self.function.arrays.iter().find(|array| extents(array)) {
            let reason =
                format!("the size of `{}` is a value that the device computes", array.name);
            return Err(refusal(array.span, &reason));
        }
        self.return_through_memory(&mut body, &placement);
        self.move_to_memory(&mut body, &placement);
        let placement = Placement::of(&body, self.settings.first_private);
        let host = self.host_statements(body, &placement, false)?;
        let mut waiting = None;
        visit_all(&host, |stmt| {
            stmt.for_each_expr(|e| {
                waiting = waiting.or(placement.needs_device(e).then_some(stmt.span))
            })
        });
        if let Some(span) = waiting {
            return Err(refusal(
                span,
                "what runs next depends on a value that the device computes",
            ));
        }
        all_touches(&host, |touch| {
            let buffer = self.buffer(touch.access.array);
            self.buffers[buffer].1.is_read_by_host = true;
        });
        Ok(host)
    }

    /// Ends the call where a check fails, in place of the loops as written, and turns zeroing,
    /// fills and copies into loops.
    fn prepare(&mut self, stmts: &mut Vec<Stmt>) -> Result<(), Refusal> {
        let is_attempt = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Block(_, body) if body.iter().any(starts_region));
        if let Some(attempt) = stmts.iter().position(is_attempt) {
            stmts.truncate(attempt + 1);
            // What comes first computes the values that the check tests, which is the host's job.
            for stmt in &mut stmts[..attempt] {
                stmt.visit_mut(&mut |inner| {
                    if let StmtKind::For(counted) = &mut inner.kind {
                        counted.plan = Plan::InOrder;
                    }
                });
            }
        }
        if let [Stmt { kind: StmtKind::Event(Event::Fallback(_)), .. }, exit] = stmts.as_mut_slice()
        {
            exit.kind = self.give_up();
        }

        let mut code = Code::new(Span::default());
        for mut stmt in std::mem::take(stmts) {
            stmt.bodies_mut().try_for_each(|body| self.prepare(body))?;
            code.span = stmt.span;
            match &mut stmt.kind {
                StmtKind::Prefetch(_) => continue,
                StmtKind::Call { callee, .. } => {
                    let name = &self.function.callees[callee.index()].name;
                    return Err(refusal(stmt.span, &format!("a device cannot call `{name}`")));
                }
                StmtKind::Fill { to, value, count } if value.is_plain() => {
                    self.check_ranges(&[to], count, &mut code)?;
                    self.fill(to, count.clone(), |_, _| value.clone(), &mut code);
                    continue;
                }
                StmtKind::Copy { to, from, count } if to.array != from.array => {
                    self.check_ranges(&[to, from], count, &mut code)?;
                    let value =
                        |function: &Function, k: &Expr| function.load(further(function, from, k));
                    self.fill(to, count.clone(), value, &mut code);
                    continue;
                }
                StmtKind::Copy { .. } => {
                    return Err(refusal(
                        stmt.span,
                        "a device cannot move elements within one array",
                    ));
                }
                StmtKind::Fill { .. } => return Err(self.unmodelled(stmt.span)),
                StmtKind::Local { array, zeroed, body } if *zeroed => {
                    *zeroed = false;
                    if !self.settings.written_first.contains(array) {
                        let (mut zeroing, ty) =
                            (code.nested(), self.function.array(*array).element);
                        let zero = |_: &Function, _: &Expr| number(ty, 1, 0);
                        self.fill(&only_element(*array), self.length(*array), zero, &mut zeroing);
                        body.splice(..0, zeroing.stmts);
                    }
                }
                _ => {}
            }
            code.stmts.push(stmt);
        }
        *stmts = code.stmts;
        Ok(())
    }

    /// A return whose value nobody reads.
    pub(super) fn give_up(&self) -> StmtKind {
        StmtKind::Return(self.function.returns.map(|ty| number(ty, 1, 0)))
    }

    /// Why the statement at `span`, which lies in no region, cannot go to the device.
    fn unmodelled(&self, span: Span) -> Refusal {
        let overlaps = |(own, _): &&(Span, String)| own.start <= span.end && span.start <= own.end;
        match self.settings.unmodelled.iter().find(overlaps) {
            Some((own, cause)) => refusal(
                *own,
                &format!("a device runs only modelled loops, and this is none: {cause}"),
            ),
            None => {
                refusal(span, "a statement outside the modelled loops works on the device's data")
            }
        }
    }

    /// Falls back unless the `count` elements from each of `starts` on lie in their arrays.
    fn check_ranges(
        &mut self,
        starts: &[&Access],
        count: &Expr,
        code: &mut Code,
    ) -> Result<(), Refusal> {
        let mut tests = vec![Expr::int(0).at_most(count)];
        for start in starts {
            let (offset, length) = (self.function.offset(start), self.length(start.array));
            if start.volatile || !offset.is_plain() || !count.is_plain() {
                return Err(self.unmodelled(code.span));
            }
            tests.extend([Expr::int(0).at_most(&offset), count.at_most(&length.minus(&offset))]);
        }
        self.fall_back_unless(
            Expr::all(tests),
            refusal(code.span, "a range is out of bounds"),
            code,
        );
        Ok(())
    }

    /// A parallel loop that stores a `value` to each of `count` elements.
    fn fill(
        &mut self,
        start: &Access,
        count: Expr,
        value: impl Fn(&Function, &Expr) -> Expr,
        code: &mut Code,
    ) {
        let (k, mut body) = (counter(&mut self.function, "k"), code.nested());
        let place = Expr::counter(k);
        body.store(further(&self.function, start, &place), value(&self.function, &place));
        code.planned(k, &Range::below(count), 1, Plan::threads(), body.stmts);
    }

    /// If one of the results comes from the device, they all go through a buffer.
    fn return_through_memory(&mut self, body: &mut Vec<Stmt>, placement: &Placement) {
        let mut on_device = false;
        visit_all(body, |stmt| {
            on_device |=
                matches!(&stmt.kind, StmtKind::Return(Some(e)) if placement.needs_device(e));
        });
        let Some(ty) = self.function.returns.filter(|_| on_device) else { return };
        let result = buffer(&mut self.function, "result", ty, Expr::int(1), Span::default());
        self.result = Some(result);
        if !body.last().is_some_and(|last| matches!(last.kind, StmtKind::Return(_))) {
            body.push(Stmt::new(self.give_up(), Span::default()));
        }
        self.store_results(body, result);
    }

    fn store_results(&self, stmts: &mut Vec<Stmt>, result: ArrayId) {
        let mut is_fallback = false;
        for mut stmt in std::mem::take(stmts) {
            stmt.bodies_mut().for_each(|body| self.store_results(body, result));
            is_fallback |= matches!(stmt.kind, StmtKind::Event(Event::Fallback(_)));
            if let (StmtKind::Return(Some(value)), false) = (&stmt.kind, is_fallback) {
                stmts.push(Stmt::new(
                    StmtKind::Store(only_element(result), value.clone()),
                    stmt.span,
                ));
                stmt.kind = self.give_up();
            }
            stmts.push(stmt);
        }
    }

    /// Gives an array of one element to each variable of the source that the device assigns.
    fn move_to_memory(&mut self, body: &mut Vec<Stmt>, placement: &Placement) {
        let (mut homes, exposed) = (FxHashMap::default(), Usage::of(body).exposed);
        let mut start = Code::new(Span::default());
        for var in
            placement.variables.iter().filter(|var| var.index() < self.settings.first_private)
        {
            let declared = self.function.var(var).clone();
            let home =
                buffer(&mut self.function, &declared.name, declared.ty, Expr::int(1), start.span);
            homes.insert(var, (home, declared.ty));
            if exposed.contains(var) {
                start.store(only_element(home), number(declared.ty, 1, 0));
            }
        }
        let read = |var| homes.get(&var).map(|&(home, ty)| load(only_element(home), ty, 1));
        map_all(body, |e| e.with_values(&read));
        for stmt in body.iter_mut() {
            stmt.visit_mut(&mut |inner| {
                if let StmtKind::Assign(var, value) = &inner.kind
                    && let Some(&(home, _)) = homes.get(var)
                {
                    inner.kind = StmtKind::Store(only_element(home), value.clone());
                }
            });
        }
        start.stmts.append(body);
        let mut homes: Vec<ArrayId> = homes.into_values().map(|(home, _)| home).collect();
        homes.sort();
        for home in homes {
            let buffer = self.buffer(home);
            body.push(Stmt::new(
                self.command(Command::Reserve { buffer }, vec![Expr::int(1)]),
                start.span,
            ));
        }
        body.append(&mut start.stmts);
    }

    fn host_statements(
        &mut self,
        stmts: Vec<Stmt>,
        placement: &Placement,
        in_region: bool,
    ) -> Result<Vec<Stmt>, Refusal> {
        let (on_device, region) =
            (placement.on_device(&stmts, in_region), region_start(&stmts, in_region));
        let mut code = Code::new(Span::default());
        let mut serial = Vec::new();
        for (k, stmt) in stmts.into_iter().enumerate() {
            if on_device[k] {
                if k < region {
                    self.check_on_host(&stmt, placement, &mut code)?;
                }
                serial.push(stmt);
                continue;
            }
            self.launch(Nest::serial(std::mem::take(&mut serial)), &mut code)?;
            if is_parallel(&stmt) {
                Nest::within(stmt).into_iter().try_for_each(|nest| self.launch(nest, &mut code))?;
            } else if is_control(&stmt) {
                self.control(stmt, placement, k >= region, &mut code)?;
            } else {
                code.stmts.push(stmt);
            }
        }
        self.launch(Nest::serial(serial), &mut code)?;
        Ok(code.stmts)
    }

    fn control(
        &mut self,
        mut stmt: Stmt,
        placement: &Placement,
        in_region: bool,
        code: &mut Code,
    ) -> Result<(), Refusal> {
        let loops_around = self.host_loops;
        match &stmt.kind {
            StmtKind::For(counted) => self.enter_loop(counted),
            StmtKind::While(..) => self.host_loops += 1,
            _ => {}
        }
        for body in stmt.bodies_mut() {
            *body = self.host_statements(std::mem::take(body), placement, in_region)?;
        }
        self.host_loops = loops_around;
        match stmt.kind {
            StmtKind::Local { array, body, .. } => {
                let mut is_read = false;
                all_touches(&body, |touch| is_read |= touch.access.array == array);
                if is_read {
                    let name = &self.function.array(array).name;
                    let cause = format!(
                        "a bound or a test reads the local array `{name}`, which only the device would have"
                    );
                    return Err(refusal(stmt.span, &cause));
                }
                self.reserve(array, code);
                code.stmts.extend(body);
            }
            _ => code.stmts.push(stmt),
        }
        Ok(())
    }

    pub(super) fn enter_loop(&mut self, counted: &For) {
        let middle = self.estimate(&counted.start) / 2 + self.estimate(&counted.end) / 2;
        self.indices.insert(counted.counter, middle);
        self.host_loops += 1;
    }

    /// No run-time check covers a statement outside the regions. It can go to the device if the host
    /// can test its subscripts beforehand.
    fn check_on_host(
        &mut self,
        stmt: &Stmt,
        placement: &Placement,
        code: &mut Code,
    ) -> Result<(), Refusal> {
        let own = std::slice::from_ref(stmt);
        let (mut is_safe, mut tests) = (true, Vec::new());
        visit_nodes(own, |node| {
            let divides =
                matches!(node.kind(), ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..));
            is_safe &= !divides || !node.traps_here();
        });
        visit_all(own, |inner| {
            is_safe &= !matches!(inner.kind, StmtKind::While(..) | StmtKind::For(_))
        });
        all_touches(own, |touch| {
            let offset = self.function.offset(touch.access);
            is_safe &= !touch.access.volatile;
            if touch.access.checked {
                is_safe &= offset.is_plain() && !placement.needs_device(&offset);
                let length = self.length(touch.access.array);
                tests.extend([Expr::int(0).at_most(&offset), less(&offset, &length)]);
            }
        });
        if !is_safe {
            return Err(self.unmodelled(stmt.span));
        }
        let reason = refusal(stmt.span, "a subscript may be out of bounds");
        self.fall_back_unless(Expr::all(tests), reason, code);
        Ok(())
    }

    pub(super) fn fall_back_unless(&mut self, passes: Expr, reason: String, code: &mut Code) {
        if passes.as_int() == Some(1) {
            return;
        }
        let known = self.fallback_reasons.iter().position(|other| *other == reason);
        let index = known.unwrap_or_else(|| {
            self.fallback_reasons.push(reason);
            self.fallback_reasons.len() - 1
        });
        let mut leave = code.nested();
        leave.push(StmtKind::Event(Event::Fallback(index as u32)));
        leave.push(self.give_up());
        code.when(not(passes), leave.stmts);
    }
}

fn only_element(array: ArrayId) -> Access {
    Access::proved(array, vec![Expr::int(0)])
}

fn further(function: &Function, start: &Access, elements: &Expr) -> Access {
    Access::proved(start.array, vec![function.offset(start).plus(elements)])
}
