//! A model of either kind: how it is shown, written and applied.

use anyhow::Context;
use rankwise_core::{Parts, Persist, Result, Summary};
use rankwise_io::Rows;
use rankwise_linalg::Mat;
use rankwise_tensor::{CpModel, Description, TuckerModel};

use super::data::Data;
use crate::input::Input;
use crate::outputs::{Clock, Outputs, copy_row, numbered};
use crate::progress::Spinner;

pub enum Decomposition {
    Cp(CpModel),
    Tucker(TuckerModel),
}

/// Evaluates an expression for whichever model it is; their methods have the same names.
macro_rules! either {
    ($decomposition:expr, $model:ident => $value:expr) => {
        match $decomposition {
            Decomposition::Cp($model) => $value,
            Decomposition::Tucker($model) => $value,
        }
    };
}

impl Decomposition {
    pub fn from_parts(parts: &Parts) -> Result<Self> {
        match parts.kind() {
            CpModel::KIND => CpModel::from_parts(parts).map(Self::Cp),
            _ => TuckerModel::from_parts(parts).map(Self::Tucker),
        }
    }

    pub fn summary(&self, description: &Description<'_>) -> Summary {
        either!(self, model => model.summary(description))
    }

    pub(super) fn scores(&self) -> Mat<f64> {
        either!(self, model => model.scores())
    }

    /// Writes everything that was asked for. The summary's warnings follow the `notes` on the input.
    pub(super) fn write(
        &self,
        outputs: &Outputs<'_>,
        (mut summary, notes): (Summary, Vec<String>),
        scores: &Mat<f64>,
        clock: Clock,
    ) -> anyhow::Result<()> {
        summary.warnings.splice(0..0, notes);
        let columns = numbered("component", scores.ncols());
        let fill = |row, out: &mut [f64]| copy_row(scores.as_ref(), row, out);
        let rows = Rows { count: scores.nrows(), columns: &columns, fill: &fill, names: &[] };
        outputs.write(summary, || either!(self, model => model.to_parts()), Some(rows), clock)
    }

    pub fn apply(
        &self,
        input: Input<'_>,
        outputs: &Outputs<'_>,
        mut clock: Clock,
    ) -> anyhow::Result<()> {
        let (data, notes) = Data::read(input, Some(&either!(self, model => model.shape())))?;
        clock.lap("read");
        let spinner = Spinner::new("applying the model");
        let scores = either!(self, model => model.transform(data.tensor()));
        let scores = scores.with_context(|| input.name())?;
        clock.lap("fit");
        let plots = outputs.presentation.report.is_some();
        let own = self.summary(&Description { plots, ..Description::default() });
        let mut summary = outputs.applied(own, ["slices", "Slices"], scores.nrows());
        if let Self::Cp(model) = self {
            summary.warnings.extend(model.warning());
            let slices = model.undetermined_slices(data.tensor());
            summary.warnings.extend(slices.first().map(|first| {
                format!(
                    "slices with fewer observed entries than components get scores that mean nothing, and zeros if \
                     they have none: {} of them, starting with slice {}",
                    slices.len(),
                    first + 1
                )
            }));
        }
        drop(spinner);
        self.write(outputs, (summary, notes), &scores, clock)
    }
}
