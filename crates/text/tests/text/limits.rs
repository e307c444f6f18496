use rankwise_text::Vectorizer;

use crate::{invented_word, unfiltered, words_of};

#[test]
fn defaults_drop_the_rare_and_the_ubiquitous_but_keep_two_themes() {
    let theme = |index| if index < 120 { "planet orbit" } else { "bread flour" };
    let texts: Vec<_> = (0..200)
        .map(|index| format!("{} newsletters {}", theme(index), invented_word(index)))
        .collect();
    let fitted = Vectorizer::new().stem(true).fit(&texts).unwrap();
    assert_eq!(fitted.vocabulary.words(), ["bread", "flour", "orbit", "planet"]);
    insta::assert_snapshot!(fitted.warnings.join("\n"));
}

#[test]
fn defaults_give_way() {
    let default = Vectorizer::new();
    assert_eq!(words_of(&default, &["red fox", "red hen", "red owl"]), "fox hen owl red");
    assert_eq!(words_of(&default, &["same text"; 500]), "text");
    assert_eq!(words_of(&default, &["b c", "x"]), "b c x");
    let distinct: Vec<_> = (0..500).map(invented_word).collect();
    assert_eq!(default.fit(&distinct).unwrap().vocabulary.words().len(), 500);
}

#[test]
fn explicit_limits_are_inclusive() {
    let texts = ["ant bee cow", "ant bee", "ant dove", "ant"];
    assert_eq!(words_of(&unfiltered().min_documents(2), &texts), "ant bee");
    assert_eq!(words_of(&unfiltered().max_share(0.5), &texts), "bee cow dove");
    assert_eq!(words_of(&unfiltered().max_words(3), &texts), "ant bee cow");
    assert_eq!(words_of(&unfiltered().min_length(4), &texts), "dove");
}

#[test]
fn the_default_cap_is_reported() {
    let text: Vec<_> = (0..100_001).map(invented_word).collect();
    let fitted = Vectorizer::new().fit(&[text.join(" ")]).unwrap();
    assert_eq!(fitted.vocabulary.words().len(), 100_000);
    insta::assert_snapshot!(fitted.warnings.join("\n"));
}

#[test]
fn copies_of_one_document_do_not_remove_its_words() {
    let mut texts: Vec<String> =
        (0..40).map(|i| format!("{} shared{}", invented_word(i), i % 4)).collect();
    texts.extend(vec!["shared0 notice".to_string(); 400]);
    let fitted = Vectorizer::new().fit(&texts).unwrap();
    assert!(fitted.vocabulary.index_of("shared0").is_some());
    assert_eq!(fitted.counts.view().row(439).1, [1.0, 1.0]);
}
