//! Limits of the command line.

use super::padded;
use crate::cli::Sandbox;

#[test]
fn files_and_lines() {
    let sandbox = Sandbox::new(padded("void f() {}", 16 << 20));
    sandbox.expect(0, "emit k.c --stage ir");
    sandbox.write("k.c", padded("void f() {}", (16 << 20) + 1));
    for command in ["run", "scan", "calc"] {
        assert!(sandbox.expect(1, &format!("{command} k.c")).contains("larger than 16 MiB"));
    }
}

#[test]
fn a_long_line_is_not_quoted() {
    let sandbox = Sandbox::new(format!("\n{}x; }}", padded("void f() {", 5000)));
    assert_eq!(sandbox.expect(1, "run k.c"), "error: k.c:2:5001: `x` is not declared\n");
}

#[test]
fn array_bytes() {
    let sandbox = Sandbox::new("void f(long n, float a[n], float b[n]) {}");
    sandbox.expect(0, "run k.c --set n=131072 --max-array-mib 1");
    sandbox.refuses("run k.c --set n=131073 --max-array-mib 1", &["`b`", "past 1 MiB"]);
    sandbox.refuses("run k.c --set n=1073741825", &["`b`", "past 8192 MiB"]);
}

#[test]
fn nested_calls() {
    let sandbox = Sandbox::new("");
    let write =
        |n| sandbox.write("sets", format!("{}{{ [1] }}{}", "lexmin(".repeat(n), ")".repeat(n)));
    write(100);
    assert_eq!(sandbox.expect(0, "calc sets"), "{ [1] }\n");
    write(101);
    let mut calc = std::process::Command::new(env!("CARGO_BIN_EXE_polylift"));
    let output = calc.arg("calc").arg(sandbox.0.path().join("sets")).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("more than 100 nested calls"));
}
