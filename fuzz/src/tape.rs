//! Stands in for `fastrand` and `quickcheck`, with choices read from the fuzzer's bytes.
//!
//! A mutation of one byte then changes one choice, so coverage can steer a generator. Were the
//! bytes only a seed, every mutation would give an unrelated case.

use std::cell::Cell;
use std::ops::{Bound, RangeBounds};

thread_local! {
    /// The bytes that the next generator takes.
    static LOADED: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// Leaves `bytes` for the next generator, and gives the seed that their first eight make.
///
/// Later generators, which fill arrays, depend on their seeds alone.
pub fn load(bytes: &[u8]) -> u64 {
    let (seed, choices) = bytes.split_at(bytes.len().min(8));
    LOADED.set(choices.to_vec());
    seed.iter().rev().fold(0, |seed, &byte| seed << 8 | u64::from(byte))
}

/// A source of choices, which goes on from its seed when the bytes end.
pub struct Rng {
    bytes: std::vec::IntoIter<u8>,
    after: seeded::Rng,
}

/// A value that can be drawn.
pub trait Arbitrary {
    fn arbitrary(source: &mut Rng) -> Self;
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        pub fn $ty(&mut self, range: impl RangeBounds<$ty>) -> $ty {
            let least = match range.start_bound() {
                Bound::Included(&first) => first as i128,
                Bound::Excluded(&before) => before as i128 + 1,
                Bound::Unbounded => $ty::MIN as i128,
            };
            let greatest = match range.end_bound() {
                Bound::Included(&last) => last as i128,
                Bound::Excluded(&end) => end as i128 - 1,
                Bound::Unbounded => $ty::MAX as i128,
            };
            (least + self.up_to((greatest - least).try_into().unwrap()) as i128) as $ty
        }
    )*};
}

impl Rng {
    pub fn with_seed(seed: u64) -> Rng {
        Rng { bytes: LOADED.take().into_iter(), after: seeded::Rng::with_seed(seed) }
    }

    pub fn from_bytes(bytes: &[u8]) -> Rng {
        Rng::with_seed(load(bytes))
    }

    fn up_to(&mut self, greatest: u64) -> u64 {
        let count = (u64::BITS - greatest.leading_zeros()).div_ceil(8) as usize;
        if self.bytes.len() < count {
            return self.after.u64(..=greatest);
        }
        let drawn =
            self.bytes.by_ref().take(count).fold(0, |all, byte| all << 8 | u128::from(byte));
        (drawn % (u128::from(greatest) + 1)) as u64
    }

    integers!(u8 u32 u64 usize i32 i64);

    pub fn bool(&mut self) -> bool {
        self.up_to(1) == 1
    }

    /// Floats are data, which steers nothing.
    pub fn f64(&mut self) -> f64 {
        self.after.f64()
    }

    pub fn choice<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<T> = choices.into_iter().collect();
        (!choices.is_empty()).then(|| choices.swap_remove(self.usize(..choices.len())))
    }

    pub fn choose<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        self.choice(choices)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.usize(..=last)));
    }
}
