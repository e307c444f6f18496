//! Judges the language of a corpus by the stop words in a sample.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Language, fold, pieces, unspaced, words};

const SAMPLE_DOCUMENTS: usize = 400;
const SAMPLE_BYTES: usize = 100_000;
/// Even a short list covers this share of prose in its language; chance matches cover less.
const EVIDENT_SHARE: f64 = 0.04;
/// A list that covers this share leaves no room for a second language worth a list.
const SETTLED_SHARE: f64 = 0.42;

/// The languages that the text is evidently in, the main one first. `expected` wins close calls.
pub(crate) fn languages(texts: &[&str], expected: Language) -> Vec<Language> {
    let mut sample = sample(texts);
    let total = sample.values().sum::<usize>() as f64;
    let keys = |language: Language| -> FxHashSet<String> {
        language.stop_words().map(|word| fold::key_of(word, Language::None)).collect()
    };
    let expected_hits: usize = keys(expected).iter().filter_map(|word| sample.get(word)).sum();
    if expected_hits as f64 >= SETTLED_SHARE * total {
        return vec![expected];
    }
    let lists: Vec<_> =
        Language::ALL.par_iter().map(|&language| (language, keys(language))).collect();
    let mut found = Vec::new();
    loop {
        // Languages share words by chance, so it takes several, and more for a second language.
        let needed = if found.is_empty() { 5 } else { 10 };
        let scores = lists.iter().filter_map(|(language, list)| {
            let hits = || list.iter().filter_map(|word| sample.get_key_value(word));
            let variety: usize = hits().map(|(word, _)| evidence(word)).sum();
            let tokens: usize = hits().map(|(_, count)| count).sum();
            let score = tokens * if *language == expected { 3 } else { 2 };
            let is_evident = variety >= needed && tokens as f64 >= EVIDENT_SHARE * total;
            is_evident.then_some((score, *language, list))
        });
        let Some((_, language, list)) = scores.max_by_key(|&(score, ..)| score) else {
            return found;
        };
        sample.retain(|word, _| !list.contains(word));
        found.push(language);
    }
}

/// How much one stop word says of its language: more, the fewer languages share its script.
fn evidence(word: &str) -> usize {
    if word.contains(unspaced::contains) { 5 } else { 1 + usize::from(!word.is_ascii()) }
}

/// Counts the words at the start of evenly spread documents, except numbers and Latin letters.
fn sample(texts: &[&str]) -> FxHashMap<String, usize> {
    let documents = texts.len().min(SAMPLE_DOCUMENTS);
    let mut counts = FxHashMap::default();
    for index in 0..documents {
        // Multiples of the golden ratio fall into step with no periodic order of documents.
        let position = (index as f64 * std::f64::consts::GOLDEN_RATIO).fract() * texts.len() as f64;
        let text = pieces::unescape(
            texts[if documents == texts.len() { index } else { position as usize }],
        );
        let mut budget = SAMPLE_BYTES / documents;
        pieces::for_each_piece(&text, |piece| {
            let piece = &text[piece];
            let piece = &piece[..piece.floor_char_boundary(budget)];
            budget -= piece.len();
            words::for_each_word(piece, &mut |word| {
                if word.len() > 1 && word.chars().any(char::is_alphabetic) {
                    *counts.entry(fold::key_of(word, Language::None)).or_default() += 1;
                }
            });
        });
    }
    counts
}
