//! What a host relies on when it compiles: effort, cancellation, the same bytes, and threads.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;

use polylift::frontend::c;
use polylift::ir::{Function, RemarkKind};
use polylift::{Effort, ErrorKind, Kernel, Options, Stage, args};

const N: usize = 70;

fn product(scale: usize) -> Function {
    let source = format!(
        "void f(int n, int c[n][n], const int a[n][n]) {{
           for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) c[i][j] = i - j;
           for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
             c[i][j] += {scale} * a[i][k] * a[k][j]; }}"
    );
    c::parse(&source, None).unwrap()
}

/// Asserts the result of `product(scale)` on a matrix of ones, and says whether new loops ran.
fn check(kernel: &Kernel, scale: usize) -> bool {
    let (mut c, a) = (vec![0; N * N], vec![1; N * N]);
    let outcome = kernel.call(args![N as i32, &mut c, &a]).unwrap();
    let expected = (0..N * N).map(|at| (at / N + scale * N) as i32 - (at % N) as i32);
    assert_eq!(c, expected.collect::<Vec<_>>());
    outcome.optimized()
}

#[test]
fn each_effort_is_right_and_only_the_highest_reorders() {
    for effort in [Effort::AsWritten, Effort::InOrder, Effort::Full] {
        let kernel = polylift::compile(&product(3), &Options::new().effort(effort)).unwrap();
        assert_eq!(check(&kernel, 3), effort > Effort::AsWritten);
        let mut remarks = kernel.report().remarks().iter();
        let reorders = remarks.any(|remark| remark.kind() == RemarkKind::Reordered);
        assert_eq!(reorders, effort == Effort::Full, "{:#?}", kernel.report().remarks());
    }
}

#[test]
fn a_cancelled_compilation_leaves_the_function_usable() {
    let function = product(2);
    let cancelled = Options::new().cancel_on(Arc::new(AtomicBool::new(true)));
    let error = polylift::compile(&function, &cancelled).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
    assert!(check(&polylift::compile(&function, &Options::new()).unwrap(), 2));
}

#[test]
fn the_same_input_gives_the_same_code_on_any_thread() {
    let code = || polylift::emit(&product(5), &Options::new().threads(2), Stage::Asm).unwrap();
    let first = code();
    assert!(first.lines().count() > 100);
    assert_eq!(thread::spawn(code).join().unwrap(), first);
    assert_eq!(code(), first);
}

#[test]
fn eight_threads_compile_and_call_at_once() {
    let options = Options::new().threads(3);
    let shared = polylift::compile(&product(9), &options).unwrap();
    thread::scope(|scope| {
        for scale in 1..=8 {
            let (shared, options) = (&shared, &options);
            scope.spawn(move || {
                let own = polylift::compile(&product(scale), options).unwrap();
                for _ in 0..10 {
                    assert!(check(&own, scale) && check(shared, 9));
                }
            });
        }
    });
}
