//! Mixtures whose abundances sum to 1 lie in a flat, one dimension short of their subspace.

use rankwise_core::Result;
use rankwise_linalg::{Mat, MatRef, Svd, product, svd};

use super::ROUNDING;
use super::outliers::{GAP, Judge, Standing};

/// A row that is off the flat by less than this part of a typical row's length is no outlier: light
/// and shade do as much.
const HARMLESS: f64 = 0.25;

/// The principal axes of some weighted points. The flat is that of all axes but the last.
pub(super) struct Flat {
    /// Of every point, from the centre and along the axes.
    pub scores: Mat<f64>,
    /// The singular value of each axis that is more than rounding.
    pub values: Vec<f64>,
    dimension: usize,
    count: usize,
}

impl Flat {
    pub fn fit(points: MatRef<'_, f64>, kept: &[usize]) -> Result<Self> {
        Self::fit_weighted(points, &Vec::from_iter(kept.iter().map(|&row| (row, 1.0))))
    }

    /// Each point's residual is multiplied by its weight.
    pub fn fit_weighted(points: MatRef<'_, f64>, kept: &[(usize, f64)]) -> Result<Self> {
        let (n, dimension) = points.shape();
        let total: f64 = kept.iter().map(|(_, weight)| weight * weight).sum();
        let mean = |j| kept.iter().map(|&(i, w)| w * w * points[(i, j)]).sum::<f64>() / total;
        let centre = Mat::from_fn(1, dimension, |_, j| mean(j));
        let centred = Mat::from_fn(n, dimension, |i, j| points[(i, j)] - centre[(0, j)]);
        let weighted =
            Mat::from_fn(kept.len(), dimension, |i, j| kept[i].1 * centred[(kept[i].0, j)]);
        let Svd { s: mut values, v, .. } = svd(weighted.as_ref())?;
        let floor = ROUNDING * values[0].max(centre.norm_l2() * total.sqrt());
        values.retain(|&value| value > floor);
        let scores = product(centred.as_ref(), v.as_ref());
        Ok(Self { scores, values, dimension: dimension - 1, count: kept.len() })
    }

    /// The root of the sum of squared distances from the flat.
    pub fn thickness(&self) -> f64 {
        self.values.get(self.dimension).copied().unwrap_or(0.0)
    }
}

impl Judge for Flat {
    fn standing(&self, row: usize) -> Standing {
        let scores = self.scores.row(row);
        let whitened = scores.iter().zip(&self.values).take(self.dimension).map(|(y, s)| y / s);
        Standing {
            distance: scores.iter().nth(self.dimension).map_or(0.0, |y| y.abs()),
            harmless: HARMLESS,
            leverage: whitened.map(|y| y * y).sum(),
        }
    }

    fn is_determined(&self) -> bool {
        let clear = |axis| self.values.get(axis).is_some_and(|&s: &f64| s > GAP * self.thickness());
        self.count > 2 * (self.dimension + 1) && self.dimension.checked_sub(1).is_none_or(clear)
    }
}
