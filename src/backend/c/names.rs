//! The names that C keeps for itself.

use crate::backend::names::Names;

/// Keywords of any version of C, names that compilers or `stddef.h` define, and library functions.
const RESERVED: &str = "alignas alignof asm auto bool break case char const constexpr continue \
    default do double else enum extern false float for goto if inline int long nullptr register \
    restrict return short signed sizeof static static_assert struct switch thread_local true \
    typedef typeof typeof_unqual union unsigned void volatile while _Alignas _Alignof _Atomic \
    _BitInt _Bool _Complex _Decimal32 _Decimal64 _Decimal128 _Float16 _Float32 _Float32x _Float64 \
    _Float64x _Float128 _Generic _Imaginary _Noreturn _Pragma _Static_assert _Thread_local _LP64 \
    _OPENMP _REENTRANT _STDC_PREDEF_H _STDDEF_H _STDDEF_H_ _SIZE_T linux unix i386 NULL offsetof \
    max_align_t nullptr_t ptrdiff_t size_t unreachable wchar_t abort calloc free memmove";

/// The functions of `math.h` that the IR has. Each also has a form that ends in `f`.
const MATH: &str = "sqrt floor ceil trunc round rint exp exp2 expm1 log log2 log10 log1p cbrt sin \
    cos tan asin acos atan sinh cosh tanh erf erfc pow atan2 hypot fmod fmin fmax copysign fma fabs \
    logb asinh acosh atanh tgamma lgamma remainder fdim nextafter";

/// What is in scope at the start of a file.
pub(super) fn reserved() -> Names {
    let math = MATH.split(' ').flat_map(|name| [name.to_string(), format!("{name}f")]);
    Names::without(RESERVED.split(' ').map(str::to_string).chain(math))
}
