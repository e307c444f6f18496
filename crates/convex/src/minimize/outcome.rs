//! What a method finds, and the checks that it then goes through.

use rankwise_core::{Error, Result, Status};

use super::problem::Problem;
use crate::Function;

/// A method's claims must hold of the function itself to this part of their size.
const AGREEMENT: f64 = 1e-6;

/// How a minimisation ends.
pub(crate) enum Outcome {
    Found(Found),
    Unbounded,
    Empty,
}

impl Outcome {
    /// The error for an empty domain.
    pub fn emptiness() -> Error {
        Error::Data("the domain is empty: no point meets all its conditions".into())
    }
}

/// A point, and what a method claims for it.
pub(crate) struct Found {
    pub point: Vec<f64>,
    pub value: f64,
    pub gap: Option<f64>,
    pub status: Status,
    pub iterations: usize,
    pub history: Vec<f64>,
}

impl Found {
    /// The same for the problem itself, of which the method saw a smoothed or lifted form. It is `None` if the point
    /// is outside the domain.
    pub(super) fn confirmed(mut self, problem: &Problem<'_>) -> Option<Self> {
        self.point.truncate(problem.dimension());
        for (x, bounds) in self.point.iter_mut().zip(problem.bounds()) {
            *x = x.max(bounds.low).min(bounds.high);
        }
        let values = problem.values(&self.point);
        let leeway = AGREEMENT * largest(&self.point).max(1.0);
        let is_inside = problem.slacks().all(|slack| values[slack.id.index()] >= -leeway)
            && problem.equalities.iter().all(|id| values[id.index()].abs() <= leeway);
        let value = values[problem.objective.index()];
        let agrees = (value - self.value).abs() <= AGREEMENT * value.abs().max(1.0);
        let is_on_open_edge =
            problem.slacks().any(|slack| slack.is_strict && values[slack.id.index()] <= 0.0);
        match self.status {
            Status::Degenerate => return is_inside.then_some(self),
            Status::Converged if !agrees => (self.status, self.gap) = (Status::Stalled, None),
            Status::Converged if is_on_open_edge => self.status = Status::Degenerate,
            _ => {}
        }
        (is_inside && value.is_finite()).then_some(Self { value, ..self })
    }

    /// Moves coordinates to round numbers close by, if that is no worse. A method that keeps inside the domain never
    /// quite reaches a bound or a kink.
    pub(super) fn rounded(mut self, function: &Function) -> Result<Self> {
        if self.status != Status::Converged {
            return Ok(self);
        }
        let mut compiled = function.compile()?;
        // A point just outside the domain can be lower than any within.
        let excess = if compiled.contains(&self.point) { 0.0 } else { self.gap.unwrap_or(0.0) };
        let ceiling = self.value + excess + 4.0 * f64::EPSILON * self.value.abs();
        for reach in [1e-4, 1e-6, 1e-9] {
            let round = |&x: &f64| match (x * 1e3).round() / 1e3 {
                near if (near - x).abs() <= reach => near + 0.0,
                _ => x,
            };
            let point = Vec::from_iter(self.point.iter().map(round));
            let value = compiled.value(&point);
            if value <= ceiling {
                (self.point, self.value) = (point, value);
                break;
            }
        }
        Ok(self)
    }
}

/// The greatest absolute value.
pub(super) fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, x| largest.max(x.abs()))
}
