//! Scanned loops against the points of their sets, sorted by time.

use std::ops::ControlFlow;

use fastrand::Rng;

use super::context::Purpose;
use super::{Listing, Part};
use crate::presburger::{Aff, Budget, Constraint, Error, Int, Params, Set, Space, Tuple};
use crate::tree::{Layout, Member, Tree};

/// Each dimension of a random domain lies within this distance of zero.
const REACH: i64 = 5;

struct Random(Rng);

impl Random {
    fn linear(&mut self, n_dims: usize) -> Aff {
        let mut pick = |choices: &[i64]| choices[self.0.usize(..choices.len())];
        let params = [pick(&[0, 0, 1, -1]), pick(&[0, 0, 0, 0, 1])];
        let dims: Vec<i64> = (0..n_dims).map(|_| pick(&[0, 0, 0, 1, 1, -1, 2, -3])).collect();
        Aff::from_coefficients(self.0.i64(-2..=4), &params, &dims)
    }

    fn aff(&mut self, n_dims: usize) -> Aff {
        let (linear, divisor) = (self.linear(n_dims), self.0.i64(2..=4));
        match self.0.u8(..12) {
            0 => linear.floor_div(divisor).unwrap(),
            1 => linear.floor_div(divisor).unwrap() * divisor,
            2 => linear.modulo(divisor).unwrap() - 1,
            3 => linear.floor_div(divisor).unwrap() + self.linear(n_dims),
            _ => linear,
        }
    }

    fn conjunction(&mut self, n_dims: usize) -> Vec<Constraint> {
        let mut constraints = Vec::new();
        for dim in (0..n_dims).map(Aff::dim) {
            constraints.push(Constraint::NonNegative(&dim + self.0.i64(0..=REACH)));
            constraints.push(Constraint::NonNegative(-dim + self.0.i64(1..=REACH)));
        }
        for _ in 0..self.0.usize(..3) {
            let aff = self.aff(n_dims);
            constraints.push(match self.0.u8(..8) {
                0 => Constraint::Zero(aff),
                1 => Constraint::Zero(aff.modulo(self.0.i64(2..=4)).unwrap()),
                _ => Constraint::NonNegative(aff),
            });
        }
        constraints
    }

    fn value(&mut self, n_dims: usize, depth: usize) -> Aff {
        let own = if depth < n_dims { Aff::dim(depth) } else { Aff::default() };
        match self.0.u8(..8) {
            0 => Aff::constant(self.0.i64(0..3)),
            1 => own * 2 + self.0.i64(0..2),
            2 => own.floor_div(3).unwrap(),
            3 | 4 => self.aff(n_dims),
            _ => own + self.0.i64(0..2),
        }
    }

    fn tree(&mut self, statements: &[usize], n_dims: &[usize], depth: usize) -> Tree {
        if depth > 2 || self.0.u8(..8) == 0 {
            return Tree::Leaf;
        }
        if statements.len() > 1 && self.0.u8(..4) == 0 {
            let mut shuffled = statements.to_vec();
            self.0.shuffle(&mut shuffled);
            let (first, second) = shuffled.split_at(self.0.usize(1..shuffled.len()));
            return Tree::sequence(
                [first, second].map(|s| (s.to_vec(), self.tree(s, n_dims, depth))),
            );
        }
        let layouts = [Layout::Default, Layout::Default, Layout::Separate, Layout::Atomic];
        let layout = match self.0.u8(..16) {
            0 if depth == 2 => Layout::Unroll,
            _ => layouts[self.0.usize(..layouts.len())],
        };
        let member = Member::new(statements.iter().map(|&s| (s, self.value(n_dims[s], depth))));
        Tree::band(
            vec![Member { layout, ..member }],
            false,
            self.tree(statements, n_dims, depth + 1),
        )
    }
}

fn holds(constraint: &Constraint, params: &[i64], dims: &[i64]) -> bool {
    let value = constraint.aff().evaluate(params, dims).unwrap();
    value.is_zero() || (value.is_positive() && matches!(constraint, Constraint::NonNegative(_)))
}

fn box_points(n_dims: usize) -> Vec<Vec<i64>> {
    (0..n_dims).fold(vec![Vec::new()], |points, _| {
        let extend = |point: Vec<i64>| (-REACH..=REACH).map(move |x| [&point[..], &[x]].concat());
        points.into_iter().flat_map(extend).collect()
    })
}

fn trace(listing: &Listing, params: &[i64]) -> Vec<(String, Vec<i64>)> {
    let mut trace = Vec::new();
    let mut visit = |name: &str, instance: &[i64]| {
        trace.push((name.to_string(), instance.to_vec()));
        ControlFlow::Continue(())
    };
    assert!(listing.trace(params, &mut visit, &Budget::default()).unwrap().is_continue());
    trace
}

fn check_random_schedule(seed: u64) {
    let mut random = Random(Rng::with_seed(seed));
    let params = Params::new(["n", "m"]);
    let n_dims: Vec<usize> =
        (0..random.0.usize(1..=3)).map(|_| [0, 1, 1, 2, 2, 2, 3][random.0.usize(..7)]).collect();
    let (mut unions, mut statements) = (Vec::new(), Vec::new());
    for (k, &arity) in n_dims.iter().enumerate() {
        let count =
            if arity == 1 && random.0.u8(..6) == 0 { 6 } else { [1, 1, 1, 2][random.0.usize(..4)] };
        let union: Vec<_> = (0..count).map(|_| random.conjunction(arity)).collect();
        let space = Space::set(params.clone(), Tuple::anonymous(arity));
        let sets = union.iter().map(|case| Set::from_constraints(space.clone(), case).unwrap());
        let domain = sets.reduce(|a, b| a.union(&b).unwrap()).unwrap();
        statements.push(Part { tuple: Tuple::named(&format!("S{k}"), arity), points: domain });
        unions.push(union);
    }
    let tree = random.tree(&(0..n_dims.len()).collect::<Vec<_>>(), &n_dims, 0);
    let times = tree.flat_schedules(n_dims.len());

    let case = format!("seed {seed}\n{unions:?}\n{times:?}\n");
    let context = "[n, m] -> { : n >= -2 }".parse().unwrap();
    let purpose = [Purpose::Reading, Purpose::Running][seed as usize % 2];
    let listing = Listing::generate_for(purpose, (context, statements, tree), &Budget::default());
    let listing = listing.unwrap_or_else(|error| panic!("{error}: {case}"));
    let case = case + &crate::backend::c::print_body(&listing.to_function().unwrap());

    for _ in 0..3 {
        let params = [random.0.i64(-2..=6), random.0.i64(-4..=6)];
        let mut expected = Vec::new();
        for (k, union) in unions.iter().enumerate() {
            for point in box_points(n_dims[k]) {
                if union.iter().any(|case| case.iter().all(|c| holds(c, &params, &point))) {
                    let time: Vec<Int> =
                        times[k].iter().map(|t| t.evaluate(&params, &point).unwrap()).collect();
                    expected.push((time, (format!("S{k}"), point)));
                }
            }
        }
        expected.sort();
        let expected: Vec<_> = expected.into_iter().map(|(_, instance)| instance).collect();
        assert_eq!(trace(&listing, &params), expected, "{params:?}, {case}");
    }
}

#[test]
fn random_trees_run_each_instance_once_and_in_order() {
    (0..500).for_each(check_random_schedule);
}

fn scan_in_order(domain: &Set, budget: &Budget) -> Result<Listing, Error> {
    let statement = Part { tuple: domain.tuple().clone(), points: domain.clone() };
    let context = Set::universe(Space::params_only(domain.parameters().clone()));
    Listing::generate(context, vec![statement], Tree::Leaf, budget)
}

#[test]
fn a_long_chain_of_conditions_on_a_parameter_and_on_bits_stays_small() {
    let cases: Vec<String> =
        (0..40).map(|k| format!("(p = {k} and floor(i/{}) mod 2 = 1)", 1u64 << k)).collect();
    let bits: Vec<String> =
        (3..30).map(|k| format!("floor((i + p)/{}) mod 2 = 1", 1u64 << k)).collect();
    let text = format!(
        "[n, p] -> {{ S[i] : 0 <= i < n and ({} or {}) }}",
        cases.join(" or "),
        bits.join(" or ")
    );
    let domain: Set = text.parse().unwrap();
    let listing = scan_in_order(&domain, &Budget::new(20_000_000)).unwrap();
    for p in [0, 2, 5] {
        let expected =
            (0..40).filter(|i| (i >> p) & 1 == 1 || i + p >= 8).map(|i| ("S".to_string(), vec![i]));
        assert_eq!(trace(&listing, &[40, p]), expected.collect::<Vec<_>>());
    }
    let code = crate::backend::c::print_body(&listing.to_function().unwrap());
    assert!(code.len() < 20_000, "{code}");
    assert_eq!(scan_in_order(&domain, &Budget::new(100)).unwrap_err(), Error::BudgetExhausted);
}

#[test]
fn an_unbounded_domain_is_refused_unless_it_is_empty() {
    let scan = |text: &str| scan_in_order(&text.parse().unwrap(), &Budget::default());
    assert!(matches!(scan("{ S[i, j] : 0 <= i < 4 and j >= i }"), Err(Error::Unbounded(_))));
    let empty = scan("{ S[i, j, k] : k >= 0 and 27 <= 11i + 13j <= 45 and -10 <= 7i - 9j <= 4 }");
    assert_eq!(trace(&empty.unwrap(), &[]), []);
}
