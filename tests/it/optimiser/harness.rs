//! Compiling a nest, and running it beside the loops as written.

use polylift::{Kernel, Options, args};

use super::nests::function;

/// The bits of all arrays after a call, with every NaN as one value.
pub fn result(element: &str, kernel: &Kernel, steps: i32, n: usize) -> Vec<u64> {
    macro_rules! run {
        ($value:expr, $bits:expr) => {{
            let mut random = fastrand::Rng::with_seed(7);
            let mut arrays = [n * n, n * n, n * n, n, n, n]
                .map(|length| (0..length).map(|_| $value(&mut random)).collect::<Vec<_>>());
            let [a, b, c, x, y, w] = &mut arrays;
            let (a, b, c) = (&mut a[..], &mut b[..], &mut c[..]);
            let (x, y, w) = (&mut x[..], &mut y[..], &mut w[..]);
            kernel.call(args![steps, n as i32, a, b, c, x, y, w]).unwrap();
            arrays.concat().into_iter().map($bits).collect()
        }};
    }
    match element {
        "double" => run!(|r: &mut fastrand::Rng| r.f64() / n as f64, |v: f64| if v.is_nan() {
            1
        } else {
            v.to_bits()
        }),
        _ => run!(|r: &mut fastrand::Rng| r.u32(..), u64::from),
    }
}

/// Compiles `body` for large sizes, and compares it with the loops as written at small ones that
/// still cross the edges of tiles.
pub fn checked(element: &str, body: &str, options: Options) -> Kernel {
    let function = function(element, body);
    let kernel = polylift::compile(&function, &options.verify(true))
        .unwrap_or_else(|error| panic!("{error}\n{element}\n{body}"));
    let plain = polylift::compile(&function, &Options::new().optimize(false)).unwrap();
    for (steps, n) in [(1, 5), (70, 23), (3, 141)] {
        let is_same = result(element, &kernel, steps, n) == result(element, &plain, steps, n);
        assert!(is_same, "steps = {steps}, n = {n}\n{element}\n{body}");
    }
    kernel
}
