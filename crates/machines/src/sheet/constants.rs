//! The keys that give a machine's constants.

use super::drawing::{magnet_motor, wound_machine};
use super::error::Outcome;
use super::motor::Origin;
use super::quantity::Quantity;
use super::table::Table;
use crate::{
    Compounding, Datasheet, Excitation, Field, Friction, Machine, Saturation, Supply, Thermal,
};

/// Where the field comes from, as a sheet names it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Connection {
    Magnet,
    Separate,
    Shunt,
    Series,
    Compound(Compounding),
}

impl Connection {
    pub fn of(top: &Table) -> Outcome<Self> {
        let choices = [
            ("magnet", Self::Magnet),
            ("separate", Self::Separate),
            ("shunt", Self::Shunt),
            ("series", Self::Series),
            ("compound", Self::Compound(Compounding::Cumulative)),
            ("differential", Self::Compound(Compounding::Differential)),
        ];
        let connection = top.choice("connection", &choices)?.unwrap_or(Self::Magnet);
        if connection == Self::Magnet {
            let reason = "without a wound field's connection, such as connection = \"shunt\"";
            ["field", "series_field", "saturation"]
                .iter()
                .try_for_each(|key| top.forbid(key, reason))?;
        }
        Ok(connection)
    }
}

/// The machine, and what it was made from.
pub(super) fn machine(
    top: &Table,
    connection: Connection,
    supply: &Supply,
) -> Outcome<(Machine, Origin)> {
    let (machine, origin) = match connection {
        Connection::Magnet
            if top.has("magnet") || top.has("winding") && !top.has("commutation") =>
        {
            let drawn = magnet_motor(top, supply)?;
            (with_losses(top, drawn.machine.clone())?, Origin::Drawing(drawn.into()))
        }
        Connection::Magnet => {
            let datasheet = datasheet(top)?;
            (top.checked(datasheet.machine())?, Origin::Datasheet(datasheet.into()))
        }
        _ => wound(top, connection)?,
    };
    let has_magnets = connection == Connection::Magnet;
    let thermal = top.has("thermal").then(|| thermal(&top.table("thermal")?, has_magnets, &origin));
    let machine = Machine { thermal: thermal.transpose()?, ..machine };
    top.checked(machine.validate()).map(|()| (machine, origin))
}

fn datasheet(top: &Table) -> Outcome<Datasheet> {
    Ok(Datasheet {
        voltage: top.required("voltage", Quantity::VOLTAGE)?,
        resistance: top.optional("resistance", Quantity::RESISTANCE)?,
        inductance: top.optional("inductance", Quantity::INDUCTANCE)?,
        torque_constant: top.optional("torque_constant", Quantity::TORQUE_CONSTANT)?,
        back_emf_constant: top.optional("back_emf_constant", Quantity::VOLTAGE_CONSTANT)?,
        speed_constant: top.optional("speed_constant", Quantity::SPEED_CONSTANT)?,
        inertia: top.optional("inertia", Quantity::INERTIA)?,
        no_load_current: top.optional("no_load_current", Quantity::CURRENT)?,
        friction_torque: top.optional("friction_torque", Quantity::TORQUE)?,
        viscous_friction: top.optional("viscous_friction", Quantity::DAMPING)?,
        brush_drop: top.or("brush_drop", Quantity::VOLTAGE, 0.0)?,
        no_load_speed: top.optional("no_load_speed", Quantity::SPEED)?,
        stall_torque: top.optional("stall_torque", Quantity::TORQUE)?,
        stall_current: top.optional("stall_current", Quantity::CURRENT)?,
        max_efficiency: top.optional("max_efficiency", Quantity::NUMBER)?,
        max_output: top.optional("max_output", Quantity::POWER)?,
        speed_torque_gradient: top.optional("speed_torque_gradient", Quantity::GRADIENT)?,
        mechanical_time_constant: top.optional("mechanical_time_constant", Quantity::TIME)?,
        electrical_time_constant: top.optional("electrical_time_constant", Quantity::TIME)?,
    })
}

/// A machine with the losses and stores of energy that the top level gives.
fn with_losses(top: &Table, machine: Machine) -> Outcome<Machine> {
    top.forbid(
        "no_load_current",
        "on a wound or drawn machine, whose loss is its friction_torque",
    )?;
    Ok(Machine {
        inductance: top.optional("inductance", Quantity::INDUCTANCE)?.or(machine.inductance),
        brush_drop: top.or("brush_drop", Quantity::VOLTAGE, 0.0)?,
        inertia: top.optional("inertia", Quantity::INERTIA)?,
        friction: Friction {
            coulomb: top.or("friction_torque", Quantity::TORQUE, 0.0)?,
            viscous: top.or("viscous_friction", Quantity::DAMPING, 0.0)?,
            per_ampere: 0.0,
        },
        ..machine
    })
}

fn wound(top: &Table, connection: Connection) -> Outcome<(Machine, Origin)> {
    let table = top.table("field")?;
    let saturation =
        top.has("saturation").then(|| saturation(&top.table("saturation")?)).transpose()?;
    let connect = |main| {
        Ok(match connection {
            Connection::Compound(compounding) => {
                let series = field(&top.table("series_field")?, None)?;
                Excitation::Compound { shunt: main, series, compounding }
            }
            Connection::Series => Excitation::Series(main),
            Connection::Shunt => Excitation::Shunt(main),
            _ => Excitation::Separate(main),
        })
    };
    let (machine, origin) = if table.has("turns") {
        let drawn = wound_machine(top)?;
        let inductance = table.or("inductance", Quantity::INDUCTANCE, drawn.field.inductance)?;
        let excitation = connect(Field { inductance, ..drawn.field })?;
        (drawn.machine(|_| excitation), Origin::WoundDrawing(drawn.into()))
    } else {
        let resistance = top.required("resistance", Quantity::RESISTANCE)?;
        (Machine::new(resistance, connect(field(&table, saturation.as_ref())?)?), Origin::Constants)
    };
    Ok((with_losses(top, Machine { saturation, ..machine })?, origin))
}

/// A field winding. With a saturation curve, its G is the curve's first slope.
fn field(table: &Table, saturation: Option<&Saturation>) -> Outcome<Field> {
    let first =
        saturation.and_then(|curve| curve.points.iter().find(|(current, _)| *current > 0.0));
    Ok(Field {
        resistance: table.required("resistance", Quantity::RESISTANCE)?,
        inductance: table.or("inductance", Quantity::INDUCTANCE, 0.0)?,
        mutual_inductance: match first {
            Some((current, constant)) => {
                table.forbid("mutual_inductance", "beside [saturation], which gives it")?;
                constant / current
            }
            None => table.required("mutual_inductance", Quantity::INDUCTANCE)?,
        },
    })
}

/// The open-circuit test: voltages at one speed and several field currents.
fn saturation(table: &Table) -> Outcome<Saturation> {
    let speed = table.positive("speed", Quantity::SPEED)?.ok_or_else(|| table.missing("speed"))?;
    let currents = table.list("field_current", Quantity::CURRENT)?;
    let voltages = table.list("voltage", Quantity::VOLTAGE)?;
    if voltages.len() != currents.len() {
        return Err(table.fault(
            "voltage",
            &format!("must have {} values, as field_current has", currents.len()),
        ));
    }
    let skipped = usize::from([currents[0], voltages[0]] == [0.0; 2]);
    for (key, values) in
        [("field_current", &currents[skipped..]), ("voltage", &voltages[skipped..])]
    {
        if !(values.first().is_some_and(|&first| first > 0.0) && values.is_sorted_by(|a, b| a < b))
        {
            return Err(
                table.fault(key, "must rise from zero; leave out the voltage due to remanence")
            );
        }
    }
    Ok(Saturation {
        points: currents.into_iter().zip(voltages.iter().map(|voltage| voltage / speed)).collect(),
    })
}

fn thermal(table: &Table, has_magnets: bool, origin: &Origin) -> Outcome<Thermal> {
    let resistance = |key| table.required(key, Quantity::THERMAL_RESISTANCE);
    let mut usual =
        Thermal::new(resistance("winding_to_housing")?, resistance("housing_to_ambient")?);
    let drawn_at = match origin {
        Origin::Drawing(drawn) => {
            let magnet = &drawn.drawing.magnets.magnet;
            usual.magnet_coefficient = magnet.material.remanence_coefficient;
            Some(magnet.temperature)
        }
        Origin::WoundDrawing(_) => Some(20.0),
        Origin::Datasheet(_) | Origin::Constants => None,
    };
    if drawn_at.is_some() {
        table.forbid("reference_temperature", "on constants that come from a drawing")?;
    }
    if !has_magnets {
        table.forbid("magnet_coefficient", "on a wound field")?;
    }
    let time_constants = ["winding_time_constant", "housing_time_constant"];
    if table.has(time_constants[0]) != table.has(time_constants[1]) {
        let absent = time_constants[usize::from(table.has(time_constants[0]))];
        return Err(table.missing_or(absent, "neither time constant"));
    }
    let temperature = |key, usual| table.or(key, Quantity::TEMPERATURE, usual);
    let change = |key, usual| table.or(key, Quantity::TEMPERATURE_COEFFICIENT, usual);
    let magnet_coefficient = change("magnet_coefficient", usual.magnet_coefficient)?;
    if magnet_coefficient > 0.0 && table.has("magnet_coefficient") {
        return Err(
            table.fault("magnet_coefficient", "has the wrong sign: magnets weaken as they warm")
        );
    }
    Ok(Thermal {
        winding_time_constant: table.optional(time_constants[0], Quantity::TIME)?,
        housing_time_constant: table.optional(time_constants[1], Quantity::TIME)?,
        ambient_temperature: temperature("ambient_temperature", usual.ambient_temperature)?,
        reference_temperature: temperature(
            "reference_temperature",
            drawn_at.unwrap_or(usual.reference_temperature),
        )?,
        max_winding_temperature: temperature(
            "max_winding_temperature",
            usual.max_winding_temperature,
        )?,
        resistance_coefficient: change("resistance_coefficient", usual.resistance_coefficient)?,
        magnet_coefficient,
        ..usual
    })
}
