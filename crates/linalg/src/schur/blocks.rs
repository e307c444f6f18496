//! The 1 × 1 and 2 × 2 blocks on the diagonal of a quasi-triangular matrix.

use std::ops::Range;

use faer::{MatRef, c64};

use crate::unit_scale;

/// The rows of each diagonal block of a quasi-triangular matrix, from the top.
pub fn diagonal_blocks(t: MatRef<'_, f64>) -> impl Iterator<Item = Range<usize>> {
    let block = move |i: usize| {
        let is_pair = i + 1 < t.nrows() && t[(i + 1, i)] != 0.0;
        (i < t.nrows()).then_some(i..i + 1 + usize::from(is_pair))
    };
    std::iter::successors(block(0), move |last| block(last.end))
}

/// The eigenvalues of a quasi-triangular matrix, one for each row.
pub fn triangular_eigenvalues(t: MatRef<'_, f64>) -> Vec<c64> {
    let mut values = Vec::with_capacity(t.nrows());
    for Range { start: i, end } in diagonal_blocks(t) {
        if end == i + 1 {
            values.push(c64::new(t[(i, i)], 0.0));
        } else {
            values.extend(Pair::new(|row, column| t[(i + row, i + column)]).values);
        }
    }
    values
}

/// The eigenvalues of a 2 × 2 matrix.
pub(super) struct Pair {
    /// If they are real, the second is the nearer to the last diagonal entry.
    pub values: [c64; 2],
    /// If they are real, an eigenvector of the first.
    pub vector: Option<[f64; 2]>,
}

impl Pair {
    pub fn new(entry: impl Fn(usize, usize) -> f64) -> Self {
        let [a, b, c, d] = [entry(0, 0), entry(0, 1), entry(1, 0), entry(1, 1)];
        let half = 0.5 * (a - d);
        let scale = unit_scale(half.abs().max(b.abs()).max(c.abs()));
        let discriminant = (half * scale).powi(2) + (b * scale) * (c * scale);
        let root = discriminant.abs().sqrt() / scale;
        if discriminant < 0.0 {
            let value = c64::new(0.5 * (a + d), root);
            return Self { values: [value, value.conj()], vector: None };
        }
        let offset = half + root.copysign(half);
        let second = if offset == 0.0 { d } else { d - b / offset * c };
        Self { values: [d + offset, second].map(c64::from), vector: Some([offset, c]) }
    }
}
