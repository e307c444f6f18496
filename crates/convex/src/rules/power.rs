//! What holds of powers.

use num_rational::Rational64;
use smallvec::SmallVec;

use super::applied;
use super::fact::chain;
use crate::atom::sloping;
use crate::number::{exponent, plain};
use crate::{Curvature, Expr, Interval, Kind, Monotonicity, Rule, Shape};

/// A constant exponent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Exponent {
    Fraction(Rational64),
    /// One that is no short fraction, and lies in this range. Its base must be positive.
    Real(Interval),
}

impl From<i64> for Exponent {
    fn from(whole: i64) -> Self {
        Self::Fraction(whole.into())
    }
}

impl Exponent {
    /// One for each entry of an expression whose values are in this `range`, if it is constant.
    pub fn all(expr: &Expr, range: Interval) -> Option<SmallVec<[Self; 1]>> {
        let read = |&value: &f64| exponent(value).map_or(Self::Real(range), Self::Fraction);
        Some(match scalar(expr) {
            Some(value) => [read(&value)].into(),
            None => expr.constant_value()?.values().iter().map(read).collect(),
        })
    }

    /// What holds of this power of the numbers in `base` that have one.
    pub(super) fn rule(self, base: Interval) -> Rule {
        use Monotonicity::{Falling, Rising};
        let (size, range, is_whole, is_even) = match self {
            Self::Fraction(p) => {
                let [top, bottom] = [p.numer(), p.denom()].map(|&it| Interval::point(it as f64));
                let size = if p.is_integer() { top } else { top / bottom };
                (size, base.pow(p), p.is_integer(), p.numer() % 2 == 0)
            }
            Self::Real(size) => (size, (base.ln() * size).exp(), false, false),
        };
        let curvature = Curvature::new(
            size.low >= 1.0 || size.high <= 0.0,
            size.low >= 0.0 && size.high <= 1.0,
        );
        let slope = sloping(size);
        let (curvature, monotonicity) = match sloping(base) {
            _ if !is_whole || curvature == Curvature::Affine => (curvature, slope),
            Rising => (curvature, slope),
            Falling if is_even => (curvature, chain(Falling, slope)),
            Falling => (curvature.negated(), slope),
            _ if slope == Falling => (Curvature::Unknown, Monotonicity::Unknown),
            _ if is_even => (curvature, Monotonicity::Unknown),
            _ => (Curvature::Unknown, slope),
        };
        Rule { curvature, monotonicity: vec![monotonicity], range }
    }
}

/// What holds of a constant base to a varying exponent. The range is true of a varying base too.
pub(super) fn exponential_rule(base: Interval, exponent: Interval) -> Rule {
    let rate = base.ln();
    let range = (rate * exponent).exp();
    Rule { curvature: Curvature::Convex, monotonicity: vec![sloping(rate)], range }
}

/// The base and exponent of a power with one fraction for all entries, however it is written.
pub(crate) fn as_power(expr: &Expr) -> Option<(&Expr, Rational64)> {
    match (expr.kind(), applied(expr)) {
        (Kind::Power([base, power]), _) => Some((base, exponent(scalar(power)?)?)),
        (Kind::Product([a, b]), _) if a == b => Some((a, 2.into())),

        (_, Some(("inv_pos", [base]))) => Some((base, (-1).into())),
        _ => None,
    }
}

/// The value of a constant scalar, at once if it is a number or a fraction such as 1/3.
fn scalar(expr: &Expr) -> Option<f64> {
    (expr.is_constant() && expr.shape() == Shape::SCALAR).then_some(())?;
    plain(expr).or_else(|| Some(expr.constant_value()?.values()[0]))
}
