//! From expressions to polynomials and back. The two are equal wherever the expression is defined.

use num_traits::{Signed, Zero};
use rustc_hash::FxHashMap;

use super::polynomial::{
    Base, Monomial, Number, ONE, Polynomial, Term, constant, divide, multiply, number,
};
use super::{Prover, applied, as_power};
use crate::{Expr, Kind, Shape, atoms};

/// The budget for one term of a polynomial.
pub(super) const TERM_COST: usize = 12;

/// The budget for writing one term as an expression.
const WRITING_COST: usize = 4 * TERM_COST;

/// The highest power of a sum that is multiplied out.
const HIGHEST_EXPANDED: i64 = 8;

/// The highest power of a number that could be short enough to keep.
const HIGHEST_POWER: i64 = 64;

/// What becomes of a sum within a product.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Brackets {
    Kept,
    Expanded,
}

/// The expressions that polynomials treat as letters.
#[derive(Default)]
pub(super) struct Bases {
    list: Vec<Expr>,
    places: FxHashMap<Expr, Base>,
    /// For a sum with a last coefficient of 1, the term that it equals.
    sums: FxHashMap<Polynomial, Term>,
}

impl Bases {
    pub fn get(&self, base: Base) -> Expr {
        self.list[base].clone()
    }

    pub fn term(&mut self, expr: &Expr) -> Term {
        let base = *self.places.entry(expr.clone()).or_insert_with(|| {
            self.list.push(expr.clone());
            self.list.len() - 1
        });
        Term(ONE, Monomial::of(base))
    }

    /// A term as people write it, with constants first and negative powers below the line.
    pub fn product(&self, Term(coefficient, monomial): &Term) -> Expr {
        let side = |sign: Number, start: Option<Expr>| {
            let factors = monomial.factors().iter().filter(|factor| factor.1.signum() == sign);
            let mut powers = Vec::from_iter(factors.map(|&(base, exponent)| {
                match (exponent.abs(), &self.list[base]) {
                    (exponent, base) if exponent == ONE => base.clone(),
                    (exponent, base) => base.pow(constant(exponent)),
                }
            }));
            powers.sort_by_key(|power| (!power.is_constant(), applied(power).is_some()));
            start.into_iter().chain(powers).reduce(|a, b| a * b)
        };
        let size = coefficient.abs();
        let top = side(ONE, (size != ONE).then(|| constant(size))).unwrap_or_else(|| 1.0.into());
        let product = match side(-ONE, None) {
            Some(bottom) => top / bottom,
            None => top,
        };
        if coefficient.is_negative() { -product } else { product }
    }

    /// A polynomial, with its number last. Terms that differ only in constants such as pi become one.
    pub fn sum(&self, polynomial: &Polynomial) -> Expr {
        let (mut groups, mut places) = (Vec::<(Monomial, Vec<Term>)>::new(), FxHashMap::default());
        for (monomial, coefficient) in polynomial.terms() {
            let varying = monomial.only(|base| !self.list[base].is_constant());
            let place = *places.entry(varying.clone()).or_insert(groups.len());
            if place == groups.len() {
                groups.push((varying, Vec::new()));
            }
            groups[place].1.push(Term(coefficient, monomial.clone()));
        }
        groups.sort_by_key(|group| group.0.factors().is_empty());
        let written = groups.into_iter().map(|(varying, terms)| match &terms[..] {
            [term] => self.product(term),
            _ => {
                let fixed = |Term(number, monomial): &Term| {
                    self.product(&Term(
                        *number,
                        monomial.only(|base| self.list[base].is_constant()),
                    ))
                };
                let weight: Expr = terms.iter().map(fixed).sum();
                if varying.factors().is_empty() {
                    weight
                } else {
                    weight * self.product(&Term(ONE, varying))
                }
            }
        });
        written.sum()
    }
}

impl Prover<'_, '_> {
    /// An expression with like terms collected and the powers of one base merged.
    pub(super) fn polynomial(&mut self, expr: &Expr, brackets: Brackets) -> Option<Polynomial> {
        self.budget.spend(TERM_COST).then_some(())?;
        if let Some((base, exponent)) = as_power(expr) {
            return self.raised_polynomial(base, exponent, brackets);
        }
        match expr.kind() {
            Kind::Constant(array) if array.shape() == Shape::SCALAR => Some(
                number(array.values()[0]).map_or_else(|| self.bases.term(expr).into(), Into::into),
            ),
            Kind::Sum(terms) => terms.iter().try_fold(Polynomial::default(), |sum, term| {
                let term = self.polynomial(term, brackets)?;
                self.budget.spend(TERM_COST * term.len()).then(|| sum.plus(ONE, &term))?
            }),
            Kind::Negation([operand]) => self.polynomial(operand, brackets)?.scaled(-ONE),
            Kind::Product([a, b]) => {
                let (left, right) = (self.polynomial(a, brackets)?, self.polynomial(b, brackets)?);
                self.multiplied([left, right], brackets)
            }
            Kind::Quotient([a, b]) => {
                let top = self.polynomial(a, brackets)?;
                let reciprocal = self.raised_polynomial(b, -ONE, brackets)?;
                self.multiplied([top, reciprocal], brackets)
            }
            // The two names of an entry of a symmetric matrix are one base.
            Kind::Gather(sources, _)
                if expr.shape() == Shape::SCALAR
                    && matches!(sources[0].kind(), Kind::Variable(_)) =>
            {
                let entry = self.entry(expr, 0)?;
                Some(self.bases.term(&entry).into())
            }
            _ => match applied(expr) {
                Some(("abs", [x])) if self.range(x).low >= 0.0 => self.polynomial(x, brackets),
                Some(("abs", [x])) if self.range(x).high <= 0.0 => {
                    self.polynomial(x, brackets)?.scaled(-ONE)
                }
                _ => Some(self.bases.term(expr).into()),
            },
        }
    }

    fn multiplied(&mut self, [a, b]: [Polynomial; 2], brackets: Brackets) -> Option<Polynomial> {
        if brackets == Brackets::Expanded || a.as_number().or(b.as_number()).is_some() {
            return self.budget.spend(TERM_COST * a.len() * b.len()).then(|| a.times(&b))?;
        }
        Some(self.bracketed(&a)?.times(&self.bracketed(&b)?)?.into())
    }

    /// A polynomial as one term. Sums that are multiples of each other get one base, which is not negative if its sign
    /// is known.
    pub(super) fn bracketed(&mut self, polynomial: &Polynomial) -> Option<Term> {
        if let Some(term) = polynomial.as_term() {
            return Some(term);
        }
        let last = polynomial.terms().next_back()?.1;
        let key = polynomial.scaled(last.recip())?;
        if let Some(Term(weight, base)) = self.bases.sums.get(&key) {
            return Some(Term(multiply(*weight, last)?, base.clone()));
        }
        let (mut sum, mut sign) = (self.bases.sum(polynomial), ONE);
        let range = self.range(&sum);
        if range.high <= 0.0 && range.low < 0.0 {
            (sum, sign) = (self.bases.sum(&polynomial.scaled(-ONE)?), -ONE);
        }
        let base = self.bases.term(&sum).1;
        self.bases.sums.insert(key, Term(divide(sign, last)?, base.clone()));
        Some(Term(sign, base))
    }

    /// An expression as one term.
    pub(super) fn term(&mut self, expr: &Expr) -> Option<Term> {
        let polynomial = self.polynomial(expr, Brackets::Kept)?;
        self.bracketed(&polynomial)
    }

    fn raised_polynomial(
        &mut self,
        base: &Expr,
        exponent: Number,
        brackets: Brackets,
    ) -> Option<Polynomial> {
        let is_small = exponent.is_integer() && (1..=HIGHEST_EXPANDED).contains(exponent.numer());
        if exponent == ONE || is_small && brackets == Brackets::Expanded {
            let factor = self.polynomial(base, brackets)?;
            return (1..*exponent.numer()).try_fold(factor.clone(), |power, _| {
                self.multiplied([power, factor.clone()], brackets)
            });
        }
        let term = self.term(base)?;
        let power = match self.raised(term, exponent) {
            Some(power) => power,
            None => Term(ONE, self.bases.term(base).1.raised(exponent)?),
        };
        Some(power.into())
    }

    /// The power of a term, factor by factor, if the signs allow that.
    pub(super) fn raised(&mut self, term: Term, exponent: Number) -> Option<Term> {
        let Term(coefficient, monomial) = term;
        if exponent.is_integer() {
            let is_defined = !coefficient.is_zero() || exponent.is_positive();
            let count = exponent.numer().abs();
            (is_defined && (count <= HIGHEST_POWER || coefficient == ONE)).then_some(())?;
            let mut factors = std::iter::repeat_n(coefficient, count.min(HIGHEST_POWER) as usize);
            let size = factors.try_fold(ONE, multiply)?;
            let size = if exponent.is_negative() { size.recip() } else { size };
            return Some(Term(size, monomial.raised(exponent)?));
        }
        let Term(size, mut sizes) = self.in_sizes(Term(coefficient, monomial))?;
        if size != ONE {
            sizes = sizes.times(&self.bases.term(&constant(size)).1)?;
        }
        Some(Term(ONE, sizes.raised(exponent)?))
    }

    /// A term that is not negative, as a positive number times powers of bases that are not negative.
    pub(super) fn in_sizes(&mut self, Term(mut coefficient, monomial): Term) -> Option<Term> {
        let mut sizes = Monomial::default();
        for &(base, exponent) in monomial.factors() {
            let expr = self.bases.get(base);
            let (range, is_even) = (self.range(&expr), exponent.numer() % 2 == 0);
            let size = match () {
                () if range.low >= 0.0 || !exponent.is_integer() => expr,
                () if range.high <= 0.0 => {
                    coefficient = if is_even { coefficient } else { -coefficient };
                    -expr
                }
                () if is_even => atoms::abs(expr),
                () => return None,
            };
            sizes = sizes.times(&self.bases.term(&size).1.raised(exponent)?)?;
        }
        coefficient.is_positive().then_some(Term(coefficient, sizes))
    }

    /// A polynomial times its divisors, if it has any and their signs are known, with the sign that it had.
    pub(super) fn without_divisors(&mut self, polynomial: &Polynomial) -> Option<Polynomial> {
        let (mut sign, mut divisors) = (ONE, Monomial::default());
        for &(base, exponent) in polynomial.terms().flat_map(|term| term.0.factors()) {
            let missing = -exponent - divisors.exponent(base);
            if missing.is_positive() {
                self.budget.spend(polynomial.len()).then_some(())?;
                let range = self.range(&self.bases.get(base));
                if range.low < 0.0 {
                    (range.high <= 0.0 && missing.is_integer()).then_some(())?;
                    sign = if missing.numer() % 2 == 0 { sign } else { -sign };
                }
                divisors = divisors.times(&Monomial::of(base).raised(missing)?)?;
            }
        }
        (!divisors.factors().is_empty()).then(|| polynomial.times(&Term(sign, divisors).into()))?
    }

    /// An expression in its simplest terms.
    pub(super) fn collected(&mut self, expr: &Expr, brackets: Brackets) -> Option<Expr> {
        let polynomial = self.polynomial(expr, brackets)?;
        self.budget.spend(WRITING_COST * polynomial.len()).then(|| self.bases.sum(&polynomial))
    }
}
