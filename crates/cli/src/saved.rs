//! `rankwise show` and `rankwise apply`: the commands that start from a model file.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;
use rankwise_core::Persist;
use rankwise_io::{Content, Corpus, read_model};
use rankwise_topics::{Description, TopicModel};

use crate::corpus::{CorpusInput, Counted};
use crate::options::WordList;
use crate::outputs::{Clock, Outputs, Presentation};
use crate::topics::{TopicResults, present};

#[derive(Args)]
pub struct Show {
    /// A model written by --save
    model: PathBuf,

    #[command(flatten)]
    presentation: Presentation,

    #[command(flatten)]
    words: WordList,
}

impl Show {
    pub fn run(self) -> anyhow::Result<()> {
        let outputs = Outputs { presentation: &self.presentation, rows: None, model: None };
        outputs.check([self.model.as_path()])?;
        let mut clock = Clock::start();
        let model = load(&self.model)?;
        clock.lap("read");
        let explorer = self.presentation.report.is_some();
        let mut summary = model.summary(&Description { explorer, ..self.words.description() })?;
        summary.detail("kind", TopicModel::KIND);
        clock.lap("fit");
        outputs.write(summary, || model.to_parts(), None, clock)
    }
}

#[derive(Args)]
pub struct Apply {
    /// A model written by --save
    model: PathBuf,

    #[command(flatten)]
    corpus: CorpusInput,

    #[command(flatten)]
    results: TopicResults,
}

impl Apply {
    pub fn run(self) -> anyhow::Result<()> {
        let outputs = self.results.outputs(None);
        outputs.check(self.corpus.paths().chain([self.model.as_path()]))?;
        let mut clock = Clock::start();
        let model = load(&self.model)?;
        let corpus = self.corpus.read(Some(model.word_count()))?;
        clock.lap("read");
        let documents = count(&model, corpus).with_context(|| self.corpus.name())?;
        present(
            &model,
            &documents,
            Description { held_out: true, ..self.results.words.description() },
            &outputs,
            clock,
        )
    }
}

fn load(path: &Path) -> anyhow::Result<TopicModel> {
    TopicModel::from_parts(&read_model(path)?).with_context(|| path.display().to_string())
}

fn count(model: &TopicModel, corpus: Corpus) -> anyhow::Result<Counted> {
    let mut warnings = corpus.notes;
    let (counts, names, texts) = match corpus.content {
        Content::Documents(documents) => {
            let (counts, doubts) = model.count_words(&documents.texts)?;
            warnings.extend(doubts);
            (counts, documents.names, Some(documents.texts))
        }
        Content::Counts { counts, vocabulary: Some(words) } => {
            (model.align(&counts, &words)?, None, None)
        }
        Content::Counts { counts, vocabulary: None } => {
            anyhow::ensure!(
                !model.vocabulary().is_some_and(|vocabulary| vocabulary.is_from_text()),
                "the model was fitted to text and numbered its own words; name these with --vocab FILE"
            );
            (counts, None, None)
        }
    };
    Ok(Counted { counts, names, texts, warnings })
}
