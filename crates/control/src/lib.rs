#![doc = include_str!("../README.md")]

mod sparse;

pub use sparse::*;
