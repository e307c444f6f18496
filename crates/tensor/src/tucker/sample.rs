//! A mode's leading subspace from a sample of its fibres.

use rand::RngExt;
use rankwise_core::{Result, huge_zeros, stream};
use rankwise_linalg::Mat;
use rayon::prelude::*;

use crate::Dense;

/// The fewest fibres in a sample, in all and for each entry of a fibre.
const FIBRES: (usize, usize) = (2000, 10);

/// Neighbouring fibres share cache lines, so they are taken in runs.
const RUN: usize = 4;

/// The most that a sample may miss of a direction. One sweep over the whole tensor makes that good.
const TURN: f64 = 0.1;

/// A basis of `rank` directions for `mode`, and the tensor projected on it; the tensor has this sum of `squares`.
///
/// It is `None` if sampling would save little, or if the basis may lack one of the `needed` leading directions:
/// because even a larger sample does not show the last of those clear of noise, or because the whole tensor has more outside the basis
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
    let (fibres, mut count) = (before * after, FIBRES.0.max(FIBRES.1 * length));
    while 4 * count <= fibres && length >= 2 * rank {
        let sample = draw(tensor, mode, count / RUN, seed);
        let (drawn, pairs) = (sample.shape()[0] as f64, sample.leading(1, rank, seed)?);
        let outside = sample.sum_of_squares() - pairs.values.iter().sum::<f64>();
        let noise = outside.max(1e-12 * pairs.values[0]) / (length - rank) as f64;
        let (aspect, weakest) = (length as f64 / drawn, pairs.values[needed - 1]);
        // Noise alone reaches this far (Marchenko and Pastur, 1967).
        let edge = (1.0 + aspect.sqrt()).powi(2) * noise;
        if weakest <= 1.05 * edge {
            break;
        }
        // Noise turns a direction (Paul, 2007). It holds this much more than its due in the sample, and as much less
        // outside it.
        let excess = |value: f64| aspect * noise * value / (value - noise);
        let turn = excess(weakest) / (weakest - noise);
        if turn > TURN {
            count = (1.5 * drawn * turn / TURN) as usize;
            continue;
        }
        let projected = tensor.project(mode, pairs.vectors.as_ref());
        let (signal, spare) = pairs.values.split_at(needed);
        let flattery = signal.iter().map(|&value| 2.0 * excess(value));
        // A spare direction that noise alone could give holds only noise outside the sample.
        let foretold = outside
            + flattery.chain(spare.iter().map(|value| value.min(edge) - noise)).sum::<f64>();
        let unforeseen = (squares - projected.sum_of_squares()) * drawn / fibres as f64 - foretold;
        return Ok((unforeseen.abs() < 0.5 * weakest).then_some((pairs.vectors, projected)));
    }
    Ok(None)
}

/// So many `runs` of fibres along `mode`, a row for each fibre, spread evenly over the tensor.
fn draw(tensor: &Dense<'_>, mode: usize, runs: usize, seed: u64) -> Dense<'static> {
    let (before, length, after) = tensor.around(mode);
    let (mut values, stratum) = (huge_zeros(runs * RUN * length), before * after / runs);
    let mut random = stream(seed, 0);
    let firsts =
        Vec::from_iter((0..runs).map(|run| run * stratum + random.random_range(0..=stratum - RUN)));
    let runs = values.par_chunks_mut(RUN * length).zip(firsts).with_min_len(64);
    runs.for_each(|(run, first)| {
        for (fibre, out) in (first..).zip(run.chunks_exact_mut(length)) {
            let start = fibre / after * length * after + fibre % after;
            let entries = tensor.values()[start..].iter().step_by(after);
            out.iter_mut().zip(entries).for_each(|(slot, value)| *slot = *value);
        }
    });
    Dense::from_parts(vec![values.len() / length, length], values)
}
