//! Fitting matrices and tensors with the command line, and scoring any tool's result. The inputs are
//! those of benches/peers/inputs.py, by name.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::corpora::Data;
use crate::programs::{Run, measure, output, script};
use crate::scratch;

/// The least relative errors that TensorLy and pyttb have reached on the real tensors: the amino
/// acids at rank 3, and the kinetic data at ranks 3 and 4.
pub const BEST_CP_ERRORS: [f64; 3] = [0.025_049, 0.034_728, 0.028_607];

/// A figure of benches/peers/score.py. Lower is better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Triplets,
    Components,
    Error,
    Divergence,
    Angle,
    Rmse,
    Planted,
    Cp,
    Tucker,
    Symmetric,
    Loadings,
}

impl Measure {
    /// Its name in the scripts.
    pub fn key(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Triplets | Self::Components => "residual",
            Self::Error | Self::Cp | Self::Tucker | Self::Symmetric => "relative error",
            Self::Divergence => "divergence",
            Self::Angle => "mean angle",
            Self::Loadings => "largest angle",
            Self::Rmse => "RMSE",
            Self::Planted => "error to planted",
        }
    }

    pub fn show(self, score: f64) -> String {
        match self {
            Self::Triplets | Self::Components | Self::Planted => format!("{score:.1e}"),
            Self::Error | Self::Cp | Self::Tucker | Self::Symmetric => format!("{score:.6}"),
            Self::Divergence | Self::Rmse => format!("{score:.4}"),
            Self::Angle | Self::Loadings => format!("{score:.2}°"),
        }
    }
}

#[derive(Deserialize)]
pub struct Scores {
    pub scores: Vec<f64>,
    /// The largest relative difference between the results' singular values or variances.
    pub disagreement: Option<f64>,
}

pub struct Inputs {
    pub folder: PathBuf,
    pub python: PathBuf,
    program: PathBuf,
}

impl Inputs {
    /// Writes the inputs of these names into a scratch folder.
    pub fn prepare<'a>(
        folder: &str,
        data: &Data,
        program: &Path,
        python: &Path,
        inputs: impl IntoIterator<Item = &'a str>,
    ) -> anyhow::Result<Self> {
        let folder = scratch(folder)?;
        std::fs::create_dir_all(&folder)?;
        let names = std::collections::BTreeSet::from_iter(inputs);
        let files = names.into_iter().map(|name| folder.join(name));
        output(script(python, "inputs.py", 1).arg(data.folder()).args(files))?;
        Ok(Self { folder, python: python.into(), program: program.into() })
    }

    /// Runs `rankwise` among the inputs, with arguments separated by spaces.
    pub fn run(&self, arguments: &str) -> anyhow::Result<Run> {
        measure(Command::new(&self.program).current_dir(&self.folder).args(arguments.split(' ')))
    }

    /// Runs a command such as `svd -k 3`, and returns with it the file that `measure` is taken of.
    pub fn fit(
        &self,
        command: &str,
        input: &str,
        measure: Measure,
    ) -> anyhow::Result<(Run, &'static str)> {
        let fit = |options| self.run(&format!("{command} {input} --json {options}"));
        Ok(match measure {
            Measure::Planted => (fit("--out ours.npy")?, "ours.npy"),
            Measure::Rmse => {
                let run = fit("--format triplets --save ours.npz")?;
                let held_out = input.replace(".csv", ".truth.csv");
                self.run(&format!("apply ours.npz {held_out} --out ours.npy"))?;
                (run, "ours.npy")
            }
            _ => (fit("--save ours.npz")?, "ours.npz"),
        })
    }

    pub fn score(&self, measure: Measure, input: &str, results: &[&str]) -> anyhow::Result<Scores> {
        let mut command = script(&self.python, "score.py", 1);
        command.current_dir(&self.folder).args([&measure.key(), input]).args(results);
        Ok(serde_json::from_str(&output(&mut command)?)?)
    }
}
