//! Code that does more than its source: it repeats iterations, loads ahead, or stores old values back.

use polylift::ir::{Argument, Function};
use polylift::{Kernel, Options, Stage, args};

use crate::transform::harness::{agrees, call};

const WIDTHS: [u16; 3] = [128, 256, 512];

fn options(bits: u16) -> Options {
    Options::new().threads(2).max_vector_bits(bits).verify(true)
}

fn compile(source: &str, bits: u16) -> (Function, Kernel) {
    let function = polylift::frontend::c::parse(source, None).unwrap();
    let kernel = polylift::compile(&function, &options(bits)).unwrap();
    (function, kernel)
}

/// Also interprets the optimised loops, which shows races and stray accesses. Tells whether they always ran.
fn compare(source: &str) -> bool {
    let mut is_optimized = true;
    for bits in WIDTHS {
        let (function, kernel) = compile(source, bits);
        let optimized = polylift::optimize(&function, &options(bits)).unwrap();
        call(&function, &[60], |arguments| optimized.function().interpret(arguments));
        for n in [15, 16, 31, 33, 60, 127, 250] {
            is_optimized &= agrees(&function, &kernel, &[n]);
        }
    }
    is_optimized
}

fn check(source: &str) {
    assert!(compare(source), "it runs as written:\n{source}");
}

fn lowered(source: &str) -> String {
    let function = polylift::frontend::c::parse(source, None).unwrap();
    polylift::emit(&function, &Options::new().max_vector_bits(128), Stage::Lowered).unwrap()
}

#[test]
fn an_operation_in_place_touches_each_element_once() {
    for value in ["in[i] * 3 + 1", "i % 3 ? 7 : in[i] * 3 + 1", "on[i] ? in[i] * 3 + 1 : 7"] {
        let source = format!(
            "void f(int n, unsigned char *out, const unsigned char *in, const unsigned char *on) {{
                for (int i = 0; i < n; i++) out[i] = {value};
            }}"
        );
        for (bits, n) in WIDTHS.into_iter().flat_map(|bits| [31, 63, 125].map(|n| (bits, n))) {
            let (function, kernel) = compile(&source, bits);
            let on = Vec::from_iter((0..n).map(|i| i % 5));
            let (mut expected, mut found) = (Vec::from_iter(0..n), Vec::from_iter(0..n));
            let n = i32::from(n);
            function
                .interpret(args![n, &mut expected[..], Argument::alias(1, 0), &on[..]])
                .unwrap();
            let outcome =
                kernel.call(args![n, &mut found[..], Argument::alias(1, 0), &on[..]]).unwrap();
            assert_eq!(found, expected as Vec<u8>, "{value} at {bits} bits");
            assert!(outcome.optimized(), "{value} at {bits} bits");
        }
    }
}

#[test]
fn a_last_vector_repeats_only_what_may_be_repeated() {
    for body in [
        "a[i] = b[i] + b[i + 1];",
        "a[i] += b[i];",
        "a[i] = b[i]; b[i] = 1;",
        "if (b[i] > 2) a[i] = i;",
    ] {
        check(&format!(
            "void f(int n, char a[n], char b[n + 1]) {{ for (int i = 0; i < n; i++) {{ {body} }} }}"
        ));
    }
}

#[test]
fn accesses_that_only_data_skip_need_no_masks() {
    let source = "void f(int n, int k[n], short a[n], short b[n]) {
        for (int i = 0; i < n; i++) if (k[i] & 1) a[i] = b[i] + 1; else if (k[i] & 2) b[i] = a[i] * 3;
    }";
    check(source);
    let code = lowered(source);
    assert!(code.contains("<by 1>") && !code.contains("<by 1 if"), "{code}");
}

#[test]
fn accesses_that_counters_skip_keep_their_masks() {
    check("void f(int n, int k[n], short a[n - 9], short b[n - 3]) {
        for (int i = 0; i < n; i++) if (k[i] & 1 && i >= 9) a[i - 9] = i + 3 < n && k[i] & 2 ? b[i] : 1;
    }");
}

#[test]
fn a_table_is_read_again_after_a_store() {
    check(
        "void f(int n, unsigned char k[n], int t[n][4], int a[n]) {
        for (int i = 0; i < n; i++) {
            a[i] = t[i][k[i] & 3] * t[i][k[i] & 3];
            t[i][1] = a[i] & 15;
            a[i] += t[i][k[i] & 3];
        }
    }",
    );
}

#[test]
fn branches_are_joined_only_while_their_test_holds() {
    let source = |second: &str| {
        format!(
            "void f(int n, int k[n], int a[8], int b[8]) {{
        for (int i = 0; i < n; i++) {{ if (k[i] & 1) a[k[i] & 7] += i; {second} b[k[i] & 7] += i; }}
    }}"
        )
    };
    check(&source("else"));
    check(&source("if (k[i] & 1) k[i]++; if (k[i] & 1)"));
}

#[test]
fn counters_are_divided_as_c_does() {
    for start in [0, -9] {
        check(&format!(
            "void f(int n, int a[n + 9]) {{
            for (int i = {start}; i < n; i++) a[i + 9] = i % 8 + 100 * (i / 4);
        }}"
        ));
    }
}

#[test]
fn what_one_branch_loads_is_not_safe_after_it() {
    check(
        "void f(int n, unsigned char k[n], int t[256], int b[2][3], int on[2]) {
        for (int j = 0; j < 2; j++) for (int i = 0; i < n; i++) if (on[j] > -500) {
            int at = k[i], x = t[at];
            if (on[j] > 500 && n <= 3) { at = x & 255; x = b[j][i] + at; }
            if (x != 1 && i < 3) b[j][i] = x;
        }
    }",
    );
}

#[test]
fn threads_do_not_store_back_what_others_read() {
    check(
        "void f(int n, int a[n + 1][n], int o[n][n]) {
        for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) {
            int x = a[j][i];
            o[j][i] = x * x;
            if ((i + j) % 3 == 0) a[j][i] = x + a[j + 1][i];
        }
    }",
    );
}

#[test]
fn a_short_loop_does_not_keep_an_opaque_one_from_its_vectors() {
    // With four channels, neighbouring iterations share an element.
    for (channels, has_vectors) in [(3, true), (4, false)] {
        let source = format!(
            "void f(int n, unsigned char k[n], float a[3 * n + 1], float b[n]) {{
            for (int s = 0; s < 4; s++) if (k[s] != 3) for (int x = k[s] & 7; x < n; x++)
                for (int c = 0; c < {channels}; c++) a[3 * x + c] = a[3 * x + c] / (b[x] + c);
        }}"
        );
        compare(&source);
        assert_eq!(lowered(&source).contains("<by 1>"), has_vectors);
    }
}

#[test]
fn types_bound_each_subscript_of_a_table() {
    check(
        "#include <string.h>
    void f(int n, unsigned char k[n + 1], int out[32]) {
        int pairs[32][32];
        memset(pairs, 0, sizeof pairs);
        for (int i = 0; i < n; i++) pairs[(k[i] ^ 255) >> 3][k[i + 1] >> 3]++;
        for (int i = 0; i < 32; i++) out[i] = pairs[31][i] + pairs[i][0];
    }",
    );
}

#[test]
fn a_remainder_follows_from_its_quotient() {
    compare(
        "void f(int n, int a[n], int b[n]) {
        for (int i = 1; i < n; i++) {
            int by = b[i] | 1, x = a[i - 1] * 7 + i;
            a[i] = (x / by + 3 * (x % by)) % 1000;
        }
    }",
    );
}
