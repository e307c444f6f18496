//! Known answers for the kernels.

mod eigen;
mod nnls;
mod products;
mod simd;

use rand::RngExt;
use rankwise_linalg::Mat;

fn random(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut stream = rankwise_core::stream(seed, 0);
    Mat::from_fn(rows, columns, |_, _| stream.random::<f64>() - 0.5)
}
