//! Sparse data, as alternating least squares sees it, and its start.

use rankwise_core::{Result, stream};
use rankwise_linalg::{Mat, orthonormal_basis, scale_columns};

use super::als::Target;
use super::factors::{normalize, random};
use super::start::{Search, clip};
use crate::mttkrp::Update;
use crate::shape::size;
use crate::sparse::{Compact, Sweeper};

/// A tensor with no more cells than this, or than so many for each entry, is searched as a dense one.
const DENSE_CELLS: (usize, usize) = (1 << 16, 3);

/// A start tries spare components while the entries times all components stay below this.
const SPARE_WORK: usize = 1 << 22;

/// The most sweeps of a start.
const SWEEPS: usize = 12;

/// A component whose weight grows by more than this factor in a sweep has not settled.
const GROWTH: f64 = 1.25;

pub(super) struct Scattered<'a> {
    data: &'a Compact<'a>,
    sweeper: Sweeper<'a>,
}

impl Target for Scattered<'_> {
    fn squares(&self) -> f64 {
        self.data.squares
    }

    fn sweep(&mut self, factors: &mut [Mat<f64>], update: Update<'_>) {
        self.sweeper.sweep(factors, update);
    }

    fn restore(&self, factors: &mut [Mat<f64>]) {
        self.data.restore(factors);
    }
}

impl<'a> Scattered<'a> {
    pub fn new(data: &'a Compact<'a>, k: usize) -> Self {
        Self { data, sweeper: Sweeper::new(&data.tensor, k) }
    }

    pub fn start(&mut self, search: &Search<'_>) -> Result<Vec<Mat<f64>>> {
        let tensor = &self.data.tensor;
        if size(tensor.shape()) <= DENSE_CELLS.0.max(DENSE_CELLS.1 * tensor.nnz()) {
            return search.start_dense(&tensor.to_dense()?, self.data.squares);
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
            self.sweeper.sweep(&mut factors, &mut |mode, mttkrp, factors| {
                let factor = &mut factors[mode];
                // A component that meets no entry keeps its direction.
                for r in (0..width).filter(|&r| mttkrp.col(r).norm_max() > 0.0) {
                    factor.col_mut(r).copy_from(mttkrp.col(r));
                }
                normalize(std::slice::from_mut(factor));
                if mode == last {
                    let basis = orthonormal_basis(factor.as_ref());
                    factor.subcols_mut(0, basis.ncols()).copy_from(basis);
                    let columns = factor.col_iter().zip(mttkrp.col_iter());
                    weights = columns.map(|(a, b)| a.transpose() * b).collect();
                }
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
