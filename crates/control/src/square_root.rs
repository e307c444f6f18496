//! The square-root method: from factors of the Gramians to a balanced system.

use rankwise_core::Result;
use rankwise_linalg::{GradedSvd, Lu, Mat, MatRef, Operator, product, scale_columns};

use crate::{StateSpace, Time};

/// A stable system, dense or not, with factors of its Gramians.
pub(crate) struct Factored<'a> {
    pub a: &'a dyn Operator,
    pub b: MatRef<'a, f64>,
    pub c: MatRef<'a, f64>,
    pub d: MatRef<'a, f64>,
    pub time: Time,
    /// The controllability Gramian is SSᵀ. S may have any number of columns.
    pub s: MatRef<'a, f64>,
    /// The observability Gramian is RRᵀ. R may have any number of columns.
    pub r: MatRef<'a, f64>,
}

/// The singular value decomposition of RᵀS, which is that of the Hankel operator.
pub(crate) struct SquareRoot<'a> {
    system: &'a Factored<'a>,
    svd: GradedSvd,
    values: Vec<f64>,
}

impl<'a> SquareRoot<'a> {
    pub fn new(system: &'a Factored<'a>) -> Result<Self> {
        let cross = product(system.r.transpose(), system.s);
        let svd = GradedSvd::new(cross.as_ref())?;
        let mut values = svd.values().to_vec();
        values.resize(cross.nrows().min(cross.ncols()).min(system.b.nrows()), 0.0);
        Ok(Self { system, svd, values })
    }

    /// The Hankel singular values, falling.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The number of values that rounding cannot account for.
    pub fn minimal_order(&self) -> usize {
        let noise = self.values.len() as f64 * f64::EPSILON;
        self.values.partition_point(|&value| value > noise * self.values[0])
    }

    /// The first states of the balanced realisation, as many as the minimal order at most.
    pub fn truncate(&self, order: usize) -> Result<StateSpace> {
        let Factored { a, b, c, d, time, s, r } = *self.system;
        let svd = self.svd.leading(order);
        let basis = |factor, vectors: &Mat<f64>| {
            let mut basis = product(factor, vectors.as_ref());
            scale_columns(&mut basis, self.values().iter().map(|value| 1.0 / value.sqrt()));
            basis
        };
        let (left, right) = (basis(r, &svd.u), basis(s, &svd.v));
        // WᵀV is the identity but for rounding, which is large beside the small values. Dividing by
        // it keeps this a projection, so that a stiff A cannot magnify the difference.
        let overlap = Lu::new(product(left.transpose(), right.as_ref()).as_ref())?;
        let project = |x| overlap.solve(product(left.transpose(), x).as_ref());
        let image = a.apply(right.as_ref());
        let c = product(c, right.as_ref());
        StateSpace::new(project(image.as_ref()), project(b), c, d.to_owned(), time)
    }
}
