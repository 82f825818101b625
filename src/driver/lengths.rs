//! How much memory the loops reach behind pointers, for a caller that makes up its own inputs.

use std::collections::BTreeMap;

use super::pipeline::Pipeline;
use super::{Error, Options};
use crate::ir::{ArrayId, Buffer, Expr, ExprKind, Formal, Function, Value, eval};
use crate::scop::Region;

/// Rows are taken to lie this many elements apart, so that an offset tells its row and its column.
const PITCH: u64 = 1 << 32;
/// Arguments likewise, in bytes.
const APART: u64 = 1 << 40;

/// What [`lengths`] finds. It has no answer for an array with extents, or where the model does not know.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Lengths {
    /// For each argument, how many of its numbers.
    pub arguments: Vec<Option<u64>>,
    /// For a pointer in memory, such as `t.q`, one row; for a table of pointers, several. Each entry has
    /// the rows, and the bytes of one.
    pub pointees: BTreeMap<String, [u64; 2]>,
}

/// How far the loops reach behind each pointer, given the known arguments by their positions. A
/// scalar is a buffer of one element.
///
/// ```
/// let source = "void f(int n, int *a) { for (int i = 0; i < n; i++) a[2 * i] = i; }";
/// let function = polylift::frontend::c::parse(source, None)?;
/// let lengths = polylift::lengths(&function, &[Some(vec![5].into()), None])?;
/// assert_eq!(lengths.arguments, [None, Some(9)]);
/// # Ok::<(), polylift::Error>(())
/// ```
pub fn lengths(function: &Function, known: &[Option<Buffer>]) -> Result<Lengths, Error> {
    let (lengths, _) = Pipeline::run(function, &Options::new(), |pipeline| {
        let (regions, whole) = (pipeline.detect(true), &pipeline.function);
        let firsts = regions.iter().filter(|region| !region.is_second_choice);
        let reached = Vec::from_iter(firsts.flat_map(|region| {
            region.reach(&|node| Arguments { function: whole, region, known }.leaf(node))
        }));
        // One region that does not know leaves the whole unknown.
        let ends = |is_own: &dyn Fn(ArrayId) -> bool| {
            let own = reached.iter().filter(|own| is_own(own.0));
            own.map(|own| Some((own.0, own.1?))).collect::<Option<Vec<_>>>().unwrap_or_default()
        };
        let argument = |formal: &Formal| {
            ends(&|array| *formal == Formal::Array(array)).into_iter().map(|own| own.1).max()
        };
        let mut lengths = Lengths {
            arguments: function.arguments.iter().map(argument).collect(),
            ..Lengths::default()
        };
        let is_view = |array: ArrayId| array.index() >= function.arrays.len();
        for name in reached.iter().filter(|own| is_view(own.0)).map(|own| &whole.array(own.0).name)
        {
            for (view, end) in ends(&|array| is_view(array) && whole.array(array).name == *name) {
                let (view, [rows, bytes]) =
                    (whole.array(view), lengths.pointees.entry(name.clone()).or_default());
                let (last, columns) =
                    if view.rank() > 1 { (end / PITCH, end % PITCH) } else { (0, end) };
                *rows = (last + 1).max(*rows);
                *bytes = columns.saturating_mul(view.element.bytes() as u64).max(*bytes);
            }
        }
        Ok(lengths)
    })?;
    Ok(lengths)
}

/// The known arguments, as a region's run-time check reads them.
struct Arguments<'a> {
    function: &'a Function,
    region: &'a Region,
    known: &'a [Option<Buffer>],
}

impl Arguments<'_> {
    fn value(&self, e: &Expr) -> Option<u64> {
        eval::expr(&e.rewrite(&mut |node| self.leaf(node).map(Expr::constant)), &|_| None)
            .map(Value::bits)
    }

    fn position(&self, formal: Formal) -> Option<usize> {
        self.function.arguments.iter().position(|own| *own == formal)
    }

    fn address(&self, array: ArrayId) -> Option<u64> {
        match self.region.views.address(array) {
            Some(address) => self.value(address),
            None => Some((self.position(Formal::Array(array))? as u64 + 1) * APART),
        }
    }

    /// From `address` to the end of its argument.
    fn bytes(&self, address: u64) -> Option<&[u8]> {
        let buffer = self.known.get((address / APART).checked_sub(1)? as usize)?.as_ref()?;
        buffer.as_bytes().get((address % APART) as usize..)
    }

    fn leaf(&self, node: &Expr) -> Option<Value> {
        let size = |array| self.function.array(array).element.bytes();
        let bits = match *node.kind() {
            ExprKind::Var(var) if let Some(position) = self.position(Formal::Scalar(var)) => {
                return Some(self.known.get(position)?.as_ref()?.get(0)?.cast(node.ty()));
            }
            ExprKind::Var(_) if self.region.views.is_pitch(self.function, node) => PITCH,
            ExprKind::Address(array) => self.address(array)?,
            ExprKind::Length(array) => {
                (self.bytes(self.address(array)?)?.len() / size(array)) as u64
            }
            ExprKind::Load(ref from) => {
                let offset =
                    self.value(&self.function.offset(from))?.checked_mul(size(from.array) as u64)?;
                let bytes = self.bytes(self.address(from.array)?.checked_add(offset)?)?;
                bytes
                    .get(..size(from.array))?
                    .iter()
                    .rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
            }
            _ => return None,
        };
        Some(Value::from_bits(node.ty(), bits))
    }
}
