//! Copies the runtime's `team.rs`, with loom's primitives in place of the library's.

use std::{env, fs};

const SOURCE: &str = "../../src/runtime/team.rs";

const CHANGES: [(&str, &str); 12] = [
    ("//!", "//"),
    ("std::cell::UnsafeCell", "loom::cell::UnsafeCell"),
    (
        "unsafe { *self.job.0.get() = Some(job) }",
        "self.job.0.with_mut(|own| unsafe { *own = Some(job) })",
    ),
    ("unsafe { *self.job.0.get() }", "self.job.0.with(|own| unsafe { *own })"),
    // `LATEST` must be a constant, and only says how long a helper waits.
    (
        "std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize}",
        "{loom::sync::atomic::{AtomicBool, AtomicU64}, std::sync::atomic::AtomicUsize}",
    ),
    ("std::sync::atomic::fence", "loom::sync::atomic::fence"),
    ("std::thread::yield_now", "loom::thread::yield_now"),
    ("std::hint::spin_loop();", ""),
    ("SPINS: u32 = 512", "SPINS: u32 = 1"),
    ("std::time::{Duration, Instant}", "{super::Instant, std::time::Duration}"),
    ("super::float_mode::Mode", "super::Mode"),
    ("crate::ir::Machine", "super::Machine"),
];

fn main() {
    let mut text = fs::read_to_string(SOURCE).unwrap();
    for (old, new) in CHANGES {
        assert!(text.contains(old), "{SOURCE} no longer has `{old}`");
        text = text.replace(old, new);
    }
    fs::write(format!("{}/team.rs", env::var("OUT_DIR").unwrap()), text).unwrap();
    println!("cargo::rerun-if-changed={SOURCE}");
}
