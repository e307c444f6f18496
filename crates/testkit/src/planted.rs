use rand::seq::SliceRandom;
use rand_distr::weighted::WeightedAliasIndex;
use rand_distr::{Distribution, Gamma, Poisson};
use rankwise_core::{Csr, Stream, stream};
use rayon::prelude::*;

/// The documents drawn from one random stream.
const BLOCK: usize = 1024;

/// How the topics of a planted model are drawn.
#[derive(Clone, Copy, Debug)]
pub enum TopicShape {
    /// From a symmetric Dirichlet with this weight on each word, as LDA assumes.
    Dirichlet(f64),
    /// As in real text: word frequencies fall as 1 / rank, and each topic scales each word by a gamma
    /// variable of this shape. The smaller it is, the less topics overlap.
    Zipf(f64),
}

/// An LDA model whose parameters are known.
#[derive(Clone, Debug)]
pub struct PlantedLda {
    /// P(word | topic), a row per topic.
    pub topics: Vec<Vec<f64>>,
    /// The Dirichlet prior on a document's topic shares.
    pub alpha: Vec<f64>,
}

/// Documents drawn from a planted model.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The word counts, a row per document.
    pub counts: Csr,
    /// The true topic shares of each document.
    pub shares: Vec<Vec<f64>>,
}

impl PlantedLda {
    /// Draws a topic for each weight of `alpha`.
    pub fn new(alpha: Vec<f64>, words: usize, shape: TopicShape, seed: u64) -> Self {
        let mut random = stream(seed, u64::MAX);
        let (weight, exponent) = match shape {
            TopicShape::Dirichlet(weight) => (weight, 0),
            TopicShape::Zipf(weight) => (weight, -1),
        };
        let mut base: Vec<f64> =
            (0..words).map(|rank| (rank as f64 + 10.0).powi(exponent)).collect();
        base.shuffle(&mut random);
        let gamma = Gamma::new(weight, 1.0).expect("a positive weight");
        let topic =
            |_| normalised(base.iter().map(|base| base * gamma.sample(&mut random)).collect());
        Self { topics: (0..alpha.len()).map(topic).collect(), alpha }
    }

    /// Makes word `t` an anchor of topic `t`: it has this probability there, and none elsewhere.
    pub fn with_anchors(mut self, probability: f64) -> Self {
        let k = self.topics.len();
        for (index, topic) in self.topics.iter_mut().enumerate() {
            topic[..k].fill(0.0);
            topic[index] = topic.iter().sum::<f64>() * probability / (1.0 - probability);
            *topic = normalised(std::mem::take(topic));
        }
        self
    }

    /// Draws documents whose lengths are Poisson with this mean.
    pub fn sample(&self, documents: usize, mean_length: f64, seed: u64) -> Sample {
        let alias = |weights: &Vec<f64>| WeightedAliasIndex::new(weights.clone()).expect("weights");
        let topics: Vec<_> = self.topics.iter().map(alias).collect();
        let lengths = Poisson::new(mean_length).expect("a positive length");
        let blocks = (0..documents.div_ceil(BLOCK)).into_par_iter().flat_map_iter(|block| {
            let (mut random, topics) = (stream(seed, block as u64), &topics);
            (0..BLOCK.min(documents - block * BLOCK)).map(move |_| {
                let shares = dirichlet(&self.alpha, &mut random);
                let mixture = alias(&shares);
                let length = lengths.sample(&mut random) as usize;
                let word = |_| topics[mixture.sample(&mut random)].sample(&mut random) as u32;
                ((0..length).map(word).collect::<Vec<_>>(), shares)
            })
        });
        let (tokens, shares): (Vec<_>, _) = blocks.unzip();
        let rows = tokens.into_iter().map(|tokens| tokens.into_iter().map(|word| (word, 1.0)));
        Sample {
            counts: Csr::from_rows(self.topics[0].len(), rows).expect("words in range"),
            shares,
        }
    }
}

pub(crate) fn dirichlet(alpha: &[f64], random: &mut Stream) -> Vec<f64> {
    let gamma = |&weight: &f64| Gamma::new(weight, 1.0).expect("a positive weight").sample(random);
    normalised(alpha.iter().map(gamma).map(|draw: f64| draw.max(1e-300)).collect())
}

fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}
