//! Known answers for the kernels.

mod descent;
mod eigen;
mod factorizations;
mod measures;
mod nnls;
mod products;
mod schur;
mod simd;
mod svd;

use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use rankwise_linalg::{Mat, orthonormal_basis, scale_columns};

fn random(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut stream = rankwise_core::stream(seed, 0);
    Mat::from_fn(rows, columns, |_, _| stream.random::<f64>() - 0.5)
}

/// A matrix with these singular values and random singular vectors.
fn planted((rows, columns): (usize, usize), spectrum: &[f64], seed: u64) -> Mat<f64> {
    let basis = |length, seed| orthonormal_basis(random(length, spectrum.len(), seed).as_ref());
    let mut left = basis(rows, seed);
    scale_columns(&mut left, spectrum.iter().copied());
    left * basis(columns, seed + 1).transpose()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}
