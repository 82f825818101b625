//! How C lays out the values that are more than one number.

use std::sync::Arc;

use super::Type;

/// The type of an element, as C declares it.
///
/// An array of such elements is passed as numbers of one [`Type`], whose bytes are laid out so.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Layout {
    /// One number.
    Number(Type),
    /// `_Float16`.
    Float16,
    /// `__bf16`, the high half of a `float`.
    BFloat16,
    /// A real part and then an imaginary one.
    Complex(Type),
    /// An address of 64 bits, with what it points to if that is described.
    Pointer(Option<Arc<Layout>>),
    /// So many elements in a row.
    Array(usize, Arc<Layout>),
    /// A structure or a union of so many bytes.
    Record(usize, Arc<[Member]>),
}

/// A part of a structure or a union.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Member {
    /// Its name in the source.
    pub name: String,
    /// The bytes before it.
    pub offset: usize,
    /// Its type.
    pub layout: Layout,
}

impl Layout {
    /// Its size.
    pub fn bytes(&self) -> usize {
        match self {
            Layout::Number(ty) => ty.bytes(),
            Layout::Float16 | Layout::BFloat16 => 2,
            Layout::Complex(part) => 2 * part.bytes(),
            Layout::Pointer(_) => 8,
            Layout::Array(count, element) => count * element.bytes(),
            Layout::Record(bytes, _) => *bytes,
        }
    }

    /// Whether some part of it is an address.
    pub fn has_pointer(&self) -> bool {
        match self {
            Layout::Pointer(_) => true,
            Layout::Array(_, element) => element.has_pointer(),
            Layout::Record(_, members) => members.iter().any(|member| member.layout.has_pointer()),
            _ => false,
        }
    }

    /// Calls `f` with the offset of each part that is no array and no record, in order.
    pub fn for_each_leaf(&self, f: &mut dyn FnMut(usize, &Layout)) {
        match self {
            Layout::Array(count, element) => {
                for start in (0..*count).map(|index| index * element.bytes()) {
                    element.for_each_leaf(&mut |offset, leaf| f(start + offset, leaf));
                }
            }
            Layout::Record(_, members) => {
                for member in members.iter() {
                    member
                        .layout
                        .for_each_leaf(&mut |offset, leaf| f(member.offset + offset, leaf));
                }
            }
            leaf => f(0, leaf),
        }
    }
}
