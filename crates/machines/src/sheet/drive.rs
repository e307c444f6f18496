//! The tables that say what feeds a machine and what it drives.

use super::constants::Connection;
use super::error::Outcome;
use super::quantity::Quantity;
use super::table::Table;
use crate::{Change, Chopper, Gearbox, Load, Supply, Waveform};

pub(super) fn first_supply(top: &Table, connection: Connection) -> Outcome<Supply> {
    let table = top.table("supply")?;
    let source = if table.has("voltage") { &table } else { top };
    supply(&table, Supply::dc(source.required("voltage", Quantity::VOLTAGE)?), connection)
}

pub(super) fn first_load(top: &Table) -> Outcome<Load> {
    let table = top.table("load")?;
    let load = load(&table, Load { gearbox: gearbox(top)?, ..Load::default() })?;
    if load.held_speed.is_some() && !top.has("step") {
        let terms = ["torque", "friction", "viscous", "fan", "inertia"];
        terms.iter().try_for_each(|key| table.forbid(key, "beside held_speed"))?;
    }
    Ok(load)
}

/// The steps, each of which starts from what those before it leave.
pub(super) fn changes(
    top: &Table,
    connection: Connection,
    first_supply: Supply,
    first_load: Load,
) -> Outcome<Vec<Change>> {
    let (mut now, mut fed, mut driven) = (0.0, first_supply, first_load);
    let change = |step: Table| {
        let time = step.required("time", Quantity::TIME)?;
        if time < now {
            return Err(
                step.fault("time", "must not be negative, or before that of the step above it")
            );
        }
        if !step.has("supply") && !step.has("load") {
            return Err(step.fault(
                "time",
                "changes nothing; add a key such as supply.voltage or load.torque",
            ));
        }
        (now, fed, driven) = (
            time,
            supply(&step.table("supply")?, fed, connection)?,
            load(&step.table("load")?, driven)?,
        );
        Ok(Change {
            time,
            supply: step.has("supply").then_some(fed),
            load: step.has("load").then_some(driven),
        })
    };
    top.tables("step")?.into_iter().map(change).collect()
}

/// The supply and any load at the start, and after each change.
pub(super) fn stages(
    supply: Supply,
    load: Option<Load>,
    changes: &[Change],
) -> Vec<(Supply, Option<Load>)> {
    let later = changes.iter().scan((supply, load), |stage, change| {
        *stage = (change.supply.unwrap_or(stage.0), change.load.or(stage.1));
        Some(*stage)
    });
    [(supply, load)].into_iter().chain(later).collect()
}

/// The highest voltage with the highest current limit, which a motor's magnets must survive.
pub(super) fn harshest(first: Supply, changes: &[Change]) -> Supply {
    changes.iter().filter_map(|change| change.supply).fold(first, |worst, next| Supply {
        voltage: worst.voltage.abs().max(next.voltage.abs()),
        current_limit: worst.current_limit.zip(next.current_limit).map(|(a, b)| a.max(b)),
        ..worst
    })
}

/// The supply `before`, with the changes that a table makes.
fn supply(table: &Table, before: Supply, connection: Connection) -> Outcome<Supply> {
    if connection != Connection::Separate {
        for key in ["field_voltage", "field_duty"] {
            table.forbid(key, "unless connection = \"separate\"")?;
        }
    }
    if connection != Connection::Series && table.has("frequency") {
        let fault = "makes the supply alternate, which needs connection = \"series\"; a chopper's is pwm_frequency";
        return Err(table.fault("frequency", fault));
    }
    let supply = Supply {
        voltage: table.or("voltage", Quantity::VOLTAGE, before.voltage)?,
        waveform: waveform(table, before.waveform)?,
        current_limit: table.optional("current_limit", Quantity::CURRENT)?.or(before.current_limit),
        field_voltage: table.optional("field_voltage", Quantity::VOLTAGE)?.or(before.field_voltage),
        field_duty: table.or("field_duty", Quantity::NUMBER, before.field_duty)?,
    };
    table.checked(supply.validate()).map(|()| supply)
}

fn waveform(table: &Table, before: Waveform) -> Outcome<Waveform> {
    const CHOPPING: [&str; 3] = ["duty", "pwm_frequency", "chopper"];
    if let Some(frequency) = table.optional("frequency", Quantity::FREQUENCY)? {
        if CHOPPING.iter().any(|key| table.has(key)) {
            return Err(
                table.fault("frequency", "is that of an AC supply; a chopper's is pwm_frequency")
            );
        }
        return Ok(Waveform::Alternating { frequency });
    }
    let chopper = match before {
        Waveform::Chopped(chopper) => chopper,
        _ if !CHOPPING.iter().any(|key| table.has(key)) => return Ok(before),
        _ => Chopper::averaged(table.required("duty", Quantity::NUMBER)?),
    };
    let kinds = [("bridge", true), ("diode", false)];
    Ok(Waveform::Chopped(Chopper {
        duty: table.or("duty", Quantity::NUMBER, chopper.duty)?,
        frequency: table.optional("pwm_frequency", Quantity::FREQUENCY)?.or(chopper.frequency),
        regenerative: table.choice("chopper", &kinds)?.unwrap_or(chopper.regenerative),
    }))
}

/// The load `before`, with the changes that a table makes.
fn load(table: &Table, before: Load) -> Outcome<Load> {
    let held = |text: &str| match text.eq_ignore_ascii_case("free") {
        true => Ok(None),
        false => table.value_of(text, Quantity::SPEED).map(Some),
    };
    let load = Load {
        torque: table.or("torque", Quantity::TORQUE, before.torque)?,
        friction: table.or("friction", Quantity::TORQUE, before.friction)?,
        viscous: table.or("viscous", Quantity::DAMPING, before.viscous)?,
        fan: table.or("fan", Quantity::DRAG, before.fan)?,
        inertia: table.or("inertia", Quantity::INERTIA, before.inertia)?,
        held_speed: table.parsed("held_speed", held)?.unwrap_or(before.held_speed),
        gearbox: before.gearbox,
    };
    table.checked(load.validate()).map(|()| load)
}

/// The gears, whose ratio may be written as `30:1`.
fn gearbox(top: &Table) -> Outcome<Gearbox> {
    let table = top.table("gearbox")?;
    if !top.has("gearbox") {
        return Ok(Gearbox::default());
    }
    let ratio = table.parsed("ratio", |text| {
        let (fast, slow) = text.split_once(':').unwrap_or((text, "1"));
        let [fast, slow] = [fast, slow].map(|side| table.value_of(side, Quantity::NUMBER));
        match (fast?, slow?) {
            // Sellers write a reduction either way round.
            (fast, slow) if fast < slow && text.contains(':') => Err(format!(
                "is ambiguous: write \"{slow}:{fast}\" for gears that slow the load, or a plain number below 1"
            )),
            (fast, slow) => Ok(fast / slow),
        }
    })?;
    Ok(Gearbox {
        ratio: ratio.ok_or_else(|| table.missing("ratio"))?,
        efficiency: table.or("efficiency", Quantity::NUMBER, Gearbox::default().efficiency)?,
    })
}
