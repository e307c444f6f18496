//! Sparse codes over a random dictionary.

mod common;

use rankwise_linalg::Mat;
use rankwise_recovery::{BasisPursuit, Dictionary, Omp};

fn main() {
    let draws = common::random(512, 128);
    let atoms = Mat::from_fn(512, 128, |i, j| draws[(i, j)] - 0.5);
    let sum = |i: usize, j| (1..=10).map(|term| atoms[((i + 37 * term) % 512, j)]).sum::<f64>();
    let (dictionary, signals) = (Dictionary::new(&atoms).unwrap(), Mat::from_fn(10_000, 128, sum));
    common::bench("recovery: OMP of 10,000 signals, 512 × 128", || {
        Omp::sparsity(10).encode(&dictionary, signals.as_ref()).unwrap()
    });
    common::bench("recovery: basis pursuit of 100 signals, 512 × 128", || {
        BasisPursuit::new().encode(&dictionary, signals.subrows(0, 100)).unwrap()
    });
}
