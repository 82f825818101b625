//! The memory that a call's pointers may lead to, so that following one is safe.

use std::marker::PhantomData;

use super::call::{Memory, Passed};
use super::{Argument, Type};

/// The arrays that pointers in other arguments point into.
///
/// A function that reads pointers from memory, from a descriptor or a table of rows, takes these as
/// its last argument. An access that lies in none of them is out of bounds, whatever the address.
///
/// ```
/// use polylift::{args, frontend::c, ir::Pointees};
///
/// let source = "void twice(int n, int m, float **rows) {
///     for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) rows[i][j] *= 2;
/// }";
/// let (mut top, mut bottom) = ([1f32, 2.0], [3f32, 4.0]);
/// let mut pointees = Pointees::new();
/// let rows = [pointees.add(&mut top), pointees.add(&mut bottom)];
/// c::parse(source, None)?.interpret(args![2, 2, &rows, &mut pointees])?;
/// assert_eq!(bottom, [6.0, 8.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Pointees<'a> {
    blocks: Vec<Block>,
    borrows: PhantomData<&'a mut ()>,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Block {
    start: u64,
    end: u64,
    is_writable: bool,
}

impl<'a> Pointees<'a> {
    /// None so far.
    pub fn new() -> Pointees<'a> {
        Pointees::default()
    }

    /// Lends an array, and gives its address. For anything else that is 0, which is null.
    ///
    /// Stores may reach it if it is borrowed mutably, and does not hold `bool`.
    pub fn add(&mut self, array: impl Into<Argument<'a>>) -> u64 {
        let Passed::Array(Memory { ty, address, length, mutable }) = array.into().0 else {
            return 0;
        };
        let (start, end) = (address as u64, (address + length * ty.bytes()) as u64);
        self.blocks.push(Block { start, end, is_writable: mutable && ty != Type::Bool });
        start
    }
}

impl<'a> From<&'a mut Pointees<'_>> for Argument<'a> {
    fn from(pointees: &'a mut Pointees<'_>) -> Self {
        let blocks = &mut pointees.blocks;
        blocks.retain(|block| block.start < block.end);
        blocks.sort_unstable_by_key(|block| block.start);
        // Rows that touch are one matrix, and only shared borrows overlap.
        blocks.dedup_by(|next, block| {
            let joins = next.start <= block.end && next.is_writable == block.is_writable;
            block.end = if joins { block.end.max(next.end) } else { block.end };
            joins
        });
        Argument::pointees(blocks.as_ptr().expose_provenance(), blocks.len())
    }
}

/// The bytes from `address` to the end of its block, or 0 if there is no such block.
///
/// # Safety
/// `blocks` and `count` are the two words of an argument that was made from [`Pointees`], or zero.
pub(crate) unsafe extern "C" fn bytes_after(
    blocks: *const Block,
    count: usize,
    address: u64,
    is_written: u64,
) -> u64 {
    if count == 0 {
        return 0;
    }
    // SAFETY: the caller's promise; the argument keeps the list borrowed.
    let blocks = unsafe { std::slice::from_raw_parts(blocks, count) };
    let before = &blocks[..blocks.partition_point(|block| block.start <= address)];
    let block = before.last().filter(|block| block.is_writable || is_written == 0);
    block.map_or(0, |block| block.end.saturating_sub(address))
}
