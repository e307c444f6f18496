//! Dense linear equations.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_unit_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, MatMut, MatRef, Par};
use rankwise_core::{Error, Result};
use rayon::prelude::*;

use crate::eigen::check_square;

/// The right-hand sides that one thread takes at a time.
const SHARE: usize = 128;

/// The LU decomposition of a square matrix A, with partial pivoting.
#[derive(Clone, Debug)]
pub struct Lu {
    factors: Mat<f64>,
    order: Vec<usize>,
}

impl Lu {
    /// Decomposes a matrix, and refuses one in which a pivot is zero or not finite. It costs O(n³).
    pub fn new(matrix: MatRef<'_, f64>) -> Result<Self> {
        check_square(matrix.shape())?;
        let (n, mut factors) = (matrix.nrows(), matrix.to_owned());
        let (mut order, mut places) = (vec![0usize; n], vec![0; n]);
        let scratch = lu_in_place_scratch::<usize, f64>(n, n, Par::Seq, Default::default());
        lu_in_place(
            factors.as_mut(),
            &mut order,
            &mut places,
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        );
        if !factors.is_all_finite() || (0..n).any(|i| factors[(i, i)] == 0.0) {
            return Err(Error::Numerical("the matrix is singular".into()));
        }
        Ok(Self { factors, order })
    }

    /// The X for which AX = `right`.
    ///
    /// # Panics
    /// If `right` does not have as many rows as A.
    pub fn solve(&self, right: MatRef<'_, f64>) -> Mat<f64> {
        assert_eq!(right.nrows(), self.order.len(), "the right-hand side has the wrong height");
        let mut x = Mat::from_fn(right.nrows(), right.ncols(), |i, j| right[(self.order[i], j)]);
        let substitute = |mut x: MatMut<'_, f64>| {
            solve_unit_lower_triangular_in_place(self.factors.as_ref(), x.as_mut(), Par::Seq);
            solve_upper_triangular_in_place(self.factors.as_ref(), x, Par::Seq);
        };
        if x.ncols() <= SHARE {
            substitute(x.as_mut());
        } else {
            x.par_col_chunks_mut(SHARE).for_each(substitute);
        }
        x
    }

    /// A⁻¹.
    pub fn inverse(&self) -> Mat<f64> {
        self.solve(Mat::identity(self.order.len(), self.order.len()).as_ref())
    }
}
