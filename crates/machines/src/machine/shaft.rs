//! Friction, gears and load as torques on the machine's own shaft.

use rankwise_core::Result;

use super::{Friction, Gearbox, Load};

/// The torque `constant + dry sgn Ω + viscous Ω + fan Ω |Ω|`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Drag {
    pub constant: f64,
    pub dry: f64,
    pub viscous: f64,
    pub fan: f64,
}

impl Drag {
    /// The torque while the shaft turns, or is about to turn, in the direction `sign`.
    #[inline]
    pub fn torque(&self, speed: f64, sign: f64) -> f64 {
        self.constant + self.dry * sign + (self.viscous + self.fan * speed.abs()) * speed
    }
}

/// The mechanical side of a machine with its load.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shaft {
    pub friction: Friction,
    /// What the load takes.
    pub load: Drag,
    /// What the gears lose on the way.
    pub gears: Drag,
    /// Load, gears and friction, without the part of friction that follows the current.
    pub total: Drag,
    pub load_inertia: f64,
    pub held_speed: Option<f64>,
    pub gearbox: Gearbox,
}

impl Shaft {
    pub fn new(friction: Friction, given: &Load) -> Result<Self> {
        given.validate()?;
        let Gearbox { ratio, efficiency } = given.gearbox;
        let load = Drag {
            constant: given.torque / ratio,
            dry: given.friction / ratio,
            viscous: given.viscous / ratio.powi(2),
            fan: given.fan / ratio.powi(3),
        };
        // Raising a weight takes 1/η of its torque and lowering it returns η: a shift and a friction.
        let (raising, lowering) = (1.0 / efficiency - 1.0, efficiency - 1.0);
        let gears = Drag {
            constant: load.constant * raising.midpoint(lowering),
            dry: load.dry * raising + load.constant.abs() * raising.midpoint(-lowering),
            viscous: load.viscous * raising,
            fan: load.fan * raising,
        };
        let total = Drag {
            constant: load.constant + gears.constant,
            dry: load.dry + gears.dry + friction.coulomb,
            viscous: load.viscous + gears.viscous + friction.viscous,
            fan: load.fan + gears.fan,
        };
        Ok(Self {
            friction,
            load,
            gears,
            total,
            load_inertia: given.inertia / ratio.powi(2),
            held_speed: given.held_speed.map(|speed| speed * ratio),
            gearbox: given.gearbox,
        })
    }

    /// What the gears lose of the power or energy that the machine gives to a load that holds its
    /// speed.
    pub fn held_gear_loss(&self, delivered: f64) -> f64 {
        let efficiency = self.gearbox.efficiency;
        delivered * (1.0 - if delivered > 0.0 { efficiency } else { 1.0 / efficiency })
    }
}
