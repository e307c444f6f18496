//! Keys reach the right fields, and each slip is named.

mod designs;
mod quantities;

use std::f64::consts::PI;

use rankwise_machines::{
    Chopper, Compounding, Excitation, Field, MagnetField, Origin, Sheet, Waveform, Wire,
};

const DATASHEET: &str =
    "voltage = 24 V; resistance = 4 ohm; torque_constant = 36 mNm/A; no_load_current = 30 mA";
const SHUNT: &str =
    "connection = shunt; voltage = 220 V; resistance = 0.6 ohm; field.resistance = 200 ohm";
const DRAWING: &str = "voltage = 12 V; magnet.grade = Y30; magnet.thickness = 5 mm; geometry.length = 30 mm; \
    geometry.armature_diameter = 24 mm; geometry.gap = 0.5 mm; geometry.pole_arc = 75 %; winding.coils = 7; \
    winding.turns_per_coil = 30; winding.wire = 24 AWG";
const CIRCUIT: &str = "magnet.grade = N42; magnet.thickness = 5 mm; circuit.gap = 1 mm";

/// A sheet with a line for each `key = value`. A change replaces its key's line, or with no value removes it.
fn sheet(base: &str, changes: &str) -> Sheet {
    let mut lines: Vec<(&str, &str)> = Vec::new();
    for (key, value) in
        base.split(';').chain(changes.split(';')).filter_map(|line| line.split_once('='))
    {
        match lines.iter_mut().find(|line| line.0 == key.trim()) {
            Some(line) => line.1 = value.trim(),
            None => lines.push((key.trim(), value.trim())),
        }
    }
    let mut sheet = Sheet::default();
    for (line, (key, value)) in (1..).zip(lines).filter(|(_, line)| !line.1.is_empty()) {
        sheet.insert(key, Some(value), line);
    }
    sheet
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-4, "{found} is not {expected}");
}

#[test]
fn a_step_starts_from_what_the_last_one_left() {
    let changes = "supply.duty = 80 %; supply.pwm_frequency = 20 kHz; supply.chopper = Diode; gearbox.ratio = 45:2; \
        load.held_speed = 0 rpm; step.1.time = 10 ms; step.1.supply.duty = 0.5; step.1.load.torque = 2 Nm; \
        step.2.time = 20 ms; step.2.supply.voltage = -12 V; step.3.time = 1 s; step.3.load.held_speed = free";
    let study = sheet(DATASHEET, changes).motor().unwrap();
    let [first, second, third] = study.changes[..] else { panic!("three steps") };
    let chopper = Chopper { duty: 0.5, frequency: Some(20e3), regenerative: false };
    assert_eq!(
        second.supply.map(|it| (it.voltage, it.waveform)),
        Some((-12.0, Waveform::Chopped(chopper)))
    );
    assert_eq!(
        (first.load.unwrap().held_speed, second.load, third.supply),
        (Some(0.0), None, None)
    );
    assert_eq!(
        third.load.map(|it| (it.torque, it.held_speed, it.gearbox.ratio)),
        Some((2.0, None, 22.5))
    );
}

#[test]
fn a_supply_of_another_voltage_leaves_the_datasheet_alone() {
    let ends =
        "voltage = 12 V; no_load_speed = 6000 rpm; stall_torque = 0.5 Nm; stall_current = 30 A";
    let study = sheet(ends, "supply.voltage = 6 V").motor().unwrap();
    assert_eq!((study.machine.resistance, study.supply.voltage), (0.4, 6.0));
}

#[test]
fn both_windings_of_a_compound_machine_are_read() {
    let changes = "connection = differential; field.mutual_inductance = 1.5 H; field.inductance = 20 H; \
        series_field.resistance = 250 mΩ; series_field.mutual_inductance = 4 mH";
    let expected = Excitation::Compound {
        shunt: Field { resistance: 200.0, inductance: 20.0, mutual_inductance: 1.5 },
        series: Field { resistance: 0.25, inductance: 0.0, mutual_inductance: 0.004 },
        compounding: Compounding::Differential,
    };
    assert_eq!(sheet(SHUNT, changes).motor().unwrap().machine.excitation, expected);
}

#[test]
fn the_open_circuit_test_is_met() {
    let test = "saturation.speed = 1500 rpm; saturation.field_current.1 = 0.5 A; saturation.voltage.1 = 130 V; \
        saturation.field_current.2 = 1.1 A; saturation.voltage.2 = 220 V";
    let study = sheet(SHUNT, test).motor().unwrap();
    assert_near(
        study.machine.characteristic(&study.supply).unwrap().no_load.unwrap().speed,
        50.0 * PI,
    );
}

#[test]
fn a_drawing_takes_diameters_gauges_and_shares() {
    for wire in ["24 AWG", "awg24", "0.51056 mm", "0.20473 mm²"] {
        let study = sheet(DRAWING, &format!("winding.wire = {wire}")).motor().unwrap();
        let Origin::Drawing(drawn) = study.origin else { panic!("a drawing") };
        let Some(Wire::Diameter(diameter)) = drawn.drawing.winding.wire else {
            panic!("a diameter")
        };
        assert_near(diameter, 0.51056e-3);
        assert_near(drawn.drawing.magnets.air_gap.armature_radius, 0.012);
        assert_near(drawn.drawing.magnets.air_gap.pole_arc, 0.75 * PI);
    }
}

#[test]
fn a_drawn_motor_is_judged_at_its_highest_voltage_and_warms_from_its_own_temperature() {
    let changes = "step.1.time = 1 s; step.1.supply.voltage = -18 V; magnet.temperature = 104 °F; \
        thermal.winding_to_housing = 3 K/W; thermal.housing_to_ambient = 9 K/W";
    let study = sheet(DRAWING, changes).motor().unwrap();
    let (Origin::Drawing(drawn), Some(thermal)) = (study.origin, study.machine.thermal) else {
        panic!("a drawing")
    };
    assert_eq!(drawn.drawing.voltage, 18.0);
    assert_near(thermal.reference_temperature, 40.0);
    assert!(thermal.magnet_coefficient < -0.001);
}

#[test]
fn no_key_of_a_summary_hides_another() {
    let all = "inertia = 70 gcm^2; load.torque = 5 mNm; gearbox.ratio = 2; thermal.winding_to_housing = 3 K/W; \
        thermal.housing_to_ambient = 9 K/W; commutation.current = 2 A; commutation.speed = 3000 rpm; \
        commutation.coil_inductance = 20 uH; commutation.commutator_radius = 4 mm; \
        commutation.contact_resistance = 0.1 ohm; geometry.armature_diameter = 24 mm; geometry.gap = 0.5 mm; \
        geometry.pole_arc = 75 %; winding.coils = 7; winding.turns_per_coil = 30";
    let wound = format!(
        "{SHUNT}; resistance =; field.turns = 900; geometry.length = 3 cm; winding.wire = 1 mm"
    );
    for base in [DATASHEET, DRAWING, &wound] {
        let study = sheet(base, all).motor().unwrap();
        let run =
            study.scenario(0.01).run::<rankwise_core::Error>(&study.machine, |_| Ok(())).unwrap();
        let summary = study.summary(Some(&run)).unwrap();
        let keys =
            summary.figures.iter().map(|it| &it.key).chain(summary.details.iter().map(|it| &it.0));
        let mut seen = std::collections::BTreeSet::new();
        assert_eq!(
            keys.chain(summary.tables.iter().map(|it| &it.key)).find(|key| !seen.insert(*key)),
            None
        );
        assert!(seen.iter().any(|key| *key == "reactance_voltage"));
    }
}

#[test]
fn a_material_of_ones_own_meets_the_load_line() {
    let changes = "magnet.grade =; magnet.remanence = 12 kG; magnet.intrinsic_coercivity = 20 kOe; \
        magnet.recoil_permeability = 1";
    let MagnetField::Circuit(field) = sheet(CIRCUIT, changes).magnet().unwrap().field else {
        panic!("a circuit")
    };
    assert_near(field.gap_flux_density, 1.2 * 5.0 / 6.0);
}

#[test]
fn each_slip_in_a_motor_is_named_with_its_line() {
    let on_datasheet = [
        "resistance = 4",
        "resistance = 4 mH",
        "resistance = -4 ohm",
        "resistance =",
        "torque_constant =",
        "voltage =",
        "voltage = 0 V",
        "resistance =; resistence = 4 ohm",
        "Inertia = 1 gcm^2",
        "colour = red",
        "terminal_resistance = 4 ohm",
        "rotor_inertia = 1 gcm^2",
        "nominal_voltage = 24 V",
        "thermal.winding_to_housing = 3 K/W; thermal.housing_to_ambient = 9 K/W; thermal.magnet_coefficient = 0.2 %/K",
        "duty = 0.5",
        "load.voltage = 3 V",
        "load.resistance = 3 ohm",
        "lod.torque = 1 Nm",
        "load = 1 Nm",
        "inertia.1 = 1 gcm^2",
        "inertia = -1 gcm^2",
        "inertia = 1e300 gcm^2",
        "no_load_current = 6 A",
        "max_efficiency = 87",
        "resistance = 4,2 ohm; inductance = 1.250 mH",
        "field.resistance = 1 ohm",
        "geometry.gap = 1 mm",
        "interpoles.gap = 1 mm",
        "supply.field_duty = 0.5",
        "supply.frequency = 50 Hz",
        "supply.pwm_frequency = 20 kHz",
        "supply.duty = 80",
        "supply.duty = -0.5; supply.chopper = diode",
        "gearbox.ratio = 1:30",
        "gearbox.ratio = 30:0",
        "load.held_speed = 0 rpm; load.torque = 1 Nm",
        "step.1.time = 1 s",
        "step.1.time = 1 s; step.1.torque = 1 Nm",
        "step.1.load.torque = 1 Nm",
        "step.1.time = 1 s; step.1.load.friction = -1 Nm",
        "step.1.time = 2 s; step.1.load.torque = 1 Nm; step.2.time = 1 s; step.2.load.torque = 0 Nm",
        "thermal.winding_to_housing = 3 K/W",
        "thermal.winding_to_housing = 3 K/W; thermal.housing_to_ambient = 9 K/W; thermal.winding_time_constant = 9 s",
        "\u{1b}[2J = 1",
    ];
    let on_shunt = [
        "connection = shnt",
        "",
        "field.mutual_inductance = 1 H; no_load_current = 1 A",
        "connection = series; field.mutual_inductance = -1 H",
        "saturation.speed = 1 krpm; saturation.field_current = 1 A",
        "saturation.speed = 1 krpm; saturation.field_current.1 = 0 A; saturation.voltage.1 = 5 V",
    ];
    let on_drawing = [
        "magnet.grade = N24X",
        "magnet.thickness = -5 mm",
        "geometry.gap = 0 mm",
        "geometry.length = -1 mm",
        "geometry.poles = 3",
        "geometry.pole_arc = 200 deg",
        "geometry.armature_radius = 12 mm",
        "geometry.slots = 7; geometry.slot_opening = 20 mm",
        "winding.coils = 7.5",
        "winding.wire = -1 mm",
        "winding.wire = 000 AWG",
        "winding.wire = 10 AWG",
        "winding.wire =; winding.slot_area = 2 cm²; winding.fill_factor = 0.1",
        "magnet.coercivity_coefficient = -0.3 %/K",
        "magnet.grade =; magnet.remanence = 0.4 T; magnet.intrinsic_coercivity = 200 kA/m; \
            thermal.winding_to_housing = 3 K/W; thermal.housing_to_ambient = 9 K/W",
        "resistance = 1 ohm",
    ];
    let cases = [(DATASHEET, &on_datasheet[..]), (SHUNT, &on_shunt), (DRAWING, &on_drawing)];
    let errors = cases.into_iter().flat_map(|(base, slips)| {
        slips.iter().map(move |slip| format!("{}\n", sheet(base, slip).motor().expect_err(slip)))
    });
    insta::assert_snapshot!(String::from_iter(errors));
}

#[test]
fn each_slip_in_a_magnet_is_named_with_its_line() {
    let slips = [
        "magnet.grade =",
        "circuit.gap =",
        "circuit.gap = -1 mm",
        "magnet.area = -1 mm²",
        "circuit.leakage_factor = 0.9",
        "magnet.placement = inside",
        "geometry.gap = 1 mm",
        "magnet.hot_temperature = 80",
        "magnet.remanence_coefficient = 0.12 %/K",
        "magnet.grade =; magnet.remanence = 1.3 T; magnet.intrinsic_coercivity = 955 kA/m; magnet.hot_temperature = 150 °C",
        "voltage = 12 V",
    ];
    let errors = slips.map(|slip| format!("{}\n", sheet(CIRCUIT, slip).magnet().expect_err(slip)));
    insta::assert_snapshot!(errors.concat());
}

#[test]
fn a_files_other_values_tell_thousands_from_decimals() {
    let speed = |changes: &str| {
        let study = sheet(DATASHEET, changes).motor().ok()?;
        Some((study.load?.held_speed? * 30.0 / PI).round())
    };
    assert_eq!(speed("resistance = 4.2 ohm; load.held_speed = 10,600 rpm"), Some(10_600.0));
    assert_eq!(speed("load.held_speed = -5,310 rpm; inertia = 0.238 gcm^2"), Some(-5310.0));
    for others in [
        "",
        "gearbox.ratio = 1.5",
        "resistance = 4,2 ohm",
        "resistance = 4,2 ohm; inductance = 0.2 mH",
    ] {
        assert_eq!(speed(&format!("load.held_speed = 5,310 rpm; {others}")), None, "{others}");
    }
    let study = sheet(DATASHEET, "resistance = 4.2 ohm; inertia = 1.340 gcm^2").motor().unwrap();
    assert_near(study.machine.inertia.unwrap(), 1.34e-7);
}

#[test]
fn a_key_cannot_be_given_twice() {
    let mut sheet = sheet(DATASHEET, "");
    sheet.insert("voltage", Some("6 V"), 9);
    assert_eq!(sheet.motor().unwrap_err().to_string(), "line 9: voltage is given twice");
}
