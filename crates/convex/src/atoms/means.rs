//! Sums, the geometric mean and the logarithm of a sum of exponentials.

use std::sync::Arc;

use num_rational::{BigRational, Rational64};
use num_traits::ToPrimitive;

use super::cones::{above_exp, bounded};
use super::entr;
use super::reduction::{Reduction, everywhere, greatest, hull, rule_of, total, vector};
use super::registry::{Build, Table, folded, numbers, shape_of_one};
use super::roots::{omega, positive_root, root};
use super::term::{Term, pairwise, write};
use crate::Curvature::{Affine, Concave, Convex};
use crate::Monotonicity::Rising;
use crate::graph::Unary::{Nonnegative, Softplus};
use crate::graph::{Entries, Graph, Id};
use crate::number::meant;
use crate::{Argument, Atom, Cone, Epigraph, Expr, Interval, Rule, Shape};

/// The weights of a geometric mean are whole numbers whose sum is about this at most.
const WEIGHT_TOTAL: f64 = (1 << 30) as f64;

pub(super) const NAMED: &Table = &[
    ("sum", Build::Any(|x| if let [x] = &x[..] { sum(x) } else { SUM.of(x) })),
    ("cumsum", Build::Vector(cumsum)),
    ("log_sum_exp", Build::Any(|x| LOG_SUM_EXP.of_text(x))),
    (
        "geo_mean",
        Build::Any(|x| match &x[..] {
            [x, weights] if x.shape() != Shape::SCALAR => weighted_geo_mean(x, weights),
            _ => GEO_MEAN.of_text(x),
        }),
    ),
    ("weighted_geo_mean", Build::Two(weighted_geo_mean)),
];

/// The sum of the entries.
pub fn sum(x: impl Into<Expr>) -> Expr {
    let x = x.into();
    if x.shape() == Shape::SCALAR { x } else { SUM.of(vec![x]) }
}

/// The running sums down each column.
pub fn cumsum(x: impl Into<Expr>) -> Expr {
    Expr::apply(Arc::new(RunningSum), vec![x.into()])
}

/// ln Σ eˣ. It does not overflow, and its error is that of rounding the entry of greatest size.
pub fn log_sum_exp(x: impl Into<Expr>) -> Expr {
    LOG_SUM_EXP.of(vec![x.into()])
}

/// The geometric mean of the entries, for x ≥ 0.
pub fn geo_mean(x: impl Into<Expr>) -> Expr {
    GEO_MEAN.of(vec![x.into()])
}

/// Π x^w for x ≥ 0, with the constant `weights` scaled to sum to one. An entry without weight is left out.
///
/// Weights that are not in simple proportion are rounded to multiples of 2⁻³⁰.
pub fn weighted_geo_mean(x: impl Into<Expr>, weights: impl Into<Expr>) -> Expr {
    let (x, weights) = (x.into(), folded(weights.into()));
    let (given, count) = (numbers(&weights), x.shape().size());
    let total: f64 = given.iter().sum();
    if given.len() != count || given.iter().any(|&w| w < 0.0) || !total.is_normal() {
        return Expr::invalid(&format!(
            "geo_mean needs {count} constant weights from 0 up with a positive sum, not {weights:?}"
        ));
    }
    let common = given.iter().try_fold(BigRational::from_integer(1.into()), |scale, &w| {
        let scale = &scale * (meant(w) * &scale).denom();
        (scale.to_f64()? * total <= WEIGHT_TOTAL).then_some(scale)
    });
    let scale = common.and_then(|scale| scale.to_f64()).unwrap_or(WEIGHT_TOTAL / total);
    let places = Vec::from_iter((0..count).filter(|&place| given[place] > 0.0));
    let whole = Vec::from_iter(places.iter().map(|&place| (given[place] * scale).round().max(1.0)));
    let shape = Shape::vector(places.len());
    let kept = if shape == x.shape() { x } else { Expr::gather(vec![x], places, shape) };
    WEIGHTED_GEO_MEAN.of_text(vec![kept, whole.into()])
}

static SUM: Reduction = Reduction {
    name: "sum",
    parameter: None,
    formula: |x, _| Term::sum(x.iter().copied()),
    rule: |x, _| rule_of(Affine, x, |_| Rising, total(x, |x| x)),
    domain: everywhere,
    prox: |v, t, _| Some(v.iter().map(|v| v - t).collect()),
    conjugate: |y, _| Some((0.0.into(), vec![y.equals(1.0)])),
    epigraph: |_, x, _| Some(sum(vector(x))),
};

static LOG_SUM_EXP: Reduction = Reduction {
    name: "log_sum_exp",
    parameter: None,
    // Taking out the greatest entry would put a kink in the formula at every tie.
    formula: |x, _| pairwise(x, |a, b| a + (b - a).then(Softplus)),
    rule: |x, _| {
        let count = total(x, |_| Interval::point(1.0));
        let near_greatest = greatest(x, |x| x) + Interval::new(0.0, count.ln().high);
        let curvature = if count.high == 1.0 { Affine } else { Convex };
        rule_of(curvature, x, |_| Rising, total(x, Interval::exp).ln().meet(near_greatest))
    },
    domain: everywhere,
    prox: |v, t, _| {
        let top = v.iter().copied().fold(f64::MIN, f64::max);
        let pull = |level: f64, v: f64| omega(v - top - level);
        let level = root(-1e300, 1e300, |level| t - v.iter().map(|&v| pull(level, v)).sum::<f64>());
        Some(v.iter().map(|&v| v - pull(level, v)).collect())
    },
    conjugate: |y, _| Some((-sum(entr(y)), vec![y.at_least(0.0), sum(y).equals(1.0)])),
    epigraph: |problem, x, _| {
        let x = vector(x);
        if x.shape() == Shape::SCALAR {
            return Some(x);
        }
        let t = problem.variable(Shape::SCALAR);
        let shares = above_exp(problem, &(x - &t));
        problem.require(1.0 - sum(shares), Cone::Nonnegative);
        Some(t)
    },
};

static GEO_MEAN: Reduction = Reduction { name: "geo_mean", parameter: None, ..GEOMETRIC };
static WEIGHTED_GEO_MEAN: Reduction = GEOMETRIC;

const GEOMETRIC: Reduction = Reduction {
    name: "weighted_geo_mean",
    parameter: Some(|weights, count| {
        let is_whole = |w: &f64| w.fract() == 0.0 && (1.0..=WEIGHT_TOTAL).contains(w);
        match numbers(weights).len() == count && numbers(weights).iter().all(is_whole) {
            true => Ok(()),
            false => Err(format!("needs {count} constant weights, not {weights:?}")),
        }
    }),
    formula: |x, w| {
        let shares = shares(&Vec::from_iter(w.iter().map(|w| w.value())), x.len());
        let factors = x.iter().zip(shares).map(|(x, share)| x.then(Nonnegative).pow(share));
        pairwise(&Vec::from_iter(factors), |a, b| a * b)
    },
    rule: |x, _| rule_of(Concave, x, |_| Rising, Nonnegative.enclose(hull(x))),
    domain: |x, _| x.iter().map(|x| x.at_least(0.0)).collect(),
    prox: |v, t, w| {
        let shares = rounded_shares(w, v.len());
        let point =
            |mean: f64| v.iter().zip(&shares).map(move |(&v, w)| positive_root(v, t * w * mean));
        let log_mean = |mean| point(mean).zip(&shares).map(|(x, w)| w * libm::log(x)).sum::<f64>();
        let scale = v.iter().fold(t, |scale, v| scale.max(v.abs()));
        let mean = root(1e-100 * scale, 4.0 * scale, |mean| libm::log(mean) - log_mean(mean));
        Some(point(mean).collect())
    },
    conjugate: |y, w| {
        let (sizes, count) = (Expr::stack([-y]), y.shape().size());
        let mean = match w {
            [w] => sum(w) * weighted_geo_mean(sizes / w, w),
            _ => count as f64 * geo_mean(-y),
        };
        Some((0.0.into(), vec![y.at_most(0.0), mean.at_least(1.0)]))
    },
    epigraph: |problem, x, w| {
        let x = vector(x);
        let shares = rounded_shares(w.first().map_or(&[], |w| numbers(w.expr)), x.shape().size());
        let (mut mean, mut weight) = (x.entry(0, 0), shares[0]);
        problem.require(mean.clone(), Cone::Nonnegative);
        for (place, share) in shares.iter().enumerate().skip(1) {
            weight += share;
            let cone = Cone::Power(share / weight);
            mean = bounded(problem, Shape::SCALAR, cone, |t| [x.entry(place, 0), mean, t]);
        }
        Some(mean)
    },
};

/// Each whole weight's part of their sum. Without weights, so many parts are equal.
fn shares(weights: &[f64], count: usize) -> Vec<Rational64> {
    let weight = |place: usize| weights.get(place).map_or(1, |&w| w as i64);
    let total = (0..count).map(weight).sum();
    (0..count).map(|place| Rational64::new(weight(place), total)).collect()
}

fn rounded_shares(weights: &[f64], count: usize) -> Vec<f64> {
    shares(weights, count).iter().filter_map(ToPrimitive::to_f64).collect()
}

struct RunningSum;

impl Atom for RunningSum {
    fn name(&self) -> &str {
        "cumsum"
    }

    fn shape(&self, arguments: &[Expr]) -> Result<Shape, String> {
        shape_of_one(arguments)
    }

    fn formula(&self, graph: &mut Graph, arguments: &[Entries]) -> Vec<Id> {
        let columns = arguments[0].shape.columns;
        write(graph, arguments, |x| {
            let mut sums = x[0].clone();
            (columns..sums.len()).for_each(|at| sums[at] = sums[at - columns] + sums[at]);
            sums
        })
    }

    fn rule(&self, x: &[Argument<'_>]) -> Rule {
        let counts = Interval::new(1.0, x[0].expr.shape().rows as f64);
        rule_of(Affine, x, |_| Rising, counts * x[0].range)
    }

    fn epigraph(&self, _: &mut dyn Epigraph, x: &[Argument<'_>]) -> Option<Expr> {
        Some(cumsum(x[0].expr))
    }
}
