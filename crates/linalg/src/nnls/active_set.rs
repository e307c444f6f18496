//! The active-set method for one right-hand side after another.

use faer::{MatMut, MatRef};
use rankwise_core::{Error, Result};

use super::Reduced;
use super::tableau::Tableau;
use crate::simd::{Kernel, Lanes};

/// What rounding can make of a zero, beside numbers of size 1.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// A column whose distance from the others' span is below this part of its length lies in that span.
const INDEPENDENCE: f64 = 1e-13;

/// Some right-hand sides, and the zeros that their solutions replace.
pub(super) struct Share<'a> {
    pub problem: &'a Reduced,
    pub targets: MatRef<'a, f64>,
    pub solutions: MatMut<'a, f64>,
}

impl Kernel for Share<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Result<()> {
        let Self { problem, targets, solutions } = self;
        let tableau = Tableau::new(simd, targets.nrows(), solutions.nrows());
        let mut set = ActiveSet { problem, tableau, origin: None, weights: vec![], trial: vec![] };
        let mut target = Vec::new();
        for (given, mut solution) in targets.col_iter().zip(solutions.col_iter_mut()) {
            target.clear();
            target.extend(given.iter().zip(&problem.origin).map(|(b, origin)| b - origin));
            set.solve(&target)?;
            for (&j, &weight) in set.origin.iter().chain(set.tableau.basic()).zip(&set.weights) {
                solution[j] = weight;
            }
        }
        Ok(())
    }
}

/// When the weights sum to 1, everything is measured from one of the columns in use, the origin, which
/// takes the weight that the others leave. Nothing else tells the two problems apart.
struct ActiveSet<'a, S> {
    problem: &'a Reduced,
    tableau: Tableau<S>,
    origin: Option<usize>,
    /// Those of the origin, if any, and of the basic columns; always feasible.
    weights: Vec<f64>,
    /// The same columns' best weights of any sign.
    trial: Vec<f64>,
}

impl<S: Lanes> ActiveSet<'_, S> {
    #[inline(always)]
    fn solve(&mut self, target: &[f64]) -> Result<()> {
        self.start(target);
        let floor = ROUNDING * target.iter().fold(0.0, |top, x| x.abs().max(top));
        // Each step lowers the residual, so no set recurs. Few problems take more than 2k.
        for _ in 0..100 * (self.problem.lengths.len() + 1) {
            if !self.admit(floor) {
                return Ok(());
            }
            while self.step_is_blocked() {}
        }
        Err(Error::Numerical("the active set of a least-squares problem did not settle".into()))
    }

    /// Finds a feasible set. Dropping a column is cheaper than adding one, so it starts from all of them
    /// if they are independent, and otherwise from none, or the nearest.
    #[inline(always)]
    fn start(&mut self, target: &[f64]) {
        let Reduced { rows, triangle, sum_to_one, .. } = self.problem;
        self.origin = sum_to_one.then_some(0);
        self.tableau.reset(rows, target, triangle.clone());
        if *sum_to_one && triangle.is_empty() {
            let [slopes, squares] = self.tableau.remainders();
            let distance = |j: usize| squares[j] - 2.0 * slopes[j];
            self.origin = (0..slopes.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            self.tableau.move_origin(self.origin.unwrap_or(0));
        }
        self.find_trial();
        while self.trial.iter().any(|&weight| weight < 0.0) {
            for place in (0..self.trial.len()).rev() {
                if self.trial[place] < 0.0 {
                    self.dismiss(place);
                }
            }
            self.find_trial();
        }
        std::mem::swap(&mut self.weights, &mut self.trial);
    }

    /// Adds the steepest of the columns that take more than `floor` from the residual, if any does.
    #[inline(always)]
    fn admit(&mut self, floor: f64) -> bool {
        let [slopes, squares] = self.tableau.remainders();
        let (mut best, mut most) = (None, 0.0);
        for (j, length) in self.problem.lengths.iter().enumerate() {
            if slopes[j] > most * length {
                let height = squares[j].sqrt();
                if height > INDEPENDENCE * length && slopes[j] > floor * height {
                    (best, most) = (Some((j, height)), slopes[j] / length);
                }
            }
        }
        let Some((column, height)) = best else { return false };
        self.tableau.enter(column, height);
        self.weights.push(0.0);
        true
    }

    /// Moves the weights towards the best for their columns. If one reaches zero first, it leaves.
    #[inline(always)]
    fn step_is_blocked(&mut self) -> bool {
        self.find_trial();
        let pairs = self.weights.iter().zip(&self.trial).enumerate();
        let falling = pairs.filter(|(_, (_, trial))| **trial < 0.0);
        let steps = falling.map(|(i, (weight, trial))| (i, weight / (weight - trial)));
        let Some((place, step)) = steps.min_by(|a, b| a.1.total_cmp(&b.1)) else {
            std::mem::swap(&mut self.weights, &mut self.trial);
            return false;
        };
        for (weight, trial) in self.weights.iter_mut().zip(&self.trial) {
            *weight = (*weight + step * (trial - *weight)).max(0.0);
        }
        self.weights.remove(place);
        self.dismiss(place);
        true
    }

    #[inline(always)]
    fn find_trial(&mut self) {
        self.trial.clear();
        self.trial.extend(self.origin.map(|_| 0.0));
        self.tableau.solve(&mut self.trial);
        if self.origin.is_some() {
            self.trial[0] = 1.0 - self.trial.iter().sum::<f64>();
        }
    }

    /// Drops the column whose weight has this place.
    #[inline(always)]
    fn dismiss(&mut self, place: usize) {
        let basic_place = place.checked_sub(usize::from(self.origin.is_some()));
        if basic_place.is_none() {
            let heir = self.tableau.basic()[0];
            self.tableau.move_origin(heir);
            self.origin = Some(heir);
        }
        self.tableau.leave(basic_place.unwrap_or(0));
    }
}
