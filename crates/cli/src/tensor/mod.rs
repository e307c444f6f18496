//! The commands that decompose a tensor.

mod commands;
mod data;
mod fit;
mod model;

pub use commands::{Cp, Tucker};
pub use model::Decomposition;
