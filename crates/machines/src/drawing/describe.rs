//! What a drawn machine has to say, as a [`Summary`].

use std::f64::consts::TAU;

use rankwise_core::Summary;
use rankwise_core::summary::Value;

use super::{DrawnMotor, Winding, WoundMachine};
use crate::MagnetLoad;
use crate::magnet::plot::{chart, line, sampled, straight};

/// The least length, over the distance from iron to iron, at which the ends are neglected in silence.
const LONG: f64 = 4.0;
/// The same for the width of an iron pole over its gap, and the fringes at its tips.
const WIDE: f64 = 30.0;
/// The most of an armature that can be copper: slots over three fifths of it, two thirds full.
const FULL: f64 = 0.4;

impl DrawnMotor {
    /// Its figures, tables, plots and warnings. Those of [`machine`](Self::machine) are its own.
    pub fn summary(&self) -> Summary {
        let (drawing, magnets) = (&self.drawing, &self.drawing.magnets);
        let (pole_pairs, name) = (magnets.air_gap.pole_pairs, &magnets.magnet.material.name);
        let mut summary = Summary {
            title: format!("A {}-pole motor with {name} magnets", 2 * pole_pairs),
            ..Summary::default()
        };
        summary.figure("torque_constant", "Torque constant (N m/A)", self.constant);
        summary.figure("resistance", "Resistance (Ω)", self.machine.resistance);
        summary.figure(
            "motor_constant",
            "Motor constant (N m/√W)",
            self.constant / self.machine.resistance.sqrt(),
        );
        add_winding(&mut summary, &drawing.winding, pole_pairs, self.gap_inductance);
        summary.warnings.extend(crowding(self.copper_share));
        summary.figure("flux_per_pole", "Flux per pole (Wb)", self.flux_per_pole());
        summary.figure(
            "commutator_ripple",
            "Commutator ripple, peak to peak",
            Value::Share(self.ripple.peak_to_peak),
        );
        summary.figure("ripples_per_turn", "Ripples in a turn", self.ripple.per_turn as usize);
        self.field.describe(&mut summary);
        let margin = |load| {
            self.field.demagnetization.margin_under(load).map_or(Value::Missing, Value::Share)
        };
        summary.figure("stall_margin", "Margin at stall", margin(MagnetLoad::Stall));
        summary.figure("reversal_margin", "Margin on reversal", margin(MagnetLoad::Reversal));
        summary.figure(
            "safe_current",
            "Largest current safe for the magnets (A)",
            self.safe_current(),
        );
        let key = "retained_torque_constant";
        let kept = self.field.retained() * self.constant;
        if self.field.demagnetization.is_damaged() {
            summary.figure(key, "Torque constant after the damage (N m/A)", kept);
        } else {
            summary.detail(key, kept);
        }
        if drawing.leakage_factor == 1.0
            && drawing.length < LONG * (magnets.air_gap.gap + magnets.magnet.thickness)
        {
            summary.warnings.push(format!(
                "the motor is less than {LONG} times as long as its gap and magnets are deep, so flux leaks at its ends: allow for that with leakage_factor"
            ));
        }

        let y = "Voltage over speed (V s/rad)";
        let coil = sampled(0.0, 2.0 * magnets.air_gap.pole_pitch(), |angle| {
            [angle.to_degrees(), self.coil_voltage(angle)]
        });
        summary.plots.push(chart(
            [
                "Voltage of one coil",
                "The brushes reverse the coil where its voltage passes through zero.",
            ],
            ["Angle of the coil from a pole's centre (°)", y],
            vec![line("", coil)],
        ));
        let period = TAU / f64::from(self.ripple.per_turn);
        let periods = (0..3).flat_map(|index| {
            self.ripple.points.iter().map(move |&[angle, voltage]| {
                [(angle + period * f64::from(index)).to_degrees(), voltage]
            })
        });
        let mean = [0.0, (3.0 * period).to_degrees()].map(|angle| [angle, self.constant]);
        summary.plots.push(chart(
            ["Commutator ripple", "At a steady current the torque has the same ripple."],
            ["Angle of the shaft (°)", y],
            vec![line("Between the brushes", periods.collect()), straight("Mean", mean)],
        ));
        summary
    }
}

impl WoundMachine {
    /// Its figures and warnings.
    pub fn summary(&self) -> Summary {
        let air_gap = &self.drawing.air_gap;
        let mut summary = Summary {
            title: format!("A {}-pole wound-field machine", 2 * air_gap.pole_pairs),
            ..Summary::default()
        };
        summary.figure(
            "mutual_inductance",
            "Torque constant per field ampere, G (H)",
            self.field.mutual_inductance,
        );
        summary.figure("resistance", "Armature resistance (Ω)", self.resistance);
        add_winding(&mut summary, &self.drawing.winding, air_gap.pole_pairs, self.gap_inductance);
        summary.figure(
            "field_inductance",
            "Field inductance, without leakage (H)",
            self.field.inductance,
        );
        summary.figure(
            "flux_density_per_ampere",
            "Gap field per field ampere (T/A)",
            self.flux_density_per_ampere,
        );
        summary.warnings.extend(crowding(self.copper_share));
        if air_gap.armature_radius * air_gap.pole_arc < WIDE * air_gap.gap {
            summary.warnings.push(format!(
                "a pole is less than {WIDE} gaps wide, so the neglected fringes matter: add about one gap at each tip to pole_arc"
            ));
        }
        summary
    }
}

fn crowding(copper_share: f64) -> Option<String> {
    (copper_share > FULL).then(|| format!(
        "the winding is unlikely to fit: its bare copper takes {:.0} % of the armature's cross-section, and teeth, core and insulation leave at most about {:.0} %",
        100.0 * copper_share, 100.0 * FULL
    ))
}

fn add_winding(summary: &mut Summary, winding: &Winding, pole_pairs: u32, gap_inductance: f64) {
    summary.figure("gap_inductance", "Inductance of the gap alone (H)", gap_inductance);
    summary.figure("conductors", "Conductors", winding.conductors() as usize);
    summary.figure("parallel_paths", "Parallel paths", winding.parallel_paths(pole_pairs) as usize);
}
