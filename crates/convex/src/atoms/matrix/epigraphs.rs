//! Bounds on eigenvalues and singular values by linear matrix inequalities.

use super::linear::identity;
use super::trace;
use crate::atoms::cones::bounded;
use crate::atoms::sum;
use crate::{Cone, Epigraph, Expr, Shape};

pub(super) fn above_eigenvalues(problem: &mut dyn Epigraph, x: &Expr) -> Expr {
    let t = problem.variable(Shape::SCALAR);
    problem.require(&t * identity(x.shape()) - x, Cone::Semidefinite);
    t
}

/// A bound on the sum of the `k` largest eigenvalues.
pub(super) fn above_largest(problem: &mut dyn Epigraph, x: &Expr, k: &Expr) -> Expr {
    let (level, excess) = (problem.variable(Shape::SCALAR), symmetric(problem, x.shape().rows));
    problem.require(excess.clone(), Cone::Semidefinite);
    problem.require(&excess + &level * identity(x.shape()) - x, Cone::Semidefinite);
    k * level + trace(excess)
}

pub(super) fn above_singular_values(problem: &mut dyn Epigraph, x: &Expr) -> Expr {
    let (t, Shape { rows, columns }) = (problem.variable(Shape::SCALAR), x.shape());
    let [first, last] = [rows, columns].map(|n| &t * identity(square(n)));
    require_bordered(problem, x, first, last);
    t
}

pub(super) fn above_nuclear_norm(problem: &mut dyn Epigraph, x: &Expr) -> Expr {
    let [first, last] = [x.shape().rows, x.shape().columns].map(|n| symmetric(problem, n));
    require_bordered(problem, x, first.clone(), last.clone());
    (trace(first) + trace(last)) / 2.0
}

/// A bound on tr(XᵀP⁻¹X).
pub(super) fn above_fraction(problem: &mut dyn Epigraph, x: &Expr, p: &Expr) -> Expr {
    let last = symmetric(problem, x.shape().columns);
    require_bordered(problem, x, p.clone(), last.clone());
    trace(last)
}

/// The determinant is the greatest product of the diagonal D of a triangular Z with X ⪰ ZD⁻¹Zᵀ.
pub(super) fn below_log_det(problem: &mut dyn Epigraph, x: &Expr) -> Expr {
    let (n, shape) = (x.shape().rows, x.shape());
    let (entries, zero) = (triangle(problem, n), n * (n + 1) / 2);
    let kept = |is_kept: fn(usize, usize) -> bool| {
        let place = |at: usize| if is_kept(at / n, at % n) { place(at / n, at % n) } else { zero };
        Expr::gather(vec![entries.clone(), 0.0.into()], (0..n * n).map(place).collect(), shape)
    };
    require_bordered(problem, &kept(|i, j| i >= j), x.clone(), kept(|i, j| i == j));
    let column = Shape { rows: n, columns: 1 };
    let diagonal = Expr::gather(vec![entries], (0..n).map(|i| place(i, i)).collect(), column);
    sum(bounded(problem, column, Cone::Exponential, |t| [t, 1.0.into(), diagonal]))
}

fn square(n: usize) -> Shape {
    Shape { rows: n, columns: n }
}

/// New variables for the lower triangle of a matrix.
fn triangle(problem: &mut dyn Epigraph, n: usize) -> Expr {
    problem.variable(Shape { rows: n * (n + 1) / 2, columns: 1 })
}

/// The place in a triangle of an entry or its mirror image.
fn place(i: usize, j: usize) -> usize {
    i.max(j) * (i.max(j) + 1) / 2 + i.min(j)
}

fn symmetric(problem: &mut dyn Epigraph, n: usize) -> Expr {
    let places = (0..n * n).map(|at| place(at / n, at % n));
    Expr::gather(vec![triangle(problem, n)], places.collect(), square(n))
}

/// Requires the matrix with these two on its diagonal, X above them and Xᵀ below to be semidefinite.
fn require_bordered(problem: &mut dyn Epigraph, x: &Expr, first: Expr, last: Expr) {
    let Shape { rows: m, columns: n } = x.shape();
    let places = (0..(m + n).pow(2)).map(|at| match (at / (m + n), at % (m + n)) {
        (i, j) if i < m && j < m => m * n + i * m + j,
        (i, j) if i >= m && j >= m => m * n + m * m + (i - m) * n + j - m,
        (i, j) => i.min(j) * n + i.max(j) - m,
    });
    let matrix = Expr::gather(vec![x.clone(), first, last], places.collect(), square(m + n));
    problem.require(matrix, Cone::Semidefinite);
}
