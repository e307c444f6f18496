//! What a constant means.
//!
//! Nobody who types 0.1 means its `f64`. A constant stands for the first convergent of its continued fraction that
//! rounds to it, so that 0.1 + 0.2 − 0.3 is zero and the exponents 1/3 and 2/3 add up to one.

use num_rational::{BigRational, Rational64};
use num_traits::float::FloatCore;
use num_traits::{FromPrimitive, One, ToPrimitive, Zero};

use crate::{Expr, Kind};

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

/// The exact value of scalar arithmetic on constants, if that is all the expression is, and it is short.
pub(crate) fn exact(expr: &Expr) -> Option<BigRational> {
    fn within(expr: &Expr, parts: &mut usize) -> Option<BigRational> {
        *parts = parts.checked_sub(1).filter(|_| expr.is_constant() && expr.shape().size() == 1)?;
        let mut of = |operand| within(operand, parts);
        match expr.kind() {
            Kind::Constant(array) => Some(meant(array.values()[0])),
            Kind::Sum(terms) => terms.iter().map(of).sum(),
            Kind::Negation([operand]) => Some(-of(operand)?),
            Kind::Product([a, b]) => Some(of(a)? * of(b)?),
            Kind::Quotient([a, b]) => Some(of(a)? / of(b).filter(|divisor| !divisor.is_zero())?),
            _ => None,
        }
    }
    within(expr, &mut 32)
}

/// The value of a number, or of a fraction of whole ones such as 1/3, which needs no exact arithmetic.
pub(crate) fn plain(expr: &Expr) -> Option<f64> {
    let number = |expr: &Expr| match expr.kind() {
        Kind::Constant(array) if array.values().len() == 1 => Some(array.values()[0]),
        _ => None,
    };
    let whole = |expr| number(expr).filter(|x| x.fract() == 0.0 && x.abs() < 1e9);
    match expr.kind() {
        Kind::Quotient([top, bottom]) => Some(whole(top)? / whole(bottom)?),
        _ => number(expr),
    }
}

/// Whether a constant exponent would be taken for one of another kind: a whole one is too large to be kept as such,
/// or it rounds to a short fraction that it is not.
pub(crate) fn is_misleading(power: &Expr) -> bool {
    let is_huge = |value: f64| value.fract() == 0.0 && value.to_i32().is_none();
    if let Kind::Constant(array) = power.kind() {
        return array.values().iter().copied().any(is_huge);
    } else if plain(power).is_some() {
        return false;
    }
    let Some((value, true_value)) = exact(power).and_then(|it| Some((it.to_f64()?, it))) else {
        return false;
    };
    is_huge(value)
        || exponent(value).is_some_and(|it| *it.denom() <= 1000) && meant(value) != true_value
}

/// Whether a constant stands for just what is stored: it is whole, or a short binary fraction.
pub(crate) fn is_exact(constant: f64) -> bool {
    match constant.abs() < 65536.0 {
        true => f64::from((constant * 1024.0) as i32) == constant * 1024.0,
        false => constant.fract() == 0.0,
    }
}

/// What [`meant`] gives, a hundred times as fast, unless a term of it is too long to be a constant itself.
pub(crate) fn fraction(constant: f64) -> Option<Rational64> {
    const LONGEST: i128 = 1 << 53;
    if f64::from(constant as i32) == constant {
        return Some((constant as i64).into());
    } else if is_exact(constant) {
        let scale = if constant.fract() == 0.0 { 1 } else { 1024 };
        let top =
            (constant * scale as f64).to_i64().filter(|top| i128::from(*top).abs() < LONGEST)?;
        return Some(if scale == 1 { top.into() } else { Rational64::new(top, scale) });
    }
    let (mantissa, power, sign) = constant.integer_decode();
    let shift = u32::try_from(-power).ok().filter(|&shift| shift < 127)?;
    let mut rest = [i128::from(sign) * i128::from(mantissa), 1 << shift];
    let (mut before, mut last) = ([0, 1], [1, 0]);
    loop {
        let whole = Some(rest[0].checked_div_euclid(rest[1])?).filter(|it| it.abs() < LONGEST)?;
        let [top, bottom] = [0, 1].map(|part| whole * last[part] + before[part]);
        if top.abs().max(bottom) >= LONGEST {
            return None;
        } else if top as f64 / bottom as f64 == constant {
            return Some(Rational64::new_raw(top as i64, bottom as i64));
        }
        (rest, before, last) = ([rest[1], rest[0] - whole * rest[1]], last, [top, bottom]);
    }
}

/// The fraction that a constant exponent stands for, unless its terms are too large to work with.
pub(crate) fn exponent(constant: f64) -> Option<Rational64> {
    fraction(constant).filter(|it| it.numer().to_i32().and(it.denom().to_i32()).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fraction_is_what_is_meant() {
        let samples = (1..400).map(|n| f64::from(n - 200) / 7.0 * 0.9_f64.powi(n % 90) + 0.001);
        for constant in samples.chain([0.0, 0.1, -0.3, 1.5, 1.0 / 3.0, 1e-12, -1e15, 70000.5]) {
            let short = fraction(constant).unwrap();
            let long = BigRational::new((*short.numer()).into(), (*short.denom()).into());
            assert_eq!(long, meant(constant), "{constant}");
        }
        assert_eq!([1e-30, 1e30, f64::NAN, f64::INFINITY].map(fraction), [None; 4]);
    }
}
