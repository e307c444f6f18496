//! What is known of one part of an expression.

use super::proof::LineId;
use crate::atom::sloping;
use crate::{Curvature, Interval, Monotonicity};

/// What holds of each entry of an expression on the domain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fact {
    pub curvature: Curvature,
    pub range: Interval,
    pub trend: Trend,
    /// The line that proves the curvature, unless there is none or it is plain to see.
    pub line: Option<LineId>,
}

impl Fact {
    pub const NONE: Self = Self::plain(Curvature::Unknown, Interval::ALL, Trend::Several);

    pub const fn plain(curvature: Curvature, range: Interval, trend: Trend) -> Self {
        Self { curvature, range, trend, line: None }
    }

    pub fn is_decided(self) -> bool {
        self.curvature != Curvature::Unknown
    }

    /// The curvature of a function of it that moves in this direction, before that function bends it.
    pub fn through(self, monotonicity: Monotonicity) -> Curvature {
        match (monotonicity, self.curvature) {
            (Monotonicity::Rising, curvature) | (_, curvature @ Curvature::Affine) => curvature,
            (Monotonicity::Falling, curvature) => curvature.negated(),
            (Monotonicity::Unknown, _) => Curvature::Unknown,
        }
    }
}

/// How an expression moves, if it has at most one coordinate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trend {
    Constant,
    Along(usize, Monotonicity),
    Several,
}

impl Trend {
    /// That of a sum.
    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Constant, trend) | (trend, Self::Constant) => trend,
            _ if self == other => self,
            (Self::Along(a, _), Self::Along(b, _)) if a == b => {
                Self::Along(a, Monotonicity::Unknown)
            }
            _ => Self::Several,
        }
    }

    /// That of a function of it that moves in this direction.
    pub fn through(self, outer: Monotonicity) -> Self {
        match self {
            Self::Along(coordinate, inner) => Self::Along(coordinate, chain(outer, inner)),
            _ => self,
        }
    }

    pub fn is_monotone(self) -> bool {
        matches!(self, Self::Along(_, Monotonicity::Rising | Monotonicity::Falling))
    }
}

/// The direction of a function of a function.
pub(super) fn chain(outer: Monotonicity, inner: Monotonicity) -> Monotonicity {
    match (outer, inner) {
        (Monotonicity::Unknown, _) | (_, Monotonicity::Unknown) => Monotonicity::Unknown,
        _ if outer == inner => Monotonicity::Rising,
        _ => Monotonicity::Falling,
    }
}

/// Whether a range keeps to one side of zero.
pub(super) fn is_signed(range: Interval) -> bool {
    sloping(range) != Monotonicity::Unknown
}
