//! Motors against their makers' figures, and a fitted winding against measured locked-rotor runs.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::fs;
use std::path::Path;

use anyhow::Context;
use rankwise_machines::{
    Characteristic, Datasheet, LockedRotorFit, Machine, Prediction, Rating, Record, Supply, Thermal,
};

use super::{Checks, worst_error};
use crate::corpora::Data;

const RPM: f64 = TAU / 60.0;

/// The middle one of the three voltages that a motor bears for minutes.
const FITTED_VOLTAGE: u32 = 4;

/// Each figure's column, the size of its unit, and our value.
type Figure = (&'static str, f64, fn(&Characteristic) -> Option<f64>);
const FIGURES: [Figure; 4] = [
    ("no_load_speed_rpm", RPM, |curve| Some(curve.no_load?.speed)),
    ("stall_torque_mNm", 1e-3, |curve| Some(curve.stall.torque)),
    ("max_efficiency_pct", 1e-2, |curve| Some(curve.best_efficiency?.efficiency())),
    ("mech_time_constant_ms", 1e-3, |curve| curve.mechanical_time_constant),
];

pub fn run(data: &Data, checks: &mut Checks) -> anyhow::Result<()> {
    let folder = data.folder().join("machines");
    let windings = table(&folder.join("motors.csv"))?;
    figures(&windings, checks)?;
    ratings(&windings)?;
    end_points(&table(&folder.join("motors_endpoints.csv"))?, checks)?;
    locked_rotor(&table(&folder.join("locked_rotor.csv"))?)
}

/// A row's cells by their headers.
struct Row(BTreeMap<String, String>);

impl Row {
    fn get(&self, column: &str, unit: f64) -> Option<f64> {
        Some(self.0.get(column)?.parse::<f64>().ok()? * unit)
    }

    fn need(&self, column: &str, unit: f64) -> anyhow::Result<f64> {
        self.get(column, unit).with_context(|| format!("no {column} in {:?}", self.0))
    }

    /// The motor of a winding's constants, and its supply.
    fn winding(&self) -> anyhow::Result<(Machine, Supply)> {
        let sheet = Datasheet {
            voltage: self.need("voltage_V", 1.0)?,
            resistance: self.get("resistance_ohm", 1.0),
            torque_constant: self.get("torque_constant_mNm_per_A", 1e-3),
            inertia: self.get("inertia_gcm2", 1e-7),
            no_load_current: self.get("no_load_current_A", 1.0),
            ..Datasheet::default()
        };
        Ok((sheet.machine()?, Supply::dc(sheet.voltage)))
    }
}

fn table(path: &Path) -> anyhow::Result<Vec<Row>> {
    let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let mut lines = text.lines().map(|line| {
        let mut quoted = false;
        let cells = line.split(move |c| {
            quoted ^= c == '"';
            c == ',' && !quoted
        });
        Vec::from_iter(cells.map(|cell| cell.trim_matches('"').to_owned()))
    });
    let header = lines.next().context("the table is empty")?;
    Ok(lines.map(|cells| Row(header.iter().cloned().zip(cells).collect())).collect())
}

fn figures(windings: &[Row], checks: &mut Checks) -> anyhow::Result<()> {
    for (column, unit, figure) in FIGURES {
        let mut errors = Vec::new();
        for row in windings {
            let (machine, supply) = row.winding()?;
            let ours = figure(&machine.characteristic(&supply)?).context(column)?;
            errors.push(100.0 * worst_error(&[ours], &[row.need(column, unit)?]));
        }
        errors.sort_by(f64::total_cmp);
        let (count, worst) = (errors.len(), *errors.last().context("there are no windings")?);
        let median = errors[count / 2];
        let claim = format_args!(
            "motor {column}: median {median:.2} %, worst {worst:.2} % of {count} (0.6 %, 4 %)"
        );
        checks.check(median <= 0.6 && worst <= 4.0, claim);
    }
    Ok(())
}

/// The table has no limits of temperature, so this reports the error at the default one, and the
/// limit that the maker's current implies.
fn ratings(windings: &[Row]) -> anyhow::Result<()> {
    for row in windings {
        let inner = row.get("rth_winding_housing_K_per_W", 1.0);
        let outer = row.get("rth_housing_ambient_K_per_W", 1.0);
        let (Some(inner), Some(outer), Some(stated)) =
            (inner, outer, row.get("nominal_current_A", 1.0))
        else {
            continue;
        };
        let ((machine, supply), usual) = (row.winding()?, Thermal::new(inner, outer));
        let error = |max_winding_temperature| -> anyhow::Result<f64> {
            let thermal = Some(Thermal { max_winding_temperature, ..usual });
            Ok(match (Machine { thermal, ..machine.clone() }).rating(&supply)? {
                Rating::Continuous(point) => point.current / stated - 1.0,
                Rating::Unlimited => f64::INFINITY,
                Rating::Overheats => -1.0,
            })
        };
        let mut implied = usual.ambient_temperature + 1.0;
        while implied < 300.0 && error(implied)? < 0.0 {
            implied += 1.0;
        }
        let (model, limit) = (&row.0["model"], usual.max_winding_temperature);
        let error = match error(limit)? {
            f64::INFINITY => "unlimited".into(),
            error => format!("{:+.1} %", 100.0 * error),
        };
        println!(
            "     motor {model}: continuous current {error} at {limit} °C, and the maker's at {implied} °C"
        );
    }
    Ok(())
}

fn end_points(motors: &[Row], checks: &mut Checks) -> anyhow::Result<()> {
    for row in motors {
        let sheet = Datasheet {
            voltage: row.need("voltage_V", 1.0)?,
            no_load_speed: row.get("no_load_speed_rpm", RPM),
            no_load_current: row.get("no_load_current_A", 1.0),
            stall_torque: row.get("stall_torque_Nm", 1.0),
            stall_current: row.get("stall_current_A", 1.0),
            ..Datasheet::default()
        };
        let curve = sheet.machine()?.characteristic(&Supply::dc(sheet.voltage))?;
        let (idle, peak) = curve.no_load.zip(curve.peak_power).context("the motor does not run")?;
        let stated =
            [sheet.no_load_speed, sheet.no_load_current, sheet.stall_torque, sheet.stall_current];
        let ours = [idle.speed, idle.current, curve.stall.torque, curve.stall.current];
        let error = worst_error(&ours, &Vec::from_iter(stated.into_iter().flatten()));
        let power = 100.0 * (peak.output_power / row.need("max_output_W", 1.0)? - 1.0);
        let model = &row.0["model"];
        let claim = format_args!(
            "motor {model}: four end values within {error:.0e}, peak output {power:+.1} %"
        );
        checks.check(error <= 1e-6, claim);
    }
    Ok(())
}

/// Reports the root mean square error of each run's current, predicted from one run's fit.
fn locked_rotor(samples: &[Row]) -> anyhow::Result<()> {
    let mut motors = BTreeMap::<&str, BTreeMap<u32, [Vec<f64>; 3]>>::new();
    for row in samples {
        let runs = motors.entry(&row.0["motor"]).or_default();
        let run = runs.entry(row.need("set_voltage_V", 1.0)? as u32).or_default();
        for (values, column) in run.iter_mut().zip(["time_s", "voltage_V", "current_A"]) {
            values.push(row.need(column, 1.0)?);
        }
    }
    fn record([time, voltage, current]: &[Vec<f64>; 3]) -> Record<'_> {
        Record { time, voltage, current }
    }
    for (motor, runs) in motors {
        let fitted = runs.get(&FITTED_VOLTAGE).context("the run to fit is missing")?;
        let model = LockedRotorFit::new().fit(record(fitted))?.model;
        for (voltage, run) in &runs {
            let Prediction { rows, rms_error, .. } = model.predict(record(run))?;
            let (error, decay) =
                (100.0 * rms_error, 100.0 * model.predict_decay(record(run))?.rms_error);
            let seconds = run[0][rows.end - 1];
            println!(
                "     locked {motor}, fitted at {FITTED_VOLTAGE} V: {error:.1} % at {voltage} V over {seconds:.0} s; {decay:.1} % from its own cold resistance"
            );
        }
    }
    Ok(())
}
