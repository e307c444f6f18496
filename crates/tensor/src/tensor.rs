use rankwise_core::Result;
use rankwise_linalg::{Mat, MatRef};

use crate::Dense;

/// A borrowed tensor of either kind.
#[derive(Clone, Copy, Debug)]
pub enum Tensor<'a> {
    /// Every entry is stored.
    Dense(&'a Dense<'a>),
}

impl<'a> Tensor<'a> {
    /// The length of each mode.
    pub fn shape(self) -> &'a [usize] {
        match self {
            Self::Dense(dense) => dense.shape(),
        }
    }

    /// As [`Dense::mttkrp`].
    pub fn mttkrp(self, factors: &[Mat<f64>], mode: usize) -> Result<Mat<f64>> {
        match self {
            Self::Dense(dense) => dense.mttkrp(factors, mode),
        }
    }

    /// As [`Dense::multilinear`].
    pub fn multilinear(self, matrices: &[MatRef<'_, f64>]) -> Result<Dense<'static>> {
        match self {
            Self::Dense(dense) => dense.multilinear(matrices),
        }
    }
}

impl<'a, 'b: 'a> From<&'a Dense<'b>> for Tensor<'a> {
    fn from(dense: &'a Dense<'b>) -> Self {
        Self::Dense(dense)
    }
}
