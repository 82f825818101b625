//! Calls functions from a C program that gcc builds, each in a process of its own.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::process::Command;

use polylift::FloatMode;
use polylift::ir::{Buffer, Type};
use tempfile::TempDir;

use crate::random_c::c_type;
use crate::random_c::compare::{Input, Passed, Run};

/// Without built-ins gcc calls the maths library, where it would fold to a better rounded value.
const FLAGS: &str = "-O0 -ffp-contract=off -fsigned-char -fno-builtin -w -fopenmp -lm -o batch";

pub struct Callee {
    pub name: String,
    pub returns: Option<Type>,
    /// Each input with its right result.
    pub calls: Vec<(Input, Run)>,
    pub float: FloatMode,
}

/// One program, whose argument says which function to call.
pub struct Batch {
    folder: TempDir,
    files: Vec<String>,
    /// The cases of a `switch`, one for each callee.
    cases: String,
    callees: Vec<Callee>,
}

impl Batch {
    pub fn new() -> std::io::Result<Batch> {
        let folder = tempfile::tempdir()?;
        Ok(Batch { folder, files: Vec::new(), cases: String::new(), callees: Vec::new() })
    }

    /// A C file or an object.
    pub fn add_file(&mut self, name: &str, contents: impl AsRef<[u8]>) -> std::io::Result<()> {
        self.files.push(name.into());
        fs::write(self.folder.path().join(name), contents)
    }

    /// Gives the number by which to `judge` it.
    pub fn add_callee(&mut self, callee: Callee) -> Result<usize, Box<dyn Error>> {
        let (number, mut data) = (self.callees.len(), Vec::new());
        writeln!(self.cases, "case {number}:")?;
        for (input, _) in &callee.calls {
            self.cases += &call_in_c(&callee, input, &mut data)?;
        }
        self.cases += "break;\n";
        fs::write(self.folder.path().join(format!("{number}.data")), data)?;
        self.callees.push(callee);
        Ok(number)
    }

    pub fn link(&mut self) -> Result<(), Box<dyn Error>> {
        let cases = std::mem::take(&mut self.cases);
        self.add_file("main.c", include_str!("main.c").replace("/* cases */", &cases))?;
        let mut gcc = Command::new("gcc");
        output(gcc.args(&self.files).args(FLAGS.split(' ')).current_dir(self.folder.path()))?;
        Ok(())
    }

    /// Makes a function's calls, and says how the first wrong one differs.
    pub fn judge(&self, number: usize) -> Result<(), String> {
        let (callee, folder) = (&self.callees[number], self.folder.path());
        let data = fs::File::open(folder.join(format!("{number}.data")));
        let mut command = Command::new(folder.join("batch"));
        command.arg(number.to_string()).stdin(data.map_err(|error| error.to_string())?);
        let written =
            output(command.env("OMP_NUM_THREADS", "5").env("OMP_WAIT_POLICY", "passive"))?;
        let mut rest = &written[..];
        let mut read_into = |buffer: &mut Buffer| {
            let bytes = buffer.as_bytes_mut().expect("it holds numbers");
            bytes.copy_from_slice(rest.split_off(..bytes.len()).expect("the program wrote all"));
        };
        for (round, (input, expected)) in callee.calls.iter().enumerate() {
            let mut after = input.clone();
            for passed in &mut after.0 {
                if let Passed::Array(buffer) | Passed::Pointers(buffer, _) = passed {
                    read_into(buffer);
                }
            }
            let result = callee.returns.and_then(|ty| {
                let mut buffer = Buffer::zeroed(ty, 1)?;
                read_into(&mut buffer);
                buffer.get(0)
            });
            let run = Run { result: Ok(result), after, optimized: false };
            let verdict = run.agrees_under(callee.float, expected);
            verdict.map_err(|difference| format!("on input {round}, {difference}"))?;
        }
        Ok(())
    }
}

/// A block that reads `input`, whose bytes are added to `data`, makes the call and writes what it left.
fn call_in_c(
    callee: &Callee,
    input: &Input,
    data: &mut Vec<u8>,
) -> Result<String, std::fmt::Error> {
    let (mut before, mut after) = (String::new(), String::new());
    let (mut types, mut arguments) = (Vec::new(), Vec::new());
    for (position, passed) in input.0.iter().enumerate() {
        let mut get = |ty: Type, bytes: &[u8]| {
            data.extend(bytes);
            write!(before, "{} *v{position} = get({}); ", c_type(ty), bytes.len())
        };
        if let Passed::Array(buffer) | Passed::Pointers(buffer, _) = passed {
            get(buffer.ty(), buffer.as_bytes())?;
            write!(after, "put(v{position}, {}); ", buffer.as_bytes().len())?;
        }
        let (ty, argument) = match passed {
            Passed::Scalar(value) => {
                let mut buffer = Buffer::zeroed(value.ty(), 1).expect("one number fits");
                buffer.set(0, *value);
                get(value.ty(), buffer.as_bytes())?;
                (c_type(value.ty()), format!("*v{position}"))
            }
            Passed::Array(_) => ("void *", format!("v{position}")),
            Passed::Pointers(_, starts) => {
                let each = starts.iter().map(|start| format!("v{position} + {start}, "));
                ("void *", format!("(void *[]){{{}0}}", String::from_iter(each)))
            }
            Passed::Alias { position, offset } => ("void *", format!("v{position} + {offset}")),
        };
        types.push(ty);
        arguments.push(argument);
    }
    let (name, returns) = (&callee.name, callee.returns.map_or("void", c_type));
    write!(before, "{returns} {name}({}); ", types.join(", "))?;
    if callee.returns.is_some() {
        write!(before, "{returns} result = ")?;
        after += "put(&result, sizeof result); ";
    }
    Ok(format!("{{ {before}{name}({}); {after}calls++; }}\n", arguments.join(", ")))
}

fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => {
            Err(format!("ends with {}: {}", output.status, String::from_utf8_lossy(&output.stderr)))
        }
    }
}
