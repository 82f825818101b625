//! Memory that is reached by its address, and how long it is.

use super::builder::{Array, Builder};
use super::polynomial::Polynomial;
use super::{Reg, Routine, Ty};
use crate::backend::AMPLE;
use crate::ir::{Access, ArrayId, BinaryOp, CompareOp, Expr, Stmt, Storage, Type};

impl Builder<'_> {
    /// Puts a `Pointed` array where an access needs it, and gives the offset from there.
    pub fn follow(&mut self, access: &Access) -> Polynomial {
        let (mut address, mut offset) =
            (self.index(&access.index[0]), self.index(&access.index[1]));
        if !self.function.interface.is_linked {
            // The element itself decides which memory it lies in.
            let size = self.function.array(access.array).element.bytes() as i64;
            address = address.plus(size, &std::mem::take(&mut offset));
        }
        let base = self.compute(&address);
        self.start_at(access.array, base);
        offset
    }

    pub fn bind_view(&mut self, array: ArrayId, address: &Expr, body: &[Stmt]) {
        let base = self.value(address);
        self.start_at(array, base);
        self.statements(body);
    }

    fn start_at(&mut self, array: ArrayId, base: Reg) {
        let length = match self.function.interface.is_linked {
            true => self.presumed_length(array, base),
            false => self.length_from(array, base),
        };
        self.arrays[array.index()] = Array { base, length };
    }

    /// For an array that C passes: what it declares, and nothing if it is null.
    pub fn presumed_length(&mut self, array: ArrayId, base: Reg) -> Reg {
        let extents = self
            .function
            .declared_rows(array)
            .map(|rows| [rows].into_iter().chain(&self.function.array(array).inner));
        let within = |e: &Expr| e.greatest(&Expr::int(0)).least(&Expr::int(AMPLE));
        let count = extents.map_or(Expr::int(AMPLE), |extents| {
            extents.fold(Expr::int(1), |count, extent| within(&count.times(&within(extent))))
        });
        let (count, none) = (self.value(&count), self.int(0));
        let is_null = self.compare_with(CompareOp::Eq, base, 0);
        self.select(is_null, none, count)
    }

    /// The elements from `address` to the end of the reachable array or the pointee there.
    fn length_from(&mut self, array: ArrayId, address: Reg) -> Reg {
        let (function, is_written) = (self.function, self.survey.written[array.index()]);
        let mut most = self.bits(Ty::scalar(Type::U64), 0);
        if let Some(list) = function.interface.pointees {
            let (Array { base, length }, is_written) =
                (self.arrays[list.index()], self.int(is_written.into()));
            most = self.call_pure(
                Routine::BytesAfter,
                &[base, length, address, is_written],
                self.ty(most),
            );
        }
        for (&other, &is_writable) in &function.interface.reachable {
            let is_alive = !matches!(function.array(other).storage, Storage::Local)
                || self.alive.contains(&other);
            if is_alive && (is_writable || !is_written) {
                let (Array { base, length }, size) = (
                    self.arrays[other.index()],
                    self.int(function.array(other).element.bytes() as i64),
                );
                let [before, bytes] = [self.sub(address, base), self.mul(length, size)]
                    .map(|reg| self.view(reg, Type::U64));
                let before = self.binary(BinaryOp::Min, before, bytes);
                let after = self.sub(bytes, before);
                most = self.binary(BinaryOp::Max, most, after);
            }
        }
        let count =
            self.by(BinaryOp::Shr, most, function.array(array).element.bytes().ilog2().into());
        self.view(count, Type::I64)
    }
}
