//! The determinant of any square matrix.

use std::ops::{Div, Mul, Neg, Sub};

use rankwise_linalg::{MatRef, Svd};

use super::definition::{Definition, PLAIN, square};
use super::enclose::{table, total, within};
use super::spectrum::{Spectrum, from_axes, on_axes};
use crate::atoms::term::Term;
use crate::graph::Primitive;
use crate::{Expr, Interval, Shape};

/// Up to so many rows a determinant is written out as a polynomial, on which exact algebra can work.
pub(super) const MOST_EXPANDED: usize = 3;

/// The determinant.
pub fn det(x: impl Into<Expr>) -> Expr {
    DET.of([x.into()])
}

const DET: Definition = Definition {
    name: "det",
    shape: |x| square(&x[0]).map(|_| Shape::SCALAR),
    formula: |x, shape| match shape.rows <= MOST_EXPANDED {
        true => vec![expanded(&x[0])],
        false => vec![Term::opaque(Determinant(shape), &x[0])],
    },
    ..PLAIN
};

/// Laplace's expansion along the first row.
pub(super) fn expanded<'a>(x: &[Term<'a>]) -> Term<'a> {
    Term::sum((0..x.len().isqrt()).map(|j| x[j] * cofactor(x, 0, j)))
}

pub(super) fn cofactor<'a>(x: &[Term<'a>], row: usize, column: usize) -> Term<'a> {
    let n = x.len().isqrt();
    let past = |at: usize, gap: usize| at + usize::from(at >= gap);
    let minor = table(n - 1, |i, j| x[past(i, row) * n + past(j, column)]);
    let size = if n == 1 { x[0].number(1.0) } else { expanded(&minor) };
    if (row + column).is_multiple_of(2) { size } else { -size }
}

/// Elimination with the pivots whose `least_size` is greatest. It gives the signed product of the pivots, and the rows
/// that are left when none is sure to differ from zero.
fn eliminate<T>(x: &[T], one: T, least_size: fn(T) -> f64) -> (T, Vec<Vec<T>>)
where
    T: Copy + Neg<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
{
    let (mut product, mut rows) = (one, Vec::from_iter(x.chunks(x.len().isqrt()).map(Vec::from)));
    loop {
        let sizes = rows.iter().map(|row| least_size(row[0])).enumerate();
        let Some((place, _)) = sizes.filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))
        else {
            return (product, rows);
        };
        let pivot = rows.remove(place);
        product = product * if place.is_multiple_of(2) { pivot[0] } else { -pivot[0] };
        for row in &mut rows {
            let factor = row.remove(0) / pivot[0];
            row.iter_mut().zip(&pivot[1..]).for_each(|(entry, &it)| *entry = *entry - factor * it);
        }
    }
}

struct Determinant(Shape);

impl Determinant {
    /// The singular axes, on which derivatives need no inverse, and the sign that they contribute.
    fn axes(&self, x: &[f64]) -> Option<(Svd, f64)> {
        let axes = Spectrum::SingularValues.axes(x, self.0)?;
        let rotation = Spectrum::SingularValues.rebuilt(&axes, &vec![1.0; self.0.rows]);
        Some((axes, self.value(&rotation).signum()))
    }
}

/// The product of all values but those at two places, which may be the same.
fn others(values: &[f64], i: usize, j: usize) -> f64 {
    (0..values.len()).filter(|&k| k != i && k != j).map(|k| values[k]).product()
}

impl Primitive for Determinant {
    fn value(&self, x: &[f64]) -> f64 {
        let (product, rest) = eliminate(x, 1.0, f64::abs);
        if rest.is_empty() { product } else { 0.0 }
    }

    fn gradient(&self, x: &[f64]) -> Vec<f64> {
        let Some((axes, sign)) = self.axes(x) else { return vec![f64::NAN; x.len()] };
        from_axes(&axes, |i, j| if i == j { sign * others(&axes.s, i, i) } else { 0.0 })
    }

    fn hessian_times(&self, x: &[f64], direction: &[f64]) -> Option<Vec<f64>> {
        let ((axes, sign), n) = (self.axes(x)?, self.0.rows);
        let moved = on_axes(&axes, MatRef::from_row_major_slice(direction, n, n));
        let weight = |i, j| sign * others(&axes.s, i, j);
        Some(from_axes(&axes, |i, j| match i == j {
            true => (0..n).filter(|&k| k != i).map(|k| weight(i, k) * moved[(k, k)]).sum(),
            false => -weight(i, j) * moved[(j, i)],
        }))
    }

    fn enclose(&self, x: &[Interval]) -> Option<Interval> {
        let (product, rest) = eliminate(x, Interval::point(1.0), |it| it.abs().low);
        // Hadamard's inequality bounds what is left.
        let lengths = rest.iter().map(|row| within(total(row.len(), |j| row[j].abs()).high));
        Some(lengths.fold(product, Mul::mul))
    }
}
