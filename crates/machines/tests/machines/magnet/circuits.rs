//! Load lines.

use rankwise_machines::MagneticCircuit;

use super::{MU_0, magnet, outline, refusals};
use crate::machine::close;

fn leaky(grade: &str, thickness: f64) -> MagneticCircuit {
    MagneticCircuit {
        magnet_area: Some(4e-4),
        gap_area: Some(3e-4),
        leakage_factor: 1.1,
        reluctance_factor: 1.2,
        ..MagneticCircuit::new(magnet(grade, thickness), 1e-3)
    }
}

#[test]
fn every_operating_point_obeys_amperes_and_gausss_laws() {
    for (grade, thickness, mmf) in
        [("N42", 4e-3, 1500.0), ("Y30", 6e-3, 1400.0), ("Alnico 5", 15e-3, 100.0)]
    {
        let field =
            MagneticCircuit { opposing_mmf: mmf, ..leaky(grade, thickness) }.solve().unwrap();
        close(field.point.flux_density * 4e-4, 1.1 * field.gap_flux_density * 3e-4, 1e-12);
        assert_eq!(field.demagnetization.exposures.len(), 6);
        for case in field.demagnetization.exposures {
            let gap_drop = 1.2 * 1e-3 * case.point.flux_density * 4.0 / (1.1 * 3.0 * MU_0);
            close(case.point.opposing_field * thickness, gap_drop + case.mmf, 1e-9);
        }
    }
}

#[test]
fn an_ideal_circuit_gives_the_textbook_field() {
    let field = MagneticCircuit::new(magnet("N42", 5e-3), 1e-3).solve().unwrap();
    close(field.gap_flux_density, 1.3 * 5.0 / (5.0 + 1.05), 1e-12);
    close(field.retained_flux_density, field.gap_flux_density, 1e-9);
    assert!(field.summary().warnings.is_empty());
}

#[test]
fn neodymium_is_weakest_hot_and_ferrite_cold() {
    for (grade, temperature) in [("N42", 60.0), ("Y30", -20.0)] {
        let mut circuit = leaky(grade, 5e-3);
        circuit.opposing_mmf = circuit.solve().unwrap().demagnetization.safe_mmf;
        let at_limit = circuit.solve().unwrap().demagnetization;
        assert!(at_limit.margin().abs() < 1e-9);
        assert_eq!(at_limit.worst().unwrap().curve.temperature, temperature);
    }
}

#[test]
fn a_magnet_past_its_knee_returns_along_a_recoil_line() {
    let mut circuit = MagneticCircuit::new(magnet("Y30", 5e-3), 1e-3);
    (circuit.magnet.cold_temperature, circuit.magnet.hot_temperature) = (Some(20.0), Some(20.0));
    circuit.opposing_mmf = 1000.0;
    let field = circuit.solve().unwrap();
    assert!(field.demagnetization.is_damaged());
    let lowest = field.demagnetization.worst().unwrap().point;
    let (kept, slope) = (field.retained_flux_density, 1.1 * MU_0);
    let field_then = kept / (5.0 * MU_0);
    close(kept, lowest.flux_density + slope * (lowest.opposing_field - field_then), 1e-12);
    assert!(kept < 0.9 * field.gap_flux_density);
}

#[test]
fn the_margin_goes_on_falling_past_the_knee() {
    let solved =
        |opposing_mmf| MagneticCircuit { opposing_mmf, ..leaky("N42", 4e-3) }.solve().unwrap();
    let sound = solved(0.0);
    let (safe, permeance) = (sound.demagnetization.safe_mmf, sound.permeance_coefficient);
    for excess in [10.0, 1e3, 1e4] {
        let all = solved(safe + excess).demagnetization;
        let beyond = excess / 4e-3 * permeance / (permeance + 1.05);
        close(all.margin(), -beyond / all.worst().unwrap().curve.knee(), 1e-9);
    }
    assert!(solved(1e4).summary().warnings[0].contains("is reversed, with 100.0 %"));
}

#[test]
fn the_smallest_magnets_give_the_target() {
    for grade in ["N42", "Y30", "Alnico 5"] {
        let asked = MagneticCircuit {
            target_flux_density: Some(0.8),
            opposing_mmf: 500.0,
            ..leaky(grade, 5e-3)
        };
        let field = asked.solve().unwrap();
        let [least, safe] = field.smallest.unwrap();
        let gap_energy = 1.1 * 1.2 * 0.64 * 3e-4 * 1e-3 / MU_0;
        close(least.volume.unwrap(), gap_energy / field.curve.best_point().energy_product(), 1e-12);
        assert!(
            least.margin < 0.0 && (0.0..1e-6).contains(&safe.margin) && safe.volume > least.volume
        );
        for size in [least, safe] {
            let mut built =
                MagneticCircuit { magnet_area: Some(3e-4 * size.area_ratio), ..asked.clone() };
            built.magnet.thickness = size.thickness;
            let built = built.solve().unwrap();
            close(built.gap_flux_density, 0.8, 1e-9);
            assert!((built.demagnetization.margin() - size.margin).abs() < 1e-9);
        }
    }
}

#[test]
fn the_summary_reports_damage() {
    let mut circuit = MagneticCircuit {
        opposing_mmf: 1000.0,
        target_flux_density: Some(0.9),
        ..leaky("N42", 4e-3)
    };
    circuit.magnet.hot_temperature = Some(100.0);
    insta::assert_snapshot!(outline(&circuit.solve().unwrap().summary()));
}

#[test]
fn bad_circuits_are_refused() {
    let changes: &[fn(&mut MagneticCircuit)] = &[
        |circuit| circuit.magnet.thickness = -0.004,
        |circuit| circuit.magnet.temperature = -300.0,
        |circuit| circuit.magnet.cold_temperature = Some(40.0),
        |circuit| circuit.magnet.hot_temperature = Some(900.0),
        |circuit| circuit.gap = 0.0,
        |circuit| circuit.gap_area = Some(f64::INFINITY),
        |circuit| circuit.leakage_factor = 0.9,
        |circuit| circuit.opposing_mmf = -5.0,
        |circuit| circuit.target_flux_density = Some(0.0),
        |circuit| circuit.target_flux_density = Some(2.5),
    ];
    insta::assert_snapshot!(refusals(&leaky("N42", 4e-3), MagneticCircuit::solve, changes));
}
