//! All shares as a dense table, which spares the assortative E step its branches.

use super::shares::{Share, Shares};
use super::tally::Tally;

/// The table is kept only while it has at most this many cells for each edge.
const CELLS_PER_EDGE: usize = 8;

/// A column of the nodes' shares for each community.
pub struct Columns {
    nodes: usize,
    cells: Vec<f64>,
}

impl Columns {
    /// `None` if the table would be large beside the graph.
    pub fn new(shares: &Shares, nodes: usize, k: usize, edges: usize) -> Option<Self> {
        (nodes.saturating_mul(k) <= CELLS_PER_EDGE * edges).then(|| {
            let mut cells = vec![0.0; nodes * k];
            for (node, own) in shares.iter().enumerate() {
                own.iter().for_each(|&(at, share)| cells[at as usize * nodes + node] = share);
            }
            Self { nodes, cells }
        })
    }

    /// Sets `ends` to the shares of a node's neighbours, each times its edge's weight over its rate. Only the node's
    /// `own` communities and the total are filled in. `floor` and `reach` are its rates, and `surprises` is scratch.
    #[inline]
    pub fn tally(
        &self,
        own: &[Share],
        (floor, reach): (f64, &[f64]),
        (others, weights): (&[u32], &[f64]),
        surprises: &mut Vec<f64>,
        ends: &mut Tally,
    ) {
        let theirs = |community: u32| {
            let column = &self.cells[community as usize * self.nodes..][..self.nodes];
            others.iter().map(move |&other| column[other as usize])
        };
        surprises.clear();
        surprises.resize(others.len(), floor);
        for &(community, _) in own {
            let reach = reach[community as usize];
            surprises
                .iter_mut()
                .zip(theirs(community))
                .for_each(|(rate, share)| *rate += reach * share);
        }
        surprises.iter_mut().zip(weights).for_each(|(rate, weight)| *rate = weight / *rate);
        let sum = |community| theirs(community).zip(&*surprises).map(|(a, b)| a * b).sum();
        ends.set(own.iter().map(|&(community, _)| (community, sum(community))));
        ends.set_total(surprises.iter().sum());
    }
}
