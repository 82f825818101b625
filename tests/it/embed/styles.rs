//! The same loops, however a front end writes them, run in vectors and on threads.

use polylift::Options;
use polylift::embed::cranelift::codegen::ir::condcodes::{FloatCC, IntCC};
use polylift::embed::cranelift::codegen::ir::{InstBuilder, Value, types};
use polylift::ir::RemarkKind;

use super::host::{Bases, Check, FLAGS, Host, Style};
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

/// `a[i][j] *= b[i]` where `a[i][j] > 0`: a load that all lanes share, behind a branch.
fn scale_positive(host: &mut Host, _: Callees) {
    each_element(host, 0, |host, i, j| {
        let target = host.address(0, Some(i), j);
        let old = host.builder.ins().load(types::F64, FLAGS, target, 0);
        let (zero, after) = (host.builder.ins().f64const(0.0), host.builder.create_block());
        let is_positive = host.builder.ins().fcmp(FloatCC::GreaterThan, old, zero);
        host.only_if(is_positive, after);
        let factor = host.load(1, None, i);
        let new = host.builder.ins().fmul(old, factor);
        host.builder.ins().store(FLAGS, new, target, 0);
        host.jump(after, after);
    });
}

pub fn finish(host: &mut Host) {
    let zero = host.builder.ins().iconst(types::I64, 0);
    host.finish(zero);
}

fn in_many_styles(kernel: fn(&mut Host, Callees), seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for round in 0..12 {
        // The first rounds take each choice once.
        let style =
            Style::new(|count| if round < 7 { round % count } else { random.usize(..count) });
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

#[test]
fn a_branch_on_data() {
    in_many_styles(scale_positive, 4);
}

/// The remarks on a kernel that is optimised, and right, in the plainest style.
fn remarks_on(kernel: impl FnOnce(&mut Host)) -> String {
    let mut jit = Jit::new();
    let function = jit.write(Style { bases: Bases::AtEachUse, ..Style::new(|_| 0) }, |host, _| {
        kernel(host);
        finish(host);
    });
    let embedder = jit.embedder(Options::new().threads(2));
    let twins = jit.twins(&embedder, function);
    for (n, m) in [(900, 777), (5, 70), (70, 5)] {
        assert_eq!(twins.fallback(&Input::new(n, m)), None);
    }
    format!("{:#?}", twins.report.remarks())
}

#[test]
fn a_base_loaded_before_the_loop_and_in_it_is_one_array() {
    let remarks = remarks_on(|host| {
        let zero = host.number(0);
        let start = host.address(0, None, zero);
        let pointer = host.variable(start);
        repeat(host, 0, host.sizes[1], |host, j| {
            let (old, to) = (host.load(0, None, j), host.get(pointer));
            let new = host.builder.ins().fadd(old, old);
            host.builder.ins().store(FLAGS, new, to, 0);
            host.step(pointer, 8);
        });
    });
    assert!(remarks.contains("kind: Vectorized"), "{remarks}");
}

#[test]
fn threads_sum_into_an_array_of_unknown_length() {
    let remarks = remarks_on(|host| {
        each_element(host, 0, |host, i, j| {
            let (old, term) = (host.load(5, None, j), host.load(4, Some(i), j));
            let new = host.builder.ins().iadd(old, term);
            host.store(5, None, j, new);
        });
    });
    assert!(remarks.contains("kind: Threaded"), "{remarks}");
}

#[test]
fn a_recurrence_in_an_array_of_unknown_length_runs_along_diagonals() {
    let remarks = remarks_on(|host| {
        each_element(host, 1, |host, i, j| {
            let [up, back] = [i, j].map(|counter| host.builder.ins().iadd_imm_s(counter, -1));
            let [a, b, c] = [(up, back), (up, j), (i, back)].map(|(i, j)| host.load(4, Some(i), j));
            let best = host.builder.ins().smax(b, c);
            let new = host.builder.ins().bxor(a, best);
            host.store(4, Some(i), j, new);
        });
    });
    assert!(remarks.contains("along diagonals"), "{remarks}");
}

#[test]
fn checks_of_clamped_and_masked_subscripts_are_ruled_out() {
    let remarks = remarks_on(|host| {
        each_element(host, 0, |host, i, j| {
            let (back, zero) = (host.builder.ins().iadd_imm_s(j, -1), host.number(0));
            let clamped = host.builder.ins().smax(back, zero);
            let value = host.load(1, Some(i), clamped);
            host.store(0, Some(i), j, value);
        });
        each_element(host, 0, |host, i, j| {
            let byte = host.load(6, Some(i), j);
            let wide = host.builder.ins().uextend(types::I64, byte);
            let index = host.builder.ins().band_imm_u(wide, 15);
            let value = host.load(1, None, index);
            host.store(2, Some(i), j, value);
        });
    });
    assert!(remarks.contains("kind: Threaded") && !remarks.contains("NotModelled"), "{remarks}");
}

#[test]
fn a_short_circuit_through_a_variable_guards_the_border() {
    let remarks = remarks_on(|host| {
        each_element(host, 0, |host, i, j| {
            let [joined, after] = [(); 2].map(|()| host.builder.create_block());
            let first = host.builder.ins().icmp_imm_s(IntCC::SignedGreaterThan, i, 0);
            let both = host.variable(first);
            host.only_if(first, joined);
            let second = host.builder.ins().icmp_imm_s(IntCC::SignedGreaterThan, j, 0);
            host.set(both, second);
            host.jump(joined, joined);
            let both = host.get(both);
            host.only_if(both, after);
            let [up, back] = [i, j].map(|counter| host.builder.ins().iadd_imm_s(counter, -1));
            let value = host.load(1, Some(up), back);
            host.store(0, Some(i), j, value);
            host.jump(after, after);
        });
    });
    assert!(remarks.contains("kind: Vectorized"), "{remarks}");
}

#[test]
fn each_arm_of_a_branch_may_step_the_counter_itself() {
    let remarks = remarks_on(|host| {
        let first = host.number(0);
        let lp = host.begin(first, host.sizes[1], true);
        let (j, otherwise) = (host.get(lp.counter), host.builder.create_block());
        let (value, zero) = (host.load(0, None, j), host.builder.ins().f64const(0.0));
        let is_negative = host.builder.ins().fcmp(FloatCC::LessThan, value, zero);
        host.only_if(is_negative, otherwise);
        host.store(0, None, j, zero);
        host.go_round(lp, otherwise);
        host.end(lp);
    });
    assert!(remarks.contains("kind: Vectorized"), "{remarks}");
}

#[test]
fn fmin_and_fmax_order_zeros_and_pass_on_nans() {
    let special = [0.0, -0.0, 1.0, -1.0, 1e-310, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    remarks_on(|host| {
        for (at, number) in (0..).zip(special) {
            let (at, number) = (host.number(at), host.builder.ins().f64const(number));
            host.store(1, None, at, number);
        }
        let (count, zero) = (host.number(8), host.number(0));
        repeat(host, 0, count, |host, i| {
            repeat(host, 0, count, |host, j| {
                let [a, b] = [i, j].map(|at| host.load(1, Some(zero), at));
                let (least, greatest) =
                    (host.builder.ins().fmin(a, b), host.builder.ins().fmax(a, b));
                let row = host.builder.ins().imul_imm_s(i, 8);
                let at = host.builder.ins().iadd(row, j);
                host.store(0, None, at, least);
                host.store(2, None, at, greatest);
            });
        });
    });
}

#[test]
fn a_variable_that_one_iteration_assigns_outlives_the_loop() {
    remarks_on(|host| {
        let [n, m] = host.sizes;
        let first = host.builder.ins().f64const(7.0);
        let last = host.variable(first);
        repeat(host, 0, n, |host, i| {
            let after = host.builder.create_block();
            let is_second = host.builder.ins().icmp_imm_s(IntCC::Equal, i, 1);
            host.only_if(is_second, after);
            let value = host.load(1, None, i);
            host.set(last, value);
            host.jump(after, after);
            repeat(host, 0, m, |host, j| {
                let value = host.load(1, Some(i), j);
                host.store(0, Some(i), j, value);
            });
        });
        let (zero, last) = (host.number(0), host.get(last));
        host.store(2, None, zero, last);
    });
}
