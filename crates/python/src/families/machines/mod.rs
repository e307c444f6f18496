//! `motor`, `magnet`, and the fits of a motor to a recording.

mod recording;
mod sheet;

use rankwise_core::{Error, Result, prefer_huge_pages};
use rankwise_machines::{OperatingPoint, Quantity, Sample, Sheet};

use crate::output::record;
use crate::registry::Family;
use crate::{Argument, Call, Output};

pub const FAMILY: Family = Family {
    name: "machines",
    operations: &[
        ("settings", sheet::settings),
        ("motor", motor),
        ("simulate", simulate),
        ("magnet", |call| Ok(sheet::read(call, Sheet::magnet)?.summary().into())),
        ("fit_motor", recording::fit_motor),
        ("fit_locked_rotor", recording::fit_locked_rotor),
    ],
    kinds: &[],
};

/// A transient of this many samples takes 1.6 GB.
const MOST_SAMPLES: f64 = 2e7;
const SAMPLES_BETWEEN_REPORTS: usize = 256;

fn motor(call: Call<'_>) -> Result<Output> {
    let study = sheet::read(call, Sheet::motor)?;
    let curve = study.machine.characteristic(&study.supply)?.curve;
    let column = |at: usize| Vec::from_iter(curve.iter().map(|point| point.row()[at]));
    let curves = table(&OperatingPoint::COLUMNS, (0..OperatingPoint::COLUMNS.len()).map(column));
    Ok(record! { "curves": curves, "summary": study.summary(None)? })
}

fn simulate(call: Call<'_>) -> Result<Output> {
    let study = sheet::read(call, Sheet::motor)?;
    let absent = || Error::parameter("duration", "None", "a time");
    let mut scenario =
        study.scenario(quantity(call, "duration", Quantity::TIME)?.ok_or_else(absent)?);
    scenario.interval = quantity(call, "interval", Quantity::TIME)?.unwrap_or(scenario.interval);
    let count = scenario.duration / scenario.interval;
    if count > MOST_SAMPLES && count.is_finite() {
        let requirement = format!("long enough for at most {MOST_SAMPLES} samples");
        return Err(Error::parameter("interval", scenario.interval, requirement));
    }
    let is_known = |name: &&str| study.machine.thermal.is_some() || !name.contains("temperature");
    let names = Vec::from_iter(Sample::COLUMNS.into_iter().filter(is_known));
    let room = |_| {
        let column = Vec::<f64>::with_capacity(count.clamp(0.0, MOST_SAMPLES) as usize + 2);
        prefer_huge_pages(column.as_ptr(), column.capacity());
        column
    };
    let mut columns = Vec::from_iter(names.iter().map(room));
    let run = scenario.run(&study.machine, |sample: &Sample| -> Result<()> {
        columns.iter_mut().zip(sample.row()).for_each(|(column, value)| column.push(value));
        match columns[0].len() {
            done if done.is_multiple_of(SAMPLES_BETWEEN_REPORTS) => {
                call.observer.step("simulating", done, count as usize)
            }
            _ => Ok(()),
        }
    })?;
    Ok(record! { "samples": table(&names, columns), "summary": study.summary(Some(&run))? })
}

fn table(names: &[&str], columns: impl IntoIterator<Item = Vec<f64>>) -> Output {
    let named = names.iter().zip(columns).map(|(name, column)| (name.to_string(), column.into()));
    Output::Record(named.collect())
}

/// A number in SI units, or a text with its unit.
fn quantity(call: Call<'_>, name: &'static str, kind: Quantity) -> Result<Option<f64>> {
    match call.get::<&Argument<'_>>(name)? {
        given @ Argument::Text(text) => {
            let explain = |fault| Error::Data(format!("{name} = {given} {fault}"));
            kind.parse(text).map(Some).map_err(explain)
        }
        _ => call.get(name),
    }
}
