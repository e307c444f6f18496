#![doc = include_str!("../README.md")]

mod discretize;
mod exponential;
mod frequency;
mod simulate;
mod sparse;
mod system;

pub use discretize::Discretization;
pub use frequency::FrequencyResponse;
pub use sparse::*;
pub use system::{StateSpace, Time};
