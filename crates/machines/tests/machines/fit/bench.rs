//! A motor, integrated in small explicit steps, and the noise of its instruments.

use rand_distr::{Distribution, StandardNormal};
use rankwise_core::{Fit, Result, stream};
use rankwise_machines::{Estimate, FittedMotor, MotorFit, Record};

/// R, L, K, J, Coulomb and viscous friction, and the brush drop.
pub type Truth = [f64; 7];

pub const MOTOR: Truth = [2.2, 1.5e-3, 0.023, 3e-6, 1.2e-3, 2e-6, 0.3];

pub fn estimates(motor: &FittedMotor) -> [Option<Estimate>; 7] {
    let FittedMotor {
        resistance,
        inductance,
        constant,
        inertia,
        coulomb_friction,
        viscous_friction,
        brush_drop,
        ..
    } = *motor;
    [resistance, inductance, constant, inertia, coulomb_friction, viscous_friction, brush_drop]
}

#[derive(Clone, Default)]
pub struct Log {
    pub time: Vec<f64>,
    pub voltage: Vec<f64>,
    pub current: Vec<f64>,
    pub speed: Vec<f64>,
    pub load: Vec<f64>,
}

pub fn even(count: usize, interval: f64) -> Vec<f64> {
    (0..count).map(|row| row as f64 * interval).collect()
}

/// Each level for this many samples.
pub fn levels(levels: &[f64], samples: usize) -> Vec<f64> {
    levels.iter().flat_map(|&level| vec![level; samples]).collect()
}

/// Noise of this size, in which each value has this correlation with the last.
pub fn noise(seed: u64, channel: u64, size: f64, correlation: f64) -> impl Iterator<Item = f64> {
    let mut draws = Distribution::<f64>::sample_iter(StandardNormal, stream(seed, channel));
    let first = draws.next().unwrap();
    draws.scan(first, move |last, draw| {
        *last = correlation * *last + (1.0 - correlation * correlation).sqrt() * draw;
        Some(size * *last)
    })
}

pub fn add(values: &mut [f64], noise: impl Iterator<Item = f64>) {
    values.iter_mut().zip(noise).for_each(|(value, noise)| *value += noise);
}

/// Moves `value` at `rate`, against a `drag` that can stop it but not reverse it.
fn dragged(value: f64, rate: f64, drag: f64, step: f64) -> f64 {
    let free = value + step * rate;
    free.signum() * (free.abs() - step * drag).max(0.0)
}

impl Log {
    /// A run from rest, with voltage and load held from each sample to the next.
    pub fn run(truth: Truth, time: Vec<f64>, voltage: Vec<f64>, load: Vec<f64>) -> Self {
        let [r, l, k, j, coulomb, viscous, brush] = truth;
        let mut log = Self { time, voltage, load, current: vec![0.0], speed: vec![0.0] };
        let (mut i, mut w) = (0.0, 0.0);
        for (row, span) in log.time.windows(2).enumerate() {
            let (v, load) = (log.voltage[row], log.load[row]);
            let steps = (100.0 * (span[1] - span[0]) * r / l).ceil().max(100.0);
            let step = (span[1] - span[0]) / steps;
            let advance = |step, (i, w), (at_i, at_w): (f64, f64)| {
                let i = dragged(i, (v - r * at_i - k * at_w) / l, brush / l, step);
                (i, dragged(w, (k * at_i - viscous * at_w - load) / j, coulomb / j, step))
            };
            for _ in 0..steps as usize {
                (i, w) = advance(step, (i, w), advance(step / 2.0, (i, w), (i, w)));
            }
            log.current.push(i);
            log.speed.push(w);
        }
        log
    }

    pub fn unloaded(truth: Truth, interval: f64, voltage: Vec<f64>) -> Self {
        let count = voltage.len();
        Self::run(truth, even(count, interval), voltage, vec![0.0; count])
    }

    /// Steps, a reversal, and a stop at which the shaft sticks.
    pub fn steps(truth: Truth) -> Self {
        Self::unloaded(truth, 5e-4, levels(&[6.0, 12.0, 0.0, -9.0, 4.0], 100))
    }

    pub fn noisy(&self, seed: u64, correlation: f64) -> Self {
        let mut log = self.clone();
        add(&mut log.current, noise(seed, 0, 0.02, correlation));
        add(&mut log.speed, noise(seed, 1, 2.0, correlation));
        log
    }

    /// Every `step`th sample from the `first`.
    pub fn thinned(&self, first: usize, step: usize) -> Self {
        let all = [&self.time, &self.voltage, &self.current, &self.speed, &self.load];
        let [time, voltage, current, speed, load] =
            all.map(|values| values[first..].iter().step_by(step).copied().collect());
        Self { time, voltage, current, speed, load }
    }

    pub fn record(&self) -> Record<'_> {
        Record { time: &self.time, voltage: &self.voltage, current: &self.current }
    }

    pub fn fit(&self) -> Result<Fit<FittedMotor>> {
        MotorFit::new().load_torque(&self.load).fit(self.record(), &self.speed)
    }
}
