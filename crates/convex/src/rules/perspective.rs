//! Explicit perspectives: y·g(x/y) has the curvature of g where y is affine and positive.

use std::borrow::Cow;

use super::Prover;
use super::algebra::{Brackets, TERM_COST};
use super::fact::Fact;
use super::improve::MOST_NESTED;
use super::polynomial::{Number, Term};
use super::proof::Reason;
use crate::domain::Domain;
use crate::{Curvature, Expr, Function, Interval, Kind, Shape, atoms};

/// The budget for setting up the proof for g.
const SETUP_COST: usize = 500;

/// The most new variables.
const MOST_RATIOS: usize = 64;

/// A change of variables to ratios of affine expressions to one scale.
struct Projection {
    scale: Expr,
    /// Each new variable, and the numerator of the ratio that it stands for.
    ratios: Vec<(Expr, Expr)>,
    /// Whether the expression has such a ratio as it is written.
    is_explicit: bool,
}

impl Prover<'_, '_> {
    /// The fact of a product of an affine factor and a function of ratios to it.
    pub(super) fn as_perspective(&mut self, expr: &Expr, fact: Fact) -> Option<Fact> {
        matches!(expr.kind(), Kind::Product(_) | Kind::Quotient(_)).then_some(())?;
        let Term(coefficient, monomial) = self.term(expr)?;
        let plain = monomial.factors().iter().filter(|factor| factor.1 == Number::ONE);
        plain.map(|factor| factor.0).find_map(|base| {
            let scale = self.bases.get(base);
            let known = self.fact(&scale);
            let is_scale = known.curvature == Curvature::Affine && known.range.low >= 0.0;
            let rest = self.bases.product(&Term(coefficient, monomial.only(|it| it != base)));
            let is_usable = is_scale && scale.shape() == Shape::SCALAR && !scale.is_constant();
            (is_usable && self.is_nonzero(&scale)).then_some(())?;
            let (curvature, reason) = self.in_ratios(&rest, scale)?;
            Some(Fact { curvature, line: self.state(expr, curvature, reason, []), ..fact })
        })
    }

    /// The curvature of an expression as a function of ratios to `scale`.
    fn in_ratios(&mut self, expr: &Expr, scale: Expr) -> Option<(Curvature, Reason)> {
        (self.nesting < MOST_NESTED).then_some(())?;
        let mut projection = Projection { scale, ratios: Vec::new(), is_explicit: false };
        let projected = self.project(expr, &mut projection)?;
        (projection.is_explicit && self.budget.spend(SETUP_COST)).then_some(())?;
        let cones = projection.ratios.iter().filter_map(|(ratio, top)| self.inherited(ratio, top));
        let function = Function::on(projected, cones).ok()?;
        let (variables, Projection { scale, ratios, .. }) = (function.variables(), projection);
        let mut region = vec![Interval::ALL; variables.dimension()];
        let mut meanings = Vec::new();
        for (variable, (_, top)) in variables.list().iter().filter_map(|variable| {
            Some((variable, ratios.iter().find(|ratio| ratio.0 == variable.expr)?))
        }) {
            let range = self.range(top) / self.range(&scale);
            region[variable.first..][..variable.dimension()].fill(range);
            meanings.push(format!("{} = {:?}", variable.name, top / &scale));
        }
        let domain = Domain::within(&function, region, self.effort, &mut self.budget).ok()?;
        let mut inner = Prover::on(Cow::Owned(domain), self.effort, self.budget.clone());
        inner.nesting = self.nesting + 2;
        inner.effort = self.current_effort();
        let curvature = inner.curvature(function.expr());
        self.budget = inner.budget.clone();
        (curvature != Curvature::Unknown).then(|| {
            let reason = format!(
                "it is the perspective of {:?}, with {}, and {scale:?} is affine and positive",
                function.expr(),
                meanings.join(" and "),
            );
            (curvature, Reason::After(inner.steps(function.expr()), reason))
        })
    }

    /// An expression in the variables of a projection.
    fn project(&mut self, expr: &Expr, projection: &mut Projection) -> Option<Expr> {
        if expr.is_constant() {
            return Some(expr.clone());
        }
        self.budget.spend(TERM_COST).then_some(())?;
        let scale = projection.scale.clone();
        if self.fact(expr).curvature == Curvature::Affine {
            return Some(
                projection.ratio(expr.clone(), expr.shape())?
                    / projection.ratio(1.0.into(), Shape::SCALAR)?,
            );
        }
        if matches!(expr.kind(), Kind::Product(_) | Kind::Quotient(_)) {
            for (product, is_inverse) in [(expr * &scale, false), (&scale / expr, true)] {
                let top = self.collected(&product, Brackets::Kept)?;
                if self.fact(&top).curvature == Curvature::Affine
                    && (!is_inverse || self.is_nonzero(expr))
                {
                    projection.is_explicit = true;
                    let ratio = projection.ratio(top, expr.shape())?;
                    return Some(if is_inverse { 1.0 / ratio } else { ratio });
                }
            }
        }
        let operands = expr.operands().iter().map(|operand| self.project(operand, projection));
        Some(expr.with_operands(operands.collect::<Option<_>>()?))
    }
}

impl Projection {
    /// The variable for an affine expression over the scale.
    fn ratio(&mut self, top: Expr, shape: Shape) -> Option<Expr> {
        if top == self.scale && shape == Shape::SCALAR {
            return Some(1.0.into());
        }
        if let Some(known) = self.ratios.iter().find(|it| it.1 == top && it.0.shape() == shape) {
            return Some(known.0.clone());
        }
        let is_symmetric = || shape == top.shape() && atoms::is_symmetric(&top);
        (self.ratios.len() < MOST_RATIOS && (shape.columns == 1 || is_symmetric())).then_some(())?;
        let build = if shape.columns == 1 { Expr::vector } else { Expr::symmetric };
        let variable = build(&format!("u{}", self.ratios.len() + 1), shape.rows);
        self.ratios.push((variable.clone(), top));
        Some(variable)
    }
}
