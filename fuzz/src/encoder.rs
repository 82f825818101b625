//! The x86 encoder against iced-x86's decoder.

#[path = "../../src/backend/cpu/x86/encode.rs"]
pub mod encode;
#[path = "../../src/backend/cpu/x86/forms.rs"]
pub mod forms;
#[path = "../../src/backend/cpu/x86/instruction.rs"]
pub mod instruction;
#[path = "../../src/backend/cpu/x86/tests.rs"]
mod oracle;

use crate::Rng;

pub fn check(bytes: &[u8]) {
    let mut random = Rng::from_bytes(bytes);
    let (name, form) = random.choice(oracle::forms()).unwrap();
    oracle::check_form(&mut random, name, form);
}
