//! The leading singular vectors of a matrix that changes little from one iteration to the next.

use rand::RngExt;
use rankwise_core::{Result, Stream, stream};
use rankwise_linalg::{Accum, Mat, MatMut, MatRef, Svd, multiply, orthonormal_basis, product, svd};

use super::table::weighted;

/// Vectors tracked beyond the rank, among which new components show.
const SPARE: usize = 5;

/// A low-rank matrix, and the spare directions in which it may grow.
#[derive(Clone)]
pub(super) struct Subspace {
    left: Mat<f64>,
    right: Mat<f64>,
    /// The singular values of the low-rank matrix. The vectors past them are spare.
    pub values: Vec<f64>,
    random: Stream,
}

impl Subspace {
    pub fn new(rows: usize, columns: usize, seed: u64) -> Self {
        let (left, right) = (Mat::zeros(rows, 0), Mat::zeros(columns, 0));
        Self { left, right, values: Vec::new(), random: stream(seed, 0) }
    }

    pub fn rank(&self) -> usize {
        self.values.len()
    }

    pub fn left(&self) -> MatRef<'_, f64> {
        self.left.subcols(0, self.rank())
    }

    pub fn right(&self) -> MatRef<'_, f64> {
        self.right.subcols(0, self.rank())
    }

    /// The Frobenius norm.
    pub fn norm(&self) -> f64 {
        self.values.iter().map(|value| value * value).sum::<f64>().sqrt()
    }

    /// The Frobenius distance between the two low-rank matrices, free of cancellation.
    pub fn distance(&self, other: &Self) -> f64 {
        let overlap = product(other.right().transpose(), self.right());
        let theirs = weighted(other.left(), &other.values);
        let inside =
            weighted(self.left(), &self.values) - product(theirs.as_ref(), overlap.as_ref());
        let outside = other.right() - product(self.right(), overlap.transpose());
        inside.norm_l2().hypot(weighted(outside.as_ref(), &other.values).norm_l2())
    }

    /// Moves to the leading singular triplets of `matrix`, by one step of subspace iteration, and
    /// keeps those to whose values `filter` gives a new one. It widens until one is left over.
    /// Returns the largest singular value.
    pub fn follow(
        &mut self,
        matrix: MatRef<'_, f64>,
        filter: impl Fn(usize, f64) -> Option<f64>,
    ) -> Result<f64> {
        self.follow_within(usize::MAX, matrix, filter)
    }

    /// The same, with at most `room` vectors.
    pub fn follow_within(
        &mut self,
        room: usize,
        matrix: MatRef<'_, f64>,
        filter: impl Fn(usize, f64) -> Option<f64>,
    ) -> Result<f64> {
        let full = matrix.nrows().min(matrix.ncols()).min(room);
        let mut width = (self.rank() + SPARE.max(self.rank() / 8)).min(full);
        loop {
            // The old left vectors play no part, and would add to the peak of memory.
            self.left = Mat::new();
            let known = self.right.ncols();
            let start = Mat::from_fn(matrix.ncols(), width, |j, c| {
                if c < known { self.right[(j, c)] } else { self.random.random_range(-1.0..1.0) }
            });
            let basis = orthonormal_basis(product(matrix, start.as_ref()).as_ref());
            let Svd { u, s, v } = svd(product(matrix.transpose(), basis.as_ref()).as_ref())?;
            (self.left, self.right) = (product(basis.as_ref(), v.as_ref()), u);
            self.values = s.iter().enumerate().map_while(|(c, &value)| filter(c, value)).collect();
            if self.rank() < width || width == full {
                return Ok(s[0]);
            }
            width = (2 * width).min(full);
        }
    }

    /// Fills `out` with the rows of the low-rank matrix from `first` on.
    pub fn write(&self, first: usize, out: &mut [f64]) {
        let columns = self.right.nrows();
        let rows = out.len() / columns;
        let left = weighted(self.left().subrows(first, rows), &self.values);
        let out = MatMut::from_row_major_slice_mut(out, rows, columns);
        multiply(out, Accum::Replace, left.as_ref(), self.right().transpose(), 1.0);
    }
}
