use faer::{Mat, MatRef};
use rankwise_core::Result;

use crate::eigen::check_square;
use crate::product;

/// A symmetric matrix known through its products, so that it need never be formed.
pub trait SymmetricOperator: Sync {
    /// The number of rows, which is also the number of columns.
    fn dimension(&self) -> usize;

    /// The matrix times `block`, which has [`dimension`](Self::dimension) rows.
    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64>;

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
        check_square(*self)
    }
}
