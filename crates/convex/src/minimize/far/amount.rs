//! Numbers that are known exactly while they are short, and otherwise within an interval.

use std::cmp::Ordering;
use std::ops::{Add, Mul};

use num_rational::{BigRational, Rational64};
use num_traits::{One, ToPrimitive, Zero};

use crate::Interval;
use crate::number::{fraction, meant};

/// The most bits of a fraction that is kept.
const LONGEST: u64 = 400;

/// The longest term of an exponent by which a power is taken exactly.
const MOST_FACTORS: i64 = 8;

#[derive(Clone)]
pub(super) struct Amount {
    pub range: Interval,
    exact: Option<BigRational>,
}

impl From<BigRational> for Amount {
    fn from(exact: BigRational) -> Self {
        let near = exact.to_f64().unwrap_or(f64::NAN);
        let is_stored = exact.is_integer() && near.abs() < 1e15;
        let range = if is_stored { Interval::point(near) } else { Interval::computed(near) };
        let is_short = exact.numer().bits() + exact.denom().bits() <= LONGEST;
        Self { range, exact: is_short.then_some(exact) }
    }
}

impl From<Rational64> for Amount {
    fn from(exact: Rational64) -> Self {
        BigRational::new_raw((*exact.numer()).into(), (*exact.denom()).into()).into()
    }
}

/// The number that a finite constant stands for.
impl From<f64> for Amount {
    fn from(constant: f64) -> Self {
        fraction(constant).map_or_else(|| meant(constant).into(), Self::from)
    }
}

impl From<Interval> for Amount {
    fn from(range: Interval) -> Self {
        let is_known = range.low == range.high;
        Self { range, exact: is_known.then(|| BigRational::from_float(range.low)).flatten() }
    }
}

impl Amount {
    pub fn is_exact(&self) -> bool {
        self.exact.is_some()
    }

    pub fn is_zero(&self) -> bool {
        self.exact.as_ref().is_some_and(Zero::is_zero)
    }

    pub fn is_finite(&self) -> bool {
        (self.range.high - self.range.low).is_finite()
    }

    /// How it compares with zero, if that is known.
    pub fn sign(&self) -> Option<Ordering> {
        let [low, high] = [self.range.low, self.range.high].map(|end| end.partial_cmp(&0.0));
        low.filter(|_| low == high)
    }

    pub fn fraction(&self) -> Option<Rational64> {
        let exact = self.exact.as_ref()?;
        Some(Rational64::new_raw(exact.numer().to_i64()?, exact.denom().to_i64()?))
    }

    /// Adds a constant times another.
    pub fn add_multiple(&mut self, constant: f64, other: &Self) {
        *self = match self.is_exact() && other.is_exact() {
            true => &*self + &(&constant.into() * other),
            false => (self.range + Interval::around(constant) * other.range).into(),
        };
    }

    /// It must not be zero, and must be positive unless the exponent is whole.
    pub fn power(&self, exponent: Rational64) -> Self {
        let (range, top, bottom) = (self.range.pow(exponent), *exponent.numer(), *exponent.denom());
        let exact = self.exact.as_ref().and_then(|base| {
            if base.is_one() {
                return Some(base.clone());
            }
            (top.abs().max(bottom) <= MOST_FACTORS).then_some(())?;
            let whole = base.pow(top as i32);
            let [top, below] = [whole.numer(), whole.denom()].map(|it| it.nth_root(bottom as u32));
            Some(BigRational::new(top, below)).filter(|root| root.pow(bottom as i32) == whole)
        });
        exact.map_or(range.into(), Self::from)
    }
}

impl Add for &Amount {
    type Output = Amount;

    fn add(self, other: Self) -> Amount {
        match (&self.exact, &other.exact) {
            (Some(a), Some(b)) => (a + b).into(),
            _ => (self.range + other.range).into(),
        }
    }
}

impl Mul for &Amount {
    type Output = Amount;

    fn mul(self, other: Self) -> Amount {
        match (&self.exact, &other.exact) {
            (Some(a), Some(b)) => (a * b).into(),
            _ => (self.range * other.range).into(),
        }
    }
}
