//! k-means, as a start for other methods: greedy k-means++ (Arthur and Vassilvitskii, 2007), then Lloyd's steps.

use std::iter::repeat;

use rand::RngExt;
use rankwise_core::Stream;
use rankwise_linalg::simd::{Isa, Kernel, Lanes};
use rankwise_linalg::{MatRef, RowRef};
use rayon::prelude::*;

use crate::tile::{TILE, Tile};

/// The most of Lloyd's steps.
const STEPS: usize = 20;

/// They end once fewer than one row in this many changes its cluster.
const SETTLED: usize = 200;

/// The fewest products that are worth a task of their own.
const TASK: usize = 1 << 20;

/// The cluster of each of at least one finite row, from 0 to `k` − 1, with a weight for each row. A cluster may be
/// left empty. It takes O(n k d log k) time.
pub fn kmeans(rows: MatRef<'_, f64>, weights: &[f64], k: usize, random: &mut Stream) -> Vec<usize> {
    let (points, d) = (Points::new(rows), rows.ncols());
    let mut centres = points.seeds(weights, k, random);
    let mut labels = points.nearest(&centres).labels;
    for _ in 0..STEPS {
        let mut totals = vec![0.0; k];
        labels.iter().zip(weights).for_each(|(&label, weight)| totals[label] += weight);
        let mut sums = vec![0.0; k * d];
        for (tile, range) in points.tiles.iter().zip(Tile::ranges(rows.nrows())) {
            let (labels, weights) = (&labels[range.clone()], &weights[range]);
            for (j, sums) in sums.chunks_mut(k).enumerate() {
                for ((value, &label), weight) in tile.column(j).iter().zip(labels).zip(weights) {
                    sums[label] += weight * value;
                }
            }
        }
        for (c, centre) in centres.chunks_mut(d).enumerate().filter(|(c, _)| totals[*c] > 0.0) {
            centre.iter_mut().enumerate().for_each(|(j, x)| *x = sums[j * k + c] / totals[c]);
        }
        let before = std::mem::replace(&mut labels, points.nearest(&centres).labels);
        if before.iter().zip(&labels).filter(|(a, b)| a != b).count() * SETTLED < labels.len() {
            break;
        }
    }
    labels
}

struct Points<'a> {
    rows: MatRef<'a, f64>,
    tiles: Vec<Tile>,
}

/// Each row's nearest centre, and its squared distance.
struct Nearest {
    labels: Vec<usize>,
    distances: Vec<f64>,
}

impl<'a> Points<'a> {
    fn new(rows: MatRef<'a, f64>) -> Self {
        let tiles = Tile::ranges(rows.nrows()).map(|range| {
            let mut tile = Tile::default();
            tile.load(rows.get(range, ..));
            tile
        });
        Self { rows, tiles: tiles.collect() }
    }

    /// Each centre is the best of a few rows, drawn in proportion to what they cost so far.
    fn seeds(&self, weights: &[f64], k: usize, random: &mut Stream) -> Vec<f64> {
        let mut centres = Vec::new();
        let mut costs = weights.to_vec();
        for chosen in 0..k {
            let mut total = 0.0;
            let bounds = Vec::from_iter(costs.iter().map(|cost| {
                total += cost;
                total
            }));
            let trials = if chosen == 0 { 1 } else { 2 + (k as f64).ln() as usize };
            let trials = (0..trials).map(|_| {
                let drawn = total * random.random::<f64>();
                let row = bounds.partition_point(|&bound| bound <= drawn).min(bounds.len() - 1);
                let centre = Vec::from_iter(self.rows.row(row).iter().copied());
                let mut after = self.nearest(&centre).distances;
                for ((after, weight), &before) in after.iter_mut().zip(weights).zip(&costs) {
                    *after = (*after * weight).min(if chosen == 0 { f64::MAX } else { before });
                }
                (RowRef::from_slice(&after).sum(), centre, after)
            });
            if let Some((_, centre, after)) = trials.min_by(|a, b| a.0.total_cmp(&b.0)) {
                centres.extend(centre);
                costs = after;
            }
        }
        centres
    }

    fn nearest(&self, centres: &[f64]) -> Nearest {
        let n = self.rows.nrows();
        let (mut labels, mut distances) = (vec![0; n], vec![f64::INFINITY; n]);
        let share = TASK.div_ceil(TILE * centres.len());
        let search = |((tiles, labels), distances)| {
            Isa::best().run(Search { tiles, centres, labels, distances });
        };
        if share >= self.tiles.len() {
            search(((&self.tiles[..], &mut labels[..]), &mut distances[..]));
        } else {
            let tasks = self.tiles.par_chunks(share).zip(labels.par_chunks_mut(share * TILE));
            tasks.zip(distances.par_chunks_mut(share * TILE)).for_each(search);
        }
        Nearest { labels, distances }
    }
}

struct Search<'a> {
    tiles: &'a [Tile],
    centres: &'a [f64],
    labels: &'a mut [usize],
    distances: &'a mut [f64],
}

impl Kernel for Search<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let mut found = Tile::default();
        let results = self.labels.chunks_mut(TILE).zip(self.distances.chunks_mut(TILE));
        for (tile, (labels, distances)) in self.tiles.iter().zip(results) {
            found.reshape(tile.nrows(), 1);
            for (c, centre) in self.centres.chunks(tile.ncols()).enumerate() {
                tile.squared_distances(simd, centre, repeat(1.0), found.groups_mut::<S>(0));
                for ((label, least), &distance) in
                    labels.iter_mut().zip(&mut *distances).zip(found.column(0))
                {
                    *label = if distance < *least { c } else { *label };
                    *least = least.min(distance);
                }
            }
        }
    }
}
