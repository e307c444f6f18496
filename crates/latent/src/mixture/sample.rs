//! The part of the rows on which starts are made and compared.

use rand::RngExt;
use rankwise_core::{Result, Stream};
use rankwise_linalg::MatRef;

use super::data::Data;
use super::survey::Survey;
use super::{Covariance, MixtureModel};

/// Copies of some rows, with weights.
pub struct Sample {
    values: Vec<f64>,
    weights: Vec<f64>,
    d: usize,
}

impl Sample {
    /// The rows with these numbers and weights.
    pub fn of(rows: MatRef<'_, f64>, picks: impl Iterator<Item = (usize, f64)>) -> Self {
        let (picks, weights): (Vec<usize>, Vec<f64>) = picks.unzip();
        let mut values = vec![0.0; picks.len() * rows.ncols()];
        for (slots, row) in values.chunks_mut(rows.ncols()).zip(picks) {
            slots.iter_mut().zip(rows.row(row).iter()).for_each(|(slot, value)| *slot = *value);
        }
        Self { values, weights, d: rows.ncols() }
    }

    /// About `size` rows, weighted to stand for all. Half are drawn by weight and half by squared distance from the
    /// mean, so that a small distant cluster is not missed (Bachem, Lucic and Krause, 2018).
    pub fn draw(
        data: &Data<'_>,
        survey: &Survey,
        size: usize,
        random: &mut Stream,
    ) -> Result<Self> {
        // The log density of one Gaussian, which is quick to find, falls by half the squared distance.
        let varying = survey.variances.iter().filter(|&&variance| variance > 0.0).count() as f64;
        let variances =
            Vec::from_iter(survey.variances.iter().map(|&v| if v > 0.0 { v } else { 1.0 }));
        let mean = MatRef::from_row_major_slice(&survey.means, 1, variances.len());
        let whole = MixtureModel::new(&[1.0], mean, Covariance::Diagonal, &variances)?;
        let peak = whole.log_densities(mean)?[0];
        let densities = whole.log_densities(data.rows)?;
        let distances = densities.iter().map(|density| 2.0 * (peak - density) / varying.max(1.0));
        let rate = size as f64 / data.total();
        let picks = distances.zip(&*data.weights).enumerate();
        let picks = picks.filter_map(|(row, (distance, weight))| {
            let chance = rate * weight * (1.0 + distance) / 2.0;
            (random.random::<f64>() < chance).then(|| (row, weight / chance.min(1.0)))
        });
        Ok(Self::of(data.rows, picks))
    }

    pub fn data(&self) -> Data<'_> {
        let rows = MatRef::from_row_major_slice(&self.values, self.weights.len(), self.d);
        Data { rows, weights: self.weights.as_slice().into() }
    }
}
