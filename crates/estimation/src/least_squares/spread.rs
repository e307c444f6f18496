//! The covariance of a model's coefficients, in factors.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, OnceLock};

use rankwise_linalg::Mat;

/// Factors F of the covariance σ² FFᵀ of the coefficients.
#[derive(Clone, Debug)]
pub(super) struct Factors {
    /// For the model's terms at unit length.
    pub own: Mat<f64>,
    /// For the working basis.
    pub working: Mat<f64>,
}

/// Factors that may be left until they are asked for, since many callers want the coefficients alone.
#[derive(Clone)]
pub(super) struct Spread {
    /// Each row of `own`, times its entry here, is for the term as it is.
    pub units: Vec<f64>,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Known(Factors),
    Deferred(OnceLock<Factors>, Arc<dyn Fn() -> Factors + Send + Sync + RefUnwindSafe>),
}

impl Spread {
    pub fn known(units: Vec<f64>, factors: Factors) -> Self {
        Self { units, source: Source::Known(factors) }
    }

    /// The factors must be sure to be finite.
    pub fn deferred(
        units: Vec<f64>,
        find: impl Fn() -> Factors + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self { units, source: Source::Deferred(OnceLock::new(), Arc::new(find)) }
    }

    pub fn factors(&self) -> &Factors {
        match &self.source {
            Source::Known(factors) => factors,
            Source::Deferred(cell, find) => cell.get().unwrap_or_else(|| {
                // Under the lock, a thread that waits for its parallel work might take up a task that asks again.
                let factors = find();
                cell.get_or_init(|| factors)
            }),
        }
    }

    pub fn is_finite(&self, term: usize) -> bool {
        self.units[term].is_finite()
            && match &self.source {
                Source::Known(factors) => factors.own.row(term).is_all_finite(),
                Source::Deferred(..) => true,
            }
    }
}

impl fmt::Debug for Spread {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Spread").field("units", &self.units).finish_non_exhaustive()
    }
}
