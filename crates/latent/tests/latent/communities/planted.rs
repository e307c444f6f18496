//! Graphs drawn from the model, and how far a fit lies from them.

use rand::RngExt;
use rand_distr::{Distribution, Gamma};
use rankwise_core::{Csr, stream};
use rankwise_latent::communities::CommunityModel;

pub const K: usize = 3;

pub struct Planted {
    pub shares: Vec<[f64; K]>,
}

impl Planted {
    /// Node i is in community i mod 3.
    pub fn pure(nodes: usize) -> Self {
        let shares = (0..nodes).map(|node| std::array::from_fn(|r| f64::from(node % K == r)));
        Self { shares: shares.collect() }
    }

    /// Dirichlet shares whose parameters sum to 1.
    pub fn mixed(nodes: usize) -> Self {
        let (mut random, gamma) = (stream(1, 0), Gamma::new(1.0 / K as f64, 1.0).unwrap());
        let draw = |_| {
            let amounts: [f64; K] = std::array::from_fn(|_| gamma.sample(&mut random));
            amounts.map(|amount| amount / amounts.iter().sum::<f64>())
        };
        Self { shares: (0..nodes).map(draw).collect() }
    }

    /// Edges among the `allowed` pairs. Community r links to r + `shift` with a chance of up to `inside`, and all
    /// pairs with one of up to `outside`. Every other node is half as active.
    pub fn edges(
        &self,
        [inside, outside]: [f64; 2],
        shift: usize,
        allowed: impl Fn(usize, usize) -> bool,
    ) -> Csr {
        let (mut random, nodes) = (stream(2, 0), self.shares.len());
        let activity = |node: usize| [1.0, 0.5][node % 2];
        let chance = |i: usize, j: usize| {
            let common: f64 =
                (0..K).map(|r| self.shares[i][r] * self.shares[j][(r + shift) % K]).sum();
            activity(i) * activity(j) * (outside + (inside - outside) * common)
        };
        let row = |i| {
            let linked = (0..nodes).filter(|&j| allowed(i, j) && random.random_bool(chance(i, j)));
            Vec::from_iter(linked.map(|j| (j as u32, 1.0)))
        };
        Csr::from_rows(nodes, (0..nodes).map(row)).unwrap()
    }

    /// The mean share of a node that is misplaced, under the best naming of the communities.
    pub fn error(&self, model: &CommunityModel) -> f64 {
        let under = |names: [usize; K]| {
            let of_node = |(node, truth): (usize, &[f64; K])| {
                let mut found = [0.0; K];
                CommunityModel::fill(model.memberships(), node, &mut found);
                (0..K).map(|r| (found[names[r]] - truth[r]).abs() / 2.0).sum::<f64>()
            };
            self.shares.iter().enumerate().map(of_node).sum::<f64>() / self.shares.len() as f64
        };
        let namings = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        namings.map(under).into_iter().fold(1.0, f64::min)
    }
}
