//! What a settled machine has to say, as a [`Summary`].

use std::f64::consts::TAU;

use rankwise_core::summary::{Column, Table, Value};
use rankwise_core::{Result, Summary};

use super::steady::Steady;
use super::{
    Characteristic, Chopper, Excitation, Gearbox, Load, Losses, Machine, OperatingPoint, Rating,
    Supply, Waveform, plots,
};
use crate::{Heating, Quantity};

/// A speed in revolutions a minute, from rad/s.
pub(crate) fn rpm(speed: f64) -> f64 {
    speed * 60.0 / TAU
}

impl Machine {
    /// Its figures, notable points, losses, heating, linear model and curves on this supply, and
    /// against a load if there is one. Keys are in SI units unless they end in `rpm`.
    pub fn summary(&self, supply: &Supply, load: Option<&Load>) -> Result<Summary> {
        let steady = Steady::new(self, supply)?;
        let curves = self.characteristic(supply)?;
        let mut summary = Summary { title: self.title(supply), ..Summary::default() };
        add_figures(&mut summary, &steady, &curves);
        let mut points = vec![
            ("No load", curves.no_load),
            ("Best efficiency", curves.best_efficiency),
            ("Peak output", curves.peak_power),
            ("Stall", Some(curves.stall)),
        ];
        let driven = load.copied().unwrap_or_default();
        let working = self.operating_point(supply, &driven)?.point();
        if load.is_some() {
            add_operating_point(&mut summary, working, &driven);
            points.push(("With the load", working));
        }
        let Gearbox { ratio, efficiency } = driven.gearbox;
        if driven.gearbox != Gearbox::default() {
            let torque = curves.stall.torque * ratio * efficiency;
            summary.figure("load_stall_torque", "Stall torque beyond the gearbox (N m)", torque);
        }
        let runs_away = runaway(self.excitation, &driven, working).is_some();
        summary.detail("runs_away", if runs_away { "yes" } else { "no" });
        summary.warnings.extend(cautions(&steady, &driven, working));
        if self.thermal.is_some() {
            points.push(("Continuous, hot", self.add_rating(&mut summary, supply)?));
            if load.is_some() && working.is_some() {
                match self.heating(supply, &driven) {
                    Ok(heating) => add_heating(&mut summary, &heating),
                    Err(error) => summary.warnings.push(error.to_string()),
                }
            }
        }
        let points = Vec::from_iter(points.into_iter().filter_map(|(name, it)| Some((name, it?))));
        summary.tables.extend([point_table(&points), loss_table(&points)]);
        let model = working.and_then(|point| self.linearize(supply, &driven, &point).ok());
        summary.detail("state_space", model.map(|model| model.to_value()));
        summary.plots = plots::curves(self, &steady, &curves, working.filter(|_| load.is_some()));
        Ok(summary)
    }

    pub(crate) fn title(&self, supply: &Supply) -> String {
        let kind = match (self.excitation, supply.waveform) {
            (_, Waveform::Alternating { .. }) => "Universal motor",
            (Excitation::Magnet { .. }, _) => "Permanent-magnet motor",
            (Excitation::Separate(_), _) => "Separately excited motor",
            (Excitation::Shunt(_), _) => "Shunt motor",
            (Excitation::Series(_), _) => "Series motor",
            (Excitation::Compound { .. }, _) => "Compound motor",
        };
        // Single precision drops the digits that a conversion of units leaves behind.
        let voltage = supply.voltage as f32;
        match supply.waveform {
            Waveform::Direct => format!("{kind} on {voltage} V"),
            Waveform::Alternating { frequency } => {
                format!("{kind} on {voltage} V, {} Hz", frequency as f32)
            }
            Waveform::Chopped(chopper) => {
                format!("{kind} on {voltage} V at a duty ratio of {}", chopper.duty as f32)
            }
        }
    }

    fn add_rating(&self, summary: &mut Summary, supply: &Supply) -> Result<Option<OperatingPoint>> {
        let rated = match self.rating(supply)? {
            Rating::Continuous(point) => Some(point),
            Rating::Unlimited => {
                summary.figure("continuous_rating", "Continuous rating", "any load, even a stall");
                None
            }
            Rating::Overheats => {
                summary
                    .warnings
                    .push("on this supply the winding overheats even with no load".into());
                None
            }
        };
        summary.figure("continuous_current", "Continuous current (A)", rated.map(|it| it.current));
        summary.figure("continuous_torque", "Continuous torque (N m)", rated.map(|it| it.torque));
        let stalled = self.heating(supply, &Load::held(0.0))?.time_to_overheat;
        summary.figure("stall_time_to_overheat", "Time to overheat at stall (s)", stalled);
        Ok(rated)
    }
}

fn add_heating(summary: &mut Summary, heating: &Heating) {
    if heating.overheats {
        summary.figure(
            "time_to_overheat",
            "Time to overheat with the load (s)",
            heating.time_to_overheat,
        );
        summary
            .warnings
            .push("the load is above the continuous rating: the winding overheats".into());
    } else {
        summary.detail("time_to_overheat", Value::Missing);
        summary.figure(
            "winding_temperature",
            "Settled winding temperature (°C)",
            heating.winding_temperature,
        );
        summary.figure(
            "housing_temperature",
            "Settled housing temperature (°C)",
            heating.housing_temperature,
        );
    }
}

fn add_figures(summary: &mut Summary, steady: &Steady, curves: &Characteristic) {
    let Characteristic { stall, no_load, .. } = curves;
    summary.figure("no_load_speed", "No-load speed (rad/s)", no_load.map(|it| it.speed));
    summary.figure("no_load_speed_rpm", "No-load speed (rpm)", no_load.map(|it| rpm(it.speed)));
    summary.figure("no_load_current", "No-load current (A)", no_load.map(|it| it.current));
    summary.figure("stall_torque", "Stall torque (N m)", stall.torque);
    summary.figure("stall_current", "Stall current (A)", stall.current);
    summary.figure(
        "max_output_power",
        "Peak output (W)",
        curves.peak_power.map(|it| it.output_power),
    );
    summary.figure(
        "max_efficiency",
        "Best efficiency",
        curves.best_efficiency.map(|it| Value::Share(it.efficiency())),
    );
    summary.figure(
        "speed_torque_gradient",
        "Speed lost to torque (rad/s per N m)",
        curves.speed_torque_gradient,
    );
    summary.figure(
        "mechanical_time_constant",
        "Mechanical time constant (s)",
        curves.mechanical_time_constant,
    );
    summary.figure(
        "electrical_time_constant",
        "Electrical time constant (s)",
        curves.electrical_time_constant,
    );
    if let Some(voltage) = steady.base_voltage() {
        let speed = voltage / steady.circuit.constant(0.0, steady.field_current());
        summary.figure("base_speed", "Base speed (rad/s)", speed);
    }
}

fn add_operating_point(summary: &mut Summary, point: Option<OperatingPoint>, load: &Load) {
    summary.figure("regime", "With the load", point.map_or("runs away", |it| it.regime().name()));
    let Some(point) = point else { return };
    summary.figure("operating_speed", "Operating speed (rad/s)", point.speed);
    summary.figure("operating_torque", "Operating torque (N m)", point.torque);
    summary.figure("operating_current", "Operating current (A)", point.current);
    summary.figure(
        "operating_efficiency",
        "Operating efficiency",
        Value::Share(point.efficiency()),
    );
    if let Some(factor) = point.power_factor {
        summary.figure("power_factor", "Power factor", factor);
    }
    if load.gearbox.ratio != 1.0 {
        let speed = point.speed / load.gearbox.ratio;
        summary.figure("load_speed", "Speed beyond the gearbox (rad/s)", speed);
        summary.figure("load_speed_rpm", "Speed beyond the gearbox (rpm)", rpm(speed));
    }
}

/// A warning if the machine runs away against this load, or would but for its friction.
pub(crate) fn runaway(
    excitation: Excitation,
    load: &Load,
    settled: Option<OperatingPoint>,
) -> Option<String> {
    let unloaded = [load.torque, load.friction, load.viscous, load.fan] == [0.0; 4]
        && load.held_speed.is_none();
    let series = unloaded && matches!(excitation, Excitation::Series(_));
    match settled {
        None if series => {
            Some("an unloaded series motor runs away: nothing limits its speed".into())
        }
        None => Some("the machine runs away: at no speed does its torque meet the load's".into()),
        Some(point) if series && point.speed != 0.0 => Some(format!(
            "an unloaded series motor runs away: only its own friction stops it, at {:.0} rpm",
            rpm(point.speed)
        )),
        Some(_) => None,
    }
}

/// A warning if a current of this size is beyond the limit.
pub(crate) fn overrun(limit: f64, current: f64) -> Option<String> {
    (current > limit * (1.0 + 1e-6)).then(|| {
        let [limit, current] = [limit, current].map(|it| Quantity::CURRENT.show(it));
        format!("the supply has too little voltage to hold its limit of {limit} against the machine's back voltage: the current reaches {current}")
    })
}

fn cautions(steady: &Steady, load: &Load, settled: Option<OperatingPoint>) -> Vec<String> {
    let Steady { circuit, supply, .. } = steady;
    let mut found = Vec::from_iter(runaway(circuit.excitation, load, settled));
    let Some(point) = settled else { return found };
    if point.speed == 0.0 && load.held_speed.is_none() {
        found.push(
            "the shaft does not turn: the torque at rest does not overcome friction and load"
                .into(),
        );
    }
    if point.speed * steady.at(0.0).torque < 0.0 && load.held_speed.is_none() {
        found.push("the load is above the stall torque, and turns the machine backwards".into());
    }
    found.extend(overrun(supply.limit(), point.current.abs()));
    let switches = matches!(supply.waveform, Waveform::Chopped(Chopper { frequency: Some(_), .. }));
    if switches && !steady.knows_inductance {
        found.push("without the inductance, the settled figures leave out the heat of the chopper's ripple".into());
    }
    found
}

type Named = (&'static str, OperatingPoint);

fn column(
    points: &[Named],
    key: &str,
    label: &str,
    value: impl Fn(&Named) -> Value,
) -> (Column, Vec<Value>) {
    (Column::new(key, label, ""), points.iter().map(value).collect())
}

fn point_table(points: &[Named]) -> Table {
    let columns = vec![
        column(points, "point", "Point", |it| it.0.into()),
        column(points, "speed_rpm", "Speed (rpm)", |it| rpm(it.1.speed).into()),
        column(points, "torque", "Torque (N m)", |it| it.1.torque.into()),
        column(points, "current", "Current (A)", |it| it.1.current.into()),
        column(points, "input_power", "Input (W)", |it| it.1.input_power.into()),
        column(points, "output_power", "Output (W)", |it| it.1.output_power.into()),
        column(points, "efficiency", "Efficiency", |it| Value::Share(it.1.efficiency())),
    ];
    Table::from_columns("points", "Operating points", columns)
}

fn loss_table(points: &[Named]) -> Table {
    let mut columns = vec![column(points, "point", "Point", |it| it.0.into())];
    for (index, name) in Losses::NAMES.iter().enumerate() {
        let loss = |it: &Named| it.1.losses.values()[index];
        if points.iter().any(|it| loss(it) != 0.0) {
            columns.push(column(points, &name.to_lowercase().replace(' ', "_"), name, |it| {
                loss(it).into()
            }));
        }
    }
    Table::from_columns("losses", "Losses (W)", columns)
}
