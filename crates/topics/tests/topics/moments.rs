use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rankwise_core::Silent;
use rankwise_linalg::{Mat, SymmetricOperator};
use rankwise_topics::moments::{Cooccurrence, WordSpace};
use rankwise_topics::{Corpus, Csr, Lda};

use crate::{assert_close, compare, planted};

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn the_operator_counts_pairs_of_distinct_tokens(
        mut documents in prop::collection::vec(prop::collection::vec(0usize..20, 0..9), 30..60),
    ) {
        documents.extend((0..20).map(|word| vec![word, (word + 1) % 20]));
        let mut pairs = Mat::<f64>::zeros(20, 20);
        for tokens in &documents {
            for (i, j) in (0..tokens.len()).flat_map(|i| (0..tokens.len()).map(move |j| (i, j))) {
                if i != j {
                    pairs[(tokens[i], tokens[j])] += 1.0 / (tokens.len() - 1) as f64;
                }
            }
        }
        let p: Vec<f64> = pairs.row_iter().map(|row| row.sum()).collect();
        let rows = documents.iter().map(|tokens| tokens.iter().map(|&word| (word as u32, 1.0)));
        let counts = Csr::from_rows(20, rows).unwrap();
        let core: Vec<usize> = (2..20).rev().collect();
        let operator = Cooccurrence::new(&Corpus::new(&counts).unwrap(), &core, 1);
        let identity = Mat::identity(18, 18);

        let square = Mat::from_fn(18, 18, |i, j| pairs[(core[i], core[j])] / (p[core[i]] * p[core[j]]).sqrt());
        prop_assert!((operator.apply(identity.as_ref()) - square).norm_max() < 1e-6);
        let tall = Mat::from_fn(20, 18, |i, j| pairs[(i, core[j])] / p[i] / p[core[j]].sqrt());
        prop_assert!((operator.extend(identity.as_ref()) - tall).norm_max() < 1e-6);
    }
}

#[test]
fn the_moments_alone_give_pure_anchors_the_prior_and_the_dirichlet_cooccurrence() {
    let truth = planted(1);
    let counts = truth.sample(20_000, 60.0, 1).counts;
    let space = WordSpace::new(&Corpus::new(&counts).unwrap(), 6, &[], 0, &Silent).unwrap();
    assert!((space.eigenvalues()[0] - 1.0).abs() < 0.1);
    for anchor in space.anchors(6).unwrap() {
        let joint =
            || truth.topics.iter().zip(&truth.alpha).map(|(topic, alpha)| topic[anchor] * alpha);
        assert!(
            joint().fold(0.0, f64::max) / joint().sum::<f64>() > 0.97,
            "word {anchor} is shared"
        );
    }

    let model = space.recover(&[0, 1, 2, 3, 4, 5]).unwrap().model;
    assert!(compare(&truth, &model).worst() < 0.06);
    assert_close(model.alpha(), &truth.alpha, 0.02);
    let refined = Lda::new(6).anchors(0..6).fit(&counts).unwrap().model;
    let (alpha, sum) = (&truth.alpha, 0.9);
    let dirichlet =
        Mat::from_fn(6, 6, |a, b| alpha[a] * (alpha[b] + f64::from(a == b)) / (sum * (sum + 1.0)));
    for model in [model, refined] {
        assert!((model.cooccurrence() - &dirichlet).norm_max() < 0.01);
        assert!((0..6).all(|topic| model.separability(topic).purity > 0.99));
    }
}

#[test]
fn one_huge_document_does_not_take_over_the_start() {
    let truth = planted(2);
    let counts = truth.sample(3000, 50.0, 1).counts;
    let rows = counts
        .view()
        .rows()
        .map(|(words, counts)| words.iter().copied().zip(counts.to_vec()).collect());
    let giant: Vec<(u32, f64)> =
        (0..300).map(|word| (word, 1e7 * truth.topics[0][word as usize])).collect();
    let counts = Csr::from_rows(300, rows.chain([giant])).unwrap();
    let space = WordSpace::new(&Corpus::new(&counts).unwrap(), 6, &[], 0, &Silent).unwrap();
    let owner = |word: usize| {
        (0..6).max_by(|&a, &b| truth.topics[a][word].total_cmp(&truth.topics[b][word]))
    };
    let mut owners: Vec<_> = space.anchors(6).unwrap().into_iter().filter_map(owner).collect();
    owners.sort();
    assert_eq!(owners, [0, 1, 2, 3, 4, 5]);
    assert!(compare(&truth, &Lda::new(6).fit(&counts).unwrap().model).worst() < 0.2);
}
