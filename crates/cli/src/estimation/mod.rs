//! The commands that estimate the coefficients of a linear model.

mod design;
mod formula;
mod predictions;
mod regress;
mod rls;
mod table;
mod tracker;

use clap::Subcommand;
use rankwise_core::Parts;

use crate::factor::Saved;

#[derive(Subcommand)]
pub enum Command {
    /// Fit a linear or polynomial model to a table by least squares
    Regress(regress::Regress),
    /// Follow a model's coefficients row by row, by recursive least squares
    Rls(rls::Recursive),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Regress(command) => command.run(),
            Self::Rls(command) => command.run(),
        }
    }
}

/// `None` if the parts are of another family's model.
pub fn load(parts: &Parts) -> anyhow::Result<Option<Box<dyn Saved>>> {
    Ok(Some(match parts.kind() {
        regress::KIND => Box::new(regress::Regression::from_parts(parts)?),
        tracker::KIND => Box::new(tracker::Tracker::from_parts(parts)?),
        _ => return Ok(None),
    }))
}
