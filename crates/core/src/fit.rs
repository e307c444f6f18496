use crate::{Error, Result};

/// A fitted model and the account of how it was reached.
#[derive(Clone, Debug)]
pub struct Fit<Model> {
    /// What was learned.
    pub model: Model,
    /// Why the fit stopped, and what the user should know.
    pub report: Report,
}

/// Why a fit stopped. Every status comes with a usable result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The stopping rule was met.
    Converged,
    /// The iterations ran out first.
    IterationLimit,
    /// The tolerance was not met, and more iterations would not meet it.
    Stalled,
    /// Parts of the model grow without bound while they cancel, so the best fit may not exist.
    Degenerate,
    /// The method has a fixed number of steps, and took them.
    Direct,
}

impl Status {
    /// The name used in JSON and in text.
    pub fn name(self) -> &'static str {
        match self {
            Self::Converged => "converged",
            Self::IterationLimit => "iteration_limit",
            Self::Stalled => "stalled",
            Self::Degenerate => "degenerate",
            Self::Direct => "direct",
        }
    }
}

/// The account of one fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// Why it stopped.
    pub status: Status,
    /// Iterations taken.
    pub iterations: usize,
    /// The objective at each iteration; each estimator documents its own.
    pub objective: Vec<f64>,
    /// What the user should know before relying on the result.
    pub warnings: Vec<String>,
}

impl Report {
    /// The report of a method that does not iterate.
    pub fn direct() -> Self {
        Self { status: Status::Direct, iterations: 0, objective: Vec::new(), warnings: Vec::new() }
    }
}

/// When an iteration ends. Each method documents the quantity held against `tolerance`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StopRule {
    /// The most iterations to take.
    pub max_iterations: usize,
    /// The iteration has converged once its measure is at most this.
    pub tolerance: f64,
}

impl StopRule {
    /// Refuses a rule that allows no iteration or whose tolerance means nothing.
    pub fn check(&self) -> Result<()> {
        if self.max_iterations == 0 {
            return Err(Error::parameter("the iteration limit", 0, "at least 1"));
        }
        if !(self.tolerance >= 0.0 && self.tolerance.is_finite()) {
            return Err(Error::parameter("the tolerance", self.tolerance, "finite and at least 0"));
        }
        Ok(())
    }

    /// The status after `iterations` steps with this `measure`, or `None` to go on.
    pub fn status(&self, iterations: usize, measure: f64) -> Option<Status> {
        if measure <= self.tolerance {
            Some(Status::Converged)
        } else {
            (iterations >= self.max_iterations).then_some(Status::IterationLimit)
        }
    }
}
