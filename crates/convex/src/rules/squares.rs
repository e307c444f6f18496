//! Completing squares, which shows the sign of a quadratic and whether its root is convex or concave.

use super::Prover;
use super::algebra::{Brackets, TERM_COST};
use super::polynomial::{Base, Monomial, Number, ONE, Polynomial, Term, divide, multiply};
use crate::{Curvature, Expr, Kind};

/// The most terms in which squares are completed.
const MOST_TERMS: usize = 256;

impl Prover<'_, '_> {
    /// An expression whose terms of degree at most two in affine bases are multiples of squares, as far as possible.
    pub(super) fn with_squares_completed(&mut self, expr: &Expr) -> Option<Expr> {
        let is_short_sum = matches!(expr.kind(), Kind::Sum(terms) if terms.len() <= MOST_TERMS);
        (is_short_sum || matches!(expr.kind(), Kind::Product(_))).then_some(())?;
        let mut rest = self.polynomial(expr, Brackets::Expanded)?;
        (rest.len() <= MOST_TERMS).then_some(())?;
        let (mut squares, mut is_changed) = (Vec::new(), false);
        while let Some((base, weight)) = self.pivot(&rest) {
            // a·x² + x·b = a·(x + b/2a)² − b²/4a
            let mut root = Polynomial::from(Term(ONE, Monomial::of(base)));
            for (monomial, coefficient) in rest.terms().filter(|it| it.0.exponent(base) == ONE) {
                let cofactor = monomial.only(|other| other != base);
                if self.is_affine(&cofactor) {
                    root.push(Term(divide(coefficient, multiply(weight, 2.into())?)?, cofactor))?;
                }
            }
            self.budget.spend(TERM_COST * (root.len().pow(2) + rest.len())).then_some(())?;
            rest = rest.plus(-weight, &root.times(&root)?)?;
            is_changed |= root.len() > 1;
            let square = self.bases.term(&self.bases.sum(&root)).1.raised(2.into())?;
            squares.push(self.bases.product(&Term(weight, square)));
        }
        let rest = (rest.len() > 0).then(|| self.bases.sum(&rest));
        let rest = rest.iter().flat_map(|rest| match rest.kind() {
            Kind::Sum(terms) => terms.clone(),
            _ => vec![rest.clone()],
        });
        is_changed.then(|| squares.into_iter().chain(rest).sum())
    }

    /// An affine base whose square is a term, and that term's coefficient.
    fn pivot(&mut self, polynomial: &Polynomial) -> Option<(Base, Number)> {
        polynomial.terms().find_map(|(monomial, weight)| match *monomial.factors() {
            [(base, power)] if power == 2.into() && !self.bases.get(base).is_constant() => {
                self.is_affine(&Monomial::of(base)).then_some((base, weight))
            }
            _ => None,
        })
    }

    fn is_affine(&mut self, monomial: &Monomial) -> bool {
        let varying = monomial.only(|base| !self.bases.get(base).is_constant());
        let is_affine = |base| self.fact(&self.bases.get(base)).curvature == Curvature::Affine;
        varying.factors().is_empty() || varying.as_base().is_some_and(is_affine)
    }
}
