//! Code for aarch64, made on any host. `.ci/aarch64` runs the other tests there, in an emulator.

use super::generator::Generator;
use crate::backend::cpu::define::{Compiled, compile};
use crate::backend::cpu::{host, ssa};
use crate::ir::{Function, Machine};

fn assembly(function: &Function) -> String {
    let processor = cranelift_codegen::isa::lookup_by_name("aarch64-unknown-linux-gnu").unwrap();
    let isa = host::configure(processor, false).unwrap();
    let machine = host::within(Machine { threads: 2, ..Machine::neon() }, &*isa);
    let program = ssa::build(function, &machine).unwrap();
    let mut text = String::new();
    let mut print = |_, compiled: Compiled<'_>| match compiled {
        Compiled::Cranelift(context) => {
            text.extend(context.compiled_code().unwrap().vcode.as_deref())
        }
        Compiled::Wide(_) => panic!("a unit went to the x86 emitter"),
    };
    compile(&program, Some(&*isa), Some(&mut print)).unwrap();
    text
}

#[test]
fn random_programs_become_neon_code() {
    let mut text = String::new();
    for seed in 0..20 {
        let mut generator = Generator::new(seed, 128, true, 2);
        generator.function.body = generator.scope(3, 4);
        let region = generator.region(0, 20);
        let region = generator.at_next_line(region);
        generator.function.body.push(region);
        text += &assembly(&generator.function);
    }
    for lanes in [".16b", ".8h", ".4s", ".2d"] {
        assert!(text.contains(lanes), "no vector is arranged as {lanes}");
    }
}
