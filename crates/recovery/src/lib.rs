#![doc = include_str!("../README.md")]

mod dictionary;
mod greedy;
mod guarantees;
mod prony;

pub use dictionary::{Dictionary, Transform};
pub use greedy::{HardThresholding, MatchingPursuit, Omp};
pub use guarantees::{Certificate, Coherence, Spark, Uncertainty};
pub use prony::{Prony, Spikes};
