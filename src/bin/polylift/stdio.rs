//! The C functions that `run` supplies: `printf`, `puts` and `putchar`.

use std::io::{self, Write};

use fish_printf::Arg;
use polylift::ir::{Function, HostCall, Value};

/// Where a program's own text goes.
#[derive(Clone, Copy)]
pub enum Stream {
    Output,
    /// Standard output is taken by JSON.
    Error,
    /// The run is only there to be compared with.
    Nowhere,
}

pub fn supply(function: &mut Function, stream: Stream) {
    let write = move |bytes: &[u8]| {
        match stream {
            Stream::Output => io::stdout().write_all(bytes).ok()?,
            Stream::Error => io::stderr().write_all(bytes).ok()?,
            Stream::Nowhere => {}
        }
        Some(Value::from(bytes.len() as i32))
    };
    function.supply("printf", move |call| write(formatted(call)?.as_bytes()));
    function.supply("puts", move |call| write((string(call, 0)? + "\n").as_bytes()));
    function.supply("putchar", move |call| {
        write(&[call.scalar(0)?.as_integer()? as u8]).and(call.scalar(0))
    });
}

fn string(call: &HostCall, position: usize) -> Option<String> {
    let bytes = (0..call.length(position)?)
        .map_while(|index| Some(call.get(position, index)?.as_integer()? as u8));
    Some(String::from_utf8_lossy(&Vec::from_iter(bytes.take_while(|byte| *byte != 0))).into())
}

fn formatted(call: &HostCall) -> Option<String> {
    let argument = |position| {
        let Some(value) = call.scalar(position) else {
            return string(call, position).map(Arg::String);
        };
        Some(match value.as_integer() {
            Some(number) if value.ty().is_signed() => {
                Arg::SInt(number as i64, 8 * value.ty().bytes() as u8)
            }
            Some(number) => Arg::UInt(number as u64),
            None => Arg::Float(value.as_float()?),
        })
    };
    let mut text = String::new();
    fish_printf::printf_c_locale(
        &mut text,
        string(call, 0)?.as_str(),
        &mut Vec::from_iter((1..).map_while(argument)),
    )
    .ok()?;
    Some(text)
}
