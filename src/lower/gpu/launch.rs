//! Choosing a nest's mapping, and writing the host's side of its kernel.

use std::sync::Arc;

use super::grid::{Draft, MANY_POINTS, product};
use super::nest::Nest;
use super::outline::Outliner;
use super::{Mapper, Refusal};
use crate::ir::device::{Buffer, Census, Command, Kernel, Mapping, Origin, Space, Work};
use crate::ir::{
    Access, ArrayId, CallArgument, Callee, CalleeId, CompareOp, Effect, Expr, ExprKind, Formal,
    Host, Remark, RemarkKind, StmtKind, Storage, Type, VarId,
};

use crate::ir::analysis::{Usage, all_touches, has_counted_loop, touches};
use crate::lower::location::offset_of;
use crate::lower::make::{Code, less};

impl Mapper<'_> {
    /// Adds the kernels for `nest`, and to `code` what launches them.
    pub(super) fn launch(&mut self, nest: Nest, code: &mut Code) -> Result<(), Refusal> {
        if nest.axes.is_empty() {
            return self.launch_in_parts(&nest.body, code);
        }
        let scattered = match nest.body.as_slice() {
            [only] if self.points(&nest) < MANY_POINTS => self.scatter_nests(&nest, only),
            _ => None,
        };
        scattered
            .unwrap_or(vec![nest])
            .into_iter()
            .try_for_each(|nest| self.launch_whole(nest, code))
    }

    /// The same with one kernel.
    pub(super) fn launch_whole(&mut self, nest: Nest, code: &mut Code) -> Result<(), Refusal> {
        if nest.body.is_empty() {
            return Ok(());
        }
        code.span = nest.span;
        let draft = match self.settings.target.mapping {
            _ if !nest.atomic.is_empty() => {
                Draft { method: ", with atomic updates".into(), ..self.point_mapping(&nest) }
            }
            Mapping::Plain => self.point_mapping(&nest),
            Mapping::Tuned => {
                let nest = self.with_registers(&nest);
                let draft = self.tree_mapping(&nest).or_else(|| self.tile_mapping(&nest));
                draft
                    .or_else(|| self.row_mapping(&nest))
                    .unwrap_or_else(|| self.point_mapping(&nest))
            }
        };
        self.describe(&nest, &draft);
        self.add_kernel(&nest, draft, code)
    }

    fn describe(&mut self, nest: &Nest, draft: &Draft) {
        let names =
            nest.axes.iter().map(|axis| format!("`{}`", self.function.var(axis.counter).name));
        let [x, y, z] = draft.size;
        let shape = match (y, z) {
            (1, 1) => x.to_string(),
            (_, 1) => format!("{x} by {y}"),
            _ => format!("{x} by {y} by {z}"),
        };
        let is_parallel = x * y > 1;
        let (kind, message) = match nest.axes.len() {
            0 if is_parallel => {
                (RemarkKind::Threaded, format!("this runs in one workgroup of {shape}"))
            }
            0 if has_counted_loop(&nest.body) => (
                RemarkKind::NotThreaded,
                "these loops run in one invocation: each may carry a dependence".into(),
            ),
            0 => return,
            _ => {
                let names = names.collect::<Vec<_>>().join(", ");
                (RemarkKind::Threaded, format!("a grid runs {names} in workgroups of {shape}"))
            }
        };
        self.is_parallel |= kind == RemarkKind::Threaded;
        self.remarks.push(Remark::new(kind, nest.span, message + &draft.method));
    }

    fn add_kernel(&mut self, nest: &Nest, draft: Draft, code: &mut Code) -> Result<(), Refusal> {
        let name = format!("{}_{}", self.function.name, self.kernels.len());
        let Outliner {
            kernel: function, scalars, arrays, limited, limit, group_id, local_id, ..
        } = Outliner::run(&self.function, &self.indices, &draft, &name)?;
        let mut stored = Vec::new();
        all_touches(&draft.code.stmts, |touch| {
            stored.extend(touch.is_store.then_some(touch.access.array))
        });
        let space = |&array: &ArrayId| {
            if draft.shared.contains(&array) {
                let declared = self.function.array(array);
                let extents = declared.rows.iter().chain(&declared.inner).filter_map(Expr::as_int);
                return Space::Workgroup { length: extents.product::<i64>() as u32 };
            }
            let (buffer, is_written) = (self.buffer(array), stored.contains(&array));
            self.buffers[buffer].1.is_written |= is_written;
            Space::Buffer { buffer, is_written }
        };
        let own = (0..).map(ArrayId).zip(&arrays);
        let atomic =
            own.filter(|(_, array)| nest.atomic.contains(array)).map(|(id, _)| id).collect();
        let arrays = arrays.iter().map(space).collect();
        let work = nest.work(&draft.spreads);
        let census = Census { inputs: inputs(&work), work };

        let groups =
            draft.groups.clone().map(|count| code.bind(&mut self.function, "groups", count));
        let limit = limit as i64;
        let within = |&var: &VarId| {
            [
                Expr::int(-limit).at_most(&Expr::counter(var)),
                Expr::counter(var).at_most(&Expr::int(limit)),
            ]
        };
        let few = groups
            .iter()
            .zip(draft.strides)
            .map(|(count, stride)| count.at_most(&Expr::int(limit / stride)));
        let fits = Expr::all(limited.iter().flat_map(within).chain(few));
        let mut launch = draft.before;
        self.fall_back_unless(
            fits,
            "the loops' sizes may overflow the device's 32-bit indices".into(),
            &mut launch,
        );
        self.declare_overwrites(nest, &mut launch);
        let (scalars, values): (Vec<VarId>, Vec<Expr>) = scalars.into_iter().unzip();
        let counted = census.inputs.iter().map(|&var| self.function.read(var));
        let arguments = groups.iter().cloned().chain(values).chain(counted).collect();
        let (workgroup_size, span) = (draft.size.map(|size| size as u32), nest.span);
        self.kernels.push(Kernel {
            function,
            workgroup_size,
            group_id,
            local_id,
            scalars,
            arrays,
            atomic,
            census,
            span,
        });
        launch.push(self.command(Command::Launch { kernel: self.kernels.len() - 1 }, arguments));
        code.when(Expr::all(groups.iter().map(|count| less(&Expr::int(0), count))), launch.stmts);
        Ok(())
    }

    /// Tells of each argument whose leading elements the nest stores to before all else, one a point.
    fn declare_overwrites(&mut self, nest: &Nest, code: &mut Code) {
        if !nest.guards.is_empty() || nest.axes.iter().any(|axis| axis.range != axis.hull) {
            return;
        }
        let (mut touched, assigned) = (Vec::new(), Usage::of(&nest.body).assigned);
        for stmt in &nest.body {
            touches(stmt, &mut |touch| {
                touched.extend((!touch.is_store).then_some(touch.access.array))
            });
            if let StmtKind::Store(to, _) = &stmt.kind
                && !touched.contains(&to.array)
                && matches!(self.function.array(to.array).storage, Storage::Argument)
                && to
                    .index
                    .iter()
                    .all(|subscript| subscript.is_plain() && !assigned.occurs_in(subscript))
                && let Some((is_dense, count)) = self.dense_prefix(nest, to)
            {
                let (mut declare, buffer) = (code.nested(), self.buffer(to.array));
                declare.push(self.command(Command::Overwrite { buffer }, vec![count]));
                code.when(is_dense, declare.stmts);
            }
            all_touches(std::slice::from_ref(stmt), |touch| touched.push(touch.access.array));
        }
    }

    /// The condition under which the nest's points reach the offsets below some count, and that count.
    fn dense_prefix(&self, nest: &Nest, access: &Access) -> Option<(Expr, Expr)> {
        let offset = offset_of(&self.function, access);
        let slopes = nest.axes.iter().map(|axis| Some((axis, offset.slope(axis.counter)?)));
        let mut slopes: Vec<_> = slopes.collect::<Option<_>>()?;
        if slopes.iter().any(|(_, slope)| nest.axes.iter().any(|axis| slope.uses(axis.counter))) {
            return None;
        }
        slopes.sort_by_key(|(_, slope)| {
            (
                slope.terms.iter().map(|(monomial, factor)| (monomial.len(), *factor)).max(),
                slope.constant,
            )
        });
        let start = |var| {
            nest.axes.iter().find(|axis| axis.counter == var).map(|axis| axis.range.start.clone())
        };
        let first = offset.expr().with_values(&start);
        let (mut tests, mut count) =
            (vec![Expr::compare(CompareOp::Eq, first, Expr::int(0))], Expr::int(1));
        for (axis, slope) in slopes {
            tests.push(Expr::compare(CompareOp::Eq, slope.expr(), count.clone()));
            count = product(&count, &axis.range.length());
        }
        Some((Expr::all(tests), count))
    }

    /// The number of an array's elements, as the host computes it.
    pub(super) fn length(&self, array: ArrayId) -> Expr {
        let declared = self.function.array(array);
        match declared.storage {
            Storage::Argument => Expr::new(Type::I64, 1, ExprKind::Length(array)),
            _ => (declared.rows.iter().chain(&declared.inner))
                .fold(Expr::int(1), |count, extent| {
                    product(&count, &extent.greatest(&Expr::int(0)))
                }),
        }
    }

    pub(super) fn buffer(&mut self, array: ArrayId) -> usize {
        if let Some(known) = self.buffers.iter().position(|(own, _)| *own == array) {
            return known;
        }
        let declared = self.function.array(array);
        let position =
            self.function.arguments.iter().position(|formal| *formal == Formal::Array(array));
        let origin = match (&declared.storage, position) {
            (_, Some(position)) => Origin::Argument(position),
            (Storage::Constant(values), _) => Origin::Table(Arc::clone(values)),
            _ if self.result == Some(array) => Origin::Returned,
            _ => Origin::Temporary,
        };
        let (name, element) = (declared.name.clone(), declared.element);
        self.buffers.push((
            array,
            Buffer { name, element, origin, is_written: false, is_read_by_host: false },
        ));
        self.buffers.len() - 1
    }

    /// Asks for the memory of a local array, if a kernel uses it.
    pub(super) fn reserve(&mut self, array: ArrayId, code: &mut Code) {
        if let Some(buffer) = self.buffers.iter().position(|(own, _)| *own == array) {
            code.push(self.command(Command::Reserve { buffer }, vec![self.length(array)]));
        }
    }

    pub(super) fn command(&mut self, command: Command, arguments: Vec<Expr>) -> StmtKind {
        let name = match command {
            Command::Launch { kernel } => format!("launch_{}", self.kernels[kernel].function.name),
            Command::Reserve { buffer } => format!("reserve_{}", self.buffers[buffer].1.name),
            Command::Overwrite { buffer } => format!("overwrite_{}", self.buffers[buffer].1.name),
        };
        // Recording a call puts its own closure here.
        let host = Host(Arc::new(|_| None));
        self.function.callees.push(Callee {
            external: None,
            name,
            effect: Effect::Anything,
            returns: None,
            host,
        });
        self.commands.push(command);
        let arguments = arguments.into_iter().map(CallArgument::Scalar).collect();
        StmtKind::Call { callee: CalleeId(self.commands.len() as u32 - 1), arguments, result: None }
    }
}

/// The variables that `work` reads, less its own counters.
fn inputs(work: &[Work]) -> Vec<VarId> {
    let mut vars = Vec::new();
    for item in work {
        match item {
            Work::Instance => {}
            Work::Branch(test, then, otherwise) => {
                vars.extend([test.read_vars(), inputs(then), inputs(otherwise)].concat());
            }
            Work::Loop { counter, start, end, body, .. } => {
                vars.extend(start.read_vars().into_iter().chain(end.read_vars()));
                vars.extend(inputs(body).into_iter().filter(|var| var != counter));
            }
        }
    }
    vars.sort();
    vars.dedup();
    vars
}
