//! The higher-order SVD and orthogonal iteration of a dense tensor.

use rankwise_core::Result;
use rankwise_linalg::{Eigen, Mat};

use super::sample::sampled_basis;
use crate::Dense;
use crate::shape::shrinking_first;

/// A core, and an orthonormal basis for each of its modes.
pub(crate) struct Compression {
    pub core: Dense<'static>,
    pub bases: Vec<Mat<f64>>,
}

impl Compression {
    /// The sequentially truncated HOSVD (Vannieuwenhoven, Vandebril and Meerbergen, 2012) at these ranks.
    pub fn to_ranks(tensor: &Dense<'_>, ranks: &[usize], seed: u64) -> Result<Self> {
        let modes = shrinking_first(ranks, tensor.shape());
        Self::sequentially(tensor.view(), &modes, |rest, mode| {
            rest.leading(mode, ranks[mode], seed)
        })
    }

    /// Nearly the same, for a fit that will be improved. The first basis, which is most of the work, comes from a
    /// sample of the fibres, if that is sure to hold the `needed` leading directions. The tensor has this sum of
    /// `squares`.
    pub fn estimate(
        tensor: &Dense<'_>,
        squares: f64,
        ranks: &[usize],
        needed: usize,
        seed: u64,
    ) -> Result<Self> {
        let modes = shrinking_first(ranks, tensor.shape());
        let (first, rank) = (modes[0], ranks[modes[0]]);
        let Some((basis, rest)) =
            sampled_basis(tensor, squares, first, rank, needed.min(rank), seed)?
        else {
            return Self::to_ranks(tensor, ranks, seed);
        };
        let mut fit = Self::sequentially(rest, &modes[1..], |rest, mode| {
            rest.leading(mode, ranks[mode], seed)
        })?;
        fit.bases[first] = basis;
        Ok(fit)
    }

    /// The same, at the least ranks that leave out a sum of squares of at most `allowed` in all.
    pub fn to_error(tensor: &Dense<'_>, mut allowed: f64, seed: u64) -> Result<Self> {
        // A short mode seldom uses its allowance, which then goes to those after it.
        let mut modes = Vec::from_iter(0..tensor.shape().len());
        modes.sort_by_key(|&mode| tensor.shape()[mode]);
        let mut waiting = modes.len() as f64;
        Self::sequentially(tensor.view(), &modes, |rest, mode| {
            let ((before, length, after), total) = (rest.around(mode), rest.sum_of_squares());
            let (most, mut count) = (length.min(before * after), 32);
            loop {
                let mut pairs = rest.leading(mode, count.min(most), seed)?;
                if let Some(lost) = trim(&mut pairs, total, most, allowed / waiting) {
                    (allowed, waiting) = ((allowed - lost).max(0.0), waiting - 1.0);
                    return Ok(pairs);
                }
                count *= 4;
            }
        })
    }

    fn sequentially(
        mut core: Dense<'_>,
        modes: &[usize],
        mut find: impl FnMut(&Dense<'_>, usize) -> Result<Eigen>,
    ) -> Result<Self> {
        let mut bases = vec![Mat::new(); core.shape().len()];
        for &mode in modes {
            bases[mode] = find(&core, mode)?.vectors;
            core = core.project(mode, bases[mode].as_ref());
        }
        Ok(Self { core: core.into_owned(), bases })
    }

    /// One sweep of higher-order orthogonal iteration (De Lathauwer, De Moor and Vandewalle, 2000): each basis
    /// in turn becomes the best for the others. It reads the tensor once for each half of the modes, and gives
    /// the core's sum of squares between the two.
    pub fn improve(&mut self, tensor: &Dense<'_>, seed: u64) -> Result<f64> {
        let modes =
            shrinking_first(&Vec::from_iter(self.bases.iter().map(Mat::ncols)), tensor.shape());
        self.improve_modes(tensor, &modes, seed)
    }

    /// `rest` is the tensor projected along all modes but these.
    fn improve_modes(&mut self, rest: &Dense<'_>, modes: &[usize], seed: u64) -> Result<f64> {
        if let &[mode] = modes {
            self.bases[mode] = rest.leading(mode, self.bases[mode].ncols(), seed)?.vectors;
            self.core = rest.project(mode, self.bases[mode].as_ref());
            return Ok(self.core.sum_of_squares());
        }
        // The modes that shrink most go to different halves, so that both products are small.
        let halves =
            [0, 1].map(|first| Vec::from_iter(modes.iter().copied().skip(first).step_by(2)));
        let mut between = 0.0;
        for [half, others] in [[&halves[0], &halves[1]], [&halves[1], &halves[0]]] {
            between = self.core.sum_of_squares();
            let project =
                |rest: Dense<'_>, &mode: &usize| rest.project(mode, self.bases[mode].as_ref());
            let smaller = others[1..].iter().fold(project(rest.view(), &others[0]), project);
            self.improve_modes(&smaller, half, seed)?;
        }
        Ok(between)
    }
}

/// Keeps the fewest of a mode's leading directions that leave out at most `allowed` of its `total`, and gives what
/// they do leave out, or `None` if they are too few. The mode's rank is at `most` that given.
pub(super) fn trim(pairs: &mut Eigen, total: f64, most: usize, allowed: f64) -> Option<f64> {
    let mut count = pairs.values.len();
    // A difference of sums is right only to rounding, so a finer allowance needs every value.
    let rest = (total - pairs.values.iter().sum::<f64>()).max(1e-14 * total);
    let mut lost = if count == most { 0.0 } else { rest };
    while count > 1 && lost + pairs.values[count - 1].max(0.0) <= allowed {
        count -= 1;
        lost += pairs.values[count].max(0.0);
    }
    pairs.truncate(count);
    (lost <= allowed).then_some(lost)
}
