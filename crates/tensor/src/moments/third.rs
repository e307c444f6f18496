use rankwise_core::{Error, Result, check_memory};
use rankwise_linalg::{Accum, Mat, MatRef, Whitening, multiply_serial, product};
use rayon::prelude::*;

use super::{check_finite, check_views, check_width};
use crate::Dense;
use crate::packed::{pair_count, pair_place, pair_products};

/// The samples in one matrix product.
const TILE: usize = 128;

/// The most tasks that each keep a sum of their own, and the most numbers in those sums together.
const SHARES: (usize, usize) = (16, 1 << 24);

/// The sums that give a symmetric k × k × k moment. A sample costs k³ operations, in matrix products.
#[derive(Clone, Debug)]
pub struct ThirdMoment {
    /// A row for each unordered pair of the first two indices, and a column for the third.
    sums: Mat<f64>,
    weight: f64,
}

impl ThirdMoment {
    /// The summary of no samples of `k` dimensions.
    pub fn new(k: usize) -> Result<Self> {
        check_memory("the third moment", k.saturating_mul(k), k.saturating_mul(2))?;
        if k == 0 {
            return Err(Error::parameter("k", k, "at least 1"));
        }
        Ok(Self { sums: Mat::zeros(pair_count(k), k), weight: 0.0 })
    }

    /// Summarises E\[y ⊗ y ⊗ y\], where y is a row after whitening.
    pub fn of(rows: MatRef<'_, f64>, whitening: &Whitening) -> Result<Self> {
        let white = mapped(rows, whitening.forward.as_ref())?;
        Self::of_white([white.as_ref(); 3])
    }

    pub(super) fn of_white(views: [MatRef<'_, f64>; 3]) -> Result<Self> {
        let mut moment = Self::new(views[0].ncols())?;
        moment.add(views, views[0].nrows() as f64)?;
        Ok(moment)
    }

    /// Adds a ⊗ b ⊗ c, averaged over its six orders, for the rows a, b and c of three matrices. Together they count
    /// as `weight` samples, so a correction has weight 0.
    pub fn add(&mut self, views: [MatRef<'_, f64>; 3], weight: f64) -> Result<()> {
        check_views(views)?;
        let (rows, (pairs, k)) = (views[0].nrows(), self.sums.shape());
        views.iter().try_for_each(|view| check_width(view.ncols(), k))?;
        let share = rows.div_ceil((SHARES.1 / (pairs * k)).clamp(1, SHARES.0)).max(4 * TILE);
        let sums = (0..rows).into_par_iter().step_by(share).map(|first| {
            let (mut sum, end) = (Mat::zeros(pairs, k), rows.min(first + share));
            for start in (first..end).step_by(TILE) {
                let [a, b, c] = views.map(|view| view.get(start..end.min(start + TILE), ..));
                let products = pair_products(a.transpose(), b.transpose());
                multiply_serial(sum.as_mut(), Accum::Add, products.as_ref(), c, 1.0);
            }
            sum
        });
        for sum in sums.collect::<Vec<_>>() {
            self.sums += sum;
        }
        self.weight += weight;
        Ok(())
    }

    /// Adds the summary of other samples, whitened in the same way.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        check_width(other.sums.ncols(), self.sums.ncols())?;
        self.sums += &other.sums;
        self.weight += other.weight;
        Ok(())
    }

    /// The moment: the sum over the weight, or zero without any.
    pub fn mean(&self) -> Dense<'static> {
        let k = self.sums.ncols();
        let scale = if self.weight > 0.0 { (3.0 * self.weight).recip() } else { 0.0 };
        let sum = |i, j, l| self.sums[(pair_place(i, j), l)];
        let entry = |place: usize| {
            let (i, j, l) = (place / (k * k), place / k % k, place % k);
            scale * (sum(i, j, l) + sum(i, l, j) + sum(j, l, i))
        };
        Dense::from_parts(vec![k; 3], (0..k * k * k).map(entry).collect())
    }
}

/// The rows times `map`.
pub(super) fn mapped(rows: MatRef<'_, f64>, map: MatRef<'_, f64>) -> Result<Mat<f64>> {
    check_width(rows.ncols(), map.nrows())?;
    check_finite(rows)?;
    Ok(product(rows, map))
}
