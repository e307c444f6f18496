//! Products with a matrix that may be triangular, or nearly so.

use std::ops::Range;

use faer::{Accum, Mat, MatMut, MatRef};
use rayon::prelude::*;

use crate::dense::zeros;
use crate::multiply_serial;

/// The rows of one step: a multiple of the height of every kernel.
const STEP: usize = 48;

/// A matrix whose products skip the columns of zeros at either end of each few rows.
pub struct Staircase<'a> {
    matrix: MatRef<'a, f64>,
    /// The columns that matter to each step.
    spans: Vec<Range<usize>>,
}

impl<'a> Staircase<'a> {
    /// Finds the zeros.
    pub fn new(matrix: MatRef<'a, f64>) -> Self {
        let span = |first: usize| {
            let step = matrix.get(first..matrix.nrows().min(first + STEP), ..);
            let mut filled = (0..step.ncols()).filter(|&j| step.col(j).iter().any(|&x| x != 0.0));
            filled.next().map_or(0..0, |start| start..filled.next_back().unwrap_or(start) + 1)
        };
        Self { matrix, spans: (0..matrix.nrows()).step_by(STEP).map(span).collect() }
    }

    /// The matrix times `right`, in parallel.
    ///
    /// # Panics
    /// If the inner dimensions differ.
    pub fn product(&self, right: MatRef<'_, f64>) -> Mat<f64> {
        let mut out = zeros(self.matrix.nrows(), right.ncols());
        let steps = out.par_row_chunks_mut(STEP).enumerate().with_max_len(1);
        steps.for_each(|(step, out)| self.multiply_step(step, out, right));
        out
    }

    /// Writes the matrix times `right` to `out`, on the calling thread.
    ///
    /// # Panics
    /// If the shapes do not agree.
    pub fn multiply_serial(&self, mut out: MatMut<'_, f64>, right: MatRef<'_, f64>) {
        for step in 0..self.spans.len() {
            let rows = step * STEP..self.matrix.nrows().min((step + 1) * STEP);
            self.multiply_step(step, out.as_mut().get_mut(rows, ..), right);
        }
    }

    fn multiply_step(&self, step: usize, mut out: MatMut<'_, f64>, right: MatRef<'_, f64>) {
        assert_eq!(self.matrix.ncols(), right.nrows(), "the inner dimensions differ");
        let span = self.spans[step].clone();
        if span.is_empty() {
            return out.fill(0.0);
        }
        let left = self.matrix.submatrix(step * STEP, span.start, out.nrows(), span.len());
        multiply_serial(out, Accum::Replace, left, right.get(span, ..), 1.0);
    }
}
