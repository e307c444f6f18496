//! The commands that estimate the coefficients of a linear model.

mod design;
mod formula;
mod predictions;
mod regress;
mod table;

use clap::Subcommand;
use rankwise_core::Parts;

use crate::factor::Saved;

#[derive(Subcommand)]
pub enum Command {
    /// Fit a linear or polynomial model to a table by least squares
    Regress(regress::Regress),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Regress(command) => command.run(),
        }
    }
}

/// `None` if the parts are of another family's model.
pub fn load(parts: &Parts) -> anyhow::Result<Option<Box<dyn Saved>>> {
    Ok(Some(match parts.kind() {
        regress::KIND => Box::new(regress::Regression::from_parts(parts)?),
        _ => return Ok(None),
    }))
}
