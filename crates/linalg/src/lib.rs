#![doc = include_str!("../README.md")]

mod dense;
mod eigen;
mod lanczos;
mod matrix;
mod nnls;
mod operator;
mod scale;
pub mod simd;

pub use dense::{gram, product};
pub use eigen::{Eigen, symmetric_eigen};
pub use faer::{Mat, MatMut, MatRef, mat};
pub use lanczos::Lanczos;
pub use matrix::Matrix;
pub use nnls::nonnegative_least_squares;
pub use operator::SymmetricOperator;
pub use scale::unit_scale;
