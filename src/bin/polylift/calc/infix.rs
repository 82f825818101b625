//! Which operation each infix operator stands for.

use super::operation::{self, Context};
use super::value::{Value, wrong};
use polylift::presburger::Result;

pub struct Operator {
    pub symbol: &'static str,
    /// Higher binds tighter. All group to the left.
    pub precedence: u8,
    /// On sets and relations: the first of these that fits.
    on_sets: &'static [&'static str],
    /// If either side is a number, a function or a polynomial.
    on_values: &'static [&'static str],
}

const fn operator(
    symbol: &'static str,
    precedence: u8,
    on_sets: &'static [&'static str],
    on_values: &'static [&'static str],
) -> Operator {
    Operator { symbol, precedence, on_sets, on_values }
}

/// Each comes before those that it starts with.
#[rustfmt::skip]
pub const OPERATORS: &[Operator] = &[
    operator("<<=", 2, &["lex_le"], &["lex_le"]),
    operator(">>=", 2, &["lex_ge"], &["lex_ge"]),
    operator("<<", 2, &["lex_lt"], &["lex_lt"]),
    operator(">>", 2, &["lex_gt"], &["lex_gt"]),
    operator("<=", 1, &["is_subset"], &["le_set"]),
    operator(">=", 1, &["is_superset"], &["ge_set"]),
    operator("<", 1, &["is_strict_subset"], &["lt_set"]),
    operator(">", 1, &["is_strict_superset"], &["gt_set"]),
    operator("=", 1, &["is_equal"], &["is_equal"]),
    operator("->", 3, &["from_domain_and_range"], &["from_domain_and_range"]),
    operator("+", 4, &["union"], &["add"]),
    operator("-", 4, &["subtract", "subtract_domain"], &["sub"]),
    operator("*", 5, &["intersect", "intersect_domain"], &["mul"]),
    operator("%", 5, &["gist", "gist_domain"], &["mod", "gist"]),
    operator(".", 6, &["apply_range", "apply"], &["apply_range", "apply"]),
];

impl Operator {
    pub fn apply(&self, args: &[Value; 2], context: &mut Context) -> Result<Value> {
        if let [Value::Number(a), Value::Number(b)] = args
            && let Some((_, holds)) = [("<", a < b), ("<=", a <= b), (">", a > b), (">=", a >= b)]
                .iter()
                .find(|(symbol, _)| *symbol == self.symbol)
        {
            return Ok((*holds).into());
        }
        let is_params = args[1].space().is_some_and(|space| space.range().is_none());
        let names = match self.symbol {
            "*" if is_params => &["intersect_params"],
            "%" if is_params => &["gist_params"],
            _ if args.iter().any(Value::is_arithmetic) => self.on_values,
            _ => self.on_sets,
        };
        for name in names {
            if let Some(result) = operation::find(name).map_err(wrong)?.try_on(args, context)? {
                return Ok(result);
            }
        }
        Err(wrong(format!("no meaning for ({}, {})", args[0].kind(), args[1].kind())))
    }

    pub fn describe(&self) -> String {
        let (on_sets, on_values) = (self.on_sets.join(" or "), self.on_values.join(" or "));
        match on_sets == on_values {
            true => format!("a {} b: {on_sets}", self.symbol),
            false => format!(
                "a {} b: {on_sets}; on numbers, functions and polynomials, {on_values}",
                self.symbol
            ),
        }
    }
}
