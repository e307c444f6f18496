use faer::Mat;
use rankwise_core::{Error, Result};

use crate::{Eigen, scale_columns, significant_count};

/// A change of coordinates that turns a positive semidefinite matrix M, such as a covariance, into the
/// identity on the span of its k largest eigenvectors.
#[derive(Clone, Debug)]
pub struct Whitening {
    /// W, of shape d × k, with WᵀMW = I. A row x becomes x W.
    pub forward: Mat<f64>,
    /// B, of shape d × k, with BᵀW = I. A whitened row y goes back as y Bᵀ.
    pub backward: Mat<f64>,
}

impl Whitening {
    /// The whitening for some eigenpairs of M, from [`symmetric_eigen`](crate::symmetric_eigen) or
    /// [`Lanczos`](crate::Lanczos). It fails unless every value is positive and clear of rounding.
    pub fn new(Eigen { values, vectors }: Eigen) -> Result<Self> {
        let (wanted, usable) = (values.len(), significant_count(&values, vectors.shape()));
        if usable < wanted {
            return Err(Error::Data(format!(
                "whitening needs {wanted} positive eigenvalues, but the matrix has {usable}"
            )));
        }
        let (mut forward, mut backward) = (vectors.clone(), vectors);
        scale_columns(&mut forward, values.iter().map(|value| value.sqrt().recip()));
        scale_columns(&mut backward, values.iter().map(|value| value.sqrt()));
        Ok(Self { forward, backward })
    }
}
