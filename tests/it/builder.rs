//! The Rust builder, through the interpreter.

use std::sync::{Arc, Mutex};

use polylift::args;
use polylift::ir::build::Builder;
use polylift::ir::{CallError, Effect};

fn misuse(build: impl FnOnce(&Builder)) -> String {
    let b = Builder::new("f");
    build(&b);
    b.finish().unwrap_err().to_string()
}

#[test]
fn ordinary_code_has_no_temporaries() {
    let b = Builder::new("product");
    let n = b.scalar::<i64>("n");
    let [c, x, y] = ["c", "x", "y"].map(|name| b.array::<f32, 2>(name, (n, n)));
    b.for_range(0, n, |i| {
        b.for_range(0, n, |k| {
            b.for_range(0, n, |j| c.set((i, j), c.get((i, j)) + x.get((i, k)) * y.get((k, j))))
        });
    });
    let text = b.finish().unwrap().to_string();
    assert!(text.contains("c[i][i.2] = c[i][i.2] + x[i][i.1] * y[i.1][i.2]"), "{text}");
    assert!(!text.contains("var"), "{text}");
}

#[test]
fn a_value_keeps_what_it_read() {
    let b = Builder::new("f");
    let a = b.pointer::<i32>("a");
    let (first, second) = (a.get(0), a.get(1));
    a.set(0, second);
    a.set(1, first);
    let count = b.var("count", 5);
    let before = count.get();
    b.for_range(0, 3, |_| count.set(count.get() + before));
    b.return_value(count.get() * 100 + before);
    let mut a = [1, 2];
    let outcome = b.finish().unwrap().interpret(args![&mut a]).unwrap();
    assert_eq!((a, outcome.value()), ([2, 1], Some(2005.into())));
}

#[test]
fn loops_run_down_and_leave_early() {
    let b = Builder::new("f");
    let digits = b.var("digits", 0i64);
    b.block(|done| {
        b.for_step(9, -1, -2, |i| {
            b.block(|next| {
                b.if_then(i.eq(7), || next.leave());
                b.if_else(i.lt(3), || done.leave(), || digits.set(10 * digits.get() + i));
            });
        });
    });
    let k = b.var("k", 0i64);
    let counted = || {
        let old = k.get();
        k.set(old + 1);
        old.lt(2)
    };
    b.while_loop(counted, || digits.set(digits.get() * 10 + k.get()));
    b.while_loop(|| k.get().gt(2), || k.set(k.get() - 1));
    b.return_value(digits.get() * 10 + k.get());
    assert_eq!(b.finish().unwrap().interpret([]).unwrap().value(), Some(953_122i64.into()));
}

#[test]
fn tables_locals_and_ranges() {
    let b = Builder::new("f");
    let out = b.pointer::<f64>("out");
    let table = b.table("squares", [2, 2], &[1.0, 4.0, 9.0, 16.0]);
    let size = b.var("size", out.length());
    let scratch = b.local::<f64, 1>("scratch", size.get());
    size.set(0);
    scratch.at(0).fill(-1.0, 2);
    b.for_range(1, 5, |i| scratch.set(i, (i - 1).lt(3).select(table.flat().get(i).sqrt(), 0.5)));
    out.at(0).copy_from(scratch.at(0), scratch.length());
    let mut out = [7.0; 6];
    b.finish().unwrap().interpret(args![&mut out]).unwrap();
    assert_eq!(out, [-1.0, 2.0, 3.0, 4.0, 0.5, 0.0]);
}

#[test]
fn the_host_gets_what_its_effect_allows() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let (b, log) = (Builder::new("f"), seen.clone());
    let a = b.pointer::<u8>("a");
    let next = b.host("next", Effect::ReadsArguments, |call| call.get(0, 1)?.get::<u8>());
    let note = b.host_procedure("note", Effect::Anything, move |call| {
        log.lock().ok()?.push(call.scalar(0)?.get::<u8>()?);
        call.set(1, 0, 0)
    });
    let sneak = b.host_procedure("sneak", Effect::ReadsArguments, |call| call.set(0, 0, 1));
    b.for_range(0, 2, |i| note.run([next.call([a.at(i).into()]).into(), a.at(i).into()]));
    sneak.run([a.at(0).into()]);
    let mut a = [1u8, 2, 3];
    let error = b.finish().unwrap().interpret(args![&mut a]).unwrap_err();
    assert!(matches!(error, CallError::HostFailed { callee, .. } if callee == "sneak"));
    assert_eq!((a, &seen.lock().unwrap()[..]), ([0, 0, 3], &[2, 3][..]));
}

#[test]
fn long_and_shared_chains_stay_within_the_limits() {
    let b = Builder::new("f");
    let x = b.scalar::<u64>("x");
    let doubled = (0..60).fold(x, |value, _| value + value);
    b.return_value((0..20_000).fold(doubled, |value, _| value + 1));
    assert_eq!(
        b.finish().unwrap().interpret(args![1]).unwrap().value(),
        Some(((1u64 << 60) + 20_000).into())
    );
}

#[test]
fn misuse_is_an_error_from_finish() {
    let escaped_counter = misuse(|b| {
        let mut last = b.constant(0i64);
        b.for_range(0, 4, |i| last = i);
        b.for_range(0, 4, |_| b.return_value(last));
    });
    assert!(escaped_counter.contains("outside the closure"), "{escaped_counter}");
    let other = Builder::new("other");
    assert!(
        misuse(|b| b.return_value(b.constant(1) + other.scalar::<i32>("x")))
            .contains("another builder")
    );
    assert!(misuse(|b| b.table("t", [1], &[1]).set(0, 2)).contains("`t` is written"));
    assert!(misuse(|b| _ = b.table("t", [3], &[1])).contains("does not fit"));
    assert!(misuse(|b| b.for_step(0, 1, 0, |_| {})).contains("step"));
    assert!(
        misuse(|b| _ = b.array::<f64, 1>("a", b.var("n", 1).get())).contains("scalar arguments")
    );
    assert!(
        misuse(|b| b.return_value(b.constant(1.0f32).bitcast::<i64>())).contains("not defined")
    );
    let two_types = misuse(|b| {
        b.return_value(1);
        b.return_value(1.0);
    });
    assert!(two_types.contains("return"), "{two_types}");
    let many_locals = misuse(|b| (0..100_000).for_each(|_| _ = b.local::<u8, 1>("a", 1)));
    assert!(many_locals.contains("nest"), "{many_locals}");
}
