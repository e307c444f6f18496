use rand::seq::SliceRandom;
use rankwise_core::{CsrView, Error, Fit, Result, stream};
use rankwise_text::Vocabulary;

use crate::{Corpus, Lda, TopicModel};

/// A fifth of the documents are held out, up to this many.
const MOST_HELD_OUT: usize = 10_000;

/// How one number of topics did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// The number of topics.
    pub topics: usize,
    /// Its [perplexity](TopicModel::perplexity) on the held-out documents.
    pub perplexity: f64,
    /// Its mean [coherence](TopicModel::coherence) on all documents.
    pub coherence: f64,
    /// Its [diversity](TopicModel::diversity).
    pub diversity: f64,
}

/// The outcome of comparing numbers of topics.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The number with the lowest perplexity, fitted again to all documents.
    pub fit: Fit<TopicModel>,
    /// Every number tried, smallest first.
    pub candidates: Vec<Candidate>,
}

impl Lda<'_> {
    /// Tries each of `choices` in place of this estimator's own number of topics, on one seeded split of
    /// the documents, and keeps the one that best predicts those held out.
    pub fn choose<'c>(
        &self,
        choices: &[usize],
        counts: impl Into<CsrView<'c>>,
        vocabulary: Option<&Vocabulary>,
    ) -> Result<Choice> {
        let counts = counts.into();
        let mut choices = choices.to_vec();
        choices.sort_unstable();
        choices.dedup();
        let with = |topics| {
            let mut lda = self.clone();
            lda.topics = topics;
            lda
        };
        choices.iter().try_for_each(|&topics| with(topics).check_size(counts))?;

        let corpus = Corpus::new(counts)?;
        let mut held_out: Vec<usize> =
            (0..counts.nrows()).filter(|&d| corpus.lengths()[d] >= 2.0).collect();
        if held_out.len() < 5 {
            return Err(Error::Data(format!(
                "comparing numbers of topics needs at least 5 documents of two or more words, but there \
                 are {}; give a single k",
                held_out.len()
            )));
        }
        held_out.shuffle(&mut stream(self.seed, 3));
        held_out.truncate((held_out.len() / 5).min(MOST_HELD_OUT));
        held_out.sort_unstable();
        let training =
            counts.select_rows((0..counts.nrows()).filter(|d| held_out.binary_search(d).is_err()));
        let held_out = counts.select_rows(held_out);

        let judge = |&topics: &usize| {
            let model = with(topics).fit_named(&training, vocabulary)?.model;
            let perplexity = model.perplexity(&held_out, self.seed)?;
            let coherence = model.coherence(counts)?.iter().sum::<f64>() / topics as f64;
            Ok(Candidate { topics, perplexity, coherence, diversity: model.diversity() })
        };
        let candidates: Vec<Candidate> = choices.iter().map(judge).collect::<Result<_>>()?;
        let best = candidates.iter().min_by(|a, b| a.perplexity.total_cmp(&b.perplexity));
        let best =
            best.ok_or_else(|| Error::parameter("the number of choices of k", 0, "at least 1"))?;
        Ok(Choice { fit: with(best.topics).fit_named(counts, vocabulary)?, candidates })
    }
}
