//! The tables that describe a machine as it is drawn.

use std::f64::consts::PI;

use super::error::Outcome;
use super::magnet::surface_magnets;
use super::quantity::Quantity;
use super::table::Table;
use crate::{
    AirGap, Commutation, CommutationAnalysis, DrawnMotor, Interpoles, MotorDrawing, Slots, Supply,
    Winding, WindingKind, Wire, WoundDrawing, WoundMachine,
};

/// A permanent-magnet motor on a supply.
pub(super) fn magnet_motor(top: &Table, supply: &Supply) -> Outcome<DrawnMotor> {
    let (magnets, geometry) = (surface_magnets(top)?, top.table("geometry")?);
    let winding = sized_winding(&top.table("winding")?, &magnets.air_gap)?;
    let length = geometry.required("length", Quantity::LENGTH)?;
    let ideal = MotorDrawing::new(magnets, length, winding, supply.voltage);
    let drawing = MotorDrawing {
        current_limit: supply.current_limit,
        leakage_factor: geometry.or("leakage_factor", Quantity::NUMBER, ideal.leakage_factor)?,
        brush_drop: top.or("brush_drop", Quantity::VOLTAGE, ideal.brush_drop)?,
        ..ideal
    };
    top.checked(drawing.solve())
}

pub(super) fn wound_machine(top: &Table) -> Outcome<WoundMachine> {
    let (geometry, field) = (top.table("geometry")?, top.table("field")?);
    let air_gap = air_gap(&geometry)?;
    let drawing = WoundDrawing {
        air_gap,
        length: geometry.required("length", Quantity::LENGTH)?,
        winding: sized_winding(&top.table("winding")?, &air_gap)?,
        field_turns: field.count("turns")?.ok_or_else(|| field.missing("turns"))?,
        field_resistance: field.required("resistance", Quantity::RESISTANCE)?,
    };
    top.checked(drawing.solve())
}

pub(super) fn air_gap(table: &Table) -> Outcome<AirGap> {
    let poles = table.count("poles")?.unwrap_or(2);
    if poles == 0 || poles % 2 == 1 {
        return Err(table.fault("poles", "must be an even number, 2 or more"));
    }
    let pole_pairs = poles / 2;
    let arc = table.parsed("pole_arc", |text| pitch_angle(table, text, pole_pairs))?;
    let slots = match table.count("slots")? {
        Some(count) => {
            Some(Slots { count, opening: table.required("slot_opening", Quantity::LENGTH)? })
        }
        None => table.forbid("slot_opening", "without slots").map(|()| None)?,
    };
    Ok(AirGap {
        pole_pairs,
        armature_radius: radius(table, "armature")?,
        gap: table.required("gap", Quantity::LENGTH)?,
        pole_arc: arc.ok_or_else(|| table.missing("pole_arc"))?,
        slots,
        reluctance_factor: table.or("reluctance_factor", Quantity::NUMBER, 1.0)?,
    })
}

fn winding(table: &Table) -> Outcome<Winding> {
    let kinds = [("lap", WindingKind::Lap), ("wave", WindingKind::Wave)];
    let count = |key| table.count(key)?.ok_or_else(|| table.missing(key));
    Ok(Winding {
        kind: table.choice("kind", &kinds)?.unwrap_or_default(),
        coils: count("coils")?,
        turns_per_coil: count("turns_per_coil")?,
        multiplicity: table.count("multiplicity")?.unwrap_or(1),
        coil_span: None,
        wire: None,
        end_length: None,
    })
}

/// A winding with all that its resistance and voltage depend on.
fn sized_winding(table: &Table, air_gap: &AirGap) -> Outcome<Winding> {
    let coils = winding(table)?;
    let wire = match table.parsed("wire", |text| wire_diameter(table, text))? {
        Some(diameter) => Wire::Diameter(diameter),
        None if table.has("slot_area") => Wire::Fill {
            slot_area: table.required("slot_area", Quantity::AREA)?,
            fill_factor: table.required("fill_factor", Quantity::NUMBER)?,
        },
        None => return Err(table.missing_or("wire", "slot_area and fill_factor")),
    };
    Ok(Winding {
        coil_span: table
            .parsed("coil_span", |text| pitch_angle(table, text, air_gap.pole_pairs))?,
        wire: Some(wire),
        end_length: table.optional("end_length", Quantity::LENGTH)?,
        ..coils
    })
}

pub(super) fn commutation(top: &Table) -> Outcome<CommutationAnalysis> {
    let (table, poles) = (top.table("commutation")?, top.table("interpoles")?);
    let interpoles = top.has("interpoles").then(|| {
        Ok(Interpoles {
            gap: poles.required("gap", Quantity::LENGTH)?,
            length: poles.required("length", Quantity::LENGTH)?,
            turns: poles.optional("turns", Quantity::NUMBER)?,
        })
    });
    let commutation = Commutation {
        air_gap: air_gap(&top.table("geometry")?)?,
        winding: winding(&top.table("winding")?)?,
        current: table.required("current", Quantity::CURRENT)?,
        speed: table.required("speed", Quantity::SPEED)?,
        coil_inductance: table.required("coil_inductance", Quantity::INDUCTANCE)?,
        coil_resistance: table.or("coil_resistance", Quantity::RESISTANCE, 0.0)?,
        commutator_radius: radius(&table, "commutator")?,
        brush_width: table.optional("brush_width", Quantity::LENGTH)?,
        contact_resistance: table.required("contact_resistance", Quantity::RESISTANCE)?,
        gap_flux_density: table.optional("gap_flux_density", Quantity::FLUX_DENSITY)?,
        interpoles: interpoles.transpose()?,
        compensated: table
            .choice("compensated", &[("true", true), ("false", false)])?
            .unwrap_or(false),
    };
    top.checked(commutation.solve())
}

/// The radius of a part, which may be given as a diameter.
fn radius(table: &Table, part: &str) -> Outcome<f64> {
    let (radius, diameter) = (format!("{part}_radius"), format!("{part}_diameter"));
    match table.positive(&diameter, Quantity::LENGTH)? {
        Some(length) => table.forbid(&radius, &format!("beside {diameter}")).map(|()| length / 2.0),
        None => table
            .positive(&radius, Quantity::LENGTH)?
            .ok_or_else(|| table.missing_or(&radius, &diameter)),
    }
}

/// A mechanical angle, which may be given as a percentage of the pole pitch.
fn pitch_angle(table: &Table, text: &str, pole_pairs: u32) -> Result<f64, String> {
    if text.ends_with('%') {
        Ok(table.value_of(text, Quantity::NUMBER)? * PI / f64::from(pole_pairs))
    } else {
        table.value_of(text, Quantity::ANGLE)
    }
}

/// The diameter of a wire that is given by it, by its area or by its American gauge.
fn wire_diameter(table: &Table, text: &str) -> Result<f64, String> {
    let capitals = text.to_uppercase();
    if let Some(gauge) = capitals.strip_suffix("AWG").or(capitals.strip_prefix("AWG")) {
        // 00 and 000 are sizes of their own, not 0.
        let gauge = gauge.trim().parse().ok().filter(|size| (1.0..=60.0).contains(size));
        let gauge: f64 =
            gauge.ok_or("must have a gauge from 1 to 60; give the diameter of any other")?;
        return Ok(0.127e-3 * 92f64.powf((36.0 - gauge) / 39.0));
    }
    let from_area = |area: f64| (4.0 * area.abs() / PI).sqrt().copysign(area);
    table
        .value_of(text, Quantity::AREA)
        .map(from_area)
        .or_else(|_| table.value_of(text, Quantity::LENGTH))
}
