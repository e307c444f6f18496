//! A topology from short quartets, after Erdős, Steel, Székely and Warnow (1999).
//!
//! Long distances are the noisy ones. So taxa enter in the order of a minimum spanning tree, each near one that is
//! there already. Every inner node tests the newcomer against its nearest leaf in each of its three directions, by
//! the four-point condition, with a weight that falls exponentially with the quartet's diameter. The newcomer goes
//! on the branch that the tests contradict least. It takes O(n²) time.

use super::Distances;
use super::binary::Binary;

/// Keeps the weight of a quartet of identical sequences finite.
const LEAST_VARIANCE: f64 = 1e-6;

/// A leaf, and the length of the path to it.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub leaf: usize,
    pub length: f64,
}

impl Reach {
    pub fn beyond(self, length: f64) -> Self {
        Self { length: self.length + length, ..self }
    }

    fn nearer(self, other: Self) -> Self {
        if other.length < self.length { other } else { self }
    }
}

pub fn short_quartets(distances: &Distances) -> Binary {
    let (taxa, order) = (distances.taxa(), spanning_order(distances));
    let mut tree = Binary::pair(taxa, 0.0);
    tree.replace_child(0, 1, order[0]);
    tree.length[order[0]] = distances.row(0)[order[0]];
    for (joint, &taxon) in (taxa..).zip(&order[1..]) {
        let nodes = tree.downwards();
        let [below, above] = nearest_leaves(&tree, &nodes);
        let node = least_contradicted(&tree, &nodes, [&below, &above], distances, taxon);

        let (lower, upper, row) = (below[node], above[node], distances.row(taxon));
        let stem =
            (row[lower.leaf] + row[upper.leaf] - distances.row(lower.leaf)[upper.leaf]) / 2.0;
        let height = (row[lower.leaf] - stem - lower.length).clamp(0.0, tree.length[node]);
        tree.replace_child(tree.parent[node], node, joint);
        (tree.children[joint], tree.parent[node], tree.parent[taxon]) =
            ([node, taxon], joint, joint);
        tree.length[joint] = tree.length[node] - height;
        (tree.length[node], tree.length[taxon]) = (height, stem.max(0.0));
    }
    tree
}

/// The taxa in the order in which Prim's method reaches them from taxon 0.
fn spanning_order(distances: &Distances) -> Vec<usize> {
    let mut waiting = Vec::from_iter(distances.row(0).iter().copied().enumerate().skip(1));
    let mut order = Vec::new();
    while let Some(next) = (0..waiting.len()).min_by(|&a, &b| waiting[a].1.total_cmp(&waiting[b].1))
    {
        let (taxon, _) = waiting.swap_remove(next);
        waiting.iter_mut().for_each(|(other, gap)| *gap = gap.min(distances.row(taxon)[*other]));
        order.push(taxon);
    }
    order
}

/// For each branch, the nearest leaf from its lower end downwards, and from its upper end in other directions.
fn nearest_leaves(tree: &Binary, nodes: &[usize]) -> [Vec<Reach>; 2] {
    let mut below = Vec::from_iter((0..tree.parent.len()).map(|leaf| Reach { leaf, length: 0.0 }));
    for &node in nodes.iter().rev().filter(|&&node| !tree.is_leaf(node)) {
        let [first, second] =
            tree.children[node].map(|child| below[child].beyond(tree.length[child]));
        below[node] = first.nearer(second);
    }
    let mut above = vec![Reach::default(); below.len()];
    for &node in &nodes[1..] {
        let (parent, sibling) = (tree.parent[node], tree.sibling(node));
        let sideways = below[sibling].beyond(tree.length[sibling]);
        above[node] = above[parent].beyond(tree.length[parent]).nearer(sideways);
    }
    [below, above]
}

/// The node on whose branch the taxon belongs.
fn least_contradicted(
    tree: &Binary,
    nodes: &[usize],
    [below, above]: [&[Reach]; 2],
    distances: &Distances,
    taxon: usize,
) -> usize {
    // Stepping down past a node changes that node's test alone.
    let mut cost = vec![0.0; below.len()];
    for &node in nodes.iter().filter(|&&node| !tree.is_leaf(node)) {
        let [first, second] = tree.children[node];
        let leaves = [below[first].leaf, below[second].leaf, above[node].leaf];
        let pairings = [0, 1, 2].map(|with| {
            let [partner, a, b] = [0, 1, 2].map(|step| leaves[(with + step) % 3]);
            [distances.row(taxon)[partner], distances.row(a)[b]]
        });
        let diameter = pairings.as_flattened().iter().copied().fold(0.0, f64::max);
        // That of a log-det distance grows at least so fast.
        let variance = (2.0 * diameter).exp_m1() + LEAST_VARIANCE;
        let [left, right, up] = pairings.map(|[a, b]| (a + b) / variance);
        (cost[first], cost[second]) = (cost[node] + left - up, cost[node] + right - up);
    }
    nodes.iter().copied().min_by(|&a, &b| cost[a].total_cmp(&cost[b])).unwrap_or(tree.top)
}
