//! `rankwise communities`.
