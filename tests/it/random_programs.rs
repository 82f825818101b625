//! Random C functions: optimised code against the interpreter. `examples/differential.rs` runs more.

use polylift::Options;
use polylift::frontend::c::parse;
use polylift::ir::FloatMode;

use crate::random_c::{PRELUDE, check, generate};

#[test]
fn optimised_code_equals_the_interpreter_at_every_vector_width() {
    let (seeds, mut transformed) = (0..48, 0);
    for seed in seeds.clone() {
        let program = generate(seed);
        let function =
            parse(&format!("{PRELUDE}{}", program.source), Some(&format!("f{seed}"))).unwrap();
        let inputs = program.inputs.iter().chain(&program.short_input);
        let expected: Vec<_> = inputs
            .map(|input| (input, input.run(|arguments| function.interpret(arguments))))
            .collect();
        let float = if program.uses_floats { FloatMode::Strict } else { FloatMode::Relaxed };
        let bits = [512, 256, 128, 0][seed as usize % 4];
        let options =
            Options::new().float(float).max_vector_bits(bits).threads(1 + seed as usize % 3);
        match check(&function, &options, &expected) {
            Ok(ran) => transformed += u64::from(ran),
            Err(difference) => panic!("seed {seed}: {difference}\n{}", program.source),
        }
    }
    assert!(3 * transformed > seeds.end, "only {transformed} were transformed");
}
