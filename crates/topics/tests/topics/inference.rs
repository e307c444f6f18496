use rankwise_topics::{Csr, Lda};

use crate::{assert_close, exact_model, planted};

#[test]
fn shares_match_the_exact_posterior_where_it_is_known() {
    let model = exact_model(&[vec![0.6, 0.0, 0.4], vec![0.0, 0.8, 0.2]], &[0.5, 1.5]);
    let rows = [vec![], vec![(0, 6.0), (1, 2.0)], vec![(2, 1.0)]];
    let shares = model.transform(&Csr::from_rows(3, rows).unwrap()).unwrap();
    assert_close(shares.row(0), &[0.25, 0.75], 1e-6);
    assert_close(shares.row(1), &[0.65, 0.35], 1e-6);
    // One token is of the first topic with odds 0.5 × 0.4 to 1.5 × 0.2.
    assert_close(shares.row(2), &[(0.5 + 0.4) / 3.0, (1.5 + 0.6) / 3.0], 1e-6);
}

#[test]
fn a_document_has_the_same_shares_alone_as_among_others() {
    let counts = planted(1).sample(300, 40.0, 1).counts;
    let model = Lda::new(6).fit(&counts).unwrap().model;
    let all = model.transform(&counts).unwrap();
    for document in [0, 17, 299] {
        let alone = model.transform(counts.view().slice_rows(document..document + 1)).unwrap();
        assert_eq!(alone.row(0), all.row(document));
    }
}

#[test]
fn a_uniform_topic_has_the_perplexity_of_its_vocabulary() {
    let model = exact_model(&[vec![1.0 / 300.0; 300]], &[1.0]);
    let perplexity = model.perplexity(&planted(1).sample(50, 30.0, 1).counts, 0).unwrap();
    assert!((perplexity - 300.0).abs() < 1e-3);
}

#[test]
fn coherence_meets_its_closed_forms() {
    let model = exact_model(&[vec![0.5, 0.5]], &[1.0]);
    let coherence = |documents: &[&[u32]]| {
        let rows = documents.iter().map(|words| words.iter().map(|&word| (word, 2.0)));
        model.coherence(&Csr::from_rows(2, rows).unwrap()).unwrap()[0]
    };
    let found = [
        coherence(&[&[0], &[1]]),
        coherence(&[&[0], &[1], &[0, 1], &[]]),
        coherence(&[&[0, 1], &[]]),
        coherence(&[&[0, 1]]),
        coherence(&[&[0, 1], &[0], &[], &[]]),
    ];
    assert_close(&found, &[-1.0, 0.0, 1.0, 1.0, 0.5], 1e-12);
}

#[test]
fn relevance_diversity_and_separability_follow_their_definitions() {
    let model = exact_model(&[vec![0.6, 0.3, 0.1], vec![0.7, 0.1, 0.2]], &[1.0, 1.0]);
    assert_eq!(model.top_words(0, 3, 1.0), [0, 1, 2]);
    assert_eq!(model.top_words(0, 9, 0.0), [1, 0, 2]);
    assert_eq!(model.diversity(), 0.5);
    assert_eq!(model.separability(0).anchor, 1);
    assert_close(&[model.separability(0).purity], &[0.75], 1e-12);
}
