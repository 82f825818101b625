//! `memset`, `memcpy` and `memmove`: whole elements, and then the bytes that are left of one more.

use super::arithmetic::{binary, compare, convert, folded, number, reinterpret, select};
use super::exprs::{as_number, as_pointer};
use super::memory::Cell;
use super::pointer::{NOWHERE, Pointer};
use super::types::{CType, Element};
use super::{Lowering, Operand};
use crate::frontend::c::error::{Result, malformed};
use crate::frontend::c::syntax::Call;
use crate::ir::{BinaryOp, CompareOp, Expr, Overflow, Span, StmtKind, Type};

/// Where the bytes come from.
enum Source {
    /// An element whose bytes are all alike.
    Repeated(Expr),
    Memory(Pointer),
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn memory_function(
        &mut self,
        name: &str,
        call: &Call<'a>,
        span: Span,
    ) -> Result<Operand> {
        let mut arguments = self.arguments(call, 3, span)?;
        let bytes = convert(as_number(arguments.remove(2), span)?, Type::U64);
        let (source, mut result) = (arguments.remove(1), arguments.remove(0));
        let position = self.out.stmts.len();
        let original = *as_pointer(result.clone(), span)?;
        let mut to = self.element_pointer(original.clone());
        if to.pointee.is_const {
            return malformed(span, format!("`{name}` writes to `const` memory"));
        }
        let source = match name {
            "memset" => Source::Repeated(repeated_byte(as_number(source, span)?, element(&to))),
            _ => {
                let whole = *as_pointer(source, span)?;
                let mut from = self.element_pointer(whole.clone());
                // One side takes the other's type, unaligned, so that a lone number stays in its variable.
                if element(&from).bytes() != element(&to).bytes() {
                    let is_one = |side: &Pointer| bytes.as_int() == Some(side.pointee.unit());
                    if is_one(&to) {
                        from = self.viewed(whole, element(&to));
                    } else if is_one(&from) {
                        to = self.viewed(original, element(&from));
                    } else {
                        (to, from) =
                            (self.viewed(original, Type::U8), self.viewed(whole, Type::U8));
                    }
                }
                Source::Memory(from)
            }
        };
        match self.quotient(&bytes, to.pointee.unit(), &mut None) {
            Some(count) => self.whole_elements(&to, &source, &count, span)?,
            None => self.any_bytes(to, source, bytes, span)?,
        }
        self.protect(&mut result, position);
        self.converted(result, &CType::void_pointer(), span)
    }

    /// The same address, as a pointer to an element of the object that it points into.
    fn element_pointer(&mut self, mut pointer: Pointer) -> Pointer {
        while !pointer.pointee.extents.is_empty() {
            pointer.decay();
        }
        let element = self.stored_type(&pointer).unwrap_or(pointer.pointee.storage());
        let pointee = CType { element: Element::Number(element), ..pointer.pointee.clone() };
        if pointee.unit() == pointer.pointee.unit() && pointer.pointee.units() == 1 {
            return Pointer { pointee, ..pointer };
        }
        let whole = self.retarget(pointer.clone(), pointee);
        let may_be_inside =
            !whole.is_nullable() && whole.start.any(&mut |node| node.as_int() == Some(NOWHERE));
        if may_be_inside { self.viewed(pointer, Type::U8) } else { whole }
    }

    /// The same address as a raw pointer to `ty`.
    fn viewed(&mut self, pointer: Pointer, ty: Type) -> Pointer {
        let pointee =
            CType { element: Element::Number(ty), extents: Vec::new(), ..pointer.pointee.clone() };
        let raw = self.exposed(pointer);
        self.retarget(raw, pointee)
    }

    /// Copies the whole of what `from` points to.
    pub(super) fn copy_record(&mut self, to: Pointer, from: Pointer, span: Span) -> Result<()> {
        if to.pointee.is_const {
            return malformed(span, "this is `const`, and cannot be assigned");
        }
        let (count, element) = (to.pointee.count().unwrap_or(Expr::int(0)), to.pointee.storage());
        let [to, from] = [to, from].map(|pointer| self.retarget(pointer, CType::of(element)));
        self.whole_elements(&to, &Source::Memory(from), &count, span)
    }

    /// The places that a run of `ty` may start at. If some object holds other numbers, that is an address.
    fn ranges(&mut self, pointer: &Pointer, ty: Type, span: Span) -> Result<Vec<(Expr, Cell)>> {
        let cells = self.cells(pointer, span)?;
        if cells
            .iter()
            .all(|(_, cell)| matches!(cell, Cell::Element(_)) && self.cell_type(cell) == ty)
        {
            return Ok(cells);
        }
        let raw = self.viewed(pointer.clone(), ty);
        self.cells(&raw, span)
    }

    fn whole_elements(
        &mut self,
        to: &Pointer,
        source: &Source,
        count: &Expr,
        span: Span,
    ) -> Result<()> {
        if count.as_int() == Some(1) {
            let value = self.source_element(source, &Expr::int(0), span)?;
            return self.store(to, &reinterpret(value, element(to)), span);
        }
        let range = |cell: &Cell| match cell {
            Cell::Element(access) => access.clone(),
            Cell::Var(_) => unreachable!("a range lies in memory"),
        };
        let mut ty = element(to);
        if ty == Type::Bool
            && (to.base.is_some()
                || matches!(source, Source::Memory(from) if element(from) != ty || from.base.is_some()))
        {
            ty = Type::U8;
        }
        let targets = self.ranges(to, ty, span)?;
        self.for_each_cell(&targets, &mut |this, target| {
            let to = range(target);
            match source {
                Source::Repeated(value) => {
                    this.emit(StmtKind::Fill {
                        to,
                        value: reinterpret(value.clone(), ty),
                        count: count.clone(),
                    });
                    Ok(())
                }
                Source::Memory(from) => {
                    let sources = this.ranges(from, ty, span)?;
                    this.for_each_cell(&sources, &mut |this, source| {
                        let from = range(source);
                        this.emit(StmtKind::Copy { to: to.clone(), from, count: count.clone() });
                        Ok(())
                    })
                }
            }
        })
    }

    fn source_element(&mut self, source: &Source, index: &Expr, span: Span) -> Result<Expr> {
        match source {
            Source::Repeated(value) => Ok(value.clone()),
            Source::Memory(from) => self.load(&advanced(from, index), span),
        }
    }

    /// A count of bytes that may end inside an element, of which they are then the low ones.
    fn any_bytes(
        &mut self,
        mut to: Pointer,
        mut source: Source,
        bytes: Expr,
        span: Span,
    ) -> Result<()> {
        let mut bytes = convert(bytes, Type::I64);
        // The whole elements may overwrite what these read.
        let operands = match &mut source {
            Source::Repeated(value) => vec![value],
            Source::Memory(from) => from.exprs_mut(),
        };
        for e in operands.into_iter().chain(to.exprs_mut()).chain([&mut bytes]) {
            if !e.is_plain() {
                *e = self.spill("t", e.clone());
            }
        }
        let (size, bits) = (to.pointee.unit(), element(&to).unsigned());
        let count = bytes.floor_div(size);
        let rest = folded(Expr::binary(BinaryOp::FloorMod, bytes, Expr::int(size)));
        let has_rest = compare(CompareOp::Ne, rest.clone(), Expr::int(0));
        self.unswitch.add_condition(&has_rest);
        let mut new = reinterpret(self.source_element(&source, &count, span)?, bits);
        if !new.is_plain() {
            new = self.spill("last", select(has_rest.clone(), new, number(bits, 0)));
        }
        if count.as_int() != Some(0) {
            self.whole_elements(&to, &source, &count, span)?;
        }
        let (merge, ()) = self.isolated(false, |this| {
            let last = advanced(&to, &count);
            let old = reinterpret(this.load(&last, span)?, bits);
            let kept =
                binary(BinaryOp::Shl, number(Type::U64, -1), rest.times(&Expr::int(8)), span)?;
            let differing = binary(BinaryOp::Xor, old, new.clone(), span)?;
            let restored = binary(BinaryOp::And, differing, kept, span)?;
            let merged = convert(binary(BinaryOp::Xor, new, restored, span)?, bits);
            this.store(&last, &reinterpret(merged, element(&to)), span)
        })?;
        self.emit_if(has_rest, merge, Vec::new());
        Ok(())
    }
}

fn element(pointer: &Pointer) -> Type {
    pointer.pointee.storage()
}

fn advanced(pointer: &Pointer, count: &Expr) -> Pointer {
    let mut pointer = pointer.clone();
    pointer.advance(BinaryOp::Add(Overflow::Absent), count);
    pointer
}

/// The element whose every byte is the low byte of `byte`.
fn repeated_byte(byte: Expr, element: Type) -> Expr {
    let (byte, bits) = (convert(convert(byte, Type::I32), Type::U8), element.unsigned());
    if bits == Type::U8 {
        return convert(byte, element);
    }
    let ones = number(bits, 0x0101_0101_0101_0101);
    let repeated = Expr::binary(BinaryOp::Mul(Overflow::Wraps), convert(byte, bits), ones);
    reinterpret(folded(repeated), element)
}
