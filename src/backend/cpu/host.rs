//! What the host's processor has.

use std::sync::OnceLock;

use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable, ProbestackStrategy};

use super::Error;
use crate::ir::{Capabilities, Machine};

/// The host, with vectors of at most `max_vector_bits` and `threads` threads; 0 means every core.
pub(crate) fn host_machine(max_vector_bits: u16, threads: usize) -> Machine {
    static HOST: OnceLock<Machine> = OnceLock::new();
    let host = *HOST.get_or_init(|| Machine {
        threads: std::thread::available_parallelism().map_or(1, usize::from),
        ..processor()
    });
    let threads = if threads == 0 { host.threads } else { threads };
    Machine { threads, ..host.narrowed(max_vector_bits) }
}

/// What is left of `machine` in a module whose code may use only what `isa` has.
pub(crate) fn within(machine: Machine, isa: &dyn TargetIsa) -> Machine {
    let flags = isa.isa_flags();
    let has = |feature: &str| {
        let is_named = |flag: &&settings::Value| flag.name.strip_prefix("has_") == Some(feature);
        flags.iter().find(is_named).and_then(settings::Value::as_bool) == Some(true)
    };
    let sse4 = ["ssse3", "sse41"].into_iter().all(has);
    let avx2 = sse4 && ["avx", "avx2", "fma", "bmi2", "popcnt", "lzcnt"].into_iter().all(has);
    // Cranelift has no flag for BW, which every processor with VL and DQ has.
    let avx512 = avx2 && ["avx512f", "avx512vl", "avx512dq"].into_iter().all(has);
    let mut machine = machine.narrowed(match () {
        () if avx512 => 512,
        () if avx2 => 256,
        // Without SSSE3, Cranelift's shuffles call a function that no module has.
        () if sse4 || isa.name() != "x64" => 128,
        () => 0,
    });
    if isa.name() == "aarch64" {
        machine.can = Capabilities::NEON;
    } else if machine.can == Capabilities::NEON {
        machine.can = Capabilities::PORTABLE;
    }
    machine.can.permute_bytes &= has("avx512vbmi");
    machine.has_fma &= isa.has_native_fma();
    machine.has_rounding &= isa.has_round();
    machine
}

#[cfg(target_arch = "x86_64")]
fn processor() -> Machine {
    use raw_cpuid::{CacheType, CpuId};
    use std::arch::is_x86_feature_detected as has;

    let avx2 = has!("avx2") && has!("fma") && has!("bmi2") && has!("popcnt") && has!("lzcnt");
    let avx512 =
        avx2 && has!("avx512f") && has!("avx512vl") && has!("avx512bw") && has!("avx512dq");
    let mut machine = Machine::with_vectors(match () {
        () if avx512 => 512,
        () if avx2 => 256,
        () if has!("sse4.1") && has!("ssse3") => 128,
        () => 0,
    });
    machine.can.permute_bytes = avx512 && has!("avx512vbmi");
    machine.has_fma = has!("fma") && has!("avx");
    machine.has_rounding = has!("sse4.1");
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
    let usual =
        if cfg!(target_arch = "aarch64") { Machine::neon() } else { Machine::with_vectors(0) };
    let [l1, l2, l3] = super::caches::sizes();
    Machine {
        l1: l1.unwrap_or(usual.l1),
        l2: l2.unwrap_or(usual.l2),
        l3: l3.unwrap_or(usual.l3),
        ..usual
    }
}

/// Cranelift's description of the host, made once.
pub(crate) fn isa() -> Result<OwnedTargetIsa, Error> {
    static ISA: OnceLock<Result<OwnedTargetIsa, String>> = OnceLock::new();
    let isa = ISA.get_or_init(|| configure(cranelift_native::builder()?, false));
    isa.clone().map_err(Error::Processor)
}

pub(super) fn configure(processor: isa::Builder, is_pic: bool) -> Result<OwnedTargetIsa, String> {
    let mut flags = settings::builder();
    // Building the SSA form has already done what Cranelift's optimiser would, and more.
    let choices = [
        ("opt_level", "none"),
        ("enable_verifier", if cfg!(test) { "true" } else { "false" }),
        ("unwind_info", "false"),
        ("is_pic", if is_pic { "true" } else { "false" }),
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

/// A module's `isa` with stack probes written out, unless it has them. The host's own frames may all
/// be so small that it needs no probes, or has no function for them; Windows needs them for ours.
pub(super) fn with_inline_probes(isa: &dyn TargetIsa) -> Result<Option<OwnedTargetIsa>, Error> {
    let theirs = isa.flags();
    if theirs.enable_probestack() && theirs.probestack_strategy() == ProbestackStrategy::Inline {
        return Ok(None);
    }
    let mut flags = settings::builder();
    let copied = theirs.iter().map(|flag| (flag.name, flag.value_string()));
    let probes = [("enable_probestack", "true".into()), ("probestack_strategy", "inline".into())];
    for (name, value) in copied.chain(probes) {
        flags.set(name, &value).map_err(|error| Error::Processor(error.to_string()))?;
    }
    let own = isa::Builder::from_target_isa(isa).finish(settings::Flags::new(flags));
    own.map(Some).map_err(|error| Error::Processor(error.to_string()))
}
