//! Magnet materials, and the field that a magnet drives across a gap.

pub(crate) mod air_gap;
mod annulus;
mod cells;
mod circuit;
mod curve;
mod describe;
mod exposure;
mod grades;
pub(crate) mod material;
mod piece;
pub(crate) mod plot;
mod surface;

pub use air_gap::{AirGap, Slots};
pub use circuit::{CircuitField, MagnetSize, MagneticCircuit};
pub use curve::{DemagnetizationCurve, MagnetPoint};
pub use exposure::{Demagnetization, Exposure, MagnetLoad};
pub use material::MagnetMaterial;
pub use piece::Magnet;
pub use surface::{Magnetization, Placement, SurfaceField, SurfaceMagnets};

/// The flux density at which electrical steel is saturated, T.
const SATURATED: f64 = 2.0;

/// The permeability of free space, H/m.
pub(crate) const MU_0: f64 = 4e-7 * std::f64::consts::PI;
