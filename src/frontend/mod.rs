//! Front ends: each turns a source language into loop IR.

pub mod c;
