//! Lyapunov equations, Gramians and the Hankel operator.

use rankwise_control::{Mat, MatRef, StateSpace, Time, lyapunov};
use rankwise_linalg::singular_values;

use crate::systems::*;

fn residual(a: MatRef<'_, f64>, x: &Mat<f64>, q: Mat<f64>, time: Time) -> f64 {
    let left = if time == Time::Continuous {
        a * x + x * a.transpose()
    } else {
        a * x * a.transpose() - x
    };
    (left + q).norm_max() / x.norm_max()
}

fn squares(system: &StateSpace) -> [Mat<f64>; 2] {
    let gramians = system.gramians().unwrap();
    [gramians.controllability, gramians.observability].map(|factor| &factor * factor.transpose())
}

#[test]
fn lyapunov_equations_are_solved_for_any_matrix() {
    for time in TIMES {
        let (a, q) = (random(45, 45, 1), random(45, 45, 2));
        assert!(
            residual(a.as_ref(), &lyapunov(a.as_ref(), q.as_ref(), time).unwrap(), q, time) < 1e-11
        );
    }
}

#[test]
fn the_gramians_solve_their_equations() {
    for (time, n) in TIMES.into_iter().flat_map(|time| [1, 2, 7, 70].map(|n| (time, n))) {
        let system = stable(n, time, 3);
        let ([p, q], b, c) = (squares(&system), system.b(), system.c());
        assert!(residual(system.a(), &p, b * b.transpose(), time) < 1e-13);
        assert!(residual(system.a().transpose(), &q, c.transpose() * c, time) < 1e-13);
    }
}

#[test]
fn small_values_keep_their_digits() {
    // The Gramians of the sum of 1/(s + i − ½) are the Hilbert matrix, whose determinant is known.
    let n = 12;
    let lags = (0..n).map(|i| lag(f64::from(i) + 0.5));
    let values = lags.reduce(|x, y| x.plus(&y).unwrap()).unwrap().hankel_singular_values().unwrap();
    let factorials = |n: i32| (1..n).map(|k| f64::from(n - k) * f64::from(k).ln()).sum::<f64>();
    let determinant = 4.0 * factorials(n) - factorials(2 * n);
    assert!(values[11] < 1e-15 * values[0]);
    assert!((values.iter().map(|value| value.ln()).sum::<f64>() - determinant).abs() < 1e-5);
}

#[test]
fn a_filter_has_the_singular_values_of_its_hankel_matrix() {
    let taps = [0.3, -1.0, 2.0, 0.5, -0.1];
    let hankel = Mat::from_fn(5, 5, |i, j| taps.get(i + j).copied().unwrap_or(0.0));
    let truth = singular_values(hankel.as_ref()).unwrap();
    for (found, truth) in fir(&taps).hankel_singular_values().unwrap().into_iter().zip(truth) {
        assert_close(found, truth, 1e-9);
    }
}

#[test]
fn the_units_of_states_signals_and_time_do_not_matter() {
    let chain = Mat::from_fn(40, 40, |i, j| [-2.0, 1.0].get(i.abs_diff(j)).copied().unwrap_or(0.0));
    for system in [stable(40, Time::Continuous, 4), around(chain, Time::Continuous, 4)] {
        let truth = system.hankel_singular_values().unwrap();
        let exponents = random(40, 1, 5);
        let unit = |i| 1e24f64.powf(exponents[(i, 0)]);
        for (speed, gain) in [(1.0, 1.0), (1e100, 1e-150), (1e-100, 1e150)] {
            let a = Mat::from_fn(40, 40, |i, j| system.a()[(i, j)] * speed * unit(j) / unit(i));
            let b = Mat::from_fn(40, 3, |i, j| system.b()[(i, j)] * speed / unit(i));
            let c = Mat::from_fn(2, 40, |i, j| system.c()[(i, j)] * gain * unit(j));
            let scaled = StateSpace::new(a, b, c, Mat::zeros(2, 3), Time::Continuous).unwrap();
            for (found, truth) in scaled.hankel_singular_values().unwrap().iter().zip(&truth[..12])
            {
                assert_close(found / gain, *truth, 1e-9);
            }
        }
    }
}

#[test]
fn a_balanced_realisation_is_minimal_with_equal_diagonal_gramians() {
    for time in TIMES {
        let once = stable(6, time, 6);
        let twice = rotated(&once.plus(&once).unwrap());
        let (balanced, values) =
            (twice.balanced().unwrap(), once.hankel_singular_values().unwrap());
        assert_eq!(balanced.states(), 6);
        assert!(sampled_error(&balanced, &twice) < 1e-12);
        let diagonal = Mat::from_fn(6, 6, |i, j| if i == j { 2.0 * values[i] } else { 0.0 });
        assert!(squares(&balanced).iter().all(|gramian| (gramian - &diagonal).norm_max() < 1e-12));
    }
}

#[test]
fn a_schmidt_input_in_the_past_gives_its_output_in_the_future() {
    let system = stable(5, TIMES[1], 7);
    for pair in system.schmidt_pairs(3, 300, None).unwrap() {
        let input = |k, j| if k < 300 { pair.input[(299 - k, j)] } else { 0.0 };
        let outputs = system.simulate(Mat::from_fn(600, 3, input).as_ref(), None).unwrap();
        assert!((outputs.get(300.., ..) - &pair.output * pair.value).norm_max() < 1e-11);
        assert_close(pair.input.norm_l2(), 1.0, 1e-11);
    }
    let pair = &lag(2.0).schmidt_pairs(1, 4, Some(0.5)).unwrap()[0];
    assert_close(pair.input[(3, 0)] * pair.output[(1, 0)], 4.0 * (-4.0f64).exp(), 1e-13);
}
