//! Nearest-neighbour interchanges, for any way of judging the four subtrees around a branch.

use rankwise_core::{Observer, Result};

use super::binary::Binary;

/// Each sweep can carry a subtree past at least one more branch.
const MAX_SWEEPS: usize = 200;

/// The ways to pair four subtrees, the first two against the last two. The tree starts with the first way.
pub const PAIRINGS: [[usize; 4]; 3] = [[0, 1, 2, 3], [2, 1, 0, 3], [0, 2, 1, 3]];

/// The lengths of the branches to the four subtrees, and then of the one in the middle.
pub type Lengths = [f64; 5];

/// The subtrees around an inner branch: its lower node's two children, its sibling, and the rest of the tree.
pub struct Quartet<'a, Subtree> {
    pub subtrees: [&'a Subtree; 4],
    pub is_leaf: [bool; 4],
    pub lengths: Lengths,
}

/// What makes one tree better than another.
pub trait Criterion {
    /// All that it needs to know of a subtree.
    type Subtree;

    fn leaf(&self, taxon: usize) -> Self::Subtree;

    /// The subtree with these two below it, on branches of these lengths.
    fn join(&self, subtrees: [&Self::Subtree; 2], lengths: [f64; 2]) -> Self::Subtree;

    /// The best of the [`PAIRINGS`], and its lengths. Those of the middle branch and of leaves must be fitted.
    fn resolve(&self, quartet: &Quartet<'_, Self::Subtree>) -> (usize, Lengths);
}

/// A tree of four leaves or more, on its way to a local optimum.
pub struct Search<'a, C: Criterion> {
    tree: &'a mut Binary,
    criterion: &'a C,
    /// The subtree below each inner node. Those of leaves are made when they are needed.
    below: Vec<Option<C::Subtree>>,
}

impl<'a, C: Criterion> Search<'a, C> {
    pub fn new(tree: &'a mut Binary, criterion: &'a C) -> Self {
        let (nodes, below) = (tree.downwards(), tree.parent.iter().map(|_| None).collect());
        let mut search = Self { tree, criterion, below };
        nodes.into_iter().rev().for_each(|node| search.refresh(node));
        search
    }

    /// Tries every branch, then those near a change until none is left. It gives the number of changes.
    pub fn run(&mut self, stage: &'static str, observer: &dyn Observer) -> Result<usize> {
        let (mut due, mut total) = (vec![true; self.below.len()], 0);
        for sweep in 0..MAX_SWEEPS {
            observer.step(stage, sweep, MAX_SWEEPS)?;
            let moved = self.sweep(&due);
            if moved.is_empty() {
                break;
            }
            total += moved.len();
            due.fill(false);
            for node in moved.iter().flat_map(|&node| self.around(node)) {
                self.around(node).for_each(|near| due[near] = true);
            }
        }
        Ok(total)
    }

    /// Everything but leaf 0, and the length of the branch between.
    pub fn whole(&self) -> Option<(&C::Subtree, f64)> {
        Some((self.below[self.tree.top].as_ref()?, self.tree.length[self.tree.top]))
    }

    /// A branch and those that touch it.
    fn around(&self, node: usize) -> impl Iterator<Item = usize> {
        let parent = self.tree.parent[node];
        self.tree.children[node].into_iter().chain(self.tree.children[parent]).chain([parent])
    }

    /// Goes depth first to the branches that are due, and lists those that it changed.
    fn sweep(&mut self, due: &[bool]) -> Vec<usize> {
        let mut pending = vec![false; due.len()];
        for node in self.tree.downwards().into_iter().rev().filter(|&it| !self.tree.is_leaf(it)) {
            pending[node] =
                due[node] || self.tree.children[node].iter().any(|&child| pending[child]);
        }
        // Each node on the way down, with the rest of the tree as seen from the top of its branch.
        let (mut path, mut moved) = (vec![(self.tree.top, self.criterion.leaf(0))], Vec::new());
        while let Some(&(parent, ref rest)) = path.last() {
            let Some(node) = self.tree.children[parent].into_iter().find(|&it| pending[it]) else {
                self.refresh(parent);
                path.pop();
                continue;
            };
            pending[node] = false;
            if due[node] && self.improve(node, rest) {
                moved.push(node);
            }
            let (sibling, mut leaf) = (self.tree.sibling(node), None);
            let lengths = [parent, sibling].map(|end| self.tree.length[end]);
            let rest = self.criterion.join([rest, self.subtree(sibling, &mut leaf)], lengths);
            path.push((node, rest));
        }
        moved
    }

    /// Resolves the quartet around a node's branch, and says whether that changed the topology.
    fn improve(&mut self, node: usize, rest: &C::Subtree) -> bool {
        let ([a, b], parent) = (self.tree.children[node], self.tree.parent[node]);
        let c = self.tree.sibling(node);
        let (branches, [x, y, z]) = ([a, b, c, parent, node], &mut [None, None, None]);
        let (pairing, lengths) = self.criterion.resolve(&Quartet {
            subtrees: [self.subtree(a, x), self.subtree(b, y), self.subtree(c, z), rest],
            is_leaf: [a, b, c, self.tree.parent[parent]].map(|end| self.tree.is_leaf(end)),
            lengths: branches.map(|branch| self.tree.length[branch]),
        });
        branches.into_iter().zip(lengths).for_each(|(it, length)| self.tree.length[it] = length);
        if pairing > 0 {
            let raised = branches[PAIRINGS[pairing][2]];
            self.tree.replace_child(node, raised, c);
            self.tree.replace_child(parent, c, raised);
        }
        pairing > 0
    }

    fn subtree<'b>(&'b self, node: usize, leaf: &'b mut Option<C::Subtree>) -> &'b C::Subtree {
        self.below[node].as_ref().unwrap_or_else(|| leaf.insert(self.criterion.leaf(node)))
    }

    fn refresh(&mut self, node: usize) {
        if !self.tree.is_leaf(node) {
            let (children @ [a, b], [x, y]) = (self.tree.children[node], &mut [None, None]);
            let lengths = children.map(|child| self.tree.length[child]);
            let joined = self.criterion.join([self.subtree(a, x), self.subtree(b, y)], lengths);
            self.below[node] = Some(joined);
        }
    }
}
