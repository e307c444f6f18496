//! The conic constraints from which epigraphs are made.

use crate::{Cone, Epigraph, Expr, Shape};

/// A new variable t of this shape, such that each row of the `columns` that are made from it lies in the cone.
pub(super) fn bounded(
    problem: &mut dyn Epigraph,
    shape: Shape,
    cone: Cone,
    columns: impl FnOnce(Expr) -> [Expr; 3],
) -> Expr {
    let t = problem.variable(shape);
    require_rows(problem, columns(t.clone()), cone);
    t
}

/// Requires the three entries at each place to lie in a cone. A scalar is at every place.
pub(super) fn require_rows(problem: &mut dyn Epigraph, columns: [Expr; 3], cone: Cone) {
    let [a, b, c] = columns.each_ref().map(|column| column.shape().size());
    let rows = a.max(b).max(c);
    let places = (0..rows).flat_map(|row| [row % a, a + row % b, a + b + row % c]);
    problem
        .require(Expr::gather(columns.into(), places.collect(), Shape { rows, columns: 3 }), cone);
}

/// A new variable that is at least each of these.
pub(super) fn above_all(problem: &mut dyn Epigraph, shape: Shape, bounds: &[Expr]) -> Expr {
    let t = problem.variable(shape);
    bounds.iter().for_each(|bound| problem.require(&t - bound, Cone::Nonnegative));
    t
}

/// A bound on eˣ.
pub(super) fn above_exp(problem: &mut dyn Epigraph, x: &Expr) -> Expr {
    bounded(problem, x.shape(), Cone::Exponential, |t| [x.clone(), 1.0.into(), t])
}

/// A bound on each x²/y.
pub(super) fn above_square(problem: &mut dyn Epigraph, x: &Expr, y: &Expr) -> Expr {
    bounded(problem, x.shape(), Cone::SecondOrder, |t| [&t + y, &t - y, 2.0 * x])
}

/// Requires the length of `x` to be at most `bound`.
pub(super) fn require_length(problem: &mut dyn Epigraph, x: &Expr, bound: &Expr) {
    problem.require(Expr::stack([bound, x]).transpose(), Cone::SecondOrder);
}
