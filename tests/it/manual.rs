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

/// Those of `schedules.md` are excerpts of an example, which another test holds them to.
#[test]
fn each_page_with_rust_is_a_doctest() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages =
        std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages = pages.map(|name| format!("docs/{}", name.display())).chain(["README.md".into()]);
    for page in pages.filter(|page| page.ends_with(".md") && page != "docs/schedules.md") {
        let text = std::fs::read_to_string(root.join(&page)).unwrap();
        for fence in text.lines().map(str::trim).filter(|line| line.starts_with("```rust")) {
            assert!(["```rust", "```rust,no_run"].contains(&fence), "{page}: {fence}");
            assert!(include_str!("../../src/lib.rs").contains(&format!("\"../{page}\"")), "{page}");
        }
    }
}
