use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rankwise_linalg::{
    Mat, MatRef, mat, nonnegative_least_squares, product, project_on_simplex, pseudo_inverse,
    simplex_least_squares,
};

use crate::random;

fn solve(a: &Mat<f64>, b: &Mat<f64>, sum_to_one: bool) -> Mat<f64> {
    let solver = if sum_to_one { simplex_least_squares } else { nonnegative_least_squares };
    solver(a.as_ref(), b.as_ref()).unwrap()
}

/// A matrix of at most this rank, whose columns 1 and 2 repeat column 0 and are zero if `awkward`.
fn design(m: usize, k: usize, rank: usize, awkward: bool, seed: u64) -> Mat<f64> {
    let a = product(random(m, rank, seed).as_ref(), random(rank, k, !seed).as_ref());
    Mat::from_fn(m, k, |i, j| match j {
        1 if awkward => a[(i, 0)],
        2 if awkward => 0.0,
        _ => a[(i, j)],
    })
}

/// The least residual over every support on which the unconstrained solution is feasible.
fn brute_force(a: &Mat<f64>, b: MatRef<'_, f64>, sum_to_one: bool) -> f64 {
    let (m, k) = a.shape();
    let residuals = (usize::from(sum_to_one)..1 << k).filter_map(|set| {
        let mut support = Vec::from_iter((0..k).filter(|j| set >> j & 1 == 1));
        let origin = if sum_to_one { support.pop() } else { None };
        let origin = |i| origin.map_or(0.0, |j| a[(i, j)]);
        let target = Mat::from_fn(m, 1, |i, _| b[(i, 0)] - origin(i));
        if support.is_empty() {
            return Some(target.norm_l2());
        }
        let edges = Mat::from_fn(m, support.len(), |i, j| a[(i, support[j])] - origin(i));
        let x = product(pseudo_inverse(edges.as_ref()).unwrap().as_ref(), target.as_ref());
        let most = if sum_to_one { 1.0 } else { 1e9 };
        let feasible = x.col(0).iter().all(|&x| x >= 0.0) && x.sum() <= most;
        feasible.then(|| (product(edges.as_ref(), x.as_ref()) - target).norm_l2())
    });
    residuals.fold(f64::INFINITY, f64::min)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn solutions_meet_the_optimality_conditions(
        m in 1usize..30, k in 1usize..30, rank in 1usize..40, awkward: bool, sum_to_one: bool, seed: u64,
    ) {
        let (a, b) = (design(m, k, rank, awkward, seed), random(m, 20, seed ^ 1));
        let x = solve(&a, &b, sum_to_one);
        let slopes = product(a.transpose(), (product(a.as_ref(), x.as_ref()) - b).as_ref());
        for (x, slopes) in x.col_iter().zip(slopes.col_iter()) {
            let level = if sum_to_one { x.transpose() * slopes } else { 0.0 };
            let slack = 1e-12 * (1.0 + x.sum());
            prop_assert!(!sum_to_one || (x.sum() - 1.0).abs() < 1e-14);
            for (&x, slope) in x.iter().zip(slopes.iter()) {
                prop_assert!(x >= 0.0 && slope - level > -slack && (x == 0.0 || slope - level < slack));
            }
        }
    }

    #[test]
    fn no_support_does_better(
        m in 1usize..8, k in 1usize..7, rank in 1usize..8, awkward: bool, sum_to_one: bool, seed: u64,
    ) {
        let (a, b) = (design(m, k, rank, awkward, seed), random(m, 1, seed ^ 1));
        let residual = (product(a.as_ref(), solve(&a, &b, sum_to_one).as_ref()) - &b).norm_l2();
        prop_assert!((residual - brute_force(&a, b.as_ref(), sum_to_one)).abs() < 1e-9);
    }

    #[test]
    fn projection_is_least_squares_on_the_identity(n in 1usize..12, spread in 0.1..20.0, seed: u64) {
        let mut point = random(n, 1, seed) * spread;
        let nearest = solve(&Mat::identity(n, n), &point, true);
        project_on_simplex(point.col_as_slice_mut(0)).unwrap();
        prop_assert!((point - nearest).norm_max() < 1e-13);
    }
}

/// Weights that sum to 1, about half of them zero.
fn planted_weights(k: usize, n: usize) -> Mat<f64> {
    let mut weights = random(k, n, 3) * 0.8;
    (0..n).for_each(|j| project_on_simplex(weights.col_as_slice_mut(j)).unwrap());
    weights
}

#[test]
fn columns_that_differ_in_the_ninth_digit_are_told_apart() {
    let (common, own) = (random(40, 1, 1), random(40, 8, 2));
    let a = Mat::from_fn(40, 8, |i, j| 1.0 + common[(i, 0)] + 1e-9 * own[(i, j)]);
    let weights = planted_weights(8, 500);
    let b = product(a.as_ref(), weights.as_ref());
    for sum_to_one in [false, true] {
        assert!((solve(&a, &b, sum_to_one) - &weights).norm_max() < 1e-4);
    }
}

#[test]
fn scale_changes_nothing() {
    let (a, weights) = (random(12, 5, 1), planted_weights(5, 9));
    let b = product(a.as_ref(), weights.as_ref());
    for (scale, sum_to_one) in [(1e-300, false), (1e300, false), (1e-300, true), (1e300, true)] {
        assert!((solve(&(&a * scale), &(&b * scale), sum_to_one) - &weights).norm_max() < 1e-13);
    }
    let scales = [1e-200, 1e-9, 1.0, 1e30, 1e200];
    let x = solve(&Mat::from_fn(12, 5, |i, j| a[(i, j)] * scales[j]), &b, false);
    assert!((Mat::from_fn(5, 9, |i, j| x[(i, j)] * scales[i]) - weights).norm_max() < 1e-13);
    let mut huge = [1e300, -1e300, 1e300];
    project_on_simplex(&mut huge).unwrap();
    assert_eq!(huge, [0.5, 0.0, 0.5]);
}

#[test]
fn empty_problems_and_errors() {
    assert_eq!(solve(&Mat::zeros(0, 2), &Mat::zeros(0, 1), false), mat![[0.0], [0.0]]);
    assert_eq!(solve(&Mat::zeros(3, 2), &random(3, 1, 0), true), mat![[1.0], [0.0]]);
    assert_eq!(solve(&Mat::zeros(3, 0), &random(3, 2, 0), false).shape(), (0, 2));
    assert_eq!(solve(&random(3, 2, 0), &Mat::zeros(3, 0), true).shape(), (2, 0));
    let error =
        |a: Mat<f64>, b: Mat<f64>| simplex_least_squares(a.as_ref(), b.as_ref()).unwrap_err();
    let errors = [
        error(random(3, 2, 0), random(2, 2, 0)),
        error(random(3, 0, 0), random(3, 2, 0)),
        error(mat![[1.0, f64::NAN]], mat![[1.0]]),
        error(mat![[1.0], [0.0]], mat![[1.0], [f64::INFINITY]]),
        error(mat![[1e-300, 2e-300]], mat![[1e300]]),
        project_on_simplex(&mut []).unwrap_err(),
        project_on_simplex(&mut [0.0, f64::NAN]).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}
