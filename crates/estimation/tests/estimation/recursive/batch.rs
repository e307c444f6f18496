use proptest::prelude::*;
use rankwise_estimation::{FixedRls, LeastSquares, Rls};
use rankwise_linalg::{Mat, product, pseudo_inverse};

use super::{assert_near, noise};
use crate::seeded;

fn estimator(n: usize, forgetting: f64, window: Option<usize>) -> Rls {
    let rls = Rls::new(n).unwrap().with_forgetting(forgetting).unwrap();
    window.into_iter().try_fold(rls, Rls::with_window).unwrap()
}

fn entries(matrix: &Mat<f64>) -> Vec<f64> {
    matrix.row_iter().flat_map(|row| row.iter().copied()).collect()
}

#[test]
fn every_step_is_the_batch_solution() {
    let n = 13;
    for (forgetting, window) in [(1.0, None), (0.95, None), (1.0, Some(30)), (0.95, Some(30))] {
        let mut rows = noise(150, n + 1, 1);
        if window.is_some() {
            rows[40][2] = 1e12;
        }
        let mut rls = estimator(n, forgetting, window);
        for (t, row) in rows.iter().enumerate() {
            let step = rls.update(&row[..n], row[n]).unwrap();
            let kept = window.unwrap_or(usize::MAX).min(t + 1);
            let entry = |i: usize, j: usize| rows[t - i][j] * f64::powf(forgetting, i as f64 / 2.0);
            let (x, y) = (Mat::from_fn(kept, n, entry), Mat::from_fn(kept, 1, |i, _| entry(i, n)));
            let batch = LeastSquares::new().intercept(false).fit(&x, y.as_ref()).unwrap().model;
            assert_near(&rls.coefficients(), &entries(&batch.coefficients().to_owned()), 1e-8);
            assert_near(&[step.posterior_error], &[row[n] - rls.predict(&row[..n]).unwrap()], 1e-3);
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn everything_on_view_follows_from_the_pseudo_inverse(
        n in 1..15usize,
        count in 1..80usize,
        forgetting in prop_oneof![Just(1.0), 0.9..1.0],
        window in prop::option::of(1..40usize),
        seed: u64,
    ) {
        let rows = noise(count, n + 2, seed);
        let weight = |t: usize| if t % 7 == 3 { 0.0 } else { 1.5 + rows[t][n + 1] };
        let mut rls = estimator(n, forgetting, window);
        for (t, row) in rows.iter().enumerate() {
            rls.update_weighted(&row[..n], row[n], weight(t)).unwrap();
        }
        let (last, kept) = (count - 1, window.unwrap_or(count).min(count));
        let fade = |age: usize| forgetting.powi(age as i32);
        let entry = |age: usize, j: usize| rows[last - age][j] * (weight(last - age) * fade(age)).sqrt();
        let (x, y) = (Mat::from_fn(kept, n, entry), Mat::from_fn(kept, 1, |i, _| entry(i, n)));
        let inverse = pseudo_inverse(x.as_ref()).unwrap();
        let theta = product(inverse.as_ref(), y.as_ref());
        let p = product(inverse.as_ref(), inverse.transpose());
        let tolerance = 1e-9 * (1.0 + p.norm_max());
        assert_near(&rls.coefficients(), &entries(&theta), tolerance);
        assert_near(&Vec::from_iter(rls.covariance().flatten()), &entries(&p), tolerance);
        let gain = product(p.as_ref(), Mat::from_fn(n, 1, |j, _| rows[0][j]).as_ref());
        assert_near(&rls.gain(&rows[0][..n]).unwrap(), &entries(&gain), tolerance);

        let weighty = Vec::from_iter((0..kept).filter(|age| weight(last - age) > 0.0).map(fade));
        prop_assert_eq!(rls.rank(), weighty.len().min(n));
        let freedom = weighty.iter().sum::<f64>() - rls.rank() as f64;
        if freedom > 0.1 {
            let residual = (y - product(x.as_ref(), theta.as_ref())).squared_norm_l2();
            assert_near(&[rls.noise_variance().unwrap()], &[residual / freedom], 1e-8);
        }
    }

    #[test]
    fn a_sample_moves_the_coefficients_by_its_gain(n in 1..15usize, weight in 0.0..5.0, seed: u64) {
        let (mut rls, rows) = (estimator(n, 0.95, None), noise(3 * n + 1, n + 1, seed));
        for row in &rows[1..] {
            rls.update(&row[..n], row[n]).unwrap();
        }
        let (x, y) = (&rows[0][..n], rows[0][n]);
        let (before, prediction) = (rls.coefficients(), rls.predict(x).unwrap());
        let step = rls.update_weighted(x, y, weight).unwrap();
        let errors = [y - prediction, y - rls.predict(x).unwrap()];
        assert_near(&[step.prior_error, step.posterior_error], &errors, 1e-10);
        let moved = before.iter().zip(rls.gain(x).unwrap());
        let moved = moved.map(|(before, gain)| before + gain * weight * step.prior_error);
        assert_near(&rls.coefficients(), &Vec::from_iter(moved), 1e-10);
    }

    #[test]
    fn both_sizes_give_the_same_bits(forgetting in 0.5..1.0f32, seed: u64) {
        let mut fixed = FixedRls::<f32, 13, 20>::new().with_forgetting(forgetting).unwrap();
        let mut rls = Rls::new(13).unwrap().with_forgetting(forgetting).unwrap().with_window(20).unwrap();
        for row in noise(50, 14, seed) {
            let row = Vec::from_iter(row.iter().map(|&value| value as f32));
            prop_assert_eq!(fixed.update(&row[..13], row[13]), rls.update(&row[..13], row[13]));
        }
        prop_assert_eq!(fixed.coefficients().to_vec(), rls.coefficients());
    }
}

#[test]
fn duplicated_columns_share_their_coefficient() {
    let mut rls = Rls::new(3).unwrap();
    for row in noise(5000, 2, 6) {
        rls.update(&[row[0], 1e-9 * row[1], row[0]], 4.0 * row[0] + row[1]).unwrap();
    }
    let found = rls.coefficients();
    assert_near(&[found[0], found[1] * 1e-9, found[2]], &[2.0, 1.0, 2.0], 1e-9);
}
