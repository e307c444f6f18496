//! The circular functions, entry by entry.

use std::f64::consts::FRAC_PI_2;

use super::abs;
use super::entrywise::{bending, entrywise, sloping};
use crate::Monotonicity::{Rising, Unknown};
use crate::graph::Unary::{Atan, Cos, Sin};
use crate::{Curvature, Expr, Interval};

/// Up to so many quarter turns from zero, an end that is a multiple of π/2 to within its rounding is taken to be one.
const NAMED_QUARTERS: f64 = 16.0;

/// Beyond this, rounding could hide which quarter turn is the nearest.
const FARTHEST: f64 = 1e12;

entrywise! {
    /// The sine.
    sin {
        formula: |x| x.then(Sin),
        rule: |x| {
            let [sine, cosine] = sine_and_cosine(x);
            (bending(-sine), sloping(cosine), sine)
        },
    }
    /// The cosine.
    cos {
        formula: |x| x.then(Cos),
        rule: |x| {
            let [sine, cosine] = sine_and_cosine(x);
            (bending(-cosine), sloping(-sine), cosine)
        },
    }
    /// The tangent, where the cosine is not zero.
    tan {
        formula: |x| x.then(Sin) / x.then(Cos),
        rule: |x| match sine_and_cosine(x) {
            [_, cosine] if sloping(cosine) == Unknown => (Curvature::Unknown, Unknown, Interval::ALL),
            [sine, cosine] => {
                (bending(sine / cosine), Rising, sine / cosine)
            }
        },
        domain: |x| abs(cos(x)).above(0.0),
    }
    /// The inverse of [`tan`].
    atan {
        formula: |x| x.then(Atan),
        rule: |x| (bending(-x), Rising, Atan.enclose(x)),
    }
}

/// Their ranges. No float is π, so these keep the signs that a range such as [0, π] is meant to give.
fn sine_and_cosine(x: Interval) -> [Interval; 2] {
    let ranges = [Sin.enclose(x), Cos.enclose(x)];
    let (Some(first), Some(mirrored)) = (quarter_after(x.low), quarter_after(-x.high)) else {
        return ranges;
    };
    [0, 1].map(|ahead| {
        let half = |quarter: i64| (quarter + ahead).div_euclid(2);
        let signs = match (half(first), half(-mirrored - 1)) {
            (first, last) if first != last => Interval::ALL,
            (half, _) if half % 2 == 0 => Interval::NONNEGATIVE,
            _ => -Interval::NONNEGATIVE,
        };
        ranges[ahead as usize].meet(signs)
    })
}

/// The quarter turn in which the numbers just above `x` lie, or else the one before it.
fn quarter_after(x: f64) -> Option<i64> {
    let nearest = (x / FRAC_PI_2).round();
    let mark = Interval::around(FRAC_PI_2) * Interval::point(nearest);
    let start = if nearest.abs() <= NAMED_QUARTERS { mark.low } else { mark.high };
    (x.abs() < FARTHEST).then(|| nearest as i64 - i64::from(x < start))
}
