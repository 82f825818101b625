//! Any text is refused or understood, and what is understood survives the next steps.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use polylift::frontend::c;
use polylift::ir::Function;
use polylift::schedule::Schedule;
use polylift::transform::Model;
use polylift::{Cpu, Error, ErrorKind, FloatMode, Loops, Object, Options, Stage};

use crate::presburger::{Budget, Literal};
use crate::schedules::harness::{BLUR, DOUBLE_CONVOLUTION, agrees, model};

/// Small, so that a long run is a finding.
pub const OPERATIONS: u64 = 1_000_000;

/// The value, unless the input is refused.
pub fn accepted<T>(result: Result<T, Error>) -> Option<T> {
    result.inspect_err(|error| assert_ne!(error.kind(), ErrorKind::Internal, "{error}")).ok()
}

/// isl's notation: what is printed must be read as the same value.
pub fn notation(text: &str) {
    macro_rules! round_trip {
        ($value:ident) => {{
            let printed = $value.to_string();
            let again = match printed.parse() {
                // Printing may add a level, or a variable for each floor.
                Err(error) if format!("{error}").contains("more than") => return,
                again => again.unwrap_or_else(|error| panic!("{error}: {printed}")),
            };
            assert_ne!($value.is_equal(&again, &Budget::new(OPERATIONS)), Ok(false), "{printed}");
        }};
    }
    match text.parse() {
        Ok(Literal::Set(set)) => round_trip!(set),
        Ok(Literal::Map(map)) => round_trip!(map),
        Ok(Literal::UnionSet(sets)) => round_trip!(sets),
        Ok(Literal::UnionMap(maps)) => round_trip!(maps),
        Err(_) => {}
    }
}

fn trace(loops: Result<Loops, Error>) {
    let Some(loops) = accepted(loops) else { return };
    let values: Vec<(&str, i64)> = loops.parameters().zip(3..).collect();
    accepted(loops.trace(&values, &Budget::new(2000), |_, _| ControlFlow::Continue(())));
}

pub fn schedule_tree(text: &str) {
    trace(Loops::from_isl_tree(text, &Budget::new(OPERATIONS)));
    if let Ok(schedule) = text.parse::<Schedule>() {
        let printed = schedule.to_string();
        match printed.parse::<Schedule>() {
            Err(error) => assert!(error.to_string().contains("more than"), "{error}: {printed}"),
            Ok(again) => trace(Loops::new(&again, &Budget::new(OPERATIONS))),
        }
    }
}

/// C: whatever parses must pass the verifier and the checker, and compile. It may never return, so
/// it is not run. What follows a form feed is the header `part.h`.
pub fn c_source(text: &str) {
    let (folder, (text, header)) =
        (tempfile::tempdir().unwrap(), text.split_once('\x0c').unwrap_or((text, "")));
    std::fs::write(folder.path().join("part.h"), header).unwrap();
    let mut file = c::File::new(folder.path().join("main.c"), text);
    let Ok(function) = file.function(None) else { return };
    let float = [FloatMode::Strict, FloatMode::Relaxed][text.len() % 2];
    let options = Options::new().verify(true).budget(OPERATIONS).threads(2).float(float);
    let options = options.max_vector_bits([512, 256, 128][text.len() % 3]);
    if let Err(error) = polylift::compile(&function, &options) {
        let is_fair = error.kind() == ErrorKind::Limit || !function.externals().is_empty();
        assert!(is_fair && error.kind() != ErrorKind::Internal, "{error}");
    }
    if let Some(&cpu) = [Cpu::X86_64V3, Cpu::Aarch64].get(text.len() % 11) {
        let mut object = Object::new(cpu, &options).unwrap();
        accepted(object.add_file(&mut file, &[]).and_then(|_| object.finish()));
    }
    if text.len().is_multiple_of(5) {
        accepted(polylift::explain_html(&function, &options, text));
    }
    if text.len().is_multiple_of(7) {
        crate::wgsl::validate(&function, &options);
    }
    accepted(polylift::emit(&function, &options.optimize(false), Stage::C));
}

/// A JSCoP file, or transformations by name, one a line: whatever is accepted for one of two
/// programs must give that program's result.
pub fn jscop(text: &str) {
    type Program = ((Function, Model), &'static [i32]);
    static PROGRAMS: LazyLock<[Program; 2]> =
        LazyLock::new(|| [(model(DOUBLE_CONVOLUTION), &[21]), (model(BLUR), &[7, 19])]);
    trace(Loops::from_jscop(text, &Budget::new(OPERATIONS)));
    for ((function, model), sizes) in &*PROGRAMS {
        let mut model = model.clone();
        model.set_budget(OPERATIONS);
        let steps = text.lines().filter_map(|line| line.parse().ok());
        let applied = steps.take(8).filter(|step| model.apply(step).is_ok()).count();
        if applied == 0 && model.import_jscop(text).is_err() {
            continue;
        }
        let options = Options::new().threads(2).verify(true).budget(OPERATIONS);
        if let Some(kernel) = accepted(polylift::compile(function, &options.transformed_as(&model)))
        {
            agrees(function, &kernel, sizes);
        }
    }
}
