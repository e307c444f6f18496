//! Transition matrices and likelihoods.

use rand::RngExt;
use rankwise_core::{CsrView, Error, Result, stream};
use rankwise_latent::tree::{Alignment, Alphabet, Chang, MarkovTree, Phylogeny, Tree};
use rankwise_testkit::{Takes, battery};

use super::{align, planted, random_tree};

fn uneven(tree: &Tree) -> MarkovTree {
    let mut random = stream(0, 0);
    planted(tree, |_| [(); 4].map(|()| random.random_range(1.0..3.0)))
}

#[test]
fn the_moment_estimate_converges_and_em_improves_it() {
    let truth = uneven(&random_tree(7, 0));
    let error = |sites, refine| {
        let fit = Chang::new()
            .refine(refine)
            .fit(truth.tree(), &truth.sample(sites, 0).unwrap())
            .unwrap();
        let pairs = fit.model.transitions().iter().zip(truth.transitions());
        pairs.map(|(found, planted)| (found - planted).squared_norm_l2()).sum::<f64>().sqrt()
    };
    let (few, many) = (error(3000, false), error(300_000, false));
    assert!(many < few / 5.0 && many < 0.03, "{few} {many}");
    assert!(error(3000, true) < few);
}

#[test]
fn the_likelihood_is_the_sum_over_hidden_states() {
    let model = uneven(&Tree::from_newick("((b:0.1,a:0.2,d:0.1):0.3,c:0.4);").unwrap());
    let found = model.site_log_likelihoods(&align(&["AA", "RR", "TT", "--"]).unwrap()).unwrap();
    let [root, inner, b, a, _, c] = model.transitions() else { panic!("six nodes") };
    let term =
        |x, y| root[(0, x)] * inner[(x, y)] * a[(y, 0)] * (b[(y, 0)] + b[(y, 2)]) * c[(x, 3)];
    let sum: f64 = (0..16).map(|both| term(both / 4, both % 4)).sum();
    assert!(found.len() == 2 && (found[1] - sum.ln()).abs() < 1e-6);
}

#[test]
fn a_large_tree_does_not_underflow() {
    let leaves = Vec::from_iter((0..2000).map(|taxon| format!("t{taxon}:50")));
    let star = Tree::from_newick(&format!("({});", leaves.join(","))).unwrap();
    let model = MarkovTree::uniform(&star, Alphabet::Protein);
    let found = model.site_log_likelihoods(&model.sample(1, 0).unwrap()).unwrap();
    assert!((found[0] + 2000.0 * 20f64.ln()).abs() < 1e-2);
}

/// A sequence for each column, and two that are constant.
fn spelled(table: CsrView<'_>) -> Result<Alignment> {
    if !table.values().iter().all(|value| value.is_finite()) {
        return Err(Error::Data("no letter".into()));
    }
    let letter = |values: &[f64], taxon| {
        values.get(taxon).map_or('A', |&it| ['A', 'C', 'G', 'T'][it as usize % 4])
    };
    let sequence = |taxon| String::from_iter(table.rows().map(|(_, values)| letter(values, taxon)));
    let sequences = Vec::from_iter((0..table.ncols() + 2).map(sequence));
    align(&Vec::from_iter(sequences.iter().map(String::as_str)))
}

#[test]
fn it_passes_the_battery() {
    let fit = |table: CsrView<'_>, _, seed| {
        let alignment = spelled(table)?;
        let tree = Phylogeny::new().seed(seed).bootstrap(3).fit(&alignment)?.model.tree;
        Ok(Chang::new().seed(seed).fit(&tree, &alignment)?.model)
    };
    let score =
        |model: &MarkovTree, table: CsrView<'_>| model.site_log_likelihoods(&spelled(table)?);
    assert!(battery(&[Takes::NoK, Takes::AnyScale], fit, score).starts_with("usual: fitted"));
}
