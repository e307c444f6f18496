//! Sparse data, as alternating least squares sees it, and its start.

use rankwise_core::{Result, stream};
use rankwise_linalg::{
    Accum, Mat, gram, multiply, orthonormal_basis, positive_inverse, product, scale_columns,
};
use rayon::prelude::*;

use super::als::Target;
use super::factors::random;
use super::start::{Search, clip};
use super::targets::Complete;
use crate::Dense;
use crate::mttkrp::Update;
use crate::shape::size;
use crate::sparse::{Compact, Rounded, Sweeper};

/// A tensor with no more cells than this, or than so many for each entry, is searched as a dense one.
const DENSE_CELLS: (usize, usize) = (1 << 16, 3);

/// A start tries spare components while the entries times all components stay below this.
const SPARE_WORK: usize = 1 << 22;

/// The most sweeps of a start.
const SWEEPS: usize = 12;

/// A component whose weight grows by more than this factor in a sweep has not settled.
const GROWTH: f64 = 1.25;

/// A column's Gram matrix resolves it while this part of its sum of squares lies outside the span of those before it.
const RESOLVED: f64 = 1e-8;

/// The fewest numbers that are worth a task.
const TASK: usize = 1 << 15;

/// Rounding to `f32` may raise the squared error of a sweep by about this part of itself.
const ROUNDING: f64 = 1e-9;

pub(super) struct Scattered<'a> {
    data: &'a Compact<'a>,
    sweeper: Sweeper,
    rounded: Rounded,
    /// A small tensor with its zeros.
    whole: Option<Dense<'static>>,
}

impl Target for Scattered<'_> {
    fn squares(&self) -> f64 {
        self.data.squares
    }

    /// The last mode is never rounded, so the error that comes from it is exact. Rounding the others costs the square
    /// of the precision times their variance inflation, which by Schur's product theorem the last factor's bounds.
    fn prepare<'g>(&mut self, residual: f64, gram_of: &dyn Fn(usize) -> &'g Mat<f64>) {
        let (gram, squares) = (gram_of(self.sweeper.last_mode()), self.data.squares);
        let is_harmless = |inverse: Mat<f64>| {
            let inflation =
                (0..gram.ncols()).map(|r| inverse[(r, r)] * gram[(r, r)]).fold(1.0, f64::max);
            f64::from(f32::EPSILON).powi(2) * inflation * squares < ROUNDING * residual.min(squares)
        };
        self.rounded = match positive_inverse(gram.as_ref()).is_some_and(is_harmless) {
            true => Rounded::AllButLast,
            false => Rounded::None,
        };
    }

    fn sweep(&mut self, factors: &mut [Mat<f64>], update: Update<'_>) {
        self.sweeper.sweep(factors, self.rounded, update);
    }

    fn exact_residual(&mut self, factors: &[Mat<f64>]) -> Option<f64> {
        Complete { tensor: self.whole.as_ref()?, squares: self.data.squares }
            .exact_residual(factors)
    }

    fn restore(&self, factors: &mut [Mat<f64>]) {
        self.data.restore(factors);
    }
}

impl<'a> Scattered<'a> {
    pub fn new(data: &'a Compact<'a>, k: usize) -> Self {
        Self { data, sweeper: Sweeper::new(&data.tensor, k), rounded: Rounded::None, whole: None }
    }

    pub fn start(&mut self, search: &Search<'_>) -> Result<Vec<Mat<f64>>> {
        let tensor = &self.data.tensor;
        if size(tensor.shape()) <= DENSE_CELLS.0.max(DENSE_CELLS.1 * tensor.nnz()) {
            return search.start_dense(self.whole.insert(tensor.to_dense()?), self.data.squares);
        }
        let mut factors = self.orthogonal_start(search)?;
        if search.nonnegative {
            clip(&mut factors);
        }
        Ok(factors)
    }

    /// Power iterations on all components at once, which are kept orthogonal in the longest mode, as in
    /// orthogonalised alternating least squares. From a plain random start, several would settle on the same heavy
    /// part of the tensor and leave lighter ones unfound.
    fn orthogonal_start(&mut self, search: &Search<'_>) -> Result<Vec<Mat<f64>>> {
        let (tensor, last, k) = (&self.data.tensor, self.sweeper.last_mode(), search.k);
        let length = tensor.shape()[last];
        let width = (SPARE_WORK / tensor.nnz().max(1)).min(2 * k + 6).min(length).max(k);
        // Positive columns add up the slices of counts, which finds what is broad before any single large entry.
        let mut factors = random(tensor.shape(), width, 0.0, 1.0, &mut stream(search.seed, 0));
        let (mut weights, mut sizes) = (vec![0.0; width], vec![0.0; k]);
        let mut heaviest = Vec::from_iter(0..width);
        for sweep in 0..SWEEPS {
            search.observer.step("finding a start", sweep, SWEEPS)?;
            self.sweeper.sweep(&mut factors, Rounded::All, &mut |mode, mttkrp, factors| match mode
                == last
            {
                true => weights = orthogonalize(&mut factors[mode], mttkrp),
                false => point_along(&mut factors[mode], mttkrp),
            });
            heaviest.sort_by(|&a, &b| weights[b].abs().total_cmp(&weights[a].abs()));
            let before = sizes;
            sizes = heaviest[..k].iter().map(|&r| weights[r].abs()).collect();
            if sizes.iter().zip(before).all(|(&size, before)| size <= GROWTH * before) {
                break;
            }
        }
        // A trace of a component without weight lets the fit find a use for it.
        let trace = 1e-6 * sizes[0];
        scale_columns(&mut factors[last], weights.iter().map(|w| w.abs().max(trace).copysign(*w)));
        let kept =
            |factor: &Mat<f64>| Mat::from_fn(factor.nrows(), k, |i, r| factor[(i, heaviest[r])]);
        Ok(factors.iter().map(kept).collect())
    }
}

/// Makes each column the unit vector along its MTTKRP. A component that meets no entry keeps its direction.
fn point_along(factor: &mut Mat<f64>, mttkrp: &Mat<f64>) {
    let columns = factor.par_col_chunks_mut(1).enumerate().with_min_len(TASK / mttkrp.nrows());
    columns.for_each(|(r, column)| {
        let scale = mttkrp.col(r).norm_l2().recip();
        if scale.is_finite() {
            let pairs = column.col_mut(0).iter_mut().zip(mttkrp.col_as_slice(r));
            pairs.for_each(|(x, wanted)| *x = wanted * scale);
        }
    });
}

/// Makes the factor the Q of its MTTKRP's QR decomposition, and gives each column's inner product with the MTTKRP.
fn orthogonalize(factor: &mut Mat<f64>, mttkrp: &Mat<f64>) -> Vec<f64> {
    if let Some(map) = gram_schmidt(&gram(mttkrp.as_ref())) {
        multiply(factor.as_mut(), Accum::Replace, mttkrp.as_ref(), map.as_ref(), 1.0);
        return map.diagonal().column_vector().iter().map(|scale| scale.recip()).collect();
    }
    // Reflections take several times as long, but serve columns that depend on one another.
    point_along(factor, mttkrp);
    let basis = orthonormal_basis(factor.as_ref());
    factor.subcols_mut(0, basis.ncols()).copy_from(basis);
    factor.col_iter().zip(mttkrp.col_iter()).map(|(a, b)| a.transpose() * b).collect()
}

/// The upper triangular matrix that makes columns with this Gram matrix orthonormal, if it resolves them all.
fn gram_schmidt(gram: &Mat<f64>) -> Option<Mat<f64>> {
    let mut map = Mat::<f64>::identity(gram.nrows(), gram.ncols());
    for r in 0..gram.ncols() {
        let (done, rest) = map.as_mut().split_at_col_mut(r);
        let (done, mut column) = (done.as_ref(), rest.subcols_mut(0, 1));
        let overlaps = product(done.transpose(), gram.subcols(r, 1));
        let left = gram[(r, r)] - overlaps.squared_norm_l2();
        if left <= RESOLVED * gram[(r, r)] {
            return None;
        }
        multiply(column.as_mut(), Accum::Add, done, overlaps.as_ref(), -1.0);
        column *= left.sqrt().recip();
    }
    Some(map)
}
