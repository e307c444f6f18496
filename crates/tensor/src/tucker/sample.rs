//! A mode's leading subspace from a sample of its fibres.

use rand::RngExt;
use rankwise_core::{Result, stream};
use rankwise_linalg::Mat;

use crate::Dense;

/// The fewest fibres in a sample, in all and for each entry of a fibre.
const FIBRES: (usize, usize) = (2000, 10);

/// Neighbouring fibres share cache lines, so they are taken in runs.
const RUN: usize = 4;

/// A basis of `rank` directions for `mode`, and the tensor projected on it; the tensor has this sum of `squares`.
///
/// It is `None` if sampling would save little, or if the basis may lack one of the `needed` leading directions:
/// because the last of those does not stand clear of the rest, or because the whole tensor has more outside the basis
/// than the sample foretold, as it does when a component lives in few fibres.
pub(super) fn sampled_basis(
    tensor: &Dense<'_>,
    squares: f64,
    mode: usize,
    rank: usize,
    needed: usize,
    seed: u64,
) -> Result<Option<(Mat<f64>, Dense<'static>)>> {
    let (before, length, after) = tensor.around(mode);
    let (fibres, count) = (before * after, FIBRES.0.max(FIBRES.1 * length).next_multiple_of(RUN));
    if fibres < 4 * count || length < 2 * rank {
        return Ok(None);
    }
    let (mut values, mut random) = (vec![0.0; count * length], stream(seed, 0));
    let stratum = fibres / (count / RUN);
    for (index, run) in values.chunks_exact_mut(RUN * length).enumerate() {
        let first = index * stratum + random.random_range(0..=stratum - RUN);
        for (fibre, out) in (first..).zip(run.chunks_exact_mut(length)) {
            let entries = tensor.values()[fibre / after * length * after + fibre % after..]
                .iter()
                .step_by(after);
            out.iter_mut().zip(entries).for_each(|(slot, value)| *slot = *value);
        }
    }
    let sample = Dense::from_parts(vec![count, length], values);
    let pairs = sample.leading(1, rank, seed)?;
    let (weakest, outside) =
        (pairs.values[needed - 1], sample.sum_of_squares() - pairs.values.iter().sum::<f64>());
    if weakest <= 4.0 * outside.max(1e-12 * pairs.values[0]) / (length - rank) as f64 {
        return Ok(None);
    }
    let projected = tensor.project(mode, pairs.vectors.as_ref());
    let unforeseen =
        (squares - projected.sum_of_squares()) * count as f64 / fibres as f64 - outside;
    Ok((unforeseen.abs() < 0.5 * weakest).then_some((pairs.vectors, projected)))
}
