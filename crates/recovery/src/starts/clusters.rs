//! The cluster of signals that use one atom, grown from a single signal.

use rankwise_core::largest;
use rankwise_linalg::{Accum, Mat, MatMut, MatRef, multiply_serial, product};
use rayon::prelude::*;

use super::white::{Candidate, directions, normalize_columns};

/// The most times that a cluster is drawn again around its direction.
const STEPS: usize = 30;

/// A direction has settled when the cosine of its last turn is this near 1.
const SETTLED: f64 = 2e-4;

/// Directions whose cosine is above this are the same atom.
pub(super) const SAME_ATOM: f64 = 0.9;

/// The correlation graph of the signals. Only the edges of a few signals at a time are ever computed.
pub(super) struct Graph {
    /// A column of unit length for each signal.
    signals: Mat<f32>,
    /// A squared cosine above this is an edge.
    threshold: f32,
    /// The fewest signals in a cluster: the number for which an average atom is the strongest.
    least: usize,
}

/// A candidate atom, scored by how far its squared cosines with its members exceed the threshold.
pub(super) struct Cluster {
    pub atom: Candidate,
    pub members: Vec<usize>,
}

/// What is left of the signals once the atoms found so far are taken out of them.
pub(super) struct Peeled {
    /// A column for each signal.
    residuals: Mat<f32>,
    /// For each atom, the mean squared length that it took from a signal.
    pub shares: Vec<f64>,
}

impl Graph {
    /// The graph of signals given as rows, for `k` atoms.
    pub fn new(signals: MatRef<'_, f64>, k: usize) -> Self {
        let mut columns = signals.transpose().to_owned();
        normalize_columns(&mut columns);
        // A signal without the atom passes this by chance far less often than once in k.
        let threshold = 2.0 * (2.0 * k as f32).ln() / columns.nrows() as f32;
        Self { signals: narrow(columns.as_ref()), threshold, least: signals.nrows() / k }
    }

    /// The cluster of each seed, but for those that turn out to be one of the `known` columns. With `peeled`,
    /// members are chosen by their residuals, so that a known atom cannot draw the cluster to itself.
    pub fn clusters(
        &self,
        seeds: &[usize],
        known: MatRef<'_, f64>,
        peeled: Option<&Peeled>,
    ) -> Vec<Cluster> {
        let nodes = peeled.map_or(&self.signals, |peeled| &peeled.residuals);
        let (mut moving, mut settled) = (self.shared_directions(nodes, seeds), Vec::new());
        for step in 1..=STEPS {
            let current = directions(&moving, self.signals.nrows());
            let cosines = correlations(nodes.as_ref(), narrow(current.as_ref()).as_ref());
            let overlaps = product(known.transpose(), current.as_ref());
            for (j, last) in std::mem::take(&mut moving).into_iter().enumerate() {
                if overlaps.col(j).norm_max() >= SAME_ATOM {
                    continue;
                }
                let cluster = self.gather(cosines.col_as_slice(j));
                match step == STEPS || cosine(&cluster.atom, &last) > 1.0 - SETTLED {
                    true => settled.push(cluster),
                    false => moving.push(cluster.atom),
                }
            }
            if moving.is_empty() {
                break;
            }
        }
        settled
    }

    /// Takes these columns out of each signal by matching pursuit, while one stands out from what is left.
    pub fn peel(&self, atoms: MatRef<'_, f64>) -> Peeled {
        let (atoms, mut residuals) = (narrow(atoms), self.signals.clone());
        let gram = correlations(atoms.as_ref(), atoms.as_ref());
        let peel_block = |mut block: MatMut<'_, f32>| {
            let mut cosines = correlations(atoms.as_ref(), block.as_ref());
            let mut shares = vec![0.0; atoms.ncols()];
            for j in 0..block.ncols() {
                let (cosines, mut left) = (cosines.col_as_slice_mut(j), 1.0);
                for step in 0..=atoms.nrows().isqrt() {
                    let Some(atom) = strongest(cosines.iter().enumerate()) else { break };
                    let weight = cosines[atom];
                    if step > 0 && weight * weight < self.threshold * left {
                        break;
                    }
                    left -= weight * weight;
                    shares[atom] += f64::from(weight * weight);
                    add(cosines.iter_mut(), -weight, gram.col_as_slice(atom));
                    add(block.as_mut().col_mut(j).iter_mut(), -weight, atoms.col_as_slice(atom));
                }
            }
            shares
        };
        let blocks: Vec<Vec<f64>> = residuals.par_col_chunks_mut(256).map(peel_block).collect();
        let share =
            |atom| blocks.iter().map(|block| block[atom]).sum::<f64>() / residuals.ncols() as f64;
        Peeled { shares: (0..atoms.ncols()).map(share).collect(), residuals }
    }

    /// For each seed, the direction of the neighbours that it has in common with its nearest one.
    fn shared_directions(&self, nodes: &Mat<f32>, seeds: &[usize]) -> Vec<Candidate> {
        let edges_of = |ends: &[usize]| {
            let ends = Mat::from_fn(nodes.nrows(), ends.len(), |i, j| nodes[(i, ends[j])]);
            correlations(nodes.as_ref(), ends.as_ref())
        };
        let mut first = edges_of(seeds);
        let nearest = |(j, &seed): (usize, &usize)| {
            let others = first.col_as_slice(j).iter().enumerate().filter(|&(i, _)| i != seed);
            strongest(others).unwrap_or(seed)
        };
        let second = edges_of(&seeds.iter().enumerate().map(nearest).collect::<Vec<_>>());
        let direction = |j| {
            let weaker = first.col_as_slice_mut(j);
            for (edge, other) in weaker.iter_mut().zip(second.col_as_slice(j)) {
                *edge = edge.abs().min(other.abs()).copysign(*edge);
            }
            self.gather(weaker).atom
        };
        (0..seeds.len()).map(direction).collect()
    }

    /// The signals of largest weight in magnitude, and their weighted sum. With cosines for weights, that is a
    /// step of the power method towards the cluster's first singular vector.
    fn gather(&self, weights: &[f32]) -> Cluster {
        let excess = |i: usize| weights[i].powi(2) - self.threshold;
        let mut members: Vec<usize> = (0..weights.len()).filter(|&i| excess(i) > 0.0).collect();
        if members.len() < self.least {
            members = largest(weights.iter().map(|x| f64::from(x.abs())), self.least);
        }
        let score = members.iter().map(|&member| f64::from(excess(member))).sum();
        let mut sum = vec![0.0; self.signals.nrows()];
        for &member in &members {
            add(sum.iter_mut(), weights[member], self.signals.col_as_slice(member));
        }
        let length =
            sum.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        let direction = sum.iter().map(|&x| f64::from(x) / length).collect();
        Cluster { atom: Candidate { direction, score }, members }
    }
}

/// The magnitude of the cosine between two directions.
pub(super) fn cosine(a: &Candidate, b: &Candidate) -> f64 {
    a.direction.iter().zip(&b.direction).map(|(a, b)| a * b).sum::<f64>().abs()
}

/// The inner product of each column of `left` with each of `right`.
fn correlations(left: MatRef<'_, f32>, right: MatRef<'_, f32>) -> Mat<f32> {
    let mut products = Mat::zeros(left.ncols(), right.ncols());
    multiply_serial(products.as_mut(), Accum::Replace, left.transpose(), right, 1.0);
    products
}

/// The place of the value of largest magnitude.
fn strongest<'a>(values: impl Iterator<Item = (usize, &'a f32)>) -> Option<usize> {
    values.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).map(|(place, _)| place)
}

fn add<'a>(sum: impl Iterator<Item = &'a mut f32>, weight: f32, term: &[f32]) {
    sum.zip(term).for_each(|(sum, x)| *sum += weight * x);
}

fn narrow(matrix: MatRef<'_, f64>) -> Mat<f32> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)] as f32)
}
