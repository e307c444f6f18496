//! `rankwise mixture`.
