//! Reads one line, and evaluates it as it goes.
//!
//! ```text
//! line       = "help" [ name | operator ] | [ name ":=" ] expression [ ";" ]
//! expression = operand { operator operand }
//! operand    = "-" operand | primary { "^" ( "+" | [ "-" ] number ) }
//! primary    = literal | number | name [ "(" expressions ")" ] | "(" expression ")"
//! ```

use super::infix::OPERATORS;
use super::operation::{self, Context, Operation};
use super::value::Value;
use polylift::presburger::{Budget, Error, Int, Literal, Result};
use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

/// How deeply calls and brackets may nest.
const MAX_DEPTH: usize = 100;

/// The value of a line.
#[derive(Clone)]
pub struct Answer {
    value: Value,
    is_inexact: bool,
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note =
            if self.is_inexact { " # from a closure that may have too many pairs" } else { "" };
        write!(f, "{}{note}", self.value)
    }
}

pub struct Line<'a> {
    text: &'a str,
    next: usize,
    names: &'a mut HashMap<String, Answer>,
    context: Context,
}

impl<'a> Line<'a> {
    pub fn new(text: &'a str, names: &'a mut HashMap<String, Answer>, budget: u64) -> Self {
        let context =
            Context { budget: Budget::new(budget), elapsed: Duration::ZERO, is_inexact: false };
        Self { text, next: 0, names, context }
    }

    /// The time that its outermost operation took.
    pub fn elapsed(&self) -> Duration {
        self.context.elapsed
    }

    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.next..].trim_start();
        self.next = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.rest().starts_with(symbol);
        self.next += if found { symbol.len() } else { 0 };
        found
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let len = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        self.next += len;
        &rest[..len]
    }

    fn error_at(&self, offset: usize, message: impl Into<String>) -> Error {
        Error::Syntax { column: self.text[..offset].chars().count() + 1, message: message.into() }
    }

    /// Places the error of an operation, and names that unless the error does.
    fn blame(&self, offset: usize, name: &str, error: Error) -> Error {
        match error {
            Error::SpaceMismatch(message) if message.starts_with(name) => {
                self.error_at(offset, message)
            }
            other => self.error_at(offset, format!("{name}: {other}")),
        }
    }

    fn is_at_end(&mut self) -> bool {
        self.rest().is_empty() || self.rest().starts_with('#')
    }

    /// Its value, or `None` for a blank line or a comment.
    pub fn evaluate(&mut self) -> Result<Option<Answer>> {
        if self.is_at_end() {
            return Ok(None);
        }
        let first = self.word();
        let name = Some(first)
            .filter(|name| name.starts_with(|c: char| !c.is_ascii_digit()) && self.eat(":="));
        if name.is_none() && first == "help" && !self.names.contains_key(first) {
            return Ok(Some(Answer { value: Value::Text(self.help()?), is_inexact: false }));
        }
        if name.is_none() {
            self.next = 0;
        }
        let value = self.expression(0, 0)?;
        self.eat(";");
        if !self.is_at_end() {
            return Err(self.error_at(self.next, "expected an operator or the end of the line"));
        }
        let answer = Answer { value, is_inexact: self.context.is_inexact };
        if let Some(name) = name {
            self.names.insert(name.into(), answer.clone());
        }
        Ok(Some(answer))
    }

    fn help(&mut self) -> Result<String> {
        let topic = self.rest().split('#').next().unwrap_or("").trim_matches([' ', '(', ')', ';']);
        if topic.is_empty() {
            let symbols =
                Vec::from_iter(OPERATORS.iter().map(|operator| operator.symbol)).join(" ");
            return Ok(format!("`help NAME` describes one of: {} {symbols} ^", operation::names()));
        }
        if topic.starts_with('^') {
            return Ok("a^k: fixed_power; a^-1: reverse; a^+: transitive_closure".into());
        }
        match OPERATORS.iter().find(|operator| operator.symbol == topic) {
            Some(operator) => Ok(operator.describe()),
            None => Ok(self.find(topic, self.next)?.describe()),
        }
    }

    fn find(&self, name: &str, offset: usize) -> Result<&'static Operation> {
        operation::find(name).map_err(|message| self.error_at(offset, message))
    }

    fn call(&mut self, name: &str, offset: usize, args: &[Value]) -> Result<Value> {
        self.find(name, offset)?
            .apply(args, &mut self.context)
            .map_err(|error| self.blame(offset, name, error))
    }

    /// Operands, joined by the operators that bind tighter than `above`.
    fn expression(&mut self, above: u8, depth: usize) -> Result<Value> {
        let mut value = self.operand(depth)?;
        loop {
            let (rest, start) = (self.rest(), self.next);
            let operator = OPERATORS.iter().find(|operator| rest.starts_with(operator.symbol));
            let Some(operator) = operator.filter(|operator| operator.precedence > above) else {
                return Ok(value);
            };
            self.next += operator.symbol.len();
            let args = [value, self.expression(operator.precedence, depth)?];
            let result = operator.apply(&args, &mut self.context);
            value = result
                .map_err(|error| self.blame(start, &format!("`{}`", operator.symbol), error))?;
        }
    }

    fn operand(&mut self, depth: usize) -> Result<Value> {
        self.rest();
        let start = self.next;
        if depth > MAX_DEPTH {
            return Err(
                self.error_at(start, format!("more than {MAX_DEPTH} nested calls and brackets"))
            );
        }
        if self.eat("-") {
            let operand = self.operand(depth + 1)?;
            return self.call("neg", start, &[operand]);
        }
        let mut value = self.primary(depth)?;
        while self.eat("^") {
            let start = self.next - 1;
            if self.eat("+") {
                value = self.call("transitive_closure", start, &[value])?;
                continue;
            }
            let sign = if self.eat("-") { -1 } else { 1 };
            let exponent = self
                .word()
                .parse::<i64>()
                .map_err(|_| self.error_at(start + 1, "expected `+` or a number"))?;
            value = self.call("fixed_power", start, &[value, Int::from(sign * exponent).into()])?;
        }
        Ok(value)
    }

    fn primary(&mut self, depth: usize) -> Result<Value> {
        if self.rest().starts_with(['[', '{']) {
            return self.literal();
        }
        if self.eat("(") {
            let value = self.expression(0, depth + 1)?;
            return if self.eat(")") {
                Ok(value)
            } else {
                Err(self.error_at(self.next, "expected `)`"))
            };
        }
        let (start, word) = (self.next, self.word());
        if word.is_empty() {
            return Err(self.error_at(start, "expected a literal, a name or a call"));
        }
        if word.bytes().all(|c| c.is_ascii_digit()) {
            let number = word
                .parse::<i64>()
                .map_err(|_| self.error_at(start, Error::Overflow.to_string()))?;
            return Ok(Int::from(number).into());
        }
        if !self.eat("(") {
            let known = self
                .names
                .get(word)
                .ok_or_else(|| self.error_at(start, format!("unknown name `{word}`")))?;
            self.context.is_inexact |= known.is_inexact;
            return Ok(known.value.clone());
        }
        let (operation, mut args) = (self.find(word, start)?, Vec::new());
        while !self.eat(")") {
            if !args.is_empty() && !self.eat(",") {
                return Err(self.error_at(self.next, "expected `,` or `)`"));
            }
            let word = if operation.takes_word(args.len()) { self.unbound_name() } else { None };
            args.push(word.map_or_else(|| self.expression(0, depth + 1), Ok)?);
        }
        operation.apply(&args, &mut self.context).map_err(|error| self.blame(start, word, error))
    }

    /// The next argument, if it is just a name and no name of a value.
    fn unbound_name(&mut self) -> Option<Value> {
        let (start, word) = (self.next, self.word());
        let is_name =
            word.starts_with(|c: char| !c.is_ascii_digit()) && self.rest().starts_with([',', ')']);
        if is_name && !self.names.contains_key(word) {
            return Some(Value::Word(word.into()));
        }
        self.next = start;
        None
    }

    fn literal(&mut self) -> Result<Value> {
        let (rest, start) = (self.rest(), self.next);
        let text = rest.find('}').map_or(rest, |end| &rest[..=end]);
        self.next += text.len();
        text.parse::<Literal>().map(Value::from).map_err(|error| match error {
            Error::Syntax { column, message } => {
                Error::Syntax { column: self.text[..start].chars().count() + column, message }
            }
            other => other,
        })
    }
}
