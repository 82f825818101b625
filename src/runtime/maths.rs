//! The platform's maths functions, as addresses that generated code can call.

unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
    safe fn erff(x: f32) -> f32;
    safe fn erfc(x: f64) -> f64;
    safe fn erfcf(x: f32) -> f32;
}

/// The addresses of a function for `f32` and for `f64`.
pub(crate) type Addresses = fn() -> [usize; 2];

macro_rules! functions {
    ($($name:ident($($argument:ident),*) = $body:expr;)*) => {$(
        pub(crate) const $name: Addresses = || {
            extern "C" fn single($($argument: f32),*) -> f32 { $body }
            extern "C" fn double($($argument: f64),*) -> f64 { $body }
            [single as *const () as usize, double as *const () as usize]
        };
    )*};
}

functions! {
    FLOOR(x) = x.floor();
    CEIL(x) = x.ceil();
    TRUNC(x) = x.trunc();
    RINT(x) = x.round_ties_even();
    EXP(x) = x.exp();
    EXP2(x) = x.exp2();
    EXPM1(x) = x.exp_m1();
    LOG(x) = x.ln();
    LOG2(x) = x.log2();
    LOG10(x) = x.log10();
    LOG1P(x) = x.ln_1p();
    CBRT(x) = x.cbrt();
    SIN(x) = x.sin();
    COS(x) = x.cos();
    TAN(x) = x.tan();
    ASIN(x) = x.asin();
    ACOS(x) = x.acos();
    ATAN(x) = x.atan();
    SINH(x) = x.sinh();
    COSH(x) = x.cosh();
    TANH(x) = x.tanh();
    POW(x, y) = x.powf(y);
    ATAN2(y, x) = y.atan2(x);
    HYPOT(x, y) = x.hypot(y);
    FMOD(x, y) = x % y;
    FMA(x, y, z) = x.mul_add(y, z);
}

pub(crate) const ERF: Addresses = || [erff as *const () as usize, erf as *const () as usize];
pub(crate) const ERFC: Addresses = || [erfcf as *const () as usize, erfc as *const () as usize];
