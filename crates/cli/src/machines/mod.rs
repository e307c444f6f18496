//! The commands for motors and magnets.

mod magnet;
mod motor;
mod recording;
mod signals;

use std::path::Path;

use anyhow::anyhow;
use clap::Subcommand;
use rankwise_io::read_settings;
use rankwise_machines::{Sheet, SheetError};

use crate::input::{Input, Layout};

#[derive(Subcommand)]
pub enum Command {
    /// Find a DC motor's curves, transients and heating from its datasheet or its drawing
    Motor(motor::Motor),
    /// Fit a DC motor's constants to a record of its voltage, current and speed
    MotorFit(Box<recording::Recording>),
    /// Find a permanent magnet's gap field and its margin against demagnetisation
    Magnet(magnet::Magnet),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Motor(command) => command.run(),
            Self::MotorFit(command) => command.run(),
            Self::Magnet(command) => command.run(),
        }
    }
}

fn read_sheet(path: &Path) -> anyhow::Result<Sheet> {
    let mut sheet = Sheet::default();
    for setting in read_settings(path)? {
        sheet.insert(&setting.key, setting.value.as_deref(), setting.line);
    }
    Ok(sheet)
}

fn name(path: &Path) -> String {
    Input { path, layout: &Layout::default() }.name()
}

fn in_file(path: &Path, error: &SheetError) -> anyhow::Error {
    anyhow!("{}{} {error}", name(path), if error.line.is_some() { ',' } else { ':' })
}
