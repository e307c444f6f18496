//! A system in the coordinates of its Schur form, where nearly every computation starts.

use std::ops::Range;

use rankwise_core::Result;
use rankwise_linalg::{Mat, MatRef, Schur, c64, product, triangular_eigenvalues};

use crate::StateSpace;

/// A system whose A is upper quasi-triangular, and the way back to the original states.
pub(crate) struct Triangular {
    pub system: StateSpace,
    /// The states that come from each irreducible block of the original A.
    pub groups: Vec<Range<usize>>,
    /// The original state is diag(`units`) · `q` times this one.
    q: Mat<f64>,
    units: Vec<f64>,
}

impl Triangular {
    pub fn new(original: &StateSpace) -> Result<Self> {
        let (scaled, units) = original.rescaled();
        let Schur { t, q, groups } = Schur::new(scaled.a())?;
        let (b, c) = (product(q.transpose(), scaled.b()), product(scaled.c(), q.as_ref()));
        Ok(Self { system: StateSpace { a: t, b, c, ..scaled }, groups, q, units })
    }

    /// One pole for each state.
    pub fn poles(&self) -> Vec<c64> {
        triangular_eigenvalues(self.system.a())
    }

    /// Columns that are states, in the original coordinates.
    pub fn original_states(&self, states: MatRef<'_, f64>) -> Mat<f64> {
        self.restore(states, |value, unit| value * unit)
    }

    /// Columns that are linear functions of the state, in the original coordinates.
    pub fn original_functionals(&self, functionals: MatRef<'_, f64>) -> Mat<f64> {
        self.restore(functionals, |value, unit| value / unit)
    }

    fn restore(&self, columns: MatRef<'_, f64>, scale: impl Fn(f64, f64) -> f64) -> Mat<f64> {
        let turned = product(self.q.as_ref(), columns);
        Mat::from_fn(turned.nrows(), turned.ncols(), |i, j| scale(turned[(i, j)], self.units[i]))
    }
}
