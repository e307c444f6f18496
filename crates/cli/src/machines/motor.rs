//! `rankwise motor`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;
use rankwise_core::Parts;
use rankwise_io::{RowWriter, Rows};
use rankwise_machines::{MotorStudy, OperatingPoint, Quantity, Sample, Transient};

use super::{in_file, name, read_sheet};
use crate::outputs::{Clock, Outputs, Presentation, writes};
use crate::progress::Spinner;

/// How many samples are held before they are written.
const BATCH: usize = 1 << 14;

#[derive(Args)]
#[command(mut_arg(
    "out",
    writes("the curves from stall to no load or, with --simulate, the transient")
))]
#[command(after_help = "Example of a file:
  voltage = \"24 V\"
  resistance = \"4.2 ohm\"
  torque_constant = \"36 mNm/A\"
  no_load_current = \"30 mA\"
  inertia = \"14 gcm^2\"

docs/machines.md lists every key.")]
pub struct Motor {
    /// The motor's datasheet, constants or drawing, and perhaps its supply and load; - is standard input
    #[arg(value_name = "FILE.toml")]
    input: PathBuf,

    /// Start from rest and run for this long, with the file's steps; a unit may follow, as in 50ms
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    simulate: Option<f64>,

    /// The time between samples, which has no bearing on their accuracy [default: 0.1 ms or a twentieth of the
    /// supply's period, kept to between a thousand and a million samples]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true, requires = "simulate")]
    interval: Option<f64>,

    /// Every command takes it, but nothing here is random
    #[arg(long = "seed", value_name = "N", hide = true)]
    _seed: Option<u64>,

    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,

    #[command(flatten)]
    presentation: Presentation,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let time = text.parse().ok().or_else(|| Quantity::TIME.parse(text).ok());
    time.filter(|time: &f64| time.is_finite() && *time > 0.0)
        .ok_or("it must be a positive time, such as 0.5 or 50ms")
}

impl Motor {
    pub fn run(self) -> anyhow::Result<()> {
        let outputs =
            Outputs { presentation: &self.presentation, rows: self.out.as_deref(), model: None };
        outputs.check([self.input.as_path()])?;
        let mut clock = Clock::start();
        let sheet = read_sheet(&self.input)?;
        clock.lap("read");

        let study = sheet.motor().map_err(|error| in_file(&self.input, &error))?;
        let file = || name(&self.input);
        let curve = study.machine.characteristic(&study.supply).with_context(file)?.curve;
        let run = self.simulate.map(|duration| self.simulate(&study, duration)).transpose()?;
        let summary = study.summary(run.as_ref()).with_context(file)?;
        clock.lap("fit");

        let columns = OperatingPoint::COLUMNS.map(String::from);
        let fill = |row: usize, out: &mut [f64]| out.copy_from_slice(&curve[row].row());
        let curves = Rows { count: curve.len(), columns: &columns, fill: &fill, names: &[] };
        outputs.write(summary, || Parts::new("motor"), run.is_none().then_some(curves), clock)
    }

    fn simulate(&self, study: &MotorStudy, duration: f64) -> anyhow::Result<Transient> {
        let _spinner = Spinner::new("simulating");
        let mut scenario = study.scenario(duration);
        scenario.interval = self.interval.unwrap_or(scenario.interval);
        let mut recorder =
            self.out.as_deref().map(|path| Recorder::new(path, study.machine.thermal.is_some()));
        let record =
            |sample: &Sample| recorder.as_mut().map_or(Ok(()), |recorder| recorder.push(sample));
        let run = scenario.run(&study.machine, record).map_err(|error| match error
            .is::<rankwise_io::Error>(
        ) {
            true => error,
            false => error.context(name(&self.input)),
        })?;
        recorder.map_or(Ok(()), Recorder::finish)?;
        Ok(run)
    }
}

/// Writes samples as they come, a batch at a time.
struct Recorder {
    /// Absent once a reader such as `head` has seen enough.
    writer: Option<RowWriter>,
    columns: Vec<String>,
    batch: Vec<Sample>,
}

impl Recorder {
    fn new(path: &Path, has_temperatures: bool) -> Self {
        let columns =
            Sample::COLUMNS.iter().filter(|name| has_temperatures || !name.contains("temperature"));
        Self {
            writer: Some(RowWriter::atomic(path)),
            columns: columns.map(|&name| name.into()).collect(),
            batch: Vec::new(),
        }
    }

    fn push(&mut self, sample: &Sample) -> anyhow::Result<()> {
        self.batch.push(*sample);
        if self.batch.len() == BATCH { self.flush() } else { Ok(()) }
    }

    fn finish(mut self) -> anyhow::Result<()> {
        self.flush()?;
        Ok(self.writer.map_or(Ok(()), RowWriter::finish)?)
    }

    fn flush(&mut self) -> anyhow::Result<()> {
        let fill =
            |row: usize, out: &mut [f64]| out.copy_from_slice(&self.batch[row].row()[..out.len()]);
        let rows =
            Rows { count: self.batch.len(), columns: &self.columns, fill: &fill, names: &[] };
        if let Some(writer) = &mut self.writer
            && !writer.write(&rows)?
        {
            self.writer = None;
        }
        self.batch.clear();
        Ok(())
    }
}
