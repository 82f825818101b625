//! The same loops on any device that [wgpu] drives, through WGSL.
//!
//! [`compile`] gives a [`Kernel`] that takes slices as a CPU kernel does. What the device cannot
//! run, the CPU does, and [`Run::reason`] says why. A [`Buffer`] keeps an array on the device from
//! one call to the next.
//!
//! ```
//! use polylift::{Options, args, frontend::c, gpu};
//!
//! let source = "void twice(int n, float a[n]) { for (int i = 0; i < n; i++) a[i] *= 2; }";
//! let target = gpu::Target::open();
//! let kernel = gpu::compile(&c::parse(source, None)?, &Options::new(), &target)?;
//!
//! let mut a = vec![1.0f32; 1000];
//! let run = kernel.call(args![1000, &mut a])?;
//! assert_eq!(a[999], 2.0);
//! if let Some(reason) = run.reason() {
//!     println!("ran on the CPU: {reason}");
//! }
//!
//! if let Ok(device) = target.device() {
//!     let mut resident = gpu::Buffer::from_slice(device, &a)?;
//!     for _ in 0..3 {
//!         kernel.call(args![1000, &mut resident])?;
//!     }
//!     assert_eq!(resident.read()?.as_slice(), Some(&[16.0f32; 1000][..]));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arguments;
mod kernel;

pub use wgpu;

pub use crate::backend::gpu::{Buffer, Device, DeviceError};
pub use kernel::{Kernel, Run, compile};

use super::pipeline::Pipeline;
use super::{Error, ErrorKind};
use crate::backend;
use crate::ir::device;

/// How loops are dealt to a device's invocations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mapping {
    /// Coalesced accesses, tiles in workgroup memory and in registers, and trees for reductions.
    #[default]
    Tuned,
    /// Outer parallel loops go to invocations and nothing is staged: a baseline to compare with.
    Plain,
}

impl From<Mapping> for device::Mapping {
    fn from(mapping: Mapping) -> device::Mapping {
        match mapping {
            Mapping::Tuned => device::Mapping::Tuned,
            Mapping::Plain => device::Mapping::Plain,
        }
    }
}

/// The device to compile for, and what happens when it cannot run a function.
#[derive(Clone, Debug)]
#[must_use]
pub struct Target {
    device: Result<Device, DeviceError>,
    falls_back: bool,
}

impl Target {
    /// The device that [`Device::open`] finds. Without one, kernels fall back to the CPU.
    ///
    /// Opening a device is slow, so keep the target for all compilations.
    pub fn open() -> Target {
        Target { device: Device::open(), falls_back: true }
    }

    /// This device.
    pub fn new(device: Device) -> Target {
        Target { device: Ok(device), falls_back: true }
    }

    /// Whether the CPU runs what the device cannot. The default is `true`.
    ///
    /// With `false`, [`compile`] ends with [`ErrorKind::Unsupported`] instead, or a call with
    /// [`CallError::NotOnDevice`](crate::ir::CallError::NotOnDevice).
    pub fn fallback(self, falls_back: bool) -> Target {
        Target { falls_back, ..self }
    }

    /// The device, or why there is none.
    pub fn device(&self) -> Result<&Device, &DeviceError> {
        self.device.as_ref()
    }
}

fn refusal(reason: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("the function cannot run on the GPU: {reason}"))
}

/// The shaders for a device with WebGPU's default limits.
pub(super) fn wgsl(pipeline: &mut Pipeline) -> Result<String, Error> {
    let target = device::Target { mapping: pipeline.options.mapping.into(), ..Default::default() };
    let program = pipeline.map_to_device(&target)?;
    program.and_then(|program| backend::gpu::listing(&program)).map_err(|reason| refusal(&reason))
}
