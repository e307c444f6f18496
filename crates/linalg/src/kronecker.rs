//! Products that pair every row of one matrix with every row of another.

use faer::{Mat, MatRef};
use rankwise_core::{Error, Result, check_memory};
use rayon::prelude::*;

/// The Kronecker product: the block (i, j) is `a[i, j] · b`.
pub fn kronecker(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Result<Mat<f64>> {
    paired_columns(a, b, a.ncols().saturating_mul(b.ncols()), |j| (j / b.ncols(), j % b.ncols()))
}

/// The Khatri-Rao product: column j is the Kronecker product of column j of `a` and column j of `b`.
pub fn khatri_rao(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Result<Mat<f64>> {
    if a.ncols() != b.ncols() {
        let (ours, theirs) = (a.ncols(), b.ncols());
        return Err(Error::Data(format!("one matrix has {ours} columns, the other {theirs}")));
    }
    paired_columns(a, b, a.ncols(), |j| (j, j))
}

fn paired_columns(
    a: MatRef<'_, f64>,
    b: MatRef<'_, f64>,
    columns: usize,
    pair: impl Fn(usize) -> (usize, usize) + Sync,
) -> Result<Mat<f64>> {
    let (rows, height) = (a.nrows().saturating_mul(b.nrows()), b.nrows());
    check_memory("the product", rows, columns)?;
    let mut out = Mat::zeros(rows, columns);
    let share = (1 << 16) / rows.max(1) + 1;
    out.par_col_iter_mut().with_min_len(share).enumerate().for_each(|(j, mut out)| {
        let (left, right) = pair(j);
        for (i, &factor) in a.col(left).iter().enumerate() {
            faer::zip!(out.as_mut().subrows_mut(i * height, height), b.col(right))
                .for_each(|faer::unzip!(slot, value)| *slot = factor * *value);
        }
    });
    Ok(out)
}
