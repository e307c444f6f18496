//! `rankwise motor-fit`.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use rankwise_core::{Fit, Parts, Summary};
use rankwise_io::{Rows, write_bytes};
use rankwise_machines::{LockedRotorFit, MotorFit, Quantity};

use super::signals::{SignalInput, Signals};
use crate::options::given;
use crate::outputs::{Clock, Outputs, Presentation};
use crate::progress::Spinner;

#[derive(Args)]
#[command(after_help = "Examples:
  rankwise motor-fit bench.csv --save motor.toml --report fit.html
  rankwise motor-fit log.csv --speed encoder --units time=ms,speed=rpm
  rankwise motor-fit stall.csv --locked --ambient \"21 °C\"")]
pub struct Recording {
    /// The shaft is held: fit the resistance and the thermal constants to the current's decay
    #[arg(long, conflicts_with_all = ["speed", "load_torque"])]
    locked: bool,

    /// The temperature at which a locked motor starts [default: 25 °C]
    #[arg(long, value_name = "TEMPERATURE", requires = "locked", allow_hyphen_values = true, value_parser = quantity(Quantity::TEMPERATURE))]
    ambient: Option<f64>,

    /// A known brush drop, such as "0.3 V" [default: fitted; with --locked, zero]
    #[arg(long, value_name = "VOLTAGE", value_parser = quantity(Quantity::VOLTAGE))]
    brush_drop: Option<f64>,

    /// Every command takes it, but nothing here is random
    #[arg(long = "seed", value_name = "N", hide = true)]
    _seed: Option<u64>,

    #[command(flatten)]
    input: SignalInput,

    /// Write a file for `rankwise motor`; with --locked, its thermal table
    #[arg(long, value_name = "MOTOR.toml", help_heading = "Output")]
    save: Option<PathBuf>,

    /// Write the simulation at each sample, in SI units, as .csv or .npy
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,

    #[command(flatten)]
    presentation: Presentation,
}

/// What either kind of fit has to write.
struct Outcome {
    summary: Summary,
    sheet: rankwise_core::Result<String>,
    /// The samples that were simulated, and each signal's header and values there.
    rows: Range<usize>,
    simulated: [(&'static str, Vec<f64>); 2],
}

impl Recording {
    pub fn run(self) -> anyhow::Result<()> {
        let outputs = Outputs {
            presentation: &self.presentation,
            rows: self.out.as_deref(),
            model: self.save.as_deref(),
        };
        outputs.check(self.input.file().paths())?;
        let (mut clock, spinner) = (Clock::start(), Spinner::new("reading"));
        let signals = self.input.read(self.locked)?;
        clock.lap("read");
        let outcome = if self.locked {
            self.fit_heating(&signals, &spinner)
        } else {
            self.fit_motor(&signals, &spinner)
        };
        let Outcome { mut summary, sheet, rows, simulated } =
            outcome.map_err(|error| signals.explain(error))?;
        clock.lap("fit");
        drop(spinner);

        summary.warnings.splice(0..0, signals.notes().iter().cloned());
        let saved = self.save.as_deref().map(|path| -> anyhow::Result<()> {
            let sheet = sheet.with_context(|| format!("{} was not written", path.display()))?;
            Ok(write_bytes(path, sheet.as_bytes())?)
        });
        let time = signals.record().time;
        let fill = |row: usize, out: &mut [f64]| {
            let value = |values: &[f64]| {
                if rows.contains(&row) { values[row - rows.start] } else { f64::NAN }
            };
            out.copy_from_slice(&[time[row], value(&simulated[0].1), value(&simulated[1].1)]);
        };
        let columns = ["time_s", simulated[0].0, simulated[1].0].map(String::from);
        let table = Rows { count: time.len(), columns: &columns, fill: &fill, names: &[] };
        Outputs { model: None, ..outputs }.write(
            summary,
            || Parts::new("motor"),
            Some(table),
            clock,
        )?;
        saved.unwrap_or(Ok(()))
    }

    fn fit_motor(&self, signals: &Signals, spinner: &Spinner) -> rankwise_core::Result<Outcome> {
        let (record, speed) = (signals.record(), signals.speed());
        let settings =
            given(MotorFit::new().observer(spinner), self.brush_drop, MotorFit::brush_drop);
        let Fit { model, report } =
            given(settings, signals.load_torque(), MotorFit::load_torque).fit(record, speed)?;
        let mut summary = model.summary(record, speed, self.presentation.report.is_some());
        summary.add_report(&report);
        Ok(Outcome {
            summary,
            sheet: model.to_toml(record),
            rows: 0..speed.len(),
            simulated: [
                ("current_A", model.simulated_current),
                ("speed_rad_per_s", model.simulated_speed),
            ],
        })
    }

    fn fit_heating(&self, signals: &Signals, spinner: &Spinner) -> rankwise_core::Result<Outcome> {
        let settings = given(
            LockedRotorFit::new().observer(spinner),
            self.brush_drop,
            LockedRotorFit::brush_drop,
        );
        let Fit { model, report } =
            given(settings, self.ambient, LockedRotorFit::ambient_temperature)
                .fit(signals.record())?;
        let prediction = model.predict(signals.record())?;
        let mut summary =
            model.summary(signals.record(), &prediction, self.presentation.report.is_some());
        summary.add_report(&report);
        Ok(Outcome {
            summary,
            sheet: model.to_toml(),
            rows: prediction.rows,
            simulated: [
                ("current_A", prediction.current),
                ("winding_temperature_degC", prediction.winding_temperature),
            ],
        })
    }
}

fn quantity(kind: Quantity) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| kind.parse(text).map_err(|reason| format!("it {reason}"))
}
