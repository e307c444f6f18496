//! A start from the caller's parameters.

use rankwise_core::{Error, Result};
use rankwise_linalg::MatRef;

use super::Starter;
use crate::mixture::model::{check_weights, checked_gaussians};
use crate::mixture::{Covariance, MixtureModel};

/// Parameters to start from. Those left out come from the rows nearest to each given mean or, without means, from
/// the usual start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Given<'a> {
    /// The components' probabilities.
    pub weights: Option<&'a [f64]>,
    /// The means, a row each.
    pub means: Option<MatRef<'a, f64>>,
    /// The inverses of the covariances, row-major, in the [shape](Covariance::shape) of their form.
    pub precisions: Option<&'a [f64]>,
}

impl Given<'_> {
    pub(in crate::mixture) fn complete(
        &self,
        starter: &Starter<'_>,
        usual: impl FnOnce() -> Result<MixtureModel>,
    ) -> Result<MixtureModel> {
        let (k, d, form) = (starter.k, starter.floor.len(), starter.form);
        let base = match self.means {
            None => usual()?,
            Some(means) if means.shape() == (k, d) => {
                let largest = starter
                    .survey
                    .variances
                    .iter()
                    .chain(starter.floor)
                    .copied()
                    .fold(0.0, f64::max);
                let alike = MixtureModel::new(
                    &vec![1.0 / k as f64; k],
                    means,
                    Covariance::Spherical,
                    &vec![largest; k],
                )?;
                starter.partition(&alike.predict(starter.data.rows)?)?
            }
            Some(means) => {
                let (rows, columns) = means.shape();
                let shape = format!("{rows} × {columns}");
                return Err(Error::parameter(
                    "the shape of the means",
                    shape,
                    format!("{k} × {d}"),
                ));
            }
        };
        // A mean that is nearest to no row keeps a chance to win some.
        let least = starter.data.observations().recip() / k as f64;
        let parts = Vec::from_iter((0..k).map(|c| (base.weights[c].max(least), &base, c)));
        let weights = self.weights.map_or_else(|| base.assemble(&parts).weights, <[f64]>::to_vec);
        check_weights(&weights, k)?;
        let means = self.means.unwrap_or(base.means());
        let covariances = match self.precisions {
            Some(precisions) => {
                checked_gaussians("precisions", form, means, precisions)?.precisions()
            }
            None => base.covariances().to_vec(),
        };
        let gaussians = checked_gaussians("covariances", form, means, &covariances)?;
        Ok(MixtureModel { weights, gaussians, ..base })
    }
}
