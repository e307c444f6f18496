//! Using a domain's affine equalities to remove variables.

use super::Prover;
use super::algebra::Brackets;
use super::fact::{Fact, Trend};
use super::polynomial::{Monomial, ONE, Polynomial, Term};
use crate::{Curvature, Expr, Relation, Shape};

/// The most equalities that are substituted.
const MOST_EQUALITIES: usize = 16;

impl Prover<'_, '_> {
    /// The fact of an expression in which each affine equality has replaced one of its scalars.
    pub(super) fn on_equalities(&mut self, expr: &Expr) -> Option<Fact> {
        let fact = self.fact(expr);
        let other = self.substituted(expr).filter(|other| other != expr)?;
        let found = self.best_directly(&other);
        let fact = self.adopt(expr, fact, other, found);
        fact.is_decided().then(|| self.remember(expr, Fact { trend: Trend::Several, ..fact }))
    }

    fn substituted(&mut self, expr: &Expr) -> Option<Expr> {
        let equalities = self.domain.constraints.iter().filter(|constraint| {
            constraint.relation() == Relation::Equal && constraint.slack().shape() == Shape::SCALAR
        });
        let mut slacks =
            Vec::from_iter(equalities.take(MOST_EQUALITIES).map(|it| it.slack().clone()));
        let mut expr = expr.clone();
        while let Some(slack) = slacks.pop() {
            let Some((scalar, value)) = self.solved(&slack) else { continue };
            for it in slacks.iter_mut().chain([&mut expr]) {
                *it = it.replace(|part| (*part == scalar).then(|| value.clone()));
            }
        }
        Some(expr)
    }

    /// A scalar of an affine expression, and its value where that is zero.
    fn solved(&mut self, slack: &Expr) -> Option<(Expr, Expr)> {
        (self.fact(slack).curvature == Curvature::Affine).then_some(())?;
        let polynomial = self.polynomial(slack, Brackets::Expanded)?;
        let (base, weight) = polynomial.terms().rev().find_map(|(monomial, weight)| {
            Some((monomial.as_base().filter(|&base| !self.bases.get(base).is_constant())?, weight))
        })?;
        let value =
            Polynomial::from(Term(ONE, Monomial::of(base))).plus(-weight.recip(), &polynomial)?;
        Some((self.bases.get(base), self.bases.sum(&value)))
    }
}
