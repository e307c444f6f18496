//! The commands that estimate the coefficients of a linear model.

mod design;
mod formula;
mod identify;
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
    /// Identify a dynamic (ARX) model from a record of inputs and outputs
    Identify(identify::Identify),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Regress(command) => command.run(),
            Self::Rls(command) => command.run(),
            Self::Identify(command) => command.run(),
        }
    }
}

/// `None` if the parts are of another family's model.
pub fn load(parts: &Parts) -> anyhow::Result<Option<Box<dyn Saved>>> {
    Ok(Some(match parts.kind() {
        regress::KIND => Box::new(regress::Regression::from_parts(parts)?),
        tracker::KIND => Box::new(tracker::Tracker::from_parts(parts)?),
        identify::KIND => Box::new(identify::Plant::from_parts(parts)?),
        _ => return Ok(None),
    }))
}
