//! The inequalities that a chord can break.

use std::fmt;

use crate::{Curvature, Interval};

/// A gap below this share of the values is taken for rounding, and is not worth confirming.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// How the value at the midpoint of a chord should compare with those at its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Inequality {
    /// At most their mean.
    Convex,
    /// At least their mean.
    Concave,
    /// At most the greater.
    Quasiconvex,
    /// At least the lesser.
    Quasiconcave,
    /// At most their geometric mean, and not negative.
    LogConvex,
    /// At least their geometric mean, and not negative.
    LogConcave,
}

impl Inequality {
    /// 1 if it bounds the midpoint from above, and otherwise −1.
    pub fn sign(self) -> f64 {
        if matches!(self, Self::Convex | Self::Quasiconvex | Self::LogConvex) { 1.0 } else { -1.0 }
    }

    /// Itself for a positive `sign`, and otherwise its twin.
    pub fn times(self, sign: f64) -> Self {
        match self {
            _ if sign > 0.0 => self,
            Self::Convex => Self::Concave,
            Self::Concave => Self::Convex,
            Self::Quasiconvex => Self::Quasiconcave,
            Self::Quasiconcave => Self::Quasiconvex,
            Self::LogConvex => Self::LogConcave,
            Self::LogConcave => Self::LogConvex,
        }
    }

    /// Whether a curvature bends to its side.
    pub fn follows_from(self, curvature: Curvature) -> bool {
        if self.sign() > 0.0 { curvature.is_convex() } else { curvature.is_concave() }
    }

    pub(super) fn is_quasi(self) -> bool {
        matches!(self, Self::Quasiconvex | Self::Quasiconcave)
    }

    pub(super) fn is_logarithmic(self) -> bool {
        matches!(self, Self::LogConvex | Self::LogConcave)
    }

    /// The value at the midpoint less the bound that those at the ends give it.
    pub(super) fn excess(self, [a, middle, b]: [f64; 3]) -> f64 {
        match self {
            Self::Convex | Self::Concave => middle - 0.5 * (a + b),
            Self::Quasiconvex => middle - a.max(b),
            Self::Quasiconcave => middle - a.min(b),
            Self::LogConvex | Self::LogConcave => middle - a.max(0.0).sqrt() * b.max(0.0).sqrt(),
        }
    }

    /// How clearly these values at an end, the midpoint and the other end seem to break it. It is 0 if they do not.
    pub(super) fn clarity(self, values @ [a, middle, b]: [f64; 3]) -> f64 {
        let gap = match self.is_logarithmic() {
            _ if !(a + middle + b).is_finite() => return 0.0,
            true if middle < 0.0 => -middle,
            true if a.min(b) < 0.0 => return 0.0,
            _ => self.sign() * self.excess(values),
        };
        if gap > ROUNDING * middle.abs() { relative(gap, values) } else { 0.0 }
    }

    /// The clarity of which intervals that hold the values leave no doubt.
    pub(super) fn sure_clarity(self, values @ [a, middle, b]: [Interval; 3]) -> f64 {
        let sign = Interval::point(self.sign());
        let gap = match self {
            Self::Convex | Self::Concave => sign * (middle - Interval::point(0.5) * (a + b)),
            Self::Quasiconvex | Self::Quasiconcave => sign * middle - (sign * a).max(sign * b),
            _ if middle.high < 0.0 => -middle,
            _ if a.low < 0.0 || b.low < 0.0 => return 0.0,
            _ => sign * (middle - a.sqrt() * b.sqrt()),
        };
        match gap.low > 0.0 && !gap.is_empty() {
            true => relative(gap.low, values.map(|value| value.abs().high)),
            false => 0.0,
        }
    }
}

impl fmt::Display for Inequality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase().replace("log", "log-"))
    }
}

/// A gap is easy to see if it is small neither in itself nor beside the values.
fn relative(gap: f64, values: [f64; 3]) -> f64 {
    gap / (1.0 + super::largest(&values))
}
