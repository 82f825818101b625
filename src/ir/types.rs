//! Element types, constants and places in the source.

use std::fmt;

/// The type of a scalar or of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub enum Type {
    /// A truth value; one byte, 0 or 1, in memory.
    Bool,
    /// A signed integer of 8 bits.
    I8,
    /// A signed integer of 16 bits.
    I16,
    /// A signed integer of 32 bits.
    I32,
    /// A signed integer of 64 bits.
    I64,
    /// An unsigned integer of 8 bits.
    U8,
    /// An unsigned integer of 16 bits.
    U16,
    /// An unsigned integer of 32 bits.
    U32,
    /// An unsigned integer of 64 bits.
    U64,
    /// IEEE 754 single precision.
    F32,
    /// IEEE 754 double precision.
    F64,
}

impl Type {
    /// The size of one element in memory.
    pub fn bytes(self) -> usize {
        match self {
            Type::Bool | Type::I8 | Type::U8 => 1,
            Type::I16 | Type::U16 => 2,
            Type::I32 | Type::U32 | Type::F32 => 4,
            Type::I64 | Type::U64 | Type::F64 => 8,
        }
    }

    /// Whether this is `F32` or `F64`.
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Whether this is a signed or unsigned integer, which `Bool` is not.
    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Type::Bool
    }

    /// The unsigned integer of the same size.
    pub(crate) fn unsigned(self) -> Type {
        [Type::U8, Type::U16, Type::U32, Type::U64][self.bytes().ilog2() as usize]
    }

    /// Whether this is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    pub(crate) fn bits(self) -> u32 {
        8 * self.bytes() as u32
    }

    /// The least and greatest value of an integer type or of `Bool`.
    pub(crate) fn range(self) -> (i128, i128) {
        match self {
            Type::Bool => (0, 1),
            _ if self.is_signed() => (-1 << (self.bits() - 1), (1 << (self.bits() - 1)) - 1),
            _ => (0, (1 << self.bits()) - 1),
        }
    }

    /// Whether it has every value from `low` to `high`.
    pub(crate) fn holds(self, (low, high): (i128, i128)) -> bool {
        let (least, greatest) = self.range();
        least <= low && high <= greatest
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A scalar with its type. Two values are equal when their types and bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub struct Value {
    ty: Type,
    /// Signed integers are sign-extended; all else is zero-extended.
    bits: u64,
}

impl Value {
    /// The value whose representation is the low bits of `bits`.
    pub(crate) fn from_bits(ty: Type, bits: u64) -> Value {
        let unused = 64 - ty.bits();
        let bits = match ty {
            Type::Bool => u64::from(bits as u8 != 0),
            _ if ty.is_signed() => ((bits << unused) as i64 >> unused) as u64,
            _ => bits << unused >> unused,
        };
        Value { ty, bits }
    }

    /// `value` converted to `ty`: wrapped for an integer, rounded for a float.
    pub(crate) fn from_int(ty: Type, value: i64) -> Value {
        match ty {
            Type::Bool => Value::from_bits(ty, u64::from(value != 0)),
            Type::F32 => Value::from_bits(ty, u64::from((value as f32).to_bits())),
            Type::F64 => Value::from_bits(ty, (value as f64).to_bits()),
            _ => Value::from_bits(ty, value as u64),
        }
    }

    /// `value` rounded to `ty`, which is a float type.
    pub(crate) fn from_float(ty: Type, value: f64) -> Value {
        match ty {
            Type::F32 => Value::from_bits(ty, u64::from((value as f32).to_bits())),
            _ => Value::from_bits(ty, value.to_bits()),
        }
    }

    /// The type of this value.
    pub fn ty(self) -> Type {
        self.ty
    }

    pub(crate) fn bits(self) -> u64 {
        self.bits
    }

    /// The number that an integer or a `Bool` stands for.
    pub fn as_integer(self) -> Option<i128> {
        match self.ty {
            Type::F32 | Type::F64 => None,
            ty if ty.is_signed() => Some(i128::from(self.bits as i64)),
            _ => Some(i128::from(self.bits)),
        }
    }

    /// The number that a float stands for.
    pub fn as_float(self) -> Option<f64> {
        match self.ty {
            Type::F32 => Some(f64::from(f32::from_bits(self.bits as u32))),
            Type::F64 => Some(f64::from_bits(self.bits)),
            _ => None,
        }
    }
}

/// A place in the source text. Code that has no source has line 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl Span {
    /// The bytes of the source text that it covers.
    pub fn bytes(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The line on which it starts, counted from 1.
    pub fn line(self) -> u32 {
        self.line
    }

    /// The column in which it starts, counted from 1.
    pub fn column(self) -> u32 {
        self.column
    }
}
