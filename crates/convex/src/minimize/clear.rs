//! Constraints without divisors.
//!
//! The set where x/y ≥ 2 and y > 0 is convex, but the methods need a concave slack, such as x − 2y.

use super::problem::Problem;
use crate::Constraint;
use crate::domain::Domain;
use crate::rules::Effort;

/// The domain's constraints, if clearing divisors suits some of them better to the methods.
pub(super) fn constraints(domain: &Domain<'_>, problem: &Problem<'_>) -> Option<Vec<Constraint>> {
    let mut ids = problem.slacks().map(|slack| slack.id).chain(problem.equalities.iter().copied());
    ids.any(|id| !problem.forms.form(id).is_affine()).then_some(())?;
    let (mut prover, mut has_changed) = (problem.prover(domain, Effort::Rewriting), false);
    for constraint in &domain.constraints {
        let slack = constraint.slack();
        let cleared = constraint.allowed().and_then(|_| prover.cleared(slack));
        let cleared = cleared
            .map(|it| Constraint::new(it, constraint.relation(), 0.0))
            .filter(|it| !prover.curvature(slack).is_concave() && prover.keeps_convex(it));
        has_changed |= cleared.is_some();
        prover.assume(cleared.unwrap_or_else(|| constraint.clone()));
    }
    has_changed.then(|| prover.into_domain().0.constraints)
}
