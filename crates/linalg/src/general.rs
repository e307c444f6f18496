use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::ComputeEigenvectors::{No, Yes};
use faer::linalg::evd::{evd_real, evd_scratch};
use faer::{Mat, MatRef, Par};
use rankwise_core::{Error, Result};

use crate::eigen::check_square;
use crate::scale::{scaled, unit_scale_of};

/// The eigenpairs of a real matrix, in real numbers and in no particular order.
#[derive(Clone, Debug)]
pub struct GeneralEigen {
    /// The real and imaginary part of each value. The two of a complex pair are neighbours.
    pub values: Vec<[f64; 2]>,
    /// A right eigenvector for each real value. A complex pair has the real and then the imaginary part of the
    /// vector of its first value.
    pub vectors: Mat<f64>,
}

/// Every eigenpair of a dense square matrix, which need not be symmetric. It costs O(n³).
pub fn general_eigen(matrix: MatRef<'_, f64>) -> Result<GeneralEigen> {
    check_square(matrix.shape())?;
    let n = matrix.nrows();
    let Some(scale) = unit_scale_of(matrix)? else {
        return Ok(GeneralEigen { values: vec![[0.0; 2]; n], vectors: Mat::identity(n, n) });
    };
    let (mut real, mut imaginary, mut vectors) = (Diag::zeros(n), Diag::zeros(n), Mat::zeros(n, n));
    let scratch = evd_scratch::<f64>(n, No, Yes, Par::Seq, Default::default());
    evd_real(
        scaled(matrix, scale).as_ref(),
        real.as_mut(),
        imaginary.as_mut(),
        None,
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| Error::Numerical("the eigenvalues did not converge".into()))?;
    Ok(GeneralEigen {
        values: (0..n).map(|i| [real[i] / scale, imaginary[i] / scale]).collect(),
        vectors,
    })
}
