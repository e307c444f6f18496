//! The code of least ℓ₁ norm that explains a signal.

mod estimator;
mod homotopy;
mod span;
mod splitting;

use rankwise_core::Status;

pub use estimator::BasisPursuit;

/// What a solver made of one signal.
struct Solution {
    /// Atoms and their weights.
    terms: Vec<(usize, f64)>,
    status: Status,
    iterations: usize,
}

/// A solution, or the signal's distance from the span of the atoms if that exceeds the noise.
enum Outcome {
    Solved(Solution),
    Infeasible(f64),
}
