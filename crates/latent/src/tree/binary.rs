//! A fully resolved tree, as the searches hold it.

use super::{Node, Tree};

/// Lengths are given to eight decimals.
const PRECISION: f64 = 1e8;

/// Two nodes, and the length of the branch between them.
pub type Edge = (usize, usize, f64);

/// An unrooted tree hung from leaf 0, so that every inner node has two children. The leaves are the first nodes.
#[derive(Clone, Debug)]
pub struct Binary {
    pub taxa: usize,
    /// The one child of leaf 0.
    pub top: usize,
    pub parent: Vec<usize>,
    pub children: Vec<[usize; 2]>,
    /// Of the branch above each node.
    pub length: Vec<f64>,
}

impl Binary {
    /// Leaves 0 and 1, with room for the rest.
    pub fn pair(taxa: usize, distance: f64) -> Self {
        let nodes = 2 * taxa - 2;
        let mut length = vec![0.0; nodes];
        length[1] = distance;
        Self { taxa, top: 1, parent: vec![0; nodes], children: vec![[0; 2]; nodes], length }
    }

    pub fn from_edges(taxa: usize, edges: impl Iterator<Item = Edge>) -> Self {
        let mut tree = Self::pair(taxa, 0.0);
        for &(node, parent, length) in &Graph::new(2 * taxa - 2, edges).walk(0)[1..] {
            (tree.parent[node], tree.length[node]) = (parent, length);
            tree.replace_child(parent, 0, node);
        }
        tree
    }

    pub fn is_leaf(&self, node: usize) -> bool {
        node < self.taxa
    }

    /// The other child of the node's parent, which must not be leaf 0.
    pub fn sibling(&self, node: usize) -> usize {
        let [first, second] = self.children[self.parent[node]];
        if first == node { second } else { first }
    }

    pub fn replace_child(&mut self, parent: usize, old: usize, new: usize) {
        self.parent[new] = parent;
        if parent == 0 {
            self.top = new;
        } else {
            let slot = usize::from(self.children[parent][0] != old);
            self.children[parent][slot] = new;
        }
    }

    /// The nodes below leaf 0, each after its parent.
    pub fn downwards(&self) -> Vec<usize> {
        let (mut order, mut next) = (vec![self.top], 0);
        while let Some(&node) = order.get(next) {
            if !self.is_leaf(node) {
                order.extend(self.children[node]);
            }
            next += 1;
        }
        order
    }

    /// The tree hung from the inner node nearest its midpoint, with smaller clades first, and each node's taxon.
    pub fn to_tree(&self, names: &[String]) -> (Tree, Vec<Option<usize>>) {
        let count = self.parent.len();
        let edges = (1..count).map(|node| (node, self.parent[node], self.length[node].max(0.0)));
        let mut graph = Graph::new(count, edges);
        let root = graph.centre(self.taxa);
        graph.order_clades(root, self.taxa);
        let (mut places, mut nodes, mut taxa) = (vec![0; count], Vec::new(), Vec::new());
        for (node, parent, length) in graph.walk(root) {
            places[node] = nodes.len();
            taxa.push(self.is_leaf(node).then_some(node));
            nodes.push(Node {
                parent: (node != root).then_some(places[parent]),
                name: names.get(node).cloned().unwrap_or_default(),
                length: (node != root).then(|| (length * PRECISION).round().abs() / PRECISION),
                support: None,
            });
        }
        (Tree { nodes }, taxa)
    }
}

/// Each node's neighbours, and how far they are.
struct Graph(Vec<Vec<(usize, f64)>>);

impl Graph {
    fn new(nodes: usize, edges: impl Iterator<Item = Edge>) -> Self {
        let mut neighbours = vec![Vec::new(); nodes];
        for (a, b, length) in edges {
            neighbours[a].push((b, length));
            neighbours[b].push((a, length));
        }
        Self(neighbours)
    }

    /// Each node with its parent, depth first. The root is its own parent.
    fn walk(&self, root: usize) -> Vec<Edge> {
        let (mut order, mut waiting) = (Vec::new(), vec![(root, root, 0.0)]);
        while let Some(edge @ (node, parent, _)) = waiting.pop() {
            order.push(edge);
            let children = self.0[node].iter().rev().filter(|next| next.0 != parent);
            waiting.extend(children.map(|&(child, length)| (child, node, length)));
        }
        order
    }

    fn depths(&self, root: usize) -> Vec<f64> {
        let mut depths = vec![0.0; self.0.len()];
        for (node, parent, length) in self.walk(root) {
            depths[node] = depths[parent] + length;
        }
        depths
    }

    /// The inner node whose furthest leaf is nearest. That leaf ends the longest path.
    fn centre(&self, taxa: usize) -> usize {
        let from_furthest = |depths: &[f64]| {
            self.depths((0..taxa).max_by(|&a, &b| depths[a].total_cmp(&depths[b])).unwrap_or(0))
        };
        let first = from_furthest(&self.depths(0));
        let second = from_furthest(&first);
        let reach = |node: usize| first[node].max(second[node]);
        (taxa..self.0.len()).min_by(|&a, &b| reach(a).total_cmp(&reach(b))).unwrap_or(0)
    }

    /// Sorts children by their number of leaves, and then by their first leaf.
    fn order_clades(&mut self, root: usize, taxa: usize) {
        let mut clades =
            Vec::from_iter((0..self.0.len()).map(|node| (usize::from(node < taxa), node)));
        for &(node, parent, _) in self.walk(root)[1..].iter().rev() {
            clades[parent] =
                (clades[parent].0 + clades[node].0, clades[parent].1.min(clades[node].1));
        }
        self.0.iter_mut().for_each(|neighbours| neighbours.sort_by_key(|next| clades[next.0]));
    }
}
