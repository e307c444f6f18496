//! Tests of the public interface.

mod errors;
mod languages;
mod limits;
mod properties;
mod vocabulary;
mod words;

use rankwise_text::{Language, Vectorizer};

/// No stop words and no frequency limits.
fn unfiltered() -> Vectorizer {
    Vectorizer::new().language(Language::None).min_documents(1).max_share(1.0)
}

/// The vocabulary of some documents, joined by spaces.
fn words_of(vectorizer: &Vectorizer, texts: &[impl AsRef<str> + Sync]) -> String {
    vectorizer.fit(texts).unwrap().vocabulary.words().join(" ")
}

/// A different word for each number.
fn invented_word(number: usize) -> String {
    format!("word{number}")
}
