//! Moving lanes: shuffles, and vector accesses with any stride and mask.

use super::address::Location;
use super::builder::{Builder, Origin};
use super::polynomial::Polynomial;
use super::{ANY, Address, Def, Op, Reg, Regs, SECOND, Ty};
use crate::ir::{CompareOp, Type};

/// Up to this stride, whole vectors and shuffles beat single lanes.
const MAX_SHUFFLED_STRIDE: u64 = 4;

/// A vector access, evaluated.
#[derive(Clone)]
pub(super) struct Strided {
    pub ty: Ty,
    pub first: Location,
    /// In elements.
    pub stride: Polynomial,
    pub mask: Option<Reg>,
}

impl Strided {
    pub fn size(&self) -> i64 {
        self.ty.element.bytes() as i64
    }

    /// For a small constant stride: the lowest lane, and each lane's distance from it in elements.
    pub fn compact(&self) -> Option<(Location, Vec<usize>)> {
        let stride = self.stride.as_constant()?;
        if !(1..=MAX_SHUFFLED_STRIDE).contains(&stride.unsigned_abs()) {
            return None;
        }
        let lanes = i64::from(self.ty.lanes);
        let lowest = (stride * (lanes - 1)).min(0);
        let distances = (0..lanes).map(|lane| (lane * stride - lowest) as usize);
        Some((self.first.moved(lowest * self.size()), distances.collect()))
    }
}

impl<'a> Builder<'a> {
    pub fn splat(&mut self, scalar: Reg, lanes: u8) -> Reg {
        let ty = Ty { lanes, ..self.ty(scalar) };
        match self.program.constant(scalar) {
            Some(bits) => self.bits(ty, bits),
            None => self.op(Op::Splat, ty, &[scalar]),
        }
    }

    pub fn extract(&mut self, vector: Reg, lane: u8) -> Reg {
        let ty = Ty::scalar(self.ty(vector).element);
        match self.program.def(vector) {
            Def::Constant(bits) => self.bits(ty, bits),
            Def::Op(Op::Splat, operands) => operands[0],
            _ => self.op(Op::Extract(lane), ty, &[vector]),
        }
    }

    /// Lane `l` is lane `picks[l]` of `a` and `b` laid end to end, or anything for `None`.
    pub fn shuffle(&mut self, a: Reg, b: Reg, picks: &[Option<usize>]) -> Reg {
        let from = self.ty(a);
        let (size, lanes) = (from.element.bytes(), usize::from(from.lanes));
        if picks.len() == lanes && (0..lanes).all(|lane| picks[lane].is_none_or(|p| p == lane)) {
            return a;
        }
        let byte = |at: usize| match picks[at / size] {
            None => ANY,
            Some(pick) if pick < lanes || a == b => (pick % lanes * size + at % size) as u8,
            Some(pick) => SECOND + (pick % lanes * size + at % size) as u8,
        };
        let bytes: Vec<u8> = (0..picks.len() * size).map(byte).collect();
        let entry = self.intern(&bytes);
        let lanes = picks.len() as u8;
        self.op(Op::Shuffle(entry), Ty { lanes, ..from }, &[a, b])
    }

    pub fn shuffle_masks(&mut self, a: Reg, b: Reg, picks: &[Option<usize>]) -> Reg {
        if self.ty(a).element != Type::Bool {
            let b = self.mask_for(b, self.ty(a));
            return self.shuffle(a, b, picks);
        }
        let lanes = picks.len().max(self.ty(a).lanes.into());
        let element = super::unsigned((64 / lanes).min(4));
        let [a, b] = [a, b].map(|mask| self.truth_to_number(mask, element));
        let numbers = self.shuffle(a, b, picks);
        self.compare_with(CompareOp::Ne, numbers, 0)
    }

    /// Whether some lane of a mask is on.
    pub fn any(&mut self, mut mask: Reg) -> Reg {
        let (ty, truth) = (self.ty(mask), Ty::scalar(Type::Bool));
        if let Some(bits) = self.program.constant(mask) {
            return self.bits(truth, u64::from(bits != 0));
        }
        if ty.element != Type::Bool && ty.bytes() < 16 {
            let picks: Vec<_> = (0..16 / ty.element.bytes())
                .map(|lane| Some(lane % usize::from(ty.lanes)))
                .collect();
            mask = self.shuffle(mask, mask, &picks);
        }
        let bits = self.op(Op::Any, Ty::scalar(Type::U64), &[mask]);
        self.compare_with(CompareOp::Ne, bits, 0)
    }

    /// A vector of the scalars that `lane` gives, asked for in order.
    pub fn pack(&mut self, ty: Ty, lane: &mut impl FnMut(&mut Self) -> Reg) -> Reg {
        if ty.bytes() > 16 {
            let lanes = ty.lanes / 2;
            let halves = [(); 2].map(|()| self.pack(Ty { lanes, ..ty }, lane));
            return self.op(Op::Concat, ty, &halves);
        }
        let first = lane(self);
        let mut vector = self.splat(first, ty.lanes);
        for position in 1..ty.lanes {
            let scalar = lane(self);
            vector = self.op(Op::Insert(position), ty, &[vector, scalar]);
        }
        vector
    }

    /// Applies a scalar operation to each lane: the emulation of last resort.
    pub fn by_lane(
        &mut self,
        ty: Ty,
        operands: &[Reg],
        scalar: impl Fn(&mut Self, &[Reg]) -> Reg,
    ) -> Reg {
        let mut lane = 0;
        self.pack(ty, &mut |this| {
            let scalars: Regs = operands.iter().map(|&v| this.extract(v, lane)).collect();
            lane += 1;
            scalar(this, &scalars)
        })
    }

    /// A mask that whole vectors can obey, if the lanes lie close enough for those.
    fn compact_mask(&mut self, access: &Strided, mask: Reg) -> Option<Reg> {
        (access.compact().is_some() && self.can().mask(access.ty.element.bytes()))
            .then(|| self.mask_for(mask, access.ty))
    }

    /// The mask for a vector of memory whose elements belong to these lanes, or to none.
    fn spread_mask(&mut self, mask: Reg, picks: &[Option<usize>]) -> Reg {
        let off = if picks.contains(&None) { self.bits(self.ty(mask), 0) } else { mask };
        let picks = Vec::from_iter(picks.iter().map(|pick| pick.or(Some(picks.len()))));
        self.shuffle_masks(mask, off, &picks)
    }

    pub fn load_lanes(&mut self, access: &Strided) -> Reg {
        let (ty, scalar) = (access.ty, Ty::scalar(access.ty.element));
        let mask = match access.mask.map(|mask| (mask, self.compact_mask(access, mask))) {
            Some((mask, None)) => return self.load_masked_lanes(access, mask),
            Some((_, mask)) => mask,
            None => None,
        };
        match access.stride.as_constant() {
            Some(0) => {
                let element = self.load(scalar, &access.first, None, false);
                return self.splat(element, ty.lanes);
            }
            Some(1) => return self.load(ty, &access.first, mask, false),
            _ => {}
        }
        let Some((lowest, distances)) = access.compact() else {
            let mut addresses = self.lane_addresses(access);
            return self.pack(ty, &mut |this| {
                let address = addresses(this);
                this.fetch(scalar, address, Origin::Data)
            });
        };
        // The last vector overlaps the one before, so that nothing past the last lane is read.
        let lanes = usize::from(ty.lanes);
        let span = distances[0].max(distances[lanes - 1]) + 1;
        let mut picks: Vec<Option<usize>> = vec![None; lanes];
        let mut gathered = None;
        for start in (0..span).step_by(lanes).map(|at| at.min(span - lanes)) {
            let owners = Vec::from_iter(
                (start..start + lanes)
                    .map(|at| distances.iter().position(|&distance| distance == at)),
            );
            let mask = mask.map(|mask| self.spread_mask(mask, &owners));
            let part = self.load(ty, &lowest.moved(start as i64 * access.size()), mask, false);
            let second = if gathered.is_some() { lanes } else { 0 };
            for (pick, distance) in picks.iter_mut().zip(&distances) {
                if pick.is_none() && (start..start + lanes).contains(distance) {
                    *pick = Some(second + distance - start);
                }
            }
            gathered = Some(match gathered {
                None if span > lanes => part,
                _ => {
                    let merged = self.shuffle(gathered.unwrap_or(part), part, &picks);
                    (0..lanes).for_each(|lane| picks[lane] = picks[lane].and(Some(lane)));
                    merged
                }
            });
        }
        gathered.expect("a vector spans at least one load")
    }

    /// The elements at `distances` from `base`. Single loads, with the distances moved out a word at
    /// a time, beat the gather instruction by a third on Zen 3, and Intel's is slower still since
    /// the microcode against Downfall.
    pub fn gather(&mut self, ty: Ty, base: Reg, distances: Reg) -> Reg {
        let (kind, mut lane) = (self.ty(distances), 0);
        let words = self.reinterpret(
            distances,
            Ty { element: Type::U64, lanes: (kind.bytes() / 8).max(2) as u8 },
        );
        self.pack(ty, &mut |this| {
            let (bits, first) = (kind.element.bits(), lane * kind.element.bits());
            lane += 1;
            let word = this.extract(words, (first / 64) as u8);
            let word =
                this.view(word, if kind.element.is_signed() { Type::I64 } else { Type::U64 });
            let mut steps = this.by(crate::ir::BinaryOp::Shr, word, (first % 64).into());
            if first % 64 + bits < 64 {
                steps = this.convert(steps, kind.element);
            }
            let index = Some((this.convert(steps, Type::I64), ty.element.bytes() as u8));
            let address = Address { index, ..Address::word(base, 0) };
            this.fetch(Ty::scalar(ty.element), address, Origin::Data)
        })
    }

    pub fn store_lanes(&mut self, access: &Strided, value: Reg) {
        let mask = match access.mask.map(|mask| (mask, self.compact_mask(access, mask))) {
            Some((mask, None)) => return self.store_masked_lanes(access, mask, value),
            Some((_, mask)) => mask,
            None => None,
        };
        let stride = access.stride.as_constant();
        if stride == Some(1) {
            return self.store(&access.first, value, mask);
        }
        let whole_vectors = stride == Some(-1) || self.can().mask_registers || mask.is_some();
        let Some((lowest, distances)) = access.compact().filter(|_| whole_vectors) else {
            let mut addresses = self.lane_addresses(access);
            for lane in 0..access.ty.lanes {
                let (element, address) = (self.extract(value, lane), addresses(self));
                self.put(address, element);
            }
            self.touch(access.first.array);
            return;
        };
        let lanes = distances.len();
        let span = distances[0].max(distances[lanes - 1]) + 1;
        for first in (0..span).step_by(lanes) {
            // The last vector ends with the last lane, or a load of the next elements would wait for it.
            let start = first.min(span - lanes);
            let lane_at = |at| distances.iter().position(|&distance| distance == at && at >= first);
            let picks: Vec<Option<usize>> = (start..start + lanes).map(lane_at).collect();
            let mask = if let Some(mask) = mask {
                Some(self.spread_mask(mask, &picks))
            } else if picks.contains(&None) {
                let bit = |bits: u64, pick: &Option<usize>| 2 * bits + u64::from(pick.is_some());
                let bits = picks.iter().rev().fold(0, bit);
                Some(self.vector_of_bytes(access.ty.with(Type::Bool), &bits.to_le_bytes()))
            } else {
                None
            };
            let spread = self.shuffle(value, value, &picks);
            self.store(&lowest.moved(start as i64 * access.size()), spread, mask);
        }
    }

    /// Gives the address of each lane in turn, with two registers however many lanes there are.
    fn lane_addresses(&mut self, access: &Strided) -> impl FnMut(&mut Self) -> Address + use<'a> {
        let stride = access.stride.scaled(access.size());
        let small = stride.as_constant().filter(|s| s.unsigned_abs() < 1 << 20);
        let mut first = self.address(&access.first);
        let small = small.filter(|_| first.offset.unsigned_abs() < 1 << 30);
        let stride = self.compute(&stride);
        if let (None, Some((index, scale))) = (small, first.index.take_if(|_| small.is_none())) {
            let scale = self.int(scale.into());
            let scaled = self.mul(index, scale);
            first.base = self.add(first.base, scaled);
        }
        let mut lane = -1;
        move |this| {
            lane += 1;
            if let Some(stride) = small {
                let offset = first.offset + lane * stride as i32;
                return Address { offset, ..first };
            }
            if lane > 0 && lane % 2 == 0 {
                let two = this.add(stride, stride);
                first.base = this.add(first.base, two);
            }
            let index = (lane % 2 == 1).then_some((stride, 1));
            Address { index, ..first }
        }
    }
}
