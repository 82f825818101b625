//! Register tiles. Arrays are as small as the nests allow, so reading too much is an error.

use super::Case;
use crate::ir::Plan;
use crate::ir::RemarkKind::{NotTiled, Unrolled, Vectorized};

const SHAPES: &[&[i64]] =
    &[&[0, 3, 3], &[3, 3, 0], &[1, 1, 1], &[8, 16, 9], &[11, 37, 19], &[19, 5, 3]];
const SQUARES: &[&[i64]] = &[&[0, 0, 0], &[1, 1, 1], &[7, 7, 7], &[21, 21, 21], &[18, 35, 11]];

/// `loops` gives each loop as `i:start:end`, outermost first.
fn nest(arguments: &str, loops: &str, statement: &str) -> Case {
    let parts = Vec::from_iter(loops.split(' ').map(|text| Vec::from_iter(text.split(':'))));
    let heads =
        parts.iter().map(|p| format!("for (long {0} = {1}; {0} < {2}; {0}++)", p[0], p[1], p[2]));
    let heads = Vec::from_iter(heads).join("\n");
    let source = format!("void f(long n, long m, long p, {arguments}) {{ {heads} {statement} }}");
    Case::new(&source, &[(parts[0][0], Plan::Product { threads: true })])
}

fn tiled(case: Case, sizes: &[&[i64]]) {
    assert!(case.check(sizes).says(Unrolled).contains("tile"));
}

#[test]
fn any_loop_order_gets_the_same_tile() {
    let arguments = "double c[n][m], double a[n][p], double b[p][m], double alpha";
    for loops in ["i:0:n j:0:m k:0:p", "i:0:n k:0:p j:0:m", "k:0:p j:0:m i:0:n"] {
        let case = nest(arguments, loops, "c[i][j] += alpha * a[i][k] * b[k][j];");
        assert_eq!(
            case.check(SHAPES).says(Unrolled),
            "a tile of 8 × 16 along `i` and `j` stays in registers, with 2 operands packed"
        );
    }
}

#[test]
fn operands_may_be_transposed_flat_or_reversed() {
    let loops = "i:0:n j:0:m k:0:p";
    tiled(
        nest("float c[n][m], float a[p][n], float b[m][p]", loops, "c[i][j] -= a[k][i] * b[j][k];"),
        SHAPES,
    );
    let flat = "double c[n * m], double a[n * p], double b[p * m]";
    tiled(
        nest(flat, loops, "c[j * n + i] += a[i * p + k] * b[k * m + m - 1 - j];").relaxed(),
        SHAPES,
    );
    let strided = "int c[n][m][2], int a[n][p], int b[p][m]";
    tiled(nest(strided, loops, "c[i][j][1] += a[i][k] * b[k][j];"), SHAPES);
}

#[test]
fn any_pair_of_operators_will_do() {
    let loops = "i:0:n k:0:p j:0:m";
    for (types, statement) in [
        (["int"; 2], "c[i][j] = MAX(c[i][j], a[i][k] + b[k][j]);"),
        (["float"; 2], "c[i][j] = MIN(a[i][k] + b[k][j], c[i][j]);"),
        (["int", "signed char"], "c[i][j] += a[i][k] * b[k][j];"),
        (["unsigned char"; 2], "c[i][j] |= a[i][k] & b[k][j] & 1 << k;"),
        (
            ["double"; 2],
            "c[i][j] += (a[i][k] - b[k][j]) * (a[i][k] - b[k][j]) + a[i][0] * b[0][j];",
        ),
    ] {
        let [x, operand] = types;
        let arguments = format!("{x} c[n][m], {operand} a[n][p], {operand} b[p][m]");
        tiled(nest(&arguments, loops, statement), &SHAPES[2..]);
    }
}

#[test]
fn triangles_and_bands_touch_nothing_outside() {
    let arguments = "double c[n][m], double a[n][p], double b[p][m]";
    for loops in [
        "i:0:n k:0:p j:0:MIN(i+1,m)",
        "i:0:n j:i:m k:0:p",
        "i:0:n j:0:m k:i+1:p",
        "i:0:n j:0:m k:0:MIN(j,p)",
        "i:0:n j:0:m k:0:MIN(MIN(i,j),p)",
        "i:0:n j:i:m k:i+1:MIN(j,p)",
        "i:2:n j:MAX(0,i-4):MIN(m,i+9) k:MAX(0,i+j-9):MIN(p,i+3)",
    ] {
        tiled(nest(arguments, loops, "c[i][j] += a[i][k] * b[k][j];"), SQUARES);
    }
    // Each subscript leaves its array just outside the nest.
    let packed = "double c[n], double a[n][n], double b[n * n], double x[n][n]";
    let statement = "x[i][j - i] += a[n - 1 - k + i][k - i] * b[(j - k) * n] * c[k];";
    nest(packed, "i:0:n j:i:n k:i:j+1", statement).check(SQUARES);
    let shifted = "double c[n][n], double a[n * n], double b[n * n]";
    let statement = "c[i][j] += a[(k - i) * n] * b[j - k];";
    tiled(nest(shifted, "i:0:n j:i:n k:i:j+1", statement), SQUARES);
}

#[test]
fn batches_run_around_the_tiles() {
    let sizes: &[&[i64]] = &[&[0, 2, 2], &[3, 18, 5], &[10, 9, 4]];
    let own = "float c[3][n][m], float a[3][n][p], float b[3][p][m]";
    tiled(nest(own, "h:0:3 i:0:n j:h:m k:0:p", "c[h][i][j] += a[h][i][k] * b[h][k][j];"), sizes);
    let shared = "double c[p][n][m], double a[p][n][m], double b[m][m]";
    tiled(nest(shared, "h:0:p i:0:n j:0:m k:0:m", "c[h][i][j] += a[h][i][k] * b[k][j];"), sizes);
}

#[test]
fn convolutions_have_several_reduction_loops() {
    let sizes: &[&[i64]] = &[&[1, 1, 1], &[9, 19, 2], &[3, 70, 3]];
    let planes = "float out[n][2][m], float in[p][4][m + 2], float w[n][p][3][3]";
    let statement = "out[o][y][x] += w[o][c][v][u] * in[c][y + v][x + u];";
    tiled(nest(planes, "o:0:n y:0:2 x:0:m c:0:p v:0:3 u:0:3", statement), sizes);
    let padded = "float out[n][2][m], float in[p][2][m], float w[n][p][3][3]";
    let loops = "o:0:n y:0:2 x:0:m c:0:p v:MAX(0,1-y):MIN(3,3-y) u:MAX(0,1-x):MIN(3,m+1-x)";
    tiled(
        nest(padded, loops, "out[o][y][x] += w[o][c][v][u] * in[c][y + v - 1][x + u - 1];"),
        sizes,
    );
    let pixels = "double out[2][n][m], double in[3][n + 1][p], double w[m][p][2][2]";
    let statement = "out[y][x][o] += in[y + v][x + u][c] * w[o][c][v][u];";
    tiled(nest(pixels, "y:0:2 x:0:n o:0:m v:0:2 u:0:2 c:0:p", statement), sizes);
}

#[test]
fn threads_share_columns_or_rows() {
    let arguments = "double c[n][m], double a[n][p], double b[p][m]";
    let statement = "c[i][j] += a[i][k] * b[k][j];";
    // Most of the box is empty, which keeps the interpreter quick.
    tiled(
        nest(arguments, "i:0:n j:MAX(0,i-2):MIN(m,i+2) k:MAX(0,j-2):MIN(p,j+2)", statement),
        &[&[90, 90, 90]],
    );
    tiled(nest(arguments, "i:0:n j:0:m k:i:MIN(p,i+2)", statement), &[&[200, 14, 200]]);
}

#[test]
fn nests_without_sharing_get_plain_plans() {
    let arguments = "double y[n + m], double a[n][m], double x[n + m], double b[n][m]";
    for (loops, statement) in [
        ("i:0:n k:0:m", "y[i] += a[i][k] * x[k];"),
        ("j:0:m k:0:n", "y[j] += a[k][j] * x[k];"),
        ("j:0:m k:j:n", "y[j] += a[k][j] * x[k];"),
        ("j:0:m k:0:n", "y[j] += x[j + k] * x[k];"),
        ("i:0:n j:0:m", "b[i][j] += x[i] * y[j];"),
        ("i:2:n j:0:m k:0:3", "b[i][j] += a[i - k][j] * x[k];"),
    ] {
        let case = nest(arguments, loops, statement);
        assert!(!case.check(&SHAPES[1..]).says(Vectorized).is_empty(), "{statement}");
        case.relaxed().check(&[&[70, 67, 0]]);
    }
}

#[test]
fn a_nest_that_is_not_perfect_runs_in_order() {
    let case = nest(
        "int c[n], int a[n][m]",
        "i:0:n",
        "{ c[i] = 0; for (long k = 0; k < m; k++) c[i] += a[i][k]; }",
    );
    assert!(case.compare(SHAPES).says(NotTiled).contains("perfectly nested"));
}
