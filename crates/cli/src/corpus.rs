//! The documents that a command is given.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use rankwise_core::Csr;
use rankwise_io::{Content, Corpus, CorpusOptions, Format, read_corpus};
use rankwise_text::Vocabulary;

use crate::input::{Input, Layout, formats};
use crate::progress::Spinner;

#[derive(Args)]
#[command(mut_arg("format", formats(Format::corpus_names())))]
pub struct CorpusInput {
    /// Documents (a folder, one a line, JSON Lines, CSV, xlsx) or word counts (UCI, LDA-C, Matrix Market,
    /// SciPy .npz). It may be gzipped; - is standard input
    input: PathBuf,

    /// The field or column that holds the text, by name or number [default: text]
    #[arg(long, value_name = "FIELD", help_heading = "Input")]
    pub text: Option<String>,

    #[command(flatten)]
    layout: Layout,
}

impl CorpusInput {
    pub fn file(&self) -> Input<'_> {
        Input { path: &self.input, layout: &self.layout }
    }

    /// `expected_words` is the width of the model that the documents are for, if there is one.
    pub fn read(&self, expected_words: Option<usize>) -> rankwise_io::Result<Corpus> {
        let _spinner = Spinner::new("reading");
        let options = CorpusOptions {
            format: self.layout.format,
            text_field: self.text.clone(),
            vocabulary: self.layout.vocab.clone(),
            transpose: self.layout.transpose,
            expected_words,
        };
        read_corpus(&self.input, &options)
    }
}

/// Documents in a model's columns, with whatever else is known of them.
pub struct Counted {
    pub counts: Csr,
    pub names: Option<Vec<String>>,
    pub texts: Option<Vec<String>>,
    pub warnings: Vec<String>,
}

impl Counted {
    /// New documents in the columns of a model that has this vocabulary.
    pub fn new(corpus: Corpus, vocabulary: Option<&Vocabulary>) -> anyhow::Result<Self> {
        let named = |input: &str| {
            vocabulary.with_context(|| {
                format!("the model was fitted without a vocabulary, so it takes bare counts, not {input}")
            })
        };
        let mut warnings = corpus.notes;
        let (counts, names, texts) = match corpus.content {
            Content::Documents(documents) => {
                let (counts, doubts) = named("text")?.transform_with_warnings(&documents.texts)?;
                warnings.extend(doubts);
                (counts, documents.names, Some(documents.texts))
            }
            Content::Counts { counts, vocabulary: Some(words) } => {
                (named("named words")?.align(&counts, &words)?, None, None)
            }
            Content::Counts { counts, vocabulary: None } => {
                anyhow::ensure!(
                    !vocabulary.is_some_and(Vocabulary::is_from_text),
                    "the model was fitted to text and numbered its own words; name these with --vocab FILE"
                );
                (counts, None, None)
            }
        };
        Ok(Self { counts, names, texts, warnings })
    }
}
