//! Distances, topologies, lengths and support.

use std::ops::ControlFlow;

use rankwise_core::{Error, Progress};
use rankwise_latent::tree::{
    Alignment, Alphabet, Chang, Distances, MarkovTree, Phylogeny, Polish, Start, Tree,
};
use rankwise_testkit::with_threads;

use super::{align, planted, random_tree};

fn uniform(tree: &Tree, alphabet: Alphabet, sites: usize) -> Alignment {
    MarkovTree::uniform(tree, alphabet).sample(sites, 0).unwrap()
}

#[test]
fn log_det_meets_the_formula_of_jukes_and_cantor() {
    // Each base becomes each other once in twelve times; the last three sites are skipped.
    let pairs = (0..4).flat_map(|i| (0..12).map(move |n| [i, if n < 4 { n } else { i }]));
    let spell =
        |side: usize| String::from_iter(pairs.clone().map(|it| ['A', 'C', 'G', 'T'][it[side]]));
    let alignment = align(&[&(spell(0) + "-RN"), &(spell(1).to_lowercase() + "?--")]).unwrap();
    let distance = Distances::log_det(&alignment).unwrap().matrix()[(0, 1)];
    assert!((distance + 0.75 * (1.0 - 0.25 / 0.75f64).ln()).abs() < 1e-12);
}

#[test]
fn every_method_finds_a_planted_tree_and_its_length() {
    for (alphabet, taxa, sites) in [(Alphabet::Rna, 40, 5000), (Alphabet::Protein, 10, 2000)] {
        let truth = random_tree(taxa, 0);
        let alignment = uniform(&truth, alphabet, sites);
        for start in [Start::Joining, Start::Quartets] {
            for polish in [Polish::None, Polish::Distances, Polish::Likelihood] {
                let method = Phylogeny::new().start(start).polish(polish).bootstrap(0);
                let tree = method.fit(&alignment).unwrap().model.tree;
                assert_eq!(
                    tree.compare(&truth).unwrap().robinson_foulds(),
                    0,
                    "{start:?} {polish:?}"
                );
                assert!((tree.length() / truth.length() - 1.0).abs() < 0.1, "{start:?} {polish:?}");
            }
        }
    }
}

#[test]
fn polish_finds_more_splits_of_a_short_alignment() {
    let truth = random_tree(200, 1);
    let alignment = uniform(&truth, Alphabet::Dna, 100);
    let missed = |polish| {
        let fit = Phylogeny::new().polish(polish).fit(&alignment).unwrap();
        fit.model.tree.compare(&truth).unwrap().missed
    };
    assert!(missed(Polish::Likelihood) < missed(Polish::None));
}

#[test]
fn a_shared_composition_does_not_join_strangers() {
    let truth = Tree::from_newick("((a:0.3,b:0.3):0.02,c:0.3,d:0.3);").unwrap();
    let is_rich = |node: usize| ["a", "c"].contains(&truth.nodes()[node].name.as_str());
    let model =
        planted(&truth, |node| if is_rich(node) { [1., 9., 9., 1.] } else { [9., 1., 1., 9.] });
    let fit = Phylogeny::new().fit(&model.sample(50_000, 0).unwrap()).unwrap();
    assert_eq!(fit.model.tree.compare(&truth).unwrap().robinson_foulds(), 0);
    assert!(fit.report.warnings[0].contains("differ in composition"));
}

#[test]
fn uneven_rates_are_noticed() {
    let even = uniform(&random_tree(12, 2), Alphabet::Dna, 2000);
    let padded = Vec::from_iter(even.sequences().map(|letters| letters + &"ACGT".repeat(500)));
    let uneven = Alignment::new(even.names().to_vec(), &padded, None).unwrap();
    let shape = |alignment| {
        Phylogeny::new().fit(alignment).unwrap().model.substitution.unwrap().gamma_shape
    };
    assert_eq!(shape(&even), None);
    assert!(shape(&uneven).unwrap() < 1.0);
}

#[test]
fn identical_sequences_get_no_length_or_support() {
    let [first, second] = ["ACGTACGTAC", "ACGTACGTCA"].map(|letters| letters.repeat(20));
    let fit =
        Phylogeny::new().fit(&align(&[&first, &first, &first, &second, &second]).unwrap()).unwrap();
    insta::assert_snapshot!(fit.report.warnings.join("\n"), @"1 of 2 inner branches have no length, so the order of branching there is arbitrary");
    let supported = fit.model.tree.nodes().iter().filter(|node| node.support.is_some());
    supported.for_each(|it| {
        assert_eq!(it.support, Some(if it.length > Some(0.0) { 100.0 } else { 0.0 }))
    });
}

#[test]
fn threads_do_not_change_a_bit() {
    let alignment = uniform(&random_tree(20, 3), Alphabet::Dna, 1000);
    let [one, three] = [1, 3].map(|threads| {
        with_threads(threads, || {
            let found = Phylogeny::new().fit(&alignment).unwrap().model;
            (Chang::new().fit(&found.tree, &alignment).unwrap().model, found)
        })
    });
    assert_eq!(one, three);
}

#[test]
fn an_observer_cancels() {
    let alignment = uniform(&random_tree(6, 4), Alphabet::Dna, 100);
    let observer = |at: Progress| {
        if at.stage == "resampling" { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert_eq!(Phylogeny::new().observer(&observer).fit(&alignment).unwrap_err(), Error::Cancelled);
}
