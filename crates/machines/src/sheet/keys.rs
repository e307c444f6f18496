//! Every key that a sheet may have.

use super::entries::{Keys, leaf};

const MAGNET: &str = "grade remanence intrinsic_coercivity recoil_permeability energy_product squareness
    remanence_coefficient coercivity_coefficient max_temperature thickness temperature cold_temperature
    hot_temperature";
const SURFACE: &str = "placement magnetization";
const GEOMETRY: &str =
    "poles armature_radius armature_diameter gap pole_arc slots slot_opening reluctance_factor";
const FIELD: &str = "resistance inductance mutual_inductance";
const LOAD: &str = "torque friction viscous fan inertia held_speed";
const SUPPLY: &str =
    "voltage frequency duty pwm_frequency chopper current_limit field_voltage field_duty";

/// The keys of a motor's sheet, by table.
pub const MOTOR_KEYS: Keys = &[
    (
        "",
        "name voltage connection resistance inductance inertia brush_drop friction_torque
        viscous_friction torque_constant back_emf_constant speed_constant no_load_current
        no_load_speed stall_torque stall_current max_efficiency max_output speed_torque_gradient
        mechanical_time_constant electrical_time_constant",
    ),
    ("field", FIELD),
    ("field", "turns"),
    ("series_field", FIELD),
    ("saturation", "speed field_current voltage"),
    (
        "thermal",
        "winding_to_housing housing_to_ambient winding_time_constant housing_time_constant
        ambient_temperature reference_temperature max_winding_temperature resistance_coefficient
        magnet_coefficient",
    ),
    ("supply", SUPPLY),
    ("load", LOAD),
    ("gearbox", "ratio efficiency"),
    ("step", "time"),
    ("step.supply", SUPPLY),
    ("step.load", LOAD),
    ("magnet", MAGNET),
    ("magnet", SURFACE),
    ("geometry", GEOMETRY),
    ("geometry", "length leakage_factor"),
    (
        "winding",
        "kind coils turns_per_coil multiplicity coil_span wire slot_area fill_factor end_length",
    ),
    (
        "commutation",
        "current speed coil_inductance coil_resistance commutator_radius commutator_diameter
        brush_width contact_resistance gap_flux_density compensated",
    ),
    ("interpoles", "gap length turns"),
];

/// The keys of a magnet's sheet, by table.
pub const MAGNET_KEYS: Keys = &[
    ("", "name"),
    ("magnet", MAGNET),
    ("magnet", SURFACE),
    ("magnet", "area"),
    ("circuit", "gap gap_area leakage_factor reluctance_factor opposing_mmf target_flux_density"),
    ("geometry", GEOMETRY),
];

/// The keys that may have given the parameter which an error names, the likeliest first.
pub(super) fn keys_of_parameter(name: &str) -> impl Iterator<Item = String> {
    let renamed = match name {
        "pole_pairs" => "geometry.poles",
        "slots.count" => "geometry.slots",
        "slots.opening" => "geometry.slot_opening",
        "armature_radius" => "geometry.armature_diameter",
        "commutation.commutator_radius" => "commutation.commutator_diameter",
        "winding.wire_diameter" => "winding.wire",
        "magnet_area" => "magnet.area",
        _ => name,
    };
    let elsewhere =
        ["geometry", "circuit", "supply", "field"].map(|table| format!("{table}.{}", leaf(name)));
    [name.into(), renamed.into()].into_iter().chain(elsewhere)
}
