#![doc = include_str!("../README.md")]

pub mod communities;
pub mod hmm;
pub mod ica;
pub mod mixture;
pub mod multiview;
pub mod tree;
