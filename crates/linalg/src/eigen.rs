use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Mat, MatRef, Par};
use rankwise_core::{Error, Result};

use crate::scale::{scaled, unit_scale_of};
use crate::signs::fix_signs;

/// Eigenpairs of a symmetric matrix, largest value first.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues, in falling order.
    pub values: Vec<f64>,
    /// One orthonormal column per value. Its entry of largest magnitude is positive; of tied entries,
    /// the first.
    pub vectors: Mat<f64>,
}

impl Eigen {
    /// Keeps the first `count` pairs.
    pub fn truncate(&mut self, count: usize) {
        self.values.truncate(count);
        self.vectors.truncate(self.vectors.nrows(), self.values.len());
    }

    pub(crate) fn with_fixed_signs(values: Vec<f64>, mut vectors: Mat<f64>) -> Self {
        fix_signs(vectors.as_mut(), None);
        Self { values, vectors }
    }
}

pub(crate) fn check_square(shape: (usize, usize)) -> Result<()> {
    match shape {
        (rows, columns) if rows == columns => Ok(()),
        (rows, columns) => Err(Error::Data(format!("a {rows} × {columns} matrix is not square"))),
    }
}

/// Every eigenpair of a dense symmetric matrix, of which only the lower triangle is read. It costs
/// O(n³).
pub fn symmetric_eigen(matrix: MatRef<'_, f64>) -> Result<Eigen> {
    check_square(matrix.shape())?;
    let n = matrix.nrows();
    let Some(scale) = unit_scale_of(matrix)? else {
        return Ok(Eigen { values: vec![0.0; n], vectors: Mat::identity(n, n) });
    };
    let (mut values, mut vectors) = (Diag::zeros(n), Mat::zeros(n, n));
    let scratch =
        self_adjoint_evd_scratch::<f64>(n, ComputeEigenvectors::Yes, Par::Seq, Default::default());
    self_adjoint_evd(
        scaled(matrix, scale).as_ref(),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| Error::Numerical("the eigenvalues did not converge".into()))?;
    let falling = values.column_vector().iter().rev().map(|value| value / scale).collect();
    Ok(Eigen::with_fixed_signs(falling, vectors.reverse_cols().to_owned()))
}
