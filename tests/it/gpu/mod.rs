//! The GPU back end. Every shader goes through naga's validator; with a device, it also runs.
//!
//! Without a device each test says what it skipped, and with `POLYLIFT_REQUIRE_GPU=1` it fails.

#[cfg(feature = "cli")]
mod cli;
mod floats;
mod forms;
mod kernels;
mod language;
mod layouts;
mod maths;
mod random;
mod runtime;
mod validator;

use std::io::Write;
use std::sync::LazyLock;

use polylift::frontend::c;
use polylift::gpu::{self, Device, DeviceError, Target};
use polylift::ir::Function;
use polylift::{Options, Stage};

use crate::random_c::{Input, PRELUDE};
use validator::validate;

/// The device that most tests share, or `None` after a note that the caller skips its runs.
fn device() -> Option<Device> {
    static DEVICE: LazyLock<Result<Device, DeviceError>> = LazyLock::new(Device::open);
    let wide_types = gpu::wgpu::Features::SHADER_F64 | gpu::wgpu::Features::SHADER_INT64;
    let lack = match &*DEVICE {
        Ok(device) if device.wgpu_device().features().contains(wide_types) => {
            return Some(device.clone());
        }
        Ok(_) => "the device has no 64-bit types".into(),
        Err(error) => error.to_string(),
    };
    assert!(std::env::var("POLYLIFT_REQUIRE_GPU").as_deref() != Ok("1"), "{lack}");
    // Unlike `eprintln!`, this is shown when the test passes.
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    let _ = writeln!(std::io::stderr(), "{test}: skipped the runs on a device: {lack}");
    None
}

fn parse(source: &str) -> Function {
    c::parse(&format!("{PRELUDE}{source}"), Some("f")).unwrap_or_else(|e| panic!("{e}\n{source}"))
}

/// A kernel that never falls back. Without a device, the shaders are only validated.
///
/// With one, wgpu puts each through the same validator.
fn compile(
    function: &Function,
    options: &Options,
    device: Option<&Device>,
) -> Result<Option<gpu::Kernel>, polylift::Error> {
    let Some(device) = device else {
        validate(&polylift::emit(function, options, Stage::Wgsl)?);
        return Ok(None);
    };
    gpu::compile(function, options, &Target::new(device.clone()).fallback(false)).map(Some)
}

/// Runs the kernel on a copy of `input`, and compares all that it leaves with the interpreter's.
fn compare(function: &Function, kernel: &gpu::Kernel, input: &Input) -> Result<(), String> {
    let expected = input.run(|arguments| function.interpret(arguments));
    input.run(|arguments| Ok(kernel.call(arguments)?.outcome().clone())).agrees_with(&expected)
}
