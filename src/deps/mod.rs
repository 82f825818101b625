//! The `deps` module.
