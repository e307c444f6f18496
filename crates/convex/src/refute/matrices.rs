//! Symmetric matrices, row after row, in arithmetic that gives the same bits on every machine.

use crate::Interval;
use crate::jacobi::diagonalise;

/// The least eigenvalue and its eigenvector.
pub(super) fn least_eigenpair(matrix: Vec<f64>) -> (f64, Vec<f64>) {
    let (values, vectors) = diagonalise(matrix);
    let n = values.len();
    let least = (0..n).min_by(|&i, &j| values[i].total_cmp(&values[j])).unwrap_or(0);
    (values[least], vectors[least * n..][..n].to_vec())
}

/// Whether every symmetric matrix within these intervals is positive definite.
pub(super) fn is_definite(mut matrix: Vec<Interval>) -> bool {
    let n = matrix.len().isqrt();
    (0..n).all(|k| {
        let pivot = matrix[k * n + k];
        for i in k + 1..n {
            let multiplier = matrix[i * n + k] / pivot;
            for j in k + 1..=i {
                matrix[i * n + j] = matrix[i * n + j] - multiplier * matrix[j * n + k];
            }
        }
        pivot.low > 0.0 && !pivot.is_empty()
    })
}
