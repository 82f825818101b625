//! What a declaration says before its names: the type, the storage and the attributes.

use super::{
    Attributes, Base, Declaration, Enumerator, Expr, ExprKind, Half, Parser, Record, Specifiers,
    Word, word,
};
use crate::frontend::c::error::{Result, malformed, unsupported};
use crate::frontend::c::lex::{Kind, Token};
use crate::frontend::c::literal;
use crate::frontend::c::unit::past_group;
use crate::ir::{Span, Type};

/// The attributes that change a type, or which code runs.
const MEANINGFUL_ATTRIBUTES: &[&str] = &[
    "mode",
    "vector_size",
    "ext_vector_type",
    "neon_vector_type",
    "matrix_type",
    "scalar_storage_order",
    "ms_struct",
    "hardbool",
    "cleanup",
    "alias",
    "ifunc",
    "naked",
    "overloadable",
];

/// Refuses the options of gcc's `optimize` that define what C leaves open, or change a type.
pub(crate) fn refuse_options(tokens: &[Token]) -> Result<()> {
    let options =
        ["wrapv", "trapv", "no-strict-overflow", "single-precision-constant", "short-enums"];
    for token in tokens.iter().filter(|token| token.kind == Kind::String) {
        if let Some(option) = options.iter().find(|option| token.text.contains(*option)) {
            return unsupported(token.span, format!("the option `-f{option}`"));
        }
    }
    Ok(())
}

/// The type that a list of keywords such as `unsigned long int` names.
fn arithmetic<'a>(words: &mut Vec<&str>, is_char_unsigned: bool, span: Span) -> Result<Base<'a>> {
    let (unsigned, count) = (words.contains(&"unsigned"), words.len());
    words.retain(|word| !matches!(*word, "signed" | "__signed__" | "unsigned"));
    words.iter_mut().filter(|word| **word == "__complex__").for_each(|word| *word = "_Complex");
    words.sort_unstable();
    let integer = |signed_type, unsigned_type| {
        Base::Scalar(if unsigned { unsigned_type } else { signed_type })
    };
    Ok(match (&words[..], count - words.len()) {
        (["void"], 0) => Base::Void,
        (["_Bool"], 0) => Base::Scalar(Type::Bool),
        (["float"], 0) => Base::Scalar(Type::F32),
        (["double"], 0) => Base::Scalar(Type::F64),
        (["_Float16"], 0) => Base::Half(Half::Ieee),
        (["__bf16"], 0) => Base::Half(Half::Brain),
        (["_Complex", "float"], 0) => Base::Complex(Type::F32),
        (["_Complex"] | ["_Complex", "double"], 0) => Base::Complex(Type::F64),
        (["double", "long"], 0) => Base::Refused("long double", 16),
        (["_Complex", "double", "long"], 0) => Base::Refused("long double", 32),
        (["__int128"], 0 | 1) => Base::Refused("__int128", 16),
        (["_Complex", ..], _) => {
            return unsupported(span, "`_Complex` of anything but `float` or `double`");
        }
        (["char"], 0) if is_char_unsigned => Base::Scalar(Type::U8),
        (["char"], 0 | 1) => integer(Type::I8, Type::U8),
        (["short"] | ["int", "short"], 0 | 1) => integer(Type::I16, Type::U16),
        ([] | ["int"], 0 | 1) => integer(Type::I32, Type::U32),
        (["long"] | ["int" | "long", "long"] | ["int", "long", "long"], 0 | 1) => {
            integer(Type::I64, Type::U64)
        }
        _ => return malformed(span, "these keywords do not name a type"),
    })
}

impl<'a> Parser<'a, '_> {
    /// Reads attributes and their like, and keeps those that matter.
    pub(super) fn annotations(&mut self) -> Result<()> {
        while word(self.peek().text) == Some(Word::Annotation) {
            let keyword = self.advance().text;
            if self.peek().text != "(" {
                return self.expected("`(`");
            }
            let (start, end) = (self.at, past_group(self.tokens, self.at)?);
            let group = &self.tokens[start..end];
            if keyword == "_Alignas" {
                self.alignment()?;
            } else if !keyword.starts_with("__attribute") {
                let parts =
                    group.iter().filter(|token| token.kind == Kind::String).map(literal::bytes);
                self.attributes.symbol = Some(parts.collect::<Result<Vec<_>>>()?.concat());
            } else {
                for (at, token) in (start..).zip(group) {
                    match token.text.trim_matches('_') {
                        name if MEANINGFUL_ATTRIBUTES.contains(&name) => {
                            return unsupported(token.span, format!("the attribute `{name}`"));
                        }
                        "optimize" => refuse_options(group)?,
                        "packed" => self.attributes.is_packed = true,
                        "aligned" => {
                            self.at = at + 1;
                            self.alignment()?;
                        }
                        _ => {}
                    }
                }
            }
            self.at = end;
        }
        Ok(())
    }

    /// The operand of `_Alignas` or `aligned`, which is a number, a type or left out.
    fn alignment(&mut self) -> Result<()> {
        let (span, earlier) = (self.peek().span, std::mem::take(&mut self.attributes));
        let alignment = match self.eat("(") {
            false => Expr { kind: ExprKind::Number(16.into()), span },
            true if self.starts_type(self.peek()) => {
                Expr { kind: ExprKind::AlignOf(Box::new(self.nested(Self::type_name)?)), span }
            }
            true => *self.nested(Self::conditional)?,
        };
        self.attributes = earlier;
        self.attributes.alignments.push(alignment);
        Ok(())
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers<'a>> {
        let mut found = Specifiers::of(Base::Void, self.peek().span);
        let (mut words, mut named) = (Vec::new(), None);
        loop {
            self.annotations()?;
            let token = self.peek();
            let untyped = words.is_empty() && named.is_none();
            match word(token.text) {
                Some(Word::Typedef) => found.is_typedef = true,
                Some(Word::Static) => found.is_static = true,
                Some(Word::Extern) => found.is_extern = true,
                Some(Word::ThreadLocal) => found.is_thread_local = true,
                Some(Word::Const) => found.is_const = true,
                Some(Word::Volatile) => found.is_volatile = true,
                Some(Word::Ignored) => {}
                Some(Word::Type) if named.is_none() => words.push(token.text),
                Some(Word::UnsupportedType) if token.text == "__builtin_va_list" => {
                    named = Some(Base::Refused("va_list", 24))
                }
                Some(Word::UnsupportedType) => return unsupported(token.span, token.describe()),
                Some(own @ (Word::Enum | Word::Record | Word::TypeOf)) if untyped => {
                    let earlier = std::mem::take(&mut self.attributes);
                    named = Some(self.nested(match own {
                        Word::Enum => Self::enumeration,
                        Word::Record => Self::record,
                        _ => Self::type_of,
                    })?);
                    self.attributes = earlier;
                    continue;
                }
                None if untyped && self.starts_type(token) => {
                    named = Some(Base::Typedef(token.text))
                }
                // Old C lets a function leave out `int`.
                None if untyped
                    && self.nesting == 0
                    && self.scopes.len() == 1
                    && self.ahead(1).text == "(" =>
                {
                    words.push("int");
                    break;
                }
                None if untyped && token.kind == Kind::Name => return self.unknown_type(),
                _ if untyped => return self.expected("a type"),
                _ => break,
            }
            self.advance();
        }
        (found.span, found.attributes) =
            (self.since(found.span), std::mem::take(&mut self.attributes));
        found.base = match named {
            Some(base) => base,
            None => arithmetic(&mut words, self.is_char_unsigned, found.span)?,
        };
        Ok(found)
    }

    fn type_of(&mut self) -> Result<Base<'a>> {
        self.advance();
        self.expect("(")?;
        let base = if self.starts_type(self.peek()) {
            Base::Type(Box::new(self.type_name()?))
        } else {
            Base::TypeOf(self.expression()?)
        };
        self.expect(")").map(|()| base)
    }

    fn record(&mut self) -> Result<Base<'a>> {
        let is_union = self.advance().text == "union";
        self.annotations()?;
        let mut record = Record {
            is_union,
            tag: self.eat_name(),
            members: None,
            bit_field: None,
            attributes: Attributes::default(),
        };
        if record.tag.is_none() || self.peek().text == "{" {
            self.expect("{")?;
            let (before, mut members) = (std::mem::take(&mut self.attributes), Vec::new());
            while !self.eat("}") {
                match self.peek().text {
                    ";" => _ = self.advance(),
                    "_Static_assert" => _ = self.assertion()?,
                    _ => members.push(self.members(&mut record.bit_field)?),
                }
            }
            self.attributes = before;
            self.annotations()?;
            (record.members, record.attributes) =
                (Some(members), std::mem::take(&mut self.attributes));
        }
        Ok(Base::Record(Box::new(record)))
    }

    /// The members up to one semicolon.
    fn members(&mut self, bit_field: &mut Option<Span>) -> Result<Declaration<'a>> {
        let (specifiers, mut declarators) = (self.specifiers()?, Vec::new());
        while self.peek().text != ";" && (declarators.is_empty() || self.eat(",")) {
            declarators.push((self.declarator()?, None));
            if self.eat(":") {
                bit_field.get_or_insert(self.conditional()?.span);
                self.annotations()?;
            }
        }
        self.expect(";").map(|()| Declaration { specifiers, declarators, body: None })
    }

    pub(super) fn unknown_type<T>(&self) -> Result<T> {
        let token = self.peek();
        let help = match token.text {
            "size_t" | "ptrdiff_t" => "; include <stddef.h>",
            "bool" => "; include <stdbool.h>",
            name if name.contains("int") && name.ends_with("_t") => "; include <stdint.h>",
            _ => "",
        };
        malformed(token.span, format!("{} is not a known type{help}", token.describe()))
    }

    fn enumeration(&mut self) -> Result<Base<'a>> {
        self.advance();
        self.annotations()?;
        let (tag, mut enumerators) = (self.eat_name(), Vec::new());
        if tag.is_none() || self.peek().text == "{" {
            self.expect("{")?;
            while enumerators.is_empty() || (self.eat(",") && self.peek().text != "}") {
                let span = self.peek().span;
                let Some(name) = self.eat_name() else {
                    return self.expected("an enumerator's name");
                };
                self.annotations()?;
                let value = if self.eat("=") { Some(*self.conditional()?) } else { None };
                self.declare(name, false);
                enumerators.push(Enumerator { name, value, span });
            }
            self.expect("}")?;
            self.annotations()?;
        }
        if self.attributes.is_packed {
            return unsupported(self.peek().span, "the attribute `packed` on an enumeration");
        }
        Ok(Base::Enum(tag, enumerators))
    }
}

impl<'a> Specifiers<'a> {
    pub(super) fn of(base: Base<'a>, span: Span) -> Self {
        Specifiers {
            base,
            is_const: false,
            is_volatile: false,
            is_typedef: false,
            is_static: false,
            is_extern: false,
            is_thread_local: false,
            attributes: Attributes::default(),
            span,
        }
    }
}
