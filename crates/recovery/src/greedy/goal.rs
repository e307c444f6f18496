//! When a pursuit stops.

use rankwise_core::{Error, Result, Status};

use super::batch::{Code, Size};
use super::unit::Term;

/// What one step may add to the error of a squared residual found by subtraction, as a part of the signal's.
const DRIFT: f64 = 16.0 * f64::EPSILON;

/// The order of size of a sparse code.
const LIKELY_STEPS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub steps: usize,
    /// A length of the residual that is short enough.
    pub residual: Option<f64>,
}

impl Goal {
    pub fn check(self) -> Result<()> {
        match self.residual {
            Some(bound) if !(bound >= 0.0 && bound.is_finite()) => {
                Err(Error::parameter("the residual", bound, "finite and at least 0"))
            }
            _ => Ok(()),
        }
    }

    /// A guess at the steps that a signal will take, for weighing costs.
    pub fn likely_steps(self) -> usize {
        if self.residual.is_some() { self.steps.min(LIKELY_STEPS) } else { self.steps }
    }

    /// The status when no signal stops short.
    pub fn status(self) -> Status {
        if self.residual.is_some() { Status::Converged } else { Status::Direct }
    }
}

/// One signal's progress towards a goal.
pub(super) struct Course {
    goal: Goal,
    size: Size,
    steps: usize,
    energy: f64,
}

impl Course {
    pub fn new(goal: Goal, size: Size) -> Self {
        Self { goal, size, steps: 0, energy: size.energy }
    }

    /// Records a step that took a vector of this length from the residual, leaving the rest at right angles to it.
    pub fn advance(&mut self, length: f64) {
        self.steps += 1;
        self.energy -= length * length;
    }

    pub fn steps_left(&self) -> usize {
        self.goal.steps - self.steps
    }

    /// Whether the steps are spent, or the residual is short enough beyond the doubt of rounding.
    pub fn is_over(&self) -> bool {
        self.steps_left() == 0 || self.bound().is_some_and(|b| self.energy + self.doubt() <= b)
    }

    pub fn is_negligible(&self, correlation: f64) -> bool {
        correlation.abs() <= self.size.negligible()
    }

    pub fn finish(self, terms: Vec<Term>) -> Code {
        let short = self.bound().is_some_and(|bound| self.energy - self.doubt() > bound);
        Code { terms, steps: self.steps, energy: self.energy, short }
    }

    fn bound(&self) -> Option<f64> {
        self.goal.residual.map(|length| (length * self.size.unit).powi(2))
    }

    fn doubt(&self) -> f64 {
        DRIFT * self.steps as f64 * self.size.energy
    }
}

pub(super) fn check_sparsity(sparsity: usize, dimension: usize) -> Result<()> {
    if (1..=dimension).contains(&sparsity) {
        return Ok(());
    }
    let range = format!("from 1 to {dimension}, the length of a signal");
    Err(Error::parameter("the sparsity", sparsity, range))
}
