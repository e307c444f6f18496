//! The inverse and the matrix fractional function, written out so that derivatives and enclosures follow.

use std::ops::Div;

use rankwise_linalg::symmetric_eigen;

use super::definition::{Definition, PLAIN, at_most, definite, square, symmetric};
use super::determinant::{MOST_EXPANDED, cofactor, expanded};
use super::enclose::table;
use super::epigraphs::above_fraction;
use super::spectrum::symmetric_part;
use super::{det, trace};
use crate::atoms::term::Term;
use crate::atoms::{abs, shrink_along};
use crate::graph::Unary::Positive;
use crate::{Constraint, Curvature, Expr, Interval, Shape};

/// The most rows of a matrix whose O(n³) operations are written out.
pub(super) const MOST_ROWS: usize = 128;

/// The inverse of a square matrix that has one.
pub fn inv(x: impl Into<Expr>) -> Expr {
    INV.of([x.into()])
}

/// xᵀP⁻¹x, or its trace if x is a matrix, for a positive definite P.
pub fn matrix_frac(x: impl Into<Expr>, p: impl Into<Expr>) -> Expr {
    MATRIX_FRAC.of([x.into(), p.into()])
}

const INV: Definition = Definition {
    name: "inv",
    shape: |x| at_most(MOST_ROWS, square(&x[0])?),
    formula: |x, _| inverse(&x[0]),
    domain: |x| vec![invertible(&x[0])],
    ..PLAIN
};

const MATRIX_FRAC: Definition = Definition {
    name: "matrix_frac",
    arity: 2,
    shape: |all| match (all[0].shape(), at_most(MOST_ROWS, symmetric(&all[1])?)?) {
        (x, p) if x.rows == p.rows => Ok(Shape::SCALAR),
        (x, p) => Err(format!("takes two arguments with as many rows, not {x} and {p}")),
    },
    formula: |all, shape| vec![fraction(&all[0], &all[1], shape)],
    curvature: Curvature::Convex,
    range: |_| Interval::NONNEGATIVE,
    domain: |all| vec![definite(&all[1])],
    prox: |v, t, p| {
        let eigen = symmetric_eigen(symmetric_part(p[0].values()).as_ref()).ok()?;
        let bends = Vec::from_iter(eigen.values.iter().map(|value| 2.0 / value));
        (v.shape().columns == 1 && eigen.values.iter().all(|&value| value > 0.0))
            .then(|| shrink_along(&eigen.vectors, &bends, v.values(), t).into())
    },
    conjugate: |y, p| {
        let form = y.transpose().matmul(p[0].matmul(y));
        Some((if y.shape().columns == 1 { form } else { trace(form) } / 4.0, vec![]))
    },
    epigraph: Some(|problem, all| above_fraction(problem, &all[0], &all[1])),
};

pub(super) fn invertible(x: &Expr) -> Constraint {
    abs(det(x)).above(0.0)
}

pub(super) fn dot<'a>(a: &[Term<'a>], b: &[Term<'a>]) -> Term<'a> {
    Term::sum(a.iter().zip(b).map(|(&a, &b)| a * b))
}

/// Cofactors if it is small, and else modified Gram–Schmidt on the rows, which is stable without pivots.
pub(super) fn inverse<'a>(x: &[Term<'a>]) -> Vec<Term<'a>> {
    let n = x.len().isqrt();
    if n <= MOST_EXPANDED {
        let determinant = expanded(x);
        // A number over zero is infinite, but zero over zero is undefined, as every entry must be.
        let divisor = determinant * Term::div(determinant, determinant);
        return table(n, |i, j| cofactor(x, j, i) / divisor);
    }
    // X = LQ, with L unit triangular and the rows of Q orthogonal.
    let (mut axes, mut lower) = (Vec::new(), Vec::new());
    for row in x.chunks(n) {
        let mut rest = row.to_vec();
        lower.push(components(&mut rest, &axes));
        axes.push((dot(&rest, &rest), rest));
    }
    // Each row y of the inverse solves yLQ = e.
    let rows = (0..n).flat_map(|i| {
        let mut unit = Vec::from_iter((0..n).map(|j| x[0].number(f64::from(i == j))));
        let mut y = components(&mut unit, &axes);
        for j in (0..n - 1).rev() {
            y[j] = y[j] - Term::sum((j + 1..n).map(|k| y[k] * lower[k][j]));
        }
        y
    });
    rows.collect()
}

/// Takes from a vector its part along each axis in turn, and gives their multiples. An axis comes after its square.
fn components<'a>(vector: &mut [Term<'a>], axes: &[(Term<'a>, Vec<Term<'a>>)]) -> Vec<Term<'a>> {
    let along = axes.iter().map(|(square, axis)| {
        let multiple = dot(vector, axis) / *square;
        vector.iter_mut().zip(axis).for_each(|(entry, &it)| *entry = *entry - multiple * it);
        multiple
    });
    along.collect()
}

/// With P = LDLᵀ, the sum of the squares of L⁻¹x over the pivots, which must be positive.
fn fraction<'a>(x: &[Term<'a>], p: &[Term<'a>], Shape { rows: n, columns }: Shape) -> Term<'a> {
    let (mut x, mut p, mut terms) = (x.to_vec(), p.to_vec(), Vec::new());
    for k in 0..n {
        let pivot = p[k * n + k].then(Positive);
        terms.push(Term::sum(x[k * columns..][..columns].iter().map(|it| it.pow(2))) / pivot);
        for i in k + 1..n {
            let factor = p[i * n + k] / pivot;
            for j in k + 1..=i {
                p[i * n + j] = p[i * n + j] - factor * p[j * n + k];
            }
            for j in 0..columns {
                x[i * columns + j] = x[i * columns + j] - factor * x[k * columns + j];
            }
        }
    }
    Term::sum(terms)
}
