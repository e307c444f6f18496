//! The dense and iterative kernels, each at a small size and a usual one.

mod common;

use common::{bench, random};
use rankwise_core::StopRule;
use rankwise_linalg::{
    Lanczos, Mat, Operator, SparseOperator, TruncatedSvd, approximate_nonnegative_least_squares,
    gram, nonnegative_least_squares, product, svd,
};

fn main() {
    for (size, rows, columns, k) in [("20 × 10", 20, 10, 3), ("10,000 × 100", 10_000, 100, 20)] {
        let tall = random(rows, columns);
        let tall = tall.as_ref();
        bench(&format!("linalg: Gram matrix of {size}"), || gram(tall));
        bench(&format!("linalg: whole SVD of {size}"), || svd(tall).unwrap());
        bench(&format!("linalg: {k} triplets of {size}"), || {
            TruncatedSvd::new(k).solve(&tall).unwrap()
        });

        let design = random(columns, k);
        bench(&format!("linalg: exact NNLS of {size}, k = {k}"), || {
            nonnegative_least_squares(design.as_ref(), tall.transpose()).unwrap()
        });

        let gram = gram(random(2 * columns, columns).as_ref());
        let targets = product(tall, gram.as_ref());
        let stop = StopRule { max_iterations: 10, tolerance: 0.0 };
        bench(&format!("linalg: 10 NNLS sweeps of {size}"), || {
            approximate_nonnegative_least_squares(gram.as_ref(), targets.clone().as_mut(), stop)
                .unwrap()
        });
    }

    for (size, order, k) in [("20 × 20", 20, 3), ("1,500 × 1,500", 1500, 20)] {
        let kernel = Mat::from_fn(order, order, |i, j| 1.0 + i.min(j) as f64);
        bench(&format!("linalg: {k} eigenpairs of {size}"), || {
            Lanczos::new(k).solve(&kernel.as_ref()).unwrap()
        });
    }

    let counts = common::counts(20);
    let sparse = SparseOperator::new(&counts);
    let block = random(sparse.shape().1, 16);
    bench("linalg: 1M tokens times 16 vectors", || sparse.apply(block.as_ref()));
    bench("linalg: 20 triplets of 1M tokens", || TruncatedSvd::new(20).solve(&sparse).unwrap());
}
