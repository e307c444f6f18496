//! Arcs of magnet on an iron ring, facing an armature.

use super::{AirGap, Magnet};

/// Poles that are magnets, of alternating sense, on an iron yoke.
#[derive(Clone, Debug, PartialEq)]
pub struct SurfaceMagnets {
    /// One of the magnets.
    pub magnet: Magnet,
    /// The armature, the gap and the magnets' number and arc.
    pub air_gap: AirGap,
    /// The side of the armature on which they lie.
    pub placement: Placement,
    /// The direction in which they were magnetised.
    pub magnetization: Magnetization,
}

/// Where the magnets lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Placement {
    /// Around the armature, as in most brushed motors.
    #[default]
    Outside,
    /// On a core within the armature.
    Inside,
}

/// The direction of a magnet's polarisation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Magnetization {
    /// Along the radius everywhere.
    #[default]
    Radial,
    /// Parallel to the magnet's centre line.
    Parallel,
}

impl SurfaceMagnets {
    /// Radial magnets around the armature.
    pub fn new(magnet: Magnet, air_gap: AirGap) -> Self {
        Self {
            magnet,
            air_gap,
            placement: Placement::Outside,
            magnetization: Magnetization::Radial,
        }
    }
}
