//! The figures of a datasheet, and the machine that they imply.

use rankwise_core::{Error, Result};

use crate::machine::range::{if_given, not_negative, positive, require};
use crate::{Friction, Machine, Quantity};

/// The figures of a permanent-magnet motor's datasheet, in SI units.
///
/// They must give a resistance and a constant. Each comes from the first of its sources that is there:
///
/// | Constant | Sources |
/// | --- | --- |
/// | resistance | `resistance` with a constant; `stall_current`; `resistance`; `stall_torque` with a constant |
/// | K | `torque_constant`; `back_emf_constant`; `speed_constant`; `no_load_speed`; `stall_torque` |
/// | friction | `no_load_current`; `friction_torque` |
/// | inertia | `inertia`; `mechanical_time_constant` |
/// | inductance | `inductance`; `electrical_time_constant` |
///
/// If K comes from the no-load speed and there is a stall torque, both ends of the curve are met.
/// A stall torque that falls short is put down to a friction that grows with current, and one that
/// is a little high to a no-load loss that grows with speed, so that energy balances either way.
/// One below a fifth of what the other figures imply is a slip, and is left over.
/// [`compare`](Self::compare) checks the figures that are left over.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Datasheet {
    /// The voltage at which the figures hold, V. Its sign does not matter.
    pub voltage: f64,
    /// Terminal resistance, Ω.
    pub resistance: Option<f64>,
    /// Terminal inductance, H.
    pub inductance: Option<f64>,
    /// Torque constant, N m/A.
    pub torque_constant: Option<f64>,
    /// Back-EMF constant, V s/rad.
    pub back_emf_constant: Option<f64>,
    /// Speed constant, rad/(V s).
    pub speed_constant: Option<f64>,
    /// Rotor inertia, kg m².
    pub inertia: Option<f64>,
    /// No-load current, A.
    pub no_load_current: Option<f64>,
    /// Constant friction, N m.
    pub friction_torque: Option<f64>,
    /// Friction that grows with speed, N m s/rad. It is part of what the no-load current pays for.
    pub viscous_friction: Option<f64>,
    /// The voltage lost across both brushes, V.
    pub brush_drop: f64,
    /// No-load speed, rad/s.
    pub no_load_speed: Option<f64>,
    /// Stall torque, N m.
    pub stall_torque: Option<f64>,
    /// Stall current, A.
    pub stall_current: Option<f64>,
    /// The best efficiency, as a fraction.
    pub max_efficiency: Option<f64>,
    /// The most shaft power, W.
    pub max_output: Option<f64>,
    /// The speed lost for each unit of torque, rad/(N m s).
    pub speed_torque_gradient: Option<f64>,
    /// R J/K², s.
    pub mechanical_time_constant: Option<f64>,
    /// L/R, s.
    pub electrical_time_constant: Option<f64>,
}

impl Datasheet {
    /// The motor that the figures describe. The error names a figure that is out of range or missing.
    pub fn machine(&self) -> Result<Machine> {
        self.validate()?;
        let resistance = self.implied_resistance()?;
        let stall_current = self.drive() / resistance;
        let idle = self.no_load_current.unwrap_or(0.0);
        below_stall("no_load_current", idle, stall_current, ("current", Quantity::CURRENT))?;

        let back_emf = self.drive() - resistance * idle;
        let from_no_load = self.no_load_speed.map(|speed| back_emf / speed);
        let from_stall = self.stall_torque.map(|torque| torque / (stall_current - idle));
        let constant =
            (self.stated_constant().or(from_no_load).or(from_stall)).ok_or_else(|| {
                missing("torque_constant", "speed_constant, back_emf_constant or no_load_speed")
            })?;

        let friction = self.friction(constant, stall_current, back_emf / constant)?;
        let inertia = |time: f64| time * constant * (constant - friction.per_ampere) / resistance;
        let machine = Machine {
            inductance: self
                .inductance
                .or(self.electrical_time_constant.map(|time| time * resistance)),
            inertia: self.inertia.or(self.mechanical_time_constant.map(inertia)),
            brush_drop: self.brush_drop,
            friction,
            ..Machine::permanent_magnet(resistance, constant)
        };
        machine.validate().map(|()| machine)
    }

    /// The voltage that is left beyond the brushes.
    fn drive(&self) -> f64 {
        self.voltage.abs() - self.brush_drop
    }

    fn stated_constant(&self) -> Option<f64> {
        self.torque_constant.or(self.back_emf_constant).or(self.speed_constant.map(f64::recip))
    }

    fn implied_resistance(&self) -> Result<f64> {
        let idle = |constant| {
            self.no_load_current.unwrap_or(self.friction_torque.unwrap_or(0.0) / constant)
        };
        let from_torque =
            self.stall_torque.zip(self.stated_constant()).map(|(torque, k)| torque / k + idle(k));
        let from_stall = self.stall_current.or(from_torque).map(|current| self.drive() / current);
        // A measured resistance seldom gives the measured stall current, and the ends must be met.
        let has_ends = self.stated_constant().is_none() && self.stall_current.is_some();
        (self.resistance.filter(|_| !has_ends).or(from_stall))
            .ok_or_else(|| missing("resistance", "stall_current"))
    }

    fn friction(&self, constant: f64, stall_current: f64, idle_speed: f64) -> Result<Friction> {
        let ideal = constant * (stall_current - self.no_load_current.unwrap_or(0.0));
        let stall_torque = (self.stall_torque)
            .filter(|&torque| self.stated_constant().is_none() && torque >= LEAST_TORQUE * ideal);
        let mut viscous = self.viscous_friction.unwrap_or(0.0);
        let Some(idle) = self.no_load_current else {
            let coulomb = self.friction_torque.unwrap_or(0.0);
            below_stall(
                "friction_torque",
                coulomb,
                constant * stall_current,
                ("torque", Quantity::TORQUE),
            )?;
            let shortfall =
                stall_torque.map_or(0.0, |torque| constant - (torque + coulomb) / stall_current);
            return Ok(Friction { coulomb, viscous, per_ampere: shortfall.max(0.0) });
        };

        // With the net constant k: k I0 = coulomb + viscous Ω0 at no load, and k Is = coulomb + Ts at stall.
        let net = |torque: f64| (torque - viscous * idle_speed) / (stall_current - idle);
        let net = stall_torque.map_or(constant, net).min(constant);
        if let (Some(torque), None, true) = (stall_torque, self.viscous_friction, net == constant) {
            viscous = (torque - constant * (stall_current - idle)).clamp(0.0, constant * idle)
                / idle_speed;
        }
        let coulomb = net * idle - viscous * idle_speed;
        let is_paid_for = self.viscous_friction.is_none() || coulomb >= -ROUNDING * net * idle;
        let requirement =
            "small enough for the no-load current to overcome it at the no-load speed";
        require("viscous_friction", viscous, is_paid_for, requirement)?;
        Ok(Friction { coulomb: coulomb.max(0.0), viscous, per_ampere: constant - net })
    }

    fn validate(&self) -> Result<()> {
        not_negative("brush_drop", self.brush_drop)?;
        require(
            "voltage",
            self.voltage,
            self.voltage != 0.0,
            "the rated voltage, which is not zero",
        )?;
        require("brush_drop", self.brush_drop, self.drive() > 0.0, "below the voltage")?;
        let positives = [
            ("resistance", self.resistance),
            ("torque_constant", self.torque_constant),
            ("back_emf_constant", self.back_emf_constant),
            ("speed_constant", self.speed_constant),
            ("no_load_speed", self.no_load_speed),
            ("stall_torque", self.stall_torque),
            ("stall_current", self.stall_current),
            ("max_output", self.max_output),
            ("speed_torque_gradient", self.speed_torque_gradient),
            ("mechanical_time_constant", self.mechanical_time_constant),
        ];
        positives.into_iter().try_for_each(|(name, value)| if_given(name, value, positive))?;
        let others = [
            ("no_load_current", self.no_load_current),
            ("friction_torque", self.friction_torque),
            ("viscous_friction", self.viscous_friction),
            ("electrical_time_constant", self.electrical_time_constant),
        ];
        others.into_iter().try_for_each(|(name, value)| if_given(name, value, not_negative))?;
        if_given("max_efficiency", self.max_efficiency, |name, share| {
            require(name, share, share > 0.0 && share <= 1.0, "above 0 and at most 100 %")
        })?;
        let ends = self.no_load_current.zip(self.stall_current);
        ends.map_or(Ok(()), |(idle, stall)| {
            below_stall("no_load_current", idle, stall, ("current", Quantity::CURRENT))
        })
    }
}

/// The least share of the ideal stall torque that friction explains, even a gearbox's. A slip of
/// unit leaves less.
const LEAST_TORQUE: f64 = 0.2;

/// How far rounding may put a figure that is printed with two digits.
pub(super) const ROUNDING: f64 = 0.05;

fn below_stall(
    name: &'static str,
    value: f64,
    stall: f64,
    (noun, quantity): (&str, Quantity),
) -> Result<()> {
    require(
        name,
        value,
        value < stall * (1.0 - 1e-12),
        &format!("below the stall {noun}, {}", quantity.show(stall)),
    )
}

fn missing(name: &str, others: &str) -> Error {
    Error::Data(format!("{name} is missing; give it, or {others}"))
}
