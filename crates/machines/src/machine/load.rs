//! What a machine drives.

use rankwise_core::Result;

use super::range::{finite, if_given, not_negative, positive, require};

/// A load that takes the torque `torque + friction sgn ω + viscous ω + fan ω |ω|` at its own speed
/// ω, beyond the gearbox. The default is no load.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    /// A torque that keeps its direction, as a weight does, N m. A negative one drives the shaft
    /// forwards.
    pub torque: f64,
    /// A torque that opposes motion either way and can hold the shaft at rest, N m.
    pub friction: f64,
    /// The part that grows with speed, N m s/rad.
    pub viscous: f64,
    /// The part that grows with the square of speed, N m s²/rad².
    pub fan: f64,
    /// Its moment of inertia, kg m².
    pub inertia: f64,
    /// A speed, rad/s, that the load keeps whatever the torque: zero for a locked shaft.
    pub held_speed: Option<f64>,
    /// The gears between machine and load.
    pub gearbox: Gearbox,
}

impl Load {
    /// A torque that keeps its direction, N m.
    pub fn constant(torque: f64) -> Self {
        Self { torque, ..Self::default() }
    }

    /// A load that holds the shaft at this speed, rad/s.
    pub fn held(speed: f64) -> Self {
        Self { held_speed: Some(speed), ..Self::default() }
    }

    /// Checks that every term is in its range. The error names the first that is not.
    pub fn validate(&self) -> Result<()> {
        finite("load.torque", self.torque)?;
        not_negative("load.friction", self.friction)?;
        not_negative("load.viscous", self.viscous)?;
        not_negative("load.fan", self.fan)?;
        not_negative("load.inertia", self.inertia)?;
        if_given("load.held_speed", self.held_speed, finite)?;
        positive("gearbox.ratio", self.gearbox.ratio)?;
        let efficiency = self.gearbox.efficiency;
        require(
            "gearbox.efficiency",
            efficiency,
            efficiency > 0.0 && efficiency <= 1.0,
            "above 0 and at most 1",
        )
    }
}

/// Rigid gears. The default is a direct drive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gearbox {
    /// The machine's speed divided by the load's.
    pub ratio: f64,
    /// The share of power that gets through, whichever way it flows. It applies to each term of
    /// the load's torque; the torque that accelerates the load passes without loss.
    pub efficiency: f64,
}

impl Default for Gearbox {
    fn default() -> Self {
        Self { ratio: 1.0, efficiency: 1.0 }
    }
}
