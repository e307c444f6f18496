//! The dense and iterative kernels.

mod common;

use common::{bench, random};
use rankwise_core::StopRule;
use rankwise_linalg::{Lanczos, Mat, approximate_nonnegative_least_squares, gram, product};

fn main() {
    let tall = random(10_000, 100);
    bench("linalg: Gram matrix of 10,000 × 100", || gram(tall.as_ref()));

    let kernel = Mat::from_fn(1500, 1500, |i, j| 1.0 + i.min(j) as f64);
    bench("linalg: 20 eigenpairs of 1,500 × 1,500", || {
        Lanczos::new(20).solve(&kernel.as_ref()).unwrap()
    });

    let design = random(200, 100);
    let (gram, stop) = (gram(design.as_ref()), StopRule { max_iterations: 10, tolerance: 0.0 });
    let targets = product(tall.as_ref(), gram.as_ref());
    bench("linalg: 10 NNLS sweeps of 10,000 × 100", || {
        approximate_nonnegative_least_squares(gram.as_ref(), targets.clone().as_mut(), stop)
            .unwrap()
    });
}
