//! What a page shows of each topic.

use std::collections::BTreeMap;

use rankwise_core::summary::{Component, Components, Example, Term};
use rankwise_core::{Result, largest};
use rankwise_text::excerpt;
use rayon::prelude::*;

use super::{Description, map};
use crate::TopicModel;

const BARS: usize = 20;
const RELEVANCE_STEPS: usize = 10;
const COMPANIONS: usize = 3;
const EXAMPLES: usize = 5;
const EXCERPT_CHARACTERS: usize = 300;

pub(super) fn components(model: &TopicModel, description: &Description<'_>) -> Result<Components> {
    let (k, sizes) = (model.topic_count(), model.sizes());
    let relevance_steps: Vec<f64> =
        (0..=RELEVANCE_STEPS).map(|i| i as f64 / RELEVANCE_STEPS as f64).collect();
    let initial_step = (description.relevance * RELEVANCE_STEPS as f64).round() as usize;
    let rankings = relevance_steps.par_iter().map(|&relevance| {
        let rarities = model.rarities(relevance);
        (0..k).map(|topic| model.best_words(topic, BARS, &rarities)).collect()
    });
    let rankings: Vec<Vec<Vec<usize>>> = rankings.collect();
    let mut places: BTreeMap<usize, usize> =
        rankings.iter().flatten().flatten().map(|&w| (w, 0)).collect();
    places.values_mut().enumerate().for_each(|(index, place)| *place = index);

    let part = |topic: usize, word: usize| {
        sizes[topic] * model.topic(topic)[word] / model.word_shares[word]
    };
    let term = |&word: &usize| Term {
        name: model.word(word),
        total: model.word_totals[word],
        spread: (0..k)
            .map(|topic| (topic, part(topic, word)))
            .filter(|(_, part)| *part >= 0.01)
            .collect(),
    };
    let cooccurrence = model.cooccurrence();
    let margins: Vec<f64> = cooccurrence.row_iter().map(|row| row.sum()).collect();
    let items = map::positions(model)?.into_par_iter().enumerate().map(|(topic, position)| {
        let bar = |&word: &usize| (places[&word], part(topic, word) * model.word_totals[word]);
        let lift = |other: usize| cooccurrence[(topic, other)] / (margins[topic] * margins[other]);
        let above_chance = (0..k).map(|other| if other == topic { 0.0 } else { lift(other) - 1.0 });
        let label: Vec<String> =
            rankings[initial_step][topic].iter().take(3).map(|&w| model.word(w)).collect();
        Component {
            label: label.join(", "),
            size: sizes[topic],
            position,
            rankings: rankings.iter().map(|step| step[topic].iter().map(bar).collect()).collect(),
            companions: largest(above_chance, COMPANIONS)
                .into_iter()
                .map(|t| (t, lift(t)))
                .collect(),
            examples: examples(model, description, topic),
        }
    });
    Ok(Components {
        noun: "Topic".into(),
        term_noun: "word".into(),
        example_noun: "document".into(),
        table: "topics".into(),
        items: items.collect(),
        terms: places.keys().map(term).collect(),
        relevance_steps,
        initial_step,
    })
}

/// The documents with the largest share of a topic, leaving out empty ones and repeats.
fn examples(model: &TopicModel, description: &Description<'_>, topic: usize) -> Vec<Example> {
    let Some(shares) = description.shares else { return Vec::new() };
    let has_words =
        |document| description.counts.is_none_or(|counts| !counts.row(document).0.is_empty());
    let scores =
        shares.rows().enumerate().map(|(d, row)| if has_words(d) { row[topic] } else { 0.0 });
    let mut examples: Vec<Example> = Vec::new();
    for document in largest(scores, 20 * EXAMPLES) {
        let text = match (description.texts, description.counts) {
            (Some(texts), _) => excerpt(&texts[document], EXCERPT_CHARACTERS),
            (None, Some(counts)) => {
                let (words, counts) = counts.row(document);
                let commonest = largest(counts.iter().copied(), BARS).into_iter();
                commonest
                    .map(|entry| model.word(words[entry] as usize))
                    .collect::<Vec<_>>()
                    .join(" ")
            }
            (None, None) => String::new(),
        };
        if text.is_empty() || examples.iter().all(|example| example.text != text) {
            let number = || format!("Document {}", document + 1);
            let name = description.names.map_or_else(number, |names| names[document].clone());
            examples.push(Example { name, share: shares.row(document)[topic], text });
        }
        if examples.len() == EXAMPLES {
            break;
        }
    }
    examples
}
