//! The summaries of fitted motors.

use rankwise_core::Summary;
use rankwise_core::summary::{Axis, Chart, Column, Mark, Plot, Table, Trace, Value};

use super::record::{difference, rms};
use super::{Estimate, FittedHeating, FittedMotor, Prediction, Record, VoltageTiming};

/// A constant's key, its label, its unit and what was found.
type Row = (&'static str, &'static str, &'static str, Option<Estimate>);

impl FittedMotor {
    /// The constants, and how well they simulate the record and speeds that were fitted.
    pub fn summary(&self, record: Record<'_>, speed: &[f64], with_plots: bool) -> Summary {
        let mut summary =
            Summary { title: "Motor fitted to a record".into(), ..Summary::default() };
        summary.figure("samples", "Samples", record.time.len());
        let signals = [
            ("current", "Current", "A", record.current, &self.simulated_current),
            ("speed", "Speed", "rad/s", speed, &self.simulated_speed),
        ];
        for (key, label, unit, measured, simulated) in signals {
            let error = rms(&difference(measured, simulated));
            summary.figure(&format!("{key}_error"), &format!("{label} error, rms ({unit})"), error);
            if with_plots {
                summary.plots.push(comparison(
                    key,
                    &format!("{label} ({unit})"),
                    record.time,
                    measured,
                    simulated,
                ));
            }
        }
        let timing = match self.voltage_timing {
            VoltageTiming::Held => "held".into(),
            VoltageTiming::Early(lead) => format!("early by {lead:.2} of an interval"),
            VoltageTiming::Ramped => "ramped".into(),
        };
        summary.figure("voltage_timing", "Voltage between samples", timing);
        let constants = [
            ("resistance", "Resistance", "ohm", self.resistance),
            ("inductance", "Inductance", "H", self.inductance),
            ("torque_constant", "Torque constant", "N m/A", self.constant),
            ("inertia", "Inertia", "kg m²", self.inertia),
            ("friction_torque", "Constant friction", "N m", self.coulomb_friction),
            ("viscous_friction", "Viscous friction", "N m s/rad", self.viscous_friction),
            ("brush_drop", "Brush drop", "V", self.brush_drop),
        ];
        add_constants(&mut summary, &constants);
        summary
    }
}

impl FittedHeating {
    /// The constants, and their `prediction` of a record.
    pub fn summary(
        &self,
        record: Record<'_>,
        prediction: &Prediction,
        with_plots: bool,
    ) -> Summary {
        let Prediction { rows, current, winding_temperature, .. } = prediction;
        let mut summary = Summary {
            title: "Winding fitted to a locked-rotor record".into(),
            ..Summary::default()
        };
        let hottest = winding_temperature.iter().copied().reduce(f64::max);
        summary.figure("samples", "Samples used", rows.len());
        summary.figure("rms_error", "Current error, rms", Value::Share(prediction.rms_error));
        summary.figure("worst_error", "Current error, worst", Value::Share(prediction.worst_error));
        summary.figure("peak_winding_temperature", "Hottest winding (°C)", hottest);
        let constants = [
            ("resistance", "Resistance at 25 °C", "ohm", self.resistance),
            ("winding_to_housing", "Winding to housing", "K/W", self.winding_to_housing),
            ("winding_heat_capacity", "Winding's heat capacity", "J/K", self.winding_heat_capacity),
            ("housing_to_ambient", "Housing to air", "K/W", self.housing_to_ambient),
            ("housing_heat_capacity", "Housing's heat capacity", "J/K", self.housing_heat_capacity),
        ];
        add_constants(&mut summary, &constants);
        if with_plots {
            let (time, measured) = (&record.time[rows.clone()], &record.current[rows.clone()]);
            let warming = vec![trace("", time, winding_temperature)];
            summary.plots.push(comparison("current", "Current (A)", time, measured, current));
            summary.plots.push(chart(
                "Simulated winding temperature".into(),
                "Temperature (°C)",
                warming,
            ));
        }
        summary
    }
}

fn add_constants(summary: &mut Summary, constants: &[Row]) {
    let column = |key, label, meaning, cell: fn(&Row) -> Value| {
        (Column::new(key, label, meaning), constants.iter().map(cell).collect())
    };
    let value = |row: &Row| Value::from(row.3.map(|estimate| estimate.value));
    let error = |row: &Row| Value::from(row.3.map(|estimate| estimate.standard_error));
    let columns = vec![
        column("name", "Constant", "", |row| row.1.into()),
        column("value", "Value", "Empty if the record does not determine it.", value),
        column(
            "standard_error",
            "Standard error",
            "It counts noise, but not a sensor's gain or offset.",
            error,
        ),
        column("unit", "Unit", "", |row| row.2.into()),
    ];
    summary.tables.push(Table::from_columns("constants", "Constants", columns));
    constants.iter().for_each(|row| summary.detail(row.0, value(row)));
    let errors = constants.iter().map(|row| (row.0.into(), error(row)));
    summary.detail("standard_errors", Value::Record(errors.collect()));
}

fn comparison(name: &str, label: &str, time: &[f64], measured: &[f64], simulated: &[f64]) -> Plot {
    let traces = [("Measured", measured), ("Simulated", simulated)];
    let traces = traces.map(|(name, values)| trace(name, time, values));
    chart(format!("Measured and simulated {name}"), label, traces.into())
}

fn trace(name: &str, time: &[f64], values: &[f64]) -> Trace {
    let points = time.iter().zip(values).map(|(&time, &value)| [time, value]).collect();
    Trace { name: name.into(), mark: Mark::Line, points, labels: Vec::new() }
}

fn chart(title: String, label: &str, traces: Vec<Trace>) -> Plot {
    Plot::Chart(Chart {
        title,
        x: Axis::linear("Time (s)"),
        y: Axis::linear(label),
        traces,
        ..Chart::default()
    })
}
