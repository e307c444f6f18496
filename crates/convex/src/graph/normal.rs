//! The normal distribution far below its mean, where its density and distribution function underflow.

use super::Unary::{self, LogNormalCdf, NormalCdf};
use crate::Interval;

/// The standard normal density at zero.
pub(crate) const NORMAL_PEAK: f64 = 0.398_942_280_401_432_7;

/// Below this the distribution function nears underflow, and its asymptotic series is exact to rounding.
pub(super) const NORMAL_TAIL: f64 = -30.0;

/// Above this the density is less than any float.
const NORMAL_END: f64 = 40.0;

/// The series 1 − 1/x² + 3/x⁴ − … of −x Φ(x)/φ(x), or for `first` = 1 that of x² times what it lacks of one.
pub(super) fn series(x: f64, first: i32) -> f64 {
    (first..8).rev().fold(1.0, |rest, k| 1.0 - f64::from(2 * k + 1) / (x * x) * rest)
}

/// φ(x)/Φ(x).
pub(super) fn ratio(x: f64) -> f64 {
    match x > NORMAL_TAIL {
        true => NORMAL_PEAK * libm::exp(-0.5 * x * x) / NormalCdf.value(x),
        false => -x / series(x, 0),
    }
}

/// x + φ(x)/Φ(x).
pub(super) fn gap(x: f64) -> f64 {
    if x > NORMAL_TAIL { x + ratio(x) } else { series(x, 1) / (-x * series(x, 0)) }
}

/// Holds the values of the ratio or of the gap, each of which is monotone and positive.
pub(super) fn enclose(function: Unary, x: Interval) -> Interval {
    let at = |end: f64| {
        if end <= NORMAL_TAIL || end >= NORMAL_END {
            return Interval::computed(function.value(end));
        }
        let x = Interval::point(end);
        let exponent = Interval::point(-0.5) * x * x - LogNormalCdf.enclose(x);
        let ratio = exponent.exp() * Interval::around(NORMAL_PEAK);
        if function == Unary::NormalGap { x + ratio } else { ratio }
    };
    at(x.low).hull(at(x.high)).meet(Interval::NONNEGATIVE)
}
