//! Storage buffers: their declarations, and the functions that reach packed or atomic elements.

use std::collections::BTreeMap;

use super::{Array, Module, carrier, claim};
use crate::backend::gpu::layout::{self, Layout, is_packed};
use crate::ir::Type;
use crate::ir::device::{Kernel, Program, Space};

/// The names of the functions for the elements of one array.
#[derive(Clone)]
pub(super) struct Accessors {
    pub load: String,
    pub store: String,
    /// Adds to an `f32` atomically.
    pub add: String,
}

/// Names for parameters and locals, none of which hides `variable`.
fn locals<const N: usize>(variable: &str, names: [&str; N]) -> [String; N] {
    names.map(|name| if name == variable { format!("{name}_") } else { name.into() })
}

impl Module {
    pub(super) fn declare_buffers(
        &mut self,
        program: &Program,
        layout: &Layout,
        kernels: &[Kernel],
        text: &mut String,
    ) -> BTreeMap<usize, Array> {
        let (mut arrays, mut functions) = (BTreeMap::new(), String::new());
        let bindings = layout::FIRST_POOL_BINDING..;
        for (binding, (pool, is_written)) in bindings.zip(layout.pools_of(kernels)) {
            let members = &layout.pools[pool];
            let first = &program.buffers[members[0]];
            let wanted = if members.len() == 1 { &first.name } else { "pool" };
            let variable = claim(&mut self.names, wanted);
            let is_atomic = kernels.iter().any(|kernel| {
                let mut spaces = kernel.atomic.iter().map(|array| kernel.arrays[array.index()]);
                spaces.any(|space| matches!(space, Space::Buffer { buffer, .. } if members.contains(&buffer)))
            });
            let element = match (is_packed(first.element), is_written) {
                (true, true) => "atomic<u32>".into(),
                (true, false) => "u32".into(),
                _ if is_atomic => format!("atomic<{}>", atomic_word(first.element)),
                _ => self.use_type(first.element).to_string(),
            };
            let access = if is_written { "read_write" } else { "read" };
            *text += &format!(
                "@group(0) @binding({binding}) var<storage, {access}> {variable}: array<{element}>;\n"
            );
            for &member in members {
                let (name, ty) = (&program.buffers[member].name, program.buffers[member].element);
                let accessors = (is_packed(ty) || is_atomic).then(|| {
                    let [load, store, add] = ["load", "store", "add_to"]
                        .map(|verb| claim(&mut self.names, &format!("{verb}_{name}")));
                    let names = Accessors { load, store, add };
                    functions += &match is_atomic {
                        true => atomic_accessors(&variable, ty, &names),
                        false => packed_accessors(&variable, ty, &names, is_written),
                    };
                    names
                });
                arrays.insert(member, Array { variable: variable.clone(), start: None, accessors });
            }
        }
        *text += &functions;
        arrays
    }
}

fn atomic_word(element: Type) -> Type {
    if element.is_float() { Type::U32 } else { element }
}

fn atomic_accessors(
    variable: &str,
    ty: Type,
    Accessors { load, store, add }: &Accessors,
) -> String {
    let [at, value, seen, swap] = locals(variable, ["at", "value", "seen", "swap"]);
    let (word, place) = (atomic_word(ty), format!("&{variable}[{at}]"));
    let mut text = format!(
        "\nfn {load}({at}: i32) -> {ty} {{\n    return bitcast<{ty}>(atomicLoad({place}));\n}}\n\
        \nfn {store}({at}: i32, {value}: {ty}) {{\n    atomicStore({place}, bitcast<{word}>({value}));\n}}\n"
    );
    if ty.is_float() {
        text += &format!(
            "\nfn {add}({at}: i32, {value}: f32) {{\n    var {seen} = atomicLoad({place});\n    loop {{\n        \
            let {swap} = atomicCompareExchangeWeak({place}, {seen}, bitcast<u32>(bitcast<f32>({seen}) + {value}));\n        \
            if {swap}.exchanged {{ break; }}\n        {seen} = {swap}.old_value;\n    }}\n}}\n"
        );
    }
    text
}

fn packed_accessors(variable: &str, ty: Type, names: &Accessors, is_written: bool) -> String {
    let Accessors { load, store, .. } = names;
    let [at, value, shift, bits] = locals(variable, ["at", "value", "shift", "bits"]);
    let (width, held) = (ty.bits(), carrier(ty));
    let word = format!("{variable}[u32({at}) / {}u]", 32 / width);
    let first_line = format!("let {shift} = u32({at}) % {}u * {width}u;", 32 / width);
    let loaded = if is_written { format!("atomicLoad(&{word})") } else { word.clone() };
    let element = match ty {
        Type::Bool => format!("extractBits({loaded}, {shift}, 8u) != 0u"),
        _ => format!("extractBits({held}({loaded}), {shift}, {width}u)"),
    };
    let mut text = format!(
        "\nfn {load}({at}: i32) -> {held} {{\n    {first_line}\n    return {element};\n}}\n"
    );
    if is_written {
        let mask = (1u32 << width) - 1;
        text += &format!(
            "\n// Other invocations may be writing the rest of the word.\n\
            fn {store}({at}: i32, {value}: {held}) {{\n    {first_line}\n    \
            let {bits} = (u32({value}) & {mask:#x}u) << {shift};\n    \
            atomicAnd(&{word}, ~({mask:#x}u << {shift}) | {bits});\n    \
            atomicOr(&{word}, {bits});\n}}\n"
        );
    }
    text
}
