//! Robust PCA: a matrix as a low-rank part plus gross errors in a few entries.

mod balance;
mod estimator;
mod model;
mod projection;
mod pursuit;
mod refit;
mod split;
mod subspace;
mod table;

pub use estimator::RobustPca;
pub use model::RobustPcaModel;
