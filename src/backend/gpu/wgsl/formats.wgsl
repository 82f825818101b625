// What depends on the format of a number. See library.rs for the rules of this file.

fn from_bits_f32(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn from_bits_f64(high: u32, low: u32) -> f64 {
    return bitcast<f64>((u64(high) << 32u) | u64(low));
}

// The word that holds the sign and the exponent.
fn top_f32(x: f32) -> u32 {
    return bitcast<u32>(x);
}

// The word that holds the sign and the exponent.
fn top_f64(x: f64) -> u32 {
    return u32(bitcast<u64>(x) >> 32u);
}

fn with_top_f32(x: f32, top: u32) -> f32 {
    return bitcast<f32>(top);
}

fn with_top_f64(x: f64, top: u32) -> f64 {
    return from_bits_f64(top, u32(bitcast<u64>(x)));
}

// Where the exponent starts in the top word.
const exponent_shift_f32 = 23u;

// Where the exponent starts in the top word.
const exponent_shift_f64 = 20u;

fn is_nan_f32(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn is_nan_f64(x: f64) -> bool {
    return (bitcast<u64>(x) & 0x7ffffffffffffffflu) > 0x7ff0000000000000lu;
}

// The neighbour of x that lies further from zero, or nearer.
fn neighbour_f32(x: f32, is_further: bool) -> f32 {
    return bitcast<f32>(bitcast<i32>(x) + select(-1, 1, is_further));
}

// The neighbour of x that lies further from zero, or nearer.
fn neighbour_f64(x: f64, is_further: bool) -> f64 {
    return bitcast<f64>(bitcast<u64>(x) + select(~0lu, 1lu, is_further));
}

fn trunc_f32(x: f32) -> f32 {
    return trunc(x);
}

// Lavapipe's own returns an f64 past 2^24 unchanged, on a processor without AVX-512.
fn trunc_f64(x: f64) -> f64 {
    let exponent = stored_exponent_f64(x);
    let fraction = select(0xffffffffffffflu >> u32(clamp(exponent, 0, 52)), ~0lu >> 1u, exponent < 0);
    return bitcast<f64>(bitcast<u64>(x) & ~fraction);
}

// Halves go to the even neighbour.
fn rint_f32(x: f32) -> f32 {
    return round(x);
}

// Lavapipe's `round` has the fault of its `trunc`. From 2^52 an f64 is whole, so the sum rounds.
fn rint_f64(x: f64) -> f64 {
    let whole = opaque_f64(abs(x) + 4503599627370496.0lf) - 4503599627370496.0lf;
    return select(x, copysign_f64(whole, x), stored_exponent_f64(x) < 52);
}

const most_exponent_f32 = 127;

const digits_f32 = 24;

// Its product with any exponent is exact.
const ln2_high_f32 = 0.693115234375f;

const ln2_low_f32 = 3.1946184945309415e-05f;

const most_quarters_f32 = 1000.0f;

// x - k pi/2. Up to the limit above, every product but the last is exact.
fn less_quarters_f32(x: f32, k: f32) -> f32 {
    var r = x;
    r = opaque_f32(r - k * 1.5706787109375f);
    r = opaque_f32(r - k * 0.00011761486530303955f);
    r = opaque_f32(r - k * 9.920313459588215e-10f);
    r = opaque_f32(r - k * 6.223372171896613e-14f);
    return r;
}

// The bits of 2/pi, after 96 zeros.
fn two_over_pi_f32(word: u32) -> u32 {
    var words = array<u32, 14>(
        0x00000000u, 0x00000000u, 0x00000000u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u,
        0xdb629599u, 0x3c439041u, 0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u, 0x06492eeau,
    );
    return words[word];
}

const most_exponent_f64 = 1023;

const digits_f64 = 53;

// Its product with any exponent is exact.
const ln2_high_f64 = 0.6931471805592082lf;

const ln2_low_f64 = 7.371002565167799e-13lf;

const most_quarters_f64 = 1000000.0lf;

// x - k pi/2. Up to the limit above, every product but the last is exact.
fn less_quarters_f64(x: f64, k: f64) -> f64 {
    var r = x;
    r = opaque_f64(r - k * 1.5707963267341256lf);
    r = opaque_f64(r - k * 6.077100506303966e-11lf);
    r = opaque_f64(r - k * 2.0222662487111665e-21lf);
    r = opaque_f64(r - k * 8.4784276603689e-32lf);
    return r;
}

// The bits of 2/pi, after 96 zeros.
fn two_over_pi_f64(word: u32) -> u32 {
    var words = array<u32, 42>(
        0x00000000u, 0x00000000u, 0x00000000u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u,
        0xdb629599u, 0x3c439041u, 0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u, 0x06492eeau,
        0x09d1921cu, 0xfe1deb1cu, 0xb129a73eu, 0xe88235f5u, 0x2ebb4484u, 0xe99c7026u, 0xb45f7e41u,
        0x3991d639u, 0x835339f4u, 0x9c845f8bu, 0xbdf9283bu, 0x1ff897ffu, 0xde05980fu, 0xef2f118bu,
        0x5a0a6d1fu, 0x6d367ecfu, 0x27cb09b7u, 0x4f463f66u, 0x9e5fea2du, 0x7527bac7u, 0xebe5f17bu,
        0x3d0739f7u, 0x8a5292eau, 0x6bfb5fb1u, 0x1f8d5d08u, 0x56033046u, 0xfc7b6babu, 0xf0cfbc20u,
    );
    return words[word];
}

fn count_ones_u32(x: u32) -> u32 {
    return countOneBits(x);
}

// Devices count in 32 bits only.
fn count_ones_u64(x: u64) -> u64 {
    return u64(countOneBits(u32(x >> 32u)) + countOneBits(u32(x)));
}

fn leading_zeros_u32(x: u32) -> u32 {
    return countLeadingZeros(x);
}

fn leading_zeros_u64(x: u64) -> u64 {
    let high = countLeadingZeros(u32(x >> 32u));
    return u64(high + select(0u, countLeadingZeros(u32(x)), high == 32u));
}
