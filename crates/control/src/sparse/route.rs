//! The choice between the dense and the sparse route to a reduced system.

use rankwise_core::{Error, Fit, Observer, Result, Status, Summary};
use rankwise_linalg::Matrix;

use super::Realization;
use super::adi::{Adi, Failure};
use super::pencil::SparseSystem;
use super::stand_in::StandIn;
use crate::{Description, Method, Reduced, Reduction, StateSpace, Target, Time};

/// Up to this many states, a system takes the dense route however sparse it is.
const SMALL: usize = 1000;
/// The most states on the dense route.
const MAX_DENSE: usize = 5000;
/// The most inputs, and outputs, on the sparse route.
const MAX_WIDTH: usize = 50;
/// The sparse route needs this many entries of A, and of E, for each that is not zero.
const SPARSITY: usize = 20;
/// The steps in which a system must show that it is stable in discrete time.
const PROBE_STEPS: usize = 32;

/// The result of [`Realization::reduce`].
#[derive(Clone, Debug)]
pub struct Approximation {
    /// The reduced system, and the account of its fit.
    pub fit: Fit<Reduced>,
    /// The full system or, on the sparse route, its stand-in.
    pub full: StateSpace,
    /// On the sparse route, an estimate of the stand-in's H∞ error. The error bound includes it.
    pub allowance: Option<f64>,
}

impl Approximation {
    /// The reduced system's summary, with the route that it took.
    pub fn summary(&self, plots: bool) -> Summary {
        let (report, full) = (Some(&self.fit.report), Some(&self.full as _));
        let mut summary = self.fit.model.summary(&Description { report, plots, full });
        summary.figure("route", "Route", if self.allowance.is_some() { "sparse" } else { "dense" });
        if let Some(allowance) = self.allowance {
            summary.figure("allowance", "Allowed for values not computed", allowance);
        }
        summary
    }
}

impl Realization<'_> {
    /// Reduces the system by the route that suits it.
    ///
    /// The sparse route takes more than 1000 states, with at most a twentieth of A and of E filled, and at most 50
    /// inputs and outputs, or one for every 100 states. Low-rank ADI gives its Gramians, and they give a small
    /// stand-in, which is then reduced. Each step costs a sparse factorisation, or less.
    ///
    /// Any other system goes to [`Reduction::fit`], as does one that is not stable or on which ADI does not
    /// converge. That route is refused above 5000 states.
    pub fn reduce(
        &self,
        target: Target,
        method: Method,
        observer: &dyn Observer,
    ) -> Result<Approximation> {
        self.check()?;
        let n = self.a.shape().0;
        Reduction::new(target).check(n)?;
        let cause = match self.obstacle_to_sparse() {
            Some(obstacle) => obstacle,
            None => match self.stand_in(target, observer) {
                Ok(stand_in) if stand_in.share <= 1.0 || n > MAX_DENSE => {
                    return finish(stand_in, n, target, method);
                }
                Ok(_) => "the Gramians converge slowly",
                Err(Failure::Unsuited(cause)) => cause,
                Err(Failure::Error(error)) => return Err(error),
            },
        };
        if n > MAX_DENSE {
            return Err(Error::Data(format!(
                "{cause}, so it needs the dense route, which takes at most {MAX_DENSE} states, not {n}"
            )));
        }
        observer.step("reducing", 0, 1)?;
        let reduction =
            Reduction::new(target).method(method).confirm_continuous(self.time.is_some());
        let full = self.to_state_space()?;
        Ok(Approximation { fit: reduction.fit(&full)?, full, allowance: None })
    }

    fn obstacle_to_sparse(&self) -> Option<&'static str> {
        let (n, width) = (self.a.shape().0, self.b.shape().1.max(self.c.shape().0));
        let is_full = |matrix: Matrix<'_>| {
            matrix.entries().filter(|&(.., value)| value != 0.0).nth(n * n / SPARSITY).is_some()
        };
        if n <= SMALL {
            Some("the system is small")
        } else if width > MAX_WIDTH.min(n / 100) {
            Some("the system has more than 50 inputs or outputs")
        } else if is_full(self.a) || self.e.is_some_and(is_full) {
            Some("more than a twentieth of the system's A or E is filled")
        } else {
            None
        }
    }

    fn stand_in(&self, target: Target, observer: &dyn Observer) -> Result<StandIn, Failure> {
        let expected = |values: &[f64]| match target {
            Target::Order(order) => values.iter().skip(order).fold(0.0, |sum, value| sum + value),
            Target::Tolerance(tolerance) => tolerance,
        };
        let system = self.to_sparse()?;
        let found = StandIn::new(&system, expected, observer);
        if self.time.is_none()
            && matches!(found, Err(Failure::Unsuited(_)))
            && settles(&SparseSystem { time: Time::Discrete(1.0), ..system }, observer)?
        {
            let fault = "the system looks stable only in discrete time; give its sample time, or \
                         confirm that it is continuous";
            return Err(Error::Data(fault.into()).into());
        }
        found
    }
}

/// Whether a few steps of ADI shrink the residuals, as they do for a stable system.
fn settles(system: &SparseSystem, observer: &dyn Observer) -> Result<bool> {
    let probe = || {
        let mut adi = Adi::new(system)?;
        adi.advance(PROBE_STEPS, observer).map(|()| adi.residual() < 1.0)
    };
    probe().or_else(|failure| match failure {
        Failure::Unsuited(_) => Ok(false),
        Failure::Error(error) => Err(error),
    })
}

/// Reduces the stand-in of a system of `n` states.
fn finish(stand_in: StandIn, n: usize, target: Target, method: Method) -> Result<Approximation> {
    let (suffices, StandIn { system, error, steps, .. }) = (stand_in.suffices(), stand_in);
    let resolved = system.states();
    let (aim, short) = match target {
        Target::Order(order) => (Target::Order(order.min(resolved)), order > resolved),
        Target::Tolerance(wanted) => (Target::Tolerance((wanted - error).max(0.0)), wanted < error),
    };
    let Fit { mut model, mut report } = Reduction::new(aim).method(method).fit(&system)?;
    model.error_bound += error;
    model.full_order = n;
    report.iterations = steps;
    report.status = if suffices { Status::Converged } else { Status::IterationLimit };
    if short {
        report.warnings.push(format!(
            "the Gramians resolve {resolved} states, to an error of about {error:.1e}, so no more are kept"
        ));
    }
    if !suffices {
        report.warnings.push(format!(
            "the Gramians had not converged after {steps} steps; the error bound includes {error:.1e} \
             for that, which is an estimate"
        ));
    }
    Ok(Approximation { fit: Fit { model, report }, full: system, allowance: Some(error) })
}
