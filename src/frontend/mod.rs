//! The `frontend` module.
