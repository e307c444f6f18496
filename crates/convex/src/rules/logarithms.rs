//! Rewriting with logarithms: into entropies, into one logarithm, and into several.

use std::collections::BTreeMap;

use num_traits::{Signed, Zero};

use super::algebra::Brackets;
use super::polynomial::{Base, Monomial, Number, ONE, Polynomial, Term, constant};
use super::{Prover, applied};
use crate::{Expr, Kind, atoms};

impl Prover<'_, '_> {
    /// The logarithms that share a factor as one: a relative entropy if that factor varies, so that x*log(x) − x*log(y)
    /// is rel_entr(x, y).
    pub(super) fn with_logarithms_gathered(&mut self, expr: &Expr) -> Option<Expr> {
        matches!(expr.kind(), Kind::Sum(_) | Kind::Product(_)).then_some(())?;
        let polynomial = self.polynomial(expr, Brackets::Kept)?;
        // For each factor, the product whose logarithm it multiplies, and the terms that this replaces.
        let mut groups = BTreeMap::<Monomial, (Monomial, Vec<Term>)>::new();
        let mut rest = Polynomial::default();
        for (monomial, weight) in polynomial.terms() {
            let term = Term(weight, monomial.clone());
            let Some((base, argument)) = self.logarithm_in(monomial) else {
                rest.push(term)?;
                continue;
            };
            let (product, terms) = groups.entry(monomial.only(|it| it != base)).or_default();
            *product = argument.raised(weight)?.times(product)?;
            terms.push(term);
        }
        let mut is_changed = false;
        for (factor, (product, terms)) in groups {
            let varying = factor.only(|base| !self.bases.get(base).is_constant());
            let fixed = factor.only(|base| self.bases.get(base).is_constant());
            let gathered = match *varying.factors() {
                [] if terms.len() > 1 => {
                    Some((ONE, atoms::log(self.bases.product(&Term(ONE, product)))))
                }
                [(base, power)] if power == ONE => self.entropy(base, product),
                _ => None,
            };
            is_changed |= gathered.is_some();
            match gathered {
                Some((weight, atom)) => {
                    rest.push(self.bases.term(&atom).times(&Term(weight, fixed))?)?
                }
                None => terms.into_iter().try_for_each(|term| rest.push(term))?,
            }
        }
        is_changed.then(|| self.bases.sum(&rest))
    }

    /// A factor that is a varying logarithm, and its argument in bases that are not negative.
    fn logarithm_in(&mut self, monomial: &Monomial) -> Option<(Base, Monomial)> {
        let mut plain = monomial.factors().iter().filter(|factor| factor.1 == ONE);
        plain
            .find_map(|&(base, _)| Some((base, self.argument_of_logarithm(&self.bases.get(base))?)))
    }

    fn argument_of_logarithm(&mut self, expr: &Expr) -> Option<Monomial> {
        let argument = match applied(expr).filter(|_| !expr.is_constant())? {
            ("log", [x]) => x.clone(),
            ("log1p", [x]) => 1.0 + x,
            _ => return None,
        };
        let term = self.term(&argument)?;
        let is_one_base = term.0.is_positive() && term.1.as_base().is_some();
        let Term(size, bases) = if is_one_base { term } else { self.in_sizes(term)? };
        if size == ONE { Some(bases) } else { bases.times(&self.bases.term(&constant(size)).1) }
    }

    /// x·log(g) as s·rel_entr(x, x/g^(1/s)), for an s that gives that atom a curvature.
    fn entropy(&mut self, base: Base, argument: Monomial) -> Option<(Number, Expr)> {
        let x = self.bases.get(base);
        let own = argument.exponent(base);
        (self.range(&x).low >= 0.0 || !own.is_zero()).then_some(())?;
        [own, -ONE, ONE].into_iter().filter(|scale| !scale.is_zero()).find_map(|scale| {
            let second = argument.clone().raised(-scale.recip())?.times(&Monomial::of(base))?;
            let (weight, atom) = match second.factors() {
                [] => (-scale, atoms::entr(&x)),
                _ => {
                    let second = self.bases.product(&Term(ONE, second));
                    (scale, atoms::rel_entr(&x, second))
                }
            };
            self.fact(&atom).is_decided().then_some((weight, atom))
        })
    }

    /// The logarithm of a product as a sum, and the exponential of a sum of logarithms as a product.
    pub(super) fn with_logarithms_split(&mut self, expr: &Expr) -> Option<Expr> {
        if let Some(("exp", [exponent])) = applied(expr) {
            return self.exponential(exponent);
        }
        let (mut split, whole) = (Polynomial::default(), self.polynomial(expr, Brackets::Kept)?);
        let mut is_changed = false;
        for (monomial, weight) in whole.terms() {
            let Some((base, argument)) = self.logarithm_in(monomial) else {
                split.push(Term(weight, monomial.clone()))?;
                continue;
            };
            let is_exponential = |base| matches!(applied(&self.bases.get(base)), Some(("exp", _)));
            is_changed |= argument.as_base().is_none_or(is_exponential);
            let factor = Polynomial::from(Term(weight, monomial.only(|it| it != base)));
            for &(base, power) in argument.factors() {
                let inner = self.bases.get(base);
                let log = match applied(&inner) {
                    Some(("exp", [exponent])) => self.polynomial(exponent, Brackets::Kept)?,
                    _ => self.bases.term(&atoms::log(&inner)).into(),
                };
                split = split.plus(power, &factor.times(&log)?)?;
            }
        }
        is_changed.then(|| self.bases.sum(&split))
    }

    fn exponential(&mut self, exponent: &Expr) -> Option<Expr> {
        let (mut product, mut rest) = (Monomial::default(), Polynomial::default());
        for (monomial, weight) in self.polynomial(exponent, Brackets::Kept)?.terms() {
            match self.logarithm_in(monomial).filter(|_| monomial.factors().len() == 1) {
                Some((_, argument)) => product = argument.raised(weight)?.times(&product)?,
                None => rest.push(Term(weight, monomial.clone()))?,
            }
        }
        (!product.factors().is_empty()).then_some(())?;
        if rest.len() > 0 {
            product = product.times(&self.bases.term(&atoms::exp(self.bases.sum(&rest))).1)?;
        }
        Some(self.bases.product(&Term(ONE, product)))
    }
}
