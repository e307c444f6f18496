//! The trace and the diagonal.

use super::definition::{Definition, PLAIN, square};
use crate::atoms::term::Term;
use crate::{Array, Curvature, Expr, Interval, Shape};

/// The sum of a square matrix's diagonal.
pub fn trace(x: impl Into<Expr>) -> Expr {
    TRACE.of([x.into()])
}

/// The diagonal matrix of a vector, or the diagonal of a square matrix.
pub fn diag(x: impl Into<Expr>) -> Expr {
    let x = x.into();
    match x.shape() {
        Shape { rows, columns } if rows == columns => {
            let places = (0..rows).map(|at| at * (rows + 1));
            Expr::gather(vec![x], places.collect(), Shape::vector(rows))
        }
        _ => DIAG.of([x]),
    }
}

pub(super) fn identity(shape: Shape) -> Expr {
    Array::from_fn(shape, |i, j| f64::from(i == j)).into()
}

const TRACE: Definition = Definition {
    name: "trace",
    shape: |x| square(&x[0]).map(|_| Shape::SCALAR),
    formula: |x, shape| vec![Term::sum(x[0].iter().copied().step_by(shape.rows + 1))],
    curvature: Curvature::Affine,
    range: |x| Interval::point(x.expr.shape().rows as f64) * x.range,
    conjugate: |y, _| Some((0.0.into(), vec![y.equals(identity(y.shape()))])),
    ..PLAIN
};

const DIAG: Definition = Definition {
    name: "diag",
    shape: |x| match x[0].shape() {
        Shape { rows: 1, columns: n } | Shape { rows: n, columns: 1 } => {
            Ok(Shape { rows: n, columns: n })
        }
        shape => Err(format!("takes a vector or a square matrix, not {shape}")),
    },
    formula: |x, shape| {
        let (n, zero) = (shape.size(), x[0][0].number(0.0));
        (0..n * n).map(|at| if at % (n + 1) == 0 { x[0][at / n] } else { zero }).collect()
    },
    curvature: Curvature::Affine,
    range: |x| x.range.hull(Interval::point(0.0)),
    ..PLAIN
};
