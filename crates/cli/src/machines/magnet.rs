//! `rankwise magnet`.

use std::path::PathBuf;

use clap::Args;
use rankwise_core::Parts;

use super::{in_file, read_sheet};
use crate::outputs::{Clock, Outputs, Presentation};

#[derive(Args)]
#[command(after_help = "Example of a file:
  [magnet]
  grade = \"N42\"
  thickness = \"5 mm\"

  [circuit]
  gap = \"1.5 mm\"

docs/machines.md lists every key.")]
pub struct Magnet {
    /// The magnet, and its circuit or its machine's cross-section; - is standard input
    #[arg(value_name = "FILE.toml")]
    input: PathBuf,

    /// Every command takes it, but nothing here is random
    #[arg(long = "seed", value_name = "N", hide = true)]
    _seed: Option<u64>,

    #[command(flatten)]
    presentation: Presentation,
}

impl Magnet {
    pub fn run(self) -> anyhow::Result<()> {
        let outputs = Outputs { presentation: &self.presentation, rows: None, model: None };
        outputs.check([self.input.as_path()])?;
        let mut clock = Clock::start();
        let sheet = read_sheet(&self.input)?;
        clock.lap("read");
        let study = sheet.magnet().map_err(|error| in_file(&self.input, &error))?;
        clock.lap("fit");
        outputs.write(study.summary(), || Parts::new("magnet"), None, clock)
    }
}
