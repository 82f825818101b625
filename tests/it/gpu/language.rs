//! What WGSL spells or means otherwise than the IR: names, integers, conversions and exits.

use polylift::ir::build::{Builder, Integer, Val};
use polylift::ir::{Buffer, Element, Function, Type, Value};
use polylift::{Options, Stage};

use super::{compare, compile, device, parse, validate};
use crate::random_c::{Input, Passed};

#[track_caller]
fn equals_the_interpreter(function: &Function, arguments: Vec<Passed>) {
    if let Some(kernel) = compile(function, &Options::new(), device().as_ref()).unwrap() {
        assert_eq!(compare(function, &kernel, &Input(arguments)), Ok(()));
    }
}

fn scalar(value: impl Into<Value>) -> Passed {
    Passed::Scalar(value.into())
}

fn zeros(ty: Type, len: usize) -> Passed {
    Passed::Array(Buffer::zeroed(ty, len).unwrap())
}

fn array<T: Into<Value>>(ty: Type, values: impl IntoIterator<Item = T>) -> Passed {
    let values: Vec<Value> = values.into_iter().map(Into::into).collect();
    let mut buffer = Buffer::zeroed(ty, values.len()).unwrap();
    values.into_iter().enumerate().for_each(|(index, value)| _ = buffer.set(index, value));
    Passed::Array(buffer)
}

/// The edges of each type, once cast to it.
const INTEGERS: [i64; 19] = [
    0,
    1,
    -1,
    2,
    7,
    -7,
    33,
    127,
    -128,
    255,
    32767,
    -32768,
    65535,
    0x7fff_ffff,
    -0x8000_0000,
    0xffff_ffff,
    0x1234_5678_9abc_def1,
    i64::MAX,
    i64::MIN,
];

/// `x` cast to every integer type and to `bool`, each then widened.
fn casts<T: Element>(x: Val<'_, T>) -> Vec<Val<'_, i64>> {
    macro_rules! through {
        ($($ty:ty),*) => { vec![$(x.cast::<$ty>().cast::<i64>()),*] };
    }
    through!(bool, i8, u8, i16, u16, i32, u32, i64, u64)
}

#[test]
fn integers_of_every_width_wrap_divide_shift_and_convert() {
    fn check<T: Integer>(operations: impl for<'b> Fn(Val<'b, T>, Val<'b, T>) -> Vec<Val<'b, T>>) {
        const COLUMNS: usize = 32;
        let b = Builder::new("f");
        let n = b.scalar::<i64>("n");
        let [xs, ys] = ["x", "y"].map(|name| b.array::<T, 1>(name, n));
        let narrow = b.array::<T, 1>("narrow", n);
        let wide = b.array::<i64, 2>("wide", (n, COLUMNS as i64));
        b.for_range(0, n, |i| {
            let (x, y) = (xs.get(i), ys.get(i));
            narrow.set(i, x.wrapping_sub(y));
            let results = operations(x, y).into_iter().map(Val::cast::<i64>);
            let all = results.chain(casts(x)).chain([x.lt(y).cast()]);
            // Mixed in groups, since each statement costs the scheduler time.
            for (column, group) in (0i64..).zip(Vec::from_iter(all).chunks(8)) {
                let mixed = group
                    .iter()
                    .copied()
                    .reduce(|sum, x| sum.wrapping_mul(1_000_003).wrapping_add(x));
                wide.set((i, column), mixed.unwrap());
            }
        });
        let n = INTEGERS.len().pow(2);
        let x = array(T::TYPE, INTEGERS.iter().flat_map(|&x| [x; INTEGERS.len()]));
        let y = array(T::TYPE, INTEGERS.repeat(INTEGERS.len()));
        let arguments =
            vec![scalar(n as i64), x, y, zeros(T::TYPE, n), zeros(Type::I64, n * COLUMNS)];
        equals_the_interpreter(&b.finish().unwrap(), arguments);
    }
    macro_rules! check {
        ($($ty:ty),*) => {$(
            check::<$ty>(|x, y| vec![
                x.wrapping_add(y), x.wrapping_mul(y), x / 7, x % 7, x / 4, x % 4, x << y, x >> y,
                x << 5, x & y, x | y, x ^ y, !x, -x, x.abs(), x.min(y), x.max(y),
                x.count_ones().cast(), x.leading_zeros().cast(), x.trailing_zeros().cast(),
            ]);
        )*};
    }
    check!(i8, u8, i16, u16, i32, u32, i64, u64);
}

#[test]
fn floats_convert_as_in_the_interpreter_and_compare_with_nan() {
    let b = Builder::new("f");
    let n = b.scalar::<i64>("n");
    let xs = b.array::<f64, 1>("x", n);
    let flags = b.array::<bool, 1>("flags", n);
    let (wide, floats) = (b.array::<i64, 2>("wide", (n, 18)), b.array::<f64, 2>("floats", (n, 4)));
    b.for_range(0, n, |i| {
        let x = xs.get(i);
        flags.set(i, x.ne(x) ^ flags.get(i));
        for (column, value) in (0i64..).zip(casts(x).into_iter().chain(casts(x.cast::<f32>()))) {
            wide.set((i, column), value);
        }
        floats.set((i, 0), x.min(0.1));
        floats.set((i, 1), x.lt(0.0).select(f64::NEG_INFINITY, x.cast::<u64>().cast::<f64>()));
        floats.set((i, 2), x.cast::<f32>().max(f32::NAN).cast::<f64>());
        floats.set((i, 3), (x.bitcast::<u64>() >> 1).bitcast::<f64>());
    });
    let sizes = [0.0, 0.9, 1.5, 127.5, 300.0, 7e4, 2147483647.0, 5e9, 1e19, 1e30, f64::INFINITY];
    let x: Vec<f64> = sizes.iter().flat_map(|&x| [x, -x - 0.25]).chain([f64::NAN]).collect();
    let n = x.len();
    let flags = array(Type::Bool, (0..n).map(|k| k % 3 == 0));
    let arguments = vec![
        scalar(n as i64),
        array(Type::F64, x),
        flags,
        zeros(Type::I64, n * 18),
        zeros(Type::F64, n * 4),
    ];
    equals_the_interpreter(&b.finish().unwrap(), arguments);
}

#[test]
fn division_tables_deep_expressions_and_narrow_scalars() {
    let deep = (0..60).fold("a[i]".to_owned(), |e, k| format!("({e} * 3u ^ {k}u)"));
    let function = parse(&format!(
        "long f(int n, int d, char c, bool flag, uint16_t u, const int a[n], int q[n], unsigned h[n]) {{
            long sum = 0;
            for (int i = 0; i < n; i++) {{
                q[i] = a[i] / d * 100 + a[i] % d + (i - 9) / 4 + (i - 9) % 4 + WEIGHTS[i % 8];
                h[i] = flag && i > 0 && a[i - 1] > c ? {deep} : u + 0xffffffffu;
            }}
            for (int i = 0; i < n; i++) sum += q[i];
            return sum;
        }}"
    ));
    let scalars = [scalar(41), scalar(-7), scalar(-3i8), scalar(true), scalar(65_535u16)];
    let arrays = [array(Type::I32, -20..21), zeros(Type::I32, 41), zeros(Type::U32, 41)];
    equals_the_interpreter(&function, scalars.into_iter().chain(arrays).collect());
}

#[test]
fn loops_that_are_not_counted_and_exits_through_several() {
    let function = parse(
        "static int search(unsigned x) {
            for (int k = 0; k < 9; k++) {
                if (k == 2) continue;
                while (x % 3) { if (x % 11 == 0) return k; if (x % 13 == 0) break; x = x * 5 / 7; }
                x = x / 3 + 1;
            }
            return -1;
        }
        void f(int n, const unsigned a[n], int b[n]) {
            for (int i = 0; i < n; i++) b[i] = search(a[i]) * 100 + ones(a[i]);
        }",
    );
    let a = array(Type::U32, (0..99u32).map(|k| k * 7919));
    equals_the_interpreter(&function, vec![scalar(99), a, zeros(Type::I32, 99)]);
}

#[test]
fn any_name_is_safe_and_plain_ones_are_kept() {
    let names = [
        "fn",
        "_",
        "__x",
        "select",
        "exp_f32",
        "group_id",
        "at",
        "größe",
        "9 */ \n}",
        "",
        "f32",
        "unknown_zeros",
        "device_status",
        "twice",
        "twice",
        "prices",
    ];
    let b = Builder::new("loop");
    let n = b.scalar::<i64>("var");
    let arrays = names.map(|name| b.array::<i16, 1>(name, n));
    let (x, y) = (b.scalar::<f32>("round_f32"), b.array::<f32, 1>("value", n));
    b.for_range(0, n, |i| {
        let sum = arrays[1..].iter().fold(arrays[0].get(i), |sum, a| sum.wrapping_add(a.get(i)));
        arrays[6].set(i, sum);
        y.set(i, (x + y.get(i)).round());
    });
    let function = b.finish().unwrap();
    let text = polylift::emit(&function, &Options::new(), Stage::Wgsl).unwrap();
    validate(&text);
    assert!(text.contains(" prices: array<"), "{text}");

    let arrays = (0..names.len() as i16).map(|k| array(Type::I16, [k, -100 * k, 3000]));
    let rest = [scalar(0.5f32), array(Type::F32, [1.0, -2.0, 0.25])];
    equals_the_interpreter(&function, [scalar(3)].into_iter().chain(arrays).chain(rest).collect());
}

#[test]
fn an_optional_array_may_be_null() {
    let device = device();
    for body in crate::optional::BODIES {
        let function = crate::optional::with_body("bias[n]", body);
        if let Some(kernel) = compile(&function, &Options::new(), device.as_ref()).unwrap() {
            crate::optional::adds_bias(|arguments| Ok(kernel.call(arguments)?.outcome().clone()));
        }
    }
}
