//! Rust's types as elements, and arrays whose type is known only at run time.

use std::fmt;

use super::{Type, Value};

mod sealed {
    pub trait Sealed: Sized {
        fn from_value_bits(bits: u64) -> Self;
    }
}

/// A Rust type that stands for a [`Type`].
pub trait Element: sealed::Sealed + Copy + Into<Value> + Send + Sync + 'static {
    /// The type that it stands for.
    const TYPE: Type;
}

macro_rules! elements {
    ($($rust:ty => $ty:ident, $to_bits:expr, $from_bits:expr;)*) => {$(
        impl Element for $rust {
            const TYPE: Type = Type::$ty;
        }

        impl sealed::Sealed for $rust {
            fn from_value_bits(bits: u64) -> $rust {
                $from_bits(bits)
            }
        }

        impl From<$rust> for Value {
            fn from(value: $rust) -> Value {
                Value::from_bits(Type::$ty, $to_bits(value))
            }
        }
    )*};
}

elements! {
    bool => Bool, u64::from, |bits| bits != 0;
    i8 => I8, |x| x as u64, |bits| bits as i8;
    i16 => I16, |x| x as u64, |bits| bits as i16;
    i32 => I32, |x| x as u64, |bits| bits as i32;
    i64 => I64, |x| x as u64, |bits| bits as i64;
    u8 => U8, u64::from, |bits| bits as u8;
    u16 => U16, u64::from, |bits| bits as u16;
    u32 => U32, u64::from, |bits| bits as u32;
    u64 => U64, u64::from, u64::from;
    f32 => F32, |x: f32| u64::from(x.to_bits()), |bits| f32::from_bits(bits as u32);
    f64 => F64, f64::to_bits, f64::from_bits;
}

impl Value {
    /// This value in Rust, if `T` is exactly its type.
    pub fn get<T: Element>(self) -> Option<T> {
        (self.ty() == T::TYPE).then(|| T::from_value_bits(self.bits()))
    }

    /// # Safety
    /// `address` is that of an element of type `ty`, which may be read.
    pub(crate) unsafe fn read(ty: Type, address: usize) -> Value {
        let at = std::ptr::with_exposed_provenance::<u8>(address);
        // SAFETY: the caller promises an element of this size.
        let bits = unsafe {
            match ty.bytes() {
                1 => *at as u64,
                2 => at.cast::<u16>().read_unaligned() as u64,
                4 => at.cast::<u32>().read_unaligned() as u64,
                _ => at.cast::<u64>().read_unaligned(),
            }
        };
        Value::from_bits(ty, bits)
    }

    /// # Safety
    /// `address` is that of an element of this value's type, which may be written.
    pub(crate) unsafe fn write(self, address: usize) {
        let at = std::ptr::with_exposed_provenance_mut::<u8>(address);
        // SAFETY: the caller promises an element of this size.
        unsafe {
            match self.ty().bytes() {
                1 => *at = self.bits() as u8,
                2 => at.cast::<u16>().write_unaligned(self.bits() as u16),
                4 => at.cast::<u32>().write_unaligned(self.bits() as u32),
                _ => at.cast::<u64>().write_unaligned(self.bits()),
            }
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty() {
            Type::Bool => write!(f, "{}", self.bits() != 0),
            Type::F32 => write!(f, "{:?}", f32::from_bits(self.bits() as u32)),
            Type::F64 => write!(f, "{:?}", f64::from_bits(self.bits())),
            Type::U64 => write!(f, "{}", self.bits()),
            _ => write!(f, "{}", self.bits() as i64),
        }
    }
}

/// An owned array whose element type is chosen at run time. Buffers are equal when their bits are.
///
/// It starts on a cache line, where wide vectors load fastest.
#[derive(PartialEq, Eq)]
pub struct Buffer {
    ty: Type,
    len: usize,
    lines: Vec<Line>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(64))]
struct Line([u64; 8]);

impl Clone for Buffer {
    fn clone(&self) -> Buffer {
        Buffer { lines: self.lines.clone(), ..*self }
    }

    /// Keeps the allocation, and so its pages, if it is large enough.
    fn clone_from(&mut self, source: &Buffer) {
        (self.ty, self.len) = (source.ty, source.len);
        self.lines.clone_from(&source.lines);
    }
}

impl Buffer {
    /// `len` zeros, or `None` if there is not that much memory.
    pub fn zeroed(ty: Type, len: usize) -> Option<Buffer> {
        let count = len.checked_mul(ty.bytes())?.div_ceil(size_of::<Line>());
        let mut lines = Vec::new();
        lines.try_reserve_exact(count).ok()?;
        lines.resize(count, Line::default());
        Some(Buffer { ty, len, lines })
    }

    /// The type of the elements.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The element at `index`, unless that is past the end.
    pub fn get(&self, index: usize) -> Option<Value> {
        // SAFETY: the element lies within `lines`.
        let read = || unsafe { Value::read(self.ty, self.address() + index * self.ty.bytes()) };
        (index < self.len).then(read)
    }

    /// Stores `value`, cast to the elements' type. Returns whether there is such an element.
    pub fn set(&mut self, index: usize, value: impl Into<Value>) -> bool {
        if index < self.len {
            let address = self.address_mut() + index * self.ty.bytes();
            // SAFETY: the element lies within `lines`, which is borrowed mutably.
            unsafe { value.into().cast(self.ty).write(address) };
        }
        index < self.len
    }

    /// The elements in order.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + Clone {
        (0..self.len).filter_map(|index| self.get(index))
    }

    /// The elements, if `T` is exactly their type.
    pub fn as_slice<T: Element>(&self) -> Option<&[T]> {
        // SAFETY: `lines` holds `len` valid elements of type `T`, and is aligned for any element.
        let view = || unsafe { std::slice::from_raw_parts(self.lines.as_ptr().cast(), self.len) };
        (T::TYPE == self.ty).then(view)
    }

    /// The elements, if `T` is exactly their type.
    pub fn as_mut_slice<T: Element>(&mut self) -> Option<&mut [T]> {
        let start = self.lines.as_mut_ptr().cast();
        // SAFETY: as in `as_slice`, and the result keeps `self` borrowed.
        (T::TYPE == self.ty).then(|| unsafe { std::slice::from_raw_parts_mut(start, self.len) })
    }

    /// The bytes of all the elements.
    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: `lines` holds these bytes, and has no padding.
        unsafe {
            std::slice::from_raw_parts(self.lines.as_ptr().cast(), self.len * self.ty.bytes())
        }
    }

    /// The same, unless the elements are `bool`, of which not every byte is one.
    pub fn as_bytes_mut(&mut self) -> Option<&mut [u8]> {
        let (start, length) = (self.lines.as_mut_ptr().cast(), self.len * self.ty.bytes());
        // SAFETY: as in `as_bytes`; any bytes are a number, and the result keeps `self` borrowed.
        (self.ty != Type::Bool).then(|| unsafe { std::slice::from_raw_parts_mut(start, length) })
    }

    pub(crate) fn address(&self) -> usize {
        self.lines.as_ptr().expose_provenance()
    }

    pub(crate) fn address_mut(&mut self) -> usize {
        self.lines.as_mut_ptr().expose_provenance()
    }
}

impl<T: Element> From<&[T]> for Buffer {
    fn from(elements: &[T]) -> Buffer {
        let mut buffer = Buffer {
            ty: T::TYPE,
            len: elements.len(),
            lines: vec![Line::default(); size_of_val(elements).div_ceil(size_of::<Line>())],
        };
        if let Some(slice) = buffer.as_mut_slice() {
            slice.copy_from_slice(elements);
        }
        buffer
    }
}

impl<T: Element> From<Vec<T>> for Buffer {
    fn from(elements: Vec<T>) -> Buffer {
        Buffer::from(elements.as_slice())
    }
}

impl<T: Element> FromIterator<T> for Buffer {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Buffer {
        Buffer::from(Vec::from_iter(elements))
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let elements: Vec<String> = self.values().map(|value| value.to_string()).collect();
        write!(f, "{}[{}]", self.ty, elements.join(", "))
    }
}
