//! Norms with closed forms.

use rankwise_control::{Mat, StateSpace, Time, mat};

use crate::systems::*;

#[test]
fn an_oscillator_has_its_closed_norms() {
    for (omega, zeta) in [(3.0, 0.5), (1e4, 1e-5), (1e-3, 0.05)] {
        let system = oscillator(omega, zeta);
        let peak = system.peak().unwrap();
        assert_close(peak.gain, 0.5 / (zeta * (1.0 - zeta * zeta).sqrt()), 1e-9);
        assert_close(peak.frequency, omega * (1.0 - 2.0 * zeta * zeta).sqrt(), 1e-4);
        assert_close(system.h2_norm().unwrap(), (0.25 * omega / zeta).sqrt(), 1e-10);
        let hankel = 0.25 * ((1.0 + 1.0 / (zeta * zeta)).sqrt() + 1.0);
        assert_close(system.hankel_norm().unwrap(), hankel, 1e-10);
    }
}

#[test]
fn a_peak_may_be_at_either_end() {
    assert_close(lag(4.0).h_infinity_norm().unwrap(), 0.25, 1e-12);
    assert_close(lag(-4.0).peak().unwrap().gain, 0.25, 1e-12);
    // s/(s + 1)
    let high_pass =
        StateSpace::new(mat![[-1.0]], mat![[1.0]], mat![[-1.0]], mat![[1.0]], Time::Continuous)
            .unwrap();
    assert_eq!(high_pass.peak().unwrap().frequency, f64::INFINITY);
    assert_eq!(high_pass.h2_norm().unwrap(), f64::INFINITY);
    let alternating = fir(&[1.0, -2.0, 2.0]);
    assert_close(alternating.peak().unwrap().frequency, std::f64::consts::PI, 1e-5);
    assert_close(alternating.h_infinity_norm().unwrap(), 5.0, 1e-12);
    assert_close(alternating.h2_norm().unwrap(), 3.0, 1e-13);
}

#[test]
fn a_peak_far_from_any_pole_is_found() {
    // Every pole of a filter is at 0, and this one has many lobes.
    let taps = Vec::from_iter(random(30, 1, 1).col(0).iter().copied());
    let gain = |at: f64| {
        let terms =
            (1..).zip(&taps).map(|(k, tap)| rankwise_control::c64::cis(at * f64::from(k)) * tap);
        terms.sum::<rankwise_control::c64>().norm()
    };
    let highest = (0..31416).map(|k| gain(1e-4 * f64::from(k))).fold(0.0, f64::max);
    let peak = fir(&taps).peak().unwrap();
    assert_close(peak.gain, highest, 1e-6);
    assert_close(peak.gain, gain(peak.frequency), 1e-10);
}

#[test]
fn a_system_without_states_has_the_norm_of_its_gain() {
    let d = mat![[3.0, 4.0]];
    let gain =
        StateSpace::new(Mat::new(), Mat::zeros(0, 2), Mat::zeros(1, 0), d, TIMES[1]).unwrap();
    assert_close(gain.h_infinity_norm().unwrap(), 5.0, 1e-15);
    assert_close(gain.h2_norm().unwrap(), 5.0, 1e-15);
    assert_eq!(gain.hankel_norm().unwrap(), 0.0);
}
