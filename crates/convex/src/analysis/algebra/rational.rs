//! Exact numbers, and what it costs to work with them.

use num_rational::{BigRational, Rational64};
use num_traits::{FromPrimitive, One, Signed, ToPrimitive, Zero};

use crate::Interval;

/// An exact number.
pub type Rational = BigRational;

/// A whole number.
pub fn whole(number: i64) -> Rational {
    Rational::from_integer(number.into())
}

/// One half.
pub fn half() -> Rational {
    whole(2).recip()
}

/// The same fraction, with room to grow.
pub fn widen(small: Rational64) -> Rational {
    Rational::new_raw((*small.numer()).into(), (*small.denom()).into())
}

/// The same fraction, if its terms are so small that one operation on two such cannot overflow.
pub fn narrow(number: &Rational) -> Option<Rational64> {
    let (top, bottom) = (number.numer().to_i32()?, number.denom().to_i32()?);
    Some(Rational64::new_raw(top.into(), bottom.into()))
}

/// A product. Most numbers are small, and machine words reduce them many times faster.
pub fn times(a: &Rational, b: &Rational) -> Rational {
    narrow(a).zip(narrow(b)).map_or_else(|| a * b, |(a, b)| widen(a * b))
}

/// A sum, as fast.
pub fn plus(a: &Rational, b: &Rational) -> Rational {
    narrow(a).zip(narrow(b)).map_or_else(|| a + b, |(a, b)| widen(a + b))
}

/// The length of the longer of its terms.
pub fn bits(number: &Rational) -> usize {
    number.numer().bits().max(number.denom().bits()) as usize
}

/// The work of an operation that involves this number. Reducing a fraction takes time quadratic in its length.
pub fn cost(number: &Rational) -> usize {
    match bits(number) {
        ..32 => 6,
        length => length.saturating_mul(2 + length / 500),
    }
}

/// The greatest number of which both are whole multiples. The second is not zero.
pub fn common_measure(a: &Rational, b: &Rational) -> Rational {
    (b / times(a, &b.recip()).denom()).abs()
}

/// A positive number as a product of powers of small primes and of what they leave.
pub fn prime_powers(number: &Rational) -> Vec<(Rational, i64)> {
    let mut powers = Vec::new();
    for (mut rest, side) in [(number.numer().clone(), 1), (number.denom().clone(), -1)] {
        for prime in [2_i64, 3, 5, 7, 11, 13] {
            let mut count = 0;
            while (&rest % prime).is_zero() {
                (rest, count) = (rest / prime, count + side);
            }
            powers.extend((count != 0).then(|| (whole(prime), count)));
        }
        powers.extend((!rest.is_one()).then(|| (rest.into(), side)));
    }
    powers
}

/// An interval that holds it.
pub fn enclosure(number: &Rational) -> Interval {
    match narrow(number).map(|small| (*small.numer() as f64, *small.denom() as f64)) {
        Some((top, 1.0)) => Interval::point(top),
        Some((top, bottom)) => Interval::point(top) / Interval::point(bottom),
        None => {
            number.to_f64().map_or(Interval::ALL, |x| Interval::new(x.next_down(), x.next_up()))
        }
    }
}

/// The first convergent of the middle of these bounds that lies between them, if it has short terms.
pub fn short_between(low: f64, high: f64) -> Option<Rational> {
    let (mut rest, mut before, mut last) = (low.midpoint(high), [0.0, 1.0], [1.0, 0.0]);
    loop {
        let part = rest.floor();
        let next = [0, 1].map(|term| part * last[term] + before[term]);
        let convergent = Rational64::new_raw(next[0].to_i32()?.into(), next[1].to_i32()?.into());
        let held = enclosure(&widen(convergent));
        if low <= held.low && held.high <= high {
            return Some(widen(convergent));
        }
        (rest, before, last) = ((rest - part).recip(), last, next);
    }
}

/// A short fraction that this number equals but for rounding, if there is one.
pub fn short_near(x: f64) -> Option<Rational> {
    let slack = 1e-12 * x.abs().max(1e-3);
    short_between(x - slack, x + slack).filter(|near| near.denom().bits() <= 17)
}

/// A number that is at most `x` and a little shorter, if `x` is finite.
pub fn short_below(x: f64) -> Option<Rational> {
    match x {
        _ if x.abs() < 1e9 && (x * 1024.0).fract() == 0.0 => Rational::from_f64(x),
        ..-1e30 => None,
        1e30.. => Rational::from_f64(1e30),
        -1e-30..0.0 => Rational::from_f64(-1e-30),
        0.0..1e-30 => Some(Rational::zero()),
        _ => short_between(x - 1e-4 * x.abs(), x).or_else(|| Rational::from_f64(x)),
    }
}
