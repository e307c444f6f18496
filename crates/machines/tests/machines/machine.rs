//! The steady state against closed forms.

use std::f64::consts::TAU;

use rankwise_core::Summary;
use rankwise_core::summary::{Plot, Value};
use rankwise_machines::{
    Chopper, Compounding, Equilibrium, Excitation, Field, Friction, Gearbox, Load, Machine,
    OperatingPoint, Rating, Regime, Saturation, Supply, Thermal,
};

pub const SHUNT: Field = Field { resistance: 100.0, inductance: 2.0, mutual_inductance: 0.5 };
pub const SERIES: Field = Field { resistance: 0.3, inductance: 0.004, mutual_inductance: 0.01 };

#[track_caller]
pub fn close(found: f64, truth: f64, tolerance: f64) {
    assert!((found - truth).abs() <= tolerance * truth.abs(), "{found} is not {truth}");
}

/// 2 Ω and 20 mN m/A, with a no-load current of 50 mA.
pub fn small() -> Machine {
    Machine {
        inductance: Some(2e-4),
        inertia: Some(1e-6),
        friction: Friction { coulomb: 1e-3, ..Friction::default() },
        ..Machine::permanent_magnet(2.0, 0.02)
    }
}

pub fn wound(excitation: Excitation) -> Machine {
    Machine { inductance: Some(0.005), inertia: Some(0.002), ..Machine::new(0.7, excitation) }
}

pub fn compound(compounding: Compounding) -> Excitation {
    Excitation::Compound {
        shunt: SHUNT,
        series: Field { mutual_inductance: 0.001, ..SERIES },
        compounding,
    }
}

pub fn thermal() -> Thermal {
    Thermal {
        winding_time_constant: Some(4.0),
        housing_time_constant: Some(100.0),
        ..Thermal::new(3.0, 12.0)
    }
}

pub fn settled(machine: &Machine, supply: &Supply, load: &Load) -> OperatingPoint {
    machine.operating_point(supply, load).unwrap().point().unwrap()
}

/// The figures to five digits, the titles of the plots and the warnings.
pub fn outline(summary: &Summary) -> String {
    let figures =
        summary.figures.iter().filter(|it| it.key != "energy_imbalance").map(|it| match it.value {
            Value::Number(number) | Value::Share(number) => {
                format!("{}: {} = {number:.4e}", it.key, it.label)
            }
            ref other => format!("{}: {} = {other:?}", it.key, it.label),
        });
    let plots = summary.plots.iter().map(|plot| match plot {
        Plot::Chart(chart) => {
            format!("{}: {} against {}", chart.title, chart.y.label, chart.x.label)
        }
        Plot::Gallery(gallery) => gallery.title.clone(),
    });
    let lines = [summary.title.clone()].into_iter().chain(figures).chain(plots);
    Vec::from_iter(lines.chain(summary.warnings.clone())).join("\n")
}

#[test]
fn datasheet_figures_meet_their_formulas_on_either_polarity() {
    for sign in [1.0, -1.0] {
        let curves = small().characteristic(&Supply::dc(12.0 * sign)).unwrap();
        close(curves.no_load.unwrap().speed, sign * 11.9 / 0.02, 1e-12);
        close(curves.stall.torque, sign * 0.02 * 5.95, 1e-12);
        let best = curves.best_efficiency.unwrap();
        close(best.efficiency(), (1.0 - (0.05f64 / 6.0).sqrt()).powi(2), 1e-12);
        close(best.current, sign * 0.3f64.sqrt(), 1e-6);
        close(curves.peak_power.unwrap().output_power, 2.0 * 5.95 * 5.95 / 4.0, 1e-12);
        close(curves.mechanical_time_constant.unwrap(), 5e-3, 1e-12);
        close(curves.electrical_time_constant.unwrap(), 1e-4, 1e-12);
    }
}

#[test]
fn a_machine_without_friction_brakes_motors_and_generates() {
    let (machine, supply) = (Machine::permanent_magnet(2.0, 0.02), Supply::dc(12.0));
    let at = |speed| machine.at_speed(&supply, speed).unwrap();
    let regimes = [-100.0, 0.0, 450.0, 800.0].map(|speed| at(speed).regime());
    assert_eq!(regimes, [Regime::Braking, Regime::Stalled, Regime::Motoring, Regime::Generating]);
    close(at(450.0).efficiency(), 0.75, 1e-12);
    close(at(800.0).efficiency(), 0.75, 1e-12);
    let curves = machine.characteristic(&supply).unwrap();
    close(curves.best_efficiency.unwrap().efficiency(), 1.0, 1e-8);
    assert_eq!((curves.mechanical_time_constant, curves.electrical_time_constant), (None, None));
}

#[test]
fn wound_connections_meet_their_formulas() {
    let at = |excitation| wound(excitation).at_speed(&Supply::dc(100.0), 150.0).unwrap();
    close(at(Excitation::Shunt(SHUNT)).torque, 0.5 * 1e4 * (1.0 - 0.75) / 70.0, 1e-12);
    close(at(Excitation::Series(SERIES)).torque, 0.01 * 40.0 * 40.0, 1e-12);
    for (compounding, gain) in
        [(Compounding::Cumulative, 0.001), (Compounding::Differential, -0.001)]
    {
        let current = 25.0 / (1.0 + 150.0 * gain);
        close(at(compound(compounding)).torque, (0.5 + gain * current) * current, 1e-12);
    }
    for voltage in [10.0, -200.0] {
        close(
            settled(&wound(Excitation::Shunt(SHUNT)), &Supply::dc(voltage), &Load::default()).speed,
            200.0,
            1e-12,
        );
    }
}

#[test]
fn the_universal_motor_meets_its_phasor_diagram() {
    let point =
        wound(Excitation::Series(SERIES)).at_speed(&Supply::ac(230.0, 50.0), 900.0).unwrap();
    let impedance = 10f64.hypot(TAU * 50.0 * 0.009);
    close(point.current, 230.0 / impedance, 1e-12);
    close(point.torque, 0.01 * point.current.powi(2), 1e-12);
    close(point.power_factor.unwrap(), 10.0 / impedance, 1e-12);
}

#[test]
fn saturation_bends_the_series_curve() {
    let saturation = Some(Saturation { points: vec![(0.0, 0.0), (10.0, 0.1), (30.0, 0.14)] });
    let machine = Machine { saturation, ..wound(Excitation::Series(SERIES)) };
    // Above 10 A, K = 0.08 + 0.002 i.
    for (speed, current) in [(500.0, 30.0), (0.0, 100.0), (1900.0, 5.0)] {
        let point = machine.at_speed(&Supply::dc(-100.0), speed).unwrap();
        close(point.current, -current, 1e-12);
        close(point.torque, current * (0.08 + 0.002 * current).min(0.01 * current), 1e-12);
    }
}

#[test]
fn a_weakened_field_holds_the_power_constant() {
    let machine = wound(Excitation::Separate(SHUNT));
    let supply =
        Supply { current_limit: Some(20.0), ..Supply::chopped(100.0, Chopper::averaged(0.9)) };
    let at =
        |speed| machine.at_speed(&machine.weaken_field(&supply, speed).unwrap(), speed).unwrap();
    close(at(100.0).torque, 10.0, 1e-12);
    close(at(100.0).voltage, 64.0, 1e-12);
    close(at(200.0).output_power, 76.0 * 20.0, 1e-9);
    close(at(600.0).output_power, 76.0 * 20.0, 1e-9);
}

#[test]
fn gears_lose_power_in_both_directions() {
    let (machine, gearbox) =
        (Machine::permanent_magnet(2.0, 0.02), Gearbox { ratio: 10.0, efficiency: 0.8 });
    let hoist = Load { gearbox, ..Load::constant(0.2) };
    for (voltage, torque) in [(12.0, 0.025), (-12.0, 0.016)] {
        let point = settled(&machine, &Supply::dc(voltage), &hoist);
        close(point.speed, (voltage - 100.0 * torque) / 0.02, 1e-12);
        close(point.output_power + point.losses.total(), point.input_power, 1e-12);
    }
    assert_eq!(settled(&machine, &Supply::dc(2.0), &hoist).regime(), Regime::Stalled);
}

#[test]
fn an_unloaded_series_motor_runs_away() {
    let (machine, supply) = (wound(Excitation::Series(SERIES)), Supply::dc(100.0));
    assert_eq!(machine.operating_point(&supply, &Load::default()), Ok(Equilibrium::RunsAway));
    insta::assert_snapshot!(outline(&machine.summary(&supply, None).unwrap()));
    let rubbing = Machine { friction: small().friction, ..machine };
    let summary = rubbing.summary(&supply, None).unwrap();
    assert!(summary.warnings[0].contains("runs away"));
    assert!(summary.details.contains(&("runs_away".into(), "yes".into())));
}

#[test]
fn a_machine_without_friction_idles_on_no_current() {
    for voltage in (1..50).map(|step| 9.7 * f64::from(step)) {
        let machine = wound(Excitation::Separate(SHUNT));
        assert_eq!(settled(&machine, &Supply::dc(voltage), &Load::default()).current, 0.0);
    }
}

#[test]
fn the_rating_is_the_load_that_just_overheats() {
    let (supply, ideal) = (
        Supply::dc(12.0),
        Machine { thermal: Some(thermal()), ..Machine::permanent_magnet(2.0, 0.02) },
    );
    let Ok(Rating::Continuous(rated)) = ideal.rating(&supply) else { panic!("no rating") };
    close(rated.current, (100.0f64 / (15.0 * 2.0 * 1.39)).sqrt(), 1e-12);
    assert_eq!(ideal.rating(&Supply::dc(1.0)), Ok(Rating::Unlimited));

    let machine = Machine {
        thermal: Some(Thermal { magnet_coefficient: -0.002, ..thermal() }),
        brush_drop: 0.4,
        ..small()
    };
    let Ok(Rating::Continuous(rated)) = machine.rating(&supply) else { panic!("no rating") };
    let heating =
        |share: f64| machine.heating(&supply, &Load::constant(share * rated.torque)).unwrap();
    close(heating(0.9999).winding_temperature, 125.0, 1e-3);
    assert_eq!([heating(0.9999).overheats, heating(1.0001).overheats], [false, true]);
    assert_eq!(machine.rating(&Supply::dc(300.0)), Ok(Rating::Overheats));
}

#[test]
fn a_summary_has_figures_and_plots() {
    let machine = Machine { thermal: Some(thermal()), ..small() };
    let load = Load { gearbox: Gearbox { ratio: 10.0, efficiency: 0.8 }, ..Load::constant(0.3) };
    insta::assert_snapshot!(outline(&machine.summary(&Supply::dc(12.0), Some(&load)).unwrap()));
    let idle = machine.summary(&Supply::dc(0.0), None).unwrap();
    assert!(idle.plots.is_empty() && idle.warnings[0].contains("does not turn"));
}

#[test]
fn bad_input_is_named() {
    let dc = Supply::dc(12.0);
    let refusal = |machine: Machine, supply: Supply, load: Load| {
        machine.operating_point(&supply, &load).unwrap_err().to_string()
    };
    let bad_machine = |machine| refusal(machine, dc, Load::default());
    let bad_supply = |supply| refusal(small(), supply, Load::default());
    let falling = Some(Saturation { points: vec![(1.0, 0.5), (2.0, 0.4)] });
    let messages = [
        bad_machine(Machine::permanent_magnet(-2.0, 0.02)),
        bad_machine(Machine { inertia: Some(f64::NAN), ..small() }),
        bad_machine(Machine {
            friction: Friction { per_ampere: 0.03, ..Friction::default() },
            ..small()
        }),
        bad_machine(Machine { saturation: falling, ..wound(Excitation::Shunt(SHUNT)) }),
        bad_machine(Machine {
            thermal: Some(Thermal { ambient_temperature: 130.0, ..thermal() }),
            ..small()
        }),
        bad_supply(Supply::ac(12.0, 50.0)),
        bad_supply(Supply::chopped(12.0, Chopper::averaged(50.0))),
        bad_supply(Supply { field_duty: 0.5, ..dc }),
        refusal(
            small(),
            dc,
            Load { gearbox: Gearbox { ratio: 5.0, efficiency: 80.0 }, ..Load::default() },
        ),
        small().rating(&dc).unwrap_err().to_string(),
        small().weaken_field(&dc, 100.0).unwrap_err().to_string(),
        wound(Excitation::Series(SERIES)).at_speed(&dc, -200.0).unwrap_err().to_string(),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}
