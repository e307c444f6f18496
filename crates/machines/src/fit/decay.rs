//! The current of a locked motor as it warms, in a form that suits a search.
//!
//! The simulator brings temperatures up to date at ticks that follow the time constants, so its
//! result is not a smooth function of them. Here the steps depend on the record alone.

use std::ops::Range;

use super::Record;
use crate::{Machine, Thermal};

/// The fewest steps in a record.
const STEPS: f64 = 2000.0;

/// A locked machine, with its thermal data.
pub(super) struct Decay {
    pub resistance: f64,
    pub brush_drop: f64,
    pub thermal: Thermal,
    /// Those of winding and housing, s.
    pub time_constants: [f64; 2],
}

impl Decay {
    /// With the shaft held and the current settled, K and L play no part.
    pub fn machine(&self) -> Machine {
        let [winding_time_constant, housing_time_constant] = self.time_constants.map(Some);
        let thermal =
            Some(Thermal { winding_time_constant, housing_time_constant, ..self.thermal });
        Machine {
            brush_drop: self.brush_drop,
            thermal,
            ..Machine::permanent_magnet(self.resistance, 1.0)
        }
    }

    /// The current at these `rows`, by Euler's implicit method and one Richardson extrapolation.
    pub fn currents(&self, record: Record<'_>, rows: Range<usize>) -> Vec<f64> {
        let longest = (record.time[rows.end - 1] - record.time[0]) / STEPS;
        let mut warming = [0.0; 2];
        let mut currents = vec![self.current(record.voltage[0], warming)];
        for row in 1..rows.end {
            let (voltage, interval) = (record.voltage[row - 1], record.interval(row - 1));
            let steps = (interval / longest).ceil();
            let [step, half] =
                [1.0, 0.5].map(|share| self.stepper(voltage, share * interval / steps));
            for _ in 0..steps as usize {
                let (whole, halves) = (step(warming), half(half(warming)));
                warming = [0, 1].map(|node| (2.0 * halves[node] - whole[node]).max(0.0));
            }
            currents.push(self.current(record.voltage[row], warming));
        }
        currents.split_off(rows.start)
    }

    fn resistance(&self, [winding, _]: [f64; 2]) -> f64 {
        self.resistance * self.thermal.resistance_factor(self.thermal.ambient_temperature + winding)
    }

    fn current(&self, voltage: f64, warming: [f64; 2]) -> f64 {
        (voltage.abs() - self.brush_drop).max(0.0).copysign(voltage) / self.resistance(warming)
    }

    /// From how far winding and housing are above the air, how far they are after one step.
    fn stepper(&self, voltage: f64, step: f64) -> impl Fn([f64; 2]) -> [f64; 2] {
        let Thermal { winding_to_housing: inner, housing_to_ambient: outer, .. } = self.thermal;
        let [fast, slow] = self.time_constants.map(|time_constant| step / time_constant);
        let (kept, coupling) = ((1.0 + fast).recip(), slow * outer / inner);
        let (share, damping) = (fast * kept, (1.0 + slow + coupling * kept).recip());
        // Each step waits for the last, so all that can be is worked out before.
        let heat = share * inner * voltage * self.current(voltage, [0.0; 2]);
        let rise =
            self.resistance * self.thermal.resistance_coefficient / self.resistance([0.0; 2]);
        move |[winding, housing]| {
            // The winding's new temperature is `own` and a `share` of the housing's.
            let own = kept * winding + heat / (1.0 + rise * winding);
            let housing = (housing + coupling * own) * damping;
            [own + share * housing, housing]
        }
    }
}
