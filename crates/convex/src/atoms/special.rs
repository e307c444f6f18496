//! The functions of probability, the gamma function and steps, entry by entry.

use super::entrywise::{bending, entrywise};
use super::roots::root;
use super::term::Term;
use crate::Curvature::{self, Affine, Concave, Convex};
use crate::Monotonicity::{self, Rising};
use crate::atom::sloping;
use crate::graph::Unary::{Erf, Exp, LogNormalCdf, NormalCdf, NormalRatio, Positive};
use crate::graph::{NORMAL_PEAK, Primitive};
use crate::{Expr, Interval};

/// Holds the x at which Γ(x) is least.
const GAMMA_TURN: Interval = Interval::new(1.461_632_144_968_362, 1.461_632_144_968_363);

/// From here on the asymptotic series of the derivatives of ln Γ are exact to rounding.
const GAMMA_TAIL: f64 = 16.0;

/// B₂, B₄ and so on.
const BERNOULLI: [f64; 6] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0];

entrywise! {
    /// The standard normal density.
    normpdf {
        formula: |x| (x.pow(2) * -0.5).then(Exp) * NORMAL_PEAK,
        rule: |x| {
            let square = x.pow(2.into());
            let range = (square * Interval::point(-0.5)).exp() * Interval::around(NORMAL_PEAK);
            (bending(square - Interval::point(1.0)), sloping(-x), range)
        },
    }
    /// The standard normal distribution function.
    normcdf {
        formula: |x| x.then(NormalCdf),
        rule: |x| (bending(-x), Rising, NormalCdf.enclose(x)),
    }
    /// The logarithm of [`normcdf`]. CVXPY's is an approximation, and this is not.
    log_normcdf {
        formula: |x| x.then(LogNormalCdf),
        rule: |x| (Concave, Rising, LogNormalCdf.enclose(x)),
        prox: |v, t| root(v, v.max(0.0) + t, |x| x - v - t * NormalRatio.value(x)),
    }
    /// The error function.
    erf {
        formula: |x| x.then(Erf),
        rule: |x| (bending(-x), Rising, Erf.enclose(x)),
    }
    /// ln Γ(x), for x > 0. CVXPY's is an approximation, and this is not.
    loggamma {
        formula: |x| Term::opaque(LogGamma, &[x.then(Positive)]),
        rule: |x| (Convex, sloping(x - GAMMA_TURN), LogGamma::range(Positive.enclose(x))),
        domain: |x| x.above(0.0),
        prox: |v, t| root(0.0, v.max(2.0), |x| x - v + t * LogGamma::derivatives(x)[0]),
    }
    /// The least whole number that is at least x.
    ceil {
        formula: |x| Term::opaque(Staircase(f64::ceil), &[x]),
        rule: |x| Staircase(f64::ceil).rule(x),
    }
    /// The greatest whole number that is at most x.
    floor {
        formula: |x| Term::opaque(Staircase(f64::floor), &[x]),
        rule: |x| Staircase(f64::floor).rule(x),
    }
    /// 1 for x > 0, and otherwise −1.
    sign {
        formula: |x| Term::opaque(SIGN, &[x]),
        rule: |x| SIGN.rule(x),
    }
}

struct LogGamma;

impl LogGamma {
    fn range(x: Interval) -> Interval {
        let at = |x: f64| match x == 1.0 || x == 2.0 {
            true => Interval::point(0.0),
            // Near its zeros only the absolute error is sure to be small.
            false => Interval::computed(libm::lgamma(x)) + Interval::new(-1e-15, 1e-15),
        };
        let turn = if x.meet(GAMMA_TURN).is_empty() { x.low } else { GAMMA_TURN.low };
        if x.is_empty() { x } else { at(x.low).hull(at(x.high)).hull(at(turn)) }
    }

    /// The first and the second.
    fn derivatives(mut x: f64) -> [f64; 2] {
        let (mut first, mut second) = (0.0, 0.0);
        while x < GAMMA_TAIL {
            (first, second, x) = (first - 1.0 / x, second + 1.0 / (x * x), x + 1.0);
        }
        let mut power = 1.0;
        for (bernoulli, k) in BERNOULLI.into_iter().zip(1..) {
            power /= x * x;
            first -= bernoulli * power / f64::from(2 * k);
            second += bernoulli * power / x;
        }
        [first + libm::log(x) - 0.5 / x, second + (1.0 + 0.5 / x) / x]
    }
}

impl Primitive for LogGamma {
    fn value(&self, x: &[f64]) -> f64 {
        libm::lgamma(x[0])
    }

    fn gradient(&self, x: &[f64]) -> Vec<f64> {
        vec![Self::derivatives(x[0])[0]]
    }

    fn hessian_times(&self, x: &[f64], direction: &[f64]) -> Option<Vec<f64>> {
        Some(vec![Self::derivatives(x[0])[1] * direction[0]])
    }

    fn enclose(&self, x: &[Interval]) -> Option<Interval> {
        Some(Self::range(x[0]))
    }
}

/// A function that rises in jumps, and is computed exactly.
struct Staircase(fn(f64) -> f64);

const SIGN: Staircase = Staircase(|x| if x > 0.0 { 1.0 } else { -1.0 });

impl Staircase {
    fn rule(&self, x: Interval) -> (Curvature, Monotonicity, Interval) {
        let range = Interval::new(self.0(x.low), self.0(x.high));
        (if range.low == range.high { Affine } else { Curvature::Unknown }, Rising, range)
    }

    fn is_flat(&self, x: f64) -> bool {
        self.0(x.next_down()) == self.0(x.next_up())
    }
}

impl Primitive for Staircase {
    fn value(&self, x: &[f64]) -> f64 {
        self.0(x[0])
    }

    fn gradient(&self, x: &[f64]) -> Vec<f64> {
        vec![if self.is_flat(x[0]) { 0.0 } else { f64::NAN }]
    }

    fn hessian_times(&self, x: &[f64], _: &[f64]) -> Option<Vec<f64>> {
        self.is_flat(x[0]).then(|| vec![0.0])
    }

    fn enclose(&self, x: &[Interval]) -> Option<Interval> {
        Some(self.rule(x[0]).2)
    }
}
