//! The current that a switching chopper drives through the armature at a steady speed.

use super::search::falling_root;

/// Below this period over time constant, the ripple is a triangle and its exact form cancels badly.
const TRIANGULAR: f64 = 1e-3;

/// A periodic current.
#[derive(Clone, Copy, Debug)]
pub(super) struct Current {
    /// Its mean, A.
    pub mean: f64,
    /// The mean square of its ripple, A².
    pub variance: f64,
}

/// Pulses of voltage across a resistance and an inductance, against a steady back voltage.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pulses {
    /// Their height, which is not negative.
    pub voltage: f64,
    pub resistance: f64,
    /// The time constant L/R, in periods.
    pub lag: f64,
}

impl Pulses {
    /// The mean square of the ripple while the current never stops.
    pub fn variance(&self, duty: f64) -> f64 {
        let spread = duty * (1.0 - duty);
        let share = if self.lag * TRIANGULAR > 1.0 {
            (spread / self.lag).powi(2) / 12.0
        } else {
            spread - self.lag * self.risen(duty) * self.risen(1.0 - duty) / self.risen(1.0)
        };
        share * (self.voltage / self.resistance).powi(2)
    }

    /// The current behind a diode, against a positive back voltage. The duty ratio falls as far as
    /// it must to keep the mean within `limit`.
    pub fn one_way(&self, duty: f64, back: f64, limit: f64) -> Current {
        let free = self.behind_diode(duty, back);
        if free.mean <= limit {
            return free;
        }
        let duty = falling_root(|duty| limit - self.behind_diode(duty, back).mean, 0.0, duty);
        Current { mean: limit, ..self.behind_diode(duty, back) }
    }

    fn behind_diode(&self, duty: f64, back: f64) -> Current {
        let Self { voltage, resistance, lag } = *self;
        let aim = (voltage - back).max(0.0) / resistance;
        let peak = aim * self.risen(duty);
        let fall = lag * (peak * resistance / back).ln_1p();
        if duty + fall > 1.0 {
            let mean = (duty * voltage - back) / resistance;
            return Current { mean, variance: self.variance(duty) };
        }
        // The current stops in each period. What the back voltage leaves of the input is heat.
        let mean = aim * duty - back * fall / resistance;
        let heat = voltage * (aim * duty - lag * peak) - back * mean;
        Current { mean, variance: (heat / resistance - mean * mean).max(0.0) }
    }

    /// The share of a step that the current has made after this part of a period.
    fn risen(&self, part: f64) -> f64 {
        if part == 0.0 { 0.0 } else { -(-part / self.lag).exp_m1() }
    }
}
