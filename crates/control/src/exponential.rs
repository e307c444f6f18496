//! The matrix exponential.

use rankwise_core::Result;
use rankwise_linalg::{Lu, Mat, MatRef, Norm, product};

/// The degree of the Padé approximant.
const DEGREE: usize = 13;

/// Up to this 1-norm, the approximant's backward error is below the unit roundoff.
const REACH: f64 = 5.371920351148152;

/// exp(`matrix`), by scaling and squaring (Higham, 2005).
pub(crate) fn exponential(matrix: MatRef<'_, f64>) -> Result<Mat<f64>> {
    let squarings = (Norm::One.of(matrix)? / REACH).log2().ceil().clamp(0.0, 1023.0) as i32;
    let x = matrix * 0.5f64.powi(squarings);
    let mut weights = [1.0; DEGREE + 1];
    for k in 1..=DEGREE {
        weights[k] = weights[k - 1] * (DEGREE + 1 - k) as f64 / (k * (2 * DEGREE + 1 - k)) as f64;
    }
    let x2 = product(x.as_ref(), x.as_ref());
    let x4 = product(x2.as_ref(), x2.as_ref());
    let x6 = product(x4.as_ref(), x2.as_ref());
    // The sum of w[k]·xᵏ over even k.
    let series = |w: &[f64]| {
        let high = &x2 * w[8] + &x4 * w[10] + &x6 * w[12];
        let low = Mat::<f64>::identity(x.nrows(), x.nrows()) * w[0] + &x2 * w[2] + &x4 * w[4];
        low + &x6 * w[6] + product(x6.as_ref(), high.as_ref())
    };
    let (even, odd) = (series(&weights), product(x.as_ref(), series(&weights[1..]).as_ref()));
    let root = Lu::new((&even - &odd).as_ref())?.solve((even + odd).as_ref());
    Ok((0..squarings).fold(root, |power, _| product(power.as_ref(), power.as_ref())))
}
