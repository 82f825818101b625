//! Random programs against the interpreter.

use fastrand::Rng;

use super::generator::{COLUMNS, Generator, ROWS, STRIDE, TYPES, edge_value};
use super::{agrees, compiled, widths};
use crate::backend::cpu::{ssa, x86};
use crate::ir::{Buffer, Function, Machine, StmtKind, Type, Value};

fn inputs() -> Vec<Buffer> {
    let mut rng = Rng::with_seed(1);
    let buffer = |&ty: &Type| {
        let mut buffer = Buffer::zeroed(ty, (ROWS * COLUMNS) as usize).unwrap();
        for at in 0..buffer.len() {
            buffer.set(at, edge_value(&mut rng, ty));
        }
        buffer
    };
    TYPES.iter().chain(&TYPES).map(buffer).collect()
}

/// The first `count` seeds, or `POLYLIFT_SEEDS` of them for a longer search.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("POLYLIFT_SEEDS").map_or(count, |text| text.parse().unwrap())
}

/// Has the allocator's checker judge the wide emitter's code, which needs no such processor.
fn allocate(function: &Function, bits: u16) {
    let program = ssa::build(function, &Machine::with_vectors(bits)).unwrap();
    for unit in program.units.iter().filter(|unit| unit.generator == ssa::Generator::X86) {
        x86::assemble(&program, unit).unwrap_or_else(|error| panic!("{error}\n{function}"));
    }
}

/// Checks `count` programs at each width. Those that the host cannot run are still allocated.
fn search(count: u64, generate: impl Fn(u64, u16) -> Function) {
    for bits in [256, 512] {
        if widths().all(|width| width != bits) {
            seeds(count).for_each(|seed| allocate(&generate(seed, bits), bits));
        }
    }
    let (scalars, arrays) = ([COLUMNS, STRIDE].map(Value::from), inputs());
    for bits in widths() {
        for seed in seeds(count) {
            let mut function = generate(seed, bits);
            let check = |f: &Function| agrees(f, &compiled(f, bits, 1), &scalars, &arrays);
            if check(&function).is_err() {
                shrink(&mut function, &|function| check(function).is_err());
                panic!("seed {seed} at {bits} bits: {:?}\n{function}", check(&function));
            }
        }
    }
}

/// Removes each statement that the failure does not need.
fn shrink(function: &mut Function, fails: &dyn Fn(&Function) -> bool) {
    let mut lines = Vec::new();
    for stmt in &function.body {
        stmt.visit(&mut |stmt| lines.push(stmt.span.line));
    }
    for line in lines {
        let mut smaller = function.clone();
        smaller.body.retain(|stmt| stmt.span.line != line);
        for stmt in &mut smaller.body {
            stmt.visit_mut(&mut |stmt| {
                // A `While` ends only thanks to its first statement.
                let kept = usize::from(matches!(stmt.kind, StmtKind::While(..)));
                for body in stmt.bodies_mut() {
                    if let Some(at) = body.iter().skip(kept).position(|s| s.span.line == line) {
                        body.remove(kept + at);
                    }
                }
            });
        }
        if smaller.body != function.body && fails(&smaller) {
            *function = smaller;
        }
    }
}

#[test]
fn single_operations_agree_with_the_interpreter() {
    search(100, |seed, bits| {
        let mut generator = Generator::new(seed, bits, false, 1);
        let region = generator.region(0, 20);
        generator.function.body = vec![generator.at_next_line(region)];
        generator.function
    });
}

#[test]
fn regular_nests_agree_with_the_interpreter() {
    search(25, |seed, bits| {
        let mut generator = Generator::new(seed, bits, false, 2);
        generator.function.body = generator.scope(3, 2);
        let region = generator.region(2, 2);
        let region = generator.at_next_line(region);
        generator.function.body.push(region);
        generator.function
    });
}

#[test]
fn traps_calls_and_jumps_agree_with_the_interpreter() {
    search(20, |seed, bits| {
        let mut generator = Generator::new(seed + u64::from(bits) * 1000, bits, true, 2);
        generator.function.body = generator.scope(3, 4);
        let copy = (seed % 3 == 0).then(|| generator.volatile_copy());
        generator.function.body.extend(copy);
        generator.function
    });
}

#[test]
fn variables_keep_their_values_across_jumps() {
    search(30, |seed, bits| {
        let mut generator = Generator::new(seed, bits, false, 2);
        let nesting = seed as u32 % 3;
        generator.function.body = generator.scope_around(|g| vec![g.loop_with_jumps(nesting)]);
        generator.function
    });
}

#[cfg(target_arch = "x86_64")]
#[test]
fn processors_without_avx_agree_with_the_interpreter() {
    use crate::backend::cpu::{Code, host, host_machine};
    use cranelift_codegen::settings::Configurable;

    let (scalars, arrays) = ([COLUMNS, STRIDE].map(Value::from), inputs());
    // Programs for 64 bits have no vectors.
    for (bits, features) in [(64, &[][..]), (128, &["has_sse3", "has_ssse3", "has_sse41"])] {
        let mut processor = cranelift_native::builder_with_options(false).unwrap();
        features.iter().for_each(|feature| processor.enable(feature).unwrap());
        let isa = host::configure(processor, false).unwrap();
        for seed in seeds(40) {
            let mut generator = Generator::new(seed, bits, true, 1);
            generator.function.body = generator.scope(0, 20);
            if bits == 128 {
                let region = generator.region(0, 20);
                generator.function.body = vec![generator.at_next_line(region)];
            }
            let function = generator.function;
            let machine = host::within(host_machine(bits, 1), &*isa);
            let code = Code::new(&function, &machine, true, || Ok(isa.clone())).unwrap();
            assert_eq!(agrees(&function, &code, &scalars, &arrays), Ok(()), "{function}");
        }
    }
}
