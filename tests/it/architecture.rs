//! The table of modules in `docs/architecture.md` is true.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The library's modules from the top row down, each with whether it is public.
fn rows() -> Vec<(&'static str, bool)> {
    let page = include_str!("../../docs/architecture.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| `src/`")).skip(2);
    let cells = table.map_while(|line| line.split('|').nth(1));
    let rows = cells.map(|cell| (cell.trim_matches([' ', '*', '`']), cell.contains("**")));
    rows.filter(|(name, _)| !name.starts_with("bin/")).collect()
}

/// The Rust files under `path`, less the tests, which may use anything.
fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        _ if path.file_stem().unwrap().to_string_lossy().ends_with("tests") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|own| own == "rs").then_some(path)),
    }
}

/// The names at the crate's root that a file uses, `depth` modules below it.
fn roots(text: &str, depth: usize) -> BTreeSet<String> {
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    // An inline module is one deeper than its file.
    let is_code =
        |line: &&str| !line.trim_start().starts_with("//") && !line.starts_with("    use super");
    let code = Vec::from_iter(text.lines().filter(is_code)).join("\n");
    let code = code.replace(&"super::".repeat(depth), "crate::");
    let mut found = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        let mut level = 0;
        let is_next = |letter| {
            level += i32::from(letter == '{') - i32::from(letter == '}');
            level == 1 && matches!(letter, '{' | ',')
        };
        let paths = match path.starts_with('{') {
            true => Vec::from_iter(path.split(';').next().unwrap().split(is_next)),
            false => vec![path],
        };
        let is_end = |letter: char| !letter.is_alphanumeric() && letter != '_';
        found.extend(
            paths.iter().filter_map(|own| own.trim().split(is_end).next()).map(String::from),
        );
    }
    found.remove("");
    found
}

#[test]
fn every_way_to_name_the_root_is_seen() {
    let text = "use crate::{a::{b, c}, D};\nuse super::super::e;\nuse super::f;\n// crate::g\nfn h() { crate::i::j() }";
    assert_eq!(Vec::from_iter(roots(text, 2)), ["D", "a", "e", "i"]);
}

#[test]
fn the_table_has_the_modules_of_the_crate() {
    let declared = include_str!("../../src/lib.rs").lines().filter_map(|line| {
        let name = line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')?;
        Some((name, line.starts_with("pub ")))
    });
    assert_eq!(Vec::from_iter(declared), rows());
}

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let (source, rows) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), rows());
    let row = |name: &str| rows.iter().position(|row| row.0 == name);
    for (own, (module, _)) in rows.iter().enumerate() {
        let files = files(source.join(module));
        assert!(!files.is_empty(), "{module}");
        for file in files {
            let depth = file.strip_prefix(&source).unwrap().iter().count()
                - usize::from(file.ends_with("mod.rs"));
            for name in roots(&fs::read_to_string(&file).unwrap().replace('\r', ""), depth) {
                // All else at the root is the driver's.
                let used = row(&name).or(row("driver")).unwrap();
                assert!(used <= own, "{} imports `{name}`", file.display());
            }
        }
    }
}
