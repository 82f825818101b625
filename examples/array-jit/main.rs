//! A JIT for an array language, timed with and without its one call of polylift.
//!
//!     cargo run --release --example array-jit [PROGRAM]

mod language;

use std::error::Error;
use std::time::Instant;

use language::{Matrix, Program};

const SIZE: usize = 600;
const SOURCE: &str = include_str!("smooth-product.txt");

fn main() -> Result<(), Box<dyn Error>> {
    let source = std::env::args().nth(1).unwrap_or(SOURCE.into());
    let matrix = |seed: usize| Matrix {
        columns: SIZE,
        elements: (0..SIZE * SIZE).map(|k| (k * seed % 97) as f64 / 97.0).collect(),
    };
    let mut results = Vec::new();
    for (name, options) in [("Cranelift alone", None), ("with polylift", Some(Default::default()))]
    {
        let mut matrices = [3, 5, 7, 11].map(matrix);
        let start = Instant::now();
        let program = Program::compile(&source, options.as_ref())?;
        let compile = start.elapsed();
        let result = program.run(&mut matrices, SIZE as i64);
        println!("{name}: compiles in {compile:.1?}, runs in {:.1?}", start.elapsed() - compile);
        for remark in program.report.remarks() {
            println!("  line {}: {}", remark.span().line(), remark.message());
        }
        if let Err(line) = result {
            println!("  an index is out of bounds on line {line}");
        }
        results.push((result, matrices));
    }
    if results[0] != results[1] {
        return Err("the results differ".into());
    }
    println!("The results are the same.");
    Ok(())
}
