//! Machines from their drawings, against field solutions and closed forms.

use std::f64::consts::{PI, TAU};
use std::iter::repeat;

use rankwise_machines::{
    AirGap, Excitation, Exposure, MagnetLoad, Magnetization, MotorDrawing, Slots, SurfaceMagnets,
    Winding, WindingKind, Wire, WoundDrawing,
};

use crate::machine::close;
use crate::magnet::field_solver::Grid;
use crate::magnet::{MU_0, outline, refusals, ring};

const LENGTH: f64 = 0.04;

fn winding(kind: WindingKind, coils: u32) -> Winding {
    Winding { wire: Some(Wire::Diameter(0.5e-3)), ..Winding::new(kind, coils, 20) }
}

fn motor(magnets: SurfaceMagnets, coils: u32) -> MotorDrawing {
    MotorDrawing::new(magnets, LENGTH, winding(WindingKind::Lap, coils), 12.0)
}

/// A two-pole ferrite motor with 2 mm slot openings.
fn slotted(slots: u32, coils: u32) -> MotorDrawing {
    let mut magnets = ring("Y30BH", 1, [15.0, 0.6, 6.0], 0.75);
    magnets.air_gap.slots = Some(Slots { count: slots, opening: 2e-3 });
    motor(magnets, coils)
}

/// The current, A/rad, of a smooth armature with this peak mmf.
fn sheet(mmf: f64, air_gap: &AirGap) -> f64 {
    2.0 * mmf / air_gap.pole_pitch()
}

#[test]
fn the_constant_follows_from_the_flux_that_a_slotted_coil_links() {
    for (slots, spanned) in [(3, 1.0), (7, 3.0), (12, 6.0)] {
        let drawing = slotted(slots, slots);
        let half_span = spanned * PI / f64::from(slots);
        let grid = Grid::new(&drawing.magnets, half_span);
        let flux = LENGTH * grid.flux(&grid.solve(repeat(0.39), 0.0), -half_span, half_span);
        // Twice in a turn, each coil of a path passes from this flux to its opposite.
        let mean_voltage = 0.5 * f64::from(slots) * 20.0 * 4.0 * flux / TAU;
        close(drawing.solve().unwrap().constant, mean_voltage, 0.01);
    }
}

#[test]
fn the_constant_is_the_mean_of_the_brush_voltage() {
    let wave = MotorDrawing {
        winding: winding(WindingKind::Wave, 13),
        ..motor(ring("N42", 2, [20.0, 1.0, 3.0], 0.8), 13)
    };
    for drawing in [slotted(3, 3), slotted(12, 24), slotted(7, 21), wave] {
        let drawn = drawing.solve().unwrap();
        let area: f64 = drawn
            .ripple
            .points
            .windows(2)
            .map(|ends| 0.5 * (ends[0][1] + ends[1][1]) * (ends[1][0] - ends[0][0]))
            .sum();
        close(area * f64::from(drawn.ripple.per_turn) / TAU, drawn.constant, 2e-4);
    }
}

#[test]
fn a_sinusoidal_field_has_the_textbook_ripple() {
    // A whole ring of parallel magnetisation has no harmonics.
    let magnets = SurfaceMagnets {
        magnetization: Magnetization::Parallel,
        ..ring("N42", 1, [10.0, 1.0, 3.0], 1.0)
    };
    for (segments, per_turn) in [(3, 6), (4, 4), (5, 10), (12, 12)] {
        let ripple = motor(magnets.clone(), segments).solve().unwrap().ripple;
        let angle = PI / f64::from(per_turn);
        assert_eq!(ripple.per_turn, per_turn);
        close(ripple.peak_to_peak, (1.0 - angle.cos()) * angle / angle.sin(), 1e-9);
    }
}

#[test]
fn a_coil_under_flat_poles_has_a_stepped_voltage() {
    let mut drawing = motor(ring("N42", 1, [200.0, 0.5, 2.0], 0.8), 12);
    drawing.winding.coil_span = Some(90f64.to_radians());
    let drawn = drawing.solve().unwrap();
    let step = 20.0 * LENGTH * 0.2 * drawn.field.gap_flux_density();
    for (angle, level) in [(10f64, 0.0), (45.0, 1.0), (90.0, 2.0), (225.0, -1.0)] {
        assert!((drawn.coil_voltage(angle.to_radians()) / step - level).abs() < 1e-6, "{angle}");
    }
}

#[test]
fn lap_and_wave_differ_by_their_paths_alone() {
    let lap = motor(ring("N42", 3, [30.0, 1.0, 3.0], 0.8), 25);
    let wave = MotorDrawing { winding: winding(WindingKind::Wave, 25), ..lap.clone() };
    let (lap, wave) = (lap.solve().unwrap(), wave.solve().unwrap());
    close(wave.constant, 3.0 * lap.constant, 1e-12);
    close(wave.machine.resistance, 9.0 * lap.machine.resistance, 1e-12);
}

#[test]
fn the_resistance_is_that_of_the_wire() {
    let mut drawing = slotted(12, 12);
    drawing.winding.end_length = Some(0.035);
    // Two paths, each of 6 coils of 20 turns of 0.15 m. Wire tables give 87.8 mΩ/m.
    close(drawing.solve().unwrap().machine.resistance, 0.5 * 18.0 * 0.0878, 1e-3);

    drawing.winding.wire = Some(Wire::Fill { slot_area: 20e-6, fill_factor: 0.4 });
    let merit = [10, 50].map(|turns| {
        drawing.winding.turns_per_coil = turns;
        let drawn = drawing.solve().unwrap();
        drawn.constant.powi(2) / drawn.machine.resistance
    });
    close(merit[0], merit[1], 1e-12);
}

#[test]
fn the_gap_inductance_is_the_flux_that_the_armature_links() {
    let drawing = motor(ring("N42", 2, [20.0, 1.0, 4.0], 0.9), 24);
    let (grid, pitch) = (Grid::new(&drawing.magnets, 0.0), PI / 2.0);
    let potential = grid.solve([], 960.0 / 4.0 / TAU);
    // The coils of a path have their sides evenly spread from one brush to the next.
    let linked = |step: u32| {
        let side = pitch * ((f64::from(step) + 0.5) / 100.0 - 0.5);
        grid.flux(&potential, side - pitch, side) / 100.0
    };
    let inductance = 120.0 * LENGTH * (0..100).map(linked).sum::<f64>();
    close(drawing.solve().unwrap().gap_inductance, inductance, 0.01);
}

/// The opposing fields in the magnet, strongest first, and the share of flux kept, by iterating
/// every cell onto the curve.
fn damage_by_differences(magnets: &SurfaceMagnets, case: &Exposure) -> (Vec<f64>, f64) {
    let (grid, curve) = (Grid::new(magnets, 0.0), case.curve);
    let opposing_field = |&flux_density: &f64| {
        let mut bounds = [0.0, 2.0 * curve.intrinsic_coercivity];
        for _ in 0..24 {
            let middle = 0.5 * (bounds[0] + bounds[1]);
            bounds[usize::from(curve.at(middle).flux_density < flux_density)] = middle;
        }
        bounds[0]
    };
    let remanences = |fields: &[f64]| {
        Vec::from_iter(fields.iter().map(|&field| curve.recoil_remanence(field)))
            .into_iter()
            .chain(repeat(curve.remanence))
    };
    let mut fields = Vec::new();
    for _ in 0..40 {
        let potential = grid.solve(remanences(&fields), sheet(case.mmf, &magnets.air_gap));
        fields = grid.magnet_flux_densities(&potential).iter().map(opposing_field).collect();
    }
    let tip = 0.5 * magnets.air_gap.pole_pitch();
    let flux = |fields: &[f64]| grid.flux(&grid.solve(remanences(fields), 0.0), -tip, tip);
    let retained = flux(&fields) / flux(&[]);
    fields.sort_by(|a, b| b.total_cmp(a));
    (fields, retained)
}

#[test]
fn margins_and_damage_agree_with_a_nonlinear_field_solution() {
    let parallel = SurfaceMagnets {
        magnetization: Magnetization::Parallel,
        ..ring("N42", 2, [20.0, 1.0, 2.5], 0.8)
    };
    for (magnets, voltage) in [(ring("Y30", 1, [15.0, 0.6, 5.0], 0.75), 9.0), (parallel, 25.0)] {
        let drawn = MotorDrawing { voltage, ..motor(magnets.clone(), 12) }.solve().unwrap();
        let all = &drawn.field.demagnetization;
        let worst = all.worst().unwrap();
        assert!(all.retained() < 0.98);
        for case in all.exposures.iter().filter(|case| case.curve == worst.curve) {
            let (fields, retained) = damage_by_differences(&magnets, case);
            // The field in a corner may be singular, so what a cell's worth of magnet exceeds is the lower bound.
            let (found, bounds) =
                (case.point.opposing_field, [fields[fields.len() / 256], fields[0]]);
            assert!(
                (0.95 * bounds[0]..1.02 * bounds[1]).contains(&found),
                "{found} for {bounds:?}"
            );
            close(case.retained, retained, 0.02);
        }
    }
}

#[test]
fn reversal_doubles_the_stall_current_unless_it_is_limited() {
    let mut drawing = MotorDrawing { voltage: -48.0, brush_drop: 1.0, ..slotted(12, 12) };
    let drawn = drawing.solve().unwrap();
    let usual = |load| {
        let cases = &drawn.field.demagnetization.exposures;
        cases.iter().find(|case| case.load == load && case.curve.temperature == 20.0).unwrap().mmf
    };
    close(usual(MagnetLoad::Stall), 480.0 / 8.0 * 47.0 / drawn.machine.resistance, 1e-12);
    close(usual(MagnetLoad::Reversal), 2.0 * usual(MagnetLoad::Stall), 1e-12);
    assert!(drawn.field.demagnetization.is_damaged());

    drawing.current_limit = Some(drawn.safe_current());
    assert!(drawing.solve().unwrap().field.demagnetization.margin().abs() < 1e-8);
}

fn wound() -> WoundDrawing {
    let air_gap = AirGap::new(2, 0.1, 1e-3, 0.7 * PI / 2.0);
    WoundDrawing {
        air_gap,
        length: 0.2,
        winding: winding(WindingKind::Lap, 36),
        field_turns: 800,
        field_resistance: 120.0,
    }
}

#[test]
fn a_wound_field_meets_the_thin_gap_formulas() {
    let machine = wound().solve().unwrap();
    let flux_density = MU_0 * 800.0 / 1e-3;
    close(machine.flux_density_per_ampere, flux_density, 0.006);
    // The force on the conductors under the poles, each with a quarter of the current.
    close(machine.field.mutual_inductance, 0.7 * 1440.0 / 4.0 * flux_density * 0.2 * 0.1, 0.006);
    // Twice the energy in the gap.
    let volume = 0.7 * TAU * 0.1 * 0.2 * 1e-3;
    close(machine.field.inductance, flux_density.powi(2) / MU_0 * volume, 0.006);
    let at = |step: u32| MU_0 * 1440.0 / 4.0 * 0.7 / 8.0 * (f64::from(step) + 0.5) / 100.0 / 1e-3;
    let mean_square = (0..100).map(|step| at(step).powi(2)).sum::<f64>() / 100.0;
    close(machine.gap_inductance, mean_square / MU_0 * volume, 0.006);
    machine.machine(Excitation::Shunt).validate().unwrap();
}

#[test]
fn a_coil_narrower_than_the_pole_links_only_what_it_spans() {
    let mut short = wound();
    short.winding.coil_span = Some(0.35 * PI / 2.0);
    let mutual = |drawing: WoundDrawing| drawing.solve().unwrap().field.mutual_inductance;
    close(mutual(short), 0.5 * mutual(wound()), 1e-12);
}

#[test]
fn summaries_give_the_constants() {
    let magnet_motor = slotted(12, 12).solve().unwrap();
    insta::assert_snapshot!(
        [magnet_motor.summary(), wound().solve().unwrap().summary()]
            .map(|summary| outline(&summary))
            .join("\n\n")
    );
}

#[test]
fn bad_drawings_are_refused() {
    let changes: &[fn(&mut MotorDrawing)] = &[
        |drawing| drawing.length = -0.04,
        |drawing| drawing.winding.coils = 13,
        |drawing| drawing.winding.turns_per_coil = 0,
        |drawing| drawing.winding.multiplicity = 7,
        |drawing| drawing.winding.coil_span = Some(100f64.to_radians()),
        |drawing| drawing.winding.coil_span = Some(TAU),
        |drawing| drawing.winding.wire = None,
        |drawing| drawing.winding.wire = Some(Wire::Fill { slot_area: 2e-5, fill_factor: 40.0 }),
        |drawing| drawing.winding.end_length = Some(-0.01),
        |drawing| {
            drawing.winding.kind = WindingKind::Wave;
            drawing.magnets.air_gap = AirGap::new(2, 0.015, 1e-3, 1.2);
        },
        |drawing| drawing.brush_drop = 12.0,
        |drawing| drawing.current_limit = Some(0.0),
        |drawing| drawing.inertia = Some(-1.0),
        |drawing| drawing.magnets.magnet.cold_temperature = Some(-250.0),
    ];
    insta::assert_snapshot!(refusals(&slotted(12, 12), MotorDrawing::solve, changes));
}
