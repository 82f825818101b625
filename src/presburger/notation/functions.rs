//! Functions in isl's notation: `{ S[i] -> [floor(i/2)] : i >= 0 }`, and `[n] -> { n^2 : n > 0 }`.

use super::parser;
use super::printer::{
    aff_text, conditions, debug_as_display, entries, entry_text, tuples_text, variable_names,
    write_literal,
};
use crate::presburger::relation::Relation;
use crate::presburger::{
    Aff, Budget, Error, PwAff, PwMultiAff, PwQPolynomial, QPolynomial, Result, Space, Term,
    UnionMap, UnionPwMultiAff, UnionPwQPolynomial,
};
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

/// The names of the parameters and of the dimensions of one space.
struct Names {
    all: Vec<String>,
    n_params: usize,
}

impl Names {
    fn of(space: &Space) -> Self {
        Self { all: variable_names(space), n_params: space.n_params() }
    }

    fn text(&self, aff: &Aff) -> String {
        aff_text(aff, &|term| match term {
            Term::Param(i) => self.all[*i].clone(),
            Term::Dim(i) => self.all[self.n_params + i].clone(),
            Term::Floor(..) => String::new(),
        })
    }
}

fn function_entries(function: &PwMultiAff) -> Vec<String> {
    let (space, names) = (function.space(), Names::of(function.domain_space()));
    let entries = function.pieces().iter().map(|(domain, values)| {
        let inputs = names.all[names.n_params..].iter().cloned();
        let elements = Vec::from_iter(inputs.chain(values.iter().map(|value| names.text(value))));
        entry_text(tuples_text(space, &elements), &conditions(domain, &names.all))
    });
    entries.collect()
}

impl Display for PwMultiAff {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let entries = match self.pieces() {
            [] => entries(&Relation::empty(self.space().clone())),
            _ => function_entries(self),
        };
        write_literal(f, self.space().params(), &entries)
    }
}

impl Display for PwAff {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        PwMultiAff::from(self.clone()).fmt(f)
    }
}

impl Display for UnionPwMultiAff {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_literal(
            f,
            self.parameters(),
            &Vec::from_iter(self.functions().iter().flat_map(function_entries)),
        )
    }
}

/// The monomials from the highest degree down.
fn polynomial_text(polynomial: &QPolynomial, text: &dyn Fn(&Aff) -> String) -> String {
    let mut terms = Vec::from_iter(polynomial.terms());
    terms.sort_by_key(|(_, _, factors)| std::cmp::Reverse(factors.len()));
    let mut out = String::new();
    for (numerator, denominator, factors) in terms {
        out.push_str(match (out.is_empty(), numerator.is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        });
        let coefficient = match denominator.is_one() {
            true => {
                (factors.is_empty() || !numerator.is_unit()).then(|| numerator.abs().to_string())
            }
            false => Some(format!("{}/{denominator}", numerator.abs())),
        };
        let powers =
            factors.chunk_by(Term::eq).map(|run| match (text(&run[0].clone().into()), run.len()) {
                (base, 1) => base,
                (base, exponent) => format!("{base}^{exponent}"),
            });
        out.push_str(&Vec::from_iter(coefficient.into_iter().chain(powers)).join("*"));
    }
    if out.is_empty() { "0".into() } else { out }
}

impl Display for QPolynomial {
    /// Calls the parameters `p0`, `p1`, ... and the dimensions `i0`, `i1`, ...
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&polynomial_text(self, &Aff::to_string))
    }
}

impl PwQPolynomial {
    /// Each piece as `value : conditions`, or as its value alone if that holds everywhere.
    pub fn formulas(&self) -> Vec<String> {
        let names = Names::of(self.domain_space());
        let formulas = self.pieces().iter().map(|(domain, value)| {
            entry_text(
                polynomial_text(value, &|aff| names.text(aff)),
                &conditions(domain, &names.all),
            )
        });
        formulas.collect()
    }

    fn entries(&self) -> Vec<String> {
        let (space, mut formulas) = (self.domain_space(), self.formulas());
        if formulas.is_empty() {
            formulas.push("0".into());
        }
        if space.range().is_some() {
            let inputs = tuples_text(space, &variable_names(space)[space.n_params()..]);
            formulas.iter_mut().for_each(|formula| *formula = format!("{inputs} -> {formula}"));
        }
        formulas
    }
}

impl Display for PwQPolynomial {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_literal(f, self.domain_space().params(), &self.entries())
    }
}

impl Display for UnionPwQPolynomial {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_literal(
            f,
            &self.params,
            &Vec::from_iter(self.parts.iter().flat_map(PwQPolynomial::entries)),
        )
    }
}

debug_as_display!(
    PwAff,
    PwMultiAff,
    UnionPwMultiAff,
    QPolynomial,
    PwQPolynomial,
    UnionPwQPolynomial
);

impl FromStr for PwMultiAff {
    type Err = Error;

    /// Reads its graph: a single-valued relation or, for a function of the parameters, a set.
    fn from_str(text: &str) -> Result<Self> {
        let parsed = parser::parse(text)?;
        let is_map = parsed.is_map();
        Self::from_graph(&parsed.into_relation(is_map)?, &Budget::default())
    }
}

impl FromStr for PwAff {
    type Err = Error;

    /// Reads a [`PwMultiAff`] with one output.
    fn from_str(text: &str) -> Result<Self> {
        let function: PwMultiAff = text.parse()?;
        match function.space().n_out() {
            1 => function.at(0, &Budget::default()),
            n => {
                Err(Error::SpaceMismatch(format!("expected a function with one output, found {n}")))
            }
        }
    }
}

impl FromStr for UnionPwMultiAff {
    type Err = Error;

    /// Reads its graph, a single-valued union of relations.
    fn from_str(text: &str) -> Result<Self> {
        text.parse::<UnionMap>()?.as_function(&Budget::default())
    }
}
