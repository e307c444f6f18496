//! What a constant means.
//!
//! Nobody who types 0.1 means its `f64`. A constant stands for the first convergent of its continued fraction that
//! rounds to it, so that 0.1 + 0.2 − 0.3 is zero and the exponents 1/3 and 2/3 add up to one.

use num_rational::{BigRational, Rational64};
use num_traits::{FromPrimitive, One, ToPrimitive, Zero};

/// The number that a finite constant stands for.
pub(crate) fn meant(constant: f64) -> BigRational {
    let stored = BigRational::from_f64(constant).unwrap_or_default();
    if is_exact(constant) {
        return stored;
    }
    let (zero, one) = (BigRational::zero().to_integer(), BigRational::one().to_integer());
    let (mut rest, mut before, mut last) = (stored, [zero.clone(), one.clone()], [one, zero]);
    loop {
        let whole = rest.floor().to_integer();
        let next = [0, 1].map(|part| &whole * &last[part] + &before[part]);
        let convergent = BigRational::new_raw(next[0].clone(), next[1].clone());
        if convergent.to_f64() == Some(constant) {
            return convergent;
        }
        (rest, before, last) = ((rest - whole).recip(), last, next);
    }
}

/// Whether a constant stands for just what is stored: it is whole, or a short binary fraction.
pub(crate) fn is_exact(constant: f64) -> bool {
    let scale = if constant.abs() < 65536.0 { 1024.0 } else { 1.0 };
    (constant * scale).fract() == 0.0
}

/// The fraction that a constant exponent stands for, unless its terms are too large to work with.
pub(crate) fn exponent(constant: f64) -> Option<Rational64> {
    if constant.fract() == 0.0 {
        return constant.to_i32().map(|whole| i64::from(whole).into());
    }
    let fraction = constant.is_finite().then(|| meant(constant))?;
    Some(Rational64::new(fraction.numer().to_i32()?.into(), fraction.denom().to_i32()?.into()))
}
