use rankwise_core::{Error, Result};

use crate::{Matrix, TruncatedSvd, singular_values, unit_scale};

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
        // The bits of magnitudes order as the magnitudes do, with NaN above them all.
        let bits = |most: u64, run: &[f64]| run.iter().fold(most, |a, b| a.max(b.abs().to_bits()));
        let largest = f64::from_bits(matrix.fold_values(bits, u64::max));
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
