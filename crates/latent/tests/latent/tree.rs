//! Evolutionary trees.

mod input;
mod matrices;
mod topology;

use rand::RngExt;
use rankwise_core::stream;
use rankwise_latent::tree::{Alignment, Alphabet, MarkovTree, Tree};
use rankwise_linalg::Mat;

/// A random tree with lengths from 0.02 to 0.1.
fn random_tree(taxa: usize, seed: u64) -> Tree {
    let mut random = stream(seed, 1);
    let mut clades = Vec::from_iter((0..taxa).map(|taxon| format!("t{taxon}")));
    while clades.len() > 1 {
        let children = Vec::from_iter((0..if clades.len() == 3 { 3 } else { 2 }).map(|_| {
            let clade = clades.swap_remove(random.random_range(0..clades.len()));
            format!("{clade}:{}", random.random_range(0.02..0.1))
        }));
        clades.push(format!("({})", children.join(",")));
    }
    Tree::from_newick(&clades[0]).unwrap()
}

/// A model of DNA in which a change on each node's branch draws a base by `weights`.
fn planted(tree: &Tree, mut weights: impl FnMut(usize) -> [f64; 4]) -> MarkovTree {
    let matrices = tree.nodes().iter().enumerate().map(|(place, node)| {
        let (weights, kept) = (weights(place), node.length.map_or(0.0, |it| (-it / 0.75).exp()));
        let total: f64 = weights.iter().sum();
        Mat::from_fn(4, 4, |i, j| kept * f64::from(i == j) + (1.0 - kept) * weights[j] / total)
    });
    MarkovTree::new(tree.clone(), Alphabet::Dna, matrices.collect()).unwrap()
}

/// Sequences named a, b, c and so on.
fn align(sequences: &[&str]) -> rankwise_core::Result<Alignment> {
    Alignment::new(('a'..).take(sequences.len()).map(String::from).collect(), sequences, None)
}

#[test]
fn dots_are_matches_only_where_no_match_is_spelt() {
    let read = |sequences| Vec::from_iter(align(sequences).unwrap().sequences());
    assert_eq!(read(&["ACGT-A", "..A.-.", "T...C."]), ["ACGT-A", "ACAT-A", "TCGTCA"]);
    assert_eq!(read(&["ACGT-A", "AC..-A", "TCGTC."]), ["ACGT-A", "AC---A", "TCGTC-"]);
}
