//! A host that compiles ahead of time: `ahead-of-time IN.clif NAME OUT.o`.

use polylift::embed::cranelift::codegen::Context;
use polylift::embed::cranelift::codegen::settings::{self, Configurable};
use polylift::embed::cranelift::module::{self, Linkage, Module};
use polylift::embed::cranelift::native;
use polylift::embed::cranelift::object::{ObjectBuilder, ObjectModule};
use polylift::{Options, embed};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, source, name, output] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a .clif file, a name for its function, and the object to write".into());
    };
    let mut flags = settings::builder();
    flags.enable("is_pic")?;
    let isa = native::builder()?.finish(settings::Flags::new(flags))?;
    let mut module =
        ObjectModule::new(ObjectBuilder::new(isa, "host", module::default_libcall_names())?);

    let mut function = embed::parse(&std::fs::read_to_string(source)?)?.remove(0);
    let report = embed::optimize(&mut module, &mut function, &Options::new())?;
    report.remarks().iter().for_each(|remark| println!("{}", remark.message()));

    let id = module.declare_function(name, Linkage::Export, &function.signature)?;
    module.define_function(id, &mut Context::for_function(function))?;
    Ok(std::fs::write(output, module.finish().emit()?)?)
}
