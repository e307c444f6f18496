//! What a magnet is made of.

use rankwise_core::{Error, Result};

use super::DemagnetizationCurve;
use super::curve::REVERSED;
use crate::machine::range::{finite, if_given, positive, require};
use crate::machine::search::falling_root;

/// The temperature at which a material's figures are given, °C.
pub(crate) const REFERENCE: f64 = 20.0;
/// The least share of HcJ that heat leaves. Its linear law reaches zero far below the Curie point.
const LEAST_COERCIVITY: f64 = 0.02;
/// How far a maker's (BH)max may lie from that of a straight curve.
const ENERGY_TOLERANCE: f64 = 0.15;
/// The powers of the softest and the sharpest bend.
const POWERS: [f64; 2] = [1.0, 1000.0];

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
    /// (BH)max, J/m³. If it is more than 15 % short of a straight line's, as Alnico's is, the bend
    /// is shaped to meet it. Otherwise it is only checked, and `squareness` shapes the bend.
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

    /// Its curve at a temperature, °C. Br and HcJ follow their coefficients linearly.
    pub fn curve(&self, temperature: f64) -> Result<DemagnetizationCurve> {
        self.curve_named("magnet.temperature", temperature)
    }

    /// Whether it has a temperature coefficient, without which heat and cold cannot be judged.
    pub(super) fn follows_temperature(&self) -> bool {
        self.remanence_coefficient != 0.0 || self.coercivity_coefficient != 0.0
    }

    /// A warning for each temperature coefficient that is absent, or has a sign that no such material has.
    pub(super) fn doubts(&self) -> impl Iterator<Item = String> {
        // Ferrite stays below this remanence, and Alnico below this coercivity.
        let is_rare_earth = self.remanence > 0.5 && self.intrinsic_coercivity > 250e3;
        let doubts = [
            (
                !self.follows_temperature(),
                "the magnet was judged only as it is at 20 °C, not hot or cold: give remanence_coefficient and coercivity_coefficient, or a grade",
            ),
            (
                self.remanence_coefficient > 0.0,
                "remanence_coefficient is positive, but magnets weaken as they warm: check its sign",
            ),
            (
                is_rare_earth && self.coercivity_coefficient > 0.0,
                "coercivity_coefficient is positive, but a rare-earth magnet's is negative: check its sign",
            ),
        ];
        doubts.into_iter().filter(|doubt| doubt.0).map(|doubt| doubt.1.into())
    }

    /// The same as [`curve`](Self::curve), with the name under which a bad temperature is refused.
    pub(super) fn curve_named(
        &self,
        name: &'static str,
        temperature: f64,
    ) -> Result<DemagnetizationCurve> {
        let reference = self.reference_curve()?;
        require(name, temperature, temperature > -273.15, "above absolute zero")?;
        let factor = |coefficient: f64| 1.0 + coefficient * (temperature - REFERENCE);
        let curve = DemagnetizationCurve {
            temperature,
            remanence: self.remanence * factor(self.remanence_coefficient),
            intrinsic_coercivity: self.intrinsic_coercivity
                * factor(self.coercivity_coefficient).max(LEAST_COERCIVITY),
            ..reference
        };
        let is_magnet = curve.loss_at_coercivity() > 0.05 * curve.remanence.abs();
        require(
            name,
            temperature,
            is_magnet,
            "one at which the material is still a magnet, in °C",
        )?;
        Ok(curve)
    }

    fn reference_curve(&self) -> Result<DemagnetizationCurve> {
        self.validate()?;
        let shaped = |power| DemagnetizationCurve {
            temperature: REFERENCE,
            remanence: self.remanence,
            intrinsic_coercivity: self.intrinsic_coercivity,
            recoil_permeability: self.recoil_permeability,
            power,
            most_loss: REVERSED,
        };
        let lost = shaped(1.0).loss_at_coercivity() / self.remanence;
        let requirement = "small enough that a recoil line keeps a fifth of the polarisation at the intrinsic coercivity";
        require("magnet.recoil_permeability", self.recoil_permeability, lost >= 0.2, requirement)?;
        let square = shaped((0.1 / lost).ln() / self.squareness.ln());
        let Some(energy) = self.energy_product else { return Ok(square) };

        let best = |power| shaped(power).best_point().energy_product();
        let straight = self.remanence.powi(2) / (4.0 * square.slope());
        let is_straight = energy >= (1.0 - ENERGY_TOLERANCE) * straight;
        let [least, most] = POWERS.map(best);
        if energy < least || energy > most * if is_straight { 1.0 + ENERGY_TOLERANCE } else { 1.0 }
        {
            let (least, most) = (least / 1e3, most / 1e3);
            return Err(Error::parameter(
                "magnet.energy_product",
                format!("{} kJ/m³", energy / 1e3),
                format!(
                    "from {least:.1} to {most:.1} kJ/m³ for this remanence, coercivity and recoil permeability"
                ),
            ));
        }
        if is_straight {
            return Ok(square);
        }
        Ok(shaped(falling_root(|power| energy - best(power), POWERS[0], POWERS[1])))
    }

    fn validate(&self) -> Result<()> {
        let within = |name, value: f64, low: f64, high: f64, unit: &str| {
            require(
                name,
                value,
                (low..=high).contains(&value),
                &format!("from {low} to {high}{unit}"),
            )
        };
        within("magnet.remanence", self.remanence, 0.001, 2.5, " T")?;
        within("magnet.intrinsic_coercivity", self.intrinsic_coercivity, 1e3, 1e7, " A/m")?;
        within("magnet.recoil_permeability", self.recoil_permeability, 1.0, 100.0, "")?;
        within("magnet.squareness", self.squareness, 0.5, 0.995, "")?;
        within(
            "magnet.remanence_coefficient",
            self.remanence_coefficient,
            -0.02,
            0.02,
            " per kelvin",
        )?;
        within(
            "magnet.coercivity_coefficient",
            self.coercivity_coefficient,
            -0.02,
            0.02,
            " per kelvin",
        )?;
        if_given("magnet.energy_product", self.energy_product, positive)?;
        if_given("magnet.max_temperature", self.max_temperature, finite)
    }
}
