//! A wound-field machine from its drawing.

use super::Winding;
use crate::AirGap;

/// A commutator machine whose poles are iron, each with a coil.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WoundDrawing {
    /// The cross-section.
    pub air_gap: AirGap,
    /// The active length, m.
    pub length: f64,
    /// The armature winding, with its wire.
    pub winding: Winding,
    /// The turns on each pole. The poles' coils are in series.
    pub field_turns: u32,
    /// The resistance of all of them together, Ω.
    pub field_resistance: f64,
}
