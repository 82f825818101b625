//! Declarations as text, for a header.

use std::collections::BTreeSet;

use super::lex::{Kind, Token};
use super::preprocess::spell;
use super::syntax::{Word, word};
use super::unit::{Item, Name, Unit};
use crate::ir::Prototype;

impl<'a> Unit<'a> {
    /// Of a function whose parameters end before token `end`.
    pub fn function_prototype(&self, item: &Item<'a>, end: usize, is_old_style: bool) -> Prototype {
        let tokens = &self.file.tokens[item.tokens.start..end];
        let is_inline = |token: &Token| token.text.trim_matches('_') == "inline";
        let name = tokens.iter().position(|token| Some(token.text) == item.function).unwrap_or(0);
        let head = tokens[..name]
            .iter()
            .filter(|token| !is_inline(token) && !matches!(token.text, "static" | "extern"));
        let rest = if is_old_style { &tokens[name..=name] } else { &tokens[name..] };
        let kept = Vec::from_iter(head.chain(rest).copied());
        let text = format!(
            "{}{}{}",
            if name == 0 { "int " } else { "" },
            spell(&kept),
            if is_old_style { "()" } else { "" }
        );
        Prototype { needs: self.needs(&kept, item), text, is_inline: tokens.iter().any(is_inline) }
    }

    /// Of all the variables that an item defines.
    pub fn variable_prototype(&self, item: &Item<'a>) -> Prototype {
        let tokens = self.without_values(item);
        Prototype {
            needs: self.needs(&tokens, item),
            text: format!("extern {}", spell(&tokens)),
            is_inline: false,
        }
    }

    fn without_values(&self, item: &Item<'a>) -> Vec<Token<'a>> {
        let (mut depth, mut in_value) = (0, false);
        let is_kept = |token: &&Token| {
            match token.text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "=" | "," if depth == 0 => in_value = token.text == "=",
                _ => {}
            }
            !in_value && token.text != "extern"
        };
        self.file.tokens[item.tokens.start..item.tokens.end - 1]
            .iter()
            .filter(is_kept)
            .copied()
            .collect()
    }

    /// The earlier declarations that `tokens` rest on.
    fn needs(&self, tokens: &[Token<'a>], user: &Item<'a>) -> Vec<(String, Option<String>)> {
        let inclusion = |item: &Item| {
            let span = self.file.tokens[item.tokens.end - 1].span;
            let mut inclusions = self.file.inclusions.iter();
            let around =
                inclusions.find(|own| own.span == span || own.offsets.contains(&span.start));
            // That header would define the function a second time.
            around.filter(|own| {
                !own.offsets.contains(&self.file.tokens[user.tokens.end - 1].span.start)
            })
        };
        let (mut found, mut lines, mut waiting) = (BTreeSet::new(), Vec::new(), vec![tokens]);
        while let Some(tokens) = waiting.pop() {
            for (at, token) in tokens.iter().enumerate().filter(|own| own.1.kind == Kind::Name) {
                let is_tag =
                    at > 0 && matches!(word(tokens[at - 1].text), Some(Word::Enum | Word::Record));
                let name = if is_tag { Name::Tag(token.text) } else { Name::Plain(token.text) };
                let Some(item) =
                    self.find(name).filter(|item| item.tokens.start < user.tokens.start)
                else {
                    if is_tag
                        && tokens[at - 1].text != "enum"
                        && tokens.get(at + 1).is_some_and(|next| next.text == "*")
                    {
                        lines.push((0, (format!("{} {};", tokens[at - 1].text, token.text), None)));
                    }
                    continue;
                };
                let own = &self.file.tokens[item.tokens.clone()];
                // A parameter or a member may have the name of a variable or a function.
                let is_constant = item.names.contains(&(name, true))
                    && own.iter().any(|token| matches!(token.text, "enum" | "const"));
                if item.function.is_some()
                    || !(is_tag || item.is_typedef || is_constant)
                    || !found.insert(item.tokens.start)
                {
                    continue;
                }
                let has_variables = !item.is_typedef
                    && !item.is_static
                    && self.parse(item).is_ok_and(|own| !own.declarators.is_empty());
                let text = if has_variables {
                    format!("extern {};", spell(&self.without_values(item)))
                } else {
                    spell(own)
                };
                lines
                    .push((item.tokens.start, (text, inclusion(item).map(|own| own.line.clone()))));
                waiting.push(own);
            }
        }
        lines.sort();
        lines.dedup();
        lines.into_iter().map(|line| line.1).collect()
    }
}
