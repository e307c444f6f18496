use rankwise_core::{Result, check_memory};
use rankwise_linalg::{MatRef, condition_number};

use super::signals::{CHUNK, at_unit_scale, check_finite, triangle};

/// Beyond this, independence could come from the rounding of signals written to six digits.
const MOST_CONDITION: f64 = 1e6;

/// The order, up to `most`, to which inputs are persistently exciting: the largest k for which k
/// successive samples of them are linearly independent, with a condition number below 10⁶. A record of m
/// inputs can show no more than about one order for every m + 1 samples.
///
/// ```
/// use rankwise_estimation::excitation_order;
/// use rankwise_linalg::Mat;
///
/// let two_tones = Mat::from_fn(500, 1, |t, _| (0.4 * t as f64).sin() + (1.3 * t as f64).sin());
/// assert_eq!(excitation_order(two_tones.as_ref(), 10)?, 4);
/// # Ok::<(), rankwise_core::Error>(())
/// ```
pub fn excitation_order(inputs: MatRef<'_, f64>, most: usize) -> Result<usize> {
    check_finite(inputs, "input")?;
    independent_lags(inputs, most, 0)
}

/// As [`excitation_order`], but a constant level counts for nothing.
pub(super) fn excitation_about_a_level(inputs: MatRef<'_, f64>, most: usize) -> Result<usize> {
    independent_lags(inputs, most, 1)
}

/// The lags must also be independent of `levels` columns of ones, which is 0 or 1.
fn independent_lags(inputs: MatRef<'_, f64>, most: usize, levels: usize) -> Result<usize> {
    let (u, m) = (at_unit_scale(inputs), inputs.ncols());
    let most = most.min((u.nrows() + 1 - levels) / (m + 1));
    if most * m == 0 {
        return Ok(0);
    }
    check_memory("the lagged inputs", most * m + CHUNK, most * m)?;
    let r = triangle(most - 1..u.nrows(), levels + most * m, |t, j| {
        j.checked_sub(levels).map_or(1.0, |j| u[(t - j / m, j % m)])
    });
    let r = r.get(levels.., levels..);
    let (mut low, mut high) = (0, most);
    while low < high {
        let order = (low + high).div_ceil(2);
        let independent = condition_number(r.subcols(0, order * m))? < MOST_CONDITION;
        (low, high) = if independent { (order, high) } else { (low, order - 1) };
    }
    Ok(low)
}
