//! Whether to trust a CP model.

mod consistency;
mod kruskal;
mod matching;
mod stability;

use rankwise_core::{Error, Result};
use rankwise_linalg::{Mat, MatRef};

use crate::survey::Surveyed;
use crate::{CpModel, Dense, Tensor};
pub use consistency::core_consistency;
pub use kruskal::{Uniqueness, kruskal_rank};
pub use matching::factor_match_score;
pub use stability::Stability;

/// The model's factors without its components of no weight, and the weights of the rest.
fn used(model: &CpModel) -> (Vec<Mat<f64>>, &[f64]) {
    let k = model.weights().partition_point(|&weight| weight > 0.0);
    (
        model.factors().iter().map(|factor| factor.subcols(0, k).to_owned()).collect(),
        &model.weights()[..k],
    )
}

/// Gives `work` the tensor that a model was fitted to, with the model's values in its gaps.
fn with_filled<T>(
    tensor: Tensor<'_>,
    model: &CpModel,
    work: impl FnOnce(Tensor<'_>) -> Result<T>,
) -> Result<T> {
    if tensor.shape() != model.shape() {
        let (given, fitted) = (tensor.shape(), model.shape());
        return Err(Error::Data(format!(
            "the tensor has the shape {given:?}, but the model {fitted:?}"
        )));
    }
    match tensor {
        Tensor::Dense(dense) if Surveyed::new(dense)?.missing > 0 => {
            let mut filled = model.to_dense()?;
            let observed =
                filled.values_mut().iter_mut().zip(dense.values()).filter(|(_, x)| !x.is_nan());
            observed.for_each(|(slot, x)| *slot = *x);
            work(Tensor::from(&filled))
        }
        _ => work(tensor),
    }
}

/// The multilinear map with the transposes of these matrices.
fn mapped(tensor: Tensor<'_>, maps: &[Mat<f64>]) -> Result<Dense<'static>> {
    tensor.multilinear(&maps.iter().map(Mat::transpose).collect::<Vec<MatRef<'_, f64>>>())
}
