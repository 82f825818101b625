//! The API at the crate's root.

use polylift::frontend::c;
use polylift::ir::{Argument, CallError, Function, RemarkKind};
use polylift::{Error, ErrorKind, Kernel, Options, args};

const SCALE: &str = "
void scale(int n, int m, double to[n][m], const double from[n][m]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      to[i][j] = 2 * from[i][j];
}";

fn function() -> Function {
    c::parse(SCALE, None).unwrap()
}

fn kernel(options: Options) -> Kernel {
    polylift::compile(&function(), &options).unwrap()
}

/// Calls the kernel, checks its result, and gives the reason why it was not optimised.
fn scale(kernel: &Kernel, value: f64) -> Option<String> {
    let (from, mut to) = (vec![value; 300 * 200], vec![0.0; 300 * 200]);
    let outcome = kernel.call(args![300, 200, &mut to, &from]).unwrap();
    assert_eq!(to, vec![2.0 * value; 300 * 200]);
    let reason = kernel.report().fallback_reason(&outcome);
    assert_eq!(outcome.optimized(), reason.is_none());
    reason
}

#[test]
fn threads_compile_and_call_at_once() {
    let shared = kernel(Options::new().threads(3));
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let shared = &shared;
            scope.spawn(move || {
                assert_eq!(scale(shared, thread.into()), None);
                assert_eq!(scale(&kernel(Options::new()), thread.into()), None);
            });
        }
    });
}

#[test]
fn a_spent_budget_leaves_the_loops_as_written() {
    let kernel = kernel(Options::new().budget(1));
    assert!(scale(&kernel, 1.0).unwrap().contains("budget"));
    let remark = &kernel.report().remarks()[0];
    assert_eq!(remark.kind(), RemarkKind::OverBudget);
    assert_eq!(remark.span().line(), 3);
}

#[test]
fn every_budget_gives_the_right_result() {
    for operations in (0..12).map(|power| 3u64.pow(power)) {
        scale(&kernel(Options::new().budget(operations)), 1.0);
    }
}

#[test]
fn estimates_are_not_constants() {
    for estimate in [i64::MIN, -1, 0, 1, 7, i64::MAX] {
        scale(&kernel(Options::new().estimate("n", estimate).estimate("m", estimate)), 1.0);
    }
}

#[test]
fn overlapping_arguments_run_as_written() {
    let kernel = kernel(Options::new());
    let mut memory = [1.0; 7];
    let mut arguments = args![2, 3, 0, &mut memory];
    arguments[2] = Argument::alias(3, 1);
    let outcome = kernel.call(arguments).unwrap();
    assert_eq!(memory, [1.0, 2.0, 4.0, 8.0, 2.0, 4.0, 8.0]);
    assert!(!outcome.optimized());
    assert!(kernel.report().fallback_reason(&outcome).unwrap().contains("overlap"));
}

#[test]
fn a_loop_that_stays_in_order_is_not_called_optimised() {
    let source = "void f(int n, double a[n]) {
                    for (int i = 1; i < n; i++) a[i] = a[i - 1] * a[i] + 1;
                  }";
    let kernel = polylift::compile(&c::parse(source, None).unwrap(), &Options::new()).unwrap();
    let outcome = kernel.call(args![1000, &mut [1.0; 1000]]).unwrap();
    assert!(!outcome.optimized());
    let reason = kernel.report().fallback_reason(&outcome).unwrap();
    assert!(reason.starts_with("line 2: "), "{reason}");
}

#[test]
fn a_short_array_is_refused_before_anything_is_written() {
    let mut to = [0.0; 6];
    let error = kernel(Options::new()).call(args![2, 3, &mut to, &[1.0; 5]]);
    assert!(matches!(error, Err(CallError::BadArgument { name, .. }) if name == "from"));
    assert_eq!(to, [0.0; 6]);
}

#[test]
fn errors_tell_their_kinds_apart() {
    let parse = |source| Error::from(c::parse(source, None).unwrap_err());
    let error = parse("void f(int n) {\n  n = ;\n}");
    assert_eq!(error.kind(), ErrorKind::Malformed);
    assert_eq!(error.span().unwrap().line(), 2);
    assert_eq!(parse("void f(void) { a: goto a; }").kind(), ErrorKind::Unsupported);

    let compile = |options| polylift::compile(&function(), &options).unwrap_err().kind();
    assert_eq!(compile(Options::new().threads(1 << 20)), ErrorKind::Limit);
    assert_eq!(compile(Options::new().estimate("k", 1)), ErrorKind::Malformed);
}

#[test]
fn the_same_input_gives_the_same_code() {
    let emit = || polylift::emit(&function(), &Options::new(), polylift::Stage::Lowered).unwrap();
    assert_eq!(emit(), emit());
}
