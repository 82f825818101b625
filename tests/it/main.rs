//! Tests through the public API and the command line.
mod builder;
mod c_subset;
mod calling;
