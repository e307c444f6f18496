//! Checks and transformations of signals, which have a row for each sample.

use std::ops::Range;

use rankwise_core::{Error, Result};
use rankwise_linalg::{Mat, MatRef, Qr, unit_scale};

/// The rows of regressors held at once.
pub(super) const CHUNK: usize = 4096;

pub(super) fn check_record(inputs: MatRef<'_, f64>, outputs: MatRef<'_, f64>) -> Result<()> {
    if inputs.ncols() == 0 || outputs.ncols() == 0 {
        return Err(Error::Data("a record needs an input and an output".into()));
    }
    if inputs.nrows() != outputs.nrows() {
        return Err(Error::parameter(
            "the number of output samples",
            outputs.nrows(),
            inputs.nrows(),
        ));
    }
    check_finite(inputs, "input").and(check_finite(outputs, "output"))
}

/// The signals plus `sign` times their levels.
pub(super) fn shifted(signals: MatRef<'_, f64>, levels: &[f64], sign: f64) -> Mat<f64> {
    Mat::from_fn(signals.nrows(), signals.ncols(), |t, j| signals[(t, j)] + sign * levels[j])
}

/// Summed about the first sample, so that a constant signal is its own mean exactly.
pub(super) fn means(signals: MatRef<'_, f64>) -> Vec<f64> {
    let means = signals.col_iter().map(|signal| {
        let first = signal.iter().next().copied().unwrap_or(0.0);
        first + signal.iter().map(|value| (value - first) / signals.nrows() as f64).sum::<f64>()
    });
    means.collect()
}

/// Refuses the first sample that is not finite. `role` is "input" or "output".
pub(super) fn check_finite(signals: MatRef<'_, f64>, role: &str) -> Result<()> {
    for (t, row) in signals.row_iter().enumerate() {
        if let Some(j) = row.iter().position(|value| !value.is_finite()) {
            return Err(Error::Data(format!(
                "sample {} of {role} {} is missing or infinite; fill it in, or use a stretch without gaps",
                t + 1,
                j + 1
            )));
        }
    }
    Ok(())
}

pub(super) fn at_unit_scale(signals: MatRef<'_, f64>) -> Mat<f64> {
    let scales = Vec::from_iter(signals.col_iter().map(|signal| unit_scale(signal.norm_max())));
    Mat::from_fn(signals.nrows(), signals.ncols(), |t, j| signals[(t, j)] * scales[j])
}

/// The factor R of the matrix with these entries.
pub(super) fn triangle(
    rows: Range<usize>,
    width: usize,
    entry: impl Fn(usize, usize) -> f64,
) -> Mat<f64> {
    rows.clone().step_by(CHUNK).fold(Mat::zeros(0, width), |r, start| {
        let height = r.nrows() + CHUNK.min(rows.end - start);
        let stacked = Mat::from_fn(height, width, |i, j| match i.checked_sub(r.nrows()) {
            None => r[(i, j)],
            Some(i) => entry(start + i, j),
        });
        Qr::new(stacked.as_ref()).r().to_owned()
    })
}
