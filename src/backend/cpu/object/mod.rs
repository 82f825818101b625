//! Functions in an ELF object, for C to call.
//!
//! The units are those of the JIT. Around them, `entry` takes C's arguments and makes the frame,
//! `thunk` calls C's functions, and `runtime.c` stands in for `crate::runtime`.

mod abi;
mod entry;
mod glue;
mod leaves;
mod processor;
mod thunk;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_module::{
    DataDescription, DataId, FuncId, FuncOrDataId, Linkage as Visibility, Module,
};
use cranelift_object::{ObjectBuilder, ObjectModule};
use rustc_hash::FxHashSet;

use super::code::Image;
use super::ssa::{Routine, frame};
use super::table::{self, Outside, Word};
use super::{Error, Status, define::define};
use crate::frontend::c;
use crate::ir::{Formal, Function, Global, Linkage, Machine, Role, Type};
use processor::Needs;

/// The start of the names in `runtime.c`, which are local to each object.
const OWN: &str = "polylift_";

pub(crate) struct ObjectFile {
    module: ObjectModule,
    machine: Machine,
    /// For the units that Cranelift compiles. The module's own may not assume any extension.
    isa: OwnedTargetIsa,
    /// With the word that says whether the processor has been seen to have them.
    needs: Option<(Needs, DataId)>,
    defined: FxHashSet<String>,
}

impl ObjectFile {
    pub fn new(machine: Machine, is_arm: bool) -> Result<ObjectFile, Error> {
        let needs = Needs::of(&machine, is_arm);
        let builder = ObjectBuilder::new(
            Needs::default().isa(is_arm)?,
            "polylift",
            cranelift_module::default_libcall_names(),
        )?;
        let (mut module, isa) = (ObjectModule::new(builder), needs.isa(is_arm)?);
        let mut has_passed = None;
        if !needs.is_empty() {
            let (id, mut data) =
                (module.declare_anonymous_data(true, false)?, DataDescription::new());
            data.define_zeroinit(8);
            data.set_align(8);
            module.define_data(*has_passed.insert(id), &data)?;
        }
        Ok(ObjectFile {
            module,
            machine,
            isa,
            needs: has_passed.map(|id| (needs, id)),
            defined: FxHashSet::default(),
        })
    }

    /// Adds a function that is lowered for this object's machine.
    pub fn add(&mut self, function: &Function, is_checked: bool) -> Result<(), Error> {
        let image = Image::new(function, &self.machine, is_checked, || Ok(&*self.isa))?;
        if let Some(closure) = function.callees.iter().find(|callee| callee.external.is_none()) {
            return Err(Error::Unlinkable(format!("a call of the closure `{}`", closure.name)));
        }
        if function.name.is_empty()
            || function.name.starts_with(OWN)
            || function.name.contains('\0')
            || self.defined.contains(&function.name)
        {
            return Err(Error::Unlinkable(format!(
                "a function `{}`, as that name is taken or is no name",
                function.name
            )));
        }
        globals(function).try_for_each(|global| self.add_global(global))?;
        let is_inline = function.interface.prototype.as_ref().is_some_and(|own| own.is_inline);
        let id = declare(
            &mut self.module,
            &function.name,
            if is_inline { Visibility::Preemptible } else { Visibility::Export },
        )?;
        self.defined.insert(function.name.clone());
        define_function(&mut self.module, id, function, &image, self.needs.as_ref())
    }

    /// Defines a variable, unless it is another file's or has been defined.
    pub fn add_global(&mut self, global: &Global) -> Result<(), Error> {
        let visibility = match global.linkage {
            // The program may hold the rest of the same file, with a definition of its own.
            Linkage::Exported => Visibility::Preemptible,
            Linkage::Private => Visibility::Local,
            Linkage::Imported | Linkage::Function => return Ok(()),
        };
        if !self.defined.insert(global.symbol.clone()) {
            return Ok(());
        }
        define_global(&mut self.module, global, visibility)
    }

    pub fn finish(self) -> Result<Vec<u8>, Error> {
        self.module.finish().emit().map_err(|error| Error::Unlinkable(error.to_string()))
    }
}

fn globals(function: &Function) -> impl Iterator<Item = &Global> {
    function.interface.declared.iter().filter_map(|own| match &own.1.role {
        Role::Global(global) => Some(&**global),
        _ => None,
    })
}

fn define_global(
    module: &mut impl Module,
    global: &Global,
    visibility: Visibility,
) -> Result<(), Error> {
    let id = module.declare_data(&global.symbol, visibility, !global.is_const, false)?;
    let (mut data, mut bytes) = (DataDescription::new(), global.initial.clone());
    if bytes.is_empty() {
        data.define_zeroinit(global.bytes.max(1));
    } else {
        bytes.resize(global.bytes, 0);
        data.define(bytes.into());
    }
    data.set_align(if global.bytes >= 64 {
        global.alignment.max(64)
    } else {
        global.alignment.max(16)
    });
    Ok(module.define_data(id, &data)?)
}

/// Whether a module's code will run in another process.
///
/// `Module` does not say, and may be a wrapper. But the names in an object file are C strings, so
/// Cranelift's writer refuses this one, while a JIT looks only for the imports that are used.
pub(crate) fn is_object(module: &mut impl Module) -> bool {
    module.declare_data("polylift\0", Visibility::Import, false, false).is_err()
}

/// A symbol has no type, so each call brings its own signature.
fn declare(module: &mut impl Module, name: &str, visibility: Visibility) -> Result<FuncId, Error> {
    let signature = match module.get_name(name) {
        Some(FuncOrDataId::Func(id)) => {
            module.declarations().get_function_decl(id).signature.clone()
        }
        _ => module.make_signature(),
    };
    Ok(module.declare_function(name, visibility, &signature)?)
}

/// A function of the runtime, or else of the program or its libraries.
fn symbol(module: &mut impl Module, name: &str) -> Result<FuncId, Error> {
    match name.strip_prefix(OWN) {
        Some(own) if include_str!("runtime.c").contains(&format!(" {name}(")) => {
            runtime_function(module, own)
        }
        _ => declare(module, name, Visibility::Import),
    }
}

pub(super) fn routine(module: &mut impl Module, routine: Routine) -> Result<FuncId, Error> {
    match routine {
        Routine::Obtain => runtime_function(module, "obtain"),
        Routine::Reserve => runtime_function(module, "reserve"),
        Routine::Launch => runtime_function(module, "launch"),
        Routine::Fill => runtime_function(module, "fill"),
        Routine::SpeculationBarrier => runtime_function(module, "barrier"),
        Routine::Copy => symbol(module, "memmove"),
        Routine::Math(function, Type::F32) => symbol(module, &format!("{}f", function.name())),
        Routine::Math(function, _) => symbol(module, function.name()),
        Routine::CallHost | Routine::BytesAfter => {
            Err(Error::Unsupported("a call into this process"))
        }
    }
}

/// Defines a function of the runtime at its first use.
pub(super) fn runtime_function(module: &mut impl Module, name: &str) -> Result<FuncId, Error> {
    let whole = format!("{OWN}{name}");
    if let Some(FuncOrDataId::Func(id)) = module.get_name(&whole) {
        return Ok(id);
    }
    let id = declare(module, &whole, Visibility::Local)?;
    if leaves::define(module, id, name)? {
        return Ok(id);
    }
    let constants = [
        ("ARGUMENTS", frame::ARGUMENTS),
        ("IMPORTS", frame::IMPORTS),
        ("WORKSPACE", frame::WORKSPACE),
        ("RESULT", frame::RESULT),
        ("CLOCK", frame::CLOCK),
        ("EVENTS", frame::EVENTS),
        ("DECLINED", Status::Declined as usize),
        ("DONE", Status::Done as usize),
        ("FAILED", Status::Failed as usize),
        ("WORTH_THREADS", Machine::WORTH_THREADS as usize),
        ("WORK_FOR_A_CHUNK", Machine::WORK_FOR_A_CHUNK as usize),
    ];
    let definitions: String =
        constants.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    let function = c::parse(&(definitions + include_str!("runtime.c")), Some(&whole))
        .expect("the runtime is C")
        .linked();
    for global in globals(&function) {
        if global.linkage == Linkage::Private && module.get_name(&global.symbol).is_none() {
            define_global(module, global, Visibility::Local)?;
        }
    }
    let is_arm = glue::is_arm(module);
    let machine = Machine { has_fma: false, has_rounding: false, ..Machine::with_vectors(0) };
    let image = Image::new(&function, &machine, false, || Needs::default().isa(is_arm))?;
    define_function(module, id, &function, &image, None).map(|()| id)
}

fn define_function(
    module: &mut impl Module,
    id: FuncId,
    function: &Function,
    image: &Image,
    needs: Option<&(Needs, DataId)>,
) -> Result<(), Error> {
    let units = define(module, &image.objects)?;
    let mut words = table::imports(&image.imports, &units, |outside| {
        Ok(Word::Function(match outside {
            Outside::Routine(own) => routine(module, own)?,
            Outside::Site(site) => thunk::define(module, site)?,
        }))
    })?;
    let first_global = words.len();
    for formal in &function.arguments {
        let Formal::Array(array) = *formal else { continue };
        let Some(Role::Global(global)) = function.declared(array).map(|declared| &declared.role)
        else {
            continue;
        };
        words.push(match global.linkage {
            Linkage::Function => Word::Function(symbol(module, &global.symbol)?),
            _ => {
                Word::Data(module.declare_data(&global.symbol, Visibility::Import, false, false)?)
            }
        });
    }
    let say = |problem: &dyn std::fmt::Display| format!("{}: {problem}\n\0", function.name);
    let (first_fault, messages) =
        (words.len(), Vec::from_iter(image.faults.iter().map(|fault| say(fault))));
    words.extend(messages.iter().map(|message| Word::Bytes(message.as_bytes())));
    let (check, lack) = (needs.map(|_| words.len()), needs.map(|(needs, _)| say(&needs.lack())));
    if let Some(((needs, has_passed), lack)) = needs.zip(lack.as_ref()) {
        words.extend([
            Word::Bytes(bytemuck::cast_slice(&needs.bits)),
            Word::Bytes(lack.as_bytes()),
            Word::Data(*has_passed),
        ]);
    }
    let table =
        entry::Table { data: table::define(module, &words)?, first_global, first_fault, check };
    entry::define(module, id, (function, image), units[0], table)
}
