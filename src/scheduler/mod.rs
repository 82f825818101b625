//! The `scheduler` module.
