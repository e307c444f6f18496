//! `rankwise hmm`.

mod observed;

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use rankwise_core::summary::Value;
use rankwise_core::{Names, Part, Parts, Persist, Report, Summary};
use rankwise_io::{Format, RowNames, Rows, SequenceOptions};
use rankwise_latent::hmm::{self, Covariance, Description, HmmModel};
use rankwise_linalg::stored::{read_vector, vector_part};

use self::observed::{Observed, Reading};
use crate::factor::{Picture, Request, Saved};
use crate::input::{Source, formats};
use crate::matrix::{Gaps, TableOptions};
use crate::options::{Effort, count, given};
use crate::outputs::{Clock, Destinations, Outputs, copy_row, numbered, writes};
use crate::progress::Spinner;

#[derive(Args)]
#[command(mut_arg("input", |input| input.help(
    "FASTA, a sequence a line, an integer .npy, or a table with a row of measurements for each step"
)))]
#[command(mut_arg("format", formats(Format::sequence_names())))]
#[command(mut_arg("vocab", |vocab| vocab.hide(true)))]
#[command(mut_arg("out", writes("each step's state on the likeliest path, numbered from 1")))]
pub struct Hmm {
    /// The number of states
    #[arg(short, value_name = "N", value_parser = count)]
    k: usize,

    /// What the states emit [default: symbols are discrete, and measurements Gaussian]
    #[arg(long, value_enum, value_name = "KIND")]
    emissions: Option<Emissions>,

    /// The form of Gaussian emissions' covariances [default: full]
    #[arg(long, value_name = "FORM", value_parser = PossibleValuesParser::new(
        Covariance::ALL.map(Covariance::name)
    ).try_map(|name| name.parse::<Covariance>()))]
    covariance: Option<Covariance>,

    /// Stop at the moment estimate, without Baum-Welch
    #[arg(long, conflicts_with_all = ["max_iterations", "tolerance"])]
    no_refine: bool,

    #[command(flatten)]
    effort: Effort,

    #[command(flatten)]
    source: Source,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    table: TableOptions,

    #[command(flatten)]
    destinations: Destinations,

    /// Add each state's posterior probability to --out
    #[arg(long, requires = "out", help_heading = "Output")]
    posterior: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emissions {
    Discrete,
    Gaussian,
}

impl Hmm {
    pub fn run(self) -> anyhow::Result<()> {
        let input = self.source.file();
        let (outputs, mut clock) = (self.destinations.checked(input)?, Clock::start());
        let symbolic = self.emissions.map(|kind| kind == Emissions::Discrete);
        ensure!(
            symbolic != Some(true) || self.covariance.is_none(),
            "--covariance is for Gaussian emissions"
        );
        let options = SequenceOptions {
            symbolic: symbolic.or(self.covariance.map(|_| false)),
            matrix: self.table.options(input, Gaps::default()),
            ..SequenceOptions::default()
        };
        let data = self.reading.read(input, options, None)?;
        clock.lap("read");
        let spinner = Spinner::new("fitting");
        let estimator = hmm::Hmm::new(self.k).seed(self.source.seed).refine(!self.no_refine);
        let estimator = given(estimator, self.covariance, hmm::Hmm::covariance);
        let estimator = given(estimator, self.effort.max_iterations, hmm::Hmm::max_iterations);
        let estimator = given(estimator, self.effort.tolerance, hmm::Hmm::tolerance);
        let fit =
            estimator.observer(&spinner).fit(&data.sequences).with_context(|| input.name())?;
        drop(spinner);
        clock.lap("fit");
        let stored = Stored { model: fit.model, names: data.names.clone(), reading: self.reading };
        stored.present(&data, Some(&fit.report), self.posterior, &outputs, clock)
    }
}

/// A model, with what it takes to read new data in the same way.
struct Stored {
    model: HmmModel,
    /// Of its symbols or columns.
    names: Option<Vec<String>>,
    reading: Reading,
}

impl Stored {
    fn present(
        &self,
        data: &Observed,
        report: Option<&Report>,
        posterior: bool,
        outputs: &Outputs<'_>,
        mut clock: Clock,
    ) -> anyhow::Result<()> {
        let (Self { model, names, .. }, sequences) = (self, &data.sequences);
        let plots = outputs.presentation.report.is_some();
        let path =
            (plots || outputs.rows.is_some()).then(|| model.viterbi(sequences)).transpose()?;
        let posterior = posterior.then(|| model.posterior(sequences)).transpose()?;
        let (names, path) = (names.as_deref(), path.as_ref());
        let mut summary =
            model.summary(&Description { report, plots, names, data: Some(sequences), path })?;
        summary.warnings.splice(..0, data.notes.iter().cloned());
        if report.is_none() {
            summary.detail("log_likelihoods", Value::from_iter(model.log_likelihoods(sequences)?));
            clock.lap("fit");
        }
        let mut columns = vec!["state".to_owned()];
        columns.extend(numbered("p", posterior.as_ref().map_or(0, |matrix| matrix.ncols())));
        let fill = |step: usize, row: &mut [f64]| {
            row[0] = path.map_or(0, |path| path.states[step] + 1).into();
            posterior.iter().for_each(|matrix| copy_row(matrix.as_ref(), step, &mut row[1..]));
        };
        let labels = data.labels.as_ref().map(|(header, names)| RowNames { header, names });
        let rows = Rows {
            count: sequences.step_count(),
            columns: &columns,
            fill: &fill,
            names: labels.as_slice(),
        };
        outputs.write(summary, || self.to_parts(), Some(rows), clock)
    }
}

impl Persist for Stored {
    fn to_parts(&self) -> Parts {
        let mut parts = self.model.to_parts();
        match (self.model.emissions(), self.names.clone()) {
            (Some(_), Some(symbols)) => parts.insert("symbols", symbols_part(symbols)),
            (_, columns) => Names { rows: None, columns }.add_to(&mut parts),
        }
        self.reading.add_to(&mut parts);
        parts
    }

    fn from_parts(parts: &Parts) -> rankwise_core::Result<Self> {
        let model = HmmModel::from_parts(parts)?;
        let names = match (model.emissions(), model.means()) {
            (Some(table), _) => Some(read_symbols(parts, table.ncols())?),
            (_, means) => {
                Names::from_parts(parts, (0, means.map_or(0, |means| means.ncols())))?.columns
            }
        };
        Ok(Self { model, names, reading: Reading::from_parts(parts)? })
    }
}

/// Numbers, if they spell the symbols exactly, and otherwise strings.
fn symbols_part(symbols: Vec<String>) -> Part {
    let number = |symbol: &String| {
        let number = symbol.parse::<i64>().ok()? as f64;
        (number.to_string() == *symbol).then_some(number)
    };
    let numbers: Option<Vec<f64>> = symbols.iter().map(number).collect();
    numbers.map_or(Part::Strings(symbols), |numbers| vector_part(&numbers))
}

/// The symbols of a model that the library saved are their own numbers.
fn read_symbols(parts: &Parts, count: usize) -> rankwise_core::Result<Vec<String>> {
    Ok(match parts.strings("symbols") {
        _ if !parts.contains("symbols") => (0..count).map(|symbol| symbol.to_string()).collect(),
        Ok(symbols) if symbols.len() == count => symbols.to_vec(),
        _ => read_vector(parts, "symbols", Some(count))?.iter().map(f64::to_string).collect(),
    })
}

impl Saved for Stored {
    fn summary(&self, plots: bool, picture: &Picture) -> anyhow::Result<Summary> {
        ensure!(*picture == Picture::default(), "--image is for models of matrices");
        Ok(self.model.summary(&Description {
            plots,
            names: self.names.as_deref(),
            ..Description::default()
        })?)
    }

    fn apply(&self, request: &Request<'_>, mut clock: Clock) -> anyhow::Result<()> {
        ensure!(*request.picture == Picture::default(), "--image is for models of matrices");
        let options = SequenceOptions {
            symbolic: Some(self.model.emissions().is_some()),
            matrix: request.table.options(request.input, Gaps::default()),
            ..SequenceOptions::default()
        };
        let data = self.reading.read(request.input, options, Some(self))?;
        clock.lap("read");
        self.present(&data, None, false, request.outputs, clock)
    }
}

/// `None` if the parts are of another family's model.
pub fn load(parts: &Parts) -> anyhow::Result<Option<Box<dyn Saved>>> {
    let stored = (parts.kind() == HmmModel::KIND).then(|| Stored::from_parts(parts)).transpose()?;
    Ok(stored.map(|stored| Box::new(stored) as _))
}
