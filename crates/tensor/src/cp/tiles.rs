//! The entries of a CP model, without forming them all.

use rankwise_linalg::{Accum, Mat, MatMut, MatRef, multiply_serial};

use crate::mttkrp::khatri_rao_rows;
use crate::shape::size;

/// A model as a matrix, whose columns run over its last modes, taken a tile of rows at a time.
pub(super) struct Tiles<'a> {
    first: &'a [Mat<f64>],
    /// The transposed Khatri-Rao product of the other factors.
    last: Mat<f64>,
}

/// The first mode of the columns, and their number. They are few enough to stay in cache, if the modes allow.
pub(super) fn columns_of(shape: &[usize]) -> (usize, usize) {
    let cut =
        (1..shape.len() - 1).find(|&cut| size(&shape[cut..]) <= 1024).unwrap_or(shape.len() - 1);
    (cut, size(&shape[cut..]))
}

impl<'a> Tiles<'a> {
    pub fn new(factors: &'a [Mat<f64>]) -> Self {
        let (cut, width) = columns_of(&Vec::from_iter(factors.iter().map(Mat::nrows)));
        let (first, last) = factors.split_at(cut);
        Self {
            first,
            last: khatri_rao_rows(last, 0..width, factors[0].ncols()).transpose().to_owned(),
        }
    }

    /// The number of rows in each tile but the last.
    pub fn height(&self) -> usize {
        ((1 << 14) / self.last.ncols()).max(1)
    }

    /// The number of entries in each tile but the last.
    pub fn length(&self) -> usize {
        self.height() * self.last.ncols()
    }

    /// The components of one column.
    pub fn column(&self, column: usize) -> &[f64] {
        self.last.col_as_slice(column)
    }

    /// The components of each row of a tile that has `length` entries.
    pub fn rows(&self, tile: usize, length: usize) -> Mat<f64> {
        let start = tile * self.height();
        khatri_rao_rows(self.first, start..start + length / self.last.ncols(), self.last.nrows())
    }

    /// Writes a tile's entries in row-major order.
    pub fn fill(&self, tile: usize, values: &mut [f64]) {
        let (rows, columns): (Mat<f64>, MatRef<'_, f64>) =
            (self.rows(tile, values.len()), self.last.transpose());
        let out = MatMut::from_column_major_slice_mut(values, columns.nrows(), rows.nrows());
        multiply_serial(out, Accum::Replace, columns, rows.transpose(), 1.0);
    }
}
