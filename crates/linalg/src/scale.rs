//! Working at unit scale, where squares neither overflow nor vanish.

use faer::{Mat, MatRef};
use rankwise_core::{Error, Result};

/// The power of two that brings `magnitude` between 1 and 2, or as near as `f64` allows; 1 for zero.
/// Multiplying by it changes no digit.
pub fn unit_scale(magnitude: f64) -> f64 {
    if magnitude == 0.0 {
        return 1.0;
    }
    let exponent = (magnitude.abs().to_bits() >> 52).clamp(1, 2045);
    f64::from_bits((2046 - exponent) << 52)
}

/// The [`unit_scale`] of the largest entry, or `None` if all are zero.
pub(crate) fn unit_scale_of(matrix: MatRef<'_, f64>) -> Result<Option<f64>> {
    check_finite(matrix)?;
    Ok(Some(matrix.norm_max()).filter(|&largest| largest > 0.0).map(unit_scale))
}

pub(crate) fn check_finite(matrix: MatRef<'_, f64>) -> Result<()> {
    if !matrix.is_all_finite() {
        return Err(Error::Data("the matrix holds a value that is not finite".into()));
    }
    Ok(())
}

pub(crate) fn scaled(matrix: MatRef<'_, f64>, factor: f64) -> Mat<f64> {
    matrix * factor
}

/// Multiplies each column by its factor.
pub fn scale_columns(matrix: &mut Mat<f64>, factors: impl IntoIterator<Item = f64>) {
    for (mut column, factor) in matrix.col_iter_mut().zip(factors) {
        column *= factor;
    }
}
