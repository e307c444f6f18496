#![doc = include_str!("../README.md")]

mod dense;
mod eigen;
mod gershgorin;
mod kronecker;
mod krylov;
mod lanczos;
mod matrix;
mod nnls;
mod norm;
mod operator;
mod rank;
mod scale;
mod signs;
pub mod simd;
mod sparse;
mod subspace;
mod svd;
mod truncated;
mod whitening;

pub use dense::{Real, gram, multiply, multiply_serial, product};
pub use eigen::{Eigen, symmetric_eigen};
pub use faer::{Accum, Mat, MatMut, MatRef, mat};
pub use gershgorin::{Disc, gershgorin_discs};
pub use kronecker::{khatri_rao, kronecker};
pub use lanczos::Lanczos;
pub use matrix::Matrix;
pub use nnls::nonnegative_least_squares;
pub use norm::Norm;
pub use operator::{Operator, SymmetricOperator};
pub use rank::{condition_number, numerical_rank, pseudo_inverse, significant_count};
pub use scale::{scale_columns, unit_scale};
pub use sparse::SparseOperator;
pub use subspace::{orthonormal_basis, principal_angles};
pub use svd::{Svd, singular_values, svd};
pub use truncated::TruncatedSvd;
pub use whitening::Whitening;
