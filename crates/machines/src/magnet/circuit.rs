//! A magnet that drives flux through iron and across a gap.

use rankwise_core::Result;

use super::air_gap::{dimension, factor};
use super::{
    Demagnetization, DemagnetizationCurve, Exposure, MU_0, Magnet, MagnetLoad, MagnetPoint,
};
use crate::machine::range::{if_given, not_negative, positive, require};
use crate::machine::search::falling_root;

/// The most flux density that any pole piece carries, T.
const STRONGEST_IRON: f64 = 2.4;

/// A magnet in series with a gap, solved by its load line.
#[derive(Clone, Debug, PartialEq)]
pub struct MagneticCircuit {
    /// The magnet.
    pub magnet: Magnet,
    /// The gap's length along the flux, m.
    pub gap: f64,
    /// The magnet's area across the flux, m². If only one area is given the other equals it, and
    /// with neither there is no flux or volume to report.
    pub magnet_area: Option<f64>,
    /// The gap's area across the flux, m².
    pub gap_area: Option<f64>,
    /// The magnet's flux over the gap's, at least 1.
    pub leakage_factor: f64,
    /// The whole mmf drop outside the magnet over the gap's, at least 1.
    pub reluctance_factor: f64,
    /// The largest mmf that a winding sets against the magnet, A.
    pub opposing_mmf: f64,
    /// A gap field, T, for which to find the smallest magnet.
    pub target_flux_density: Option<f64>,
}

impl MagneticCircuit {
    /// A magnet and a gap of this length, m, with equal areas, ideal iron and no leakage.
    pub fn new(magnet: Magnet, gap: f64) -> Self {
        Self {
            magnet,
            gap,
            magnet_area: None,
            gap_area: None,
            leakage_factor: 1.0,
            reluctance_factor: 1.0,
            opposing_mmf: 0.0,
            target_flux_density: None,
        }
    }

    /// Finds the gap field, and what the opposing mmf does to the magnet at each temperature.
    pub fn solve(&self) -> Result<CircuitField> {
        let (curve, curves) = self.magnet.curves()?;
        self.validate()?;
        let thickness = self.magnet.thickness;
        let area_ratio =
            self.gap_area.zip(self.magnet_area).map_or(1.0, |(gap, magnet)| gap / magnet);
        let spread = self.leakage_factor * area_ratio;
        let permeance = spread * thickness / (self.reluctance_factor * self.gap);

        let mut loads = vec![(MagnetLoad::Unloaded, 0.0)];
        loads.extend((self.opposing_mmf > 0.0).then_some((MagnetLoad::Opposed, self.opposing_mmf)));
        let exposures = curves.iter().flat_map(|&curve| {
            loads.iter().map(move |&(load, mmf)| {
                let point = curve.operating_point(permeance, mmf / thickness);
                let retained = curve.recoil_remanence(point.opposing_field) / curve.remanence;
                let imposed = curve.unyielding().operating_point(permeance, mmf / thickness);
                Exposure {
                    load,
                    mmf,
                    curve,
                    point,
                    imposed_field: imposed.opposing_field,
                    retained,
                }
            })
        });
        let safe_mmf = |curve: &DemagnetizationCurve| {
            let knee = curve.at(curve.knee());
            thickness * (knee.opposing_field - knee.flux_density / (MU_0 * permeance))
        };
        let demagnetization = Demagnetization {
            exposures: exposures.collect(),
            safe_mmf: curves.iter().map(safe_mmf).fold(f64::INFINITY, f64::min).max(0.0),
        };
        let point = curve.operating_point(permeance, 0.0);
        let unharmed = curve.remanence * permeance / (permeance + curve.recoil_permeability);
        Ok(CircuitField {
            circuit: self.clone(),
            curve,
            permeance_coefficient: permeance,
            point,
            gap_flux_density: point.flux_density / spread,
            retained_flux_density: demagnetization.retained() * unharmed / spread,
            demagnetization,
            smallest: self.target_flux_density.map(|target| self.smallest(target, &curve, &curves)),
        })
    }

    /// The magnet of least volume for a gap field, and the least that stays short of its knee.
    fn smallest(
        &self,
        target: f64,
        curve: &DemagnetizationCurve,
        curves: &[DemagnetizationCurve],
    ) -> [MagnetSize; 2] {
        let working_at = |field: f64| {
            let flux_density = curve.at(field).flux_density;
            let thickness = self.reluctance_factor * target * self.gap / (MU_0 * field);
            let area_ratio = self.leakage_factor * target / flux_density;
            let (permeance, applied) =
                (flux_density / (MU_0 * field), self.opposing_mmf / thickness);
            let margins = curves.iter().map(|curve| {
                curve.margin(curve.unyielding().operating_point(permeance, applied).opposing_field)
            });
            MagnetSize {
                thickness,
                area_ratio,
                volume: self
                    .gap_area
                    .or(self.magnet_area)
                    .map(|area| thickness * area_ratio * area),
                margin: margins.fold(f64::INFINITY, f64::min),
            }
        };
        let best = curve.best_point().opposing_field;
        // Aiming a hair short of the knee keeps rounding from counting as damage.
        let safe = falling_root(|field| working_at(field).margin - 1e-9, 1e-9 * best, best);
        [working_at(best), working_at(safe)]
    }

    fn validate(&self) -> Result<()> {
        dimension("gap", self.gap)?;
        if_given("magnet_area", self.magnet_area, positive)?;
        if_given("gap_area", self.gap_area, positive)?;
        factor("leakage_factor", self.leakage_factor)?;
        factor("reluctance_factor", self.reluctance_factor)?;
        not_negative("opposing_mmf", self.opposing_mmf)?;
        if_given("target_flux_density", self.target_flux_density, |name, target| {
            let requirement = format!(
                "positive and at most {STRONGEST_IRON} T, where even cobalt iron is saturated"
            );
            require(name, target, target > 0.0 && target <= STRONGEST_IRON, &requirement)
        })
    }
}

/// A solved [`MagneticCircuit`].
#[derive(Clone, Debug, PartialEq)]
pub struct CircuitField {
    /// What was solved.
    pub circuit: MagneticCircuit,
    /// The magnet's curve at its usual temperature.
    pub curve: DemagnetizationCurve,
    /// The load line's slope over μ0, also called the unit permeance.
    pub permeance_coefficient: f64,
    /// Where a magnet that was magnetised in place works, with no opposing mmf.
    pub point: MagnetPoint,
    /// The gap field that it then gives, T.
    pub gap_flux_density: f64,
    /// The same after the worst exposure, back at the usual temperature on its recoil line, T.
    pub retained_flux_density: f64,
    /// What each temperature and load does to the magnet.
    pub demagnetization: Demagnetization,
    /// For a target field, the magnet of least volume, which works at (BH)max, and the least that
    /// no exposure damages.
    pub smallest: Option<[MagnetSize; 2]>,
}

/// A magnet that gives a target field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MagnetSize {
    /// Its length along the flux, m.
    pub thickness: f64,
    /// Its area over the gap's.
    pub area_ratio: f64,
    /// Its volume, m³, if the gap's area is known.
    pub volume: Option<f64>,
    /// Its least margin against demagnetisation.
    pub margin: f64,
}
