//! The documents that a command is given.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rankwise_core::Csr;
use rankwise_io::{Corpus, CorpusOptions, Format, read_corpus};

use crate::progress::Spinner;

#[derive(Args)]
pub struct CorpusInput {
    /// Documents (a folder, one a line, JSON Lines, CSV, xlsx) or word counts (UCI, LDA-C, Matrix Market,
    /// SciPy .npz). It may be gzipped; - is standard input
    input: PathBuf,

    /// The field or column that holds the text, by name or number [default: text]
    #[arg(long, value_name = "FIELD", help_heading = "Input")]
    text: Option<String>,

    /// The words of a file of counts, one a line
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    vocab: Option<PathBuf>,

    /// The input's format, if its name does not say
    #[arg(long, value_name = "NAME", help_heading = "Input", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Format::corpus_names()).try_map(|name| name.parse::<Format>()))]
    format: Option<Format>,

    /// The documents of a matrix are its columns
    #[arg(long, help_heading = "Input")]
    transpose: bool,
}

impl CorpusInput {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [Some(self.input.as_path()), self.vocab.as_deref()].into_iter().flatten()
    }

    /// The input's name in messages.
    pub fn name(&self) -> String {
        if self.input == Path::new("-") {
            "standard input".into()
        } else {
            self.input.display().to_string()
        }
    }

    /// `expected_words` is the width of the model that the documents are for, if there is one.
    pub fn read(&self, expected_words: Option<usize>) -> rankwise_io::Result<Corpus> {
        let _spinner = Spinner::new("reading");
        let options = CorpusOptions {
            format: self.format,
            text_field: self.text.clone(),
            vocabulary: self.vocab.clone(),
            transpose: self.transpose,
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
