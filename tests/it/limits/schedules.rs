//! Limits on sets, schedule trees, JSCoP files and transformations.

use polylift::frontend::c;
use polylift::presburger::{Budget, Set};
use polylift::transform::Model;
use polylift::{FloatMode, Loops};

use super::{between, list, padded, up_to};

fn set(text: String) -> polylift::presburger::Result<String> {
    Ok(text.parse::<Set>()?.to_string())
}

fn names(count: usize) -> String {
    list(count, ",", |k| format!("x{k}"))
}

#[test]
fn literals() {
    up_to(1 << 20, "larger than 1 MiB", |n| set(padded("{ [1] }", n)));
    up_to(20_000, "20000 digits", |n| set(format!("{{ [{}] }}", "9".repeat(n))));
    up_to(1000, "1000 variables", |n| set(format!("{{ [{}] }}", names(n))));
    up_to(1000, "1000 parameters", |n| set(format!("[{}] -> {{ [] }}", names(n))));
    up_to(63, "64 levels", |n| {
        set(format!("{{ [i] : {}i{} = 1 }}", "floor(".repeat(n), "/2)".repeat(n)))
    });
    // Each condition doubles the pieces.
    up_to(14, "too many cases", |n| {
        set(format!("{{ [i] : {} }}", list(n, " and ", |k| format!("(i > {k} or i < -{k})"))))
    });
}

fn tree(text: &str) -> Result<Loops, polylift::Error> {
    Loops::from_isl_tree(text, &Budget::default())
}

#[test]
fn trees() {
    const DOMAIN: &str = "domain: \"{ S[i] : 0 <= i < 2 }\"";
    up_to(1 << 20, "larger than 1 MiB", |n| tree(&padded(DOMAIN, n)));
    up_to(126, "recursion limit", |n| {
        tree(&format!(
            "{{ {DOMAIN}, child: {}{{ mark: m }}{} }}",
            "{ mark: m, child: ".repeat(n),
            "}".repeat(n)
        ))
    });
    up_to(40, "more than 40 members", |n| {
        let members = list(n, ",", |_| "{ S[i] -> [i] }".into());
        tree(&format!("{DOMAIN}\nchild:\n  schedule: \"[{members}]\""))
    });
    up_to(159, "more than 160 levels", |n| {
        tree(&format!("domain: \"{{ S[{}] }}\"", list(n, ",", |_| "0:1".into())))
    });
}

fn model() -> Model {
    let source = "void f(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] = i; }";
    Model::new(&c::parse(source, None).unwrap(), FloatMode::Strict).unwrap()
}

fn jscop(schedule: &str) -> String {
    let statement = format!(r#"{{ "name": "S0", "schedule": "{{ {schedule} }}" }}"#);
    format!(r#"{{ "context": "[n] -> {{ : }}", "statements": [{statement}] }}"#)
}

#[test]
fn jscop_files() {
    let import = |schedule: String| model().import_jscop(&jscop(&schedule));
    up_to(1 << 20, "larger than 1 MiB", |n| {
        model().import_jscop(&padded(&jscop("S0[i] -> [i]"), n))
    });
    up_to(64, "at most 64 dimensions", |n| import(format!("S0[i] -> [i{}]", ", 0".repeat(n - 1))));
    up_to(1 << 20, "limit of 1048576", |n| import(format!("S0[i] -> [{n}i]")));
    up_to(1 << 40, "limit of", |n| import(format!("S0[i] -> [i + {n}]")));
    up_to(256, "more than 256 pieces", |n| {
        let single = list(n - 1, "", |k| format!("S0[{k}] -> [{}, 0];", k * k));
        import(format!("{single} S0[i] -> [-1, i] : i >= {}", n - 1))
    });
}

#[test]
fn transformations() {
    up_to(64, "from 1 to 64", |n| model().apply(&format!("unroll(S0, i, {n})").parse().unwrap()));
    between((30, 31), "30 loops", |n| {
        model().import_jscop(&jscop(&format!("S0[i] -> [{}]", list(n, ",", |_| "i".into()))))
    });
}
