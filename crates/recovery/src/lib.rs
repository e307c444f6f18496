#![doc = include_str!("../README.md")]

mod dictionary;
mod greedy;

pub use dictionary::{Dictionary, Transform};
pub use greedy::{HardThresholding, MatchingPursuit, Omp};
