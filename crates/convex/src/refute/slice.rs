//! The points that meet some affine equalities, in terms of the coordinates that stay free.
//!
//! The elimination is done in intervals, so a point that meets them exactly is known to lie within rounding of each
//! one that is tried.

use crate::graph::{Graph, Id, Op, Unary};
use crate::{Budget, Interval};

const ZERO: Interval = Interval::point(0.0);

/// A coefficient of one keeps round numbers round, so it is the pivot unless another is this many times as great.
const GROWTH: f64 = 16.0;

/// Equalities, each solved for one coordinate.
pub(super) struct Slice {
    /// The coordinates that are not solved for.
    pub free: Vec<usize>,
    /// A coordinate, and the coefficients and last the constant of a sum that is its negative.
    rows: Vec<(usize, Vec<Interval>)>,
}

impl Slice {
    /// All of space.
    pub fn whole(dimension: usize) -> Self {
        Self { free: (0..dimension).collect(), rows: Vec::new() }
    }

    /// The number of all coordinates.
    pub fn dimension(&self) -> usize {
        self.free.len() + self.rows.len()
    }

    /// The work of completing a point.
    pub fn work(&self) -> usize {
        self.free.len() * (1 + self.rows.len())
    }

    /// Keeps the points at which a node is zero, and tells whether it could.
    pub fn cut(&mut self, graph: &mut Graph, slack: Id, budget: &mut Budget) -> bool {
        let n = self.dimension();
        let is_affordable = budget.spend(graph.work() + 2 * n * (1 + self.rows.len()));
        let Some(mut row) = is_affordable.then(|| affine_form(graph, slack, n)).flatten() else {
            return false;
        };
        self.rows.iter().for_each(|(pivot, earlier)| eliminate(&mut row, *pivot, earlier));
        let merit = |at: &usize| match row[*at].abs() {
            size if size == Interval::point(1.0) => GROWTH,
            size => size.low,
        };
        let best = self.free.iter().copied().max_by(|a, b| merit(a).total_cmp(&merit(b)));
        let Some(pivot) = best.filter(|at| merit(at) > 0.0) else {
            return row.iter().all(|&entry| entry == ZERO);
        };
        let divisor = std::mem::replace(&mut row[pivot], ZERO);
        row.iter_mut().for_each(|entry| *entry = *entry / divisor);
        self.rows.iter_mut().for_each(|(_, earlier)| eliminate(earlier, pivot, &row));
        self.free.retain(|&at| at != pivot);
        self.rows.push((pivot, row));
        true
    }

    /// Writes all coordinates, from the free ones. The `weight` is 1 for a point and 0 for a direction.
    pub fn complete(&self, free: &[f64], weight: f64, all: &mut [f64]) {
        self.free.iter().zip(free).for_each(|(&at, &x)| all[at] = x);
        for (pivot, row) in &self.rows {
            let terms = self.free.iter().zip(free).map(|(&at, x)| centre(row[at]) * x);
            all[*pivot] = -terms.sum::<f64>() - weight * centre(row[row.len() - 1]);
        }
    }

    /// Holds all coordinates of the points whose free ones are in these intervals.
    pub fn enclose(&self, free: &[Interval]) -> Vec<Interval> {
        let mut all = vec![ZERO; self.dimension()];
        self.free.iter().zip(free).for_each(|(&at, &x)| all[at] = x);
        for (pivot, row) in &self.rows {
            let terms = self.free.iter().zip(free).map(|(&at, &x)| row[at] * x);
            all[*pivot] = -terms.fold(row[row.len() - 1], |sum, term| sum + term);
        }
        all
    }

    /// The derivative by the free coordinate at this place, from those by all, with each term passed through `term`.
    pub fn chain(&self, place: usize, slope: impl Fn(usize) -> f64, term: fn(f64) -> f64) -> f64 {
        let at = self.free[place];
        let others = self.rows.iter().map(|(pivot, row)| term(-centre(row[at]) * slope(*pivot)));
        slope(at) + others.sum::<f64>()
    }
}

fn centre(interval: Interval) -> f64 {
    interval.low.midpoint(interval.high)
}

/// Substitutes into a row the equality that was solved for this pivot.
fn eliminate(row: &mut [Interval], pivot: usize, solved: &[Interval]) {
    let multiplier = std::mem::replace(&mut row[pivot], ZERO);
    if multiplier != ZERO {
        row.iter_mut().zip(solved).for_each(|(entry, &other)| *entry = *entry - multiplier * other);
    }
}

/// The coefficients and last the constant of a node that is affine.
fn affine_form(graph: &mut Graph, node: Id, dimension: usize) -> Option<Vec<Interval>> {
    let mut roots = graph.gradient(node, dimension)?;
    let varies = graph.needed(&roots).iter().any(|&id| matches!(graph.op(id), Op::Coordinate(_)));
    roots.push(node);
    let (nodes, mut values) = (graph.needed(&roots), Vec::new());
    let is_affine = !varies
        && !nodes.iter().any(|&id| matches!(graph.op(id), Op::Unary(Unary::Sign, _)))
        && graph.enclose(&nodes, &vec![ZERO; dimension], &mut values);
    is_affine.then(|| roots.iter().map(|id| values[id.index()]).collect())
}
