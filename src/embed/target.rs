//! Which modules can hold optimised loops.

use cranelift_codegen::isa::TargetIsa;
use cranelift_module::Module;

use crate::backend::cpu;
use crate::{Error, ErrorKind};

fn refuse(problem: &str) -> Result<(), Error> {
    let message = format!("polylift cannot optimise in a module whose code {problem}");
    Err(Error::new(ErrorKind::Unsupported, message))
}

/// What can be told from the ISA alone.
pub fn check_isa(isa: &dyn TargetIsa) -> Result<(), Error> {
    let own = cpu::isa()?;
    let is_native = isa.triple().architecture == own.triple().architecture
        && isa.default_call_conv() == own.default_call_conv();
    match isa.flags() {
        _ if !is_native => refuse("is for another machine"),
        flags if flags.enable_nan_canonicalization() => refuse("canonicalises NaNs"),
        _ => Ok(()),
    }
}

/// Every setting that code for `isa` may depend on, in a form that can be compared.
pub fn settings(isa: &dyn TargetIsa) -> Vec<String> {
    let features = isa.isa_flags().into_iter().map(|flag| flag.to_string());
    let pinned = isa.flags().enable_pinned_reg().then(|| "enable_pinned_reg".to_owned());
    features.chain(pinned).collect()
}

/// Whether loops that were compiled under the `prepared` settings may go into `module`.
pub fn check_module(module: &mut impl Module, prepared: &[String]) -> Result<(), Error> {
    check_isa(module.isa())?;
    if settings(module.isa()) != prepared {
        return refuse("is for another ISA than the one that the function was prepared for");
    }
    if cpu::is_object(module) && !cfg!(target_os = "linux") {
        return refuse("goes into an object file for another system than Linux");
    }
    Ok(())
}
