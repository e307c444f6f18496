use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Mat, MatRef, Par};
use rankwise_core::{Error, Result};

/// Eigenpairs of a symmetric matrix, largest value first.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues, in falling order.
    pub values: Vec<f64>,
    /// One orthonormal column per value. Its entry of largest magnitude is positive.
    pub vectors: Mat<f64>,
}

impl Eigen {
    /// Keeps the first `count` pairs.
    pub fn truncate(&mut self, count: usize) {
        self.values.truncate(count);
        self.vectors.truncate(self.vectors.nrows(), self.values.len());
    }

    pub(crate) fn with_fixed_signs(values: Vec<f64>, mut vectors: Mat<f64>) -> Self {
        for column in 0..values.len() {
            let vector = vectors.col_as_slice_mut(column);
            let largest =
                vector.iter().fold(0.0, |a: f64, &b| if b.abs() > a.abs() { b } else { a });
            if largest < 0.0 {
                vector.iter_mut().for_each(|entry| *entry = -*entry);
            }
        }
        Self { values, vectors }
    }
}

pub(crate) fn check_square(matrix: MatRef<'_, f64>) -> Result<()> {
    match matrix.shape() {
        (rows, columns) if rows == columns => Ok(()),
        (rows, columns) => Err(Error::Data(format!("a {rows} × {columns} matrix is not square"))),
    }
}

/// Every eigenpair of a dense symmetric matrix, of which only the lower triangle is read. It costs
/// O(n³).
pub fn symmetric_eigen(matrix: MatRef<'_, f64>) -> Result<Eigen> {
    check_square(matrix)?;
    let n = matrix.nrows();
    if !matrix.is_all_finite() {
        return Err(Error::Data("the matrix holds a value that is not finite".into()));
    }
    let scale = matrix.norm_max();
    if scale == 0.0 {
        return Ok(Eigen { values: vec![0.0; n], vectors: Mat::identity(n, n) });
    }
    // At unit scale, squares neither overflow nor vanish.
    let scaled = Mat::from_fn(n, n, |i, j| matrix[(i, j)] / scale);
    let (mut values, mut vectors) = (Diag::zeros(n), Mat::zeros(n, n));
    let scratch =
        self_adjoint_evd_scratch::<f64>(n, ComputeEigenvectors::Yes, Par::Seq, Default::default());
    self_adjoint_evd(
        scaled.as_ref(),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| Error::Numerical("the eigenvalues did not converge".into()))?;
    let falling = values.column_vector().iter().rev().map(|value| value * scale).collect();
    Ok(Eigen::with_fixed_signs(falling, vectors.reverse_cols().to_owned()))
}
