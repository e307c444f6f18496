use rankwise_core::Result;
use rankwise_linalg::{product, pseudo_inverse, scale_columns};

use super::{mapped, used, with_filled};
use crate::{CpModel, Tensor};

/// The most entries of a core that is looked at.
const MAX_CORE: usize = 1 << 20;

/// The core consistency of Bro and Kiers (2003): 100 · (1 − ‖G − I‖² / k), where G is the least-squares Tucker core
/// for the model's factors, with the weights in the first, and I has ones on its superdiagonal.
///
/// It is near 100 if components do not interact, and falls sharply, also below 0, when there are too many. Where a
/// mode is shorter than k, G is the best core nearest to I, so the score is lenient. It is `None` if G would have
/// over 2²⁰ entries, or the model is zero or too small to divide by.
pub fn core_consistency<'t>(tensor: impl Into<Tensor<'t>>, model: &CpModel) -> Result<Option<f64>> {
    let (factors, weights) = used(model);
    let k = weights.len();
    if k == 0 || k.saturating_pow(factors.len() as u32) > MAX_CORE {
        return Ok(None);
    }
    let mut maps =
        factors.iter().map(|factor| pseudo_inverse(factor.as_ref())).collect::<Result<Vec<_>>>()?;
    let mut own = Vec::from_iter(
        maps.iter().zip(&factors).map(|(map, factor)| product(map.as_ref(), factor.as_ref())),
    );
    scale_columns(&mut own[0], weights.iter().copied());
    for matrix in [&mut maps[0], &mut own[0]] {
        matrix
            .row_iter_mut()
            .zip(weights)
            .for_each(|(row, weight)| row.iter_mut().for_each(|x| *x /= weight));
    }
    let core = with_filled(tensor.into(), model, |tensor| mapped(tensor, &maps))?;
    let ideal = CpModel::new(own)?.to_dense()?;
    let squares: f64 = core.values().iter().zip(ideal.values()).map(|(x, y)| (x - y).powi(2)).sum();
    Ok(squares.is_finite().then(|| 100.0 * (1.0 - squares / k as f64)))
}
