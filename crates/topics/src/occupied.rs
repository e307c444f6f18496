//! Counts of which most columns are empty, as hashed ones are, fitted without those columns.

use rankwise_core::{Csr, Result, huge_zeros};
use rayon::prelude::*;

use crate::corpus::entries;
use crate::{Corpus, TopicModel};

/// The words that occur. A last column stands for all the others.
pub(crate) struct Occupied {
    pub counts: Csr,
    /// The word in each column but the last.
    words: Vec<usize>,
    all_words: usize,
}

impl Occupied {
    /// `None` unless most columns are empty.
    pub fn of(corpus: &Corpus<'_>) -> Result<Option<Self>> {
        let (totals, counts) = (corpus.word_totals(), corpus.counts());
        let words = Vec::from_iter((0..totals.len()).filter(|&word| totals[word] > 0.0));
        if 2 * words.len() >= totals.len() {
            return Ok(None);
        }
        let mut columns = vec![0; totals.len()];
        words.iter().zip(0..).for_each(|(&word, column)| columns[word] = column);
        let row = |document| entries(counts, document).map(|(word, count)| (columns[word], count));
        let counts = Csr::from_rows(words.len() + 1, (0..counts.nrows()).map(row))?;
        Ok(Some(Self { counts, words, all_words: totals.len() }))
    }

    /// The column of a word that occurs.
    pub fn column(&self, word: usize) -> usize {
        self.words.partition_point(|&other| other < word)
    }

    /// The model of all words. Those that never occur get no more of the prior between them than those that do.
    pub fn widen(&self, model: TopicModel) -> TopicModel {
        let (used, all) = (self.words.len(), self.all_words);
        let mut topics = huge_zeros(model.topic_count() * all);
        topics.par_chunks_mut(all).enumerate().for_each(|(topic, wide): (_, &mut [f64])| {
            let (narrow, prior) =
                (&model.topic(topic)[..used], model.topic(topic)[used] * used as f64);
            let scale = (narrow.iter().sum::<f64>() + prior).recip();
            wide.fill(scale * prior / (all - used) as f64);
            self.words.iter().zip(narrow).for_each(|(&word, share)| wide[word] = scale * share);
        });
        let mut word_totals = vec![0.0; all];
        self.words
            .iter()
            .zip(&model.word_totals)
            .for_each(|(&word, &total)| word_totals[word] = total);
        TopicModel { topics, word_totals, ..model }.with_word_shares()
    }
}
