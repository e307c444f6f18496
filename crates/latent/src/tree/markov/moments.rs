//! Transition matrices from the moments of nearby leaves, by Chang's argument.

use rankwise_linalg::{Lu, Mat, product};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::model::branch_length;
use super::stochastic;
use crate::multiview::MultiView;
use crate::tree::likelihood::Pruning;
use crate::tree::quartets::Reach;
use crate::tree::{Alignment, Tree};

/// A way out of a node: the neighbour, and the nearest leaf beyond it.
type Direction = (usize, Reach);

/// What the moments say of one node.
struct Star {
    distribution: Vec<f64>,
    /// For up to three directions: the neighbour, a taxon, and the inverse of the matrix from the node to it.
    views: Vec<(usize, usize, Mat<f64>)>,
}

/// Each node's matrix, where the moments determine it. Every row of the root's is its distribution.
pub fn transitions(pruning: &Pruning<'_>, seed: u64) -> Vec<Option<Mat<f64>>> {
    let Pruning { alignment, tree, taxa } = *pruning;
    let k = alignment.alphabet().states();
    let star = |(node, directions): (usize, &Vec<Direction>)| match taxa[node] {
        Some(taxon) => {
            Some(Star { distribution: Vec::new(), views: vec![(node, taxon, Mat::identity(k, k))] })
        }
        None => decompose(alignment, *directions.first_chunk()?, seed),
    };
    let stars: Vec<Option<Star>> =
        directions(tree, taxa).par_iter().enumerate().map(star).collect();
    let matrix = |node: usize| {
        let own = stars[node].as_ref()?;
        let Some(parent) = tree.nodes()[node].parent else {
            let shares = (own.distribution.len() == k).then_some(&own.distribution)?;
            return Some(Mat::from_fn(k, k, |_, state| shares[state]));
        };
        // Leaves beyond the two ends have the table AᵀJB, where J is that of the ends themselves.
        let (_, upper, from_upper) =
            stars[parent].as_ref()?.views.iter().find(|view| view.0 != node)?;
        let (_, lower, from_lower) = own.views.iter().find(|view| view.0 != parent)?;
        let mut table = Mat::zeros(k, k);
        known(alignment, [*upper, *lower]).for_each(|([i, j], weight)| table[(i, j)] += weight);
        let half = product(from_upper.transpose(), table.as_ref());
        stochastic(&product(half.as_ref(), from_lower.as_ref()))
    };
    (0..stars.len()).into_par_iter().map(matrix).collect()
}

/// Each node's directions, nearest leaf first. The leaf of a [`Reach`] is a taxon.
fn directions(tree: &Tree, taxa: &[Option<usize>]) -> Vec<Vec<Direction>> {
    let mut all: Vec<Vec<Direction>> = vec![Vec::new(); taxa.len()];
    let downwards = tree.branches().rev().map(|(node, parent)| (parent, node, node));
    for (from, to, branch) in
        downwards.chain(tree.branches().map(|(node, parent)| (node, parent, node)))
    {
        let onward =
            all[to].iter().find(|direction| direction.0 != from).map(|direction| direction.1);
        if let Some(reach) = taxa[to].map(|leaf| Reach { leaf, length: 0.0 }).or(onward) {
            all[from].push((to, reach.beyond(branch_length(&tree.nodes()[branch]))));
            all[from].sort_by(|a, b| a.1.length.total_cmp(&b.1.length));
            all[from].truncate(3);
        }
    }
    all
}

/// The states of some taxa in each pattern where all are known, and its weight.
fn known<const N: usize>(
    alignment: &Alignment,
    taxa: [usize; N],
) -> impl Iterator<Item = ([usize; N], f64)> {
    let (rows, k) = (taxa.map(|taxon| &alignment.rows()[taxon]), alignment.alphabet().states());
    let patterns = alignment.weights().iter().enumerate();
    let all =
        patterns.map(move |(at, &weight)| (rows.map(|row| usize::from(row[at])), weight.into()));
    all.filter(move |(states, _)| states.iter().all(|&state| state < k))
}

fn decompose(alignment: &Alignment, directions: [Direction; 3], seed: u64) -> Option<Star> {
    let (k, mut triples) = (alignment.alphabet().states(), FxHashMap::default());
    for (states, weight) in known(alignment, directions.map(|direction| direction.1.leaf)) {
        *triples.entry(states).or_insert(0.0) += weight;
    }
    let (triples, weights): (Vec<[usize; 3]>, Vec<f64>) = triples.into_iter().unzip();
    let one_hot =
        |view: usize| Mat::from_fn(triples.len(), k, |i, j| f64::from(triples[i][view] == j));
    let views = [0, 1, 2].map(one_hot);
    let fit = MultiView::new(k).seed(seed).weights(&weights).fit(views.each_ref().map(Into::into));
    let mixture = fit.ok()?.model;
    let means = mixture.means();
    let components = name_states(&(&means[0] + &means[1] + &means[2]));
    let view = |(&(neighbour, reach), means): (&Direction, &Mat<f64>)| {
        let matrix = Mat::from_fn(k, k, |state, seen| means[(components[state], seen)]);
        Some((neighbour, reach.leaf, Lu::new(matrix.as_ref()).ok()?.inverse()))
    };
    Some(Star {
        distribution: components.iter().map(|&component| mixture.weights()[component]).collect(),
        views: directions.iter().zip(means).map(view).collect::<Option<_>>()?,
    })
}

/// The component of each state, given how often each component shows each. The clearest are settled first.
fn name_states(shown: &Mat<f64>) -> Vec<usize> {
    let k = shown.nrows();
    let mut pairs =
        Vec::from_iter((0..k).flat_map(|component| (0..k).map(move |state| (component, state))));
    pairs.sort_by(|&a, &b| shown[b].total_cmp(&shown[a]));
    let mut components = vec![None; k];
    for (component, state) in pairs {
        if components[state].is_none() && !components.contains(&Some(component)) {
            components[state] = Some(component);
        }
    }
    components.into_iter().flatten().collect()
}
