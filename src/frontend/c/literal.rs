//! The values of numbers, characters and strings.

use num_bigint::BigUint;

use super::error::{Result, malformed, unsupported};
use super::lex::{Token, is_trigraph};
use crate::ir::{Type, Value};

/// Whether a number is a `long double`, which `number` reads as a `double`.
pub(super) fn is_long_double(text: &str) -> bool {
    text.ends_with(['l', 'L']) && is_float(&text.to_ascii_lowercase())
}

/// A `long double` constant as a `double`.
///
/// C rounds it twice, first to 64 bits. That moves it by less than one part in 10^19, so it gives
/// the same as rounding once unless a tie between two `double`s is that near.
pub(super) fn long_double(token: &Token) -> Result<Value> {
    let (value, text) = (number(token)?, token.text.to_ascii_lowercase());
    let nudged = |factor: u64| {
        let decimal = decimal(text.strip_suffix('l').filter(|text| text.len() <= 256)?)?;
        let (digits, exponent) = decimal.split_once('e').unwrap_or((&decimal, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let mantissa = format!("{whole}{fraction}").parse::<BigUint>().ok()? * factor;
        let exponent = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64 - 19;
        format!("{mantissa}e{exponent}").parse::<f64>().ok().map(Value::from)
    };
    match [10u64.pow(19) - 1, 10u64.pow(19) + 1].map(nudged) == [Some(value); 2] {
        true => Ok(value),
        false => unsupported(token.span, "`long double`"),
    }
}

fn is_float(text: &str) -> bool {
    text.contains(['.', if text.starts_with("0x") { 'p' } else { 'e' }])
}

pub(super) fn number(token: &Token) -> Result<Value> {
    let text = token.text.to_ascii_lowercase();
    match if is_float(&text) { float(&text) } else { integer(&text) } {
        Some(value) => Ok(value),
        None => malformed(
            token.span,
            format!("{} is not a number, or is too large for any type", token.describe()),
        ),
    }
}

fn integer(text: &str) -> Option<Value> {
    use Type::*;
    let digits = text.trim_end_matches(['u', 'l']);
    let (radix, body) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    let value = u64::from_str_radix(body, radix).ok()?;
    let candidates: &[Type] = match &text[digits.len()..] {
        "" if radix == 10 => &[I32, I64],
        "" => &[I32, U32, I64, U64],
        "u" => &[U32, U64],
        "l" | "ll" if radix == 10 => &[I64],
        "l" | "ll" => &[I64, U64],
        "ul" | "lu" | "ull" | "llu" => &[U64],
        _ => return None,
    };
    let ty = candidates.iter().find(|ty| i128::from(value) <= ty.range().1)?;
    Some(Value::from_bits(*ty, value))
}

fn float(text: &str) -> Option<Value> {
    let ty = if text.ends_with('f') { Type::F32 } else { Type::F64 };
    let text = decimal(text.strip_suffix(['f', 'l']).unwrap_or(text))?;
    match ty {
        Type::F32 => text.parse::<f32>().ok().map(Value::from),
        _ => text.parse::<f64>().ok().map(Value::from),
    }
}

/// A float exactly in decimal, so that a hexadecimal one is rounded once and by the same code.
fn decimal(text: &str) -> Option<String> {
    let Some(text) = text.strip_prefix("0x") else { return Some(text.into()) };
    let (digits, exponent) = text.split_once('p').filter(|_| text.len() <= 256)?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = BigUint::parse_bytes(format!("{whole}{fraction}").as_bytes(), 16)?;
    let exponent = exponent.parse::<i32>().ok()?.clamp(-4096, 4096) - 4 * fraction.len() as i32;
    Some(match u32::try_from(-exponent) {
        Ok(places) => {
            format!("{}e-{places}", mantissa * BigUint::from(5u8).pow(places))
        }
        Err(_) => (mantissa << exponent).to_string(),
    })
}

pub(super) fn character(token: &Token, is_unsigned: bool) -> Result<Value> {
    match bytes(token)?[..] {
        [byte] => {
            Ok(Value::from(if is_unsigned { i32::from(byte) } else { i32::from(byte as i8) }))
        }
        _ => unsupported(token.span, "a character constant that is not one byte"),
    }
}

/// What lies between the quotes, with its escapes read.
pub(super) fn bytes(token: &Token) -> Result<Vec<u8>> {
    if !token.text.starts_with(['"', '\'']) {
        return unsupported(token.span, "a wide or Unicode character or string");
    }
    if token.text.as_bytes().windows(3).any(is_trigraph) {
        return unsupported(token.span, "a trigraph");
    }
    let mut rest = &token.text.as_bytes()[1..token.text.len() - 1];
    let mut bytes = Vec::new();
    let digits = |text: &[u8], radix: u32, most: usize| {
        let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let (value, count) = digits.fold((0u32, 0), |(value, count), digit| {
            (value.saturating_mul(radix).saturating_add(digit), count + 1)
        });
        match u8::try_from(value) {
            Ok(value) if count > 0 => Ok((value, count)),
            _ => malformed(token.span, "an escape here does not give one byte"),
        }
    };
    while !rest.is_empty() {
        let (byte, length) = match rest {
            [b'\\', b'0'..=b'7', ..] => {
                let (value, count) = digits(&rest[1..], 8, 3)?;
                (value, 1 + count)
            }
            [b'\\', b'x', ..] => {
                let (value, count) = digits(&rest[2..], 16, usize::MAX)?;
                (value, 2 + count)
            }
            [b'\\', letter, ..] => match b"abtnvfr".iter().position(|known| known == letter) {
                Some(position) => (7 + position as u8, 2),
                None if b"\\'\"?".contains(letter) => (*letter, 2),
                None => {
                    return unsupported(
                        token.span,
                        format!("the escape `\\{}`", letter.escape_ascii()),
                    );
                }
            },
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    Ok(bytes)
}
