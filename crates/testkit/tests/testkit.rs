//! The planted truths are what they claim to be.

use rankwise_testkit::{PlantedLda, TopicShape, match_rows, themed_documents};

#[test]
fn word_frequencies_approach_the_planted_mixture() {
    let planted = PlantedLda::new(vec![0.3, 0.1], 20, TopicShape::Zipf(0.5), 1).with_anchors(0.1);
    assert!((planted.topics[0][0] - 0.1).abs() < 1e-12 && planted.topics[1][0] == 0.0);
    let counts = planted.sample(20_000, 30.0, 2).counts.view().transpose().unwrap();
    for (word, (_, values)) in counts.view().rows().enumerate() {
        let expected = 0.75 * planted.topics[0][word] + 0.25 * planted.topics[1][word];
        assert!((values.iter().sum::<f64>() / 600_000.0 - expected).abs() < 0.003);
    }
}

#[test]
fn matching_beats_the_greedy_choice() {
    let matching = match_rows(&[vec![1.0], vec![3.0]], [&[1.9][..], &[0.0]]);
    assert_eq!(matching.partners, [1, 0]);
    assert!((matching.mean() - 1.05).abs() < 1e-12);
}

#[test]
fn themed_text_is_the_same_everywhere() {
    insta::assert_snapshot!(themed_documents(1, 0)[0].text);
}
