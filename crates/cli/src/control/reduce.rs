//! `rankwise reduce`.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use clap::{ArgGroup, Args, ValueEnum};
use rankwise_control::{self as control, Realization, Target, Time};
use rankwise_core::Persist;
use rankwise_io::{SystemFile, read_system};

use crate::input::{Input, Layout};
use crate::matrix::as_matrix;
use crate::options::nonnegative;
use crate::outputs::{Clock, Outputs, Presentation};
use crate::progress::Spinner;

#[derive(Args)]
#[command(group(ArgGroup::new("size").required(true)))]
#[command(
    after_help = "Example:\n  rankwise reduce plant.mat -k 10 --save small.npz --report small.html"
)]
pub struct Reduce {
    /// A, B, C and perhaps D and E: a folder with A.mtx and the rest, an .npz, or a MATLAB 5 file. It may be
    /// gzipped; - is standard input
    input: PathBuf,

    /// The number of states to keep
    #[arg(short, value_name = "N", allow_negative_numbers = true, group = "size")]
    k: Option<usize>,

    /// Keep the fewest states whose bound on the H∞ error is at most this, in the units of the system's gain
    #[arg(long, value_name = "ERROR", value_parser = nonnegative, allow_negative_numbers = true, group = "size")]
    tolerance: Option<f64>,

    /// How to reduce
    #[arg(long, value_enum, default_value_t = Method::Balanced)]
    method: Method,

    /// The system is discrete, with this time between samples; 0 says that it is continuous [default: a stored
    /// dt, or continuous]
    #[arg(long, value_name = "T", value_parser = nonnegative, allow_negative_numbers = true)]
    sample_time: Option<f64>,

    /// Every command takes it, but nothing here is random
    #[arg(long = "seed", value_name = "N", hide = true)]
    _seed: Option<u64>,

    /// Save the reduced system
    #[arg(long, value_name = "MODEL.npz", help_heading = "Output")]
    save: Option<PathBuf>,

    #[command(flatten)]
    presentation: Presentation,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// Balanced truncation, which is exact at infinite frequency
    Balanced,
    /// Balanced residualisation, which keeps the steady-state gain
    #[value(alias = "residualise")]
    Residualize,
    /// Optimal Hankel-norm approximation, which has half the error bound
    Hankel,
}

impl Reduce {
    pub fn run(self) -> anyhow::Result<()> {
        let outputs =
            Outputs { presentation: &self.presentation, rows: None, model: self.save.as_deref() };
        outputs.check([self.input.as_path()])?;
        let (mut clock, spinner) = (Clock::start(), Spinner::new("reading"));
        let SystemFile { a, b, c, d, e, dt, mut notes } = read_system(&self.input)?;
        clock.lap("read");

        if let Some((given, stored)) = self.sample_time.zip(dt).filter(|(x, y)| x != y) {
            notes.push(format!("--sample-time {given} replaces the stored sample time, {stored}"));
        }
        let time = |dt| if dt == 0.0 { Time::Continuous } else { Time::Discrete(dt) };
        let system = Realization {
            d: d.as_ref().map(as_matrix),
            e: e.as_ref().map(as_matrix),
            time: self.sample_time.or(dt).map(time),
            ..Realization::new(as_matrix(&a), as_matrix(&b), as_matrix(&c))
        };
        let target = self.k.map(Target::Order).or(self.tolerance.map(Target::Tolerance));
        let method = match self.method {
            Method::Balanced => control::Method::Balanced,
            Method::Residualize => control::Method::Residualize,
            Method::Hankel => control::Method::Hankel,
        };
        let result = system.reduce(target.context("give -k or --tolerance")?, method, &spinner);
        let name = || Input { path: &self.input, layout: &Layout::default() }.name();
        let approximation = result.map_err(name_the_option).with_context(name)?;
        clock.lap("fit");

        let mut summary = approximation.summary(self.presentation.report.is_some());
        summary.warnings.splice(0..0, notes);
        drop(spinner);
        outputs.write(summary, || approximation.fit.model.to_parts(), None, clock)
    }
}

fn name_the_option(error: rankwise_core::Error) -> anyhow::Error {
    if error.to_string().contains("give its sample time") {
        anyhow!("{error}, with --sample-time T or --sample-time 0")
    } else {
        error.into()
    }
}
