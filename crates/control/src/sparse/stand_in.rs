//! A small dense system that stands in for a large sparse one, so that every method of reduction applies.

use rankwise_core::{Csr, Observer, Result};
use rankwise_linalg::{Mat, MatRef, Operator, SparseFactors};

use super::adi::{Adi, Failure, TOLERANCE};
use super::pencil::{SparseSystem, times, with_inverse};
use crate::StateSpace;
use crate::square_root::{Factored, SquareRoot};

/// Short of convergence, a stand-in will do once its error is this share of the reduction's.
const NEGLIGIBLE: f64 = 0.01;
/// A stand-in whose error is this share of the sum of its Hankel singular values is of no use.
const UNSETTLED: f64 = 0.25;
/// The steps before the first stand-in is made, for one input and output. They double from then on.
const FIRST_STEPS: usize = 128;
/// The same, however many inputs and outputs there are.
const LEAST_STEPS: usize = 32;
/// After the second stand-in, the steps double only while a factor stays within these columns and entries.
const MAX_COLUMNS: usize = 2048;
const MAX_ENTRIES: usize = 1 << 26;

const SLOW: Failure = Failure::Unsuited(
    "the Gramians did not converge: the system is too lightly damped, or its Hankel singular values \
     fall too slowly",
);

/// The balanced truncation of a sparse system to all the states that its Gramians resolve.
pub(super) struct StandIn {
    pub system: StateSpace,
    /// An estimate of its H∞ distance from the sparse system.
    pub error: f64,
    /// That over the error of the reduction to come, or 0 if the iteration converged.
    pub share: f64,
    pub steps: usize,
}

impl StandIn {
    /// `expected` gives the error of the reduction to come, from the Hankel singular values.
    pub fn new(
        full: &SparseSystem,
        expected: impl Fn(&[f64]) -> f64,
        observer: &dyn Observer,
    ) -> Result<Self, Failure> {
        let (n, width) = (full.b.nrows(), full.d.nrows().max(full.d.ncols()));
        let (mut adi, mut earlier) = (Adi::new(full)?, None::<Vec<f64>>);
        let mut limit = LEAST_STEPS.max(FIRST_STEPS / width);
        loop {
            adi.advance(limit, observer)?;
            let ((system, dropped), steps) = (project(full, adi.factors())?, adi.steps);
            if adi.converged() {
                return Ok(Self { system, error: dropped + adi.remainder(), share: 0.0, steps });
            }
            let values = system.hankel_singular_values()?;
            limit *= 2;
            if let Some(earlier) = earlier.replace(values.clone()) {
                // The residuals overstate the error of a lightly damped system by orders of magnitude.
                let error = dropped + adi.remainder().min(2.0 * distance(&values, &earlier));
                let stand_in = Self { system, error, share: error / expected(&values), steps };
                if limit * width > MAX_COLUMNS.min(MAX_ENTRIES / n) || stand_in.suffices() {
                    let settled = error < UNSETTLED * values.iter().sum::<f64>();
                    return if settled { Ok(stand_in) } else { Err(SLOW) };
                }
            }
        }
    }

    pub fn suffices(&self) -> bool {
        self.share <= NEGLIGIBLE
    }
}

/// The sum of the differences of two lists, the shorter filled up with zeros.
fn distance(x: &[f64], y: &[f64]) -> f64 {
    let at = |values: &[f64], i| values.get(i).copied().unwrap_or(0.0);
    (0..x.len().max(y.len())).map(|i| (at(x, i) - at(y, i)).abs()).sum()
}

/// The largest stable truncation, and twice the sum of the Hankel singular values that it drops.
fn project(full: &SparseSystem, [s, r]: [MatRef<'_, f64>; 2]) -> Result<(StateSpace, f64)> {
    with_inverse(full.e.as_ref(), |inverse| {
        let a = Explicit { a: &full.a, inverse };
        let b = a.solve(full.b.clone(), false);
        let weighted = full.e.as_ref().map(|e| times(e, r, true));
        let (r, time) = (weighted.as_ref().map_or(r, Mat::as_ref), full.time);
        let (b, c, d) = (b.as_ref(), full.c.as_ref(), full.d.as_ref());
        let factored = Factored { a: &a, b, c, d, time, s, r };
        let root = SquareRoot::new(&factored)?;
        let values = root.values();
        let mut order = values.partition_point(|&value| value > values[0] * TOLERANCE / 10.0);
        let whole = root.truncate(order)?;
        // Inexact Gramians do not promise stability, and it is the weakest states that spoil it.
        loop {
            let (a, b) = (whole.a().get(..order, ..order), whole.b().get(..order, ..));
            let [a, b, c, d] = [a, b, whole.c().get(.., ..order), d].map(|m| m.to_owned());
            let system = StateSpace::new(a, b, c, d, time)?;
            if system.is_stable()? {
                return Ok((system, 2.0 * values[order..].iter().sum::<f64>()));
            }
            order -= order.div_ceil(8);
        }
    })
}

/// E⁻¹A.
struct Explicit<'a> {
    a: &'a Csr,
    inverse: Option<&'a SparseFactors<'a>>,
}

impl Explicit<'_> {
    fn solve(&self, block: Mat<f64>, transposed: bool) -> Mat<f64> {
        self.inverse.map(|inverse| inverse.solve(block.as_ref(), transposed)).unwrap_or(block)
    }
}

impl Operator for Explicit<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.a.view().nrows(), self.a.view().ncols())
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.solve(times(self.a, block, false), false)
    }

    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        times(self.a, self.solve(block.to_owned(), true).as_ref(), true)
    }
}
