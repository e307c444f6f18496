//! What the singular values say of a dense matrix. Each function costs at most one dense SVD.

use faer::{Mat, MatRef};
use rankwise_core::Result;

use crate::{Lu, Svd, TruncatedSvd, product, scale_columns, singular_values, svd};

/// How many of the falling singular `values` of a matrix of this shape stand clear of rounding: those
/// above max(n, d) · ε · σ₁.
pub fn significant_count(values: &[f64], (rows, columns): (usize, usize)) -> usize {
    let cutoff = rows.max(columns) as f64 * f64::EPSILON * values.first().unwrap_or(&0.0);
    values.partition_point(|&value| value > cutoff)
}

/// The number of singular values that stand clear of rounding, by [`significant_count`].
pub fn numerical_rank(matrix: MatRef<'_, f64>) -> Result<usize> {
    Ok(significant_count(&singular_values(matrix)?, matrix.shape()))
}

/// The largest singular value over the smallest; infinite if that is zero. That of a square matrix of more than
/// 256 rows is the product of its norm and its inverse's, to about six digits, which is several times quicker.
pub fn condition_number(matrix: MatRef<'_, f64>) -> Result<f64> {
    if matrix.nrows() > 256
        && let Ok(inverse) = Lu::new(matrix).map(|lu| lu.inverse())
        && inverse.is_all_finite()
    {
        let norm =
            |matrix| TruncatedSvd::new(1).tolerance(1e-5).solve(&matrix).map(|fit| fit.model.s[0]);
        return Ok(norm(matrix)? * norm(inverse.as_ref())?);
    }
    let values = singular_values(matrix)?;
    Ok(match values.last() {
        Some(&smallest) if smallest > 0.0 => values[0] / smallest,
        _ => f64::INFINITY,
    })
}

/// The Moore-Penrose inverse, taken at the [`numerical_rank`].
pub fn pseudo_inverse(matrix: MatRef<'_, f64>) -> Result<Mat<f64>> {
    let Svd { u, s, mut v } = significant_triplets(matrix)?;
    scale_columns(&mut v, s.iter().map(|value| value.recip()));
    Ok(product(v.as_ref(), u.transpose()))
}

pub(crate) fn significant_triplets(matrix: MatRef<'_, f64>) -> Result<Svd> {
    let mut triplets = svd(matrix)?;
    triplets.truncate(significant_count(&triplets.s, matrix.shape()));
    Ok(triplets)
}
