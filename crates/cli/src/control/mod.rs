//! The command that reduces a linear system.

mod reduce;
mod saved;

use clap::Subcommand;

pub use saved::load;

#[derive(Subcommand)]
pub enum Command {
    /// Approximate a linear system by one with few states
    Reduce(reduce::Reduce),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        let Self::Reduce(command) = self;
        command.run()
    }
}
