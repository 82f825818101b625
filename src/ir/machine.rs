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
///
/// Passes ask what it [`can`](Machine::can) do. The width says only how many lanes there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Machine {
    /// 0 for no vectors.
    pub vector_bits: u16,
    pub can: Capabilities,
    pub has_fma: bool,
    /// Whether floats are rounded to whole numbers by an instruction.
    pub has_rounding: bool,
    pub threads: usize,
    /// Bytes of data cache: the first two levels for one core, the third for all.
    pub l1: usize,
    pub l2: usize,
    pub l3: usize,
}

/// Which instructions code is made of. Only a back end needs to know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum InstructionSet {
    /// Cranelift's, with vectors of 128 bits, on any processor.
    #[default]
    Portable,
    /// Cranelift's on aarch64.
    Neon,
    Avx2,
    Avx512,
}

/// What an instruction set does without emulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Capabilities {
    pub instruction_set: InstructionSet,
    pub vector_registers: u8,
    /// Whether masks have registers of their own. Otherwise a mask is a vector of 0 and -1.
    pub mask_registers: bool,
    /// The least size in bytes of the elements that are loaded and stored under a mask.
    masked_from: Option<usize>,
    /// The least size in bytes of the lanes that are each shifted by their own count.
    shifted_from: Option<usize>,
    /// Shifting lanes of one byte, all by the same count.
    pub shift_bytes: bool,
    /// Picking any bytes of two whole vectors.
    pub permute_bytes: bool,
    /// Products, minima, maxima, magnitudes and signed shifts of 64-bit lanes.
    pub long_arithmetic: bool,
    /// Rotations of 32- and 64-bit lanes.
    pub rotate_lanes: bool,
    /// Converting between lanes of floats and of 64-bit integers.
    pub long_conversions: bool,
    /// Converting between floats and unsigned integers.
    pub unsigned_conversions: bool,
    /// Dropping the high bytes of each lane.
    pub narrow_lanes: bool,
    /// The high halves of the products of 32-bit lanes.
    pub high_products: bool,
    /// Comparing integer lanes in every way, and not only for equal and for signed greater.
    pub every_comparison: bool,
    /// Converting a float to the nearest integer in range, and a NaN to 0.
    pub saturate: bool,
    /// Sums of the products, or of the distances, of neighbouring lanes.
    pub sum_lanes: bool,
    /// Counting the ones in each byte of a vector.
    pub count_bytes: bool,
    /// Adding a scaled index and a constant to the base of any address.
    pub scale_index: bool,
}

impl Capabilities {
    pub const PORTABLE: Capabilities = Capabilities {
        instruction_set: InstructionSet::Portable,
        vector_registers: 16,
        mask_registers: false,
        masked_from: None,
        shifted_from: None,
        shift_bytes: true,
        permute_bytes: false,
        long_arithmetic: true,
        rotate_lanes: false,
        long_conversions: false,
        unsigned_conversions: false,
        narrow_lanes: false,
        high_products: true,
        every_comparison: false,
        saturate: true,
        count_bytes: true,
        sum_lanes: true,
        scale_index: true,
    };

    pub const NEON: Capabilities = Capabilities {
        instruction_set: InstructionSet::Neon,
        vector_registers: 32,
        shifted_from: Some(1),
        long_conversions: true,
        unsigned_conversions: true,
        every_comparison: true,
        scale_index: false,
        ..Capabilities::PORTABLE
    };

    const AVX2: Capabilities = Capabilities {
        instruction_set: InstructionSet::Avx2,
        vector_registers: 16,
        mask_registers: false,
        masked_from: Some(4),
        shifted_from: Some(4),
        shift_bytes: false,
        permute_bytes: false,
        long_arithmetic: false,
        rotate_lanes: false,
        long_conversions: false,
        unsigned_conversions: false,
        narrow_lanes: false,
        high_products: false,
        every_comparison: false,
        saturate: false,
        count_bytes: false,
        sum_lanes: true,
        scale_index: true,
    };

    /// With F, VL, BW and DQ. Permuting bytes also takes VBMI.
    const AVX512: Capabilities = Capabilities {
        instruction_set: InstructionSet::Avx512,
        vector_registers: 32,
        mask_registers: true,
        masked_from: Some(1),
        shifted_from: Some(2),
        long_arithmetic: true,
        rotate_lanes: true,
        long_conversions: true,
        narrow_lanes: true,
        every_comparison: true,
        ..Capabilities::AVX2
    };

    /// Whether a masked access to neighbouring elements of so many `bytes` is one instruction.
    pub fn mask(&self, bytes: usize) -> bool {
        self.masked_from.is_some_and(|least| bytes >= least)
    }

    /// Whether lanes of so many `bytes` are each shifted by their own count.
    pub fn shift_each(&self, bytes: usize) -> bool {
        self.shifted_from.is_some_and(|least| bytes >= least)
    }
}

impl Machine {
    /// With fewer operations than this in all, a loop is over before other threads could help.
    pub const WORTH_THREADS: f64 = 100_000.0;
    /// The fewest operations that are worth claiming as a chunk.
    pub const WORK_FOR_A_CHUNK: f64 = 20_000.0;
    /// Memory is protected in pieces of no fewer bytes.
    pub const SMALLEST_PAGE: i64 = 4096;
    const CACHE_LINE_BITS: u16 = 512;

    /// One core with modest caches, and the instruction set that has vectors of at most `bits`.
    pub fn with_vectors(bits: u16) -> Machine {
        let (vector_bits, can) = match bits {
            512.. => (512, Capabilities::AVX512),
            256.. => (256, Capabilities::AVX2),
            128.. => (128, Capabilities::PORTABLE),
            _ => (0, Capabilities::PORTABLE),
        };
        let (l1, l2, l3) = (32 << 10, 512 << 10, 8 << 20);
        Machine { vector_bits, can, has_fma: true, has_rounding: true, threads: 1, l1, l2, l3 }
    }

    /// One core of aarch64, with the caches that most of them have.
    #[cfg(feature = "jit")]
    pub fn neon() -> Machine {
        Machine { can: Capabilities::NEON, l1: 64 << 10, l2: 1 << 20, ..Machine::with_vectors(128) }
    }

    /// The same processor, without the instructions whose vectors are wider than `bits`.
    pub fn narrowed(self, bits: u16) -> Machine {
        if bits >= self.vector_bits {
            return self;
        }
        let Machine { vector_bits, can, .. } = Machine::with_vectors(bits);
        let can = if self.can == Capabilities::NEON { self.can } else { can };
        Machine { vector_bits, can, ..self }
    }

    /// How many whole vectors fill a cache line.
    pub fn vectors_in_line(&self) -> usize {
        usize::from(Machine::CACHE_LINE_BITS / self.vector_bits.max(128))
    }

    /// Whether every store of a whole vector that is not aligned straddles two cache lines.
    pub fn wants_aligned_stores(&self) -> bool {
        self.vector_bits >= Machine::CACHE_LINE_BITS
    }
}
