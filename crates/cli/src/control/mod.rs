//! The command that reduces a linear system.

use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {}
    }
}

/// `None` if the parts are of another family's model.
pub fn load(
    _parts: &rankwise_core::Parts,
) -> anyhow::Result<Option<Box<dyn crate::factor::Saved>>> {
    Ok(None)
}
