//! Hidden Markov models.

mod inference;
mod learning;

use rand::RngExt;
use rankwise_core::stream;
use rankwise_latent::hmm::{Covariance, HmmModel};
use rankwise_linalg::Mat;

/// Random rows of probabilities, with the share `stay` on the diagonal.
fn rows(k: usize, width: usize, stay: f64, seed: u64) -> Mat<f64> {
    let mut random = stream(seed, width as u64);
    let drawn = Mat::from_fn(k, width, |_, _| random.random::<f64>().powi(3) + 1e-3);
    let totals = Vec::from_iter(drawn.row_iter().map(|row| row.sum()));
    Mat::from_fn(k, width, |i, j| {
        (1.0 - stay) * drawn[(i, j)] / totals[i] + stay * f64::from(i == j)
    })
}

fn discrete(k: usize, symbols: usize, stay: f64, seed: u64) -> HmmModel {
    let (transitions, emissions) = (rows(k, k, stay, seed), rows(k, symbols, 0.0, seed + 1));
    HmmModel::discrete(&vec![1.0 / k as f64; k], transitions.as_ref(), emissions.as_ref()).unwrap()
}

/// Three overlapping, correlated Gaussians in the plane.
fn gaussian() -> HmmModel {
    let means = rankwise_linalg::mat![[0.0, 0.0], [2.0, 0.5], [0.5, 2.0]];
    let covariances = [1.0, 0.5, 0.5, 1.0, 0.5, 0.0, 0.0, 2.0, 1.0, -0.3, -0.3, 0.4];
    let (initial, transitions) = ([0.5, 0.25, 0.25], rows(3, 3, 0.7, 1));
    HmmModel::gaussian(
        &initial,
        transitions.as_ref(),
        means.as_ref(),
        Covariance::Full,
        &covariances,
    )
    .unwrap()
}
