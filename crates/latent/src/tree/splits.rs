//! The ways in which a tree's branches divide its leaves, and the distance between two trees.

use rand::RngExt;
use rankwise_core::{Result, stream};
use rustc_hash::FxHashSet;

use super::Tree;

/// The exclusive or of random keys of the leaves on one side. Two splits share one with probability 2⁻¹²⁷.
pub type Split = u128;

/// How two trees on the same leaves differ, as unrooted trees. A split with a single leaf on one side is in
/// every tree, and is not counted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// The splits of both.
    pub shared: usize,
    /// Those of the first alone.
    pub extra: usize,
    /// Those of the second alone.
    pub missed: usize,
    /// The nodes of the first whose branch is not in the second.
    pub differing: Vec<usize>,
}

impl Comparison {
    /// The Robinson-Foulds distance: the number of splits that only one of the trees has.
    pub fn robinson_foulds(&self) -> usize {
        self.extra + self.missed
    }

    /// The share of the second tree's splits that the first has; 1 if there are none.
    pub fn recovered(&self) -> f64 {
        if self.missed == 0 { 1.0 } else { self.shared as f64 / (self.shared + self.missed) as f64 }
    }
}

impl Tree {
    /// Compares the splits of two trees with the same leaves. In names, a space matches an underscore.
    pub fn compare(&self, other: &Self) -> Result<Comparison> {
        let taxa = |tree: &Self| tree.taxa(other.names(), "the reference");
        let (own, theirs) = (self.splits(&taxa(self)?), other.splits(&taxa(other)?));
        let [first, second] = [&own, &theirs].map(|all| FxHashSet::from_iter(all.iter().flatten()));
        let shared = first.intersection(&second).count();
        let differs = |&node: &usize| own[node].is_some_and(|split| !second.contains(&split));
        let differing = (0..own.len()).filter(differs).collect();
        Ok(Comparison {
            shared,
            extra: first.len() - shared,
            missed: second.len() - shared,
            differing,
        })
    }

    /// The split of each node's branch, if it has two leaves on each side. `taxa` numbers the leaves.
    pub(super) fn splits(&self, taxa: &[Option<usize>]) -> Vec<Option<Split>> {
        let mut random = stream(0, 0);
        let keys: Vec<Split> = self.leaves().map(|_| random.random()).collect();
        let start = |taxon: &Option<usize>| taxon.map_or((0, 0), |taxon| (keys[taxon], 1));
        let mut below: Vec<(Split, usize)> = taxa.iter().map(start).collect();
        for (node, parent) in self.branches().rev() {
            below[parent] = (below[parent].0 ^ below[node].0, below[parent].1 + below[node].1);
        }
        let (all, leaves) = below[0];
        let split = |&(key, size): &(Split, usize)| {
            (size >= 2 && size + 2 <= leaves).then(|| key.min(key ^ all))
        };
        below.iter().map(split).collect()
    }
}
