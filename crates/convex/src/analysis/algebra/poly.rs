//! Sums of products of symbols, whose exponents may be negative or fractions.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Add, Neg, Sub};

use num_rational::Rational64;
use num_traits::{One, Zero};

use super::rational::{Rational, plus, times, whole};

/// The exponent of a symbol.
pub type Exponent = Rational64;

/// A variable, or a function of symbols that came before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub(super) usize);

/// A product of powers of symbols, in their order. An operation gives `None` if an exponent grows too long.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Monomial(Vec<(Symbol, Exponent)>);

impl Monomial {
    /// The power of one symbol.
    pub fn of(symbol: Symbol, exponent: Exponent) -> Self {
        Self(if exponent.is_zero() { Vec::new() } else { vec![(symbol, exponent)] })
    }

    /// Its symbols and their exponents.
    pub fn powers(&self) -> &[(Symbol, Exponent)] {
        &self.0
    }

    /// The exponent of a symbol.
    pub fn exponent(&self, symbol: Symbol) -> Exponent {
        self.0.iter().find(|power| power.0 == symbol).map_or(0.into(), |power| power.1)
    }

    /// The part that has the symbols which `keep` accepts.
    pub fn only(&self, mut keep: impl FnMut(Symbol) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|power| keep(power.0)).collect())
    }

    /// The product.
    pub fn times(&self, other: &Self) -> Option<Self> {
        Self::checked(self.beside(other).map(|(symbol, a, b)| match (a.is_zero(), b.is_zero()) {
            (true, _) => (symbol, b),
            (_, true) => (symbol, a),
            _ => (symbol, a + b),
        }))
    }

    /// The reciprocal.
    pub fn inverse(&self) -> Self {
        Self(self.0.iter().map(|&(symbol, exponent)| (symbol, -exponent)).collect())
    }

    /// Each exponent multiplied by this one.
    pub fn pow(&self, exponent: Exponent) -> Option<Self> {
        Self::checked(self.0.iter().map(|&(symbol, own)| (symbol, own * exponent)))
    }

    /// Whether no exponent is above the other's.
    pub fn divides(&self, other: &Self) -> bool {
        self.beside(other).all(|(_, a, b)| a <= b)
    }

    fn checked(powers: impl Iterator<Item = (Symbol, Exponent)>) -> Option<Self> {
        let is_short = |exponent: Exponent| exponent.numer().abs().max(*exponent.denom()) < 1 << 30;
        let powers = Vec::from_iter(powers.filter(|power| !power.1.is_zero()));
        powers.iter().all(|power| is_short(power.1)).then_some(Self(powers))
    }

    /// Each symbol of either, and its exponent in each.
    fn beside<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Symbol, Exponent, Exponent)> {
        let mut sides = [self.0.iter().peekable(), other.0.iter().peekable()];
        std::iter::from_fn(move || {
            let symbol = sides.iter_mut().filter_map(|side| Some(side.peek()?.0)).min()?;
            let [a, b] = sides.each_mut().map(|side| {
                side.next_if(|power| power.0 == symbol).map_or(0.into(), |power| power.1)
            });
            Some((symbol, a, b))
        })
    }
}

/// The lexicographic order, which multiplication keeps.
impl Ord for Monomial {
    fn cmp(&self, other: &Self) -> Ordering {
        let mut orders = self.beside(other).map(|(_, a, b)| a.cmp(&b));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Monomial {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A sum of monomials with exact coefficients, none of them zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Poly(BTreeMap<Monomial, Rational>);

impl Poly {
    /// One term.
    pub fn term(monomial: Monomial, coefficient: Rational) -> Self {
        Self::from_iter([(monomial, coefficient)])
    }

    /// Its terms, from the least.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&Monomial, &Rational)> {
        self.0.iter()
    }

    /// The number of its terms.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no term.
    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// Its greatest term.
    pub fn leading(&self) -> Option<(&Monomial, &Rational)> {
        self.0.last_key_value()
    }

    /// Takes out its greatest term.
    pub fn pop(&mut self) -> Option<(Monomial, Rational)> {
        self.0.pop_last()
    }

    /// The coefficient of a monomial.
    pub fn coefficient(&self, monomial: &Monomial) -> Rational {
        self.0.get(monomial).cloned().unwrap_or_default()
    }

    /// Its value, if it has no symbol.
    pub fn as_number(&self) -> Option<Rational> {
        self.0.keys().all(|it| it.0.is_empty()).then(|| self.coefficient(&Monomial::default()))
    }

    /// The symbols of its terms, and their exponents.
    pub fn powers(&self) -> impl Iterator<Item = (Symbol, Exponent)> {
        self.0.keys().flat_map(|monomial| monomial.0.iter().copied())
    }

    /// The symbols of its terms, in order.
    pub fn symbols(&self) -> Vec<Symbol> {
        BTreeSet::from_iter(self.powers().map(|power| power.0)).into_iter().collect()
    }

    /// The greatest exponent of a symbol.
    pub fn degree(&self, symbol: Symbol) -> Exponent {
        self.0.keys().map(|monomial| monomial.exponent(symbol)).max().unwrap_or_default()
    }

    /// What each power of a symbol is multiplied by.
    pub fn by_powers(&self, symbol: Symbol) -> BTreeMap<Exponent, Self> {
        let mut parts = BTreeMap::<_, Self>::new();
        for (monomial, coefficient) in self.terms() {
            let part = parts.entry(monomial.exponent(symbol)).or_default();
            part.0.insert(monomial.only(|other| other != symbol), coefficient.clone());
        }
        parts
    }

    /// The monomial with the least exponent that each symbol has in a term.
    pub fn content(&self) -> Monomial {
        let mut least = BTreeMap::<Symbol, (Exponent, usize)>::new();
        for (symbol, exponent) in self.powers() {
            let (lowest, count) = least.entry(symbol).or_insert((exponent, 0));
            (*lowest, *count) = (exponent.min(*lowest), *count + 1);
        }
        least.retain(|_, (lowest, count)| *count == self.len() || *lowest < 0.into());
        Monomial(least.into_iter().map(|(symbol, (lowest, _))| (symbol, lowest)).collect())
    }

    /// Adds a term, and gives the coefficient that results unless that is zero.
    pub fn add_term(&mut self, monomial: Monomial, coefficient: Rational) -> Option<&Rational> {
        use std::collections::btree_map::Entry;
        match self.0.entry(monomial) {
            Entry::Vacant(place) => (!coefficient.is_zero()).then(|| &*place.insert(coefficient)),
            Entry::Occupied(mut place) => {
                *place.get_mut() = plus(place.get(), &coefficient);
                if place.get().is_zero() {
                    place.remove();
                    return None;
                }
                Some(place.into_mut())
            }
        }
    }

    /// Its product with a number.
    pub fn scaled(&self, factor: &Rational) -> Self {
        self.terms().map(|(monomial, own)| (monomial.clone(), times(own, factor))).collect()
    }

    /// Its product with a monomial.
    pub fn shifted(&self, factor: &Monomial) -> Option<Self> {
        let terms = self.terms().map(|(own, number)| Some((own.times(factor)?, number.clone())));
        terms.collect::<Option<_>>().map(Self)
    }
}

impl FromIterator<(Monomial, Rational)> for Poly {
    fn from_iter<T: IntoIterator<Item = (Monomial, Rational)>>(terms: T) -> Self {
        let mut sum = Self::default();
        for (monomial, coefficient) in terms {
            sum.add_term(monomial, coefficient);
        }
        sum
    }
}

impl From<Rational> for Poly {
    fn from(number: Rational) -> Self {
        Self::term(Monomial::default(), number)
    }
}

impl From<i64> for Poly {
    fn from(number: i64) -> Self {
        whole(number).into()
    }
}

impl From<Monomial> for Poly {
    fn from(monomial: Monomial) -> Self {
        Self::term(monomial, Rational::one())
    }
}

impl From<Symbol> for Poly {
    fn from(symbol: Symbol) -> Self {
        Monomial::of(symbol, 1.into()).into()
    }
}

impl Add for Poly {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        for (monomial, coefficient) in other.0 {
            self.add_term(monomial, coefficient);
        }
        self
    }
}

impl Neg for Poly {
    type Output = Self;

    fn neg(mut self) -> Self {
        self.0.values_mut().for_each(|coefficient| *coefficient = -std::mem::take(coefficient));
        self
    }
}

impl Sub for Poly {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}
