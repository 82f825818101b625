//! Random loops in the shapes of everyday code: gathers, carried values, searches and narrow data.
//!
//! Each is a shape with holes, which are filled at random. Floats and 32-bit signed integers hold
//! small whole numbers, so nothing rounds or overflows.

use fastrand::Rng;
use polylift::FloatMode;
use polylift::ir::{Buffer, Type, Value};

use super::trial::{Oracle, Setting, Trial};
use super::{Input, PRELUDE, Passed, c_type};

/// `$E` is a term of `i`, `$C` a condition, `$I` an index below `m`, `$K` a count from 2 to 4 (the
/// same throughout), `$L` one from 5 to 20, `$<` an order, `$U` an update, `$B` and `$V` statements
/// for a branch, `$F` one that sets a flag, and `$T` the type of `a` and `b`.
const SHAPES: &[&str] = &[
    // Subscripts and bounds from data.
    "$FOR out[i] = b[$I] + $E;",
    "$FOR if ($C) out[i] = b[$I];",
    "$FOR out[i] = $C ? b[$I] : a[$I + 1];",
    "$FOR sum += b[$I] * $E;",
    "$FOR out[i] = $C ? b[at[i] * 9999 / (at[i + 1] + 9999)] + 1 : $E - b[at[i] * 9999 / (at[i + 1] + 9999)];",
    "$FOR { int k = at[i], on = $C; $T t = b[k]; for (int j = 0; j < s; j++) { if (on) t = MAX(t, b[k]); k = on ? j : 1 << 28; } out[i] = t; }",
    "$FOR out[$I] = $E;",
    "$FOR out[$I] $U $E;",
    "$FOR if ($C) { out[$I] += 1; other[at[i]] $U $E; }",
    "$FOR out[(unsigned)$E & 15] += 1;",
    "$FOR for (int j = 0; j < $L; j++) out[at[i] + j] += a[i + j];",
    "$FOR for (int j = 0; j < $L; j++) out[i] += b[at[i + j] + j];",
    "$FOR { $T t = 0; for (int j = at[i]; j < at[i + 1]; j++) t += a[j]; out[i] = t; }",
    "$FOR for (int j = 0; j < at[i] % 5; j++) sum += b[i + j];",
    "$FOR { int v = at[i], k = 0; while (v > 1 && k < 9) { v = v & 1 ? 3 * v + 1 : v / 2; k++; } out[i] = k; }",
    "$FOR out[i] = (int)$E / (at[i] + 1) + (int)$E % (s + 1);",
    "$FOR if (at[i]) out[i] = (int)$E / at[i];",
    "$FOR out[i] = b[i / (s + 1)] + a[i % m];",
    "$FOR out[i] = i >= s && i - s < m ? a[i - s] : $E;",
    "for (int f = 0; f < n / 8; f++) for (int i = 0; i < m; i++) out[f * s + i] += a[i] + f % 3;",
    "$FOR { int t[2][2]; for (int c = 0; c < 4; c++) t[c / 2][c % 2] = a[i + c]; out[i] = t[0][1] - t[1][0] * (t[0][0] > 2); }",
    "$FOR for (int c = 0; c < $K; c++) { sum += a[i] > c; other[c + 1] += b[i + c]; }",
    "for (int i = n; i > 0; i--) out[i] = MAX(out[i - 1], $E);",
    // Searches.
    "$FOR if ($C && $C && $C) { last = i; break; }",
    "$FOR if ($C && $C) return i;",
    "$FOR if ($C && $C) last = i;",
    "$T best = a[0]; $FOR if (a[i] $< best) { best = a[i]; last = i; } sum = best;",
    "for (int r = 0; r < $K; r++) { int k = 0; $FOR if (a[r + i] $< a[r + k]) k = i; out[r] = k; }",
    "$FOR { int k = $L; while (k > 0 && $E $< k * 9) k--; out[i] = k; }",
    "$FOR { int k; for (k = 1; k <= $L; k += $K) { if (a[i] $< b[k]) break; sum += k; } out[i] = k; }",
    "$FOR { uint8_t k = 0; $T t = 0; for (; $C && k < $K && b[at[i] + k] $< a[i]; k++) t = $E; out[i] = t + k; }",
    "$FOR for (int k = 0; k < $L; k++) if (b[i + k] $< a[k]) { out[i] = k; break; }",
    "while (last < n && a[last] != b[last]) last++;",
    // Counters.
    "for (int i = 0; i < n; i += s) out[i] = $E;",
    "for (int i = n; i > 0; i -= s) out[i] += $E;",
    "$FOR out[i * s] = a[i * s] + $E;",
    "$FOR { out[last] = $E; last += s; }",
    "$FOR if ($C) out[last++] = $E;",
    "$FOR { out[last] = $E; last += $C; }",
    "$FOR if ($C) out[i] = b[last++];",
    "float x = 1; $FOR { out[i] = (int)x % 8 + $E; x += 0.5f; }",
    "for (float x = 0; x < n; x++) out[(int)x] = a[(int)x];",
    "for (int w = 1; w < n; w *= 2) for (int i = 0; i + w < n; i += 2 * w) out[i] = MAX(out[i], out[i + w]);",
    "for (int i = 0; (i < n) & (i < m + 40); i++) out[i] = $E;",
    "$FOR out[i] = a[(i + 1) % n] - a[(i + n - 1) % n] + b[i ? i - 1 : n - 1];",
    "$FOR out[i] = MIN(out[i + s], $E);",
    "$FOR out[i + s + $L] = MAX(out[i], $E);",
    "$FOR out[i + $L] = MAX(out[i], $E);",
    // Values that pass between iterations.
    "$T before = 1; $FOR { $T now = $E; out[i] = now - before; before = now; } sum = before;",
    "int j = n, k = 1; $FOR { out[i] = a[j] + b[k]; k = j; j = i; }",
    "$FOR { sum += $E; out[i] = sum; }",
    "$FOR { out[i] = sum; sum $U $E; }",
    "$FOR out[i + 1] = out[i] + $E;",
    "$FOR { sum += a[i + $L] - a[i]; out[i] = sum; }",
    "$FOR { if ($C) sum = $E; out[i] = sum; }",
    "$FOR { sum = $E; out[i] = sum + 1; }",
    "$FOR if ($C) { if (!last) sum += 1; last = 1; } else last = 0;",
    "$FOR { out[i] = $E; other[i] = out[i] - out[i + 1]; }",
    "$T low = 9, high = 0; $FOR if ($C) { $T v = $E; if (v < low) low = v; high = MAX(high, v); last++; } sum = high - low;",
    "$FOR if ($C) { $T v = b[$I]; if (v $< 3) sum += v; else { last++; other[1] $U $E; } }",
    "$FOR if ($C) { $B $B } else { $B }",
    "$FOR if ($C) { int u = $E; if (u $< 3) { int p = $E, q = p + 1, r = q ^ p, t = r + q, v = t & 63; $V $B } }",
    "$FOR { if ($C) continue; $B if ($C) { $B $B } $B }",
    "$FOR { int v = $E; if (v $< 4) { $V $B } else if ($C) { $B $V $V } out[i] = v; }",
    "last = $K; $FOR if (out[i] $< $E) { out[i] = $E; $B }",
    "$FOR for (int c = 0; c < s; c++) if (a[i + c] > 4) last = 1;",
    "_Bool is = $K & 1; $FOR { $F if (i == m) { $F } } last = is;",
    "$T is = $K & 1; $FOR if ($C) { $B $F } sum += is;",
    "$FOR { _Bool is = $K & 1; for (int c = 0; c < s; c++) if (b[i + c] > 3) { $F } out[i] = is; }",
    "$FOR { $T top = a[i]; for (int j = MAX(i - $L, 0); j < MIN(i + s, n); j++) top = MAX(top, b[j]); out[i] = top; }",
    "for (int g = 0; g < n / 8; g++) for (int i = 8 * g; i < 8 * g + 8; i++) out[i] = $E + b[g];",
    // Narrow and interleaved data.
    "$FOR sum += $E;",
    "$FOR sum $U $E;",
    "$FOR if ($C) sum += $E; else last++;",
    "$FOR { int v = $E; out[i] = v < 0 ? 0 : v > 255 ? 255 : v; }",
    "$FOR { int v = a[i] + b[i]; if (v > 127) v = 127; if (v < -128) v = -128; out[i] = v; }",
    "$FOR for (int c = 0; c < $K; c++) out[$K * i + c] = a[$K * i + c] + c * $E;",
    "$FOR for (int c = 0; c < $K; c++) out[c] $U a[$K * i + c];",
    "$FOR for (int c = 0; c < s; c++) out[i] += a[s * i + c];",
    "$FOR { out[$K * i] = a[$K * i + 1]; out[$K * i + 1] += a[$K * i] + $E; }",
    "$FOR out[$K * i + 1] = out[$K * i] + $E;",
    "$FOR { int t = 0; for (int j = 0; j < $L; j++) t += abs((int)a[i + j] - (int)b[j]); out[i] = t; }",
    "$FOR { int t = 0; for (int j = 0; j < $L; j++) t += a[i + j] $< b[j]; out[n - i] = t; }",
    "$FOR if (i & 1) out[i] = $E; else other[i] = $E;",
    "$FOR if ($C) out[i] = $E; else if ($C) other[i] += $E;",
];

const TERMS: &[&str] = &[
    "a[i]",
    "b[i]",
    "a[n - i]",
    "b[$K * i + 1]",
    "a[i / 2]",
    "b[i ^ 1]",
    "b[MIN(MAX(i + m - 9, 0), n - 2 > 0 ? n - 2 : 0)]",
    "(a[i & ~1] + a[i | 1])",
    "b[(i + m) / 16]",
    "((int)a[i / 8] >> i % 8 & 1)",
    "b[i / $L]",
    "b[$I]",
    "(a[i] + b[i])",
    "(a[i] - b[i + 1])",
    "(a[i] * (b[i] > 3 ? 3 : b[i] < 0 ? 0 : b[i]))",
    "abs((int)a[i] - (int)b[i])",
    "(((int)a[i] + (int)b[i] + 1) >> 1)",
    "((int)a[i] / $L)",
    "MIN(a[i] + b[i], 100)",
    "MAX(a[i] - b[i], 0)",
    "((int)ones((uint8_t)(int)a[i]))",
    "__builtin_popcount((uint8_t)(int)a[i] ^ (uint8_t)(int)b[i])",
    "(__builtin_popcountll((long)a[i]) + __builtin_clz((int)b[i] | 1))",
    "(a[i] >= 2 && a[i] < 9)",
    "($C ? a[i] : 2)",
    "($C ? b[s] + a[i + 1] : a[i + 1] - b[s])",
    "($C)",
    "(i % $L)",
    "s",
];

const HOLES: &[(&str, &[&str])] = &[
    (
        "$FOR",
        &[
            "for (int i = 0; i < n; i++)",
            "for (long i = 0; i < n; i++)",
            "for (int i = 1; i + 1 < n; i++)",
        ],
    ),
    (
        "$V",
        &["v = 3;", "v = v / 2;", "sum += v;", "last++;", "if (v > 1) last++;", "other[2] += v;"],
    ),
    (
        "$B",
        &[
            "out[i] = $E;",
            "out[i] = $E;",
            "other[i + 1] = $E;",
            "out[$I] = $E;",
            "out[i] = last;",
            "other[1] $U $E;",
            "if (a[i] > other[2]) other[2] = 5;",
            "sum += $E;",
            "sum += out[i] > 3;",
            "last++;",
            "last = 1;",
            "last = 0;",
            "if (out[i] > 2) last++;",
            "{ $T v = $E; out[i] = v; sum += v; }",
            "{ $T v = $E; out[i] = v; v = $E; sum += v; }",
        ],
    ),
    (
        "$F",
        &[
            "is = 1;",
            "if ($C) is = 0;",
            "is = (int)is | ($C);",
            "is = (int)is & ($C);",
            "is = (int)is ^ ($C);",
            "is = $C && is;",
            "is = is || $C;",
            "is = $C ? 2 : is;",
        ],
    ),
    ("$E", TERMS),
    ("$C", &["a[i] $< b[i]", "a[i] > 4", "b[i] != 0", "at[i] == 1", "i < m", "b[$I] $< 3"]),
    ("$I", &["at[i]", "at[i]", "at[at[i]]", "(m - 1 - at[i])", "(at[i] + i) % m"]),
    ("$<", &["<", ">", "<=", ">="]),
    ("$U", &["+=", "+=", "-="]),
];

/// A random loop, with options and inputs.
pub fn everyday_trial(mut random: Rng) -> Trial {
    use Type::*;
    let element = [U8, U8, I8, I16, U16, I32, F32, F64][random.usize(..8)];
    let result = match element {
        F32 | F64 => element,
        _ => [element, element, U8, I16, U32, U32, U64][random.usize(..7)],
    };
    let result = if result == I32 { I64 } else { result };
    let mut body = SHAPES[random.usize(..SHAPES.len())].to_owned();
    if random.u8(..4) == 0 {
        body = format!("for (int step = 0; step < 2; step++) {{ last = 0; {body} }}");
    }
    while let Some((hole, fillings)) = HOLES.iter().find(|hole| body.contains(hole.0)) {
        body = body.replacen(hole, fillings[random.usize(..fillings.len())], 1);
    }
    let (t, r) = (c_type(element), c_type(result));
    let [short, long] = [2..5, 5..21].map(|range| random.u8(range).to_string());
    let body = body.replace("$K", &short).replace("$L", &long).replace("$T", t);
    let mut body = format!("{body} other[0] = sum;");
    let members = [1, 1, 1, 1, 1, 1, 2, 2, 3, 4][random.usize(..10)];
    let [a, out] = [("a", t), ("out", r)].map(|(name, ty)| match members {
        1 => ty.into(),
        _ => {
            body = with_members(&body, name, members, &mut random);
            let each = (0..members).map(|member| format!("{ty} m{member}; "));
            format!("struct {{ {} }}", String::from_iter(each))
        }
    });
    let source = format!(
        "{PRELUDE}double f(int n, int m, int s, const {a} *a, const {t} *b, const int *at, {out} *out, {r} *other) {{
           {r} sum = 0; int last = 0;
           {body}
           return last;\n}}\n"
    );

    let mut setting = Setting::random(&mut random, &["n", "m"]);
    setting.estimates.extend(random.bool().then(|| ("s", random.i64(1..4))));
    if random.bool() {
        setting.float = FloatMode::Relaxed;
    }
    // A `float` could not hold the sums of a long loop exactly.
    let is_long = element != F32 && random.bool();
    let most = if is_long { 40_000 } else { 300 };
    let sizes = [most + random.usize(..64), random.usize(40..140), random.usize(..20)];
    let inputs = sizes.map(|n| input(&mut random, (n, members), [element, result]));
    let oracle = if is_long { Oracle::AsWritten } else { Oracle::Interpreter };
    Trial { source, name: "f".into(), inputs: inputs.into(), setting, oracle }
}

/// The text with one of the members after each element of the array `name`.
fn with_members(text: &str, name: &str, members: usize, random: &mut Rng) -> String {
    let (mut result, mut open) = (String::new(), Vec::new());
    for letter in text.chars() {
        if letter == '[' {
            open.push(result.rsplit(|c: char| !c.is_alphanumeric()).next() == Some(name));
        }
        result.push(letter);
        if letter == ']' && open.pop() == Some(true) {
            result += &format!(".m{}", random.usize(..members));
        }
    }
    result
}

fn input(random: &mut Rng, (n, members): (usize, usize), [element, result]: [Type; 2]) -> Input {
    let (m, s) = (random.i64(1..40), random.i64(1..4));
    let is_full = element.bytes() < 4 && random.u8(..4) > 0;
    let mut array = |ty: Type, values: std::ops::Range<i64>| {
        let mut buffer = Buffer::zeroed(ty, members * (4 * n + 100)).unwrap();
        for at in 0..buffer.len() {
            buffer.set(at, Value::from(random.i64(values.clone())).cast(ty));
        }
        Passed::Array(buffer)
    };
    // Products of two 16-bit numbers must fit an `int`.
    let data =
        if is_full { if element == Type::U16 { 0..46_000 } else { -32_768..32_768 } } else { 0..9 };
    let scalars = [n as i64, m, s].map(|size| Passed::Scalar((size as i32).into()));
    let arrays = [
        (element, data.clone()),
        (element, data),
        (Type::I32, 0..m),
        (result, 0..9),
        (result, 0..9),
    ];
    Input(scalars.into_iter().chain(arrays.map(|(ty, values)| array(ty, values))).collect())
}
