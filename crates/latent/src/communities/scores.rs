//! How well found communities agree with known ones.

use rand::seq::SliceRandom;
use rankwise_core::{CsrView, Error, Result, stream};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::CommunityModel;
use super::graph::neighbours;
use super::tally::Tally;

/// A found and a known community are paired if their correlation is positive at this two-sided level.
const SIGNIFICANCE: f64 = 0.01;

/// Past so many degrees of freedom, Student's quantile changes in the fifth digit alone.
const MAX_FREEDOM: f64 = 1e5;

/// The agreement of two sets of communities.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    /// The mutual information over the mean of the two entropies, on the nodes that have a community in both sets.
    /// There is none if a node has several.
    pub nmi: Option<f64>,
    /// The overlapping NMI of McDaid, Greene and Hurley (2011), over the larger entropy.
    pub overlapping_nmi: f64,
    /// The error E of Huang, Niranjan, Hakeem and Anandkumar (2015): the nodes in just one community of a pair,
    /// summed over all significantly correlated pairs, over nodes × known communities.
    pub error: f64,
    /// Their recovery ratio R: the part of the known communities that are in such a pair.
    pub recovery_ratio: f64,
}

/// A model's scores, beside those that chance gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    /// The model's.
    pub found: Scores,
    /// Those of communities of the same sizes and overlaps, dealt to the nodes at random.
    pub random: Scores,
}

impl CommunityModel {
    /// Scores its [`cover`](Self::cover), and for the NMI its [`labels`](Self::labels), against `known`, which has a
    /// row for each node and an entry for each of that node's communities. Further rows are nodes without edges.
    pub fn compare(&self, known: CsrView<'_>, threshold: f64, seed: u64) -> Result<Comparison> {
        let covers = [self.cover(threshold)?, self.cover(f64::INFINITY)?];
        let score = |order: &[usize]| -> Result<_> {
            let [cover, partition] =
                covers.each_ref().map(|all| all.view().select_rows(order.iter().copied()));
            let nmi = nmi(partition.view(), known)?;
            Ok(Scores { nmi, ..Scores::new(cover.view(), known)? })
        };
        let mut order = Vec::from_iter(0..self.nodes());
        let found = score(&order)?;
        let is_linked = |node: &usize| self.lead(*node).is_some();
        let mut dealt = Vec::from_iter((0..self.nodes()).filter(is_linked));
        dealt.shuffle(&mut stream(seed, 2));
        order
            .iter_mut()
            .filter(|node| is_linked(node))
            .zip(dealt)
            .for_each(|(node, other)| *node = other);
        Ok(Comparison { found, random: score(&order)? })
    }
}

impl Scores {
    /// Compares two matrices with a row for each node, and an entry for each of its communities. `known` may have
    /// further rows, for nodes in none of those `found`. It takes O(k × known communities) time besides the entries.
    pub fn new(found: CsrView<'_>, known: CsrView<'_>) -> Result<Self> {
        let (nmi, nodes) = (nmi(found, known)?, known.nrows());
        let (ours, theirs) = (sizes(found), sizes(known));
        let terms =
            Vec::from_iter((0..=nodes).map(|count| entropy_term(count as f64 / nodes as f64)));
        let entropy = |&size: &usize| terms[size] + terms[nodes - size];
        let entropies = [&ours, &theirs].map(|sizes| Vec::from_iter(sizes.iter().map(entropy)));
        // For each community, the most that one of the other set tells of it.
        let mut told = [vec![0.0f64; ours.len()], vec![0.0; theirs.len()]];
        let (least, mut wrong, mut recovered) = (least_correlation(nodes), 0, 0);
        overlaps(found, known, |s, shared| {
            let mut is_paired = false;
            for (r, &size) in ours.iter().enumerate() {
                let both = shared.get(r as u32) as usize;
                let (only_ours, only_theirs) = (size - both, theirs[s] - both);
                let agreeing = terms[both] + terms[nodes - size - only_theirs];
                let differing = terms[only_ours] + terms[only_theirs];
                // A complement is informative too, but is no match.
                if agreeing >= differing {
                    let mutual = entropies[0][r] + entropies[1][s] - agreeing - differing;
                    (told[0][r], told[1][s]) = (told[0][r].max(mutual), told[1][s].max(mutual));
                }
                let [n, a, b, c] = [nodes, size, theirs[s], both].map(|count| count as f64);
                if both > 0 && n * c - a * b > least * (a * (n - a) * b * (n - b)).sqrt() {
                    (is_paired, wrong) = (true, wrong + only_ours + only_theirs);
                }
            }
            recovered += usize::from(is_paired);
        })?;
        let larger = entropies.iter().map(|all| all.iter().sum()).fold(0.0, f64::max);
        Ok(Self {
            nmi,
            overlapping_nmi: ratio(told.iter().flatten().sum::<f64>() / 2.0, larger),
            error: wrong as f64 / nodes as f64 / theirs.len() as f64,
            recovery_ratio: recovered as f64 / theirs.len() as f64,
        })
    }
}

fn nmi(found: CsrView<'_>, known: CsrView<'_>) -> Result<Option<f64>> {
    let is_common = |&node: &usize| !found.row(node).0.is_empty() && !known.row(node).0.is_empty();
    let (ours, theirs) = (found.nrows(), known.nrows());
    if theirs < ours {
        return Err(Error::Data(format!(
            "the known communities are of {theirs} nodes, not {ours}"
        )));
    }
    let common = Vec::from_iter((0..ours).filter(is_common));
    if common.is_empty() {
        return Err(Error::Data("no node with an edge is in a known community".into()));
    } else if found.rows().chain(known.rows()).any(|row| row.0.len() > 1) {
        return Ok(None);
    }
    let both = [found, known].map(|all| all.select_rows(common.iter().copied()));
    let term = |count: f64| entropy_term(count / common.len() as f64);
    let apart: f64 =
        both.iter().flat_map(|all| sizes(all.view())).map(|size| term(size as f64)).sum();
    let mut joint = 0.0;
    overlaps(both[0].view(), both[1].view(), |_, shared| {
        joint += shared.iter().map(|(_, count)| term(count)).sum::<f64>();
    })?;
    Ok(Some(ratio(apart - joint, apart / 2.0)))
}

/// Visits each known community, with the number of nodes that it shares with each found one.
fn overlaps(
    found: CsrView<'_>,
    known: CsrView<'_>,
    mut visit: impl FnMut(usize, &Tally),
) -> Result<()> {
    let (members, mut shared) =
        (known.slice_rows(0..found.nrows()).transpose()?, Tally::new(found.ncols()));
    for community in 0..known.ncols() {
        shared.clear();
        let theirs = neighbours(members.view(), community).flat_map(|(node, _)| found.row(node).0);
        theirs.for_each(|&other| shared.add(other, 1.0));
        visit(community, &shared);
    }
    Ok(())
}

fn sizes(communities: CsrView<'_>) -> Vec<usize> {
    let mut sizes = vec![0; communities.ncols()];
    communities.rows().flat_map(|row| row.0).for_each(|&community| sizes[community as usize] += 1);
    sizes
}

fn entropy_term(probability: f64) -> f64 {
    if probability > 0.0 { -probability * probability.ln() } else { 0.0 }
}

/// Two sets that each say nothing agree.
fn ratio(information: f64, entropy: f64) -> f64 {
    if entropy > 0.0 { (information / entropy).clamp(0.0, 1.0) } else { 1.0 }
}

/// The correlation over so many nodes from which Student's test is significant.
fn least_correlation(nodes: usize) -> f64 {
    let freedom = nodes as f64 - 2.0;
    let Ok(student) = StudentsT::new(0.0, 1.0, freedom.min(MAX_FREEDOM)) else { return 1.0 };
    let t = student.inverse_cdf(1.0 - SIGNIFICANCE / 2.0);
    t / (freedom + t * t).sqrt()
}
