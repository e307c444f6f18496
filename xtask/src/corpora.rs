//! The real and planted corpora that results are measured on, and the scorer that judges every tool.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use rankwise_core::CsrView;
use rankwise_io::{Content, CorpusOptions, read_corpus};
use rankwise_testkit::{PlantedLda, TopicShape};
use serde::Deserialize;

use crate::programs::output;
use crate::{root, scratch};

pub const PLANTED_TOPICS: usize = 100;
pub const PLANTED_WORDS: usize = 100_000;

#[derive(clap::Args)]
pub struct Data {
    /// The folder of real data, with the scorer in a folder `tools` beside it [default: ../shared/data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

/// Training and test documents in the UCI format.
pub struct Split {
    pub name: &'static str,
    pub train: PathBuf,
    pub test: PathBuf,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Score {
    pub perplexity: f64,
    pub npmi: f64,
    pub diversity: f64,
}

impl Data {
    /// Whether there is any. A folder that was asked for by name must exist.
    pub fn is_present(&self) -> anyhow::Result<bool> {
        let present = self.text("").is_dir();
        anyhow::ensure!(
            present || self.data.is_none(),
            "{} is not a folder",
            self.text("").display()
        );
        Ok(present)
    }

    pub fn folder(&self) -> PathBuf {
        self.data.clone().unwrap_or_else(|| root().join("../shared/data"))
    }

    pub fn text(&self, file: &str) -> PathBuf {
        self.folder().join("text").join(file)
    }

    pub fn newsgroups(&self) -> Split {
        let [train, test] =
            ["train", "test"].map(|part| self.text(&format!("docword.20news-{part}.txt.gz")));
        Split { name: "20 Newsgroups", train, test }
    }

    /// AP and KOS.
    pub fn news_and_blogs(&self) -> anyhow::Result<[Split; 2]> {
        Ok([
            Split::of("AP", &self.text("ap.ldac.gz"))?,
            Split::of("KOS", &self.text("docword.kos.txt.gz"))?,
        ])
    }

    /// Scores the topics in an `.npy` or `.npz` file.
    pub fn score(&self, python: &Path, topics: &Path, split: &Split) -> anyhow::Result<Score> {
        let scorer = self.folder().join("../tools/score_topics.py");
        let mut command = Command::new(python);
        Ok(serde_json::from_str(&output(command.args([
            &scorer,
            topics,
            &split.train,
            &split.test,
        ]))?)?)
    }
}

impl Split {
    /// Holds out every fifth document of a file of counts.
    pub fn of(name: &'static str, file: &Path) -> anyhow::Result<Split> {
        let Content::Counts { counts, .. } = read_corpus(file, &CorpusOptions::default())?.content
        else {
            anyhow::bail!("{name} does not hold counts");
        };
        let write = |part: &str, held_out: bool| -> anyhow::Result<PathBuf> {
            let rows = (0..counts.view().nrows()).filter(|row| (row % 5 == 4) == held_out);
            let path = scratch(&format!("docword.{name}-{part}.txt"))?;
            write_uci(counts.view().select_rows(rows).view(), &path)?;
            Ok(path)
        };
        Ok(Split { name, train: write("train", false)?, test: write("test", true)? })
    }
}

/// The model behind [`plant`].
pub fn planted() -> PlantedLda {
    PlantedLda::new(vec![0.02; PLANTED_TOPICS], PLANTED_WORDS, TopicShape::Dirichlet(0.01), 0)
}

/// Writes documents of about 100 tokens.
pub fn plant(documents: usize, path: &Path) -> anyhow::Result<()> {
    write_uci(planted().sample(documents, 100.0, 0).counts.view(), path)
}

pub fn write_uci(counts: CsrView<'_>, path: &Path) -> anyhow::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "{}\n{}\n{}", counts.nrows(), counts.ncols(), counts.nnz())?;
    for (document, (words, counts)) in (1..).zip(counts.rows()) {
        for (word, &count) in words.iter().zip(counts) {
            writeln!(file, "{document} {} {}", word + 1, count as u64)?;
        }
    }
    Ok(file.flush()?)
}
