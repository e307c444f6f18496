use rankwise_testkit::{THEMES, themed_documents};
use rankwise_topics::{Description, Lda};

use crate::exact_model;

#[test]
fn typical_documents_are_about_their_topic_and_bars_fit_their_words() {
    let documents = themed_documents(400, 2);
    let texts: Vec<String> = documents.iter().map(|document| document.text.clone()).collect();
    let model = Lda::new(8).fit_text(&texts).unwrap().model;
    let shares = model.transform_text(&texts).unwrap();
    let description = Description {
        explorer: true,
        shares: Some(&shares),
        texts: Some(&texts),
        ..Default::default()
    };
    let components = model.summary(&description).unwrap().components.unwrap();
    let mut listing = Vec::new();
    for (topic, item) in components.items.iter().enumerate() {
        let words = model.words(topic, 3);
        let theme = THEMES
            .iter()
            .position(|(_, list)| words.iter().all(|w| list.contains(w.as_str())))
            .unwrap();
        assert_eq!(item.examples.len(), 5);
        for example in &item.examples {
            let number: usize = example.name.strip_prefix("Document ").unwrap().parse().unwrap();
            assert!(documents[number - 1].shares[theme] > 0.8);
            assert!(texts[number - 1].starts_with(example.text.trim_end_matches('…')));
        }
        for &(term, weight) in item.rankings.iter().flatten() {
            assert!(weight > 0.0 && weight <= components.terms[term].total);
        }
        listing.push(format!("{:.2} {}", item.size, item.label));
    }
    insta::assert_snapshot!(listing.join("\n"));
}

#[test]
fn topics_that_share_words_lie_close_on_the_map() {
    let topics =
        [[0.6, 0.4, 0.0, 0.0], [0.0, 0.0, 0.7, 0.3], [0.3, 0.6, 0.1, 0.0], [0.0, 0.1, 0.3, 0.6]];
    let model = exact_model(&topics.map(Vec::from), &[1.0; 4]);
    let items = model
        .summary(&Description { explorer: true, ..Default::default() })
        .unwrap()
        .components
        .unwrap()
        .items;
    let distance = |a: usize, b: usize| {
        (items[a].position[0] - items[b].position[0])
            .hypot(items[a].position[1] - items[b].position[1])
    };
    assert!(3.0 * distance(0, 2).max(distance(1, 3)) < distance(0, 1).min(distance(2, 3)));
}
