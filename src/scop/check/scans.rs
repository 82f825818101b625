//! Choosing the arrays of indices that the check scans for their least and greatest element.
//!
//! An indirect access could trap, and the memory at a trap must be what the source would have left.
//! If the indices come from an array that the region only reads, a scan shows that none will.

use crate::ir::Function;
use crate::scop::symbolic::{Atom, Class, Definition, DomainId, Hidden, Poly, Symbols};
use crate::scop::walk::{Claim, Draft, Memory};

/// Bounds each unknown that a subscript or an obligation needs bounded, where a scan can.
pub fn choose_scans(draft: &mut Draft, function: &Function) {
    let is_scannable = |hidden: &Hidden| hidden.source.is_some();
    if !draft.symbols.atoms.hidden.iter().any(is_scannable) {
        return;
    }
    let required = draft.required();
    let mut scanner = Scanner { symbols: &mut draft.symbols, function };
    for site in draft.sites.iter().filter(|site| !site.is_exact) {
        let Memory::Array(array) = site.memory else {
            continue;
        };
        let shape = &draft.shapes[&array];
        for variant in &site.variants {
            let extents = match variant.subscripts.len() {
                1 => vec![shape.size()],
                _ => [shape.rows.clone()]
                    .into_iter()
                    .chain(shape.inner.iter().cloned().map(Some))
                    .collect(),
            };
            for (at, subscript) in variant.subscripts.iter().enumerate() {
                let extent = extents.get(at).and_then(|extent| extent.as_ref()?.as_constant());
                if !scanner.trust_type(subscript, extent) {
                    scanner.bound(variant.domain, subscript);
                }
            }
        }
    }
    for obligation in required.into_iter().map(|k| &draft.obligations[k]) {
        match &obligation.claim {
            Claim::Within(value, ..) => scanner.bound(obligation.domain, value),
            Claim::Never(_) if !scanner.symbols.is_empty(obligation.domain) => {
                let mut rows = Vec::new();
                if let Some((_, failing)) = scanner.symbols.ancestry(obligation.domain).next() {
                    failing.every(&mut |row| {
                        rows.push(row.clone());
                        true
                    });
                }
                scanner.scan(rows);
            }
            _ => {}
        }
    }
}

struct Scanner<'a> {
    symbols: &'a mut Symbols,
    function: &'a Function,
}

impl Scanner<'_> {
    /// Bounds a subscript by its type alone if that keeps it below a constant extent.
    fn trust_type(&mut self, subscript: &Poly, extent: Option<i128>) -> bool {
        let (low, high) = self.symbols.atoms.interval(subscript);
        let fits = low >= 0 && extent.is_some_and(|extent| high < extent);
        for atom in subscript.atoms().filter(|atom| fits && !atom.is_param()) {
            let (low, high) = self.symbols.atoms.atom_interval(atom);
            self.add_bounds(atom, &low.into(), &high.into());
        }
        fits
    }

    fn is_bounded(&mut self, domain: DomainId, value: &Poly) -> bool {
        let may_be_natural = |low: &Poly| low.as_constant().is_none_or(|low| low >= 0);
        let all = self.symbols.bounds(domain, value);
        all.iter().all(|b| !b.upper.is_empty() && b.lower.iter().any(may_be_natural))
    }

    fn bound(&mut self, domain: DomainId, value: &Poly) {
        if !value.is_affine() {
            let variables = value.strides().into_iter();
            return variables.for_each(|(variable, _)| self.bound(domain, &variable.into()));
        }
        if !self.is_bounded(domain, value) {
            self.scan(vec![value.clone()]);
        }
        let all = self.symbols.bounds(domain, value);
        if all.iter().any(|b| b.lower.is_empty() || b.upper.is_empty()) {
            let flat = self.symbols.flatten(domain);
            self.scan(flat.conjunctions.concat());
        }
    }

    /// Bounds by a scan each unknown in `rows` that was read from an array.
    fn scan(&mut self, mut rows: Vec<Poly>) {
        self.symbols.atoms.add_facts(&mut rows);
        for atom in rows.iter().flat_map(Poly::atoms) {
            let atoms = &mut self.symbols.atoms;
            if let Class::Hidden(k) = atom.class()
                && let Some(array) = atoms.hidden[k].source.take()
            {
                let element = self.function.array(array).element;
                let least = atoms.param(Definition::Least(array), element);
                let greatest = atoms.param(Definition::Greatest(array), element);
                self.add_bounds(atom, &least.into(), &greatest.into());
            }
        }
    }

    fn add_bounds(&mut self, atom: Atom, low: &Poly, high: &Poly) {
        self.symbols.atoms.add_fact(atom, &Poly::from(atom) - low);
        self.symbols.atoms.add_fact(atom, high - &atom.into());
        self.symbols.forget_bounds();
    }
}
