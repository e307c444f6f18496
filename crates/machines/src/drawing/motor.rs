//! A permanent-magnet motor from its drawing.

use super::Winding;
use crate::{Friction, SurfaceMagnets};

/// A permanent-magnet commutator motor as it is drawn. The winding is at the magnets' temperature.
#[derive(Clone, Debug, PartialEq)]
pub struct MotorDrawing {
    /// The cross-section.
    pub magnets: SurfaceMagnets,
    /// The active length of armature and magnets, m.
    pub length: f64,
    /// The armature winding, with its wire.
    pub winding: Winding,
    /// The supply, V, which sets the currents at stall and on reversal.
    pub voltage: f64,
    /// The most current that the supply gives, A.
    pub current_limit: Option<f64>,
    /// The flux of the cross-section over what the coils link, at least 1. It allows for the ends.
    pub leakage_factor: f64,
    /// The voltage lost across both brushes together, V.
    pub brush_drop: f64,
    /// The armature's inductance, H. The drawing gives only the gap's part of it.
    pub inductance: Option<f64>,
    /// The rotor's moment of inertia, kg m².
    pub inertia: Option<f64>,
    /// The motor's own friction.
    pub friction: Friction,
}

impl MotorDrawing {
    /// A motor of this active length, m, for this supply, V, whose only loss is in its copper.
    pub fn new(magnets: SurfaceMagnets, length: f64, winding: Winding, voltage: f64) -> Self {
        Self {
            magnets,
            length,
            winding,
            voltage,
            current_limit: None,
            leakage_factor: 1.0,
            brush_drop: 0.0,
            inductance: None,
            inertia: None,
            friction: Friction::default(),
        }
    }
}
