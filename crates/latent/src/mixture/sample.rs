//! The part of the rows on which starts are made and compared.

use rand::RngExt;
use rankwise_core::{Result, Stream};
use rankwise_linalg::MatRef;

use super::data::{Data, in_pieces};
use super::survey::Survey;

/// Copies of some rows, with weights.
pub struct Sample {
    values: Vec<f64>,
    weights: Vec<f64>,
    d: usize,
}

impl Sample {
    /// The rows with these numbers and weights.
    pub fn of(rows: MatRef<'_, f64>, picks: impl Iterator<Item = (usize, f64)>) -> Self {
        let (mut values, mut weights) = (Vec::new(), Vec::new());
        for (row, weight) in picks {
            values.extend(rows.row(row).iter());
            weights.push(weight);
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
        let varying = survey.variances.iter().filter(|&&variance| variance > 0.0).count() as f64;
        let unit =
            |&variance: &f64| if variance > 0.0 { (variance * varying).recip() } else { 0.0 };
        let units = Vec::from_iter(survey.variances.iter().map(unit));
        let distances = |_, rows: MatRef<'_, f64>| {
            Ok(Vec::from_iter(rows.row_iter().map(|row| {
                let terms = row.iter().zip(&survey.means).zip(&units);
                terms.map(|((value, mean), unit)| (value - mean).powi(2) * unit).sum::<f64>()
            })))
        };
        let distances = in_pieces(data.rows, 8 * units.len(), distances, |a, b| [a, b].concat())?;
        let rate = size as f64 / data.total();
        let picks = distances.iter().zip(&*data.weights).enumerate();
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
