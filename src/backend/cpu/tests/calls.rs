//! Threads, scratch memory and the other things that a call involves.
