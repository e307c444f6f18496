//! The course of every command that fits a model to a tensor.

use anyhow::Context;
use clap::Args;
use rankwise_core::{Fit, Observer};
use rankwise_io::Format;
use rankwise_tensor::{Candidate, Description, Tensor};

use super::Decomposition;
use super::data::Data;
use crate::input::{Source, formats};
use crate::outputs::{Clock, Destinations, writes};
use crate::progress::Spinner;

#[derive(Args)]
#[command(mut_arg("format", formats(Format::tensor_names())))]
#[command(mut_arg("vocab", |vocab| vocab.hide(true)))]
#[command(mut_arg("transpose", |transpose| transpose.help(
    "The file has its observations along the last mode; reverse the order of the modes"
)))]
#[command(mut_arg("out", writes("the scores of each slice along the first mode")))]
#[command(mut_arg("input", |input| input.help(
    "A tensor with its observations along the first mode: .npy, an .npz of one array, or FROSTT .tns. It may \
     be gzipped; - is standard input"
)))]
pub struct Job {
    #[command(flatten)]
    pub source: Source,

    #[command(flatten)]
    destinations: Destinations,
}

impl Job {
    /// `fit` gives the model, and the sizes that it compared.
    pub fn run<M>(
        &self,
        kind: fn(M) -> Decomposition,
        fit: impl FnOnce(Tensor<'_>, &dyn Observer) -> anyhow::Result<(Fit<M>, Vec<Candidate>)>,
    ) -> anyhow::Result<()> {
        let input = self.source.file();
        let (outputs, mut clock) = (self.destinations.checked(input)?, Clock::start());
        let (data, notes) = Data::read(input, None)?;
        clock.lap("read");
        let spinner = Spinner::new("fitting");
        let (Fit { model, report }, candidates) =
            fit(data.tensor(), &spinner).with_context(|| input.name())?;
        clock.lap("fit");
        let model = kind(model);
        let summary = model.summary(&Description {
            report: Some(&report),
            plots: outputs.presentation.report.is_some(),
            tensor: Some(data.tensor()),
            candidates: &candidates,
        });
        drop((spinner, data));
        model.write(&outputs, (summary, notes), &model.scores(), clock)
    }
}
