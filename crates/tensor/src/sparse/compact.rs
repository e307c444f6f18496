//! A sparse tensor as it is fitted: without its empty slices, and at a safe scale.

use std::borrow::Cow;

use rankwise_linalg::{Mat, MatRef, unit_scale};
use rayon::prelude::*;

use super::{Sparse, picked};

/// Between these, the largest value leaves room for every product that a fit takes, also in `f32`.
const SAFE: std::ops::Range<f64> = 1e-6..1e9;

pub(crate) struct Compact<'a> {
    /// The slices that are kept, times `unit`. It is borrowed if that changes nothing.
    pub tensor: Cow<'a, Sparse>,
    /// A power of two.
    pub unit: f64,
    /// The sum of squares of `tensor`.
    pub squares: f64,
    /// For each mode, whether each slice of the input is kept.
    kept: Vec<Vec<bool>>,
}

impl<'a> Compact<'a> {
    /// Keeps empty slices only to leave each mode its `least` length.
    pub fn new(input: &'a Sparse, least: &[usize]) -> Self {
        let modes = input.indices.par_iter().zip(&input.shape).zip(least);
        let occupied = modes.map(|((list, &length), &least)| {
            let mut kept = vec![false; length];
            list.iter().for_each(|&index| kept[index as usize] = true);
            let lacking = least.saturating_sub(kept.iter().filter(|&&kept| kept).count());
            kept.iter_mut().filter(|kept| !**kept).take(lacking).for_each(|kept| *kept = true);
            kept
        });
        let (kept, mut tensor) = (occupied.collect::<Vec<_>>(), Cow::Borrowed(input));
        for (mode, kept) in kept.iter().enumerate().filter(|(_, kept)| kept.contains(&false)) {
            let (tensor, mut count) = (tensor.to_mut(), 0);
            let renumbered = Vec::from_iter(kept.iter().map(|&kept| {
                count += u32::from(kept);
                count.saturating_sub(1)
            }));
            tensor.indices[mode] = picked(&renumbered, &tensor.indices[mode]);
            tensor.shape[mode] = count as usize;
        }
        let largest = MatRef::from_column_major_slice(&input.values, input.nnz(), 1).norm_max();
        let unit = if SAFE.contains(&largest) { 1.0 } else { unit_scale(largest) };
        if unit != 1.0 {
            tensor.to_mut().values.iter_mut().for_each(|value| *value *= unit);
        }
        Self { squares: tensor.sum_of_squares(), tensor, unit, kept }
    }

    /// The factors of the input, without the rows of the slices that were left out.
    pub fn kept_rows(&self, factors: &[Mat<f64>]) -> Vec<Mat<f64>> {
        let shorten = |(factor, kept): (&Mat<f64>, &Vec<bool>)| {
            let rows = places(kept);
            Mat::from_fn(rows.len(), factor.ncols(), |i, r| factor[(rows[i], r)])
        };
        factors.iter().zip(&self.kept).map(shorten).collect()
    }

    /// Gives each factor a row of zeros for every slice that was left out.
    pub fn restore(&self, factors: &mut [Mat<f64>]) {
        for (factor, kept) in factors.iter_mut().zip(&self.kept) {
            if factor.nrows() < kept.len() {
                let rows = places(kept);
                let mut full = Mat::zeros(kept.len(), factor.ncols());
                for (r, column) in factor.col_iter().enumerate() {
                    rows.iter().zip(column.iter()).for_each(|(&row, &x)| full[(row, r)] = x);
                }
                *factor = full;
            }
        }
    }
}

fn places(kept: &[bool]) -> Vec<usize> {
    (0..kept.len()).filter(|&index| kept[index]).collect()
}
