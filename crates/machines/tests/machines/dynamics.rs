//! Transients against closed forms, a fine-step integrator and the balance of energy.

mod random;

use rankwise_core::Error;
use rankwise_core::summary::Plot;
use rankwise_machines::{
    Change, Chopper, Compounding, Excitation, Friction, Load, Machine, Sample, Scenario, Simulator,
    Supply, Thermal, Transient,
};

use crate::machine::{SERIES, SHUNT, close, compound, outline, settled, small, thermal, wound};

fn start(machine: &Machine, supply: Supply, load: Load) -> Simulator {
    Simulator::new(machine, &supply, &load).unwrap()
}

fn run(machine: &Machine, scenario: &Scenario) -> Result<Transient, Error> {
    scenario.run(machine, |_| Ok(()))
}

#[test]
fn a_start_up_is_exact_whether_it_rings_or_not() {
    // With 2.5 mH the two roots coincide.
    for inductance in [0.0, 1e-12, 2e-4, 2.5e-3, 0.1] {
        let machine =
            Machine { inductance: Some(inductance), friction: Friction::default(), ..small() };
        let (time, decay, product): (f64, f64, f64) = (0.01, 1.0 / inductance, 400.0 / inductance);
        let root = (decay * decay - product).abs().sqrt();
        let left = match inductance {
            ..1e-9 => (-200.0 * time).exp(),
            2.5e-3 => (-decay * time).exp() * (1.0 + decay * time),
            0.1 => {
                (-decay * time).exp() * ((root * time).cos() + decay / root * (root * time).sin())
            }
            _ => {
                (-decay * time).exp() * ((root * time).cosh() + decay / root * (root * time).sinh())
            }
        };
        for steps in [1, 1000] {
            let mut simulator = start(&machine, Supply::dc(-12.0), Load::default());
            let last = (0..steps)
                .map(|_| simulator.step(time / f64::from(steps)).unwrap())
                .fold(Sample::default(), |_, it| it);
            close(last.speed, -600.0 * (1.0 - left), 1e-10);
            // Half of what a start-up takes is lost, whatever the resistance.
            simulator.step(10.0).unwrap();
            close(simulator.energy().losses.armature, 0.5 * 1e-6 * 600.0 * 600.0, 1e-9);
        }
    }
}

#[test]
fn the_peak_current_is_found_inside_one_long_step() {
    let machine = Machine { inductance: Some(2.5e-3), friction: Friction::default(), ..small() };
    let mut simulator = start(&machine, Supply::dc(12.0), Load::default());
    simulator.step(100.0).unwrap();
    close(simulator.peak_current(), 12.0 / 1f64.exp(), 1e-9);
}

#[test]
fn the_shaft_breaks_away_and_sticks_on_time() {
    let mut simulator = start(&small(), Supply::dc(0.2), Load::default());
    let breakaway = 1e-4 * 2f64.ln();
    assert_eq!(simulator.step(breakaway * (1.0 - 1e-6)).unwrap().speed, 0.0);
    assert!(simulator.step(breakaway * 2e-6).unwrap().speed > 0.0);

    // Behind a diode no current brakes it, so friction alone takes 1,000 rad/s².
    let off = Chopper { regenerative: false, ..Chopper::averaged(0.0) };
    let mut coasting = start(&small(), Supply::chopped(12.0, off), Load::default());
    coasting.set_state(0.0, 0.0, 300.0).unwrap();
    close(coasting.sample().voltage, 6.0, 1e-12);
    let rest = coasting.step(50.0).unwrap();
    assert_eq!(rest.speed, 0.0);
    close(rest.angle, 45.0, 1e-9);
}

#[test]
fn a_current_limit_gives_a_constant_acceleration() {
    let supply = Supply { current_limit: Some(1.0), ..Supply::dc(12.0) };
    let mut simulator =
        start(&Machine { inductance: Some(0.0), ..small() }, supply, Load::default());
    let limited = simulator.step(0.01).unwrap();
    close(limited.speed, 190.0, 1e-12);
    close(limited.voltage, 5.8, 1e-12);
    // The limit ends at 500 rad/s.
    let after = 0.03 - 500.0 / 19e3;
    close(simulator.step(0.02).unwrap().speed, 595.0 - 95.0 * (-200.0f64 * after).exp(), 1e-9);
}

#[test]
fn no_energy_is_lost_where_a_nonlinear_stretch_meets_the_limit() {
    for limit in 1..40 {
        let supply = Supply { current_limit: Some(f64::from(limit)), ..Supply::dc(100.0) };
        let mut simulator = start(&wound(Excitation::Shunt(SHUNT)), supply, Load::held(0.0));
        assert_eq!(simulator.step(0.003).unwrap().current, f64::from(limit));
        assert!(
            simulator.energy().imbalance() < 2e-8,
            "{limit}: {}",
            simulator.energy().imbalance()
        );
    }
}

#[test]
fn discontinuous_conduction_meets_its_formula() {
    let chopper = Chopper { regenerative: false, ..Chopper::switched(0.3, 5e3) };
    let mut simulator = start(&small(), Supply::chopped(12.0, chopper), Load::held(400.0));
    assert_eq!(simulator.step(1.0).unwrap().current, 0.0);
    let peak = 2.0 * (1.0 - (-0.6f64).exp());
    let charge = 2.0 * 6e-5 - 4.0 * 1e-4 * (1.0 + peak / 4.0).ln();
    close(simulator.peak_current(), peak, 1e-9);
    close(simulator.energy().output, 5e3 * 8.0 * charge - 0.4, 1e-8);
}

#[test]
fn every_connection_settles_at_its_operating_point_in_one_step() {
    let load = Load { friction: 1.0, fan: 1e-4, ..Load::constant(0.5) };
    let connections = [
        Excitation::Separate(SHUNT),
        Excitation::Shunt(SHUNT),
        Excitation::Series(SERIES),
        compound(Compounding::Cumulative),
    ];
    for excitation in connections {
        for inductance in [0.0, 1e-9, 0.005] {
            let machine =
                Machine { inductance: Some(inductance), brush_drop: 1.5, ..wound(excitation) };
            let (last, point) = (
                start(&machine, Supply::dc(-100.0), load).step(1e4).unwrap(),
                settled(&machine, &Supply::dc(-100.0), &load),
            );
            close(last.speed, point.speed, 1e-8);
            close(last.current, point.current, 1e-7);
        }
    }
}

#[test]
fn a_universal_motor_delivers_its_mean_power() {
    let (machine, supply) = (wound(Excitation::Series(SERIES)), Supply::ac(230.0, 50.0));
    let mut simulator = start(&machine, supply, Load::held(900.0));
    simulator.step(0.1).unwrap();
    let before = simulator.energy().output;
    simulator.step(1.0).unwrap();
    close(
        simulator.energy().output - before,
        machine.at_speed(&supply, 900.0).unwrap().output_power,
        1e-7,
    );
}

#[test]
fn a_transient_overheats_when_a_fine_integration_does() {
    let machine = Machine { thermal: Some(thermal()), ..small() };
    let (mut winding, mut housing, mut time) = (0.0, 0.0, 0.0);
    while winding < 100.0 {
        let (loss, flow) = (72.0 / (1.0 + 0.0039 * winding), (winding - housing) / 3.0);
        winding += 1e-5 * (loss - flow) * 3.0 / 4.0;
        housing += 1e-5 * (flow - housing / 12.0) * 12.0 / 100.0;
        time += 1e-5;
    }
    let (supply, stall) = (Supply::dc(12.0), Load::held(0.0));
    close(machine.heating(&supply, &stall).unwrap().time_to_overheat.unwrap(), time, 1e-4);
    close(
        run(&machine, &Scenario::new(supply, stall, 5.0)).unwrap().overheated_at.unwrap(),
        time,
        1e-3,
    );
}

#[test]
fn a_long_run_settles_at_the_steady_temperature() {
    let machine =
        Machine { thermal: Some(Thermal { magnet_coefficient: -0.001, ..thermal() }), ..small() };
    let (supply, load) = (Supply::dc(12.0), Load::constant(0.015));
    let last = start(&machine, supply, load).step(2500.0).unwrap();
    close(
        last.temperatures.unwrap()[0],
        machine.heating(&supply, &load).unwrap().winding_temperature,
        1e-6,
    );
}

#[test]
fn the_linear_model_predicts_a_small_step() {
    let (supply, load) = (Supply::dc(100.0), Load { fan: 1e-4, ..Load::constant(2.0) });
    let instant = Machine { inductance: None, ..wound(Excitation::Shunt(SHUNT)) };
    for machine in
        [wound(compound(Compounding::Differential)), wound(Excitation::Series(SERIES)), instant]
    {
        let point = settled(&machine, &supply, &load);
        let model = machine.linearize(&supply, &load, &point).unwrap();
        let dot =
            |row: &[f64], state: &[f64]| row.iter().zip(state).map(|(a, b)| a * b).sum::<f64>();
        let mut state = vec![0.0; model.states.len()];
        for _ in 0..50_000 {
            state = (0..state.len())
                .map(|k| state[k] + 1e-7 * (dot(&model.a[k], &state) + model.b[k][0]))
                .collect();
        }
        let mut simulator = start(&machine, Supply::dc(100.01), load);
        simulator.set_state(point.current, point.field_current, point.speed).unwrap();
        let after = simulator.step(0.005).unwrap();
        close((after.speed - point.speed) / 0.01, dot(&model.c[0], &state) + model.d[0][0], 1e-3);
        close(
            (after.current - point.current) / 0.01,
            dot(&model.c[1], &state) + model.d[1][0],
            1e-3,
        );
    }
}

#[test]
fn a_scenario_applies_its_changes_between_samples() {
    let reversal = Change { time: 0.060_03, supply: Some(Supply::dc(-12.0)), load: None };
    let step = Change { time: 0.03, supply: None, load: Some(Load::constant(0.02)) };
    let changes = vec![reversal, step, Change { time: 1.0, ..step }];
    let scenario = Scenario {
        changes,
        interval: 1e-6,
        ..Scenario::new(Supply::dc(12.0), Load::default(), 0.07)
    };
    let (mut count, mut least) = (0, 0f64);
    let watch = |sample: &Sample| {
        (count, least) = (count + 1, least.min(sample.current));
        Ok::<_, Error>(())
    };
    let fine = scenario.run(&small(), watch).unwrap();
    let coarse = run(&small(), &Scenario { interval: 0.04, ..scenario }).unwrap();
    assert_eq!(count, 70_001);
    close(coarse.last.speed, fine.last.speed, 1e-9);
    close(coarse.peak_current, -least, 1e-6);
    let summary = fine.summary();
    let Plot::Chart(currents) = &summary.plots[1] else { panic!("not a chart") };
    let points = &currents.traces[0].points;
    assert!(points.len() <= 1000 && points.iter().any(|point| point[1] == least));
    insta::assert_snapshot!(outline(&summary));
}

#[test]
fn runs_that_cannot_be_had_say_why() {
    let (dc, free) = (Supply::dc(12.0), Load::default());
    let series = wound(Excitation::Series(SERIES));
    let second = Scenario::new(dc, free, 1.0);
    let refusal =
        |machine: &Machine, scenario: Scenario| run(machine, &scenario).unwrap_err().to_string();
    let early = Change { time: -1.0, ..Change::default() };
    let messages = [
        run(&series, &second).unwrap().warnings.join("; "),
        refusal(&Machine { inertia: None, ..small() }, second.clone()),
        refusal(&small(), Scenario::new(dc, free, f64::NAN)),
        refusal(&small(), Scenario { changes: vec![early], ..second }),
        refusal(
            &small(),
            Scenario::new(Supply::chopped(12.0, Chopper::switched(0.5, 2e4)), free, 1e6),
        ),
        refusal(&series, Scenario::new(dc, Load::held(-500.0), 1.0)).split(':').take(1).collect(),
        start(&small(), dc, free).step(-1.0).unwrap_err().to_string(),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn every_sample_of_a_long_calm_is_that_of_one_step_to_it() {
    let machine = Machine { inductance: Some(0.1), ..small() };
    let mut many = start(&machine, Supply::dc(12.0), Load::default());
    for (voltage, steps) in [(12.0, 2500), (-3.0, 7), (0.0, 1500)] {
        many.set_voltage(voltage).unwrap();
        let before = many.clone();
        for count in 1..=steps {
            let (sample, mut one) = (many.step(1e-4).unwrap(), before.clone());
            let expected = one.step(1e-4 * f64::from(count)).unwrap();
            let pairs = sample.row().into_iter().zip(expected.row()).take(8);
            let totals = [
                (many.energy().input, one.energy().input),
                (many.peak_current(), one.peak_current()),
            ];
            for (found, expected) in pairs.chain(totals) {
                assert!(
                    (found - expected).abs() < 1e-8 * (1.0 + expected.abs()),
                    "{count}: {sample:?}"
                );
            }
        }
    }
}
