//! Brings new documents into a model's columns.

use std::collections::HashMap;

use rankwise_core::{Csr, CsrView, Error, Result};
use rankwise_text::Vocabulary;

use crate::TopicModel;
use crate::corpus::{check_counts, entries};
use crate::model::check_vocabulary;

impl TopicModel {
    /// The counts of the model's words in raw text, found as in the training text, and any warnings.
    pub fn count_words(&self, texts: &[impl AsRef<str> + Sync]) -> Result<(Csr, Vec<String>)> {
        self.names("text")?.transform_with_warnings(texts)
    }

    /// Moves counts over other `words` into the model's columns, by name. Unknown words are left out.
    pub fn align<'a>(&self, counts: impl Into<CsrView<'a>>, words: &[String]) -> Result<Csr> {
        let (counts, ours) = (counts.into(), self.names("named words")?.words());
        check_vocabulary(words, counts.ncols())?;
        let columns: HashMap<&String, usize> =
            ours.iter().enumerate().rev().map(|(i, word)| (word, i)).collect();
        // A word in its own place stays there, even if the vocabulary has it twice.
        let column = |(place, word)| {
            if ours.get(place) == Some(word) { Some(place) } else { columns.get(word).copied() }
        };
        let targets: &Vec<_> = &words.iter().enumerate().map(column).collect();
        let rows = counts.rows().map(|(words, counts)| {
            let moved =
                |(&word, &count): (&u32, &f64)| Some((targets[word as usize]? as u32, count));
            words.iter().zip(counts).filter_map(moved)
        });
        Csr::from_rows(ours.len(), rows)
    }

    fn names(&self, input: &str) -> Result<&Vocabulary> {
        self.vocabulary().ok_or_else(|| {
            Error::Data(format!(
                "the model was fitted without a vocabulary, so it takes bare counts, not {input}"
            ))
        })
    }

    pub(crate) fn check_input(&self, counts: CsrView<'_>) -> Result<()> {
        let (theirs, ours) = (counts.ncols(), self.word_count());
        if theirs != ours {
            return Err(Error::Data(format!(
                "the counts have {theirs} words, but the model has {ours}"
            )));
        }
        check_counts(counts)
    }

    /// A document's words that occurred in training, with their counts.
    pub(crate) fn known_entries(
        &self,
        counts: CsrView<'_>,
        document: usize,
    ) -> impl Iterator<Item = (usize, f64)> {
        entries(counts, document).filter(|&(word, _)| self.word_totals[word] > 0.0)
    }

    /// A warning, if the model knows no word of some documents.
    pub(crate) fn unknown_documents(&self, counts: CsrView<'_>) -> Option<String> {
        let documents = counts.nrows();
        let unknown =
            (0..documents).filter(|&d| self.known_entries(counts, d).next().is_none()).count();
        (unknown > 0).then(|| {
            format!(
                "no word was counted in {unknown} of the {documents} documents; they keep their rows and \
                 get the prior's topic shares"
            )
        })
    }
}
