//! Arithmetic in twice the precision of `f64`.
