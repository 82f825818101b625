//! Structures, globals, complex numbers, halves and pointers in memory.

use polylift::gpu::{self, Target};
use polylift::ir::{Buffer, Parameter, Pointees, Value};
use polylift::{Options, args};

use super::{compare, compile, device, parse};
use crate::random_c::{Input, Passed};

const TYPES: &str = "
    typedef struct { float x, y, z; } Vec;
    typedef struct { short kind, size; int key; float weight; } Mixed;
    typedef struct { long pitch; int *data; } Image;
    int table[64], total;
    static float gain = 3;";

fn function(arguments: &str, statement: &str) -> polylift::ir::Function {
    parse(&format!(
        "{TYPES} void f(int n, {arguments}) {{ for (int i = 0; i < n; i++) {{ {statement} }} }}"
    ))
}

/// 37 for a number, and for an array more than enough whole numbers below 64.
fn input(parameter: &Parameter) -> Passed {
    let value = |number: usize| Value::from(number as i32).cast(parameter.ty());
    let mut buffer = Buffer::zeroed(parameter.ty(), 400).unwrap();
    (0..400).for_each(|k| assert!(buffer.set(k, value(k * k % 61))));
    if parameter.is_array() { Passed::Array(buffer) } else { Passed::Scalar(value(37)) }
}

#[test]
fn what_lies_in_arrays_runs_on_the_device() {
    let device = device();
    for (arguments, statement) in [
        ("Vec p[n], const Vec v[n]", "p[i].x += v[i].y; p[i].z *= v[n - 1 - i].x;"),
        ("Vec *p, const Vec *v, Vec by", "Vec t = v[i]; t.y += by.z; p[i] = t;"),
        ("float a[n], const int at[n]", "a[i] = gain * table[at[i]];"),
        ("const int a[n]", "total += a[i]; table[i] = i;"),
        ("float _Complex a[n], const float _Complex b[n]", "a[i] *= b[i];"),
        ("_Float16 h[n], float x[n]", "float old = h[i]; h[i] = x[i] * 0.37f; x[i] = old;"),
        (
            "float y[n], const unsigned short w[n]",
            "union { unsigned u; float f; } v; v.u = w[i] << 24; y[i] = v.f;",
        ),
    ] {
        let function = function(arguments, statement);
        let Some(kernel) = compile(&function, &Options::new(), device.as_ref()).expect(statement)
        else {
            continue;
        };
        let input = Input(function.signature().parameters().iter().map(input).collect());
        assert_eq!(compare(&function, &kernel, &input), Ok(()), "{statement}");
    }
}

#[test]
fn pointers_in_memory_and_mixed_structures_stay_on_the_cpu() {
    let rows = ("int **rows", "for (int j = 0; j < n; j++) rows[i][j] += i + 2 * j;");
    for (arguments, statement) in [
        rows,
        ("const Image *image", "image->data[i * image->pitch] = i;"),
        ("Mixed m[n]", "m[i].weight = m[i].key + m[i].size;"),
    ] {
        let error =
            polylift::emit(&function(arguments, statement), &Options::new(), polylift::Stage::Wgsl)
                .expect_err(statement);
        assert!(error.message().contains("pointers in memory, or reach one array as"), "{error}");
    }
    let Some(device) = device() else { return };
    let kernel =
        gpu::compile(&function(rows.0, rows.1), &Options::new(), &Target::new(device)).unwrap();
    let (mut top, mut bottom, mut pointees) = ([0; 2], [0; 2], Pointees::new());
    let rows = [pointees.add(&mut top), pointees.add(&mut bottom)];
    let run = kernel.call(args![2, &rows, &mut pointees]).unwrap();
    assert!(run.reason().unwrap().contains("pointers in memory"));
    assert_eq!((top, bottom), ([0, 2], [1, 3]));
}

#[test]
fn a_bound_that_reads_a_local_array_stays_on_the_cpu() {
    let source = "#include <stdlib.h>
    void f(int n, int a[n]) {
        int *t = calloc(n, sizeof(int));
        for (int i = 0; i < n + t[0]; i++) a[i] = 1;
    }";
    let function = polylift::frontend::c::parse(source, None).unwrap();
    let error =
        polylift::emit(&function, &Options::new().verify(true), polylift::Stage::Wgsl).unwrap_err();
    assert!(error.message().contains("reads the local array `t`"), "{error}");
}
