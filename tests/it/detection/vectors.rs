//! Loops that run in vectors only once their arrays, subscripts or inner loops are reshaped.

use polylift::ir::RemarkKind::Vectorized;
use polylift::{FloatMode, Options};

use super::harness::{Subject, parse};

const SIZES: &[&str] = &["n=0 m=3", "n=1 m=1", "n=37 m=5", "n=19 m=150"];

/// Asserts that a remark on vectors has `words`, and that each width of vectors is right.
#[track_caller]
fn runs_in_vectors(arguments: &str, body: &str, words: &str, data: &str) {
    runs_in_vectors_from(128, arguments, body, words, data);
}

/// The same, if narrower vectors than these would not pay.
#[track_caller]
fn runs_in_vectors_from(least_bits: u16, arguments: &str, body: &str, words: &str, data: &str) {
    let function = parse(&format!("void f(int n, int m, {arguments}) {{ {body} }}"));
    let calls: Vec<String> = SIZES.iter().map(|sizes| format!("{sizes} {data}")).collect();
    for (bits, float) in
        [(128, FloatMode::Strict), (256, FloatMode::Strict), (512, FloatMode::Relaxed)]
    {
        let options = Options::new().threads(2).max_vector_bits(bits).float(float).verify(true);
        let subject = Subject::with(function.clone(), options);
        let remarks = subject.remarks(Vectorized);
        assert!(
            bits < least_bits || remarks.iter().any(|r| r.message().contains(words)),
            "{bits} bits: {arguments} {body} {:#?}",
            subject.remarks(polylift::ir::RemarkKind::NotVectorized)
        );
        subject.agrees(&calls.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

#[test]
fn a_small_local_array_becomes_scalars() {
    let window = "for (int k = 0; k < 5; k++) p[k] = a[y][x + k];
        for (int i = 0; i < 3; i++) for (int j = 0; j < 4 - i; j++)
          if (p[j] > p[j + 1]) { uint8_t t = p[j]; p[j] = p[j + 1]; p[j + 1] = t; }
        b[y][x] = p[2];";
    let each = "for (int y = 0; y < n; y++) for (int x = 0; x < m; x++)";
    for body in [
        format!("{each} {{ uint8_t p[5]; {window} }}"),
        format!("uint8_t p[5]; {each} {{ {window} }}"),
    ] {
        runs_in_vectors("uint8_t a[n][m + 4], uint8_t b[n][m]", &body, "`x`", "");
    }
}

#[test]
fn sums_under_one_condition_are_reductions() {
    let body = "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) {
        int d[3], r = 0;
        for (int k = 0; k < 3; k++) { d[k] = p[k][i] - q[k][j]; r += d[k] * d[k]; }
        if (r < 60) { int c = 60 - r; for (int k = 0; k < 3; k++) s[k][i] += c * d[k]; } }";
    runs_in_vectors("int p[3][n], int q[3][m], int s[3][n]", body, "lanes", "");
}

#[test]
fn a_small_block_stays_with_its_iteration() {
    let body = "for (int b = 0; b < n; b++) { int t[8][8];
        for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) t[i][j] = a[b][i][j] * c[i][j];
        for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) {
          int s = 0; for (int k = 0; k < 8; k++) s += c[i][k] * t[k][j]; a[b][i][j] = s; } }";
    runs_in_vectors("int a[n][8][8], int c[8][8]", body, "`j`", "");
}

#[test]
fn a_scattered_sum_is_finished_one_element_at_a_time() {
    let body = "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) c[i + j] += a[i] * b[j];";
    runs_in_vectors("float a[n], float b[m], float c[n + m]", body, "lanes", "");
}

#[test]
fn subscripts_that_data_shift_or_choose() {
    let rows =
        "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) b[i][j] += a[k[i]][j + k[i]];";
    runs_in_vectors("int k[n], int a[4][m + 4], int b[n][m]", rows, "`j`", "k%4");
    for (table, element) in [("t[4][4]", "t[k[j]][k[j + 1]]"), ("t[m + 4]", "t[k[j] + 1]")] {
        let body = format!("for (int j = 0; j < m; j++) b[j] = (b[j] * 3 + j) * b[j] - {element};");
        runs_in_vectors(&format!("short k[m + 1], float {table}, float b[m]"), &body, "`j`", "k%3");
    }
}

#[test]
fn channels_and_enlarged_images() {
    let each = "for (int y = 0; y < n; y++) for (int x = 1; x < m; x++)";
    for (channels, statement) in [
        (3, "for (int c = 0; c < 3; c++) b[y][x][c] = a[y][x][c] - a[y][x - 1][c];"),
        (4, "for (int c = 0; c < 4; c++) b[y][x][c] = a[y][x][3 - c] + c;"),
        (2, "{ b[y][x][1] += a[y][x][0]; b[y][x][0] ^= b[y][x][1]; }"),
        (1, "b[y][x][0] = a[y / 2][(x + 1) / 3][0] + x % 3;"),
    ] {
        for ty in ["uint8_t", "int"] {
            let arguments = format!("{ty} a[n][m][{channels}], {ty} b[n][m][{channels}]");
            // One such pixel fills 128 bits.
            let least_bits = if (channels, ty) == (4, "int") { 256 } else { 128 };
            runs_in_vectors_from(least_bits, &arguments, &format!("{each} {statement}"), "`x`", "");
        }
    }
}

#[test]
fn lanes_leave_an_inner_loop_one_by_one() {
    for search in [
        "while (k < n && v % 7 != 1) { v = v * 3 + k; k++; }",
        "for (; k < n; k++) { v = v * 5 + 1; if (v % 11 == 2) { v = 0; break; } v ^= k; }",
    ] {
        let body = format!(
            "for (int x = 0; x < m; x++) {{ unsigned v = a[x]; int k = 0; {search} a[x] = v + k; }}"
        );
        runs_in_vectors("unsigned a[m]", &body, "`x`", "");
    }
}

#[test]
fn alignments_of_several_statements_run_along_diagonals() {
    let body = "for (int i = 1; i <= n; i++) for (int j = 1; j <= m; j++) {
        int gap = h[i][j - 1] - 4; if (e[i][j - 1] - 1 > gap) gap = e[i][j - 1] - 1;
        e[i][j] = gap;
        int best = h[i - 1][j - 1] + s[a[i - 1]][b[j - 1]];
        if (h[i - 1][j] - 4 > best) best = h[i - 1][j] - 4;
        h[i][j] = best > gap ? best : gap; }";
    let arguments = "char a[n], char b[m], int s[4][4], int h[n + 1][m + 1], int e[n + 1][m + 1]";
    runs_in_vectors(arguments, body, "diagonals", "a%4 b%4");
}

#[test]
fn the_best_of_several_costs_is_found_for_many_elements_at_once() {
    let body = "for (int x = 0; x < m; x++) { int best = 999, at = 0;
        for (int k = 0; k < n; k++) {
          int s = 0; for (int j = 0; j < 3; j++) s += abs(a[x + j] - b[x + j + k]);
          if (s < best) { best = s; at = k; } }
        c[x] = at; }";
    runs_in_vectors("int a[m + 2], int b[m + n + 2], int c[m]", body, "`x`", "");
}

#[test]
fn lanes_pass_scalars_on() {
    for body in [
        "int last = 3; for (int i = 0; i < m; i++) { int now = a[i]; a[i] = now * now - last; last = now; } b[0] = last;",
        "int p = 1, q = 2; for (int i = 0; i < m; i++) { int now = a[i]; a[i] = now * q - p; q = p; p = now; } b[0] = p + q;",
        "int sum = 5; for (int i = 0; i < m; i++) { b[i] = sum * sum * sum / 3; sum -= a[i] * a[i] / 7; } a[0] = sum;",
        "int top = -9; for (int i = 0; i < m; i++) { if (a[i] > top) top = a[i]; b[i] = (top - a[i]) * top / 3 + a[i] / 5; }",
    ] {
        runs_in_vectors("int a[m], int b[m]", body, "`i` runs in vectors", "");
    }
}

#[test]
fn the_free_work_of_a_sequential_loop_runs_in_vectors() {
    let body = "for (int i = 0; i < 4 * m; i++) b[(int)(x[i] * x[i] / 9 + x[i] * 0.5f) & 15] += i;";
    runs_in_vectors("float x[4 * m], int b[16]", body, "what does not wait", "");
}

#[test]
fn a_sum_over_a_window_keeps_its_lanes_apart() {
    let body = "for (int k = 0; k < 3; k++) { int s = 0;
        for (int y = 0; y < n; y++) for (int x = 0; x < m; x++) s += abs(a[y][x + k] - a[y + 1][x]);
        b[k] = s; }";
    runs_in_vectors("uint8_t a[n + 1][m + 3], int b[3]", body, "`x`", "");
}

#[test]
fn lanes_load_their_own_subscripts() {
    for ty in ["uint8_t", "signed char", "short", "int", "long"] {
        for element in [
            "t[k[j]]",
            "t[k[j] + 2]",
            "t[3L * k[j] + j]",
            "t[(long)n * j + k[j]]",
            "t[9 - k[j + 1]]",
        ] {
            let body = format!(
                "for (int j = 0; j < m; j++) b[j] = (b[j] * 3 + j) / (b[j] + 5) - {element};"
            );
            runs_in_vectors(&format!("{ty} *k, float *t, float b[m]"), &body, "`j`", "k%5 t#4000");
        }
    }
    let body = "for (int j = 0; j < m; j++) { int at = k[j]; k[j] = 0; b[j] = (b[j] * 3 + j) / (b[j] + 5) - t[at]; }";
    runs_in_vectors("int k[m], float t[5], float b[m]", body, "`j`", "k%5");
}

#[test]
fn a_lane_whose_subscript_leaves_its_array_is_an_error() {
    for bits in [128, 256, 512] {
        let source = "void f(int m, int *k, double *t, double *b) {
            for (int j = 0; j < m; j++) b[j] = b[j] / (b[j] + 5) - t[k[j] - 1]; }";
        let subject =
            Subject::with(parse(source), Options::new().max_vector_bits(bits).verify(true));
        subject
            .agrees(&["m=64 k:1,9,3 t#9"])
            .traps(&["m=64 k:1,9,3 t#8", "m=64 k:1,2,3,4,5,0 t#9"]);
    }
}

#[test]
fn a_loop_under_a_branch_on_data_is_counted() {
    let each = "for (int y = 0; y < n; y++) if (on[y] > 0)";
    for inner in [
        "for (int x = 0; x < m; x++) b[a[x] & 7] += x * y;",
        "for (int x = m - 1; x >= 0 && x > y - 9; x--) b[a[x] & 7] -= a[x + y];",
        "{ int x = 0; for (; x < on[y]; x += 2) b[x + (a[x] & 1)] ^= b[0]; b[9] += x; }",
        "for (int x = 0; x < b[1]; x++) b[a[x] & 1] -= 1;",
    ] {
        let function =
            parse(&format!("void f(int n, int m, int *on, int *a, int *b) {{ {each} {inner} }}"));
        let subject = Subject::new(function, FloatMode::Strict);
        subject.agrees(SIZES).agrees(&[
            "n=5 m=40 a#40",
            "n=5 m=40 a#39",
            "n=5 m=300 b#7",
            "n=5 m=9 on:0 a#1",
        ]);
    }
}

#[test]
fn lanes_share_a_loop_that_only_some_enter() {
    for (start, rest) in [(1, "k < 9; k++"), (30, "k >= 2; k -= 2"), (5, "k < 5; k++")] {
        let body = format!("for (int x = 0; x < m; x++) {{ unsigned v = a[x] * 2654435761u, run = v;
            if (v & 4) {{ int k; for (k = {start}; {rest}) run += v >> k; run += k; }} a[x] = run; }}");
        runs_in_vectors_from(256, "unsigned a[m]", &body, "`x`", "");
    }
}

#[test]
fn a_search_keeps_what_it_loads_again_and_again() {
    let body = "for (int x = 0; x < m; x++) { unsigned v = 1; int k = 0;
        while (k < a[x] && k < n) { v = v * b[x] + 1; if (v % 5 == 0) break; v += c[x]; k++; } out[x] = v + k; }";
    runs_in_vectors("int a[m], int b[m], int c[m], unsigned out[m]", body, "`x`", "");
}

#[test]
fn a_costly_branch_that_no_lane_takes_changes_nothing() {
    let body = "for (int x = 0; x < m; x++) { int t;
        if (a[x] > 7) { t = a[x] * x; b[x] = t; c[x] = t * t; a[x] = 1; } else t = -1; d[x] = t; }";
    for data in ["", "a:0", "a:9", "a:0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,8"] {
        runs_in_vectors_from(256, "int a[m], int b[m], int c[m], int d[m]", body, "`x`", data);
    }
}

#[test]
fn borders_that_data_place_are_split_off() {
    let each = "for (int y = 0; y < n; y++) for (int x = 0; x < m; x++)";
    for statement in [
        "{ int at = x + d[y]; b[y][x] = at >= 0 && at < m ? a[y * m + at] : -1; }",
        "{ unsigned at = x + d[y]; b[y][x] = at < m ? a[y * m + at] : -1; }",
        "if (x != d[y] && 2 < x) b[y][x] = a[y * m + x - 3];",
        "b[y][x] += a[(x == 0 ? m - 1 : x - 1) + (d[y] & 1)] + a[x >= m - 1 ? 0 : x + 1];",
        "if (x + (unsigned)d[y] + 4294967290u > 5u) b[y][x] = a[x];",
        "{ int at = x + d[y]; b[y][x] = a[at < 0 ? 0 : at > m - 1 ? m - 1 : at]; }",
        "{ unsigned at = x + d[y]; b[y][x] = a[at < m ? at : m]; }",
    ] {
        let body = format!("{each} {statement}");
        runs_in_vectors_from(256, "int d[n], int *a, int b[n][m]", &body, "`x`", "a#3000");
    }
}

#[test]
fn a_number_that_an_argument_steps_stays_narrow() {
    let body = "unsigned u = 7; for (int x = 0; x < m; x++) { b[x] = b[x] * 3 + (u >> 9 ^ u); u += n * 2654435761u; }";
    runs_in_vectors("unsigned b[m]", body, "`x`", "");
}

#[test]
fn a_counter_that_is_compared_as_unsigned_goes_on_below_zero() {
    for (test, step) in [
        ("i > lo", "i -= 2"),
        ("i >= lo", "i--"),
        ("i - sizeof(int) >= lo", "i--"),
        ("i > lo", "i--"),
        ("i <= -1 - lo", "i++"),
    ] {
        let source = format!(
            "void f(int n, unsigned long lo, int *from, unsigned *a) {{
            for (int j = 0; j < n; j++) {{ int i = from[j], k = 0; unsigned s = 0;
                while ({test} && k < 50) {{ s = s * 3 + i; k++; {step}; }} a[j] = s + k; }} }}"
        );
        Subject::new(parse(&source), FloatMode::Strict)
            .agrees(&["n=3 lo=0 from:5,-4,8", "n=40 lo=1"]);
    }
    let source = "void f(int n, unsigned long lo, int *from, unsigned *a, unsigned *b) { for (int j = 0; j < n; j++) {
        unsigned s = 0; for (int i = from[j]; i >= lo; i--) s = s * 3 + a[i]; b[j] = s; } }";
    Subject::new(parse(source), FloatMode::Strict).traps(&["n=3 lo=0 from:5"]);
}

#[test]
fn a_loop_whose_test_overflows_still_ends() {
    let source = "void f(int n, int big, int *from, unsigned *a) { for (int j = 0; j < n; j++) {
        int i = from[j]; unsigned s = 0; while (i + big < -2147483600) { s = s * 3 + i; i++; } a[j] = s; } }";
    let kernel = polylift::compile(&parse(source), &Options::new()).unwrap();
    assert!(kernel.call(polylift::args![1, i32::MAX, &[5], &mut [0u32]]).is_ok());
}

#[test]
fn a_narrow_phase_may_wrap_around() {
    for (ty, step) in [
        ("uint16_t", "s"),
        ("uint16_t", "1237"),
        ("uint8_t", "s"),
        ("short", "-999"),
        ("unsigned", "s"),
    ] {
        let source = format!("void f(int n, int s, int *a) {{ {ty} phase = 3;
            for (int i = 0; i < n; i++, phase += {step}) {{ int z = (short)phase; if (z > 99) z = -z; a[i] += z; }} }}");
        Subject::new(parse(&source), FloatMode::Strict).passes(&[
            "n=1000 s=1237",
            "n=1000 s=-70000",
            "n=0",
        ]);
    }
}

#[test]
fn a_list_of_neighbours_becomes_scalars() {
    let body = "for (int x = 1; x < m; x++) { int p[8] = { a[x - 1], a[x], a[x + 1], a[x + 2], a[x + 5], 1, a[x + 3], n }, rises = 0;
        for (int k = 0; k < 8; k++) rises += p[k] < p[(k + 1) % 8]; b[x] = rises; }";
    runs_in_vectors("uint8_t a[m + 5], uint8_t b[m]", body, "`x`", "");
}

#[test]
fn a_search_through_a_few_constants_is_written_out() {
    for search in [
        "int k; for (k = 0; k < 8; k++) if (a[i] < edge[k]) break;",
        "int k = 7; while (k > 0 && !(a[i] & 1 << k)) k--;",
        "uint8_t k = 250; for (; k != 2 && a[i] > edge[k & 7]; k += 2) b[i] += 1;",
    ] {
        let body = format!("for (int i = 0; i < m; i++) {{ {search} b[i] += k; }}");
        let arguments = "const int a[m], const int edge[8], int b[m]";
        runs_in_vectors_from(256, arguments, &body, "`i`", "");
        let function = parse(&format!("void f(int m, {arguments}) {{ {body} }}"));
        let remarks = Subject::new(function, FloatMode::Strict);
        assert_eq!(remarks.remarks(polylift::ir::RemarkKind::NotModelled).len(), 0, "{search}");
    }
}

#[test]
fn what_both_sides_of_a_choice_load_needs_no_guard() {
    let source = "void f(int n, int m, const int w[n], const int a[m], int b[m]) {
        for (int t = 0; t < n; t++) for (int i = 0; i < m; i++) b[i] += a[i] & 1 ? w[t] : -w[t];
    }";
    let text = polylift::emit(&parse(source), &Options::new(), polylift::Stage::Lowered).unwrap();
    assert!(text.contains("splat") && !text.contains("length(w)"), "{text}");
    Subject::new(parse(source), FloatMode::Strict).agrees(SIZES);
}

#[test]
fn lanes_that_skip_a_branch_load_only_what_the_source_does() {
    let element = "a[b[i] > 1 ? at[i] - 9 : 0]";
    for body in [
        format!("b[i] = at[i] & 1 ? {element} : -{element};"),
        format!("int t = {element}; if (at[i] & 1) b[i] = t * {element};"),
        "int t = a[at[i]]; at[i] = b[i] & 1 ? 0 : 1 << 28; if (b[i] & 1) b[i] = t + a[at[i]];".into(),
        "int k = at[i], t = a[k]; for (int j = 0; j < m; j++) { if (b[i] & 1) t += a[k]; k = b[i] & 1 ? j & 7 : 1 << 28; } b[i] = t;".into(),
    ] {
        let source = format!("void f(int n, int m, const int a[128], int at[n], int b[n]) {{
            for (int i = 0; i < n; i++) {{ {body} }} }}");
        for bits in [128, 256, 512] {
            let options = Options::new().max_vector_bits(bits).verify(true);
            Subject::with(parse(&source), options).passes(&["n=100 m=3 at:9,50,99,13,12 b%4"]);
        }
    }
}

#[test]
fn a_search_that_may_end_before_its_array_keeps_its_checks() {
    for search in ["k < 8 && x[i + k] > 100", "k < 16 && t[k] > 100"] {
        let source = format!(
            "void f(int n, const int x[n], const int t[4], int out[n]) {{
            for (int i = 0; i < n; i++) {{ int k = 0; while ({search}) k++; out[i] = k; }} }}"
        );
        Subject::new(parse(&source), FloatMode::Strict).passes(&["n=50 x%9 t%9"]);
    }
}
