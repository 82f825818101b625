//! The same loops, however a front end writes them, run in vectors and on threads.

use polylift::Options;
use polylift::embed::cranelift::codegen::ir::{InstBuilder, Value, types};
use polylift::ir::RemarkKind;

use super::host::{Check, FLAGS, Host, Style};
use super::twins::{Callees, Input, Jit};

/// Loops from `margin` to that far before `end`.
pub fn repeat(host: &mut Host, margin: i64, end: Value, body: impl FnOnce(&mut Host, Value)) {
    let first = host.number(margin);
    let end = if margin == 0 { end } else { host.builder.ins().isub(end, first) };
    let lp = host.begin(first, end, margin == 0);
    let counter = host.get(lp.counter);
    body(host, counter);
    host.end(lp);
}

fn each_element(host: &mut Host, margin: i64, body: impl FnOnce(&mut Host, Value, Value)) {
    let [n, m] = host.sizes;
    repeat(host, margin, n, |host, i| repeat(host, margin, m, |host, j| body(host, i, j)));
}

/// With the sum in a variable.
pub fn product(host: &mut Host, _: Callees) {
    each_element(host, 0, |host, i, j| {
        let zero = host.builder.ins().f64const(0.0);
        let sum = host.variable(zero);
        repeat(host, 0, host.sizes[1], |host, k| {
            let (a, b) = (host.load(1, Some(i), k), host.load(2, Some(k), j));
            let (old, term) = (host.get(sum), host.builder.ins().fmul(a, b));
            let new = host.builder.ins().fadd(old, term);
            host.set(sum, new);
        });
        let sum = host.get(sum);
        host.store(0, Some(i), j, sum);
    });
}

/// Two nests.
fn stencil(host: &mut Host, _: Callees) {
    for (to, from) in [(0, 1), (2, 0)] {
        each_element(host, 1, |host, i, j| {
            let [above, right] =
                [(i, -1), (j, 1)].map(|(v, k)| host.builder.ins().iadd_imm_s(v, k));
            let (a, b) = (host.load(from, Some(above), j), host.load(from, Some(i), right));
            let sum = host.builder.ins().fadd(a, b);
            host.store(to, Some(i), j, sum);
        });
    }
}

/// Bytes to floats, through a pointer that walks along each row.
fn widen(host: &mut Host, _: Callees) {
    let [n, m] = host.sizes;
    repeat(host, 0, n, |host, i| {
        let zero = host.number(0);
        let row = host.address(3, Some(i), zero);
        let pointer = host.variable(row);
        repeat(host, 0, m, |host, j| {
            let (from, to) = (host.address(6, Some(i), j), host.get(pointer));
            let byte = host.builder.ins().uload8(types::I32, FLAGS, from, 0);
            let float = host.builder.ins().fcvt_from_sint(types::F32, byte);
            host.builder.ins().store(FLAGS, float, to, 0);
            host.step(pointer, 4);
        });
    });
}

pub fn finish(host: &mut Host) {
    let zero = host.builder.ins().iconst(types::I64, 0);
    host.builder.ins().return_(&[zero]);
}

fn in_many_styles(kernel: fn(&mut Host, Callees), seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for round in 0..12 {
        // The first rounds take each choice once.
        let style =
            Style::new(|count| if round < 6 { round % count } else { random.usize(..count) });
        let mut jit = Jit::new();
        let function = jit.write(style, |host, callees| {
            kernel(host, callees);
            finish(host);
        });
        let embedder = jit.embedder(Options::new().threads(2));
        let twins = jit.twins(&embedder, function);
        let remarks = twins.report.remarks();
        let has = |kind| remarks.iter().any(|remark| remark.kind() == kind);
        assert!(
            has(RemarkKind::Vectorized) && has(RemarkKind::Threaded),
            "{style:?}: {remarks:#?}"
        );
        assert!(!has(RemarkKind::NotModelled), "{style:?}: {remarks:#?}");
        assert_eq!(twins.fallback(&Input::new(130, 141)), None, "{style:?}");
        for (n, m) in [(0, 0), (0, 5), (5, 0), (1, 1), (3, 17)] {
            twins.run(&Input::new(n, m));
        }

        let (mut short, mut overlapping) = (Input::new(20, 20), Input::new(20, 20));
        (short.lengths[0], short.lengths[6]) = (300, 300);
        assert_eq!(twins.fallback(&short).is_some(), style.check != Check::None, "{style:?}");
        overlapping.places[1] = (0, -1);
        twins.run(&overlapping);
    }
}

#[test]
fn a_matrix_product() {
    in_many_styles(product, 1);
}

#[test]
fn two_stencils() {
    in_many_styles(stencil, 2);
}

#[test]
fn a_walking_pointer() {
    in_many_styles(widen, 3);
}
