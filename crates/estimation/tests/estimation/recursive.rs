use rand::RngExt;
use rankwise_core::{Persist, stream};
use rankwise_estimation::{FixedRls, LeastSquares, Rls, RlsError};
use rankwise_linalg::Mat;

fn noise(rows: usize, columns: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut random = stream(seed, 0);
    (0..rows).map(|_| (0..columns).map(|_| random.random_range(-1.0..1.0)).collect()).collect()
}

fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "{found:?} is not {expected:?}");
}

#[test]
fn every_step_is_the_batch_solution() {
    let n = 13;
    for (forgetting, window) in [(1.0, 1000), (0.95, 1000), (1.0, 30), (0.95, 30)] {
        let mut rows = noise(150, n + 1, 1);
        if window == 30 {
            rows[40][2] = 1e12;
        }
        let mut rls = Rls::new(n).unwrap().with_forgetting(forgetting).unwrap();
        rls = if window == 30 { rls.with_window(window).unwrap() } else { rls };
        for (t, row) in rows.iter().enumerate() {
            let step = rls.update(&row[..n], row[n]).unwrap();
            let kept = (t + 1).min(window);
            let entry = |i: usize, j: usize| rows[t - i][j] * f64::powf(forgetting, i as f64 / 2.0);
            let (x, y) = (Mat::from_fn(kept, n, entry), Mat::from_fn(kept, 1, |i, _| entry(i, n)));
            let batch = LeastSquares::new().intercept(false).fit(&x, y.as_ref()).unwrap().model;
            let batch = Vec::from_iter(batch.coefficients().col(0).iter().copied());
            assert_near(&rls.coefficients(), &batch, 1e-8);
            assert_near(&[step.posterior_error], &[row[n] - rls.predict(&row[..n]).unwrap()], 1e-3);
        }
    }
}

#[test]
fn it_holds_without_excitation_and_outlives_an_outlier() {
    let mut rls = FixedRls::<f64, 3>::new().with_forgetting(0.98).unwrap();
    let mut feed = |rows: &[Vec<f64>], slope: f64, excited: bool| {
        for row in rows {
            let x = [row[0], if excited { row[1] } else { 0.3 * row[0] }, 1.0];
            rls.update(&x, x[0] + slope * x[1] + 1e-3 * row[2]).unwrap();
        }
        assert!(rls.covariance().flatten().all(|entry| entry.abs() < 1e9));
        rls.coefficients()
    };
    feed(&noise(300, 3, 2), 2.0, true);
    assert_near(&feed(&noise(200_000, 3, 3), 2.0, false), &[1.0, 2.0, 0.0], 0.01);
    assert_near(&feed(&noise(600, 3, 4), -1.0, true), &[1.0, -1.0, 0.0], 0.01);
    feed(&[vec![0.5, 1e12, 0.0]], -1.0, true);
    assert_near(&feed(&noise(4000, 3, 5), 4.0, true), &[1.0, 4.0, 0.0], 0.01);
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

#[test]
fn it_resumes_to_the_bit_and_a_refused_sample_changes_nothing() {
    let mut rls = Rls::<f32>::new(2).unwrap().with_window(7).unwrap();
    for row in noise(40, 3, 7) {
        let (parts, x) = (rls.to_parts(), [row[0] as f32, row[1] as f32]);
        let mut resumed = Rls::<f32>::from_parts(&parts).unwrap();
        assert_eq!(rls.update(&[1.0, f32::NAN], 1.0), Err(RlsError::Regressor(1)));
        assert_eq!(rls.update(&x, f32::NAN), Err(RlsError::Response));
        assert_eq!(rls.update(&[1e30, 1.0], 1.0), Err(RlsError::Overflow));
        assert_eq!(rls.to_parts(), parts);
        assert_eq!(resumed.update(&x, row[2] as f32), rls.update(&x, row[2] as f32));
        assert_eq!(resumed.to_parts(), rls.to_parts());
    }
}
