//! The start that needs no eigenvectors: nodes gather into clusters level by level (Blondel, Guillaume, Lambiotte and
//! Lefebvre, 2008), and those merge until k are left. Time and memory hardly depend on k.

use std::collections::VecDeque;

use rand::seq::SliceRandom;
use rankwise_core::{Csr, CsrView, Observer, Result, Stream, stream};

use super::Graph;
use super::graph::{neighbours, row_sums};
use super::merging::merge;
use super::tally::Tally;

/// A community for each node. `k` is at most the number of nodes with edges.
pub fn start(graph: &Graph, k: usize, seed: u64, observer: &dyn Observer) -> Result<Vec<u32>> {
    // Modularity is the likelihood of k equal, clear communities at about this resolution (Newman, 2016).
    let mut resolution = k as f64 / (1.0 + (k as f64).ln());
    let mut random = stream(seed, 1);
    loop {
        let (mut labels, mut coarse) = (Vec::from_iter(0..graph.nodes() as u32), None::<Csr>);
        for level in 0.. {
            observer.step("clustering", level, graph.nodes())?;
            let edges = coarse.as_ref().map_or(graph.symmetric(), Csr::view);
            let (clusters, count) = gather(edges, resolution, &mut random);
            if count == edges.nrows() {
                break;
            }
            labels.iter_mut().for_each(|label| *label = clusters[*label as usize]);
            coarse = Some(contract(edges, &clusters, count)?);
        }
        let edges = coarse.as_ref().map_or(graph.symmetric(), Csr::view);
        if edges.nrows() >= k {
            let communities = merge(edges, k);
            return Ok(labels.into_iter().map(|label| communities[label as usize]).collect());
        }
        resolution *= 2.0;
    }
}

/// Moves nodes to the neighbouring cluster that raises the modularity most, until none gains. Returns their
/// clusters and how many there are. Nodes without edges go to the first.
fn gather(edges: CsrView<'_>, resolution: f64, random: &mut Stream) -> (Vec<u32>, usize) {
    let (nodes, degrees) = (edges.nrows(), row_sums(edges));
    let price = resolution / degrees.iter().sum::<f64>();
    let (mut clusters, mut volumes) = (Vec::from_iter(0..nodes as u32), degrees.clone());
    let mut order = Vec::from_iter((0..nodes).filter(|&node| degrees[node] > 0.0));
    order.shuffle(random);
    let (mut queue, mut is_queued) = (VecDeque::from(order), vec![true; nodes]);
    let mut ends = Tally::new(nodes);
    while let Some(node) = queue.pop_front() {
        let (own, degree) = (clusters[node], degrees[node]);
        let others = neighbours(edges, node).filter(|edge| edge.0 != node);
        ends.set(others.clone().map(|(other, weight)| (clusters[other], weight)));
        volumes[own as usize] -= degree;
        let gain = |(to, weight): (u32, f64)| weight - price * degree * volumes[to as usize];
        // The margin keeps rounding from moving a node back and forth.
        let mut best = (own, gain((own, ends.get(own))) + 1e-9 * degree);
        for end in ends.iter() {
            if gain(end) > best.1 {
                best = (end.0, gain(end));
            }
        }
        volumes[best.0 as usize] += degree;
        (clusters[node], is_queued[node]) = (best.0, false);
        for (other, _) in others.take_while(|_| best.0 != own) {
            if !is_queued[other] && clusters[other] != best.0 {
                is_queued[other] = true;
                queue.push_back(other);
            }
        }
    }
    let (mut numbers, mut count) = (vec![None; nodes], 0);
    for (cluster, degree) in clusters.iter_mut().zip(degrees) {
        let next = || {
            count += 1;
            count - 1
        };
        *cluster =
            if degree > 0.0 { *numbers[*cluster as usize].get_or_insert_with(next) } else { 0 };
    }
    (clusters, count as usize)
}

/// The graph of the clusters, with the weight inside each as a loop.
fn contract(edges: CsrView<'_>, clusters: &[u32], count: usize) -> Result<Csr> {
    let members = Csr::from_rows(count, clusters.iter().map(|&cluster| [(cluster, 1.0)]))?;
    let (members, mut ends) = (members.view().transpose()?, Tally::new(count));
    let row = |(members, _): (&[u32], _)| {
        ends.clear();
        for &node in members {
            neighbours(edges, node as usize)
                .for_each(|(to, weight)| ends.add(clusters[to], weight));
        }
        Vec::from_iter(ends.iter())
    };
    Csr::from_rows(count, members.view().rows().map(row))
}
