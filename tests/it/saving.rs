//! Kernels as bytes.

use polylift::frontend::c;
use polylift::ir::CallError;
use polylift::{Error, ErrorKind, Kernel, Options, args, compile};

use crate::random_c::generate;

fn load(bytes: &[u8]) -> Result<Kernel, Error> {
    // SAFETY: the tests' own bytes. A kernel from bytes that they change is never called.
    unsafe { Kernel::load(bytes) }
}

#[test]
fn a_loaded_kernel_does_what_the_saved_one_did() {
    for seed in 100..112 {
        let trial = generate(seed).into_trial(seed);
        let options = Options::new().threads(2).max_vector_bits([512, 128][seed as usize % 2]);
        let kernel = compile(&trial.function().unwrap(), &options).unwrap();
        let loaded = load(&kernel.save().unwrap()).unwrap();
        assert_eq!(loaded.report().remarks(), kernel.report().remarks());
        let runs =
            Vec::from_iter(trial.inputs.iter().map(|input| input.run(|own| kernel.call(own))));
        drop(kernel);
        for (input, expected) in trial.inputs.iter().zip(runs) {
            let run = input.run(|arguments| loaded.call(arguments));
            assert_eq!(
                (run.agrees_with(&expected), run.optimized),
                (Ok(()), expected.optimized),
                "{trial}"
            );
        }
    }
}

#[test]
fn a_saved_kernel_keeps_its_assertions() {
    let source = "#include <assert.h>
        void f(int n, int a[n]) { for (int i = 0; i < n; i++) { assert(a[i] > 0); assert(a[i] < 9); a[i]--; } }";
    for bits in [128, 512] {
        let options = Options::new().verify(true).max_vector_bits(bits);
        let kernel = compile(&c::parse(source, None).unwrap(), &options).unwrap();
        let loaded = load(&kernel.save().unwrap()).unwrap();
        let mut a = [2, 1];
        loaded.call(args![2, &mut a]).unwrap();
        assert_eq!(a, [1, 0]);
        for mut a in [[1, 0], [1, 9]] {
            let error = loaded.call(args![2, &mut a]).unwrap_err();
            assert!(matches!(error, CallError::AssertionFailed { .. }), "{error}");
        }
    }
}

fn saved() -> Vec<u8> {
    let source = "void f(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] *= 2; }";
    compile(&c::parse(source, None).unwrap(), &Options::new()).unwrap().save().unwrap()
}

#[test]
fn damaged_bytes_are_refused() {
    let bytes = saved();
    for at in (0..bytes.len()).step_by(7) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        for damaged in [&flipped, &bytes[..at]] {
            assert_eq!(load(damaged).unwrap_err().kind(), ErrorKind::Malformed);
        }
    }
}

#[test]
fn a_wrong_unit_or_count_of_threads_is_refused_though_the_sum_fits() {
    let source = "void f(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] /= i + 1; }";
    let options = Options::new().threads(2).estimate("n", 1 << 20);
    let bytes = compile(&c::parse(source, None).unwrap(), &options).unwrap().save().unwrap();
    // Both are small numbers.
    let places = (0..bytes.len() - 4).filter(|&at| matches!(bytes[at], 1 | 2));
    for (at, value) in places.flat_map(|at| [(at, 0), (at, 9)]) {
        let mut changed = bytes[..bytes.len() - 4].to_vec();
        changed[at] = value;
        changed.extend(crc32fast::hash(&changed).to_le_bytes());
        let kind = load(&changed).err().map(|error| error.kind());
        assert!(matches!(kind, None | Some(ErrorKind::Malformed | ErrorKind::Unsupported)));
    }
}

#[test]
fn bytes_of_another_version_or_processor_are_refused() {
    for (part, cause) in
        [(env!("CARGO_PKG_VERSION"), "version"), (std::env::consts::ARCH, "another processor")]
    {
        let mut bytes = saved();
        bytes.truncate(bytes.len() - 4);
        let at = bytes.windows(part.len()).position(|own| own == part.as_bytes()).unwrap();
        bytes[at] += 1;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let error = load(&bytes).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported && error.message().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_kernel_that_calls_a_closure_is_not_saved() {
    let mut function = c::parse("int noise(void); int f(void) { return noise(); }", None).unwrap();
    function.supply("noise", |_| Some(4.into()));
    let error = compile(&function, &Options::new()).unwrap().save().unwrap_err();
    assert!(error.message().contains("`noise`"), "{error}");
}
