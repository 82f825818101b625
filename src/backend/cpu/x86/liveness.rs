//! When each virtual register is written and read, in positions among a unit's items.

use smallvec::SmallVec;

use super::instruction::{Item, Register, Selected};

pub(super) struct Liveness {
    /// One more than the position of each register's definition; 0 for parameters and constants.
    births: Vec<u32>,
    /// In order. A value from outside a loop also counts as read at the end of that loop.
    uses: Vec<SmallVec<[u32; 4]>>,
}

impl Liveness {
    pub fn new(unit: &Selected) -> Liveness {
        let mut births = vec![0; unit.virtuals.len()];
        let mut uses = vec![SmallVec::<[u32; 4]>::new(); unit.virtuals.len()];
        // The first and last position of each loop around the current item.
        let mut loops: Vec<(u32, u32)> = Vec::new();
        for (position, item) in (0..).zip(&unit.items) {
            unit.for_each_use(item, |register, _| {
                let (birth, uses) = (births[register as usize], &mut uses[register as usize]);
                let without_birth = &loops[loops.partition_point(|&(start, _)| start < birth)..];
                let ends = without_birth.last().into_iter().chain(without_birth.first());
                for at in std::iter::once(position).chain(ends.map(|&(_, end)| end)) {
                    if let Err(place) = uses.binary_search(&at) {
                        uses.insert(place, at);
                    }
                }
            });
            unit.for_each_result(item, |register| births[register as usize] = position + 1);
            match *item {
                Item::Enter(index) => loops.push((position, unit.loops[index].end as u32)),
                Item::Repeat(_) => _ = loops.pop(),
                _ => {}
            }
        }
        Liveness { births, uses }
    }

    /// Whether a register is defined by the item at `position` or a later one.
    pub fn is_born_from(&self, register: Register, position: usize) -> bool {
        self.births[register as usize] as usize > position
    }

    /// The position of the item that defines a register; 0 for parameters and constants.
    pub fn birth(&self, register: Register) -> usize {
        self.births[register as usize].saturating_sub(1) as usize
    }

    pub fn last_use(&self, register: Register) -> usize {
        let last = self.uses[register as usize].last();
        last.map_or(self.birth(register), |&at| at as usize)
    }

    /// The first use after `position` that is not in one of the `skipped` ranges, which are the
    /// other arms of the branches around it, from the outermost in.
    pub fn next_use(
        &self,
        register: Register,
        position: usize,
        skipped: &[(usize, usize)],
    ) -> Option<usize> {
        let uses = &self.uses[register as usize];
        let after = |position: usize| {
            let next = uses.get(uses.partition_point(|&at| at as usize <= position));
            next.map(|&at| at as usize)
        };
        let mut next = after(position)?;
        for &(middle, end) in skipped.iter().rev() {
            if next > middle && next <= end {
                next = after(end)?;
            }
        }
        Some(next)
    }
}
