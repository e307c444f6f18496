//! The least value of a function.
//!
//! Methods are tried in turn, the quickest first. One that does not suit the problem, or cannot vouch for its answer,
//! hands over to the next.

pub(crate) mod algebra;
mod barrier;
mod clear;
mod composite;
#[cfg(feature = "conic")]
mod conic;
mod ending;
mod far;
pub(crate) mod flat;
mod lift;
mod newton;
mod outcome;
mod path;
mod problem;
mod proximal;
mod simplex;
pub(crate) mod spelling;
mod tape;

use std::cell::{Cell, LazyCell};
use std::fmt::Display;

use rankwise_core::{Error, Fit, Report, Result, Status};

use crate::domain::Domain;
use crate::{Function, Point, Verdict};
use lift::Lifted;
use outcome::Doubt;
pub(crate) use outcome::{Found, Outcome};
use problem::Problem;

/// A domain that lies this far from the origin is beyond the tolerances by which a search calls it empty.
const REMOTE: f64 = 1e8;

/// Finds the least value of a function on its domain.
///
/// - A small linear program, or a problem in absolute values and maxima that amounts to one, gets the simplex method.
/// - A smooth function plus absolute values or hinges of single coordinates, within bounds, gets accelerated proximal
///   gradient steps and then Newton steps on the face that those find.
/// - Other functions get Newton's method, with a barrier for inequalities and with kinks rounded off ever less. A step
///   costs O(n³).
/// - With the feature `conic`, Clarabel takes what follows the rules of composition and is too large or too hard for
///   that, unless it needs the semidefinite cone. It goes first for large sparse quadratics, and for kinked constraints.
///
/// The status `Converged` means that the value is right to about eight digits, or places if it is near zero, and `Degenerate` that it is
/// an infimum that no point attains. With `Stalled`, the value is only that of the best point found. The report's
/// objective is the value after each stage of the method.
///
/// ```
/// use rankwise_convex::{Function, Minimize};
///
/// let function = Function::parse("sqrt(1 + x^2) + abs(x - y)", "y >= 0.75")?;
/// let minimum = Minimize::new().solve(&function)?.model;
/// assert!((minimum.value - 1.25).abs() < 1e-9);
/// # Ok::<(), rankwise_convex::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Minimize {
    local: bool,
}

/// The least value of a function, and where it is.
#[derive(Clone, Debug)]
pub struct Minimum {
    /// The least value, or the infimum if the status is `Degenerate`, which means that no point attains it.
    pub value: f64,
    /// A point that has this value, or comes near it.
    pub point: Point,
    /// How far the value can be above the least, rounding apart, where duality tells.
    pub gap: Option<f64>,
}

impl Minimize {
    /// One that refuses what is not proved convex.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether a function that is not proved convex gets a local minimum.
    pub fn local(self, local: bool) -> Self {
        Self { local }
    }

    /// The minimum. An empty domain and an unbounded problem are errors.
    pub fn solve(&self, function: &Function) -> Result<Fit<Minimum>> {
        function.require_scalar("minimisation")?;
        // A study of the domain may name the conditions that leave it empty.
        let linear = simplex::solve_as_written(function).filter(|it| !matches!(it, Outcome::Empty));
        let expr = function.expr();
        let doubt = match linear {
            Some(_) => None,
            None if self.local => doubt(function, "the function")?,
            None => doubt(function, format_args!("{expr:?}"))?,
        };
        if let Some(doubt) = doubt.as_ref().filter(|_| !self.local) {
            return Err(Error::Data(format!(
                "{doubt}, so a minimum may not be the least; ask for a local one to go on"
            )));
        }
        let outcome = match linear {
            Some(outcome) => outcome.polished(function)?,
            None => least(function, doubt.is_none())?,
        };
        let found = match outcome {
            Outcome::Found(found) => found,
            Outcome::Unbounded => {
                return Err(Error::Data(format!(
                    "the problem is unbounded: {expr:?} falls without limit on its domain"
                )));
            }
            Outcome::Empty => return Err(Outcome::emptiness()),
        };
        let caveat = match found.status {
            Status::Converged => None,
            Status::Degenerate => {
                Some("the value is an infimum that is not attained; the point only comes near it")
            }
            _ => Some(found.doubt.map_or(
                "the search stalled, so the least value may be lower than this",
                Doubt::warning,
            )),
        };
        let locality = doubt.map(|doubt| format!("{doubt}, so this minimum is local"));
        Ok(Fit {
            model: Minimum {
                value: found.value + 0.0,
                point: function.variables().point(&found.point),
                gap: found.gap,
            },
            report: Report {
                status: found.status,
                iterations: found.iterations,
                objective: found.history,
                warnings: caveat.map(String::from).into_iter().chain(locality).collect(),
            },
        })
    }
}

/// What is said of a function, by this name, or of its domain, unless it is proved convex.
pub(crate) fn doubt(function: &Function, name: impl Display) -> Result<Option<String>> {
    let check = function.check()?;
    Ok(match check.verdict {
        Verdict::Affine | Verdict::Convex => None,
        Verdict::Concave => Some(format!("{name} is concave")),
        _ if check.not_convex.is_some() => Some(format!("{name} is not convex")),
        _ => Some(match check.domain.doubt() {
            Some(condition) => {
                format!("the domain is not proved convex under the condition {condition}")
            }
            None => format!("{name} is not proved convex"),
        }),
    })
}

/// Whether a search that finds no point of the domain may have overlooked one.
fn may_be_hidden(problem: &Problem<'_>) -> bool {
    outcome::largest(&problem.start) > REMOTE || simplex::doubts_emptiness(problem)
}

/// The minimum of a function that the caller knows to be convex, or else a local one.
pub(crate) fn least(function: &Function, is_convex: bool) -> Result<Outcome> {
    let mut domain = Domain::of(function)?;
    let mut problem = Problem::of(function, &domain)?;
    if let Some(constraints) = clear::constraints(&domain, &problem) {
        domain.constraints = constraints;
        problem = Problem::of(function, &domain)?;
    }
    let lifted =
        LazyCell::new(|| is_convex.then(|| Lifted::of(function, &domain, &problem)).flatten());
    let exact = || {
        simplex::solve(&problem)
            .or_else(|| is_convex.then(|| composite::solve(&problem)).flatten().map(Outcome::Found))
            .or_else(|| {
                let lifted = problem.is_piecewise_affine().then(|| lifted.as_ref())??;
                match simplex::solve(&lifted.problem().ok()?)? {
                    Outcome::Found(found) => found.confirmed(&problem).map(Outcome::Found),
                    other => Some(other),
                }
            })
    };
    // Proximal steps end in a dense solve, which a banded Hessian does not need.
    #[cfg(feature = "conic")]
    if problem.is_sparse_quadratic()
        && let Some(Outcome::Found(found)) =
            lifted.as_ref().and_then(|it| conic::solve(it, &problem))
        && let Some(found) = found.confirmed(&problem).filter(|it| it.status == Status::Converged)
    {
        return Ok(Outcome::Found(found.rounded(function)?));
    }
    if let Some(outcome) = exact() {
        return outcome.polished(function);
    }
    let is_doubted = Cell::new(false);
    let direct = || barrier::solve(&problem, is_convex);
    let by_cones = || barrier::solve(&lifted.as_ref()?.problem().ok()?, true);
    let mut methods: Vec<&dyn Fn() -> Option<Outcome>> = vec![&direct, &by_cones];
    #[cfg(feature = "conic")]
    let clarabel = || conic::solve(lifted.as_ref().filter(|_| !is_doubted.get())?, &problem);
    #[cfg(feature = "conic")]
    {
        // A barrier on a kink that is rounded off crawls.
        let most = if problem.has_kinked_slacks() { composite::TINY } else { outcome::FEW };
        methods.insert(usize::from(problem.dimension() <= most), &clarabel);
    }
    let mut stalled = Vec::new();
    for outcome in methods.drain(..).filter_map(|method| method()) {
        let found = match outcome {
            Outcome::Found(found) => found,
            Outcome::Empty if may_be_hidden(&problem) => continue,
            _ => return Ok(outcome),
        };
        is_doubted.set(is_doubted.get() || found.doubt.is_some());
        let is_hopeless = found.doubt.is_some_and(|doubt| doubt != Doubt::Far);
        match found.confirmed(&problem) {
            Some(found) if found.status == Status::Stalled => stalled.push(found),
            Some(found) => return Ok(Outcome::Found(found.rounded(function)?)),
            None => {}
        }
        if is_hopeless {
            break;
        }
    }
    let best = stalled.into_iter().min_by(|a, b| a.value.total_cmp(&b.value));
    best.map(Outcome::Found).ok_or_else(|| {
        Error::Numerical(match problem.dimension() {
            n if n > newton::MOST => format!(
                "{n} coordinates are too many for Newton's method, which takes {}, and no other method suits {:?}",
                newton::MOST,
                function.expr()
            ),
            _ => format!(
                "no method suits {:?}: either no point strictly inside its domain was found, which may be empty, or it has neither second derivatives and affine equalities nor a conic form",
                function.expr()
            ),
        })
    })
}
