//! A region after the walk, before its arrays have shapes and its domains are sets.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::Need;
use crate::ir::{ArrayId, Expr, Function, Remark, Span, Stmt, VarId};
use crate::scop::refusal::{Cause, Refusal};
use crate::scop::rows::FlatWalk;
use crate::scop::symbolic::{DomainId, ExprBuilder, Interval, Poly, Symbols, Variables};
use crate::scop::{AccessKind, LoopId, SourceLoop};

pub struct Draft {
    pub symbols: Symbols,
    pub variables: Variables,
    pub statements: Vec<DraftStatement>,
    /// Every access, also those that only compute a parameter and belong to no statement.
    pub sites: Vec<Site>,
    /// Loads inside affine subscripts, kept apart until the walk ends so that they take no slots.
    pub(super) parameter_sites: Vec<Site>,
    /// Each loop with its test.
    pub loops: Vec<(SourceLoop, Expr)>,
    pub shapes: BTreeMap<ArrayId, Rc<Shape>>,
    pub obligations: Vec<Obligation>,
    /// What the check must cover, and whether it must cover the program's promises there too.
    pub(super) committed: Vec<(Need, bool)>,
    /// The values of elided variables after the region.
    pub results: Vec<(VarId, Expr)>,
    pub remarks: Vec<Remark>,
    /// A loop that stood in the way of an array's shape.
    pub flat_walk: Option<FlatWalk>,
    /// The memory from which addresses were read, which no store may reach.
    pub sources: Vec<(String, [Expr; 2])>,
}

pub struct DraftStatement {
    pub domain: DomainId,
    pub position: Vec<i64>,
    pub loops: Vec<LoopId>,
    pub body: Vec<Stmt>,
    pub sites: Range<usize>,
    pub span: Span,
    pub item: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    Array(ArrayId),
    Scalar(VarId),
}

/// One access in the source.
pub struct Site {
    pub memory: Memory,
    pub kind: AccessKind,
    /// The cases of its subscripts. A scalar has none.
    pub variants: Vec<Variant>,
    /// Whether its statement's dimensions decide which element it touches.
    pub is_exact: bool,
    pub is_guarded: bool,
    /// A callee gets the array from this element on.
    pub is_open_ended: bool,
    /// If it keeps its check, and so has no variants: the number of outer loops on which its data depend.
    pub checked: Option<usize>,
    pub span: Span,
    pub item: usize,
}

#[derive(Clone, PartialEq)]
pub struct Variant {
    pub domain: DomainId,
    /// One for each extent, or one offset.
    pub subscripts: Vec<Poly>,
}

/// An array's declared extents.
pub struct Shape {
    pub rows: Option<Poly>,
    pub inner: Vec<Poly>,
    pub(super) needs: Vec<Need>,
    /// The array that the new code uses, which differs if the region declares it.
    pub home: ArrayId,
}

/// Something that must hold at each point of a domain.
pub struct Obligation {
    pub domain: DomainId,
    pub claim: Claim,
    /// Whether the program itself promises it.
    pub is_promised: bool,
    pub span: Span,
    pub item: usize,
}

/// The texts say what is the matter when the claim fails.
#[derive(Clone)]
pub enum Claim {
    Within(Poly, Interval, &'static str),
    /// The domain has no point.
    Never(&'static str),
    All(Vec<Need>),
}

impl Site {
    pub fn refusal(&self, cause: Cause) -> Refusal {
        let (span, item) = (self.span, self.item);
        Refusal { cause, span, item }
    }
}

impl Shape {
    /// The distance between neighbours along each dimension.
    pub fn strides(&self) -> Vec<Poly> {
        let mut strides = vec![Poly::from(1)];
        for extent in self.inner.iter().rev() {
            strides.insert(0, &strides[0] * extent);
        }
        strides
    }

    pub fn size(&self) -> Option<Poly> {
        Some(self.rows.as_ref()? * &self.strides()[0])
    }

    pub fn offset(&self, subscripts: &[Poly]) -> Poly {
        let first = subscripts.first().expect("an access has a subscript").clone();
        let rest = subscripts.iter().skip(1).zip(&self.inner);
        rest.fold(first, |offset, (at, extent)| &(&offset * extent) + at)
    }
}

impl Draft {
    pub(super) fn new(symbols: Symbols, variables: Variables) -> Draft {
        Draft {
            symbols,
            variables,
            statements: Vec::new(),
            sites: Vec::new(),
            parameter_sites: Vec::new(),
            loops: Vec::new(),
            shapes: BTreeMap::new(),
            obligations: Vec::new(),
            committed: Vec::new(),
            results: Vec::new(),
            remarks: Vec::new(),
            flat_walk: None,
            sources: Vec::new(),
        }
    }

    pub fn builder<'a>(&'a mut self, function: &'a mut Function) -> ExprBuilder<'a> {
        self.variables.builder(&self.symbols.atoms, function)
    }

    pub(super) fn lengths(&self) -> [usize; 6] {
        [
            self.statements.len(),
            self.sites.len(),
            self.parameter_sites.len(),
            self.loops.len(),
            self.committed.len(),
            self.remarks.len(),
        ]
    }

    pub(super) fn truncate(&mut self, lengths: [usize; 6]) {
        let [statements, sites, parameter_sites, loops, committed, remarks] = lengths;
        self.parameter_sites.truncate(parameter_sites);
        self.statements.truncate(statements);
        self.sites.truncate(sites);
        self.loops.truncate(loops);
        self.committed.truncate(committed);
        self.remarks.truncate(remarks);
    }

    /// The arrays that are accessed, in the order of their declarations.
    pub fn arrays(&self) -> Vec<ArrayId> {
        let is_used = |array: &ArrayId| self.sites_of(*array).next().is_some();
        self.shapes.keys().copied().filter(is_used).collect()
    }

    pub fn sites_of(&self, array: ArrayId) -> impl Iterator<Item = &Site> {
        let sites = self.sites.iter();
        sites.filter(move |site| site.memory == Memory::Array(array))
    }

    pub fn is_written(&self, array: ArrayId) -> bool {
        self.sites_of(array).any(|site| site.kind != AccessKind::Read)
    }

    /// The entries of `obligations` that the run-time check must cover.
    pub fn required(&self) -> Vec<usize> {
        let mut pending = self.committed.clone();
        for array in self.arrays() {
            // Addresses are computed from the declared extents, in the program's own arithmetic.
            pending.extend(self.shapes[&array].needs.iter().map(|&need| (need, true)));
        }
        let mut strictness = vec![None; self.obligations.len()];
        while let Some((need, is_strict)) = pending.pop() {
            if strictness[need] < Some(is_strict) {
                strictness[need] = Some(is_strict);
                if let Claim::All(parts) = &self.obligations[need].claim {
                    pending.extend(parts.iter().map(|&part| (part, is_strict)));
                }
            }
        }
        let is_required = |&k: &usize| strictness[k] >= Some(self.obligations[k].is_promised);
        (0..self.obligations.len()).filter(is_required).collect()
    }
}
