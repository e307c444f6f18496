//! The commands that factorise a matrix.

mod answer;
mod commands;
mod fit;
mod pairs;
mod saved;

pub use answer::{Answer, Model, write as write_answer};
pub use commands::{Complete, Nmf, Pca, RobustPca, Svd, Unmix};
pub use fit::{Job, Picture};
pub use saved::{Foreign, Request, Saved, load};
