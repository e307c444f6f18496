//! Grades and their curves.

use rankwise_machines::MagnetMaterial;

use super::{MU_0, refusals};
use crate::machine::close;

#[test]
fn grades_are_found_as_people_type_them() {
    let spellings = [
        ("N42", &["n42", " N-42 ", "NdFeB N42", "NdFeB 42", "grade N42"][..]),
        ("N42SH", &["N 42 SH", "n42-sh", "42SH", "Neodymium 42 SH"]),
        ("Alnico 5", &["alnico5", "AlNiCo-5", "Alnico 5 cast"]),
        ("Y30", &["y30", "Ferrite Y30"]),
        ("C8", &["c-8", "Ceramic 8"]),
        ("SmCo 26HS", &["smco26hs", "Samarium cobalt 26 HS"]),
    ];
    for (name, typed) in spellings {
        for text in typed {
            assert_eq!(MagnetMaterial::grade(text).unwrap().name, name, "{text}");
        }
    }
    for grade in MagnetMaterial::grades() {
        assert_eq!(MagnetMaterial::grade(&grade.name).unwrap(), grade);
    }
}

#[test]
fn an_unknown_grade_is_refused_with_the_nearest() {
    let refusal = |name| MagnetMaterial::grade(name).unwrap_err().to_string();
    insta::assert_snapshot!(
        ["N43", "N42HS", "Alnco 5", "Y30B", "42", "N4.2", "cheese", "", "Sm2Co17", "SmCo5"]
            .map(refusal)
            .join("\n")
    );
}

#[test]
fn energy_products_are_those_for_which_grades_are_named() {
    let megagauss_oersted = |name| {
        let curve = MagnetMaterial::grade(name).unwrap().curve(20.0).unwrap();
        curve.best_point().energy_product() / 7957.747
    };
    for (name, nominal) in [
        ("N35", 35.0),
        ("N42SH", 42.0),
        ("N52", 52.0),
        ("SmCo 18", 18.0),
        ("SmCo 26", 26.0),
        ("C8", 3.5),
        ("Alnico 5", 5.2),
    ] {
        close(megagauss_oersted(name), nominal, 0.06);
    }
}

#[test]
fn a_straight_curve_meets_the_closed_forms() {
    let curve = MagnetMaterial::new(1.2, 2e6).curve(20.0).unwrap();
    close(curve.coercivity(), 1.2 / (MU_0 * 1.05), 1e-9);
    close(curve.best_point().energy_product(), 1.44 / (4.0 * MU_0 * 1.05), 1e-9);
    close(curve.best_point().flux_density, 0.6, 1e-9);
    close(curve.recoil_remanence(0.95 * 2e6), 0.9 * 1.2, 1e-12);
}

#[test]
fn every_curve_passes_through_its_named_points() {
    for grade in MagnetMaterial::grades() {
        for temperature in [-60.0, 20.0, grade.max_temperature.unwrap()] {
            let curve = grade.curve(temperature).unwrap();
            let intrinsic = curve.intrinsic_coercivity;
            close(curve.at(intrinsic).flux_density, -MU_0 * intrinsic, 1e-9);
            assert!(curve.at(curve.coercivity()).flux_density.abs() < 1e-9, "{}", grade.name);
            close(curve.recoil_remanence(curve.knee()), 0.98 * curve.remanence, 1e-12);
            let scanned = (0..4000)
                .map(|step| curve.at(intrinsic * f64::from(step) / 4000.0).energy_product());
            close(curve.best_point().energy_product(), scanned.fold(0.0, f64::max), 1e-4);
        }
    }
}

#[test]
fn alnico_bends_to_meet_its_energy_product() {
    let curve = MagnetMaterial::grade("Alnico 5").unwrap().curve(20.0).unwrap();
    close(curve.best_point().energy_product(), 41e3, 1e-9);
    close(curve.coercivity(), 47.7e3, 0.03);
    assert!(curve.knee() < curve.best_point().opposing_field);
}

#[test]
fn a_makers_energy_product_does_not_bend_a_straight_material() {
    let plain = MagnetMaterial::new(1.3, 955e3);
    for energy in [300e3, 342e3] {
        let stated = MagnetMaterial { energy_product: Some(energy), ..plain.clone() };
        assert_eq!(stated.curve(20.0), plain.curve(20.0));
    }
}

#[test]
fn figures_out_of_range_are_refused() {
    let changes: &[fn(&mut MagnetMaterial)] = &[
        |material| material.remanence = 13_000.0,
        |material| material.intrinsic_coercivity = -955e3,
        |material| material.recoil_permeability = 0.9,
        |material| material.recoil_permeability = 3.0,
        |material| material.squareness = f64::NAN,
        |material| material.energy_product = Some(500e3),
        |material| material.energy_product = Some(42.0),
        |material| material.remanence_coefficient = -0.12,
        |material| material.remanence_coefficient = -0.015,
    ];
    insta::assert_snapshot!(refusals(
        &MagnetMaterial::new(1.3, 955e3),
        |material| material.curve(100.0),
        changes
    ));
}
