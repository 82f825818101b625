//! The benchmark kernels.

use super::catalog::{Sizes, Source, load_set};
use super::{Mapped, plain};
use crate::frontend::c;
use crate::ir::device::Target;
use crate::{FloatMode, Options};

pub fn map(
    source: &Source,
    size: &str,
    float: FloatMode,
    target: Target,
) -> Result<Mapped, String> {
    let estimate = |options: Options, (name, size)| options.estimate(name, size);
    let options = source.estimates(&source.sizes(size)).fold(Options::new().float(float), estimate);
    Mapped::new(&c::parse(&source.text, None).unwrap(), options, target)
}

/// Sizes that no workgroup's divides, and few time steps.
pub fn odd_sizes(source: &Source) -> Sizes {
    let sizes = source.sizes("mini");
    let odd = if sizes.len() > 2 { [5, 3, 11, 7, 9] } else { [19, 13, 0, 0, 0] };
    let size = |(name, odd): (String, i64)| match name.as_str() {
        "tsteps" | "tmax" | "steps" => (name, 2),
        _ => (name, odd),
    };
    sizes.into_keys().zip(odd).map(size).collect()
}

pub fn compare(source: &Source, mapped: &Mapped, sizes: &Sizes, exact: bool) -> Result<(), String> {
    let mut want = source.inputs(sizes);
    let mut got = want.clone();
    mapped.function.interpret(source.arguments(&mut want)).unwrap();
    mapped.simulate(source.arguments(&mut got)).map_err(|stop| format!("{stop:?}"))?;
    source.compare(&got, &want, exact)
}

pub fn share_at_medium(source: &Source, mapped: &Mapped) -> f64 {
    let mut inputs = source.inputs(&source.sizes("medium"));
    mapped.program.parallel_share(&mapped.record(source.arguments(&mut inputs)).unwrap())
}

/// Runs one in `stride` of a set's kernels at odd sizes, and hands its program to `inspect`.
fn check(
    (set, stride): (&str, usize),
    size: &str,
    float: FloatMode,
    target: Target,
    mut inspect: impl FnMut(&Source, &Mapped),
) {
    let failure = |source: &Source| {
        let result = map(source, size, float, target).and_then(|mapped| {
            inspect(source, &mapped);
            compare(source, &mapped, &odd_sizes(source), float == FloatMode::Strict)
        });
        result.err().map(|problem| format!("{}: {problem}", source.name))
    };
    assert_eq!(Vec::from_iter(load_set(set).iter().step_by(stride).filter_map(failure)), [""; 0]);
}

#[test]
fn polybench_runs_on_the_device_and_mostly_in_parallel() {
    let mut serial = Vec::new();
    check(("polybench", 1), "medium", FloatMode::Strict, Target::default(), |source, mapped| {
        serial.extend((share_at_medium(source, mapped) < 0.9).then(|| source.name.clone()));
    });
    // Under `strict` each of its sums stays in one invocation.
    assert_eq!(serial, ["durbin"]);
}

#[test]
fn some_flat_kernels_run_on_the_device_with_reductions_reordered() {
    check(("flat", 4), "large", FloatMode::Relaxed, Target::default(), |_, _| ());
}

#[test]
fn applications_and_pipelines_run_on_the_device() {
    for set in ["apps", "pipelines"] {
        check((set, 1), "large", FloatMode::Strict, Target::default(), |_, _| ());
    }
}

#[test]
fn the_plain_mapping_stages_nothing() {
    check(("apps", 3), "large", FloatMode::Relaxed, plain(), |source, mapped| {
        let spaces = mapped.program.kernels.iter().flat_map(|kernel| &kernel.arrays);
        let is_shared = |space: &&_| matches!(space, crate::ir::device::Space::Workgroup { .. });
        assert_eq!(spaces.filter(is_shared).count(), 0, "{}", source.name);
    });
}

/// Searches, gathers and carried scalars. Not all of them have a loop for a device.
#[test]
fn everyday_loops_are_right_on_the_device_or_say_why_not() {
    let sets = ["everyday", "patterns", "fields", "fields-2", "fields-3", "fields-4"];
    let (mut tried, mut ran) = (0, 0);
    for source in sets.into_iter().flat_map(load_set).step_by(3) {
        let float = [FloatMode::Strict, FloatMode::Relaxed][tried % 2];
        let result = map(&source, "large", float, Target::default()).and_then(|mapped| {
            compare(&source, &mapped, &source.sizes("mini"), float == FloatMode::Strict)
        });
        let causes = [
            "no parallel band",
            "modelled loops",
            "that the device computes",
            "cannot rule out",
            "32-bit",
        ];
        match result {
            Ok(()) => ran += 1,
            Err(reason) => assert!(
                causes.iter().any(|cause| reason.contains(cause)),
                "{}: {reason}",
                source.name
            ),
        }
        tried += 1;
    }
    assert!(3 * ran > 2 * tried, "only {ran} of {tried} ran");
}
