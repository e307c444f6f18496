//! The options that turn text into word counts.

use std::path::PathBuf;

use clap::Args;
use rankwise_io::{Content, Corpus, read_text};
use rankwise_text::{Language, Vectorizer, Vocabulary};

use crate::corpus::Counted;
use crate::options::{fraction, given};
use crate::progress::Spinner;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Text")]
pub struct TextRules {
    /// The language of the stop words and stemmer, by name or code, or none [default: detected]
    #[arg(long, value_name = "NAME")]
    language: Option<Language>,

    /// Your own stop words, in place of the language's
    #[arg(long, value_name = "FILE")]
    pub stop_words: Option<PathBuf>,

    /// More words to leave out
    #[arg(long, value_name = "WORD,...", value_delimiter = ',')]
    ignore: Vec<String>,

    /// Count the forms of a word as one
    #[arg(long)]
    stem: bool,

    /// Leave out words in fewer documents than this [default: grows with the corpus; 1 in search]
    #[arg(long, value_name = "N")]
    min_documents: Option<usize>,

    /// Leave out words in more than this share of the documents [default: 0.8; 1 in search]
    #[arg(long, value_name = "SHARE", value_parser = fraction)]
    max_share: Option<f64>,

    /// Keep at most this many words [default: 100000]
    #[arg(long, value_name = "N")]
    max_words: Option<usize>,

    /// Leave out words of fewer characters [default: 2]
    #[arg(long, value_name = "N")]
    min_length: Option<usize>,
}

impl TextRules {
    /// `defaults` with the options that were given.
    pub fn vectorizer(&self, defaults: Vectorizer) -> rankwise_io::Result<Vectorizer> {
        let list = self.stop_words.as_deref().map(read_text).transpose()?;
        let words = list.as_deref().map(|list| {
            let lines = list.split(['\n', '\r']).filter_map(|line| line.split(['#', '|']).next());
            lines.flat_map(|line| line.split([',', ';']))
        });
        let vectorizer = defaults.stem(self.stem).extra_stop_words(&self.ignore);
        let vectorizer = given(vectorizer, words, Vectorizer::stop_words);
        let vectorizer = given(vectorizer, self.language, Vectorizer::language);
        let vectorizer = given(vectorizer, self.min_documents, Vectorizer::min_documents);
        let vectorizer = given(vectorizer, self.max_share, Vectorizer::max_share);
        let vectorizer = given(vectorizer, self.max_words, Vectorizer::max_words);
        Ok(given(vectorizer, self.min_length, Vectorizer::min_length))
    }

    /// The counts to fit a model to, and their words.
    pub fn count(
        &self,
        corpus: Corpus,
        vectorizer: &Vectorizer,
    ) -> anyhow::Result<(Counted, Option<Vocabulary>)> {
        let mut warnings = corpus.notes;
        let (counts, vocabulary, names, texts) = match corpus.content {
            Content::Documents(documents) => {
                let _spinner = Spinner::new("counting words");
                let counted = vectorizer.fit(&documents.texts)?;
                warnings.extend(counted.warnings);
                (counted.counts, Some(counted.vocabulary), documents.names, Some(documents.texts))
            }
            Content::Counts { counts, vocabulary } => {
                anyhow::ensure!(
                    *self == Self::default(),
                    "word counts are never pruned or stemmed; drop the options that are for text"
                );
                (counts, vocabulary.map(Vocabulary::from_words), None, None)
            }
        };
        Ok((Counted { counts, names, texts, warnings }, vocabulary))
    }
}
