//! `rankwise ica`.
