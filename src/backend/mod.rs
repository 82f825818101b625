//! The `backend` module.

pub(crate) mod c;
