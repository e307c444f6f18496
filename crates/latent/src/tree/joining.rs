//! Neighbour joining (Saitou and Nei, 1987).
//!
//! The pair to join has the least d(i, j) − u(i) − u(j), where u is a node's summed distance over the number of
//! nodes less two. As u changes slowly, each row keeps a lower bound on its d(i, j) − u(j), and few rows need
//! be searched. The tree is that of the full search, in about O(n²) time.

use super::Distances;
use super::binary::Binary;

/// A node that is still to be joined.
struct Cluster {
    node: usize,
    distances: Vec<f64>,
    sum: f64,
    /// It holds for the clusters that there were at this row's last search; newer ones answer for themselves.
    bound: f64,
}

pub fn neighbour_joining(distances: &Distances) -> Binary {
    let taxa = distances.taxa();
    let mut clusters = Vec::from_iter((0..taxa).map(|node| {
        let distances = distances.row(node).to_vec();
        Cluster { node, sum: distances.iter().sum(), distances, bound: f64::NEG_INFINITY }
    }));
    let (mut edges, mut means) = (Vec::new(), vec![0.0; taxa]);
    for node in taxa..2 * taxa - 2 {
        let (others, mut rise) = (clusters.len() as f64 - 2.0, f64::NEG_INFINITY);
        for (mean, cluster) in means.iter_mut().zip(&clusters) {
            if cluster.node + 1 != node || node == taxa {
                rise = rise.max(cluster.sum / others - *mean);
            }
            *mean = cluster.sum / others;
        }
        clusters.iter_mut().for_each(|cluster| cluster.bound -= rise);
        let [i, j] = neighbours(&mut clusters, &means);
        let between = clusters[i].distances[j];
        let first = (between + means[i] - means[j]) / 2.0;
        edges.extend([(clusters[i].node, node, first), (clusters[j].node, node, between - first)]);
        merge(&mut clusters, [i, j], node);
        means.swap_remove(j);
    }
    edges.push((clusters[0].node, clusters[1].node, clusters[0].distances[1]));
    Binary::from_edges(taxa, edges.into_iter())
}

/// The places of the pair to join, in rising order.
fn neighbours(clusters: &mut [Cluster], means: &[f64]) -> [usize; 2] {
    let promise = |i: usize| clusters[i].bound - means[i];
    let likeliest = (0..clusters.len()).min_by(|&a, &b| promise(a).total_cmp(&promise(b)));
    let (mut least, mut pair) = (f64::INFINITY, [0, 1]);
    for i in likeliest.into_iter().chain(0..clusters.len()) {
        let cluster = &mut clusters[i];
        if cluster.bound - means[i] < least {
            let (mut bound, mut nearest) = (f64::INFINITY, 0);
            for (j, (distance, mean)) in cluster.distances.iter().zip(means).enumerate() {
                if distance - mean < bound && j != i {
                    (bound, nearest) = (distance - mean, j);
                }
            }
            cluster.bound = bound;
            if bound - means[i] < least {
                (least, pair) = (bound - means[i], [i.min(nearest), i.max(nearest)]);
            }
        }
    }
    pair
}

/// Puts the new node in the place of the first, and the last cluster in that of the second.
fn merge(clusters: &mut Vec<Cluster>, [i, j]: [usize; 2], node: usize) {
    let between = clusters[i].distances[j];
    let mut distances = Vec::from_iter(clusters.iter_mut().map(|cluster| {
        let both = cluster.distances[i] + cluster.distances[j];
        let distance = (both - between) / 2.0;
        cluster.sum += distance - both;
        cluster.distances[i] = distance;
        cluster.distances.swap_remove(j);
        distance
    }));
    distances.swap_remove(j);
    clusters[i] =
        Cluster { node, sum: distances.iter().sum(), distances, bound: f64::NEG_INFINITY };
    clusters.swap_remove(j);
}
