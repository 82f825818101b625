//! Declarations, declarators and initialisers.

use super::{
    Base, Declaration, Declarator, Derived, Designator, Initializer, Parameters, Parser,
    Specifiers, TypeName, Word, word,
};
use crate::frontend::c::error::{Result, malformed, unsupported};
use crate::frontend::c::lex::Kind;
use crate::ir::Type;

impl<'a> Parser<'a, '_> {
    pub fn top_level(&mut self) -> Result<Declaration<'a>> {
        self.declaration(true)
    }

    pub(super) fn declaration(&mut self, may_define: bool) -> Result<Declaration<'a>> {
        let specifiers = self.specifiers()?;
        let (mut declarators, mut body) = (Vec::new(), None);
        while self.peek().text != ";" && (declarators.is_empty() || self.eat(",")) {
            let mut declarator = self.declarator()?;
            if declarator.name.is_empty() {
                return self.expected("a name to declare");
            }
            self.declare(declarator.name, specifiers.is_typedef);
            if let Some(Derived::Function(parameters)) = declarator.derived.last_mut()
                && parameters.is_old_style
                && may_define
            {
                self.old_style_types(&mut parameters.list)?;
            }
            if let (Some(Derived::Function(parameters)), "{") =
                (declarator.derived.last(), self.peek().text)
            {
                if !may_define || !declarators.is_empty() {
                    return unsupported(declarator.span, "a function inside another");
                }
                parameters
                    .list
                    .iter()
                    .for_each(|parameter| self.declare(parameter.declarator.name, false));
                body = Some(self.block()?);
                return Ok(Declaration { specifiers, declarators: vec![(declarator, None)], body });
            }
            let initializer = if self.eat("=") { Some(self.initializer()?) } else { None };
            declarators.push((declarator, initializer));
        }
        self.expect(";")?;
        Ok(Declaration { specifiers, declarators, body })
    }

    /// The declarations between an old-style list of names and the body.
    fn old_style_types(&mut self, parameters: &mut [TypeName<'a>]) -> Result<()> {
        while self.starts_type(self.peek()) {
            let start = self.at;
            self.specifiers()?;
            loop {
                let declarator = self.declarator()?;
                let Some(parameter) =
                    parameters.iter_mut().find(|own| own.declarator.name == declarator.name)
                else {
                    return malformed(declarator.span, "this is not one of the parameters");
                };
                let end = std::mem::replace(&mut self.at, start);
                *parameter = TypeName { specifiers: self.specifiers()?, declarator };
                self.at = end;
                if !self.eat(",") {
                    break;
                }
            }
            self.expect(";")?;
        }
        Ok(())
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName<'a>> {
        Ok(TypeName { specifiers: self.specifiers()?, declarator: self.declarator()? })
    }

    /// Gives whether one is `restrict`.
    fn qualifiers(&mut self) -> Result<bool> {
        let mut is_restrict = false;
        self.annotations()?;
        while matches!(
            word(self.peek().text),
            Some(Word::Const | Word::Volatile | Word::Ignored | Word::Static)
        ) {
            is_restrict |= self.advance().text.trim_matches('_') == "restrict";
            self.annotations()?;
        }
        Ok(is_restrict)
    }

    pub(super) fn declarator(&mut self) -> Result<Declarator<'a>> {
        self.nested(|parser| {
            let (mut derived, mut is_restrict) = (Vec::new(), false);
            parser.annotations()?;
            while parser.eat("*") {
                parser.deepen()?;
                is_restrict = parser.qualifiers()?;
                derived.push(Derived::Pointer);
            }
            let (span, position, next) = (parser.peek().span, parser.at as u32, parser.ahead(1));
            let mut inner =
                if parser.peek().text == "(" && next.text != ")" && !parser.starts_type(next) {
                    parser.advance();
                    let inner = parser.declarator()?;
                    parser.expect(")")?;
                    inner
                } else {
                    Declarator {
                        name: parser.eat_name().unwrap_or(""),
                        derived: Vec::new(),
                        is_restrict: false,
                        attributes: Default::default(),
                        span,
                        position,
                    }
                };
            let (pointers, before) = (derived.len(), std::mem::take(&mut parser.attributes));
            while matches!(parser.peek().text, "[" | "(") {
                parser.deepen()?;
                let (suffix, is_qualified) = parser.declarator_suffix()?;
                if derived.len() == pointers {
                    is_restrict = is_qualified;
                }
                derived.insert(pointers, suffix);
            }
            parser.attributes = before;
            parser.annotations()?;
            inner.attributes = std::mem::take(&mut parser.attributes);
            inner.is_restrict |= is_restrict && inner.derived.is_empty();
            inner.derived.splice(..0, derived);
            Ok(inner)
        })
    }

    /// With whether it is `restrict`.
    fn declarator_suffix(&mut self) -> Result<(Derived<'a>, bool)> {
        if self.advance().text == "(" {
            return Ok((Derived::Function(self.scoped(Self::parameters)?), false));
        }
        let is_restrict = self.qualifiers()?;
        let extent = if self.peek().text == "]" { None } else { Some(*self.assignment()?) };
        self.expect("]")?;
        Ok((Derived::Array(extent), is_restrict))
    }

    fn parameters(&mut self) -> Result<Parameters<'a>> {
        let first = self.peek();
        let has_only_names = first.kind == Kind::Name
            && !self.starts_type(first)
            && matches!(self.ahead(1).text, "," | ")");
        let mut parameters = Parameters {
            is_old_style: has_only_names || first.text == ")",
            ..Parameters::default()
        };
        if self.ahead(1).text == ")" {
            self.eat("void");
        }
        while self.peek().text != ")" && (parameters.list.is_empty() || self.eat(",")) {
            if self.peek().text == "..." {
                parameters.ellipsis = Some(self.advance().span);
                break;
            }
            let parameter = match has_only_names {
                true => TypeName {
                    specifiers: Specifiers::of(Base::Scalar(Type::I32), first.span),
                    declarator: self.declarator()?,
                },
                false => self.type_name()?,
            };
            self.declare(parameter.declarator.name, false);
            parameters.list.push(parameter);
        }
        self.expect(")")?;
        Ok(parameters)
    }

    /// Adds such steps as `[2].x`.
    pub(super) fn designators(
        &mut self,
        mut steps: Vec<Designator<'a>>,
    ) -> Result<Vec<Designator<'a>>> {
        loop {
            if self.eat("[") {
                steps.push(Designator::Index(*self.conditional()?));
                if self.peek().text == "..." {
                    return unsupported(self.peek().span, "a range in a designator");
                }
                self.expect("]")?;
            } else if self.eat(".") {
                steps.push(Designator::Member(self.member_name()?, self.since(self.peek().span)));
            } else {
                return Ok(steps);
            }
        }
    }

    pub(super) fn member_name(&mut self) -> Result<&'a str> {
        self.eat_name().map_or_else(|| self.expected("a member's name"), Ok)
    }

    pub(super) fn initializer(&mut self) -> Result<Initializer<'a>> {
        if !self.eat("{") {
            return Ok(Initializer::Single(*self.assignment()?));
        }
        let mut entries = Vec::new();
        while (entries.is_empty() || self.eat(",")) && self.peek().text != "}" {
            let designators = self.designators(Vec::new())?;
            if !designators.is_empty() {
                self.expect("=")?;
            }
            entries.push((designators, self.nested(Self::initializer)?));
        }
        self.expect("}")?;
        Ok(Initializer::List(entries))
    }
}
