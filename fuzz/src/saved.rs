//! Saved kernels: whole ones run as before, and changed ones are refused or load without a panic.

use polylift::{ErrorKind, Kernel, Options, compile};

use crate::parsers::accepted;
use crate::{Rng, random_c, tape};

pub fn check(bytes: &[u8]) {
    let (program, damage) = bytes.split_at(bytes.len() / 2);
    let seed = tape::load(program);
    let trial = random_c::generate(seed).into_trial(seed);
    println!("{trial}");
    let options = Options::new().threads(2).max_vector_bits([512, 128][seed as usize % 2]);
    let kernel = compile(&trial.function().unwrap(), &options).unwrap();
    let saved = match kernel.save() {
        // It calls the C library.
        Err(error) if error.kind() == ErrorKind::Unsupported => return,
        saved => saved.unwrap(),
    };
    // SAFETY: the bytes are this process's own.
    let loaded = unsafe { Kernel::load(&saved) }.unwrap();
    for input in &trial.inputs {
        let [before, after] = [&kernel, &loaded].map(|own| input.run(|given| own.call(given)));
        assert_eq!(after.agrees_with(&before), Ok(()));
    }

    let random = &mut Rng::from_bytes(damage);
    for _ in 0..50 {
        let mut changed = saved[..saved.len() - 4].to_vec();
        // The end holds the signature and the report, and the middle only machine code.
        let distance = random.usize(1..=changed.len()) >> random.u8(..6);
        let at = changed.len() - distance.max(1);
        changed[at] = random.u8(..);
        // The checksum is made to fit, or nothing would get past it.
        changed.extend(crc32fast::hash(&changed).to_le_bytes());
        // SAFETY: loading runs none of the code, and the kernel is dropped at once.
        accepted(unsafe { Kernel::load(&changed) });
    }
}
