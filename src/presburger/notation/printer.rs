//! Writes isl's notation as a person would: `{ S[i] -> A[i + 1] : 0 <= i < n }`.

use super::lexer::is_plain_name;
use crate::presburger::arith::{Int, row};
use crate::presburger::relation::Relation;
use crate::presburger::{
    Aff, Conjunction, Literal, Map, Params, Point, Set, Space, Term, Tuple, UnionMap, UnionSet,
};
use std::fmt::{self, Display, Formatter, Write};

/// A floor with a longer text gets a name, so that nested floors do not multiply.
const MAX_INLINE_FLOOR: usize = 100;

/// A name for each parameter and dimension, all different.
pub(super) fn variable_names(space: &Space) -> Vec<String> {
    let mut names: Vec<String> = space.params.iter().map(String::from).collect();
    let output = if space.domain.is_some() { 'o' } else { 'i' };
    for (tuple, letter) in [(space.domain_tuple(), 'i'), (space.range_tuple(), output)] {
        for dim in 0..tuple.len() {
            let own = tuple.dim_name(dim).filter(|name| is_plain_name(name));
            push_unique(&mut names, own.map_or_else(|| format!("{letter}{dim}"), String::from));
        }
    }
    names
}

fn push_unique(names: &mut Vec<String>, mut name: String) {
    while names.contains(&name) {
        name.push('\'');
    }
    names.push(name);
}

fn tuple_text(out: &mut String, tuple: &Tuple, elements: &[String]) {
    out.push_str(tuple.name().unwrap_or(""));
    out.push('[');
    match tuple.unwrapped() {
        Some((domain, range)) => pair_text(out, domain, range, elements),
        None => out.push_str(&elements.join(", ")),
    }
    out.push(']');
}

fn pair_text(out: &mut String, domain: &Tuple, range: &Tuple, elements: &[String]) {
    tuple_text(out, domain, &elements[..domain.len()]);
    out.push_str(" -> ");
    tuple_text(out, range, &elements[domain.len()..]);
}

/// The tuples of `space` around one text for each dimension.
pub(super) fn tuples_text(space: &Space, elements: &[String]) -> String {
    let mut out = String::new();
    match space.tuples() {
        (Some(domain), Some(range)) => pair_text(&mut out, domain, range, elements),
        (_, Some(tuple)) => tuple_text(&mut out, tuple, elements),
        _ => {}
    }
    out
}

/// A sum of terms, those that are added first: `n - i`, and `3 - i` rather than `-i + 3`.
fn sum_text<'a>(terms: impl Iterator<Item = (&'a Int, &'a str)> + Clone, constant: &Int) -> String {
    let mut out = String::new();
    let mut add = |a: &Int, name: &str| {
        out.push_str(match (out.is_empty(), a.is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        });
        if !a.is_unit() || name.is_empty() {
            _ = write!(out, "{}{}", a.abs(), if name.ends_with(')') { "*" } else { "" });
        }
        out.push_str(name);
    };
    let leads = constant.is_positive() && !terms.clone().any(|(a, _)| a.is_positive());
    if leads {
        add(constant, "");
    }
    terms.clone().filter(|(a, _)| a.is_positive()).for_each(|(a, name)| add(a, name));
    terms.filter(|(a, _)| a.is_negative()).for_each(|(a, name)| add(a, name));
    if !leads && !constant.is_zero() {
        add(constant, "");
    }
    if out.is_empty() { "0".into() } else { out }
}

/// `text`, in brackets unless it is one name.
fn operand(text: String) -> String {
    if is_plain_name(&text) { text } else { format!("({text})") }
}

pub(super) fn aff_text(aff: &Aff, name: &dyn Fn(&Term) -> String) -> String {
    let text = |term: &Term| match term {
        Term::Floor(numerator, denominator) => {
            format!("floor({}/{denominator})", operand(aff_text(numerator, name)))
        }
        _ => name(term),
    };
    let texts: Vec<String> = aff.terms().iter().map(|(term, _)| text(term)).collect();
    sum_text(
        aff.terms().iter().zip(&texts).map(|((_, a), text)| (a, text.as_str())),
        aff.constant_term(),
    )
}

/// Prints the rows of one conjunction.
struct Rows<'a> {
    piece: &'a Conjunction,
    /// The text of each column after the constant.
    names: Vec<String>,
    /// What `exists` declares: existentials, and floors too long to repeat.
    declarations: Vec<String>,
}

impl<'a> Rows<'a> {
    fn new(piece: &'a Conjunction, variables: &[String]) -> Self {
        let mut rows = Self { piece, names: variables.to_vec(), declarations: Vec::new() };
        for k in 0..piece.n_locals() {
            let text = |(numerator, denominator)| {
                format!("floor({}/{denominator})", operand(rows.sum(numerator)))
            };
            match piece.local(k).map(text) {
                Some(floor) if floor.len() <= MAX_INLINE_FLOOR => rows.names.push(floor),
                floor => {
                    push_unique(&mut rows.names, format!("e{}", rows.declarations.len()));
                    let definition = floor.map_or(String::new(), |floor| format!(" = {floor}"));
                    rows.declarations.push(rows.names[piece.n_vars() + k].clone() + &definition);
                }
            }
        }
        rows
    }

    fn sum(&self, row: &[Int]) -> String {
        sum_text(row[1..].iter().zip(self.names.iter().map(String::as_str)), &row[0])
    }

    /// The term of `row` in `column`, made positive, and what the row compares it with.
    fn solve(&self, row: &[Int], column: usize) -> (String, row::Row) {
        let term = sum_text(
            [(&row[column].abs(), self.names[column - 1].as_str())].into_iter(),
            &Int::ZERO,
        );
        (
            term,
            if row[column].is_positive() {
                row::negated(&row[..column])
            } else {
                row::copy(&row[..column])
            },
        )
    }

    /// Whether `column` occurs in just one row.
    fn is_used_once(&self, column: usize) -> bool {
        let numerators = (0..self.piece.n_locals())
            .filter_map(|k| self.piece.local(k))
            .map(|(numerator, _)| numerator);
        let rows = self.piece.equalities().chain(self.piece.inequalities()).chain(numerators);
        rows.filter(|row| row.get(column).is_some_and(|a| !a.is_zero())).count() == 1
    }

    fn equality(&self, row: &[Int], column: usize) -> String {
        let local = column.checked_sub(self.piece.first_local()).and_then(|k| self.piece.local(k));
        if let Some((numerator, modulus)) = local
            && row[..column] == *numerator
            && row[column].is_opposite(modulus)
        {
            let linear = row::shifted(numerator, &-&numerator[0]);
            return format!(
                "{} mod {modulus} = {}",
                operand(self.sum(&linear)),
                (-&row[0]).mod_floor(modulus)
            );
        }
        let (term, value) = self.solve(row, column);
        format!("{term} = {}", self.sum(&value))
    }

    /// The bound that an inequality puts on `column`, and whether it reads better as a strict one.
    fn bound(&self, row: &[Int], column: usize) -> (String, bool) {
        let (_, mut bound) = self.solve(row, column);
        let strict = row[0] == Int::MINUS_ONE;
        if strict {
            bound[0] = Int::ZERO;
        }
        (self.sum(&bound), strict)
    }

    /// The inequalities that end in `column`, with opposite ones chained.
    fn bounds(&self, column: usize, out: &mut Vec<String>) {
        let ending =
            || self.piece.inequalities().filter(|row| row::last_variable(row) == Some(column));
        let mut uppers: Vec<&[Int]> = ending().filter(|row| row[column].is_negative()).collect();
        let less = |strict: bool| if strict { "<" } else { "<=" };
        for lower in ending().filter(|row| row[column].is_positive()) {
            let (term, (low, above)) = (self.solve(lower, column).0, self.bound(lower, column));
            let parallel =
                uppers.iter().position(|upper| row::are_opposite(&upper[1..], &lower[1..]));
            out.push(
                match parallel.or_else(|| {
                    uppers.iter().position(|upper| upper[column].is_opposite(&lower[column]))
                }) {
                    Some(partner) => {
                        let (high, below) = self.bound(uppers.remove(partner), column);
                        format!("{low} {} {term} {} {high}", less(above), less(below))
                    }
                    None => format!("{term} {} {low}", if above { ">" } else { ">=" }),
                },
            );
        }
        for upper in uppers {
            let (high, below) = self.bound(upper, column);
            out.push(format!("{} {} {high}", self.solve(upper, column).0, less(below)));
        }
    }

    /// The elements of the tuples, which start at variable `n_params`, and the conditions. With
    /// `inline`, a dimension that an equality gives is written as its value.
    fn text(&self, n_params: usize, inline: bool) -> (Vec<String>, Vec<String>) {
        let dims = 1 + n_params..self.piece.first_local();
        let mut elements = self.names[n_params..self.piece.n_vars()].to_vec();
        let mut conditions = Vec::new();
        for column in 1..self.piece.width() {
            for equality in
                self.piece.equalities().filter(|row| row::last_variable(row) == Some(column))
            {
                if inline
                    && dims.contains(&column)
                    && equality[column].is_unit()
                    && self.is_used_once(column)
                {
                    elements[column - dims.start] = self.sum(&self.solve(equality, column).1);
                } else {
                    conditions.push(self.equality(equality, column));
                }
            }
            self.bounds(column, &mut conditions);
        }
        if !self.declarations.is_empty() && !conditions.is_empty() {
            let existentials = self.declarations.join(", ");
            conditions = vec![format!("exists ({existentials} : {})", conditions.join(" and "))];
        }
        (elements, conditions)
    }
}

/// The conditions of each disjunct of a set whose variables have these names.
pub(super) fn conditions(set: &Set, names: &[String]) -> Vec<Vec<String>> {
    set.conjunctions()
        .map(|piece| Rows::new(piece, names).text(set.space().n_params(), false).1)
        .collect()
}

/// One entry of a literal, from the conditions of each of its disjuncts.
pub(super) fn entry_text(tuples: String, disjuncts: &[Vec<String>]) -> String {
    let conjunction = |conditions: &Vec<String>| match conditions.join(" and ") {
        text if conditions.len() > 1 && disjuncts.len() > 1 => format!("({text})"),
        text => text,
    };
    let separator = if tuples.is_empty() { ":" } else { " :" };
    match disjuncts {
        [] => format!("{tuples}{separator} false"),
        _ if disjuncts.iter().any(Vec::is_empty) => {
            if tuples.is_empty() {
                ":".into()
            } else {
                tuples
            }
        }
        _ => format!(
            "{tuples}{separator} {}",
            disjuncts.iter().map(conjunction).collect::<Vec<_>>().join(" or ")
        ),
    }
}

pub(super) fn entries(relation: &Relation) -> Vec<String> {
    let (space, names) = (&relation.space, variable_names(&relation.space));
    let mut groups = Vec::<(String, Vec<Vec<String>>)>::new();
    for piece in relation.iter() {
        let (elements, conditions) = Rows::new(piece, &names).text(space.n_params(), true);
        let tuples = tuples_text(space, &elements);
        match groups.last_mut() {
            Some((last, disjuncts)) if *last == tuples => disjuncts.push(conditions),
            _ => groups.push((tuples, vec![conditions])),
        }
    }
    if groups.is_empty() {
        groups.push((tuples_text(space, &names[space.n_params()..]), Vec::new()));
    }
    groups.into_iter().map(|(tuples, disjuncts)| entry_text(tuples, &disjuncts)).collect()
}

pub(super) fn write_literal(
    f: &mut Formatter<'_>,
    params: &Params,
    entries: &[String],
) -> fmt::Result {
    if !params.is_empty() {
        write!(f, "[{}] -> ", params.iter().collect::<Vec<_>>().join(", "))?;
    }
    if entries.is_empty() { f.write_str("{ }") } else { write!(f, "{{ {} }}", entries.join("; ")) }
}

impl Space {
    /// Names a dimension for an error message.
    pub(in crate::presburger) fn describe_dim(&self, dim: usize) -> String {
        let names = &variable_names(self)[self.n_params()..];
        format!("dimension {} of {}", names[dim], tuples_text(self, names))
    }
}

impl Display for Space {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let tuples = tuples_text(self, &variable_names(self)[self.n_params()..]);
        write_literal(f, &self.params, &[entry_text(tuples, &[Vec::new()])])
    }
}

impl Display for Tuple {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let space = Space::set(Params::default(), self.clone());
        f.write_str(&tuples_text(&space, &variable_names(&space)))
    }
}

impl Display for Aff {
    /// Calls the parameters `p0`, `p1`, ... and the dimensions `i0`, `i1`, ...
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&aff_text(self, &|term| match term {
            Term::Param(i) => format!("p{i}"),
            Term::Dim(i) => format!("i{i}"),
            Term::Floor(..) => String::new(),
        }))
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let space = self.space();
        let elements: Vec<String> = self.coordinates().iter().map(Int::to_string).collect();
        let values =
            space.params.iter().zip(self.params()).map(|(name, value)| format!("{name} = {value}"));
        write_literal(
            f,
            &space.params,
            &[entry_text(tuples_text(space, &elements), &[values.collect()])],
        )
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set(own) => own.fmt(f),
            Self::Map(own) => own.fmt(f),
            Self::UnionSet(own) => own.fmt(f),
            Self::UnionMap(own) => own.fmt(f),
        }
    }
}

macro_rules! display_members {
    ($($type:ty),*) => {$(
        impl Display for $type {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                write_literal(f, self.parameters(), &self.0.members().flat_map(entries).collect::<Vec<_>>())
            }
        }
    )*};
}

display_members!(Set, Map, UnionSet, UnionMap);

macro_rules! debug_as_display {
    ($($type:ty),*) => {$(
        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                Display::fmt(self, f)
            }
        }
    )*};
}

debug_as_display!(Set, Map, UnionSet, UnionMap, Space, Tuple, Aff, Point);
pub(super) use debug_as_display;
