//! Sylvester equations between quasi-triangular matrices (Bartels and Stewart), cut in halves so that
//! nearly all the work is in matrix products (Jonsson and Kågström).

use std::ops::Range;

use faer::{Accum, MatMut, MatRef};

use super::diagonal_blocks;
use crate::multiply;

/// Equations up to this size are solved by substitution.
const LEAF: usize = 16;

/// Overwrites `c` with the X for which AX + XBᵀ = C, where A and B are upper quasi-triangular. If an
/// eigenvalue of A is minus one of B, X is not finite.
///
/// # Panics
/// If the shapes do not agree.
pub fn solve_triangular_sylvester(a: MatRef<'_, f64>, b: MatRef<'_, f64>, c: MatMut<'_, f64>) {
    let (rows, columns) = c.shape();
    assert!(a.shape() == (rows, rows) && b.shape() == (columns, columns), "the shapes disagree");
    if rows.max(columns) <= LEAF {
        substitute(a, b, c);
    } else if rows >= columns {
        let cut = middle_cut(a);
        let (a11, a12, _, a22) = a.split_at(cut, cut);
        let (mut top, mut bottom) = c.split_at_row_mut(cut);
        solve_triangular_sylvester(a22, b, bottom.as_mut());
        multiply(top.as_mut(), Accum::Add, a12, bottom.as_ref(), -1.0);
        solve_triangular_sylvester(a11, b, top);
    } else {
        let cut = middle_cut(b);
        let (b11, b12, _, b22) = b.split_at(cut, cut);
        let (mut left, mut right) = c.split_at_col_mut(cut);
        solve_triangular_sylvester(a, b22, right.as_mut());
        multiply(left.as_mut(), Accum::Add, right.as_ref(), b12.transpose(), -1.0);
        solve_triangular_sylvester(a, b11, left);
    }
}

/// A row near the middle of a quasi-triangular matrix at which a diagonal block starts. The matrix
/// must have more than one block.
pub fn middle_cut(t: MatRef<'_, f64>) -> usize {
    let half = t.nrows() / 2;
    half + usize::from(t[(half, half - 1)] != 0.0)
}

/// A small matrix, by columns, padded with zeros so that loops over it have a fixed length.
type Leaf = [[f64; LEAF]; LEAF];

fn leaf(matrix: MatRef<'_, f64>) -> Leaf {
    let mut leaf = [[0.0; LEAF]; LEAF];
    MatMut::from_column_major_array_mut(&mut leaf)
        .get_mut(..matrix.nrows(), ..matrix.ncols())
        .copy_from(matrix);
    leaf
}

fn substitute(a: MatRef<'_, f64>, b: MatRef<'_, f64>, mut c: MatMut<'_, f64>) {
    let [row_blocks, column_blocks] = [a, b].map(|t| Vec::from_iter(diagonal_blocks(t)));
    let (a, b, mut rest) = (leaf(a), leaf(b), leaf(c.as_ref()));
    let mut x = [[0.0; LEAF]; LEAF];
    for columns in column_blocks.iter().rev() {
        for &Range { start: i, end } in row_blocks.iter().rev() {
            let solve = match (end - i, columns.len()) {
                (1, 1) => eliminate::<1, 1>,
                (1, _) => eliminate::<1, 2>,
                (_, 1) => eliminate::<2, 1>,
                _ => eliminate::<2, 2>,
            };
            solve([&a, &b], (i, columns.start), &mut rest, &mut x);
        }
        for j in columns.clone() {
            for (earlier, &weight) in rest.iter_mut().zip(&b[j]).take(columns.start) {
                subtract(earlier, weight, &x[j]);
            }
        }
    }
    c.copy_from(MatRef::from_column_major_array(&x).get(..c.nrows(), ..c.ncols()));
}

/// Solves for one block of X, and takes it from the `rest` of its columns of C.
fn eliminate<const P: usize, const Q: usize>(
    [a, b]: [&Leaf; 2],
    (row, column): (usize, usize),
    rest: &mut Leaf,
    x: &mut Leaf,
) {
    let block = solve_small::<P, Q>(
        |i, j| a[row + j][row + i],
        |i, j| b[column + j][column + i],
        |i, j| rest[column + j][row + i],
    );
    for (j, values) in (column..).zip(block) {
        for (i, value) in (row..).zip(values) {
            x[j][i] = value;
            subtract(&mut rest[j], value, &a[i]);
        }
    }
}

#[inline(always)]
fn subtract(from: &mut [f64; LEAF], weight: f64, column: &[f64; LEAF]) {
    from.iter_mut().zip(column).for_each(|(entry, x)| *entry -= weight * x);
}

/// The columns of the P × Q matrix X for which AX + XBᵀ = C, by Gaussian elimination. P and Q are 1 or 2.
#[inline(always)]
pub(super) fn solve_small<const P: usize, const Q: usize>(
    a: impl Fn(usize, usize) -> f64,
    b: impl Fn(usize, usize) -> f64,
    c: impl Fn(usize, usize) -> f64,
) -> [[f64; P]; Q] {
    let n = P * Q;
    let (mut rows, mut right) = ([[0.0; 4]; 4], [0.0; 4]);
    for unknown in 0..n {
        let (i, j) = (unknown % P, unknown / P);
        (0..P).for_each(|k| rows[unknown][k + j * P] += a(i, k));
        (0..Q).for_each(|k| rows[unknown][i + k * P] += b(j, k));
        right[unknown] = c(i, j);
    }
    for k in 0..n {
        for i in k + 1..n {
            if rows[i][k].abs() > rows[k][k].abs() {
                rows.swap(i, k);
                right.swap(i, k);
            }
        }
        rows[k][k] = 1.0 / rows[k][k];
        for i in k + 1..n {
            let weight = rows[i][k] * rows[k][k];
            (k + 1..n).for_each(|j| rows[i][j] -= weight * rows[k][j]);
            right[i] -= weight * right[k];
        }
    }
    for k in (0..n).rev() {
        right[k] = (k + 1..n).fold(right[k], |rest, j| rest - rows[k][j] * right[j]) * rows[k][k];
    }
    std::array::from_fn(|j| std::array::from_fn(|i| right[i + j * P]))
}
