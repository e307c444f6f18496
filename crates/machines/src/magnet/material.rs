//! What a magnet is made of.

/// A hard magnetic material, by its figures at 20 °C. [`grade`](Self::grade) gives a built-in one.
#[derive(Clone, Debug, PartialEq)]
pub struct MagnetMaterial {
    /// Its name for people.
    pub name: String,
    /// Br, the flux density that it keeps in a closed circuit, T.
    pub remanence: f64,
    /// HcJ, the opposing field that leaves it no polarisation, A/m. For Alnico it is a few percent
    /// above the normal coercivity.
    pub intrinsic_coercivity: f64,
    /// The slope of its recoil lines, over μ0.
    pub recoil_permeability: f64,
    /// (BH)max, J/m³, for a material whose curve bends before that point, as Alnico's does. The
    /// bend is then shaped to meet it. Without it, `squareness` shapes the bend.
    pub energy_product: Option<f64>,
    /// The opposing field that costs a tenth of the polarisation for good, over HcJ.
    pub squareness: f64,
    /// The relative change of Br, 1/K.
    pub remanence_coefficient: f64,
    /// The relative change of HcJ, 1/K.
    pub coercivity_coefficient: f64,
    /// The hottest that its maker allows, °C.
    pub max_temperature: Option<f64>,
}

impl MagnetMaterial {
    /// A material with this Br, T, and HcJ, A/m, a recoil permeability of 1.05 and a squareness of
    /// 0.95, which temperature does not change.
    pub fn new(remanence: f64, intrinsic_coercivity: f64) -> Self {
        Self {
            name: "Custom material".into(),
            remanence,
            intrinsic_coercivity,
            recoil_permeability: 1.05,
            energy_product: None,
            squareness: 0.95,
            remanence_coefficient: 0.0,
            coercivity_coefficient: 0.0,
            max_temperature: None,
        }
    }
}
