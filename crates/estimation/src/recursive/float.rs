use core::fmt::Debug;
use core::ops::{Add, Div, Mul, Neg, Sub};

/// The arithmetic of a recursive estimator: `f32` or `f64`.
pub trait Float: Arithmetic {}

/// What the estimator needs of a number. It cannot be named from outside, which seals [`Float`].
pub trait Arithmetic:
    Copy
    + Debug
    + PartialOrd
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const NAME: &str;
    const ZERO: Self;
    const ONE: Self;
    const EPSILON: Self;
    /// Sums of squares stay between this and `HUGE`, so the root of any ratio of them is finite.
    const TINY: Self;
    const HUGE: Self;

    /// The nearest number.
    fn of(value: f64) -> Self;

    fn finite(self) -> bool;

    /// Unlike `max`, this is a single instruction.
    #[inline(always)]
    fn at_least(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        if self < other { self } else { other }
    }
}

macro_rules! float {
    ($type:ident) => {
        impl Float for $type {}

        impl Arithmetic for $type {
            const NAME: &str = stringify!($type);
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const EPSILON: Self = $type::EPSILON;
            const TINY: Self = $type::MIN_POSITIVE * 16.0;
            const HUGE: Self = $type::MAX / 16.0;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $type
            }

            #[inline(always)]
            fn finite(self) -> bool {
                self.is_finite()
            }
        }
    };
}

float!(f32);
float!(f64);
