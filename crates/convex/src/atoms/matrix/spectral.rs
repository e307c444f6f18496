//! Functions of a matrix's eigenvalues or singular values.

use super::definition::{Definition, PLAIN, definite, semidefinite, symmetric};
use super::epigraphs::{
    above_eigenvalues, above_fraction, above_largest, above_nuclear_norm, above_singular_values,
    below_log_det,
};
use super::linear::identity;
use super::spectrum::Spectrum::{Eigenvalues, SingularValues};
use super::{matrix_power, trace};
use crate::Curvature::{Concave, Convex};
use crate::atoms::entrywise::Conjugate;
use crate::atoms::registry::{folded, numbers};
use crate::atoms::{geo_mean, inv_pos, log, max, min, norm_inf, norm1, sum, sum_largest};
use crate::{Argument, Constraint, Expr, Interval, Relation, Shape};

/// The logarithm of the determinant of a positive definite matrix.
pub fn log_det(x: impl Into<Expr>) -> Expr {
    LOG_DET.of([x.into()])
}

/// The n-th root of the determinant of a positive semidefinite matrix with n rows.
pub fn det_rootn(x: impl Into<Expr>) -> Expr {
    DET_ROOTN.of([x.into()])
}

/// The trace of the inverse of a positive definite matrix.
pub fn tr_inv(x: impl Into<Expr>) -> Expr {
    TR_INV.of([x.into()])
}

/// The largest eigenvalue of a symmetric matrix.
pub fn lambda_max(x: impl Into<Expr>) -> Expr {
    LAMBDA_MAX.of([x.into()])
}

/// The smallest eigenvalue of a symmetric matrix.
pub fn lambda_min(x: impl Into<Expr>) -> Expr {
    LAMBDA_MIN.of([x.into()])
}

/// The sum of the `k` largest eigenvalues of a symmetric matrix.
pub fn lambda_sum_largest(x: impl Into<Expr>, k: impl Into<Expr>) -> Expr {
    SUM_LARGEST.of([x.into(), folded(k.into())])
}

/// The sum of the `k` smallest eigenvalues of a symmetric matrix.
pub fn lambda_sum_smallest(x: impl Into<Expr>, k: impl Into<Expr>) -> Expr {
    SUM_SMALLEST.of([x.into(), folded(k.into())])
}

/// The largest singular value, which is the spectral norm.
pub fn sigma_max(x: impl Into<Expr>) -> Expr {
    SIGMA_MAX.of([x.into()])
}

/// The sum of the singular values, which is the nuclear norm. In text it is `normNuc`.
pub fn norm_nuc(x: impl Into<Expr>) -> Expr {
    NORM_NUC.of([x.into()])
}

/// Holds every eigenvalue.
fn reach(x: &Argument<'_>) -> Interval {
    x.range.hull(-x.range) * Interval::point(x.expr.shape().rows as f64)
}

fn with_count(x: &[Expr]) -> Result<Shape, String> {
    let rows = symmetric(&x[0])?.rows;
    match numbers(&x[1]) {
        &[k] if k > 0.0 && k <= rows as f64 => Ok(Shape::SCALAR),
        _ => Err(format!("needs a count above 0 and up to {rows}, not {:?}", x[1])),
    }
}

/// The conjugate of the sum of the k largest eigenvalues.
fn fantope(y: &Expr, k: &Expr) -> Option<Conjugate> {
    let mut domain = vec![semidefinite(y), trace(y).equals(k)];
    if numbers(k)[0] > 1.0 {
        domain.push(Constraint::new(identity(y.shape()), Relation::Semidefinite, y));
    }
    Some((0.0.into(), domain))
}

const LOG_DET: Definition = Definition {
    name: "log_det",
    formula: |x, shape| Eigenvalues.term(&x[0], shape, |it| sum(log(it))),
    curvature: Concave,
    domain: |x| vec![definite(&x[0])],
    prox: |v, t, _| Eigenvalues.prox(v, t, |it| -sum(log(it))),
    conjugate: |y, _| Some((-log_det(-y) - y.shape().rows as f64, vec![definite(-y)])),
    epigraph: Some(|problem, x| below_log_det(problem, &x[0])),
    ..PLAIN
};

const DET_ROOTN: Definition = Definition {
    name: "det_rootn",
    formula: |x, shape| Eigenvalues.term(&x[0], shape, geo_mean),
    curvature: Concave,
    range: |_| Interval::NONNEGATIVE,
    domain: |x| vec![semidefinite(&x[0])],
    prox: |v, t, _| Eigenvalues.prox(v, t, |it| -geo_mean(it)),
    conjugate: |y, _| {
        let scaled = y.shape().rows as f64 * det_rootn(-y);
        Some((0.0.into(), vec![semidefinite(-y), scaled.at_least(1.0)]))
    },
    ..PLAIN
};

const TR_INV: Definition = Definition {
    name: "tr_inv",
    formula: |x, shape| Eigenvalues.term(&x[0], shape, |it| sum(inv_pos(it))),
    curvature: Convex,
    range: |_| Interval::NONNEGATIVE,
    domain: |x| vec![definite(&x[0])],
    prox: |v, t, _| Eigenvalues.prox(v, t, |it| sum(inv_pos(it))),
    conjugate: |y, _| {
        let value = -2.0 * trace(matrix_power(-y, 0.5));
        value.check().ok().map(|()| (value, vec![semidefinite(-y)]))
    },
    epigraph: Some(|problem, x| above_fraction(problem, &identity(x[0].shape()), &x[0])),
    ..PLAIN
};

const LAMBDA_MAX: Definition = Definition {
    name: "lambda_max",
    formula: |x, shape| Eigenvalues.term(&x[0], shape, max),
    curvature: Convex,
    range: |x| Interval::new(x.range.low, reach(x).high),
    prox: |v, t, _| Eigenvalues.prox(v, t, max),
    conjugate: |y, _| fantope(y, &1.0.into()),
    epigraph: Some(|problem, x| above_eigenvalues(problem, &x[0])),
    ..PLAIN
};

const LAMBDA_MIN: Definition = Definition {
    name: "lambda_min",
    formula: |x, shape| Eigenvalues.term(&x[0], shape, min),
    curvature: Concave,
    range: |x| Interval::new(reach(x).low, x.range.high),
    prox: |v, t, _| Eigenvalues.prox(v, t, |it| -min(it)),
    conjugate: |y, _| fantope(&-y, &1.0.into()),
    epigraph: Some(|problem, x| -above_eigenvalues(problem, &-&x[0])),
    ..PLAIN
};

const SUM_LARGEST: Definition = Definition {
    name: "lambda_sum_largest",
    arity: 2,
    shape: with_count,
    formula: |x, shape| Eigenvalues.term(&x[0], shape, |it| sum_largest(it, x[1][0].value())),
    curvature: Convex,
    prox: |v, t, k| Eigenvalues.prox(v, t, |it| sum_largest(it, k[0].clone())),
    conjugate: |y, k| fantope(y, &k[0]),
    epigraph: Some(|problem, x| above_largest(problem, &x[0], &x[1])),
    ..PLAIN
};

const SUM_SMALLEST: Definition = Definition {
    name: "lambda_sum_smallest",
    formula: |x, shape| Eigenvalues.term(&x[0], shape, |it| -sum_largest(-it, x[1][0].value())),
    curvature: Concave,
    prox: |v, t, k| Eigenvalues.prox(v, t, |it| sum_largest(-it, k[0].clone())),
    conjugate: |y, k| fantope(&-y, &k[0]),
    epigraph: Some(|problem, x| -above_largest(problem, &-&x[0], &x[1])),
    ..SUM_LARGEST
};

const SIGMA_MAX: Definition = Definition {
    name: "sigma_max",
    shape: |_| Ok(Shape::SCALAR),
    formula: |x, shape| SingularValues.term(&x[0], shape, max),
    curvature: Convex,
    range: |_| Interval::NONNEGATIVE,
    prox: |v, t, _| SingularValues.prox(v, t, norm_inf),
    conjugate: |y, _| Some((0.0.into(), vec![norm_nuc(y).at_most(1.0)])),
    epigraph: Some(|problem, x| above_singular_values(problem, &x[0])),
    ..PLAIN
};

const NORM_NUC: Definition = Definition {
    name: "normNuc",
    formula: |x, shape| SingularValues.term(&x[0], shape, sum),
    prox: |v, t, _| SingularValues.prox(v, t, norm1),
    conjugate: |y, _| Some((0.0.into(), vec![sigma_max(y).at_most(1.0)])),
    epigraph: Some(|problem, x| above_nuclear_norm(problem, &x[0])),
    ..SIGMA_MAX
};
