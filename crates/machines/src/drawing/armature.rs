//! A winding laid on its iron: its resistance, and the voltage that a field induces in it.

use std::f64::consts::{PI, TAU};

use rankwise_core::{Error, Result};

use super::{Winding, Wire};
use crate::machine::range::{not_negative, positive, require};
use crate::magnet::air_gap::{degrees, dimension};
use crate::{AirGap, Placement, Quantity};

/// Annealed copper at 20 °C, Ω m, and its relative change, 1/K.
const RESISTIVITY: f64 = 1.724e-8;
const RESISTIVITY_COEFFICIENT: f64 = 0.00393;
const MAX_COILS_PER_SLOT: u32 = 12;
/// The steps from one commutation to the next at which the brush voltage is found.
const RIPPLE_STEPS: u32 = 48;

/// The voltage between the brushes as the shaft turns. Brushes are narrow and on the neutral axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Ripple {
    /// The number of times that it repeats in one turn.
    pub per_turn: u32,
    /// Its range over its mean.
    pub peak_to_peak: f64,
    /// One period: the shaft's angle, rad, and the voltage for each unit of speed, V s/rad.
    pub points: Vec<[f64; 2]>,
}

/// A checked winding in its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Armature {
    winding: Winding,
    air_gap: AirGap,
    /// The places round the armature at which coils lie: slots, or else one for each coil.
    places: u32,
    pub coil_span: f64,
    /// The length of one conductor with its end turn, m, and its area, m².
    conductor: (f64, f64),
    /// The share of the cross-section within the poles that is copper; zero if the poles are inside.
    pub copper_share: f64,
}

impl Armature {
    pub fn new(winding: Winding, air_gap: AirGap, length: f64, poles: Placement) -> Result<Self> {
        air_gap.validate()?;
        dimension("length", length)?;
        winding.validate(air_gap.pole_pairs)?;
        let places = air_gap.slots.map_or(winding.coils, |slots| slots.count);
        let fits =
            winding.coils.is_multiple_of(places) && winding.coils <= MAX_COILS_PER_SLOT * places;
        let requirement = format!(
            "a multiple of the {places} slots, with at most {MAX_COILS_PER_SLOT} coils to each"
        );
        require("winding.coils", winding.coils.into(), fits, &requirement)?;

        let coil_span = coil_span(&winding, &air_gap)?;
        let slot_radius = air_gap.armature_radius * (1.0 - 0.2 * poles.sign());
        let end_length = winding.end_length.unwrap_or(PI * slot_radius * (0.5 * coil_span).sin());
        not_negative("winding.end_length", end_length)?;
        let conductor = (length + end_length, wire_area(&winding, places)?);
        let room = match poles {
            Placement::Outside => PI * (air_gap.armature_radius + air_gap.gap).powi(2),
            Placement::Inside => f64::INFINITY,
        };
        let copper = winding.conductors() * conductor.1;
        let (name, size, taken) = match winding.wire {
            Some(Wire::Fill { slot_area, .. }) => {
                ("winding.slot_area", slot_area, slot_area * f64::from(places))
            }
            _ => ("winding.wire_diameter", (4.0 * conductor.1 / PI).sqrt(), copper),
        };
        let [needed, whole] = [taken, room].map(|area| Quantity::AREA.show(area));
        let requirement = format!(
            "small enough to fit: the winding takes {needed}, and the whole armature has {whole}"
        );
        require(name, size, taken < room, &requirement)?;
        Ok(Self { winding, air_gap, places, coil_span, conductor, copper_share: copper / room })
    }

    /// The resistance between the brushes at a temperature, °C, in Ω.
    pub fn resistance(&self, temperature: f64) -> f64 {
        let resistivity = RESISTIVITY * (1.0 + RESISTIVITY_COEFFICIENT * (temperature - 20.0));
        let (length, area) = self.conductor;
        resistivity * self.winding.conductors() * length / (self.paths().powi(2) * area)
    }

    /// K, V s/rad, from the flux between a pole's centre and an angle, Wb.
    ///
    /// The mean voltage of a coil depends only on the flux that it links when it is commutated.
    pub fn constant(&self, flux_up_to: impl Fn(f64) -> f64) -> f64 {
        let linked = |coil| {
            let centre = self.lag(coil);
            flux_up_to(centre + 0.5 * self.coil_span) - flux_up_to(centre - 0.5 * self.coil_span)
        };
        let flux = (0..self.coils_per_place()).map(linked).sum::<f64>()
            / f64::from(self.coils_per_place());
        f64::from(self.air_gap.pole_pairs) * self.winding.conductors() * flux / (PI * self.paths())
    }

    /// The brush voltage, from one coil's voltage at each angle and the mean, both in V s/rad.
    /// Parallel paths that differ give the mean of their voltages.
    pub fn ripple(&self, coil_voltage: impl Fn(f64) -> f64, mean: f64) -> Ripple {
        let (coils, pole_pairs) = (self.winding.coils, self.air_gap.pole_pairs);
        let per_turn = least_common_multiple(self.places, 2 * pole_pairs);
        let commutations = least_common_multiple(coils, 2 * pole_pairs);
        let interval = TAU / f64::from(commutations);
        let mut points = Vec::new();
        for start in (0..commutations / per_turn).map(|index| interval * f64::from(index)) {
            let voltage = |angle: f64, coil: u32| {
                let segment = TAU * f64::from(coil) / f64::from(coils);
                let side =
                    (f64::from(pole_pairs) * (segment + start + 0.5 * interval)).sin().signum();
                side * coil_voltage(angle + segment - self.lag(coil))
            };
            points.extend((0..=RIPPLE_STEPS).map(|step| {
                let angle = start + interval * f64::from(step) / f64::from(RIPPLE_STEPS);
                [angle, (0..coils).map(|coil| voltage(angle, coil)).sum::<f64>() / self.paths()]
            }));
        }
        let extreme =
            |pick: fn(f64, f64) -> f64| points.iter().map(|point| point[1]).fold(mean, pick);
        Ripple { per_turn, peak_to_peak: (extreme(f64::max) - extreme(f64::min)) / mean, points }
    }

    /// The angle by which a coil lies behind its segment, because it shares a slot with others.
    fn lag(&self, coil: u32) -> f64 {
        let middle = 0.5 * f64::from(self.coils_per_place() - 1);
        (f64::from(coil % self.coils_per_place()) - middle) * TAU / f64::from(self.winding.coils)
    }

    fn coils_per_place(&self) -> u32 {
        self.winding.coils / self.places
    }

    fn paths(&self) -> f64 {
        self.winding.parallel_paths(self.air_gap.pole_pairs)
    }
}

fn coil_span(winding: &Winding, air_gap: &AirGap) -> Result<f64> {
    let (pole_pitch, poles) = (air_gap.pole_pitch(), 2 * air_gap.pole_pairs);
    let mut span = winding.coil_span.unwrap_or(pole_pitch);
    let refuse =
        |span, requirement| Err(Error::parameter("winding.coil_span", degrees(span), requirement));
    if let Some(slots) = air_gap.slots {
        let enough = slots.count > air_gap.pole_pairs;
        require("slots.count", slots.count.into(), enough, "more than the number of pole pairs")?;
        let spanned = winding
            .coil_span
            .map_or((slots.count / poles).max(1).into(), |span| span / slots.pitch());
        if (spanned - spanned.round()).abs() > 0.1 {
            return refuse(
                span,
                format!("a whole number of slot pitches, each {}", degrees(slots.pitch())),
            );
        }
        span = spanned.round() * slots.pitch();
    }
    if span > 0.0 && span < 1.999 * pole_pitch {
        Ok(span)
    } else {
        refuse(span, format!("positive and below two pole pitches, {}", degrees(2.0 * pole_pitch)))
    }
}

fn wire_area(winding: &Winding, slots: u32) -> Result<f64> {
    match winding.wire {
        Some(Wire::Diameter(diameter)) => {
            dimension("winding.wire_diameter", diameter)?;
            Ok(0.25 * PI * diameter * diameter)
        }
        Some(Wire::Fill { slot_area, fill_factor }) => {
            positive("winding.slot_area", slot_area)?;
            let is_share = fill_factor > 0.0 && fill_factor <= 1.0;
            require("winding.fill_factor", fill_factor, is_share, "above 0 and at most 1")?;
            Ok(fill_factor * slot_area * f64::from(slots) / winding.conductors())
        }
        None => Err(Error::parameter(
            "winding.wire_diameter",
            "missing",
            "given, or else slot_area and fill_factor",
        )),
    }
}

fn least_common_multiple(a: u32, b: u32) -> u32 {
    (1..b).map(|times| a * times).find(|multiple| multiple.is_multiple_of(b)).unwrap_or(a * b)
}
