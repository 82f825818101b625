//! The manual's examples give what it says.

use std::process::Command;

#[test]
fn each_set_expression_has_the_result_shown() {
    let rows = include_str!("../../docs/sets.md").lines().filter(|line| line.contains('{'));
    let cells = rows.filter_map(|row| row.strip_prefix("| `")?.split_once("` | "));
    let (expressions, results): (Vec<&str>, Vec<&str>) = cells.unzip();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, expressions.join("\n")).unwrap();
    let calc = Command::new(env!("CARGO_BIN_EXE_polylift")).arg("calc").arg(file.path()).output();
    let printed = String::from_utf8(calc.unwrap().stdout).unwrap();
    let shown = results.iter().map(|cell| cell.trim_end_matches(" |").trim_matches('`').trim_end());
    assert!(expressions.len() > 60);
    assert_eq!(printed.lines().collect::<Vec<_>>(), shown.collect::<Vec<_>>());
}

#[test]
fn the_uses_of_objects_are_the_files_that_ci_runs() {
    let page = include_str!("../../docs/objects.md");
    let script = include_str!("../../examples/objects/build.rs").split_once("use ").unwrap().1;
    for text in [
        include_str!("../../examples/objects/Makefile"),
        include_str!("../../examples/objects/main.py"),
        script,
    ] {
        assert!(page.contains(text), "{text}");
    }
}
