//! Random Cranelift functions, lifted against plain.

#[path = "../../tests/it/embed/host.rs"]
pub mod host;
#[path = "../../tests/it/embed/random.rs"]
mod random;
#[path = "../../tests/it/embed/twins.rs"]
#[allow(clippy::new_without_default, reason = "public only here")]
pub mod twins;

pub fn check(bytes: &[u8]) {
    random::check_function(crate::tape::load(bytes));
}
