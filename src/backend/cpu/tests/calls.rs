//! scratch memory, the host and the other things that a call involves.

use std::collections::HashSet;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use super::{agrees, compiled, widths};
use crate::args;
use crate::frontend::c::parse;
use crate::ir::build::Builder;
use crate::ir::{
    Buffer, CallError, Effect, Expr, Function, MathFn, Plan, ScratchBlock, StmtKind, Value,
};

/// Threads each `For` with this step, taking an iteration to cost `work`.
fn threaded(mut function: Function, step: i64, work: f64) -> Function {
    for stmt in &mut function.body {
        stmt.visit_mut(&mut |stmt| match &mut stmt.kind {
            StmtKind::For(counted) if counted.step == step => {
                counted.plan = Plan::Threads(Expr::constant(work.into()));
            }
            _ => {}
        });
    }
    function
}

/// Many launches of a triangular loop, whose iterations have an array of their own if `local`.
fn sweeps(local: bool) -> Function {
    let b = Builder::new("sweeps");
    let n = b.scalar::<i64>("n");
    let a = b.array::<i64, 1>("a", 200);
    b.for_range(0, 40, |t| {
        b.for_step(1, n, 3, |i| {
            let row = if local { b.local::<i64, 1>("row", i + t + 1) } else { a };
            let at = if local { i + t } else { i };
            b.for_range(0, i, |j| row.set(at, row.get(at) + j + t));
            a.set(i, a.get(i) + row.get(at) % 1000);
        });
    });
    threaded(b.finish().unwrap(), 3, 1e6)
}

#[test]
fn threads_run_each_iteration_once() {
    let arrays = [Buffer::from(vec![1i64; 200])];
    for function in [sweeps(false), sweeps(true)] {
        for (bits, threads) in widths().zip([2, 5, 3]) {
            let code = compiled(&function, bits, threads);
            for n in [-4i64, 1, 2, 5, 6, 50] {
                assert_eq!(agrees(&function, &code, &[n.into()], &arrays), Ok(()), "n = {n}");
            }
        }
    }
}

#[test]
fn many_threads_call_one_kernel() {
    let function = sweeps(true);
    let code = compiled(&function, u16::MAX, 3);
    let mut expected = vec![1i64; 200];
    function.interpret(args![60, &mut expected]).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                for _ in 0..10 {
                    let mut a = vec![1i64; 200];
                    code.call(args![60, &mut a]).unwrap();
                    assert_eq!(a, expected);
                }
            });
        }
    });
}

/// The threads on which two iterations of `work` run, if each waits for `wanted` to turn up.
fn threads_used(work: f64, wanted: usize) -> usize {
    let seen = Arc::new((Mutex::new(HashSet::new()), Condvar::new()));
    let (b, shared) = (Builder::new("meet"), seen.clone());
    let meet = b.host_procedure("meet", Effect::Anything, move |_| {
        let mut threads = shared.0.lock().ok()?;
        threads.insert(std::thread::current().id());
        shared.1.notify_all();
        let limit = Duration::from_secs(60);
        shared.1.wait_timeout_while(threads, limit, |t| t.len() < wanted).ok().map(drop)
    });
    b.for_range(0, 2, |_| meet.run([]));
    let code = compiled(&threaded(b.finish().unwrap(), 1, work), 128, 2);
    code.call(args![]).unwrap();
    seen.0.lock().unwrap().len()
}

#[test]
fn only_enough_work_is_shared() {
    assert_eq!(threads_used(1e6, 2), 2);
    assert_eq!(threads_used(10.0, 1), 1);
}

#[test]
fn a_fault_in_a_thread_reaches_the_caller() {
    let b = Builder::new("overrun");
    let (n, a) = (b.scalar::<i64>("n"), b.pointer::<i32>("a"));
    b.for_range(0, n, |i| a.set(i, 1));
    let function = threaded(b.finish().unwrap(), 1, 1e6);
    for bits in widths() {
        let (code, mut a) = (compiled(&function, bits, 4), [0i32; 99]);
        let error = code.call(args![100, &mut a]).unwrap_err();
        assert!(matches!(error, CallError::OutOfBounds { array, .. } if array == "a"));
        assert!(code.call(args![99, &mut a]).is_ok());
    }
}

fn call_c(source: &str, n: i64) -> (Result<Option<Value>, CallError>, i32) {
    let mut a = [0i32];
    let code = compiled(&parse(source, None).unwrap(), u16::MAX, 1);
    let result = code.call(args![n, &mut a]).map(|outcome| outcome.value());
    (result, a[0])
}

#[test]
fn a_lack_of_scratch_is_found_before_anything_is_written() {
    let source = "int f(long n, int a[1]) { a[0] = 7; while (1) { if (a[0]) break; } if (n < 2) return 0; int t[n][n]; t[1][1] = 5; return t[1][1] + t[0][1]; }";
    assert_eq!(call_c(source, 1000), (Ok(Some(5.into())), 7));
    for n in [1 << 28, 1 << 31, 1 << 32, i64::MAX] {
        let (result, written) = call_c(source, n);
        assert!(matches!(result, Err(CallError::OutOfMemory { array, .. }) if array == "t"));
        assert_eq!(written, 0);
    }
}

#[test]
fn an_array_that_is_not_reached_needs_no_memory() {
    for guard in ["if (n < 9) {", "if (n > 9) return; {", "if (a[0] == 0) {"] {
        let source = format!(
            "void f(long n, int a[1]) {{ a[0] = 7; {guard} int t[n][n]; t[0][0] = 1; a[0] = t[0][0]; }} }}"
        );
        assert_eq!(call_c(&source, 1 << 30), (Ok(None), 7), "{guard}");
    }
}

#[test]
fn local_arrays_start_as_zeros_each_time() {
    for extent in ["3", "700", "9000", "n + i"] {
        let source = format!(
            "int f(long n, int a[1]) {{ int sum = 0; for (int i = 0; i < 5; i++) {{
                int t[{extent}], u[{extent}]; t[2] += i; u[2] += 1; sum += t[2] * u[2]; }} return sum; }}"
        );
        assert_eq!(call_c(&source, 2000).0, Ok(Some(10.into())), "{extent}");
    }
}

#[test]
fn the_host_gets_scalars_and_arrays_and_may_fail() {
    let b = Builder::new("calls");
    let (at, a) = (b.scalar::<i64>("at"), b.pointer::<i16>("a"));
    let table = b.table::<i16, 1>("table", [3], &[-4, -5, -6]);
    let swap = b.host("swap", Effect::WritesArguments, |call| {
        let old = call.get(1, 0)?.get::<i16>()?;
        call.set(1, 0, call.scalar(0)?)?;
        Some(f32::from(old) + call.length(1)? as f32)
    });
    let before = a.get(1).cast::<f32>();
    let old = swap.call([table.get(1).into(), a.at(at).into()]);
    b.return_value(before + old * 10.0 + a.get(1).cast::<f32>() * 100.0);
    let function = b.finish().unwrap();
    let code = compiled(&function, u16::MAX, 1);
    let arrays = [Buffer::from(vec![1i16, 2, 3])];
    for at in [-1i64, 0, 1, 3, 4] {
        assert_eq!(agrees(&function, &code, &[at.into()], &arrays), Ok(()), "at {at}");
    }
    let result = code.call(args![3, &mut [0i16; 3]]);
    assert!(matches!(result, Err(CallError::HostFailed { .. })));
}

#[test]
fn a_body_whose_scratch_cannot_be_had_is_skipped() {
    let source =
        "void f(long n, long a[2]) { { long t[n]; t[n - 1] = 5; a[0] = t[n - 1]; } a[1] = 7; }";
    for (bytes, expected) in [(1 << 10, [5, 7]), (1 << 60, [0, 7])] {
        let mut function = parse(source, None).unwrap();
        let is_local = |kind: &StmtKind| matches!(kind, StmtKind::Local { .. });
        let local = function.body.iter_mut().find(|stmt| is_local(&stmt.kind)).unwrap();
        let StmtKind::Local { array, .. } = local.kind else { unreachable!() };
        let block =
            ScratchBlock { arrays: vec![array], bytes: Expr::int(bytes), is_per_thread: false };
        local.kind = StmtKind::Reserve(vec![block], vec![local.clone()]);
        let mut a = [0i64; 2];
        compiled(&function, 512, 1).call(args![100i64, &mut a]).unwrap();
        assert_eq!(a, expected);
    }
}

#[test]
fn every_maths_function_is_reached_and_keeps_its_callers_values() {
    let x = [0.49999999999999994, 0.75, 1.5, -2.25, 9.0];
    for (real, suffix, x) in [
        ("float", "f", Buffer::from(x.map(|x| x as f32).to_vec())),
        ("double", "", Buffer::from(x.to_vec())),
    ] {
        let call = |(at, function): (usize, &MathFn)| {
            let operands = ["x[i]", "x[4 - i]", "sum"][..function.arity()].join(", ");
            format!("sum += x[i]; y[{at}][i] = {}{suffix}({operands}) + sum;", function.name())
        };
        let calls = String::from_iter(MathFn::ALL.iter().enumerate().map(call));
        let source = format!(
            "void f({real} x[5], {real} y[][5]) {{ {real} sum = 0; for (int i = 0; i < 5; i++) {{ {calls} }} }}"
        );
        let function = parse(&source, None).unwrap();
        let y = Buffer::zeroed(x.ty(), 5 * MathFn::ALL.len()).unwrap();
        let arrays = [x, y];
        for bits in widths() {
            assert_eq!(agrees(&function, &compiled(&function, bits, 1), &[], &arrays), Ok(()));
        }
    }
}

#[test]
fn a_module_without_stack_probes_has_them_in_its_guests() {
    use cranelift_codegen::settings::{self, ProbestackStrategy};

    let flags = settings::Flags::new(settings::builder());
    assert!(!flags.enable_probestack());
    let theirs = cranelift_native::builder().unwrap().finish(flags).unwrap();
    let own = crate::backend::cpu::host::with_inline_probes(&*theirs).unwrap().unwrap();
    assert!(own.flags().enable_probestack());
    assert_eq!(own.flags().probestack_strategy(), ProbestackStrategy::Inline);
}
