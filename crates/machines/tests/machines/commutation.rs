//! The shorted coil against its circuit equation, and the auxiliary windings against Ampere's law.

use std::f64::consts::{PI, TAU};

use rankwise_machines::{AirGap, Commutation, Interpoles, Winding, WindingKind};

use crate::machine::close;
use crate::magnet::{MU_0, outline, refusals};

/// Four poles and 240 conductors, with 25 A in each coil, which is shorted for a millisecond.
fn plain() -> Commutation {
    Commutation {
        air_gap: AirGap::new(2, 0.1, 2e-3, 0.7 * PI / 2.0),
        winding: Winding::new(WindingKind::Lap, 60, 2),
        current: 100.0,
        speed: TAU / 0.06,
        coil_inductance: 10e-6,
        coil_resistance: 0.0,
        commutator_radius: 0.06,
        brush_width: None,
        contact_resistance: 0.02,
        gap_flux_density: Some(0.8),
        interpoles: None,
        compensated: false,
    }
}

fn interpoles(turns: Option<f64>) -> Option<Interpoles> {
    Some(Interpoles { gap: 4e-3, length: 0.15, turns })
}

/// The current at a share of the time, by backward Euler steps of the circuit's own equation.
fn current_by_steps(case: &Commutation, induced: f64, share: f64) -> f64 {
    let (steps, contact) = (200_000, case.contact_resistance);
    let inertia = case.coil_inductance * f64::from(steps) / (share * 1e-3);
    (1..=steps).fold(25.0, |current, step| {
        let s = share * f64::from(step) / f64::from(steps);
        let (leaving, entering) = (contact / (1.0 - s), contact / s);
        (inertia * current - induced + 25.0 * (entering - leaving))
            / (inertia + case.coil_resistance + leaving + entering)
    })
}

#[test]
fn the_coils_current_obeys_its_circuit() {
    for coil_inductance in [0.0, 10e-6, 200e-6] {
        for (coil_resistance, turns) in [(0.0, None), (0.03, None), (0.01, Some(20.0))] {
            let case = Commutation {
                coil_inductance,
                coil_resistance,
                interpoles: turns.and(interpoles(turns)),
                ..plain()
            };
            let solved = case.solve().unwrap();
            let induced = solved.interpoles.map_or(0.0, |poles| poles.voltage);
            for &[time, current] in solved.currents[70..=130].iter().step_by(10) {
                let truth = current_by_steps(&case, induced, time / 1e-3);
                assert!(
                    (current - truth).abs() < 5e-3,
                    "{current} for {truth} at {time} in {case:?}"
                );
            }
        }
    }
}

#[test]
fn the_trailing_edge_voltage_is_the_contacts_limit() {
    let case = Commutation { coil_inductance: 5e-6, coil_resistance: 0.005, ..plain() };
    let at_the_edge = 0.02 * (25.0 + current_by_steps(&case, 0.0, 0.999)) / 0.001;
    close(case.solve().unwrap().trailing_edge_voltage.unwrap(), at_the_edge, 0.005);
    let slow = Commutation { coil_inductance: 30e-6, ..plain() }.solve().unwrap();
    assert!(slow.trailing_edge_voltage.is_none() && slow.sparks);
}

#[test]
fn interpoles_of_the_right_size_reverse_the_current_evenly_at_any_load() {
    let large = Commutation { coil_inductance: 200e-6, interpoles: interpoles(None), ..plain() };
    let sized = large.solve().unwrap();
    close(sized.reactance_voltage, 200e-6 * 50.0 / 1e-3, 1e-12);
    let turns = sized.interpoles.unwrap().turns;
    // Ampere's law across the interpole's gap, then Faraday's for the four conductors of a coil.
    let flux_density = MU_0 * (turns * 100.0 - 240.0 / 8.0 * 25.0) / 4e-3;
    close(4.0 * flux_density * 0.15 * 0.1 * large.speed, 10.0, 1e-12);

    let other =
        Commutation { current: 37.0, speed: 250.0, interpoles: interpoles(Some(turns)), ..large }
            .solve()
            .unwrap();
    assert!(!other.sparks);
    for [time, current] in other.currents {
        assert!((current - 9.25 * (1.0 - 2.0 * time / other.time)).abs() < 1e-9);
    }
}

#[test]
fn a_compensating_winding_flattens_the_field_and_relieves_the_interpoles() {
    let bare = Commutation { interpoles: interpoles(None), ..plain() };
    let (compensated, bare) =
        (Commutation { compensated: true, ..bare }.solve().unwrap(), bare.solve().unwrap());
    // A loop through both tips of a pole crosses two gaps and holds 70 % of a pole's 60 conductors.
    close(bare.pole_tip_shift, MU_0 * 42.0 * 25.0 / (2.0 * 2e-3), 0.011);
    close(2.0 * bare.compensating_turns * 100.0, 42.0 * 25.0, 1e-12);
    assert_eq!(compensated.pole_tip_flux_densities(), Some([0.8, 0.8]));
    let saved = bare.interpoles.unwrap().turns - compensated.interpoles.unwrap().turns;
    close(saved, bare.compensating_turns, 1e-12);
}

#[test]
fn summaries_warn_of_sparking_and_of_a_reversed_tip() {
    let sound = Commutation { interpoles: interpoles(None), compensated: true, ..plain() };
    let poor = Commutation {
        current: 400.0,
        coil_inductance: 100e-6,
        brush_width: Some(0.0126),
        ..plain()
    };
    insta::assert_snapshot!(
        [sound, poor].map(|case| outline(&case.solve().unwrap().summary())).join("\n\n")
    );
}

#[test]
fn bad_commutators_are_refused() {
    let changes: &[fn(&mut Commutation)] = &[
        |case| case.speed = 0.0,
        |case| case.coil_inductance = -1e-6,
        |case| case.contact_resistance = 0.0,
        |case| case.brush_width = Some(0.1),
        |case| case.interpoles = interpoles(Some(-3.0)),
    ];
    insta::assert_snapshot!(refusals(&plain(), Commutation::solve, changes));
}
