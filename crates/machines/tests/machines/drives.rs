//! Choppers and current limits: settled figures against simulation and closed forms.

use rankwise_machines::{Chopper, Excitation, Load, Machine, Scenario, Simulator, Supply};

use crate::machine::{SERIES, close, settled, small, thermal, wound};

fn diode(duty: f64, frequency: f64) -> Chopper {
    Chopper { regenerative: false, ..Chopper::switched(duty, frequency) }
}

#[test]
fn settled_powers_behind_a_chopper_are_those_of_a_simulation() {
    let instant = Machine { inductance: Some(0.0), ..small() };
    let brushed = Machine { brush_drop: 0.5, ..small() };
    let series = wound(Excitation::Series(SERIES));
    let cases = [
        (small(), 12.0, Chopper::switched(0.5, 1e3), 250.0),
        (small(), 12.0, Chopper::switched(-0.2, 2e4), -100.0),
        (small(), 12.0, diode(0.3, 5e3), 400.0),
        (small(), 12.0, diode(0.8, 2e4), 100.0),
        (brushed, -12.0, diode(0.3, 5e3), -400.0),
        (instant.clone(), 12.0, Chopper::switched(0.3, 1e3), 100.0),
        (instant, 12.0, diode(0.3, 1e3), 400.0),
        (series.clone(), 100.0, Chopper::switched(0.4, 200.0), 300.0),
        (series, 100.0, diode(0.4, 200.0), 300.0),
    ];
    for (machine, voltage, chopper, speed) in cases {
        let (supply, load) = (Supply::chopped(voltage, chopper), Load::held(speed));
        let mut simulator = Simulator::new(&machine, &supply, &load).unwrap();
        let [before, after] = [0.1, 1.0].map(|time| {
            simulator.step(time).unwrap();
            simulator.energy()
        });
        let point = settled(&machine, &supply, &load);
        close(point.losses.armature, after.losses.armature - before.losses.armature, 1e-5);
        close(point.input_power, after.input - before.input, 1e-5);
        close(point.output_power, after.output - before.output, 1e-5);
    }
}

#[test]
fn ripple_heats_the_winding_as_in_a_simulation() {
    let machine = Machine { thermal: Some(thermal()), inertia: Some(1e-4), ..small() };
    let (supply, load) = (Supply::chopped(9.0, Chopper::switched(0.5, 2e3)), Load::constant(0.01));
    let last = Simulator::new(&machine, &supply, &load).unwrap().step(1000.0).unwrap();
    let heating = machine.heating(&supply, &load).unwrap();
    close(heating.winding_temperature, last.temperatures.unwrap()[0], 1e-3);
}

#[test]
fn ripple_is_left_out_with_a_warning_if_the_inductance_is_unknown() {
    let machine = Machine { inductance: None, ..small() };
    let supply = Supply::chopped(12.0, Chopper::switched(0.5, 1e3));
    close(machine.at_speed(&supply, 0.0).unwrap().losses.armature, 18.0, 1e-12);
    assert!(machine.summary(&supply, None).unwrap().warnings[0].contains("ripple"));
}

#[test]
fn a_current_limit_has_no_more_voltage_than_its_supply() {
    let one_switch = Chopper { frequency: None, ..diode(0.5, 1.0) };
    let cases = [
        (Supply::dc(12.0), 2000.0, 12.0, -14.0),
        (Supply::dc(12.0), -2000.0, -12.0, 14.0),
        (Supply::chopped(12.0, Chopper::averaged(0.1)), 2000.0, 12.0, -14.0),
        (Supply::chopped(12.0, one_switch), -500.0, 0.0, 5.0),
        (Supply::dc(12.0), -500.0, -8.0, 1.0),
    ];
    for (supply, speed, voltage, current) in cases {
        let (supply, load) = (Supply { current_limit: Some(1.0), ..supply }, Load::held(speed));
        let point = settled(&small(), &supply, &load);
        let scenario = Scenario::new(supply, load, 0.01);
        let run = scenario.run::<rankwise_core::Error>(&small(), |_| Ok(())).unwrap();
        for found in [[point.voltage, point.current], [run.last.voltage, run.last.current]] {
            assert!((found[0] - voltage).hypot(found[1] - current) < 1e-9, "{found:?}");
        }
        for warnings in [run.warnings, small().summary(&supply, Some(&load)).unwrap().warnings] {
            assert_eq!(warnings.concat().contains("too little voltage"), current != 1.0);
        }
    }
}
