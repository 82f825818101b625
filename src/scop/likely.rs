//! How irregular accesses move with their statement's dimensions. It steers choices, and no more.

use super::{Home, Scop, Statement};
use crate::ir::analysis::{Poly, all_touches};
use crate::ir::{Access, Expr, ExprKind};
use crate::presburger::Aff;

impl Scop {
    /// Fills in `MemoryAccess::likely`.
    pub(super) fn guess_irregular_moves(&mut self) {
        for s in 0..self.statements.len() {
            let statement = &self.statements[s];
            if statement.accesses.iter().all(|access| access.index.is_some()) {
                continue;
            }
            let mut touches = Vec::new();
            all_touches(&statement.body, |touch| touches.push(touch));
            let guesses = statement.accesses.iter().map(|access| {
                let home = self.array(access.array).home;
                let at = touches.iter().position(|touch| {
                    Home::Array(touch.access.array) == home && touch.is_store == access.is_write()
                });
                at.filter(|_| access.index.is_none())
                    .map(|at| self.row_and_column(statement, touches.remove(at).access))
            });
            let guesses = Vec::from_iter(guesses);
            self.statements[s]
                .accesses
                .iter_mut()
                .zip(guesses)
                .for_each(|(access, guess)| access.likely = guess);
        }
    }

    fn row_and_column(&self, statement: &Statement, access: &Access) -> [Aff; 2] {
        let (last, rows) = access.index.split_last().expect("an access has a subscript");
        let (mut last, mut guess) = (Poly::of(last), [Aff::default(), Aff::default()]);
        for (dim, &iterator) in statement.iterators.iter().enumerate() {
            guess[1] = &guess[1] + &(Aff::dim(dim) * last.coefficient(iterator));
            last = last.with(iterator, &Poly::int(0));
            let mut moves = |node: &Expr| self.moves_with(statement, node, dim);
            if last.any(&mut moves) || rows.iter().any(|row| row.any(&mut moves)) {
                guess[0] = &guess[0] + &Aff::dim(dim);
            }
        }
        guess
    }

    /// Whether a leaf of an expression changes with `dim`.
    pub(crate) fn moves_with(&self, statement: &Statement, node: &Expr, dim: usize) -> bool {
        let ExprKind::Load(access) = node.kind() else {
            return *node.kind() == ExprKind::Var(statement.iterators[dim]);
        };
        let Some(read) = Statement::slot_of(access).map(|k| &statement.accesses[k]) else {
            return false;
        };
        let assigns = |other: &Statement| {
            other.loops.get(dim) == statement.loops.get(dim)
                && other.accesses.iter().any(|write| write.is_write() && write.array == read.array)
        };
        match read.index.as_deref() {
            Some([]) => self.statements.iter().any(assigns),
            index => index.into_iter().flatten().any(|subscript| subscript.involves_dim(dim)),
        }
    }
}
