//! `--gpu`: the tuned mapping beside the plain one and the CPU, with transfers apart.

mod model;
mod process;
mod trial;

use std::env;
use std::error::Error;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use polylift::Options;
use polylift::gpu::{Device, wgpu};

use crate::Arguments;
use crate::catalog::{self, Source};
use crate::table::{figure, geometric_mean};
use trial::Times;

/// The kernels in which one sweep uses an element many times over, which staging is for.
const WITH_REUSE: &str = "2mm 3mm cholesky correlation covariance doitgen gemm lu ludcmp symm \
    syr2k syrk trmm attention conv2d dense-relu distances fir int8-matmul min-plus n-body product";

/// A kernel may take so many times its even share of the time that is left, and at most half of it.
const SHARES: u32 = 10;

struct Row<'a> {
    source: &'a Source,
    times: Times,
    failure: Option<String>,
}

impl Row<'_> {
    /// Runs kernel number `index` of this command line.
    fn measure(source: &Source, index: usize, limit: Duration) -> std::io::Result<Row<'_>> {
        let mut own = Command::new(env::current_exe()?);
        own.arg(format!("--gpu-trial={index}")).args(env::args_os().skip(1));
        let ended = process::run(&mut own, limit)?;
        let mut times: Times = serde_json::from_str(&ended.line).unwrap_or_default();
        if ended.was_stopped {
            times.reason = Some(format!("stopped after {:.1} s", limit.as_secs_f64()));
        }
        Ok(Row { source, times, failure: ended.failure })
    }

    fn over_plain(&self) -> Option<f64> {
        Some(self.times.plain? / self.times.tuned?)
    }

    fn over_cpu(&self) -> Option<f64> {
        Some(self.times.cpu? / self.times.tuned?)
    }

    fn print(&self) {
        let Times { tuned, transfers, plain, cpu, parallel_share, .. } = self.times;
        let [tuned, transfers, plain, cpu] =
            [tuned, transfers, plain, cpu].map(|seconds| cell(seconds.map(|s| 1e3 * s)));
        let [over_plain, over_cpu] = [self.over_plain(), self.over_cpu()].map(cell);
        let share = parallel_share.map_or(String::new(), |share| format!("{share:.2}"));
        print_line(
            &self.source.name,
            [&tuned, &transfers, &plain, &cpu, &over_plain, &over_cpu, &share],
        );
    }
}

fn cell(value: Option<f64>) -> String {
    value.map_or(String::new(), figure)
}

fn print_line(first: &str, cells: [&str; 7]) {
    println!("| {first:24} |{}", cells.map(|cell| format!(" {cell:>9} |")).concat());
}

fn print_means<'a>(label: &str, rows: impl Iterator<Item = &'a Row<'a>> + Clone) {
    let mean = |get| geometric_mean(rows.clone().filter_map(get));
    let means = [Row::over_plain, Row::over_cpu].map(mean);
    if means != [None; 2] {
        let [over_plain, over_cpu] = means.map(cell);
        print_line(label, ["", "", "", "", &over_plain, &over_cpu, ""]);
    }
}

fn print_foot(rows: &[Row]) {
    print_means("geometric mean", rows.iter());
    let has_reuse = |row: &&Row| WITH_REUSE.split(' ').any(|name| name == row.source.name);
    print_means("those with reuse", rows.iter().filter(has_reuse));
    let on_device = rows.iter().filter(|row| row.times.tuned.is_some()).count();
    println!("\n{on_device} of {} ran on the device.", rows.len());
    for Row { source, times, failure } in rows {
        let failure = failure.as_ref().map(|cause| format!("FAILED: {cause}"));
        if let Some(note) = failure.as_ref().or(times.reason.as_ref()) {
            println!("- {}: {note}", source.name);
        }
    }
}

pub fn main(sets: Vec<Vec<Source>>, arguments: &Arguments, options: &Options) -> ExitCode {
    run(sets, arguments, options).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run(
    mut sets: Vec<Vec<Source>>,
    arguments: &Arguments,
    options: &Options,
) -> Result<ExitCode, Box<dyn Error>> {
    if arguments.kernels.is_empty() && arguments.folder.is_none() {
        sets.insert(0, catalog::load_set("gpu"));
    }
    if let Some(index) = arguments.gpu_trial {
        let source = sets.iter().flatten().nth(index).ok_or("there is no such kernel")?;
        return trial::run(source, arguments, options).map(|()| ExitCode::SUCCESS);
    }
    let (start, total) = (Instant::now(), sets.iter().map(Vec::len).sum::<usize>());
    let left = || Duration::from_secs(arguments.seconds.into()).saturating_sub(start.elapsed());
    let adapter = Device::open()?.wgpu_device().adapter_info();
    println!("On {} ({} {}).", adapter.name, adapter.driver, adapter.driver_info);
    if adapter.device_type == wgpu::DeviceType::Cpu {
        println!("This device is software on the CPU: its times say nothing about any GPU.");
    }

    let (mut done, mut has_failed) = (0, false);
    for set in sets.iter().filter(|set| !set.is_empty()) {
        let Arguments { size, float, .. } = arguments;
        println!("\n{}, {size} size, {float}. Times are in milliseconds.\n", set[0].set);
        print_line(
            "kernel",
            ["tuned", "transfers", "plain", "CPU", "× plain", "× CPU", "parallel"],
        );
        print_line(&"-".repeat(24), ["--------:"; 7]);
        let mut rows = Vec::new();
        for source in set {
            let limit = (left() * SHARES / (total - done) as u32).min(left() / 2);
            let row = Row::measure(source, done, limit)?;
            row.print();
            (done, has_failed) = (done + 1, has_failed || row.failure.is_some());
            rows.push(row);
        }
        print_foot(&rows);
        if set[0].set == "gpu" {
            model::print(&rows, size, left() / SHARES);
        }
    }
    Ok(ExitCode::from(u8::from(has_failed)))
}
