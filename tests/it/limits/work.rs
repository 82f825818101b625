//! Work that grows fast with the input is cut short or counted. `benches/scale --worst` times it.

use polylift::frontend::c;
use polylift::ir::RemarkKind;
use polylift::{Optimized, Options, args};

use super::{list, on_small_stack};

fn optimized(arguments: &str, body: &str, budget: u64) -> Optimized {
    let source =
        format!("void f(int n, {arguments}) {{ for (int i = 0; i < n; i++) {{ {body} }} }}");
    let options = Options::new().threads(1).budget(budget);
    polylift::optimize(&c::parse(&source, None).unwrap(), &options).unwrap()
}

fn over_budget(optimized: &Optimized) -> Option<&str> {
    let mut remarks = optimized.report().remarks().iter();
    remarks.find(|remark| remark.kind() == RemarkKind::OverBudget).map(|remark| remark.message())
}

/// Written out, each of these indices would have some 2⁴⁰ terms.
#[test]
fn shared_quotients_are_not_written_out() {
    type Step = (&'static str, fn(i32) -> i32);
    let steps: [Step; 2] = [
        ("x = x / 2 + x % 2;", |x| x / 2 + x % 2),
        ("x = (x >> 1) + (x >> 2) + 1;", |x| (x >> 1) + (x >> 2) + 1),
    ];
    for (text, step) in steps {
        for (start, value) in [("i", 2), ("n", 3)] {
            let body = format!("int x = {start}; {} b[i] = a[x & 7];", text.repeat(40));
            let optimized = optimized("int a[8], int b[n]", &body, 200_000_000);
            assert_eq!(over_budget(&optimized), None);
            assert!(optimized.function().to_string().len() < 100_000);
            let (mut a, mut b) = ([0, 1, 2, 3, 4, 5, 6, 7], [-1; 3]);
            optimized.function().interpret(args![3, &mut a, &mut b]).unwrap();
            assert_eq!(b[2], (0..40).fold(value, |x, _| step(x)) & 7);
        }
    }
}

#[test]
fn a_long_chain_of_parameters_needs_no_deep_stack() {
    let body = format!("int x = n; {} a[i] = a[x & 3];", "x = x ^ (x << 1);".repeat(1200));
    on_small_stack(|| {
        let optimized = optimized("int *a", &body, 200_000_000);
        let mut remarks = optimized.report().remarks().iter();
        assert!(remarks.any(|remark| remark.kind() == RemarkKind::Assumed));
    });
}

/// The walk of each is short, but its check compares all pairs of something.
#[test]
fn the_work_on_the_check_is_counted() {
    let offsets = |n| {
        let sum = list(n, "+", |k| format!("b[i + p{k}]"));
        (
            format!("int *a, int *b, {}", list(n, ",", |k| format!("int p{k}"))),
            format!("a[i] = {sum};"),
        )
    };
    let arrays =
        |n| (list(n, ",", |k| format!("int *a{k}")), list(n, "", |k| format!("a{k}[i] = 0;")));
    for [few, many] in [[offsets(2), offsets(120)], [arrays(2), arrays(60)]] {
        assert_eq!(over_budget(&optimized(&few.0, &few.1, 4_000_000)), None);
        let optimized = optimized(&many.0, &many.1, 4_000_000);
        assert!(over_budget(&optimized).is_some_and(|remark| remark.contains("modelling")));
    }
}

/// With 24 parameters each of the 400 dependences keeps over 6 KiB, and a byte is an operation.
#[test]
fn the_memory_of_dependences_is_counted() {
    let arguments = format!("int *a, {}", list(24, ",", |k| format!("int p{k}")));
    let body = list(12, "", |k| format!("a[i + p{}] = a[i + p{}] * 2;", 2 * k, 2 * k + 1));
    let optimized = optimized(&arguments, &body, 2_400_000);
    assert!(over_budget(&optimized).is_some_and(|remark| remark.contains("optimising")));
}

/// A frame holds at most 768 KiB, and each call needs 64 bytes of it.
#[cfg(feature = "jit")]
#[test]
fn the_frame_does_not_grow_with_the_calls() {
    let source = format!("int g(int); int f(int x) {{ {} return x; }}", "x = g(x);".repeat(13_000));
    let mut function = c::parse(&source, None).unwrap();
    function.supply("g", |call| Some((call.scalar(0)?.as_integer()? as i32 + 1).into()));
    let kernel = polylift::compile(&function, &Options::new().optimize(false)).unwrap();
    assert_eq!(kernel.call(args![5]).unwrap().value(), Some(13_005.into()));
}

/// Each loop is short enough to be unrolled, but not all of them together.
#[test]
fn the_copies_of_nested_short_loops_do_not_multiply() {
    let body = "float sum = 0;
        for (int u = 0; u < 7; u++) for (int v = 0; v < 7; v++) for (int w = 0; w < 7; w++) for (int x = 0; x < 7; x++)
            sum = sum * 0.5f + a[u][v][w][i + x];
        b[i] = sum;";
    let optimized = optimized("const float a[7][7][7][n + 6], float b[n]", body, 200_000_000);
    let mut remarks = optimized.report().remarks().iter();
    assert!(remarks.any(|remark| remark.kind() == RemarkKind::Unrolled));
    let lines = optimized.function().to_string().lines().count();
    assert!(lines < 2500, "{lines}");
}
