//! Proofs of curvature from derivatives, where the composition rules have none.
//!
//! The domain's interior becomes a cell (`interior`), which is cut at the function's kinks (`pieces`). On each piece
//! the function has an exact formula (`algebra`), whose Hessian is reduced to claims about signs (`hessian`, `sign`).

mod algebra;
pub(crate) mod definite;
mod hessian;
mod interior;
mod one_variable;
mod pieces;
mod quadratic;
mod restate;
mod sign;
mod translate;

use crate::domain::Domain;
use crate::graph::{Entries, Lowered};
use crate::verdict::Budget;
use crate::{Curvature, Expr, Interval, Rule, Step, Variables};
use algebra::{Algebra, Sign};
use one_variable::Curve;
use pieces::Pieces;

/// A quadratic in more coordinates than this is first tried in floating point.
const EXACT_DIMENSION: usize = 8;

/// The curvature of a scalar expression on a domain that is known to be convex, if any is proved.
pub(crate) fn prove(
    expr: &Expr,
    domain: &Domain,
    budget: &mut Budget,
) -> Option<(Curvature, Vec<Step>)> {
    let (mut lowered, dimension) = (Lowered::new(domain.variables), domain.variables.dimension());
    let root = lower(&restate::with_determinants(expr), &mut lowered, budget);
    let root = root.filter(|entries| entries.ids.len() == 1)?.at(0);
    if dimension > EXACT_DIMENSION
        && let Some((sign, step)) = quadratic::prove(&lowered.graph, root, dimension, budget)
    {
        let curvature = sign.pick(Curvature::Convex, Curvature::Concave);
        return Some((curvature, vec![step, conclusion(expr, curvature, false)]));
    }
    let mut conditions = Vec::new();
    for constraint in &domain.constraints {
        let slack = lower(constraint.slack(), &mut lowered, budget)?;
        conditions.extend(restate::conditions(&mut lowered.graph, (slack, constraint.relation())));
    }
    Algebra::run(budget, |algebra| {
        let symbols = algebra.coordinates(domain.variables)?;
        let (source, cell, steps) =
            algebra.interior(&lowered.graph, &symbols, &domain.region, &conditions)?;
        let mut all = algebra
            .pieces(&source, root, cell)
            .filter(|all| all.outside.is_empty() && !all.pieces.is_empty())?;
        let (curvature, found) = algebra.curvature(expr, &mut all)?;
        Some((curvature, [steps, found].concat()))
    })
}

/// What holds of a scalar expression of one scalar variable while that stays within `range`, as if it were an atom
/// of that variable. It is `None` if neither curvature nor monotonicity is proved.
pub(crate) fn of_one_variable(
    expr: &Expr,
    range: Interval,
    budget: &mut Budget,
) -> Option<(Rule, Vec<Step>)> {
    let variables = Variables::of([expr]).ok().filter(|variables| variables.dimension() == 1)?;
    let mut lowered = Lowered::new(&variables);
    let root = lower(expr, &mut lowered, budget).filter(|entries| entries.ids.len() == 1)?.at(0);
    let curve = Curve { expr, graph: &lowered.graph, root };
    Algebra::run(budget, |algebra| {
        let x = algebra.coordinates(&variables)?[0];
        algebra.describe(&curve, x, range)
    })
}

/// The nodes of an expression, unless there are too many to pay for.
fn lower(expr: &Expr, lowered: &mut Lowered, budget: &mut Budget) -> Option<Entries> {
    Lowered::pay([expr], budget)?;
    lowered.add(expr).ok()
}

impl Algebra {
    fn curvature(&mut self, expr: &Expr, all: &mut Pieces) -> Option<(Curvature, Vec<Step>)> {
        let [convex, concave] = Sign::BOTH.map(|sign| self.pieces_bend(all, sign));
        let curvature = Curvature::new(convex.is_some(), concave.is_some());
        let mut steps = Vec::new();
        for step in convex.or(concave)? {
            if !steps.contains(&step) {
                steps.push(step);
            }
        }
        steps.push(conclusion(expr, curvature, all.pieces.len() > 1));
        Some((curvature, steps))
    }
}

fn conclusion(expr: &Expr, curvature: Curvature, has_kinks: bool) -> Step {
    let reason = match curvature {
        Curvature::Affine => "its second derivatives simplify to zero".into(),
        _ if has_kinks => format!("each piece is {curvature}, and so is each kink"),
        _ => "the second-order condition holds inside the domain".into(),
    };
    Step { claim: format!("{} is {curvature}", expr.brief()), reason }
}
