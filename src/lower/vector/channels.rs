//! Reshapes a vector loop whose iterations and elements do not pair off, as with the channels of a
//! pixel or an enlarged image.

use crate::ir::analysis::{
    Poly, Usage, all_touches, greatest_length, has_counted_loop, has_load, map_all, visit_nodes,
};
use crate::ir::{Access, BinaryOp, Expr, ExprKind, For, Plan, Span, Stmt, StmtKind, VarId};
use crate::lower::Lowering;
use crate::lower::location::offset_of;
use crate::lower::make::{Code, Range, add, ceil_div, counter, load, scale, substitute};

/// The most iterations that are taken together to do away with a division.
const LONGEST_PERIOD: i64 = 4;
/// The sizes of blocks that fill a vector, and leave few iterations at the ends.
const BLOCKS: std::ops::RangeInclusive<i64> = 8..=256;

impl Lowering<'_> {
    /// Loops with plans that do the work of `counted`, if they suit vectors better.
    pub(in crate::lower) fn reshape(&mut self, counted: &For, span: Span) -> Option<Vec<Stmt>> {
        let usage = Usage::of(&counted.body);
        let is_fixed = |bound: &Expr| !has_load(bound) && !usage.assigned.occurs_in(bound);
        let is_free = counted.facts.is_parallel && counted.facts.shared.is_empty();
        let is_counted = counted.step == 1 && is_fixed(&counted.start) && is_fixed(&counted.end);
        if !is_counted {
            return None;
        }
        if is_free
            && usage.carried().is_empty()
            && let Some(code) =
                self.collapse(counted, span).or_else(|| self.by_periods(counted, span))
        {
            return Some(code);
        }
        self.by_blocks(counted, &usage, span)
            .or_else(|| self.by_borders(counted, &usage.changing(counted.counter), span))
    }

    /// One loop over pixels and channels, if every access moves through both as they lie in memory.
    fn collapse(&mut self, outer: &For, span: Span) -> Option<Vec<Stmt>> {
        let [Stmt { kind: StmtKind::For(inner), .. }] = outer.body.as_slice() else {
            return None;
        };
        let channels = inner.end.as_int().filter(|&end| end > 1 && inner.step == 1)?;
        if inner.start.as_int() != Some(0)
            || has_counted_loop(&inner.body)
            || !inner.facts.is_parallel
        {
            return None;
        }
        if !inner.facts.shared.is_empty() {
            return None;
        }
        // Once the subscripts are rewritten, neither counter may be left.
        let both = counter(self.function, &self.function.var(outer.counter).name.clone());
        let function = &*self.function;
        let flat = |access: &Access| {
            let offset = offset_of(function, access);
            let is_dense = offset.coefficient(inner.counter) == 1
                && offset.coefficient(outer.counter) == channels;
            let offset = offset.with(outer.counter, &Poly::int(0));
            let index = vec![offset.with(inner.counter, &Poly::var(both)).expr()];
            is_dense.then(|| Access { index, ..access.clone() })
        };
        let mut body = inner.body.clone();
        map_all(&mut body, |e| {
            e.rewrite(&mut |node| match node.kind() {
                ExprKind::Load(from) => Some(load(flat(from)?, node.ty(), 1)),
                _ => None,
            })
        });
        for stmt in &mut body {
            stmt.visit_mut(&mut |inner| {
                if let StmtKind::Store(to, _) = &mut inner.kind {
                    *to = flat(to).unwrap_or_else(|| to.clone());
                }
            });
        }
        let exposed = Usage::of(&body).exposed;
        if exposed.contains(outer.counter) || exposed.contains(inner.counter) {
            return None;
        }
        let range = Range::new(scale(&outer.start, channels), scale(&outer.end, channels));
        let mut code = Code::new(span);
        code.planned(both, &range, 1, Plan::Vector, body);
        Some(code.stmts)
    }

    /// A loop over blocks around one within a block, if a subscript stays put through each, as that of a
    /// block's scale or of a word of flags does. The iterations keep their order.
    fn by_blocks(&mut self, counted: &For, usage: &Usage, span: Span) -> Option<Vec<Stmt>> {
        let (own, mut quotients) = (counted.counter, Vec::new());
        all_touches(&counted.body, |touch| {
            touch.access.operands().for_each(|at| {
                at.visit(&mut |node| {
                    if let (Some(size), ExprKind::Binary(BinaryOp::FloorDiv, dividend, _)) =
                        (divisor_of(node, own), node.kind())
                    {
                        quotients.push((size, dividend.clone()));
                    }
                })
            })
        });
        let (size, dividend) = quotients
            .into_iter()
            .filter(|quotient| BLOCKS.contains(&quotient.0))
            .min_by_key(|quotient| quotient.0)?;
        let whole = Poly::of(&dividend);
        let offset = whole.clone().minus(&Poly::var(own)).expr();
        if dividend.ty() != crate::ir::Type::I64
            || usage.changing(own).occurs_in(&offset)
            || !offset.is_plain()
            || greatest_length(&counted.start, &counted.end).is_some_and(|most| most <= size)
        {
            return None;
        }
        let [block, place] =
            [(); 2].map(|()| counter(self.function, &self.function.var(own).name.clone()));
        let iteration = |block: &Expr| scale(block, size).minus(&offset);
        let (value, mut body) =
            (iteration(&Expr::counter(block)).plus(&Expr::counter(place)), counted.body.clone());
        map_all(&mut body, |e| {
            e.rewrite(&mut |node| match (node.kind(), divisor_of(node, own)) {
                (ExprKind::Binary(op, a, _), Some(divisor))
                    if a.ty() == dividend.ty() && Poly::of(a) == whole && divisor % size == 0 =>
                {
                    match op {
                        BinaryOp::FloorDiv => Some(Expr::counter(block).floor_div(divisor / size)),
                        _ => (divisor == size).then(|| Expr::counter(place)),
                    }
                }
                (kind, _) => (*kind == ExprKind::Var(own)).then(|| value.clone()),
            })
        });
        let first = ceil_div(&counted.start.plus(&offset), size);
        let blocks =
            Range::new(first.clone(), counted.end.plus(&offset).floor_div(size).greatest(&first));
        let (mut code, mut inner) = (Code::new(span), Code::new(span));
        inner.counted(For {
            plan: Plan::Vector,
            facts: counted.facts.clone(),
            ..For::new(place, (Expr::int(0), Expr::int(size)), 1, body)
        });
        code.repeat(
            own,
            &Range::new(counted.start.clone(), iteration(&first).least(&counted.end)),
            1,
            counted.body.clone(),
        );
        code.repeat(block, &blocks, 1, inner.stmts);
        code.repeat(
            own,
            &Range::new(iteration(&blocks.end), counted.end.clone()),
            1,
            counted.body.clone(),
        );
        Some(code.stmts)
    }

    /// A loop over whole periods of a quotient or a remainder in the subscripts.
    fn by_periods(&mut self, counted: &For, span: Span) -> Option<Vec<Stmt>> {
        let mut period = None;
        all_touches(&counted.body, |touch| {
            for at in &touch.access.index {
                at.visit(&mut |node| period = period.or(divisor_of(node, counted.counter)));
            }
        });
        let period = period.filter(|&period| period <= LONGEST_PERIOD)?;
        let group = counter(self.function, &self.function.var(counted.counter).name.clone());
        let mut body = Vec::new();
        for phase in 0..period {
            let value = add(&scale(&Expr::counter(group), period), phase);
            let mut copy = counted.body.clone();
            map_all(&mut copy, |e| divided_out(&substitute(e, counted.counter, &value), group));
            body.extend(copy);
        }
        let mut is_left = false;
        visit_nodes(&body, |node| is_left |= divisor_of(node, group).is_some());
        if is_left {
            return None;
        }
        let first = ceil_div(&counted.start, period);
        let groups = Range::new(first.clone(), counted.end.floor_div(period).greatest(&first));
        let head = Range::new(counted.start.clone(), scale(&first, period).least(&counted.end));
        let tail = Range::new(scale(&groups.end, period), counted.end.clone());
        let mut code = Code::new(span);
        code.repeat(counted.counter, &head, 1, counted.body.clone());
        code.planned(group, &groups, 1, Plan::Vector, body);
        code.repeat(counted.counter, &tail, 1, counted.body.clone());
        Some(code.stmts)
    }
}

/// The divisor, if `e` divides something that moves with `counter`.
fn divisor_of(e: &Expr, counter: VarId) -> Option<i64> {
    match e.kind() {
        ExprKind::Binary(BinaryOp::FloorDiv | BinaryOp::FloorMod, a, b) if a.uses(counter) => {
            b.as_int()
        }
        _ => None,
    }
}

/// `e` with the multiples of `counter` taken out of each division that they allow it for.
fn divided_out(e: &Expr, counter: VarId) -> Expr {
    e.rewrite(&mut |node| {
        let divisor = divisor_of(node, counter).filter(|_| node.ty() == crate::ir::Type::I64)?;
        let ExprKind::Binary(op, dividend, _) = node.kind() else {
            return None;
        };
        let dividend = Poly::of(dividend);
        let (factor, rest) = (dividend.coefficient(counter), dividend.with(counter, &Poly::int(0)));
        let quotient = rest.expr().floor_div(divisor);
        (factor % divisor == 0 && !rest.uses(counter)).then(|| match op {
            BinaryOp::FloorDiv => scale(&Expr::counter(counter), factor / divisor).plus(&quotient),
            _ => rest.expr().minus(&scale(&quotient, divisor)),
        })
    })
}
