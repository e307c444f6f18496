//! The built-in atoms, under CVXPY's names and with its conventions.

mod cones;
mod definite;
mod derived;
mod elementary;
mod entrywise;
mod extremes;
mod losses;
mod matrix;
mod means;
mod norms;
mod power;
mod quadratic;
mod reduction;
mod registry;
mod roots;
mod sets;
mod sorted;
mod special;
mod term;
mod trigonometric;

pub use derived::*;
pub use elementary::*;
pub use extremes::*;
pub use losses::*;
pub use means::*;
pub use norms::*;
pub use power::*;
pub use quadratic::*;
pub use registry::{named, names};
pub use sorted::*;
pub use special::*;
pub use trigonometric::*;
