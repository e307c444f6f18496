//! Model reduction: which order, by which method, and with what error.

use rankwise_core::{Error, Fit, Report, Result};
use rankwise_linalg::{Accum, Lu, Mat, multiply};

use crate::hammarling::with_gramians;
use crate::square_root::{Factored, SquareRoot};
use crate::triangular::Triangular;
use crate::{Reduced, Split, StateSpace, Time};

/// About √ε. Hankel singular values this close, relative to their size, count as one: telling them
/// apart would cost more in rounding than merging them does.
pub(crate) const TIE: f64 = 1.5e-8;

/// A way to reduce a stable system to k states. σ₁ ≥ σ₂ ≥ … are its Hankel singular values, and no
/// system of k states has an H∞ error below σₖ₊₁.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Balanced truncation (Moore). It keeps D, and its error is at most 2(σₖ₊₁ + … + σₙ).
    #[default]
    Balanced,
    /// Balanced residualisation, or singular perturbation (Liu and Anderson). It keeps the
    /// steady-state gain, and has the same bound.
    Residualize,
    /// Optimal Hankel-norm approximation (Glover). Its error is σₖ₊₁ in the Hankel norm, and at most
    /// σₖ₊₁ + … + σₙ in the H∞ norm.
    Hankel,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 3] = [Self::Balanced, Self::Residualize, Self::Hankel];

    /// The name used in JSON and in stored models.
    pub fn name(self) -> &'static str {
        match self {
            Self::Balanced => "balanced",
            Self::Residualize => "residualize",
            Self::Hankel => "hankel",
        }
    }

    /// The H∞ error bound at each order from 0 to `minimal`. Every method truncates the states beyond.
    fn bounds(self, values: &[f64], minimal: usize) -> Vec<f64> {
        let weight = if self == Self::Hankel { 1.0 } else { 2.0 };
        let mut bounds =
            vec![values[minimal..].iter().rfold(0.0, |sum, x| sum + 2.0 * x); minimal + 1];
        for order in (0..minimal).rev() {
            bounds[order] = bounds[order + 1] + weight * values[order];
        }
        bounds
    }
}

/// What a reduction aims at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// As [`Reduction::to_order`].
    Order(usize),
    /// As [`Reduction::within`].
    Tolerance(f64),
}

/// The parameters of a model reduction.
///
/// Poles that are unstable or on the stability boundary are split off and kept. The result has fewer
/// states than were asked for, and a warning says why, if a minimal realisation has fewer or if equal
/// Hankel singular values cannot be parted. A dense system costs O(n³) time and O(n²) memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reduction {
    target: Target,
    method: Method,
    confirmed_continuous: bool,
}

impl Reduction {
    /// Reduces to this many states, those that are not stable included.
    pub fn to_order(order: usize) -> Self {
        Self::new(Target::Order(order))
    }

    /// Reduces to the fewest states whose bound on the H∞ error is at most `tolerance`, which is in
    /// the units of the system's gain.
    pub fn within(tolerance: f64) -> Self {
        Self::new(Target::Tolerance(tolerance))
    }

    pub(crate) fn new(target: Target) -> Self {
        Self { target, method: Method::default(), confirmed_continuous: false }
    }

    /// Sets the method. The default is [`Method::Balanced`].
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Whether to accept a continuous system that [looks discrete](StateSpace::looks_discrete). By
    /// default it is refused, since a forgotten sample time is the likelier cause.
    pub fn confirm_continuous(self, confirmed_continuous: bool) -> Self {
        Self { confirmed_continuous, ..self }
    }

    /// Refuses a target that means nothing for a system of so many states.
    pub(crate) fn check(&self, states: usize) -> Result<()> {
        match self.target {
            Target::Order(order) if order > states => Err(Error::parameter(
                "the order",
                order,
                format!("at most {states}, the number of states"),
            )),
            Target::Tolerance(tolerance) if !(tolerance >= 0.0 && tolerance.is_finite()) => {
                Err(Error::parameter("the tolerance", tolerance, "finite and at least 0"))
            }
            _ => Ok(()),
        }
    }

    /// Reduces a dense system.
    pub fn fit(&self, system: &StateSpace) -> Result<Fit<Reduced>> {
        self.check(system.states())?;
        let form = Triangular::new(system)?;
        let regions = form.regions();
        if !self.confirmed_continuous && form.looks_discrete(&regions) {
            return Err(Error::Data(
                "the system is not stable in continuous time, but would be in discrete time; give \
                 its sample time, or confirm that it is continuous"
                    .into(),
            ));
        }
        let Split { stable, unstable } = form.split_stable(&regions)?;
        with_gramians(&stable, |factored| self.fit_factored(factored, Some(&unstable)))
    }

    /// Reduces the sum of a `stable` system and, if there is one, a part that is `kept` as it is.
    pub(crate) fn fit_factored(
        &self,
        stable: &Factored<'_>,
        kept: Option<&StateSpace>,
    ) -> Result<Fit<Reduced>> {
        let unstable = kept.map_or(0, StateSpace::states);
        let root = SquareRoot::new(stable)?;
        let bounds = self.method.bounds(root.values(), root.minimal_order());
        let mut report = Report::direct();
        let wanted = self.stable_order(&bounds, unstable, &mut report.warnings)?;
        let reduced = self.cut(&root, wanted, &mut report.warnings)?;
        let error_bound = bounds[reduced.states()];
        if !reduced.is_stable()? {
            report.warnings.push(
                "rounding has left the reduced stable part with a pole that is not stable, so the \
                 error bound may not hold; ask for fewer states"
                    .into(),
            );
        }
        if unstable > 0 {
            let poles = if unstable == 1 { "1 pole is" } else { &format!("{unstable} poles are") };
            report.warnings.push(format!(
                "{poles} unstable or on the stability boundary, and kept; the Hankel singular values \
                 are those of the stable part"
            ));
        }
        let model = Reduced {
            system: kept.map_or(Ok(reduced.clone()), |kept| reduced.plus(kept))?,
            hankel_singular_values: root.values().to_vec(),
            error_bound,
            method: self.method,
            full_order: stable.b.nrows() + unstable,
            unstable_order: unstable,
        };
        Ok(Fit { model, report })
    }

    /// The number of stable states that the target calls for.
    fn stable_order(
        &self,
        bounds: &[f64],
        unstable: usize,
        warnings: &mut Vec<String>,
    ) -> Result<usize> {
        let minimal = bounds.len() - 1;
        let wanted = match self.target {
            Target::Order(order) => order.checked_sub(unstable).ok_or_else(|| {
                let needed = format!("at least {unstable}, to keep every pole that is not stable");
                Error::parameter("the order", order, needed)
            })?,
            Target::Tolerance(tolerance) => bounds.partition_point(|&bound| bound > tolerance),
        };
        if wanted > minimal {
            warnings.push(format!(
                "order {} already reproduces the system as closely as rounding allows, so no more \
                 states are kept",
                minimal + unstable
            ));
        }
        Ok(wanted.min(minimal))
    }

    /// The reduced stable part. A cut between equal values is not sure to leave a stable system, and
    /// is then moved to a gap: down for an order, up for a tolerance.
    fn cut(
        &self,
        root: &SquareRoot<'_>,
        order: usize,
        warnings: &mut Vec<String>,
    ) -> Result<StateSpace> {
        let values = &root.values()[..root.minimal_order()];
        let is_gap = |&cut: &usize| cut == 0 || cut == values.len() || !tied(values, cut - 1, cut);
        if is_gap(&order) {
            return self.reduce(root, order);
        }
        let below = (0..order).rfind(is_gap).unwrap_or(0);
        let above = (order..values.len()).find(is_gap).unwrap_or(values.len());
        let tie = format!("Hankel singular values {} to {above} are equal", below + 1);
        if self.method != Method::Hankel {
            let speed = root.truncate(above)?.a.norm_l2();
            let sound = |reduced: &StateSpace| is_clearly_stable(reduced, speed);
            if let Some(reduced) = self.reduce(root, order).ok().filter(sound) {
                warnings.push(format!("{tie}, so other reduced systems are as good as this one"));
                return Ok(reduced);
            }
        }
        let (order, fate) = match self.target {
            Target::Order(_) => (below, "dropped"),
            Target::Tolerance(_) => (above, "kept"),
        };
        warnings.push(format!("{tie} and cannot be parted, so all their states are {fate}"));
        self.reduce(root, order)
    }

    fn reduce(&self, root: &SquareRoot<'_>, order: usize) -> Result<StateSpace> {
        let minimal = root.minimal_order();
        match self.method {
            Method::Residualize if order < minimal => residualize(&root.truncate(minimal)?, order),
            Method::Hankel if order < minimal => crate::glover::approximate(
                &root.truncate(minimal)?,
                &root.values()[..minimal],
                order,
            ),
            _ => root.truncate(order),
        }
    }
}

/// Whether two of the falling Hankel singular values count as one.
pub(crate) fn tied(values: &[f64], first: usize, second: usize) -> bool {
    values[first] - values[second] <= TIE * values[first]
}

/// Whether the poles keep clear of the boundary and of infinity, on the scale of a matrix of norm `speed`.
fn is_clearly_stable(system: &StateSpace, speed: f64) -> bool {
    let is_clear = |pole| system.time.margin(pole) > TIE * speed;
    system.a.norm_l2() * TIE < speed
        && system.poles().is_ok_and(|poles| poles.into_iter().all(is_clear))
}

/// Holds all but the first `order` states at their equilibrium.
fn residualize(system: &StateSpace, order: usize) -> Result<StateSpace> {
    let (a11, a12, a21, a22) = system.a.split_at(order, order);
    let ((b1, b2), (c1, c2)) = (system.b.split_at_row(order), system.c.split_at_col(order));
    let rest = if system.time == Time::Continuous { 0.0 } else { 1.0 };
    let fast = Lu::new((Mat::<f64>::identity(a22.nrows(), a22.nrows()) * rest - a22).as_ref())?;
    let (from_state, from_input) = (fast.solve(a21), fast.solve(b2));
    let corrected = |mut direct: Mat<f64>, through, settled: &Mat<f64>| {
        multiply(direct.as_mut(), Accum::Add, through, settled.as_ref(), 1.0);
        direct
    };
    StateSpace::new(
        corrected(a11.to_owned(), a12, &from_state),
        corrected(b1.to_owned(), a12, &from_input),
        corrected(c1.to_owned(), c2, &from_state),
        corrected(system.d.clone(), c2, &from_input),
        system.time,
    )
}
