//! The start from the leading eigenvectors of the regularised adjacency matrix.

use rankwise_core::{Csr, CsrView, Observer, Result};
use rankwise_linalg::{
    Eigen, Lanczos, Mat, MatRef, SparseOperator, Svd, TruncatedSvd, product, pseudo_inverse,
    scale_columns,
};

use super::graph::{neighbours, row_sums};
use super::shares::{Shares, leading};
use super::{Graph, Structure};

/// The noise of the edges moves the eigenvectors far more than a residual of this size.
const TOLERANCE: f64 = 0.02;

/// The nodes' shares.
pub fn start(
    graph: &Graph,
    k: usize,
    structure: Structure,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Shares> {
    let degrees = row_sums(graph.symmetric());
    let scales = regularizers(&degrees);
    let points = if structure == Structure::General {
        singular_points(graph, k, seed, observer)?
    } else {
        let matrix = scaled(graph.symmetric(), &scales, &scales)?;
        let solver = Lanczos::new(k).seed(seed).tolerance(TOLERANCE).observer(observer);
        let Eigen { values, mut vectors } = solver.solve(&SparseOperator::new(&matrix))?.model;
        scale_columns(&mut vectors, values.iter().copied());
        vectors
    };
    // A node's point mixes those of the pure nodes, each in proportion to its length as the scaling leaves it.
    let pure = successive_projection(points.as_ref(), k);
    let corners = Mat::from_fn(k, points.ncols(), |corner, axis| {
        let Some(&node) = pure.get(corner) else { return 0.0 };
        points[(node, axis)] / (degrees[node] * scales[node])
    });
    let mixes = product(points.as_ref(), pseudo_inverse(corners.as_ref())?.as_ref());
    Ok(positive_shares(graph, mixes.as_ref()))
}

/// Shares in proportion to each row's positive entries. A node that has edges always gets a community.
pub fn positive_shares(graph: &Graph, amounts: MatRef<'_, f64>) -> Shares {
    let of_node = |node: usize| {
        let row = (0..amounts.ncols()).map(move |at| (at as u32, amounts[(node, at)]));
        let best = leading(row.clone()).map_or(0, |best| best.0);
        let kept = move |(at, amount): (u32, f64)| {
            (at, if at == best { amount.max(f64::MIN_POSITIVE) } else { amount })
        };
        row.map(kept).filter(move |_| graph.is_linked(node))
    };
    (0..graph.nodes()).map(of_node).collect()
}

/// 1/√(d + mean d). Without the mean, the eigenvectors settle on small, loosely attached pieces of the graph.
pub fn regularizers(degrees: &[f64]) -> Vec<f64> {
    let linked = degrees.iter().filter(|&&degree| degree > 0.0).count();
    let mean = degrees.iter().sum::<f64>() / linked as f64;
    degrees.iter().map(|degree| (degree + mean).sqrt().recip()).collect()
}

fn scaled(matrix: CsrView<'_>, rows: &[f64], columns: &[f64]) -> Result<Csr> {
    let row =
        |i| neighbours(matrix, i).map(move |(j, value)| (j as u32, rows[i] * value * columns[j]));
    Csr::from_rows(matrix.ncols(), (0..matrix.nrows()).map(row))
}

/// Each node as a sender and, if edges have directions, as a receiver.
fn singular_points(
    graph: &Graph,
    k: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Mat<f64>> {
    let scales = Vec::from_iter(graph.degrees.iter().map(|side| regularizers(side)));
    let matrix = scaled(graph.sides[0].view(), &scales[0], &scales[scales.len() - 1])?;
    let solver = TruncatedSvd::new(k).seed(seed).tolerance(TOLERANCE).observer(observer);
    let Svd { u, s, v } = solver.solve(&SparseOperator::new(&matrix))?.model;
    let entry = |node, axis: usize| [&u, &v][axis / k][(node, axis % k)] * s[axis % k];
    Ok(Mat::from_fn(graph.nodes(), k * scales.len(), entry))
}

/// Up to k rows, each the farthest from the span of those before it.
fn successive_projection(points: MatRef<'_, f64>, k: usize) -> Vec<usize> {
    let mut distances = vec![0.0; points.nrows()];
    let add_squares = |distances: &mut [f64], columns: MatRef<'_, f64>, sign: f64| {
        for column in columns.col_iter() {
            distances.iter_mut().zip(column.iter()).for_each(|(sum, x)| *sum += sign * x * x);
        }
    };
    add_squares(&mut distances, points, 1.0);
    let negligible = 1e-12 * distances.iter().copied().fold(0.0, f64::max);
    let (mut basis, mut chosen) = (Mat::<f64>::zeros(points.ncols(), k), Vec::new());
    while chosen.len() < k
        && let Some((row, distance)) = leading(distances.iter().copied().enumerate())
        && distance > negligible
    {
        let point = points.subrows(row, 1).transpose();
        let rest = point - product(basis.as_ref(), product(basis.transpose(), point).as_ref());
        let direction = &rest / rest.norm_l2();
        add_squares(&mut distances, product(points, direction.as_ref()).as_ref(), -1.0);
        basis.col_mut(chosen.len()).copy_from(direction.col(0));
        chosen.push(row);
    }
    chosen
}
