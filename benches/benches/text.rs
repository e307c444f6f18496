//! Text to counts.

mod common;

use rankwise_text::Vectorizer;

fn main() {
    let texts = common::texts();
    let accented: Vec<String> = texts.iter().map(|text| text.replace('a', "ä")).collect();
    common::bench("text: count 20,000 texts", || Vectorizer::new().fit(&texts).unwrap());
    common::bench("text: count 20,000 accented texts", || {
        Vectorizer::new().fit(&accented).unwrap()
    });
}
