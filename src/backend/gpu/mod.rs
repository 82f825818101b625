//! Device programs as WGSL shaders, run through wgpu.

mod buffer;
mod device;
mod executable;
mod layout;
mod run;
mod wgsl;

pub use buffer::Buffer;
pub use device::{Device, DeviceError};
pub(crate) use executable::Executable;
pub(crate) use run::Cost;

use crate::ir::device::Program;

/// One module with an entry point for each kernel, for a device with enough bindings.
pub(crate) fn listing(program: &Program) -> Result<String, String> {
    let layout = layout::Layout::new(program, usize::MAX)?;
    Ok(wgsl::print(program, &layout, 0..program.kernels.len(), false).text)
}
