//! Exports the optimiser's schedule for each kernel and imports it again, as a tree and as JSCoP.
//! Where that gives other machine code, both are timed. Arguments choose sets or kernels by name.

#[expect(dead_code, reason = "the suite uses the rest")]
#[path = "suite/catalog.rs"]
mod catalog;

use std::time::Instant;
use std::{env, fs};

use catalog::Source;
use polylift::frontend::c;
use polylift::{FloatMode, Options, Stage, emit};

const MOST_SLOWDOWN: f64 = 1.15;

fn main() {
    let arguments = Vec::from_iter(env::args().skip(1));
    let has = |word: &str| arguments.iter().any(|own| own == word);
    if !has("--bench") {
        return;
    }
    let sets = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/kernels")).unwrap();
    let mut sets = Vec::from_iter(sets.map(|set| set.unwrap().file_name().into_string().unwrap()));
    sets.sort();
    let takes_all = arguments.iter().all(|own| own.starts_with("--"));
    let float = if has("--strict") { FloatMode::Strict } else { FloatMode::Relaxed };
    let (mut same, mut other, mut failed) = (0, 0, 0);
    for source in sets.iter().flat_map(|set| catalog::load_set(set)) {
        let name = format!("{}/{}", source.set, source.name);
        if !(takes_all || has(&source.set) || has(&name)) {
            continue;
        }
        match differing_imports(&source, float) {
            Ok((_, imports)) if imports.is_empty() => same += 1,
            Ok(_) if has("--untimed") => {
                println!("{name}: other code");
                other += 1;
            }
            Ok((own, imports)) => {
                let ratio = slowdown(&source, &own, &imports);
                println!("{name}: other code, which takes {ratio:.2} times as long");
                *if ratio <= MOST_SLOWDOWN { &mut other } else { &mut failed } += 1;
            }
            Err(error) => {
                println!("{name}: {error}");
                failed += 1;
            }
        }
    }
    println!("{same} kernels get the same machine code, {other} other code, and {failed} fail");
    std::process::exit((failed > 0).into());
}

/// The optimiser's options, and one import for each other machine code that imports give.
fn differing_imports(
    source: &Source,
    float: FloatMode,
) -> Result<(Options, Vec<Options>), polylift::Error> {
    let (function, sizes) = (c::parse(&source.text, None)?, source.sizes("large"));
    let own = source
        .estimates(&sizes)
        .fold(Options::new().float(float), |own, (name, size)| own.estimate(name, size));
    let trees = emit(&function, &own, Stage::Schedule)?;
    let regions = Vec::from_iter(
        trees
            .split("mark: \"region ")
            .skip(1)
            .filter_map(|rest| rest.split(' ').next()?.parse().ok()),
    );
    let mut files = own.clone();
    for &region in &regions {
        files = files.jscop(emit(&function, &own.clone().region(region), Stage::OptimizedJscop)?);
    }
    let (mut known, mut imports) = (vec![emit(&function, &own, Stage::Asm)?], Vec::new());
    for import in [own.clone().schedule(&trees), files].into_iter().filter(|_| !regions.is_empty())
    {
        let code = emit(&function, &import, Stage::Asm)?;
        if !known.contains(&code) {
            known.push(code);
            imports.push(import);
        }
    }
    Ok((own, imports))
}

/// The slowest import's time over the optimiser's. Each is the fastest of runs that take turns.
fn slowdown(source: &Source, own: &Options, imports: &[Options]) -> f64 {
    let (function, inputs) =
        (c::parse(&source.text, None).unwrap(), source.inputs(&source.sizes("large")));
    let compile = |options| polylift::compile(&function, options).unwrap();
    let kernels = Vec::from_iter([own].into_iter().chain(imports).map(compile));
    let (mut fastest, start) = (vec![f64::INFINITY; kernels.len()], Instant::now());
    let mut expected: Option<Vec<_>> = None;
    for _ in (0..40).take_while(|&round| round < 3 || start.elapsed().as_secs() < 1) {
        for (kernel, fastest) in kernels.iter().zip(&mut fastest) {
            let mut buffers = inputs.clone();
            let (arguments, start) = (source.arguments(&mut buffers), Instant::now());
            kernel.call(arguments).unwrap();
            *fastest = fastest.min(start.elapsed().as_secs_f64());
            source
                .compare(&buffers, expected.get_or_insert_with(|| buffers.clone()), false)
                .unwrap();
        }
    }
    fastest[1..].iter().fold(0.0, |most, own| (own / fastest[0]).max(most))
}
