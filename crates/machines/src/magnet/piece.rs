//! One magnet, and the temperatures that it meets.

use super::MagnetMaterial;

/// A piece of magnet material. Temperatures are in °C.
#[derive(Clone, Debug, PartialEq)]
pub struct Magnet {
    /// What it is made of.
    pub material: MagnetMaterial,
    /// Its length along the flux, m.
    pub thickness: f64,
    /// The temperature at which fields and constants are reported.
    pub temperature: f64,
    /// The coldest that it gets; −20 °C if absent, or `temperature` if that is colder.
    pub cold_temperature: Option<f64>,
    /// The hottest that it gets; 60 °C if absent, or `temperature` if that is hotter.
    pub hot_temperature: Option<f64>,
}

impl Magnet {
    /// A magnet of this thickness, m, at 20 °C.
    pub fn new(material: MagnetMaterial, thickness: f64) -> Self {
        Self {
            material,
            thickness,
            temperature: 20.0,
            cold_temperature: None,
            hot_temperature: None,
        }
    }
}
