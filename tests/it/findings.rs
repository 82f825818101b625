//! What the fuzzers have found, each cut down to its cause.

use polylift::Options;

use crate::transform::harness::agrees;

/// Compiles with the checker and the verifier, and compares with the interpreter at `sizes`.
fn check(source: &str, sizes: &[i32]) {
    let function = polylift::frontend::c::parse(source, None).unwrap();
    let kernel = polylift::compile(&function, &Options::new().threads(2).verify(true)).unwrap();
    agrees(&function, &kernel, sizes);
}

#[test]
fn the_checker_sees_through_a_repeated_copy_onto_itself() {
    let source = "void f(int n, int m, double a[n][n], int b[n][n]) {
        for (int t = 0; t < m; t++) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
            a[i][j] = a[i][j];
            b[i][j] += b[i][i] % 101;
        }
    }";
    check(source, &[9, 3]);
}
