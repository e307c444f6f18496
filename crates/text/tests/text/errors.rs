use rankwise_core::{Part, Parts};
use rankwise_text::{Language, Vectorizer, Vocabulary};

#[test]
fn fitting_errors_name_the_cause() {
    let new = Vectorizer::new;
    let texts = ["red fox", "red hen"];
    let errors = [
        new().fit(&[""; 0]),
        new().fit(&["", "12 <p> !"]),
        new().fit(&["the and"]),
        new().min_length(9).fit(&["the fox"]),
        new().min_length(9).fit(&texts),
        new().min_documents(3).fit(&texts),
        new().max_share(0.1).fit(&texts),
        new().min_documents(2).max_share(0.5).fit(&texts),
        new().max_share(f64::NAN).fit(&texts),
        new().max_share(50.0).fit(&texts),
        new().max_words(0).fit(&texts),
        new().language(Language::Polish).stem(true).fit(&texts),
    ];
    let mut messages = errors.map(|result| result.unwrap_err().to_string()).to_vec();
    messages.push("elvish".parse::<Language>().unwrap_err().to_string());
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn damaged_parts_are_refused() {
    let mut whole = Parts::new("test");
    Vectorizer::new().stem(true).fit(&["red fox"]).unwrap().vocabulary.add_to(&mut whole);
    let damage = [
        ("text_version", Part::Number(2.0)),
        ("text_stem", Part::Number(0.5)),
        ("text_min_length", Part::Number(-1.0)),
        ("text_language", Part::Text("elvish".into())),
        ("text_language", Part::Text("polish".into())),
        ("text_stop_words", Part::Number(1.0)),
        ("text_terms", Part::Strings(vec!["red".into(); 2])),
        ("vocabulary", Part::Strings(vec![])),
    ];
    let messages = damage.map(|(name, part)| {
        let mut parts = whole.clone();
        parts.insert(name, part);
        Vocabulary::from_parts(&parts).unwrap_err().to_string()
    });
    insta::assert_snapshot!(messages.join("\n"));
}
