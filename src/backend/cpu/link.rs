//! Making units callable in this process.

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{JITBuilder, JITModule};
use memmap2::MmapOptions;

use super::define::{ALIGNMENT, Object, define};
use super::{Error, host};

/// A module that frees its code when dropped.
pub(crate) struct OwnedModule(Option<JITModule>);

impl OwnedModule {
    /// Fills a new module.
    pub fn with<T>(
        isa: OwnedTargetIsa,
        fill: impl FnOnce(&mut JITModule) -> Result<T, Error>,
    ) -> Result<(OwnedModule, T), Error> {
        let builder = JITBuilder::with_isa(isa, cranelift_module::default_libcall_names());
        let mut owned = OwnedModule(None);
        let result = fill(owned.0.insert(JITModule::new(builder)))?;
        Ok((owned, result))
    }
}

impl Drop for OwnedModule {
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: the code runs only while its owner lives: `Code::run` borrows that, and a host
            // that calls an `OptimizedText` has promised so.
            unsafe { module.free_memory() }
        }
    }
}

/// Executable memory, which is freed when this is dropped.
pub(super) type Memory = Box<dyn Send + Sync>;

/// Gives the address of each unit.
pub(super) fn link(objects: &[Object]) -> Result<(Vec<usize>, Memory), Error> {
    if !cfg!(target_arch = "x86_64") {
        // Cranelift knows how to make the instruction cache see new code.
        let (module, addresses) = OwnedModule::with(host::isa()?, |module| {
            let ids = define(module, objects)?;
            module.finalize_definitions()?;
            Ok(ids
                .iter()
                .map(|&id| module.get_finalized_function(id).expose_provenance())
                .collect())
        })?;
        // The lock only makes it `Sync`.
        return Ok((addresses, Box::new(std::sync::Mutex::new(module))));
    }
    // The first use of Cranelift alone takes longer than the wide emitter takes for a whole kernel.
    let room = |object: &Object| object.bytes.len().next_multiple_of(ALIGNMENT);
    let mut memory = MmapOptions::new()
        .len(objects.iter().map(room).sum())
        .populate()
        .map_anon()
        .map_err(Error::Memory)?;
    let (mut addresses, mut start) = (Vec::new(), 0);
    for object in objects {
        memory[start..][..object.bytes.len()].copy_from_slice(&object.bytes);
        addresses.push(memory.as_ptr().expose_provenance() + start);
        start += room(object);
    }
    Ok((addresses, Box::new(memory.make_exec().map_err(Error::Memory)?)))
}
