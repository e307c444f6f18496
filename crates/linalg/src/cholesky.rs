use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Mat, MatMut, MatRef, Par};

use crate::{Staircase, gram};

/// A matrix of this size is not worth sharing among threads.
const SERIAL_SIZE: usize = 192;

/// The inverse of a symmetric matrix, of which only the lower triangle is read, through its Cholesky factor. It is
/// `None` unless the matrix is square and positive definite.
pub fn positive_inverse(matrix: MatRef<'_, f64>) -> Option<Mat<f64>> {
    Some(gram(inverse_cholesky_factor(matrix.to_owned())?.as_ref()))
}

/// The lower triangular L⁻¹ of a matrix LLᵀ, under the terms of [`positive_inverse`].
pub fn inverse_cholesky_factor(mut matrix: Mat<f64>) -> Option<Mat<f64>> {
    (matrix.nrows() == matrix.ncols()).then(|| invert_factor(matrix.as_mut()))??;
    Some(matrix)
}

fn invert_factor(mut matrix: MatMut<'_, f64>) -> Option<()> {
    let n = matrix.nrows();
    if n <= SERIAL_SIZE {
        let mut lower = matrix.to_owned();
        let mut scratch =
            MemBuffer::new(cholesky_in_place_scratch::<f64>(n, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut scratch);
        cholesky_in_place(lower.as_mut(), Default::default(), Par::Seq, stack, Default::default())
            .ok()?;
        matrix.fill(0.0);
        invert_lower_triangular(matrix, lower.as_ref(), Par::Seq);
        return Some(());
    }
    let half = (n / 2).next_multiple_of(48);
    let (mut first, mut above, mut corner, mut second) = matrix.split_at_mut(half, half);
    above.fill(0.0);
    invert_factor(first.as_mut())?;
    let shared = Staircase::new(first.as_ref()).product(corner.as_ref().transpose());
    second -= gram(shared.as_ref());
    invert_factor(second.as_mut())?;
    let through = Staircase::new(first.as_ref().transpose()).product(shared.as_ref());
    corner.fill(0.0);
    corner -= Staircase::new(second.as_ref()).product(through.transpose());
    Some(())
}
