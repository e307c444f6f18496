//! First guesses at a motor's constants, by least squares on its equations in integral form.
//!
//! Over any stretch of time,
//!
//! ```text
//! ∫v = R ∫i + L Δi + K ∫Ω        K ∫i − ∫load = J ΔΩ + coulomb ∫sgn Ω + viscous ∫Ω
//! ```
//!
//! No noisy signal is differentiated. Long stretches average the noise out and short ones show the
//! fast constants, so there is a guess for each of several lengths.

use std::iter::successors;
use std::ops::Range;

use rankwise_core::Result;
use rankwise_estimation::LeastSquares;
use rankwise_linalg::Mat;

use super::record::{peak, rms};
use super::replay::{Constants, Run};

/// Below this share of its peak speed the shaft may be stuck, and friction is not known.
const CREEP: f64 = 0.05;
/// The fewest stretches that fit end to end in the record.
const LEAST_STRETCHES: usize = 8;

/// Guesses for a voltage that changes `lead` of an interval before its sample.
pub(super) fn guesses(run: Run<'_>, lead: f64) -> Result<Vec<Constants>> {
    let longest = run.speed.len() / LEAST_STRETCHES;
    let lengths =
        successors(Some(1), |length| Some(4 * length)).take_while(|&length| length <= longest);
    // The trapezoid rule suits fast samples. Between slow ones a signal has its later value.
    let rules = lengths.map(|length| (length, 0.5)).chain([(1, 1.0)]);
    let mut guesses = vec![typical(run, lead)];
    for (length, later) in rules {
        guesses.push(Stretches { run, length, later }.guess(guesses[0])?);
    }
    Ok(guesses)
}

/// Constants of the right order, for those that least squares makes negative.
fn typical(run: Run<'_>, lead: f64) -> Constants {
    let voltage = rms(run.record.voltage);
    let resistance = voltage / peak(run.record.current);
    let constant = if run.turns { voltage / rms(run.speed) } else { 1.0 };
    Constants {
        resistance,
        constant,
        inertia: constant * constant / resistance * run.record.duration() / LEAST_STRETCHES as f64,
        lead,
        first_current: run.record.current[0],
        first_speed: if run.turns { run.speed[0] } else { 0.0 },
        ..Constants::default()
    }
}

struct Stretches<'a> {
    run: Run<'a>,
    /// The intervals in each.
    length: usize,
    /// The weight of an interval's later sample in its integral.
    later: f64,
}

impl Stretches<'_> {
    fn guess(&self, typical: Constants) -> Result<Constants> {
        let Run { record, speed, load_torque, turns, .. } = self.run;
        let starts = (0..speed.len() - self.length).step_by(self.length.div_ceil(4));
        let all = Vec::from_iter(starts.map(|start| start..start + self.length));
        let change = |signal: &[f64], rows: &Range<usize>| signal[rows.end] - signal[rows.start];
        let or_typical = |value: f64, typical: f64| if value > 0.0 { value } else { typical };

        let [resistance, inductance, constant] = regress(&all, |rows| {
            let angle = if turns { self.integral(speed, rows, self.later) } else { 0.0 };
            let terms = [
                self.integral(record.current, rows, self.later),
                change(record.current, rows),
                angle,
            ];
            (terms, self.integral(record.voltage, rows, typical.lead))
        })?;
        let resistance = or_typical(resistance, typical.resistance);
        let constant = or_typical(constant, typical.constant);

        let creep = CREEP * peak(speed);
        let is_turning = |rows: &Range<usize>| {
            speed[rows.start..=rows.end].iter().all(|speed| speed.abs() > creep)
        };
        let turning = Vec::from_iter(all.iter().filter(|rows| is_turning(rows)).cloned());
        let stretches = if turning.len() < LEAST_STRETCHES { &all } else { &turning };
        let [inertia, coulomb, viscous] = regress(stretches, |rows| {
            let direction =
                rows.clone().map(|row| record.interval(row) * speed[row + 1].signum()).sum();
            let load = load_torque.map_or(0.0, |load| self.integral(load, rows, 0.0));
            let terms = [change(speed, rows), direction, self.integral(speed, rows, self.later)];
            (terms, constant * self.integral(record.current, rows, self.later) - load)
        })?;
        Ok(Constants {
            resistance,
            inductance: inductance.max(0.0),
            constant,
            inertia: or_typical(inertia, typical.inertia),
            coulomb: coulomb.max(0.0),
            viscous: viscous.max(0.0),
            ..typical
        })
    }

    fn integral(&self, signal: &[f64], rows: &Range<usize>, later: f64) -> f64 {
        let mean = |row: usize| (1.0 - later) * signal[row] + later * signal[row + 1];
        rows.clone().map(|row| self.run.record.interval(row) * mean(row)).sum()
    }
}

/// The coefficients that best turn each stretch's terms into its total.
fn regress(
    stretches: &[Range<usize>],
    equation: impl Fn(&Range<usize>) -> ([f64; 3], f64),
) -> Result<[f64; 3]> {
    let equations = Vec::from_iter(stretches.iter().map(equation));
    let terms = Mat::from_fn(equations.len(), 3, |i, j| equations[i].0[j]);
    let totals = Mat::from_fn(equations.len(), 1, |i, _| equations[i].1);
    let model = LeastSquares::new().intercept(false).fit(&terms, totals.as_ref())?.model;
    Ok(std::array::from_fn(|j| model.coefficients()[(j, 0)]))
}
