//! The example JIT.

#[path = "../../../examples/array-jit/language.rs"]
mod language;

use polylift::Options;
use polylift::embed::observe;

use language::{Matrix, Program};

const SOURCE: &str = include_str!("../../../examples/array-jit/smooth-product.txt");

#[test]
fn the_one_call_changes_neither_results_nor_errors() {
    let plain = Program::compile(SOURCE, None).unwrap();
    let lifted = Program::compile(SOURCE, Some(&Options::new().verify(true))).unwrap();
    let run = |program: &Program, rows: [usize; 4]| {
        let elements = |rows| (0..rows * 50).map(|k| (k % 13) as f64 / 7.0).collect();
        let mut matrices = rows.map(|rows| Matrix { columns: 50, elements: elements(rows) });
        let (result, outcome) = observe(|| program.run(&mut matrices, 45));
        ((result, matrices), program.report.fallback_reason(&outcome))
    };
    for (rows, result) in [([45; 4], Ok(())), ([45, 44, 45, 45], Err(2)), ([45, 45, 45, 9], Err(3))]
    {
        let (got, fallback) = run(&lifted, rows);
        assert_eq!((got.0, fallback.is_none()), (result, result.is_ok()), "{fallback:?}");
        assert!(got == run(&plain, rows).0);
    }
}
