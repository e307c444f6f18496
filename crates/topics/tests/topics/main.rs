//! Topic models against planted truths and closed forms.

mod awkward;
mod describe;
mod inference;
mod moments;
mod recovery;
mod shards;
mod triples;

use rankwise_core::{Part, Parts, Persist};
use rankwise_testkit::{Matching, PlantedLda, TopicShape, match_rows};
use rankwise_topics::TopicModel;

/// Six topics of unequal size over 300 words. Words 0 to 5 are their anchors.
fn planted(seed: u64) -> PlantedLda {
    let alpha = vec![0.3, 0.2, 0.15, 0.1, 0.1, 0.05];
    PlantedLda::new(alpha, 300, TopicShape::Dirichlet(0.1), seed).with_anchors(0.04)
}

fn compare(planted: &PlantedLda, model: &TopicModel) -> Matching {
    match_rows(&planted.topics, (0..model.topic_count()).map(|topic| model.topic(topic)))
}

/// A model with exactly these topics and this prior. Its topics' sizes follow the prior.
fn exact_model(topics: &[Vec<f64>], alpha: &[f64]) -> TopicModel {
    let (k, words) = (topics.len(), topics[0].len());
    let mut parts = Parts::new(TopicModel::KIND);
    for (name, shape, values) in [
        ("topics", vec![k, words], topics.concat().iter().map(|p| p.max(1e-12)).collect()),
        ("alpha", vec![k], alpha.to_vec()),
        ("topic_tokens", vec![k], alpha.to_vec()),
        ("topic_cooccurrence", vec![k, k], vec![1.0; k * k]),
        ("word_totals", vec![words], vec![1.0; words]),
    ] {
        parts.insert(name, Part::Array { shape, values });
    }
    TopicModel::from_parts(&parts).unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}
