//! A commutator at work, and the sizes of its auxiliary windings.

use std::f64::consts::TAU;

use rankwise_core::Result;

use super::coil::ShortedCoil;
use crate::machine::range::{if_given, not_negative, positive, require};
use crate::magnet::MU_0;
use crate::magnet::air_gap::dimension;
use crate::{AirGap, Placement, Winding};

/// The voltage in a shorted coil that a carbon brush absorbs without sparking, V: a rule of thumb.
const SPARKING_VOLTAGE: f64 = 3.0;

/// A machine at one current and speed, as its commutator meets them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Commutation {
    /// The cross-section.
    pub air_gap: AirGap,
    /// The armature winding. Its wire is not needed.
    pub winding: Winding,
    /// The armature current, A.
    pub current: f64,
    /// The shaft's speed, rad/s.
    pub speed: f64,
    /// The inductance of one coil, H, with what it shares with coils shorted at the same time.
    pub coil_inductance: f64,
    /// The resistance of one coil, Ω, which may be zero.
    pub coil_resistance: f64,
    /// The commutator's radius, m.
    pub commutator_radius: f64,
    /// A brush's width along the commutator's rim, m; that of one segment if absent.
    pub brush_width: Option<f64>,
    /// The contact resistance of one brush's whole face, Ω.
    pub contact_resistance: f64,
    /// The field under a main pole without load, T, to compare with the armature's at the tips.
    pub gap_flux_density: Option<f64>,
    /// The interpoles, if there are any.
    pub interpoles: Option<Interpoles>,
    /// Whether the pole faces carry a compensating winding.
    pub compensated: bool,
}

/// Narrow poles between the main ones, one for each, which carry the armature current.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interpoles {
    /// The gap under them, m, with any allowance for slots.
    pub gap: f64,
    /// Their length along the shaft, m.
    pub length: f64,
    /// The turns on each. If absent, they have just the number that reverses the current evenly.
    pub turns: Option<f64>,
}

impl Commutation {
    /// Finds the current in the shorted coil, the armature's reaction, and the turns that cancel them.
    pub fn solve(&self) -> Result<CommutationAnalysis> {
        self.validate()?;
        let pole_pairs = self.air_gap.pole_pairs;
        let coil_current = self.current / self.winding.parallel_paths(pole_pairs);
        let time = self.brush_angle() / self.speed;
        let reactance_voltage = 2.0 * self.coil_inductance * coil_current / time;

        let armature_turns = self.winding.turns_per_pole(pole_pairs);
        let compensating_turns = self.air_gap.coverage() * armature_turns;
        let cancelled_turns = if self.compensated { compensating_turns } else { 0.0 };
        let gap = self.air_gap.armature_radius * self.air_gap.effective(Placement::Outside, 0.0).0;

        let interpoles = self
            .interpoles
            .map(|poles| self.design(&poles, reactance_voltage, armature_turns - cancelled_turns));
        let coil = ShortedCoil {
            current: coil_current,
            time,
            // A zero may have been typed with a sign, which a division would keep.
            inductance: self.coil_inductance.abs(),
            resistance: self.coil_resistance,
            contact_resistance: self.contact_resistance,
            residual_voltage: reactance_voltage - interpoles.map_or(0.0, |design| design.voltage),
        };
        let absorbed = if coil.contact_ratio() > 1.0 {
            SPARKING_VOLTAGE
        } else {
            SPARKING_VOLTAGE.min(coil.even_contact_voltage())
        };
        Ok(CommutationAnalysis {
            commutation: *self,
            time,
            coil_current,
            reactance_voltage,
            residual_voltage: coil.residual_voltage,
            contact_ratio: coil.contact_ratio(),
            trailing_edge_voltage: coil.trailing_edge_voltage(),
            sparks: coil.residual_voltage.abs() > absorbed,
            currents: coil.currents(),
            armature_mmf: armature_turns * self.current,
            compensating_turns,
            pole_tip_shift: MU_0 * (compensating_turns - cancelled_turns) * self.current / gap,
            interpoles,
        })
    }

    /// An interpole first cancels the armature's `opposing_turns`, then drives its own field.
    fn design(
        &self,
        poles: &Interpoles,
        reactance_voltage: f64,
        opposing_turns: f64,
    ) -> InterpoleDesign {
        let sides = 2.0 * f64::from(self.winding.turns_per_coil);
        let volts_per_tesla = sides * poles.length * self.air_gap.armature_radius * self.speed;
        let tesla_per_turn = MU_0 * self.current / poles.gap;
        let flux_density = reactance_voltage / volts_per_tesla;
        let induced = |turns| (turns - opposing_turns) * tesla_per_turn * volts_per_tesla;
        InterpoleDesign {
            flux_density,
            turns: opposing_turns + flux_density / tesla_per_turn,
            voltage: poles.turns.map_or(reactance_voltage, induced),
        }
    }

    pub(super) fn segment_angle(&self) -> f64 {
        TAU / f64::from(self.winding.coils)
    }

    pub(super) fn brush_angle(&self) -> f64 {
        self.brush_width.map_or(self.segment_angle(), |width| width / self.commutator_radius)
    }

    fn validate(&self) -> Result<()> {
        self.air_gap.validate()?;
        self.winding.validate(self.air_gap.pole_pairs)?;
        positive("commutation.current", self.current)?;
        positive("commutation.speed", self.speed)?;
        not_negative("commutation.coil_inductance", self.coil_inductance)?;
        not_negative("commutation.coil_resistance", self.coil_resistance)?;
        positive("commutation.contact_resistance", self.contact_resistance)?;
        dimension("commutation.commutator_radius", self.commutator_radius)?;
        if let Some(width) = self.brush_width {
            dimension("commutation.brush_width", width)?;
            let apart = self.brush_angle() < self.air_gap.pole_pitch();
            require(
                "commutation.brush_width",
                width,
                apart,
                "less than the distance from one brush to the next",
            )?;
        }
        if_given("commutation.gap_flux_density", self.gap_flux_density, positive)?;
        let Some(poles) = self.interpoles else { return Ok(()) };
        dimension("interpoles.gap", poles.gap)?;
        dimension("interpoles.length", poles.length)?;
        if_given("interpoles.turns", poles.turns, not_negative)
    }
}

/// A solved [`Commutation`]. Turns are for each pole, and carry the whole armature current.
#[derive(Clone, Debug, PartialEq)]
pub struct CommutationAnalysis {
    /// What was solved.
    pub commutation: Commutation,
    /// The time for which a coil is shorted, s.
    pub time: f64,
    /// The current that must be reversed in it, A.
    pub coil_current: f64,
    /// The mean voltage of its inductance meanwhile, V.
    pub reactance_voltage: f64,
    /// What the interpoles leave of that, V; negative if they are too strong.
    pub residual_voltage: f64,
    /// The contact resistance times `time` over the coil's inductance. Above 1, the contact can
    /// finish the reversal with a finite voltage.
    pub contact_ratio: f64,
    /// The voltage from the brush to the segment that leaves it, at the last instant, V, if finite.
    pub trailing_edge_voltage: Option<f64>,
    /// Whether the residual voltage is above 3 V or, with a contact ratio of at most 1, above the
    /// contact's own drop. This is a rule of thumb for carbon brushes.
    pub sparks: bool,
    /// Pairs of time, s, and current in the shorted coil, A.
    pub currents: Vec<[f64; 2]>,
    /// The armature's mmf between the poles, A.
    pub armature_mmf: f64,
    /// The turns of a compensating winding that cancels it under the poles.
    pub compensating_turns: f64,
    /// What the armature adds to the field at one tip of an iron pole and takes from the other, T.
    /// A compensating winding makes it zero.
    pub pole_tip_shift: f64,
    /// What the interpoles need and give.
    pub interpoles: Option<InterpoleDesign>,
}

impl CommutationAnalysis {
    /// The field at the weakened and at the strengthened tip, T, if that without load is known.
    pub fn pole_tip_flux_densities(&self) -> Option<[f64; 2]> {
        let shift = self.pole_tip_shift;
        self.commutation.gap_flux_density.map(|field| [field - shift, field + shift])
    }
}

/// The size of [`Interpoles`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InterpoleDesign {
    /// The field under them that cancels the reactance voltage, T.
    pub flux_density: f64,
    /// The turns on each that give that field, at any current and speed.
    pub turns: f64,
    /// The voltage that they induce in the shorted coil with the turns that they have, V.
    pub voltage: f64,
}
