//! The leading subspace of one mode of a dense tensor.

use std::ops::Range;

use rankwise_core::Result;
use rankwise_linalg::{Eigen, Lanczos, Mat, MatRef, TruncatedSvd, gram, orthonormal_basis};

use crate::Dense;

/// The relative residual of a direction. What the subspace fails to hold is about its square.
const TOLERANCE: f64 = 1e-5;

/// A Gram matrix blurs directions whose sum of squares is below this part of the largest.
const GRAM_REACH: f64 = 1e-10;

/// The fewest fibres in one product, so that adding up the products costs little.
const FIBRES: usize = 512;

impl Dense<'_> {
    /// The `count` leading left singular vectors of the unfolding along `mode`, with their squared singular
    /// values. Beyond the unfolding's rank they are any that keep the basis orthonormal.
    pub(crate) fn leading(&self, mode: usize, count: usize, seed: u64) -> Result<Eigen> {
        let (before, length, after) = self.around(mode);
        let solver = TruncatedSvd::new(count.min(before * after)).seed(seed).tolerance(TOLERANCE);
        let view = match (before, after) {
            (1, _) => Some(self.split(mode + 1)),
            (_, 1) => Some(self.split(mode).transpose()),
            _ => None,
        };
        if length <= before * after && (solver.gains_from_gram(length) || view.is_none()) {
            let gram =
                view.map_or_else(|| self.slab_gram(mode, 0..before), |view| gram(view.transpose()));
            let pairs =
                Lanczos::new(count).seed(seed).tolerance(TOLERANCE).solve(&gram.as_ref())?.model;
            if pairs.values[count - 1] >= GRAM_REACH * pairs.values[0] {
                return Ok(pairs);
            }
        }
        let triplets = match view {
            Some(view) => solver.solve(&view)?.model,
            None => solver.solve(&self.unfold(mode)?.as_ref())?.model,
        };
        let (mut values, mut vectors) =
            (Vec::from_iter(triplets.s.iter().map(|s| s * s)), triplets.u);
        if values.len() < count {
            values.resize(count, 0.0);
            vectors.resize_with(length, count, |_, _| 0.0);
            vectors = orthonormal_basis(vectors.as_ref());
        }
        Ok(Eigen { values, vectors })
    }

    /// The Gram matrix of the fibres along `mode`, for a range of the modes before it.
    fn slab_gram(&self, mode: usize, slabs: Range<usize>) -> Mat<f64> {
        let (_, length, after) = self.around(mode);
        let slab = |p: usize| {
            MatRef::from_column_major_slice(
                &self.values()[p * length * after..][..length * after],
                after,
                length,
            )
        };
        if slabs.len() == 1 {
            return gram(slab(slabs.start));
        }
        if slabs.len() * after > 2 * FIBRES.max((1 << 14) / length) {
            let middle = slabs.start + slabs.len() / 2;
            let (mut sum, rest) = rayon::join(
                || self.slab_gram(mode, slabs.start..middle),
                || self.slab_gram(mode, middle..slabs.end),
            );
            sum += rest;
            return sum;
        }
        let mut fibres = Mat::zeros(slabs.len() * after, length);
        slabs
            .enumerate()
            .for_each(|(i, p)| fibres.subrows_mut(i * after, after).copy_from(slab(p)));
        gram(fibres.as_ref())
    }
}
