//! A commutator at work, and the sizes of its auxiliary windings.

use crate::{AirGap, Winding};

/// A machine at one current and speed, as its commutator meets them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Commutation {
    /// The cross-section.
    pub air_gap: AirGap,
    /// The armature winding. Its wire is not needed.
    pub winding: Winding,
    /// The armature current, A.
    pub current: f64,
    /// The shaft's speed, rad/s.
    pub speed: f64,
    /// The inductance of one coil, H, with what it shares with coils shorted at the same time.
    pub coil_inductance: f64,
    /// The resistance of one coil, Ω, which may be zero.
    pub coil_resistance: f64,
    /// The commutator's radius, m.
    pub commutator_radius: f64,
    /// A brush's width along the commutator's rim, m; that of one segment if absent.
    pub brush_width: Option<f64>,
    /// The contact resistance of one brush's whole face, Ω.
    pub contact_resistance: f64,
    /// The field under a main pole without load, T, to compare with the armature's at the tips.
    pub gap_flux_density: Option<f64>,
    /// The interpoles, if there are any.
    pub interpoles: Option<Interpoles>,
    /// Whether the pole faces carry a compensating winding.
    pub compensated: bool,
}

/// Narrow poles between the main ones, one for each, which carry the armature current.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interpoles {
    /// The gap under them, m, with any allowance for slots.
    pub gap: f64,
    /// Their length along the shaft, m.
    pub length: f64,
    /// The turns on each. If absent, they have just the number that reverses the current evenly.
    pub turns: Option<f64>,
}
