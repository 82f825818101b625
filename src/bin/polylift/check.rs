//! `--check`: comparing a run with a run of the loops as written.

use polylift::ir::{Buffer, Type, Value};

use crate::program::Float;

/// The first element of `got` that is not as in `want`, in words.
pub fn difference(name: &str, got: &Buffer, want: &Buffer, float: Float) -> Option<String> {
    if got == want {
        return None;
    }
    // A sum that cancels is small, but its rounding errors are those of its terms.
    let finite = want.values().filter_map(Value::as_float).filter(|x| x.is_finite());
    let typical: f64 = finite.map(|x| x.abs() / want.len() as f64).sum();
    let tolerance = if want.ty() == Type::F32 { 1e-3 } else { 1e-6 };
    let agree = |got: Value, want: Value| match (got.as_float(), want.as_float()) {
        _ if got == want => true,
        // Neither C nor IEEE 754 says which NaN an operation gives.
        (Some(a), Some(b)) if a.is_nan() && b.is_nan() => true,
        (Some(a), Some(b)) if float == Float::Relaxed && b.is_finite() => {
            (a - b).abs() <= tolerance * (b.abs() + typical)
        }
        _ => false,
    };
    let mut pairs = got.values().zip(want.values()).enumerate();
    let (index, (got, want)) = pairs.find(|&(_, (got, want))| !agree(got, want))?;
    let advice = match float {
        Float::Relaxed => {
            "; an ill-conditioned input can cause this, so try --float strict on the CPU"
        }
        Float::Strict => "",
    };
    Some(format!(
        "element {index} of `{name}` is {got}, but the loops as written give {want}{advice}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differs(got: f64, want: f64, float: Float) -> bool {
        let [got, want] = [got, want].map(|x| Buffer::from(vec![1.0, x]));
        difference("a", &got, &want, float).is_some()
    }

    #[test]
    fn strict_compares_bits() {
        assert!(differs(-0.0, 0.0, Float::Strict));
        assert!(differs(1.0f64.next_up(), 1.0, Float::Strict));
        assert!(!differs(-f64::NAN, f64::NAN, Float::Strict));
    }

    #[test]
    fn relaxed_allows_only_rounding() {
        assert!(!differs(1e-12, 0.0, Float::Relaxed));
        assert!(differs(1.001, 1.0, Float::Relaxed));
        assert!(differs(f64::NAN, 1.0, Float::Relaxed));
        assert!(differs(1.0, f64::INFINITY, Float::Relaxed));
    }
}
