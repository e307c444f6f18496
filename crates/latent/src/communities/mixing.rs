//! Mixed membership by EM. The weight from i to j is Poisson with mean dᵢ dⱼ pᵢᵀ B pⱼ / Σd, for degrees d, shares p
//! and rates B.

use std::ops::Range;

use rankwise_core::{Observer, Report, Result, StopRule};
use rayon::prelude::*;

use super::columns::Columns;
use super::graph::neighbours;
use super::rates::{Counts, Rates};
use super::shares::{Share, Shares, leading};
use super::tally::Tally;
use super::{Graph, Structure};

/// Under a sparse Dirichlet prior, variational Bayes weighs n edges by exp ψ(n), which is about n − ½. So shares
/// that explain less than half an edge vanish, and memberships stay sparse.
const DISCOUNT: f64 = 0.5;

/// Each task keeps counts of its own, so there are few; and none is smaller than is worth a thread.
const MAX_TASKS: usize = 16;
const TASK_EDGES: usize = 1 << 13;

/// The steps that place a new node.
const PLACING_STEPS: usize = 50;

/// The parameters of the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    pub shares: Shares,
    pub rates: Rates,
    /// For each side, the weight at each community.
    pub volumes: Vec<Vec<f64>>,
}

impl Mixture {
    /// Lets the nodes of a partition join the communities that their edges suggest, and iterates.
    pub fn polish(
        &mut self,
        graph: &Graph,
        stop: StopRule,
        observer: &dyn Observer,
    ) -> Result<Report> {
        let linked = graph.linked_nodes();
        self.pass(graph, true);
        let mut objective = Vec::new();
        loop {
            observer.step("mixing memberships", objective.len(), stop.max_iterations)?;
            let (counts, movement) = self.pass(graph, false);
            (self.rates, self.volumes) = (counts.rates(), counts.volumes);
            objective.push(movement / linked as f64);
            if let Some(status) = stop.status(objective.len(), movement / linked as f64) {
                let iterations = objective.len();
                return Ok(Report { status, iterations, objective, warnings: Vec::new() });
            }
        }
    }

    /// The shares of `count` new nodes, from their edges on each side to the model's nodes.
    pub fn place<Edges: Iterator<Item = (usize, f64)>>(
        &self,
        count: usize,
        edges: impl Fn(usize, usize) -> Edges,
    ) -> Shares {
        let (mut worker, mut placed) = (Worker::new(self), Shares::new());
        for node in 0..count {
            let known = |side| edges(node, side).filter(|edge| !self.shares.of(edge.0).is_empty());
            worker.suggest(&[], known);
            for _ in 0..PLACING_STEPS {
                let own = Shares::from_iter([worker.discounted()]);
                if own.of(0).len() < 2 {
                    break;
                }
                worker.update(own.of(0), known);
            }
            placed.push(worker.discounted());
        }
        placed
    }

    /// Gives every node new shares, from the old ones of its neighbours. Returns the counts, and the total share
    /// that moved.
    fn pass(&mut self, graph: &Graph, is_first: bool) -> (Counts, f64) {
        let suits = !is_first && self.rates.structure() == Structure::Assortative;
        let columns = || Columns::new(&self.shares, graph.nodes(), self.rates.k(), graph.edges());
        let columns = suits.then(columns).flatten();
        let work = |nodes: Range<usize>| {
            let (mut worker, mut shares, mut movement) = (Worker::new(self), Shares::new(), 0.0);
            let mut scratch = Vec::new();
            for (row, node) in nodes.enumerate() {
                let edges = |side: usize| neighbours(graph.sides[side].view(), node);
                let own = self.shares.of(node);
                if is_first {
                    worker.suggest(own, edges)
                } else if let Some(columns) = &columns {
                    worker.step(own, |side, rates, ends| {
                        columns.tally(
                            own,
                            rates,
                            graph.sides[side].view().row(node),
                            &mut scratch,
                            ends,
                        );
                        graph.degrees[side][node]
                    })
                } else {
                    worker.update(own, edges)
                }
                shares.push(worker.discounted());
                movement += distance(own, shares.of(row));
            }
            (shares, worker.counts, movement)
        };
        let step = graph.nodes().div_ceil((graph.edges() / TASK_EDGES).clamp(1, MAX_TASKS));
        let firsts = (0..graph.nodes()).into_par_iter().step_by(step);
        let tasks: Vec<_> =
            firsts.map(|first| work(first..graph.nodes().min(first + step))).collect();
        let merged = tasks.into_iter().reduce(|(mut shares, mut counts, movement), next| {
            shares.append(&next.0);
            counts.merge(&next.1);
            (shares, counts, movement + next.2)
        });
        let (shares, counts, movement) = merged.expect("a graph has nodes");
        self.shares = shares;
        (counts, movement)
    }
}

/// The share that moved, where `new` lists some of the communities of `old`, in the same order.
fn distance(old: &[Share], new: &[Share]) -> f64 {
    let mut new = new.iter().peekable();
    let lost = |&(community, share): &Share| {
        (share - new.next_if(|kept| kept.0 == community).map_or(0.0, |kept| kept.1)).max(0.0)
    };
    old.iter().map(lost).sum()
}

/// Works out the shares of one node at a time.
struct Worker<'a> {
    model: &'a Mixture,
    exposures: Vec<Vec<f64>>,
    counts: Counts,
    ends: Tally,
    /// The node's rate towards each community, as [`Rates::spread`] writes it.
    reach: Vec<f64>,
    /// The weight that each of the node's communities explains.
    amounts: Vec<Share>,
}

impl<'a> Worker<'a> {
    fn new(model: &'a Mixture) -> Self {
        let Mixture { rates, volumes, .. } = model;
        Self {
            model,
            exposures: rates.exposures(volumes),
            counts: Counts::new(rates.k(), volumes.len(), rates.structure()),
            ends: Tally::new(rates.k()),
            reach: vec![0.0; rates.k()],
            amounts: Vec::new(),
        }
    }

    /// A first guess: half of each edge goes to the node's `own` communities, and half to those that link to the
    /// other end's.
    fn suggest<Edges>(&mut self, own: &[Share], edges: impl Fn(usize) -> Edges)
    where
        Edges: Iterator<Item = (usize, f64)>,
    {
        let Self { model: Mixture { shares, rates, volumes }, ends, exposures, .. } = self;
        self.amounts.clear();
        for (side, volumes) in volumes.iter().enumerate() {
            ends.clear();
            for (other, weight) in edges(side) {
                shares.of(other).iter().for_each(|&(to, share)| ends.add(to, weight * share));
            }
            if let Rates::Assortative { .. } = rates {
                self.amounts.extend(ends.iter());
                continue;
            }
            let (total, far) =
                (volumes.iter().sum::<f64>(), &exposures[exposures.len() - 1 - side]);
            self.amounts.extend((0..).zip(volumes).map(|(from, volume)| {
                let part =
                    |(to, weight): Share| weight * rates.get(side, from, to) / far[to as usize];
                (from, volume / total * ends.iter().map(part).sum::<f64>())
            }));
        }
        ends.clear();
        self.amounts.drain(..).for_each(|(community, amount)| ends.add(community, amount / 2.0));
        let half = ends.total();
        own.iter().for_each(|&(community, share)| ends.add(community, half * share));
        self.amounts.extend(ends.iter());
    }

    /// One step of EM: each edge is split among the pairs of communities that could have made it.
    fn update<Edges>(&mut self, own: &[Share], edges: impl Fn(usize) -> Edges)
    where
        Edges: Iterator<Item = (usize, f64)>,
    {
        let shares = &self.model.shares;
        self.step(own, |side, (floor, reach), ends| {
            let mut degree = 0.0;
            ends.clear();
            for (other, weight) in edges(side) {
                let theirs = shares.of(other);
                let rate =
                    theirs.iter().fold(floor, |sum, &(to, share)| sum + share * reach[to as usize]);
                let surprise = weight / rate;
                theirs.iter().for_each(|&(to, share)| ends.add(to, surprise * share));
                degree += weight;
            }
            degree
        })
    }

    /// The same, where `tally` takes a side and the node's rates, sums its neighbours' shares, each times its edge's
    /// weight over its rate, and returns its degree.
    fn step(
        &mut self,
        own: &[Share],
        mut tally: impl FnMut(usize, (f64, &[f64]), &mut Tally) -> f64,
    ) {
        let Self { model: Mixture { rates, .. }, ends, reach, amounts, .. } = self;
        amounts.clear();
        amounts.extend(own.iter().map(|&(community, _)| (community, 0.0)));
        let mut degrees = [0.0; 2];
        for (side, degree) in degrees.iter_mut().enumerate().take(self.exposures.len()) {
            let floor = rates.spread(side, own, reach);
            *degree = tally(side, (floor, reach), ends);
            for (&(community, share), amount) in own.iter().zip(amounts.iter_mut()) {
                let explained = share * rates.dot(side, community, ends);
                amount.1 += explained;
                self.counts.volumes[side][community as usize] += explained;
                if side == 0 {
                    self.counts.link(community, ends, |to| share * rates.get(0, community, to));
                }
                reach[community as usize] = 0.0;
            }
        }
        for (community, amount) in amounts {
            let sides = self.exposures.iter().zip(degrees);
            let expected: f64 = sides.map(|(all, degree)| degree * all[*community as usize]).sum();
            *amount *= (degrees[0] + degrees[1]) / expected;
        }
    }

    /// The amounts less the discount. The largest loses no more than half, so that a node keeps a community.
    fn discounted(&self) -> impl Iterator<Item = Share> {
        let most = leading(self.amounts.iter().copied()).map_or(0.0, |best| best.1);
        let discount = move |amount: f64| {
            amount - if amount == most { DISCOUNT.min(most / 2.0) } else { DISCOUNT }
        };
        self.amounts.iter().map(move |&(community, amount)| (community, discount(amount)))
    }
}
