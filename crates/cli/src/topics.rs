//! `rankwise topics`, and how any topic model is presented.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::{Args, ValueEnum};
use rankwise_core::Persist;
use rankwise_io::{Content, Corpus, RowNames, Rows, read_text};
use rankwise_topics::text::{Language, Vectorizer, Vocabulary};
use rankwise_topics::{Choice, Description, Lda, TopicModel};

use crate::corpus::{CorpusInput, Counted};
use crate::options::{Choices, WordList, choices, fraction};
use crate::outputs::{Clock, Outputs, Presentation};
use crate::progress::Spinner;

#[derive(Args)]
#[command(
    after_help = "Example:\n  rankwise topics posts.jsonl -k 20 --report topics.html --save model.npz --out shares.csv"
)]
pub struct Topics {
    /// The number of topics. With a list (10,20,40) or a range (2..6), the best on held-out documents
    #[arg(short, value_name = "N", default_value = "10", value_parser = choices, allow_negative_numbers = true)]
    k: Choices,

    /// The method that gives the start
    #[arg(long, value_enum, default_value_t = Method::Anchor)]
    method: Method,

    /// Words that each define one of the first topics
    #[arg(long, value_name = "WORD,...", value_delimiter = ',')]
    anchors: Vec<String>,

    /// Give the moment estimate alone
    #[arg(long)]
    no_refine: bool,

    /// The most passes of refinement [default: 500]
    #[arg(long, value_name = "N", conflicts_with = "no_refine", value_parser = clap::value_parser!(u32).range(1..))]
    max_passes: Option<u32>,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    corpus: CorpusInput,

    #[command(flatten)]
    rules: TextRules,

    /// Save the model
    #[arg(long, value_name = "MODEL.npz", help_heading = "Output")]
    save: Option<PathBuf>,

    #[command(flatten)]
    results: TopicResults,
}

/// What may be asked of a topic model and some documents.
#[derive(Args)]
pub struct TopicResults {
    /// Write each document's topic shares, as .csv or .npy
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,

    #[command(flatten)]
    presentation: Presentation,

    #[command(flatten)]
    pub words: WordList,
}

impl TopicResults {
    pub fn outputs<'a>(&'a self, model: Option<&'a Path>) -> Outputs<'a> {
        Outputs { presentation: &self.presentation, rows: self.out.as_deref(), model }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Anchor,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Text")]
struct TextRules {
    /// The language of the stop words and stemmer, by name or code, or none [default: detected]
    #[arg(long, value_name = "NAME")]
    language: Option<Language>,

    /// Your own stop words, in place of the language's
    #[arg(long, value_name = "FILE")]
    stop_words: Option<PathBuf>,

    /// More words to leave out
    #[arg(long, value_name = "WORD,...", value_delimiter = ',')]
    ignore: Vec<String>,

    /// Count the forms of a word as one
    #[arg(long)]
    stem: bool,

    /// Leave out words in fewer documents than this [default: grows with the corpus]
    #[arg(long, value_name = "N")]
    min_documents: Option<usize>,

    /// Leave out words in more than this share of the documents [default: 0.8]
    #[arg(long, value_name = "SHARE", value_parser = fraction)]
    max_share: Option<f64>,

    /// Keep at most this many words [default: 100000]
    #[arg(long, value_name = "N")]
    max_words: Option<usize>,

    /// Leave out words of fewer characters [default: 2]
    #[arg(long, value_name = "N")]
    min_length: Option<usize>,
}

/// Calls a builder's method if its option was given.
fn given<Builder, T>(
    builder: Builder,
    value: Option<T>,
    set: fn(Builder, T) -> Builder,
) -> Builder {
    value.into_iter().fold(builder, set)
}

impl TextRules {
    fn vectorizer(&self) -> rankwise_io::Result<Vectorizer> {
        let list = self.stop_words.as_deref().map(read_text).transpose()?;
        let words = list.as_deref().map(|list| {
            let lines = list.split(['\n', '\r']).filter_map(|line| line.split(['#', '|']).next());
            lines.flat_map(|line| line.split([',', ';']))
        });
        let vectorizer = Vectorizer::new().stem(self.stem).extra_stop_words(&self.ignore);
        let vectorizer = given(vectorizer, words, Vectorizer::stop_words);
        let vectorizer = given(vectorizer, self.language, Vectorizer::language);
        let vectorizer = given(vectorizer, self.min_documents, Vectorizer::min_documents);
        let vectorizer = given(vectorizer, self.max_share, Vectorizer::max_share);
        let vectorizer = given(vectorizer, self.max_words, Vectorizer::max_words);
        Ok(given(vectorizer, self.min_length, Vectorizer::min_length))
    }
}

impl Topics {
    pub fn run(self) -> anyhow::Result<()> {
        let outputs = self.results.outputs(self.save.as_deref());
        outputs.check(self.corpus.paths().chain(self.rules.stop_words.as_deref()))?;
        let mut clock = Clock::start();
        let vectorizer = self.rules.vectorizer()?;
        let corpus = self.corpus.read(None)?;
        clock.lap("read");
        let learned = self.learn(corpus, &vectorizer);
        let (Choice { fit, candidates }, documents) =
            learned.with_context(|| self.corpus.name())?;
        clock.lap("fit");
        let description = Description {
            report: Some(&fit.report),
            candidates: &candidates,
            ..self.results.words.description()
        };
        present(&fit.model, &documents, description, &outputs, clock)
    }

    fn learn(&self, corpus: Corpus, vectorizer: &Vectorizer) -> anyhow::Result<(Choice, Counted)> {
        let spinner = Spinner::new("counting words");
        let mut warnings = corpus.notes;
        let (counts, vocabulary, names, texts) = match corpus.content {
            Content::Documents(documents) => {
                let counted = vectorizer.fit(&documents.texts)?;
                warnings.extend(counted.warnings);
                let texts = self.results.presentation.report.is_some().then_some(documents.texts);
                (counted.counts, Some(counted.vocabulary), documents.names, texts)
            }
            Content::Counts { counts, vocabulary } => {
                anyhow::ensure!(
                    self.rules == TextRules::default(),
                    "word counts are never pruned or stemmed; drop the options that are for text"
                );
                (counts, vocabulary.map(Vocabulary::from_words), None, None)
            }
        };
        let lda = match self.method {
            Method::Anchor => {
                Lda::new(self.k.0[0]).anchors(self.anchors.iter().map(|word| word.trim()))
            }
        };
        let lda = lda.seed(self.seed).refine(!self.no_refine).observer(&spinner);
        let lda = given(lda, self.max_passes.map(|passes| passes as usize), Lda::max_passes);
        let choice = match self.k.0.as_slice() {
            [_] => {
                Choice { fit: lda.fit_named(&counts, vocabulary.as_ref())?, candidates: Vec::new() }
            }
            choices => lda.choose(choices, &counts, vocabulary.as_ref())?,
        };
        Ok((choice, Counted { counts, names, texts, warnings }))
    }
}

/// Writes and prints what a model says of some documents.
pub fn present(
    model: &TopicModel,
    documents: &Counted,
    description: Description<'_>,
    outputs: &Outputs<'_>,
    mut clock: Clock,
) -> anyhow::Result<()> {
    let spinner = Spinner::new("finding topic shares");
    let explorer = outputs.presentation.report.is_some();
    let wanted = explorer || outputs.rows.is_some() || description.held_out;
    let shares = wanted.then(|| model.transform(&documents.counts)).transpose()?;
    let mut summary = model.summary(&Description {
        explorer,
        counts: Some(documents.counts.view()),
        shares: shares.as_ref(),
        names: documents.names.as_deref(),
        texts: documents.texts.as_deref(),
        ..description
    })?;
    if description.held_out {
        // With a saved model, inference is the fit.
        clock.lap("fit");
    }
    summary.warnings.splice(0..0, documents.warnings.iter().cloned());
    let columns: Vec<String> =
        (1..=model.topic_count()).map(|topic| format!("topic{topic}")).collect();
    let names = documents.names.as_deref().map(|names| RowNames { header: "document", names });
    let values = shares.as_ref().map_or(&[][..], |shares| shares.values());
    let fill = |row: usize, out: &mut [f64]| {
        out.copy_from_slice(&values[row * out.len()..][..out.len()]);
    };
    let count = values.len() / columns.len();
    let rows = Rows { count, columns: &columns, fill: &fill, names: names.as_slice() };
    let rows = shares.is_some().then_some(rows);
    drop(spinner);
    outputs.write(summary, || model.to_parts(), rows, clock)
}
