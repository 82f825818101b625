//! The functions of `math.h` and `stdlib.h`.

use super::arithmetic::{compare, convert, folded, number, reinterpret, select};
use super::declare::Binding;
use super::exprs::{as_number, as_pointer};
use super::pointer::Pointer;
use super::types::CType;
use super::{Lowering, Object, Operand};
use crate::frontend::c::error::{Result, malformed, unsupported};
use crate::frontend::c::syntax::{self, Call, ExprKind as Kind};
use crate::frontend::c::unit::Name;
use crate::ir::{CompareOp, Expr, ExprKind, MathFn, Span, Storage, Type, UnaryOp, Value};

fn math_function(name: &str) -> Option<MathFn> {
    let name = match name {
        "lround" | "llround" => "round",
        "nearbyint" | "lrint" | "llrint" => "rint",
        _ => name,
    };
    MathFn::ALL.iter().copied().find(|function| function.name() == name)
}

fn absolute(x: Expr) -> Expr {
    folded(Expr::unary(UnaryOp::Abs, x))
}

/// `isnan` and its like, of a float.
fn classify(name: &str, x: Expr) -> Expr {
    let infinity = Expr::constant(Value::from_float(x.ty(), f64::INFINITY));
    let integer = if x.ty() == Type::F32 { Type::I32 } else { Type::I64 };
    let negative = compare(CompareOp::Lt, reinterpret(x.clone(), integer), number(integer, 0));
    let int = |value| number(Type::I32, value);
    let holds = match name {
        "isnan" => compare(CompareOp::Ne, x.clone(), x),
        "isfinite" => compare(CompareOp::Lt, absolute(x), infinity),
        "isnormal" => {
            let least = Value::from_float(
                x.ty(),
                if x.ty() == Type::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE },
            );
            super::arithmetic::logical(
                crate::ir::BinaryOp::And,
                compare(CompareOp::Ge, absolute(x.clone()), Expr::constant(least)),
                compare(CompareOp::Lt, absolute(x), infinity),
            )
        }
        "signbit" => negative,
        _ => {
            return select(
                compare(CompareOp::Eq, absolute(x), infinity),
                select(negative, int(-1), int(1)),
                int(0),
            );
        }
    };
    convert(holds, Type::I32)
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn numbers(
        &mut self,
        call: &Call<'a>,
        count: usize,
        ty: Option<Type>,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let values = self.arguments(call, count, span)?.into_iter().zip(&call.arguments);
        let converted = |e: Expr| convert(e.clone(), ty.unwrap_or(e.ty()));
        values.map(|(value, written)| as_number(value, written.span).map(converted)).collect()
    }

    /// `None` if there is no such function.
    pub(super) fn library_call(&mut self, call: &Call<'a>, span: Span) -> Result<Option<Operand>> {
        let name = call.name.strip_prefix("__builtin_").unwrap_or(call.name);
        let mut one = |ty| self.numbers(call, 1, ty, span).map(|mut values| values.remove(0));
        let value = match name {
            // Without the prefix these are the program's own functions.
            "inf"
            | "inff"
            | "huge_val"
            | "huge_valf"
            | "isinf_sign"
            | "expect"
            | "assume_aligned"
            | "unreachable"
            | "assume"
            | "prefetch"
            | "constant_p"
            | "expect_with_probability"
                if name == call.name =>
            {
                return Ok(None);
            }
            "nan" | "nanf" if !matches!(&call.arguments[..], [tag] if matches!(&tag.kind, Kind::String(text, _) if text.is_empty())) =>
            {
                return unsupported(span, format!("`{name}` of anything but `\"\"`"));
            }
            "inf" | "huge_val" => Expr::constant(f64::INFINITY.into()),
            "inff" | "huge_valf" => Expr::constant(f32::INFINITY.into()),
            "nan" => Expr::constant(f64::NAN.into()),
            "nanf" => Expr::constant(f32::NAN.into()),
            "fabs" => absolute(one(Some(Type::F64))?),
            "fabsf" => absolute(one(Some(Type::F32))?),
            "abs" => absolute(one(Some(Type::I32))?),
            "labs" | "llabs" => absolute(one(Some(Type::I64))?),
            "isnan" | "isinf" | "isinf_sign" | "isfinite" | "isnormal" | "signbit" => {
                match one(None)? {
                    x if !x.ty().is_float() => {
                        return malformed(span, format!("`{name}` takes a `float` or a `double`"));
                    }
                    x if x.size() > super::MAX_SUBSTITUTED => classify(name, self.spill("t", x)),
                    x => classify(name, x),
                }
            }
            "expect" => self.numbers(call, 2, Some(Type::I64), span)?.remove(0),
            "expect_with_probability" => self.numbers(call, 3, Some(Type::I64), span)?.remove(0),
            "isgreater" | "isgreaterequal" | "isless" | "islessequal" => {
                let mut values = self.numbers(call, 2, None, span)?;
                let op = match name {
                    "isgreater" => CompareOp::Gt,
                    "isgreaterequal" => CompareOp::Ge,
                    "isless" => CompareOp::Lt,
                    _ => CompareOp::Le,
                };
                convert(compare(op, values.remove(0), values.remove(0)), Type::I32)
            }
            "fpclassify" if name != call.name => {
                let mut values = self.numbers(call, 6, None, span)?;
                let x = self.spill("t", values.remove(5));
                if !x.ty().is_float() {
                    return malformed(span, "`fpclassify` takes a `float` or a `double`");
                }
                let tests = ["isnan", "isinf", "isnormal"]
                    .map(|test| classify(test, x.clone()))
                    .into_iter()
                    .chain([x]);
                let zero = convert(values.remove(4), Type::I32);
                Vec::from_iter(tests.zip(values)).into_iter().rfold(zero, |rest, (test, class)| {
                    select(convert(test, Type::Bool), convert(class, Type::I32), rest)
                })
            }
            // Hints. A program may not depend on them.
            "constant_p" => number(Type::I32, 0),
            "assume" => return Ok(Some(Operand::Void)),
            "unreachable" | "prefetch" => {
                return self
                    .arguments(call, call.arguments.len(), span)
                    .map(|_| Some(Operand::Void));
            }
            "assume_aligned" => {
                let pointer =
                    self.arguments(call, call.arguments.len().clamp(2, 3), span)?.remove(0);
                return self.converted(pointer, &CType::void_pointer(), span).map(Some);
            }
            "memset" | "memcpy" | "memmove" => {
                return self.memory_function(name, call, span).map(Some);
            }
            "free" => {
                let pointer = self.arguments(call, 1, span)?.remove(0);
                return self.release(call, pointer, span).map(Some);
            }
            _ if let Some(value) = self.bit_call(call, span)? => value,
            _ if let Some(value) = self.complex_call(name, call, span)? => return Ok(Some(value)),
            _ => return Ok(self.math_call(name, call, span)?.map(Operand::Number)),
        };
        Ok(Some(Operand::Number(value)))
    }

    fn math_call(&mut self, name: &str, call: &Call<'a>, span: Span) -> Result<Option<Expr>> {
        let single = || Some((math_function(name.strip_suffix('f')?)?, Type::F32));
        let Some((function, ty)) =
            math_function(name).map(|function| (function, Type::F64)).or_else(single)
        else {
            return Ok(None);
        };
        let arguments = self.numbers(call, function.arity(), Some(ty), span)?;
        let value = folded(Expr::new(ty, 1, ExprKind::Math(function, arguments)));
        let gives_long = name.starts_with('l') && matches!(function, MathFn::Round | MathFn::Rint);
        Ok(Some(if gives_long { convert(value, Type::I64) } else { value }))
    }

    /// The call under any casts, if it is to `malloc` or `calloc` for memory that stays in its block.
    fn allocation<'t>(&mut self, mut e: &'t syntax::Expr<'a>) -> Option<&'t Call<'a>> {
        while let Kind::Cast(_, inner) = &e.kind {
            e = inner;
        }
        let Kind::Call(call) = &e.kind else { return None };
        (matches!(call.name, "malloc" | "calloc") && self.means_library(call)).then_some(())?;
        let site = self.site(call.position);
        (!self.facts.of(site).is_raw).then_some(call)
    }

    /// The value to keep in a variable `name` of type `ty`, declared in this block.
    pub(super) fn stored_value(
        &mut self,
        e: &syntax::Expr<'a>,
        ty: &CType,
        name: &str,
    ) -> Result<Operand> {
        let Some(call) = self.allocation(e).filter(|_| ty.is_pointer() && !ty.pointee().is_void())
        else {
            let value = self.value(e)?;
            return self.converted(value, ty, e.span);
        };
        let factors =
            self.numbers(call, if call.name == "calloc" { 2 } else { 1 }, Some(Type::U64), e.span)?;
        let bytes = factors
            .into_iter()
            .fold(Expr::int(1), |product, factor| product.times(&convert(factor, Type::I64)));
        let element = ty.pointee().storage();
        let size = element.bytes() as i64;
        let count = self.quotient(&bytes, size, &mut None).unwrap_or_else(|| bytes.floor_div(size));
        let site = self.site(call.position);
        let flat =
            CType { extents: vec![Some(self.bind(site, "extent", count))], ..CType::of(element) };
        let array = self.add_array(site, name, &flat, Storage::Local, e.span)?;
        self.objects.insert(site, Object::Heap(array, self.blocks));
        Ok(Operand::Pointer(Box::new(Pointer::to_object(site, ty.pointee()))))
    }

    /// Translates the statement `p = malloc(..)`, if that is what this is.
    pub(super) fn allocation_to(
        &mut self,
        target: &syntax::Expr<'a>,
        source: &syntax::Expr<'a>,
    ) -> Result<bool> {
        let (Kind::Name(name), Some(_)) = (&target.kind, self.allocation(source)) else {
            return Ok(false);
        };
        match self.lookup(Name::Plain(name), target.span)? {
            Binding::Pointer(var) if self.is_in_this_block(&var) => {
                let ty = CType::pointer_to(var.value.pointee.clone());
                let value = as_pointer(self.stored_value(source, &ty, name)?, source.span)?;
                self.reassign_pointer(&var, *value);
                Ok(true)
            }
            _ => Ok(false),
        }
    }
}
