//! `rankwise ica`.

use clap::{Args, ValueEnum};
use rankwise_core::{Parts, Result, Summary};
use rankwise_factor::{Describe, Description};
use rankwise_latent::ica::{self, IcaModel};
use rankwise_linalg::Matrix;

use crate::factor::{Answer, Foreign, Job, Model, Saved};
use crate::matrix::Gaps;
use crate::options::{Effort, count, given};
use crate::outputs::writes;

#[derive(Args)]
#[command(mut_arg("out", writes("each row's sources")))]
#[command(
    after_help = "Example:\n  rankwise ica recording.csv --out sources.csv --report sources.html"
)]
pub struct Ica {
    /// The number of sources [default: one for each independent column]
    #[arg(short, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    k: Option<usize>,

    /// The measure of distance from a Gaussian; exp heeds outliers least, and cube is the kurtosis
    #[arg(long, value_enum, default_value_t = Contrast::Logcosh)]
    contrast: Contrast,

    /// Give the estimate from fourth-order cumulants alone
    #[arg(long, conflicts_with = "contrast")]
    no_refine: bool,

    #[command(flatten)]
    effort: Effort,

    #[command(flatten)]
    job: Job,
}

#[derive(Clone, Copy, ValueEnum)]
enum Contrast {
    Logcosh,
    Exp,
    Cube,
}

impl Ica {
    pub fn run(self) -> anyhow::Result<()> {
        use ica::Ica;
        self.job.run(Gaps::default(), |data, observer| {
            let ica = Ica::new().refine(!self.no_refine).contrast(match self.contrast {
                Contrast::Logcosh => ica::Contrast::LogCosh,
                Contrast::Exp => ica::Contrast::Exp,
                Contrast::Cube => ica::Contrast::Cube,
            });
            let ica = given(ica, self.k, Ica::sources);
            let ica = given(ica, self.effort.max_iterations, Ica::max_iterations);
            let ica = given(ica, self.effort.tolerance, Ica::tolerance);
            ica.seed(self.job.source.seed)
                .observer(observer)
                .fit(data.matrix())
                .map(Foreign::fitted)
        })
    }
}

/// `None` if the parts are of another family's model.
pub fn load(parts: &Parts) -> anyhow::Result<Option<Box<dyn Saved>>> {
    Foreign::<IcaModel>::load(parts, IcaModel::KIND)
}

impl Describe for Foreign<IcaModel> {
    fn shape(&self) -> (usize, usize) {
        (self.0.row_count(), self.0.mean().len())
    }

    fn summary(&self, description: &Description<'_>) -> Summary {
        let Description { names, report, plots, scores, image, .. } = *description;
        let sources = scores.map(|(sources, _)| sources);
        self.0.summary(&ica::Description { names: Some(names), report, plots, sources, image })
    }
}

impl Model for Foreign<IcaModel> {
    const KEEPS_ROWS: bool = false;

    fn own_rows(&self) -> Option<Answer<'_>> {
        None
    }

    fn new_rows(&self, data: Matrix<'_>) -> Result<Answer<'_>> {
        Ok(Answer::Scores("source", self.0.transform(data)?))
    }
}
