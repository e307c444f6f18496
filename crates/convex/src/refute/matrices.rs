//! Symmetric matrices, row after row, in arithmetic that gives the same bits on every machine.

use crate::Interval;

/// Jacobi's method converges quadratically, and needs about half as many.
const SWEEPS: usize = 16;

/// The least eigenvalue and its eigenvector, by Jacobi's rotations.
pub(super) fn least_eigenpair(mut matrix: Vec<f64>) -> (f64, Vec<f64>) {
    let n = matrix.len().isqrt();
    let mut vectors = Vec::from_iter((0..n * n).map(|at| f64::from(at / n == at % n)));
    let negligible = f64::EPSILON * super::largest(&matrix);
    for _ in 0..SWEEPS {
        let mut is_diagonal = true;
        for (p, q) in (0..n).flat_map(|q| (0..q).map(move |p| (p, q))) {
            if matrix[p * n + q].abs() <= negligible {
                continue;
            }
            is_diagonal = false;
            let ratio = (matrix[q * n + q] - matrix[p * n + p]) / (2.0 * matrix[p * n + q]);
            let tangent = ratio.signum() / (ratio.abs() + (1.0 + ratio * ratio).sqrt());
            let cosine = (1.0 + tangent * tangent).sqrt().recip();
            let rotate = |all: &mut [f64], i: usize, j: usize| {
                (all[i], all[j]) =
                    (cosine * (all[i] - tangent * all[j]), cosine * (all[j] + tangent * all[i]));
            };
            (0..n).for_each(|k| rotate(&mut matrix, p * n + k, q * n + k));
            (0..n).for_each(|k| rotate(&mut matrix, k * n + p, k * n + q));
            (0..n).for_each(|k| rotate(&mut vectors, p * n + k, q * n + k));
        }
        if is_diagonal {
            break;
        }
    }
    let value = |i: usize| matrix[i * n + i];
    let least = (0..n).min_by(|&i, &j| value(i).total_cmp(&value(j))).unwrap_or(0);
    (value(least), vectors[least * n..][..n].to_vec())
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
