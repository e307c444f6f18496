//! commutation
