//! Surface magnets against closed forms and the finite-difference solution.

use std::f64::consts::{PI, TAU};
use std::iter::repeat;

use rand::RngExt;
use rankwise_machines::{MagnetMaterial, Magnetization, Placement, Slots, SurfaceMagnets};

use super::field_solver::Grid;
use super::{MU_0, outline, refusals, ring};
use crate::machine::close;

/// Compares the flux through the middle of a pole, or through a tooth there, and through a coil.
fn compare_with_differences(magnets: &SurfaceMagnets, tolerance: f64) {
    let (field, air_gap) = (magnets.solve().unwrap(), magnets.air_gap);
    let spans =
        air_gap.slots.map_or([0.01, 1.0].map(|share| share * air_gap.pole_pitch()), |slots| {
            [1, slots.count / (2 * air_gap.pole_pairs)]
                .map(|count| f64::from(count) * slots.pitch())
        });
    for span in spans {
        let grid = Grid::new(magnets, 0.5 * span);
        let potential = grid.solve(repeat(magnets.magnet.material.remanence), 0.0);
        let error = 2.0 * field.flux_up_to(0.5 * span)
            / grid.flux(&potential, -0.5 * span, 0.5 * span)
            - 1.0;
        assert!(error.abs() < tolerance, "{error} over {span} rad of {magnets:?}");
    }
}

#[test]
fn the_series_is_exact_where_magnets_are_as_permeable_as_air() {
    for pole_pairs in [1, 3] {
        for placement in [Placement::Outside, Placement::Inside] {
            for magnetization in [Magnetization::Radial, Magnetization::Parallel] {
                let mut magnets = SurfaceMagnets {
                    placement,
                    magnetization,
                    ..ring("N35AH", pole_pairs, [15.0, 1.5, 5.0], 0.7)
                };
                magnets.magnet.material.recoil_permeability = 1.0;
                compare_with_differences(&magnets, 0.001);
            }
        }
    }
}

#[test]
fn the_field_is_within_three_percent_wherever_there_is_no_warning() {
    let mut random = rankwise_core::stream(6, 0);
    let mut compared = 0;
    while compared < 60 {
        let pole_pairs = [1, 1, 2, 3, 4, 8][random.random_range(0..6)];
        let lengths = [20.0, 0.1 * 40f64.powf(random.random()), 0.5 * 20f64.powf(random.random())];
        let mut magnets = ring("N35AH", pole_pairs, lengths, random.random_range(0.3..1.0));
        magnets.magnet.material = MagnetMaterial {
            recoil_permeability: random.random_range(1.0..1.3),
            ..MagnetMaterial::new(1.0, 1.5e6)
        };
        if random.random() {
            magnets.placement = Placement::Inside;
        }
        if random.random() {
            magnets.magnetization = Magnetization::Parallel;
        }
        if compared % 3 > 0 {
            let count = if pole_pairs == 1 {
                random.random_range(3..14)
            } else {
                2 * pole_pairs * random.random_range(1..7)
            };
            let opening = random.random_range(0.05..0.6) * 0.02 * TAU / f64::from(count);
            magnets.air_gap.slots = Some(Slots { count, opening });
        }
        if magnets.solve().unwrap().doubts().is_empty() {
            compare_with_differences(&magnets, 0.03);
            compared += 1;
        }
    }
}

#[test]
fn a_whole_ring_may_have_any_permeability() {
    let mut magnets = ring("N35AH", 2, [10.0, 1.0, 5.0], 1.0);
    magnets.magnet.material =
        MagnetMaterial { recoil_permeability: 2.0, ..MagnetMaterial::new(1.0, 6e5) };
    assert!(magnets.solve().unwrap().doubts().is_empty());
    compare_with_differences(&magnets, 0.003);
}

#[test]
fn a_wide_pole_has_the_field_of_purely_radial_flux() {
    let field = ring("N42", 1, [50.0, 1.0, 4.0], 0.9).solve().unwrap();
    let reluctance = (55f64 / 51.0).ln() + 1.05 * (51f64 / 50.0).ln();
    close(field.gap_flux_density(), 1.3 * 4.0 / (50.0 * reluctance), 1e-7);
}

#[test]
fn a_large_ring_has_the_fundamental_of_a_flat_gap() {
    let mut magnets = ring("N42", 200, [2000.0, 1.0, 3.0], 0.8);
    magnets.magnet.material.recoil_permeability = 1.0;
    let (field, k) = (magnets.solve().unwrap(), 0.1f64);
    let flat = 4.0 / PI * 1.3 * (0.4 * PI).sin() * (3.0 * k).sinh() / (4.0 * k).sinh();
    close(field.fundamental(), flat, 0.002);
    close(field.gap_flux_density(), field.thin_gap_flux_density(), 0.002);
    close(field.surface_current(), 1.3 / MU_0, 1e-9);
}

#[test]
fn the_summary_warns_outside_the_range_of_validity() {
    let mut magnets = ring("Alnico 5", 4, [10.0, 0.2, 4.0], 0.7);
    magnets.air_gap.slots = Some(Slots { count: 12, opening: 3e-3 });
    insta::assert_snapshot!(outline(&magnets.solve().unwrap().summary()));
}

#[test]
fn bad_cross_sections_are_refused() {
    let changes: &[fn(&mut SurfaceMagnets)] = &[
        |magnets| magnets.air_gap.pole_pairs = 0,
        |magnets| magnets.air_gap.armature_radius = -0.01,
        |magnets| magnets.air_gap.pole_arc = 120f64.to_radians(),
        |magnets| magnets.air_gap.reluctance_factor = 0.0,
        |magnets| magnets.air_gap.slots = Some(Slots { count: 0, opening: 1e-3 }),
        |magnets| magnets.air_gap.slots = Some(Slots { count: 12, opening: 6e-3 }),
        |magnets| (magnets.placement, magnets.magnet.thickness) = (Placement::Inside, 0.009),
    ];
    insta::assert_snapshot!(refusals(
        &ring("N42", 2, [10.0, 1.0, 3.0], 0.8),
        SurfaceMagnets::solve,
        changes
    ));
}
