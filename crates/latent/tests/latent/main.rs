//! Planted models and closed forms are met by every method.

mod communities;
mod hmm;
mod ica;
mod mixture;
mod multiview;
mod tree;
