//! The equations of motion, and the modes in which they are smooth.

use super::source::Source;
use crate::machine::circuit::Circuit;
use crate::machine::shaft::Shaft;

/// Armature current, field current and speed.
pub(super) type State = [f64; 3];

/// Which of the smooth sets of equations holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mode {
    /// The current stays at zero or at its limit.
    pub pinned: bool,
    /// The current is beyond its limit, with all the regulator's voltage against it.
    pub overrun: bool,
    /// The shaft is stuck, or the load holds its speed.
    pub held: bool,
    pub current_sign: f64,
    pub speed_sign: f64,
}

/// A machine with its supply and load: `masses × d(state)/dt = forces`.
#[derive(Clone, Debug)]
pub(super) struct Plant {
    pub circuit: Circuit,
    pub shaft: Shaft,
    pub source: Source,
    /// Of rotor and load together.
    pub inertia: f64,
    pub mode: Mode,
}

impl Plant {
    /// One where the mode fixes a variable. Zero makes an equation algebraic.
    #[inline]
    pub fn masses(&self) -> State {
        let Self { circuit, mode, .. } = self;
        [
            if mode.pinned { 1.0 } else { circuit.inductance },
            circuit.field.inductance,
            if mode.held { 1.0 } else { self.inertia },
        ]
    }

    /// The voltages across the two inductances and the torque on the inertia.
    #[inline(always)]
    pub fn forces(&self, voltage: f64, state @ [current, field, speed]: State) -> State {
        let Self { circuit, shaft, mode, .. } = self;
        let armature = circuit.surplus(self.armature_voltage(voltage), state)
            - circuit.brush_drop * mode.current_sign;
        let torque = (circuit.constant(current, field) - self.friction_per_ampere()) * current
            - shaft.total.torque(speed, mode.speed_sign);
        [
            if mode.pinned { 0.0 } else { armature },
            self.field_voltage(voltage) - circuit.field.resistance * field,
            if mode.held { 0.0 } else { torque },
        ]
    }

    /// The derivatives of each force, a row, by each variable.
    #[inline(always)]
    pub fn jacobian(&self, [current, field, speed]: State) -> [State; 3] {
        let Self { circuit, shaft, mode, .. } = self;
        let (constant, slope) = circuit.constant_and_slope(current, field);
        let (by_current, by_field) =
            (slope * circuit.series_gain, slope * circuit.field.mutual_inductance);
        let armature = [-circuit.resistance - by_current * speed, -by_field * speed, -constant];
        let torque = [
            constant + by_current * current - self.friction_per_ampere(),
            by_field * current,
            -shaft.total.viscous - 2.0 * shaft.total.fan * speed.abs(),
        ];
        [
            if mode.pinned { [0.0; 3] } else { armature },
            [0.0, -circuit.field.resistance, 0.0],
            if mode.held { [0.0; 3] } else { torque },
        ]
    }

    /// What a current that is not pinned gets of the source's voltage.
    #[inline]
    pub fn armature_voltage(&self, voltage: f64) -> f64 {
        let Mode { overrun, current_sign, .. } = self.mode;
        if overrun { self.source.supply.opposing_voltage(current_sign) } else { voltage }
    }

    #[inline]
    pub fn field_voltage(&self, voltage: f64) -> f64 {
        self.circuit.field_voltage(&self.source.supply, voltage)
    }

    /// With the sign that the mode gives it.
    #[inline]
    pub fn friction_per_ampere(&self) -> f64 {
        self.shaft.friction.per_ampere * self.mode.current_sign * self.mode.speed_sign
    }

    /// Whether the equations change where the current passes zero.
    #[inline]
    fn current_has_kink(&self) -> bool {
        self.circuit.brush_drop > 0.0 || self.shaft.friction.per_ampere > 0.0
    }

    /// Whether friction can stop the shaft.
    #[inline]
    pub fn can_stick(&self) -> bool {
        self.shaft.held_speed.is_none()
            && (self.shaft.total.dry > 0.0 || self.shaft.friction.per_ampere > 0.0)
    }

    /// The voltages that would make the current rise and fall, where the supply lets it.
    #[inline]
    fn pushes(&self, voltage: f64, state @ [current, ..]: State) -> [f64; 2] {
        let (supply, drop) = (&self.source.supply, self.circuit.brush_drop);
        let [lowest, highest] = supply.current_range();
        [(1.0, highest), (-1.0, lowest)].map(|(sign, bound)| {
            let voltage = match sign * current < sign * bound {
                true => voltage,
                false if bound == 0.0 => return f64::NEG_INFINITY,
                false => supply.opposing_voltage(sign),
            };
            sign * self.circuit.surplus(voltage, state)
                - if sign * current >= 0.0 { drop } else { -drop }
        })
    }

    /// The torque on a shaft at rest, and the most that friction can hold.
    #[inline]
    fn pull_and_grip(&self, [current, field, _]: State) -> (f64, f64) {
        let Shaft { total, friction, .. } = &self.shaft;
        (
            self.circuit.constant(current, field) * current - total.constant,
            total.dry + friction.per_ampere * current.abs(),
        )
    }

    /// Sets the currents that have no inductance to delay them, and finds the mode.
    #[inline(always)]
    pub fn enter(&mut self, state: &mut State) {
        let (voltage, range) = (self.source.voltage(0.0), self.source.supply.current_range());
        if self.circuit.field.inductance == 0.0 {
            state[1] = self.field_voltage(voltage) / self.circuit.field.resistance;
        }
        if self.circuit.inductance == 0.0 {
            state[0] =
                self.circuit.settled_current(&self.source.supply, voltage, state[1], state[2]);
        }
        let [current, _, speed] = *state;
        let mut mode = Mode {
            pinned: false,
            overrun: current < range[0] || current > range[1],
            held: self.shaft.held_speed.is_some(),
            current_sign: 1f64.copysign(current),
            speed_sign: 1f64.copysign(speed),
        };
        if current == range[0] || current == range[1] || (current == 0.0 && self.current_has_kink())
        {
            let [up, down] = self.pushes(voltage, *state);
            mode.pinned = up <= 0.0 && down <= 0.0;
            if current == 0.0 {
                mode.current_sign = if down > 0.0 { -1.0 } else { 1.0 };
            } else {
                mode.overrun = if current > 0.0 { up } else { down } > 0.0;
            }
        }
        if speed == 0.0 && self.can_stick() {
            let (pull, grip) = self.pull_and_grip(*state);
            (mode.held, mode.speed_sign) = (pull.abs() <= grip, pull.signum());
        }
        self.mode = mode;
    }

    /// The currents between which a mode with a free current lasts.
    #[inline]
    fn current_bounds(&self) -> [f64; 2] {
        let [lowest, highest] = self.source.supply.current_range();
        match self.current_has_kink() {
            _ if self.mode.overrun && self.mode.current_sign > 0.0 => [highest, f64::INFINITY],
            _ if self.mode.overrun => [f64::NEG_INFINITY, lowest],
            true if self.mode.current_sign > 0.0 => [0.0, highest],
            true => [lowest, 0.0],
            false => [lowest, highest],
        }
    }

    /// How far a state, `ahead` seconds from now, is from ending the mode. It is negative beyond
    /// the end, and scaled so that rounding leaves it near machine precision.
    #[inline(always)]
    pub fn margin(&self, ahead: f64, state @ [current, field, speed]: State) -> f64 {
        let Self { circuit, shaft, source, mode, .. } = self;
        let back_voltage = circuit.constant(current, field) * speed;
        let volts =
            source.supply.voltage.abs() + back_voltage.abs() + circuit.brush_drop + f64::EPSILON;
        let electrical = if mode.pinned {
            let [up, down] = self.pushes(source.voltage(ahead), state);
            -up.max(down)
        } else {
            let [lowest, highest] = self.current_bounds();
            (current - lowest).min(highest - current) * circuit.resistance
        };
        let mechanical = if !self.can_stick() {
            f64::INFINITY
        } else if mode.held {
            let (pull, grip) = self.pull_and_grip(state);
            let stall_grip = shaft.friction.per_ampere * volts / circuit.resistance;
            (grip - pull.abs()) / (shaft.total.dry + shaft.total.constant.abs() + stall_grip)
        } else {
            mode.speed_sign * speed
        };
        (electrical / volts).min(mechanical)
    }

    /// Puts a state that has just passed the end of the mode back onto that end.
    #[inline(always)]
    pub fn confine(&self, [current, field, speed]: State) -> State {
        let [lowest, highest] = self.current_bounds();
        let current = if current < lowest {
            lowest
        } else if current > highest {
            highest
        } else {
            current
        };
        let reversed = self.can_stick() && self.mode.speed_sign * speed < 0.0;
        [current, field, if reversed { 0.0 } else { speed }]
    }

    /// The energy in the inductances, and in the inertia.
    pub fn stored(&self, [current, field, speed]: State) -> [f64; 2] {
        let magnetic = self.circuit.inductance * current * current
            + self.circuit.field.inductance * field * field;
        [0.5 * magnetic, 0.5 * self.inertia * speed * speed]
    }
}
