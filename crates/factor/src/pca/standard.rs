//! Centring and scaling, without making sparse data dense.

use rankwise_linalg::{
    Accum, Mat, MatMut, MatRef, Matrix, Operator, SparseOperator, multiply, product,
};
use rayon::prelude::*;

/// Takes the mean from each column, and multiplies it by a weight.
#[derive(Clone, Copy)]
pub(super) struct Standard<'a> {
    pub mean: &'a [f64],
    pub weights: &'a [f64],
}

impl Standard<'_> {
    /// Gives `work` the standardised data as an operator. Dense data is copied, since taking out a large
    /// mean after a product would cost digits.
    pub fn with_operator<T>(self, data: Matrix<'_>, work: impl FnOnce(&dyn Operator) -> T) -> T {
        match data {
            Matrix::Sparse(sparse) => {
                work(&Implicit { data: SparseOperator::new(sparse), standard: self })
            }
            Matrix::Dense(dense) => {
                let ((rows, columns), height) = (dense.shape(), self.tile_height());
                let mut values = vec![0.0; rows * columns];
                let tiles =
                    values.par_chunks_mut(height * columns).zip(dense.par_row_chunks(height));
                tiles.for_each(|(values, tile)| self.fill(values, tile));
                work(&MatRef::from_row_major_slice(&values, rows, columns))
            }
        }
    }

    /// The standardised data times `block`, with no copy of the whole.
    pub fn product(self, data: Matrix<'_>, block: MatRef<'_, f64>) -> Mat<f64> {
        let Matrix::Dense(dense) = data else {
            return self.with_operator(data, |operator| operator.apply(block));
        };
        let (mut out, height) = (Mat::zeros(dense.nrows(), block.ncols()), self.tile_height());
        out.par_row_chunks_mut(height).zip(dense.par_row_chunks(height)).for_each(|(out, tile)| {
            let mut values = vec![0.0; tile.nrows() * tile.ncols()];
            self.fill(&mut values, tile);
            let tile = MatRef::from_row_major_slice(&values, tile.nrows(), tile.ncols());
            multiply(out, Accum::Replace, tile, block, 1.0);
        });
        out
    }

    fn tile_height(self) -> usize {
        ((1 << 15) / self.mean.len()).max(48)
    }

    fn fill(self, values: &mut [f64], tile: MatRef<'_, f64>) {
        MatMut::from_row_major_slice_mut(values, tile.nrows(), tile.ncols()).copy_from(tile);
        for row in values.chunks_exact_mut(tile.ncols()) {
            let columns = row.iter_mut().zip(self.mean).zip(self.weights);
            columns.for_each(|((x, mean), weight)| *x = (*x - mean) * weight);
        }
    }
}

/// (X − 1 meanᵀ) · diag(weights).
struct Implicit<'a> {
    data: SparseOperator<'a>,
    standard: Standard<'a>,
}

impl Operator for Implicit<'_> {
    fn shape(&self) -> (usize, usize) {
        self.data.shape()
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        let Standard { mean, weights } = self.standard;
        let mut block = block.to_owned();
        for j in 0..block.ncols() {
            block.col_as_slice_mut(j).iter_mut().zip(weights).for_each(|(x, weight)| *x *= weight);
        }
        let shifts = product(MatRef::from_row_major_slice(mean, 1, mean.len()), block.as_ref());
        let mut out = self.data.apply(block.as_ref());
        for (j, shift) in shifts.row(0).iter().enumerate() {
            out.col_as_slice_mut(j).iter_mut().for_each(|x| *x -= shift);
        }
        out
    }

    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        let Standard { mean, weights } = self.standard;
        let mut out = self.data.apply_transpose(block);
        for (j, total) in block.col_iter().map(|column| column.sum()).enumerate() {
            let rows = out.col_as_slice_mut(j).iter_mut().zip(mean).zip(weights);
            rows.for_each(|((x, mean), weight)| *x = (*x - mean * total) * weight);
        }
        out
    }
}
