//! The point of a subspace that agrees with most entries of a row.

use rankwise_linalg::{Accum, MatMut, MatRef, multiply_serial};

use super::refit::GROSS;
use super::table::NORMAL_MEDIAN;

/// The most steps of each stage.
const STEPS: usize = 300;

/// Replaces `row`, which has NaN where it is missing, by its robust projection on the orthonormal
/// columns of `basis`. A residual within `noise` standard deviations is never a gross error.
///
/// Huber's convex loss, at the scale of the median residual, finds the neighbourhood. Least squares
/// on the entries that are not gross errors then removes the pull of those that are.
pub(super) fn project(basis: MatRef<'_, f64>, noise: f64, row: &mut [f64]) {
    let (columns, rank) = basis.shape();
    let observed = row.iter().filter(|value| !value.is_nan()).count();
    let (mut fit, mut pull, mut along) = (vec![0.0; columns], vec![0.0; columns], vec![0.0; rank]);
    let (mut sizes, mut velocity) = (Vec::with_capacity(observed), vec![0.0; columns]);
    // A fit can pass through `rank` entries of any row, so those say nothing of the spread.
    let middle = ((observed + rank) / 2).min(observed.saturating_sub(1));
    let mut least = 0.0;
    for rejecting in [false, true] {
        let mut run = 0.0;
        for _ in 0..if observed > 0 { STEPS } else { 0 } {
            let residuals = row.iter().zip(&fit).map(|(value, fit)| value - fit);
            sizes.clear();
            sizes.extend(residuals.clone().filter(|r| !r.is_nan()).map(|r| r.abs().to_bits()));
            let median = f64::from_bits(*sizes.select_nth_unstable(middle).1);
            let spread = (median / NORMAL_MEDIAN).max(noise).max(least);
            for (pull, residual) in pull.iter_mut().zip(residuals) {
                *pull = match rejecting {
                    true if residual.abs() <= GROSS * spread => residual,
                    false if !residual.is_nan() => residual.clamp(-median, median),
                    _ => 0.0,
                };
            }
            apply(basis.transpose(), &pull, &mut along);
            apply(basis, &along, &mut pull);
            let largest = |values: &[f64]| values.iter().fold(0.0, |most, x| x.abs().max(most));
            // Nesterov's momentum, dropped whenever it points uphill.
            let downhill =
                velocity.iter().zip(&pull).map(|(v, p)| v / spread * p).sum::<f64>() > 0.0;
            run = if downhill { run + 1.0 } else { 0.0 };
            let momentum = run / (run + 3.0);
            for ((fit, velocity), pull) in fit.iter_mut().zip(&mut velocity).zip(&pull) {
                *velocity = momentum * *velocity + pull;
                *fit += momentum * *velocity + pull;
            }
            least = 1e-11 * largest(&fit);
            if largest(&pull) <= (if rejecting { 1e-4 } else { 1e-3 } * spread).max(0.01 * least) {
                break;
            }
        }
    }
    row.copy_from_slice(&fit);
}

pub(super) fn apply(matrix: MatRef<'_, f64>, vector: &[f64], out: &mut [f64]) {
    let vector = MatRef::from_column_major_slice(vector, vector.len(), 1);
    let out = MatMut::from_column_major_slice_mut(out, matrix.nrows(), 1);
    multiply_serial(out, Accum::Replace, matrix, vector, 1.0);
}
