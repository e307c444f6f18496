//! A wound-field machine from its drawing.

use rankwise_core::Result;

use super::Winding;
use super::armature::Armature;
use crate::machine::range::not_negative;
use crate::magnet::MU_0;
use crate::magnet::air_gap::count;
use crate::{AirGap, Excitation, Field, Machine, Placement};

const MAX_FIELD_TURNS: u32 = 1_000_000;

/// A commutator machine whose poles are iron, each with a coil.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WoundDrawing {
    /// The cross-section.
    pub air_gap: AirGap,
    /// The active length, m.
    pub length: f64,
    /// The armature winding, with its wire.
    pub winding: Winding,
    /// The turns on each pole. The poles' coils are in series.
    pub field_turns: u32,
    /// The resistance of all of them together, Ω.
    pub field_resistance: f64,
}

impl WoundDrawing {
    /// Finds the constants at 20 °C, for iron that does not saturate and a field that is radial
    /// under the poles and zero between them.
    pub fn solve(&self) -> Result<WoundMachine> {
        let air_gap = &self.air_gap;
        let armature = Armature::new(self.winding, *air_gap, self.length, Placement::Outside)?;
        count("field.turns", self.field_turns, 1, MAX_FIELD_TURNS)?;
        not_negative("field.resistance", self.field_resistance)?;

        let (pole_pairs, turns) = (f64::from(air_gap.pole_pairs), f64::from(self.field_turns));
        let arc = air_gap.coverage() * air_gap.pole_pitch();
        let per_radian = MU_0 * self.length / air_gap.effective(Placement::Outside, 0.0).0;
        let flux_up_to = |angle: f64| {
            let folded = (pole_pairs * angle).sin().asin() / pole_pairs;
            turns * per_radian * folded.clamp(-0.5 * arc, 0.5 * arc)
        };
        let tip_turns = air_gap.coverage() * self.winding.turns_per_pole(air_gap.pole_pairs);
        let permeance = 2.0 * pole_pairs * per_radian * arc;
        Ok(WoundMachine {
            drawing: *self,
            resistance: armature.resistance(20.0),
            gap_inductance: permeance * tip_turns * tip_turns / 3.0,
            copper_share: armature.copper_share,
            field: Field {
                resistance: self.field_resistance,
                inductance: permeance * turns * turns,
                mutual_inductance: armature.constant(flux_up_to),
            },
            flux_density_per_ampere: turns * per_radian / (self.length * air_gap.armature_radius),
        })
    }
}

/// A solved [`WoundDrawing`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WoundMachine {
    /// What was solved.
    pub drawing: WoundDrawing,
    /// The armature's resistance, Ω.
    pub resistance: f64,
    /// The part of its inductance that is due to the gap under the poles, H.
    pub gap_inductance: f64,
    /// The share of the cross-section within the poles that is copper.
    pub copper_share: f64,
    /// The field winding, whose inductance leaves out leakage.
    pub field: Field,
    /// The field under a pole for each ampere in that winding, T/A.
    pub flux_density_per_ampere: f64,
}

impl WoundMachine {
    /// The machine with its field connected in one way, such as [`Excitation::Shunt`]. The gap's
    /// inductance, which is the larger part under iron poles, stands for the armature's.
    pub fn machine(&self, connection: impl FnOnce(Field) -> Excitation) -> Machine {
        Machine {
            inductance: Some(self.gap_inductance),
            ..Machine::new(self.resistance, connection(self.field))
        }
    }
}
