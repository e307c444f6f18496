//! Magnet materials, and the field that a magnet drives across a gap.

mod air_gap;
mod circuit;
mod grades;
mod material;
mod piece;
mod surface;

pub use air_gap::{AirGap, Slots};
pub use circuit::MagneticCircuit;
pub use material::MagnetMaterial;
pub use piece::Magnet;
pub use surface::{Magnetization, Placement, SurfaceMagnets};
