//! What the preprocessor knows by itself: computed macros, pragmas, and which macros it cannot tell.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::{Macro, Macros};
use super::{headers, spell};
use crate::frontend::c::error::{Result, malformed, unsupported};
use crate::frontend::c::lex::{Kind, Lexer, Token};
use crate::frontend::c::syntax::refuse_options;
use crate::ir::Span;

/// A macro whose replacement is computed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Computed {
    Line,
    File,
    Counter,
    Pragma,
    HasInclude,
    HasBuiltin,
    HasAttribute,
}

impl Computed {
    pub const ALL: [(&'static str, Computed); 7] = [
        ("__FILE__", Computed::File),
        ("__LINE__", Computed::Line),
        ("__COUNTER__", Computed::Counter),
        ("_Pragma", Computed::Pragma),
        ("__has_include", Computed::HasInclude),
        ("__has_builtin", Computed::HasBuiltin),
        ("__has_attribute", Computed::HasAttribute),
    ];

    pub fn takes_operand(self) -> bool {
        !matches!(self, Computed::Line | Computed::File | Computed::Counter)
    }
}

/// Some that both gcc and clang have, and that do no harm here.
const BUILTINS: &str = "__builtin_expect __builtin_assume_aligned __builtin_memcpy __builtin_memset \
    __builtin_unreachable __builtin_prefetch __builtin_popcount __builtin_clz __builtin_ctz";
const ATTRIBUTES: &str = "aligned always_inline cold const deprecated fallthrough flatten format \
    hot malloc may_alias noinline nonnull noreturn nothrow pure target unused used visibility \
    warn_unused_result";

#[derive(Default)]
pub(super) struct State<'a> {
    /// Whether the line of an `#if` is being expanded.
    pub in_condition: bool,
    /// Such a header copes with any compiler, so a macro that is not defined here counts as absent.
    pub in_system_header: bool,
    pub file_name: String,
    pub scops: Vec<u32>,
    pub packing: Option<Span>,
    /// The names that `#undef` has settled.
    pub undefined: FxHashSet<&'a str>,
    /// Lists in the form of `headers::Part::unknown`.
    unknown: Vec<&'static str>,
    /// What `#pragma push_macro` has saved.
    pushed: FxHashMap<&'a str, Vec<Option<Rc<Macro<'a>>>>>,
    counter: i64,
}

impl State<'_> {
    pub fn add_unknown(&mut self, names: &'static str) {
        if !self.unknown.contains(&names) {
            self.unknown.push(names);
        }
    }
}

pub(super) fn unknown_macro<T>(name: &str, span: Span) -> Result<T> {
    let what = format!(
        "a condition on `{name}`, which depends on the compiler or its library \
         (`#define` or `#undef` it first),"
    );
    unsupported(span, what)
}

impl<'a> Macros<'a> {
    /// Refuses a name that is no macro here, if a C compiler might have it as one.
    pub fn require_known(&self, name: &str, span: Span) -> Result<()> {
        let fits = |pattern: &str| match pattern.split_once('*') {
            Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => name == pattern,
        };
        let is_settled = self.state.in_system_header
            || self.is_defined(name)
            || self.state.undefined.contains(name);
        let mut patterns = self.state.unknown.iter().flat_map(|list| list.split_ascii_whitespace());
        if !is_settled && patterns.any(fits) { unknown_macro(name, span) } else { Ok(()) }
    }

    pub(super) fn builtin(
        &mut self,
        builtin: Computed,
        name: &Token<'a>,
        operand: &[Token<'a>],
    ) -> Result<Vec<Token<'a>>> {
        let written = spell(operand);
        let is_in = |list: &str, word| list.split(' ').any(|entry| entry == word);
        let value = match builtin {
            Computed::Line => i64::from(name.span.line),
            Computed::File => {
                let quoted = format!(
                    "\"{}\"",
                    self.state
                        .file_name
                        .replace('\\', "\\\\")
                        .replace('"', "\\\"")
                        .replace('?', "\\?")
                );
                return Ok(vec![Token {
                    text: self.keep(quoted, name.span)?,
                    kind: Kind::String,
                    ..*name
                }]);
            }
            Computed::Counter => {
                self.state.counter += 1;
                self.state.counter - 1
            }
            Computed::Pragma => {
                return self.pragma_operator(name.span, operand).map(|()| Vec::new());
            }
            Computed::HasInclude
                if headers::find(
                    written.trim_matches(['<', '>', '"']),
                    super::Library::BuiltIn,
                )
                .is_some() =>
            {
                1
            }
            Computed::HasBuiltin if is_in(BUILTINS, written.as_str()) => 1,
            Computed::HasAttribute if is_in(ATTRIBUTES, written.trim_matches('_')) => 1,
            _ if self.state.in_system_header => 0,
            _ => {
                // This is a name of the form `__has_*)`, which `PREDEFINED` lists as unknown.
                let text = self.keep(format!("{}({written})", name.text), name.span)?;
                return Ok(vec![Token { text, ..*name }]);
            }
        };
        Ok(vec![name.as_number(self.keep(value.to_string(), name.span)?)])
    }

    fn pragma_operator(&mut self, span: Span, operand: &[Token<'a>]) -> Result<()> {
        let [Token { kind: Kind::String, text, .. }] = self.expand_argument(operand, span)?[..]
        else {
            return malformed(span, "`_Pragma` takes one string");
        };
        let inner = text[..text.len() - 1].split_once('"').map_or("", |(_, inner)| inner);
        let text = self.keep(inner.replace("\\\"", "\""), span)?;
        let (mut lexer, mut line) = (Lexer::new(text, text), Vec::new());
        while let Ok(token) = lexer.next()
            && token.kind != Kind::End
        {
            line.push(Token { span, ..token });
        }
        self.pragma(span, &line)
    }

    /// Obeys or refuses the pragmas that change what a program means. C has the others ignored.
    pub fn pragma(&mut self, span: Span, line: &[Token<'a>]) -> Result<()> {
        let words: Vec<&'a str> = line.iter().map(|token| token.text).collect();
        match words[..] {
            ["scop", ..] => self.state.scops.push(span.start),
            ["pack", ..] if !self.state.in_system_header => {
                _ = self.state.packing.get_or_insert(span)
            }
            ["push_macro", "(", name, ")", ..] => {
                let name = name.trim_matches('"');
                if self.require_known(name, span).is_ok() {
                    let saved = self.defined.get(name).cloned();
                    self.state.pushed.entry(name).or_default().push(saved);
                } else {
                    return unsupported(span, format!("`#pragma push_macro` of `{name}`"));
                }
            }
            ["pop_macro", "(", name, ")", ..] => {
                let name = name.trim_matches('"');
                match self.state.pushed.get_mut(name).and_then(Vec::pop) {
                    Some(Some(saved)) => _ = self.defined.insert(name, saved),
                    Some(None) => self.undefine(name),
                    None => {}
                }
            }
            ["GCC", "error", ..] => return malformed(span, format!("#pragma {}", spell(line))),
            ["GCC", "optimize", ..] => {
                refuse_options(line)?;
                self.state.add_unknown(headers::OPTIMIZE);
            }
            ["GCC", "target", ..] => self.state.add_unknown(headers::TARGET),
            ["push_macro" | "pop_macro" | "redefine_extname", ..]
            | ["weak", _, "=", ..]
            | ["STDC", "FENV_ROUND" | "FLOAT_CONST_DECIMAL64", ..]
            | ["clang", "fp", "eval_method", ..] => {
                return unsupported(span, format!("`#pragma {}`", spell(line)));
            }
            _ => {}
        }
        Ok(())
    }
}
