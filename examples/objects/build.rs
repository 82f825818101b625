//! Compiles `blur.c` into the crate.

use polylift::{Cpu, Object, Options, frontend::c};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut object = Object::new(Cpu::Native, &Options::new())?;
    object.add_file(&mut c::File::read("blur.c")?, &[])?;
    let path = format!("{}/blur.o", std::env::var("OUT_DIR")?);
    std::fs::write(&path, object.finish()?)?;
    for argument in [&path, "-lgomp", "-lm", "-lc"] {
        println!("cargo::rustc-link-arg={argument}");
    }
    println!("cargo::rerun-if-changed=blur.c");
    Ok(())
}
