//! The benchmark's everyday loops, optimised for their large sizes, against the interpreter.

use polylift::frontend::c;
use polylift::{FloatMode, Options};

use crate::polybench::catalog;

/// The kernels take turns with the widths of vectors and the float modes.
fn equal_the_interpreter(set: &str) {
    for (turn, source) in catalog::load_set(set).into_iter().enumerate() {
        let function = c::parse(&source.text, None).unwrap();
        let inputs = source.inputs(&source.sizes("mini"));
        let (mut expected, mut found) = (inputs.clone(), inputs);
        function.interpret(source.arguments(&mut expected)).expect(&source.name);

        let float = [FloatMode::Strict, FloatMode::Relaxed][turn % 2];
        let options = Options::new()
            .verify(true)
            .threads(2)
            .float(float)
            .max_vector_bits([512, 256, 128][turn % 3]);
        let options = source
            .estimates(&source.sizes("large"))
            .fold(options, |options, (name, size)| options.estimate(name, size));
        let kernel = polylift::compile(&function, &options).expect(&source.name);
        kernel.call(source.arguments(&mut found)).expect(&source.name);
        assert_eq!(
            source.compare(&found, &expected, float == FloatMode::Strict),
            Ok(()),
            "{}",
            source.name
        );
    }
}

#[test]
fn everyday() {
    equal_the_interpreter("everyday");
}

#[test]
fn patterns() {
    equal_the_interpreter("patterns");
}

#[test]
fn fields() {
    equal_the_interpreter("fields");
}

#[test]
fn second_fields() {
    equal_the_interpreter("fields-2");
}

#[test]
fn third_fields() {
    equal_the_interpreter("fields-3");
}

#[test]
fn fourth_fields() {
    equal_the_interpreter("fields-4");
}

#[test]
fn later_fields() {
    ["fields-5", "fields-6", "fields-7", "fields-8"].into_iter().for_each(equal_the_interpreter);
}
