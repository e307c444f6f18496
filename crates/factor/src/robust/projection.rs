//! The point of a subspace that agrees with most entries of a row.

use rankwise_linalg::{Accum, Mat, MatMut, MatRef, multiply_serial};

use super::refit::GROSS;
use super::table::{NORMAL_MEDIAN, weighted};

/// The most steps of each stage.
const STEPS: usize = 300;

/// The orthonormal `directions`, each shortened so that its squared length is the share of its
/// variance that is not noise. `values` are their singular values, and noise alone would give `floor`.
pub(super) fn shrunk(directions: MatRef<'_, f64>, values: &[f64], floor: f64) -> Mat<f64> {
    let length =
        |value: &f64| if *value > floor { (1.0 - (floor / value).powi(2)).sqrt() } else { 0.0 };
    weighted(directions, &Vec::from_iter(values.iter().map(length)))
}

pub(super) struct Projector<'a> {
    basis: MatRef<'a, f64>,
    noise: f64,
    /// For each column, the share of an error in it that would show in its residual, in amplitude.
    shows: Vec<f64>,
}

impl<'a> Projector<'a> {
    /// For a [`shrunk`] basis, and noise of this standard deviation.
    pub fn new(basis: MatRef<'a, f64>, noise: f64) -> Self {
        let shows =
            |leverage: f64| if noise > 0.0 { (1.0 - leverage).max(1e-4).sqrt() } else { 1.0 };
        Self {
            basis,
            noise,
            shows: basis.row_iter().map(|line| shows(line.squared_norm_l2())).collect(),
        }
    }

    /// Replaces `row`, which has NaN where it is missing, by its robust projection.
    ///
    /// Huber's convex loss, at the scale of the median residual, finds the neighbourhood. Least squares
    /// on the entries that are not gross errors then removes the pull of those that are. Amid noise, the
    /// shrunk basis and Schweppe's weights keep a column of high leverage from fitting its own errors.
    pub fn project(&self, row: &mut [f64]) {
        let Self { basis, noise, ref shows } = *self;
        let (columns, rank) = basis.shape();
        let observed = row.iter().filter(|value| !value.is_nan()).count();
        let (mut fit, mut pull, mut along) =
            (vec![0.0; columns], vec![0.0; columns], vec![0.0; rank]);
        let (mut sizes, mut velocity) = (Vec::with_capacity(observed), vec![0.0; columns]);
        // A fit can pass through `rank` entries of any row, so those say nothing of the spread.
        let middle = ((observed + rank) / 2).min(observed.saturating_sub(1));
        let mut least = 0.0;
        for rejecting in [false, true] {
            let mut run = 0.0;
            for _ in 0..if observed > 0 { STEPS } else { 0 } {
                let residuals = row.iter().zip(&fit).map(|(value, fit)| value - fit);
                sizes.clear();
                let seen = residuals.clone().zip(&*row).filter(|(_, value)| !value.is_nan());
                sizes.extend(seen.map(|(residual, _)| residual.abs().to_bits()));
                let median = f64::from_bits(*sizes.select_nth_unstable(middle).1);
                let spread = (median / NORMAL_MEDIAN).max(noise).max(least);
                for ((pull, residual), shows) in pull.iter_mut().zip(residuals).zip(shows) {
                    *pull = match rejecting {
                        true if residual.abs() <= GROSS * spread.max(noise / shows) => residual,
                        false if !residual.is_nan() => {
                            residual.abs().min(median.max(noise) * shows).copysign(residual)
                        }
                        _ => 0.0,
                    };
                }
                pull.iter_mut().zip(&fit).for_each(|(pull, fit)| *pull += fit);
                apply(basis.transpose(), &pull, &mut along);
                apply(basis, &along, &mut pull);
                pull.iter_mut().zip(&fit).for_each(|(pull, fit)| *pull -= fit);
                let largest = |values: &[f64]| values.iter().fold(0.0, |most, x| x.abs().max(most));
                let settled = largest(&pull)
                    <= (if rejecting { 1e-4 } else { 1e-3 } * spread).max(0.01 * least);
                // Nesterov's momentum, dropped whenever it points uphill or would carry the fit past its goal.
                let downhill =
                    velocity.iter().zip(&pull).map(|(v, p)| v / spread * p).sum::<f64>() > 0.0;
                run = if downhill && !settled { run + 1.0 } else { 0.0 };
                let momentum = run / (run + 3.0);
                for ((fit, velocity), pull) in fit.iter_mut().zip(&mut velocity).zip(&pull) {
                    *velocity = momentum * *velocity + pull;
                    *fit += momentum * *velocity + pull;
                }
                least = 1e-11 * largest(&fit);
                if settled {
                    break;
                }
            }
        }
        row.copy_from_slice(&fit);
    }
}

pub(super) fn apply(matrix: MatRef<'_, f64>, vector: &[f64], out: &mut [f64]) {
    let vector = MatRef::from_column_major_slice(vector, vector.len(), 1);
    let out = MatMut::from_column_major_slice_mut(out, matrix.nrows(), 1);
    multiply_serial(out, Accum::Replace, matrix, vector, 1.0);
}
