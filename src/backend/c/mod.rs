//! Prints a function without vectors as C99, for a target on which `long` has 64 bits.
//!
//! C has no way to report a trap, so accesses and divisions are not tested. The text includes no
//! header but `stddef.h`, which keeps nearly all of the user's names free. Globals, calls of C
//! functions and accesses through addresses take GNU attributes.

mod expr;
mod interface;
mod names;
mod stmt;
mod support;

pub(crate) use stmt::{gains, has_poor_lanes};

use std::collections::BTreeMap;

use super::names::Names;
use crate::ir::{ArrayId, Formal, Function, Label, Storage, VarId};
#[cfg(feature = "jit")]
pub(crate) use interface::prototype;
use support::type_name;

/// The line before a region's new loops.
pub(crate) const OPTIMISED_MARK: &str = "/* optimised */";

/// The function with its own signature, after the declarations that it needs.
pub(crate) fn print(function: &Function) -> Result<String, String> {
    let is_by_value = |own: &crate::ir::External| {
        own.result.is_some() || own.by_value.iter().any(Option::is_some)
    };
    if let Some(callee) =
        function.callees.iter().find(|callee| callee.external.as_deref().is_some_and(is_by_value))
    {
        return Err(format!(
            "C cannot be printed for the call of `{}`, which takes or gives more than numbers and pointers",
            callee.name
        ));
    }
    let mut printer = Printer::new(function, 1);
    let (needs, head) = printer.head();
    printer.block(&function.body);
    let returns_last =
        function.body.last().is_some_and(|s| matches!(s.kind, crate::ir::StmtKind::Return(_)));
    if (function.returns.is_some() || printer.result.is_some()) && !returns_last {
        printer.leave(function.returns.map(|_| crate::ir::Expr::int(0)).as_ref());
    }
    let mut text = String::new();
    if printer.support.values().any(|(_, definition)| definition.contains("size_t")) {
        text += "#include <stddef.h>\n\n";
    }
    let mut support: Vec<&String> =
        printer.support.values().map(|(_, definition)| definition).collect();
    // Prototypes come before the helpers that call them.
    support.sort_by_key(|definition| definition.starts_with("static"));
    support.splice(..0, &needs);
    support.iter().for_each(|definition| text += &format!("{definition}\n"));
    if !support.is_empty() {
        text.push('\n');
    }
    text += &format!("{head}\n{{\n");
    printer.declarations.iter().for_each(|line| text += &format!("  {line}\n"));
    Ok(text + &printer.text + "}\n")
}

/// Only the statements of a function that has no variables but arguments and counters. They may
/// use `min`, `max` and `floord`, which the reader supplies.
pub(crate) fn print_body(function: &Function) -> String {
    let mut printer = Printer::new(function, 0);
    printer.arguments();
    for callee in 0..function.callees.len() {
        printer.callee(callee, || "...".into());
    }
    printer.block(&function.body);
    printer.text
}

struct Printer<'a> {
    function: &'a Function,
    names: Names,
    vars: BTreeMap<VarId, String>,
    arrays: BTreeMap<ArrayId, ArrayName>,
    /// The name and the text of each declaration before the function.
    support: BTreeMap<String, (String, String)>,
    /// Declarations at the top of the function.
    declarations: Vec<String>,
    /// What lies around the statement being printed, outermost first.
    scopes: Vec<Scope>,
    /// The variable that holds a returned value of several numbers.
    result: Option<String>,
    n_labels: usize,
    indent: usize,
    text: String,
}

#[derive(Clone)]
struct ArrayName {
    name: String,
    /// Whether it is declared with one subscript, whatever its rank.
    is_flat: bool,
}

enum Scope {
    Block {
        label: Label,
        name: String,
        is_left: bool,
    },
    /// An array to free on the way out.
    Heap(String),
}

impl<'a> Printer<'a> {
    fn new(function: &'a Function, indent: usize) -> Self {
        Printer {
            function,
            names: names::reserved(),
            vars: BTreeMap::new(),
            arrays: BTreeMap::new(),
            support: BTreeMap::new(),
            declarations: Vec::new(),
            scopes: Vec::new(),
            result: None,
            n_labels: 0,
            indent,
            text: String::new(),
        }
    }

    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("  ", self.indent));
        self.text += line;
        self.text.push('\n');
    }

    fn arguments(&mut self) -> Vec<String> {
        let function = self.function;
        let claim = |formal: &Formal| match *formal {
            Formal::Scalar(var) => self.names.claim(&function.var(var).name),
            Formal::Array(array) => self.names.claim(&function.array(array).name),
        };
        let formals = interface::parameters(function);
        let names: Vec<String> = formals.iter().map(claim).collect();
        let mut declared = Vec::new();
        for (k, (formal, name)) in formals.iter().zip(names).enumerate() {
            declared.push(match *formal {
                Formal::Scalar(var) => {
                    self.vars.insert(var, name.clone());
                    format!("{} {name}", type_name(function.var(var).ty))
                }
                Formal::Array(array) => self.array_argument(array, name, &formals[k..]),
            });
        }
        declared
    }

    fn array_argument(&mut self, array: ArrayId, name: String, later: &[Formal]) -> String {
        let decl = self.function.array(array);
        // An extent in C is positive, and names only earlier arguments.
        let is_flat = decl.rows.iter().chain(&decl.inner).any(|extent| {
            let is_used =
                |formal: &Formal| matches!(formal, Formal::Scalar(var) if extent.uses(*var));
            later.iter().any(is_used) || extent.as_int().is_some_and(|size| size <= 0)
        });
        self.arrays.insert(array, ArrayName { name: name.clone(), is_flat });
        let is_const = self.function.declared(array).is_some_and(|own| own.is_const)
            && !self.function.written_arrays()[array.index()];
        let element =
            format!("{}{}", if is_const { "const " } else { "" }, type_name(decl.element));
        if is_flat || (decl.rows.is_none() && decl.inner.is_empty()) {
            return format!("{element} *{name}");
        }
        let rows = decl.rows.as_ref().map_or(String::new(), |rows| self.converted(rows));
        format!("{element} {name}[{rows}]{}", self.subscripts(&decl.inner))
    }

    /// A variable's name. One that is no argument and no counter is declared on first use.
    fn var(&mut self, var: VarId) -> String {
        if let Some(name) = self.vars.get(&var) {
            return name.clone();
        }
        let decl = self.function.var(var);
        let name = self.names.claim(&decl.name);
        self.declarations.push(format!("{} {name} = 0;", type_name(decl.ty)));
        self.vars.insert(var, name.clone());
        name
    }

    /// An array's name. A table is declared on first use.
    fn array(&mut self, array: ArrayId) -> ArrayName {
        if let Some(name) = self.arrays.get(&array) {
            return name.clone();
        }
        let decl = self.function.array(array);
        if let Some(name) = self.global(array) {
            return self.arrays.entry(array).or_insert(name).clone();
        }
        let name = ArrayName { name: self.names.claim(&decl.name), is_flat: true };
        if let Storage::Constant(values) = &decl.storage {
            let mut values: Vec<String> =
                values.iter().map(|&value| expr::literal(value)).collect();
            values.resize(values.len().max(1), "0".into());
            let rows: Vec<String> = values.chunks(8).map(|row| row.join(", ")).collect();
            let (element, rows) = (type_name(decl.element), rows.join(",\n    "));
            self.declarations
                .push(format!("static const {element} {}[] = {{\n    {rows}\n  }};", name.name));
        }
        self.arrays.insert(array, name.clone());
        name
    }
}
