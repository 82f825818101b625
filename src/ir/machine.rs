//! What the optimiser and the lowering passes know about the processor and about floats.

/// How much freedom the optimiser has with floating-point arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatMode {
    /// Bit for bit the source's result.
    #[default]
    Strict,
    /// May fuse multiply-add, reorder sums and products, multiply by the reciprocal of a
    /// loop-invariant divisor, and use `exp`, `log` and the like within 4 ulp. It never assumes
    /// that values are finite.
    Relaxed,
}

/// The processor that code is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Machine {
    /// 128, 256 (AVX2) or 512 (AVX-512); 0 for no vectors.
    pub vector_bits: u16,
    pub vector_registers: u8,
    pub has_fma: bool,
    pub threads: usize,
    /// Bytes of data cache: the first two levels for one core, the third for all.
    pub l1: usize,
    pub l2: usize,
    pub l3: usize,
}
