//! What commutation has to say, as a [`Summary`].

use rankwise_core::Summary;

use super::CommutationAnalysis;
use crate::magnet::plot::{chart, line, sampled, straight};

impl CommutationAnalysis {
    /// Its figures, plots and warnings.
    pub fn summary(&self) -> Summary {
        let mut summary = Summary {
            title: "Commutation".into(),
            warnings: self.warnings(),
            ..Summary::default()
        };
        summary.figure("commutation_time", "Commutation time (s)", self.time);
        summary.figure("reactance_voltage", "Reactance voltage (V)", self.reactance_voltage);
        summary.figure(
            "residual_voltage",
            "Left for the brush to absorb (V)",
            self.residual_voltage,
        );
        summary.figure(
            "contact_ratio",
            "Contact resistance × time / inductance",
            Some(self.contact_ratio).filter(|ratio| ratio.is_finite()),
        );
        summary.figure(
            "trailing_edge_voltage",
            "Voltage at the trailing edge (V)",
            self.trailing_edge_voltage,
        );
        summary.figure("sparking", "Sparking", if self.sparks { "likely" } else { "unlikely" });
        summary.figure("armature_mmf", "Armature mmf between the poles (A)", self.armature_mmf);
        summary.figure(
            "compensating_turns",
            "Turns per pole that compensate it",
            self.compensating_turns,
        );
        if let Some(interpoles) = self.interpoles {
            summary.figure("interpole_turns", "Turns needed on each interpole", interpoles.turns);
            summary.figure(
                "interpole_flux_density",
                "Field needed under it (T)",
                interpoles.flux_density,
            );
        }
        summary.figure("pole_tip_shift", "Armature's field at a pole tip (T)", self.pole_tip_shift);
        if let Some([weak, strong]) = self.pole_tip_flux_densities() {
            summary.figure("weak_tip_flux_density", "Field at the weakened tip (T)", weak);
            summary.figure("strong_tip_flux_density", "Field at the strengthened tip (T)", strong);
        }

        let in_milliseconds = |&[time, current]: &[f64; 2]| [1e3 * time, current];
        let even = [[0.0, self.coil_current], [1e3 * self.time, -self.coil_current]];
        summary.plots.push(chart(
            ["Current in the shorted coil", "A current that is off the straight line at the end must be broken by the brush's edge."],
            ["Time (ms)", "Current (A)"],
            vec![
                straight("Even reversal", even),
                line("In the coil", self.currents.iter().map(in_milliseconds).collect()),
            ],
        ));
        if let Some(field) = self.commutation.gap_flux_density {
            let half_arc = 0.5 * self.commutation.air_gap.pole_arc.to_degrees();
            let across =
                |shift: f64| sampled(-1.0, 1.0, |place| [place * half_arc, field + place * shift]);
            summary.plots.push(chart(
                ["Field under a pole", "The iron is taken not to saturate."],
                ["Angle from the pole's centre (°)", "Flux density (T)"],
                vec![
                    line("Without load", across(0.0)),
                    line("With load", across(self.pole_tip_shift)),
                ],
            ));
        }
        summary
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.sparks {
            let (voltage, has_interpoles) = (self.residual_voltage, self.interpoles.is_some());
            let cause = match (has_interpoles, voltage > 0.0) {
                (false, _) => "there are no interpoles",
                (true, true) => "the interpoles are too weak",
                (true, false) => "the interpoles are too strong",
            };
            warnings.push(format!("the brushes are likely to spark: {cause}, which leaves {:.2} V in the shorted coil", voltage.abs()));
        }
        if self.pole_tip_flux_densities().is_some_and(|[weak, _]| weak < 0.0) {
            warnings.push("the armature reverses the field at one pole tip; a compensating winding or a longer gap would prevent it".into());
        }
        let (commutation, air_gap) = (&self.commutation, &self.commutation.air_gap);
        let segments = commutation.brush_angle() / commutation.segment_angle();
        if segments > 1.05 {
            warnings.push(format!("a brush covers {segments:.1} segments, but the coil's current is found as if it shorted one coil at a time"));
        }
        if commutation.brush_angle() > air_gap.pole_pitch() - air_gap.pole_arc {
            warnings.push("a brush is wider than the space between the poles, so the main field induces a voltage in the shorted coil, which is neglected".into());
        }
        warnings
    }
}
