use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rankwise_core::Parts;
use rankwise_text::{Language, Vectorized, Vectorizer, Vocabulary};

use crate::{invented_word, unfiltered};

fn rows(fitted: &Vectorized) -> Vec<BTreeMap<String, f64>> {
    let word = |&column: &u32| fitted.vocabulary.words()[column as usize].clone();
    let rows = fitted.counts.view().rows();
    rows.map(|(columns, counts)| columns.iter().map(word).zip(counts.iter().copied()).collect())
        .collect()
}

fn full_width(c: char) -> char {
    if c.is_ascii_alphanumeric() { char::from_u32(c as u32 + 0xfee0).unwrap() } else { c }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn plain_words_are_counted_as_a_naive_count_does(
        texts in prop::collection::vec("((ab|Cd|ef){1,10}[ ,!\n-]{1,2} ){1,30}", 1..6),
    ) {
        let naive = texts.iter().map(|text| {
            let mut counts = BTreeMap::new();
            for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
                *counts.entry(word.to_lowercase()).or_insert(0.0) += 1.0;
            }
            counts
        });
        prop_assert_eq!(rows(&unfiltered().fit(&texts).unwrap()), naive.collect::<Vec<_>>());
    }

    /// Full-width letters take the general path at every step.
    #[test]
    fn ascii_text_counts_as_its_full_width_twin(text in "([a-dsA-D0-2.,:;'_@/()-]{1,20} ){1,20}word") {
        let twin: String = text.chars().map(full_width).collect();
        prop_assert_eq!(unfiltered().fit(&[text]), unfiltered().fit(&[twin]));
    }

    #[test]
    fn a_stored_vocabulary_reproduces_the_training_counts(
        texts in prop::collection::vec(r"(\PC|[ -~]|[ <>&'@./]|[α-ωа-яıİß]{2,8} |[가-갛은을]){0,80} zebra", 1..5),
        language in prop::sample::select(Language::ALL),
    ) {
        let vectorizer = Vectorizer::new().language(language);
        let stemmed = vectorizer.clone().stem(true).fit(&texts);
        let fitted = stemmed.or_else(|_| vectorizer.fit(&texts)).unwrap();
        let mut parts = Parts::new("test");
        fitted.vocabulary.add_to(&mut parts);
        let stored = Vocabulary::from_parts(&parts).unwrap();
        prop_assert_eq!(stored.transform(&texts).unwrap(), fitted.counts);
        prop_assert!(stored.words().is_sorted_by(|a, b| a < b));
        for (column, word) in stored.words().iter().enumerate() {
            prop_assert_eq!(stored.index_of(word), Some(column));
        }
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let word = |document: usize, place: usize| {
        invented_word((document * document + place * place * 31) % 5003)
            + ["", "ed", "ings"][place % 3]
    };
    let text = |document| (0..document % 80).map(|place| word(document, place) + " ").collect();
    let texts: Vec<String> = (0..4000).map(text).collect();
    let fit = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Vectorizer::new().stem(true).max_words(3000).fit(&texts).unwrap())
    };
    assert!(fit(1) == fit(5));
}
