//! Records of every kind give what they determine, and no more.

use rankwise_core::Status;
use rankwise_machines::{FittedMotor, MotorFit, Record, VoltageTiming};

use super::bench::{Log, MOTOR, Truth, add, estimates, even, levels, noise};

/// Checks that just the constants with these letters are missing, and that the rest are right.
#[track_caller]
fn assert_found(motor: &FittedMotor, truth: Truth, missing: &str) {
    for ((found, truth), letter) in estimates(motor).into_iter().zip(truth).zip("RLKJCVB".chars()) {
        assert_eq!(found.is_none(), missing.contains(letter), "{letter}: {found:?}");
        let is_right =
            found.is_none_or(|found| (found.value - truth).abs() < 4.0 * found.standard_error);
        assert!(is_right, "{letter}: {found:?}, not {truth}");
    }
}

#[test]
fn an_exact_record_gives_exact_constants_at_any_scale() {
    let large = [0.05, 2e-3, 1.2, 0.4, 3.0, 0.02, 2.0];
    let ringing = Log::unloaded(large, 4e-3, levels(&[100.0, 240.0, 0.0, -180.0], 100));
    for (truth, log) in [(MOTOR, Log::steps(MOTOR)), (large, ringing)] {
        let fit = log.fit().unwrap();
        assert_eq!((fit.report.status, &fit.report.warnings[..]), (Status::Converged, &[][..]));
        for (found, truth) in estimates(&fit.model).into_iter().zip(truth) {
            assert!((found.unwrap().value / truth - 1.0).abs() < 2e-3, "{found:?}, not {truth}");
        }
        let machine = fit.model.machine().unwrap();
        assert_eq!(machine.validate(), Ok(()));
        assert_eq!(machine.friction.viscous, fit.model.viscous_friction.unwrap().value);
    }
}

#[test]
fn uneven_samples_a_known_load_and_a_running_start() {
    let mut time = even(600, 5e-4);
    add(&mut time, noise(0, 5, 2e-4, 0.0).map(|shift| shift.clamp(-2e-4, 2e-4)));
    let (voltage, load) = (levels(&[6.0, 12.0, -9.0, 4.0], 150), levels(&[0.0, 0.02, -0.01], 200));
    let log = Log::run(MOTOR, time, voltage, load).thinned(30, 1).noisy(1, 0.0);
    assert_found(&log.fit().unwrap().model, MOTOR, "");
}

#[test]
fn a_shaft_that_is_stuck_half_the_time() {
    let sticky = [2.2, 1.5e-3, 0.023, 3e-6, 0.02, 2e-5, 0.3];
    let log = Log::unloaded(sticky, 5e-4, levels(&[1.0, 8.0, 0.0, -1.5, -6.0, 0.0], 100));
    assert!(log.speed.iter().filter(|&&speed| speed == 0.0).count() > 250);
    assert_found(&log.noisy(2, 0.0).fit().unwrap().model, sticky, "");
}

#[test]
fn losses_that_are_absent_are_found_near_zero() {
    let ideal = [2.2, 1.5e-3, 0.023, 3e-6, 0.0, 0.0, 0.0];
    assert_found(&Log::steps(ideal).noisy(3, 0.0).fit().unwrap().model, ideal, "");
}

#[test]
fn a_voltage_that_changes_between_samples_does_not_bias_the_inductance() {
    let fine = Log::unloaded(MOTOR, 1e-4, levels(&[6.0, 12.0, 0.0, -9.0, 4.0], 500));
    let motor = fine.thinned(2, 5).noisy(4, 0.0).fit().unwrap().model;
    assert_found(&motor, MOTOR, "");
    assert!(matches!(motor.voltage_timing, VoltageTiming::Early(0.37..0.43)));

    let waves = |t: f64| 8.0 * (60.0 * t).sin() + 3.0 * (500.0 * t).sin();
    let stairs = even(10_000, 5e-5).into_iter().map(|t| waves(t + 2.5e-5));
    let mut smooth = Log::unloaded(MOTOR, 5e-5, stairs.collect()).thinned(0, 10);
    smooth.voltage = smooth.time.iter().map(|&t| waves(t)).collect();
    let motor = smooth.noisy(4, 0.0).fit().unwrap().model;
    assert_eq!(motor.voltage_timing, VoltageTiming::Ramped);
    assert!(
        (motor.inductance.unwrap().value / MOTOR[1] - 1.0).abs() < 0.03,
        "{:?}",
        motor.inductance
    );
}

#[test]
fn slow_samples_hide_the_inductance_and_then_the_inertia() {
    let mut quick = MOTOR;
    quick[1] = 5e-5;
    let log = Log::unloaded(quick, 5e-3, levels(&[6.0, 12.0, 0.0, -9.0, 4.0], 12));
    assert_found(&log.noisy(5, 0.0).fit().unwrap().model, quick, "L");

    let (voltage, load) = (levels(&[6.0, 12.0, -9.0, 4.0], 9), [0.0, 0.02, -0.03].repeat(12));
    let settled = Log::run(MOTOR, even(36, 0.3), voltage, load);
    assert_found(&settled.noisy(6, 0.0).fit().unwrap().model, MOTOR, "LJ");
}

#[test]
fn one_step_cannot_tell_the_brush_drop_unless_it_is_known() {
    let step = |truth| Log::unloaded(truth, 2e-4, vec![12.0; 500]).noisy(7, 0.0);
    let simple = [2.2, 1.5e-3, 0.023, 3e-6, 1.2e-3, 0.0, 0.0];
    let fit = step(simple).fit().unwrap();
    assert_found(&fit.model, simple, "VB");
    assert!(fit.report.warnings[0].contains("brush drop"));

    let log = step([2.2, 1.5e-3, 0.023, 3e-6, 1.2e-3, 0.0, 0.3]);
    let motor = MotorFit::new().brush_drop(0.3).fit(log.record(), &log.speed).unwrap().model;
    let resistance = motor.resistance.unwrap();
    assert!((resistance.value - MOTOR[0]).abs() < 4.0 * resistance.standard_error);
    assert_eq!(motor.machine().unwrap().brush_drop, 0.3);
}

#[test]
fn a_held_shaft_shows_the_circuit_alone() {
    let mut held = MOTOR;
    held[4] = 1.0;
    for log in [Log::steps(held), Log::steps(held).noisy(8, 0.0)] {
        let fit = log.fit().unwrap();
        assert_found(&fit.model, held, "KJCV");
        assert!(fit.model.machine().is_err() && fit.report.warnings[0].contains("does not turn"));
    }
}

#[test]
fn a_sensor_with_an_offset_is_noticed() {
    let mut log = Log::steps(MOTOR).noisy(9, 0.0);
    add(&mut log.speed, std::iter::repeat(40.0));
    let warnings = log.fit().unwrap().report.warnings;
    assert!(warnings.iter().any(|warning| warning.contains("misses the speed")), "{warnings:?}");
}

#[test]
fn bad_records_are_explained() {
    let good = Log::steps(MOTOR);
    let changed = |change: fn(&mut Log)| {
        let mut log = good.clone();
        change(&mut log);
        log.fit().unwrap_err().to_string()
    };
    let steady = Log::unloaded(MOTOR, 1e-3, vec![12.0; 600]).thinned(400, 1);
    let short = Record { current: &good.current[1..], ..good.record() };
    let errors = [
        steady.fit().unwrap_err().to_string(),
        steady.noisy(10, 0.0).fit().unwrap_err().to_string(),
        good.thinned(490, 1).fit().unwrap_err().to_string(),
        MotorFit::new().fit(short, &good.speed).unwrap_err().to_string(),
        MotorFit::new().brush_drop(-1.0).fit(good.record(), &good.speed).unwrap_err().to_string(),
        changed(|log| log.speed[7] = f64::NAN),
        changed(|log| log.current[7] = f64::INFINITY),
        changed(|log| log.time[7] = log.time[6]),
        changed(|log| log.voltage.fill(0.0)),
        changed(|log| log.speed.iter_mut().for_each(|speed| *speed *= -1.0)),
        changed(|log| log.current.iter_mut().for_each(|current| *current *= -1.0)),
    ];
    insta::assert_snapshot!(errors.join("\n"));
}
