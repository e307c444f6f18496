//! Where the energy of a transient goes.

use super::plant::Plant;
use crate::Losses;
use crate::machine::shaft::Drag;

/// The energies since the start, J. Each is integrated from its own power, so their balance is a
/// check on the simulation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Energy {
    /// From the supplies of armature and field, less what was returned.
    pub input: f64,
    /// To the load, less what it gave back.
    pub output: f64,
    /// Turned into heat.
    pub losses: Losses,
    /// The gain in the inductances.
    pub magnetic: f64,
    /// The gain in the inertia of rotor and load.
    pub kinetic: f64,
}

impl Energy {
    /// What the input leaves unexplained, relative to the largest term or else to a nanojoule.
    pub fn imbalance(&self) -> f64 {
        let terms = [-self.input, self.output, self.losses.total(), self.magnetic, self.kinetic];
        terms.iter().sum::<f64>().abs()
            / terms.iter().fold(1e-9f64, |most, term| most.max(term.abs()))
    }

    /// Adds the flows of one stretch.
    #[inline(always)]
    pub(super) fn add(&mut self, plant: &Plant, over: &Integrals) {
        let Plant { circuit, shaft, mode, .. } = plant;
        let travel = mode.speed_sign * over.speed;
        let copper = circuit.resistance * over.current_squared;
        let brushes = circuit.brush_drop * mode.current_sign * over.current;
        let friction = shaft.friction.coulomb * travel
            + shaft.friction.viscous * over.speed_squared
            + plant.friction_per_ampere() * over.current_speed;
        let work = |drag: &Drag| {
            drag.constant * over.speed
                + drag.dry * travel
                + drag.viscous * over.speed_squared
                + drag.fan * over.speed_cubed
        };
        let (output, gearbox) = if shaft.held_speed.is_some() {
            let delivered = over.converted - friction;
            let lost = shaft.held_gear_loss(delivered);
            (delivered - lost, lost)
        } else {
            (work(&shaft.load), work(&shaft.gears))
        };
        // At the limit, the regulator applies whatever voltage the armature takes.
        let armature_input =
            if mode.pinned { copper + brushes + over.converted } else { over.armature_input };
        self.input += armature_input + over.field_input;
        self.output += output;
        self.losses.armature += copper;
        self.losses.field += circuit.field.resistance * over.field_squared;
        self.losses.brushes += brushes;
        self.losses.friction += friction;
        self.losses.gearbox += gearbox;
    }
}

/// Integrals over the time of one stretch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Integrals {
    pub current: f64,
    pub current_squared: f64,
    pub field_squared: f64,
    pub speed: f64,
    pub speed_squared: f64,
    /// Of the magnitude.
    pub speed_cubed: f64,
    pub current_speed: f64,
    /// Of K i Ω.
    pub converted: f64,
    pub armature_input: f64,
    pub field_input: f64,
}
