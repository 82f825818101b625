//! What is modelled, what is assumed, and that the result is the interpreter's either way.

mod assumptions;
mod harness;
mod irregular;
mod loops;
mod shapes;
mod traps;
mod vectors;
