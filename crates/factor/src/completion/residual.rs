//! The directions in which a fit could grow.

use rankwise_core::{CsrView, Result};
use rankwise_linalg::{
    Accum, Mat, MatRef, Operator, SparseOperator, Svd, TruncatedSvd, multiply, product,
};

use super::factors::Factors;

/// The top singular triplets of the residual on `entries`, outside the spans of the balanced `factors`.
pub(super) fn directions(
    entries: CsrView<'_>,
    factors: &Factors,
    solver: TruncatedSvd<'_>,
) -> Result<Svd> {
    let mut residual = entries.select_rows(0..entries.nrows());
    let rows = entries.rows().enumerate();
    let places = rows.flat_map(|(i, (columns, _))| columns.iter().map(move |&j| (i, j as usize)));
    places.zip(residual.values_mut()).for_each(|((i, j), x)| *x -= factors.predict(i, j));
    let residual = SparseOperator::new(residual.view());
    Ok(solver.solve(&Outside { residual: &residual, factors })?.model)
}

struct Outside<'a> {
    residual: &'a dyn Operator,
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
        let apply = [Operator::apply, Operator::apply_transpose][side];
        self.project(side, apply(self.residual, outside.as_ref()))
    }
}

impl Operator for Outside<'_> {
    fn shape(&self) -> (usize, usize) {
        self.residual.shape()
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.carry(0, block)
    }

    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.carry(1, block)
    }
}
