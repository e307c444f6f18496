//! Arcs of magnet on an iron ring, facing an armature.

use rankwise_core::Result;

use super::annulus::Annulus;
use super::cells::Cells;
use super::{AirGap, Demagnetization, DemagnetizationCurve, MU_0, Magnet, MagnetLoad};
use crate::machine::range::require;

/// Poles that are magnets, of alternating sense, on an iron yoke.
///
/// Their field is the Fourier series that solves Poisson's equation in the annulus between two
/// ideal irons, so it holds for any curvature, thickness and arc. Slots lengthen the gap by
/// Carter's coefficient, and the ends are neglected. The field under a pole and the flux through a
/// coil are within 3 % of a finite-difference solution if
///
/// - gap and magnet together are at most half a pole pitch deep;
/// - the recoil permeability is at most 1.2, since the series gives it to the space between the
///   magnets too, or they form a whole ring;
/// - a slot opening is at most a quarter of a magnet's arc, and the width that it takes from the
///   flux, `(1 − 1/kc)` slot pitches for Carter's kc, is at most 3 % of that arc, since slots are
///   averaged out.
///
/// Outside that range the result carries a warning.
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

impl Placement {
    /// The sense in which the radius changes from armature to magnets.
    pub(crate) fn sign(self) -> f64 {
        match self {
            Self::Outside => 1.0,
            Self::Inside => -1.0,
        }
    }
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

    /// Finds the field without armature current, and what each temperature does to the magnets.
    pub fn solve(&self) -> Result<SurfaceField> {
        self.solve_loaded(|_| Ok(Vec::new()))
    }

    /// The same, with the loads that an armature adds at each temperature: its peak mmf, A.
    pub(crate) fn solve_loaded(
        &self,
        loads: impl Fn(f64) -> Result<Vec<(MagnetLoad, f64)>>,
    ) -> Result<SurfaceField> {
        let (curve, curves) = self.magnet.curves()?;
        self.air_gap.validate()?;
        if self.placement == Placement::Inside {
            let (radius, depth) =
                (self.air_gap.armature_radius, self.air_gap.gap + self.magnet.thickness);
            let requirement = "more than the gap and the thickness of the magnets within it";
            require("armature_radius", radius, radius > depth * (1.0 + 1e-9), requirement)?;
        }
        let annulus = Annulus::new(self);
        let cells = Cells::new(self, &annulus);
        let mut exposures = Vec::new();
        for curve in &curves {
            exposures.push(cells.exposure(curve, MagnetLoad::Unloaded, 0.0));
            let loads = loads(curve.temperature)?;
            exposures.extend(loads.into_iter().map(|(load, mmf)| cells.exposure(curve, load, mmf)));
        }
        let safe_mmf =
            curves.iter().map(|curve| cells.safe_mmf(curve)).fold(f64::INFINITY, f64::min);
        Ok(SurfaceField {
            magnets: self.clone(),
            curve,
            permeance_coefficient: cells.least_permeance(),
            demagnetization: Demagnetization { exposures, safe_mmf },
            remanence: curve.remanence * cells.exposure(&curve, MagnetLoad::Unloaded, 0.0).retained,
            annulus,
        })
    }
}

/// The field of [`SurfaceMagnets`] at their usual temperature. Angles are mechanical, in rad, from
/// the centre of a pole. Fields are radial, at the armature's surface, and averaged over its slots.
#[derive(Clone, Debug, PartialEq)]
pub struct SurfaceField {
    /// What was solved.
    pub magnets: SurfaceMagnets,
    /// The magnets' curve at their usual temperature.
    pub curve: DemagnetizationCurve,
    /// The slope, over μ0, of the lowest load line in a magnet.
    pub permeance_coefficient: f64,
    /// What each temperature and load does to the magnets.
    pub demagnetization: Demagnetization,
    /// What the magnets keep against their own field, T.
    remanence: f64,
    annulus: Annulus,
}

impl SurfaceField {
    /// The field under the centre of a pole, T.
    pub fn gap_flux_density(&self) -> f64 {
        self.flux_density(0.0)
    }

    /// The field at an angle, T.
    pub fn flux_density(&self, angle: f64) -> f64 {
        self.remanence * self.annulus.flux_per_radian(angle) / self.magnets.air_gap.armature_radius
    }

    /// The amplitude of the field's fundamental, T.
    pub fn fundamental(&self) -> f64 {
        self.remanence * self.annulus.fundamental() / self.magnets.air_gap.armature_radius
    }

    /// The flux into the armature from a pole's centre to an angle, for each metre of length, Wb/m.
    pub fn flux_up_to(&self, angle: f64) -> f64 {
        self.remanence * self.annulus.flux_up_to(angle)
    }

    /// The flux of one pole for each metre of length, Wb/m.
    pub fn flux_per_pole(&self) -> f64 {
        2.0 * self.flux_up_to(0.5 * self.magnets.air_gap.pole_pitch())
    }

    /// The share of this field that is left after the worst exposure.
    pub fn retained(&self) -> f64 {
        self.demagnetization.retained() * self.curve.remanence / self.remanence
    }

    /// The factor by which slots lengthen the gap and the magnets together.
    pub fn carter_coefficient(&self) -> f64 {
        self.annulus.carter
    }

    /// The current, A/m, round the edge of a body of the recoil permeability that acts as a magnet does.
    pub fn surface_current(&self) -> f64 {
        self.remanence / self.curve.slope()
    }

    /// The field of a thin, flat and smooth gap, `Br h/(h + μr g)`, T, for comparison.
    pub fn thin_gap_flux_density(&self) -> f64 {
        let ratio = self.magnets.air_gap.gap / self.magnets.magnet.thickness;
        self.remanence / (1.0 + self.curve.recoil_permeability * ratio)
    }

    /// A warning for each way in which the magnets leave the range of validity, or saturate the iron.
    pub fn doubts(&self) -> Vec<String> {
        let air_gap = &self.magnets.air_gap;
        let depth = (air_gap.gap + self.magnets.magnet.thickness) / air_gap.armature_radius;
        let mut limits = vec![(
            "the depth of gap and magnet over the pole pitch",
            depth / air_gap.pole_pitch(),
            0.5,
        )];
        if air_gap.coverage() < 0.999 {
            limits.push(("the recoil permeability", self.curve.recoil_permeability, 1.2));
        }
        if let Some(slots) = air_gap.slots {
            let opening = slots.opening / air_gap.armature_radius;
            let lost = (1.0 - self.carter_coefficient().recip()) * slots.pitch();
            limits.push(("a slot opening over a magnet's arc", opening / air_gap.pole_arc, 0.25));
            limits.push((
                "the width lost to a slot over a magnet's arc",
                lost / air_gap.pole_arc,
                0.03,
            ));
        }
        let doubt = |(quantity, value, limit)| {
            format!(
                "the gap field may be more than 3 % out: {quantity} is {value:.3}, above {limit}"
            )
        };
        limits
            .into_iter()
            .filter(|(_, value, limit)| value > limit)
            .map(doubt)
            .chain(air_gap.saturation(self.gap_flux_density()))
            .collect()
    }

    /// The inductance, H/m, that the gap gives an armature of coils of this span, rad, whose peak
    /// mmf at full pitch would equal its current.
    pub(crate) fn armature_permeance(&self, coil_span: f64) -> f64 {
        MU_0 * self.annulus.armature_permeance(coil_span)
    }
}
