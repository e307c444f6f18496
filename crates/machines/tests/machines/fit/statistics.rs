//! Over many records, the estimates centre on the truth and the standard errors tell their spread.

use super::bench::{Log, MOTOR, add, estimates, noise};

const REPEATS: u64 = 100;

/// Checks each constant's errors, in units of its standard error.
fn assert_honest(record: impl Fn(u64) -> Log) {
    let scores = Vec::from_iter((0..REPEATS).map(|seed| {
        let found = estimates(&record(seed).fit().unwrap().model).map(Option::unwrap);
        std::array::from_fn::<_, 7, _>(|k| (found[k].value - MOTOR[k]) / found[k].standard_error)
    }));
    let mean = |of: &dyn Fn(&[f64; 7]) -> f64| scores.iter().map(of).sum::<f64>() / REPEATS as f64;
    for k in 0..7 {
        let (bias, spread) = (mean(&|z| z[k]), mean(&|z| z[k] * z[k]).sqrt());
        let covered = mean(&|z| f64::from(z[k].abs() < 1.96));
        assert!(
            bias.abs() < 0.5 && (0.7..1.35).contains(&spread) && covered >= 0.85,
            "constant {k}: bias {bias:.2}, spread {spread:.2}, covered {covered}"
        );
    }
}

#[test]
fn white_noise() {
    let exact = Log::steps(MOTOR);
    assert_honest(|seed| exact.noisy(seed, 0.0));
}

/// The usual formula would give errors a third of the true ones.
#[test]
fn filtered_noise() {
    let exact = Log::steps(MOTOR);
    assert_honest(|seed| exact.noisy(seed, 0.8));
}

#[test]
fn noise_on_the_voltage_too() {
    let exact = Log::steps(MOTOR);
    assert_honest(|seed| {
        let mut log = exact.noisy(seed, 0.0);
        add(&mut log.voltage, noise(seed, 2, 0.05, 0.0));
        log
    });
}
