//! The current in a coil that a brush shorts.
//!
//! When the share s of the time has passed, the brush touches the two segments with the shares
//! 1 − s and s of its face, and
//! `L di/dt = −r i − e − rb [(I + i)/(1 − s) − (I − i)/s]`.

/// The logit of s runs this far either side of zero, in so many steps.
const REACH: f64 = 16.0;
const STEPS: u32 = 3200;
/// One step in so many is kept.
const KEPT: u32 = 16;

/// A coil whose current must go from `current` to its opposite within `time`. Units are SI.
pub(super) struct ShortedCoil {
    pub current: f64,
    pub time: f64,
    pub inductance: f64,
    pub resistance: f64,
    pub contact_resistance: f64,
    /// The reactance voltage less what the interpoles induce.
    pub residual_voltage: f64,
}

impl ShortedCoil {
    /// Pairs of time and current.
    ///
    /// Against the logit of s the equation has no singular ends: the current's lag behind the
    /// straight line relaxes towards a target. Each step is exact for a target that moves evenly,
    /// so any inductance is stable, even none.
    pub fn currents(&self) -> Vec<[f64; 2]> {
        let width = 2.0 * REACH / f64::from(STEPS);
        let share = |step: f64| 1.0 / (1.0 + (REACH - width * step).exp());
        let damping = |s: f64| self.contact_resistance + self.resistance * s * (1.0 - s);
        let target = |s: f64| self.drive(s) * s * (1.0 - s) / damping(s);
        let mut points = vec![[0.0, self.current]];
        let mut lag = 0.0;
        for step in 1..=STEPS {
            let [before, middle, after] = [1.0, 0.5, 0.0].map(|back| share(f64::from(step) - back));
            let rate = width * damping(middle) * self.time / self.inductance;
            let settled = -(-rate).exp_m1();
            lag += (target(before) - lag) * settled
                + (target(after) - target(before)) * (1.0 - settled / rate);
            if step.is_multiple_of(KEPT) {
                points.push([after * self.time, self.current * (1.0 - 2.0 * after) + lag]);
            }
        }
        points.push([self.time, -self.current]);
        points
    }

    /// `rb tc / L`. Above 1, the contact can finish the reversal with a finite voltage.
    pub fn contact_ratio(&self) -> f64 {
        self.contact_resistance * self.time / self.inductance
    }

    /// The voltage from the brush to the segment that leaves it, at the last instant, if it is finite.
    pub fn trailing_edge_voltage(&self) -> Option<f64> {
        let (even, drive) = (self.even_contact_voltage(), self.drive(1.0));
        if drive == 0.0 && self.resistance == 0.0 {
            return Some(even);
        }
        (self.contact_ratio() > 1.0).then(|| even + drive / (1.0 - self.contact_ratio().recip()))
    }

    /// The contact's voltage while the current is spread evenly over the brush.
    pub fn even_contact_voltage(&self) -> f64 {
        2.0 * self.contact_resistance * self.current
    }

    /// The voltage that pushes the current off the straight line.
    fn drive(&self, s: f64) -> f64 {
        self.residual_voltage - self.resistance * self.current * (1.0 - 2.0 * s)
    }
}
