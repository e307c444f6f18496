use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Mat, MatRef, Par};

use crate::gram;

/// The inverse of a symmetric matrix, of which only the lower triangle is read, through its Cholesky factor. It is
/// `None` unless the matrix is square and positive definite.
pub fn positive_inverse(matrix: MatRef<'_, f64>) -> Option<Mat<f64>> {
    let (n, mut lower) =
        (matrix.nrows(), (matrix.nrows() == matrix.ncols()).then(|| matrix.to_owned())?);
    let mut scratch =
        MemBuffer::new(cholesky_in_place_scratch::<f64>(n, Par::Seq, Default::default()));
    let stack = MemStack::new(&mut scratch);
    cholesky_in_place(lower.as_mut(), Default::default(), Par::Seq, stack, Default::default())
        .ok()?;
    let mut inverse = Mat::zeros(n, n);
    invert_lower_triangular(inverse.as_mut(), lower.as_ref(), Par::Seq);
    Some(gram(inverse.as_ref()))
}
