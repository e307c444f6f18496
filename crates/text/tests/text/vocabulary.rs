use rankwise_core::{Csr, Part, Parts};
use rankwise_text::{Vectorizer, Vocabulary};

#[test]
fn new_text_keeps_its_rows_and_ignores_unseen_words() {
    let vocabulary = Vectorizer::new().fit(&["fox hen"]).unwrap().vocabulary;
    let expected = Csr::from_rows(2, [vec![], vec![(1, 2.0)], vec![]]).unwrap();
    assert_eq!(vocabulary.transform(&["", "Hen owl hen's", "owl"]).unwrap(), expected);
    assert_eq!(vocabulary.transform(&[""; 0]).unwrap().view().nrows(), 0);
}

#[test]
fn words_are_looked_up_as_text_is_read() {
    let vocabulary = Vectorizer::new().stem(true).fit(&["café computers"]).unwrap().vocabulary;
    let found = [" CAFE\u{301} ", "Computing", "computer’s", "the", ""]
        .map(|word| vocabulary.index_of(word));
    assert_eq!(found, [Some(0), Some(1), Some(1), None, None]);
}

#[test]
fn listed_words_may_have_any_case_and_repeat() {
    let words = ["Apple", "apple", "NASA", "the", "1990", "apple", "x", "c++", "c"];
    let vocabulary = Vocabulary::from_words(words.map(String::from).to_vec());
    assert_eq!(words.map(|word| vocabulary.index_of(word).unwrap()), [0, 1, 2, 3, 4, 1, 6, 7, 8]);
    let counts = vocabulary.transform(&["The Apple, apple APPLE nasa 1990 X"]).unwrap();
    assert_eq!(
        counts.view().row(0),
        (&[0, 1, 2, 3, 4, 6][..], &[1.0, 2.0, 1.0, 1.0, 1.0, 1.0][..])
    );

    let mut parts = Parts::new("test");
    vocabulary.add_to(&mut parts);
    assert_eq!(Vocabulary::from_parts(&parts), Ok(vocabulary));
}

#[test]
fn stored_stop_words_outrank_the_built_in_list() {
    let mut parts = Parts::new("test");
    Vectorizer::new().stem(true).fit(&["likes"]).unwrap().vocabulary.add_to(&mut parts);
    assert_eq!(Vocabulary::from_parts(&parts).unwrap().index_of("like"), None);
    parts.insert("text_stop_words", Part::Strings(vec![]));
    assert_eq!(Vocabulary::from_parts(&parts).unwrap().index_of("like"), Some(0));
}

#[test]
fn stop_entries_are_read_as_text_is() {
    let vectorizer = Vectorizer::new().extra_stop_words(["COVID-19", "new york"]);
    let fitted = vectorizer.fit(&["Covid-19 cases in New York"]).unwrap();
    assert_eq!(fitted.vocabulary.words(), ["cases"]);
}

#[test]
fn text_that_the_vocabulary_cannot_see_gets_a_warning() {
    let vocabulary = Vectorizer::new().fit(&["cats chase mice"]).unwrap().vocabulary;
    let warnings = |text| vocabulary.transform_with_warnings(&[text]).unwrap().1;
    assert!(warnings("the cats and the dogs chase").is_empty());
    assert!(warnings("Katzen jagen gern mice")[0].starts_with("only 25%"));
    let phrases = Vocabulary::from_words(vec!["new york".into(), "york".into()]);
    assert!(phrases.transform_with_warnings(&["new york"]).unwrap().1[0].contains("phrases"));
}

#[test]
fn counts_over_other_words_are_aligned_by_name() {
    let names = |words: [&str; 3]| words.map(String::from).to_vec();
    let vocabulary = Vocabulary::from_words(names(["a", "b", "c"]));
    let counts = Csr::from_rows(3, [[(0, 1.0), (1, 2.0), (2, 3.0)]]).unwrap();
    let aligned = vocabulary.align(&counts, &names(["c", "new", "a"]));
    assert_eq!(aligned, Csr::from_rows(3, [[(0, 3.0), (2, 1.0)]]));
    assert!(vocabulary.align(&counts, &names(["c", "new", "a"])[..2]).is_err());
}
