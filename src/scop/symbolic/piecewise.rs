//! Values made of several polynomials, and the conditions that choose between them.

use std::rc::Rc;

use super::Poly;

/// A condition on polynomials.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cond {
    NonNegative(Poly),
    All(Vec<Cond>),
    Any(Vec<Cond>),
}

impl Cond {
    pub const TRUE: Cond = Cond::All(Vec::new());
    pub const FALSE: Cond = Cond::Any(Vec::new());

    pub fn non_negative(poly: Poly) -> Cond {
        match poly.as_constant() {
            Some(0..) => Cond::TRUE,
            Some(_) => Cond::FALSE,
            None => Cond::NonNegative(poly.tightened()),
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Cond>) -> Cond {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Cond::All(inner) => kept.extend(inner),
                _ if part == Cond::FALSE => return part,
                _ => kept.push(part),
            }
        }
        <[Cond; 1]>::try_from(kept).map_or_else(Cond::All, |[only]| only)
    }

    pub fn any(parts: impl IntoIterator<Item = Cond>) -> Cond {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Cond::Any(inner) => kept.extend(inner),
                _ if part == Cond::TRUE => return part,
                _ => kept.push(part),
            }
        }
        <[Cond; 1]>::try_from(kept).map_or_else(Cond::Any, |[only]| only)
    }

    pub fn negated(&self) -> Cond {
        match self {
            Cond::NonNegative(poly) => Cond::non_negative(-poly - 1),
            Cond::All(parts) => Cond::any(parts.iter().map(Cond::negated)),
            Cond::Any(parts) => Cond::all(parts.iter().map(Cond::negated)),
        }
    }

    /// This with each constraint `poly >= 0` replaced by `f(poly)`.
    pub fn map(&self, f: &mut dyn FnMut(&Poly) -> Cond) -> Cond {
        match self {
            Cond::NonNegative(poly) => f(poly),
            Cond::All(parts) => Cond::all(parts.iter().map(|part| part.map(f))),
            Cond::Any(parts) => Cond::any(parts.iter().map(|part| part.map(f))),
        }
    }

    /// Whether `test` holds for the polynomial of each constraint.
    pub fn every(&self, test: &mut dyn FnMut(&Poly) -> bool) -> bool {
        match self {
            Cond::NonNegative(poly) => test(poly),
            Cond::All(parts) | Cond::Any(parts) => parts.iter().all(|part| part.every(test)),
        }
    }

    /// The number of constraints.
    pub fn size(&self) -> usize {
        match self {
            Cond::NonNegative(_) => 1,
            Cond::All(parts) | Cond::Any(parts) => parts.iter().map(Cond::size).sum(),
        }
    }
}

/// An integer given by cases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piecewise {
    Single(Poly),
    Min(Rc<[Piecewise; 2]>),
    Max(Rc<[Piecewise; 2]>),
    Select(Rc<Cond>, Rc<[Piecewise; 2]>),
}

impl<T: Into<Poly>> From<T> for Piecewise {
    fn from(poly: T) -> Piecewise {
        Piecewise::Single(poly.into())
    }
}

impl Piecewise {
    pub fn single(&self) -> Option<&Poly> {
        match self {
            Piecewise::Single(poly) => Some(poly),
            _ => None,
        }
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.single()?.as_constant()
    }

    /// `self - other`, where that is one constant.
    fn excess_over(&self, other: &Piecewise) -> Option<i128> {
        (self.single()? - other.single()?).as_constant()
    }

    pub fn least(self, other: Piecewise) -> Piecewise {
        match self.excess_over(&other) {
            Some(excess) if excess > 0 => other,
            Some(_) => self,
            None => Piecewise::Min(Rc::new([self, other])),
        }
    }

    pub fn greatest(self, other: Piecewise) -> Piecewise {
        match self.excess_over(&other) {
            Some(excess) if excess < 0 => other,
            Some(_) => self,
            None => Piecewise::Max(Rc::new([self, other])),
        }
    }

    /// `condition ? a : b`, as a minimum or maximum if it is one: those bound a loop by a
    /// conjunction.
    pub fn select(condition: Cond, a: Piecewise, b: Piecewise) -> Piecewise {
        if condition == Cond::TRUE || a == b {
            return a;
        }
        if condition == Cond::FALSE {
            return b;
        }
        if a.size() * b.size() <= 4 {
            let lead = a.minus(&b);
            let tests = |lead: &Piecewise| {
                condition == lead.non_negative() || condition == lead.offset(-1).non_negative()
            };
            if tests(&lead) {
                return a.greatest(b);
            }
            if tests(&lead.scaled(-1)) {
                return a.least(b);
            }
        }
        Piecewise::Select(Rc::new(condition), Rc::new([a, b]))
    }

    /// Applies a function that never decreases.
    pub fn map_rising(&self, f: &mut dyn FnMut(&Poly) -> Piecewise) -> Piecewise {
        match self {
            Piecewise::Single(poly) => f(poly),
            Piecewise::Min(arms) => arms[0].map_rising(f).least(arms[1].map_rising(f)),
            Piecewise::Max(arms) => arms[0].map_rising(f).greatest(arms[1].map_rising(f)),
            Piecewise::Select(condition, arms) => {
                let arms = [arms[0].map_rising(f), arms[1].map_rising(f)];
                Piecewise::Select(condition.clone(), Rc::new(arms))
            }
        }
    }

    /// Applies any function.
    pub fn map(&self, f: &mut dyn FnMut(&Poly) -> Piecewise) -> Piecewise {
        match self {
            Piecewise::Single(poly) => f(poly),
            Piecewise::Min(arms) | Piecewise::Max(arms) | Piecewise::Select(_, arms) => {
                let arms = [arms[0].map(f), arms[1].map(f)];
                Piecewise::Select(Rc::new(self.picks_first()), Rc::new(arms))
            }
        }
    }

    /// When the first of two arms gives the value.
    fn picks_first(&self) -> Cond {
        match self {
            Piecewise::Single(_) => Cond::TRUE,
            Piecewise::Min(arms) => arms[1].minus(&arms[0]).non_negative(),
            Piecewise::Max(arms) => arms[0].minus(&arms[1]).non_negative(),
            Piecewise::Select(condition, _) => Cond::clone(condition),
        }
    }

    pub fn plus(&self, other: &Piecewise) -> Piecewise {
        self.map_rising(&mut |a| other.map_rising(&mut |b| (a + b).into()))
    }

    pub fn minus(&self, other: &Piecewise) -> Piecewise {
        self.plus(&other.scaled(-1))
    }

    pub fn offset(&self, constant: i128) -> Piecewise {
        self.map_rising(&mut |poly| (poly.clone() + constant).into())
    }

    pub fn scaled(&self, factor: i128) -> Piecewise {
        let scaled = |arms: &[Piecewise; 2]| Rc::new(arms.each_ref().map(|a| a.scaled(factor)));
        match self {
            Piecewise::Single(poly) => (poly * factor).into(),
            _ if factor == 0 => 0.into(),
            Piecewise::Min(arms) if factor > 0 => Piecewise::Min(scaled(arms)),
            Piecewise::Max(arms) if factor < 0 => Piecewise::Min(scaled(arms)),
            Piecewise::Min(arms) | Piecewise::Max(arms) => Piecewise::Max(scaled(arms)),
            Piecewise::Select(cond, arms) => Piecewise::Select(cond.clone(), scaled(arms)),
        }
    }

    pub fn times(&self, other: &Piecewise) -> Piecewise {
        match (self.as_constant(), other.as_constant()) {
            (Some(factor), _) => other.scaled(factor),
            (_, Some(factor)) => self.scaled(factor),
            _ => self.map(&mut |a| other.map(&mut |b| (a * b).into())),
        }
    }

    /// The condition `self >= 0`.
    pub fn non_negative(&self) -> Cond {
        match self {
            Piecewise::Single(poly) => Cond::non_negative(poly.clone()),
            Piecewise::Min(arms) => Cond::all(arms.iter().map(Piecewise::non_negative)),
            Piecewise::Max(arms) => Cond::any(arms.iter().map(Piecewise::non_negative)),
            Piecewise::Select(condition, arms) => Cond::any([
                Cond::all([Cond::clone(condition), arms[0].non_negative()]),
                Cond::all([condition.negated(), arms[1].non_negative()]),
            ]),
        }
    }

    /// The condition `self == 0`.
    pub fn zero(&self) -> Cond {
        Cond::all([self.non_negative(), self.scaled(-1).non_negative()])
    }

    /// Each polynomial, with the condition under which it gives the value.
    pub fn cases(&self) -> Vec<(Cond, Poly)> {
        match self {
            Piecewise::Single(poly) => vec![(Cond::TRUE, poly.clone())],
            Piecewise::Min(arms) | Piecewise::Max(arms) | Piecewise::Select(_, arms) => {
                let first = self.picks_first();
                let mut cases = Vec::new();
                for (picked, arm) in [(first.clone(), &arms[0]), (first.negated(), &arms[1])] {
                    let within = |(cond, poly)| (Cond::all([picked.clone(), cond]), poly);
                    cases.extend(arm.cases().into_iter().map(within));
                }
                cases
            }
        }
    }

    /// Whether `test` holds for each polynomial, those of the conditions too.
    pub fn every(&self, test: &mut dyn FnMut(&Poly) -> bool) -> bool {
        match self {
            Piecewise::Single(poly) => test(poly),
            Piecewise::Min(arms) | Piecewise::Max(arms) => arms.iter().all(|arm| arm.every(test)),
            Piecewise::Select(condition, arms) => {
                condition.every(test) && arms.iter().all(|arm| arm.every(test))
            }
        }
    }

    pub fn is_invariant(&self) -> bool {
        self.every(&mut Poly::is_invariant)
    }

    pub fn is_affine(&self) -> bool {
        self.every(&mut Poly::is_affine)
    }

    /// The number of polynomials.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.every(&mut |_| {
            size += 1;
            true
        });
        size
    }
}
