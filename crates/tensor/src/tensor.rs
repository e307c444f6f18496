use rankwise_core::Result;
use rankwise_linalg::{Mat, MatRef};

use crate::{Dense, Sparse};

/// A borrowed tensor of either kind.
#[derive(Clone, Copy, Debug)]
pub enum Tensor<'a> {
    /// Every entry is stored.
    Dense(&'a Dense<'a>),
    /// Entries that are not stored are zero.
    Sparse(&'a Sparse),
}

impl<'a> Tensor<'a> {
    /// The length of each mode.
    pub fn shape(self) -> &'a [usize] {
        match self {
            Self::Dense(dense) => dense.shape(),
            Self::Sparse(sparse) => sparse.shape(),
        }
    }

    /// See [`Dense::mttkrp`] and [`Sparse::mttkrp`].
    pub fn mttkrp(self, factors: &[Mat<f64>], mode: usize) -> Result<Mat<f64>> {
        match self {
            Self::Dense(dense) => dense.mttkrp(factors, mode),
            Self::Sparse(sparse) => sparse.mttkrp(factors, mode),
        }
    }

    /// See [`Dense::multilinear`] and [`Sparse::multilinear`].
    pub fn multilinear(self, matrices: &[MatRef<'_, f64>]) -> Result<Dense<'static>> {
        match self {
            Self::Dense(dense) => dense.multilinear(matrices),
            Self::Sparse(sparse) => sparse.multilinear(matrices),
        }
    }

    /// The sum of the squares of the entries; NaN if one is missing.
    pub fn sum_of_squares(self) -> f64 {
        match self {
            Self::Dense(dense) => dense.sum_of_squares(),
            Self::Sparse(sparse) => sparse.sum_of_squares(),
        }
    }
}

impl<'a, 'b: 'a> From<&'a Dense<'b>> for Tensor<'a> {
    fn from(dense: &'a Dense<'b>) -> Self {
        Self::Dense(dense)
    }
}

impl<'a> From<&'a Sparse> for Tensor<'a> {
    fn from(sparse: &'a Sparse) -> Self {
        Self::Sparse(sparse)
    }
}
