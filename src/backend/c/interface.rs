//! The function's own declaration, and what it shares with the rest of a program.

use super::expr::literal;
use super::support::type_name;
use super::{ArrayName, Printer};
use crate::ir::{
    ArrayId, CallArgument, External, Formal, Function, Layout, Linkage, Role, Type, Value,
};

/// The declaration of a function, for a header.
#[cfg(feature = "jit")]
pub(crate) fn prototype(function: &Function) -> crate::ir::Prototype {
    let from_ir =
        || crate::ir::Prototype { text: Printer::new(function, 0).head().1, ..Default::default() };
    function.interface.prototype.as_deref().cloned().unwrap_or_else(from_ir)
}

/// The arguments that stand between the parentheses in C.
pub(super) fn parameters(function: &Function) -> Vec<Formal> {
    function.arguments.iter().copied().filter(|formal| is_parameter(function, formal)).collect()
}

fn is_parameter(function: &Function, formal: &Formal) -> bool {
    let Formal::Array(array) = *formal else { return true };
    function.interface.pointees != Some(array)
        && function
            .declared(array)
            .is_none_or(|own| matches!(own.role, Role::Pointer | Role::ByValue))
}

/// Text as a string literal.
fn quoted(text: &str) -> String {
    let escape = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"_.$@".contains(&byte) {
            char::from(byte).into()
        } else {
            format!("\\{byte:03o}")
        }
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

impl Printer<'_> {
    /// The declarations that the signature needs, and the signature: the source's own if it can be.
    pub(super) fn head(&mut self) -> (Vec<String>, String) {
        let function = self.function;
        let formals = parameters(function);
        let name = |formal: &Formal| match *formal {
            Formal::Scalar(var) => &function.var(var).name,
            Formal::Array(array) => &function.array(array).name,
        };
        // A parameter may hide a function of the library that the body calls.
        let mut trial = self.names.clone();
        let are_free =
            formals.iter().map(name).chain([&function.name]).all(|name| trial.claim(name) == *name);
        let is_plain = !function.interface.returns_pointer
            && function.interface.declared.iter().all(|own| {
                matches!(own.1.layout, Layout::Number(_)) || matches!(own.1.role, Role::Global(_))
            });
        let Some(prototype) = function.interface.prototype.as_ref().filter(|own| {
            (are_free || !is_plain) && (formals.is_empty() || !own.text.ends_with("()"))
        }) else {
            let (name, arguments) = (self.names.claim(&function.name), self.arguments().join(", "));
            let arguments = if arguments.is_empty() { "void" } else { &arguments };
            return (
                Vec::new(),
                format!("{} {name}({arguments})", function.returns.map_or("void", type_name)),
            );
        };
        let needs = Vec::from_iter(prototype.needs.iter().map(|own| own.0.clone()));
        for text in needs.iter().chain([&prototype.text]) {
            text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .for_each(|word| self.names.reserve(word));
        }
        let written = function.written_arrays();
        self.vars.extend(formals.iter().filter_map(|formal| match formal {
            Formal::Scalar(var) => Some((*var, name(formal).clone())),
            Formal::Array(_) => None,
        }));
        for (array, declared) in &function.interface.declared {
            let own = &function.array(*array).name;
            let address = match (&declared.role, &declared.layout) {
                (Role::Global(_), _) => continue,
                (Role::Pointer, Layout::Number(_))
                    if !(declared.is_untyped || declared.is_const && written[array.index()]) =>
                {
                    self.arrays.insert(*array, ArrayName { name: own.clone(), is_flat: false });
                    continue;
                }
                (Role::Pointer, _) => own.clone(),
                (Role::ByValue, _) => format!("&{own}"),
                (Role::Result, _) => {
                    let (result, arguments) = (
                        self.names.claim("result"),
                        Vec::from_iter(formals.iter().map(|formal| name(formal).as_str())),
                    );
                    self.declarations.push(format!(
                        "__typeof__({}({})) {result};",
                        function.name,
                        arguments.join(", ")
                    ));
                    format!("&{}", self.result.insert(result))
                }
            };
            let element = function.array(*array).element;
            let ty = if declared.role == Role::Pointer {
                type_name(element).into()
            } else {
                self.aliasing(element)
            };
            let alias = self.names.claim(own);
            self.declarations.push(format!("{ty} *{alias} = ({ty} *){address};"));
            self.arrays.insert(*array, ArrayName { name: alias, is_flat: true });
        }
        (needs, prototype.text.clone())
    }

    /// A name for `ty` through which any memory may be reached.
    pub(super) fn aliasing(&mut self, ty: Type) -> String {
        self.supply(format!("any {ty}"), &format!("any_{ty}"), |name| {
            format!("typedef {} __attribute__((may_alias, aligned(1))) {name};", type_name(ty))
        })
    }

    /// Declares the array if it is a global. It gets a name of its own, as its type may differ.
    pub(super) fn global(&mut self, array: ArrayId) -> Option<ArrayName> {
        let (declared, decl) = (self.function.declared(array)?, self.function.array(array));
        let Role::Global(global) = &declared.role else { return None };
        let ty = if matches!(declared.layout, Layout::Number(_)) { decl.element } else { Type::U8 };
        let value = |bytes: &[u8]| {
            literal(Value::from_bits(
                ty,
                bytes.iter().rfold(0, |bits, byte| bits << 8 | u64::from(*byte)),
            ))
        };
        let values = Vec::from_iter(global.initial.chunks(ty.bytes()).map(value));
        let rows = Vec::from_iter(values.chunks(8).map(|row| row.join(", "))).join(",\n  ");
        let (element, label) = (type_name(ty), format!("__asm__({})", quoted(&global.symbol)));
        let (count, alignment) = ((global.bytes / ty.bytes()).max(1), global.alignment.max(16));
        let initial = if rows.is_empty() { String::new() } else { format!(" = {{\n  {rows}\n}}") };
        let name = self.supply(format!("global {}", global.symbol), &decl.name, |name| match global.linkage {
            Linkage::Private => format!("static {element} {name}[{count}] __attribute__((aligned({alignment}))){initial};"),
            Linkage::Exported => format!("{element} {name}[{count}] {label} __attribute__((weak, aligned({alignment}))){initial};"),
            Linkage::Imported | Linkage::Function => format!("extern {element} {name}[] {label};"),
        });
        let name = if ty == decl.element {
            name
        } else {
            format!("(({} *){name})", self.aliasing(decl.element))
        };
        Some(ArrayName { name, is_flat: true })
    }

    /// The name by which a C function is called with these arguments, in which pointers are numbers.
    pub(super) fn external(
        &mut self,
        external: &External,
        returns: Option<Type>,
        arguments: &[CallArgument],
    ) -> String {
        let ty = |argument: &CallArgument| match argument {
            CallArgument::Scalar(value) => type_name(value.ty()),
            CallArgument::Array(_) => "const void *",
        };
        let fixed = external.fixed.filter(|count| *count > 0);
        let mut takes = Vec::from_iter(arguments.iter().take(fixed.unwrap_or(usize::MAX)).map(ty));
        takes.extend(fixed.map(|_| "...").or(takes.is_empty().then_some("void")));
        let (returns, takes) = (returns.map_or("void", type_name), takes.join(", "));
        self.supply(
            format!("call {} {takes}", external.symbol),
            &format!("call_{}", external.symbol),
            |name| format!("{returns} {name}({takes}) __asm__({});", quoted(&external.symbol)),
        )
    }
}
