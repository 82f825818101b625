//! The values of numbers, characters and strings.

use super::error::{Result, malformed, unsupported};
use super::lex::Token;
use crate::ir::{Type, Value};

/// Whether a number is a `long double`, which `number` reads as a `double`.
pub(super) fn is_long_double(text: &str) -> bool {
    text.ends_with(['l', 'L']) && is_float(&text.to_ascii_lowercase())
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
    let text = text.strip_suffix(['f', 'l']).unwrap_or(text);
    let decimal;
    let text = match text.strip_prefix("0x") {
        Some(hexadecimal) => {
            decimal = exact_decimal(hexadecimal)?;
            &decimal
        }
        None => text,
    };
    match ty {
        Type::F32 => text.parse::<f32>().ok().map(Value::from),
        _ => text.parse::<f64>().ok().map(Value::from),
    }
}

/// A hexadecimal float in decimal, so that it is rounded once and by the same code.
fn exact_decimal(text: &str) -> Option<String> {
    let (digits, exponent) = text.split_once('p').filter(|_| text.len() <= 256)?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = num_bigint::BigUint::parse_bytes(format!("{whole}{fraction}").as_bytes(), 16)?;
    let exponent = exponent.parse::<i32>().ok()?.clamp(-4096, 4096) - 4 * fraction.len() as i32;
    Some(match u32::try_from(-exponent) {
        Ok(places) => {
            format!("{}e-{places}", mantissa * num_bigint::BigUint::from(5u8).pow(places))
        }
        Err(_) => (mantissa << exponent).to_string(),
    })
}

pub(super) fn character(token: &Token) -> Result<Value> {
    match bytes(token)?[..] {
        [byte] => Ok(Value::from(i32::from(byte as i8))),
        _ => unsupported(token.span, "a character constant that is not one byte"),
    }
}

/// What lies between the quotes, with its escapes read.
pub(super) fn bytes(token: &Token) -> Result<Vec<u8>> {
    let mut rest = &token.text.as_bytes()[1..token.text.len() - 1];
    let mut bytes = Vec::new();
    let digits = |text: &[u8], radix: u32, most: usize| {
        let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u8, 0), |(value, count), digit| {
            (value.wrapping_mul(radix as u8).wrapping_add(digit as u8), count + 1)
        })
    };
    while !rest.is_empty() {
        let (byte, length) = match rest {
            [b'\\', b'0'..=b'7', ..] => {
                let (value, count) = digits(&rest[1..], 8, 3);
                (Some(value), 1 + count)
            }
            [b'\\', b'x', ..] => {
                let (value, count) = digits(&rest[2..], 16, usize::MAX);
                (Some(value), 2 + count)
            }
            [b'\\', b'\n', ..] => (None, 2),
            [b'\\', b'\r', b'\n', ..] => (None, 3),
            [b'\\', letter, ..] => match b"abtnvfr".iter().position(|known| known == letter) {
                Some(position) => (Some(7 + position as u8), 2),
                None if b"\\'\"?".contains(letter) => (Some(*letter), 2),
                None => {
                    return unsupported(
                        token.span,
                        format!("the escape `\\{}`", letter.escape_ascii()),
                    );
                }
            },
            _ => (Some(rest[0]), 1),
        };
        bytes.extend(byte);
        rest = &rest[length..];
    }
    Ok(bytes)
}
