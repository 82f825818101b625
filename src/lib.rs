//! A polyhedral loop optimiser.
