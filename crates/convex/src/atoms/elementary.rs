//! Exponentials, logarithms and hinges, entry by entry.

use super::cones::{above_all, above_exp, above_square, bounded};
use super::entrywise::{bending, entrywise, zero_within};
use super::roots::{omega, positive_root, root};
use super::sqrt;
use super::term::Term;
use crate::Curvature::{Affine, Concave, Convex};
use crate::Monotonicity::{Falling, Rising, Unknown};
use crate::atom::sloping;
use crate::graph::Unary::{
    Abs, Asinh, Exp, Log, Log1p, Nonnegative, Positive, Sigmoid, Sinh, Softplus, Tanh, XLogX,
};
use crate::{Argument, Cone, Curvature, Epigraph, Expr, Interval};

const ZERO: Interval = Interval::point(0.0);
const ONE: Interval = Interval::point(1.0);

entrywise! {
    /// eˣ.
    exp {
        formula: |x| x.then(Exp),
        rule: |x| (Convex, Rising, x.exp()),
        prox: |v, t| match omega(v + libm::log(t)) {
            w if w > 1.0 => libm::log(w / t),
            w => v - w,
        },
        conjugate: |y| (-entr(y) - y, vec![y.at_least(0.0)]),
        epigraph: |problem, x| above_exp(problem, x.expr),
    }
    /// ln x, for x > 0.
    log {
        formula: |x| x.then(Log),
        rule: |x| (Concave, Rising, x.ln()),
        domain: |x| x.above(0.0),
        prox: positive_root,
        conjugate: |y| (-1.0 - log(-y), vec![y.below(0.0)]),
        epigraph: |problem, x| below_log(problem, x.expr.clone()),
    }
    /// ln(1 + x), for x > −1.
    log1p {
        formula: |x| x.then(Log1p),
        rule: |x| (Concave, Rising, Log1p.enclose(x)),
        domain: |x| x.above(-1.0),
        prox: |v, t| positive_root(v + 1.0, t) - 1.0,
        conjugate: |y| (-1.0 - y - log(-y), vec![y.below(0.0)]),
        epigraph: |problem, x| below_log(problem, x.expr + 1.0),
    }
    /// −x ln x, for x ≥ 0.
    entr {
        formula: |x| -x.then(XLogX),
        rule: |x| (Concave, sloping((-ONE).exp() - x), -XLogX.enclose(x)),
        domain: |x| x.at_least(0.0),
        prox: |v, t| t * omega(v / t - 1.0 - libm::log(t)),
        conjugate: |y| (exp(y - 1.0), vec![]),
        epigraph: |problem, x| {
            bounded(problem, x.expr.shape(), Cone::Exponential, |t| [t, x.expr.clone(), 1.0.into()])
        },
    }
    /// x eˣ, for x ≥ 0.
    xexp {
        formula: |x| x.then(Nonnegative) * x.then(Exp),
        rule: |x| {
            let inside = Nonnegative.enclose(x);
            (Convex, if x.low >= 0.0 { Rising } else { Unknown }, inside * inside.exp())
        },
        domain: |x| x.at_least(0.0),
        prox: |v, t| root(0.0, v.max(0.0), |x| x - v + t * (1.0 + x) * libm::exp(x)),
        epigraph: |problem, x| {
            let square = above_square(problem, x.expr, &1.0.into());
            bounded(problem, square.shape(), Cone::Exponential, |t| [square, x.expr.clone(), t])
        },
    }
    /// ln(1 + eˣ).
    logistic {
        formula: |x| x.then(Softplus),
        rule: |x| (Convex, Rising, Softplus.enclose(x)),
        prox: |v, t| root(v - t, v, |x| x - v + t * Sigmoid.value(x)),
        conjugate: |y| (-entr(y) - entr(1.0 - y), zero_within(y, 0.0, 1.0).1),
        epigraph: |problem, x| {
            let t = problem.variable(x.expr.shape());
            let total = above_exp(problem, &-&t) + above_exp(problem, &(x.expr - &t));
            problem.require(1.0 - total, Cone::Nonnegative);
            t
        },
    }
    /// 1 / (1 + e⁻ˣ).
    sigmoid {
        formula: |x| x.then(Sigmoid),
        rule: |x| (bending(-x), Rising, Sigmoid.enclose(x)),
    }
    /// 1/x, for x > 0.
    inv_pos {
        formula: |x| x.then(Positive).pow(-1),
        rule: |x| (Convex, Falling, ONE / Positive.enclose(x)),
        domain: |x| x.above(0.0),
        prox: |v, t| root(0.0, f64::MAX, |x| x - v - t / x / x),
        conjugate: |y| (-2.0 * sqrt(-y), vec![y.at_most(0.0)]),
        epigraph: |problem, x| {
            bounded(problem, x.expr.shape(), Cone::SecondOrder, |t| [&t + x.expr, &t - x.expr, 2.0.into()])
        },
    }
    /// |x|.
    abs {
        formula: |x| x.then(Abs),
        rule: |x| (hinged(x), sloping(x), x.abs()),
        prox: |v, t| v - v.clamp(-t, t),
        conjugate: |y| zero_within(y, -1.0, 1.0),
        epigraph: |problem, x| above_hinge(problem, x, [-1.0, 1.0]),
    }
    /// max(x, 0).
    pos {
        formula: |x| x.max(x.number(0.0)),
        rule: |x| (hinged(x), Rising, x.max(ZERO)),
        prox: |v, t| v - v.clamp(0.0, t),
        conjugate: |y| zero_within(y, 0.0, 1.0),
        epigraph: |problem, x| above_hinge(problem, x, [0.0, 1.0]),
    }
    /// max(−x, 0).
    neg {
        formula: |x| (-x).max(x.number(0.0)),
        rule: |x| (hinged(x), Falling, (-x).max(ZERO)),
        prox: |v, t| v - v.clamp(-t, 0.0),
        conjugate: |y| zero_within(y, -1.0, 0.0),
        epigraph: |problem, x| above_hinge(problem, x, [-1.0, 0.0]),
    }
    /// The hyperbolic cosine.
    cosh {
        formula: |x| Term::linear([(0.5, x.then(Exp)), (0.5, (-x).then(Exp))]),
        rule: |x| (Convex, sloping(x), x.abs().rising(libm::cosh, Some(0.0)).max(ONE)),
        prox: |v, t| root(-v.abs(), v.abs(), |x| x - v + t * libm::sinh(x)),
        conjugate: |y| (y * asinh(y) - sqrt(1.0 + y.pow(2.0)), vec![]),
        epigraph: |problem, x| 0.5 * (above_exp(problem, x.expr) + above_exp(problem, &-x.expr)),
    }
    /// The hyperbolic sine.
    sinh {
        formula: |x| x.then(Sinh),
        rule: |x| (bending(x), Rising, Sinh.enclose(x)),
    }
    /// The hyperbolic tangent.
    tanh {
        formula: |x| x.then(Tanh),
        rule: |x| (bending(-x), Rising, Tanh.enclose(x)),
    }
    /// The inverse of [`sinh`].
    asinh {
        formula: |x| x.then(Asinh),
        rule: |x| (bending(-x), Rising, Asinh.enclose(x)),
    }
}

fn below_log(problem: &mut dyn Epigraph, x: Expr) -> Expr {
    bounded(problem, x.shape(), Cone::Exponential, |t| [t, 1.0.into(), x])
}

/// The curvature of two lines that meet at zero, the second of them steeper.
pub(super) fn hinged(x: Interval) -> Curvature {
    if sloping(x) == Unknown { Convex } else { Affine }
}

/// A bound on such lines. It is exact where they are affine, since it may then be pressed from either side.
pub(super) fn above_hinge(problem: &mut dyn Epigraph, x: &Argument<'_>, slopes: [f64; 2]) -> Expr {
    let [left, right] = slopes.map(|slope| slope * x.expr);
    match sloping(x.range) {
        Rising => right,
        Falling => left,
        Unknown => above_all(problem, x.expr.shape(), &[left, right]),
    }
}
