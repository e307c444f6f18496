//! `rankwise hmm`.
