//! conjugate
