//! Least squares, in one batch and a sample at a time.

mod common;

use rankwise_estimation::{FixedRls, LeastSquares};

fn main() {
    let table = common::random(20_000, 21);
    let (x, y) = table.split_at_col(20);
    common::bench("estimation: least squares, 20,000 × 20", || {
        LeastSquares::new().fit(x, y).unwrap()
    });
    let samples = table.subcols(0, 9).transpose().to_owned();
    common::bench("estimation: 20,000 RLS updates, 8 coefficients", || {
        let mut rls = FixedRls::<f64, 8>::new().with_forgetting(0.99).unwrap();
        for sample in (0..samples.ncols()).map(|at| samples.col_as_slice(at)) {
            rls.update(&sample[..8], sample[8]).unwrap();
        }
        rls.coefficients()
    });
}
