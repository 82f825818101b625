//! Types, and the prototypes and small helpers that precede the function.

use super::Printer;
use super::expr::literal;
use crate::ir::{Type, Value};

pub(super) fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "_Bool",
        Type::I8 => "signed char",
        Type::I16 => "short",
        Type::I32 => "int",
        Type::I64 => "long",
        Type::U8 => "unsigned char",
        Type::U16 => "unsigned short",
        Type::U32 => "unsigned",
        Type::U64 => "unsigned long",
        Type::F32 => "float",
        Type::F64 => "double",
    }
}

/// The type in which C's arithmetic on an integer type wraps.
pub(super) fn wrapping_type(ty: Type) -> Type {
    if ty.bytes() == 8 { Type::U64 } else { Type::U32 }
}

#[derive(Clone, Copy)]
pub(super) enum Helper {
    Min,
    Max,
    Abs,
    CountOnes,
    LeadingZeros,
    FloorDiv,
    FloorMod,
    /// From `double`, to the nearest value that the type has.
    Saturate,
    /// From the same bits in another type.
    Reinterpret(Type),
}

impl Printer<'_> {
    /// The name of a declaration, which `define` writes on first use.
    pub(super) fn supply(
        &mut self,
        key: String,
        wanted: &str,
        define: impl FnOnce(&str) -> String,
    ) -> String {
        let entry = self.support.entry(key).or_insert_with(|| {
            let name = self.names.claim(wanted);
            let definition = define(&name);
            (name, definition)
        });
        entry.0.clone()
    }

    /// Declares a function of the C library, whose name is reserved.
    pub(super) fn library(&mut self, name: &str, returns: &str, takes: &str) {
        let space = if returns.ends_with('*') { "" } else { " " };
        let prototype = format!("{returns}{space}{name}({takes});");
        self.support.insert(name.into(), (name.into(), prototype));
    }

    pub(super) fn math(&mut self, name: &str, ty: Type, arity: usize) -> String {
        let name = if ty == Type::F32 { format!("{name}f") } else { name.into() };
        self.library(&name, type_name(ty), &vec![type_name(ty); arity].join(", "));
        name
    }

    pub(super) fn callee(&mut self, index: usize, takes: impl FnOnce() -> String) -> String {
        let callee = &self.function.callees[index];
        let returns = callee.returns.map_or("void", type_name);
        self.supply(format!("callee {index}"), &callee.name, |name| {
            format!("{returns} {name}({});", takes())
        })
    }

    /// The name of a helper that gives a `ty`.
    pub(super) fn helper(&mut self, helper: Helper, ty: Type) -> String {
        let t = type_name(ty);
        let two = format!("{t} a, {t} b");
        let long = if ty.bytes() == 8 { "ll" } else { "" };
        let (stem, takes, body) = match helper {
            Helper::Min => ("min".into(), two, "return a < b ? a : b;".into()),
            Helper::Max => ("max".into(), two, "return a > b ? a : b;".into()),
            Helper::FloorDiv => ("floord".into(), two, "return a / b - (a % b < 0);".into()),
            Helper::FloorMod => ("mod".into(), two, "return a % b + (a % b < 0 ? b : 0);".into()),
            Helper::Abs => {
                // In this form nothing overflows, and gcc still finds its sums of differences.
                let least = literal(Value::from_bits(ty, ty.range().0 as u64));
                let body = format!("return a == {least} ? a : a < 0 ? -a : a;");
                ("absolute".into(), format!("{t} a"), body)
            }
            Helper::CountOnes => (
                "count_ones".into(),
                format!("{t} a"),
                format!("return __builtin_popcount{long}(a);"),
            ),
            Helper::LeadingZeros => {
                let body = format!("return a ? __builtin_clz{long}(a) : {};", ty.bits());
                ("leading_zeros".into(), format!("{t} a"), body)
            }
            Helper::Saturate => {
                let (least, greatest) = ty.range();
                let [least, greatest] =
                    [least, greatest].map(|end| literal(Value::from_bits(ty, end as u64)));
                let clamped = format!(
                    "a <= {least} ? {least} : a >= (double){greatest} ? {greatest} : ({t})a"
                );
                ("saturate".into(), "double a".into(), format!("return a != a ? 0 : {clamped};"))
            }
            Helper::Reinterpret(from) => {
                let source = type_name(from);
                let body =
                    format!("union {{ {source} from; {t} to; }} bits = {{ a }}; return bits.to;");
                (format!("bits_of_{from}"), format!("{source} a"), body)
            }
        };
        let wanted: String = if ty == Type::I64 { stem } else { format!("{stem}_{ty}") };
        self.supply(wanted.clone(), &wanted, |name| {
            format!("static inline {t} {name}({takes}) {{ {body} }}")
        })
    }

    /// A function that gives zeroed memory for a count of elements of a size, or ends the program.
    pub(super) fn allocator(&mut self) -> String {
        self.library("calloc", "void *", "size_t, size_t");
        self.library("free", "void", "void *");
        self.library("abort", "void", "void");
        self.supply("allocate".into(), "allocate", |name| {
            format!(
                "static void *{name}(size_t count, size_t size)\n{{\n  \
                 void *memory = calloc(count, size);\n  if (!memory)\n    abort();\n  return memory;\n}}"
            )
        })
    }

    pub(super) fn ample_length(&mut self) -> String {
        self.supply("ample".into(), "ample_length", |name| {
            format!("static const long {name} = 1L << {};", crate::backend::AMPLE.ilog2())
        })
    }
}
