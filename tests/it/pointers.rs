//! Structures, descriptors and tables of rows, beside their plain twins.

use std::collections::BTreeSet;

use polylift::frontend::c;
use polylift::ir::build::Builder;
use polylift::ir::{CallError, Pointees, RemarkKind};
use polylift::{Kernel, Options, args, compile};

fn kernel(source: &str) -> Kernel {
    let options = Options::new().verify(true).threads(2).estimate("n", 2000);
    compile(&c::parse(source, None).unwrap(), &options).unwrap()
}

fn done(source: &str) -> BTreeSet<String> {
    let kernel = kernel(source);
    let kinds = kernel.report().remarks().iter().map(|remark| remark.kind());
    let counts = |kind: &RemarkKind| !kind.is_missed() && *kind != RemarkKind::Assumed;
    kinds.filter(counts).map(|kind| format!("{kind:?}")).collect()
}

#[test]
fn each_form_gets_what_its_plain_twin_gets() {
    let product = |arguments: &str, [c, a, b]: [&str; 3]| {
        format!(
            "typedef struct {{ long ld; double *data; }} Matrix; double A[2000][2000], B[2000][2000], C[2000][2000];
             void f(int n, {arguments}) {{
                 for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) {c} += {a} * {b};
             }}"
        )
    };
    let arrays = ["c[i][j]", "a[i][k]", "b[k][j]"];
    let plain = done(&product("double c[n][n], double a[n][n], double b[n][n]", arrays));
    assert!(plain.contains("Vectorized"), "{plain:?}");
    for form in [
        product("double **c, double **a, double **b", arrays),
        product("int unused", ["C[i][j]", "A[i][k]", "B[k][j]"]),
        product(
            "Matrix *c, const Matrix *a, Matrix b",
            ["c->data[i * c->ld + j]", "a->data[i * a->ld + k]", "b.data[k * b.ld + j]"],
        ),
    ] {
        assert_eq!(done(&form), plain, "{form}");
    }
    assert_eq!(
        done(
            "struct p { float x, y; }; void f(int n, float *d, struct p *a) { for (int i = 0; i < n; i++) d[i] = a[i].x * a[i].y; }"
        ),
        done(
            "void f(int n, float *d, float *a) { for (int i = 0; i < n; i++) d[i] = a[2 * i] * a[2 * i + 1]; }"
        ),
    );
}

#[test]
fn a_pointer_that_leads_nowhere_is_out_of_bounds() {
    let kernel = kernel(
        "void f(int n, int **rows) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) rows[i][j]++; }",
    );
    let (mut data, shared) = ([0; 1600], [0; 40]);
    for last in 0..4 {
        let mut pointees = Pointees::new();
        let (first, read_only) = (pointees.add(&mut data), pointees.add(&shared));
        let mut rows = Vec::from_iter((0..40).map(|row| first + 160 * row));
        rows[39] = [rows[39], 0, rows[39] + 4, read_only][last];
        match kernel.call(args![40, &rows, &mut pointees]) {
            Ok(outcome) => assert!(last == 0 && outcome.optimized() && data == [1; 1600]),
            Err(error) => {
                assert!(last > 0 && matches!(error, CallError::OutOfBounds { .. }), "{error}")
            }
        }
    }
}

#[test]
fn a_store_may_change_the_descriptor_that_led_to_it() {
    let kernel = kernel(
        "struct v { long n; long *data; };
         void f(int n, struct v **of) { for (int i = 0; i < (*of)->n; i++) (*of)->data[i] = 0; }",
    );
    let mut memory = vec![100u64; 100];
    memory[1] = memory.as_ptr().addr() as u64;
    let mut pointees = Pointees::new();
    let of = [pointees.add(&mut memory)];
    kernel.call(args![0, &of, &mut pointees]).unwrap();
    assert_eq!((memory[0], memory[2]), (0, 100));
}

#[test]
fn the_builder_follows_pointers_too() {
    let b = Builder::new("twice");
    let (n, rows) = (b.scalar::<i64>("n"), b.pointer::<u64>("rows"));
    b.for_range(0, n, |i| {
        let row = b.pointed::<f32>("row", rows.get(i));
        b.for_range(0, n, |j| row.set(j, row.get(j) * 2.0));
    });
    let kernel = compile(&b.finish().unwrap(), &Options::new().verify(true)).unwrap();
    let (mut data, mut pointees) = (vec![1f32; 10_000], Pointees::new());
    let first = pointees.add(&mut data);
    let rows = Vec::from_iter((0..100).map(|row| first + 400 * row));
    assert!(kernel.call(args![100, &rows, &mut pointees]).unwrap().optimized());
    assert_eq!(data, [2.0; 10_000]);
}

#[test]
fn a_failed_assertion_ends_the_call() {
    let kernel = kernel(
        "#include <assert.h>\nvoid f(int n, int a[n]) { for (int i = 0; i < n; i++) {\nassert(a[i] >= 0); a[i]--; } }",
    );
    let mut a = [0; 50];
    kernel.call(args![50, &mut a]).unwrap();
    let error = kernel.call(args![50, &mut a]).unwrap_err();
    assert!(matches!(error, CallError::AssertionFailed { .. }), "{error}");
    assert_eq!(error.span().unwrap().line(), 3);
}

#[test]
fn a_row_that_data_choose_is_tested_at_both_ends() {
    for column in ["k", "n - 1 - k", "2 * k"] {
        let source = format!(
            "void f(int n, int m, const int *start, const int *x, int *y) {{
                for (int i = 0; i < m; i++) for (int k = 0; k < n; k++) y[i] += x[start[i] * 3 + {column}] * k;
            }}"
        );
        let (function, kernel) = (c::parse(&source, None).unwrap(), kernel(&source));
        let x = Vec::from_iter(0..if column == "2 * k" { 127 + 30 } else { 64 + 30 });
        for (n, start) in [(64, 0), (64, 10), (64, 11), (64, -1), (65, 10), (0, 1000), (1, 1000)] {
            let (mut expected, mut found) = ([0; 2], [0; 2]);
            let wanted = function.interpret(args![n, 2, &[0, start], &x, &mut expected]);
            let result = kernel.call(args![n, 2, &[0, start], &x, &mut found]);
            assert_eq!(result.as_ref().err(), wanted.as_ref().err(), "{column}, {n}, {start}");
            assert!(result.is_err() || found == expected);
        }
    }
}

#[test]
fn data_may_choose_an_element_before_a_pointer_in_memory() {
    let kernel = kernel(
        "struct table { int *middle; };
         void f(int n, const struct table *t, int *at, int *out) { for (int i = 0; i < n; i++) out[i] = t->middle[at[i]]; }",
    );
    let (squares, at) =
        (Vec::from_iter((0..20).map(|k| k * k)), Vec::from_iter((0..2000).map(|i| i % 20)));
    for middle in [0, 10, 20] {
        let (mut pointees, mut out) = (Pointees::new(), [0; 2000]);
        let (table, at) = (
            [pointees.add(&squares) + 4 * middle as u64],
            Vec::from_iter(at.iter().map(|at| at - middle)),
        );
        let outcome = kernel.call(args![2000, &table, &at, &mut out, &mut pointees]).unwrap();
        assert!((0..2000).all(|i| out[i] == squares[i % 20]));
        assert!(middle > 0 || outcome.optimized());
    }
}

#[test]
fn data_may_choose_an_element_of_rows_that_lie_in_any_even_order() {
    let kernel = kernel(
        "void f(int n, int m, int **rows, int *at, int *out) {
             for (int r = 0; r < m; r++) for (int i = 0; i < n; i++) out[r * n + i] = rows[r][at[i]]; }",
    );
    let (data, at) = (Vec::from_iter(0..40), Vec::from_iter((0..500).map(|i| i % 10)));
    for (order, are_apart) in [([0, 1, 2, 3], false), ([3, 2, 1, 0], false), ([0, 1, 2, 3], true)] {
        let (mut pointees, mut out) = (Pointees::new(), [0; 2000]);
        let starts = match are_apart {
            true => Vec::from_iter(data.chunks(10).map(|row| pointees.add(row))),
            false => Vec::from_iter((pointees.add(&data)..).step_by(40).take(4)),
        };
        kernel
            .call(args![500, 4, &order.map(|row| starts[row]), &at, &mut out, &mut pointees])
            .unwrap();
        assert!((0..2000).all(|k| out[k] as usize == 10 * order[k / 500] + k % 10));
    }
}

#[test]
fn no_local_array_is_read_before_it_exists() {
    kernel(
        "#include <stdlib.h>
         void f(long n, const struct { char *data; } *a) {
             char *t = calloc(n * n, 1);
             for (long r = 0; r < 2; r++) for (long j = 2; j < n; j++) for (long i = 0; i < n; i++) {
                 if (r >= n || t[i + r] <= 0) continue;
                 if (a->data[j] > 1) continue;
             }
         }",
    )
    .call(args![5i64, &[0u64], &mut Pointees::new()])
    .unwrap();
}
