//! Matrices that are known through their products, so that they need never be formed.

use faer::{Accum, Mat, MatRef};
use rankwise_core::Result;
use rayon::prelude::*;

use crate::eigen::check_square;
use crate::{gram, multiply_serial, product};

/// A tile of this many numbers stays in the second-level cache.
const TILE_VALUES: usize = 1 << 15;

/// The most tasks that each keep a sum of their own.
const SHARES: usize = 16;

/// A matrix A of any shape, known through its products with blocks of columns.
pub trait Operator: Sync {
    /// The numbers of rows and columns.
    fn shape(&self) -> (usize, usize);

    /// `A · block`.
    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64>;

    /// `Aᵀ · block`.
    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64>;

    /// `Aᵀ · (weight · A · block)`, for an operator that can do both products in one pass. The weight
    /// comes between them to keep their squares in range.
    fn apply_normal(&self, block: MatRef<'_, f64>, weight: f64) -> Mat<f64> {
        let mut image = self.apply(block);
        image *= weight;
        self.apply_transpose(image.as_ref())
    }

    /// The smaller of AᵀA and AAᵀ (the first, if A is square), from a dense operator that can form it as fast as a
    /// matrix product.
    fn short_gram(&self) -> Option<Mat<f64>> {
        None
    }
}

impl Operator for MatRef<'_, f64> {
    fn shape(&self) -> (usize, usize) {
        MatRef::shape(self)
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        product(*self, block)
    }

    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        product(self.transpose(), block)
    }

    /// A tile of rows is used for both products while it is in cache.
    fn apply_normal(&self, block: MatRef<'_, f64>, weight: f64) -> Mat<f64> {
        let (rows, columns) = self.shape();
        if self.col_stride() != 1 {
            let image = product(*self, block) * weight;
            return product(self.transpose(), image.as_ref());
        }
        let tile = (TILE_VALUES / columns.max(1)).max(1).next_multiple_of(4);
        let share = rows.div_ceil(SHARES).max(16 * block.ncols()).max(2 * tile);
        let sums = self.par_row_chunks(share).map(|share| {
            let (mut sum, mut image) =
                (Mat::zeros(columns, block.ncols()), Mat::zeros(tile, block.ncols()));
            for start in (0..share.nrows()).step_by(tile) {
                let rows = share.get(start..share.nrows().min(start + tile), ..);
                let mut image = image.get_mut(..rows.nrows(), ..);
                multiply_serial(image.as_mut(), Accum::Replace, rows, block, weight);
                multiply_serial(sum.as_mut(), Accum::Add, rows.transpose(), image.as_ref(), 1.0);
            }
            sum
        });
        sums.collect::<Vec<_>>().into_iter().fold(Mat::zeros(columns, block.ncols()), |a, b| a + b)
    }

    fn short_gram(&self) -> Option<Mat<f64>> {
        Some(gram(if self.nrows() < self.ncols() { self.transpose() } else { *self }))
    }
}

/// The transpose of an operator that is not square.
pub(crate) struct Transposed<'a>(pub &'a dyn Operator);

impl Operator for Transposed<'_> {
    fn shape(&self) -> (usize, usize) {
        let (rows, columns) = self.0.shape();
        (columns, rows)
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.0.apply_transpose(block)
    }

    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.0.apply(block)
    }

    fn short_gram(&self) -> Option<Mat<f64>> {
        self.0.short_gram()
    }
}

/// A symmetric matrix, known through its products with blocks of columns.
pub trait SymmetricOperator: Sync {
    /// The number of rows, which is also the number of columns.
    fn dimension(&self) -> usize;

    /// The matrix times `block`, which has [`dimension`](Self::dimension) rows.
    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64>;

    /// How many columns it can take for about the price of one.
    fn block_width(&self) -> usize {
        4
    }

    /// Refuses an operator that is malformed. A solver calls it before anything else.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

impl SymmetricOperator for MatRef<'_, f64> {
    fn dimension(&self) -> usize {
        self.nrows()
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        product(*self, block)
    }

    fn check(&self) -> Result<()> {
        check_square(self.shape())
    }
}
