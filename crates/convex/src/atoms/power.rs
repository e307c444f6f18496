//! Powers. Expressions hold them as [`Kind::Power`](crate::Kind::Power), and an atom gives their convex branch.

use std::sync::Arc;

use super::cones::{above_square, bounded};
use super::entrywise::{Conjugate, each};
use super::registry::{Build, Table, numbers};
use super::roots::root;
use super::term::write_each;
use super::{abs, pos, sum};
use crate::Curvature::{Concave, Convex};
use crate::Monotonicity::{Falling, Rising, Unknown};
use crate::atom::sloping;
use crate::graph::Unary::{Nonnegative, Positive};
use crate::graph::{Entries, Graph, Id};
use crate::number::exponent;
use crate::{Argument, Array, Atom, Cone, Constraint, Epigraph, Expr, Interval, Rule, Shape};

pub(super) const NAMED: &Table =
    &[("power", Build::Two(power)), ("square", Build::One(square)), ("sqrt", Build::One(sqrt))];

/// xᵖ, the same as [`Expr::pow`]. Unlike in CVXPY, every whole power is defined for negative x.
pub fn power(x: impl Into<Expr>, p: impl Into<Expr>) -> Expr {
    x.into().pow(p)
}

/// x².
pub fn square(x: impl Into<Expr>) -> Expr {
    power(x, 2.0)
}

/// √x, for x ≥ 0.
pub fn sqrt(x: impl Into<Expr>) -> Expr {
    power(x, 0.5)
}

/// xᵖ as ± an atom of ±x that has a proximal operator, a conjugate and an epigraph, while x stays in this `range`.
///
/// It is `None` if p is 0 or 1, or if the power has a pole or a point of inflection inside the range.
pub fn power_branch(x: &Expr, p: f64, range: Interval) -> Option<Expr> {
    let branch = |x: Expr| Expr::apply(Arc::new(Branch), vec![x, p.into()]);
    match sloping(range) {
        _ if p == 0.0 || p == 1.0 || exponent(p).is_none() => None,
        _ if is_even(p) || p.fract() != 0.0 => Some(branch(x.clone())),
        Rising => Some(branch(x.clone())),
        Falling => Some(if is_even(-p) { branch(-x) } else { -branch(-x) }),
        Unknown => None,
    }
}

/// Whether it is one of 2, 4, 6 and so on.
fn is_even(p: f64) -> bool {
    p > 0.0 && p % 2.0 == 0.0
}

/// CVXPY's power: on every x if p is even and positive, on x ≥ 0 for another positive p, and otherwise on x > 0.
struct Branch;

impl Atom for Branch {
    fn name(&self) -> &str {
        "power"
    }

    fn shape(&self, arguments: &[Expr]) -> Result<Shape, String> {
        match arguments {
            [x, p] if matches!(numbers(p), &[p] if exponent(p).is_some()) => Ok(x.shape()),
            _ => Err("needs a base and one constant exponent".into()),
        }
    }

    fn formula(&self, graph: &mut Graph, arguments: &[Entries]) -> Vec<Id> {
        write_each(graph, arguments, |all| {
            let (x, p) = (all[0], all[1].value());
            let base =
                if is_even(p) { x } else { x.then(if p < 0.0 { Positive } else { Nonnegative }) };
            base.pow(exponent(p).unwrap_or_default())
        })
    }

    fn rule(&self, all: &[Argument<'_>]) -> Rule {
        let (x, p) = (all[0].range, numbers(all[1].expr)[0]);
        let (curvature, monotonicity) = match p {
            ..0.0 => (Convex, Falling),
            ..1.0 => (Concave, Rising),
            _ => (Convex, sloping(x)),
        };
        let base = if is_even(p) { x } else { Nonnegative.enclose(x) };
        let range = base.pow(exponent(p).unwrap_or_default());
        Rule { curvature, monotonicity: vec![monotonicity, Unknown], range }
    }

    fn is_entrywise(&self) -> bool {
        true
    }

    fn domain(&self, arguments: &[Expr]) -> Vec<Constraint> {
        match numbers(&arguments[1])[0] {
            p if is_even(p) => Vec::new(),
            ..0.0 => vec![arguments[0].above(0.0)],
            _ => vec![arguments[0].at_least(0.0)],
        }
    }

    fn prox(&self, point: &Array, step: f64, parameters: &[Array]) -> Option<Array> {
        let p = parameters[0].values()[0];
        let pull = step * p.abs() * (p - 1.0).signum();
        let nearest = |v: f64| root(0.0, f64::MAX, |x| x - v + pull * libm::pow(x, p - 1.0));
        Some(each(point, |v| match p {
            2.0 => v / (1.0 + 2.0 * step),
            _ if is_even(p) => nearest(v.abs()).copysign(v),
            _ => nearest(v),
        }))
    }

    fn conjugate(&self, y: &Expr, parameters: &[Expr]) -> Option<Conjugate> {
        let p = numbers(&parameters[0])[0];
        let fraction = exponent(p)?;
        let ratio = |top: i64, bottom: i64| top as f64 / bottom as f64;
        let (top, bottom) = (*fraction.numer(), *fraction.denom());
        let (q, gap) = (ratio(top, top - bottom), ratio(top - bottom, bottom));
        let (value, domain) = match p {
            2.0 => (y.pow(2.0) / 4.0, vec![]),
            ..0.0 => (gap * (y / p).pow(q), vec![y.at_most(0.0)]),
            ..1.0 => (-gap * (y / -p).pow(q), vec![y.below(0.0)]),
            _ => (gap * (if is_even(p) { abs(y) } else { pos(y) } / p).pow(q), vec![]),
        };
        Some((sum(value), domain))
    }

    fn epigraph(&self, problem: &mut dyn Epigraph, all: &[Argument<'_>]) -> Option<Expr> {
        let (x, p, one) = (all[0].expr.clone(), numbers(all[1].expr)[0], Expr::from(1.0));
        if p > 1.0 && !is_even(p) {
            problem.require(x.clone(), Cone::Nonnegative);
        }
        Some(match p {
            2.0 => above_square(problem, &x, &one),
            ..0.0 => bounded(problem, x.shape(), Cone::Power(1.0 / (1.0 - p)), |t| [t, x, one]),
            ..1.0 => bounded(problem, x.shape(), Cone::Power(p), |t| [x, one, t]),
            _ => bounded(problem, x.shape(), Cone::Power(1.0 / p), |t| [t, one, x]),
        })
    }
}
