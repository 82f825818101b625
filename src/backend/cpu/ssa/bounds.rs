//! Keeps vector accesses, and the sweeps of loops, inside their arrays.

use super::builder::{Builder, Origin};
use super::lanes::Strided;
use super::polynomial::Polynomial;
use super::{Address, Control, Reg, Ty, unsigned};
use crate::ir::{Access, ArrayId, BinaryOp, CompareOp, Span, Type};

/// No array is so long, and sums of a few such numbers do not wrap.
const HUGE: i64 = 1 << 56;

/// The elements `origin + stride * counter + least..=greatest`, which each iteration of a loop touches.
pub(super) struct Sweep {
    array: ArrayId,
    origin: Polynomial,
    stride: i64,
    least: i64,
    greatest: i64,
    span: Span,
}

fn small(number: &Polynomial) -> Option<i64> {
    i16::try_from(number.as_constant()?).ok().map(i64::from)
}

impl Builder<'_> {
    /// Leaves the test of the elements from `offset` to `offset + reach` to their loop, if they sweep through
    /// the array in small steps. A `Simd` region has no exits, and may report its faults in any order.
    pub fn add_to_sweep(&mut self, array: ArrayId, offset: &Polynomial, reach: i64) -> Option<()> {
        let (level, span) = (self.scopes.len() - 1, self.span);
        let (stride, mut origin) = offset.divide(self.stepping(level)?.counter);
        let (stride, first) =
            (small(&stride)?, small(&std::mem::take(&mut origin.constant).into())?);
        let is_invariant = |reg| (self.place(reg).level as usize) < level;
        (self.context.simd
            && origin.values().chain([self.arrays[array.index()].length]).all(is_invariant))
        .then_some(())?;
        let (least, greatest) = (first + reach.min(0), first + reach.max(0));
        let sweeps = &mut self.stepping(level)?.sweeps;
        match sweeps.iter_mut().find(|own| {
            (own.array, &own.origin, own.stride, own.span) == (array, &origin, stride, span)
        }) {
            Some(own) => {
                (own.least, own.greatest) = (own.least.min(least), own.greatest.max(greatest))
            }
            None => sweeps.push(Sweep { array, origin, stride, least, greatest, span }),
        }
        Some(())
    }

    /// Fails before a loop if its first or its last iteration would.
    pub fn check_sweeps(&mut self, sweeps: Vec<Sweep>, control: Control) {
        let (Control::Counted { start, end, step, .. }, false) = (control, sweeps.is_empty())
        else {
            return;
        };
        let (runs, outer) = (self.compare(CompareOp::Lt, start, end), self.span);
        self.when(runs, |this| {
            let length =
                this.compute(&this.symbol(end).plus(-1, &this.symbol(start)).plus(-1, &1.into()));
            let later = match step {
                1 => length,
                _ => this.by(BinaryOp::FloorDiv, length, step as u64),
            };
            for sweep in &sweeps {
                this.span = sweep.span;
                let mut counters =
                    [this.symbol(start), this.symbol(start).plus(step, &this.symbol(later))];
                counters.rotate_left(usize::from(sweep.stride < 0));
                if sweep.stride != 0 {
                    // So long a sweep leaves any array, and might wrap around to end in it.
                    let longest = this.int(HUGE >> 9);
                    this.check_bounds(CompareOp::Gt, length, longest, sweep.array);
                }
                for (counter, distance) in counters.iter().zip([sweep.least, sweep.greatest]) {
                    let offset =
                        sweep.origin.clone().plus(sweep.stride, counter).plus(distance, &1.into());
                    let (offset, length) =
                        (this.compute(&offset), this.arrays[sweep.array.index()].length);
                    this.check_bounds(CompareOp::Ge, offset, length, sweep.array);
                }
            }
        });
        self.span = outer;
    }

    /// Fails if a lane that is on lies outside the array. Lane 0 is at `offset`.
    pub fn check_lanes(&mut self, access: &Strided, offset: &Polynomial) {
        let array = access.first.array;
        let reach = small(&access.stride).filter(|_| access.mask.is_none());
        let reach = reach.map(|stride| stride * (i64::from(access.ty.lanes) - 1));
        if reach.and_then(|reach| self.add_to_sweep(array, offset, reach)).is_some() {
            return;
        }
        let length = self.arrays[array.index()].length;
        let stride = self.compute(&access.stride);
        let stride = self.limited(stride);
        let last = self.int(i64::from(access.ty.lanes) - 1);
        let (first, reach) = (self.compute(offset), self.mul(stride, last));
        // The lowest lane must lie below the length less the reach, which few loops change.
        let (back, span) =
            (self.by(BinaryOp::Min, reach, 0), self.unary(crate::ir::UnaryOp::Abs, reach));
        let (lowest, room) = (self.add(first, back), self.sub(length, span));
        let room = self.by(BinaryOp::Max, room, 0);
        let [lowest, room] = [lowest, room].map(|reg| self.view(reg, Type::U64));
        let Some(mask) = access.mask else {
            return self.check_bounds(CompareOp::Ge, lowest, room, array);
        };
        let (is_inside, clobbered_at) =
            (self.compare(CompareOp::Lt, lowest, room), self.clobbered_at);
        self.seldom_unless(is_inside, |this| {
            let (buffer, flags) = (this.outgoing(64), this.flags_of(mask));
            let (flag, stride) = (Ty::scalar(this.ty(flags).element), this.compute(&access.stride));
            this.put(Address::word(buffer, 0), flags);
            this.counted(
                0.into(),
                i64::from(access.ty.lanes).into(),
                1,
                false,
                &[],
                |this, lane| {
                    let index = Some((lane, flag.bytes() as u8));
                    let flag = this.fetch(
                        flag,
                        Address { index, ..Address::word(buffer, 0) },
                        Origin::Data,
                    );
                    let is_on = this.compare_with(CompareOp::Ne, flag, 0);
                    this.when(is_on, |this| {
                        let distance = this.mul(lane, stride);
                        let own = this.add(first, distance);
                        this.check_bounds(CompareOp::Ge, own, length, array);
                    });
                },
            );
        });
        // That loop writes no array.
        self.clobbered_at = clobbered_at;
    }

    fn limited(&mut self, number: Reg) -> Reg {
        let number = self.by(BinaryOp::Max, number, -HUGE as u64);
        self.by(BinaryOp::Min, number, HUGE as u64)
    }

    /// The elements at `distances` from `access`. A lane that is off reads some element that
    /// exists, or else the stack, and gives zero.
    pub fn guarded_gather(
        &mut self,
        ty: Ty,
        access: &Access,
        mut distances: Reg,
        mask: Option<Reg>,
    ) -> Reg {
        let offset = self.offset(access);
        let mut base = self.pointer(&self.location(access.array, &offset));
        if !access.checked && mask.is_none() {
            return self.gather(ty, base, distances);
        }
        let kind = self.ty(distances);
        let (access, (least, span, is_empty)) = match mask {
            _ if !self.function.lacks_length(access.array) => {
                (access, self.valid_distances(access, &offset, kind.element))
            }
            Some(mask) => {
                (&Access { checked: false, ..access.clone() }, self.some_distance(distances, mask))
            }
            None => return self.gather(ty, base, distances),
        };
        let [lowest, span] = [least, span].map(|scalar| {
            let scalar = self.convert(scalar, kind.element);
            self.splat(scalar, kind.lanes)
        });
        if let Some(mask) = mask {
            distances = self.select(mask, distances, lowest);
            let (stack, size) = (self.spare_slot(), self.int(ty.element.bytes() as i64));
            let bytes = self.mul(least, size);
            let instead = self.sub(stack, bytes);
            base = self.select(is_empty, instead, base);
        }
        if access.checked {
            match mask {
                None => self.fail_if_outside(is_empty, access.array),
                Some(mask) => self.when(is_empty, |this| {
                    let is_read = this.any(mask);
                    this.fail_if_outside(is_read, access.array);
                }),
            }
            let above = self.sub(distances, lowest);
            let [above, span] =
                [above, span].map(|reg| self.view(reg, unsigned(kind.element.bytes())));
            let outside = self.compare(CompareOp::Gt, above, span);
            let outside = self.any(outside);
            self.fail_if_outside(outside, access.array);
        }
        let (loaded, zero) = (self.gather(ty, base, distances), self.bits(ty, 0));
        mask.map_or(loaded, |mask| self.select(mask, loaded, zero))
    }

    /// As `valid_distances`, for an array of which only the lanes that are on are known to exist.
    fn some_distance(&mut self, distances: Reg, mask: Reg) -> (Reg, Reg, Reg) {
        // The distances of the lanes that are on, joined until the first lane holds the greatest.
        let kind = self.ty(distances);
        let least = self.bits(kind, kind.element.range().0 as u64);
        let (mut greatest, lanes) = (self.select(mask, distances, least), usize::from(kind.lanes));
        for step in 0..lanes.ilog2() {
            let picks = Vec::from_iter((0..lanes).map(|lane| Some(lane ^ 1 << step)));
            let others = self.shuffle(greatest, greatest, &picks);
            greatest = self.binary(BinaryOp::Max, greatest, others);
        }
        let (greatest, is_read) = (self.extract(greatest, 0), self.any(mask));
        (self.convert(greatest, Type::I64), self.int(0), self.not(is_read))
    }

    /// The least distance of type `ty` from `offset` to an element, how far above it the greatest
    /// is, and whether there is none at all.
    fn valid_distances(
        &mut self,
        access: &Access,
        offset: &Polynomial,
        ty: Type,
    ) -> (Reg, Reg, Reg) {
        let length = self.arrays[access.array.index()].length;
        let (mut first, last) = (
            self.compute(offset),
            self.by(BinaryOp::Add(crate::ir::Overflow::Wraps), length, u64::MAX),
        );
        if ty.bytes() < 8 {
            first = self.limited(first);
        }
        let (mut least, mut greatest) =
            (self.unary(crate::ir::UnaryOp::Neg, first), self.sub(last, first));
        if ty.bytes() < 8 {
            let (low, high) = ty.range();
            least = self.by(BinaryOp::Max, least, low as u64);
            least = self.by(BinaryOp::Min, least, high as u64);
            greatest = self.by(BinaryOp::Min, greatest, high as u64);
            // No distance of the type may reach up to the array's start.
            let (reached, nothing) = (self.add(first, least), self.int(-HUGE));
            let falls_short = self.compare_with(CompareOp::Lt, reached, 0);
            greatest = self.select(falls_short, nothing, greatest);
        }
        let span = self.sub(greatest, least);
        (least, self.by(BinaryOp::Max, span, 0), self.compare_with(CompareOp::Lt, span, 0))
    }
}
