//! The shaders of random programs against naga's validator.

#[path = "../../tests/it/gpu/validator.rs"]
mod oracle;

use polylift::frontend::c;
use polylift::gpu::Mapping;
use polylift::ir::Function;
use polylift::{FloatMode, Options, Stage};

use crate::parsers::{OPERATIONS, accepted};
use crate::programs::nests;
use crate::{Rng, random_c, tape};

/// The function is refused, or its shaders are valid.
pub fn validate(function: &Function, options: &Options) {
    if let Some(text) = accepted(polylift::emit(function, options, Stage::Wgsl)) {
        oracle::validate(&text);
    }
}

pub fn check(bytes: &[u8]) {
    let seed = tape::load(bytes);
    let bit = |k: u32| (seed >> k & 1) as usize;
    let function = if bit(0) == 0 {
        let source = random_c::generate(seed).source;
        println!("{source}");
        c::parse(&format!("{}{source}", random_c::PRELUDE), Some(&format!("f{seed}"))).unwrap()
    } else {
        let style = [(0, 60), (40, 100)][bit(1)];
        let body = nests::random_body(Rng::with_seed(seed), style, bit(2) == 1);
        println!("{body}");
        let element = [["unsigned", "unsigned char"], ["float", "double"]][bit(2)][bit(3)];
        nests::function(element, &body)
    };
    let options = Options::new()
        .verify(true)
        .budget(10 * OPERATIONS)
        .float([FloatMode::Strict, FloatMode::Relaxed][bit(4)])
        .gpu_mapping([Mapping::Tuned, Mapping::Plain][bit(5) & bit(6)]);
    validate(&function, &options);
}
