//! The parts of a set's functions that have no short formula.

use rankwise_linalg::{MatRef, simplex_least_squares};

use super::figure::{Figure, length};
use crate::Interval;
use crate::atoms::matrix::total;
use crate::graph::Primitive;

/// What a projection may miss its set by, as a part of the sizes of the numbers in it.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The weights of the rows that give the point of their hull nearest to x.
pub(super) fn hull_weights(x: &[f64], rows: &[f64]) -> Option<Vec<f64>> {
    let columns = MatRef::from_column_major_slice(rows, x.len(), rows.len() / x.len());
    let weights = simplex_least_squares(columns, MatRef::from_column_major_slice(x, x.len(), 1));
    Some(weights.ok()?.col(0).iter().copied().collect())
}

/// Zero if no slack is negative by more than rounding, and else undefined. The numbers that set the scale of rounding
/// follow the slacks.
pub(super) struct Inside {
    pub slacks: usize,
}

impl Primitive for Inside {
    fn value(&self, all: &[f64]) -> f64 {
        let (slacks, sizes) = all.split_at(self.slacks);
        let allowed = ROUNDING * sizes.iter().map(|it| it.abs()).sum::<f64>();
        if slacks.iter().all(|&slack| slack >= -allowed) { 0.0 } else { f64::NAN }
    }

    fn gradient(&self, all: &[f64]) -> Vec<f64> {
        vec![0.0; all.len()]
    }

    fn hessian_times(&self, all: &[f64], _: &[f64]) -> Option<Vec<f64>> {
        Some(self.gradient(all))
    }

    fn enclose(&self, all: &[Interval]) -> Option<Interval> {
        all[..self.slacks].iter().all(|slack| slack.low >= 0.0).then_some(Interval::point(0.0))
    }
}

/// The distance to the hull of these rows, or without any to the simplex.
pub(super) struct Polytope(pub Option<Vec<f64>>);

impl Polytope {
    /// The step to x from its nearest point, which is zero if only rounding parts them.
    fn step(&self, x: &[f64]) -> Vec<f64> {
        let nearest = match &self.0 {
            Some(rows) => Figure::Hull.project(x, &[rows]),
            None => Figure::Simplex.project(x, &[]),
        };
        let Some(nearest) = nearest else { return vec![f64::NAN; x.len()] };
        let step = Vec::from_iter(x.iter().zip(nearest).map(|(x, nearest)| x - nearest));
        let scale = self.0.iter().flatten().chain(x).map(|it| it.abs()).sum::<f64>();
        if length(step.iter().copied()) <= ROUNDING * scale { vec![0.0; x.len()] } else { step }
    }

    fn bounds(&self, x: &[Interval]) -> Option<Interval> {
        let (n, centre) = (x.len(), Vec::from_iter(x.iter().map(|it| it.low.midpoint(it.high))));
        let weights = match &self.0 {
            Some(rows) => hull_weights(&centre, rows)?,
            None => Figure::Simplex.project(&centre, &[])?,
        };
        let corner = |k: usize, i: usize| match &self.0 {
            Some(rows) => Interval::around(rows[k * n + i]),
            None => Interval::point(f64::from(k == i)),
        };
        let norm = |entry: &dyn Fn(usize) -> Interval| total(n, |i| entry(i).pow(2.into())).sqrt();
        // Any point of the set bounds the distance from above, and any direction that parts x from it from below.
        let (count, weight) = (weights.len(), |k: usize| Interval::point(weights[k].max(0.0)));
        let mass = Some(total(count, weight)).filter(|mass| mass.low > 0.0)?;
        let high = norm(&|i| x[i] - total(count, |k| weight(k) * corner(k, i)) / mass).high;
        let step = Vec::from_iter(self.step(&centre).into_iter().map(Interval::point));
        let lead = |k: usize| total(n, |i| step[i] * (x[i] - corner(k, i))).low;
        let low = match (0..count).map(lead).fold(f64::INFINITY, f64::min) {
            least if least > 0.0 => (Interval::point(least) / norm(&|i| step[i])).low,
            _ => 0.0,
        };
        Some(Interval::new(low, high))
    }
}

impl Primitive for Polytope {
    fn value(&self, x: &[f64]) -> f64 {
        length(self.step(x).into_iter())
    }

    fn gradient(&self, x: &[f64]) -> Vec<f64> {
        let step = self.step(x);
        let size = length(step.iter().copied());
        step.iter().map(|it| if size == 0.0 { 0.0 } else { it / size }).collect()
    }

    fn enclose(&self, x: &[Interval]) -> Option<Interval> {
        Some(self.bounds(x).unwrap_or(Interval::NONNEGATIVE))
    }
}
