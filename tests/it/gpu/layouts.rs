//! What only a device shows: vectors in workgroup memory, and updates that really collide.

use polylift::ir::{Buffer, Type, Value};
use polylift::{FloatMode, Options, Stage};

use super::{compare, compile, device, parse};
use crate::random_c::{Input, Passed};

/// Whole numbers from 0 to 6, whose sums are exact in any order.
fn small(ty: Type, length: usize) -> Passed {
    let mut buffer = Buffer::zeroed(ty, length).unwrap();
    for k in 0..length {
        buffer.set(k, Value::from((k * k / 3 % 7) as i32).cast(ty));
    }
    Passed::Array(buffer)
}

fn size(value: usize) -> Passed {
    Passed::Scalar((value as i32).into())
}

/// Compares the device with the interpreter on each input, and gives the shaders.
fn check(source: &str, options: Options, inputs: impl IntoIterator<Item = Vec<Passed>>) -> String {
    let function = parse(source);
    if let Some(kernel) = compile(&function, &options, device().as_ref()).unwrap() {
        for input in inputs {
            assert_eq!(compare(&function, &kernel, &Input(input)), Ok(()));
        }
    }
    polylift::emit(&function, &options, Stage::Wgsl).unwrap()
}

#[test]
fn a_product_stages_vectors_that_neighbours_fetch() {
    for (name, ty, vector) in
        [("float", Type::F32, "vec4<f32>"), ("double", Type::F64, "vec2<f64>")]
    {
        let source = format!(
            "void f(int n, int p, {name} a[n][p], {name} b[p][n], {name} c[n][n]) {{
                for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)
                    for (int k = 0; k < p; k++) c[i][j] += a[i][k] * b[k][j]; }}"
        );
        let input =
            |(n, p)| vec![size(n), size(p), small(ty, n * p), small(ty, n * p), small(ty, n * n)];
        let text = check(&source, Options::new(), [(3, 0), (131, 19)].map(input));
        assert!(text.contains(vector), "{text}");
        // The low bits of an invocation's number pick the subscript that is last in memory.
        for low_bits in ["a_step", "b_vector"] {
            assert!(text.contains(&format!("{low_bits} = (local_y * 16 + local_x) & ")), "{text}");
        }
    }
}

#[test]
fn colliding_updates_all_count() {
    let source =
        "void f(int n, unsigned char at[n], int count[256], unsigned bits[256], float sum[256]) {
        for (int i = 0; i < 256; i++) sum[i] = count[i];
        for (int i = 0; i < n; i++) { count[at[i]]++; bits[at[i]] ^= i; sum[at[i]] -= 3; } }";
    let mut input = vec![size(3001), small(Type::U8, 3001)];
    input.extend([Type::I32, Type::U32, Type::F32].map(|ty| small(ty, 256)));
    let text = check(source, Options::new().float(FloatMode::Relaxed), [input]);
    assert!(text.contains("atomicAdd") && text.contains("atomicXor"), "{text}");
}
