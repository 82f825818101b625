//! The least and the greatest offset that a region touches in an array.

use std::rc::Rc;

use super::{Checker, Demand, with_line};
use crate::ir::{ArrayId, Storage};
use crate::scop::layout::Layout;
use crate::scop::refusal::{Cause, Refusal};
use crate::scop::symbolic::{Cond, DomainId, Piecewise, Poly};
use crate::scop::walk::{Memory, Variant};

/// The ways to reverse three axes.
const MOST_REVERSALS: usize = 8;

/// One end of the box around some accesses, which happen only if the guard holds.
pub struct Corner {
    pub guard: Rc<[Poly]>,
    pub offset: Poly,
    subscripts: Vec<Poly>,
}

pub struct Corners {
    pub low: Corner,
    pub high: Corner,
}

/// No access lies below all of `lows` or above all of `highs`.
pub struct Range {
    pub array: ArrayId,
    pub lows: Vec<Corner>,
    pub highs: Vec<Corner>,
    /// Whether a callee may touch it up to its end.
    pub is_open_ended: bool,
    /// Whether an access that keeps its check may touch any of it.
    pub is_whole: bool,
    /// Whether the tests of its subscripts already keep it inside its declared extents.
    pub is_confined: bool,
}

impl Checker<'_> {
    /// The corners of the box around `subscripts` on each conjunction of a domain.
    pub(super) fn corners(
        &mut self,
        domain: DomainId,
        subscripts: &[Poly],
        strides: &[Poly],
        are_extents_tested: bool,
        demand: Demand,
    ) -> Result<Vec<Corners>, Refusal> {
        let symbols = &mut self.draft.symbols;
        let all: Vec<_> = subscripts.iter().map(|s| symbols.bounds(domain, s)).collect();
        let mut corners = Vec::new();
        for part in 0..all.first().map_or(0, Vec::len) {
            if all.iter().any(|bounds| bounds[part].is_empty()) {
                continue;
            }
            let guard = &all[0][part].guard;
            for stride in strides.iter().filter(|_| !are_extents_tested) {
                let failure = &|| "a stride is negative".into();
                self.demand(guard, vec![stride.clone()], Demand { failure, ..demand })?;
            }
            let atoms = &mut self.draft.symbols.atoms;
            let mut corner = |is_high: bool| {
                let end = |bounds: &Vec<super::Bounds>| {
                    let (ends, tighter): (_, fn(_, _) -> _) = match is_high {
                        true => (&bounds[part].upper, Piecewise::least),
                        false => (&bounds[part].lower, Piecewise::greatest),
                    };
                    let tightest = ends.iter().cloned().map(Piecewise::from).reduce(tighter);
                    Some(atoms.collapse(tightest?))
                };
                let subscripts = all.iter().map(end).collect::<Option<Vec<Poly>>>()?;
                let terms = subscripts.iter().zip(strides).map(|(s, stride)| s * stride);
                let offset = terms.fold(Poly::default(), |sum, term| &sum + &term);
                Some(Corner { guard: guard.clone(), offset, subscripts })
            };
            match (corner(false), corner(true)) {
                (Some(low), Some(high)) => corners.push(Corners { low, high }),
                _ => return Err((demand.refusal)()),
            }
        }
        let offsets = corners.iter().flat_map(|both| [&both.low.offset, &both.high.offset]);
        if let Some(offset) = offsets.into_iter().find(|offset| !offset.is_modest()) {
            let refusal = (demand.refusal)();
            let cause = match &refusal.cause {
                Cause::OutOfBounds(array) | Cause::UnboundedSubscript(array) => {
                    Cause::beyond_bounds(array, offset)
                }
                _ => Cause::LargeNumbers,
            };
            return Err(Refusal { cause, ..refusal });
        }
        Ok(corners)
    }

    /// An access, once for each way in which a view that is only read may be reversed. Each case has
    /// its own domain, on which its strides are not negative.
    fn by_signs(
        &mut self,
        variant: &Variant,
        layout: &Layout,
        is_bare: bool,
    ) -> Vec<(DomainId, Vec<Poly>, Vec<Poly>)> {
        let mut cases = vec![(variant.domain, variant.subscripts.clone(), layout.strides.clone())];
        let is_signed = |own: &(usize, &Poly)| is_bare && !layout.is_strict && own.1.is_affine();
        for (k, stride) in layout.strides.iter().enumerate().filter(is_signed) {
            let (symbols, rises) = (&mut self.draft.symbols, Cond::non_negative(stride.clone()));
            if cases.len() >= MOST_REVERSALS || symbols.proves(variant.domain, &rises) {
                continue;
            }
            for (domain, mut subscripts, mut strides) in std::mem::take(&mut cases) {
                cases.push((
                    symbols.narrow(domain, rises.clone()),
                    subscripts.clone(),
                    strides.clone(),
                ));
                (subscripts[k], strides[k]) = (-&subscripts[k], -stride);
                cases.push((symbols.narrow(domain, rises.negated()), subscripts, strides));
            }
        }
        cases
    }

    /// Finds an array's range, and demands what its declaration can already say about that.
    pub(super) fn range(&mut self, array: ArrayId, layout: &Layout) -> Result<Range, Refusal> {
        let declared = self.function.array(array);
        let (name, is_argument) =
            (declared.name.clone(), matches!(declared.storage, Storage::Argument));
        let is_bare = is_argument && self.function.has_bare_pointers;
        let size = self.draft.shapes[&array].size();
        let is_confined = layout.is_strict && layout.extents[0].is_some();
        let mut range = Range {
            array,
            lows: Vec::new(),
            highs: Vec::new(),
            is_open_ended: false,
            is_whole: false,
            is_confined,
        };
        let mut seen: Vec<Variant> = Vec::new();
        for site in 0..self.draft.sites.len() {
            let access = &self.draft.sites[site];
            if access.memory != Memory::Array(array) {
                continue;
            }
            // A call is given both ends of what it touches behind a bare pointer.
            range.is_open_ended |= access.is_open_ended && !is_bare;
            range.is_whole |= access.checked.is_some();
            let (span, item, is_exact) = (access.span, access.item, access.is_exact);
            let demand = Demand {
                failure: &|| with_line(&format!("a subscript of `{name}` is out of bounds"), span),
                refusal: &|| Refusal { cause: Cause::stray_subscript(&name, is_exact), span, item },
                is_urgent: !is_exact,
            };
            self.spend(2 * seen.len() * access.variants.len())?;
            let mut fresh = access.variants.clone();
            fresh.retain(|variant| !seen.contains(variant));
            for variant in &fresh {
                let mut corners = Vec::new();
                for (domain, subscripts, strides) in self.by_signs(variant, layout, is_bare) {
                    corners.extend(self.corners(
                        domain,
                        &subscripts,
                        &strides,
                        layout.is_strict,
                        demand,
                    )?);
                }
                for Corners { mut low, mut high } in corners {
                    low.offset = &low.offset + &layout.origin;
                    high.offset = &high.offset + &layout.origin;
                    if !is_confined
                        && !self.function.lacks_length(array)
                        && !self.is_covered(&low, &range.lows, -1)
                    {
                        self.demand_natural(&low, layout, demand)?;
                    }
                    if let (Some(size), false) = (&size, is_confined || is_argument) {
                        self.demand(&high.guard, vec![&(size.clone() - 1) - &high.offset], demand)?;
                    }
                    self.widen(&mut range.lows, low, -1);
                    self.widen(&mut range.highs, high, 1);
                }
            }
            seen.extend(fresh);
        }
        Ok(range)
    }

    fn demand_natural(
        &mut self,
        low: &Corner,
        layout: &Layout,
        demand: Demand,
    ) -> Result<(), Refusal> {
        let symbols = &mut self.draft.symbols;
        let mut parts = low.subscripts.iter().chain([&layout.origin]);
        if parts.all(|part| symbols.implies(&low.guard, part)) {
            return Ok(());
        }
        self.demand(&low.guard, vec![low.offset.clone()], demand)
    }

    /// Whether `outer` counts whenever `inner` does, and lies as far up (`sign` 1) or down (-1).
    fn covers(&mut self, outer: &Corner, inner: &Corner, sign: i128) -> bool {
        let symbols = &mut self.draft.symbols;
        if !symbols.atoms.spend(20) {
            return false;
        }
        let lead = |a: &Poly, b: &Poly| a.combine(sign, b, -sign);
        let gap = lead(&outer.offset, &inner.offset);
        if gap.as_constant().is_some_and(|gap| gap < 0) {
            return false;
        }
        let mut holds = |row: &Poly| symbols.implies(&inner.guard, row);
        let mut pairs = outer.subscripts.iter().zip(&inner.subscripts);
        outer.guard.iter().all(&mut holds)
            && (holds(&gap) || pairs.all(|(a, b)| holds(&lead(a, b))))
    }

    fn is_covered(&mut self, corner: &Corner, by: &[Corner], sign: i128) -> bool {
        by.iter().any(|outer| self.covers(outer, corner, sign))
    }

    fn widen(&mut self, corners: &mut Vec<Corner>, corner: Corner, sign: i128) {
        if !self.is_covered(&corner, corners, sign) {
            corners.retain(|inner| !self.covers(&corner, inner, sign));
            corners.push(corner);
        }
    }
}
