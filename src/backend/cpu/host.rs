//! What the host's processor has.

use std::sync::OnceLock;

use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};

use super::Error;
use super::ssa::{Generator, Target};
use crate::ir::Machine;

/// A processor of which nothing is known.
const MODEST: Machine = Machine {
    vector_bits: 128,
    vector_registers: 32,
    has_fma: true,
    threads: 1,
    l1: 32 << 10,
    l2: 512 << 10,
    l3: 8 << 20,
};

/// The host, with vectors of at most `max_vector_bits` and `threads` threads; 0 means every core.
pub(crate) fn host_machine(max_vector_bits: u16, threads: usize) -> Machine {
    static HOST: OnceLock<Machine> = OnceLock::new();
    let host = *HOST.get_or_init(|| Machine {
        threads: std::thread::available_parallelism().map_or(1, usize::from),
        ..processor()
    });
    let widest = max_vector_bits.min(host.vector_bits);
    let vector_bits = [512, 256, 128].into_iter().find(|&bits| bits <= widest);
    let vector_bits = vector_bits.unwrap_or(0);
    let without_avx512 = cfg!(target_arch = "x86_64") && vector_bits < 512;
    Machine {
        vector_bits,
        vector_registers: if without_avx512 { 16 } else { 32 },
        threads: if threads == 0 { host.threads } else { threads },
        ..host
    }
}

#[cfg(target_arch = "x86_64")]
fn processor() -> Machine {
    use raw_cpuid::{CacheType, CpuId};
    use std::arch::is_x86_feature_detected as has;

    let avx2 = has!("avx2") && has!("fma") && has!("bmi2");
    let avx512 = has!("avx512f") && has!("avx512vl") && has!("avx512bw") && has!("avx512dq");
    let mut machine = Machine {
        vector_bits: match () {
            () if avx2 && avx512 => 512,
            () if avx2 => 256,
            () if has!("sse4.1") && has!("ssse3") => 128,
            () => 0,
        },
        has_fma: has!("fma") && has!("avx"),
        ..MODEST
    };
    for cache in CpuId::new().get_cache_parameters().into_iter().flatten() {
        let line = cache.coherency_line_size() * cache.physical_line_partitions();
        let bytes = line * cache.associativity() * cache.sets();
        match cache.level() {
            _ if cache.cache_type() == CacheType::Instruction || bytes < 4 << 10 => {}
            1 => machine.l1 = bytes,
            2 => machine.l2 = bytes,
            3 => machine.l3 = bytes,
            _ => {}
        }
    }
    machine
}

#[cfg(not(target_arch = "x86_64"))]
fn processor() -> Machine {
    Machine { vector_bits: if cfg!(target_arch = "aarch64") { 128 } else { 0 }, ..MODEST }
}

/// Cranelift's description of the host, made once.
pub(crate) fn isa() -> Result<OwnedTargetIsa, Error> {
    static ISA: OnceLock<Result<OwnedTargetIsa, String>> = OnceLock::new();
    let isa = ISA.get_or_init(|| configure(cranelift_native::builder()?));
    isa.clone().map_err(Error::Processor)
}

pub(super) fn configure(processor: isa::Builder) -> Result<OwnedTargetIsa, String> {
    let mut flags = settings::builder();
    // Building the SSA form has already done what Cranelift's optimiser would, and more.
    let choices = [
        ("opt_level", "none"),
        ("enable_verifier", if cfg!(test) { "true" } else { "false" }),
        ("unwind_info", "false"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    for (name, value) in choices {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    let isa = processor.finish(settings::Flags::new(flags));
    let isa = isa.map_err(|error| error.to_string())?;
    if isa.pointer_bytes() != 8 || isa.endianness() != cranelift_codegen::ir::Endianness::Little {
        return Err("it is not a 64-bit little-endian one".into());
    }
    Ok(isa)
}

/// What may be used of `machine`, on the processor that `isa` describes.
pub(super) fn target(machine: &Machine, isa: &dyn TargetIsa) -> Result<Target, Error> {
    Ok(wide_target(machine)?.unwrap_or_else(|| Target {
        vectors: Generator::Cranelift,
        has_fma: isa.has_native_fma(),
        has_rounding: isa.has_round(),
        permutes_bytes: false,
        threads: machine.threads,
    }))
}

/// What may be used of `machine`, if it has vectors for the wide emitter.
pub(super) fn wide_target(machine: &Machine) -> Result<Option<Target>, Error> {
    let vectors = match machine.vector_bits {
        512.. => Generator::Avx512,
        256.. => Generator::Avx2,
        _ => return Ok(None),
    };
    if machine.vector_bits > host_machine(u16::MAX, 1).vector_bits {
        return Err(Error::Unsupported("vectors wider than the processor's"));
    }
    #[cfg(target_arch = "x86_64")]
    let has_vbmi = std::arch::is_x86_feature_detected!("avx512vbmi");
    #[cfg(not(target_arch = "x86_64"))]
    let has_vbmi = false;
    Ok(Some(Target {
        vectors,
        has_fma: true,
        has_rounding: true,
        permutes_bytes: has_vbmi && vectors == Generator::Avx512,
        threads: machine.threads,
    }))
}
