//! Recursive least squares against the batch solution, and against plain forgetting.

mod batch;
mod contract;
mod hold;

use rand::RngExt;
use rankwise_core::stream;

/// Rows of numbers drawn evenly from between −1 and 1.
fn noise(rows: usize, columns: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut random = stream(seed, 0);
    (0..rows).map(|_| (0..columns).map(|_| random.random_range(-1.0..1.0)).collect()).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}
