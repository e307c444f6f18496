//! The directions in which a fit could grow.

use rankwise_core::{CsrView, Result};
use rankwise_linalg::{
    Accum, Mat, MatRef, Operator, SparseOperator, Svd, TruncatedSvd, multiply, product,
};

use super::entries::Entries;
use super::factors::Factors;

/// The top singular triplets of the residual on `entries`, outside the spans of the balanced `factors`.
pub(super) fn directions(
    entries: &mut Entries<'_>,
    factors: &Factors,
    solver: TruncatedSvd<'_>,
) -> Result<Svd> {
    let solve = |by_column: CsrView<'_>| {
        solver.solve(&Outside { transposed: &SparseOperator::new(by_column), factors })
    };
    Ok(entries.with_residual(|i, j| factors.predict(i, j), solve)?.model)
}

struct Outside<'a> {
    /// The transpose of the residual.
    transposed: &'a dyn Operator,
    factors: &'a Factors,
}

impl Outside<'_> {
    fn project(&self, side: usize, mut block: Mat<f64>) -> Mat<f64> {
        let components = self.factors.components(side);
        let along = product(components.transpose(), block.as_ref());
        let weights = |c: usize, j| along[(c, j)] / self.factors.values[c];
        let weights = Mat::from_fn(along.nrows(), along.ncols(), weights);
        multiply(block.as_mut(), Accum::Add, components, weights.as_ref(), -1.0);
        block
    }

    /// Carries `block` to `side` from the other.
    fn carry(&self, side: usize, block: MatRef<'_, f64>) -> Mat<f64> {
        let outside = self.project(1 - side, block.to_owned());
        let apply = [Operator::apply_transpose, Operator::apply][side];
        self.project(side, apply(self.transposed, outside.as_ref()))
    }
}

impl Operator for Outside<'_> {
    fn shape(&self) -> (usize, usize) {
        let (columns, rows) = self.transposed.shape();
        (rows, columns)
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.carry(0, block)
    }

    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.carry(1, block)
    }
}
