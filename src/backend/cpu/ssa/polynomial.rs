//! Indices as polynomials over values. Wrapping arithmetic is a ring, so any regrouping is exact.

use smallvec::SmallVec;

use super::builder::{Builder, Origin};
use super::{Op, Reg, Ty};

const MAX_DEGREE: usize = 5;
/// A longer polynomial is computed and becomes one value.
const MAX_TERMS: usize = 24;

/// A product of values, in increasing order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Monomial {
    degree: u8,
    factors: [Reg; MAX_DEGREE],
}

impl Monomial {
    pub fn factors(&self) -> &[Reg] {
        &self.factors[..usize::from(self.degree)]
    }

    fn times(mut self, other: &Monomial) -> Monomial {
        let degree = usize::from(self.degree + other.degree);
        self.factors[usize::from(self.degree)..degree].copy_from_slice(other.factors());
        self.factors[..degree].sort_unstable();
        self.degree = degree as u8;
        self
    }

    fn without(mut self, factor: Reg) -> Option<Monomial> {
        let position = self.factors().iter().position(|&f| f == factor)?;
        self.factors.copy_within(position + 1.., position);
        self.factors[MAX_DEGREE - 1] = Reg::default();
        self.degree -= 1;
        Some(self)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Polynomial {
    pub constant: i64,
    /// In increasing order, with coefficients that are not zero.
    terms: SmallVec<[(Monomial, i64); 2]>,
}

impl From<i64> for Polynomial {
    fn from(constant: i64) -> Polynomial {
        Polynomial { constant, terms: SmallVec::new() }
    }
}

impl Polynomial {
    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn values(&self) -> impl Iterator<Item = Reg> {
        self.terms.iter().flat_map(|(m, _)| m.factors()).copied()
    }

    fn degree(&self) -> usize {
        let degrees = self.terms.iter().map(|(m, _)| usize::from(m.degree));
        degrees.max().unwrap_or(0)
    }

    fn add_term(&mut self, monomial: Monomial, coefficient: i64) {
        if monomial.degree == 0 {
            self.constant = self.constant.wrapping_add(coefficient);
            return;
        }
        match self.terms.binary_search_by(|(m, _)| m.cmp(&monomial)) {
            Ok(at) => match self.terms[at].1.wrapping_add(coefficient) {
                0 => _ = self.terms.remove(at),
                sum => self.terms[at].1 = sum,
            },
            Err(at) if coefficient != 0 => self.terms.insert(at, (monomial, coefficient)),
            Err(_) => {}
        }
    }

    fn all_terms(&self) -> impl Iterator<Item = (Monomial, i64)> {
        let constant = (self.constant != 0).then_some((Monomial::default(), self.constant));
        self.terms.iter().copied().chain(constant)
    }

    /// `self + factor * other`.
    pub fn plus(mut self, factor: i64, other: &Polynomial) -> Polynomial {
        for (monomial, coefficient) in other.all_terms() {
            self.add_term(monomial, coefficient.wrapping_mul(factor));
        }
        self
    }

    pub fn scaled(&self, factor: i64) -> Polynomial {
        Polynomial::default().plus(factor, self)
    }

    /// The terms with a factor that passes `test`, and the rest.
    pub fn split(&self, test: impl Fn(Reg) -> bool) -> (Polynomial, Polynomial) {
        let (mut with, mut without) = (Polynomial::default(), Polynomial::from(self.constant));
        for &term in &self.terms {
            let passes = term.0.factors().iter().any(|&factor| test(factor));
            if passes { &mut with } else { &mut without }.terms.push(term);
        }
        (with, without)
    }

    /// The `q` and `r` of `self = q * factor + r`.
    pub fn divide(&self, factor: Reg) -> (Polynomial, Polynomial) {
        let (mut quotient, mut rest) = (Polynomial::default(), Polynomial::from(self.constant));
        for &(monomial, coefficient) in &self.terms {
            match monomial.without(factor) {
                Some(cofactor) => quotient.add_term(cofactor, coefficient),
                None => rest.terms.push((monomial, coefficient)),
            }
        }
        (quotient, rest)
    }

    /// Divides by the largest of 1, 2, 4 and 8 that divides every coefficient, and gives that.
    pub fn take_scale(&mut self) -> u8 {
        let shift = self.all_terms().fold(8, |all, (_, c)| all | c).trailing_zeros();
        self.constant >>= shift;
        self.terms.iter_mut().for_each(|term| term.1 >>= shift);
        1 << shift
    }
}

impl Builder<'_> {
    /// An `I64` value as a polynomial.
    pub fn symbol(&self, reg: Reg) -> Polynomial {
        if let Some(bits) = self.program.constant(reg) {
            return Polynomial::from(bits as i64);
        }
        let mut monomial = Monomial { degree: 1, ..Monomial::default() };
        monomial.factors[0] = reg;
        let mut polynomial = Polynomial::default();
        polynomial.terms.push((monomial, 1));
        polynomial
    }

    fn collapse(&mut self, polynomial: &Polynomial) -> Polynomial {
        let reg = self.compute(polynomial);
        self.symbol(reg)
    }

    /// Keeps a polynomial short enough to work with.
    pub fn bounded(&mut self, polynomial: Polynomial) -> Polynomial {
        if polynomial.terms.len() > MAX_TERMS { self.collapse(&polynomial) } else { polynomial }
    }

    /// A sum of data is no subscript, and taking it apart would only repeat work.
    pub fn collapse_data(&mut self, polynomial: Polynomial) -> Polynomial {
        let is_data = |&reg: &Reg| self.place(reg).origin == Origin::Data;
        if polynomial.values().filter(is_data).count() > 1 {
            let (data, rest) = polynomial.split(|reg| is_data(&reg));
            self.collapse(&data).plus(1, &rest)
        } else {
            polynomial
        }
    }

    pub fn product(&mut self, a: &Polynomial, b: &Polynomial) -> Polynomial {
        let terms = a.all_terms().count() * b.all_terms().count();
        if a.degree() + b.degree() > MAX_DEGREE || terms > MAX_TERMS {
            let (a, b) = (self.collapse(a), self.collapse(b));
            return self.product(&a, &b);
        }
        let mut product = Polynomial::default();
        for (left, x) in a.all_terms() {
            for (right, y) in b.all_terms() {
                product.add_term(left.times(&right), x.wrapping_mul(y));
            }
        }
        product
    }

    /// The value of a polynomial, grouped so that each part is computed in the outermost loop
    /// possible: `rest + x * cofactor`, where `x` is the value that changes most often.
    pub fn compute(&mut self, polynomial: &Polynomial) -> Reg {
        match (polynomial.constant, &polynomial.terms[..]) {
            (constant, []) => return self.int(constant),
            (0, [(monomial, 1)]) if monomial.degree == 1 => return monomial.factors[0],
            _ => {}
        }
        if let Some(&reg) = self.computed.get(polynomial)
            && self.is_available(self.place(reg))
        {
            return reg;
        }
        let reg = self.compute_anew(polynomial);
        self.computed.insert(polynomial.clone(), reg);
        reg
    }

    fn compute_anew(&mut self, polynomial: &Polynomial) -> Reg {
        let innermost = (polynomial.values()).max_by_key(|&reg| (self.place(reg).depth, reg));
        let Some(factor) = innermost else {
            return self.int(polynomial.constant);
        };
        let (mut cofactor, rest) = polynomial.divide(factor);
        let subtract = rest.as_constant() != Some(0) && cofactor.all_terms().all(|(_, c)| c < 0);
        if subtract {
            cofactor = cofactor.scaled(-1);
        }
        let cofactor = self.compute(&cofactor);
        let term = self.mul(factor, cofactor);
        let rest = self.compute(&rest);
        if subtract { self.op(Op::Sub, Ty::WORD, &[rest, term]) } else { self.add(rest, term) }
    }
}
