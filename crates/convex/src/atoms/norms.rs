//! Norms, and the concave functions that share their formula.

use num_rational::Rational64;
use num_traits::{Signed, ToPrimitive};

use super::cones::{above_all, require_length, require_rows};
use super::elementary::{above_hinge, hinged};
use super::entrywise::{Conjugate, zero_within};
use super::reduction::{Reduction, everywhere, greatest, rule_of, total, vector};
use super::registry::{Build, Table, folded, numbers};
use super::roots::root;
use super::sorted::sorted_prox;
use super::term::{Term, pairwise};
use super::{abs, max, named, sum};
use crate::Curvature::{Affine, Concave, Convex};
use crate::Monotonicity::Rising;
use crate::atom::sloping;
use crate::graph::Primitive;
use crate::graph::Unary::{Abs, Nonnegative, Positive};
use crate::number::exponent;
use crate::{Cone, Curvature, Expr, Interval, Kind, Shape};

/// Beyond this order the powers of ordinary numbers overflow, so the entries are scaled first.
const PLAIN_ORDER: i64 = 16;

pub(super) const NAMED: &Table = &[
    ("norm1", Build::Any(|x| of_list(&NORM1, x))),
    ("norm2", Build::Any(|x| of_list(&NORM2, x))),
    ("norm_inf", Build::Any(|x| of_list(&NORM_INF, x))),
    ("pnorm", Build::Any(|x| by_order(x, false))),
    ("norm", Build::Any(|x| by_order(x, true))),
];

/// The sum of the entries' absolute values.
pub fn norm1(x: impl Into<Expr>) -> Expr {
    NORM1.of(vec![x.into()])
}

/// The root of the sum of the entries' squares.
pub fn norm2(x: impl Into<Expr>) -> Expr {
    NORM2.of(vec![x.into()])
}

/// The greatest absolute value of an entry.
pub fn norm_inf(x: impl Into<Expr>) -> Expr {
    NORM_INF.of(vec![x.into()])
}

/// (Σ|x|ᵖ)^(1/p). It is concave for p < 1, where it needs x ≥ 0, or x > 0 if p is negative.
pub fn pnorm(x: impl Into<Expr>, p: f64) -> Expr {
    if p == f64::INFINITY { norm_inf(x) } else { by_order(vec![x.into(), p.into()], false) }
}

/// The [`pnorm`] of a vector, or the norm that it induces on a matrix if p is 1, 2 or infinite.
pub fn norm(x: impl Into<Expr>, p: f64) -> Expr {
    let order = if p == f64::INFINITY { Expr::scalar("inf") } else { p.into() };
    by_order(vec![x.into(), order], true)
}

/// Every norm of one scalar is its absolute value.
fn of_list(norm: &'static Reduction, entries: Vec<Expr>) -> Expr {
    match &entries[..] {
        [x] if x.shape() == Shape::SCALAR => abs(x),
        _ => norm.of_text(entries),
    }
}

/// The last of several arguments is the order if it is a constant or one of the words `inf`, `fro` and `nuc`.
pub(super) fn by_order(mut arguments: Vec<Expr>, is_induced: bool) -> Expr {
    let is_word = |it: &Expr| matches!(it.kind(), Kind::Variable(name) if ["inf", "fro", "nuc"].contains(&&**name));
    let has_several = arguments.len() > 1;
    let given = arguments.pop_if(|last| has_several && (last.is_constant() || is_word(last)));
    let order = given.map_or_else(|| 2.0.into(), folded);
    let word = if let Kind::Variable(name) = order.kind() { &**name } else { "" };
    let matrix =
        arguments.first().filter(|x| is_induced && x.shape().rows.min(x.shape().columns) > 1);
    let row_sums = |x: &Expr| abs(x).matmul(vec![1.0; x.shape().columns]);
    let spectral = |name: &str, arguments| {
        named(name, arguments).unwrap_or_else(|| Expr::invalid(&format!("there is no atom {name}")))
    };
    match (word, numbers(&order), matrix) {
        ("fro", ..) | (_, [2.0], None) => of_list(&NORM2, arguments),
        ("nuc", ..) => spectral("normNuc", arguments),
        ("inf", _, None) => of_list(&NORM_INF, arguments),
        (_, [1.0], None) => of_list(&NORM1, arguments),
        (_, _, None) => PNORM.of_text([arguments, vec![order]].concat()),
        ("inf", _, Some(x)) if arguments.len() == 1 => max(row_sums(x)),
        (_, [1.0], Some(x)) if arguments.len() == 1 => max(row_sums(&x.transpose())),
        (_, [2.0], _) => spectral("sigma_max", arguments),
        _ => Expr::invalid("norm takes one matrix and the order 1, 2, inf, fro or nuc"),
    }
}

fn unit_ball(dual_norm: Expr) -> Option<Conjugate> {
    Some((0.0.into(), vec![dual_norm.at_most(1.0)]))
}

static NORM1: Reduction = Reduction {
    name: "norm1",
    parameter: None,
    formula: |x, _| Term::sum(x.iter().map(|x| x.then(Abs))),
    rule: |x, _| {
        let curvature = x.iter().map(|it| hinged(it.range)).fold(Affine, Curvature::plus);
        rule_of(curvature, x, sloping, total(x, Interval::abs))
    },
    domain: everywhere,
    prox: |v, t, _| Some(v.iter().map(|v| v - v.clamp(-t, t)).collect()),
    conjugate: |y, _| Some(zero_within(y, -1.0, 1.0)),
    epigraph: |problem, x, _| {
        Some(x.iter().map(|it| sum(above_hinge(problem, it, [-1.0, 1.0]))).sum())
    },
};

static NORM2: Reduction = Reduction {
    name: "norm2",
    parameter: None,
    formula: |x, _| Term::sum(x.iter().map(|x| x.pow(2))).pow((1, 2)),
    rule: |x, _| rule_of(Convex, x, sloping, total(x, |x| x.pow(2.into())).sqrt()),
    domain: everywhere,
    prox: |v, t, _| {
        let kept = (1.0 - t / v.iter().copied().fold(0.0, libm::hypot)).max(0.0);
        Some(v.iter().map(|v| kept * v).collect())
    },
    conjugate: |y, _| unit_ball(norm2(y)),
    epigraph: |problem, x, _| {
        let t = problem.variable(Shape::SCALAR);
        require_length(problem, &vector(x), &t);
        Some(t)
    },
};

static NORM_INF: Reduction = Reduction {
    name: "norm_inf",
    parameter: None,
    formula: |x, _| pairwise(&Vec::from_iter(x.iter().map(|x| x.then(Abs))), Term::max),
    rule: |x, _| rule_of(Convex, x, sloping, greatest(x, Interval::abs)),
    domain: everywhere,
    prox: |v, t, _| {
        let sizes = sorted_prox(&Vec::from_iter(v.iter().map(|v| v.abs())), t, &[1.0]);
        Some(sizes.iter().zip(v).map(|(size, &v)| size.max(0.0).copysign(v)).collect())
    },
    conjugate: |y, _| unit_ball(norm1(y)),
    epigraph: |problem, x, _| Some(above_all(problem, Shape::SCALAR, &[vector(x), -vector(x)])),
};

static PNORM: Reduction = Reduction {
    name: "pnorm",
    parameter: Some(|p, _| match numbers(p) {
        &[p] if p != 0.0 && p != 1.0 && exponent(p).is_some() => Ok(()),
        _ => {
            Err(format!("needs an order that is one number of moderate size and not 0, not {p:?}"))
        }
    }),
    formula: |x, p| {
        let p = order(p[0].value());
        let base = match p {
            _ if p < 0.into() => Some(Positive),
            _ if p < 1.into() => Some(Nonnegative),
            _ => (!(p / 2).is_integer()).then_some(Abs),
        };
        let sizes = Vec::from_iter(x.iter().map(|&x| base.map_or(x, |base| x.then(base))));
        if p.abs() <= PLAIN_ORDER.into() {
            return Term::sum(sizes.iter().map(|size| size.pow(p))).pow(p.recip());
        }
        let scale = Term::opaque(Scale { is_least: p.is_negative() }, x);
        scale * Term::sum(sizes.iter().map(|&size| (size / scale).pow(p))).pow(p.recip())
    },
    rule: |x, p| {
        let p = order(numbers(p[0].expr)[0]);
        let range = |base: fn(Interval) -> Interval| total(x, |x| base(x).pow(p)).pow(p.recip());
        match p > 1.into() {
            true => rule_of(Convex, x, sloping, range(Interval::abs)),
            false => rule_of(Concave, x, |_| Rising, range(|x| Nonnegative.enclose(x))),
        }
    },
    domain: |x, p| match numbers(&p[0])[0] {
        ..0.0 => x.iter().map(|x| x.above(0.0)).collect(),
        ..1.0 => x.iter().map(|x| x.at_least(0.0)).collect(),
        _ => Vec::new(),
    },
    prox: |v, t, p| Some(pnorm_prox(v, t, p[0])),
    conjugate: |y, p| {
        let p = order(numbers(&p[0])[0]);
        let q = (p / (p - 1)).to_f64()?;
        match p > 1.into() {
            true => unit_ball(pnorm(y, q)),
            false => Some((0.0.into(), vec![y.at_most(0.0), pnorm(-y, q).at_least(1.0)])),
        }
    },
    epigraph: |problem, x, p| {
        let (x, p) = (vector(x), numbers(p[0].expr)[0]);
        let (t, shares) = (problem.variable(Shape::SCALAR), problem.variable(x.shape()));
        problem.require(sum(&shares) - &t, Cone::Zero);
        let (columns, weight) = match p {
            ..0.0 => ([shares, x, t.clone()], 1.0 / (1.0 - p)),
            ..1.0 => ([x, t.clone(), shares], p),
            _ => ([shares, t.clone(), x], 1.0 / p),
        };
        require_rows(problem, columns, Cone::Power(weight));
        Some(t)
    },
};

/// The fraction that a checked order stands for.
fn order(p: f64) -> Rational64 {
    exponent(p).unwrap_or(Rational64::ONE)
}

/// The point is r·u, where r is its norm and each u solves r·u ± t·uᵖ⁻¹ = v. One root gives u, and another r.
fn pnorm_prox(v: &[f64], t: f64, p: f64) -> Vec<f64> {
    let side = (p - 1.0).signum();
    let unit = |r: f64, v: f64| {
        let target = if p > 1.0 { v.abs() } else { v };
        root(0.0, f64::MAX, |u| r * u + side * t * libm::pow(u, p - 1.0) - target)
    };
    // A norm that vanishes is stood in for by one too small to show.
    let least = f64::EPSILON.powi(2) * v.iter().fold(t, |scale, v| scale.max(v.abs()));
    let r = root(least, f64::MAX, |r| {
        p * (1.0 - v.iter().map(|&v| libm::pow(unit(r, v), p)).sum::<f64>())
    });
    match p > 1.0 {
        true if r == least => vec![0.0; v.len()],
        true => v.iter().map(|&v| (r * unit(r, v)).copysign(v)).collect(),
        false => v.iter().map(|&v| r * unit(r, v)).collect(),
    }
}

/// The size of the entry that dominates a norm, or 1 if that is zero. The norm is the same at any scale, so this counts
/// as a constant in derivatives.
struct Scale {
    is_least: bool,
}

impl Primitive for Scale {
    fn value(&self, x: &[f64]) -> f64 {
        let size =
            x.iter().map(|x| x.abs()).reduce(if self.is_least { f64::min } else { f64::max });
        size.filter(|&size| size > 0.0).unwrap_or(1.0)
    }

    fn gradient(&self, x: &[f64]) -> Vec<f64> {
        vec![0.0; x.len()]
    }

    fn hessian_times(&self, x: &[f64], _: &[f64]) -> Option<Vec<f64>> {
        Some(self.gradient(x))
    }

    fn enclose(&self, x: &[Interval]) -> Option<Interval> {
        let join = |a: Interval, b: Interval| if self.is_least { -(-a).max(-b) } else { a.max(b) };
        let size = x.iter().map(|x| x.abs()).reduce(join)?;
        Some(if size.low > 0.0 { size } else { size.hull(Interval::point(1.0)) })
    }
}
