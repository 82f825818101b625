//! A process with a limit on its time. Nothing else can end a dispatch, or outlive a lost device.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use tempfile::NamedTempFile;

pub struct Ended {
    /// The last line that it finished.
    pub line: String,
    pub was_stopped: bool,
    /// What it said, if it failed by itself.
    pub failure: Option<String>,
}

pub fn run(command: &mut Command, limit: Duration) -> io::Result<Ended> {
    let (output, errors, start) = (NamedTempFile::new()?, NamedTempFile::new()?, Instant::now());
    let mut child = command.stdout(output.reopen()?).stderr(errors.reopen()?).spawn()?;
    while child.try_wait()?.is_none() && start.elapsed() < limit {
        thread::sleep(Duration::from_millis(10));
    }
    let was_stopped = child.try_wait()?.is_none();
    child.kill()?;
    let status = child.wait()?;
    let [output, errors] = [output, errors].map(fs::read_to_string);
    let (output, errors) = (output?, errors?);
    let said = if errors.is_empty() { status.to_string() } else { errors.trim().into() };
    Ok(Ended {
        line: output.rsplit('\n').nth(1).unwrap_or_default().into(),
        was_stopped,
        failure: (!was_stopped && !status.success()).then_some(said),
    })
}
