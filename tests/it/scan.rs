//! Loops from isl's schedule trees and from JSCoP files.

use std::ops::ControlFlow;

use polylift::presburger::Budget;
use polylift::{Error, Loops};

fn loops(tree: &str) -> Result<Loops, Error> {
    Loops::from_isl_tree(tree, &Budget::default())
}

/// A tree of one band, in flow style.
fn band(domain: &str, members: &str, options: &str) -> Loops {
    let child = format!(r#"{{ schedule: "{members}", options: "{{ {options} }}" }}"#);
    loops(&format!(r#"{{ domain: "{domain}", child: {child} }}"#)).unwrap()
}

fn trace(loops: &Loops, values: &[(&str, i64)]) -> Result<String, Error> {
    let mut instances = Vec::new();
    loops.trace(values, &Budget::default(), |name, at| {
        instances.push(format!("{name}{at:?}"));
        ControlFlow::Continue(())
    })?;
    Ok(instances.join(" "))
}

#[track_caller]
fn assert_code(loops: &Loops, lines: &[&str]) {
    assert_eq!(loops.to_string(), lines.join("\n") + "\n");
}

const SHIFTED: (&str, &str) =
    ("[n] -> { A[i] : 0 <= i < n; B[i] : 1 <= i <= n }", "[{ A[i] -> [i]; B[i] -> [i] }]");

#[test]
fn tiles_have_tight_bounds_and_no_guards() {
    let tiled = band(
        "[n] -> { S[i, j] : 0 <= j <= i < n }",
        "[{ S[i, j] -> [floor(i/32)] }, { S[i, j] -> [floor(j/32)] }, { S[i, j] -> [i] }, { S[i, j] -> [j] }]",
        "",
    );
    assert_code(
        &tiled,
        &[
            "for (long c0 = 0; c0 <= floord(n - 1, 32); c0++)",
            "  for (long c1 = 0; c1 <= c0; c1++)",
            "    for (long c2 = 32 * c0; c2 < min(32 * c0 + 32, n); c2++)",
            "      for (long c3 = 32 * c1; c3 < min(32 * c1 + 32, c2 + 1); c3++)",
            "        S(c2, c3);",
        ],
    );
}

#[test]
fn strides_are_steps_and_guards_are_hoisted() {
    let strided = band(
        "[n, m] -> { S[i, j] : 0 <= i < n and 0 <= j < n and i mod 3 = 1 and m > 5 }",
        "[{ S[i, j] -> [i] }]",
        "",
    );
    assert_code(
        &strided,
        &[
            "if (m >= 6)",
            "  for (long c0 = 1; c0 < n; c0 += 3)",
            "    for (long c1 = 0; c1 < n; c1++)",
            "      S(c0, c1);",
        ],
    );
}

#[test]
fn interleaved_times_share_one_unscaled_loop() {
    let interleaved = band(
        "[n] -> { A[i] : 0 <= i < n; B[i] : 0 <= i < n }",
        "[{ A[i] -> [2i + 1]; B[i] -> [2i] }]",
        "",
    );
    assert_code(&interleaved, &["for (long c0 = 0; c0 < n; c0++) {", "  B(c0);", "  A(c0);", "}"]);
}

#[test]
fn options_change_the_code_and_not_the_trace() {
    let shapes = [("", false), ("separate[x]", false), ("atomic[x]", true), ("unroll[x]", true)];
    for (options, has_inner_guards) in shapes {
        let loops = band(SHIFTED.0, SHIFTED.1, options);
        let code = loops.to_string();
        assert_eq!(code.matches("for").count(), 1, "{code}");
        assert_eq!(code.contains("if (c0"), has_inner_guards, "{code}");
        assert_eq!(trace(&loops, &[("n", 2)]).unwrap(), "A[0] A[1] B[1] B[2]");
    }
    let isolated = band(
        "{ S[i] : 0 <= i < 10 }",
        "[{ S[i] -> [i] }]",
        "isolate[[] -> [x]] : 4 <= x <= 5; [isolate[] -> unroll[x]]",
    );
    assert_code(
        &isolated,
        &[
            "for (long c0 = 0; c0 < 4; c0++)",
            "  S(c0);",
            "S(4);",
            "S(5);",
            "for (long c0 = 6; c0 < 10; c0++)",
            "  S(c0);",
        ],
    );
}

const EVERY_NODE: &str = r#"
# Pairs of instances, with a copy before each pair. Café.
domain: "[n] -> { G[i] : 0 <= i < n }"
child:
  context: "[n] -> { [] : n >= 0 }"
  child:
    schedule: "[{ G[i] -> [(-i)] }]"
    permutable: 1
    coincident: [ 1 ]
    child:
      mark: "kernel"
      child:
        extension: "{ [t] -> Copy[-t] }"
        child:
          sequence:
          - filter: "{ Copy[i] }"
            child:
              guard: "{ [t] : t mod 2 = 0 }"
          - filter: "{ G[i] }"
            child:
              contraction: "{ S[j] -> G[floor(j/2)] }"
              expansion: "{ G[i] -> S[j] : 2i <= j <= 2i + 1 }"
              child:
                set:
                - filter: "{ S[j] : j mod 2 = 1 }"
                - filter: "{ S[j] : j mod 2 = 0 }"
"#;

#[test]
fn every_kind_of_node_is_read() {
    let windows = format!("\u{feff}{}", EVERY_NODE.replace('\n', "\r\n"));
    for text in [EVERY_NODE, &windows] {
        let trace = trace(&loops(text).unwrap(), &[("n", 2)]).unwrap();
        assert_eq!(trace, "S[3] S[2] Copy[0] S[1] S[0]");
    }
}

#[test]
fn a_jscop_schedule_may_be_piecewise_and_multi_valued() {
    let file = r#"{ "context": "[n] -> { : n > 0 }", "statements": [
        { "name": "A", "domain": "[n] -> { A[i] : 0 <= i < n }", "schedule": "{ A[i] -> [t, 0] : i <= t <= i + 1 }" },
        { "name": "B", "domain": "{ B[i] : 0 <= i < 2 }", "schedule": "{ B[0] -> [9, 1]; B[i] -> [0, 1] : i > 0 }" }
    ] }"#;
    let loops = Loops::from_jscop(file, &Budget::default()).unwrap();
    assert_eq!(trace(&loops, &[("n", 2)]).unwrap(), "A[0] B[1] A[0] A[1] A[1] B[0]");
}

#[test]
fn a_bad_tree_is_refused_with_its_cause() {
    let under = |child: &str| format!("domain: \"{{ S[i] : 0 <= i < 4 }}\"\nchild:\n  {child}\n");
    let deep = format!("{}{}", "{ mark: m, child: ".repeat(500), "}".repeat(500));
    let cases = [
        (String::new(), "is empty"),
        ("domain: \"{ S[i] : i >= 0 }\"".into(), "S[_] has unboundedly many"),
        ("filter: \"{ S[] }\"".into(), "must be a `domain`"),
        (under("filter: \"{ S[i] : i < }\""), "line 3"),
        (under("schedule: \"[{ S[i] -> [i] } { S[i] -> [i] }]\""), "column 18: expected `,`"),
        (under("schedule: \"[{ S[i] -> [i] : i > 0 }]\""), "no time to some instances of S[_]"),
        (under("schedule: \"[{ S[i] -> [t] : t > i }]\""), "unboundedly many"),
        (under("schedule: \"[{ S[i] -> [i, i] }]\""), "must have one value"),
        (under("schedule: \"[{ S[i] -> [i] }]\"\n  options: \"{ twist[x] }\""), "is no option"),
        (under("shedule: \"[]\""), "unknown field `shedule`"),
        (under("sequence: [ { mark: m } ]"), "must be a `filter`"),
        (under("guard: \"{ [a, b] }\""), "has 2 dimensions"),
        (under(&deep), "recursion limit"),
    ];
    for (text, cause) in cases {
        let message = loops(&text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_trace_checks_its_parameters() {
    let loops = loops(EVERY_NODE).unwrap();
    let refusal = |values: &[(&str, i64)]| trace(&loops, values).unwrap_err().to_string();
    assert_eq!(refusal(&[]), "these parameters need a value: n");
    assert_eq!(refusal(&[("m", 1)]), "there is no parameter `m` among [n]");
    assert!(refusal(&[("n", -1)]).contains("outside the context"));
    assert!(refusal(&[("n", i64::MAX)]).contains("does not fit in 64 bits"));
}
