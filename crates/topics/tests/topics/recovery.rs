use rankwise_core::{Persist, Status};
use rankwise_linalg::simd::Isa;
use rankwise_testkit::{
    PlantedLda, THEMES, TopicShape, match_rows, themed_documents, with_threads,
};
use rankwise_topics::Lda;

use crate::{compare, exact_model, planted};

#[test]
fn one_run_recovers_the_topics_the_prior_and_the_shares() {
    for seed in 0..3 {
        let truth = planted(seed);
        let sample = truth.sample(3000, 60.0, seed);
        let fit = Lda::new(6).fit(&sample.counts).unwrap();
        assert_eq!((fit.report.status, fit.report.warnings), (Status::Converged, vec![]));
        let matching = compare(&truth, &fit.model);
        assert!(matching.worst() < 0.12, "{matching:?}");
        // Expected counts are smoother than true ones, so the prior's sum comes out somewhat high.
        let (alpha, sum) = (fit.model.alpha(), fit.model.alpha().iter().sum::<f64>());
        assert!((0.9..1.35).contains(&sum), "{alpha:?}");
        for (&partner, planted) in matching.partners.iter().zip(&truth.alpha) {
            assert!((alpha[partner] / sum - planted / 0.9).abs() < 0.02, "{alpha:?}");
        }
        let shares = fit.model.transform(&sample.counts).unwrap();
        let errors = shares.rows().zip(&sample.shares).map(|(found, planted)| {
            matching
                .partners
                .iter()
                .zip(planted)
                .map(|(&t, share)| (found[t] - share).abs())
                .sum::<f64>()
        });
        assert!(errors.sum::<f64>() / 3000.0 < 0.15);
        assert!(fit.model.sizes().is_sorted_by(|a, b| a >= b));
    }
}

#[test]
fn error_falls_with_more_documents_and_refinement_beats_the_moments() {
    let truth = planted(3);
    let errors = [500, 8000].map(|documents| {
        let counts = truth.sample(documents, 50.0, 1).counts;
        [false, true].map(|refine| {
            compare(&truth, &Lda::new(6).refine(refine).fit(&counts).unwrap().model).mean()
        })
    });
    let [[moments_few, refined_few], [moments_many, refined_many]] = errors;
    assert!(moments_many < 0.5 * moments_few && refined_many < 0.5 * refined_few, "{errors:?}");
    assert!(refined_few < moments_few && refined_many < moments_many, "{errors:?}");
}

#[test]
fn held_out_perplexity_comes_close_to_the_planted_model() {
    let truth = PlantedLda::new(vec![0.05; 40], 2000, TopicShape::Dirichlet(0.02), 1);
    let (training, test) = (truth.sample(4000, 80.0, 1).counts, truth.sample(500, 80.0, 2).counts);
    let model = Lda::new(40).fit(&training).unwrap().model;
    assert!(compare(&truth, &model).worst() < 0.25);
    let best = exact_model(&truth.topics, &truth.alpha).perplexity(&test, 0).unwrap();
    assert!((model.perplexity(&test, 0).unwrap() / best - 1.0).abs() < 0.03);
}

#[test]
fn very_short_documents_do_not_blur_the_topics() {
    let truth = planted(4);
    let model = Lda::new(6).fit(&truth.sample(30_000, 4.0, 1).counts).unwrap().model;
    assert!(compare(&truth, &model).mean() < 0.2, "{:?}", compare(&truth, &model));
    assert!((0.9..1.35).contains(&model.alpha().iter().sum::<f64>()), "{:?}", model.alpha());
}

#[test]
fn long_documents_and_short_runs_still_learn_the_prior() {
    let truth = PlantedLda::new(vec![0.3; 10], 3000, TopicShape::Dirichlet(0.02), 1);
    for (length, passes) in [(1000.0, 500), (10_000.0, 500), (200.0, 8)] {
        let counts = truth.sample(300, length, 1).counts;
        let model = Lda::new(10).max_iterations(passes).fit(&counts).unwrap().model;
        let sum: f64 = model.alpha().iter().sum();
        assert!((2.0..4.5).contains(&sum), "{length}: {sum}");
    }
    let counts = truth.sample(300, 10_000.0, 1).counts;
    let moments = compare(&truth, &Lda::new(10).refine(false).fit(&counts).unwrap().model);
    assert!(moments.mean() < 0.2, "{moments:?}");
}

#[test]
fn comparing_numbers_of_topics_finds_the_planted_one() {
    let counts = planted(5).sample(1500, 60.0, 1).counts;
    let choice = Lda::new(1).choose(&[20, 3, 6, 3], &counts, None).unwrap();
    assert_eq!(choice.candidates.iter().map(|c| c.topics).collect::<Vec<_>>(), [3, 6, 20]);
    // Copies on both sides of the split would reward learning by heart.
    let copies = counts.view().select_rows((0..1200).map(|document| document % 200));
    assert_eq!(Lda::new(1).choose(&[6, 60], &copies, None).unwrap().fit.model.topic_count(), 6);
    assert_eq!(choice.fit.model.to_parts(), Lda::new(6).fit(&counts).unwrap().model.to_parts());
}

#[test]
fn raw_text_gives_its_themes_and_named_anchors_lead() {
    let texts: Vec<String> =
        themed_documents(400, 1).into_iter().map(|document| document.text).collect();
    let model = Lda::new(8).anchors(["Boat", "recipe"]).fit_text(&texts).unwrap().model;
    let theme = |topic| {
        let words = model.words(topic, 8);
        let holds_all =
            |(_, list): &&(&str, &str)| words.iter().all(|w| list.split(' ').any(|x| x == w));
        THEMES.iter().find(holds_all).expect("the top words are all of one theme").0
    };
    let mut themes: Vec<&str> = (0..8).map(theme).collect();
    assert_eq!(themes[..2], ["sailing", "cooking"]);
    themes.sort();
    themes.dedup();
    assert_eq!(themes.len(), 8);
}

#[test]
fn every_thread_count_gives_the_same_bits() {
    let truth = PlantedLda::new(vec![0.1; 24], 3000, TopicShape::Zipf(0.05), 1);
    let counts = truth.sample(5000, 60.0, 1).counts;
    let [one, two, seven] = [1, 2, 7].map(|threads| {
        with_threads(threads, || {
            let model = Lda::new(24).seed(3).max_iterations(15).fit(&counts).unwrap().model;
            (model.to_parts(), model.transform(&counts).unwrap(), model.perplexity(&counts, 1))
        })
    });
    assert!(one == two && one == seven);
}

#[test]
fn every_instruction_set_gives_the_same_topics() {
    let counts = planted(6).sample(400, 40.0, 1).counts;
    // These widths reach each unrolled form of the kernel, the general one, and that for long rows.
    for k in [3, 20, 40, 60, 70, 90, 100, 120, 130, 250] {
        let fit = |isa| Lda::new(k).isa(isa).max_iterations(12).fit(&counts).unwrap();
        let fits: Vec<_> = Isa::available().into_iter().map(fit).collect();
        let scalar = fits.last().unwrap();
        let topics: Vec<Vec<f64>> =
            (0..k).map(|topic| scalar.model.topic(topic).to_vec()).collect();
        for fit in &fits {
            assert!(match_rows(&topics, (0..k).map(|topic| fit.model.topic(topic))).worst() < 1e-3);
            assert!((fit.report.objective[11] - scalar.report.objective[11]).abs() < 1e-4);
        }
    }
}
