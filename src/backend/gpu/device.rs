//! A device and its queue, with wgpu's errors as values.

use std::sync::mpsc;

use wgpu::BufferUsages;

use crate::ir::{self, CallError};

/// How every buffer that holds an array is used.
pub(super) const ARRAY_USAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// Counts to a number past the 65,535 turns after which some drivers silently end all loops.
const PROBE: &str = "
    @group(0) @binding(0) var<storage, read_write> words: array<u32, 2>;
    @compute @workgroup_size(1)
    fn probe() {
        var state = words[1];
        var turns = 0u;
        for (; turns < words[0]; turns++) { state = state * state + turns; }
        words = array(turns, state);
    }";
const PROBE_TURNS: u32 = 70_000;

/// Why a device could not be opened, or could not do what it was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DeviceError(pub(super) String);

impl From<DeviceError> for CallError {
    fn from(error: DeviceError) -> CallError {
        CallError::DeviceFailed { problem: error.0 }
    }
}

fn lost(cause: impl std::fmt::Display) -> DeviceError {
    DeviceError(format!("the device is lost: {cause}"))
}

/// A GPU, or a driver that stands in for one. Clones share it.
#[derive(Clone, Debug)]
pub struct Device {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) cuts_loops_short: bool,
}

/// A buffer that the host can map, into which some bytes are being copied.
pub(super) struct Download {
    staging: wgpu::Buffer,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Device {
    /// Opens the machine's fastest adapter, with all that it offers in limits and 64-bit types.
    ///
    /// wgpu's variables `WGPU_BACKEND` and `WGPU_POWER_PREF` steer the choice.
    pub fn open() -> Result<Device, DeviceError> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let wanted = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))
            .map_err(|_| DeviceError("no GPU adapter was found".into()))?;
        let wide_types = wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("polylift"),
            required_features: adapter.features() & wide_types,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| DeviceError(format!("the GPU could not be opened: {error}")))?;
        Device::from_wgpu(device, queue)
    }

    /// Uses an application's device, within the features and limits that it was opened with.
    ///
    /// Its handlers for errors and for its loss stay as they are. One short shader runs on it now,
    /// to see how the driver treats long loops.
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Result<Device, DeviceError> {
        let device = Device { device, queue, cuts_loops_short: false };
        let turns = device.guard(|| device.probe())?;
        Ok(Device { cuts_loops_short: turns != PROBE_TURNS, ..device })
    }

    /// The device, for an application's own work and for its `adapter_info`.
    pub fn wgpu_device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The queue to which calls submit.
    pub fn wgpu_queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// What the mapping may count on.
    pub(crate) fn target(&self, mapping: ir::device::Mapping) -> ir::device::Target {
        let limits = self.device.limits();
        let side = limits.max_compute_workgroup_size_x.min(limits.max_compute_workgroup_size_y);
        ir::device::Target {
            mapping,
            workgroup_bytes: limits.max_compute_workgroup_storage_size,
            invocations: limits.max_compute_invocations_per_workgroup.min(side),
        }
    }

    fn probe(&self) -> Result<u32, DeviceError> {
        let source = wgpu::ShaderSource::Wgsl(PROBE.into());
        let module =
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let pipeline = self.pipeline(&module, "probe", None);
        let words = self.allocate(8, ARRAY_USAGE);
        self.write(&words, 0, &PROBE_TURNS.to_le_bytes());
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: words.as_entire_binding() }],
        });
        let mut encoder = self.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        let turns = Download::new(&mut encoder, self.staging(4), &words, 0);
        self.finish(encoder)?;
        Ok(bytemuck::pod_read_unaligned(&turns.bytes()?))
    }

    /// Runs `work`, and turns the errors that wgpu would panic on into its result.
    pub(super) fn guard<T>(
        &self,
        work: impl FnOnce() -> Result<T, DeviceError>,
    ) -> Result<T, DeviceError> {
        use wgpu::ErrorFilter::*;
        let scopes = [Validation, Internal, OutOfMemory].map(|f| self.device.push_error_scope(f));
        let result = work();
        // A failed allocation makes later steps invalid too, so it is looked at first.
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        match errors.first() {
            None => result,
            Some(wgpu::Error::OutOfMemory { .. }) => {
                Err(DeviceError("the device is out of memory".into()))
            }
            Some(error) => {
                let text = error.to_string();
                Err(DeviceError(text.split_whitespace().collect::<Vec<_>>().join(" ")))
            }
        }
    }

    pub(super) fn pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry_point: &str,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout,
            module,
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                // Kernels use only what they have staged.
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }

    pub(super) fn allocate(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// A buffer through which `size` bytes can reach the host.
    pub(super) fn staging(&self, size: u64) -> wgpu::Buffer {
        self.allocate(size.next_multiple_of(4), BufferUsages::MAP_READ | BufferUsages::COPY_DST)
    }

    /// Queues a write of `bytes`, and of zeros up to the next whole word.
    pub(super) fn write(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
        self.queue.write_buffer(buffer, offset, words);
        if !rest.is_empty() {
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            self.queue.write_buffer(buffer, offset + words.len() as u64, &last);
        }
    }

    pub(super) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Submits the commands, and waits for them.
    pub(super) fn finish(&self, encoder: wgpu::CommandEncoder) -> Result<(), DeviceError> {
        self.queue.submit([encoder.finish()]);
        self.wait()
    }

    pub(super) fn wait(&self) -> Result<(), DeviceError> {
        // `wgpu::Device::poll` panics when the device is lost; the layer below it does not.
        match self.device.as_core() {
            Some(core) => core.poll(wgpu::wgt::PollType::wait_indefinitely()).map_err(lost),
            None => self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(lost),
        }?;
        Ok(())
    }
}

impl Download {
    /// Has `encoder` fill `staging` from `source`.
    pub fn new(
        encoder: &mut wgpu::CommandEncoder,
        staging: wgpu::Buffer,
        source: &wgpu::Buffer,
        offset: u64,
    ) -> Download {
        encoder.copy_buffer_to_buffer(source, offset, &staging, 0, staging.size());
        let (sender, mapped) = mpsc::channel();
        let tell = move |result| _ = sender.send(result);
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., tell);
        Download { staging, mapped }
    }

    /// The bytes, once the device has finished the encoder's commands.
    pub fn bytes(&self) -> Result<wgpu::BufferView, DeviceError> {
        self.mapped.recv().map_err(lost)?.map_err(lost)?;
        self.staging.get_mapped_range(..).map_err(lost)
    }
}
