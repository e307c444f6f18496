//! The linear programs min ‖Yw‖₁ subject to rᵀw = 1, for many r and one Y with orthonormal columns.

use rankwise_linalg::{Accum, Mat, MatRef, multiply_serial};
use rayon::prelude::*;

use super::white::{Candidate, normalize_columns};

/// The programs that share each product with Y.
const BLOCK: usize = 16;

/// The steps of the alternating direction method.
const STEPS: usize = 30;

/// Entries within this many standard deviations of the inexact zeros are taken to be among them.
const ZERO_BAND: f64 = 4.0;

/// The solution w for each column r of `constraints`, at unit length and with the score −‖Yw‖₁.
pub(super) fn sparsest(signals: MatRef<'_, f64>, mut constraints: Mat<f64>) -> Vec<Candidate> {
    normalize_columns(&mut constraints);
    let solve = |block: MatRef<'_, f64>| {
        let mut filters = minimize(signals, block);
        let mut codes = Mat::zeros(signals.nrows(), block.ncols());
        round(signals, &mut filters, &mut codes);
        multiply_serial(codes.as_mut(), Accum::Replace, signals, filters.as_ref(), 1.0);
        let candidate = |j| Candidate {
            direction: filters.col_as_slice(j).to_vec(),
            score: -codes.col(j).norm_l1(),
        };
        (0..block.ncols()).map(candidate).collect::<Vec<_>>()
    };
    constraints.par_col_chunks(BLOCK).flat_map_iter(solve).collect()
}

/// The alternating direction method of multipliers, on the split z = Yw. It need only come near enough to show
/// which entries are zero.
fn minimize(signals: MatRef<'_, f64>, constraints: MatRef<'_, f64>) -> Mat<f64> {
    let mut filters = constraints.to_owned();
    let mut codes = Mat::zeros(signals.nrows(), filters.ncols());
    let mut duals = codes.clone();
    // The typical entry of Yw for a w of unit length.
    let threshold = (signals.nrows() as f64).sqrt().recip();
    for _ in 0..STEPS {
        multiply_serial(codes.as_mut(), Accum::Replace, signals, filters.as_ref(), 1.0);
        for j in 0..filters.ncols() {
            for (code, dual) in codes.col_as_slice_mut(j).iter_mut().zip(duals.col_as_slice_mut(j))
            {
                let sum = *code + *dual;
                *dual = sum.clamp(-threshold, threshold);
                *code = sum - 2.0 * *dual;
            }
        }
        multiply_serial(filters.as_mut(), Accum::Replace, signals.transpose(), codes.as_ref(), 1.0);
        for (mut filter, constraint) in filters.col_iter_mut().zip(constraints.col_iter()) {
            filter += constraint * (1.0 - constraint.transpose() * filter.as_ref());
        }
    }
    normalize_columns(&mut filters);
    filters
}

/// Takes each w to the vertex that it is near, by projecting Yw in turn on its entries outside a band around zero
/// and on the span of Y. The band halves until it holds only noise or rounding.
fn round(signals: MatRef<'_, f64>, filters: &mut Mat<f64>, codes: &mut Mat<f64>) {
    // A band under the root mean square spares some entry of any code.
    let mut bands = vec![0.5 / (signals.nrows() as f64).sqrt(); filters.ncols()];
    for _ in 0..f64::MANTISSA_DIGITS {
        multiply_serial(codes.as_mut(), Accum::Replace, signals, filters.as_ref(), 1.0);
        let mut narrowing = false;
        for (j, band) in bands.iter_mut().enumerate() {
            let spread = clear_band(codes.col_as_slice_mut(j), *band);
            let next = (ZERO_BAND * spread).max(*band / 2.0);
            narrowing |= next < *band && spread > f64::EPSILON;
            *band = band.min(next);
        }
        multiply_serial(filters.as_mut(), Accum::Replace, signals.transpose(), codes.as_ref(), 1.0);
        normalize_columns(filters);
        if !narrowing {
            break;
        }
    }
}

/// Zeroes the entries within `band` of zero, and gives the length of what it took, over √n.
fn clear_band(code: &mut [f64], band: f64) -> f64 {
    let mut squares = 0.0;
    for entry in code.iter_mut() {
        let small = if entry.abs() < band { *entry } else { 0.0 };
        squares += small * small;
        *entry -= small;
    }
    (squares / code.len() as f64).sqrt()
}
