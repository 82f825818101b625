//! Small functions, each for one way of mapping loops or of declining to.

use super::{Mapped, plain};
use crate::frontend::c;
use crate::ir::build::Builder;
use crate::ir::device::{Recording, Space, Stop, Target};
use crate::ir::{Argument, Buffer, Event, StmtKind};
use crate::{FloatMode, Options, args};

fn map(source: &str, options: Options, target: Target) -> Result<Mapped, String> {
    Mapped::new(&c::parse(source, None).unwrap(), options, target)
}

fn tuned(source: &str) -> Mapped {
    map(source, Options::new(), Target::default()).unwrap()
}

/// Compares a program that has `remark` with its source at each size, and gives the last recording.
fn check(mapped: &Mapped, remark: &str, sizes: &[&[i64]]) -> Recording {
    assert!(mapped.remarks.contains(remark), "{}", mapped.remarks);
    let recordings = sizes.iter().map(|sizes| mapped.compare(sizes).unwrap());
    recordings.collect::<Vec<_>>().pop().unwrap()
}

const PRODUCT: &str = "
    void f(int n, int m, int p, float a[n][p], float b[p][m], float c[n][m]) {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++) {
                c[i][j] = 0;
                for (int k = 0; k < p; k++) c[i][j] += a[i][k] * b[k][j];
            }
    }";

#[test]
fn a_product_is_staged_and_its_result_is_not_copied_in() {
    let sizes: [&[i64]; 4] = [&[0, 3, 3], &[3, 3, 0], &[1, 1, 1], &[131, 129, 11]];
    let mapped = tuned(PRODUCT);
    let recording = check(&mapped, "8 by 8 points", &sizes);
    assert_eq!(recording.dispatches[0].groups, [2, 2, 1]);
    for (buffer, transfer) in mapped.program.buffers.iter().zip(&recording.buffers) {
        assert_eq!((transfer.copy_in, transfer.copy_out), (buffer.name != "c", buffer.name == "c"));
    }
    let mapped = map(PRODUCT, Options::new(), plain()).unwrap();
    check(&mapped, "workgroups of 32 by 8\n", &[&[33, 9, 3]]);
}

#[test]
fn the_simulator_sees_the_race_when_a_barrier_is_missing() {
    for missing in 0..2 {
        let (mut mapped, mut seen) = (tuned(PRODUCT), 0);
        for stmt in &mut mapped.program.kernels[0].function.body {
            stmt.visit_mut(&mut |stmt| {
                if stmt.kind == StmtKind::Barrier {
                    if seen == missing {
                        stmt.kind = StmtKind::Event(Event::Optimized);
                    }
                    seen += 1;
                }
            });
        }
        let problem = mapped.compare(&[5, 5, 70]).unwrap_err();
        assert!(problem.contains("a race: invocations"), "{problem}");
    }
}

#[test]
fn kernels_keep_to_a_small_device() {
    for (workgroup_bytes, invocations) in [(4096, 256), (1024, 256), (16384, 64)] {
        let target = Target { workgroup_bytes, invocations, ..Target::default() };
        let mapped = map(PRODUCT, Options::new(), target).unwrap();
        check(&mapped, "a grid", &[&[9, 7, 5]]);
        let kernel = &mapped.program.kernels[0];
        let bytes =
            |space: &Space| if let Space::Workgroup { length } = space { 4 * length } else { 0 };
        assert!(kernel.arrays.iter().map(bytes).sum::<u32>() <= workgroup_bytes);
        assert!(kernel.workgroup_size.iter().product::<u32>() <= invocations);
    }
}

#[test]
fn triangles_and_contractions_are_staged() {
    let triangle = "void f(int n, long a[n][n], long c[n][n]) {
        for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) for (int k = j; k < i; k++)
            c[i][j] += a[i][k] * a[j][k]; }";
    check(&tuned(triangle), "staged", &[&[1], &[67]]);
    let contraction = "void f(int n, int m, short a[n][m][m], char b[m][m][n], int c[n][n]) {
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)
            for (int k = 0; k < m; k++) for (int l = 0; l < m; l++) c[i][j] += a[i][k][l] * b[k][l][j]; }";
    check(&tuned(contraction), "staged", &[&[19, 3]]);
}

#[test]
fn a_stencil_shares_loads_between_rows() {
    let source = "void f(int n, int m, int a[n][m], int b[n][m]) {
        for (int i = 1; i < n - 1; i++) for (int j = 1; j < m - 1; j++) {
            int up = a[i - 1][j];
            b[i][j] += up * up + 2 * a[i][j] - a[i + 1][j] + a[i][j + 1]; } }";
    check(&tuned(source), "4 rows", &[&[3, 3], &[37, 35], &[6, 4]]);
}

#[test]
fn a_loop_that_overwrites_its_operands_reads_a_copy() {
    let shift = "void f(int steps, int n, int a[n]) {
        for (int t = 0; t < steps; t++) for (int i = 0; i < n - 2; i++) a[i] = a[i + 1] - a[i + 2]; }";
    assert_eq!(check(&tuned(shift), "a copy of `a`", &[&[1, 1], &[3, 301]]).dispatches.len(), 6);
}

#[test]
fn a_recurrence_runs_in_wavefronts() {
    let source = "void f(int n, int m, int a[n][m]) {
        for (int i = 1; i < n; i++) for (int j = 1; j < m; j++) a[i][j] ^= a[i - 1][j] / 2 + a[i][j - 1] / 3; }";
    let mapped = tuned(source);
    let recording = check(&mapped, "wavefronts", &[&[1, 5], &[101, 81]]);
    assert_eq!(recording.dispatches.len(), 179);
    // Fronts of 1 to 63 points open and close the 100 by 80.
    assert_eq!(mapped.program.parallel_share(&recording), (8000.0 - 63.0 * 64.0) / 8000.0);
}

#[test]
fn a_serial_nest_keeps_its_outer_loop_on_the_host() {
    let source = "void f(int n, int a[n][n], int x[n]) {
        for (int i = 0; i < n; i++) x[i]++;
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) x[0] = x[0] / 2 + a[i][j]; }";
    assert_eq!(check(&tuned(source), "one invocation", &[&[9]]).dispatches.len(), 1 + 9);
}

#[test]
fn a_built_factorisation_is_blocked() {
    let b = Builder::new("f");
    let n = b.scalar::<i64>("n");
    let a = b.array::<u32, 2>("a", (n, n));
    let w = b.var("w", 0u32);
    b.for_range(0, n, |i| {
        let eliminate = |j, end| {
            w.set(a.get((i, j)));
            b.for_range(0, end, |k| w.set(w.get() - a.get((i, k)) * a.get((k, j))));
        };
        b.for_range(0, i, |j| {
            eliminate(j, j);
            a.set((i, j), w.get() + a.get((j, j)));
        });
        b.for_range(i, n, |j| {
            eliminate(j, i);
            a.set((i, j), w.get());
        });
    });
    let mapped = Mapped::new(&b.finish().unwrap(), Options::new(), Target::default()).unwrap();
    assert!(mapped.remarks.contains("staged"), "{}", mapped.remarks);
    check(&mapped, "tiled by 32", &[&[1], &[32], &[69]]);
}

#[test]
fn only_relaxed_floats_are_summed_in_trees() {
    let relaxed =
        |source| map(source, Options::new().float(FloatMode::Relaxed), Target::default()).unwrap();
    let dot = "float f(int n, float a[n]) { float s = 1; for (int i = 0; i < n; i++) s += a[i] * a[i]; return s; }";
    check(&relaxed(dot), "tree", &[&[0], &[1], &[1301]]);
    assert!(map(dot, Options::new(), Target::default()).err().unwrap().contains("relaxed"));
    for element in ["a[i][j]", "a[j][i]"] {
        let source = format!("void f(int n, float a[n][n], float y[n]) {{
            for (int i = 0; i < n; i++) {{ float by = y[i]; for (int j = 0; j < n; j++) y[i] -= by * {element}; }} }}");
        let mapped = map(&source, Options::new().float(FloatMode::Relaxed), Target::default());
        check(&mapped.unwrap(), "tree", &[&[1], &[35]]);
        assert!(!tuned(&source).remarks.contains("tree"));
    }
}

#[test]
fn long_reductions_are_cut_into_parts() {
    let source = "void f(int n, int m, int a[n][m], int out[2]) {
        int least = 5, sum = 0;
        for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { if (a[i][j] < least) least = a[i][j]; sum += a[i][j]; }
        out[0] = least; out[1] = sum; }";
    check(&tuned(source), "a grid runs `part`", &[&[0, 4], &[4, 0], &[259, 1], &[3, 300]]);
}

#[test]
fn scattered_updates_are_atomic() {
    let source = |body| {
        format!("void f(int n, int at[n][n], int x[20], float y[20][n]) {{
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {{ int k = at[i][j] + 9; {body} }} }}")
    };
    for body in ["x[k]++;", "if (j > i) x[k] ^= i; else x[19 - k] ^= 5;"] {
        check(&tuned(&source(body)), "atomic", &[&[0], &[13]]);
    }
    for body in ["y[k][0] -= j;", "y[k][j] += i;"] {
        let relaxed = Options::new().float(FloatMode::Relaxed);
        check(&map(&source(body), relaxed, Target::default()).unwrap(), "atomic", &[&[13]]);
    }
    for body in ["y[k][0] -= j;", "x[k]++; x[19 - k] ^= 5;", "x[k] += x[0] & 1;", "x[k] = i;"] {
        let mapped = map(&source(body), Options::new(), Target::default());
        assert!(!mapped.is_ok_and(|mapped| mapped.remarks.contains("atomic")), "{body}");
    }
}

#[test]
fn a_grid_takes_the_loop_around_a_branch_on_data() {
    let source = "void f(int n, int a[n][n]) {
        for (int i = 0; i < n; i++) if (a[i][0] > 0) for (int j = 0; j < n; j++) a[i][j] -= j; }";
    assert_eq!(check(&tuned(source), "a grid runs `i`", &[&[21]]).dispatches.len(), 1);
}

#[test]
fn a_periodic_border_is_no_kernel_of_its_own() {
    let source = "void f(int n, int a[n][n], int b[n][n]) {
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)
            b[i][j] = a[(i + 1) % n][j] - a[i][(j + n - 1) % n]; }";
    assert_eq!(check(&tuned(source), "`i`, `j`", &[&[1], &[21]]).dispatches.len(), 1);
}

#[test]
fn a_third_loop_fills_a_workgroup() {
    let source = "void f(int n, int a[2][n][3][4]) {
        for (int b = 0; b < 2; b++) for (int i = 1; i < n; i++)
            for (int j = 0; j < 3; j++) for (int k = 0; k < 4; k++) a[b][i][j][k] += b + i * j - k; }";
    check(&tuned(source), "4 by 3 by 16", &[&[2], &[35]]);
}

#[test]
fn temporaries_leave_the_loops_around_them_parallel() {
    let sweeps = "void f(int n, int m, unsigned a[n][m]) {
        for (int i = 0; i < n; i++) {
            unsigned c[m];
            c[0] = 1;
            for (int j = 1; j < m; j++) c[j] = a[i][j] * c[j - 1] + 1;
            for (int j = m - 2; j >= 0; j--) a[i][j] -= c[j] * a[i][j + 1]; } }";
    let mapped = tuned(sweeps);
    check(&mapped, "`c` becomes a temporary", &[&[3, 1], &[9, 7]]);
    assert!(!mapped.remarks.contains("one invocation"), "{}", mapped.remarks);
    // A copy of `b` for each step would not fit.
    let steps = "void f(int steps, int n, float a[n][n], float b[n][n], float sums[steps]) {
        for (int t = 0; t < steps; t++) {
            float sum = 0;
            for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) { b[i][j] = a[i - 1][j] - a[i][j]; sum += b[i][j]; }
            sums[t] = sum;
            for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = b[i][j]; } }";
    check(&tuned(steps), "a grid runs `i`, `j`", &[&[3, 7]]);
}

#[test]
fn irregular_code_stays_on_the_device() {
    for body in [
        "for (int i = 0; i < n; i++) { int k = 0; while (k < 9 && a[i][k] < 5) k++; x[i] = k; }",
        "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) if (a[i][j] == 3) { x[i] = j; break; }",
        "for (int i = 0; i < n; i++) switch (x[i] & 3) { case 0: x[i] = 1; break; case 1: x[i] *= 2; default: x[i]++; }",
        "for (int i = 0; i < n; i++) a[i][0] = y[x[i] + 9];",
        "for (int s = n / 2; s > 0; s /= 2) for (int i = 0; i < s; i++) x[i] += x[i + s];",
        "for (int i = n - 1; i >= 0; i -= 3) x[i] = i * 10000000000L / 7;",
        "if (n < 2) return -1; x[0] = 5; for (int i = 1; i < n; i++) x[i] += x[0]; if (n > 3) return x[n / 2];",
        "int t[n]; for (int i = 0; i < n; i += 2) t[i] = x[i]; for (int i = 0; i < n; i++) y[i] = t[n - 1 - i];",
        "memset(a, 0, sizeof(int) * n * n); for (int i = 0; i < n; i++) a[i][i] = 1; memcpy(y, a, sizeof(int) * n);",
    ] {
        let source =
            format!("int f(int n, int a[n][n], int x[n], int y[n]) {{ {body} return 7; }}");
        let mapped = map(&source, Options::new(), Target::default());
        assert_eq!(mapped.and_then(|mapped| mapped.compare(&[21])).err(), None, "{body}");
    }
}

#[test]
fn a_refusal_says_why() {
    for (body, reason) in [
        ("for (int i = 1; i < n; i++) x[i] = x[i - 1] * x[i - 1];", "no parallel band"),
        (
            "int k = 0; while (k < n && k * k < n) k++;\nfor (int i = 0; i < n; i++) x[i] = 9 / x[i];",
            "line 2: a device runs only modelled loops",
        ),
        (
            "while (x[0] > 0) for (int i = 0; i < n; i++) x[i]--;",
            "a value that the device computes",
        ),
        ("for (int i = 0; i < n; i++) x[i] = 9 / x[i];", "divisor may be zero"),
        (
            "int t[256]; for (int i = 0; i < n; i++) x[i]++; unsigned char m = x[0]; for (int i = 0; i < m; i++) t[i] = i; x[0] = t[9];",
            "a value that the device computes",
        ),
    ] {
        let source = format!("void f(int n, int x[n]) {{ {body} }}");
        let refusal = map(&source, Options::new(), Target::default()).err().unwrap();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn arguments_that_overlap_anywhere_fall_back() {
    let mapped =
        tuned("void f(int n, int *x, int *y) { for (int i = 0; i < n; i++) x[i] = y[i]++; }");
    let mut memory = Buffer::zeroed(crate::ir::Type::I32, 8).unwrap();
    // The loop touches no element twice, but copying `x` back whole would undo its writes to `y`.
    let stop = mapped.record(args![4, &mut memory, Argument::alias(1, 4)].into());
    assert!(matches!(&stop, Err(Stop::Fallback(reason)) if reason.contains("overlap")), "{stop:?}");
}

#[test]
fn counters_past_32_bits_fall_back() {
    let mapped = tuned(
        "void f(long from, int x[8]) { for (long i = from; i < from + 8; i++) x[i - from] = i % 7; }",
    );
    check(&mapped, "a grid", &[&[-3]]);
    let stop = mapped.record(args![1i64 << 33, &mut [0; 8]].into());
    assert!(matches!(&stop, Err(Stop::Fallback(reason)) if reason.contains("32-bit")), "{stop:?}");
}
