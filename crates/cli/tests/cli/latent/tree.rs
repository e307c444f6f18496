//! `rankwise tree`.
