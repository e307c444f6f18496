//! Huber's loss and the divergences, entry by entry.

use std::sync::Arc;

use super::cones::{above_all, above_square, bounded};
use super::entrywise::{Conjugate, broadcast, each_with, zero_within};
use super::registry::{Build, Table, folded, numbers, wrong_count};
use super::roots::omega;
use super::term::write_each;
use super::{exp, sum};
use crate::Curvature::Convex;
use crate::Monotonicity::{Falling, Rising, Unknown};
use crate::atom::sloping;
use crate::graph::Unary::{Nonnegative, Positive, XLogX};
use crate::graph::{Entries, Graph, Id};
use crate::{Argument, Array, Atom, Cone, Constraint, Epigraph, Expr, Interval, Rule, Shape};

pub(super) const NAMED: &Table = &[
    (
        "huber",
        Build::Any(|mut arguments| {
            arguments.resize(arguments.len().max(2), 1.0.into());
            arguments[1] = folded(arguments[1].clone());
            Expr::apply(Arc::new(Huber), arguments)
        }),
    ),
    ("rel_entr", Build::Two(rel_entr)),
    ("kl_div", Build::Two(kl_div)),
];

/// x² where |x| ≤ m, and 2m|x| − m² beyond. By name, m is 1 unless given, and a third argument t > 0 gives the
/// perspective t·huber(x/t, m).
pub fn huber(x: impl Into<Expr>, m: impl Into<Expr>) -> Expr {
    Expr::apply(Arc::new(Huber), vec![x.into(), folded(m.into())])
}

/// x ln(x/y), for x ≥ 0 and y > 0.
pub fn rel_entr(x: impl Into<Expr>, y: impl Into<Expr>) -> Expr {
    Expr::apply(Arc::new(Divergence { is_centred: false }), vec![x.into(), y.into()])
}

/// x ln(x/y) − x + y, for x ≥ 0 and y > 0.
pub fn kl_div(x: impl Into<Expr>, y: impl Into<Expr>) -> Expr {
    Expr::apply(Arc::new(Divergence { is_centred: true }), vec![x.into(), y.into()])
}

/// The parameter, unless it leaves the domain empty.
fn positive(parameter: &Array) -> Option<&Array> {
    parameter.values().iter().all(|&entry| entry > 0.0).then_some(parameter)
}

struct Huber;

impl Atom for Huber {
    fn name(&self) -> &str {
        "huber"
    }

    fn shape(&self, arguments: &[Expr]) -> Result<Shape, String> {
        match arguments {
            [_, m] | [_, m, _] if matches!(numbers(m), &[m] if m >= 0.0) => broadcast(arguments),
            [_, m] | [_, m, _] => {
                Err(format!("needs a threshold that is a number from 0 up, not {m:?}"))
            }
            _ => Err(wrong_count("one to three arguments", arguments)),
        }
    }

    fn formula(&self, graph: &mut Graph, arguments: &[Entries]) -> Vec<Id> {
        write_each(graph, arguments, |all| {
            let (x, scale) = (all[0], all.get(2).map(|t| t.then(Positive)));
            let limit = scale.map_or(all[1], |t| all[1] * t);
            let clipped = (-(-x).max(-limit)).max(-limit);
            scale.map_or(clipped, |t| clipped / t) * (x * 2.0 - clipped)
        })
    }

    fn rule(&self, all: &[Argument<'_>]) -> Rule {
        let (x, m) = (all[0].range, Interval::around(numbers(all[1].expr)[0]));
        let at = |size: f64| {
            let size = Interval::point(size);
            let clipped = -(-size).max(-m);
            clipped * (size + size - clipped)
        };
        let high = if all.len() == 2 && x.abs().high < f64::MAX {
            at(x.abs().high).high
        } else {
            f64::INFINITY
        };
        let low = if all.len() == 2 && !x.is_empty() { at(x.abs().low).low.max(0.0) } else { 0.0 };
        let monotonicity = [sloping(x), Unknown, Falling][..all.len()].to_vec();
        Rule { curvature: Convex, monotonicity, range: Interval::new(low, high) }
    }

    fn is_entrywise(&self) -> bool {
        true
    }

    fn domain(&self, arguments: &[Expr]) -> Vec<Constraint> {
        Vec::from_iter(arguments.get(2).map(|t| t.above(0.0)))
    }

    fn prox(&self, point: &Array, step: f64, parameters: &[Array]) -> Option<Array> {
        let reach = 2.0 * step * parameters[0].values()[0];
        each_with(point, positive(parameters.get(1).unwrap_or(&1.0.into()))?, |v, t| {
            let shrunk = v * (t / (t + 2.0 * step));
            shrunk.max(v - reach).min(v + reach)
        })
    }

    fn conjugate(&self, y: &Expr, parameters: &[Expr]) -> Option<Conjugate> {
        let (steepest, plain) = (2.0 * numbers(&parameters[0])[0], y.pow(2.0) / 4.0);
        let value = parameters.get(1).map_or(plain.clone(), |t| t * plain);
        (value.shape() == y.shape()).then(|| (sum(value), zero_within(y, -steepest, steepest).1))
    }

    fn epigraph(&self, problem: &mut dyn Epigraph, all: &[Argument<'_>]) -> Option<Expr> {
        let (x, shape) = (all[0].expr, broadcast(all.iter().map(|it| it.expr)).ok()?);
        let clipped = problem.variable(shape);
        let square = above_square(problem, &clipped, all.get(2).map_or(&1.0.into(), |t| t.expr));
        Some(square + 2.0 * all[1].expr * above_all(problem, shape, &[x - &clipped, &clipped - x]))
    }
}

/// Relative entropy. Centred, it has y − x added, and so is least where they are equal.
struct Divergence {
    is_centred: bool,
}

impl Divergence {
    /// The slope in x is ln(x/y) plus this.
    fn offset(&self) -> f64 {
        if self.is_centred { 0.0 } else { 1.0 }
    }
}

impl Atom for Divergence {
    fn name(&self) -> &str {
        if self.is_centred { "kl_div" } else { "rel_entr" }
    }

    fn shape(&self, arguments: &[Expr]) -> Result<Shape, String> {
        match arguments.len() {
            2 => broadcast(arguments),
            _ => Err(wrong_count("two arguments", arguments)),
        }
    }

    fn formula(&self, graph: &mut Graph, arguments: &[Entries]) -> Vec<Id> {
        write_each(graph, arguments, |all| {
            let (x, y) = (all[0], all[1].then(Positive));
            // A probability of zero must not bring the infinite slope of x ln x into the gradient.
            let entropy = if x.value() == 0.0 { y * 0.0 } else { y * (x / y).then(XLogX) };
            if self.is_centred { entropy + (y - x) } else { entropy }
        })
    }

    fn rule(&self, all: &[Argument<'_>]) -> Rule {
        let (x, y) = (Nonnegative.enclose(all[0].range), Positive.enclose(all[1].range));
        let (ratio, entropy) = (x / y, y * XLogX.enclose(x / y));
        // Below its domain the extended value is infinite, so it rises only in an argument that stays inside.
        let unless_outside = |slope: Interval, is_inside: bool| match sloping(slope) {
            Rising if !is_inside => Unknown,
            monotonicity => monotonicity,
        };
        let turn = Interval::point(-self.offset()).exp();
        let in_x = unless_outside(ratio - turn, all[0].range.low >= 0.0);
        let (in_y, range) = match self.is_centred {
            true => (
                unless_outside(turn - ratio, y.low > 0.0),
                (entropy + y - x).meet(Interval::NONNEGATIVE),
            ),
            false => (Falling, entropy),
        };
        Rule { curvature: Convex, monotonicity: vec![in_x, in_y], range }
    }

    fn is_entrywise(&self) -> bool {
        true
    }

    fn domain(&self, arguments: &[Expr]) -> Vec<Constraint> {
        vec![arguments[0].at_least(0.0), arguments[1].above(0.0)]
    }

    fn prox(&self, point: &Array, step: f64, parameters: &[Array]) -> Option<Array> {
        each_with(point, positive(&parameters[0])?, |v, y| {
            step * omega(v / step - self.offset() + libm::log(y / step))
        })
    }

    fn conjugate(&self, dual: &Expr, parameters: &[Expr]) -> Option<Conjugate> {
        let value =
            &parameters[0] * if self.is_centred { exp(dual) - 1.0 } else { exp(dual - 1.0) };
        (value.shape() == dual.shape()).then(|| (sum(value), Vec::new()))
    }

    fn epigraph(&self, problem: &mut dyn Epigraph, all: &[Argument<'_>]) -> Option<Expr> {
        let (x, y) = (all[0].expr, all[1].expr);
        let t = bounded(problem, broadcast([x, y]).ok()?, Cone::Exponential, |t| {
            [-t, x.clone(), y.clone()]
        });
        Some(if self.is_centred { t + y - x } else { t })
    }
}
