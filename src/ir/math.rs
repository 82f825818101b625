//! The functions of `math.h`. The interpreter and generated code call the very same ones.

use super::{BinaryOp, Type, Value, eval};

macro_rules! functions {
    ($($variant:ident $double:ident $(#[$link:meta])? $single:ident($($argument:ident),*);)*) => {
        /// A function of `math.h`, with the results of the platform's maths library.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
        pub(crate) enum MathFn {
            $($variant),*
        }

        // The standard library already links the maths library.
        unsafe extern "C" {$(
            safe fn $double($($argument: f64),*) -> f64;
            $(#[$link])?
            safe fn $single($($argument: f32),*) -> f32;
        )*}

        impl MathFn {
            pub const ALL: &[MathFn] = &[$(MathFn::$variant),*];

            /// The name of its form for `double`.
            pub fn name(self) -> &'static str {
                match self {
                    $(MathFn::$variant => stringify!($double)),*
                }
            }

            pub fn arity(self) -> usize {
                match self {
                    $(MathFn::$variant => [$(stringify!($argument)),*].len()),*
                }
            }

            fn linked(self, ty: Type) -> *const () {
                match self {
                    $(MathFn::$variant if ty == Type::F32 => $single as *const (),)*
                    $(MathFn::$variant => $double as *const ()),*
                }
            }

            /// A function that calls the one at `address`, and has the System V convention.
            #[cfg(all(feature = "jit", windows, target_arch = "x86_64"))]
            pub fn system_v_address(self, ty: Type) -> *const () {
                match self {$(
                    MathFn::$variant => {
                        extern "sysv64" fn single($($argument: f32),*) -> f32 {
                            MathFn::$variant.call(Type::F32, |at| [$($argument),*][at])
                        }
                        extern "sysv64" fn double($($argument: f64),*) -> f64 {
                            MathFn::$variant.call(Type::F64, |at| [$($argument),*][at])
                        }
                        if ty == Type::F32 { single as *const () } else { double as *const () }
                    }
                )*}
            }
        }
    };
}

functions! {
    Sqrt sqrt sqrtf(x);
    Floor floor floorf(x);
    Ceil ceil ceilf(x);
    Trunc trunc truncf(x);
    Round round roundf(x);
    Rint rint rintf(x);
    Exp exp expf(x);
    Exp2 exp2 exp2f(x);
    Expm1 expm1 expm1f(x);
    Log log logf(x);
    Log2 log2 log2f(x);
    Log10 log10 log10f(x);
    Log1p log1p log1pf(x);
    Logb logb logbf(x);
    Cbrt cbrt cbrtf(x);
    Sin sin sinf(x);
    Cos cos cosf(x);
    Tan tan tanf(x);
    Asin asin asinf(x);
    Acos acos acosf(x);
    Atan atan atanf(x);
    Sinh sinh sinhf(x);
    Cosh cosh coshf(x);
    Tanh tanh tanhf(x);
    Asinh asinh asinhf(x);
    Acosh acosh acoshf(x);
    Atanh atanh atanhf(x);
    Erf erf erff(x);
    Erfc erfc erfcf(x);
    Tgamma tgamma tgammaf(x);
    Lgamma lgamma lgammaf(x);
    Pow pow powf(x, y);
    Atan2 atan2 atan2f(x, y);
    // Microsoft's library has `hypotf` only in its header.
    Hypot hypot #[cfg_attr(windows, link_name = "_hypotf")] hypotf(x, y);
    Fmod fmod fmodf(x, y);
    Remainder remainder remainderf(x, y);
    Fdim fdim fdimf(x, y);
    Nextafter nextafter nextafterf(x, y);
    Fmin fmin fminf(x, y);
    Fmax fmax fmaxf(x, y);
    Copysign copysign copysignf(x, y);
    Fma fma fmaf(x, y, z);
}

impl MathFn {
    /// The C function that takes `arity` arguments of the float type `ty`, and returns one.
    pub fn address(self, ty: Type) -> *const () {
        // Rust links a `cbrt` of its own, whose last bit differs from what a C program gets.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        if self == MathFn::Cbrt {
            unsafe extern "C" {
                fn dlsym(handle: *const (), name: *const std::ffi::c_char) -> *const ();
            }
            let name = if ty == Type::F32 { c"cbrtf" } else { c"cbrt" };
            // SAFETY: a null handle means the loaded libraries, and the name ends in a zero.
            let found = unsafe { dlsym(std::ptr::null(), name.as_ptr()) };
            if !found.is_null() {
                return found;
            }
        }
        #[cfg(all(windows, target_env = "gnu"))]
        if let Some(found) = self.in_universal_runtime(ty) {
            return found;
        }
        self.linked(ty)
    }

    /// The function of Windows' own C library. MinGW links others, whose `fma` and `round` are wrong.
    #[cfg(all(windows, target_env = "gnu"))]
    fn in_universal_runtime(self, ty: Type) -> Option<*const ()> {
        use std::sync::LazyLock;

        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn LoadLibraryExA(name: *const u8, file: usize, flags: u32) -> usize;
            fn GetProcAddress(library: usize, name: *const u8) -> usize;
        }
        const SEARCH_SYSTEM32: u32 = 0x800;
        static ADDRESSES: LazyLock<Vec<[usize; 2]>> = LazyLock::new(|| {
            // SAFETY: the name ends in a zero, and the library is the system's.
            let library =
                unsafe { LoadLibraryExA(c"ucrtbase.dll".as_ptr().cast(), 0, SEARCH_SYSTEM32) };
            let find = |function: &MathFn, suffix| {
                let prefix = if *function == MathFn::Hypot { "_" } else { "" };
                let name = format!("{prefix}{}{suffix}\0", function.name());
                // SAFETY: the name ends in a zero, and the library is never freed.
                if library == 0 { 0 } else { unsafe { GetProcAddress(library, name.as_ptr()) } }
            };
            MathFn::ALL.iter().map(|function| [find(function, ""), find(function, "f")]).collect()
        });
        let address = ADDRESSES[self as usize][usize::from(ty == Type::F32)];
        (address != 0).then(|| std::ptr::with_exposed_provenance(address))
    }

    /// Its value at the first `arity` of `arguments`, which have one float type.
    pub fn apply(self, arguments: &[Value]) -> Value {
        let ty = arguments[0].ty();
        match ty {
            _ if self == MathFn::Fmin => extreme(BinaryOp::Min, arguments[0], arguments[1]),
            _ if self == MathFn::Fmax => extreme(BinaryOp::Max, arguments[0], arguments[1]),
            Type::F32 => self.call(ty, |at| f32::from_bits(arguments[at].bits() as u32)).into(),
            _ => self.call(ty, |at| f64::from_bits(arguments[at].bits())).into(),
        }
    }

    /// `T` is the float type `ty`.
    fn call<T>(self, ty: Type, argument: impl Fn(usize) -> T) -> T {
        use std::mem::transmute;
        let address = self.address(ty);
        // SAFETY: the function at the address takes `arity` arguments of type `T` and returns one.
        unsafe {
            match self.arity() {
                1 => transmute::<*const (), extern "C" fn(T) -> T>(address)(argument(0)),
                2 => transmute::<*const (), extern "C" fn(T, T) -> T>(address)(
                    argument(0),
                    argument(1),
                ),
                _ => transmute::<*const (), extern "C" fn(T, T, T) -> T>(address)(
                    argument(0),
                    argument(1),
                    argument(2),
                ),
            }
        }
    }
}

/// The bits of the least quiet NaN of a float type, and the one bit that makes a NaN quiet.
pub(crate) fn quiet_nan_bits(ty: Type) -> (u64, u64) {
    if ty == Type::F32 { (0x7fc0_0000, 1 << 22) } else { (0x7ff8 << 48, 1 << 51) }
}

pub(crate) fn is_signalling(x: Value) -> bool {
    x.as_float().is_some_and(f64::is_nan) && x.bits() & quiet_nan_bits(x.ty()).1 == 0
}

/// `fmin` or `fmax` as IEEE 754 and glibc have them. Rust links its own, which pass over any NaN.
fn extreme(op: BinaryOp, x: Value, y: Value) -> Value {
    if is_signalling(x) || is_signalling(y) {
        Value::from_float(x.ty(), f64::NAN)
    } else if y.as_float().is_some_and(f64::is_nan) {
        x
    } else {
        eval::binary(op, x, y).expect("only a division fails")
    }
}
