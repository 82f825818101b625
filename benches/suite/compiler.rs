//! Building a kernel with a C compiler, and running what it built.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use polylift::ir::Buffer;

use crate::cache::Cache;
use crate::catalog::{Parameter, Source, bytes};
use crate::timing::{self, Timing};

pub const HARNESS: &str = include_str!("harness.c");

/// The harness's status when a run passes its limit.
const STOPPED: i32 = 3;

/// A C compiler that is installed, with its flags.
pub struct Compiler {
    pub name: &'static str,
    /// The program, then its flags.
    command: String,
    version: String,
    /// Processor seconds that one compile may take.
    limit: u32,
}

/// What a compiler made of a kernel.
#[derive(serde::Serialize, serde::Deserialize)]
pub enum Build {
    /// With the processor seconds that the kernel took to compile.
    Done(f64),
    /// Stopped after this many processor seconds.
    Stopped(f64),
    Failed,
}

impl Compiler {
    /// Finds the program, if it is installed and takes these flags.
    pub fn find(name: &'static str, command: String, limit: u32) -> Option<Compiler> {
        let mut words = command.split(' ');
        let mut probe = Command::new(words.next()?);
        probe.args(words).args(["-v", "-fsyntax-only", "-xc", "-"]);
        let output = probe.stdin(Stdio::null()).output().ok()?;
        let log = String::from_utf8_lossy(&output.stderr);
        let version = log.lines().find(|line| line.contains(" version "))?;
        output.status.success().then(|| Compiler {
            name,
            version: version.trim().into(),
            command,
            limit,
        })
    }

    /// All that a build of `text` depends on.
    pub fn key<'a>(&'a self, text: &'a str) -> impl std::hash::Hash + 'a {
        (&self.command, &self.version, text)
    }

    fn object(&self, cache: &Cache, name: &str, text: &str) -> PathBuf {
        cache.path(name, self.key(text), "o")
    }

    /// How an earlier build of `text` went.
    pub fn built(&self, cache: &Cache, name: &str, text: &str) -> Option<Build> {
        cache.load(&self.object(cache, name, text).with_extension("json"))
    }

    pub fn build(&self, cache: &Cache, name: &str, text: &str) -> Build {
        if let Some(build) = self.built(cache, name, text) {
            return build;
        }
        crate::progress(format_args!("{name}: building with {}", self.name));
        let object = self.object(cache, name, text);
        let file = object.with_extension("c");
        cache.write(&file, text.as_bytes());
        let script = format!(
            "ulimit -c 0; ulimit -t {}; exec {} -c \"$0\" -o \"$1\"",
            self.limit, self.command
        );
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(script).args([&file, &object]);
        let before = children_seconds();
        let status = shell.stderr(Stdio::null()).status();
        let seconds = children_seconds() - before;
        let build = match status {
            Ok(status) if status.success() => Build::Done(seconds),
            _ if seconds > 0.9 * f64::from(self.limit) => Build::Stopped(seconds),
            _ => return Build::Failed,
        };
        cache.store(&object.with_extension("json"), build)
    }

    /// Builds the kernel with `restrict` arrays, and links it with the harness.
    pub fn executable(&self, cache: &Cache, source: &Source) -> Result<PathBuf, Timing> {
        let text = with_restrict(source);
        match self.build(cache, &source.name, &text) {
            Build::Done(_) => {}
            Build::Stopped(_) => return Err(Timing::Failed("timeout".into())),
            Build::Failed => return Err(Timing::Failed("error".into())),
        }
        let executable = cache.path(&source.name, (self.key(&text), HARNESS), "exe");
        if !executable.exists() {
            let main = executable.with_extension("c");
            cache.write(&main, format!("{HARNESS}{}", caller(source)).as_bytes());
            let unfinished = executable.with_extension("tmp");
            let mut link = Command::new(self.command.split(' ').next().unwrap());
            link.args([main, self.object(cache, &source.name, &text)]);
            link.args(["-lm", "-pthread", "-o"]).arg(&unfinished);
            if self.command.contains("-polly-parallel") {
                link.arg("-lgomp");
            }
            if !link.status().is_ok_and(|status| status.success()) {
                return Err(Timing::Failed("error".into()));
            }
            fs::rename(unfinished, &executable).expect("a file in the cache");
        }
        Ok(executable)
    }
}

/// The processor time of the finished children, which other work on the machine does not change.
#[cfg(unix)]
fn children_seconds() -> f64 {
    // SAFETY: zero bytes are a valid `rusage`, and `getrusage` writes only to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + 1e-6 * time.tv_usec as f64;
    seconds(usage.ru_utime) + seconds(usage.ru_stime)
}

/// The harness needs POSIX, so no C peer runs here.
#[cfg(not(unix))]
fn children_seconds() -> f64 {
    0.0
}

/// The source without its comments, and with `restrict` on each array argument.
pub fn with_restrict(source: &Source) -> String {
    let restrict = |parameter: &Parameter| match &parameter.declaration {
        text if text.contains('[') => text.replacen('[', "[restrict ", 1),
        text => text.replacen('*', "*restrict ", 1),
    };
    let list: Vec<String> = source.parameters.iter().map(restrict).collect();
    let text = source.text.replace(source.signature().1, &list.join(", "));
    let code = text.lines().filter(|line| !line.starts_with("//"));
    code.flat_map(|line| [line, "\n"]).collect()
}

/// The C function through which the harness calls the kernel.
pub fn caller(source: &Source) -> String {
    let (name, list) = source.signature();
    let argument = |(position, parameter): (usize, &Parameter)| {
        let ty = parameter.declaration.split(' ').next().unwrap();
        if parameter.is_array() {
            format!("a[{position}]")
        } else {
            format!("*({ty} *)a[{position}]")
        }
    };
    let arguments: Vec<String> = source.parameters.iter().enumerate().map(argument).collect();
    let arguments = arguments.join(", ");
    format!("void {name}({list});\nvoid call_kernel(void **a) {{ {name}({arguments}); }}\n")
}

/// Runs a harness. Gives what it printed, for `decode`.
pub fn run(
    mut harness: Command,
    source: &Source,
    inputs: &[Buffer],
    threads: usize,
    limit: f64,
    most_runs: u32,
) -> Result<Vec<u8>, Timing> {
    let mut child = harness
        .args([limit, timing::ENOUGH, most_runs.into()].map(|number| number.to_string()))
        .env("OMP_NUM_THREADS", threads.to_string())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| Timing::Failed(error.to_string()))?;
    let send = |mut pipe: std::process::ChildStdin| {
        pipe.write_all(&(inputs.len() as u64).to_ne_bytes())?;
        for (parameter, input) in source.parameters.iter().zip(inputs) {
            pipe.write_all(&(bytes(input).len() as u64).to_ne_bytes())?;
            pipe.write_all(&u64::from(parameter.is_output()).to_ne_bytes())?;
            pipe.write_all(bytes(input))?;
        }
        std::io::Result::Ok(())
    };
    let sent = send(child.stdin.take().unwrap());
    let output = child.wait_with_output().expect("the harness's output");
    match output.status.code() {
        Some(0) if sent.is_ok() => Ok(output.stdout),
        Some(STOPPED) => Err(Timing::Stopped(limit)),
        _ => Err(Timing::Failed("crashed".into())),
    }
}

/// The seconds and the arguments after the call, from what a harness printed.
pub fn decode(printed: &[u8], source: &Source, inputs: &[Buffer]) -> (f64, Vec<Buffer>) {
    let (seconds, mut rest) = printed.split_first_chunk().expect("a time");
    let mut results = inputs.to_vec();
    for (parameter, result) in source.parameters.iter().zip(&mut results) {
        if parameter.is_output() {
            let to: &mut [u8] = with_element!(result.ty(), T => {
                bytemuck::cast_slice_mut(result.as_mut_slice::<T>().unwrap())
            });
            to.copy_from_slice(rest.split_off(..to.len()).expect("each output"));
        }
    }
    (f64::from_ne_bytes(*seconds), results)
}
