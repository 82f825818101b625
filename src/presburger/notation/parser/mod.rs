//! Reads a literal.
//!
//! ```text
//! literal    = [ "[" names "]" "->" ] "{" { entry ";" } "}"
//! entry      = [ tuple [ "->" tuple ] ] [ ":" [ term ] ]
//! tuple      = [ name ] "[" ( tuple "->" tuple | elements ) "]"
//! element    = name | [ name "=" ] ( term | [ sum ] ":" [ sum ] | pieces )
//! pieces     = sum ":" term { ";" sum ":" term }
//! term       = or [ "implies" term | "?" term ":" term ]
//! or, and    = the usual, over: "not" unit | "exists" names ":" term | comparison
//! comparison = sums { operator sums }
//! ```
//!
//! Conditions and expressions share this grammar, so that `(` needs no lookahead.

mod arithmetic;

use super::formula::{Expression, Formula, compare_lists};
use super::lexer::{Comparison, Kind, Token, is_special_value, tokenize};
use crate::presburger::relation::Relation;
use crate::presburger::{Aff, Budget, Error, Params, Result, Space, Tuple};

/// How deeply brackets, quantifiers and floors may nest.
const MAX_DEPTH: usize = 64;
/// How many variables one entry, or parameters one literal, may have.
const MAX_VARIABLES: usize = 1000;
/// The work allowed for expanding conditions, beyond a share for each character.
const BASE_BUDGET: u64 = 20_000_000;

/// The longest literal, and the longest file of literals.
const MAX_BYTES: usize = 1 << 20;

/// Why `text` is too long to be read, if it is.
pub(crate) fn excess_length(text: &str) -> Option<String> {
    (text.len() > MAX_BYTES).then(|| format!("the text is larger than {} MiB", MAX_BYTES >> 20))
}

pub(super) struct Parsed {
    pub params: Params,
    /// Each with the column where it starts.
    pub entries: Vec<(usize, Relation)>,
    /// The column of the closing brace.
    pub end: usize,
}

pub(super) fn parse(text: &str) -> Result<Parsed> {
    if let Some(message) = excess_length(text) {
        return Err(Error::Syntax { column: 1, message });
    }
    let budget = &Budget::new(BASE_BUDGET + 200 * text.len() as u64);
    let tokens = tokenize(text)?;
    let mut parser = Parser {
        tokens,
        next: 0,
        depth: 0,
        ranged_params: Vec::new(),
        budget,
        params: Params::default(),
        scope: Vec::new(),
        dims: Vec::new(),
        n_vars: 0,
    };
    parser.literal().map_err(|error| match error {
        Error::BudgetExhausted => {
            parser.error("the conditions up to here expand to too many cases")
        }
        other => other,
    })
}

enum Value {
    Condition(Formula),
    Number(Expression),
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
    /// Each parameter declared as `n = 0:9`, and the token at which its range starts.
    ranged_params: Vec<(usize, usize)>,
    budget: &'a Budget,
    params: Params,
    /// The named variables that are visible, innermost last.
    scope: Vec<(&'a str, usize)>,
    /// The variable of each dimension of this entry.
    dims: Vec<usize>,
    n_vars: usize,
}

fn unknown_name(name: Token) -> Error {
    match is_special_value(name.text) {
        true => error_at(name, format!("`{}` is not an integer", name.text)),
        false => error_at(name, format!("unknown name `{}`", name.text)),
    }
}

fn error_at(token: Token, message: impl Into<String>) -> Error {
    Error::Syntax { column: token.column, message: message.into() }
}

impl<'a> Parser<'a> {
    fn token(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    fn peek(&self, ahead: usize) -> Kind {
        self.tokens.get(self.next + ahead).map_or(Kind::End, |token| token.kind)
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek(0) == kind;
        self.next += usize::from(found);
        found
    }

    fn error(&self, message: &str) -> Error {
        error_at(self.token(), message)
    }

    fn expected(&self, what: &str) -> Error {
        match self.token() {
            Token { kind: Kind::End, .. } => self.error(&format!("expected {what}, found the end")),
            token => self.error(&format!("expected {what}, found `{}`", token.text)),
        }
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        let token = self.token();
        if self.eat(kind) { Ok(token) } else { Err(self.expected(what)) }
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.error(&format!("more than {MAX_DEPTH} levels of nesting")));
        }
        Ok(())
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.depth;
        self.descend()?;
        let result = inner(self);
        self.depth = outer;
        result
    }

    fn literal(&mut self) -> Result<Parsed> {
        if self.eat(Kind::Open('[')) {
            self.parameters()?;
        }
        self.expect(Kind::Open('{'), "`{`")?;
        let mut entries = Vec::new();
        while self.peek(0) != Kind::Close('}') {
            entries.push((self.token().column, self.entry()?));
            if !self.eat(Kind::Semicolon) {
                break;
            }
        }
        let end = self.expect(Kind::Close('}'), "`;` or `}`")?.column;
        if self.peek(0) != Kind::End {
            return Err(self.expected("nothing more"));
        }
        Ok(Parsed { params: self.params.clone(), entries, end })
    }

    fn parameters(&mut self) -> Result<()> {
        let mut names = Vec::new();
        while !self.eat(Kind::Close(']')) {
            if !names.is_empty() {
                self.expect(Kind::Comma, "`,` or `]`")?;
            }
            let name = self.expect(Kind::Name, "the name of a parameter")?;
            if names.contains(&name.text) {
                return Err(error_at(
                    name,
                    format!("the parameter `{}` is declared twice", name.text),
                ));
            }
            if names.len() == MAX_VARIABLES {
                return Err(error_at(name, format!("more than {MAX_VARIABLES} parameters")));
            }
            names.push(name.text);
            if self.eat(Kind::Compare(Comparison::Equal)) {
                self.params = Params::new(&names);
                self.ranged_params.push((names.len() - 1, self.next));
                self.range(Aff::param(names.len() - 1))?;
            }
        }
        self.params = Params::new(names);
        self.expect(Kind::Arrow, "`->`").map(drop)
    }

    fn entry(&mut self) -> Result<Relation> {
        self.scope.clear();
        self.dims.clear();
        self.n_vars = 0;
        let mut formula = Formula::constant(true);
        for (param, at) in self.ranged_params.clone() {
            let resume = std::mem::replace(&mut self.next, at);
            formula = formula.and(self.range(Aff::param(param))?, self.budget)?;
            self.next = resume;
        }
        let mut space = Space::params_only(self.params.clone());
        if self.peek(0) != Kind::Colon {
            space.range = Some(self.tuple(&mut formula)?);
            if self.eat(Kind::Arrow) {
                space.domain = space.range.replace(self.tuple(&mut formula)?);
            }
        }
        if self.eat(Kind::Colon) && !matches!(self.peek(0), Kind::Semicolon | Kind::Close('}')) {
            formula = formula.and(self.condition(|parser| parser.term(true))?, self.budget)?;
        }
        let mut hidden = self.dims.len()..;
        let place = |var| self.dims.binary_search(&var).ok().or_else(|| hidden.next());
        let position: Vec<usize> = (0..self.n_vars).filter_map(place).collect();
        formula.to_relation(space, &position, self.budget)
    }

    fn is_at_tuple(&self) -> bool {
        self.peek(usize::from(self.peek(0) == Kind::Name)) == Kind::Open('[')
    }

    /// Reads a tuple, adding to `formula` what its elements require.
    fn tuple(&mut self, formula: &mut Formula) -> Result<Tuple> {
        let first = self.token();
        let name = self.eat(Kind::Name).then_some(first.text);
        self.expect(Kind::Open('['), if name.is_some() { "`[`" } else { "a tuple" })?;
        if self.is_at_tuple() {
            let domain = self.nested(|parser| parser.tuple(formula))?;
            self.expect(Kind::Arrow, "`->`")?;
            let pair = Tuple::wrapping(domain, self.nested(|parser| parser.tuple(formula))?);
            self.expect(Kind::Close(']'), "`]`")?;
            return Ok(name.map_or_else(|| pair.clone(), |name| pair.with_name(name)));
        }
        let mut dim_names = Vec::new();
        // `A[i][j]` is `A[i, j]`.
        loop {
            if self.eat(Kind::Close(']')) {
                if !self.eat(Kind::Open('[')) {
                    break;
                }
            } else if !dim_names.is_empty() {
                self.expect(Kind::Comma, "`,` or `]`")?;
            }
            let (dim_name, requirement) = self.element()?;
            dim_names.push(dim_name.trim_end_matches('\'').into());
            if let Some(requirement) = requirement {
                *formula = std::mem::replace(formula, Formula::constant(false))
                    .and(requirement, self.budget)?;
            }
        }
        Ok(Tuple::flat(name, dim_names.len(), dim_names))
    }

    fn new_variable(&mut self) -> Result<usize> {
        if self.n_vars == MAX_VARIABLES {
            return Err(self.error(&format!("more than {MAX_VARIABLES} variables")));
        }
        self.n_vars += 1;
        Ok(self.n_vars - 1)
    }

    fn lookup(&self, name: &str) -> Option<Aff> {
        let variable =
            self.scope.iter().rfind(|(own, _)| *own == name).map(|(_, var)| Aff::dim(*var));
        variable.or_else(|| self.params.position(name).map(Aff::param))
    }

    /// One dimension: its name, which may be empty, and what it must satisfy.
    fn element(&mut self) -> Result<(&'a str, Option<Formula>)> {
        let var = self.new_variable()?;
        self.dims.push(var);
        if self.eat(Kind::Times) {
            return Ok(("", None));
        }
        let first = self.token();
        let is_new = first.kind == Kind::Name
            && self.lookup(first.text).is_none()
            && !is_special_value(first.text);
        if is_new {
            self.next += 1;
            self.scope.push((first.text, var));
            if matches!(self.peek(0), Kind::Comma | Kind::Close(']') | Kind::Colon | Kind::End) {
                return Ok((first.text, None));
            }
            if !self.eat(Kind::Compare(Comparison::Equal)) {
                return Err(unknown_name(first));
            }
        }
        let requirement = self.range(Aff::dim(var))?;
        Ok((if is_new { first.text } else { "" }, Some(requirement)))
    }

    /// That `own` has the value, or lies in the range `low:high`, that comes next.
    fn range(&mut self, own: Aff) -> Result<Formula> {
        let own = Expression::whole(own);
        let low = if self.peek(0) == Kind::Colon {
            None
        } else {
            Some(self.number(|parser| parser.term(false))?)
        };
        let at_most = Comparison::Order { less: true, strict: false, lexicographic: false };
        if !self.eat(Kind::Colon) {
            return own.compare(Comparison::Equal, &low.expect("no colon came first"), self.budget);
        }
        let (first, mut below) = (self.token(), Formula::constant(true));
        if !matches!(first.kind, Kind::Comma | Kind::Close(']')) {
            match (self.term(false)?, &low) {
                (Value::Condition(condition), Some(value)) => {
                    let value = self.more_pieces((condition, value.clone()), false)?;
                    return own.compare(Comparison::Equal, &value, self.budget);
                }
                (high, _) => below = own.compare(at_most, &to_number(high, first)?, self.budget)?,
            }
        }
        let Some(low) = low else { return Ok(below) };
        low.compare(at_most, &own, self.budget)?.and(below, self.budget)
    }

    /// What follows the first of the pieces `value : condition; ...`.
    fn more_pieces(&mut self, first: (Formula, Expression), lists: bool) -> Result<Expression> {
        let mut pieces = vec![first];
        while self.eat(Kind::Semicolon) {
            let value = self.sum_only()?;
            self.expect(Kind::Colon, "`:`")?;
            pieces.push((self.condition(|parser| parser.term(lists))?, value));
        }
        Expression::choice(pieces, self.budget)
    }

    fn condition(&mut self, read: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Formula> {
        let value = read(self)?;
        self.to_condition(value)
    }

    fn to_condition(&self, value: Value) -> Result<Formula> {
        match value {
            Value::Condition(formula) => Ok(formula),
            Value::Number(_) => Err(self.expected("a comparison")),
        }
    }

    fn number(&mut self, read: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Expression> {
        let first = self.token();
        to_number(read(self)?, first)
    }

    fn sum_only(&mut self) -> Result<Expression> {
        self.number(Self::sum)
    }

    /// Negates a formula whose own variables are those from `first_bound` on.
    fn negate(&self, formula: &Formula, first_bound: usize) -> Result<Formula> {
        formula.not(&self.params, first_bound, self.n_vars, self.budget)
    }

    /// With `lists`, a comma continues a list of compared values rather than ending the term.
    fn term(&mut self, lists: bool) -> Result<Value> {
        let first_bound = self.n_vars;
        let value = self.disjunction(lists)?;
        if !matches!(self.peek(0), Kind::Implies | Kind::Question) {
            return Ok(value);
        }
        let holds = self.to_condition(value)?;
        let fails = self.negate(&holds, first_bound)?;
        self.nested(|parser| {
            if parser.eat(Kind::Implies) {
                return Ok(Value::Condition(
                    fails.or(parser.condition(|parser| parser.term(lists))?),
                ));
            }
            parser.next += 1;
            let then = parser.number(|parser| parser.term(false))?;
            parser.expect(Kind::Colon, "`:`")?;
            let otherwise = parser.number(|parser| parser.term(false))?;
            Expression::choice([(holds, then), (fails, otherwise)], parser.budget)
                .map(Value::Number)
        })
    }

    fn disjunction(&mut self, lists: bool) -> Result<Value> {
        let first = self.unit(lists)?;
        if !matches!(self.peek(0), Kind::And | Kind::Or) {
            return Ok(first);
        }
        let (mut earlier, mut current) = (Formula::constant(false), self.to_condition(first)?);
        while let operator @ (Kind::And | Kind::Or) = self.peek(0) {
            self.next += 1;
            let operand = self.condition(|parser| parser.unit(lists))?;
            if operator == Kind::And {
                current = current.and(operand, self.budget)?;
            } else {
                (earlier, current) = (earlier.or(current), operand);
            }
        }
        Ok(Value::Condition(earlier.or(current)))
    }

    fn unit(&mut self, lists: bool) -> Result<Value> {
        if self.eat(Kind::Not) {
            let first_bound = self.n_vars;
            let operand = self.nested(|parser| parser.condition(|parser| parser.unit(lists)))?;
            return self.negate(&operand, first_bound).map(Value::Condition);
        }
        if self.eat(Kind::Exists) {
            return self.nested(Self::exists).map(Value::Condition);
        }
        let first = self.token();
        let value = self.sum()?;
        if matches!(self.peek(0), Kind::Compare(_)) || (lists && self.peek(0) == Kind::Comma) {
            return self.comparison(to_number(value, first)?, lists).map(Value::Condition);
        }
        Ok(value)
    }

    fn exists(&mut self) -> Result<Formula> {
        let (outer, is_bracketed) = (self.scope.len(), self.eat(Kind::Open('(')));
        let mut formula = Formula::constant(true);
        loop {
            let name = self.expect(Kind::Name, "the name of a variable")?;
            let var = self.new_variable()?;
            if self.eat(Kind::Compare(Comparison::Equal)) {
                let definition = Expression::whole(Aff::dim(var)).compare(
                    Comparison::Equal,
                    &self.sum_only()?,
                    self.budget,
                )?;
                formula = formula.and(definition, self.budget)?;
            }
            self.scope.push((name.text, var));
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::Colon, "`:`")?;
        formula = formula.and(self.condition(|parser| parser.term(true))?, self.budget)?;
        if is_bracketed {
            self.expect(Kind::Close(')'), "`)`")?;
        }
        self.scope.truncate(outer);
        Ok(formula)
    }

    fn list(&mut self, first: Expression, lists: bool) -> Result<Vec<Expression>> {
        let mut all = vec![first];
        while lists && self.eat(Kind::Comma) {
            all.push(self.sum_only()?);
        }
        Ok(all)
    }

    fn comparison(&mut self, first: Expression, lists: bool) -> Result<Formula> {
        let mut left = self.list(first, lists)?;
        let mut formula = None::<Formula>;
        while let Token { kind: Kind::Compare(comparison), .. } = self.token() {
            let operator = self.token();
            self.next += 1;
            let first = self.sum_only()?;
            let right = self.list(first, lists)?;
            if matches!(comparison, Comparison::Order { lexicographic: true, .. })
                && left.len() != right.len()
            {
                return Err(error_at(
                    operator,
                    format!("`{}` needs lists of one length", operator.text),
                ));
            }
            let link = compare_lists(&left, comparison, &right, self.budget)?;
            formula = Some(match formula {
                Some(chain) => chain.and(link, self.budget)?,
                None => link,
            });
            left = right;
        }
        formula.ok_or_else(|| self.expected("a comparison"))
    }
}

fn to_number(value: Value, first: Token) -> Result<Expression> {
    match value {
        Value::Number(expression) => Ok(expression),
        Value::Condition(_) => Err(error_at(first, "expected an expression, found a condition")),
    }
}
