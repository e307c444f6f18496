//! Datasheets against the closed forms of a motor with constant friction.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rankwise_machines::{Datasheet, Load, Supply};

/// Every figure of a motor on 24 V with R = 4 Ω, K = 0.04 N m/A, I0 = 60 mA, J = 2e-6 kg m² and L = 1 mH.
fn complete() -> Datasheet {
    Datasheet {
        voltage: 24.0,
        resistance: Some(4.0),
        inductance: Some(1e-3),
        torque_constant: Some(0.04),
        back_emf_constant: Some(0.04),
        speed_constant: Some(25.0),
        inertia: Some(2e-6),
        no_load_current: Some(0.06),
        friction_torque: Some(0.0024),
        no_load_speed: Some(594.0),
        stall_torque: Some(0.2376),
        stall_current: Some(6.0),
        max_efficiency: Some(0.81),
        max_output: Some(5.94 * 5.94),
        speed_torque_gradient: Some(2500.0),
        mechanical_time_constant: Some(0.005),
        electrical_time_constant: Some(0.25e-3),
        ..Datasheet::default()
    }
}

fn ends(idle_speed: f64, idle_current: f64, stall_torque: f64, stall_current: f64) -> Datasheet {
    Datasheet {
        voltage: 12.0,
        no_load_speed: Some(idle_speed),
        no_load_current: Some(idle_current),
        stall_torque: Some(stall_torque),
        stall_current: Some(stall_current),
        ..Datasheet::default()
    }
}

#[test]
fn any_sufficient_figures_give_the_same_motor() {
    let (all, none) = (complete(), None);
    let no_constant =
        Datasheet { torque_constant: none, back_emf_constant: none, speed_constant: none, ..all };
    let sheets = [
        all,
        Datasheet { voltage: -24.0, ..all },
        Datasheet { torque_constant: none, ..all },
        Datasheet { torque_constant: none, back_emf_constant: none, ..all },
        Datasheet { resistance: none, ..all },
        Datasheet { resistance: none, stall_current: none, ..all },
        Datasheet { resistance: none, stall_current: none, no_load_current: none, ..all },
        Datasheet { no_load_current: none, inertia: none, inductance: none, ..all },
        no_constant,
        Datasheet { stall_current: none, ..no_constant },
        Datasheet { no_load_speed: none, ..no_constant },
    ];
    for sheet in sheets {
        assert_eq!(sheet.compare().unwrap(), [], "{sheet:?}");
        let machine = sheet.machine().unwrap();
        let found = [
            machine.resistance,
            machine.friction.coulomb,
            machine.inertia.unwrap(),
            machine.inductance.unwrap(),
        ];
        assert!(
            found.iter().zip([4.0, 0.0024, 2e-6, 1e-3]).all(|(a, b)| (a / b - 1.0).abs() < 1e-9),
            "{sheet:?}"
        );
    }
}

#[test]
fn contradictions_are_reported_and_rounding_is_not() {
    let sheets = [
        Datasheet { no_load_speed: Some(600.0), friction_torque: Some(0.002), ..complete() },
        Datasheet { speed_constant: Some(250.0), stall_current: Some(5.0), ..complete() },
        ends(600.0, 1.0, 0.9, 30.0),
        ends(600.0, 1.0, 0.28, 30.0),
        ends(556.06, 2.7, 0.017_09, 133.0),
        Datasheet { no_load_current: None, ..ends(600.0, 0.0, 0.5, 30.0) },
    ];
    insta::assert_debug_snapshot!(sheets.map(|sheet| sheet.summary().unwrap().warnings));
}

#[test]
fn a_stall_torque_in_the_wrong_unit_is_not_taken_for_friction() {
    let machine = ends(556.06, 2.7, 0.017_09, 133.0).machine().unwrap();
    let best = machine.characteristic(&Supply::dc(12.0)).unwrap().best_efficiency.unwrap();
    assert!((best.efficiency() - (1.0 - (2.7f64 / 133.0).sqrt()).powi(2)).abs() < 1e-9);
}

#[test]
fn viscous_friction_is_part_of_the_no_load_loss() {
    let sheet = Datasheet { viscous_friction: Some(2e-6), brush_drop: 1.0, ..complete() };
    let idle = sheet.machine().unwrap().characteristic(&Supply::dc(24.0)).unwrap().no_load.unwrap();
    assert!((idle.current - 0.06).abs() < 1e-12);
    let error = Datasheet { viscous_friction: Some(1e-5), ..sheet }.machine().unwrap_err();
    assert!(error.to_string().starts_with("viscous_friction"));
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    /// The stall torque goes up to the voltage constant times the stall current, beyond which energy would be created.
    #[test]
    fn both_ends_are_met_and_no_loss_is_negative(
        speed in 50.0..3000.0, stall in 1.0..200.0, idle_share in 0.0..0.3, torque_share in 0.3..1.0,
    ) {
        let (idle, constant): (f64, f64) = (idle_share * stall, 12.0 * (1.0 - idle_share) / speed);
        let torque = torque_share * constant * stall;
        let machine = ends(speed, idle, torque, stall).machine().unwrap();
        let curves = machine.characteristic(&Supply::dc(12.0)).unwrap();
        let free = machine.operating_point(&Supply::dc(12.0), &Load::default()).unwrap().point().unwrap();
        let errors = [free.speed / speed - 1.0, (free.current - idle) / stall, curves.stall.torque / torque - 1.0, curves.stall.current / stall - 1.0];
        prop_assert!(errors.iter().all(|error| error.abs() < 1e-9), "{errors:?}");
        prop_assert!(curves.curve.iter().all(|point| point.losses.friction >= 0.0 && point.output_power <= point.input_power));
    }
}
