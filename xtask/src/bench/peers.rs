//! Installs the other topic modelling tools and runs them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;

use crate::corpora::Split;
use crate::programs::{Run, measure, output, python, script};
use crate::scratch;

pub struct Peers {
    pub python: PathBuf,
    mallet: PathBuf,
    threads: usize,
}

impl Peers {
    pub fn install(threads: usize) -> anyhow::Result<Self> {
        eprintln!("installing the peers");
        let mallet = scratch("mallet")?;
        if !mallet.join("bin/mallet").exists() {
            let mut command = Command::new("micromamba");
            command.args([
                "create",
                "--yes",
                "--channel",
                "conda-forge",
                "mallet=2.0.8",
                "--prefix",
            ]);
            output(command.arg(&mallet))
                .context("MALLET is installed with micromamba, which must be on the PATH")?;
        }
        Ok(Self { python: python("peers.txt")?, mallet, threads })
    }

    /// The Reuters articles that come with the Python package `lda`.
    pub fn reuters(&self) -> anyhow::Result<Split> {
        let folder =
            output(Command::new(&self.python).args(["-c", "import lda; print(lda.__path__[0])"]))?;
        Split::of("Reuters", &Path::new(folder.trim()).join("tests/reuters.ldac"))
    }

    /// Fits `k` topics and saves them to `topics`. The output is JSON with `name` and `seconds`.
    pub fn fit(&self, tool: &str, train: &Path, k: usize, topics: &Path) -> anyhow::Result<Run> {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path =
            std::iter::once(self.mallet.join("bin")).chain(std::env::split_paths(&inherited));
        // The tools that use NumPy spread their work over processes.
        let mut command = script(&self.python, "topics.py", 1);
        command.arg(tool).args([train, topics]);
        command
            .args([k.to_string(), self.threads.to_string()])
            .env("PATH", std::env::join_paths(path)?);
        measure(&mut command)
    }
}
