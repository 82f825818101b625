//! Sample programs, and running a kernel beside the interpreter.

use polylift::frontend::c;
use polylift::ir::{Argument, Buffer, CallError, Function, Outcome, Value};
use polylift::transform::Model;
use polylift::{FloatMode, Kernel};

/// Two three-tap filters in a row.
pub const DOUBLE_CONVOLUTION: &str = include_str!("../../../examples/double-convolution/filters.c");

pub const BLUR: &str = "
void blur(int h, int w, const float in[h + 2][w + 2], float out[h][w]) {
  float t[h + 2][w];
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w; x++)
      t[y][x] = in[y][x] + in[y][x + 1] + in[y][x + 2] + (y - 2 * x);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y][x] = t[y][x] + 2 * t[y + 1][x] - t[y + 2][x];
}";

pub fn model(source: &str) -> (Function, Model) {
    let function = c::parse(source, None).unwrap();
    let model = Model::new(&function, FloatMode::Strict).unwrap();
    (function, model)
}

/// Calls a function whose scalar arguments are `sizes` on seeded arrays, and returns those.
pub fn call(
    function: &Function,
    sizes: &[i32],
    run: impl FnOnce(Vec<Argument>) -> Result<Outcome, CallError>,
) -> (Vec<Buffer>, Outcome) {
    let signature = function.signature();
    let scalars: Vec<_> = sizes.iter().map(|&size| Some(Value::from(size))).collect();
    let mut random = fastrand::Rng::with_seed(7);
    let mut arrays = Vec::new();
    for (k, parameter) in signature.parameters().iter().enumerate().skip(sizes.len()) {
        let extents = signature.extents(k, &scalars).unwrap();
        let length: u64 = extents.iter().map(|extent| extent.unwrap()).product();
        let mut array = Buffer::zeroed(parameter.ty(), length as usize).unwrap();
        for at in 0..array.len() {
            array.set(at, 20.0 * random.f64() - 5.0);
        }
        arrays.push(array);
    }
    let scalars = sizes.iter().map(|&size| Argument::from(size));
    let outcome = run(scalars.chain(arrays.iter_mut().map(Argument::from)).collect()).unwrap();
    (arrays, outcome)
}

/// Asserts that a kernel gives the interpreter's bits. Returns whether its new loops ran.
pub fn agrees(function: &Function, kernel: &Kernel, sizes: &[i32]) -> bool {
    let (expected, original) = call(function, sizes, |arguments| function.interpret(arguments));
    let (found, outcome) = call(function, sizes, |arguments| kernel.call(arguments));
    assert!(found == expected, "wrong arrays at {sizes:?} from\n{function}");
    assert_eq!(outcome.value(), original.value());
    outcome.optimized()
}
