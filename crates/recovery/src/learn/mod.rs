//! Learning the atoms of which given signals are sparse sums.

mod alternating;
mod atoms;
mod coded;
mod coding;
mod estimator;
mod model;
mod online;
mod renewal;
mod statistics;

pub use coding::Coding;
pub use estimator::{DictionaryLearning, Learner};
pub use model::DictionaryModel;
