use faer::{MatRef, RowRef};
use rankwise_core::{Error, Result};

use crate::{Matrix, TruncatedSvd, singular_values, unit_scale};

/// The Euclidean length of a row, at any scale. faer's `norm_l2` overflows above 1e154, and vanishes below 1e-162,
/// unless the entries are contiguous.
pub fn row_length(row: RowRef<'_, f64>) -> f64 {
    let unit = unit_scale(row.iter().fold(0.0, |most, value| value.abs().max(most)));
    row.iter().fold(0.0, |sum, value| sum + (value * unit).powi(2)).sqrt() / unit
}

/// The [`row_length`] of each row, for a matrix that is stored by columns.
pub fn row_lengths(matrix: MatRef<'_, f64>) -> Vec<f64> {
    let (mut units, mut sums) = (vec![0.0_f64; matrix.nrows()], vec![0.0; matrix.nrows()]);
    for column in matrix.col_iter() {
        units.iter_mut().zip(column.iter()).for_each(|(most, value)| *most = most.max(value.abs()));
    }
    units.iter_mut().for_each(|unit| *unit = unit_scale(*unit));
    for column in matrix.col_iter() {
        for ((sum, unit), value) in sums.iter_mut().zip(&units).zip(column.iter()) {
            *sum += (value * unit).powi(2);
        }
    }
    sums.iter().zip(units).map(|(sum, unit)| sum.sqrt() / unit).collect()
}

/// A way to measure a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    /// The root of the sum of squares.
    Frobenius,
    /// The largest singular value.
    Operator,
    /// The sum of the singular values. It needs them all, and so a dense matrix.
    Nuclear,
    /// The largest sum of magnitudes in a column.
    One,
    /// The largest sum of magnitudes in a row.
    Infinity,
    /// The largest magnitude.
    Max,
}

impl Norm {
    /// The norm of a dense or sparse matrix. No square overflows or vanishes on the way.
    pub fn of<'a>(self, matrix: impl Into<Matrix<'a>>) -> Result<f64> {
        self.measure(matrix.into())
    }

    fn measure(self, matrix: Matrix<'_>) -> Result<f64> {
        let largest = matrix.largest_magnitude();
        if !largest.is_finite() {
            return Err(Error::Data("the matrix holds a value that is not finite".into()));
        }
        let (rows, columns) = matrix.shape();
        let heaviest = |lines: usize, line: fn(usize, usize) -> usize| {
            let mut sums = vec![0.0; lines];
            matrix.entries().for_each(|(i, j, value)| sums[line(i, j)] += value.abs());
            sums.into_iter().fold(0.0, f64::max)
        };
        Ok(match (self, matrix) {
            _ if largest == 0.0 => 0.0,
            (Self::Max, _) => largest,
            (Self::One, _) => heaviest(columns, |_, column| column),
            (Self::Infinity, _) => heaviest(rows, |row, _| row),
            (Self::Frobenius, _) => {
                let unit = unit_scale(largest);
                matrix.sum_of_squares(unit).sqrt() / unit
            }
            (Self::Operator, _) => TruncatedSvd::new(1).solve(&*matrix.operator())?.model.s[0],
            (Self::Nuclear, Matrix::Dense(dense)) => singular_values(dense)?.iter().sum(),
            (Self::Nuclear, Matrix::Sparse(_)) => {
                return Err(Error::Data("the nuclear norm needs a dense matrix".into()));
            }
        })
    }
}
