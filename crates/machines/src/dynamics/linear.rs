//! Exact stretches, for a steady field and a load without a fan.

use std::f64::consts::PI;

use super::energy::Integrals;
use super::exponential::{Flow, Matrix};
use super::plant::{Plant, State};
use super::source::REACHED;
use super::stretch::{Stretch, first_event};
use crate::Waveform;

/// A field current this near its final value, relatively, no longer changes.
const SETTLED: f64 = 1e-11;

/// Whether the equations are linear with constant coefficients from this state on.
#[inline(always)]
pub(super) fn applies(plant: &Plant, state: State) -> bool {
    let Plant { circuit, shaft, source, mode, .. } = plant;
    if (circuit.series_gain != 0.0 && !mode.pinned) || (shaft.total.fan != 0.0 && !mode.held) {
        return false;
    }
    let field_voltage = plant.field_voltage(source.voltage(0.0));
    (field_voltage - circuit.field.resistance * state[1]).abs() <= SETTLED * field_voltage.abs()
        && !matches!(source.supply.waveform, Waveform::Alternating { .. })
}

/// The last few flows. A control loop or a chopper asks for the same ones again and again.
#[derive(Clone, Debug, Default)]
pub(super) struct Flows {
    recent: [Flow; 4],
    oldest: usize,
}

impl Flows {
    #[inline(always)]
    fn get(&mut self, matrix: Matrix, time: f64) -> &Flow {
        let known = self
            .recent
            .iter()
            .position(|flow| (flow.time - time).abs() <= REACHED * time && flow.matrix == matrix);
        let index = known.unwrap_or_else(|| {
            let index = self.oldest;
            (self.recent[index], self.oldest) =
                (Flow::new(matrix, time), (index + 1) % self.recent.len());
            index
        });
        &self.recent[index]
    }

    /// The stretch from `start` to the first event, or else of this length.
    #[inline(always)]
    pub fn stretch(&mut self, plant: &Plant, start: State, length: f64) -> Stretch {
        let motion = Motion::new(plant, start);

        let [first, second] = motion.turns(0, length);
        let [third, fourth] =
            if plant.can_stick() { motion.turns(1, length) } else { [f64::NAN; 2] };
        let at = move |time| motion.after(&motion.matrix.response(time));
        let mut flow = self.get(motion.matrix, length);
        let (event, peak) = first_event(
            plant,
            at,
            [first, second, third, fourth],
            length,
            motion.after(&flow.response),
        );
        let shorter;
        if let Some(time) = event {
            shorter = Flow::new(motion.matrix, time);
            flow = &shorter;
        }
        motion.over(plant, flow, event.unwrap_or(length), peak)
    }
}

/// A linear stretch that has been solved ahead, and is sampled at equal steps for a few products each.
#[derive(Clone, Copy, Debug)]
pub(super) struct Glide {
    pub stretch: Stretch,
    pub passed: f64,
    /// The angle turned through so far.
    pub turned: f64,
    motion: Motion,
    step: f64,
    response: Matrix,
    integral: Matrix,
    /// Of current and speed, since the start.
    change: [f64; 2],
}

impl Glide {
    pub fn new(flows: &mut Flows, plant: &Plant, start: State, length: f64, step: f64) -> Self {
        let (stretch, motion) = (flows.stretch(plant, start, length), Motion::new(plant, start));
        let Flow { response, integral, time: step, .. } = *flows.get(motion.matrix, step);
        Self {
            stretch,
            passed: 0.0,
            turned: 0.0,
            motion,
            step,
            response,
            integral,
            change: [0.0; 2],
        }
    }

    /// Takes a step, if it is of the usual length and ends within the stretch.
    #[inline(always)]
    pub fn try_step(&mut self, duration: f64) -> bool {
        let fits = (duration - self.step).abs() <= REACHED * duration
            && self.passed + duration < self.stretch.length * (1.0 - REACHED);
        if fits {
            let Motion { matrix, rates, start } = &self.motion;
            let feedback = matrix.apply(self.change);
            let rates = [rates[0] + feedback[0], rates[1] + feedback[1]];
            self.turned += (start[2] + self.change[1]) * self.step + self.integral.apply(rates)[1];
            let more = self.response.apply(rates);
            self.change = [self.change[0] + more[0], self.change[1] + more[1]];
            self.passed += duration;
        }
        fits
    }

    #[inline(always)]
    pub fn state(&self) -> State {
        let [current, field, speed] = self.motion.start;
        [current + self.change[0], field, speed + self.change[1]]
    }
}

/// Current and speed as the solution of two linear equations.
#[derive(Clone, Copy, Debug)]
struct Motion {
    start: State,
    matrix: Matrix,
    rates: [f64; 2],
}

impl Motion {
    #[inline(always)]
    fn new(plant: &Plant, start: State) -> Self {
        let [inductance, _, inertia] = plant.masses();
        let [voltage, _, torque] = plant.forces(plant.source.voltage(0.0), start);
        let [electrical, _, mechanical] = plant.jacobian(start);
        let per_inertia = 1.0 / inertia;
        let acceleration = torque * per_inertia;
        if inductance == 0.0 {
            // The current follows the speed, so both decay at one rate.
            let follows = -electrical[2] / electrical[0];
            let decay = (mechanical[2] + mechanical[0] * follows) * per_inertia;
            return Self {
                start,
                matrix: Matrix([[decay, 0.0], [0.0, decay]]),
                rates: [follows * acceleration, acceleration],
            };
        }
        let per_inductance = 1.0 / inductance;
        let row = |of: State, scale: f64| [of[0] * scale, of[2] * scale];
        let matrix = Matrix([row(electrical, per_inductance), row(mechanical, per_inertia)]);
        Self { start, matrix, rates: [voltage * per_inductance, acceleration] }
    }

    #[inline]
    fn after(&self, response: &Matrix) -> State {
        let change = response.apply(self.rates);
        [self.start[0] + change[0], self.start[1], self.start[2] + change[1]]
    }

    /// The first two times at which current (0) or speed (1) turns back, or NaN. The motion is
    /// damped, so it never again goes as far. Times past `length` may be left out.
    #[inline(always)]
    fn turns(&self, variable: usize, length: f64) -> [f64; 2] {
        // The rate is exp(centre t) (rate cosh μt + bend sinh(μt) / μ), with μ² = spread.
        let (centre, spread) = self.matrix.spectrum();
        let rate = self.rates[variable];
        let bend = self.matrix.apply(self.rates)[variable] - centre * rate;
        // Within a radian of ringing, tan x < 1.6 x.
        if spread * length * length > -1.0
            && (rate * bend >= 0.0 || rate.abs() > 1.6 * length * bend.abs())
        {
            return [f64::NAN; 2];
        }
        let (straight, root) = (-rate / bend, spread.abs().sqrt());
        if spread < 0.0 {
            let angle = (root * straight).atan();
            let first = if angle > 0.0 { angle } else { angle + PI };
            [first / root, (first + PI) / root]
        } else if spread > 0.0 {
            [(root * straight).min(1.0 - f64::EPSILON).atanh() / root, f64::NAN]
        } else {
            [straight, f64::NAN]
        }
    }

    #[inline(always)]
    fn over(&self, plant: &Plant, flow: &Flow, length: f64, peak_current: f64) -> Stretch {
        let ([current, field, speed], time) = (self.start, flow.time);
        let [extra_charge, extra_angle] = flow.integral.apply(self.rates);
        let Matrix(moments) = flow.second_moments(self.rates);
        let (charge, angle) = (current * time + extra_charge, speed * time + extra_angle);
        let current_speed = current * angle + speed * extra_charge + moments[0][1];
        let voltage = plant.source.voltage(0.0);
        let integrals = Integrals {
            current: charge,
            current_squared: current * (charge + extra_charge) + moments[0][0],
            field_squared: field * field * time,
            speed: angle,
            speed_squared: speed * (angle + extra_angle) + moments[1][1],
            speed_cubed: 0.0,
            current_speed,
            converted: plant.circuit.constant(current, field) * current_speed,
            armature_input: plant.armature_voltage(voltage) * charge,
            field_input: plant.field_voltage(voltage) * field * time,
        };
        Stretch { length, end: self.after(&flow.response), integrals, peak_current }
    }
}
