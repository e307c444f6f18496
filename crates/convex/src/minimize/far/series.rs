//! Asymptotic series: how a function of t behaves as t grows without bound.
//!
//! An operation gives `None` where it is undefined for large t, or where too little is known to tell.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeMap;

use num_rational::Rational64;

use super::amount::Amount;
use crate::Interval;
use crate::graph::Unary;

/// The most terms that are kept.
const TERMS: usize = 6;

/// The power at which a Taylor series is cut off.
const DEGREE: i64 = 3;

/// The powers of eᵗ, t, ln t and ln ln t in a product. The greater order grows the faster.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Order([Rational64; 4]);

impl Order {
    pub const CONSTANT: Self = Self::of(0, 0);
    pub const LINEAR: Self = Self::of(1, 1);
    pub const INVERSE: Self = Self::of(1, -1);
    pub const LOGARITHMIC: Self = Self::of(2, 1);
    /// It bounds whatever vanishes faster than every power.
    const NEGLIGIBLE: Self = Self::of(1, -1000);

    const fn of(place: usize, power: i64) -> Self {
        let mut powers = [Rational64::ZERO; 4];
        powers[place] = Rational64::new_raw(power, 1);
        Self(powers)
    }

    /// Its powers are short enough to add and multiply without overflow.
    fn new(powers: [Rational64; 4]) -> Option<Self> {
        let is_short =
            |it: &Rational64| it.numer().unsigned_abs() < 1 << 30 && *it.denom() < 1 << 30;
        powers.iter().all(is_short).then_some(Self(powers))
    }

    fn times(self, other: Self) -> Option<Self> {
        Self::new(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }

    fn power(self, exponent: Rational64) -> Option<Self> {
        Self::new(self.0.map(|power| power * exponent))
    }
}

/// Terms that are not zero, the fastest growing first, and a rest that is at most a multiple of a lower order.
#[derive(Clone, Default)]
pub(super) struct Series {
    pub terms: Vec<(Order, Amount)>,
    pub rest: Option<Order>,
}

impl Series {
    pub fn new(
        terms: impl IntoIterator<Item = (Order, Amount)>,
        rest: Option<Order>,
    ) -> Option<Self> {
        let mut sums = BTreeMap::<Order, Amount>::new();
        for (order, amount) in terms.into_iter().filter(|term| Some(term.0) > rest) {
            sums.entry(order).and_modify(|sum| *sum = &*sum + &amount).or_insert(amount);
        }
        let mut terms = Vec::from_iter(sums.into_iter().rev().filter(|term| !term.1.is_zero()));
        let rest = terms.get(TERMS).map(|term| term.0).or(rest);
        terms.truncate(TERMS);
        terms.iter().all(|term| term.1.is_finite()).then_some(Self { terms, rest })
    }

    pub fn constant(amount: impl Into<Amount>) -> Option<Self> {
        Self::new([(Order::CONSTANT, amount.into())], None)
    }

    fn at_most(order: Order) -> Self {
        Self { terms: Vec::new(), rest: Some(order) }
    }

    /// The orders of its terms and its rest.
    pub fn orders(&self) -> impl Iterator<Item = Order> {
        self.terms.iter().map(|term| term.0).chain(self.rest)
    }

    /// Holds its constant term.
    pub fn level(&self) -> Interval {
        let term = self.terms.iter().find(|term| term.0 == Order::CONSTANT);
        term.map_or(Interval::point(0.0), |term| term.1.range)
    }

    pub fn is_constant(&self) -> bool {
        self.rest.is_none() && self.orders().all(|order| order == Order::CONSTANT)
    }

    /// How it compares with zero in the end.
    pub fn sign(&self) -> Option<Ordering> {
        self.terms.first().map_or(self.rest.is_none().then_some(Equal), |term| term.1.sign())
    }

    pub fn linear<'a>(parts: impl IntoIterator<Item = (f64, &'a Self)>) -> Option<Self> {
        let (mut sums, mut rest) = (BTreeMap::<Order, Amount>::new(), None);
        for (weight, part) in parts.into_iter().filter(|part| part.0 != 0.0) {
            rest = rest.max(part.rest);
            for (order, amount) in &part.terms {
                sums.entry(*order).or_insert_with(|| 0.0.into()).add_multiple(weight, amount);
            }
        }
        Self::new(sums, rest)
    }

    fn plus(&self, constant: f64) -> Option<Self> {
        Self::linear([(1.0, self), (constant, &Self::constant(1.0)?)])
    }

    fn negated(&self) -> Option<Self> {
        Self::linear([(-1.0, self)])
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let (mut terms, mut rest) = (Vec::new(), None);
        for (a, b) in [(self, other), (other, self)] {
            if let Some((own, lead)) = a.rest.zip(b.orders().next()) {
                rest = rest.max(Some(own.times(lead)?));
            }
        }
        for (order, amount) in &self.terms {
            for (other, factor) in &other.terms {
                terms.push((order.times(*other)?, amount * factor));
            }
        }
        Self::new(terms, rest)
    }

    pub fn power(&self, p: Rational64) -> Option<Self> {
        match self.sign() {
            _ if p == 2.into() => return self.times(self),
            Some(Equal) if p > 0.into() => return Some(self.clone()),
            Some(Greater) => {}
            Some(Less) if p.is_integer() => {}
            _ => return None,
        }
        let (order, amount, small) = self.factored()?;
        let binomial = small.taylor(|k| (p - k) / (k + 1))?;
        Self::new([(order.power(p)?, amount.power(p))], None)?.times(&binomial)
    }

    pub fn max(&self, other: &Self) -> Option<Self> {
        let lead = Self::linear([(1.0, self), (-1.0, other)])?;
        match lead.sign() {
            Some(sign) => Some(if sign == Less { other } else { self }.clone()),
            None if self.is_constant() && other.is_constant() => {
                Self::constant(self.level().max(other.level()))
            }
            None => Self::linear([(1.0, other), (1.0, &Self::at_most(lead.orders().next()?))]),
        }
    }

    pub fn apply(&self, function: Unary) -> Option<Self> {
        let size = || self.max(&self.negated()?);
        match function {
            Unary::Abs => size(),
            Unary::Positive => (self.sign()? == Greater).then(|| self.clone()),
            Unary::Nonnegative => (self.sign()? != Less).then(|| self.clone()),
            _ if self.is_constant() => {
                function.accepts(self.level().low).then_some(())?;
                Self::constant(function.enclose(self.level()))
            }
            Unary::Exp => self.exp(),
            Unary::Log => self.log(),
            Unary::Log1p => self.plus(1.0)?.log(),
            Unary::XLogX => self.times(&self.log()?),
            Unary::Softplus => {
                let excess = size()?.negated()?.exp()?.plus(1.0)?.log()?;
                Self::linear([(1.0, &self.max(&Self::default())?), (1.0, &excess)])
            }
            Unary::Sigmoid => self.negated()?.exp()?.plus(1.0)?.power((-1).into()),
            Unary::Sinh => Self::linear([(0.5, &self.exp()?), (-0.5, &self.negated()?.exp()?)]),
            Unary::LogNormalCdf => {
                self.negated()?.is_plunging().then(|| Self::at_most(Order::NEGLIGIBLE))
            }
            Unary::Asinh | Unary::NormalRatio | Unary::NormalGap => None,
            Unary::Sin
            | Unary::Cos
            | Unary::NormalCdf
            | Unary::Erf
            | Unary::Tanh
            | Unary::Atan
            | Unary::Sign => Some(Self::at_most(Order::CONSTANT)),
        }
    }

    /// Whether it falls faster than any multiple of ln t.
    fn is_plunging(&self) -> bool {
        self.sign() == Some(Less) && self.orders().next() > Some(Order::LOGARITHMIC)
    }

    fn log(&self) -> Option<Self> {
        let (Order(powers), amount, small) = self.factored()?;
        (amount.sign()? == Greater && powers[3] == 0.into()).then_some(())?;
        let growing = (0..3).map(|at| (Order::of(at + 1, 1), powers[at].into()));
        let lead = Self::new(growing.chain([(Order::CONSTANT, amount.range.ln().into())]), None)?;
        let tail = small.times(&small.taylor(|k| Rational64::new(-k - 1, k + 2))?)?;
        Self::linear([(1.0, &lead), (1.0, &tail)])
    }

    fn exp(&self) -> Option<Self> {
        let expanded = || {
            let mut powers = Order::CONSTANT.0;
            for (order, amount) in self.terms.iter().filter(|term| term.0 > Order::CONSTANT) {
                powers[(0..3).find(|at| Order::of(at + 1, 1) == *order)?] = amount.fraction()?;
            }
            (self.rest < Some(Order::CONSTANT)).then_some(())?;
            let small = self.terms.iter().filter(|term| term.0 < Order::CONSTANT).cloned();
            let tail = Self::new(small, self.rest)?.taylor(|k| Rational64::new(1, k + 1))?;
            Self::new([(Order::new(powers)?, self.level().exp().into())], None)?.times(&tail)
        };
        // A factor that underflows has lost its sign.
        let expanded = expanded().filter(|it| it.sign() == Some(Greater));
        expanded.or_else(|| self.is_plunging().then(|| Self::at_most(Order::NEGLIGIBLE)))
    }

    /// Its first term, and the vanishing u for which it is that times 1 + u.
    fn factored(&self) -> Option<(Order, &Amount, Self)> {
        let ((order, amount), others) = self.terms.split_first()?;
        amount.sign()?;
        let inverse = Self::new([(order.power((-1).into())?, amount.power((-1).into()))], None)?;
        Some((*order, amount, inverse.times(&Self { terms: others.to_vec(), rest: self.rest })?))
    }

    /// 1 + a₁u + a₂u² + … of this vanishing u, given the ratio of each coefficient to the one before, from k = 0.
    fn taylor(&self, ratio: impl Fn(i64) -> Rational64) -> Option<Self> {
        let mut total = Self::at_most(Order::CONSTANT);
        for k in (0..DEGREE).rev() {
            total = total.times(self)?.times(&Self::constant(ratio(k))?)?.plus(1.0)?;
        }
        Some(total)
    }
}
