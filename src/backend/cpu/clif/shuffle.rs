//! Shuffles, spelled so that Cranelift knows them: it has no word for a byte that does not matter.

use cranelift_codegen::ir::{self, InstBuilder, Value, types};

use super::Translator;
use crate::ir::InstructionSet;

/// For each byte, its place in two vectors laid end to end.
type Pattern = [u8; 16];
pub(super) type Picks = [Option<u8>; 16];

fn of_lanes(size: u8, pick: impl Fn(u8, u8) -> u8) -> Pattern {
    std::array::from_fn(|at| pick(at as u8 / size, 16 / size) * size + at as u8 % size)
}

/// The shuffles that are one instruction. x86 has more, which Cranelift finds without help.
fn native_patterns(is_neon: bool) -> impl Iterator<Item = Pattern> {
    let halves = || [8, 4, 2, 1].into_iter().flat_map(|size| [(size, 0), (size, 1)]);
    let zips = halves().map(|(size, half)| of_lanes(size, |l, n| l % 2 * n + half * n / 2 + l / 2));
    let slides = (1..16).map(|by| of_lanes(1, |l, _| l + by));
    let unzips = halves().map(|(size, odd)| of_lanes(size, |l, _| 2 * l + odd));
    let transposes = halves().map(|(size, odd)| of_lanes(size, |l, n| l % 2 * n + l / 2 * 2 + odd));
    let splats = [8, 4, 2]
        .into_iter()
        .flat_map(|size| (0..16 / size).map(move |lane| of_lanes(size, |_, _| lane)));
    zips.chain(slides).chain(unzips.chain(transposes).chain(splats).filter(move |_| is_neon))
}

impl Translator<'_> {
    pub(super) fn shuffle(&mut self, sources: [Value; 2], picks: Picks, to: ir::Type) -> Value {
        let is_read = |source| picks.iter().flatten().any(|pick| pick / 16 == source);
        let only =
            (sources[0] == sources[1] || !is_read(1)).then_some(0).or((!is_read(0)).then_some(1));
        let [a, b] = match only {
            Some(only) => [self.bitcast(sources[only], types::I8X16); 2],
            None => sources.map(|value| self.bitcast(value, types::I8X16)),
        };
        let (is_neon, bits) = (
            self.program.instruction_set == InstructionSet::Neon,
            if only.is_some() { 15 } else { 31 },
        );
        let fits = |pattern: &Pattern, swap: u8| {
            picks
                .iter()
                .zip(pattern)
                .all(|(pick, own)| pick.is_none_or(|pick| (pick ^ swap ^ own) & bits == 0))
        };
        let orders = native_patterns(is_neon).flat_map(|pattern| [(pattern, 0), (pattern, 16)]);
        let filled: Pattern = std::array::from_fn(|at| picks[at].unwrap_or(at as u8) & bits);
        let bytes = match orders.into_iter().find(|(pattern, swap)| fits(pattern, *swap)) {
            Some((pattern, 0)) => self.by_pattern([a, b], pattern),
            Some((pattern, _)) => self.by_pattern([b, a], pattern),
            // NEON's shuffle of two vectors needs them in neighbouring registers.
            None if is_neon && only.is_some() => {
                let table = self.constant(types::I8X16, filled);
                self.builder.ins().swizzle(a, table)
            }
            None if is_neon && (0..).zip(filled).all(|(at, pick)| pick % 16 == at) => {
                let mask = self
                    .constant(types::I8X16, filled.map(|pick| if pick < 16 { 0xff } else { 0 }));
                self.builder.ins().bitselect(mask, a, b)
            }
            None => self.by_pattern([a, b], filled),
        };
        self.bitcast(bytes, to)
    }

    fn by_pattern(&mut self, [a, b]: [Value; 2], pattern: Pattern) -> Value {
        let pattern = self.builder.func.dfg.immediates.push(pattern[..].into());
        self.builder.ins().shuffle(a, b, pattern)
    }
}
