//! Factors as the parts `factor0`, `factor1` and so on.

use rankwise_core::{Part, Parts, Result};
use rankwise_linalg::Mat;
use rankwise_linalg::stored::{matrix_part, read_count, read_matrix};

use crate::MAX_ORDER;

pub(crate) fn add_factors(parts: &mut Parts, factors: &[Mat<f64>]) {
    parts.insert("order", Part::Number(factors.len() as f64));
    for (mode, factor) in factors.iter().enumerate() {
        parts.insert(format!("factor{mode}"), matrix_part(factor.as_ref()));
    }
}

/// Every factor, each of this `width` if one is given.
pub(crate) fn read_factors(parts: &Parts, width: Option<usize>) -> Result<Vec<Mat<f64>>> {
    let order = read_count(parts, "order")?.clamp(1, MAX_ORDER);
    (0..order).map(|mode| read_matrix(parts, &format!("factor{mode}"), [None, width])).collect()
}
