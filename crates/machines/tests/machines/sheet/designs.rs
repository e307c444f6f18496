//! A drawing is judged as it is used, and one that cannot be built says so.

use std::f64::consts::PI;

use rankwise_machines::{DrawnMotor, MagnetLoad, MotorStudy, Origin};

use super::{CIRCUIT, DRAWING, SHUNT, assert_near, sheet};

const THERMAL: &str = "thermal.winding_to_housing = 3 K/W; thermal.housing_to_ambient = 9 K/W";

fn drawn(changes: &str) -> (MotorStudy, DrawnMotor) {
    let study = sheet(DRAWING, changes).motor().unwrap();
    let Origin::Drawing(drawn) = study.origin.clone() else { panic!("a drawing") };
    (study, *drawn)
}

fn warnings(base: &str, changes: &str) -> String {
    sheet(base, changes).motor().unwrap().summary(None).unwrap().warnings.concat()
}

#[test]
fn magnets_are_judged_from_the_air_to_their_settled_temperature() {
    let range = |changes: &str| {
        let (study, drawn) = drawn(&format!("{THERMAL}; {changes}"));
        let cases = drawn.field.demagnetization.exposures;
        (study, [cases[0], cases[cases.len() - 1]].map(|case| case.curve.temperature))
    };
    // At the rating, the housing has three quarters of the winding's rise.
    for load in ["", "load.held_speed = 0 rpm"] {
        let [cold, hot] = range(&format!("thermal.ambient_temperature = -55 °C; {load}")).1;
        assert!(cold == -55.0 && (hot - 80.0).abs() < 0.11, "{cold} to {hot}");
    }
    let (study, [cold, hot]) = range("thermal.ambient_temperature = 70 °C; load.torque = 10 mNm");
    let heating = study.machine.heating(&study.supply, &study.load.unwrap()).unwrap();
    assert!(cold == -20.0 && !heating.overheats);
    assert!((0.0..0.1).contains(&(hot - heating.housing_temperature)));
}

#[test]
fn magnets_are_judged_at_a_current_beyond_that_at_stall() {
    let cases = [
        ("load.held_speed = -30000 rpm", 12.0),
        (
            "load.held_speed = 30000 rpm; step.1.time = 1 s; step.1.supply.voltage = -12 V; step.1.load.held_speed = free",
            12.0,
        ),
        ("load.held_speed = -30000 rpm; supply.current_limit = 1 A", -12.0),
    ];
    for (changes, aiding) in cases {
        let (_, drawn) = drawn(changes);
        let all = &drawn.field.demagnetization;
        let case = all
            .exposures
            .iter()
            .find(|case| case.load == MagnetLoad::Operating && case.curve.temperature == 20.0);
        let current = (aiding + drawn.constant * 1000.0 * PI) / drawn.machine.resistance;
        assert_near(case.unwrap().mmf, 420.0 / 8.0 * current);
        assert!(current > drawn.safe_current() && all.is_damaged());
    }
    let (_, light) = drawn("load.torque = 5 mNm");
    assert_eq!(light.field.demagnetization.margin_under(MagnetLoad::Operating), None);
}

#[test]
fn slight_damage_is_not_said_to_keep_everything() {
    let limit = 1.01 * drawn("").1.safe_current();
    let said = warnings(DRAWING, &format!("supply.current_limit = {limit} A"));
    assert!(said.contains("loses less than 0.1 %"), "{said}");
}

#[test]
fn a_material_without_coefficients_is_judged_at_one_temperature() {
    let own = "magnet.grade =; magnet.remanence = 1.3 T; magnet.intrinsic_coercivity = 955 kA/m";
    let summary =
        |more: &str| sheet(CIRCUIT, &format!("{own}; {more}")).magnet().unwrap().summary();
    let plain = summary("");
    assert_eq!(plain.tables[0].rows.len(), 1);
    assert!(plain.warnings[0].contains("only as it is at 20 °C"));
    let unsigned =
        "magnet.remanence_coefficient = 0.12 %/K; magnet.coercivity_coefficient = 0.6 %/K";
    assert_eq!(summary(unsigned).warnings.concat().matches("check its sign").count(), 2);
}

#[test]
fn saturated_iron_and_crowded_copper_are_reported() {
    let wound = format!(
        "{DRAWING}; {SHUNT}; resistance =; magnet.grade =; magnet.thickness =; field.turns = 300"
    );
    let cases = [
        (DRAWING, "magnet.grade = N52", "teeth"),
        (&wound, "field.turns = 600", "teeth"),
        (DRAWING, "winding.wire = 19 AWG", "unlikely to fit"),
        (&wound, "winding.wire = 19 AWG", "unlikely to fit"),
    ];
    for (base, change, warning) in cases {
        assert!(
            !warnings(base, "").contains(warning) && warnings(base, change).contains(warning),
            "{change}"
        );
    }
    let focused = sheet(CIRCUIT, "magnet.area = 9 cm²; circuit.gap_area = 3 cm²").magnet().unwrap();
    assert!(focused.summary().warnings.concat().contains("saturate"));
}
