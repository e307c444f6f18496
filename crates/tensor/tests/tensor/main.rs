//! Planted models and closed forms are met by every method.

mod algebra;
mod cp;
mod diagnostics;
mod moments;
mod power;
mod sparse;
mod trust;
mod tucker;

use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use rankwise_core::{CsrView, Result, stream};
use rankwise_linalg::{Mat, Matrix};
use rankwise_tensor::Dense;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// A matrix for each mode, with entries drawn evenly from between `least` and 1.
fn factors(shape: &[usize], k: usize, least: f64, seed: u64) -> Vec<Mat<f64>> {
    let mut random = stream(seed, 0);
    shape
        .iter()
        .map(|&length| Mat::from_fn(length, k, |_, _| random.random_range(least..1.0)))
        .collect()
}

fn noise(shape: &[usize], seed: u64) -> Dense<'static> {
    let mut random = stream(seed, 1);
    Dense::from_fn(shape, |_| random.random_range(-1.0..1.0)).unwrap()
}

/// The sum of the outer products of the factors' columns, from the definition.
fn outer_sum(factors: &[Mat<f64>]) -> Dense<'static> {
    let term = |index: &[usize], r| {
        index.iter().zip(factors).map(|(&i, factor)| factor[(i, r)]).product::<f64>()
    };
    let shape = Vec::from_iter(factors.iter().map(Mat::nrows));
    Dense::from_fn(&shape, |index| (0..factors[0].ncols()).map(|r| term(index, r)).sum()).unwrap()
}

fn mapped(tensor: &Dense<'_>, mut change: impl FnMut(usize, f64) -> f64) -> Dense<'static> {
    let values = tensor.values().iter().enumerate().map(|(place, &value)| change(place, value));
    Dense::new(tensor.shape(), Vec::from_iter(values)).unwrap()
}

/// The tensor plus noise of this relative size.
fn noisy(tensor: &Dense<'_>, level: f64, seed: u64) -> Dense<'static> {
    let (noise, norm) = (noise(tensor.shape(), seed), |tensor: &Dense<'_>| {
        tensor.values().iter().map(|x| x * x).sum::<f64>().sqrt()
    });
    let weight = level * norm(tensor) / norm(&noise);
    mapped(tensor, |place, value| value + weight * noise.values()[place])
}

/// `‖data − model‖ / ‖data‖` over the entries that are not missing.
fn distance(data: &Dense<'_>, model: &Dense<'_>) -> f64 {
    assert_eq!(data.shape(), model.shape());
    let unit = data.values().iter().fold(f64::MIN_POSITIVE, |most, x| x.abs().max(most));
    let pairs = || data.values().iter().zip(model.values()).filter(|(x, _)| !x.is_nan());
    let total: f64 = pairs().map(|(x, _)| (x / unit).powi(2)).sum();
    (pairs().map(|(x, y)| ((x - y) / unit).powi(2)).sum::<f64>() / total.max(f64::MIN_POSITIVE))
        .sqrt()
}

/// A matrix of the battery as a tensor of three modes.
fn folded(matrix: CsrView<'_>) -> Result<Dense<'static>> {
    let (rows, columns) = (matrix.nrows(), matrix.ncols());
    let depth = if rows % 2 == 0 { 2 } else { 1 };
    let values = Vec::from_iter(Matrix::from(matrix).entries().map(|(_, _, value)| value));
    Dense::new(&[depth, rows / depth, columns], values)
}
