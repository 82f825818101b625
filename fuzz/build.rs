//! The files borrowed from the main crate keep some of their items for tests.

fn main() {
    println!("cargo::rustc-cfg=test");
    println!("cargo::rerun-if-changed=build.rs");
}
