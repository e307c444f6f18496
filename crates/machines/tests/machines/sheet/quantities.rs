//! Units against conversion factors from their definitions.

use std::f64::consts::PI;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rankwise_machines::Quantity;

const RPM: f64 = PI / 30.0;
const OUNCE_INCH: f64 = 7.061_551_814e-3;

#[track_caller]
fn reads(quantity: Quantity, texts: &str, expected: f64) {
    for text in texts.split('|') {
        let value = quantity.parse(text).unwrap_or_else(|fault| panic!("{text} {fault}"));
        assert!(
            (value - expected).abs() <= 1e-9 * expected.abs(),
            "{text} is {value}, not {expected}"
        );
    }
}

#[test]
fn numbers_are_read_in_every_usual_style() {
    let texts = "1200.5 V|1200,5V|1,200.5 V|1.200,5 V|1 200,5 V|1\u{202f}200.5\u{a0}V|1'200.5 V|+1.2005e3 V\
        |1,2005 kV|12005E-1 v|1.2005 x 10^3 V|1.2005×10³ volts|1,200,500 mV| 1200.5 VDC |1200.5 V DC";
    reads(Quantity::VOLTAGE, texts, 1200.5);
    reads(Quantity::VOLTAGE, "-0,238 V|−.238 V|–238 mV|-238·10⁻³ V", -0.238);
    reads(Quantity::NUMBER, "0.87|87 %|87%|0,87", 0.87);
}

#[test]
fn electrical_units() {
    reads(
        Quantity::RESISTANCE,
        "2.18 ohm|2,18 Ω|2.18\u{2126}|2.18 Ohms|2180 mΩ|2180 mOhm|2180 milliohm|2.18 V/A",
        2.18,
    );
    reads(Quantity::RESISTANCE, "2 MΩ|2000 kohm", 2e6);
    reads(Quantity::INDUCTANCE, "238 µH|238 μH|238uH|0.238 mH|238 microhenries", 238e-6);
    reads(Quantity::CURRENT, "26.3 mA|26.3ma|0.0263 Amps|0.0263 A-turns|0.0263 AT", 0.0263);
    reads(Quantity::FREQUENCY, "20 kHz|20 KHz|20000 hz", 20e3);
    reads(Quantity::POWER, "1 hp", 745.699_871_58);
}

#[test]
fn mechanical_units() {
    reads(
        Quantity::TORQUE,
        "2 Nm|2 N·m|2 N m|2 N.m|2 N-m|2 N*m|2000 mNm|2000 mN·m|200 Ncm|2000 Nmm|200 cNm",
        2.0,
    );
    reads(
        Quantity::TORQUE,
        "1 kg-cm|1 kgf·cm|1 Kg.cm|1kgcm|1000 g-cm|1000 gf cm|1000 gm-cm|0.01 kgm|1 kpcm",
        0.098_066_5,
    );
    reads(
        Quantity::TORQUE,
        "192 oz-in|192 in-oz|192 ozf·in|12 lb-in|12 in-lbs|1 ft-lb|1 lbf ft",
        192.0 * OUNCE_INCH,
    );
    reads(
        Quantity::INERTIA,
        "10.3 gcm²|10.3 gcm^2|10.3 g-cm2|1.03e-6 kg m**2|1.03e-6 kgm²|1030 g·mm²|1.03e-6 Nms²|1.03 kgmm²|1030 gmm2|1.03 x 10-6 kgm2",
        1.03e-6,
    );
    reads(Quantity::INERTIA, "1 oz-in-s²|1 oz-in-sec^2", OUNCE_INCH);
    reads(Quantity::INERTIA, "1 oz-in²", 28.349_523_125e-3 * 0.0254 * 0.0254);
    reads(
        Quantity::SPEED,
        "60 rpm|60 RPM|60 r.p.m.|60 min⁻¹|60 min-1|60 1/min|60/min|60 r/min|60 U/min|1 rev/s|1 Hz|360 °/s|0.06 krpm",
        2.0 * PI,
    );
    reads(Quantity::DAMPING, "1 Nms|1 N m s/rad|1 Nm/(rad/s)|1 Nm/rad/s|1000 mNms", 1.0);
    reads(Quantity::DRAG, "1 mNm/krpm²", 1e-9 / (RPM * RPM));
    reads(Quantity::AREA, "100 mm²|1 cm2|100 sq mm|100 sq. mm|1 square cm|1e-4 m^2", 1e-4);
    reads(Quantity::LENGTH, "25.4 mm|1 in|1″|1000 mils|25400 µm", 0.0254);
    reads(Quantity::ANGLE, "180°|180 deg|0.5 rev", PI);
    reads(Quantity::TIME, "0.5 h|30 min|1800 s|1.8e6 ms", 1800.0);
}

#[test]
fn motor_constants() {
    reads(
        Quantity::TORQUE_CONSTANT,
        "23.4 mNm/A|23.4 mNm A⁻¹|2.34 Ncm/Amp|0.0234 Nm per A|0.0234 Vs",
        0.0234,
    );
    reads(Quantity::TORQUE_CONSTANT, "3.3 oz-in/A", 3.3 * OUNCE_INCH);
    reads(
        Quantity::VOLTAGE_CONSTANT,
        "1.2 V/krpm|1.2 V/KRPM|1.2 mV/rpm|1.2 V/1000 rpm|1.2 V/1,000 rpm|1.2 mV/min⁻¹|1.2 V/1000 min-1",
        1.2e-3 / RPM,
    );
    reads(Quantity::VOLTAGE_CONSTANT, "1 V s/rad|1 V/rad/s|1 V/(rad/s)|1000 mVs", 1.0);
    reads(
        Quantity::SPEED_CONSTANT,
        "407 rpm/V|407 min⁻¹/V|407 rpm V-1|407 RPM/Volt|407 Kv|407KV",
        407.0 * RPM,
    );
    reads(Quantity::SPEED_CONSTANT, "42 rad/s/V|42 rad/Vs", 42.0);
    reads(Quantity::GRADIENT, "37.7 rpm/mNm|37.7 min⁻¹ mNm⁻¹", 37.7e3 * RPM);
}

#[test]
fn thermal_and_magnetic_units() {
    reads(
        Quantity::TEMPERATURE,
        "100 °C|100C|100 ℃|100 ºC|100° C|100 deg C|100 degrees C|212 °F|212 degF|373.15 K",
        100.0,
    );
    reads(Quantity::THERMAL_RESISTANCE, "5 K/W|5 °C/W|9 °F/W|5 K W⁻¹|5 C/watt", 5.0);
    reads(
        Quantity::TEMPERATURE_COEFFICIENT,
        "-0.12 %/K|-0.12%/°C|-1200 ppm/K|-0.0012 1/K|-0.0012/K|-0.0012 K⁻¹",
        -0.0012,
    );
    reads(Quantity::FLUX_DENSITY, "1.3 T|1300 mT|13 kG|13 kGs|13000 gauss|1.3 Wb/m²", 1.3);
    reads(Quantity::FIELD_STRENGTH, "12 kOe|12000 Oe|12 KOe", 12e6 / (4.0 * PI));
    reads(Quantity::FIELD_STRENGTH, "955 kA/m|9.55 kA/cm|0.955 MA/m", 955e3);
    reads(Quantity::ENERGY_PRODUCT, "42 MGOe|42 MG·Oe", 42e5 / (4.0 * PI));
    reads(Quantity::ENERGY_PRODUCT, "334 kJ/m³", 334e3);
}

#[test]
fn what_could_be_misread_is_refused() {
    let cases = [
        (Quantity::SPEED, "1,200 rpm|5,310 rpm|5.310 rpm|500 1/s|500 s⁻¹|5000|100 m/s"),
        (Quantity::TORQUE, "23 mN|2 nm|2 NM|23 MNm|3 oz/in|3 kg"),
        (Quantity::AREA, "5 mm|5 x 4 mm"),
        (Quantity::INDUCTANCE, "0.2 MH|0.2 mh"),
        (Quantity::INERTIA, "10 gcm|10 gmm"),
        (
            Quantity::VOLTAGE,
            "V|nan V|inf V|1e999 V|1.2.3 V|12,34,5 V|10-20 V|12 24 V|12 V/|12 (V|12 V ± 5 %|230 VAC",
        ),
        (Quantity::ANGLE, "120"),
        (Quantity::SPEED_CONSTANT, "1.100 rpm/V|1.100 Kv"),
        (Quantity::FIELD_STRENGTH, "1.353 kA/m|12.000 Oe"),
        (Quantity::INERTIA, "1.340 gcm²"),
        (Quantity::NUMBER, "2 V"),
    ];
    let refusals = cases.into_iter().flat_map(|(quantity, texts)| {
        texts
            .split('|')
            .map(move |text| format!("{text}: {}\n", quantity.parse(text).expect_err(text)))
    });
    insta::assert_snapshot!(String::from_iter(refusals));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_a_finite_value_or_a_reason(text in "[0-9.,e−]{0,6} ?[mkNAVsgc°µ²⁻¹/()^*. 0-9-]{0,45}") {
        prop_assert!(Quantity::TORQUE.parse(&text).map_or_else(|fault| !fault.is_empty(), f64::is_finite));
    }

    #[test]
    fn a_printed_number_is_read_back(value in proptest::num::f64::NORMAL) {
        prop_assert_eq!(Quantity::VOLTAGE.parse(&format!("{value:e} V")), Ok(value));
    }
}
