//! What a method finds, and the checks that it then goes through.

use rankwise_core::{Error, Result, Status};

use super::composite::TINY;
use super::problem::Problem;
use crate::{Function, Interval};

/// A method's claims must hold of the function itself to this part of their size.
const AGREEMENT: f64 = 1e-7;

/// The part of each coordinate by which a point may miss a constraint, where it was found by elimination.
const ELIMINATION: f64 = 1e-12;

/// The same where it is too large for that, and an iterative method found it.
const ITERATION: f64 = 1e-9;

/// Up to so many coordinates Newton's method goes before Clarabel, as it is the more precise.
pub(super) const FEW: usize = 200;

/// How a minimisation ends.
pub(crate) enum Outcome {
    Found(Found),
    Unbounded,
    Empty,
}

impl Outcome {
    /// That of a method whose bounds and kinks are exact. Rounding is worth a compilation only where each digit will
    /// be read.
    pub(super) fn polished(self, function: &Function) -> Result<Self> {
        Ok(match self {
            Self::Found(found) if found.point.len() <= TINY => {
                Self::Found(found.rounded(function)?)
            }
            other => other,
        })
    }

    /// The error for an empty domain.
    pub fn emptiness() -> Error {
        Error::Data("the domain is empty: no point meets all its conditions".into())
    }
}

/// Why a search that stalled can claim no more. A less careful method would only overlook it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Doubt {
    Far,
    Edge,
    Dependence,
}

impl Doubt {
    pub fn warning(self) -> &'static str {
        match self {
            Self::Far => {
                "the search stalled far out, so the least value may be lower than this, or not attained, or there may be none"
            }
            Self::Edge => {
                "the search stalled nearer to an open edge of the domain than rounding resolves, so the minimum may or may not be attained"
            }
            Self::Dependence => {
                "the constraints are so nearly dependent, or leave so little room, that rounding decides the least value, which may be far from this"
            }
        }
    }
}

/// A point, and what a method claims for it.
pub(crate) struct Found {
    pub point: Vec<f64>,
    pub value: f64,
    pub gap: Option<f64>,
    pub status: Status,
    pub doubt: Option<Doubt>,
    pub iterations: usize,
    pub history: Vec<f64>,
}

impl Found {
    /// The same point, with no claim.
    pub(super) fn stalled(self, doubt: Option<Doubt>) -> Self {
        Self { status: Status::Stalled, gap: None, doubt, ..self }
    }

    /// The same for the problem itself, of which the method saw a smoothed or lifted form. It is `None` if the point
    /// is outside the domain.
    pub(super) fn confirmed(mut self, problem: &Problem<'_>) -> Option<Self> {
        self.point.truncate(problem.dimension());
        for (x, bounds) in self.point.iter_mut().zip(problem.bounds()) {
            *x = x.max(bounds.low).min(bounds.high);
        }
        let is_outside = !is_inside(problem, &self.point);
        if is_outside {
            // Constraints that leave no room are often met at round numbers.
            let mut near = [1e-9, 1e-6, 1e-3].into_iter().map(|reach| tidied(&self.point, reach));
            self.point = near.find(|point| is_inside(problem, point))?;
        }
        let values = problem.values(&self.point);
        let value = values[problem.objective.index()];
        let agrees = (value - self.value).abs() <= AGREEMENT * value.abs().max(1.0);
        let is_on_open_edge =
            problem.slacks().any(|slack| slack.is_strict && values[slack.id.index()] <= 0.0);
        match self.status {
            Status::Degenerate => return Some(self),
            Status::Converged if !agrees => self = self.stalled(None),
            Status::Converged if is_on_open_edge => self.status = Status::Degenerate,
            _ => {}
        }
        if is_outside && self.status == Status::Stalled {
            self.doubt = self.doubt.or(Some(Doubt::Dependence));
        }
        value.is_finite().then_some(Self { value, ..self })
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
            let point = tidied(&self.point, reach);
            let value = compiled.value(&point);
            if value <= ceiling {
                (self.point, self.value) = (point, value);
                break;
            }
        }
        Ok(self)
    }
}

/// Whether a point meets every constraint to rounding, the strict ones as if they were not.
pub(super) fn is_inside(problem: &Problem<'_>, point: &[f64]) -> bool {
    let (values, size) = (problem.values(point), largest(point));
    let slacks = problem.slacks().map(|slack| (slack.id, Interval::NONNEGATIVE));
    let all = slacks.chain(problem.equalities.iter().map(|&id| (id, Interval::point(0.0))));
    let mut missed = all.filter(|(id, allowed)| !allowed.contains(values[id.index()]));
    let ranges = |part: f64| {
        std::cell::LazyCell::new(move || {
            let errors = point.iter().map(|x| (x, part * (x.abs() + 1e-3 * size)));
            problem.ranges(&Vec::from_iter(errors.map(|(x, it)| Interval::new(x - it, x + it))))
        })
    };
    let parts = if point.len() <= FEW { [f64::EPSILON, ELIMINATION] } else { [ITERATION; 2] };
    let [curved, affine] = parts.map(ranges);
    missed.all(|(id, allowed)| {
        let range = if problem.forms.form(id).is_affine() { &affine } else { &curved }[id.index()];
        (range.high - range.low).is_finite() && !range.meet(allowed).is_empty()
    })
}

/// A point with each coordinate that is within reach of a round number moved there.
pub(super) fn tidied(point: &[f64], reach: f64) -> Vec<f64> {
    let round = |&x: &f64| match (x * 1e3).round() / 1e3 {
        near if (near - x).abs() <= reach => near + 0.0,
        _ => x,
    };
    point.iter().map(round).collect()
}

/// The greatest absolute value.
pub(super) fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, x| largest.max(x.abs()))
}
