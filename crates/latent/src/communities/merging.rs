//! Merges clusters, first the pair whose union costs the assortative block model the least likelihood.

use std::cmp::Ordering;
use std::collections::{BTreeSet, BinaryHeap};

use rankwise_core::CsrView;

use super::graph::neighbours;
use super::shares::leading;
use super::tally::Tally;

/// The community, from 0 to k − 1, of each node of a graph of at least k clusters.
pub fn merge(edges: CsrView<'_>, k: usize) -> Vec<u32> {
    let mut forest = Forest::new(edges);
    let all = 0..edges.nrows() as u32;
    let mut offers =
        BinaryHeap::from_iter(all.clone().map(|from| Offer { gain: f64::INFINITY, from }));
    while forest.by_volume.len() > k
        && let Some(Offer { from, .. }) = offers.pop()
    {
        // Other merges make an offer stale, so it is worked out again and must still be the best.
        let (into, gain) = forest.best_partner(from);
        if offers.peek().is_some_and(|next| next.gain > gain) {
            offers.push(Offer { gain, from });
        } else {
            forest.join(from, into);
        }
    }
    let mut numbers = vec![0; edges.nrows()];
    forest
        .by_volume
        .iter()
        .zip(0..)
        .for_each(|(&(_, root), number)| numbers[root as usize] = number);
    all.map(|cluster| numbers[root(&mut forest.parents, cluster) as usize]).collect()
}

#[derive(Default)]
struct Cluster {
    inside: f64,
    volume: f64,
    /// Its edges, to clusters that may since have merged.
    edges: Vec<(u32, f64)>,
}

struct Forest {
    clusters: Vec<Cluster>,
    parents: Vec<u32>,
    /// The clusters that are left. The bits of positive numbers are in the numbers' order.
    by_volume: BTreeSet<(u64, u32)>,
    /// The weight between two clusters, per product of their volumes.
    background: f64,
    /// The edges of the cluster that last looked for a partner.
    ends: Tally,
}

impl Forest {
    fn new(edges: CsrView<'_>) -> Self {
        let cluster = |node| {
            let all = neighbours(edges, node);
            Cluster {
                inside: all.clone().find(|edge| edge.0 == node).map_or(0.0, |edge| edge.1),
                volume: all.clone().map(|edge| edge.1).sum(),
                edges: all.map(|(to, weight)| (to as u32, weight)).collect(),
            }
        };
        let clusters = Vec::from_iter((0..edges.nrows()).map(cluster));
        let sum = |term: fn(&Cluster) -> f64| clusters.iter().map(term).sum::<f64>();
        let total = sum(|c| c.volume);
        let pairs = total * total - sum(|c| c.volume * c.volume);
        Self {
            background: (total - sum(|c| c.inside) + 1.0) / (pairs + total),
            parents: (0..clusters.len() as u32).collect(),
            by_volume: clusters.iter().map(|c| c.volume.to_bits()).zip(0..).collect(),
            ends: Tally::new(clusters.len()),
            clusters,
        }
    }

    /// What a community adds to the log-likelihood by having a rate of its own.
    fn worth(&self, inside: f64, volume: f64) -> f64 {
        let expected = self.background * volume * volume;
        if inside > expected { inside * (inside / expected).ln() - inside + expected } else { 0.0 }
    }

    /// The best of its larger neighbours and the smallest other cluster, and the gain of joining it. Leaving each
    /// pair to its smaller half spares a hub from searching its edges after every merge.
    fn best_partner(&mut self, from: u32) -> (u32, f64) {
        self.ends.clear();
        let edges = &mut self.clusters[from as usize].edges;
        edges.drain(..).for_each(|(to, weight)| self.ends.add(root(&mut self.parents, to), weight));
        edges.extend(self.ends.iter().filter(|end| end.0 != from));
        let Cluster { inside, volume, edges } = &self.clusters[from as usize];
        let larger = edges.iter().map(|edge| edge.0);
        let larger = larger.filter(|&to| self.clusters[to as usize].volume >= *volume);
        let smallest = self.by_volume.iter().map(|entry| entry.1).find(|&to| to != from);
        let alone = self.worth(*inside, *volume);
        let gain = |to: u32| {
            let other = &self.clusters[to as usize];
            let joint =
                self.worth(inside + other.inside + 2.0 * self.ends.get(to), volume + other.volume);
            (to, joint - alone - self.worth(other.inside, other.volume))
        };
        leading(larger.chain(smallest).map(gain)).expect("more than one cluster is left")
    }

    /// `from` has just looked for a partner.
    fn join(&mut self, from: u32, into: u32) {
        let mut gone = std::mem::take(&mut self.clusters[from as usize]);
        let kept = &mut self.clusters[into as usize];
        self.by_volume.remove(&(gone.volume.to_bits(), from));
        self.by_volume.remove(&(kept.volume.to_bits(), into));
        kept.inside += gone.inside + 2.0 * self.ends.get(into);
        kept.volume += gone.volume;
        kept.edges.append(&mut gone.edges);
        self.by_volume.insert((kept.volume.to_bits(), into));
        self.parents[from as usize] = into;
    }
}

fn root(parents: &mut [u32], mut cluster: u32) -> u32 {
    while parents[cluster as usize] != cluster {
        parents[cluster as usize] = parents[parents[cluster as usize] as usize];
        cluster = parents[cluster as usize];
    }
    cluster
}

#[derive(PartialEq)]
struct Offer {
    gain: f64,
    from: u32,
}

impl Eq for Offer {}

impl Ord for Offer {
    fn cmp(&self, other: &Self) -> Ordering {
        self.gain.total_cmp(&other.gain).then(self.from.cmp(&other.from))
    }
}

impl PartialOrd for Offer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
