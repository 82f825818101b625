//! `--gpu`: the tuned mapping beside the plain one and the CPU, with transfers apart.

use std::process::ExitCode;
use std::time::Instant;

use polylift::frontend::c;
use polylift::gpu::{self, Mapping, Target, wgpu};
use polylift::ir::{Buffer, CallError};
use polylift::{Options, ir::Argument};

use crate::catalog::{self, Source};
use crate::table::{figure, geometric_mean};
use crate::{Arguments, timing};

/// The kernels in which one sweep uses an element many times over, which staging is for.
const WITH_REUSE: &str = "2mm 3mm cholesky correlation covariance doitgen gemm lu ludcmp symm \
    syr2k syrk trmm attention conv2d dense-relu distances fir int8-matmul min-plus n-body product";

/// One kernel at one size.
struct Trial<'a> {
    source: &'a Source,
    inputs: Vec<Buffer>,
    runs: u32,
}

/// In seconds. A time is missing where the device did not run the kernel.
struct Row {
    name: String,
    tuned: Option<OnDevice>,
    plain: Option<OnDevice>,
    cpu: f64,
}

#[derive(Clone, Copy)]
struct OnDevice {
    seconds: f64,
    transfers: f64,
    parallel_share: f64,
}

impl Trial<'_> {
    /// The least of the seconds that `call` reports, and the arrays that it leaves.
    fn fastest(
        &self,
        mut call: impl FnMut(Vec<Argument>) -> Result<f64, CallError>,
    ) -> Result<(f64, Vec<Buffer>), CallError> {
        let mut buffers = self.inputs.clone();
        let mut run = || {
            buffers.clone_from(&self.inputs);
            call(self.source.arguments(&mut buffers))
        };
        // A driver may finish compiling in the first call.
        run()?;
        Ok((timing::fastest(self.runs, run)?, buffers))
    }

    /// `Ok(None)` follows a note on why the device did not run it.
    fn on_device(
        &self,
        kernel: Result<gpu::Kernel, polylift::Error>,
        expected: &[Buffer],
    ) -> Result<Option<OnDevice>, String> {
        let refused = |reason: String| {
            eprintln!("{}: {reason}", self.source.name);
            Ok(None)
        };
        let kernel = match kernel {
            Ok(kernel) => kernel,
            Err(error) => return refused(error.to_string()),
        };
        let (mut transfers, mut share) = (f64::INFINITY, None);
        let result = self.fastest(|arguments| {
            let run = kernel.call(arguments)?;
            transfers = transfers.min(run.transfer_time().as_secs_f64());
            share = share.or_else(|| run.parallel_share());
            Ok(run.time().as_secs_f64())
        });
        let (seconds, results) = match result {
            Err(error @ CallError::NotOnDevice { .. }) => return refused(error.to_string()),
            result => result.map_err(|error| error.to_string())?,
        };
        self.source.compare(&results, expected, false)?;
        Ok(Some(OnDevice { seconds, transfers, parallel_share: share.unwrap_or(0.0) }))
    }
}

impl Row {
    fn new(
        source: &Source,
        arguments: &Arguments,
        options: &Options,
        target: &Target,
    ) -> Result<Row, String> {
        let sizes = source.sizes(&arguments.size);
        let options = sizes.iter().fold(options.clone(), |o, (name, &size)| o.estimate(name, size));
        let trial = Trial { source, inputs: source.inputs(&sizes), runs: arguments.runs };
        let function = c::parse(&source.text, None).map_err(|error| error.to_string())?;
        let kernel = polylift::compile(&function, &options).map_err(|error| error.to_string())?;
        let on_cpu = trial.fastest(|arguments| {
            let start = Instant::now();
            kernel.call(arguments).map(|_| start.elapsed().as_secs_f64())
        });
        let (cpu, expected) = on_cpu.map_err(|error| error.to_string())?;
        let [tuned, plain] = [Mapping::Tuned, Mapping::Plain].map(|mapping| {
            let kernel = gpu::compile(&function, &options.clone().gpu_mapping(mapping), target);
            trial.on_device(kernel, &expected).map_err(|cause| format!("{mapping:?}: {cause}"))
        });
        Ok(Row { name: source.name.clone(), tuned: tuned?, plain: plain?, cpu })
    }

    fn over_plain(&self) -> Option<f64> {
        Some(self.plain?.seconds / self.tuned?.seconds)
    }

    fn over_cpu(&self) -> Option<f64> {
        Some(self.cpu / self.tuned?.seconds)
    }

    fn print(&self) {
        let times = [
            self.tuned.map(|tuned| tuned.seconds),
            self.tuned.map(|tuned| tuned.transfers),
            self.plain.map(|plain| plain.seconds),
            Some(self.cpu),
        ];
        let [tuned, transfers, plain, cpu] = times.map(|seconds| cell(seconds.map(|s| 1e3 * s)));
        let [over_plain, over_cpu] = [self.over_plain(), self.over_cpu()].map(cell);
        let share = self.tuned.map_or(String::new(), |t| format!("{:.2}", t.parallel_share));
        print_line(&self.name, [&tuned, &transfers, &plain, &cpu, &over_plain, &over_cpu, &share]);
    }
}

fn cell(value: Option<f64>) -> String {
    value.map_or(String::new(), figure)
}

fn print_line(first: &str, cells: [&str; 7]) {
    println!("| {first:16} |{}", cells.map(|cell| format!(" {cell:>9} |")).concat());
}

fn print_means<'a>(label: &str, rows: impl Iterator<Item = &'a Row> + Clone) {
    let mean = |get| cell(geometric_mean(rows.clone().filter_map(get)));
    let [over_plain, over_cpu] = [Row::over_plain, Row::over_cpu].map(mean);
    print_line(label, ["", "", "", "", &over_plain, &over_cpu, ""]);
}

pub fn main(mut sets: Vec<Vec<Source>>, arguments: &Arguments, options: &Options) -> ExitCode {
    let target = Target::open().fallback(false);
    let adapter = match target.device() {
        Ok(device) => device.wgpu_device().adapter_info(),
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    };
    println!("On {} ({} {}).", adapter.name, adapter.driver, adapter.driver_info);
    if adapter.device_type == wgpu::DeviceType::Cpu {
        println!("This device is software on the CPU: its times say nothing about any GPU.");
    }
    if arguments.kernels.is_empty() && arguments.folder.is_none() {
        sets.push(catalog::load_set("gpu"));
    }
    let mut status = ExitCode::SUCCESS;
    for set in sets.iter().filter(|set| !set.is_empty()) {
        let Arguments { size, float, .. } = arguments;
        println!("\n{}, {size} size, {float}. Times are in milliseconds.\n", set[0].set);
        print_line(
            "kernel",
            ["tuned", "transfers", "plain", "CPU", "× plain", "× CPU", "parallel"],
        );
        print_line(&"-".repeat(16), ["--------:"; 7]);
        let mut rows = Vec::new();
        for source in set {
            match Row::new(source, arguments, options, &target) {
                Ok(row) => {
                    row.print();
                    rows.push(row);
                }
                Err(cause) => {
                    eprintln!("{}: polylift failed: {cause}", source.name);
                    status = ExitCode::FAILURE;
                }
            }
        }
        print_means("geometric mean", rows.iter());
        let has_reuse = |row: &&Row| WITH_REUSE.split(' ').any(|name| name == row.name);
        print_means("those with reuse", rows.iter().filter(has_reuse));
        if let ("gpu", Some(Row { tuned: Some(tuned), .. })) = (set[0].set.as_str(), rows.first()) {
            let operations = 2.0 * (set[0].sizes(size)["n"] as f64).powi(3);
            println!("\nThe product runs at {} GFLOP/s.", figure(operations / tuned.seconds / 1e9));
        }
    }
    status
}
