//! Symmetric matrices stored as one triangle, which halves every product with a symmetric tensor.

use rankwise_linalg::{Mat, MatRef};

/// The number of pairs j ≤ i below `length`.
pub(crate) fn pair_count(length: usize) -> usize {
    length * (length + 1) / 2
}

/// The place of a pair, in either order.
pub(crate) fn pair_place(i: usize, j: usize) -> usize {
    pair_count(i.max(j)) + i.min(j)
}

/// For each column a of `left` and b of `right`, the triangle of (a bᵀ + b aᵀ) / 2.
pub(crate) fn pair_products(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let (left, right) = (left.to_owned(), right.to_owned());
    let mut pairs = Mat::zeros(pair_count(left.nrows()), left.ncols());
    for column in 0..left.ncols() {
        let (a, b) = (left.col_as_slice(column), right.col_as_slice(column));
        let triangle = pairs.col_as_slice_mut(column);
        for i in 0..a.len() {
            let (a_i, b_i) = (0.5 * a[i], 0.5 * b[i]);
            for ((pair, a_j), b_j) in triangle[pair_count(i)..][..=i].iter_mut().zip(a).zip(b) {
                *pair = a_i * b_j + b_i * a_j;
            }
        }
    }
    pairs
}
