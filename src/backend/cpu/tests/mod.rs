//! Compiled code against the interpreter.

mod aarch64;
mod calls;
mod generator;
#[cfg(unix)]
mod linked;
mod random;
#[cfg(target_arch = "x86_64")]
mod tiles;

use std::io::Write;
use std::sync::Once;

use super::{Code, compile, host_machine};
use crate::ir::{Argument, Buffer, Function, Value, verify};

/// The sign and payload of a NaN depend on the order of operands, which is free.
fn same(a: Value, b: Value) -> bool {
    a == b || [a, b].iter().all(|v| v.as_float().is_some_and(f64::is_nan))
}

/// Runs a function that takes `scalars`, then `arrays`, both ways and compares everything.
fn agrees(
    function: &Function,
    code: &Code,
    scalars: &[Value],
    arrays: &[Buffer],
) -> Result<(), String> {
    let (mut expected, mut actual) = (arrays.to_vec(), arrays.to_vec());
    fn arguments<'a>(scalars: &[Value], arrays: &'a mut [Buffer]) -> Vec<Argument<'a>> {
        let scalars = scalars.iter().map(|&value| value.into());
        scalars.chain(arrays.iter_mut().map(Argument::from)).collect()
    }
    let wanted = function.interpret(arguments(scalars, &mut expected));
    let got = code.call(arguments(scalars, &mut actual));
    if got != wanted {
        return Err(format!("gave {got:?}, not {wanted:?}"));
    }
    for (array, (expected, actual)) in expected.iter().zip(&actual).enumerate() {
        if expected == actual {
            continue;
        }
        let mut pairs = expected.values().zip(actual.values()).enumerate();
        if let Some((at, (wanted, got))) = pairs.find(|&(_, (a, b))| !same(a, b)) {
            return Err(format!("element {at} of array {array} is {got}, not {wanted}"));
        }
    }
    Ok(())
}

/// The widths of vector that the host has, after a note of any that it lacks.
fn widths() -> impl Iterator<Item = u16> {
    static NOTE: Once = Once::new();
    let widest = host_machine(u16::MAX, 1).vector_bits;
    if widest < 512 {
        // Unlike `eprintln!`, this is shown when the test passes.
        let note = format!("skipped the runs of vectors above this processor's {widest} bits");
        NOTE.call_once(|| _ = writeln!(std::io::stderr(), "{note}"));
    }
    [128, 256, 512].into_iter().filter(move |&bits| bits <= widest)
}

fn compiled(function: &Function, bits: u16, threads: usize) -> Code {
    verify(function).unwrap_or_else(|error| panic!("{error}\n{function}"));
    compile(function, &host_machine(bits, threads), true).unwrap()
}
