//! The `optimize` module.
