//! From moments to a model: the normal equations, solved to double-double precision.

use std::borrow::Cow;

use rankwise_core::{Fit, Report, Result};
use rankwise_linalg::double::Cholesky;

use super::data::check_rows;
use super::dependence::{self, Subspace};
use super::equations::{Equations, GRAM_ERROR, Inverse};
use super::factor::{InverseFactor, Plain, solve_pivoted};
use super::spread::Spread;
use super::{LinearModel, Moments};

/// With fewer correct digits than this, a fit says so.
const TRUSTED_DIGITS: f64 = 7.5;

pub(super) fn solve(moments: Cow<'_, Moments>, free_intercept: bool) -> Result<Fit<LinearModel>> {
    check_rows(moments.rows())?;
    let equations = Equations::new(moments)?;
    let (entry, floors) = (|i, j| equations.penalized(i, j), equations.floors());
    let (count, responses) = (floors.len(), equations.moments.responses());
    let needs_digits = equations.moments.penalty > 0.0;
    let Some(Plain { factor, variances, solutions }) =
        Plain::solve(&entry, &floors, responses, needs_digits)
    else {
        return solve_in_full(&equations, &floors, free_intercept);
    };
    let no_relations = Subspace::spanned_by([], 0..count);
    let mut model = equations.model(solutions, &no_relations, count);
    let penalized = equations.penalties.iter().zip(&variances).map(|(x, y)| x.high * y);
    model.parameters = Some((count as f64 - penalized.sum::<f64>()).max(0.0));
    let equations = equations.into_owned();
    model.spread = Some(Spread::deferred(equations.spread_units(), move || {
        let pivoted;
        let factor = match &factor {
            Some(factor) => InverseFactor::Plain(factor),
            None => {
                pivoted = Cholesky::new(count, &|i, j| equations.penalized(i, j), &floors);
                InverseFactor::Pivoted(&pivoted)
            }
        };
        equations.factors(&factor, &no_relations).0
    }));
    model.finish(Report::direct())
}

/// For terms that may be dependent, or nearly so.
fn solve_in_full(
    equations: &Equations<'_>,
    floors: &[f64],
    free_intercept: bool,
) -> Result<Fit<LinearModel>> {
    let (moments, entry) = (&equations.moments, |i, j| equations.penalized(i, j));
    let (factor, relations, solutions) = solve_pivoted(&entry, floors, moments.responses());
    let mut report = Report::direct();
    let (relations, groups): (Vec<_>, Vec<_>) =
        relations.into_iter().map(|x| equations.relation(x)).unzip();
    if !groups.is_empty() {
        let names = equations.terms.names();
        report.warnings.push(dependence::warning(&names, factor.rank(), moments.rows(), &groups));
    }
    let first = if free_intercept { equations.terms.first() } else { 0 };
    let null_space = Subspace::spanned_by(relations, first..floors.len());
    let (factors, Inverse { parameters, inflation }) =
        equations.factors(&InverseFactor::Pivoted(&factor), &null_space);
    let digits = -(GRAM_ERROR * inflation).log10();
    if digits < TRUSTED_DIGITS {
        report.warnings.push(format!(
            "the terms are so nearly dependent that the coefficients may have only {digits:.0} correct digits; centre the columns, or use fewer terms"
        ));
    }
    let (model, spread) = (
        equations.model(solutions, &null_space, factor.rank()),
        Spread::known(equations.spread_units(), factors),
    );
    LinearModel { parameters: Some(parameters), spread: Some(spread), ..model }.finish(report)
}
