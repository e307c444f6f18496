//! Bounds on eigenvalues and singular values by linear matrix inequalities, which only the barrier method takes.

use crate::{Array, Cone, Epigraph, Expr, Shape, atoms};

/// The epigraph of the atom of this name at an affine matrix.
pub(super) fn epigraph(problem: &mut dyn Epigraph, name: &str, x: &Expr) -> Option<Expr> {
    let Shape { rows, columns } = x.shape();
    let square = |n: usize| Shape { rows: n, columns: n };
    let diagonal = |t: &Expr, n: usize| t * Array::from_fn(square(n), |i, j| f64::from(i == j));
    let (bound, matrix) = match name {
        "lambda_max" | "lambda_min" => {
            let t = problem.variable(Shape::SCALAR);
            let excess = diagonal(&t, rows) - x;
            (t, if name == "lambda_max" { excess } else { -excess })
        }
        "sigma_max" => {
            let t = problem.variable(Shape::SCALAR);
            let matrix = bordered(x, diagonal(&t, rows), diagonal(&t, columns));
            (t, matrix)
        }
        "normNuc" => {
            let [u, v] = [rows, columns].map(|n| problem.variable(square(n)));
            ((atoms::trace(&u) + atoms::trace(&v)) / 2.0, bordered(x, u, v))
        }
        _ => return None,
    };
    problem.require(matrix, Cone::Semidefinite);
    Some(bound)
}

/// The matrix with these two on its diagonal, X above them and Xᵀ below.
fn bordered(x: &Expr, first: Expr, last: Expr) -> Expr {
    let Shape { rows: m, columns: n } = x.shape();
    let places = (0..(m + n).pow(2)).map(|at| match (at / (m + n), at % (m + n)) {
        (i, j) if i < m && j < m => m * n + i * m + j,
        (i, j) if i >= m && j >= m => m * n + m * m + (i - m) * n + j - m,
        (i, j) => i.min(j) * n + i.max(j) - m,
    });
    let shape = Shape { rows: m + n, columns: m + n };
    Expr::gather(vec![x.clone(), first, last], places.collect(), shape)
}
