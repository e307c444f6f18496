#![doc = include_str!("../README.md")]

pub mod communities;
pub mod elementary;
pub mod gaussian;
pub mod hmm;
pub mod ica;
pub mod kmeans;
pub mod mixture;
pub mod multiview;
pub mod tile;
pub mod tree;
