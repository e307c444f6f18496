//! The commands that factorise a matrix.

mod answer;
mod commands;
mod fit;
mod pairs;
mod saved;

pub use commands::{Complete, Nmf, Pca, RobustPca, Svd, Unmix};
pub use fit::Picture;
pub use saved::{Request, Saved, load};
