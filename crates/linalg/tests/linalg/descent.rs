use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rankwise_core::{Status, StopRule};
use rankwise_linalg::{approximate_nonnegative_least_squares, gram, mat, product};

use crate::random;

const TIGHT: StopRule = StopRule { max_iterations: 5000, tolerance: 1e-12 };

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn solutions_meet_the_optimality_conditions(k in 1usize..9, n in 1usize..80, seed: u64) {
        let design = random(30, k, seed);
        let gram = gram(design.as_ref());
        let targets = product(random(n, 30, !seed).as_ref(), design.as_ref());
        let mut solution = targets.clone();
        let report = approximate_nonnegative_least_squares(gram.as_ref(), solution.as_mut(), TIGHT).unwrap();
        prop_assert_eq!(report.status, Status::Converged);
        let gradient = product(solution.as_ref(), gram.as_ref()) - targets;
        for (i, j) in (0..n).flat_map(|i| (0..k).map(move |j| (i, j))) {
            let (x, slope) = (solution[(i, j)], gradient[(i, j)]);
            prop_assert!(x >= 0.0 && slope > -1e-9 && (x * slope).abs() < 1e-9);
        }
    }
}

#[test]
fn a_zero_column_gets_zero_and_a_wrong_shape_an_error() {
    let gram = mat![[2.0, 0.0], [0.0, 0.0]];
    let mut rows = mat![[3.0, 0.0]];
    approximate_nonnegative_least_squares(gram.as_ref(), rows.as_mut(), TIGHT).unwrap();
    assert_eq!(rows, mat![[1.5, 0.0]]);
    let error = approximate_nonnegative_least_squares(gram.as_ref(), mat![[1.0]].as_mut(), TIGHT)
        .unwrap_err();
    insta::assert_snapshot!(error, @"the Gram matrix is 2 × 2, but there are 1 unknowns");
}
