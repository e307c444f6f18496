//! A tree with a transition matrix on each branch.

use rand::RngExt;
use rankwise_core::{Error, Part, Parts, Persist, Result, check_memory, stream};
use rankwise_linalg::stored::{read_vector, vector_part};
use rankwise_linalg::{Mat, MatRef};

use crate::tree::alignment::check_sites;
use crate::tree::distances::diversity;
use crate::tree::likelihood::Pruning;
use crate::tree::{Alignment, Alphabet, Node, Tree};

/// Stands in for a length that a tree does not give.
const USUAL_LENGTH: f64 = 0.1;

/// Some change is possible on any branch.
const LEAST_LENGTH: f64 = 1e-6;

/// How far from 1 the sum of a row may be.
const ROUNDING: f64 = 1e-6;

/// The general Markov model: sites are independent, and each branch has its own transition matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct MarkovTree {
    tree: Tree,
    alphabet: Alphabet,
    pub(super) transitions: Vec<Mat<f64>>,
}

pub fn branch_length(node: &Node) -> f64 {
    node.length.unwrap_or(USUAL_LENGTH).max(LEAST_LENGTH)
}

impl MarkovTree {
    /// Its kind in a model file.
    pub const KIND: &str = "tree";

    /// Takes matrices as [`transitions`](Self::transitions) gives them.
    pub fn new(tree: Tree, alphabet: Alphabet, transitions: Vec<Mat<f64>>) -> Result<Self> {
        let (k, nodes) = (alphabet.states(), tree.nodes().len());
        let is_stochastic = |matrix: &Mat<f64>| {
            let mut rows = matrix.row_iter();
            matrix.shape() == (k, k)
                && rows.all(|row| {
                    row.iter().all(|&it| it >= 0.0) && (row.sum() - 1.0).abs() < ROUNDING
                })
        };
        if transitions.len() != nodes || !transitions.iter().all(is_stochastic) {
            return Err(Error::Data(format!(
                "each of the {nodes} nodes needs a {k} × {k} matrix whose rows are probabilities"
            )));
        }
        if transitions[0].row_iter().any(|row| row != transitions[0].row(0)) {
            return Err(Error::Data(
                "every row of the root's matrix must be its distribution".into(),
            ));
        }
        Ok(Self { tree, alphabet, transitions })
    }

    /// The model of Jukes and Cantor, in which all changes are alike. A branch without a length has 0.1.
    pub fn uniform(tree: &Tree, alphabet: Alphabet) -> Self {
        Self::equal_input(tree, alphabet, &vec![1.0 / alphabet.states() as f64; alphabet.states()])
    }

    /// At each change, the new state is drawn from these frequencies.
    pub(super) fn equal_input(tree: &Tree, alphabet: Alphabet, frequencies: &[f64]) -> Self {
        let k = frequencies.len();
        let matrix = |node: &Node| {
            let kept =
                node.parent.map_or(0.0, |_| (-branch_length(node) / diversity(frequencies)).exp());
            Mat::from_fn(k, k, |i, j| (1.0 - kept) * frequencies[j] + kept * f64::from(i == j))
        };
        Self {
            tree: tree.clone(),
            alphabet,
            transitions: tree.nodes().iter().map(matrix).collect(),
        }
    }

    /// The tree.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The states.
    pub fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    /// For each of the tree's nodes, the probability of each of its states (columns) given each of its parent's
    /// (rows). Every row of the root's is its distribution.
    pub fn transitions(&self) -> &[Mat<f64>] {
        &self.transitions
    }

    /// The log-likelihood of each site of an alignment of the tree's leaves, which may come in any order.
    pub fn site_log_likelihoods(&self, alignment: &Alignment) -> Result<Vec<f64>> {
        if alignment.alphabet().states() != self.alphabet.states() {
            let (own, theirs) = (self.alphabet.name(), alignment.alphabet().name());
            return Err(Error::Data(format!(
                "the model is of {own}, but the sequences are {theirs}"
            )));
        }
        let pruning =
            Pruning { alignment, tree: &self.tree, taxa: &super::taxa(&self.tree, alignment)? };
        Ok(alignment.by_site(&pruning.run(self.entries(), false).patterns).copied().collect())
    }

    /// Evolves so many sites down the tree.
    pub fn sample(&self, sites: usize, seed: u64) -> Result<Alignment> {
        check_sites(sites)?;
        let (nodes, leaves) = (self.tree.nodes(), Vec::from_iter(self.tree.leaves()));
        check_memory("the sample", leaves.len().div_ceil(4) + 1, sites)?;
        let (mut random, mut states, mut columns) =
            (stream(seed, 0), vec![0; nodes.len()], Vec::new());
        let last = self.alphabet.states() - 1;
        for _ in 0..sites {
            for (node, matrix) in self.transitions.iter().enumerate() {
                let (from, mut left) =
                    (states[nodes[node].parent.unwrap_or(0)], random.random::<f64>());
                let exhausts = |&to: &usize| {
                    left -= matrix[(from, to)];
                    left < 0.0
                };
                states[node] = (0..last).find(exhausts).unwrap_or(last);
            }
            columns.extend(leaves.iter().map(|&leaf| states[leaf] as u8));
        }
        Ok(Alignment::from_columns(
            self.tree.names().map(String::from).collect(),
            self.alphabet,
            &columns,
        ))
    }

    /// The matrices, row after row.
    pub(super) fn entries(&self) -> impl Iterator<Item = f64> {
        self.transitions
            .iter()
            .flat_map(|matrix| matrix.row_iter().flat_map(|row| row.iter().copied()))
    }
}

/// Each node's parent, with −1 for the root.
fn parents(tree: &Tree) -> Vec<f64> {
    tree.nodes().iter().map(|node| node.parent.map_or(-1.0, |parent| parent as f64)).collect()
}

impl Persist for MarkovTree {
    fn to_parts(&self) -> Parts {
        let (mut parts, k, nodes) =
            (Parts::new(Self::KIND), self.alphabet.states(), self.tree.nodes());
        parts.insert("newick", Part::Text(self.tree.newick()));
        parts.insert("states", Part::Text(self.alphabet.letters().into()));
        parts.insert("names", Part::Strings(nodes.iter().map(|node| node.name.clone()).collect()));
        parts.insert("parents", vector_part(&parents(&self.tree)));
        let (shape, values) = (vec![nodes.len(), k, k], self.entries().collect());
        parts.insert("transitions", Part::Array { shape, values });
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind(Self::KIND)?;
        let damaged = |error: Error| Error::Model(error.to_string());
        let (tree, states) =
            (Tree::from_newick(parts.text("newick")?).map_err(damaged)?, parts.text("states")?);
        let known = [Alphabet::Dna, Alphabet::Rna, Alphabet::Protein];
        let alphabet = known.into_iter().find(|alphabet| alphabet.letters() == states);
        let alphabet =
            alphabet.ok_or_else(|| Error::Model("`states` is no known alphabet".into()))?;
        let (k, (shape, values)) = (alphabet.states(), parts.array("transitions")?);
        if shape != [tree.nodes().len(), k, k]
            || read_vector(parts, "parents", None)? != parents(&tree)
        {
            return Err(Error::Model("`transitions` and `parents` do not fit the tree".into()));
        }
        let matrices =
            values.chunks(k * k).map(|rows| MatRef::from_row_major_slice(rows, k, k).to_owned());
        Self::new(tree, alphabet, matrices.collect()).map_err(damaged)
    }
}
