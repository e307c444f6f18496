//! Intervals whose ends are rounded outwards, so that they hold the true result.
//!
//! An end moves only if its operation was inexact. That keeps the zeros on which signs turn.

use std::ops::{Add, Div, Mul, Neg, Sub};

use num_rational::Rational64;

use crate::number::is_exact;

/// Below this the error of a product may itself be rounded.
const TINY: f64 = 1e-290;

/// The elementary functions of `libm` are within one unit in the last place; this many allow for several in a row.
const LIBRARY_ULPS: f64 = 8.0;

/// The real numbers from `low` to `high`. An infinite end is not among them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// Every real number.
    pub const ALL: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);
    /// Zero and above.
    pub const NONNEGATIVE: Self = Self::new(0.0, f64::INFINITY);
    /// No number.
    pub const EMPTY: Self = Self::new(f64::INFINITY, f64::NEG_INFINITY);

    /// The interval with these ends.
    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    /// Just this number.
    pub const fn point(x: f64) -> Self {
        Self::new(x, x)
    }

    /// Holds the number that a constant such as 0.1 stands for.
    pub fn around(constant: f64) -> Self {
        match is_exact(constant) {
            true => Self::point(constant),
            false => Self::new(constant.next_down(), constant.next_up()),
        }
    }

    /// Whether it holds no number.
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// Whether it holds this number.
    pub fn contains(self, x: f64) -> bool {
        self.low <= x && x <= self.high
    }

    /// The numbers in both.
    pub fn meet(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.is_empty() { Self::EMPTY } else { both }
    }

    /// The least interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The greater of a number from each.
    pub fn max(self, other: Self) -> Self {
        self.with(other, || Self::new(self.low.max(other.low), self.high.max(other.high)))
    }

    /// The absolute values.
    pub fn abs(self) -> Self {
        self.max(-self).meet(Self::NONNEGATIVE)
    }

    /// The values of a rising function that `libm` computes, and that is exact at the `anchor` if there is one.
    pub fn rising(self, function: fn(f64) -> f64, anchor: Option<f64>) -> Self {
        let at = |x: f64| match Some(x) == anchor {
            true => Self::point(function(x)),
            false => Self::computed(function(x)),
        };
        self.with(self, || Self::new(at(self.low).low, at(self.high).high))
    }

    /// Holds the true value of what `libm` computed.
    pub fn computed(value: f64) -> Self {
        let finite = value.clamp(f64::MIN, f64::MAX);
        let slack = LIBRARY_ULPS * f64::EPSILON * finite.abs() + f64::MIN_POSITIVE;
        Self::new(finite - slack, finite + slack)
    }

    /// The exponentials.
    pub fn exp(self) -> Self {
        self.rising(libm::exp, Some(0.0)).meet(Self::NONNEGATIVE)
    }

    /// The logarithms of its positive numbers.
    pub fn ln(self) -> Self {
        if self.high <= 0.0 {
            Self::EMPTY
        } else {
            self.meet(Self::NONNEGATIVE).rising(libm::log, Some(1.0))
        }
    }

    /// The square roots of its numbers that are not negative.
    pub fn sqrt(self) -> Self {
        let root = |x: f64| {
            let root = x.sqrt();
            let error = if x == 0.0 || x > TINY { (-root).mul_add(root, x) } else { f64::NAN };
            rounded(root, error)
        };
        let part = self.meet(Self::NONNEGATIVE);
        part.with(part, || Self::new(root(part.low).low, root(part.high).high))
    }

    /// The powers. A whole exponent takes any base, and a fraction one that is not negative.
    pub fn pow(self, exponent: Rational64) -> Self {
        let (top, bottom) = (*exponent.numer(), *exponent.denom());
        match (top, bottom) {
            _ if self.is_empty() => self,
            (..0, _) => Self::point(1.0) / self.pow(-exponent),
            (_, 1) => {
                let base = if top % 2 == 0 { self.abs() } else { self };
                let powers =
                    Self::new(whole_power(base.low, top).low, whole_power(base.high, top).high);
                if base.low >= 0.0 { powers.meet(Self::NONNEGATIVE) } else { powers }
            }
            (_, 2) => self.sqrt().pow(top.into()),
            _ if self.high == 0.0 => Self::point(0.0),
            _ => (self.ln() * Self::point(top as f64) / Self::point(bottom as f64)).exp(),
        }
    }

    /// `result`, unless either operand is empty.
    fn with(self, other: Self, result: impl FnOnce() -> Self) -> Self {
        if self.is_empty() || other.is_empty() { Self::EMPTY } else { result() }
    }

    /// The hull of an operation at the four pairs of ends.
    fn corners(self, other: Self, operation: impl Fn(f64, f64) -> Self) -> Self {
        let row = |x| other.at_ends(|y| operation(x, y));
        self.with(other, || self.at_ends(row))
    }

    /// The hull of what holds a function's values at its ends.
    pub(crate) fn at_ends(self, function: impl Fn(f64) -> Self) -> Self {
        let first = function(self.low);
        if self.low == self.high { first } else { first.hull(function(self.high)) }
    }
}

/// Holds a result that was rounded to `value` and is greater by `error`, which is NaN if it is not known.
fn rounded(value: f64, error: f64) -> Interval {
    let low = if error >= 0.0 && value < f64::INFINITY { value } else { value.next_down() };
    let high = if error <= 0.0 && value > f64::NEG_INFINITY { value } else { value.next_up() };
    Interval::new(low, high)
}

fn sum(a: f64, b: f64) -> Interval {
    let value = a + b;
    let part = value - a;
    rounded(value, (a - (value - part)) + (b - part))
}

fn product(a: f64, b: f64) -> Interval {
    let value = a * b;
    match a == 0.0 || b == 0.0 {
        true => Interval::point(0.0),
        false if value.abs() < TINY => signed(rounded(value, f64::NAN), value),
        false => rounded(value, a.mul_add(b, -value)),
    }
}

/// A divisor of zero stands for numbers near it, on the side of its sign.
fn quotient(a: f64, b: f64) -> Interval {
    let value = a / b;
    match a == 0.0 || b.is_infinite() {
        true => Interval::point(0.0),
        false if value.abs().min(a.abs()) < TINY => signed(rounded(value, f64::NAN), value),
        false => rounded(value, (-value).mul_add(b, a) * b.signum()),
    }
}

/// The part of an interval that has this sign.
fn signed(interval: Interval, sign: f64) -> Interval {
    interval.meet(if sign.is_sign_negative() {
        -Interval::NONNEGATIVE
    } else {
        Interval::NONNEGATIVE
    })
}

fn whole_power(base: f64, exponent: i64) -> Interval {
    if exponent < 2 {
        return Interval::point(if exponent == 0 { 1.0 } else { base });
    }
    let half = whole_power(base, exponent / 2);
    if exponent % 2 == 0 { half * half } else { half * half * Interval::point(base) }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.high, -self.low)
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.with(other, || {
            Self::new(sum(self.low, other.low).low, sum(self.high, other.high).high)
        })
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.corners(other, product)
    }
}

impl Div for Interval {
    type Output = Self;

    /// The quotients by the divisor's numbers other than zero.
    fn div(self, other: Self) -> Self {
        let by_positive = |dividend: Self, divisor: Self| match divisor.high > 0.0 {
            true => dividend.corners(Self::new(divisor.low.max(0.0).abs(), divisor.high), quotient),
            false => Self::EMPTY,
        };
        by_positive(self, other).hull(by_positive(-self, -other))
    }
}
