//! Evolutionary trees.
