//! Balanced minimum evolution (Desper and Gascuel, 2002): the shortest tree, when the distance between two
//! subtrees is an average in which each half of a subtree counts alike. A sweep takes O(n²) time.

use rankwise_core::{Observer, Result};

use super::Distances;
use super::binary::Binary;
use super::interchange::{Criterion, Lengths, PAIRINGS, Quartet, Search};

/// A smaller share of a quartet's length is rounding error.
const LEAST_GAIN: f64 = 1e-10;

/// Shortens the tree until no interchange does, and gives the number made.
pub fn shorten(tree: &mut Binary, distances: &Distances, observer: &dyn Observer) -> Result<usize> {
    let (mut search, mut total) = (Search::new(tree, distances), 0);
    // A change moves every average a little, so the last run must find none.
    loop {
        match search.run("shortening", observer)? {
            0 => return Ok(total),
            moves => total += moves,
        }
    }
}

/// A subtree's weight on each taxon, and its average distance from each.
pub struct Profile {
    weights: Vec<f64>,
    distances: Vec<f64>,
}

impl Profile {
    fn distance(&self, other: &Self) -> f64 {
        // Separate sums let the additions overlap.
        let mut sums = [0.0; 8];
        let ((a, a_rest), (b, b_rest)) =
            (self.weights.as_chunks::<8>(), other.distances.as_chunks::<8>());
        for (a, b) in a.iter().zip(b) {
            sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
        }
        a_rest.iter().zip(b_rest).map(|(a, b)| a * b).chain(sums).sum()
    }
}

impl Criterion for Distances {
    type Subtree = Profile;

    fn leaf(&self, taxon: usize) -> Profile {
        let mut weights = vec![0.0; self.taxa()];
        weights[taxon] = 1.0;
        Profile { weights, distances: self.row(taxon).to_vec() }
    }

    fn join(&self, [a, b]: [&Profile; 2], _: [f64; 2]) -> Profile {
        let mean = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a + b) / 2.0).collect();
        Profile {
            weights: mean(&a.weights, &b.weights),
            distances: mean(&a.distances, &b.distances),
        }
    }

    fn resolve(&self, quartet: &Quartet<'_, Profile>) -> (usize, Lengths) {
        let mut between = [[0.0; 4]; 4];
        for (i, j) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
            between[i][j] = quartet.subtrees[i].distance(quartet.subtrees[j]);
            between[j][i] = between[i][j];
        }
        let mut within = PAIRINGS.map(|[a, b, c, d]| between[a][b] + between[c][d]);
        let all: f64 = within.iter().sum();
        let rival = if within[1] <= within[2] { 1 } else { 2 };
        let best = if within[rival] < within[0] - LEAST_GAIN * all.abs() { rival } else { 0 };
        within.swap(0, best);

        let ([a, b, c, d], mut lengths) = (PAIRINGS[best], quartet.lengths);
        lengths[4] = (within[1] + within[2]) / 4.0 - within[0] / 2.0;
        for [end, partner, x, y] in [[a, b, c, d], [b, a, c, d], [c, d, a, b], [d, c, a, b]] {
            if quartet.is_leaf[end] {
                let across = |from: usize| (between[from][x] + between[from][y]) / 2.0;
                lengths[end] = (between[end][partner] + across(end) - across(partner)) / 2.0;
            }
        }
        (best, lengths)
    }
}
