//! Shuffles: one instruction for the regular patterns, and tables of indices for the rest.

use super::forms::{self, Form};
use super::instruction::{Class, Instruction, Register};
use super::select::Selector;
use crate::backend::cpu::ssa::{ANY, Reg, SECOND};

/// For each element of a result, the operand and the element of it that is wanted, if any is.
struct Pattern(Vec<Option<(usize, usize)>>);

impl Pattern {
    /// The same with elements twice as wide, if neighbours always stay together.
    fn widened(&self) -> Option<Pattern> {
        let pair = |pair: &[Option<(usize, usize)>]| match (pair[0], pair[1]) {
            (None, None) => Some(None),
            (Some((from, at)), high) if at % 2 == 0 && high.is_none_or(|h| h == (from, at + 1)) => {
                Some(Some((from, at / 2)))
            }
            (None, Some((from, at))) if at % 2 == 1 => Some(Some((from, at / 2))),
            _ => None,
        };
        self.0.chunks(2).map(pair).collect::<Option<_>>().map(Pattern)
    }

    fn wanted(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let picks = self.0.iter().enumerate();
        picks.filter_map(|(to, pick)| pick.map(|(from, at)| (to, from, at)))
    }

    /// Fits an instruction that takes element `to` from its operand `side(to)`. Gives the two
    /// operands and the immediate, to which `choose(to, element)` adds a field at a position.
    fn fit(
        &self,
        side: impl Fn(usize) -> usize,
        choose: impl Fn(usize, usize) -> Option<(usize, usize)>,
    ) -> Option<([usize; 2], i32)> {
        let (mut operands, mut fields) = ([None; 2], [None; 8]);
        for (to, from, at) in self.wanted() {
            let (field, position) = choose(to, at)?;
            if *operands[side(to)].get_or_insert(from) != from
                || *fields[position].get_or_insert(field) != field
            {
                return None;
            }
        }
        let immediate = (0..8).map(|position| fields[position].unwrap_or(0) << position);
        let either = operands[0].or(operands[1]).unwrap_or(0);
        Some((operands.map(|operand| operand.unwrap_or(either)), immediate.sum::<usize>() as i32))
    }

    /// Fits an instruction that slides a window of `length` elements over two operands.
    fn fit_window(&self, length: usize) -> Option<([usize; 2], i32)> {
        let (to, _, at) = self.wanted().next()?;
        let shift = (at + length - to % length) % length;
        let slides = |to: usize, at| at == to / length * length + (to + shift) % length;
        let side = |to: usize| usize::from(to % length + shift < length);
        self.fit(side, |to, at| slides(to, at).then_some((shift, 0)))
    }
}

/// One shuffle: its operands, and its pattern for elements of 1, 2, 4, 8 and 16 bytes.
struct Shuffle {
    operands: [Register; 2],
    size: u8,
    patterns: Vec<Pattern>,
}

impl Shuffle {
    fn new(operands: [Register; 2], bytes: Pattern) -> Shuffle {
        let size = bytes.0.len();
        let wider = |narrow: &Pattern| (narrow.0.len() * 16 > size).then(|| narrow.widened())?;
        Shuffle {
            operands,
            size: size as u8,
            patterns: std::iter::successors(Some(bytes), wider).collect(),
        }
    }

    fn pattern(&self, bytes: usize) -> Option<&Pattern> {
        self.patterns.get(bytes.ilog2() as usize)
    }

    fn uses(&self, operand: usize) -> bool {
        self.patterns[0].wanted().any(|(_, from, _)| from == operand)
    }

    /// A single instruction that needs no table.
    fn regular(&self, avx512: bool) -> Option<Instruction> {
        let size = usize::from(self.size);
        let with = |form: Form, (order, immediate): ([usize; 2], i32)| {
            let [first, last] = order.map(|operand| self.operands[operand]);
            Instruction::new(form, self.size).first(first).last(last).immediate(immediate)
        };
        let unpack = |(width, pattern): (usize, &Pattern)| {
            let block = 16 >> width;
            [forms::VPUNPCKL, forms::VPUNPCKH].iter().enumerate().find_map(|(high, family)| {
                let source = |to: usize| to / block * block + (high * block + to % block) / 2;
                let fit =
                    pattern.fit(|to| to % 2, |to, at| (at == source(to)).then_some((0, 0)))?;
                Some(with(family[width], fit))
            })
        };
        let blend = || {
            let pattern = self.pattern(4).filter(|p| !avx512 && p.wanted().all(|w| w.0 == w.2))?;
            let chosen = pattern.wanted().map(|(to, from, _)| (from as i32) << to).sum();
            Some(with(forms::VPBLENDD, ([0, 1], chosen)))
        };
        let doubles = || {
            let choose = |to: usize, at: usize| (at / 2 == to / 2).then_some((at % 2, to));
            Some(with(forms::VSHUFPD, self.pattern(8)?.fit(|to| to % 2, choose)?))
        };
        let singles = || {
            let choose = |to: usize, at: usize| (at / 4 == to / 4).then_some((at % 4, to % 4 * 2));
            Some(with(forms::VSHUFPS, self.pattern(4)?.fit(|to| to % 4 / 2, choose)?))
        };
        let blocks = || {
            let (pattern, half) = (self.pattern(16).filter(|_| size > 16)?, size / 32);
            let side = |to: usize| to / half;
            Some(if avx512 {
                with(forms::VSHUFI64X2, pattern.fit(side, |to, at| Some((at, to * half)))?)
            } else {
                with(forms::VPERM2I128, pattern.fit(side, |to, at| Some((at + 2 * to, 4 * to)))?)
            })
        };
        let quadwords = || {
            let choose = |to: usize, at: usize| (at / 4 == to / 4).then_some((at % 4, to % 4 * 2));
            let (order, immediate) = self.pattern(8).filter(|_| size > 16)?.fit(|_| 0, choose)?;
            let instruction = Instruction::new(forms::VPERMQ, self.size).immediate(immediate);
            Some(instruction.last(self.operands[order[0]]))
        };
        let across = || {
            Some(with(forms::VALIGND, self.pattern(4).filter(|_| avx512)?.fit_window(size / 4)?))
        };
        blend()
            .or_else(|| self.patterns.iter().enumerate().take(4).rev().find_map(unpack))
            .or_else(doubles)
            .or_else(singles)
            .or_else(|| Some(with(forms::VPALIGNR, self.patterns[0].fit_window(16)?)))
            .or_else(blocks)
            .or_else(quadwords)
            .or_else(across)
    }
}

impl Selector<'_> {
    pub fn shuffle(&mut self, a: Reg, b: Reg, picks: &[u8]) -> Register {
        let read = picks.iter().filter(|&&pick| pick != ANY).map(|pick| pick % SECOND + 1);
        let size = read.fold(picks.len().max(16) as u8, u8::max).next_power_of_two();
        let byte = |to: usize| {
            let pick = picks.get(to).filter(|&&pick| pick != ANY)?;
            Some((usize::from(pick / SECOND), usize::from(pick % SECOND)))
        };
        let bytes = Pattern((0..size.into()).map(byte).collect());
        let shuffle = Shuffle::new([self.get(a), self.get(b)], bytes);
        let only = [0, 1].into_iter().find(|&operand| !shuffle.uses(1 - operand));
        if let Some(only) = only
            && shuffle.patterns[0].wanted().all(|(to, _, at)| to == at)
        {
            return shuffle.operands[only];
        }
        if let Some(instruction) = shuffle.regular(self.unit.avx512) {
            return self.emit((Class::Vector, size), instruction);
        }
        if let Some(register) = only.is_none().then(|| self.in_two_steps(&shuffle)).flatten() {
            return register;
        }
        let in_blocks =
            only.is_some() && shuffle.patterns[0].wanted().all(|w| w.0 / 16 == w.2 / 16);
        match (shuffle.pattern(4), shuffle.pattern(2)) {
            _ if in_blocks => self.shuffle_bytes(&shuffle),
            (Some(pattern), _) | (_, Some(pattern)) if self.unit.avx512 => {
                self.permute(&shuffle, pattern, only)
            }
            _ if self.program.permutes_bytes => self.permute(&shuffle, &shuffle.patterns[0], only),
            (Some(pattern), _) if size == 32 => self.permute_and_blend(&shuffle, pattern, only),
            _ => only
                .and_then(|only| self.bytes_then_words(&shuffle, only))
                .unwrap_or_else(|| self.shuffle_bytes(&shuffle)),
        }
    }

    /// With AVX2, narrowing packs the bytes within each half, and then moves whole words together.
    fn bytes_then_words(&mut self, shuffle: &Shuffle, only: usize) -> Option<Register> {
        (shuffle.size == 32 && !self.unit.avx512).then_some(())?;
        let (mut packed, mut moved, mut filled) = (vec![None; 32], vec![None; 32], [0; 2]);
        for (word, picks) in shuffle.patterns[0].0.chunks(4).enumerate() {
            let mut halves = picks.iter().flatten().map(|(_, at)| at / 16);
            let Some(half) = halves.next() else { continue };
            (filled[half] < 16 && halves.all(|other| other == half)).then_some(())?;
            let place = 16 * half + filled[half];
            packed[place..place + 4].copy_from_slice(picks);
            (0..4).for_each(|byte| moved[4 * word + byte] = Some((0, place + byte)));
            filled[half] += 4;
        }
        let packed =
            self.shuffle_bytes(&Shuffle::new([shuffle.operands[only]; 2], Pattern(packed)));
        let second = Shuffle::new([packed; 2], Pattern(moved));
        Some(match second.regular(false) {
            Some(instruction) => self.emit((Class::Vector, 32), instruction),
            None => self.permute(&second, second.pattern(4).expect("whole words move"), Some(0)),
        })
    }

    /// With AVX2, taking two vectors apart or together is a shuffle within halves, after or before
    /// an exchange of the two middle quadwords.
    fn in_two_steps(&mut self, shuffle: &Shuffle) -> Option<Register> {
        if shuffle.size != 32 || self.unit.avx512 {
            return None;
        }
        let (picks, storage) = (&shuffle.patterns[0].0, (Class::Vector, 32));
        let crossed = |at: usize| [0, 16, 8, 24][at / 8] + at % 8;
        let exchange =
            |register| Instruction::new(forms::VPERMQ, 32).last(register).immediate(0b11_01_10_00);
        let before = Pattern((0..32).map(|to| picks[crossed(to)]).collect());
        if let Some(first) = Shuffle::new(shuffle.operands, before).regular(false) {
            let first = self.emit(storage, first);
            return Some(self.emit(storage, exchange(first)));
        }
        let after = || {
            Pattern(picks.iter().map(|pick| pick.map(|(from, at)| (from, crossed(at)))).collect())
        };
        Shuffle::new(shuffle.operands, after()).regular(false)?;
        let operands = shuffle.operands.map(|operand| self.emit(storage, exchange(operand)));
        Some(self.emit(storage, Shuffle::new(operands, after()).regular(false)?))
    }

    /// A table of each element's index, among both operands.
    fn indices(&mut self, size: u8, pattern: &Pattern) -> Register {
        let (count, mut bytes) = (pattern.0.len(), [0; 64]);
        for (to, from, at) in pattern.wanted() {
            bytes[to * usize::from(size) / count] = (from * count + at) as u8;
        }
        self.constant((Class::Vector, size), &bytes)
    }

    fn permute(&mut self, shuffle: &Shuffle, pattern: &Pattern, only: Option<usize>) -> Register {
        let (size, [a, b]) = (shuffle.size, shuffle.operands);
        let width = (usize::from(size) / pattern.0.len()).ilog2() as usize;
        let instruction = match only {
            Some(only) => {
                let form = [forms::VPERMB, forms::VPERMW, forms::VPERMD][width];
                Instruction::new(form, size).last(shuffle.operands[only])
            }
            None => {
                let form = [forms::VPERMT2B, forms::VPERMT2W, forms::VPERMT2D][width];
                Instruction::new(form, size).tied(a).last(b)
            }
        };
        let indices = self.indices(size, pattern);
        self.emit((Class::Vector, size), instruction.first(indices))
    }

    fn permute_and_blend(
        &mut self,
        shuffle: &Shuffle,
        pattern: &Pattern,
        only: Option<usize>,
    ) -> Register {
        if only.is_some() {
            return self.permute(shuffle, pattern, only);
        }
        let [a, b] = [0, 1].map(|operand| {
            if pattern.wanted().all(|(to, from, at)| from != operand || to == at) {
                shuffle.operands[operand]
            } else {
                self.permute(shuffle, pattern, Some(operand))
            }
        });
        let chosen = pattern.wanted().map(|(to, from, _)| (from as i32) << to).sum();
        let blend = Instruction::new(forms::VPBLENDD, 32).first(a).last(b);
        self.emit((Class::Vector, 32), blend.immediate(chosen))
    }

    /// `vpshufb` stays within blocks of 16 bytes, so each rotation of each operand's blocks that
    /// is needed gives a part, with zeros elsewhere.
    fn shuffle_bytes(&mut self, shuffle: &Shuffle) -> Register {
        let (size, storage) = (shuffle.size, (Class::Vector, shuffle.size));
        let blocks = usize::from(size / 16);
        let mut parts = Vec::new();
        for (operand, rotation) in (0..2 * blocks).map(|case| (case / blocks, case % blocks)) {
            let mut table = [0x80; 64];
            for (to, from, at) in shuffle.patterns[0].wanted() {
                if from == operand && at / 16 == (to / 16 + rotation) % blocks {
                    table[to] = (at % 16) as u8;
                }
            }
            if table == [0x80; 64] {
                continue;
            }
            let mut source = shuffle.operands[operand];
            if rotation > 0 {
                let rotate = match size {
                    32 => Instruction::new(forms::VPERMQ, 32).immediate(0b01_00_11_10),
                    _ => Instruction::new(forms::VALIGND, 64)
                        .first(source)
                        .immediate(4 * rotation as i32),
                };
                source = self.emit(storage, rotate.last(source));
            }
            let table = self.constant(storage, &table);
            parts.push(
                self.emit(
                    storage,
                    Instruction::new(forms::VPSHUFB, size).first(source).last(table),
                ),
            );
        }
        let or = |a, b| self.emit(storage, Instruction::new(forms::VPOR[0], size).first(a).last(b));
        parts.into_iter().reduce(or).unwrap_or(shuffle.operands[0])
    }
}
