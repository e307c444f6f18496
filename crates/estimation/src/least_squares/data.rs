//! The borrowed input of a fit: its checks, and its rows a block at a time.

use std::ops::Range;

use rankwise_core::{Error, Result};
use rankwise_linalg::double::Gram;
use rankwise_linalg::{MatRef, Matrix};
use rayon::prelude::*;

/// The responses and weights.
#[derive(Clone, Copy)]
pub(super) struct Observations<'a> {
    pub y: MatRef<'a, f64>,
    pub weights: Option<&'a [f64]>,
    /// The number of rows of positive weight.
    pub count: usize,
    pub heaviest: f64,
    /// The sum of the logarithms of the positive weights.
    pub log_weights: f64,
}

impl<'a> Observations<'a> {
    pub fn new(rows: usize, y: MatRef<'a, f64>, weights: Option<&'a [f64]>) -> Result<Self> {
        if y.nrows() != rows {
            let responses = y.nrows();
            return Err(Error::Data(format!(
                "the matrix has {rows} rows, but the responses have {responses}"
            )));
        }
        if y.ncols() == 0 {
            return Err(Error::Data("there is no response to fit".into()));
        }
        if let Some((row, response, value)) = Matrix::from(y).first_non_finite() {
            let which = match y.ncols() {
                1 => "the response".into(),
                _ => format!("response {}", response + 1),
            };
            return Err(Error::Data(format!("row {}: {which} {}", row + 1, fault(value))));
        }
        let Some(given) = weights else {
            return Ok(Self {
                y,
                weights,
                count: rows,
                heaviest: rows.min(1) as f64,
                log_weights: 0.0,
            });
        };
        check_weights(given, rows)?;
        let mut all = Self { y, weights, count: 0, heaviest: 0.0, log_weights: 0.0 };
        for &weight in given.iter().filter(|&&weight| weight > 0.0) {
            all.count += 1;
            all.heaviest = all.heaviest.max(weight);
            all.log_weights += weight.ln();
        }
        Ok(all)
    }

    #[inline(always)]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The rows of positive weight.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.y.nrows()).filter(|&row| self.weight(row) > 0.0)
    }
}

/// A matrix with its responses and weights.
#[derive(Clone, Copy)]
pub(super) struct Data<'a> {
    pub x: Matrix<'a>,
    pub observations: Observations<'a>,
}

impl<'a> Data<'a> {
    pub fn new(x: Matrix<'a>, y: MatRef<'a, f64>, weights: Option<&'a [f64]>) -> Result<Self> {
        Ok(Self { x, observations: Observations::new(x.shape().0, y, weights)? })
    }

    /// Does `work` on shares of the rows, at a cost of `per_row` vector operations a row, and at least
    /// `least_work` in all. The shares depend on the shape alone.
    pub fn in_shares<T: Send>(
        &self,
        per_row: usize,
        least_work: usize,
        work: impl Fn(Range<usize>) -> T + Sync,
    ) -> Vec<T> {
        const LEAST_WORK: usize = 1 << 18;
        const MOST_SHARES: usize = 32;
        let rows = self.x.shape().0;
        let length = rows
            .div_ceil(MOST_SHARES)
            .max(LEAST_WORK.max(least_work) / per_row.max(1))
            .max(8 * Gram::BLOCK);
        if rows < 2 * length {
            return vec![work(0..rows)];
        }
        let share = |index: usize| work(index * length..rows.min((index + 1) * length));
        (0..rows.div_ceil(length)).into_par_iter().map(share).collect()
    }
}

/// The rows of a range, in blocks that a [`Gram`] takes.
pub(super) fn blocks(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(Gram::BLOCK).map(move |start| start..rows.end.min(start + Gram::BLOCK))
}

/// Copies a matrix of any layout to rows that start `stride` apart.
pub(super) fn copy_rows(matrix: MatRef<'_, f64>, out: &mut [f64], stride: usize) {
    // Fewer columns than this are not worth a call to copy them.
    const SHORT: usize = 4;
    if let Some(matrix) = matrix.try_as_row_major().filter(|matrix| matrix.ncols() > SHORT) {
        for (row, out) in out.chunks_mut(stride).enumerate().take(matrix.nrows()) {
            out[..matrix.ncols()].copy_from_slice(matrix.row(row).as_slice());
        }
    } else {
        for (j, column) in matrix.col_iter().enumerate() {
            column.iter().enumerate().for_each(|(row, &value)| out[row * stride + j] = value);
        }
    }
}

pub(super) fn check_rows(count: usize) -> Result<()> {
    if count == 0 {
        return Err(Error::Data("there are no rows to fit, or none of positive weight".into()));
    }
    Ok(())
}

/// Names the first entry that is not finite.
pub(super) fn check_finite(x: Matrix<'_>) -> Result<()> {
    match x.first_non_finite() {
        Some((row, column, value)) => Err(Error::Entry { row, column, fault: fault(value).into() }),
        None => Ok(()),
    }
}

pub(super) fn check_weights(weights: &[f64], rows: usize) -> Result<()> {
    if weights.len() != rows {
        return Err(Error::parameter(
            "the number of weights",
            weights.len(),
            format!("{rows}, one for each row"),
        ));
    }
    match weights.iter().position(|weight| !(weight.is_finite() && *weight >= 0.0)) {
        Some(row) => Err(Error::Data(format!(
            "the weight of row {} is {}, but weights must be finite and not negative",
            row + 1,
            weights[row]
        ))),
        None => Ok(()),
    }
}

pub(crate) fn fault(value: f64) -> &'static str {
    if value.is_nan() { "is missing" } else { "is infinite" }
}
