//! Input that is unusual, or wrong.

use std::ops::ControlFlow;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rankwise_core::{Persist, Progress, Status};
use rankwise_testkit::battery;
use rankwise_topics::text::Vocabulary;
use rankwise_topics::{Csr, Description, Error, Lda, TopicModel};

use crate::{assert_close, compare, planted};

fn rows(counts: &Csr) -> Vec<Vec<(u32, f64)>> {
    counts
        .view()
        .rows()
        .map(|(words, counts)| words.iter().copied().zip(counts.to_vec()).collect())
        .collect()
}

#[test]
fn the_battery() {
    let [refined, moments] = [true, false].map(|refine| {
        battery(
            &[],
            |counts, k, seed| Ok(Lda::new(k).seed(seed).refine(refine).fit(counts)?.model),
            |model: &TopicModel, counts| Ok(model.transform(counts)?.values().to_vec()),
        )
    });
    assert_eq!(refined, moments);
    insta::assert_snapshot!(refined);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn any_small_corpus_gives_distributions_or_an_error(
        rows in prop::collection::vec(
            prop::collection::vec((0u32..9, prop::sample::select(&[0.0, 1e-11, 0.3, 1.0, 1.0, 2.0, 7.0, 1e11])), 0..6),
            1..12,
        ),
        k in 1usize..6,
        refine: bool,
    ) {
        let counts = Csr::from_rows(10, rows).unwrap();
        let words = counts.view().transpose().unwrap();
        let occurring = words.view().rows().filter(|(_, counts)| counts.iter().any(|&n| n > 0.0)).count();
        let fit = Lda::new(k).refine(refine).fit(&counts);
        prop_assert_eq!(fit.is_ok(), k <= occurring, "{:?}", fit.err());
        let Ok(fit) = fit else { return Ok(()) };
        prop_assert!(fit.report.objective.iter().all(|value| value.is_finite()));
        let model = TopicModel::from_parts(&fit.model.to_parts()).unwrap();
        let shares = model.transform(&counts).unwrap();
        for row in shares.rows().chain((0..k).map(|topic| model.topic(topic))) {
            prop_assert!(row.iter().all(|&p| p > 0.0) && (row.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        }
        let description = Description { explorer: true, shares: Some(&shares), ..Default::default() };
        let items = model.summary(&description).unwrap().components.unwrap().items;
        prop_assert!(items.iter().flat_map(|item| item.position).all(f64::is_finite));
    }
}

#[test]
fn words_that_never_occur_change_nothing() {
    let counts = planted(1).sample(500, 40.0, 1).counts;
    let wide = Csr::from_rows(50_000, rows(&counts)).unwrap();
    let [plain, padded] = [&counts, &wide].map(|counts| Lda::new(6).fit(counts).unwrap().model);
    assert_close(padded.alpha(), plain.alpha(), 1e-4);
    assert_close(&padded.topic(0)[..300], plain.topic(0), 1e-3);
    assert!(padded.top_words(0, 1000, 0.0).iter().all(|&word| word < 300));
    let unseen =
        padded.transform(&Csr::from_rows(50_000, [vec![(400, 9.0)], vec![]]).unwrap()).unwrap();
    assert_eq!(unseen.row(0), unseen.row(1));
}

#[test]
fn boilerplate_duplicates_and_fractions_leave_the_topics_standing() {
    let truth = planted(2);
    let clean = rows(&truth.sample(1500, 60.0, 1).counts);
    let mut repeated = clean.clone();
    repeated.extend(vec![(300..320).map(|word| (word, 2.0)).collect(); 300]);
    let mut truth_and_boilerplate = truth.clone();
    truth_and_boilerplate.topics.iter_mut().for_each(|topic| topic.resize(320, 0.0));
    let model = Lda::new(7).fit(&Csr::from_rows(320, repeated).unwrap()).unwrap().model;
    assert!(compare(&truth_and_boilerplate, &model).worst() < 0.2);

    // The second scale leaves under one token a document, so the priors blur the topics.
    for (scale, bound) in [(0.37, 0.2), (0.01, 0.8)] {
        let scaled = clean.iter().map(|row| row.iter().map(|&(word, count)| (word, count * scale)));
        let model = Lda::new(6).fit(&Csr::from_rows(300, scaled).unwrap()).unwrap().model;
        assert!(compare(&truth, &model).mean() < bound, "{scale}: {:?}", compare(&truth, &model));
    }
}

#[test]
fn a_corpus_too_small_for_its_moments_gets_a_seeded_start_and_a_warning() {
    let counts =
        Csr::from_rows(4, [vec![(0, 2.0), (1, 2.0)], vec![(2, 2.0), (3, 2.0)], vec![]]).unwrap();
    let fit = Lda::new(3).fit(&counts).unwrap();
    let shares = fit.model.transform(&counts).unwrap();
    assert!((shares.matrix().row(0) - shares.matrix().row(1)).norm_l1() > 1.0, "{shares:?}");
    insta::assert_snapshot!(fit.report.warnings.join("\n"));
}

#[test]
fn sentences_that_share_no_word_each_get_a_topic() {
    let texts =
        ["Cats purr and chase mice", "Stocks fell as markets closed", "Bake bread with flour"];
    let model = Lda::new(3).fit_text(&texts).unwrap().model;
    let shares = model.transform_text(&texts).unwrap();
    let leaders = shares.rows().filter_map(|row| row.iter().position(|&share| share > 0.7));
    let mut leaders: Vec<usize> = leaders.collect();
    leaders.sort();
    assert_eq!(leaders, [0, 1, 2]);
}

#[test]
fn a_named_anchor_survives_a_held_out_split_and_a_seeded_start() {
    let mut documents = rows(&planted(1).sample(10, 30.0, 1).counts);
    documents[4].push((300, 1.0));
    let counts = Csr::from_rows(301, documents).unwrap();
    for seed in 0..12 {
        Lda::new(1).anchors([300]).seed(seed).choose(&[2, 3], &counts, None).unwrap();
    }
    let single_words = Csr::from_rows(3, [[(0, 1.0)], [(1, 1.0)], [(2, 1.0)]]).unwrap();
    let model = Lda::new(2).anchors([2]).refine(false).fit(&single_words).unwrap().model;
    assert!(model.topic(1)[2] < 0.001 && model.topic(0)[2] > 0.5);
}

#[test]
fn a_fit_can_be_cut_short_or_cancelled() {
    let counts = planted(1).sample(200, 40.0, 1).counts;
    let report = Lda::new(6).max_iterations(3).fit(&counts).unwrap().report;
    assert_eq!(
        (report.status, report.iterations, report.warnings.len()),
        (Status::IterationLimit, 3, 1)
    );
    let impatient = |progress: Progress| match progress.done {
        ..10 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    assert_eq!(Lda::new(6).observer(&impatient).fit(&counts).unwrap_err(), Error::Cancelled);
}

#[test]
fn errors_name_their_cause() {
    let counts = Csr::from_rows(3, [[(0, 2.0), (1, 2.0)]]).unwrap();
    let two_words = Vocabulary::from_words(vec!["a".into(), "b".into()]);
    let model = Lda::new(1).fit(&counts).unwrap().model;
    let errors = [
        Lda::new(1).fit_named(&counts, Some(&two_words)).unwrap_err(),
        Lda::new(1).fit_text(&["the and of", ""]).unwrap_err(),
        Lda::new(1).anchors([0, 1]).fit(&counts).unwrap_err(),
        Lda::new(2).anchors([1, 1]).fit(&counts).unwrap_err(),
        Lda::new(2).anchors([2]).fit(&counts).unwrap_err(),
        Lda::new(1).anchors(["zebra"]).fit_text(&["cats purr"]).unwrap_err(),
        Lda::new(1).max_iterations(0).fit(&counts).unwrap_err(),
        Lda::new(1).choose(&[1, 2], &counts, None).unwrap_err(),
        model.transform_text(&["words"]).unwrap_err(),
        model.transform(&Csr::from_rows(3, [[(0, -1.0)]]).unwrap()).unwrap_err(),
        model.perplexity(&Csr::from_rows(3, [[(2, 5.0)]]).unwrap(), 0).unwrap_err(),
        model.summary(&Description { relevance: 2.0, ..Default::default() }).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}

#[test]
fn an_anchor_keeps_its_column_among_empty_ones() {
    let counts = planted(1).sample(500, 40.0, 1).counts;
    let spread =
        rows(&counts).into_iter().map(|row| row.into_iter().map(|(word, n)| (9 * word + 4, n)));
    let wide = Csr::from_rows(3000, spread).unwrap();
    let word = counts.view().row(0).0[0] as usize;
    let plain = Lda::new(6).anchors([word]).fit(&counts).unwrap().model;
    let hashed = Lda::new(6).anchors([9 * word + 4]).fit(&wide).unwrap().model;
    let gathered = Vec::from_iter(hashed.topic(0).iter().copied().skip(4).step_by(9).take(300));
    assert_close(&gathered, plain.topic(0), 1e-3);
    assert!(hashed.topic(0).iter().all(|&share| share > 0.0));
    assert_close(&[hashed.topic(0).iter().sum()], &[1.0], 1e-12);
}
