//! Random C functions: optimised code against the interpreter. `examples/differential.rs` runs more.

use polylift::Options;
use polylift::frontend::c::parse;
use polylift::ir::FloatMode;

use crate::random_c::{PRELUDE, compare::check, generate};

/// Checks the program for `seed`, and gives whether transformed code ran.
pub fn check_program(seed: u64) -> bool {
    let program = generate(seed);
    // Shown if the compiler panics.
    println!("{}", program.source);
    let function =
        parse(&format!("{PRELUDE}{}", program.source), Some(&format!("f{seed}"))).unwrap();
    let inputs = program.inputs.iter().chain(&program.short_input);
    let expected: Vec<_> =
        inputs.map(|input| (input, input.run(|arguments| function.interpret(arguments)))).collect();
    let float = if program.uses_floats { FloatMode::Strict } else { FloatMode::Relaxed };
    let bits = [512, 256, 128, 0][seed as usize % 4];
    let options = Options::new().float(float).max_vector_bits(bits).threads(1 + seed as usize % 3);
    check(&function, &options, &expected).unwrap_or_else(|error| panic!("seed {seed}: {error}"))
}

#[test]
fn optimised_code_equals_the_interpreter_at_every_vector_width() {
    let transformed = (0..48).filter(|&seed| check_program(seed)).count();
    assert!(transformed > 16, "only {transformed} were transformed");
}
