//! The constants of a machine.

use rankwise_core::{Error, Result};

use super::range::{if_given, not_negative, positive, require};
use super::{Excitation, Saturation, Thermal};

/// A commutator machine, in SI units and the motor's sign convention.
///
/// With the machine constant K that the excitation gives, the armature obeys
/// `v = R i + L di/dt + K Ω + brush_drop sgn i` and drives the shaft with the torque `K i`.
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    /// Armature resistance, Ω.
    pub resistance: f64,
    /// Armature inductance, H. If it is unknown, a transient takes it as zero.
    pub inductance: Option<f64>,
    /// The voltage lost across both brushes together whenever current flows, V.
    pub brush_drop: f64,
    /// Where the field comes from.
    pub excitation: Excitation,
    /// How a wound field saturates. Without a curve, K is proportional to the field current.
    pub saturation: Option<Saturation>,
    /// The rotor's moment of inertia, kg m².
    pub inertia: Option<f64>,
    /// The machine's own friction.
    pub friction: Friction,
    /// How it heats. Without this, its constants do not change with temperature.
    pub thermal: Option<Thermal>,
}

impl Machine {
    /// A machine with this armature resistance, Ω, and excitation, and no other loss.
    pub fn new(resistance: f64, excitation: Excitation) -> Self {
        Self {
            resistance,
            inductance: None,
            brush_drop: 0.0,
            excitation,
            saturation: None,
            inertia: None,
            friction: Friction::default(),
            thermal: None,
        }
    }

    /// A permanent-magnet machine from its resistance, Ω, and its constant, N m/A or V s/rad.
    pub fn permanent_magnet(resistance: f64, constant: f64) -> Self {
        Self::new(resistance, Excitation::Magnet { constant })
    }

    /// Checks that every constant is in its range. The error names the first that is not.
    pub fn validate(&self) -> Result<()> {
        positive("resistance", self.resistance)?;
        if_given("inductance", self.inductance, not_negative)?;
        not_negative("brush_drop", self.brush_drop)?;
        self.excitation.validate()?;
        if_given("inertia", self.inertia, positive)?;
        not_negative("friction_torque", self.friction.coulomb)?;
        not_negative("viscous_friction", self.friction.viscous)?;
        let per_ampere = self.friction.per_ampere;
        not_negative("friction_per_ampere", per_ampere)?;
        if let Excitation::Magnet { constant } = self.excitation {
            require(
                "friction_per_ampere",
                per_ampere,
                per_ampere < constant,
                "below the torque constant",
            )?;
            if self.saturation.is_some() {
                return Err(Error::parameter(
                    "saturation",
                    "given",
                    "left out for a permanent-magnet machine",
                ));
            }
        }
        self.saturation.as_ref().map_or(Ok(()), Saturation::validate)?;
        self.thermal.as_ref().map_or(Ok(()), Thermal::validate)
    }
}

/// The torque `(coulomb + per_ampere |i|) sgn Ω + viscous Ω` that a machine loses. At rest, the
/// first term holds the shaft against any smaller torque.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Friction {
    /// The constant part, N m.
    pub coulomb: f64,
    /// The part that grows with speed, N m s/rad.
    pub viscous: f64,
    /// The part that grows with armature current, N m/A. It is the amount by which a measured
    /// torque constant falls short of the voltage constant.
    pub per_ampere: f64,
}
