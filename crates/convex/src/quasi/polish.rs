//! Takes a point that is nearly the lowest down to the last digit.

use rankwise_core::Result;

use super::map::{Level, VANISHING};
use crate::atoms::{float_of_rank, rank_of_float};
use crate::graph::{Graph, Id, Lowered};
use crate::{Compiled, Function, Interval};

/// The most operations that go into it.
const WORK: usize = 1 << 22;

/// The most passes over the coordinates.
const SWEEPS: usize = 8;

/// A search's own value counts only if it is lower than its point's by this, relative to one plus its size.
const EXTRAPOLATED: f64 = 1e-7;

/// The most by which rounding may hide that a constraint fails.
const LEEWAY: f64 = 1e-14;

pub(super) struct Polisher {
    compiled: Compiled,
    graph: Graph,
    root: Id,
    /// The entries that the constraints keep from being negative.
    slacks: Vec<Id>,
    nodes: Vec<Id>,
    ranges: Vec<Interval>,
}

impl Polisher {
    pub fn new(function: &Function) -> Result<Self> {
        let mut lowered = Lowered::new(function.variables());
        let (root, mut slacks) = (lowered.add(function.expr())?.at(0), Vec::new());
        for constraint in function.constraints().iter().filter(|it| it.allowed().is_some()) {
            slacks.extend(lowered.add(constraint.slack())?.ids);
        }
        let (compiled, graph) = (function.compile()?, lowered.graph);
        Ok(Self { compiled, nodes: graph.ids().collect(), graph, root, slacks, ranges: Vec::new() })
    }

    /// Moves one coordinate at a time, by halving counts of floats, so that it can reach any scale.
    pub fn lower(&mut self, start: &[f64]) -> Vec<f64> {
        let (mut point, mut least) = (start.to_vec(), self.height(start));
        let mut tries = WORK / self.graph.work().max(1);
        for _ in 0..SWEEPS {
            let before = least;
            for (at, power) in (0..start.len()).flat_map(|at| (0..62).rev().map(move |k| (at, k))) {
                for step in [1 << power, -(1 << power)] {
                    let Some(left) = tries.checked_sub(1) else { return point };
                    let old = point[at];
                    point[at] = float_of_rank(rank_of_float(old).saturating_add(step));
                    match self.height(&point) {
                        lower if lower < least => least = lower,
                        _ => point[at] = old,
                    }
                    tries = left;
                }
            }
            if least == before {
                break;
            }
        }
        point
    }

    /// The infimum that a polished point shows, given the value that a search `found` and the function's range.
    pub fn level(
        &mut self,
        point: &[f64],
        found: f64,
        range: Interval,
        is_attained: bool,
    ) -> Level {
        let value = self.compiled.value(point);
        if found < value - EXTRAPOLATED * (1.0 + found.abs()) || value.is_infinite() {
            return Level { value: found, spread: Interval::computed(found), is_attained };
        }
        let near = Vec::from_iter(point.iter().map(|&x| Interval::computed(x)));
        let is_known = self.graph.enclose(&self.nodes, &near, &mut self.ranges);
        let mut spread = self.ranges[self.root.index()];
        if !is_known && spread == Interval::ALL {
            spread = Interval::computed(value);
        }
        spread.low -= if is_attained { 0.0 } else { VANISHING };
        Level { value, spread: spread.meet(range), is_attained }.settled()
    }

    /// A bound from above, so that overflow and cancellation cannot pass for progress.
    fn height(&mut self, point: &[f64]) -> f64 {
        if !(point.iter().all(|x| x.is_finite()) && self.compiled.contains(point)) {
            return f64::INFINITY;
        }
        let exact = Vec::from_iter(point.iter().map(|&x| Interval::point(x)));
        self.graph.enclose(&self.nodes, &exact, &mut self.ranges);
        let is_sure = |it: Interval| it.high >= 0.0 && it.low >= -LEEWAY;
        match self.slacks.iter().all(|id| is_sure(self.ranges[id.index()])) {
            true => self.ranges[self.root.index()].high,
            false => f64::INFINITY,
        }
    }
}
