//! Locked-rotor records give the thermal network that made them.

use rankwise_machines::{Estimate, FittedHeating, LockedRotorFit};

use super::bench::{Log, add, even, noise};

/// The resistance at 25 °C, then the thermal resistance and heat capacity of winding and housing.
const WINDING: [f64; 5] = [2.2, 3.0, 4.0, 8.0, 30.0];

fn estimates(fit: &FittedHeating) -> [Option<Estimate>; 5] {
    [
        fit.resistance,
        fit.winding_to_housing,
        fit.winding_heat_capacity,
        fit.housing_to_ambient,
        fit.housing_heat_capacity,
    ]
}

/// A run in air at `ambient` from a supply that limits its current, sampled every two seconds.
fn run(truth: [f64; 5], supply: f64, limit: f64, ambient: f64, samples: usize) -> Log {
    let [cold, inner, winding_capacity, outer, housing_capacity] = truth;
    let mut log = Log { time: even(samples, 2.0), ..Log::default() };
    let (mut winding, mut housing) = (ambient, ambient);
    let resistance = |winding: f64| cold * (1.0 + 0.0039 * (winding - 25.0));
    for _ in 0..samples {
        let voltage = supply.min(limit * resistance(winding));
        log.voltage.push(voltage);
        log.current.push(voltage / resistance(winding));
        for _ in 0..2000 {
            let flow = (winding - housing) / inner;
            winding += 1e-3 * (voltage * voltage / resistance(winding) - flow) / winding_capacity;
            housing += 1e-3 * (flow - (housing - ambient) / outer) / housing_capacity;
        }
    }
    log
}

fn plain(voltage: f64, samples: usize) -> Log {
    run(WINDING, voltage, f64::INFINITY, 25.0, samples)
}

fn noisy(log: &Log, seed: u64) -> Log {
    let mut log = log.clone();
    add(&mut log.current, noise(seed, 0, 0.002, 0.0));
    log
}

#[test]
fn one_voltage_predicts_another() {
    let at = |voltage| run(WINDING, voltage, f64::INFINITY, 5.0, 300);
    let fit = LockedRotorFit::new().ambient_temperature(5.0).fit(at(5.0).record()).unwrap();
    assert_eq!(fit.report.warnings, [""; 0]);
    for (found, truth) in estimates(&fit.model).into_iter().zip(WINDING) {
        assert!((found.unwrap().value / truth - 1.0).abs() < 0.01, "{found:?}, not {truth}");
    }
    let time_constant = fit.model.thermal().unwrap().housing_time_constant.unwrap();
    assert!((time_constant / 240.0 - 1.0).abs() < 0.01);
    for other in [at(2.0), at(-8.0), run(WINDING, 9.0, 3.5, 5.0, 100)] {
        let error = fit.model.predict(other.record()).unwrap().rms_error;
        assert!(error < 3e-3, "{error}");
    }

    let other_bars = run([2.5, 3.0, 4.0, 8.0, 30.0], 6.0, f64::INFINITY, 5.0, 100);
    assert!(fit.model.predict(other_bars.record()).unwrap().rms_error > 0.05);
    assert!(fit.model.predict_decay(other_bars.record()).unwrap().rms_error < 1e-3);
}

#[test]
fn intervals_cover_the_truth() {
    let exact = plain(5.0, 200);
    let covered = (0..40).map(|seed| {
        let fit = LockedRotorFit::new().fit(noisy(&exact, seed).record()).unwrap().model;
        let pairs = estimates(&fit).map(Option::unwrap).into_iter().zip(WINDING);
        pairs
            .filter(|(found, truth)| (found.value - truth).abs() < 1.96 * found.standard_error)
            .count()
    });
    let covered: usize = covered.sum();
    assert!((175..200).contains(&covered), "{covered} of 200");
}

#[test]
fn a_short_record_gives_no_rating() {
    let fit = LockedRotorFit::new().fit(noisy(&plain(5.0, 12), 0).record()).unwrap();
    assert!(fit.model.resistance.is_some() && fit.model.housing_to_ambient.is_none());
    assert!(fit.model.thermal().is_none() && fit.model.to_toml().is_err());
}

#[test]
fn a_slow_supply_and_a_failure_are_left_out() {
    let faults: [fn(usize, f64) -> f64; 3] = [
        |_, _| 0.0,
        |_, current| current / 2.0,
        |row, current| current * (1.0 + 0.05 * row as f64),
    ];
    let mut warnings = Vec::new();
    for fault in faults {
        let mut log = noisy(&plain(5.0, 300), 1);
        log.current[0] *= 0.3;
        log.current[250..]
            .iter_mut()
            .enumerate()
            .for_each(|(row, current)| *current = fault(row + 1, *current));
        let fit = LockedRotorFit::new().fit(log.record()).unwrap();
        let prediction = fit.model.predict(log.record()).unwrap();
        assert_eq!(prediction.rows, 1..250);
        assert!(prediction.rms_error < 2e-3);
        warnings.extend(fit.report.warnings);
    }
    let mut log = plain(5.0, 20);
    log.current[5..].fill(0.0);
    warnings.push(LockedRotorFit::new().fit(log.record()).unwrap_err().to_string());
    log.voltage.fill(-5.0);
    warnings.push(LockedRotorFit::new().fit(log.record()).unwrap_err().to_string());
    insta::assert_snapshot!(warnings.join("\n"));
}
