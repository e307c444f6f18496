use std::sync::{Arc, Mutex};

use rankwise_core::{Error, Result};
use rankwise_linalg::simd::{Isa, Rows};
use rankwise_linalg::{Mat, MatRef};
use rayon::prelude::*;

use super::block::fingerprint;
use super::first::first_word_counts;
use super::input::PassInput;
use super::pass::Scratch;
use super::priors::Priors;
use super::shard::Shard;
use super::summary::{DocumentSums, PassSummary, STRIPE, WHOLE};
use super::update::{WordUpdate, add_to};
use crate::TopicModel;
use crate::estimate::Estimate;
use crate::moments::check_anchors;

/// From the third pass on, both tables are carried on by this much of their last change. Each swing halves it.
const MOMENTUM: f32 = 0.95;

/// Around this many tokens a topic, only half of each is left out of its own counts.
const FEW_TOKENS: f64 = 100.0;

/// The state of the refinement that all shards share: expected counts by word and topic, and the priors.
pub struct Refinement {
    isa: Isa,
    word_totals: Vec<f64>,
    /// The number of words that occur: V in the formulas, so that unused words change nothing.
    vocabulary: f64,
    /// The expected counts of the last pass.
    counts: Rows,
    /// Those counts extrapolated, plus β: what the next pass starts from.
    weights: Rows,
    units_per_token: Vec<f32>,
    pub(super) priors: Priors,
    left_out: f32,
    topic_rows: Rows,
    anchors: Vec<usize>,
    pub(super) objective: Vec<f64>,
    /// The logarithm of Σα after each pass.
    pub(super) log_concentrations: Vec<f64>,
    /// Marks the document counts that come from this refinement.
    identity: Arc<()>,
    scratch: Mutex<Vec<Scratch>>,
}

impl Refinement {
    /// Starts from P(topic | word), a row per word, and the word totals of all shards together.
    pub fn new(word_totals: &[f64], topic_given_word: MatRef<'_, f64>) -> Result<Self> {
        Self::with_isa(word_totals, topic_given_word, Isa::best())
    }

    /// As [`new`](Self::new), with a chosen instruction set. Summaries merge only within one set.
    pub fn with_isa(
        word_totals: &[f64],
        topic_given_word: MatRef<'_, f64>,
        isa: Isa,
    ) -> Result<Self> {
        let (words, topics) = topic_given_word.shape();
        if words != word_totals.len() || topics == 0 {
            let totals = word_totals.len();
            return Err(Error::Data(format!(
                "a start of {words} × {topics} does not fit {totals} words"
            )));
        }
        let vocabulary = word_totals.iter().filter(|&&total| total > 0.0).count() as f64;
        if vocabulary == 0.0 || !word_totals.iter().all(|total| (0.0..1e30).contains(total)) {
            return Err(Error::Data(
                "word totals must be at least 0, finite, and not all 0".into(),
            ));
        }
        let counts =
            first_word_counts(word_totals, topic_given_word, topics.next_multiple_of(isa.lanes()))?;
        let (priors, mut weights, mut tokens) =
            (Priors::new(topics), counts.clone(), vec![0.0; topics]);
        for row in weights.flat_mut::<f32>().chunks_mut(counts.stride()) {
            add_to(&mut tokens, row);
            row.iter_mut().for_each(|count| *count += priors.beta);
        }
        let units = |&total: &f64| if total > 0.0 { (WHOLE / total) as f32 } else { 0.0 };
        let mut refinement = Self {
            isa,
            word_totals: word_totals.to_vec(),
            vocabulary,
            topic_rows: Rows::zeros(3, counts.stride()),
            counts,
            weights,
            units_per_token: word_totals.iter().map(units).collect(),
            priors,
            left_out: left_out(word_totals.iter().sum::<f64>() / topics as f64),
            anchors: Vec::new(),
            objective: Vec::new(),
            log_concentrations: Vec::new(),
            identity: Arc::default(),
            scratch: Mutex::default(),
        };
        refinement.set_topic_rows(&tokens);
        Ok(refinement)
    }

    /// Keeps each of these words wholly in its own topic: the first word in the first topic, and so on.
    pub fn pin_anchors(&mut self, anchors: &[usize]) -> Result<()> {
        check_anchors(anchors, self.word_totals.len())?;
        if anchors.len() > self.topics() {
            let limit = format!("at most the {} topics", self.topics());
            return Err(Error::parameter("the number of anchors", anchors.len(), limit));
        }
        self.anchors = anchors.to_vec();
        self.restore_anchors();
        Ok(())
    }

    /// Keeps the sum of the prior on shares at or below `limit`.
    pub(crate) fn limit_prior(&mut self, limit: f64) {
        self.priors.limit = limit;
    }

    /// The number of topics.
    pub fn topics(&self) -> usize {
        self.priors.alpha.len()
    }

    /// For each pass so far, the mean log probability of a token given all the others.
    pub fn objective(&self) -> &[f64] {
        &self.objective
    }

    /// A summary of no documents.
    pub fn empty_summary(&self) -> PassSummary {
        PassSummary::zero(self.shape())
    }

    /// Makes a pass over a shard, in parallel, and adds its sums to `summary`.
    pub fn summarise(&self, shard: &mut Shard, summary: &mut PassSummary) -> Result<()> {
        shard.admit(self.isa, &self.counts, &self.identity)?;
        self.input().summarise(shard, summary)
    }

    /// Takes the sums of all shards as the new counts, moves both priors a step towards their best
    /// values, and leaves `summary` empty for the next pass.
    pub fn solve(&mut self, summary: &mut PassSummary) -> Result<()> {
        summary.check_shape(self.shape())?;
        // The fixed-point sums are scaled by the word totals, so other counts would overflow them.
        let expected = fingerprint(self.word_totals.iter().copied().enumerate());
        if (summary.documents.fingerprint - expected).abs() > 1e-9 * expected {
            let fault = "the pass did not cover exactly the documents that the word totals are of";
            return Err(Error::Data(fault.into()));
        }
        let documents =
            std::mem::replace(&mut summary.documents, DocumentSums::zero(self.topics()));
        self.priors.advance(&documents, self.objective.len() + 1);

        let (isa, momentum, beta) = (self.isa, self.momentum(), self.priors.beta);
        let size = STRIPE * self.counts.stride();
        let counts = self.counts.flat_mut::<f32>().par_chunks_mut(size);
        let weights = self.weights.flat_mut::<f32>().par_chunks_mut(size);
        let stripes = counts.zip(weights).zip(self.word_totals.par_chunks(STRIPE)).enumerate();
        let sums = stripes.with_min_len(4).map(|(index, ((counts, weights), totals))| {
            isa.run(WordUpdate {
                new: &mut summary.stripe(index),
                counts,
                weights,
                totals,
                momentum,
                beta,
            })
        });
        let sums: Vec<Rows> = sums.collect();
        let (mut tokens, mut draws) = (vec![0.0; self.topics()], vec![0.0; self.topics()]);
        for sums in sums {
            add_to(&mut tokens, sums.row(0));
            add_to(&mut draws, sums.row(1));
        }
        self.priors.learn_beta(&tokens, &draws, self.vocabulary);
        self.set_topic_rows(&tokens);
        self.restore_anchors();
        self.log_concentrations.push(self.priors.concentration().ln());
        self.objective.push(documents.log_likelihood / documents.tokens);
        Ok(())
    }

    /// The model as it stands. The shards give the topics' co-occurrence.
    pub fn model(&self, shards: &[Shard]) -> TopicModel {
        let topics = self.topics();
        let each = shards.iter().map(|shard| shard.cooccurrence(topics, &self.identity));
        self.model_with(each.fold(Mat::zeros(topics, topics), |sum, term| sum + term))
    }

    pub(crate) fn model_with(&self, cooccurrence: Mat<f64>) -> TopicModel {
        let (words, topics) = (self.word_totals.len(), self.topics());
        // Words that never occur get no more of the prior between them than those that do.
        let beta = f64::from(self.priors.beta);
        let unused = beta * (self.vocabulary / (words as f64 - self.vocabulary)).min(1.0);
        let (mut weights, mut tokens) = (vec![0.0; topics * words], vec![0.0; topics]);
        for (word, &total) in self.word_totals.iter().enumerate() {
            let (counts, prior) =
                (&self.counts.row(word)[..topics], if total > 0.0 { beta } else { unused });
            add_to(&mut tokens, counts);
            for (topic, &count) in counts.iter().enumerate() {
                weights[topic * words + word] = f64::from(count) + prior;
            }
        }
        Estimate { weights, tokens, alpha: self.priors.alpha.clone(), cooccurrence }
            .into_model(&self.word_totals)
    }

    pub(super) fn input(&self) -> PassInput<'_> {
        PassInput {
            isa: self.isa,
            topics: self.topics(),
            weights: &self.weights,
            units_per_token: &self.units_per_token,
            topic_rows: &self.topic_rows,
            beta: self.priors.beta,
            left_out: self.left_out,
            momentum: self.momentum(),
            concentration: self.priors.concentration() as f32,
            scratch: &self.scratch,
        }
    }

    fn momentum(&self) -> f32 {
        if self.objective.len() >= 2 { MOMENTUM * 0.5_f32.powi(self.swings()) } else { 0.0 }
    }

    fn shape(&self) -> [usize; 3] {
        [self.word_totals.len(), self.topics(), self.counts.stride()]
    }

    fn set_topic_rows(&mut self, tokens: &[f64]) {
        for (topic, (alpha, tokens)) in self.priors.alpha.iter().zip(tokens).enumerate() {
            let scale = (tokens + self.vocabulary * f64::from(self.priors.beta)).recip();
            for (row, value) in [*alpha, scale, alpha * scale].into_iter().enumerate() {
                self.topic_rows.row_mut(row)[topic] = value as f32;
            }
        }
    }

    fn restore_anchors(&mut self) {
        for (topic, &word) in self.anchors.iter().enumerate() {
            for (table, floor) in [(&mut self.counts, 0.0), (&mut self.weights, self.priors.beta)] {
                table.row_mut(word).fill(floor);
                table.row_mut(word)[topic] += self.word_totals[word] as f32;
            }
        }
    }
}

/// All but the whole token, unless topics have so few that most words occur once. Left out of its own
/// counts, such a word is tied to no topic, and all topics drift to the same.
fn left_out(tokens_per_topic: f64) -> f32 {
    (1.0 + (FEW_TOKENS / tokens_per_topic).powi(2)).recip() as f32
}
