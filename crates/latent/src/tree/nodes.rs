//! A tree as its users see it.

use rankwise_core::{Error, Result};
use rustc_hash::FxHashMap;

/// One node of a [`Tree`], and the branch above it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Its parent's place among the nodes; none at the root.
    pub parent: Option<usize>,
    /// Its name, which may be empty unless it is a leaf.
    pub name: String,
    /// The length of its branch.
    pub length: Option<f64>,
    /// The support of its branch. That from the bootstrap is a percentage.
    pub support: Option<f64>,
}

/// A tree whose leaves have distinct names. A node may have any number of children.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub(super) nodes: Vec<Node>,
}

impl Tree {
    /// The nodes in the order in which Newick opens them: the root first, and each before its descendants.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Whether the node at this place has no children.
    pub fn is_leaf(&self, node: usize) -> bool {
        self.nodes.get(node + 1).is_none_or(|next| next.parent != Some(node))
    }

    /// The places of the leaves.
    pub fn leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| self.is_leaf(node))
    }

    /// The leaves' names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.leaves().map(|leaf| self.nodes[leaf].name.as_str())
    }

    /// The sum of the branch lengths that are known.
    pub fn length(&self) -> f64 {
        self.branches().filter_map(|(node, _)| self.nodes[node].length).fold(0.0, |a, b| a + b)
    }

    /// Each node but the root, with its parent.
    pub(super) fn branches(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.nodes.iter().enumerate().filter_map(|(place, node)| Some((place, node.parent?)))
    }

    /// For each node that is a leaf, its place among these names, which must be the leaves' own. `other` says
    /// whose they are.
    pub(super) fn taxa<'a>(
        &'a self,
        names: impl Iterator<Item = &'a str>,
        other: &str,
    ) -> Result<Vec<Option<usize>>> {
        // Newick writes a space as an underscore.
        let sorted = |names: &mut dyn Iterator<Item = (usize, &'a str)>| {
            let mut all =
                Vec::from_iter(names.map(|(at, name)| (name.replace(' ', "_"), name, at)));
            all.sort_unstable();
            all
        };
        let own = sorted(&mut self.leaves().zip(self.names()));
        let theirs = sorted(&mut names.enumerate());
        let key = |all: &[(String, _, _)], place: usize| all.get(place).map(|it| it.0.clone());
        let odd = (0..own.len().max(theirs.len())).find(|&at| key(&own, at) != key(&theirs, at));
        if let Some(place) = odd {
            let candidates =
                [(own.get(place), "the tree", other), (theirs.get(place), other, "the tree")];
            let present =
                candidates.into_iter().filter_map(|(name, has, lacks)| Some((name?, has, lacks)));
            let fault = present
                .min()
                .map(|(it, has, lacks)| format!("{:?} is in {has} but not in {lacks}", it.1));
            return Err(Error::Data(fault.unwrap_or_default()));
        }
        let mut taxa = vec![None; self.nodes.len()];
        own.iter().zip(&theirs).for_each(|(leaf, taxon)| taxa[leaf.2] = Some(taxon.2));
        Ok(taxa)
    }
}

/// The places of the first name that occurs twice.
pub fn repeated<'a>(names: impl Iterator<Item = &'a str>) -> Option<[usize; 2]> {
    let mut places = FxHashMap::default();
    names.enumerate().find_map(|(place, name)| Some([places.insert(name, place)?, place]))
}
