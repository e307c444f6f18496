//! The two Dirichlet priors, and how they are learned.

use rankwise_linalg::simd::Scalar;

use super::summary::DocumentSums;
use super::update::prior_draws;

/// For this many passes the prior on shares is held even and at its ceiling. Documents then stay open
/// to every topic while the topics form, which leads to a better optimum, as annealing does.
const WARM_UP: usize = 8;

/// A prior that outweighs the data evens out the counts, which argues for a stronger prior still, until
/// all topics are the same. So it may have only this part of a typical document's or topic's weight.
const CEILING: f64 = 1.0 / 3.0;

/// Shared among many topics, a short document's ceiling would tie it to one of them. So the ceiling may
/// rise to this much a topic, up to the document's own weight.
const ROOM_PER_TOPIC: f64 = 0.05;

/// The range that each prior weight is held in.
const RANGE: (f64, f64) = (1e-6, 1e3);

pub(super) struct Priors {
    /// On a document's topic shares.
    pub alpha: Vec<f64>,
    /// On a topic's words, as it stands in the word weights.
    pub beta: f32,
    /// The β that the next weights will get. One sweep both writes them and gathers its evidence.
    next_beta: f32,
    /// The passes of the warm-up.
    pub warm_up: usize,
    /// The most that α may sum to, whatever the documents' length.
    pub limit: f64,
}

impl Priors {
    /// Usual values, which serve for the first pass alone.
    pub fn new(topics: usize) -> Self {
        Self {
            alpha: vec![0.1; topics],
            beta: 0.03,
            next_beta: 0.03,
            warm_up: WARM_UP,
            limit: f64::INFINITY,
        }
    }

    /// Leaves most of a short run for learning the prior.
    pub fn fit_into(&mut self, passes: usize) {
        self.warm_up = self.warm_up.min(passes / 4);
    }

    pub fn concentration(&self) -> f64 {
        self.alpha.iter().sum()
    }

    /// Takes one step of Minka's fixed point for α after the given number of passes, and brings in the
    /// next β.
    pub fn advance(&mut self, documents: &DocumentSums, passes: usize) {
        let length = (documents.log_lengths / documents.count).exp();
        let room = (ROOM_PER_TOPIC * self.alpha.len() as f64).min(length);
        let ceiling = (CEILING * length).max(room).min(self.limit);
        if passes <= self.warm_up {
            let even = ceiling / self.alpha.len() as f64;
            self.alpha.fill(held(even));
        } else {
            let draws: f64 = documents.topic_draws.iter().sum();
            // In long documents the plain step covers only topics / draws of the way.
            let stretch = (documents.draws / documents.count / self.alpha.len() as f64).max(1.0);
            let step = (draws / documents.draws).powf(stretch).clamp(0.25, 4.0);
            let concentration = (self.concentration() * step).min(ceiling);
            for (alpha, topic_draws) in self.alpha.iter_mut().zip(&documents.topic_draws) {
                *alpha = held(concentration * topic_draws / draws);
            }
        }
        self.beta = self.next_beta;
    }

    /// The same step for β, from each topic's tokens and prior draws over a vocabulary of this size.
    pub fn learn_beta(&mut self, tokens: &[f64], draws: &[f64], vocabulary: f64) {
        let whole = vocabulary as f32 * self.beta;
        let expected =
            tokens.iter().map(|&tokens| f64::from(prior_draws(Scalar, tokens as f32, whole)));
        let ratio = draws.iter().sum::<f64>() / expected.sum::<f64>();
        let ceiling = CEILING * tokens.iter().sum::<f64>() / tokens.len() as f64 / vocabulary;
        self.next_beta = held((f64::from(self.beta) * ratio).min(ceiling)) as f32;
    }
}

fn held(prior: f64) -> f64 {
    prior.clamp(RANGE.0, RANGE.1)
}
