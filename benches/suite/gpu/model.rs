//! What the kernels of the set `gpu` say: the cost model's constants, and the product beside cuBLAS.

#[path = "../../../src/optimize/gpu/costs.rs"]
mod assumed;

use std::process::Command;
use std::time::Duration;

use super::{Row, process};
use crate::table::figure;

/// `rows` are those of the set, and cuBLAS has `limit` to answer.
pub fn print(rows: &[Row], size: &str, limit: Duration) {
    let row =
        |name: &str| rows.iter().find(|row| row.source.name == name).expect("a kernel of the set");
    let extent = |name, argument: &str| row(name).source.sizes(size)[argument] as f64;
    let each = |name, count: f64| Some(1e9 * row(name).times.tuned? / count);
    let side = extent("product", "n");
    let (in_stream, in_product) =
        (each("stream", extent("stream", "n")), each("product", side.powi(3)));

    println!("\nThe constants of src/optimize/gpu/costs.rs:\n");
    println!(
        "| constant       |   assumed |  measured |\n| -------------- | --------: | --------: |"
    );
    for (name, assumed, measured) in [
        ("LAUNCH, ns", assumed::LAUNCH, each("dispatches", 2.0 * extent("dispatches", "steps"))),
        ("LATENCY, ns", assumed::LATENCY, each("chain", extent("chain", "steps"))),
        ("THROUGHPUT, ns", assumed::THROUGHPUT, in_stream),
        ("REUSE", assumed::REUSE, in_stream.zip(in_product).map(|(a, b)| a / b)),
    ] {
        println!("| {name:14} | {assumed:>9} | {:>9} |", super::cell(measured));
    }

    let Some(ours) = row("product").times.tuned else { return };
    let speed = |seconds: f64| figure(2.0 * side.powi(3) / seconds / 1e9);
    println!("\nThe `f32` product of side {side} runs at {} GFLOP/s.", speed(ours));
    match cublas(side, limit) {
        Ok((theirs, card)) => println!(
            "cuBLAS on {card} runs at {} GFLOP/s, of which polylift has {:.0}%.",
            speed(theirs),
            100.0 * theirs / ours
        ),
        Err(cause) => println!(
            "cuBLAS is skipped: it needs `python3` with PyTorch or CuPy, and a card ({cause})."
        ),
    }
}

/// The seconds of the product, and the card's name.
fn cublas(side: f64, limit: Duration) -> Result<(f64, String), Box<dyn std::error::Error>> {
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("cublas.py"), &side.to_string()]).env_remove("CUPY_TF32");
    let ended = process::run(&mut python, limit)?;
    let cause = ended.failure.unwrap_or_else(|| "no answer in time".into());
    let (seconds, card) = ended.line.split_once(' ').ok_or(cause)?;
    Ok((seconds.parse()?, card.into()))
}
