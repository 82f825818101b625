//! The `scop` module.
