#![doc = include_str!("../README.md")]

pub mod communities;
mod elementary;
mod gaussian;
pub mod hmm;
pub mod ica;
mod kmeans;
pub mod mixture;
pub mod multiview;
mod tile;
pub mod tree;
