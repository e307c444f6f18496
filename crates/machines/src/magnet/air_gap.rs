//! The space between an armature and its poles.

use std::f64::consts::{PI, TAU};

use rankwise_core::{Error, Result};

use super::{Placement, SATURATED};
use crate::machine::range::require;

const MAX_POLE_PAIRS: u32 = 200;
const MAX_SLOTS: u32 = 2000;
/// The most of a slot pitch that a tooth takes, if the slots are to hold a winding.
const WIDEST_TOOTH: f64 = 0.6;

/// The cross-section that every round machine has: an armature, a gap and poles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AirGap {
    /// Half the number of poles.
    pub pole_pairs: u32,
    /// The radius of the armature's iron where it faces the gap, m.
    pub armature_radius: f64,
    /// The distance from that iron to the poles, m. It includes a winding that lies in the gap.
    pub gap: f64,
    /// The mechanical angle that one pole covers, rad.
    pub pole_arc: f64,
    /// The armature's slots, unless it is smooth.
    pub slots: Option<Slots>,
    /// The mmf drop in gap and iron over that in the gap alone, at least 1.
    pub reluctance_factor: f64,
}

/// Evenly spaced slots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slots {
    /// How many there are.
    pub count: u32,
    /// The width of each at the gap, m.
    pub opening: f64,
}

impl AirGap {
    /// A smooth armature of ideal iron, with lengths in m and the arc in rad.
    pub fn new(pole_pairs: u32, armature_radius: f64, gap: f64, pole_arc: f64) -> Self {
        Self { pole_pairs, armature_radius, gap, pole_arc, slots: None, reluctance_factor: 1.0 }
    }

    /// The angle from one pole to the next, rad.
    pub fn pole_pitch(&self) -> f64 {
        PI / f64::from(self.pole_pairs)
    }

    /// The share of the circle that the poles cover.
    pub fn coverage(&self) -> f64 {
        (self.pole_arc / self.pole_pitch()).min(1.0)
    }

    /// A warning if this gap field, T, is more than an armature's teeth can carry.
    pub(crate) fn saturation(&self, flux_density: f64) -> Option<String> {
        let open =
            self.slots.map_or(0.0, |slots| slots.opening / (slots.pitch() * self.armature_radius));
        let gap = flux_density.abs();
        let teeth = gap / WIDEST_TOOTH.min(1.0 - open);
        (teeth > SATURATED).then(|| format!(
            "a gap field of {gap:.2} T would put at least {teeth:.1} T in an armature's teeth, and steel saturates near {SATURATED} T: the field and all that follows from it are overstated; allow for that with reluctance_factor"
        ))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        count("pole_pairs", self.pole_pairs, 1, MAX_POLE_PAIRS)?;
        dimension("armature_radius", self.armature_radius)?;
        dimension("gap", self.gap)?;
        // A whole pitch may have been typed in rounded degrees.
        if !(self.pole_arc > 0.0 && self.pole_arc <= 1.001 * self.pole_pitch()) {
            let pitch = degrees(self.pole_pitch());
            let requirement = format!("positive and at most the pole pitch, {pitch}");
            return Err(Error::parameter("pole_arc", degrees(self.pole_arc), requirement));
        }
        factor("reluctance_factor", self.reluctance_factor)?;
        let Some(slots) = self.slots else { return Ok(()) };
        count("slots.count", slots.count, 2, MAX_SLOTS)?;
        let pitch = slots.pitch() * self.armature_radius;
        let requirement = format!("zero or positive, and below the slot pitch, {pitch:.6} m");
        require("slots.opening", slots.opening, (0.0..pitch).contains(&slots.opening), &requirement)
    }

    /// The smooth gap between ideal irons that acts as this one does, as the logarithm of a ratio of
    /// radii, and Carter's coefficient. `behind` is the magnets' own gap, in the same measure.
    ///
    /// The logarithm maps the annulus conformally onto a flat strip, where Carter's formula holds.
    pub(crate) fn effective(&self, placement: Placement, behind: f64) -> (f64, f64) {
        let ratio = placement.sign() * self.gap / self.armature_radius;
        let smooth = self.reluctance_factor * ratio.ln_1p().abs();
        let Some(slots) = self.slots else { return (smooth, 1.0) };
        let whole = smooth + behind;
        let u = slots.opening / self.armature_radius / (2.0 * whole);
        let lost_width = 4.0 / PI * (u * u.atan() - u.hypot(1.0).ln()) * whole;
        let carter = slots.pitch() / (slots.pitch() - lost_width);
        (smooth + (carter - 1.0) * whole, carter)
    }
}

impl Slots {
    /// The angle from one to the next, rad.
    pub fn pitch(&self) -> f64 {
        TAU / f64::from(self.count)
    }
}

/// Checks a length, m.
pub(crate) fn dimension(name: &'static str, value: f64) -> Result<()> {
    require(name, value, (1e-7..=1e3).contains(&value), "a positive length, from 0.1 µm to 1 km")
}

/// Checks a leakage or reluctance factor.
pub(crate) fn factor(name: &'static str, value: f64) -> Result<()> {
    require(name, value, (1.0..=1e3).contains(&value), "from 1, which means no loss, to 1000")
}

/// Checks a whole number.
pub(crate) fn count(name: &'static str, value: u32, least: u32, most: u32) -> Result<()> {
    require(name, value.into(), (least..=most).contains(&value), &format!("from {least} to {most}"))
}

/// An angle, rad, as a message shows it.
pub(crate) fn degrees(angle: f64) -> String {
    format!("{}°", (angle.to_degrees() * 100.0).round() / 100.0)
}
