//! Exact sums of monomials, whose exponents are fractions and whose bases are any expressions.
//!
//! An operation whose numbers grow too long gives `None`, and then nothing is rewritten.

use std::collections::BTreeMap;

use num_rational::Rational64;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, Zero};

use crate::Expr;
use crate::number::fraction;

/// Whole numbers below this are exact as constants.
const LONGEST: u64 = 1 << 53;

/// Exponents with terms below this survive being written as a quotient of constants.
const LONGEST_EXPONENT: u64 = 1 << 20;

/// The most terms of a product that is multiplied out.
const MOST_TERMS: usize = 1024;

pub(super) type Number = Rational64;

pub(super) const ONE: Number = Number::new_raw(1, 1);

/// The number of a base in [`Bases`](super::algebra::Bases).
pub(super) type Base = usize;

fn within(number: Number, limit: u64) -> Option<Number> {
    (number.numer().unsigned_abs().max(number.denom().unsigned_abs()) < limit).then_some(number)
}

pub(super) fn add(a: Number, b: Number) -> Option<Number> {
    within(a.checked_add(&b)?, LONGEST)
}

pub(super) fn multiply(a: Number, b: Number) -> Option<Number> {
    match (a, b) {
        (one, other) | (other, one) if one == ONE => Some(other),
        _ => within(a.checked_mul(&b)?, LONGEST),
    }
}

pub(super) fn divide(a: Number, b: Number) -> Option<Number> {
    within(a.checked_div(&b)?, LONGEST)
}

/// The number that a constant stands for, if it is short enough.
pub(super) fn number(constant: f64) -> Option<Number> {
    within(fraction(constant)?, LONGEST)
}

/// The expression that stands for just this number: a short decimal, or else a quotient.
pub(super) fn constant(value: Number) -> Expr {
    let (top, bottom) = (*value.numer() as f64, *value.denom() as f64);
    match 1_000_000_000 % value.denom() == 0 && number(top / bottom) == Some(value) {
        true => (top / bottom).into(),
        false => Expr::from(top) / bottom,
    }
}

/// A product of powers, in the order of their bases. No exponent is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Monomial(Vec<(Base, Number)>);

impl Monomial {
    pub fn of(base: Base) -> Self {
        Self(vec![(base, ONE)])
    }

    pub fn factors(&self) -> &[(Base, Number)] {
        &self.0
    }

    /// Its base, if it is no more than that.
    pub fn as_base(&self) -> Option<Base> {
        match self.0[..] {
            [(base, exponent)] if exponent == ONE => Some(base),
            _ => None,
        }
    }

    pub fn exponent(&self, base: Base) -> Number {
        self.0.iter().find(|factor| factor.0 == base).map_or(Number::ZERO, |factor| factor.1)
    }

    /// The factors whose bases are kept.
    pub fn only(&self, mut keep: impl FnMut(Base) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|factor| keep(factor.0)).collect())
    }

    pub fn times(mut self, other: &Self) -> Option<Self> {
        for &(base, exponent) in &other.0 {
            match self.0.binary_search_by_key(&base, |factor| factor.0) {
                Ok(at) => self.0[at].1 = within(add(self.0[at].1, exponent)?, LONGEST_EXPONENT)?,
                Err(at) => self.0.insert(at, (base, exponent)),
            }
        }
        self.0.retain(|factor| !factor.1.is_zero());
        Some(self)
    }

    /// Each exponent times `power`. For a fraction that is the power only if no base is negative.
    pub fn raised(mut self, power: Number) -> Option<Self> {
        for factor in &mut self.0 {
            factor.1 = within(multiply(factor.1, power)?, LONGEST_EXPONENT)?;
        }
        self.0.retain(|factor| !factor.1.is_zero());
        Some(self)
    }
}

/// A number times a monomial.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Term(pub Number, pub Monomial);

impl Term {
    pub fn times(self, other: &Self) -> Option<Self> {
        Some(Self(multiply(self.0, other.0)?, self.1.times(&other.1)?))
    }
}

/// A sum of terms. No coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Polynomial(BTreeMap<Monomial, Number>);

impl From<Term> for Polynomial {
    fn from(Term(coefficient, monomial): Term) -> Self {
        let mut terms = BTreeMap::new();
        if !coefficient.is_zero() {
            terms.insert(monomial, coefficient);
        }
        Self(terms)
    }
}

impl From<Number> for Polynomial {
    fn from(value: Number) -> Self {
        Term(value, Monomial::default()).into()
    }
}

impl Polynomial {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&Monomial, Number)> {
        self.0.iter().map(|(monomial, coefficient)| (monomial, *coefficient))
    }

    pub fn coefficient(&self, monomial: &Monomial) -> Number {
        self.0.get(monomial).copied().unwrap_or_default()
    }

    /// Its value, if it has no base.
    pub fn as_number(&self) -> Option<Number> {
        self.as_term().filter(|term| term.1.0.is_empty()).map(|term| term.0)
    }

    /// Its term, if it has no second.
    pub fn as_term(&self) -> Option<Term> {
        match self.0.first_key_value() {
            None => Some(Term(Number::ZERO, Monomial::default())),
            Some((monomial, coefficient)) => {
                (self.len() == 1).then(|| Term(*coefficient, monomial.clone()))
            }
        }
    }

    pub fn push(&mut self, Term(coefficient, monomial): Term) -> Option<()> {
        let sum = add(self.coefficient(&monomial), coefficient)?;
        if sum.is_zero() {
            self.0.remove(&monomial)
        } else {
            self.0.insert(monomial, sum)
        };
        Some(())
    }

    /// It plus `weight` times `other`.
    pub fn plus(mut self, weight: Number, other: &Self) -> Option<Self> {
        for (monomial, coefficient) in other.terms() {
            self.push(Term(multiply(weight, coefficient)?, monomial.clone()))?;
        }
        Some(self)
    }

    pub fn scaled(&self, weight: Number) -> Option<Self> {
        Self::default().plus(weight, self)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        if self.len().min(other.len()) > 1 && self.len() * other.len() > MOST_TERMS {
            return None;
        }
        let mut product = Self::default();
        for (a, x) in self.terms() {
            for (b, y) in other.terms() {
                product.push(Term(multiply(x, y)?, a.clone().times(b)?))?;
            }
        }
        Some(product)
    }
}
