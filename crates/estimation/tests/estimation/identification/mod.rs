//! Identification of planted systems.

mod contract;
mod models;
mod search;

use rand::RngExt;
use rankwise_core::{Fit, stream};
use rankwise_estimation::{Arx, ArxModel};
use rankwise_linalg::Mat;

fn noise(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut random = stream(seed, 0);
    Mat::from_fn(rows, columns, |_, _| random.random_range(-1.0..1.0))
}

/// y(t) − 1.5 y(t−1) + 0.7 y(t−2) = u(t−d) + 0.5 u(t−d−1) + e(t), driven by the first input.
fn resonator(u: &Mat<f64>, delay: usize, error: f64) -> Mat<f64> {
    let mut y = noise(u.nrows(), 1, 99) * error;
    for t in (delay + 1).max(2)..u.nrows() {
        let driven = u[(t - delay, 0)] + 0.5 * u[(t - delay - 1, 0)];
        y[(t, 0)] += 1.5 * y[(t - 1, 0)] - 0.7 * y[(t - 2, 0)] + driven;
    }
    y
}

fn fit(arx: Arx, u: &Mat<f64>, y: &Mat<f64>) -> Fit<ArxModel> {
    arx.fit(u.as_ref(), y.as_ref()).unwrap()
}
