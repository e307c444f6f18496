//! Sparse linear equations.
