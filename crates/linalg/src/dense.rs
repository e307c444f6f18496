//! Dense products. The work is cut by shape alone and each piece runs on one thread, so the bits
//! do not depend on how many threads there are.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// Below this many multiplications a product is not worth sharing out.
const PIECE_WORK: usize = 1 << 21;

/// The product `left · right`, in parallel.
///
/// # Panics
/// If the inner dimensions differ.
pub fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut out = Mat::zeros(left.nrows(), right.ncols());
    add_product(out.as_mut(), left, right, 1.0);
    out
}

/// The Gram matrix `columnsᵀ · columns`.
pub fn gram(columns: MatRef<'_, f64>) -> Mat<f64> {
    product(columns.transpose(), columns)
}

/// `out += factor · left · right`.
pub(crate) fn add_product(
    mut out: MatMut<'_, f64>,
    left: MatRef<'_, f64>,
    right: MatRef<'_, f64>,
    factor: f64,
) {
    let (rows, inner, columns) = (left.nrows(), left.ncols(), right.ncols());
    // A piece much shorter than this would spend its time packing the other operand.
    let worth_halving = |length: usize| length >= 512;
    if rows.saturating_mul(inner).saturating_mul(columns) < PIECE_WORK
        || !worth_halving(rows.max(inner).max(columns))
    {
        matmul(out, Accum::Add, left, right, factor, Par::Seq);
    } else if inner > rows.max(columns) {
        let ((left_a, left_b), (right_a, right_b)) =
            (left.split_at_col(inner / 2), right.split_at_row(inner / 2));
        let ((), rest) = rayon::join(
            || add_product(out.as_mut(), left_a, right_a, factor),
            || product(left_b, right_b),
        );
        faer::zip!(out, &rest).for_each(|faer::unzip!(sum, term)| *sum += factor * term);
    } else if rows >= columns {
        let ((out_a, out_b), (left_a, left_b)) =
            (out.split_at_row_mut(rows / 2), left.split_at_row(rows / 2));
        rayon::join(
            || add_product(out_a, left_a, right, factor),
            || add_product(out_b, left_b, right, factor),
        );
    } else {
        add_product(out.transpose_mut(), right.transpose(), left.transpose(), factor);
    }
}
