//! Array contraction (Lefebvre and Feautrier): elements that are never live together share memory.
//!
//! The premise is that no value of the array outlives the tree. The loops around all its uses are
//! taken from the outside inwards, for as long as the uses of each element fall in one iteration.
//! Then each iteration can have its own array, which is declared inside the loop:
//!
//! | the loop's counter is | subscript `s` becomes |
//! | --- | --- |
//! | `s + c` | nothing |
//! | `floor((s + c) / size)` | `(s + c) mod size` |
//! | any other function of the subscripts | `s` |
//!
//! The first loop that passes values on ends the descent. If it runs in order, and its counter stays
//! in a window of `w` values around `s`, then elements `s` and `s + w` are not live together, and
//! the subscript becomes `s mod w`.
//!
//! A declaration inside a loop allocates nothing: a region reserves all its scratch on entry.

use super::lifetime::references;
use crate::deps::bounds::Values;
use crate::deps::memory::Pair;
use crate::ir::{Plan, Remark, RemarkKind};
use crate::optimize::estimate::Sizes;
use crate::presburger::{Aff, Budget, Extremum, Result, Term};
use crate::scheduler::{Freedom, Linear};
use crate::scop::{Array, LoopId, MemoryId, Scop, StmtId};
use crate::tree::{Member, Tree};

/// Uses that are further apart than this are not worth a window.
const WIDEST: i64 = 64;

/// One access: its statement and its subscripts.
type Use = (usize, Vec<Aff>);

/// A subscript becomes `(subscript + shift) mod size`. With a size of 1 it goes.
#[derive(Clone)]
struct Modulus {
    shift: Aff,
    size: i64,
}

/// Contracts `array`, declares it in `tree`, and sets the extents that it lacks. Returns its likely
/// size in bytes, or `None` if no affine extents hold it or it would grow with one of the
/// `repeating` loops.
pub(in crate::optimize) fn allocate(
    scop: &mut Scop,
    tree: &mut Tree,
    array: MemoryId,
    (sizes, repeating): (&Sizes, &[LoopId]),
    budget: &Budget,
    remarks: &mut Vec<Remark>,
) -> Result<Option<f64>> {
    let mut bytes = 0.0;
    while let Some(part) = rename_part(scop, tree, array, budget)? {
        let Some(own) = allocate(scop, tree, part, (sizes, repeating), budget, remarks)? else {
            return Ok(None);
        };
        bytes += own;
    }
    let Some((first, source)) = references(scop, array).next().map(|(s, a)| (s, a.original.0))
    else {
        return Ok(Some(bytes));
    };
    let sized = scop.array(array).extents.iter().flatten().count();
    let depth = contract(scop, tree, array, budget)?;
    declare(scop, tree, array, depth);

    let uses = uses(scop, array);
    let mut lowest = vec![Aff::default(); scop.array(array).extents.len()];
    for (k, lowest) in lowest.iter_mut().enumerate() {
        if scop.array(array).extents[k].is_some() {
            continue;
        }
        let mut loops = scop.statements[first].loops.iter().enumerate();
        if loops.any(|(dim, id)| repeating.contains(id) && uses[0].1[k].involves_dim(dim)) {
            return Ok(None);
        }
        let bounds = subscript_bounds(scop, &uses, k, sizes, budget)?;
        let Some((least, greatest)) = bounds.or_else(|| declared_bounds(scop, array, k)) else {
            return Ok(None);
        };
        scop.arrays[array.index()].extents[k] = Some(greatest - &least + 1);
        *lowest = least;
    }
    for index in indices_mut(scop, array) {
        index.iter_mut().zip(&lowest).for_each(|(subscript, low)| *subscript = &*subscript - low);
    }
    if lowest.len() > sized {
        let name = &scop.array(source).name;
        let message =
            format!("`{name}` becomes a temporary array, so that iterations do not share it");
        remarks.push(Remark::new(RemarkKind::Privatized, scop.statements[first].span, message));
    }
    Ok(Some(bytes + likely_bytes(scop.array(array), sizes)))
}

pub(in crate::optimize) fn likely_bytes(array: &Array, sizes: &Sizes) -> f64 {
    let extents = array.extents.iter().flatten().map(|extent| sizes.value(extent, &[]).max(1.0));
    extents.product::<f64>() * array.element.bytes() as f64
}

/// Shrinks `array` to what the loops of `tree` need. Returns how many of the members around its
/// uses may lie above its declaration.
pub(in crate::optimize) fn contract(
    scop: &mut Scop,
    tree: &Tree,
    array: MemoryId,
    budget: &Budget,
) -> Result<usize> {
    let uses = uses(scop, array);
    let Some(&(first, _)) = uses.first() else { return Ok(0) };
    let mut moduli: Vec<Option<Modulus>> = vec![None; scop.array(array).extents.len()];
    let (mut best, mut depth) = (moduli.clone(), 0);
    let (mut in_lockstep, mut in_product) = (false, false);
    let loops = uses.iter().map(|(s, _)| tree.members(*s).count()).fold(0, usize::max);
    for (k, member) in common_members(tree, first, &uses).0.into_iter().enumerate() {
        in_product |= matches!(member.plan, Plan::Product { .. });
        in_lockstep |= in_product || member.plan.is_lockstep();
        let is_innermost = k + 1 == loops;
        if let Some((d, modulus)) = fixed_subscript(member, &uses) {
            moduli[d] = moduli[d].take().filter(|old| old.size < modulus.size).or(Some(modulus));
        } else if !is_function_of_subscripts(member, &uses) {
            let Some((d, size)) = window(scop, member, &uses, &moduli, budget)? else { break };
            moduli[d] = Some(Modulus { shift: Aff::default(), size });
            if size > 1 {
                // In an innermost loop, a remainder would hide that neighbours share their loads.
                if member.plan == Plan::InOrder && !in_lockstep && !is_innermost {
                    best = moduli;
                }
                break;
            }
        }
        // Lanes can each have a scalar, but not an array. A product's nest must stay perfect.
        let is_scalar = moduli.iter().all(|modulus| modulus.as_ref().is_some_and(|m| m.size == 1));
        if !in_lockstep || (is_scalar && (is_innermost || !in_product)) {
            (best, depth) = (moduli.clone(), k + 1);
        }
    }
    if !in_product && is_within_an_iteration(scop, tree, &uses) {
        best.fill(Some(Modulus { shift: Aff::default(), size: 1 }));
        depth = loops;
    }
    for (d, Modulus { shift, size }) in
        best.into_iter().enumerate().rev().filter_map(|(d, modulus)| Some((d, modulus?)))
    {
        let extents = &mut scop.arrays[array.index()].extents;
        let length = extents[d].as_ref().and_then(|extent| extent.as_constant()?.to_i64().ok());
        if size == 1 {
            extents.remove(d);
            indices_mut(scop, array).for_each(|index| _ = index.remove(d));
        } else if length.is_none_or(|length| size < length) {
            extents[d] = Some(Aff::constant(size));
            for index in indices_mut(scop, array) {
                index[d] = (&index[d] + &shift).modulo(size)?;
            }
        }
    }
    Ok(depth)
}

/// Puts a mark for `array` below the first `depth` members, and as low as its uses allow.
pub(in crate::optimize) fn declare(scop: &Scop, tree: &mut Tree, array: MemoryId, depth: usize) {
    match tree {
        Tree::Band(band, child) if depth > 0 => {
            if depth < band.members.len() {
                let inner = band.members.split_off(depth);
                **child = Tree::band(inner, band.permutable, std::mem::take(child));
            }
            return declare(scop, child, array, depth - band.members.len());
        }
        Tree::Mark(_, child) => return declare(scop, child, array, depth),
        Tree::Sequence(children) => {
            let users = super::users(scop, array);
            let holds_all = |filter: &[usize]| users.iter().all(|s| filter.contains(s));
            if let Some((_, child)) = children.iter_mut().find(|child| holds_all(&child.0)) {
                return declare(scop, child, array, depth);
            }
        }
        Tree::Band(..) | Tree::Leaf => {}
    }
    *tree = Tree::Mark(array.index(), Box::new(std::mem::take(tree)));
}

fn uses(scop: &Scop, array: MemoryId) -> Vec<Use> {
    let affine = references(scop, array).map(|(s, access)| Some((s, access.index.clone()?)));
    let mut uses: Vec<Use> = affine.collect::<Option<_>>().expect("a temporary is affine");
    uses.dedup();
    uses
}

fn indices_mut(scop: &mut Scop, array: MemoryId) -> impl Iterator<Item = &mut Vec<Aff>> {
    let accesses = scop.statements.iter_mut().flat_map(|statement| &mut statement.accesses);
    accesses.filter(move |access| access.array == array).filter_map(|access| access.index.as_mut())
}

/// The loops around all the uses, outermost first; and if a sequence then parts them, the
/// statements that go with the `first`.
fn common_members<'a>(
    mut tree: &'a Tree,
    first: usize,
    uses: &[Use],
) -> (Vec<&'a Member>, Option<&'a [usize]>) {
    let mut members = Vec::new();
    loop {
        tree = match tree {
            Tree::Leaf => return (members, None),
            Tree::Mark(_, child) => child,
            Tree::Band(band, child) => {
                members.extend(&band.members);
                child
            }
            Tree::Sequence(children) => {
                let own = children.iter().find(|(filter, _)| filter.contains(&first));
                let (filter, child) = own.expect("each statement is in one filter");
                if !uses.iter().all(|(s, _)| filter.contains(s)) {
                    return (members, Some(filter));
                }
                child
            }
        };
    }
}

/// Index-set splitting may leave the uses of an array in several loops that share no element of it.
/// Gives the first of those a new array, which can then contract by itself.
fn rename_part(
    scop: &mut Scop,
    tree: &mut Tree,
    array: MemoryId,
    budget: &Budget,
) -> Result<Option<MemoryId>> {
    let uses = uses(scop, array);
    let Some(part) =
        uses.first().and_then(|(s, _)| common_members(tree, *s, &uses).1).map(Vec::from)
    else {
        return Ok(None);
    };
    let (own, others): (Vec<_>, Vec<_>) =
        references(scop, array).partition(|(s, _)| part.contains(s));
    let original = |s: usize| scop.statements[s].origin.as_ref().map(|origin| origin.statement);
    if !own.iter().all(|&(s, _)| others.iter().any(|&(t, _)| original(s) == original(t))) {
        return Ok(None);
    }
    for (&(s, a), &(t, b)) in own.iter().flat_map(|a| others.iter().map(move |b| (a, b))) {
        let pair = Pair::new(scop, StmtId(s as u32), StmtId(t as u32), budget);
        if a.is_write() != b.is_write() && pair.may_meet(&[], a, b)? {
            return Ok(None);
        }
    }
    let renamed = scop.add_array(scop.array(array).clone());
    for &s in &part {
        let accesses = scop.statements[s].accesses.iter_mut();
        accesses.filter(|access| access.array == array).for_each(|access| access.array = renamed);
    }
    tree.for_each_member(&mut |member| {
        if member.passed.contains(&array.index()) {
            let mut passed = std::mem::take(&mut member.passed);
            passed.push(renamed.index());
            let is_inside = |(s, _)| member.value(s).as_constant().is_none();
            passed.retain(|&own| references(scop, MemoryId(own as u32)).any(is_inside));
            member.passed = passed;
        }
    });
    Ok(Some(renamed))
}

fn without_dims(aff: &Aff) -> Aff {
    aff.substitute(&|term| matches!(term, Term::Dim(_)).then(Aff::default))
}

/// A subscript that one iteration of `member` fixes, or confines to a tile.
fn fixed_subscript(member: &Member, uses: &[Use]) -> Option<(usize, Modulus)> {
    let (first, subscripts) = &uses[0];
    let value = member.value(*first);
    // Tiles are written with the multiples of their size moved out of the floor.
    let tile = match value.terms() {
        [(Term::Floor(inner, size), one)] if one.is_one() => size
            .to_i64()
            .ok()
            .map(|size| (&**inner + &(Aff::constant(value.constant_term().clone()) * size), size)),
        _ => None,
    };
    [(value, 1)].into_iter().chain(tile).find_map(|(unrounded, size)| {
        subscripts.iter().enumerate().find_map(|(d, subscript)| {
            let shift = &unrounded - subscript;
            let predicts = |(s, index): &Use| {
                (&index[d] + &shift).floor_div(size).is_ok_and(|value| value == member.value(*s))
            };
            let is_fixed = without_dims(&shift) == shift && uses.iter().all(predicts);
            is_fixed.then_some((d, Modulus { shift, size }))
        })
    })
}

/// Whether `member` is one function of dimensions that all uses have as the same subscripts.
fn is_function_of_subscripts(member: &Member, uses: &[Use]) -> bool {
    let (first, subscripts) = &uses[0];
    let is_subscript = |dim: usize| {
        (0..subscripts.len()).any(|d| uses.iter().all(|(_, index)| index[d] == Aff::dim(dim)))
    };
    let value = member.value(*first);
    let only_subscripts = value.substitute(&|term| match term {
        Term::Dim(dim) if !is_subscript(*dim) => Some(Aff::default()),
        _ => None,
    });
    only_subscripts == value && uses.iter().all(|(s, _)| member.value(*s) == value)
}

/// A subscript, and a power of two of iterations of `member` within which all the uses of one value
/// of it lie.
fn window(
    scop: &Scop,
    member: &Member,
    uses: &[Use],
    moduli: &[Option<Modulus>],
    budget: &Budget,
) -> Result<Option<(usize, i64)>> {
    'subscripts: for d in (0..moduli.len()).filter(|&d| moduli[d].is_none()) {
        let follows = |(s, index): &Use| {
            let (value, mut dims) = (member.value(*s), 0..scop.statements[*s].depth());
            dims.any(|dim| value.involves_dim(dim) && index[d].involves_dim(dim))
        };
        if !uses.iter().any(follows) {
            continue;
        }
        let lead = |(s, index): &Use| &index[d] - member.value(*s);
        let common = without_dims(&lead(&uses[0]));
        let (mut least, mut greatest) = (0, 0);
        for one in uses {
            let (lead, domain) = (lead(one) - &common, &scop.statements[one.0].domain);
            let ends = match lead.as_constant() {
                Some(lead) => [lead.clone(), lead.clone()].map(Extremum::Value),
                None => [domain.minimum(&lead, budget)?, domain.maximum(&lead, budget)?],
            };
            for end in ends {
                match end {
                    Extremum::Value(end) if end.abs().to_i64().is_ok_and(|end| end < WIDEST) => {
                        (least, greatest) = (least.min(end.to_i64()?), greatest.max(end.to_i64()?));
                    }
                    Extremum::Empty => {}
                    _ => continue 'subscripts,
                }
            }
        }
        return Ok(Some((d, (greatest.abs_diff(least) + 1).next_power_of_two() as i64)));
    }
    Ok(None)
}

/// The bounds of the source's local array, if subscript `k` of its copy is one of its own. The
/// run-time check keeps the accesses within them, though their domains may not.
fn declared_bounds(scop: &Scop, array: MemoryId, k: usize) -> Option<(Aff, Aff)> {
    let uses = || scop.statements.iter().flat_map(|s| &s.accesses).filter(|a| a.array == array);
    let original = uses().next()?.original.0;
    let is_kept = |&own: &usize| {
        uses().all(|access| match (&access.index, &access.original) {
            (Some(new), (from, Some(old))) => *from == original && old.get(own) == new.get(k),
            _ => false,
        })
    };
    let declared = Some(scop.array(original))
        .filter(|declared| original != array && !declared.visible_after)?;
    let extent = declared.extents[(0..declared.extents.len()).find(is_kept)?].as_ref()?;
    Some((Aff::default(), extent - 1))
}

/// The likeliest bounds in the parameters on subscript `k` of all the uses.
fn subscript_bounds(
    scop: &Scop,
    uses: &[Use],
    k: usize,
    sizes: &Sizes,
    budget: &Budget,
) -> Result<Option<(Aff, Aff)>> {
    let values = uses
        .iter()
        .map(|(statement, subscripts)| (&scop.statements[*statement].domain, &subscripts[k]));
    let values = Values::of(values, budget)?;
    let tightest = |sign: i64| -> Result<Option<Aff>> {
        let mut bounds = values.candidates(sign).to_vec();
        bounds.retain(Aff::is_affine);
        bounds.sort_by(|a, b| {
            sizes.value(&(a * sign), &[]).total_cmp(&sizes.value(&(b * sign), &[]))
        });
        for bound in bounds {
            if values.is_bounded_by(&bound, sign, budget)? {
                return Ok(Some(bound));
            }
        }
        Ok(None)
    };
    Ok(tightest(-1)?.zip(tightest(1)?))
}

/// Whether each iteration of one innermost loop has an element to itself, however that is skewed.
fn is_within_an_iteration(scop: &Scop, tree: &Tree, uses: &[Use]) -> bool {
    let (first, depth) = (uses[0].0, scop.statements[uses[0].0].depth());
    let own = Vec::from_iter((0..depth).map(Aff::dim));
    let members = common_members(tree, first, uses).0;
    let mut freedom = Freedom::new(depth);
    members
        .iter()
        .flat_map(|member| Linear::from_aff(&member.value(first), depth))
        .for_each(|row| freedom.fix(&row));
    freedom.rank() == 0
        && uses.iter().all(|(s, index)| {
            index[..] == own[..]
                && tree.members(*s).count() == members.len()
                && members.iter().all(|member| member.value(*s) == member.value(first))
        })
}
