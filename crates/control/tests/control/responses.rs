//! Poles, responses, discretisation and the stable part.

use rankwise_control::{Discretization, Mat, StateSpace, Time, c64, mat};
use rankwise_core::Persist;

use crate::systems::*;

#[test]
fn poles_of_a_companion_matrix_are_its_roots() {
    // (s + 1)(s + 1000)(s + 1000000)
    let a = mat![[-1001001.0, -1001001000.0, -1e9], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let poles = around(a, Time::Continuous, 0).poles().unwrap();
    for (pole, truth) in poles.iter().zip([-1.0, -1e3, -1e6]) {
        assert_close(pole.re, truth, 1e-12);
    }
    assert!((oscillator(5.0, 0.6).poles().unwrap()[0] - c64::new(-3.0, 4.0)).norm() < 1e-14);
}

#[test]
fn the_frequency_response_is_the_transfer_function() {
    let frequencies = Vec::from_iter((0..20).map(|k| 0.3 * f64::from(k)));
    for time in TIMES {
        let system = stable(40, time, 1);
        for (found, &at) in
            system.frequency_response(&frequencies).unwrap().iter().zip(&frequencies)
        {
            assert!(distance(found, &transfer(&system, at)) < 1e-11);
        }
    }
}

#[test]
fn an_oscillator_has_its_closed_step_and_impulse_responses() {
    let system = oscillator(5.0, 0.6);
    let impulse = system.impulse_response(30, Some(0.1)).unwrap();
    let step = system.step_response(30, Some(0.1)).unwrap();
    for k in 0..30 {
        let t = 0.1 * k as f64;
        let (decay, (sin, cos)) = ((-3.0 * t).exp(), (4.0 * t).sin_cos());
        assert!((impulse[k][(0, 0)] - 6.25 * decay * sin).abs() < 1e-13);
        assert!((step[k][(0, 0)] - (1.0 - decay * (cos + 0.75 * sin))).abs() < 1e-13);
    }
}

#[test]
fn simulation_is_convolution_with_the_impulse_response() {
    let (system, inputs) = (stable(5, TIMES[1], 2), random(600, 3, 3));
    let outputs = system.simulate(inputs.as_ref(), None).unwrap();
    let markov = system.impulse_response(600, None).unwrap();
    for k in [0, 1, 255, 256, 257, 599] {
        let terms = (0..=k).map(|lag| inputs.subrows(k - lag, 1) * markov[lag].transpose());
        assert!((terms.reduce(|x, y| x + y).unwrap() - outputs.subrows(k, 1)).norm_max() < 1e-12);
    }
}

#[test]
fn holding_is_exact_for_an_integrator_and_a_stiff_lag() {
    let double = siso(mat![[0.0, 1.0], [0.0, 0.0]], &[0.0, 1e12], &[1.0, 0.0], Time::Continuous);
    let held = double.discretize(3.0, Discretization::ZeroOrderHold).unwrap();
    assert!((held.a() - mat![[1.0, 3.0], [0.0, 1.0]]).norm_max() < 1e-14);
    assert_close(held.b()[(0, 0)], 4.5e12, 1e-14);
    let held = lag(200.0).discretize(1.0, Discretization::ZeroOrderHold).unwrap();
    assert_close(held.a()[(0, 0)], (-200.0f64).exp(), 1e-11);
}

#[test]
fn tustin_only_warps_the_frequency() {
    let system = stable(6, Time::Continuous, 4);
    let sampled = system.discretize(0.4, Discretization::Tustin).unwrap();
    let warped = 5.0 * (0.2f64 * 3.0).tan();
    assert!(distance(&transfer(&sampled, 3.0), &transfer(&system, warped)) < 1e-13);
}

#[test]
fn the_two_parts_add_up_to_the_system() {
    for time in TIMES {
        let system = around(random(60, 60, 5) * 0.7, time, 5);
        let parts = system.split().unwrap();
        let is_stable =
            |z: &c64| if time == Time::Continuous { z.re < 0.0 } else { z.norm() < 1.0 };
        assert!(parts.stable.poles().unwrap().iter().all(is_stable));
        assert!(!parts.unstable.poles().unwrap().iter().any(is_stable));
        assert!(parts.stable.states().min(parts.unstable.states()) > 10);
        assert!(sampled_error(&system, &parts.stable.plus(&parts.unstable).unwrap()) < 1e-9);
    }
}

#[test]
fn rounding_neither_hides_an_integrator_nor_invents_one() {
    for count in 1..=3 {
        let chain =
            around(Mat::from_fn(count, count, |i, j| f64::from(j == i + 1)), Time::Continuous, 6);
        let slow = around(mat![[-1e-3]], Time::Continuous, 7);
        let system =
            rotated(&stable(8, Time::Continuous, 8).plus(&chain).unwrap().plus(&slow).unwrap());
        assert_eq!(system.split().unwrap().unstable.states(), count);
    }
    assert!(rotated(&lag(1e-6).plus(&lag(1e4)).unwrap()).is_stable().unwrap());
    assert!(!rotated(&oscillator(2.0, 0.0).plus(&lag(1.0)).unwrap()).is_stable().unwrap());
}

#[test]
fn a_system_is_stored_whole() {
    for system in [stable(3, TIMES[0], 9), stable(3, TIMES[1], 9), around(Mat::new(), TIMES[0], 9)]
    {
        assert_eq!(StateSpace::from_parts(&system.to_parts()).unwrap(), system);
    }
}
