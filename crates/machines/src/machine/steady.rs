//! The steady state at a given speed, and against a load.

use std::f64::consts::{FRAC_PI_2, SQRT_2, TAU};

use rankwise_core::{Error, Result};

use super::circuit::{Circuit, UNBOUNDED};
use super::pulses::{Current, Pulses};
use super::range::finite;
use super::search::first_crossing;
use super::shaft::Shaft;
use super::{Chopper, Friction, Load, Losses, Machine, OperatingPoint, Supply, Waveform};

/// The mean magnitude of a sine wave over its rms value.
const MEAN_OVER_RMS: f64 = SQRT_2 / FRAC_PI_2;

/// A voltage this far below the supply's is what rounding leaves of a search for the speed.
const ROUNDING: f64 = 32.0 * f64::EPSILON;

/// Where a machine that starts from rest ends up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Equilibrium {
    /// Its torque meets the load's.
    Settled(OperatingPoint),
    /// No speed balances the torques: its speed or its current grows without bound, or it hunts.
    RunsAway,
}

impl Equilibrium {
    /// The operating point, unless it runs away.
    pub fn point(self) -> Option<OperatingPoint> {
        match self {
            Self::Settled(point) => Some(point),
            Self::RunsAway => None,
        }
    }
}

impl Machine {
    /// The steady state at a speed of either sign, rad/s, at the reference temperature.
    ///
    /// A chopper that switches adds the copper loss of the armature current's ripple, if the
    /// inductance is known, and behind a diode that current may stop in each period. Speed and a
    /// shunt field's current have no ripple. On AC the current is taken as a sine wave, which is
    /// exact without brush drop and saturation.
    pub fn at_speed(&self, supply: &Supply, speed: f64) -> Result<OperatingPoint> {
        finite("speed", speed)?;
        bounded(Steady::new(self, supply)?.at(speed))
    }

    /// The first speed, going from rest, at which the machine's torque meets the load's. See
    /// [`at_speed`](Self::at_speed) for what is assumed.
    pub fn operating_point(&self, supply: &Supply, load: &Load) -> Result<Equilibrium> {
        Ok(Steady::new(self, supply)?.against(&Shaft::new(self.friction, load)?))
    }
}

pub(super) fn bounded(point: OperatingPoint) -> Result<OperatingPoint> {
    if point.current.abs() < UNBOUNDED && point.input_power.is_finite() {
        return Ok(point);
    }
    Err(Error::Data(format!(
        "at {} rad/s nothing bounds the current; check the resistance, or give a current limit or a saturation curve",
        point.speed
    )))
}

/// The first speed above zero at which `f` stops being positive.
pub(super) fn first_speed(f: impl Fn(f64) -> f64) -> Option<f64> {
    first_crossing(f, 1.0, 1.2, UNBOUNDED)
}

/// A machine on a supply that has been checked.
#[derive(Clone)]
pub(crate) struct Steady {
    pub circuit: Circuit,
    pub friction: Friction,
    pub supply: Supply,
    pub knows_inductance: bool,
}

impl Steady {
    pub fn new(machine: &Machine, supply: &Supply) -> Result<Self> {
        let circuit = Circuit::new(machine)?;
        circuit.accept(supply)?;
        let knows_inductance = machine.inductance.is_some() || circuit.inductance > 0.0;
        Ok(Self { circuit, friction: machine.friction, supply: *supply, knows_inductance })
    }

    pub fn field_current(&self) -> f64 {
        self.circuit.field_voltage(&self.supply, self.supply.terminal_voltage())
            / self.circuit.field.resistance
    }

    /// The armature circuit's reactance, on AC.
    pub fn reactance(&self) -> Option<f64> {
        match self.supply.waveform {
            Waveform::Alternating { frequency } => Some(TAU * frequency * self.circuit.inductance),
            _ => None,
        }
    }

    /// The point at this speed, with no gearbox.
    pub fn at(&self, speed: f64) -> OperatingPoint {
        let Self { circuit, friction, supply, .. } = self;
        let (terminal, field) = (supply.terminal_voltage(), self.field_current());
        let (current, magnitude, variance, developed) = if let Some(reactance) = self.reactance() {
            let current = self.alternating_current(speed, reactance);
            (current, MEAN_OVER_RMS * current, 0.0, self.fundamental_constant(current) * current)
        } else {
            let Current { mean, variance } = self.direct_current(field, speed);
            let (constant, slope) = circuit.constant_and_slope(mean, field);
            // In a series winding the ripple makes torque too.
            (mean, mean.abs(), variance, constant * mean + slope * circuit.series_gain * variance)
        };
        let grip = friction.coulomb + friction.per_ampere * magnitude;
        let lost = if speed == 0.0 {
            developed.max(-grip).min(grip)
        } else {
            grip.copysign(speed) + friction.viscous * speed
        };
        let losses = Losses {
            armature: circuit.resistance * (current * current + variance),
            field: circuit.field.resistance * field * field,
            brushes: circuit.brush_drop * magnitude,
            friction: lost * speed,
            gearbox: 0.0,
        };
        let armature_power = losses.armature + losses.brushes + developed * speed;
        // A regulator or a diode takes the armature's voltage away from the source's.
        let is_altered = magnitude >= supply.limit() || variance > 0.0;
        OperatingPoint {
            speed,
            torque: developed - lost,
            voltage: if is_altered {
                circuit.voltage_for([current, field, speed])
            } else {
                terminal
            },
            current,
            field_current: field,
            input_power: armature_power + losses.field,
            output_power: (developed - lost) * speed,
            losses,
            power_factor: self
                .reactance()
                .filter(|_| current > 0.0)
                .map(|_| armature_power / (terminal.abs() * current)),
        }
    }

    /// The armature current on a supply that does not alternate.
    fn direct_current(&self, field: f64, speed: f64) -> Current {
        let Self { circuit, supply, .. } = self;
        let terminal = supply.terminal_voltage();
        let mean = circuit.settled_current(supply, terminal, field, speed);
        let is_noise = mean.abs() * circuit.resistance < ROUNDING * terminal.abs();
        let smooth = Current { mean: if is_noise { 0.0 } else { mean }, variance: 0.0 };
        let Waveform::Chopped(Chopper { duty, frequency: Some(frequency), regenerative }) =
            supply.waveform
        else {
            return smooth;
        };
        // To the ripple, a series winding's back voltage is a resistance.
        let (constant, slope) = circuit.constant_and_slope(mean, field);
        let series = slope * circuit.series_gain * speed;
        let (voltage, resistance) = (supply.voltage.abs(), circuit.resistance + series);
        if !(self.knows_inductance && resistance > 0.0 && voltage > 0.0) {
            return smooth;
        }
        let pulses =
            Pulses { voltage, resistance, lag: circuit.inductance * frequency / resistance };
        let sign = supply.voltage.signum();
        let back = sign * (constant * speed - series * mean) + circuit.brush_drop;
        if !regenerative && back > 0.0 {
            let forward = pulses.one_way(duty, back, supply.limit());
            return Current { mean: sign * forward.mean, ..forward };
        }
        let is_limited = mean.abs() >= supply.limit();
        let applied = if is_limited { circuit.voltage_for([mean, field, speed]) } else { terminal };
        Current { variance: pulses.variance((applied.abs() / voltage).min(1.0)), ..smooth }
    }

    /// The rms current whose voltages, in phase and in quadrature, add up to the supply's.
    fn alternating_current(&self, speed: f64, reactance: f64) -> f64 {
        let Circuit { resistance, brush_drop, .. } = self.circuit;
        let voltage = self.supply.voltage.abs();
        let left = |current: f64| {
            let in_phase = resistance * current
                + self.fundamental_constant(current) * speed
                + MEAN_OVER_RMS * brush_drop;
            voltage - in_phase.hypot(reactance * current)
        };
        if left(0.0) <= 0.0 {
            return 0.0;
        }
        first_crossing(left, voltage / resistance / 64.0, 2.0, UNBOUNDED).unwrap_or(f64::INFINITY)
    }

    /// The rms value of the fundamental of K under a sinusoidal current.
    fn fundamental_constant(&self, current: f64) -> f64 {
        const PHASES: u32 = 16;
        if !self.circuit.saturates() {
            return self.circuit.constant(current, 0.0);
        }
        let wave = (0..PHASES)
            .map(|k| SQRT_2 * (FRAC_PI_2 * (f64::from(k) + 0.5) / f64::from(PHASES)).sin());
        wave.map(|wave| wave * self.circuit.constant(wave * current, 0.0)).sum::<f64>()
            / f64::from(PHASES)
    }

    pub fn against(&self, shaft: &Shaft) -> Equilibrium {
        let point = match shaft.held_speed {
            Some(speed) => {
                let mut point = self.at(speed);
                point.losses.gearbox = shaft.held_gear_loss(point.output_power);
                point.output_power -= point.losses.gearbox;
                Some(point)
            }
            None => self.free_speed(shaft).map(|speed| self.driving(shaft, speed)),
        };
        point
            .and_then(|point| bounded(point).ok())
            .map_or(Equilibrium::RunsAway, Equilibrium::Settled)
    }

    fn free_speed(&self, shaft: &Shaft) -> Option<f64> {
        let accelerating = |sign: f64, size: f64| {
            let speed = sign * size.max(f64::MIN_POSITIVE);
            sign * (self.at(speed).torque
                - shaft.load.torque(speed, sign)
                - shaft.gears.torque(speed, sign))
        };
        match [1.0, -1.0].into_iter().find(|&sign| accelerating(sign, 0.0) > 0.0) {
            Some(sign) => {
                let size = first_speed(|size| accelerating(sign, size))?;
                // Where a series field flips, the torque jumps past the load's without meeting it.
                let scale =
                    accelerating(sign, 0.0) + self.at(0.0).torque.abs() + self.friction.coulomb;
                (accelerating(sign, size).abs() <= 1e-6 * scale).then_some(sign * size)
            }
            None => Some(0.0),
        }
    }

    /// The point at a speed of balance. The load's own torque is free of the search's rounding.
    fn driving(&self, shaft: &Shaft, speed: f64) -> OperatingPoint {
        let mut point = self.at(speed);
        if speed != 0.0 {
            let [load, gears] =
                [shaft.load, shaft.gears].map(|drag| drag.torque(speed, speed.signum()));
            (point.torque, point.output_power, point.losses.gearbox) =
                (load + gears, load * speed, gears * speed);
        }
        point
    }
}
